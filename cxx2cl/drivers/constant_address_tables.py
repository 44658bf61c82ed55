"""Keeps the addresses of constants out of constant braces.

    View v = {primes, 6};        __constant int *address = primes;
                                 View v = {address, 6};

Clang would copy the first from a hidden table, and Oclgrind cannot load a table that holds a
pointer. One variable is enough to make the braces not constant.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Pointer
from cxx2cl.ir.walk import walk


def hoist_addresses(statements: list[ir.Stmt]) -> None:
    """Change `statements` in place. A second call finds nothing to do."""
    changed: list[ir.Stmt] = []
    for s in statements:
        if type(s) is ir.Declare:
            if type(s.init) is ir.Braces and all(map(_may_be_constant, walk(s.init))):
                changed += _hoisted(s.init)
        elif type(s) is ir.Block:
            hoist_addresses(s.body)
        elif type(s) is ir.If:
            hoist_addresses(s.then.body)
            hoist_addresses(s.otherwise.body if s.otherwise else [])
        elif type(s) is ir.Loop:
            hoist_addresses(s.init)
            hoist_addresses(s.body.body)
        elif type(s) is ir.Switch:
            hoist_addresses(s.body.body)
        changed.append(s)
    statements[:] = changed


def _may_be_constant(e: object) -> bool:
    if type(e) is ir.Var:
        return e.variable.const or e.variable.space == "constant"
    return not isinstance(e, (ir.Call, ir.Builtin, ir.Assign, ir.Step))


def _hoisted(braces: ir.Braces) -> list[ir.Stmt]:
    """Move the first pointer to constant memory, if there is one, into a new variable."""
    for index, item in enumerate(braces.items):
        if type(item) is ir.Braces:
            if found := _hoisted(item):
                return found
            continue
        constant = type(item.type) is Pointer and item.type.space == "constant"
        if constant and type(item) is not ir.Null:
            variable = ir.Variable("address", item.type, item.loc, temporary=True)
            braces.items[index] = ir.Var(item.loc, item.type, variable)
            return [ir.Declare(item.loc, variable, item)]
    return []
