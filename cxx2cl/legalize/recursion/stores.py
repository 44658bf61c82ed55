"""Declarations become stores, for variables that get their home elsewhere."""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize import control
from cxx2cl.legalize.control import store
from cxx2cl.source.location import bare

_MOST_STORES: Final = 8  # for one pair of braces


def remove_declarations(body: ir.Block, variables: set[ir.Variable]) -> None:
    replacements: dict[ir.Stmt, list[ir.Stmt]] = {}
    for s in control.statements_in([body]):
        if type(s) is ir.Declare and (variable := s.variable) in variables:
            variable.const = variable.reference = variable.restrict = False
            made = _initialise(make.var(bare(s.loc), variable), s.init) if s.init else []
            replacements[s] = [ir.Block(s.loc, made)]
    replace_anywhere(body, replacements)


def replace_anywhere(body: ir.Block, replacements: dict[ir.Stmt, list[ir.Stmt]]) -> None:
    """Also in the first clause of a loop."""
    loops = [s for s in control.statements_in([body]) if type(s) is ir.Loop]
    affected = [loop for loop in loops if any(s in replacements for s in loop.init)]
    control.replace_statements(body, {loop: [opened(loop)] for loop in affected})
    control.replace_statements(body, replacements)


def opened(loop: ir.Loop) -> ir.Block:
    """`loop` after its first clause, in a block."""
    first, loop.init = loop.init, []
    return ir.Block(bare(loop.loc), [*first, loop])


def _initialise(place: ir.Expr, init: ir.Expr) -> list[ir.Stmt]:
    t, loc = place.type, place.loc
    if type(init) is not ir.Braces and type(t) is not it.Array:
        return [store(place, init)]
    parts = _parts(place)
    if type(init) is ir.Braces and len(init.items) == len(parts):
        pairs = zip(parts, init.items, strict=True)
        return [s for part, item in pairs for s in _initialise(part, item)]
    start = ir.Variable("start", t, loc, temporary=True)
    return [ir.Block(loc, [ir.Declare(loc, start, init), _copy(place, make.var(loc, start))])]


def _parts(place: ir.Expr) -> list[ir.Expr]:
    """None for a union, or where they are many."""
    t = place.type
    if type(t) is it.Struct and not t.union and len(t.fields) <= _MOST_STORES:
        return [make.member(walk.copy(place), field) for field in t.fields]
    if type(t) is it.Array and t.bound is None and t.length <= _MOST_STORES:
        return [make.element(walk.copy(place), make.number(place.loc, i)) for i in range(t.length)]
    return []


def _copy(place: ir.Expr, source: ir.Expr) -> ir.Stmt:
    t, loc = place.type, place.loc
    if type(t) is not it.Array:
        return store(place, source)
    index = ir.Variable("i", it.INT, loc, temporary=True)
    one = _copy(*(make.element(array, make.var(loc, index)) for array in (place, source)))
    return make.counting_loop(index, 0, make.length(loc, t), [one])
