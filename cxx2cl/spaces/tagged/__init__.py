"""Pointers whose space is known only at run time."""
