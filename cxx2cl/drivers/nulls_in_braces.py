"""On Mesa a null private or local pointer is not zero, but Clang clears braces with zero bytes.

__private int *seen[3] = {0};       __private int *seen[3] = {0};
                                    for (int i = 0; i < 3; ++i) {
                                        seen[i] = 0;
                                    }
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import INT, Array, Pointer, Struct, Type, pointer_spaces, size_of
from cxx2cl.ir.walk import Node, copy, rewrite, walk

_REASON: Final = "On Mesa, a null pointer in braces is not null."
_SMALL: Final = 16  # Clang does not clear an object up to this size, if it has a variable item


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        declares = context.index.of(function, ir.Declare)
        added = {s: made for s in declares if (made := _repairs(s))}
        if added and function.body is not None:
            _insert_after(function.body, added)
            context.index.forget(function)


def _repairs(s: ir.Declare) -> list[ir.Stmt]:
    variable = s.variable
    if (
        type(s.init) is not ir.Braces
        or variable.space != "private"
        or _is_stored_item_by_item(s.init)
    ):
        return []
    made = list(assign_nulls(make.var(s.loc, variable), s.init, unions=True))
    if made:
        variable.const = False
        variable.comment = variable.comment or _REASON
    return made


def _is_stored_item_by_item(braces: ir.Braces) -> bool:
    if type(braces.type) is not Struct or size_of(braces.type) > _SMALL:
        return False
    listed = len(braces.items) == len(braces.type.fields)
    flat = not any(type(item) is ir.Braces for item in braces.items)
    variables = [e.variable for e in walk(braces) if type(e) is ir.Var]
    return listed and flat and any(not v.const and v.space != "constant" for v in variables)


def assign_nulls(place: ir.Expr, value: ir.Expr | None, unions: bool) -> Iterator[ir.Stmt]:
    """Assign each null pointer that `value` gives `place`. None is a value that was left out.

    `unions` says whether that sets a union's first member.
    """
    t = place.type
    while type(value) is ir.Cast and type(t) is Pointer:
        value = value.operand
    if not holds_offset(t) or not (value is None or type(value) in (ir.Null, ir.Braces)):
        return
    items = value.items if type(value) is ir.Braces else []
    if type(t) is Pointer:
        yield ir.Evaluate(place.loc, make.assign(copy(place), ir.Null(place.loc, t)))
    elif type(t) is Struct and (unions or not t.union):
        chosen = value.field if type(value) is ir.Braces else None
        for at, field in enumerate([chosen or t.fields[0]] if t.union else t.fields):
            item = items[at] if at < len(items) else None
            yield from assign_nulls(make.member(place, field), item, unions)
    elif type(t) is Array:
        while items and _is_blank(items[-1]):
            items = items[:-1]
        for at, item in enumerate(items):
            yield from assign_nulls(make.element(place, make.number(place.loc, at)), item, unions)
        if len(items) < t.length or t.bound:
            yield _rest(place, t, len(items), unions)


def _rest(array: ir.Expr, t: Array, start: int, unions: bool) -> ir.Stmt:
    i = ir.Variable("i", INT, array.loc, temporary=True)
    body = list(assign_nulls(make.element(array, make.var(array.loc, i)), None, unions))
    return make.counting_loop(i, start, make.length(array.loc, t), body)


def _is_blank(value: ir.Expr) -> bool:
    """Whether leaving `value` out would change nothing."""
    if type(value) is ir.Braces:
        first = type(value.type) is Struct and value.field is value.type.fields[0]
        return (first or value.field is None) and all(map(_is_blank, value.items))
    return type(value) is ir.Null or not holds_offset(value.type)


def holds_offset(t: Type) -> bool:
    """Whether `t` holds a private or local pointer, for which zero is a real address."""
    return not pointer_spaces(t).isdisjoint(("private", "local"))


def _insert_after(body: ir.Block, added: dict[ir.Declare, list[ir.Stmt]]) -> None:
    def extended(statements: list[ir.Stmt]) -> list[ir.Stmt]:
        return [
            e for s in statements for e in (s, *(added.get(s, ()) if type(s) is ir.Declare else ()))
        ]

    def change(node: Node) -> Node:
        if type(node) is ir.Block:
            node.body = extended(node.body)
        elif type(node) is ir.Loop and not added.keys().isdisjoint(node.init):
            start, node.init = extended(node.init), []
            return ir.Block(node.loc, [*start, node])
        return node

    rewrite(body, change)
