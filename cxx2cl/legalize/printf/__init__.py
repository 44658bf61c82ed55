"""The parts of the pass `printf_formats`."""
