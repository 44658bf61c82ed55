"""The search of `barriers.py`.

`legalize/uniformity.py` takes a value to vary unless it can show otherwise. A warning needs the
opposite, so this leaves out what it only fears: the parts of an object, a variable whose address is
taken or that a loop uses anew, and the result of a function that holds a barrier.
"""

from __future__ import annotations

from collections import Counter

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Array, Struct
from cxx2cl.ir.walk import Node, children, variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.uniformity import Variation
from cxx2cl.opencl.builtins import WHOLE_GROUP
from cxx2cl.source.diagnostics import Note, Reporter
from cxx2cl.support.reach import reached_from


def check(module: ir.Module, context: Context) -> None:
    search = _Search(module, context.index, context.reporter)
    for function in reversed(module.functions):  # callers first
        if function in search.waiting and function.kind != "library":
            search.function(function)


def _reused(function: ir.Function, index: Index) -> set[ir.Variable]:
    """The loops' counters that start afresh elsewhere too, as C's one `i` does."""
    starts = Counter(s.variable for s in index.of(function, ir.Declare) if s.init)
    first_clauses = {
        s.value for loop in index.of(function, ir.Loop) for s in loop.init if type(s) is ir.Evaluate
    }
    steps = {loop.step for loop in index.of(function, ir.Loop)}
    counters = set()
    for e in index.of(function, ir.Assign):
        if e.op == "=" and type(e.target) is ir.Var and e not in steps:
            starts[e.target.variable] += 1
            counters.update([e.target.variable] if e in first_clauses else [])
    return {variable for variable in counters if starts[variable] > 1}


class _Search(Variation):
    def __init__(self, module: ir.Module, index: Index, reporter: Reporter) -> None:
        super().__init__(index)
        self._reporter = reporter
        self._reused: set[ir.Variable] = set()
        self._followed: set[object] = set()
        self.waiting: set[ir.Function] = set()  # those that may wait for the whole group
        for function in module.functions:
            if any(
                map(self._waits, (*index.of(function, ir.Builtin), *index.of(function, ir.Call)))
            ):
                self.waiting.add(function)

    def _waits(self, node: Node) -> bool:
        if type(node) is ir.Call:
            return node.function in self.waiting
        return type(node) is ir.Builtin and node.name.startswith(WHOLE_GROUP)

    def function(self, function: ir.Function) -> None:
        assert function.body is not None
        self._reused = _reused(function, self._index)
        calls = [call for call in self._index.of(function, ir.Call) if self._waits(call)]
        self._followed = self._wanted(function, calls)
        self.spread(function, [], calls)
        self._look(function.body, None)

    def _wanted(self, function: ir.Function, calls: list[ir.Call]) -> set[object]:
        """The variables that conditions and `calls` depend on."""
        index = self._index
        tests: list[ir.If | ir.Loop] = [*index.of(function, ir.If), *index.of(function, ir.Loop)]
        roots = [s.condition for s in tests] + [s.value for s in index.of(function, ir.Switch)]
        roots += [arg for call in calls for arg in call.args]
        values: dict[object, list[ir.Expr | None]] = {function: roots}
        for s in index.of(function, ir.Declare):
            values[s.variable] = [s.init]
        for e in index.of(function, ir.Assign):
            if type(e.target) is ir.Var:
                values.setdefault(e.target.variable, []).append(e.value)

        def sources(owner: object) -> list[object]:
            return [variable for e in values.get(owner, ()) for variable in variables_in(e)]

        return reached_from([function], sources)

    def _spread(self, s: ir.Stmt, *, apart: bool) -> None:
        """Most statements set nothing that matters, and looking into them is most of the time."""
        if type(s) is ir.Evaluate or type(s) is ir.Declare:
            target = getattr(s.value, "target", None) if type(s) is ir.Evaluate else s
            variable = getattr(target, "variable", None)
            if variable not in self._followed or variable in self.varying:
                return
        super()._spread(s, apart=apart)

    def _varies(self, e: Node | None) -> bool:
        if type(e) is ir.Var and (type(e.type) in (Struct, Array) or e.variable in self._reused):
            return False
        return not (e is not None and self._waits(e)) and super()._varies(e)

    def _divides(self, s: ir.Stmt) -> bool:
        if type(s) is ir.Loop:
            return (
                self._varies(s.condition) or self._leaver(s.body, ir.Break, ir.Return) is not None
            )
        return self._varies(s.value) if type(s) is ir.Switch else super()._divides(s)

    def _leaver(self, s: ir.Stmt, *kinds: type) -> ir.Stmt | None:
        """A jump by which only some work-items leave `s`."""
        jumps = control.outward_jumps([s]) if self._parting else []
        return next((j for j in jumps if j in self._parting and type(j) in kinds), None)

    def _look(self, node: Node, cause: Node | None) -> None:
        """`cause` is what keeps some work-items from `node`."""
        if cause is not None and isinstance(node, ir.Call | ir.Builtin) and self._waits(node):
            self._warn(node, cause)
        if type(node) is ir.Block:
            outer = cause
            for s in node.body:
                cause = outer if type(s) is ir.Case else cause
                self._look(s, cause)
                cause = cause or self._leaver(s, ir.Break, ir.Continue, ir.Return)
            return
        inner = cause
        if cause is None and isinstance(node, ir.Stmt) and self._divides(node):
            loop = node if type(node) is ir.Loop and not self._varies(node.condition) else None
            inner = self._leaver(loop.body, ir.Break, ir.Return) if loop else node
        for child in children(node):
            if type(child) is ir.Block or cause is not None:
                self._look(child, inner if type(child) is ir.Block else cause)

    def _warn(self, call: ir.Call | ir.Builtin, cause: Node) -> None:
        if isinstance(call, ir.Builtin):
            what = f"'{call.name}'"
        else:
            what = "this call, which waits for the whole work-group"
        jumps = isinstance(cause, (ir.Return, *ir.JUMPS))
        why = "only some leave here" if jumps else "this condition depends on the work-item"
        self._reporter.warn(
            "divergent-barrier",
            call.loc,
            f"only some work-items of a group may reach {what}",
            Note("note", why, cause.loc),
            Note("help", "let all of them reach it, and put only the work under the condition"),
        )
