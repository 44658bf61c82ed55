"""Checking statements and function bodies: [stmt.stmt]."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cxx2cl.lint import slips
from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import attributes, classes, declarations, declarators, fitness
from cxx2cl.sema.expressions import arithmetic, expressions, literals
from cxx2cl.sema.initialization import constructors, initialize
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Body, Live, Scope, SwitchState
from cxx2cl.sema.statements import jumps, ranges, returns
from cxx2cl.sema.templates import packs
from cxx2cl.sema.unit import at_statement
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Function, Variable
from cxx2cl.typed.tree import PRVALUE, Expr, Stmt

LONGEST_CASE_RANGE = 1024


def function_body(prototype: Scope, function: Function, syntax: nodes.Body) -> None:
    scope = prototype.child("block", function)
    if function.state.template:
        own = scope.unit.order.get((scope.namespace, function.state.template), -1)
        scope.lookup_point = max(scope.lookup_point, own + 1)
    body = scope.body = Body(function)
    result = function.type.result
    if result.dependent:
        body.declared_result = result
    elif result.bare is not ty.VOID and not isinstance(result, ty.Reference):
        classes.require_complete(result, function.loc)
    errors = scope.unit.errors
    if function.kind == "constructor":
        assert isinstance(function.parent, Class)
        function.inits = constructors.member_inits(
            scope, function.parent, syntax.inits, function.loc
        )
    elif syntax.inits:
        raise SourceError(syntax.inits[0].loc, "only a constructor has member initialisers")
    function.body = tree.Block(syntax.block.loc, _sequence(scope, syntax.block.body))
    if scope.unit.errors == errors:
        jumps.check_gotos(scope, body)
        returns.finish(body)
        slips.function(scope, body, syntax)


def _sequence(scope: Scope, items: list[nodes.Stmt]) -> list[Stmt]:
    code: list[Stmt] = []
    for index, node in enumerate(items):
        try:
            code += _statement(scope, node)
        except SourceError as error:
            if error.diagnostic.unsupported and node.loc.site.file.on_use:
                from cxx2cl.sema.device import error_paths  # few programs have one

                if stop := error_paths.stop_instead(scope, items[index:]):
                    return [*code, tree.Evaluate(stop.loc, stop)]
            scope.unit.report(at_statement(error, node.loc))
            declarations.poison(scope, node)
    return code


def _statement(scope: Scope, node: nodes.Stmt) -> list[Stmt]:
    handler = _HANDLERS.get(type(node))
    if handler is not None:
        return handler(scope, node)
    assert isinstance(node, nodes.Decl)
    return declarations.declare(scope, node)


def body_of(scope: Scope) -> Body:
    assert scope.body is not None
    return scope.body


class Nested:
    """A block scope, whose variables stop being live when it ends."""

    def __init__(self, scope: Scope, sealed: str | None = None) -> None:
        """`sealed` names the construct, if no jump may enter it."""
        self.scope = scope.child("block")
        self.live = body_of(scope).live
        if sealed:
            body_of(scope).live = Live(sealed, self.live)

    def __enter__(self) -> Scope:
        return self.scope

    def __exit__(self, *_: object) -> None:
        body_of(self.scope).live = self.live


def block(scope: Scope, node: nodes.Stmt) -> tree.Block:
    with Nested(scope) as inner:
        return tree.Block(
            node.loc, _sequence(inner, node.body if isinstance(node, nodes.Block) else [node])
        )


def loop_body(scope: Scope, node: nodes.Stmt) -> tree.Block:
    body = body_of(scope)
    body.loops += 1
    try:
        return block(scope, node)
    finally:
        body.loops -= 1


def _expression(scope: Scope, node: nodes.ExprStmt) -> list[Stmt]:
    return [tree.Evaluate(node.loc, expressions.discarded(scope, node.expr))] if node.expr else []


def _try(scope: Scope, node: nodes.Try) -> list[Stmt]:
    message = "exceptions are not caught on a device, so there is no 'try'"
    refusal = places.unavailable(node.loc, message, "check error codes instead")
    return [tree.Evaluate(node.loc, refusal), block(scope, node.body)]


def _head(
    scope: Scope, init: nodes.Stmt | None, test: nodes.Expr | nodes.SimpleDecl
) -> tuple[list[Stmt], Expr]:
    """What stands between the parentheses of an `if`, a `switch` or a loop."""
    code = _statement(scope, init) if init else []
    if isinstance(test, nodes.Expr):
        return code, expressions.typed(scope, test)
    fitness.check(scope, "control variable", test.specifiers)
    code += _statement(scope, test)
    name = test.declarators[0].declarator.name if test.declarators else None
    if name is None or not isinstance(names.require(scope, name).entities[0], Variable):
        raise SourceError(test.loc, "a condition declares one variable")
    return code, expressions.typed(scope, name)


def _wrapped(node: nodes.Stmt, code: list[Stmt], last: list[Stmt]) -> list[Stmt]:
    return [tree.Block(node.loc, code + last)] if code else last


def _if(outer: Scope, node: nodes.If) -> list[Stmt]:
    declares = node.init is not None or not isinstance(node.condition, nodes.Expr)
    live = body_of(outer).live
    # A chain of `else if`s would otherwise nest a thousand scopes for lookup to climb.
    scope = outer.child("block") if declares else outer
    try:
        if node.constexpr:
            return _if_constexpr(scope, node)
        code, test = _head(scope, node.init, node.condition)
        slips.condition(scope, node.condition)
        condition = initialize.condition(scope, test)
        if (known := _settled(scope, node, condition)) is not None:
            return _wrapped(node, code, _taken(scope, node.then if known else node.otherwise))
        then = block(scope, node.then)
        if isinstance(node.otherwise, nodes.If):
            otherwise: tree.Block | None = tree.Block(
                node.otherwise.loc, _sequence(scope, [node.otherwise])
            )
        else:
            otherwise = block(scope, node.otherwise) if node.otherwise else None
        return _wrapped(node, code, [tree.If(node.loc, condition, then, otherwise)])
    finally:
        body_of(outer).live = live


def _settled(scope: Scope, node: nodes.If, condition: Expr) -> bool | None:
    """A header's constant condition, as in `if (verbose)`. No kernel reaches the other branch."""
    file = node.loc.site.file
    if not file.on_use or file.bundled or body_of(scope).declared_result is not None:
        return None
    known = tree.number_in(constants.try_fold(scope, condition))
    if known is None or _has_label(node.otherwise if known else node.then):
        return None
    return bool(known)


