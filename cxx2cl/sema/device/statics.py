"""Static variables that are not simply constants: they may change, or their initialisers must run.

See [basic.start.static], [basic.start.dynamic] and [stmt.dcl]. An initialiser outside any function
becomes a function of its own, so that whatever looks at functions sees it too.
"""

from __future__ import annotations

from cxx2cl.opencl.typenames import ATOMIC_TYPES
from cxx2cl.sema import constants
from cxx2cl.sema.declarations import bodies, static_values, variables
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.places import convert, extend_lifetimes
from cxx2cl.sema.state import FunctionState, Scope
from cxx2cl.sema.unit import Unit
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.reach import reached_from
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, quoted
from cxx2cl.typed.entities import Entity, Function, Start, Value, Variable

Used = Function | Variable
_FIRST = -1  # the rank of constant initialisation
_ADDRESS_PARTS = (
    *(tree.VarRef, tree.Member, tree.BaseOf, tree.Index, tree.Deref, tree.Reinterpret),
    *(tree.AddressOf, tree.Decay, tree.Convert, tree.Binary, tree.Literal),
)


def define(scope: Scope, variable: Variable, init: nodes.Initializer | None) -> None:
    unit, state = scope.unit, variable.state
    assert state is not None
    local = scope.home.kind == "block"
    if variable.start is None:
        unit.program.variables.append(variable)
    # An instance of a template takes its turn where it is needed.
    rank = len(unit.statics) if scope.templated or variable.args is not None else state.rank
    start = variable.start = Start(_host_name(variable), rank, variable.constant)
    if start.value is not None:
        return
    # Made first: what a faulty initialiser has named so far tells whether the program needs it.
    start.initialiser = function = None if local else _initialiser(variable)
    with unit.apart(used=unit.uses.setdefault(function.state, {}) if function else None):
        value = _checked(scope, variable, init)
    _check_type(variable)
    if local and (first := _first_copy(unit, variable)) is not variable:
        start.first = first
    elif _is_atomic(variable.type):
        start.value = value
    elif not _may_differ_between_copies(variable, value):
        start.value = constants.try_fold(scope, value, variable)
    if start.value is not None:
        start.initialiser = None
        return
    extend_lifetimes(value)
    state.value = value
    if function is not None:
        function.body = tree.Block(variable.loc, [tree.Once(variable.loc, variable, value)])
        unit.uses[function.state][function] = variable.loc


def _checked(scope: Scope, variable: Variable, init: nodes.Initializer | None) -> tree.Expr:
    t = variable.type
    if init is None or not (isinstance(t, ty.Opaque) and _is_atomic(t)):
        return static_values.zeroed(variables.initial_value(scope, variable, init))
    # `ATOMIC_VAR_INIT(3)` is a number, and must be constant.
    args = initialize.written_arguments(scope, init)
    number = initialize.from_arguments(scope, init, args, ty.SCALARS[ATOMIC_TYPES[t.name]])
    return convert(constants.fold(scope, number, "the first value of an atomic"), t.bare)


def _is_atomic(t: ty.Type) -> bool:
    return isinstance(t, ty.Opaque) and t.name in ATOMIC_TYPES


def _check_type(variable: Variable) -> None:
    t = variable.type
    if t.space not in (None, "global"):
        raise SourceError(
            variable.loc,
            f"'{variable.name}' is __{t.space}, but it is static and may change",
            f"remove __{t.space}: it is then in __global memory, and all work-items share it",
        )
    if ty.is_handle(ty.innermost(t)) or ty.innermost(t).bare is ty.opaque("event_t"):
        message = f"a static variable cannot be {quoted(t)}"
        raise SourceError(variable.loc, message, "pass it to the functions that use it")


def _host_name(variable: Variable) -> str:
    name, function = qualified_name(variable), variable.parent
    return f"{qualified_name(function)}::{name}" if isinstance(function, Function) else name


def _initialiser(variable: Variable) -> Function:
    t, state = ty.function_type(ty.VOID, ()), FunctionState(status="done")
    return Function("init", variable.loc, variable, t, "function", state)


# A function is copied for what its calls know, and all its copies have one of each static local.


def _around(variable: Variable) -> list[Function]:
    found: list[Function] = []
    entity: Entity | None = variable.parent
    while entity is not None:
        found += [entity] if isinstance(entity, Function) else []
        entity = entity.parent
    return found


def _original(function: Function) -> Function:
    while copied := function.state.call_specialization:
        function = copied.original
    return function


def _identity(variable: Variable) -> tuple[object, ...]:
    """Each copy has lambdas and classes of its own, so these are known by their tokens."""
    *inner, outermost = map(_original, _around(variable))
    loc = variable.loc
    return (outermost, *[f.args for f in inner], str(loc), loc.line, loc.column, variable.name)


def _first_copy(unit: Unit, variable: Variable) -> Variable:
    first = unit.static_locals.setdefault(_identity(variable), variable)
    if _around(first) == _around(variable):
        return variable  # a macro has made two in one function
    if first.type is not variable.type:
        raise SourceError(
            variable.loc,
            f"the static '{variable.name}' has a type that is local to its function, "
            "which is copied for each of its calls",
            "declare the type outside the function",
        )
    return first


