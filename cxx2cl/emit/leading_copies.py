"""Copies between the first parts of two private objects go through a temporary.

    hit.point = nearest.point;          Vec copy = nearest.point;
                                        hit.point = copy;

Once it has inlined the calls, NVIDIA's optimiser sees two variables of one type at these addresses.
It takes the copy for one of the whole variable, and drops what the rest of `hit` held.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import outer, root, space_of
from cxx2cl.ir.types import Struct, size_of
from cxx2cl.ir.walk import Node, map_children, walk

_EXPLANATION = "NVIDIA miscompiles a direct copy between the first members of two objects."


def separate_copies(module: ir.Module, functions: list[ir.Function]) -> list[ir.Function]:
    """Change those of `functions` that need it in place, and return them."""
    copies = _Copies(module)
    changed = []
    for function in functions:
        assert function.body is not None
        before = copies.count
        function.body.body = copies.sequence(function.body.body)
        if copies.count > before:
            changed.append(function)
    return changed


class _Copies:
    def __init__(self, module: ir.Module) -> None:
        self.count = 0
        self._parameters = _leading_parameters(module)
        self._pending: list[ir.Stmt] = []  # what must stand before the current statement

    def sequence(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        around, self._pending = self._pending, []
        previous = None
        for s in statements:
            self._statement(s, previous)
            self._pending.append(s)
            previous = s
        made, self._pending = self._pending, around
        return made

    def _statement(self, s: ir.Stmt, previous: ir.Stmt | None) -> None:
        if type(s) is ir.Evaluate and type(e := s.value) is ir.Assign and self._is_misread(e):
            map_children(e, self._visit)
            if not _holds_nothing(e.target, previous):
                e.value = self._saved(e.value)
        else:
            self._visit(s)

    def _visit(self, node: Node) -> Node:
        if type(node) is ir.Block:
            node.body = self.sequence(node.body)
            return node
        if type(node) is ir.Loop:
            start, node.init = node.init, []
            map_children(node, self._visit)
            node.init = self.sequence(start)
            return node
        map_children(node, self._visit)
        if type(node) is ir.Declare and type(node.init) is ir.Braces:
            self._braces(node.init)
        elif type(node) is ir.Assign and self._is_misread(node):
            copy, loc = self._saved(node.value, at_once=False), node.loc
            save = ir.Assign(loc, copy.type, "=", ir.Var(loc, copy.type, copy.variable), node.value)
            node.value = copy
            return ir.Binary(loc, node.type, ",", save, node)
        return node

    def _braces(self, braces: ir.Braces) -> None:
        """Clang clears an object first if three quarters of it are zero. That too is dropped."""
        inner = braces
        while type(inner.items[0]) is ir.Braces:
            inner = inner.items[0]
        first = inner.items[0]
        small = type(first.type) is Struct and 4 * first.type.size <= size_of(braces.type)
        if small and _may_lead(first, self._parameters):
            inner.items[0] = self._saved(first)

    def _saved(self, value: ir.Expr, at_once: bool = True) -> ir.Var:
        copy = ir.Variable("copy", value.type, value.loc, temporary=True)
        copy.comment = None if self.count else _EXPLANATION
        self.count += 1
        self._pending.append(ir.Declare(value.loc, copy, value if at_once else None))
        return ir.Var(value.loc, value.type, copy)

    def _is_misread(self, e: ir.Assign) -> bool:
        return (
            type(e.target.type) is Struct
            and _may_be_first(e.target)
            and _may_lead(e.value, self._parameters)
        )


def _leading_parameters(module: ir.Module) -> set[ir.Variable]:
    """An inlined function that only reads a parameter reads the argument in its place."""
    found: set[ir.Variable] = set()
    for function in reversed(module.functions):
        for call in walk(function.body) if function.body else ():
            if type(call) is ir.Call:
                for parameter, argument in zip(call.function.params, call.args, strict=False):
                    if type(parameter.type) is Struct and _may_lead(argument, found):
                        found.add(parameter)
    return found


def _may_lead(value: ir.Expr, parameters: set[ir.Variable]) -> bool:
    """Whether `value` may be read straight from the start of a larger private object."""
    if type(value) is ir.Var:
        return value.variable in parameters
    if type(value) is ir.Conditional:
        return _may_lead(value.then, parameters) or _may_lead(value.otherwise, parameters)
    if type(value) is ir.Binary:
        return _may_lead(value.right, parameters)
    if type(value) is ir.Assign:
        return _may_lead(value.target, parameters)
    if type(value) is ir.Cast:
        return _may_lead(value.operand, parameters)
    return _may_be_first(value)


def _may_be_first(place: ir.Expr) -> bool:
    """Whether `place` may lie at the start of a larger private object."""
    if type(place) not in (ir.Member, ir.Index, ir.Deref) or space_of(place) != "private":
        return False
    part: ir.Expr | None = place
    while part is not None:
        if type(part) is ir.Member and part.field.offset:
            return False
        if type(part) is ir.Index and type(part.index) is ir.Literal and part.index.value > 0:
            return False
        part = outer(part)
    return True


def _holds_nothing(place: ir.Expr, previous: ir.Stmt | None) -> bool:
    """Whether the variable around `place` was declared just before, so has nothing to lose."""
    whole = root(place)
    declared = type(previous) is ir.Declare and previous.init is None and previous.variable
    return type(whole) is ir.Var and whole.variable is declared
