"""Checking expressions: [expr]."""
