"""General tools that know nothing of C++ or OpenCL."""
