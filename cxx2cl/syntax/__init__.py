"""Tokens to a syntax tree, through lark."""
