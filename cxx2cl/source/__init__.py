"""Files, encodings, locations and diagnostics."""
