"""IR to IR: what the language has and OpenCL C 1.2 lacks, once the whole program is known."""
