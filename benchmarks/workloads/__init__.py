"""The inputs of each pair, and what numpy says that its output starts with.

Each function takes whether the device is a GPU, and sizes the work to about a millisecond.
"""

from workloads import classes, everyday, libraries, paths

_GROUPS = classes, everyday, paths, libraries
WORKLOADS = {make.__name__: make for group in _GROUPS for make in group.PAIRS}
