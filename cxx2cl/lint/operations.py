"""Operations that their operands' types or values make suspect."""

from __future__ import annotations

from cxx2cl.lint.flow import Flow, cases_of, unhandled
from cxx2cl.lint.numbers import known
from cxx2cl.lint.slips import COMPARISONS
from cxx2cl.lint.syntax_walk import Warn
from cxx2cl.lint.uninitialized import changed_in
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Function, Variable


def check(warn: Warn, function: Function) -> None:
    assert function.body is not None
    flow = Flow()
    flow.statement(function.body, live=True)
    for e in flow.evaluated:
        if type(e) is tree.Binary and e.op in COMPARISONS:
            _comparison(warn, e)
        elif isinstance(e, (tree.Binary, tree.CompoundAssign)) and e.op in ("/", "%"):
            if known(e.right if isinstance(e, tree.Binary) else e.value) == 0:
                warn("division-by-zero", e.loc, "this divides an integer by zero")
        elif type(e) is tree.Index and _written(e.index).type is ty.CHAR and known(e.index) is None:
            warn("char-subscripts", e.loc, "this index is a 'char', which may be negative")
    for s in walk.nodes(function.body):
        if type(s) is tree.Switch:
            _switch(warn, s)
        elif type(s) is tree.Loop and s.kind == "for" and s.condition is not None:
            _loop(warn, s, s.condition)


def _written(e: tree.Expr) -> tree.Expr:
    while type(e) is tree.Convert and not e.explicit:
        e = e.operand
    return e


def _variable(e: tree.Expr) -> Variable | None:
    read = e.object if type(e) is tree.Load else None
    return read.variable if type(read) is tree.VarRef and not read.type.volatile else None


def _comparison(warn: Warn, e: tree.Binary) -> None:
    left, right, common = _written(e.left), _written(e.right), e.left.type
    variable = _variable(left)
    in_macro = e.loc.expansion is not None
    if variable and variable is _variable(right) and ty.is_integer(common) and not in_macro:
        warn("tautological-compare", e.loc, f"'{variable.name}' is compared with itself")
    if type(common) is not ty.Scalar or common.kind != "int" or common.signed:
        return
    for signed, other in ((left, right), (right, left)):
        harmless = (
            e.op in ("==", "!=") and 0 <= (known(other) or 0) < 2**31 and known(other) is not None
        )
        if _may_be_negative(signed) and not harmless:
            message = f"this compares {quoted(signed.type)} with {quoted(other.type)}, as unsigned"
            warn("sign-compare", e.loc, message)


def _may_be_negative(e: tree.Expr) -> bool:
    t, value = e.type, known(e)
    if type(t) is not ty.Scalar or not t.signed or value is not None:
        return value is not None and value < 0
    if type(e) is tree.Binary and e.op in ("&", ">>", "%", "+", "*"):
        sides = [_may_be_negative(_written(side)) for side in (e.left, e.right)]
        return all(sides) if e.op == "&" else sides[0] if e.op in (">>", "%") else any(sides)
    return True


def _switch(warn: Warn, s: tree.Switch) -> None:
    missing = unhandled(s)
    if missing and all(case.value is not None for case in cases_of(s)):
        names = ", ".join(f"'{each.name}'" for each in missing[:3]) + ", ..." * (len(missing) > 3)
        warn("switch", s.loc, f"this switch has no default, and no case for {names}")


def _loop(warn: Warn, s: tree.Loop, condition: tree.Expr) -> None:
    parts = list(walk.nodes(condition))
    plain = (tree.Binary, tree.Unary, tree.Convert, tree.Load, tree.Literal, tree.VarRef)
    tested = {e.variable for e in parts if type(e) is tree.VarRef}
    if not all(isinstance(e, plain) for e in parts) or known(condition) is not None or not tested:
        return
    shared = any(v.type.volatile or v.type.space or type(v.type) is ty.Reference for v in tested)
    shared = shared or any(v.storage == "static" and not v.type.const for v in tested)
    changed = changed_in([part for part in (s.step, s.declared, s.body) if part], updates=True)
    leaves = walk.contains(s.body, tree.Break, tree.Return, tree.Goto)
    if not (shared or leaves or s.declared) and tested.isdisjoint(changed):
        warn("for-loop-analysis", condition.loc, "the loop changes nothing that this tests")
