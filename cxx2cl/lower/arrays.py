"""Loops over arrays, for what C++ does to a whole array and C cannot.

    Cell cells[4];      // with a constructor

becomes

    Cell cells[4];
    for (int i = 0; i < 4; ++i) Cell_Cell(&cells[i]);
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.source.location import Location

if TYPE_CHECKING:
    from cxx2cl.lower.builder import Builder


def length(array: ir.Expr) -> ir.Expr:
    t = array.type
    assert isinstance(t, it.Array)
    return make.convert(copy(t.bound), it.INT) if t.bound else make.number(array.loc, t.length)


def count(
    b: Builder, loc: Location, start: int, end: ir.Expr, body: Callable[[ir.Expr], None]
) -> None:
    """Emit `body(i)` in a loop from `start` up to `end`."""
    i = ir.Variable("i", it.INT, loc, temporary=True)
    test = make.binary("<", make.var(loc, i), end)
    _loop(b, ir.Declare(loc, i, make.number(loc, start)), test, "++", body)


def for_each_backward(b: Builder, array: ir.Expr, body: Callable[[ir.Expr], None]) -> None:
    """Emit `body(element)` in a loop, last element first."""
    loc, end = array.loc, length(array)
    if type(end) is ir.Literal:
        last = make.number(loc, int(end.value) - 1)
    else:
        last = make.binary("-", end, make.number(loc, 1))
    i = ir.Variable("i", it.INT, loc, temporary=True)
    test = make.binary(">=", make.var(loc, i), make.number(loc, 0))
    _loop(b, ir.Declare(loc, i, last), test, "--", lambda index: body(make.element(array, index)))


def _loop(
    b: Builder, first: ir.Declare, test: ir.Expr, step: str, body: Callable[[ir.Expr], None]
) -> None:
    loc, i = first.loc, first.variable
    statements, _ = b.apart(lambda: body(make.var(loc, i)))
    if statements:
        advance = ir.Step(loc, it.INT, step, make.var(loc, i), postfix=False)
        b.out.append(ir.Loop(loc, "for", [first], test, advance, ir.Block(loc, statements)))
