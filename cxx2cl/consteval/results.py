"""Turns an evaluated object back into a tree of literals and static addresses."""

from __future__ import annotations

import math

from cxx2cl.consteval.arithmetic import is_number, scalar_of
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import ZERO, Place, Storage, Value, is_compound
from cxx2cl.consteval.pointers import Indirect
from cxx2cl.consteval.symbolic import Residual
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Base, Entity, Field, Variable
from cxx2cl.typed.tree import LVALUE, PRVALUE
from cxx2cl.typed.types import (
    INT,
    LONG,
    UINT,
    ULONG,
    Array,
    ClassType,
    EnumType,
    Pointer,
    Reference,
    Type,
    Vector,
    pointer_to,
    qualified,
    qualified_like,
)

_SUFFIXES: dict[Type, str] = {UINT: "u", LONG: "L", ULONG: "UL"}


class Results:
    """Writes the value of `target`, or of an expression that initialises no variable."""

    def __init__(self, loc: Location, target: Variable | None) -> None:
        self._loc = loc
        self._target = target
        self._temporaries: dict[Storage, Variable] = {}

    def written(self, value: Value, t: Type, source: tree.Expr | None = None) -> tree.Expr:
        """`source` is what the user wrote for this part: its literals keep their spelling."""
        t, loc = t.bare, self._loc
        if value is None:
            empty = isinstance(t, ClassType) and t.decl.empty
            return (tree.Zero if empty else tree.Uninitialized)(loc, t, PRVALUE)
        if isinstance(value, Residual):
            return self._residual(value)
        if is_number(t):
            return self._number(value, t, source)
        if isinstance(t, Vector):
            return self._vector(value, t, source)
        if isinstance(t, Reference):
            if isinstance(value, Entity):
                return tree.EntityRef(loc, t.target, LVALUE, value)
            return self._glvalue(value, t.target)
        if value is ZERO or value == 0:
            return tree.Zero(loc, t, PRVALUE)
        if isinstance(t, Array):
            return self._array(value, t, source)
        if is_compound(t):
            return self._class(value, t, source)
        if isinstance(value, Entity):
            return tree.EntityRef(loc, t, PRVALUE, value)
        assert isinstance(t, Pointer)
        address = self._address(value, t)
        return address if address.type is t else tree.Convert(loc, t, PRVALUE, address)

    def _number(self, value: int | float, t: Type, source: tree.Expr | None) -> tree.Literal:
        value = float(value) if scalar_of(t).kind == "float" else int(value)
        if isinstance(source, tree.Literal) and source.type is t and _same(source.value, value):
            return source
        literal = tree.Literal(source.loc if source else self._loc, t, PRVALUE, value)
        if isinstance(t, EnumType):
            literal.enumerator = next((e for e in t.decl.enumerators if e.value == value), None)
        elif isinstance(source, tree.Convert) and t in _SUFFIXES:
            inner = source.operand
            text = (inner.text or "") if isinstance(inner, tree.Literal) else ""
            if text[:2] in ("0x", "0X") and text.isalnum() and inner.type in (INT, UINT):
                digits = text.rstrip("uU")
                literal.text = digits + _SUFFIXES[t] if int(digits, 16) == value else None
        return literal

    def _residual(self, value: Residual) -> tree.Expr:
        model = value.model
        names = [n for n in model.__match_args__ if isinstance(getattr(model, n), tree.Expr)]
        parts = {
            name: self.written(operand, getattr(model, name).type, getattr(model, name))
            for name, operand in zip(names, value.operands, strict=True)
        }
        return replace(model, **parts)

    def _vector(self, lanes: tuple[Value, ...], t: Vector, source: tree.Expr | None) -> tree.Expr:
        given = source.parts if isinstance(source, tree.VectorLiteral) else []
        sources = given if len(given) == t.lanes else [None] * t.lanes
        parts = [self.written(v, t.element, s) for v, s in zip(lanes, sources, strict=True)]
        return tree.VectorLiteral(self._loc, t, PRVALUE, parts)

    def _array(self, node: Storage, t: Array, source: tree.Expr | None) -> tree.Expr:
        given = source.items if isinstance(source, tree.ArrayInit) else []
        count = len(node.items)
        while count > len(given) and _is_zero(node.items[count - 1]):
            count -= 1
        if count == 0:
            return tree.Zero(self._loc, t, PRVALUE)
        items = [
            self.written(node.items[i], t.element, given[i] if i < len(given) else None)
            for i in range(count)
        ]
        whole = count == t.length and t.bound is None
        filler = None if whole else tree.Zero(self._loc, t.element.bare, PRVALUE)
        return tree.ArrayInit(self._loc, t, PRVALUE, items, filler)

    def _class(self, node: Storage, t: Type, source: tree.Expr | None) -> tree.Expr:
        shape = node.shape
        assert shape is not None
        if shape.union and node.active is None:
            return self.written(None, t)
        given = dict(source.parts) if isinstance(source, tree.Aggregate) else {}
        parts: list[tuple[Base | Field, tree.Expr]] = [
            (member, self.written(node.items[i], shape.types[i], given.get(member)))
            for i, member in enumerate(shape.members)
            if not shape.union or i == node.active
        ]
        return tree.Aggregate(self._loc, t, PRVALUE, parts)

    def _address(self, pointer: Place | Indirect, t: Pointer) -> tree.Expr:
        place = pointer.place if isinstance(pointer, Indirect) else pointer
        target = self._glvalue(place, t.target)
        if isinstance(pointer, Indirect) and pointer.past:
            target = self._indexed(self._address_of(target), target.type, 1)
        elif isinstance(target, tree.Index) and place[1] == 0:
            return target.pointer
        return self._address_of(target)

    def _address_of(self, target: tree.Expr) -> tree.Expr:
        return tree.AddressOf(self._loc, pointer_to(target.type), PRVALUE, target)

    def _indexed(self, pointer: tree.Expr, element: Type, index: int) -> tree.Expr:
        position = tree.Literal(self._loc, LONG if index >> 31 else INT, PRVALUE, index)
        return tree.Index(self._loc, element, LVALUE, pointer, position)

    def _glvalue(self, place: Place, seen_as: Type) -> tree.Expr:
        node, slot = place
        if node.shape is None or node.parent is None:
            return self._complete_object(node, seen_as)
        outer, loc = self._glvalue((node.parent, node.slot), seen_as), self._loc
        if isinstance(outer.type, Array):
            element = outer.type.element
            return self._indexed(
                tree.Decay(loc, pointer_to(element), PRVALUE, outer), element, slot
            )
        member, t = node.shape.members[slot], qualified_like(node.shape.types[slot], outer.type)
        if isinstance(member, Base):
            return tree.BaseOf(loc, t, LVALUE, outer, member)
        return tree.Member(loc, t, LVALUE, outer, member)

    def _complete_object(self, root: Storage, seen_as: Type) -> tree.Expr:
        origin, loc = root.origin, self._loc
        if origin.string is not None:
            return replace(origin.string, loc=loc)
        variable = origin.variable
        if origin.temporary is not None:
            variable = self._temporary(root, origin.temporary, seen_as)
        if variable is None or not isinstance(root.items, list):
            raise Failure(loc, "the result points to an object that no longer exists")
        if variable.storage != "static" or origin.unknown:
            raise Failure(
                loc,
                f"the address of '{variable.name}' is not a constant expression",
                "only what is declared static or at program scope has a constant address",
            )
        return tree.VarRef(loc, variable.type, LVALUE, variable)

    def _temporary(self, root: Storage, made: tree.Materialize, seen_as: Type) -> Variable:
        """A static variable that stands for a temporary which the target keeps alive."""
        target = self._target
        if target is None or not (target.constexpr or target.storage == "static"):
            raise Failure(made.loc, "the address of a temporary is not a constant expression")
        if not (made.type.const or seen_as.const):
            raise Failure(made.loc, "a constant cannot refer to a temporary that may change")
        variable = self._temporaries.get(root)
        if variable is None:
            t = qualified(made.type.bare, const=True)
            variable = Variable(
                f"{target.name}_data", made.loc, target.parent, t, "static", constexpr=True
            )
            self._temporaries[root] = variable
            variable.constant = self.written(root.items[0], t, made.value)
        return variable


def _same(a: int | float, b: int | float) -> bool:
    return a == b and math.copysign(1, a) == math.copysign(1, b)


def _is_zero(value: Value) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_zero, value))
    return value is ZERO or (isinstance(value, (int, float)) and _same(value, 0))
