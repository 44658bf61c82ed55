"""The typed tree as text, for `--dump typed`."""

from __future__ import annotations

from cxx2cl.support.record import fields
from cxx2cl.typed import describe, tree
from cxx2cl.typed.entities import Base, Entity, Function, MemberInit, Program
from cxx2cl.typed.types import Type


def dump(program: Program) -> str:
    lines: list[str] = []
    functions = dict.fromkeys(program.kernels + program.functions)
    waiting = list(functions)
    for function in waiting:  # it grows as calls are met
        called: list[Function] = []
        result = describe.type_name(function.type.result)
        lines.append(f"{'kernel ' * function.kernel}{result} {describe.signature(function)}")
        _write([function.inits, function.body], 1, lines, called)
        waiting += [f for f in dict.fromkeys(called) if f not in functions]
        functions |= dict.fromkeys(called)
    return "".join([line + "\n" for line in lines])


def _write(node: object, depth: int, lines: list[str], called: list[Function]) -> None:
    if isinstance(node, (list, tuple)):
        for item in node:
            _write(item, depth, lines, called)
    elif isinstance(node, (tree.Expr, tree.Stmt, MemberInit)):
        values = [getattr(node, name) for name in fields(node) if name != "loc"]
        called += [value for value in values if isinstance(value, Function)]
        words = [word for value in values if (word := _word(value))]
        lines.append("  " * depth + " ".join([type(node).__name__, *words]))
        _write([value for value in values if not _word(value)], depth + 1, lines, called)
    elif word := _word(node):
        lines.append("  " * depth + word)


def _word(value: object) -> str:
    if isinstance(value, Type):
        return describe.quoted(value)
    if isinstance(value, Base):
        return describe.qualified_name(value.decl)
    if isinstance(value, Entity):
        return (
            describe.signature(value) if isinstance(value, Function) else value.name or "(unnamed)"
        )
    return str(value) if isinstance(value, (str, bytes, int, float)) and value is not False else ""
