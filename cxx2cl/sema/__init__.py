"""Syntax tree to typed tree: lookup, overloads, templates and constant evaluation."""
