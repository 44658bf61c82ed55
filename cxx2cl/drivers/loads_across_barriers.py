"""PoCL 7.1 does not keep a loaded value over a barrier: it loads it again, from changed memory.

    int seen = tile[next];              int seen = tile[next];
    barrier(CLK_LOCAL_MEM_FENCE);       keep_over_barriers(&seen);
                                        barrier(CLK_LOCAL_MEM_FENCE);

On PoCL 7 the helper lets the address escape, so the variable stays in memory. Elsewhere it is
empty.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place, exposed_variables, private_writers
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import BOOL, VOID, Array, Name, Opaque, Struct, pointer_to
from cxx2cl.ir.walk import Node, children, walk
from cxx2cl.opencl.reserved import RELOADS
from cxx2cl.source.location import Location

_ADDRESS: Final = pointer_to(VOID, "private", const=True)


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    if not any(e.name.endswith("barrier") for _, e in index.everywhere(module, ir.Builtin)):
        return
    survey, helper = _Survey(module, index), None
    for function in module.functions:
        if function.body is None or not (kept := survey.endangered(function)):
            continue
        helper = helper or _helper(function.loc)
        for block in index.of(function, ir.Block):
            block.body = [
                made
                for s in block.body
                for made in (
                    s,
                    *_keeping([s.variable] if type(s) is ir.Declare else [], kept, helper),
                )
            ]
        function.body.body[:0] = _keeping(function.params, kept, helper)
        index.forget(function)
    if helper:
        module.functions.insert(0, helper)


def _keeping(
    variables: list[ir.Variable], kept: set[ir.Variable], helper: ir.Function
) -> list[ir.Stmt]:
    made: list[ir.Stmt] = []
    for variable in filter(kept.__contains__, variables):
        loc, t = (
            variable.loc,
            pointer_to(variable.type, "private", variable.const, variable.volatile),
        )
        address = ir.Cast(loc, _ADDRESS, ir.AddressOf(loc, t, make.var(loc, variable)))
        made.append(ir.Evaluate(loc, ir.Call(loc, VOID, helper, [address])))
    return made


def _helper(loc: Location) -> ir.Function:
    address = ir.Variable("address", _ADDRESS, loc)
    escaped = ir.Declare(
        loc, ir.Variable("escaped", _ADDRESS, loc, volatile=True), make.var(loc, address)
    )
    body = ir.Block(loc, [ir.If(loc, ir.Symbol(loc, BOOL, RELOADS), ir.Block(loc, [escaped]))])
    return ir.Function(
        Name("keep_over_barriers", [], "keep_over_barriers"), loc, VOID, [address], body
    )


class _Survey:
    def __init__(self, module: ir.Module, index: Index) -> None:
        self._index = index
        self._waiting: set[ir.Function] = set()  # those that reach a barrier
        self._loading: set[ir.Function] = set()  # those that read memory which can change
        self._writers = private_writers(module, index)
        self._loaded: set[ir.Variable] = set()
        for function in module.functions:
            nodes = list(walk(function.body)) if function.body else []
            if any(map(self._waits, nodes)):
                self._waiting.add(function)
            if function.body and self._loads(function.body):
                self._loading.add(function)
        for function in reversed(module.functions):
            self._follow(function)

    def endangered(self, function: ir.Function) -> set[ir.Variable]:
        """The variables that may hold a loaded value, and are used after a barrier."""
        if function not in self._waiting or function.body is None:
            return set()
        declared, crossed = set(function.params), set[ir.Variable]()
        found: set[ir.Variable] = set()
        exposed = exposed_variables(function, self._index)

        def visit(node: Node) -> None:
            if type(node) is ir.Loop and any(map(self._waits, walk(node))):
                crossed.update(declared)
            for child in children(node):
                visit(child)
            if type(node) is ir.Declare:
                declared.add(node.variable)
            elif type(node) is ir.Var and node.variable in crossed:
                found.add(node.variable)
            elif self._waits(node):
                crossed.update(declared)
                found.update(declared & exposed)

        visit(function.body)
        return {
            v for v in found & self._loaded if v.space == "private" and type(v.type) is not Opaque
        }

    def _follow(self, function: ir.Function) -> None:
        index = self._index
        given: list[tuple[object, Node]] = [
            (s.variable, s.init) for s in index.of(function, ir.Declare) if s.init
        ]
        given += [(places.origin(e.target), e.value) for e in index.of(function, ir.Assign)]
        for call in index.of(function, ir.Call):
            given += zip(call.function.params, call.args, strict=False)
            if call.function in self._writers:  # it may store what it loads, or is given
                objects = filter(None, map(addressed_place, call.args))
                given += [(places.origin(place), call) for place in objects]
        while more := [
            variable
            for variable, value in given
            if type(variable) is ir.Variable and variable not in self._loaded and self._loads(value)
        ]:
            self._loaded.update(more)

    def _waits(self, node: Node) -> bool:
        if type(node) is ir.Call:
            return node.function in self._waiting
        return type(node) is ir.Builtin and node.name.endswith("barrier")

    def _loads(self, node: Node) -> bool:
        """Whether `node` may read memory that can change, or a value that came from there."""
        if type(node) is ir.Call and node.function in self._loading:
            return True
        if type(node) is ir.Builtin and node.name.startswith("vload"):
            return True
        if (place := addressed_place(node)) is not None:
            whole = places.root(place)
            indices = [e.index for e in walk(place) if type(e) is ir.Index]
            return any(map(self._loads, [*indices, *children(whole)[:1]]))
        if isinstance(node, (ir.Var, ir.Deref, ir.Index)):
            if places.space_of(node) in ("local", "global"):
                return True
            if type(node) is ir.Var:
                return node.variable in self._loaded
            # A private array stays in memory too, where a struct becomes its members.
            if places.space_of(node) == "private" and type(node.type) not in (Struct, Array):
                return True
        if type(node) is ir.Assign and node.op == "=":
            return self._loads(node.value)
        return any(map(self._loads, children(node)))
