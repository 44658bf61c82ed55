"""Copies of a function, specialised for what a call knows at compile time.

A call through a function pointer costs a `switch`, so a function that is given a constant one gets
a copy in which that parameter is the constant:

    int twice(int (*f)(int), int x) { return f(f(x)); }     twice(inc, 3)
    int twice<inc>(int x) { return inc(inc(x)); }           twice<inc>(3)

`T*` deduces `T` without the argument's space, but inside the template that space must still choose
between overloads on written spaces. A program that has such overloads gets a copy for each space.
"""

from __future__ import annotations

from itertools import zip_longest

from cxx2cl.opencl.spaces import Space
from cxx2cl.sema import constants, places
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.state import (
    Binding,
    CallFacts,
    CallSpecialization,
    Pack,
    Scope,
    Signature,
    Template,
    VariableState,
)
from cxx2cl.sema.templates import deduce, instantiate
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Entity, Function, Value, Variable
from cxx2cl.typed.patterns import Expansion
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import FunctionType, Pointer, Reference, Type


def may_assume(scope: Scope, variable: Variable, value: Expr) -> bool:
    """Whether a pointer to code that starts as a constant may be taken to stay one."""
    if not ty.is_code(variable.type) or isinstance(value, tree.Uninitialized):
        return False
    return str(variable.loc) not in scope.unit.varying


def decided(scope: Scope, test: Expr, operand: Type) -> Expr:
    """A test of constant pointers to code is answered now, so that they need no numbers."""
    return (ty.is_code(operand) and constants.try_fold(scope, test)) or test


def note_overloads(scope: Scope, entities: list[Entity], newest: Entity) -> None:
    """Notice when the overloads of a name start to depend on spaces."""
    if len(entities) > 1 and not scope.unit.space_overloads:
        pair = entities if len(entities) == 2 else [newest]
        scope.unit.space_overloads = any(_writes_space(entity) for entity in pair)


def _writes_space(entity: Entity) -> bool:
    if isinstance(entity, Template) and entity.signature:
        t = entity.signature.type
    elif isinstance(entity, Function):
        t = entity.type
    else:
        return False
    return t.this_space is not None or deduce.spaceless(t.params) != t.params


def call(
    scope: Scope, function: Function, args: list[Expr], converted: list[Expr]
) -> tuple[Function, list[Expr]]:
    """The function that a call really goes to, and the arguments that are left."""
    params = function.type.params
    spaces = scope.unit.space_overloads and function.state.template is not None
    # The evaluator can follow only a constant pointer to a field.
    fixed = [ty.is_code(t) or (function.constexpr and _is_fixed_field(t)) for t in params]
    if not spaces and not any(fixed):
        return function, converted
    known: list[Value | Space | None] = []
    for index in range(len(params)):
        if fixed[index] and not _varies(scope, function, index):
            known.append(_constant(scope, converted[index]))
        else:
            known.append(
                _deduced_space(function, index, args[index])
                if spaces and index < len(args)
                else None
            )
    if not any(known):
        return function, converted
    key = (function, tuple(known))
    made = scope.unit.call_specializations.get(key)
    if made is None:
        made = scope.unit.call_specializations[key] = _declare(function, tuple(known))
    return made, [e for e, fact in zip_longest(converted, known) if not isinstance(fact, Value)]


def _varies(scope: Scope, function: Function, index: int) -> bool:
    return _key(function, index) in scope.unit.varying


def _key(function: Function, index: int) -> str:
    """A parameter's own location depends on whether the definition has been seen."""
    return f"{function.loc}#{index}"


def _is_fixed_field(t: Type) -> bool:
    return ty.is_field_pointer(
        t.target if isinstance(t, Reference) and (t.rvalue or t.target.const) else t
    )


def without_object(scope: Scope, method: Function) -> Function:
    """A lambda's call operator, as a static function."""
    made = scope.unit.static_call_operators.get(method)
    if made is None:
        made = scope.unit.static_call_operators[method] = _declare(
            method, (None,) * len(method.params)
        )
        made.this, made.type = None, ty.function_type(made.type.result, made.type.params)
    return made


def _constant(scope: Scope, e: Expr) -> Value | None:
    pointer = places.value(e)
    if not isinstance(pointer, tree.EntityRef) and constants.try_fold(scope, pointer) is None:
        return None
    return scope.unit.value(pointer.type, constants.entity(scope, pointer, "a function pointer"))


def _deduced_space(function: Function, index: int, arg: Expr) -> Space | None:
    assert function.state.template is not None
    patterns = instantiate.pattern_of(function.state.template).type.params
    pattern: object = patterns[min(index, len(patterns) - 1)]
    pattern = pattern.pattern if isinstance(pattern, Expansion) else pattern
    t = function.type.params[index]
    if not (
        isinstance(pattern, Type) and pattern.dependent and isinstance(t, (Pointer, Reference))
    ):
        return None
    if t.target.space is not None:
        return None
    return places.space_of(arg) if isinstance(t, Reference) else places.target_space(arg)


def _declare(function: Function, known: CallFacts) -> Function:
    kept = [not isinstance(fact, Value) for fact in known]
    params = tuple([t for t, keep in zip(function.type.params, kept, strict=True) if keep])
    t = ty.with_signature(function.type, function.type.result, params)
    values = tuple([fact for fact in known if isinstance(fact, Value)])
    state = replace(function.state, status="declared", definition=None, specialized=False)
    state.call_specialization = CallSpecialization(function, known)
    args = (function.args or ()) + values if values else function.args
    return replace(function, type=t, state=state, args=args, body=None, inits=[], kernel_name=None)


def define(function: Function, specialization: CallSpecialization) -> None:
    """Give the copy the original's definition, with parameters of its own."""
    original = specialization.original
    if original.state.definition is None:
        instantiate.find_body(original)
    signature = original.state.signature
    if original.state.definition is None or signature is None:
        return
    pairs = zip(signature.params, specialization.known, strict=True)
    meaning: dict[Entity, Entity] = {p: _parameter(p, fact) for p, fact in pairs}
    scope = replace(signature.scope, owner=function, names={})
    for name, entities in signature.scope.names.items():
        scope.names[name] = [_renamed(entity, meaning) for entity in entities]
    scope.this = function.this = function.this and scope.this and replace(scope.this)
    function.params = [
        p for p in meaning.values() if isinstance(p, Variable) and p.storage == "param"
    ]
    for index, made in enumerate(meaning.values()):
        if isinstance(made, Variable) and made.constant and ty.is_code(made.type):
            scope.unit.assumed[made] = _key(original, index)
    function.state.signature = Signature(
        function.type, function.params, [], scope, signature.noexcept
    )
    function.state.definition = original.state.definition


def _parameter(param: Variable, fact: Value | Space | None) -> Entity:
    if not isinstance(fact, Value):
        return replace(param, state=VariableState(status="done", space=fact))
    t = ty.non_reference(param.type)
    if isinstance(t, FunctionType):
        return Binding(param.name, param.loc, None, Value(param.type, fact.value))
    constant = expressions.of_value(fact, param.loc)
    return Variable(param.name, param.loc, None, t, "static", constexpr=True, constant=constant)


def _renamed(entity: Entity, meaning: dict[Entity, Entity]) -> Entity:
    if isinstance(entity, Pack):
        return replace(entity, items=[meaning[item] for item in entity.items])
    return meaning.get(entity, entity)
