"""PoCL 7.1 miscompiles a loop if some rounds pass by its only exit, in a work-group of one.

    while (a < n || b < n) {            while (CXX2CL_TRUE && (a < n || b < n)) {

On PoCL the macro is a second exit, which every round meets. The optimiser moves the test of a flag
or a state into the branches that set it, so such a test is passed by too. A loop with a barrier
is compiled in another way, which is right.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import BOOL, VOID, Pointer
from cxx2cl.ir.walk import Node, walk
from cxx2cl.opencl.reserved import OPAQUE_TRUE
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from

_BRANCHES: Final = (ir.If, ir.Conditional, ir.Switch, ir.Loop, ir.Goto)
_PLACES: Final = (ir.Var, ir.Member, ir.Deref, ir.Index)


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for function, loop in list(index.everywhere(module, ir.Loop)):
        if _may_skip_exit(loop, index):
            true: ir.Expr = ir.Symbol(loop.loc, BOOL, OPAQUE_TRUE)
            if loop.condition is not None and type(loop.condition) is not ir.Literal:
                true = ir.Binary(loop.condition.loc, BOOL, "&&", true, loop.condition)
            loop.condition = true
            if loop.kind == "for" and not loop.init and loop.step is None:
                loop.kind = "while"
            index.forget(function)
    for function in module.functions:
        if index.of(function, ir.Goto):
            _guard_labels(function, index)


def _guard_labels(function: ir.Function, index: Index) -> None:
    """A loop that is made by `goto` gets a return as its second exit."""
    assert function.body is not None
    passed: dict[str, ir.Label] = {}
    heads: set[Node] = set()
    for node in walk(function.body):
        if type(node) is ir.Label:
            passed[node.name] = node
        elif type(node) is ir.Goto and node.name in passed:
            heads.add(passed[node.name])
    if not heads or any(map(_is_barrier, _with_callees([function.body], index))):
        return
    for block in index.of(function, ir.Block):
        for label in [s for s in block.body if s in heads]:
            block.body.insert(block.body.index(label) + 1, _idle_return(function, label.loc))
    index.forget(function)


def _idle_return(function: ir.Function, loc: Location) -> ir.Stmt:
    body: list[ir.Stmt] = [ir.Return(loc, None)]
    if function.result is not VOID:
        unused = ir.Variable("unused", function.result, loc, temporary=True)
        zero = make.zero(loc, function.result)
        body = [ir.Declare(loc, unused, zero), ir.Return(loc, make.var(loc, unused))]
    return ir.If(loc, make.negation(ir.Symbol(loc, BOOL, OPAQUE_TRUE)), ir.Block(loc, body))


def _may_skip_exit(loop: ir.Loop, index: Index) -> bool:
    test = loop.condition
    if type(test) is ir.Literal and not test.value:
        return False
    tests = [] if test is None or type(test) is ir.Literal else list(_conjuncts(test))
    if any(_tests_counter(e, loop) for e in tests):
        return False
    nodes = _with_callees([part for part in (test, loop.step, loop.body) if part], index)
    if not any(map(_branches, nodes)) or any(map(_is_barrier, nodes)):
        return False
    chosen = _chosen(nodes, index)
    tests += _early_exits(loop.body)
    return all(
        any(_branches(e) or (isinstance(e, _PLACES) and _identity(e) in chosen) for e in read)
        for read in (_with_callees([e], index) for e in tests)
    )


def _conjuncts(test: ir.Expr) -> Iterator[ir.Expr]:
    if type(test) is ir.Binary and test.op == "&&":
        yield from _conjuncts(test.left)
        yield from _conjuncts(test.right)
    else:
        yield test


def _early_exits(body: ir.Block) -> Iterator[ir.Expr]:
    """The tests of each `if (done) break;` that comes before all other branches."""
    for s in body.body:
        if type(s) is ir.If and any(type(e) in (ir.Break, ir.Return) for e in s.then.body[:1]):
            yield s.condition
        elif any(map(_branches, walk(s))):
            return


def _chosen(nodes: list[Node], index: Index) -> set[object]:
    """The variables and members that may be given a value which depends on a branch."""
    given = [(_identity(e.target), e.value) for e in nodes if type(e) is ir.Assign and e.op == "="]
    given += [(s.variable, s.init) for s in nodes if type(s) is ir.Declare and s.init]
    computed = {s.variable for s in nodes if type(s) is ir.Declare}
    computed -= {
        place
        for place, value in given
        if _is_choice(value, index, set()) and type(place) is ir.Variable
    }
    return {place for place, value in given if _is_choice(value, index, computed)}


def _tests_counter(test: ir.Expr, loop: ir.Loop) -> bool:
    """The commonest loop, which is known without a look at its body."""
    step = loop.step
    if type(test) is not ir.Binary or not isinstance(step, (ir.Step, ir.Assign)):
        return False
    counter = step.target.variable if type(step.target) is ir.Var else None
    left = test.left.operand if type(test.left) is ir.Cast else test.left
    plain = type(test.right) is not ir.Conditional and test.op != "||"
    return plain and step.op != "=" and type(left) is ir.Var and left.variable is counter


def _with_callees(roots: list[ir.Expr | ir.Stmt], index: Index) -> list[Node]:
    nodes = [node for root in roots for node in walk(root)]
    called = [node.function for node in nodes if type(node) is ir.Call]
    for function in reached_from(called, lambda f: [e.function for e in index.of(f, ir.Call)]):
        nodes += walk(function.body) if function.body else ()
    return nodes


def _branches(node: Node) -> bool:
    return type(node) in _BRANCHES or (type(node) is ir.Binary and node.op in ("&&", "||"))


def _is_barrier(node: Node) -> bool:
    return type(node) is ir.Builtin and node.name.endswith("barrier")


def _is_choice(value: ir.Expr, index: Index, computed: set[ir.Variable]) -> bool:
    """Whether the optimiser may know `value` in one branch and not in another."""
    while type(value) is ir.Cast:
        value = value.operand
    if type(value) is ir.Call:
        return value.type is BOOL or any(map(_branches, _with_callees([value], index)))
    if type(value) is ir.Unary:
        value = value.operand
    fixed = type(value) in (ir.Literal, ir.Null, ir.Symbol, ir.Conditional)
    named = (
        type(value) is ir.Var and type(value.type) is not Pointer and value.variable not in computed
    )
    return fixed or named or value.type is BOOL


def _identity(place: ir.Expr) -> object:
    if type(place) is ir.Var:
        return place.variable
    return place.field if type(place) is ir.Member else place.type
