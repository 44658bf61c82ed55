"""Checking a static variable when it is needed, and folding it if it is a constant."""

from __future__ import annotations

from cxx2cl.sema import constants
from cxx2cl.sema.declarations import (
    attributes,
    bodies,
    classes,
    fitness,
    variables,
)
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.state import Scope, VariableState
from cxx2cl.sema.templates import instantiate
from cxx2cl.sema.unit import AlreadyReported, TooEarly, Unit, again
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Variable
from cxx2cl.typed.types import Array, Reference


def require_constant(variable: Variable) -> None:
    """Fold a constant's initialiser, if it can be. Any other static variable gets its `start`."""
    state = variable.state
    if state is None or state.scope is None or state.status in ("checking", "done", "failed"):
        return
    scope = state.scope
    if variable.storage != "static":
        value, state.value = state.value, None
        if value is not None:
            variable.constant = constants.try_fold(scope, value, variable)
        return
    if state.status == "declared" and not _find_definition(variable, state):
        return
    unit = scope.unit
    state.status = "checking"
    if scope.templated and scope.home.kind != "block":
        with unit.instantiating(variable.loc, variable, None):
            _fold_static(variable, state)
    else:
        _fold_static(variable, state)


def _find_definition(variable: Variable, state: VariableState) -> bool:
    for found, scope in instantiate.out_of_line(variable, "variable", variable.args):
        if isinstance(found.syntax, nodes.SimpleDecl):
            specifiers, item = found.syntax.specifiers, found.syntax.declarators[0]
            fitness.check(scope, "variable", specifiers, item.declarator)
            attributes.realign(scope, variable, specifiers, item.declarator)
            state.scope, state.init = scope, item.init
            return True
    return False


def _fold_static(variable: Variable, state: VariableState) -> None:
    scope = state.scope
    assert scope is not None
    unit = scope.unit

    on_use = (state.init.loc if state.init else variable.loc).site.file.on_use
    outcome = "failed"
    try:
        with unit.apart(), unit.hold(on_use) as faults:
            _define_static(scope, variable, state)
            outcome = "done"
    except TooEarly:
        assert unit.waiting_constants is not None
        outcome = "waiting"
        unit.waiting_constants.append(variable)
    state.status, state.fault = ("failed", faults[0]) if faults else (outcome, None)


def refuse_failed(variable: Variable, loc: Location) -> None:
    state = variable.state
    if state is not None and state.status == "failed":
        raise again(state.fault, loc, variable.name) if state.fault else AlreadyReported()


def fold_waiting(unit: Unit) -> None:
    """At the end of the unit, every definition is there that will be."""
    waiting, unit.waiting_constants = unit.waiting_constants or [], None
    for variable in waiting:
        require_constant(variable)


def define_addressed(unit: Unit) -> None:
    """Taking a variable's address in a constant expression instantiates it: [temp.inst].

    That is how a class registers itself, with no kernel that names it.
    """
    named = unit.evaluator.named_variables() if unit.evaluator else []
    unit.awaited += [variable for variable in named if variable.storage == "static"]
    bodies.check_used(unit)


def _define_static(scope: Scope, variable: Variable, state: VariableState) -> None:
    declared = variable.type
    if declared.dependent or _is_fixed(variable):
        with scope.unit.entering(unevaluated=True):
            state.value = state.value or zeroed(
                variables.initial_value(scope, variable, state.init)
            )
        variable.constant = _folded(scope, variable, state.value)
        state.value = None
    if variable.constant is None or ty.holds_mutable(variable.type):
        from cxx2cl.sema.device import statics

        variable.type = declared if variable.constant is None else variable.type
        statics.define(scope, variable, state.init)
    scope.unit.awaited += pointed_to(variable)


def _folded(scope: Scope, variable: Variable, value: tree.Expr) -> tree.Expr | None:
    t = variable.type
    if variable.constexpr or t.space == "constant" or t.bare is variables.SAMPLER:
        return constants.fold(scope, value, f"the value of '{variable.name}'", variable)
    if not _is_fixed(variable) or ty.holds_mutable(t):
        return None
    try:
        return constants.try_fold(scope, value, variable)
    except TooEarly:
        if scope.home.kind != "block":
            raise
        return None  # its function must know now whether to run the initialiser


def _is_fixed(variable: Variable) -> bool:
    """Whether its type leaves nothing to change."""
    t = variable.type
    if t.const or t.space == "constant" or isinstance(t, Reference):
        return True
    return classes.is_complete(ty.innermost(t), variable.loc) and initialize.is_empty(t)


def zeroed(value: tree.Expr) -> tree.Expr:
    """A static variable that is given nothing is zero: [basic.start.static]."""
    unset = isinstance(value, tree.Uninitialized)
    return tree.Zero(value.loc, value.type, tree.PRVALUE) if unset else value


def pointed_to(variable: Variable) -> list[Variable]:
    """The variables whose addresses are in the folded value of a static one."""
    value = variable.start.value if variable.start else variable.constant
    if value is None or not layout.holds_pointer(variable.type):
        return []
    return [e.variable for e in walk.expressions(value) if isinstance(e, tree.VarRef)]


def prepare(scope: Scope, variable: Variable, loc: Location) -> None:
    """Make sure that a static variable which is named here has a type and a value."""
    state, unit = variable.state, scope.unit
    t = variable.type
    untyped = t.dependent or (isinstance(t, Array) and t.length is None)
    if state is None or (unit.mode.unevaluated and not untyped):
        return
    if state.status != "waiting":
        require_constant(variable)
    refuse_failed(variable, loc)
    if not unit.mode.unevaluated:
        unit.mode.used.setdefault(variable, loc)
        if state.status == "declared":
            unit.awaited.append(variable)
