"""What is declared and never used."""

from __future__ import annotations

import contextlib
from collections import ChainMap, Counter
from collections.abc import Iterator
from typing import Final

from cxx2cl.lint.syntax_walk import Warn, children, own_nodes, plain_name
from cxx2cl.preprocess.tokens import Token, position
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.support.record import record
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Function

_SCOPES: Final = (nodes.Block, nodes.If, nodes.Switch, nodes.While, nodes.For, nodes.RangeFor)
_EXCUSES: Final = ("maybe_unused", "unused", "used")
_STORES: Final = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
_INERT: Final = (tree.Uninitialized, tree.Zero, tree.Aggregate, tree.ArrayInit, tree.Load)


@record
class _Uses:
    read: bool = False
    stored: bool = False


class _Mentions:
    """Binds names by their spelling alone. A mistake can only make a variable look used."""

    def __init__(self) -> None:
        self.uses: dict[object, _Uses] = {}  # by the position of each declared name
        self._visible: ChainMap[str, _Uses] = ChainMap()

    def visit(self, node: nodes.Node | None) -> None:
        outer = self._visible
        if isinstance(node, _SCOPES):
            self._visible = outer.new_child()
        if type(node) is nodes.SimpleDecl:
            self._declare(node)
        elif type(node) is nodes.RangeFor:
            for part in (node.init, node.range, node.variable, node.body):
                self.visit(part)
        elif type(node) is nodes.ExprStmt and (store := _store(node.expr)):
            self._visible.get(store[0], _Uses()).stored = True
            self.visit(store[1])
        elif node is not None:
            self._visit_parts(node)
        self._visible = outer

    def _visit_parts(self, node: nodes.Node) -> None:
        name = node.name if type(node) is nodes.Capture else plain_name(node)
        self._visible.get(name or "", _Uses()).read = True
        for child in children(node):
            is_member = type(node) is nodes.Member and child is node.name
            for part in children(child) if is_member else (child,):
                self.visit(part)
            if type(child) is nodes.SimpleDecl and child is getattr(node, "condition", None):
                self.visit(child.declarators[0].declarator.name)  # it is tested
        if type(node) is nodes.FunctionDef and callable(node.body):
            with contextlib.suppress(SourceError):
                self._visit_apart(node.body())

    def _visit_apart(self, node: nodes.Node) -> None:
        outer, self._visible = self._visible, self._visible.new_child()
        self.visit(node)
        self._visible = outer

    def _declare(self, node: nodes.SimpleDecl) -> None:
        self._visit_apart(node.specifiers)  # a local class has members
        for item in node.declarators:
            declarator = item.declarator
            for part in (*declarator.ops, *declarator.attributes, item.bits):
                self.visit(part)
            if declarator.name and (name := plain_name(declarator.name)):
                uses = _Uses(read=_is_excused(node.specifiers, declarator))
                self.uses[position(declarator.name.parts[0].loc)] = self._visible[name] = uses
            self.visit(item.init)


def _store(e: nodes.Expr | None) -> tuple[str, nodes.Expr | None] | None:
    """For a statement that only changes a variable, its name and the value."""
    if type(e) is nodes.Binary and e.op in _STORES and (name := plain_name(e.left)):
        return name, e.right
    if isinstance(e, (nodes.Unary, nodes.Postfix)) and e.op in ("++", "--"):
        return (name, None) if (name := plain_name(e.operand)) else None
    return None


def _is_excused(specifiers: nodes.Specifiers, declarator: nodes.Declarator) -> bool:
    attributes = specifiers.attributes + declarator.attributes
    return any(attribute.name.rpartition("::")[2] in _EXCUSES for attribute in attributes)


def check_locals(warn: Warn, function: Function, syntax: nodes.Body) -> None:
    assert function.body is not None
    mentions = _Mentions()
    mentions.visit(syntax.block)
    for node in own_nodes(syntax.block):
        if type(node) is nodes.Attributed and type(node.body) is nodes.SimpleDecl:
            for item in node.body.declarators if node.attributes else ():
                mentions.uses.pop(position(item.declarator.loc), None)
    for s in walk.nodes(function.body):
        if type(s) is tree.Declare and not s.variable.hidden:
            uses = mentions.uses.get(position(s.variable.loc))
            if uses and not uses.read:
                _unread(warn, s, stored=uses.stored)
    written = list(own_nodes(syntax.block))
    targets = {s.name for s in written if type(s) is nodes.Goto}
    for label in written:
        if type(label) is nodes.Label and label.name not in targets:
            warn("unused-label", label.loc, f"the label '{label.name}' is unused")


def _unread(warn: Warn, s: tree.Declare, *, stored: bool) -> None:
    variable, t = s.variable, s.variable.type
    cls = ty.class_of(ty.innermost(ty.non_reference(t)))
    # Making or destroying an object may be the point of it.
    if cls and (cls.destructor or not isinstance(s.value, (*_INERT, tree.VarRef, tree.Deref))):
        return
    if not stored:
        warn("unused-variable", variable.loc, f"the variable '{variable.name}' is unused")
    elif not (cls or t.volatile or isinstance(t, ty.Reference)):
        message = f"the variable '{variable.name}' is set, but never read"
        warn("unused-but-set-variable", variable.loc, message)


def check_functions(reporter: Reporter, unit: nodes.TranslationUnit, tokens: list[Token]) -> None:
    """Those that only the main file can call, and whose name it has nowhere else."""
    counts = Counter(token.text for token in tokens)
    for function in _internal(unit.decls, hidden=False):
        name, at = plain_name(function.declarator.name), function.declarator.loc
        kept = {"inline", "constexpr", "kernel"}.intersection(function.specifiers.words)
        if (
            kept
            or at.site.file.included_from
            or _is_excused(function.specifiers, function.declarator)
        ):
            continue
        if name and counts[name] == 1:
            message = f"the function '{name}' is unused"
            reporter.warn("unused-function", at, message, on_request=True)


def _internal(decls: list[nodes.Decl], *, hidden: bool) -> Iterator[nodes.FunctionDef]:
    for decl in decls:
        if type(decl) is nodes.Namespace:
            yield from _internal(decl.body, hidden=hidden or decl.name is None)
        elif type(decl) is nodes.FunctionDef and (hidden or "static" in decl.specifiers.words):
            yield decl
