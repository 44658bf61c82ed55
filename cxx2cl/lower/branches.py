"""`?:`, `&&`, `||` and the comma, which stay expressions until a branch needs a statement.

    int& larger = a < b ? b : a;
    int n = ready ? Reader(p).size() : 0;

become

    int *larger = a < b ? &b : &a;
    Reader reader;
    int tmp;
    if (ready) { Reader_Reader(&reader, p); tmp = Reader_size(&reader); } else tmp = 0;
    int n = tmp;
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import order
from cxx2cl.lower.builder import Builder
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as st


def read_conditional(b: Builder, e: tree.Conditional) -> ir.Expr:
    t = b.types.of(e.type, e.loc)
    if type(e.condition.type) is st.Vector:
        condition, then, otherwise = order.operands(b, (e.condition, e.then, e.otherwise), b.read)
        return ir.Conditional(e.loc, t, condition, then, otherwise)
    if type(t) is it.Array:
        return conditional_place(b, e)
    return _choose(b, e, t, b.read)


def conditional_place(b: Builder, e: tree.Conditional) -> ir.Expr:
    if st.is_handle(e.type) or st.is_function(e.type):
        return read_conditional(b, e)
    t = b.types.pointer(e.type, e.loc)
    return make.deref(_choose(b, e, t, lambda branch: make.address(b.place(branch))))


def _choose(
    b: Builder, e: tree.Conditional, t: it.Type, lower: Callable[[tree.Expr], ir.Expr]
) -> ir.Expr:
    condition = b.value(e.condition)
    first, then = b.lifetimes.branch(lambda: make.convert(lower(e.then), t))
    second, otherwise = b.lifetimes.branch(lambda: make.convert(lower(e.otherwise), t))
    if type(t) is it.Pointer and t.space == "constant" and _is_open(then) and _is_open(otherwise):
        t = it.pointer_to(t.target, None, t.const, t.volatile)  # a constant may yet be moved
    if not first and not second:
        return ir.Conditional(e.loc, t, condition, then, otherwise)
    result = b.declare(e.loc, t)
    for statements, value in ((first, then), (second, otherwise)):
        statements.append(ir.Evaluate(value.loc, make.assign(make.var(value.loc, result), value)))
    emit_if(b, e.loc, condition, first, second)
    return make.var(e.loc, result)


def _is_open(pointer: ir.Expr) -> bool:
    return type(pointer.type) is it.Pointer and pointer.type.space is None


def either(b: Builder, e: tree.Conditional, lower: Callable[[tree.Expr], None]) -> None:
    """Emit `lower(branch)` for the branch that the condition picks."""
    condition = b.value(e.condition)
    first, _ = b.lifetimes.branch(lambda: lower(e.then))
    second, _ = b.lifetimes.branch(lambda: lower(e.otherwise))
    emit_if(b, e.loc, condition, first, second)


def discard_conditional(b: Builder, e: tree.Conditional) -> None:
    if type(e.condition.type) is st.Vector:
        order.drop(b, read_conditional(b, e))
    else:
        either(b, e, b.discard)


def initialise_conditional(b: Builder, place: ir.Expr, e: tree.Conditional) -> None:
    either(b, e, lambda branch: b.initialise(place, branch))


def emit_if(
    b: Builder, loc: Location, condition: ir.Expr, then: list[ir.Stmt], otherwise: list[ir.Stmt]
) -> None:
    if then:
        rest = ir.Block(loc, otherwise) if otherwise else None
        b.out.append(ir.If(loc, condition, ir.Block(loc, then), rest))
    elif otherwise:
        b.out.append(ir.If(loc, make.negation(condition), ir.Block(loc, otherwise)))
    else:
        order.drop(b, condition)


def logical(b: Builder, e: tree.Binary) -> ir.Expr:
    left = b.value(e.left)
    statements, right = b.lifetimes.branch(lambda: b.value(e.right))
    if not statements:
        return ir.Binary(e.loc, it.BOOL, e.op, left, right)
    result = b.declare(e.loc, it.BOOL, left)
    statements.append(ir.Evaluate(e.loc, make.assign(make.var(e.loc, result), right)))
    _short_circuit(b, e, make.var(e.loc, result), statements)
    return make.var(e.loc, result)


def discard_logical(b: Builder, e: tree.Binary) -> None:
    left = b.value(e.left)
    statements, _ = b.lifetimes.branch(lambda: b.discard(e.right))
    _short_circuit(b, e, left, statements)


def _short_circuit(b: Builder, e: tree.Binary, left: ir.Expr, right: list[ir.Stmt]) -> None:
    emit_if(b, e.loc, left, *((right, []) if e.op == "&&" else ([], right)))


def read_comma(b: Builder, e: tree.Comma) -> ir.Expr:
    start = len(b.out)
    b.discard(e.left)
    middle = len(b.out)
    right = b.read(e.right)
    # A comma's value is no lvalue in C, so it cannot be an array that is subscripted later.
    if middle != len(b.out) or type(right.type) in (it.Array, it.Opaque):
        return right
    left = joined(b.out[start:])
    if left is None:
        return right
    b.take(start)
    return ir.Binary(e.loc, right.type, ",", left, right)


def joined(statements: list[ir.Stmt]) -> ir.Expr | None:
    """One expression that does what `statements` do, if there is one."""
    whole = None
    for statement in statements:
        if type(statement) is not ir.Evaluate:
            return None
        value = statement.value
        whole = value if whole is None else ir.Binary(whole.loc, value.type, ",", whole, value)
    return whole


def comma_place(b: Builder, e: tree.Comma) -> ir.Expr:
    b.discard(e.left)
    return b.place(e.right)


def initialise_comma(b: Builder, place: ir.Expr, e: tree.Comma) -> None:
    b.discard(e.left)
    b.initialise(place, e.right)


def discard_comma(b: Builder, e: tree.Comma) -> None:
    b.discard(e.left)
    b.discard(e.right)
