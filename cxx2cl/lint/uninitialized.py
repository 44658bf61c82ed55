"""Reading a number, a vector or a pointer that has no value yet.

It is optimistic: a variable counts as set as soon as its address is taken, or if a loop that the
code is in may set it. So each warning is about a path that the source plainly has.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from cxx2cl.lint.flow import Flow
from cxx2cl.lint.numbers import known
from cxx2cl.lint.syntax_walk import Warn
from cxx2cl.source.diagnostics import Note
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Function, Variable

# The variables that may lack a value, each with the `if` that decides; None if it surely does.
Unset: TypeAlias = dict[Variable, tree.If | None]


def check(warn: Warn, function: Function) -> None:
    assert function.body is not None
    if not walk.contains(function.body, tree.Goto):
        _Reader(warn).visit(function.body, {})


def _read(node: walk.Node) -> tree.VarRef | None:
    """The variable that `node` reads or updates, whole or by lanes."""
    updates = isinstance(node, (tree.CompoundAssign, tree.Step))
    place = (
        node.object
        if type(node) is tree.Load
        else getattr(node, "target", None)
        if updates
        else None
    )
    while type(place) is tree.Swizzle:
        place = place.vector
    return place if type(place) is tree.VarRef else None


def changed_in(roots: Iterable[walk.Node], *, updates: bool) -> set[Variable]:
    """The variables that may be assigned; with `updates`, also by `+=` and its like."""
    parts = [node for root in roots for node in walk.nodes(root)]
    reads = {_read(node) for node in parts if type(node) is tree.Load or not updates}
    return {e.variable for e in parts if type(e) is tree.VarRef and e not in reads}


class _Reader:
    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._reported: set[Variable] = set()

    def visit(self, node: walk.Node, unset: Unset) -> None:
        if use := _read(node):
            if type(node) is tree.CompoundAssign:
                self.visit(node.value, unset)
            self._use(use, unset)
        elif type(node) is tree.VarRef:
            unset.pop(node.variable, None)
        elif type(node) is tree.Declare:
            self._declare(node, unset)
        elif type(node) is tree.Assign:
            self.visit(node.value, unset)
            self.visit(node.target, unset)
        elif type(node) is tree.If:
            self._if(node, unset)
        elif type(node) is tree.Loop:
            for s in node.init:
                self.visit(s, unset)
            rest = [node.declared, node.condition, node.body, node.step]
            self._repeated([part for part in rest if part], unset)
        elif type(node) is tree.Switch:
            self.visit(node.value, unset)
            self._repeated([node.body], unset)
        elif type(node) is tree.Conditional or (
            type(node) is tree.Binary and node.op in ("&&", "||")
        ):
            first, *others = walk.children(node)
            self.visit(first, unset)
            self._repeated(others, unset)
        else:
            for child in walk.children(node):
                self.visit(child, unset)

    def _declare(self, s: tree.Declare, unset: Unset) -> None:
        t = s.variable.type
        plain = isinstance(t, (ty.Scalar, ty.Vector, ty.Pointer, ty.EnumType))
        if plain and not t.volatile and t.space in (None, "private"):
            unset[s.variable] = None
        self.visit(s.value, unset)
        if type(s.value) is not tree.Uninitialized:
            unset.pop(s.variable, None)

    def _use(self, use: tree.VarRef, unset: Unset) -> None:
        variable = use.variable
        if variable not in unset or variable in self._reported:
            return
        self._reported.add(variable)
        if branch := unset[variable]:
            message = f"'{variable.name}' is set on only one way through this 'if'"
            self._warn(
                "sometimes-uninitialized",
                branch.loc,
                message,
                Note("note", "it is read here", use.loc),
            )
        else:
            declared = Note("note", "it is declared here, with no value", variable.loc)
            self._warn(
                "uninitialized", use.loc, f"'{variable.name}' is read before it is set", declared
            )

    def _if(self, s: tree.If, unset: Unset) -> None:
        self.visit(s.condition, unset)
        value, both = known(s.condition), [s.then, s.otherwise or tree.Block(s.loc, [])]
        if value is not None:
            self.visit(both[not value], unset)
            return
        ends = []
        for arm in both:
            self.visit(arm, inner := _certain(unset))
            if Flow().statement(arm, live=True):
                ends.append(inner)
        self._pass(both, unset, only_doubtful=True)
        for variable in _certain(unset):
            lacking = [end[variable] for end in ends if variable in end]
            if not lacking:
                del unset[variable]
            elif len(lacking) < len(ends) or any(lacking):
                unset[variable] = next(filter(None, lacking), s)

    def _repeated(self, parts: Sequence[walk.Node], unset: Unset) -> None:
        """Code that runs any number of times."""
        self._pass(parts, unset, only_doubtful=False)
        inner = _certain(unset)
        for part in parts:
            self.visit(part, inner)

    def _pass(self, parts: Sequence[walk.Node], unset: Unset, *, only_doubtful: bool) -> None:
        """Forget what `parts` may set. Whether they leave may depend on what sets the doubtful."""
        if not unset:
            return
        changed = changed_in(parts, updates=False)
        jumps = (tree.Return, tree.Break, tree.Continue, tree.BuiltinCall)
        leaves = any(
            isinstance(node, jumps) and getattr(node, "failure", True)
            for part in parts
            for node in walk.nodes(part)
        )
        for variable, doubt in list(unset.items()):
            if (doubt and leaves) or (variable in changed and (doubt or not only_doubtful)):
                del unset[variable]


def _certain(unset: Unset) -> Unset:
    """Under another condition, a variable that one `if` sets may well be used rightly."""
    return {variable: None for variable, doubt in unset.items() if doubt is None}
