"""Three kinds of struct copy go through a temporary, because NVIDIA's optimiser fails on them.

    hit.point = nearest.point;          Vec copy = nearest.point;
                                        hit.point = copy;

Once it has inlined the calls, it sees two private variables of one type at these addresses. It
takes the copy for one of the whole variable, and drops what the rest of `hit` held.

    shade(*_p_View_at(&view, i));       Vec copy = *_p_View_at(&view, i);
                                        shade(copy);

It may never finish if an argument is read straight through a pointer, outside private memory, and
the kernel also walks a private array with a pointer.

The third is an argument that the function may change through another; see `aliasing`.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import outer, root, space_of
from cxx2cl.ir.types import Struct, size_of
from cxx2cl.ir.walk import Node, map_children, walk

_LOSES_MEMBERS: Final = "NVIDIA miscompiles a direct copy between the first members of two objects."
_SEQUENCING: Final = (",", "&&", "||")
_HANGS: Final = "NVIDIA's compiler can hang if this struct is passed straight from memory."
_SHARED: Final = "NVIDIA would not copy this argument, which the call may change."


def separate_copies(
    module: ir.Module, functions: list[ir.Function], aliased: Container[ir.Expr]
) -> list[ir.Function]:
    """Change those of `functions` that need it in place, and return them."""
    takes_structs = any(type(p.type) is Struct for f in functions for p in f.params)
    copies = _Copies(_leading_parameters(module) if takes_structs else set(), aliased)
    return [function for function in functions if copies.separate(function)]


class _Copies:
    def __init__(self, leading: set[ir.Variable], aliased: Container[ir.Expr]) -> None:
        self._aliased = aliased
        self._leading = leading
        self._explained: set[str] = set()
        self._changed = False
        self._made: list[ir.Stmt] = []  # the statements before the current one
        self._first = True  # whether C may evaluate the current expression before its statement

    def separate(self, function: ir.Function) -> bool:
        assert function.body is not None
        self._changed = False
        self._visit(function.body)
        return self._changed

    def _sequence(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        around, self._made = self._made, []
        for s in statements:
            self._first = not _names_itself(s)
            self._visit(s)
            self._made.append(s)
        made, self._made = self._made, around
        return made

    def _visit(self, node: Node) -> Node:
        if type(node) is ir.Block:
            node.body = self._sequence(node.body)
        elif type(node) is ir.Loop:
            start, node.init, self._first = node.init, [], False
            map_children(node, self._visit)
            node.init = self._sequence(start)
        elif type(node) is ir.Conditional or (type(node) is ir.Binary and node.op in _SEQUENCING):
            first, self._first = self._first, False
            map_children(node, self._visit)
            self._first = first
        else:
            self._separate(map_children(node, self._visit))
        return node

    def _separate(self, node: Node) -> None:
        if type(node) is ir.Assign and self._is_misread(node):
            node.value = self._through_copy(node.value, _LOSES_MEMBERS)
        elif type(node) is ir.Declare and type(node.init) is ir.Braces:
            self._braces(node.init)
        elif type(node) is ir.Call:
            node.args = [self._argument(argument) for argument in node.args]

    def _argument(self, e: ir.Expr) -> ir.Expr:
        if e in self._aliased:
            return self._through_copy(e, _SHARED)
        return self._through_copy(e, _HANGS) if _hangs(e) else e

    def _braces(self, braces: ir.Braces) -> None:
        """Clang clears an object first if three quarters of it are zero. That too is dropped."""
        inner = braces
        while type(inner.items[0]) is ir.Braces:
            inner = inner.items[0]
        first = inner.items[0]
        small = type(first.type) is Struct and 4 * first.type.size <= size_of(braces.type)
        if small and _may_lead(first, self._leading):
            inner.items[0] = self._through_copy(first, _LOSES_MEMBERS)

    def _through_copy(self, value: ir.Expr, reason: str) -> ir.Expr:
        loc, t = value.loc, value.type
        copy = ir.Variable("copy", t, loc, temporary=True)
        copy.comment = None if reason in self._explained else reason
        self._explained.add(reason)
        self._changed = True
        self._made.append(ir.Declare(loc, copy, value if self._first else None))
        if self._first:
            return ir.Var(loc, t, copy)
        saved = ir.Assign(loc, t, "=", ir.Var(loc, t, copy), value)
        return ir.Binary(loc, t, ",", saved, ir.Var(loc, t, copy))

    def _is_misread(self, e: ir.Assign) -> bool:
        if type(e.target.type) is not Struct or not _may_be_first(e.target):
            return False
        # A variable that was declared just before has nothing to lose.
        whole, last = root(e.target), self._made[-1] if self._made else None
        blank = self._first and type(last) is ir.Declare and last.init is None and last.variable
        fresh = type(whole) is ir.Var and whole.variable is blank
        return not fresh and _may_lead(e.value, self._leading)


def _hangs(argument: ir.Expr) -> bool:
    if type(argument.type) is not Struct or space_of(argument) == "private":
        return False
    whole = root(argument)
    return type(whole) is ir.Deref or (type(whole) is ir.Index and type(whole.index) is ir.Literal)


def _names_itself(s: ir.Stmt) -> bool:
    if type(s) is not ir.Declare or s.init is None:
        return False
    return any(type(node) is ir.Var and node.variable is s.variable for node in walk(s.init))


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
