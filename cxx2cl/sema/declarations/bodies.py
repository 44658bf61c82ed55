"""Checking a function's body, when the time comes: [dcl.fct.def]."""

from __future__ import annotations

from cxx2cl.dialect.pragmas import CONTRACT_OFF
from cxx2cl.sema import faults
from cxx2cl.sema.declarations import classes, static_values
from cxx2cl.sema.device import call_specialization, kernels
from cxx2cl.sema.initialization import constructors, special
from cxx2cl.sema.names import access
from cxx2cl.sema.state import Scope
from cxx2cl.sema.statements import statements
from cxx2cl.sema.templates import instantiate
from cxx2cl.sema.unit import AlreadyReported, Unit, again
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.describe import signature as shown
from cxx2cl.typed.entities import Class, Entity, Function
from cxx2cl.typed.types import Type

_SHALLOW = 6


def check_callable(scope: Scope, function: Function, naming: Class | None, loc: Location) -> None:
    if function.state.trivial is None:
        special.examine(function)
    if function.state.deleted:
        error = SourceError(loc, f"'{shown(function)}' is deleted")
        implicit = function.state.defaulted
        reason = "a member, or a move operation, rules it out" if implicit else "it is deleted here"
        raise error.note(function.loc, reason)
    if naming is not None:
        access.check(scope, naming, function, loc)


def check_used(unit: Unit) -> None:
    while unit.queue or unit.awaited:
        if not unit.queue:
            static_values.require_constant(unit.awaited.pop())
            continue
        # Deep in templates, go deeper first: a runaway then meets the depth limit at once.
        newest = unit.queue[-1][2]
        deep = newest is not None and newest.depth > _SHALLOW
        function, loc, trace = unit.queue.pop() if deep else unit.queue.popleft()
        if not (deep and unit.reporter.errors):  # there, more checking only repeats the error
            with unit.entering(trace=trace):
                check_body(function, loc)
        if function.body is None:
            from cxx2cl.sema.device.failures import define_if_ending

            define_if_ending(function)


def check_body(function: Function, loc: Location) -> None:
    """Give `function` its typed body now, if it has a definition and no body yet."""
    state = function.state
    if state.status in ("checking", "done") or state.deleted or state.signature is None:
        return
    unit = state.signature.scope.unit
    if state.call_specialization:
        call_specialization.define(function, state.call_specialization)
    elif not (state.definition or state.defaulted or state.specialized):
        instantiate.find_body(function)
    if not (state.definition or state.defaulted):
        return
    state.status, errors = "checking", unit.reporter.errors
    if state.signature.scope.templated and not is_local(function):
        with unit.instantiating(loc, function, None):
            _define(function)
    else:
        _define(function)
    state.status, state.failed = "done", unit.reporter.errors > errors or bool(function.faults)


def is_local(entity: Entity) -> bool:
    parent = entity.parent
    while isinstance(parent, Class):
        parent = parent.parent
    return isinstance(parent, Function)


def _define(function: Function) -> None:
    state = function.state
    assert state.signature is not None
    scope = state.signature.scope
    unit = scope.unit
    on_use = function.loc.site.file.on_use and not function.kernel
    if not on_use:
        unit.roots.append(function)
    with unit.apart(used=unit.uses.setdefault(state, {})), unit.hold(on_use) as errors:
        _check_definition(scope, function)
    if errors:
        function.faults, unit.faulty = tuple(errors), True
    if unit.assumed:
        unit.assuming.append(function)


def failure(function: Function, loc: Location) -> SourceError:
    """For what cannot go on without the body of a function that has an error."""
    if function.faults:
        return again(function.faults[0], loc, qualified_name(function))
    return AlreadyReported()


def _check_definition(scope: Scope, function: Function) -> None:
    state = function.state
    for variable in function.params:
        variable.parent = function
        if not isinstance(variable.type, ty.Reference):
            classes.require_complete(variable.type, variable.loc)
            classes.require_concrete(variable.type, variable.loc)
            if function.kernel:
                special.use_destructor(scope, variable.type, variable.loc)
    if function.this is not None:
        function.this.parent = function
        assert isinstance(function.parent, Class)
        faults.refuse_unusable(function.parent, function.loc)
    if function.kernel:
        kernels.check(function)
    if function.type.variadic and (function.kernel or state.passed_extras):
        raise SourceError(
            function.loc,
            "a device function cannot take C's '...'",
            "use a variadic template" + ", or define it before its calls" * state.passed_extras,
        )
    if state.definition:
        statements.function_body(scope, function, state.definition())
    else:
        special.define(function)
    if function.body is not None and is_local(function) and scope.forbids_contraction:
        function.body.body.insert(0, tree.Pragma(function.body.loc, CONTRACT_OFF))
    if isinstance(cls := function.parent, Class) and function.kind in ("constructor", "destructor"):
        if cls.polymorphic:
            constructors.add_numbers(function, cls)
        if function.kind == "destructor":
            special.use_subobject_destructors(scope, cls, function.loc)


def result_of(function: Function, loc: Location) -> Type:
    """The return type, which may take checking the body."""
    if function.type.result.dependent:
        check_body(function, loc)
        if function.type.result.dependent:
            if function.state.status == "done":
                raise failure(function, loc)
            raise SourceError(
                loc,
                f"'{function.name}' is used before its return type is known",
                "write its return type, or define it first",
            )
    return function.type.result
