"""Lets the command import lark's LALR parser without the rest of lark.

`lark/__init__.py` brings the grammar compiler and two more parsers. They are more than half of the
time that lark takes to import, and only building the tables needs them.
"""

from __future__ import annotations

import importlib.util
import sys


def postpone_lark() -> None:
    """Run `lark/__init__.py` only when one of its names is used. This holds for the process."""
    spec = None if "lark" in sys.modules else importlib.util.find_spec("lark")
    if spec is None or spec.loader is None:
        return
    loader, package = spec.loader, importlib.util.module_from_spec(spec)

    def finish(name: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = finish
    sys.modules["lark"] = package
