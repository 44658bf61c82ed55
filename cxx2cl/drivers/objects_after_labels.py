"""NVIDIA may reuse the memory of an array or a struct that follows a label.

    again:;                             again:
    int counts[4];                      {
    ...                                     int counts[4];
                                            ...

Clang marks no lifetime for a variable that follows a label in its scope, and NVIDIA may then give
its memory to another variable while both are in use.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import Array, Struct
from cxx2cl.ir.walk import walk


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.body is not None and context.index.of(function, ir.Label):
            for block in walk(function.body):
                if type(block) is ir.Block:
                    _split(block)
            context.index.forget(function)


def _split(block: ir.Block) -> None:
    """At the last label before the first such declaration. The walk then meets the new block."""
    start = 0
    for index, s in enumerate(block.body):
        if type(s) is ir.Label:
            start = index + 1
        elif start and type(s) is ir.Declare and type(s.variable.type) in (Array, Struct):
            break
    else:
        return
    rest = block.body[start:]
    outermost = [s for s in rest if _is_local(s)]
    inner = ir.Block(block.body[start - 1].loc, [s for s in rest if not _is_local(s)])
    block.body[start - 1 :] = [*outermost, block.body[start - 1], inner]


def _is_local(s: ir.Stmt) -> bool:
    """Only a kernel's outermost block may declare these."""
    return type(s) is ir.Declare and s.variable.space != "private"
