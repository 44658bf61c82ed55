"""What OpenCL adds to C++, and what can be checked only for the whole program."""
