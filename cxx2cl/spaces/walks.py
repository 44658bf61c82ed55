"""Loops that advance a tagged pointer.

    for (; p != end; ++p)           for (__global float *p_start = p; p != end; ++p)
        sum += load_float(p);           sum += load_float_at(p_start, p - p_start);

On the left the tag is read from a new value in each round. On the right a driver sees that it stays
the same, and makes one loop for each space.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import LONG, Name, Pointer
from cxx2cl.ir.walk import Node, children, copy, walk
from cxx2cl.source.location import NOWHERE
from cxx2cl.spaces.accessors import still_called
from cxx2cl.spaces.tags import Tags, helper, parameter, use


def anchor_walks(module: ir.Module, tags: Tags) -> ir.Module:
    """Changes the module in place, and returns it."""
    accesses = _Accesses(tags)
    for function in module.functions if accesses.subscripted else ():
        if function.body is not None:
            _Function(function.body, accesses).visit(function.body)
    if accesses.added:
        ordered = [g for f in module.functions for g in (f, accesses.added.get(f)) if g]
        module.functions = still_called(ordered, module.exported)
    return module


class _Accesses:
    """The helpers that reach memory through their first parameter."""

    def __init__(self, tags: Tags) -> None:
        self.subscripted: dict[ir.Function, bool] = {}  # whether each has `p[i]`, and not `*p`
        self.added: dict[ir.Function, ir.Function] = {}
        for function in tags.helpers.values():
            assert function.body is not None
            if first := next(filter(_pointer_of, walk(function.body)), None):
                self.subscripted[function] = isinstance(first, ir.Index)

    def anchor(self, call: ir.Call, start: ir.Variable) -> None:
        """Make `call` reach the same place from `start`."""
        function, (pointer, *rest), loc = call.function, call.args, call.loc
        offset = ir.Binary(loc, LONG, "-", pointer, ir.Var(loc, start.type, start))
        if self.subscripted[function]:
            offset = ir.Binary(loc, LONG, "+", offset, ir.Cast(loc, LONG, rest.pop(0)))
        if function not in self.added:
            self.added[function] = self._with_offset(function)
        call.function = self.added[function]
        call.args = [ir.Var(loc, start.type, start), offset, *rest]

    def _with_offset(self, function: ir.Function) -> ir.Function:
        assert function.body is not None
        had_index = self.subscripted[function]
        params = [parameter(p.name, p.type) for p in function.params]
        renamed = dict(zip(function.params, params, strict=True))
        offset = parameter("offset", LONG)
        params[1 : 1 + had_index] = [offset]

        def change(node: Node) -> Node:
            if isinstance(node, ir.Var):
                return use(renamed[node.variable])
            if isinstance(node, ir.Expr) and (pointer := _pointer_of(node)):
                return ir.Index(NOWHERE, node.type, pointer, use(offset))
            return node

        spaces, *types = function.name.details
        details = [spaces, "long", *types[had_index:]]
        name = Name(function.name.base + "_at" * (not had_index), details)
        return helper(name, function.result, params, *copy(function.body, change).body)


class _Function:
    def __init__(self, body: ir.Block, accesses: _Accesses) -> None:
        self._accesses = accesses
        self._addressed = {_variable(n.object) for n in walk(body) if isinstance(n, ir.AddressOf)}

    def visit(self, s: ir.Stmt) -> bool:
        """Anchor the innermost loops in `s`. Returns whether it holds a loop."""
        if not isinstance(s, ir.Block):
            return True in [self.visit(part) for part in children(s) if isinstance(part, ir.Stmt)]
        found = False
        made: list[ir.Stmt] = []
        for part in s.body:
            nested = self.visit(part)
            if isinstance(part, ir.Loop) and not nested and not _has_entry(part.body):
                (part.init if part.kind == "for" else made).extend(self._anchors(part))
            found |= nested or isinstance(part, ir.Loop)
            made.append(part)
        s.body = made
        return found

    def _anchors(self, loop: ir.Loop) -> list[ir.Stmt]:
        repeated = [part for part in (loop.condition, loop.step, loop.body) if part]
        nodes = [node for part in repeated for node in walk(part)]
        walkers = {_advanced(node) for node in nodes} - {_redirected(node) for node in nodes}
        starts: dict[ir.Variable, ir.Variable] = {}
        for call in nodes:
            if isinstance(call, ir.Call) and call.function in self._accesses.subscripted:
                p = _variable(call.args[0]) or _advanced(call.args[0])
                if p and p in walkers and p not in self._addressed and not p.volatile:
                    start = ir.Variable(f"{p.name}_start", p.type, loop.loc, temporary=True)
                    self._accesses.anchor(call, starts.setdefault(p, start))
        return [ir.Declare(loop.loc, s, ir.Var(loop.loc, p.type, p)) for p, s in starts.items()]


def _has_entry(s: Node, in_switch: bool = False) -> bool:
    """Whether a jump from outside may land in `s`."""
    if isinstance(s, ir.Label) or (isinstance(s, ir.Case) and not in_switch):
        return True
    for part in children(s):
        if isinstance(part, ir.Stmt) and _has_entry(part, in_switch or isinstance(s, ir.Switch)):
            return True
    return False


def _pointer_of(node: Node) -> ir.Expr | None:
    """The `p` of `*p` or `p[i]`."""
    if isinstance(node, ir.Deref):
        return node.pointer
    return node.base if isinstance(node, ir.Index) and type(node.base.type) is Pointer else None


def _variable(node: Node) -> ir.Variable | None:
    return node.variable if isinstance(node, ir.Var) else None


def _advanced(node: Node) -> ir.Variable | None:
    """The `p` of `++p`, `p += n` and the like."""
    if isinstance(node, ir.Step) or (isinstance(node, ir.Assign) and node.op != "="):
        return _variable(node.target)
    return None


def _redirected(node: Node) -> ir.Variable | None:
    """The variable that `node` may make point into another object."""
    if isinstance(node, ir.Assign) and node.op == "=":
        return _variable(node.target)
    return node.variable if isinstance(node, ir.Declare) else None
