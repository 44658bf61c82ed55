"""Random programs and damaged cases for cxx2cl. See docs/testing.md."""
