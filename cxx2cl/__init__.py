"""Turn C++ kernel code into plain OpenCL C 1.2."""

__version__ = "0.1.0"
