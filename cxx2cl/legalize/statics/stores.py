"""A constant initialiser as statements, for memory that may hold anything before.

    int grid[4096] = {1, 2};

becomes

    grid[0] = 1;  grid[1] = 2;
    for (int i = 2; i < 4096; ++i) grid[i] = 0;
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import groupby
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy, walk
from cxx2cl.legalize import control
from cxx2cl.legalize.statics.aliases import slots
from cxx2cl.legalize.statics.placement import room_for_constants
from cxx2cl.opencl.typenames import ATOMIC_TYPES
from cxx2cl.source.location import bare

_SHORTEST_LOOP: Final = 3  # equal elements
_SHORTEST_TABLE: Final = 9  # runs of them
_COUNTERS: Final = "ijk"


class Stores:
    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self._name = ""
        self._depth = 0

    def fill(self, variable: ir.Variable, value: ir.Expr | None) -> list[ir.Stmt]:
        """With no value, it is zeroed."""
        self._name = variable.name
        return self._fill(make.var(bare(variable.loc), variable), value, cleared=False)

    def _fill(self, place: ir.Expr, value: ir.Expr | None, *, cleared: bool) -> list[ir.Stmt]:
        t = place.type
        value = None if value is None or _is_zero(value) else value
        if value is None and cleared:
            return []
        if type(t) is it.Array:
            return self._array(place, t, value, cleared=cleared)
        if type(t) is it.Struct:
            return self._struct(place, t, value, cleared=cleared)
        if type(t) is it.Opaque:  # an atomic, which cannot be assigned
            place = make.deref(make.repoint(make.address(place), it.SCALARS[ATOMIC_TYPES[t.name]]))
            value = value.operand if type(value) is ir.Cast else value
        value = make.zero(place.loc, place.type) if value is None else value
        return [control.store(copy(place), copy(value))]

    def _struct(
        self, place: ir.Expr, t: it.Struct, value: ir.Expr | None, *, cleared: bool
    ) -> list[ir.Stmt]:
        made: list[ir.Stmt] = []
        # Inference follows pointers less well once it has seen them as bytes.
        if not cleared and (t.union or (it.is_padded(t) and not slots(t))):
            start, cleared = make.repoint(make.address(copy(place)), it.UCHAR), True
            made += self._loop(start, 0, t.size, lambda byte, _: [control.store(byte, 0)])
        given: dict[it.Field, ir.Expr] = {}
        if type(value) is ir.Braces:
            given = dict(zip([value.field] if value.field else t.fields, value.items, strict=False))
        for field in t.fields:
            made += self._fill(make.member(copy(place), field), given.get(field), cleared=cleared)
        return made

    def _array(
        self, place: ir.Expr, t: it.Array, value: ir.Expr | None, *, cleared: bool
    ) -> list[ir.Stmt]:
        items = value.items if type(value) is ir.Braces else []
        runs = [list(run) for _, run in groupby(items, _key)]
        made: list[ir.Stmt] = []
        end = 0
        table: ir.Expr | None = None
        if type(value) is ir.String:
            table, end = copy(value), min(len(value.value), t.length)
        elif len(runs) >= _SHORTEST_TABLE and (table := self._table(t, items)):
            runs, end = [], len(items)
        if table is not None:
            source = table
            made += self._loop(
                place, 0, end, lambda to, i: [control.store(to, make.element(source, i))]
            )
        for run in runs:
            made += self._run(place, end, end + len(run), run[0], cleared=cleared)
            end += len(run)
        return made + self._run(place, end, t.length, None, cleared=cleared)

    def _table(self, t: it.Array, items: list[ir.Expr]) -> ir.Expr | None:
        loc, table = items[0].loc, it.array_of(t.element, len(items))
        fits = it.size_of(table) <= room_for_constants(self._module)
        if not fits or slots(t) or type(t.element) in (it.Array, it.Opaque):
            return None
        made = ir.Variable(f"{self._name}_at_first", table, bare(loc), "constant")
        made.init = ir.Braces(loc, table, [copy(item) for item in items])
        self._module.constants.append(made)
        return make.var(loc, made)

    def _run(
        self, array: ir.Expr, start: int, end: int, value: ir.Expr | None, *, cleared: bool
    ) -> list[ir.Stmt]:
        if end - start >= _SHORTEST_LOOP:
            return self._loop(array, start, end, lambda e, _: self._fill(e, value, cleared=cleared))
        elements = [make.element(copy(array), make.number(array.loc, i)) for i in range(start, end)]
        return [s for element in elements for s in self._fill(element, value, cleared=cleared)]

    def _loop(
        self, base: ir.Expr, start: int, end: int, body: Callable[[ir.Expr, ir.Expr], list[ir.Stmt]]
    ) -> list[ir.Stmt]:
        """`body` is given an element and its position."""
        loc, t = base.loc, it.LONG if end >> 31 else it.INT
        i = ir.Variable(_COUNTERS[self._depth % len(_COUNTERS)], t, loc, temporary=True)
        self._depth += 1
        statements = body(make.element(copy(base), make.var(loc, i)), make.var(loc, i))
        self._depth -= 1
        loop = make.counting_loop(i, start, make.number(loc, end, t), statements)
        return [loop] if statements else []


def _is_zero(e: ir.Expr) -> bool:
    if type(e) is ir.Literal:
        return e.value == 0 and math.copysign(1, e.value) > 0
    return all(map(_is_zero, e.items)) if type(e) is ir.Braces else type(e) is ir.Null


def _key(e: ir.Expr) -> list[object]:
    """Equal for equal numbers, and for equal braces of them."""
    return [_own_key(node) for node in walk(e)]


def _own_key(node: object) -> object:
    if type(node) is ir.Literal:
        return repr(node.value)
    if type(node) is ir.Braces:
        return len(node.items), node.field
    return node.type if isinstance(node, (ir.Null, ir.VectorLiteral)) else node
