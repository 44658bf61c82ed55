"""Bottom-up: a model of each function's memory, and a summary of it for its callers."""
