"""Brace initialisation of arrays and aggregates, with elided braces and C's designators.

See [dcl.init.aggr].
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.expressions import literals
from cxx2cl.sema.initialization import constructors, initialize, special
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import Braced, Indirect, Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Base, Class, Field, Variable, base_paths
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Array, ClassType, Reference, Type

Part = Base | Field
Filler = Callable[[Scope, Type, Location], Expr]
LONGEST_GAP = 1 << 20  # elements that a designator may skip


@record
class _Slots:
    """An aggregate being filled, by position."""

    type: Array | ClassType
    parts: list[Part]
    filled: dict[int, _Slots | Expr] = fresh(factory=dict)

    def type_at(self, position: int) -> Type:
        if isinstance(self.type, Array):
            return self.type.element
        part = self.parts[position]
        return part.decl.type if isinstance(part, Base) else part.type

    @property
    def union(self) -> bool:
        return isinstance(self.type, ClassType) and self.type.decl.key == "union"

    @property
    def capacity(self) -> int | None:
        return self.type.length if isinstance(self.type, Array) else len(self.parts)


def _slots(t: Array | ClassType) -> _Slots:
    return _Slots(t, [] if isinstance(t, Array) else [*t.decl.bases, *classes.data_fields(t.decl)])


def _is_aggregate(t: Type) -> bool:
    return isinstance(t, Array) or (isinstance(t, ClassType) and t.decl.state.aggregate)


class _Reader:
    """Deals out the items of one brace list."""

    def __init__(self, scope: Scope, braces: Braced) -> None:
        self.scope, self.braces = scope, braces
        self.next = 0
        self.path: list[str | int] = []  # what is left of the next item's designator
        self.designated = False  # the next item's designator is not yet begun
        self._load()

    def _load(self) -> None:
        paths = self.braces.designators
        self.path = list(paths[self.next] or ()) if paths and self.next < len(paths) else []
        self.designated = bool(self.path)

    @property
    def done(self) -> bool:
        return self.next >= len(self.braces.items)

    def fill(self, slots: _Slots, outermost: bool) -> None:
        position = 0
        while not self.done:
            if self.designated and not outermost:
                return
            if self.path:
                self.designated = False
                position = self._locate(slots)
            elif position == slots.capacity or (slots.union and position > 0):
                return
            if slots.union and position not in slots.filled:
                slots.filled.clear()
            self._element(slots, position)
            position += 1

    def _locate(self, slots: _Slots) -> int:
        step, loc, t = self.path.pop(0), self.braces.items[self.next].loc, slots.type
        if isinstance(t, Array) and isinstance(step, int):
            if not 0 <= step < (t.length or LONGEST_GAP):
                raise SourceError(loc, f"the index {step} is outside {quoted(t)}")
            return step
        if isinstance(t, ClassType) and isinstance(step, str):
            for entity in t.decl.state.scope.names.get(step, []):
                if isinstance(entity, Indirect):
                    self.path.insert(0, step)
                    return slots.parts.index(entity.path[0])
                if isinstance(entity, Field) and entity in slots.parts:
                    return slots.parts.index(entity)
        raise SourceError(
            loc, f"{quoted(t)} has no {'field' if isinstance(step, str) else 'element'} '{step}'"
        )

    def _element(self, slots: _Slots, position: int) -> None:
        t, item = slots.type_at(position), self.braces.items[self.next]
        if self.path or (_is_aggregate(t) and not self._takes_whole(item, t)):
            if not (isinstance(t, (Array, ClassType)) and _is_aggregate(t)):
                raise SourceError(item.loc, f"{quoted(t)} has no members to designate")
            inner = slots.filled.get(position)
            if isinstance(inner, Expr):
                raise SourceError(
                    item.loc, "this designator changes a part that already has a value"
                )
            inner = slots.filled[position] = inner or _slots(t.bare)
            if inner.capacity == 0:
                raise SourceError(item.loc, f"the empty {quoted(t)} needs its own braces: {{}}")
            self.fill(inner, outermost=False)
            return
        slots.filled[position] = initialize.listed(self.scope, item, t)
        self.next += 1
        self._load()

    def _takes_whole(self, item: Expr, t: Type) -> bool:
        if isinstance(item, Braced):
            return True
        if isinstance(t, Array):
            return _is_text_for(item, t)
        return conversions.implicit(self.scope, item, t) is not None


def build(scope: Scope, braces: Braced, t: Array | ClassType) -> Expr:
    items = braces.items
    if isinstance(t, Array):
        if len(items) == 1 and _is_text_for(items[0], t):
            return array_from(items[0], t)
        classes.require_complete(t.element, braces.loc)
    slots, reader = _slots(t), _Reader(scope, braces)
    reader.fill(slots, outermost=True)
    if not reader.done:
        raise SourceError(items[reader.next].loc, f"too many initialisers for {quoted(t)}")
    return _finish(scope, slots, braces.loc)


def _finish(scope: Scope, slots: _Slots, loc: Location) -> Expr:
    t = slots.type
    values = {
        position: _finish(scope, value, loc) if isinstance(value, _Slots) else value
        for position, value in slots.filled.items()
    }
    if isinstance(t, Array):
        return _finish_array(scope, t, values, loc)
    if not values and t.decl.state.plain:
        return tree.Zero(loc, t, PRVALUE)
    given = {slots.parts[position]: value for position, value in values.items()}
    chosen = slots.parts
    if slots.union:
        defaulted: list[Part] = [
            p for p in chosen if isinstance(p, Field) and constructors.has_default(p)
        ]
        chosen = (list(given) or defaulted or chosen)[:1]
    return _complete(scope, loc, t.decl, chosen, given, _empty_braces)


def _empty_braces(scope: Scope, t: Type, loc: Location) -> Expr:
    if isinstance(t, Reference):
        raise SourceError(loc, f"these braces leave a reference member, {quoted(t)}, unbound")
    return initialize.from_list(scope, Braced(loc, UNTYPED, PRVALUE, []), t, direct=False)


def _finish_array(scope: Scope, t: Array, values: dict[int, Expr], loc: Location) -> Expr:
    count = max(values, default=-1) + 1
    if t.length is None:
        if not count:
            raise SourceError(loc, "an array needs at least one element")
        t = ty.array_of(t.element, count).bare
    items = [values.get(i) or _empty_braces(scope, t.element, loc) for i in range(count)]
    full = count == t.length and t.bound is None
    filler = None if full else _empty_braces(scope, t.element, loc)
    if filler is not None and initialize.is_zero(filler):
        if not items:
            return tree.Zero(loc, t, PRVALUE)
        filler = tree.Zero(loc, filler.type, PRVALUE)
    return tree.ArrayInit(loc, t, PRVALUE, items, filler)


def _complete(
    scope: Scope,
    loc: Location,
    cls: Class,
    parts: list[Part],
    given: dict[Part, Expr],
    otherwise: Filler,
) -> tree.Aggregate:
    this = Variable("self", loc, scope.owner, ty.pointer_to(cls.type), "param")
    made = tree.Aggregate(loc, cls.type, PRVALUE, [])
    for part in parts:
        if part in given:
            value = given[part]
        elif isinstance(part, Field) and part in cls.state.initializers:
            value = constructors.field_default(part, this, cls)
            if any(
                isinstance(x, tree.VarRef) and x.variable is this for x in walk.expressions(value)
            ):
                made.this = this
        else:
            value = otherwise(scope, part.decl.type if isinstance(part, Base) else part.type, loc)
        made.parts.append((part, value))
    return made


def around_base(scope: Scope, loc: Location, t: ClassType, built: Expr) -> Expr:
    """An object whose base was built by an inherited constructor; the rest takes its defaults."""
    cls, inner = t.decl, ty.class_of(built.type)
    assert inner is not None
    step = base_paths(cls, inner)[0][0]
    if step.decl is not inner:
        built = around_base(scope, loc, step.decl.type, built)
    special.use_subobject_destructors(scope, cls, loc)
    with scope.unit.entering(as_base=True):
        made = _complete(scope, loc, cls, _slots(t).parts, {step: built}, initialize.default)
    if cls.polymorphic:
        from cxx2cl.typed.polymorphism import numbering

        made.parts[len(cls.bases) : len(cls.bases)] = numbering(cls, loc).parts
    return made


def _is_text_for(e: Expr, t: Array) -> bool:
    if isinstance(e, tree.String):
        return t.element.bare in (ty.CHAR, ty.SCHAR, ty.UCHAR)
    return t.element.bare is ty.innermost(e.type).bare and literals.units_of(e) is not None


def array_from(e: Expr, t: Array) -> Expr:
    """An array from something other than braces."""
    if e.category == PRVALUE and isinstance(e.type, Array) and conversions.similar(e.type, t):
        return e
    units = literals.units_of(e)
    if units is None or not _is_text_for(e, t):
        raise SourceError(
            e.loc,
            f"the array {quoted(t)} cannot be copied",
            "list its elements in braces, or use std::array",
        )
    length = t.length or len(units) + 1
    if length < len(units):
        raise SourceError(e.loc, f"this string is too long for {quoted(t)}")
    t, element = ty.array_of(t.element, length, t.bound).bare, t.element.bare
    units = [unit % 256 for unit in units] if element is ty.UCHAR else units
    items: list[Expr] = [places.literal(e.loc, element, unit) for unit in units]
    filler = places.literal(e.loc, element, 0) if length > len(items) else None
    return tree.ArrayInit(e.loc, t, PRVALUE, items, filler)


def initializer_list(scope: Scope, braces: Braced, t: ClassType, element: Type) -> Expr:
    loc, count = braces.loc, len(braces.items)
    if not count:
        return tree.Zero(loc, t, PRVALUE)
    items = [initialize.listed(scope, item, element) for item in braces.items]
    array = tree.ArrayInit(loc, ty.array_of(element.bare, count), PRVALUE, items)
    if [type(field.type) for field in t.decl.fields] != [ty.Pointer, ty.Scalar]:
        raise SourceError(
            t.decl.loc, "std::initializer_list holds a pointer and a size", "use <initializer_list>"
        )
    pointer, size = t.decl.fields
    first = tree.Decay(loc, pointer.type.bare, PRVALUE, places.materialize(array))
    return tree.Aggregate(
        loc, t, PRVALUE, [(pointer, first), (size, places.literal(loc, size.type.bare, count))]
    )
