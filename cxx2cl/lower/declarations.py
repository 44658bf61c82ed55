"""Local variables.

    const int count = factorial(4);       // a constexpr function
    const Guard guard(log);

become

    const int count = 24;
    Guard guard;                  // not const: its constructor and destructor write to it
    Guard_Guard(&guard, log);
"""

from __future__ import annotations

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import initialisers, references
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.lifetimes import Cleanup, destructor_of
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Variable
from cxx2cl.typed.walk import contains, mentions


def declare(b: Builder, s: tree.Declare) -> None:
    variable = s.variable
    if variable.constant is not None and st.is_code(variable.type):
        return  # each use is that of a constant
    if variable.type.space == "local":
        _local_memory(b, variable, s.value)
        return
    b.lifetimes.begin(s)
    if st.is_handle(st.non_reference(variable.type)):
        _handle(b, variable, s.value)
    elif type(variable.type) is st.Reference:
        _reference(b, variable, s.value)
    else:
        place = _object(b, variable, s.value)
        b.lifetimes.end()
        b.lifetimes.track(place, variable.type, variable)
        return
    b.lifetimes.end()


def _reference(b: Builder, variable: Variable, value: tree.Expr) -> None:
    bound = value
    while type(bound) is tree.Reinterpret and bound.type.bare is bound.object.type.bare:
        bound = bound.object
    plain = not value.type.volatile
    if type(bound) is tree.Materialize and plain and not mentions(bound, variable):
        # A temporary that has this one name is simply the variable.
        place = b.place(bound)
        assert isinstance(place, ir.Var)
        place.variable.name, place.variable.temporary = variable.name, False
        b.variables.alias(variable, place)
        return
    made = b.variables.add(variable)
    pointer = make.convert(references.bind(b, value), made.type)
    b.out.append(ir.Declare(variable.loc, made, pointer))


def _object(b: Builder, variable: Variable, value: tree.Expr) -> ir.Expr:
    if variable.nrvo and b.result is not None:
        b.variables.add_indirect(variable, b.result)
        place = make.deref(make.var(variable.loc, b.result))
        b.initialise(place, value)
        return place
    if variable.constant is not None and contains(value, tree.Call):
        value = variable.constant  # the call may be one that only the compiler can run
    made = b.variables.add(variable)
    if destructor_of(variable.type):
        made.const = False
        b.variables.expose(made)
    mark = len(b.out)
    whole = type(made.type) in (it.Struct, it.Array)
    initialisers.declare(b, made, value, in_place=whole and mentions(value, variable))
    if not whole and len(b.out) > mark + 1 and mentions(value, variable):
        _declare_first(b, mark, made)
    return make.var(variable.loc, made)


def _declare_first(b: Builder, mark: int, variable: ir.Variable) -> None:
    """The statements that work out the initialiser of `variable` already use it."""
    declaration = b.out.pop()
    assert isinstance(declaration, ir.Declare) and declaration.init is not None
    b.evaluate(make.assign(make.var(variable.loc, variable), declaration.init))
    variable.const = False
    b.out.insert(mark, ir.Declare(declaration.loc, variable))


def _handle(b: Builder, variable: Variable, value: tree.Expr) -> None:
    """A sampler's variable needs a constant. Any other is one more name for a parameter."""
    handle = b.read(value)
    if type(handle) is ir.Var:
        b.variables.alias(variable, handle)
        return
    if any(type(node) is ir.Call for node in walk.walk(handle)) or type(handle) is not ir.Cast:
        raise SourceError(
            value.loc,
            "an image or a sampler cannot be chosen at run time in OpenCL",
            "branch around the calls that use it",
        )
    made = b.variables.add(variable)
    b.out.append(ir.Declare(variable.loc, made, handle))


def _local_memory(b: Builder, variable: Variable, value: tree.Expr) -> None:
    """A constructor is lowered in two forms, which share its variable. A kernel has its own."""
    made = b.types.variable(variable)
    if not b.kernel:
        made = b.unit.local_memory.setdefault(variable, made)
    b.variables.alias(variable, make.var(variable.loc, made))
    b.out.append(ir.Declare(variable.loc, made))
    loc, place = variable.loc, make.var(variable.loc, made)
    made.const = made.const and type(value) is tree.Uninitialized and not destructor_of(value.type)
    construct, _ = b.apart(lambda: b.lifetimes.initialise(place, value))
    destroy: list[ir.Stmt] = []
    if destructor := destructor_of(variable.type):
        cleanup = Cleanup(place, destructor, None, None)
        destroy, _ = b.apart(lambda: b.lifetimes.destroy(loc, cleanup))
    if construct or destroy:
        b.out.append(ir.Lifetime(loc, made, ir.Block(loc, construct), ir.Block(loc, destroy)))
