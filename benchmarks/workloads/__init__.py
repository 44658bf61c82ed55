"""The inputs of each pair, and what numpy says that its output starts with.

Each function takes whether the device is a GPU, and sizes the work to about a millisecond.
"""

from workloads import classes, everyday, paths

WORKLOADS = {make.__name__: make for make in (*classes.PAIRS, *everyday.PAIRS, *paths.PAIRS)}
