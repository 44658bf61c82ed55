"""A size that the simplifier has not worked out is not known. `ir/size_tests.py` has an example."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import size_tests
from cxx2cl.ir.context import Context


def run(module: ir.Module, context: Context) -> None:
    size_tests.deny_all(module, context.index)
