"""Warnings about code that is valid, and probably not what was meant. They change nothing.

Sema calls `slips` as it goes, and every other module is imported only when it has work to do.
"""
