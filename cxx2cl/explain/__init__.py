"""The address-space report.

`collect` turns what the spaces stage decided into the plain data of `model`, which is also the JSON
format. `text` and `page` present it.
"""
