"""A failed check prints its cause."""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node, rewrite


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.body and context.index.of(function, ir.Fail):
            rewrite(function.body, _printed)
            context.index.forget(function)


def _printed(node: Node) -> Node:
    if type(node) is not ir.Fail:
        return node
    site = node.loc.site
    place = f"{site.file.name}:{site.line}: ".encode(errors="surrogateescape")
    text = (place + node.cause).replace(b"%", b"%%") + b"\n"
    string = ir.String(node.loc, it.array_of(it.CHAR, len(text) + 1), text)
    return ir.Evaluate(node.loc, ir.Builtin(node.loc, it.INT, "printf", [make.decay(string)]))
