"""Gives each call that may fail a statement of its own, so that the work-item can stop after it.

    out[i] = ready && row.get(i) > 0;

becomes

    bool tmp = ready;
    if (tmp) { int *element = get(&row, i); fail; tmp = *element > 0; }
    out[i] = tmp;

where this `fail` stands for "stop if the call has failed". C lets a call come before the other
operands, so only `&&`, `||`, `?:` and the comma need care. In a function that waits for its group,
the calls that wait get their own statements too.
"""

from __future__ import annotations

from collections.abc import Container, Mapping

from cxx2cl.ir import effects, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node, children, copy, map_children
from cxx2cl.legalize import control
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.stopping.guards import Guard
from cxx2cl.legalize.work_group import Collectives
from cxx2cl.source.location import bare


class Isolator:
    """For one function. Each Fail that it puts after a call goes into `checks`, with that call."""

    def __init__(
        self,
        failing: Container[ir.Function],
        guards: Mapping[ir.Function, Guard],
        collectives: Collectives | None,
        checks: dict[ir.Stmt, ir.Call],
    ) -> None:
        self._failing = failing
        self._guards = guards
        self._collectives = collectives
        self._checks = checks
        self._holding: dict[Node, bool] = {}

    def _moves(self, node: Node) -> bool:
        callee = node.function if type(node) is ir.Call else None
        if callee in self._failing or callee in self._guards:
            return True
        return self._collectives is not None and self._collectives.is_collective(node)

    def _holds(self, node: Node | None) -> bool:
        if node is not None and node not in self._holding:
            self._holding[node] = self._moves(node) or any(map(self._holds, children(node)))
        return node is not None and self._holding[node]

    # Statements

    def block(self, block: ir.Block) -> None:
        statements, block.body = block.body, []
        for s in statements:
            start, loc = len(block.body), s.loc
            s.loc = bare(loc)
            self._statement(s, block.body)
            if len(block.body) > start:
                block.body[start].loc = loc  # the comment stands before all that was made
        _drop_jumps_after_failures(block, self._checks)

    def _statement(self, s: ir.Stmt, out: list[ir.Stmt]) -> None:
        if type(s) is ir.Block:
            self.block(s)
            out.append(s)
        elif type(s) is ir.Loop:
            self._loop(s, out)
        elif type(s) is ir.Evaluate:
            self._discard(s.value, out)
        elif type(s) is ir.Declare and s.init is not None:
            self._declare(s, s.init, out)
        else:

            def change(child: Node) -> Node:
                if isinstance(child, ir.Expr):
                    return self._value(child, out)
                assert isinstance(child, ir.Block)
                self.block(child)
                return child

            out.append(map_children(s, change))

    def _declare(self, s: ir.Declare, init: ir.Expr, out: list[ir.Stmt]) -> None:
        before: list[ir.Stmt] = []
        whole = self._moves(init)
        s.init = self._operands(init, before) if whole else self._value(init, before)
        if control.mentions(before, s.variable):  # as in `void *p = f(&p) + 1`
            before.append(store(make.var(s.loc, s.variable), s.init))
            s.init, s.variable.const = None, False
            out += [s, *before]
        else:
            out += [*before, s]
        self._check(init, out)

    def _loop(self, s: ir.Loop, out: list[ir.Stmt]) -> None:
        self.block(s.body)
        before = ir.Block(s.loc, [])
        if any(map(self._holds, s.init)):
            before.body, s.init = s.init, []
            self.block(before)
        if s.step is not None and self._holds(s.step):
            self._between_rounds(s.body, s.step)
            s.step = None
        if s.condition is not None and self._holds(s.condition):
            loc = bare(s.condition.loc)
            if s.kind == "do":
                again = _declare(before.body, s.condition, "again")
                self._between_rounds(s.body, make.assign(make.var(loc, again), s.condition))
                s.condition = make.var(loc, again)
            else:
                head: list[ir.Stmt] = []
                head.append(when(make.negation(self._value(s.condition, head)), [ir.Break(loc)]))
                s.body = ir.Block(s.body.loc, [*head, s.body])
                s.kind, s.condition = "for", None
        out.append(ir.Block(s.loc, [*before.body, s]) if before.body else s)

    def _between_rounds(self, body: ir.Block, e: ir.Expr) -> None:
        """Evaluate `e` before each `continue`, and at the end of the loop's body."""

        def evaluated() -> ir.Stmt:
            block = ir.Block(bare(e.loc), [])
            self._discard(copy(e), block.body)
            return block

        continues = [s for s in control.outward_jumps([body]) if type(s) is ir.Continue]
        control.replace_statements(body, {s: [evaluated(), s] for s in continues})
        body.body.append(evaluated())

    # Expressions

    def _check(self, e: ir.Expr, out: list[ir.Stmt]) -> None:
        if type(e) is ir.Call and e.function in self._failing:
            out.append(ir.Fail(bare(e.loc), b""))
            self._checks[out[-1]] = e

    def _operands(self, e: ir.Expr, out: list[ir.Stmt]) -> ir.Expr:
        map_children(e, lambda child: self._value(child, out))
        if type(e) is ir.Call and e.function in self._guards:
            out += self._guards[e.function].before(e)
        return e

    def _discard(self, e: ir.Expr, out: list[ir.Stmt]) -> None:
        loc = bare(e.loc)
        if not self._holds(e):
            out.append(ir.Evaluate(loc, e))
        elif self._moves(e):
            out.append(ir.Evaluate(loc, self._operands(e, out)))
            self._check(e, out)
        elif type(e) is ir.Cast and e.type is it.VOID:
            self._discard(e.operand, out)
        elif type(e) is ir.Binary and e.op == ",":
            self._discard(e.left, out)
            self._discard(e.right, out)
        elif type(e) is ir.Conditional and e.type is it.VOID:
            choice = ir.If(loc, self._value(e.condition, out), ir.Block(loc, []), None)
            choice.otherwise = ir.Block(loc, [])
            self._discard(e.then, choice.then.body)
            self._discard(e.otherwise, choice.otherwise.body)
            out.append(choice)
        elif e.type is it.VOID:
            out.append(ir.Evaluate(loc, self._operands(e, out)))
        elif not effects.is_pure(rest := self._value(e, out)):
            if type(rest) not in (ir.Assign, ir.Step, ir.Call, ir.Builtin):
                rest = ir.Cast(loc, it.VOID, rest, explicit=True)
            out.append(ir.Evaluate(loc, rest))

    def _value(self, e: ir.Expr, out: list[ir.Stmt]) -> ir.Expr:
        """What is left of `e` once the statements that this adds to `out` have run."""
        if not self._holds(e):
            return e
        if e.type is it.VOID and type(e) is not ir.Assign:
            self._discard(e, out)
            return ir.Cast(e.loc, it.VOID, make.number(e.loc, 0), explicit=True)
        if self._moves(e):
            result = _declare(out, e, "tmp", self._operands(e, out))
            self._check(e, out)
            return make.var(e.loc, result)
        if type(e) is ir.Binary and e.op == ",":
            self._discard(e.left, out)
            return self._value(e.right, out)
        if type(e) is ir.Binary and e.op in ("&&", "||"):
            skips = e.type is it.BOOL and self._holds(e.right)  # vectors evaluate both sides
            return self._short_circuit(e, out) if skips else self._operands(e, out)
        if type(e) is ir.Conditional and (self._holds(e.then) or self._holds(e.otherwise)):
            return self._choice(e, out) if e.condition.type is it.BOOL else self._operands(e, out)
        return self._operands(e, out)

    def _short_circuit(self, e: ir.Binary, out: list[ir.Stmt]) -> ir.Expr:
        result = _declare(out, e, "tmp", self._value(e.left, out))
        left = make.var(e.loc, result)
        out.append(when(left if e.op == "&&" else make.negation(left), self._set(result, e.right)))
        return make.var(e.loc, result)

    def _choice(self, e: ir.Conditional, out: list[ir.Stmt]) -> ir.Expr:
        loc, condition = bare(e.loc), self._value(e.condition, out)
        result = _declare(out, e, "tmp")
        then, otherwise = (ir.Block(loc, self._set(result, arm)) for arm in (e.then, e.otherwise))
        out.append(ir.If(loc, condition, then, otherwise))
        return make.var(e.loc, result)

    def _set(self, variable: ir.Variable, e: ir.Expr) -> list[ir.Stmt]:
        out: list[ir.Stmt] = []
        out.append(store(make.var(e.loc, variable), self._value(e, out)))
        return out


def _declare(out: list[ir.Stmt], e: ir.Expr, name: str, init: ir.Expr | None = None) -> ir.Variable:
    """A temporary for the value of `e`."""
    variable = ir.Variable(name, e.type, bare(e.loc), temporary=True)
    out.append(ir.Declare(variable.loc, variable, init))
    return variable


def _drop_jumps_after_failures(block: ir.Block, checks: Container[ir.Stmt]) -> None:
    """A `return` after a certain failure would only be in the way of a vote."""
    match block.body:
        case [*_, ir.Fail() as fail, ir.Return() | ir.Continue()] if fail not in checks:
            block.body.pop()