def _has_label(node: nodes.Node | None) -> bool:
    if node is None or isinstance(node, nodes.Expr):
        return False
    return isinstance(node, (nodes.Label, nodes.Case)) or any(map(_has_label, packs.children(node)))


def _taken(scope: Scope, branch: nodes.Stmt | None) -> list[Stmt]:
    if branch is None:
        return []
    taken = block(scope, branch)
    declares = any(isinstance(s, (tree.Declare, tree.Pragma)) for s in taken.body)
    return [taken] if declares else taken.body


def _if_constexpr(scope: Scope, node: nodes.If) -> list[Stmt]:
    code = _statement(scope, node.init) if node.init else []
    unit = scope.unit
    if isinstance(node.condition, nodes.Expr):
        with unit.entering(unevaluated=True):
            _, test = _head(scope, None, node.condition)
    else:
        more, test = _head(scope, None, node.condition)
        code += more
    with unit.entering(unevaluated=True):
        condition = initialize.condition(scope, test)
    chosen = (
        node.then
        if constants.integer(scope, condition, "the condition of 'if constexpr'")
        else node.otherwise
    )
    return _wrapped(node, code, _taken(scope, chosen))


def _switch(outer: Scope, node: nodes.Switch) -> list[Stmt]:
    body = body_of(outer)
    with Nested(outer) as scope:
        code, test = _head(scope, node.init, node.condition)
        value = arithmetic.promote(scope, expressions.as_integral(scope, test))
        body.switches.append(SwitchState(value.type, body.live))
        try:
            return _wrapped(node, code, [tree.Switch(node.loc, value, block(scope, node.body))])
        finally:
            body.switches.pop()


