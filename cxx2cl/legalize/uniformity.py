"""Which statements a work-group is known to reach together, so that a barrier may be added there.

A value varies if it may differ between work-items: it comes from an id or an atomic, or is set
under a condition that varies. A load from one address outside private memory does not vary, or else
it would be a race. A private variable varies as soon as a pointer may write to it.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Final

from cxx2cl.ir import effects, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Pointer
from cxx2cl.ir.walk import Node, children, walk
from cxx2cl.legalize import control
from cxx2cl.legalize.work_group import Collectives
from cxx2cl.opencl import builtins

_AGREED: Final = tuple(f"work_group_{name}" for name in ("all", "any", "broadcast", "reduce_"))


def reached_together(
    module: ir.Module, functions: list[ir.Function], collectives: Collectives, index: Index
) -> set[ir.Stmt]:
    """Of the statements of `functions`, which include all their callers."""
    analysis = _Places(index, collectives)
    for function in module.exported:
        analysis.varying.update(function.params)
        analysis.entered_apart.add(function)
    for function in reversed(functions):  # callers first
        analysis.function(function)
    return analysis.together


def _is_agreed(node: Node) -> bool:
    """Whether `node` gives the whole group one answer, whatever its arguments."""
    if type(node) is ir.Call:
        return node.function.name.base.startswith(tuple(f"cxx2cl_{name}" for name in _AGREED))
    return type(node) is ir.Builtin and node.name.startswith(_AGREED)


def _is_personal(node: Node, personal: Container[ir.Function]) -> bool:
    if _is_agreed(node):
        return False
    if type(node) is not ir.Builtin:
        return type(node) is ir.Call and node.function in personal
    if builtins.is_pure(node.name):
        own = node.name.endswith(("_id", "_mask", "get_sub_group_size"))
        return own and node.name != "get_group_id"
    return not node.name.startswith(("vload", "read_image", "get_image_"))


class _Personal:
    """The functions whose results may vary though their arguments do not."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._known: dict[ir.Function, bool] = {}

    def __contains__(self, function: object) -> bool:
        assert isinstance(function, ir.Function)
        if function not in self._known:
            index = self._index
            calls = (*index.of(function, ir.Builtin), *index.of(function, ir.Call))
            opaque = function.body is None or bool(index.of(function, ir.Asm))
            self._known[function] = opaque or any(_is_personal(call, self) for call in calls)
        return self._known[function]


class Variation:
    """Which values vary, and which jumps only some work-items take."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._personal = _Personal(index)
        self.varying: set[ir.Variable] = set()
        self._parting: set[ir.Stmt] = set()

    def spread(self, function: ir.Function, gotos: list[ir.Goto], calls: Iterable[ir.Call]) -> None:
        """Through `function`, and on to the parameters that its `calls` set."""
        assert function.body is not None
        known = -1
        while known != (known := len(self.varying) + len(self._parting)):
            self._spread(function.body, apart=not self._parting.isdisjoint(gotos))
        for call in calls:
            pairs = zip(call.args, call.function.params, strict=False)
            self.varying.update([param for arg, param in pairs if self._varies(arg)])

    def _varies(self, e: Node | None) -> bool:
        if e is None or _is_agreed(e):
            return False
        if type(e) is ir.Var:
            return e.variable in self.varying
        return _is_personal(e, self._personal) or any(map(self._varies, children(e)))

    def _vary(self, place: ir.Expr) -> None:
        home = places.origin(place)
        if type(home) is ir.Variable and home.space == "private" and not home.const:
            self.varying.add(home)

    def _divides(self, s: ir.Stmt) -> bool:
        """Whether work-items that enter `s` together may take different ways through it."""
        if type(s) is ir.If:
            return self._varies(s.condition)
        if not isinstance(s, (ir.Loop, ir.Switch)):
            return False
        jumps = [jump for jump in control.outward_jumps([s.body]) if type(jump) is not ir.Return]
        chooser = s.condition if isinstance(s, ir.Loop) else s.value
        return self._varies(chooser) or not self._parting.isdisjoint(jumps)

    def _spread(self, s: ir.Stmt, *, apart: bool) -> None:
        apart = apart or self._divides(s)
        if apart and type(s) in (ir.Break, ir.Continue, ir.Return, ir.Goto):
            self._parting.add(s)
        if type(s) is ir.Declare and self._varies(s.init):
            self.varying.add(s.variable)
        for _, output in s.outputs if type(s) is ir.Asm else ():
            self._vary(output)
        for child in children(s):
            if isinstance(child, ir.Stmt):
                self._spread(child, apart=apart)
            elif apart or self._varies(child):
                for node in walk(child):
                    if isinstance(node, (ir.Assign, ir.Step)):
                        self._vary(node.target)


class _Places(Variation):
    def __init__(self, index: Index, collectives: Collectives) -> None:
        super().__init__(index)
        self._collectives = collectives
        self.entered_apart: set[ir.Function] = set()
        self.together: set[ir.Stmt] = set()
        self._gotos: list[ir.Goto] = []

    def function(self, function: ir.Function) -> None:
        assert function.body is not None
        index = self._index
        self._gotos = list(index.of(function, ir.Goto))
        only_read = {
            arg
            for call in index.of(function, ir.Call)
            for arg, param in zip(call.args, call.function.params, strict=False)
            if type(param.type) is Pointer and param.type.const
        }
        for node in (*index.of(function, ir.AddressOf), *index.of(function, ir.Cast)):
            if node not in only_read and (place := effects.addressed_place(node)):
                self._vary(place)
        self.spread(function, self._gotos, index.of(function, ir.Call))
        self._follow(function.body, together=function not in self.entered_apart)

    def _follow(self, s: ir.Stmt, *, together: bool) -> bool:
        """Note who reaches `s` and its parts. Returns whether the group is together after it."""
        entries = control.entries([s], self._gotos)
        together = together or self._collectives.is_certain(s)
        self._note(s, together=together and s not in entries)
        if type(s) is ir.Block:
            for inner in s.body:
                together = self._follow(inner, together=together)
            return together
        self._follow_parts(s, together=together)
        return together and not entries and self._parting.isdisjoint(control.outward_jumps([s]))

    def _note(self, s: ir.Stmt, *, together: bool) -> None:
        (self.together.add if together else self.together.discard)(s)

    def _follow_parts(self, s: ir.Stmt, *, together: bool) -> None:
        if type(s) is ir.Loop:
            self._follow_rounds(s, together=together)
        elif type(s) is ir.Switch:
            entered = together = together and not self._varies(s.value)
            for inner in s.body.body:
                if type(inner) is ir.Case:
                    self._note(inner, together=(together := together and entered))
                else:
                    together = self._follow(inner, together=together)
        else:
            for child in children(s):
                if type(child) is ir.Block:
                    self._follow(child, together=together and not self._divides(s))
                elif type(child) is ir.Call and not together:
                    self.entered_apart.add(child.function)

    def _follow_rounds(self, s: ir.Loop, *, together: bool) -> None:
        """The group starts each round together if it starts the first so, and ends each so."""
        continues = [jump for jump in control.outward_jumps([s.body]) if type(jump) is ir.Continue]
        hoped = together and not self._varies(s.condition) and self._parting.isdisjoint(continues)
        if not (hoped and self._follow(s.body, together=True) and self.together >= {*continues}):
            self._follow(s.body, together=False)
