"""Tagged pointers that are induction variables: a loop advances them.

    for (; p != end; ++p)           for (; p + p_offset != end; ++p_offset)
        sum += load_float(p);           sum += load_float_at(p, p_offset);

On the left the tag is read from a new value in each round. On the right a driver sees that it stays
the same, and makes one counted loop for each space. The whole function keeps `p` in two parts.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import LONG, Name, Pointer
from cxx2cl.ir.walk import Node, copy, map_children, walk
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.spaces.tagged.tags import Tags, helper, parameter, use


def split_induction_pointers(module: ir.Module, tags: Tags) -> None:
    """Changes the module in place."""
    accesses = _Accesses(tags)
    for function in module.functions if accesses.subscripted else ():
        if function.body is not None and (pointers := _induction_pointers(function.body, accesses)):
            _Splitter(pointers, accesses).function(function.params, function.body)
    if accesses.added:
        tags.helpers |= {("anchored", old): new for old, new in accesses.added.items()}
        module.functions = [g for f in module.functions for g in (f, accesses.added.get(f)) if g]
        remove_uncalled(module, Index())


class _Accesses:
    """The helpers that reach memory through their first parameter."""

    def __init__(self, tags: Tags) -> None:
        self.subscripted: dict[ir.Function, bool] = {}  # whether each has `p[i]`, and not `*p`
        self.added: dict[ir.Function, ir.Function] = {}
        for function in tags.helpers.values():
            assert function.body is not None
            if first := next(filter(_pointer_of, walk(function.body)), None):
                self.subscripted[function] = isinstance(first, ir.Index)

    def anchor(self, call: ir.Call, start: ir.Expr, offset: ir.Expr) -> None:
        """Make `call` take its pointer as `start + offset`."""
        function, rest, loc = call.function, call.args[1:], call.loc
        if self.subscripted[function]:
            offset = ir.Binary(loc, LONG, "+", offset, ir.Cast(loc, LONG, rest.pop(0)))
        if function not in self.added:
            self.added[function] = self._with_offset(function)
        call.function, call.args = self.added[function], [start, offset, *rest]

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


def _induction_pointers(body: ir.Block, accesses: _Accesses) -> set[ir.Variable]:
    """The tagged pointers that some loop goes through and advances, but never redirects."""
    found: set[ir.Variable | None] = set()
    barred: set[ir.Variable | None] = set()
    for node in walk(body):
        if isinstance(node, ir.AddressOf):
            barred.add(_variable(node.object))
        elif isinstance(node, ir.Loop):
            repeated = [part for part in (node.condition, node.step, node.body) if part]
            nodes = [inner for part in repeated for inner in walk(part)]
            used = {
                _variable(call.args[0]) or _advanced(call.args[0])
                for call in nodes
                if isinstance(call, ir.Call) and call.function in accesses.subscripted
            }
            found |= used.intersection(map(_advanced, nodes)).difference(map(_redirected, nodes))
    return {p for p in found - barred if p and not p.volatile and p.space == "private"}


class _Splitter:
    """Writes each induction pointer as the sum of a pointer that stays put and an offset."""

    def __init__(self, pointers: set[ir.Variable], accesses: _Accesses) -> None:
        self._accesses = accesses
        self._offsets = {
            p: ir.Variable(f"{p.name}_offset", LONG, p.loc, temporary=True) for p in pointers
        }
        self._sums: set[ir.Expr] = set()

    def function(self, params: list[ir.Variable], body: ir.Block) -> None:
        self._node(body)
        body.body[:0] = self._declared(params)

    def _declared(self, variables: list[ir.Variable]) -> list[ir.Stmt]:
        offsets = [self._offsets[p] for p in variables if p in self._offsets]
        return [ir.Declare(o.loc, o, ir.Literal(o.loc, LONG, 0)) for o in offsets]

    def _node(self, node: Node) -> Node:
        if isinstance(node, ir.Block):
            made: list[ir.Stmt] = []
            for s in node.body:
                own = s.init if isinstance(s, ir.Loop) else [s]
                made += self._declared([d.variable for d in own if isinstance(d, ir.Declare)])
                made.append(s)
                self._node(s)
            node.body = made
        elif isinstance(node, ir.Var) and node.variable in self._offsets:
            return self._sum(node, self._offset(node.loc, node.variable))
        elif isinstance(node, (ir.Assign, ir.Step)) and _variable(node.target) in self._offsets:
            return self._change(node)
        else:
            map_children(node, self._node)
            self._tidy(node)
        return node

    def _tidy(self, node: Node) -> None:
        if isinstance(node, ir.Evaluate):
            node.value = self._unused(node.value)
        elif isinstance(node, ir.Loop) and node.step:
            node.step = self._unused(node.step)
        elif isinstance(node, ir.Call) and node.function in self._accesses.subscripted:
            pointer = node.args[0]
            if isinstance(pointer, ir.Binary) and pointer in self._sums:
                self._accesses.anchor(node, pointer.left, pointer.right)

    def _change(self, e: ir.Assign | ir.Step) -> ir.Expr:
        loc, p = e.loc, _variable(e.target)
        assert p is not None
        offset = self._offset(loc, p)
        if isinstance(e, ir.Step):
            return self._sum(e.target, ir.Step(loc, LONG, e.op, offset, e.postfix))
        value = self._node(e.value)
        assert isinstance(value, ir.Expr)
        if e.op != "=":
            return self._sum(
                e.target, ir.Assign(loc, LONG, e.op, offset, ir.Cast(loc, LONG, value))
            )
        e.value = value
        reset = ir.Assign(loc, LONG, "=", offset, ir.Literal(loc, LONG, 0))
        both = ir.Binary(loc, LONG, ",", e, reset)
        return ir.Binary(loc, p.type, ",", both, ir.Var(loc, p.type, p))

    def _unused(self, e: ir.Expr) -> ir.Expr:
        """`e` without the value that `_change` gave it."""
        if isinstance(e, ir.Binary) and e in self._sums:
            return e.right
        if not isinstance(e, ir.Binary) or e.op != ",":
            return e
        if _variable(e.right) in self._offsets:
            return e.left
        left, right = self._unused(e.left), self._unused(e.right)
        return ir.Binary(e.loc, right.type, ",", left, right)

    def _offset(self, loc: Location, p: ir.Variable) -> ir.Expr:
        return ir.Var(loc, LONG, self._offsets[p])

    def _sum(self, start: ir.Expr, offset: ir.Expr) -> ir.Expr:
        made = ir.Binary(start.loc, start.type, "+", start, offset)
        self._sums.add(made)
        return made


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
