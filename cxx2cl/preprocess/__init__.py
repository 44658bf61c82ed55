"""Text to tokens: includes, macros and conditionals."""
