"""The library's structs lose the layers that only C++ needed.

    typedef struct { float value_; bool engaged_; } optional_state;
    typedef struct { optional_state base; } optional;

becomes

    typedef struct { float value; bool engaged; } optional;

A layer goes only if the code never takes it as a whole, and every field keeps its offset.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    constants = [node for c in module.constants if c.init for node in walk.walk(c.init)]

    def everywhere(kind: type[Any]) -> list[Any]:
        found = [node for _, node in index.everywhere(module, kind)]
        return found + [node for node in constants if type(node) is kind]

    members, braces = everywhere(ir.Member), everywhere(ir.Braces)
    types = [*(e.object.type for e in members), *(e.type for e in braces)]
    structs = [t for t in dict.fromkeys(types) if type(t) is it.Struct and t.plumbing]
    if not structs:
        return
    # An object may be reached as its first part through a cast, which C allows only if it has one.
    cast = {
        t.target
        for e in everywhere(ir.Cast)
        for t in (e.type, e.operand.type)
        if type(t) is it.Pointer
    }
    flattener = _Flattener(_taken_whole(members, braces), cast)
    for struct in structs:
        flattener.flatten(struct)
    if flattener.lifted:
        for function in module.functions:
            if function.body is not None:
                walk.rewrite(function.body, flattener.adapt)
                index.forget(function)
        for constant in module.constants:
            constant.init = constant.init and walk.rewrite(constant.init, flattener.adapt)


def _taken_whole(members: list[ir.Member], braces: list[ir.Braces]) -> set[it.Field]:
    passed_through = {e.object for e in members}
    found = {e.field for e in members if e not in passed_through}
    for e in braces:
        if type(e.type) is it.Struct:
            pairs = zip([e.field] if e.field else e.type.fields, e.items, strict=False)
            found.update(field for field, item in pairs if type(item) is not ir.Braces)
    return found


class _Flattener:
    def __init__(self, whole: set[it.Field], cast: set[it.Type]) -> None:
        # For each field that is gone, the new field for each of its own.
        self.lifted: dict[it.Field, dict[it.Field, it.Field]] = {}
        self._whole = whole
        self._cast = cast
        self._before: dict[it.Struct, list[it.Field]] = {}

    def flatten(self, struct: it.Struct) -> None:
        if struct in self._before:
            return
        self._before[struct] = struct.fields
        fields: list[it.Field] = []
        for field in struct.fields:
            inner = field.type
            if type(inner) is it.Struct and inner.plumbing:
                self.flatten(inner)
            if type(inner) is it.Struct and self._can_lift(struct, field, inner):
                self.lifted[field] = {
                    own: replace(own, offset=field.offset + own.offset) for own in inner.fields
                }
                fields += self.lifted[field].values()
            else:
                fields.append(field)
        struct.fields = fields
        _name_apart(fields)

    def _can_lift(self, outer: it.Struct, field: it.Field, inner: it.Struct) -> bool:
        layer = field.base or len(inner.fields) == 1 or (inner.union and outer.union)
        if not (inner.plumbing and layer) or field in self._whole or inner in self._cast:
            return False
        if any(t.align or t.packed for t in (outer, inner)):
            return False
        if field.volatile or any(f.align or f.packed for f in (field, *inner.fields)):
            return False
        if len(inner.fields) == 1:
            return it.size_of(inner.fields[0].type) == inner.size
        if outer.union or inner.union:
            return outer.union and inner.union and outer.disjoint == inner.disjoint
        position = self._before[outer].index(field)
        starts_right = position == 0 or _end(self._before[outer][position - 1]) == field.offset
        ends_right = field is self._before[outer][-1] or _end(inner.fields[-1]) == inner.size
        return starts_right and ends_right

    def adapt(self, node: Node) -> Node:
        """Children come first, so an inner layer has been lifted already."""
        if type(node) is ir.Member and node.field not in self.lifted:
            while type(node.object) is ir.Member and node.object.field in self.lifted:
                node.field = self.lifted[node.object.field][node.field]
                node.object = node.object.object
        elif type(node) is ir.Braces and node.type in self._before:
            self._adapt_braces(node)
        return node

    def _adapt_braces(self, e: ir.Braces) -> None:
        assert type(e.type) is it.Struct
        given = [e.field or self._before[e.type][0]] if e.type.union else self._before[e.type]
        values: dict[it.Field, ir.Expr] = {}
        for field, item in zip(given, e.items, strict=False):
            if field in self.lifted:
                assert type(item) is ir.Braces and type(item.type) is it.Struct
                own = zip(
                    [item.field] if item.field else item.type.fields, item.items, strict=False
                )
                values |= {self.lifted[field][part]: value for part, value in own}
            else:
                values[field] = item
        if e.type.union:
            ((e.field, item),) = values.items()
            e.items = [item]
        else:
            fields = e.type.fields[: max(map(e.type.fields.index, values)) + 1]
            e.items = [values.get(field) or make.zero(e.loc, field.type) for field in fields]


def _end(field: it.Field) -> int:
    return field.offset + it.size_of(field.type)


def _name_apart(fields: list[it.Field]) -> None:
    wishes = [field.name.strip("_") or field.name for field in fields]
    counts, taken = Counter(wishes), set(wishes)
    for number, (field, wish) in enumerate(zip(fields, wishes, strict=True)):
        field.name = wish
        while counts[wish] > 1 and field.name in taken:
            field.name += str(number) if field.name == wish else "_"
        taken.add(field.name)
