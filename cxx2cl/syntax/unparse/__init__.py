"""Syntax trees back to C++ text, for messages and for `--dump syntax`."""

from __future__ import annotations

from cxx2cl.syntax.nodes import Node, Stmt, TranslationUnit
from cxx2cl.syntax.unparse.statements import StatementPrinter


def unparse(node: Node) -> str:
    """The text of an expression, name, type-id, statement or declaration."""
    printer = StatementPrinter()
    return printer.text(node) if isinstance(node, Stmt) else printer.expressions.text(node)


def dump(unit: TranslationUnit) -> str:
    """The whole unit, as text that parses to the same tree."""
    printer = StatementPrinter()
    return "".join([printer.text(decl) + "\n" for decl in unit.decls])
