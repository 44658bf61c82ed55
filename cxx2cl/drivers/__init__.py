"""IR to IR: one driver's fault, or one rule for its speed, to a file."""
