"""Splitting a variable that is assigned several times into live ranges that never meet.

    int* p = own;   use(p);        live range 1
    p = shared;     use(p);        live range 2, which may have another space

Two assignments are in one live range when some use can see both.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import root
from cxx2cl.ir.types import Array
from cxx2cl.ir.walk import Node, children
from cxx2cl.spaces.infer.graph import LiveRange


class _Block:
    """A run of code that is entered only at its start."""

    def __init__(self, *before: _Block) -> None:
        self.before = list(before)
        self.assigned: dict[ir.Variable, LiveRange] = {}


# An assignment, or what a variable holds when a block starts.
_Definition = LiveRange | tuple[_Block, ir.Variable]


def split(body: ir.Block, candidates: set[ir.Variable]) -> dict[ir.Var, LiveRange]:
    """The live range of each mention of a candidate whose address is never taken."""
    flow = _ControlFlow(candidates)
    flow.visit(body)
    mentions = {
        var: seen for var, seen in flow.mentions.items() if var.variable not in flow.escaped
    }
    sets = _Sets()
    pending = list(dict.fromkeys([seen for seen in mentions.values() if isinstance(seen, tuple)]))
    visited = set(pending)
    for block, variable in pending:
        for before in block.before:
            seen = before.assigned.get(variable) or (before, variable)
            sets.join((block, variable), seen)
            if isinstance(seen, tuple) and seen not in visited:
                visited.add(seen)
                pending.append(seen)
    names: dict[_Definition, LiveRange] = {sets.find(v): v for v in candidates}
    return {var: names.setdefault(sets.find(seen), var) for var, seen in mentions.items()}


class _Sets:
    def __init__(self) -> None:
        self._links: dict[_Definition, _Definition] = {}

    def find(self, item: _Definition) -> _Definition:
        path = []
        while item in self._links:
            path.append(item)
            item = self._links[item]
        self._links.update(dict.fromkeys(path, item))
        return item

    def join(self, first: _Definition, second: _Definition) -> None:
        first, second = self.find(first), self.find(second)
        if first != second:
            self._links[first] = second


class _ControlFlow:
    """Cuts a body into blocks, and notes the definition that each mention sees or makes."""

    def __init__(self, candidates: set[ir.Variable]) -> None:
        self.mentions: dict[ir.Var, _Definition] = {}
        self.escaped: set[ir.Variable] = set()
        self._candidates = candidates
        self._block = _Block()
        self._block.assigned = {variable: variable for variable in candidates}
        self._labels: dict[str, _Block] = {}
        self._breaks: list[_Block] = []
        self._continues: list[_Block] = []
        self._switches: list[_Block] = []
        self._defaults: set[_Block] = set()

    def visit(self, node: Node | None) -> None:
        if node is not None:
            _VISITS.get(type(node), _ControlFlow._in_order)(self, node)

    def _in_order(self, node: Node) -> None:
        for child in children(node):
            self.visit(child)

    def _enter(self, block: _Block) -> None:
        block.before.append(self._block)
        self._block = block

    def _jump(self, block: _Block) -> None:
        block.before.append(self._block)
        self._block = _Block()

    def _choice(self, condition: ir.Expr, then: Node | None, otherwise: Node | None) -> None:
        self.visit(condition)
        fork, join = self._block, _Block()
        for branch in (then, otherwise):
            self._block = _Block(fork)
            self.visit(branch)
            join.before.append(self._block)
        self._block = join

    def _escape(self, place: ir.Expr) -> None:
        """A variable whose address is taken can change unseen, so it stays whole."""
        if isinstance(whole := root(place), ir.Var):
            self.escaped.add(whole.variable)

    def _var(self, e: ir.Var) -> None:
        if e.variable in self._candidates:
            self.mentions[e] = self._block.assigned.get(e.variable) or (self._block, e.variable)

    def _assign(self, e: ir.Assign) -> None:
        self.visit(e.value)
        target = e.target
        if e.op == "=" and isinstance(target, ir.Var) and target.variable in self._candidates:
            self.mentions[target] = self._block.assigned[target.variable] = target
        else:
            self.visit(target)

    def _address_of(self, e: ir.AddressOf) -> None:
        self._escape(e.object)
        self.visit(e.object)

    def _cast(self, e: ir.Cast) -> None:
        if isinstance(e.operand.type, Array):
            self._escape(e.operand)
        self.visit(e.operand)

    def _binary(self, e: ir.Binary) -> None:
        if e.op in ("&&", "||"):
            self._choice(e.left, e.right, None)
        else:
            self._in_order(e)

    def _branch(self, node: ir.If | ir.Conditional) -> None:
        self._choice(node.condition, node.then, node.otherwise)

    def _declare(self, s: ir.Declare) -> None:
        self._block.assigned[s.variable] = s.variable
        self.visit(s.init)

    def _loop(self, s: ir.Loop) -> None:
        for statement in s.init:
            self.visit(statement)
        head, step, end = _Block(), _Block(), _Block()
        self._enter(head)
        if s.kind != "do":
            self._test(s.condition, end)
        self._breaks.append(end)
        self._continues.append(step)
        self.visit(s.body)
        self._breaks.pop()
        self._enter(self._continues.pop())
        self.visit(s.step)
        if s.kind == "do":
            self._test(s.condition, end)
        self._jump(head)
        self._block = end

    def _test(self, condition: ir.Expr | None, end: _Block) -> None:
        self.visit(condition)
        known = bool(condition.value) if isinstance(condition, ir.Literal) else None
        if condition is not None and known is not True:
            end.before.append(self._block)
            self._block = _Block() if known is False else _Block(self._block)

    def _switch(self, s: ir.Switch) -> None:
        self.visit(s.value)
        fork, end = self._block, _Block()
        self._switches.append(fork)
        self._breaks.append(end)
        self._block = _Block()
        self.visit(s.body)
        self._enter(self._breaks.pop())
        if self._switches.pop() not in self._defaults:
            end.before.append(fork)

    def _case(self, s: ir.Case) -> None:
        self._enter(_Block(self._switches[-1]))
        if s.value is None:
            self._defaults.add(self._switches[-1])

    def _label(self, s: ir.Label) -> None:
        self._enter(self._labels.setdefault(s.name, _Block()))

    def _goto(self, s: ir.Goto) -> None:
        self._jump(self._labels.setdefault(s.name, _Block()))

    def _break(self, s: ir.Break) -> None:
        self._jump(self._breaks[-1])

    def _continue(self, s: ir.Continue) -> None:
        self._jump(self._continues[-1])

    def _return(self, s: ir.Return) -> None:
        self.visit(s.value)
        self._block = _Block()


_VISITS: dict[type, Callable[[_ControlFlow, Any], None]] = {
    ir.Var: _ControlFlow._var,
    ir.Assign: _ControlFlow._assign,
    ir.AddressOf: _ControlFlow._address_of,
    ir.Cast: _ControlFlow._cast,
    ir.Binary: _ControlFlow._binary,
    ir.Conditional: _ControlFlow._branch,
    ir.If: _ControlFlow._branch,
    ir.Declare: _ControlFlow._declare,
    ir.Loop: _ControlFlow._loop,
    ir.Switch: _ControlFlow._switch,
    ir.Case: _ControlFlow._case,
    ir.Label: _ControlFlow._label,
    ir.Goto: _ControlFlow._goto,
    ir.Break: _ControlFlow._break,
    ir.Continue: _ControlFlow._continue,
    ir.Return: _ControlFlow._return,
}
