"""Checking statements: [stmt.stmt]."""
