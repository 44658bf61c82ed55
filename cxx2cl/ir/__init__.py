"""A small C-shaped IR, its printer and its checker."""
