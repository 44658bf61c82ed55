"""`noexcept`. Nothing is caught on a device, but the word still chooses overloads and types.

See [except.spec], [expr.unary.noexcept].
"""

from __future__ import annotations

from cxx2cl.sema import constants, places
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.state import Scope, Signature
from cxx2cl.sema.templates import arguments, packs
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Function, MemberInit
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import FunctionType, Type


def check_operator(scope: Scope, node: nodes.Noexcept) -> Expr:
    with scope.unit.entering(unevaluated=True):
        e = expressions.discarded(scope, node.operand)
    return places.literal(node.loc, ty.BOOL, int(cannot_throw(e)))


def cannot_throw(e: Expr | tree.Stmt) -> bool:
    parts = [part for part in walk.nodes(e) if isinstance(part, tree.Expr)]
    if any(places.is_throw(x) or (isinstance(x, tree.Call) and x.may_throw) for x in parts):
        return False
    called = [x.function for x in parts if isinstance(x, (tree.Call, tree.Construct))]
    made = [ty.class_of(x.type) for x in parts if isinstance(x, tree.Materialize)]
    made += [ty.class_of(t) for function in called for t in function.type.params]
    called += [cls.destructor for cls in made if cls and cls.destructor]
    return all(is_noexcept(function) for function in called)


def is_noexcept(function: Function) -> bool:
    signature = function.state.signature
    if signature is None:  # a built-in
        return False
    if signature.noexcept is not None:
        return _holds(signature.scope, signature.noexcept)
    if function.kind == "destructor":
        assert isinstance(function.parent, Class)
        inner = [part.destructor for part in special.subobjects(function.parent)]
        return all(is_noexcept(destructor) for destructor in inner if destructor)
    if function.state.user_provided or not function.state.defaulted:
        return signature.type.noexcept is True
    with signature.scope.unit.entering(unevaluated=True):
        steps = special.steps_of(function, with_initializers=True)
    return all(cannot_throw(step.value if isinstance(step, MemberInit) else step) for step in steps)


def _holds(scope: Scope, node: nodes.Expr) -> bool:
    with scope.unit.entering(unevaluated=True):
        test = initialize.condition(scope, expressions.check(scope, node))
    return bool(constants.integer(scope, test, "the condition of noexcept"))


def type_of(function: Function) -> FunctionType:
    """The type of an expression that names `function`."""
    return ty.with_noexcept(function.type, is_noexcept(function))


def written_type(signature: Signature) -> FunctionType:
    """The type that a function declarator gives where it declares no function."""
    scope, node = signature.scope, signature.noexcept
    if node is None:
        return signature.type
    if not packs.is_dependent(scope, node):
        return ty.with_noexcept(signature.type, _holds(scope, node))
    condition = arguments.evaluate(scope, [node])[0]
    assert isinstance(condition, Type)
    return ty.with_noexcept(signature.type, condition)
