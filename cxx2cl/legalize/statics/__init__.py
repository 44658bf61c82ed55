"""The steps of `legalize/global_variables.py`."""
