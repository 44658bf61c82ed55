"""Pointers to fields, which are stored as the host stores them: the offset, or -1 for null.

    struct Column { int weight; int Body::*field; };     Column blank{};

becomes

    typedef struct { int weight; long field; } Column;   Column blank = {0, -1};

So an object that holds one is not zeroed by zeroing its bytes.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Field, base_paths, field_path

NULL: Final = -1


def offset_in(owner: Class, field: Field) -> int:
    path = field_path(field)
    return _distance(path[0].parent, owner) + sum(step.offset for step in path)


def shift(source: st.Type, target: st.Type) -> int:
    """What a pointer to a field gains when it is converted along a line of bases."""
    assert isinstance(source, st.MemberPointer) and isinstance(target, st.MemberPointer)
    assert isinstance(source.owner, st.ClassType) and isinstance(target.owner, st.ClassType)
    old, new = source.owner.decl, target.owner.decl
    return _distance(old, new) if base_paths(new, old) else -_distance(new, old)


def _distance(base: Class, derived: Class) -> int:
    return sum(step.offset for step in base_paths(derived, base)[0])


def nulls(e: tree.Expr) -> tree.Expr | None:
    """If `e` zeroes something that holds such pointers, an initialiser that sets just those."""
    if type(e) is not tree.Zero or not _holds_one(e.type):
        return None
    loc, t = e.loc, e.type
    if isinstance(t, st.Array):
        return tree.ArrayInit(loc, t, tree.PRVALUE, [], tree.Zero(loc, t.element, tree.PRVALUE))
    if isinstance(t, st.ClassType):
        parts = [(part, own) for part, own in _zeroed_parts(t.decl) if _holds_one(own)]
        values: list[tuple[Base | Field, tree.Expr]] = [
            (part, tree.Zero(loc, own, tree.PRVALUE)) for part, own in parts
        ]
        return tree.Aggregate(loc, t, tree.PRVALUE, values)
    return tree.Literal(loc, st.LONG, tree.PRVALUE, NULL)


def _holds_one(t: st.Type) -> bool:
    t = st.innermost(t).bare
    if not isinstance(t, st.ClassType):
        return st.is_field_pointer(t)
    key = "holds field pointer"
    if key not in t.derived:
        t.derived[key] = any(_holds_one(own) for _, own in _zeroed_parts(t.decl))
    return bool(t.derived[key])


def _zeroed_parts(decl: Class) -> list[tuple[Base | Field, st.Type]]:
    """Of a union, only the first member is: [dcl.init]."""
    fields = [field for field in decl.fields if field.name or field.bits is None]
    return [
        *[(base, base.decl.type) for base in decl.bases],
        *[(field, field.type) for field in (fields[:1] if decl.key == "union" else fields)],
    ]