def _may_differ_between_copies(variable: Variable, value: tree.Expr) -> bool:
    """A parameter is a constant in this copy, but the first call may be one of another."""
    copies = [f.state.call_specialization for f in _around(variable)]
    known = any(isinstance(fact, Value) for copy in copies if copy for fact in copy.known)
    return known and walk.contains(value, tree.Call, tree.EntityRef, tree.VarRef)


# When the whole program is known


def define_waiting(unit: Unit) -> bool:
    """A header's variable is checked when it is needed, but it may be there to change another.

    Returns whether any has an initialiser to run.
    """
    known = len(unit.program.variables)
    plain = [v for v in unit.statics if v.state and v.state.scope and not v.state.scope.templated]
    for variable in (*plain, *unit.explicit_statics):
        if not (variable.constexpr or variable.loc.site.file.bundled):
            static_values.require_constant(variable)
    bodies.check_used(unit)
    return any(_start(variable).initialiser for variable in unit.program.variables[known:])


def finish(unit: Unit) -> None:
    program = unit.program
    if unit.reporter.errors:
        return
    for name in unit.options.writable:
        _make_writable(unit, name)
    for variable in list(program.variables):
        _fold_late(unit, variable)
    bodies.check_used(unit)
    reaches = {v: _reached(unit, [v]) for v in program.variables if _start(v).initialiser}
    for variable, reach in reaches.items():
        # One that is constant, and only too long to fold; or an address, as GCC takes it.
        if all(e.constexpr or _is_inert(e, variable) for e in reach) or _is_address(variable):
            _start(variable).rank = _FIRST
    everything = unit.options.all_spaces or not program.kernels
    live = _reached(unit, [*program.kernels, *(program.functions if everything else ())])
    # One that is live counts too: `(void)registered;` leaves nothing for lowering to find.
    while found := [v for v in reaches if any(map(_changes, reaches[v] & live - {v}))]:
        program.meddlers += found
        live.update(*[reaches.pop(variable) for variable in found])
    for variable in program.meddlers:
        if variable.state and variable.state.fault:
            unit.report(variable.state.fault)


def _make_writable(unit: Unit, name: str) -> None:
    starts = [_start(v) for v in unit.program.variables if not v.type.const]
    found = [start for start in starts if start.name == name]
    found = found or [start for start in starts if start.name.endswith(f"::{name}")]
    for start in found:
        start.writable = True
    if not found:
        listed = ", ".join(dict.fromkeys(start.name for start in starts[:20])) or "none"
        message = f"--writable names '{name}', which is no variable that may change"
        unit.report(SourceError(None, message, f"the program has {listed}"))


def _start(variable: Variable) -> Start:
    assert variable.start is not None
    return variable.start


def _changes(entity: Used) -> bool:
    if not isinstance(entity, Variable) or entity.start is None:
        return False
    return not entity.type.const or ty.holds_mutable(entity.type)


def _is_inert(entity: Used, initialised: Variable) -> bool:
    own = entity is initialised or entity is _start(initialised).initialiser
    return own or (isinstance(entity, Variable) and entity.start is None)


def _is_address(variable: Variable) -> bool:
    value = variable.state.value if variable.state else None
    return value is not None and all(
        type(e) in _ADDRESS_PARTS
        and not (type(e) is tree.VarRef and type(e.variable.type) is ty.Reference)
        and not (type(e) is tree.Member and type(e.field.type) is ty.Reference)
        for e in walk.expressions(value)
    )


def _fold_late(unit: Unit, variable: Variable) -> None:
    """Every function now has its body, so one that is not constexpr may be run here too."""
    start, state = _start(variable), variable.state
    assert state is not None and state.scope is not None
    value = state.value
    if value is None or state.fault or start.value or start.first:
        return
    if _may_differ_between_copies(variable, value):
        return
    start.late = True
    start.value = constants.try_fold(state.scope, value, variable)
    start.late = bool(start.value and start.initialiser and _stores_something(start.value))
    if start.value is not None:
        start.initialiser = None
        unit.awaited += static_values.pointed_to(variable)


def _stores_something(folded: tree.Expr) -> bool:
    """A constructor that sets nothing keeps what an earlier initialiser has put there."""
    idle = (tree.Aggregate, tree.ArrayInit, tree.Uninitialized)
    parts = walk.expressions(folded)
    return not all(isinstance(e, idle) or initialize.is_empty(e.type) for e in parts)


def _reached(unit: Unit, roots: list[Used]) -> set[Used]:
    def needs(entity: Used) -> list[Used]:
        if isinstance(entity, Function):
            return [*unit.uses.get(entity.state, ())]
        start = entity.start
        others = (start.initialiser, start.first) if start else ()
        return [*static_values.pointed_to(entity), *[other for other in others if other]]

    return reached_from(roots, needs)
