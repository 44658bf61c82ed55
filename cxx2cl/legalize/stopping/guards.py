"""A standard function that only checks as it starts has that check made by its callers.

    int *at(array *this, size_t i) { if (i >= 4) fail; return &this->elements[i]; }
    x = *at(&a, k);

becomes

    int *at(array *this, size_t i) { return &this->elements[i]; }
    if (k >= 4) fail;
    x = *at(&a, k);

The function then cannot fail, so it needs no `failure` and inlines as `[]` does.
"""

from __future__ import annotations

from collections.abc import Container

from cxx2cl.ir import effects, make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.numbers import known_number
from cxx2cl.ir.walk import Node, copy, substituted, walk
from cxx2cl.legalize import control
from cxx2cl.legalize.stopping.sites import is_standard
from cxx2cl.source.location import bare
from cxx2cl.support.record import record


@record
class Guard:
    condition: ir.Expr  # in terms of the function's parameters
    cause: bytes

    def before(self, call: ir.Call) -> list[ir.Stmt]:
        """The check for `call`, whose arguments this makes fit to be evaluated twice."""
        loc = bare(call.loc)
        made: list[ir.Stmt] = []
        for position, arg in enumerate(call.args):
            if not _is_cheap(arg):
                held = ir.Variable("tmp", arg.type, loc, temporary=True)
                made.append(ir.Declare(loc, held, arg))
                call.args[position] = make.var(loc, held)

        def move(node: Node) -> Node:
            node.loc = loc
            return make.deref(node.pointer) if type(node) is ir.Deref else node

        arguments = dict(zip(call.function.params, call.args, strict=True))
        condition = copy(substituted(self.condition, arguments), move)
        if known_number(condition) == 0:
            return made
        return [*made, control.when(condition, [ir.Fail(loc, self.cause)])]


def take_guard(function: ir.Function, checks: Container[ir.Stmt]) -> Guard | None:
    """Remove the check that `function` starts with, if nothing else in it can fail."""
    assert function.body is not None
    first, *rest = function.body.body
    match first:
        case ir.If(then=ir.Block(body=[ir.Fail() as fail]), otherwise=None) if fail not in checks:
            only = not any(type(s) is ir.Fail for s in control.statements_in(rest))
            if only and is_standard(fail.loc) and not any(map(_needs_home, walk(first.condition))):
                function.body.body = rest
                return Guard(first.condition, fail.cause)
    return None


def _needs_home(node: Node) -> bool:
    """Whether `node` changes a parameter or points to it, so that no value can stand in."""
    place = node.target if isinstance(node, (ir.Assign, ir.Step)) else effects.addressed_place(node)
    home = place and places.origin(place)
    return type(home) is ir.Variable and home.space == "private"


def _is_cheap(e: ir.Expr) -> bool:
    computes = any(type(node) in (ir.Binary, ir.Conditional, ir.Builtin) for node in walk(e))
    return effects.is_pure(e) and not computes
