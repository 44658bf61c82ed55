"""The host's side: verification, struct layouts and the Python interface."""
