"""What follows a label becomes a block, if it declares an array or a struct.

    again:;                             again:
    int counts[4];                      {
    ...                                     int counts[4];
                                            ...

Clang marks no lifetime for a variable that follows a label in its scope, and NVIDIA may then give
its memory to another variable while both are in use.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Struct
from cxx2cl.ir.walk import walk


def scope_after_labels(function: ir.Function) -> bool:
    """Change the function in place. Returns whether it changed."""
    changed = False
    for block in walk(function.body) if function.body else ():
        if type(block) is ir.Block:
            changed |= _split(block)
    return changed


def _split(block: ir.Block) -> bool:
    """At the last label before the first such declaration. The walk then meets the new block."""
    start = 0
    for index, s in enumerate(block.body):
        if type(s) is ir.Label:
            start = index + 1
        elif start and type(s) is ir.Declare and type(s.variable.type) in (Array, Struct):
            break
    else:
        return False
    rest = block.body[start:]
    outermost = [s for s in rest if _is_local(s)]
    inner = ir.Block(block.body[start - 1].loc, [s for s in rest if not _is_local(s)])
    block.body[start - 1 :] = [*outermost, block.body[start - 1], inner]
    return True


def _is_local(s: ir.Stmt) -> bool:
    """Only a kernel's outermost block may declare these."""
    return type(s) is ir.Declare and s.variable.space != "private"
