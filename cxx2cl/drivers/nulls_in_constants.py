"""On Mesa a null private or local pointer in constant memory may be read as address zero.

    View view = nothing;                View view = with_nulls(nothing);
    nothing.data                        0

Such a pointer can only be null, so it need not be read.
"""

from __future__ import annotations

from cxx2cl.drivers.nulls_in_braces import assign_nulls, holds_offset
from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place, is_pure
from cxx2cl.ir.places import outer, space_of
from cxx2cl.ir.types import Name, Pointer, Struct
from cxx2cl.ir.walk import Node, map_children


def run(module: ir.Module, context: Context) -> None:
    if not any(holds_offset(variable.type) for variable in module.constants):
        return
    helpers: dict[Struct, ir.Function] = {}

    def visit(node: Node) -> Node:
        unread = addressed_place(node) or (outer(node) if isinstance(node, ir.Expr) else None)
        return map_children(node, lambda child: (visit if child is unread else read)(child))

    def read(node: Node) -> Node:
        e = visit(node)
        if not isinstance(e, ir.Expr) or not holds_offset(e.type) or space_of(e) != "constant":
            return e
        if type(e.type) is Pointer:
            null = ir.Null(e.loc, e.type)
            return null if is_pure(e) else ir.Binary(e.loc, e.type, ",", e, null)
        if type(e.type) is not Struct:
            return e
        if e.type not in helpers:
            helpers[e.type] = _helper(e.type)
        return ir.Call(e.loc, e.type, helpers[e.type], [e])

    for function in module.functions:
        if function.body is not None:
            visit(function.body)
            context.index.forget(function)
    module.functions[:0] = helpers.values()


def _helper(t: Struct) -> ir.Function:
    value = ir.Variable("value", t, t.loc)
    body = [*assign_nulls(make.var(t.loc, value), None, unions=False)]
    body.append(ir.Return(t.loc, make.var(t.loc, value)))
    name = Name("with_nulls", [t.name.base, *t.name.details], "with_nulls")
    comment = "On Mesa, a null pointer that comes from constant memory is not null."
    return ir.Function(name, t.loc, t, [value], ir.Block(t.loc, body), comment=comment)