def _case(scope: Scope, node: nodes.Case) -> list[Stmt]:
    """In a standard header, a case whose value names a pack is repeated for each element."""
    each = bool(node.value and node.loc.file.system and packs.packs_in(scope, node.value))
    return [s for step in packs.scopes(scope, node, pack=each) for s in _one_case(step, node)]


def _one_case(scope: Scope, node: nodes.Case) -> list[Stmt]:
    body = body_of(scope)
    if not body.switches:
        raise SourceError(node.loc, "'case' and 'default' belong in a switch")
    switch = body.switches[-1]
    values: list[Expr | None] = [
        _case_value(scope, node.value, switch.type) if node.value else None
    ]
    if node.last is not None and values[0] is not None:
        low = constants.integer(scope, values[0], "a case")
        high = constants.integer_of(scope, node.last, "a case")
        if high - low > LONGEST_CASE_RANGE:
            raise SourceError(node.loc, "this range of cases is too long", "test it with 'if'")
        values = [places.literal(node.loc, switch.type, n) for n in range(low, high + 1)]
    for value in values:
        key = constants.key_of(value) if value else None
        if key in switch.seen:
            error = SourceError(node.loc, "this switch already has this case")
            raise error.note(switch.seen[key], "it is here")
        switch.seen[key] = node.loc
    jumps.check_jump(scope, node.loc, switch.live, body.live)
    return [*[tree.Case(node.loc, value) for value in values], *_sequence(scope, [node.body])]


def _case_value(scope: Scope, node: nodes.Expr, t: ty.Type) -> Expr:
    with scope.unit.entering(unevaluated=True):
        written = expressions.integral(scope, node)
    folded = constants.fold(scope, initialize.copy(scope, written, t), "a case")
    if (
        isinstance(folded, tree.Literal)
        and isinstance(written, tree.Literal)
        and folded.value == written.value
    ):
        return written if written.enumerator or written.type is t else folded  # keeps its name
    return folded


def _loop(outer: Scope, node: nodes.While | nodes.For) -> list[Stmt]:
    init, step = (node.init, node.step) if isinstance(node, nodes.For) else (None, None)
    with Nested(outer) as scope:
        start = _statement(scope, init) if init else []
        declared, condition = None, None
        if node.condition is not None:
            code, test = _head(scope, None, node.condition)
            slips.condition(scope, node.condition)
            declared = code[0] if code and isinstance(code[0], tree.Declare) else None
            condition = initialize.condition(scope, test)
        after = expressions.discarded(scope, step) if step else None
        kind = "for" if isinstance(node, nodes.For) else "while"
        return [
            tree.Loop(
                node.loc, kind, start, declared, condition, after, loop_body(scope, node.body)
            )
        ]


def _do(scope: Scope, node: nodes.DoWhile) -> list[Stmt]:
    body = loop_body(scope, node.body)
    condition = initialize.condition(scope, expressions.typed(scope, node.condition))
    slips.condition(scope, node.condition)
    return [tree.Loop(node.loc, "do", [], None, condition, None, body)]


def _range_for(outer: Scope, node: nodes.RangeFor) -> list[Stmt]:
    with Nested(outer, "a range-based for") as scope:
        code = _statement(scope, node.init) if node.init else []
        more, loop = ranges.lower_to_loop(scope, node)
        return _wrapped(node, code + more, [loop])


