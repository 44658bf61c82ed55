"""What OpenCL adds to C++, and what a device cannot do at run time."""
