"""Turn C++ kernel code into plain OpenCL C 1.2."""
