"""The warnings that are on by default. Each test is a glance at a node that sema has just made."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cxx2cl.lint.numbers import array_length, known
from cxx2cl.opencl.builtins import is_pure
from cxx2cl.source.diagnostics import Note
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty

if TYPE_CHECKING:
    from cxx2cl.sema.state import Body, Scope

COMPARISONS: Final = frozenset({"==", "!=", "<", ">", "<=", ">="})
_USUAL: Final = frozenset({tree.Assign, tree.CompoundAssign, tree.Step})
_IDLE: Final = frozenset(
    {tree.Literal, tree.Symbol, tree.String, tree.VarRef, tree.Member, tree.Deref, tree.Index}
    | {tree.Swizzle, tree.Lane, tree.Load, tree.AddressOf, tree.Convert, tree.Unary, tree.Binary}
    | {tree.VectorLiteral}
)


def condition(scope: Scope, node: nodes.Node) -> None:
    if type(node) is nodes.Binary and node.op in ("=", "|="):
        meant = "==" if node.op == "=" else "!="
        advice = Note("help", f"compare with '{meant}', or put the assignment in parentheses")
        scope.unit.lint("parentheses", node.loc, "this condition is an assignment", advice)


def discarded(scope: Scope, node: nodes.Expr, e: tree.Expr) -> None:
    """The value of `node`, which is `e`, is not used."""
    if type(e) in _USUAL or e.type is ty.VOID:
        return
    node = _unwrapped(node)
    if type(e) is tree.Comma and type(node) is nodes.Paren:
        discarded(scope, node.items[-1], e.right)
    elif type(e) is tree.Comma and type(node) is nodes.Binary and node.op == ",":
        discarded(scope, node.right, e.right)
    elif type(e) is tree.Call and "nodiscard" in e.function.state.promises:
        message = f"the result of '{e.function.name}' is unused, and it is [[nodiscard]]"
        scope.unit.lint("unused-result", node.loc, message)
    elif node.loc.expansion is not None:
        pass  # a macro may serve as a value and as a statement
    elif type(node) is nodes.Binary and node.op in COMPARISONS:
        advice = [Note("help", "to assign, write '='")] * (node.op == "==")
        message = "the result of this comparison is unused"
        scope.unit.lint("unused-comparison", node.loc, message, *advice)
    elif _is_idle(node, e):
        scope.unit.lint("unused-value", node.loc, "this value is unused")


def comma_list(scope: Scope, node: nodes.Paren, e: tree.Expr) -> None:
    """`(a, b, c)`, which is `e`."""
    dropped: list[tuple[nodes.Expr, tree.Expr]] = []
    for item in reversed(node.items[:-1]):
        if type(e) is not tree.Comma:
            return  # the operator is overloaded
        e = e.left
        is_first = item is node.items[0]
        dropped.insert(0, (item, e.right if type(e) is tree.Comma and not is_first else e))
    count = len(node.items)
    lanes = count in (2, 3, 4, 8, 16) and all(ty.is_arithmetic(e.type) for _, e in dropped)
    idle = [item for item, e in dropped if _is_idle(_unwrapped(item), e)]
    if lanes and len(idle) == len(dropped) and (count > 2 or node.loc.expansion is None):
        scalar = dropped[0][1].type
        assert isinstance(scalar, ty.Scalar)
        name = "float" if scalar.kind == "float" else "int"
        message = f"these commas keep only the last of {count} values"
        advice = Note("help", f"for a vector, write its type first, as in ({name}{count})(...)")
        scope.unit.lint("unused-value", idle[0].loc, message, advice)
    elif not scope.unit.mode.unevaluated:
        for item, value in dropped:
            discarded(scope, item, value)


def subscript(scope: Scope, e: tree.Expr) -> None:
    """Only the whole function shows whether `e` can run, or has just its address taken."""
    found = array_length(e)
    if found is not None and scope.body is not None:
        index = known(found[1])
        scope.body.leaves_bounds |= index is not None and not 0 <= index < found[0]


def function(scope: Scope, body: Body, syntax: nodes.Body) -> None:
    checked, unit = body.function, scope.unit
    if checked.body is None or syntax.loc.site.file.system:
        return
    if unit.reporter.errors and not all(said.flag for said in unit.reporter.diagnostics):
        return  # an earlier error may have taken statements with it
    last = checked.body.body[-1] if checked.body.body else None
    may_lack_return = checked.type.result.bare is not ty.VOID and type(last) is not tree.Return
    if may_lack_return or body.leaves_bounds:
        from cxx2cl.lint import flow

        flow.check(unit, checked, syntax)
    if unit.reporter.wants_more:
        from cxx2cl.lint import requested

        requested.check(unit, checked, syntax)


def _unwrapped(node: nodes.Expr) -> nodes.Expr:
    while type(node) is nodes.Paren and len(node.items) == 1:
        node = node.items[0]
    return node


def _is_idle(node: nodes.Expr, e: tree.Expr) -> bool:
    """Whether the outermost operation does nothing but give a value."""
    if type(e) is tree.BuiltinCall:
        return e.type is not ty.VOID and is_pure(e.name)
    if type(e) not in _IDLE or e.type is ty.VOID or e.type.volatile:
        return False
    # Sema turns some calls and constructions into plain values.
    calls = isinstance(node, (nodes.Call, nodes.Construct, nodes.Fold))
    return not (calls or (type(e) is tree.Binary and e.op in ("&&", "||")))
