"""Range-based for, as an ordinary loop: [stmt.ranged]."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes, declarations, fitness, variables
from cxx2cl.sema.expressions import calls, expressions, operators
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import Braced, Overloads, Part, Scope
from cxx2cl.sema.statements import statements
from cxx2cl.sema.templates import deduce
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Variable
from cxx2cl.typed.patterns import AUTO, UNTYPED
from cxx2cl.typed.tree import LVALUE, Expr, Stmt
from cxx2cl.typed.types import Array, ClassType, Type

_CURRENT = "(current element)"


def lower_to_loop(scope: Scope, node: nodes.RangeFor) -> tuple[list[Stmt], tree.Loop]:
    loc = node.range.loc
    whole, code = _range(scope, expressions.check(scope, node.range))
    t = ty.non_reference(whole.type)
    if isinstance(t, Array):
        classes.require_complete(t, loc)
        index = Variable("i", loc, scope.owner, ty.INT, "auto")
        body = _body(scope, node, lambda at: places.element(places.variable(at, whole), index))
        return code, places.count_up(node.loc, index, t, body.body)
    first, start = _iterator(scope, whole, "begin", "it", loc)
    last, stop = _iterator(scope, whole, "end", "end", loc)
    differ = operators.binary(
        scope, loc, "!=", places.variable(loc, first), places.variable(loc, last)
    )
    step = places.discard(operators.unary(scope, loc, "++", places.variable(loc, first)))
    body = _body(
        scope, node, lambda at: operators.unary(scope, at, "*", places.variable(at, first))
    )
    return code, tree.Loop(
        node.loc, "for", start + stop, None, initialize.condition(scope, differ), step, body
    )


def _range(scope: Scope, e: Expr) -> tuple[Variable, list[Stmt]]:
    """A variable for the range, so that it is evaluated once and lives through the loop."""
    if isinstance(e, tree.VarRef):
        return e.variable, []
    if isinstance(e, Braced) and e.items:  # an array serves as well as std::initializer_list
        element = deduce.auto_type(scope, AUTO, e.items[0])
        t: Type = ty.array_of(ty.qualified(element, const=True), len(e.items))
    else:
        e = expressions.settled(scope, e)
        t = e.type if e.category == tree.PRVALUE else ty.reference_to(e.type, e.category != LVALUE)
    return variables.hidden(scope, "range", e.loc, t, initialize.copy(scope, e, t))


def _iterator(
    scope: Scope, whole: Variable, name: str, called: str, loc: Location
) -> tuple[Variable, list[Stmt]]:
    on = places.variable(loc, whole)
    t = on.type
    if isinstance(t, ClassType):
        classes.require_complete(t, loc)
    if isinstance(t, ClassType) and all(lookup.member(t.decl, n, loc) for n in ("begin", "end")):
        callee = Overloads(
            loc, UNTYPED, LVALUE, name, lookup.member(t.decl, name, loc), None, on, t.decl
        )
        e = calls.call(scope, loc, callee, [])
    elif found := lookup.by_arguments(scope, name, [t], loc):
        e = calls.call(scope, loc, Overloads(loc, UNTYPED, LVALUE, name, found), [on])
    else:
        way_out = (
            "use std::span(pointer, count)"
            if isinstance(t, ty.Pointer)
            else "give it begin() and end()"
        )
        raise SourceError(loc, f"{quoted(t)} is not a range", way_out)
    kind = deduce.auto_type(scope, AUTO, e)
    return variables.hidden(scope, called, loc, kind, initialize.copy(scope, e, kind))


def _body(outer: Scope, node: nodes.RangeFor, current: Callable[[Location], Expr]) -> tree.Block:
    variable, loc = node.variable, node.variable.loc
    init = nodes.Initializer(
        loc, nodes.Paren(loc, [nodes.Name(loc, [nodes.NamePart(loc, _CURRENT)])]), equals=True
    )
    if isinstance(variable, nodes.SimpleDecl):
        fitness.check(outer, "control variable", variable.specifiers)
        variable = replace(variable, declarators=[replace(variable.declarators[0], init=init)])
    else:
        variable = replace(variable, init=init)
    with statements.Nested(outer) as scope:
        scope.names[_CURRENT] = [Part(_CURRENT, loc, scope.owner, ty.VOID, current)]
        code = declarations.declare(scope, variable)
        body = statements.loop_body(scope, node.body)
    return tree.Block(body.loc, code + body.body)
