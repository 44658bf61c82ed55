"""Where the host has a vptr, an object holds the number of its class.

    struct Shape { virtual int area() const = 0; };
    struct Square : Shape { long edge; Square(long edge) : edge(edge) {} int area() const; };

becomes

    typedef struct { class_id class_id; } Shape;
    void Square_Square(Square *this, long edge) { this->base.class_id = class_Square; ... }

A base's constructor, and a destructor, store their own class only if they may dispatch.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import names
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.dispatch import Numbers
from cxx2cl.source.location import Location
from cxx2cl.typed import polymorphism, tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Class, Variable

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit


class ClassNumbers:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._classes = {n: cls for cls in unit.program.classes for n in cls.numbers.values()}
        self._numbers: Numbers | None = None
        self._stored: dict[Class, None] = {}
        self._watchers: list[Callable[[Class], None]] = []

    def _table(self, loc: Location) -> Numbers:
        comment = "An object with virtual methods holds the number of its class."
        self._numbers = self._numbers or Numbers("class_id", loc, comment)
        return self._numbers

    def type(self, loc: Location) -> it.Type:
        return self._table(loc).type

    def literal(self, loc: Location, number: int) -> ir.Expr:
        table = self._table(loc)
        if number not in table:
            cls = self._classes[number]
            copy = list(dict.fromkeys(cls.numbers.values())).index(number)
            name = names.type_name(cls)
            name.base = f"class_{name.base}" + f"_{copy + 1}" * bool(copy)
            table.add(number, name, number)
        return table.of(loc, number)

    def stored(self, loc: Location, number: int) -> ir.Expr:
        """The number, as some object is given it."""
        cls = self._classes[number]
        if cls not in self._stored:
            self._stored[cls] = None
            for watcher in self._watchers:
                self._unit.defer(partial(watcher, cls))
        return self.literal(loc, number)

    def watch(self, watcher: Callable[[Class], None]) -> None:
        """Tell `watcher` of each class that an object is ever given, outside any function."""
        self._watchers.append(watcher)
        for cls in self._stored:
            self._unit.defer(partial(watcher, cls))


def number_parameter(b: Builder, param: Variable) -> None:
    """A kernel knows the classes in a parameter, so the host's bytes may hold its own vptrs."""
    numbers = _numbers_in(param.type, param.loc)
    place = b.variables.find(param.loc, param)
    if numbers is not None and type(place) is ir.Var:
        place.variable.const = False
        b.lifetimes.initialise(place, numbers)


def _numbers_in(t: st.Type, loc: Location, *, whole: bool = True) -> tree.Expr | None:
    if isinstance(t, st.Array):
        each = _numbers_in(t.element, loc)
        return each and tree.ArrayInit(loc, t, tree.PRVALUE, [], each)
    if not isinstance(t, st.ClassType) or t.decl.key == "union":
        return None
    cls = t.decl
    parts = polymorphism.numbering(cls, loc).parts if whole else []
    parts += [(b, e) for b in cls.bases if (e := _numbers_in(b.decl.type, loc, whole=False))]
    parts += [(field, e) for field in cls.fields if (e := _numbers_in(field.type, loc))]
    return tree.Aggregate(loc, t, tree.PRVALUE, parts) if parts else None