def _attributed(scope: Scope, node: nodes.Attributed) -> list[Stmt]:
    if node.attributes:
        fitness.check_attributes(scope, "statement", node.attributes)
    code = _statement(scope, node.body)
    pragmas = [(pragma.text, pragma.count) for pragma in node.pragmas]
    if hint := attributes.find(node.attributes, "opencl_unroll_hint"):
        count = (names.plain_name(hint.args[0]) or hint.args[0]) if hint.args else None
        pragmas.append(("unroll", count if isinstance(count, nodes.Expr) else None))
    loop = code[-1] if code else None
    loop = loop.body[-1] if isinstance(loop, tree.Block) and loop.body else loop
    if isinstance(loop, tree.Loop):
        loop.loc = declarators.commented(loop.loc, node.loc)
        hints = [(text, _unroll_count(scope, count) if count else None) for text, count in pragmas]
        hints += loop.pragmas
        # Drivers refuse two hints about unrolling, so the one nearest the loop wins.
        beaten = [hint for hint in hints if "unroll" in hint[0]][:-1]
        loop.pragmas = [hint for hint in hints if not any(hint is other for other in beaten)]
    return code


def _unroll_count(scope: Scope, node: nodes.Expr) -> Expr:
    with scope.unit.entering(unevaluated=True):
        count = expressions.integral(scope, node)
    folded = constants.fold(scope, places.convert(count, ty.INT), "an unroll count")
    if isinstance(folded, tree.Literal) and folded.value < 1:
        return places.literal(node.loc, ty.INT, 1)  # none, which older drivers cannot read as 0
    return folded


def _label(scope: Scope, node: nodes.Label) -> list[Stmt]:
    body = body_of(scope)
    if node.name in body.labels:
        error = SourceError(node.loc, f"redefinition of the label '{node.name}'")
        raise error.note(body.labels[node.name][0], "it was first here")
    body.labels[node.name] = node.loc, body.live
    return [tree.Label(node.loc, node.name), *_sequence(scope, [node.body])]


def _goto(scope: Scope, node: nodes.Goto) -> list[Stmt]:
    body = body_of(scope)
    body.gotos.append((node, body.live))
    return [tree.Goto(node.loc, node.name)]


def _break(scope: Scope, node: nodes.Break) -> list[Stmt]:
    if not (body_of(scope).loops or body_of(scope).switches):
        raise SourceError(node.loc, "'break' belongs in a loop or a switch")
    return [tree.Break(node.loc)]


def _continue(scope: Scope, node: nodes.Continue) -> list[Stmt]:
    if not body_of(scope).loops:
        raise SourceError(node.loc, "'continue' belongs in a loop")
    return [tree.Continue(node.loc)]


def _asm(scope: Scope, node: nodes.Asm) -> list[Stmt]:
    outputs = [(item.constraint, expressions.typed(scope, item.value)) for item in node.outputs]
    for _, target in outputs:
        arithmetic.require_writable(target, target.loc)
    inputs = [(item.constraint, expressions.value(scope, item.value)) for item in node.inputs]
    template = literals.string_bytes(node.template)
    return [tree.Asm(node.loc, node.volatile, template, outputs, inputs, node.clobbers)]


def check_statement_expression(outer: Scope, node: nodes.StatementExpr) -> Expr:
    if outer.body is None:
        raise SourceError(node.loc, "a statement expression belongs in a function")
    items = node.body.body
    last = items[-1].expr if items and isinstance(items[-1], nodes.ExprStmt) else None
    with Nested(outer, "a statement expression") as scope:
        code = _sequence(scope, items[:-1] if last else items)
        e = expressions.typed(scope, last) if last else None
        value = e and initialize.copy(scope, e, places.decayed_type(e.type))
    return tree.StatementExpr(node.loc, value.type if value else ty.VOID, PRVALUE, code, value)


_HANDLERS: dict[type, Callable[[Scope, Any], list[Stmt]]] = {
    nodes.Block: lambda scope, node: [block(scope, node)],
    nodes.ExprStmt: _expression,
    nodes.Try: _try,
    nodes.If: _if,
    nodes.Switch: _switch,
    nodes.Case: _case,
    nodes.While: _loop,
    nodes.For: _loop,
    nodes.DoWhile: _do,
    nodes.RangeFor: _range_for,
    nodes.Attributed: _attributed,
    nodes.Label: _label,
    nodes.Goto: _goto,
    nodes.Break: _break,
    nodes.Continue: _continue,
    nodes.Return: lambda scope, node: [returns.check_return(scope, node)],
    nodes.Asm: _asm,
}
