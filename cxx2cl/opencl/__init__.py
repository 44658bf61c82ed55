"""Facts about the target: types, built-ins, reserved names and extensions."""
