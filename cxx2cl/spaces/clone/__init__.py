"""Top-down: a copy of each function and struct for each set of spaces that it is used with."""
