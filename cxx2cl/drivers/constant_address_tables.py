"""Oclgrind cannot load constant braces that hold the address of a constant.

    View v = {primes, 6};        __constant int *address = primes;
                                 View v = {address, 6};

Clang would copy the first from a hidden table, and Oclgrind cannot load a table that holds a
pointer. One variable is enough to make the braces not constant.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import is_pure
from cxx2cl.ir.types import Pointer
from cxx2cl.ir.walk import insert_before, walk


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        declares = context.index.of(function, ir.Declare)
        hoisted = {s: made for s in declares if (made := _hoisted_from(s))}
        if hoisted and function.body is not None:
            insert_before(function.body, hoisted)
            context.index.forget(function)


def _hoisted_from(s: ir.Declare) -> list[ir.Stmt]:
    return _hoisted(s.init) if type(s.init) is ir.Braces and _may_be_constant(s.init) else []


def _may_be_constant(e: ir.Expr) -> bool:
    for node in walk(e):
        if type(node) is ir.Builtin:
            return False
        if type(node) is ir.Var and not (node.variable.const or node.variable.space == "constant"):
            return False
    return is_pure(e)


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
