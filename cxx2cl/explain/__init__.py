"""The report on what a program became.

`decisions` translates it once more and watches each step. `collect` turns what that saw into the
plain data of `model`, which is also the JSON format. `text` and `page` present it.
"""
