"""Functions, constructors and destructors.

    Vec::Vec(float x) : x(x), y(0) {}

becomes, since a Vec may be copied and its constructor tells nobody where it is,

    static Vec Vec_Vec(float x) { Vec self; self.x = x; self.y = 0.0f; return self; }

Any other constructor takes `this` first, as a method does, and builds the object in place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Final, Literal

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import ends_in_jump
from cxx2cl.lower import initialisers, kernels, names, statements
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.inheritance import field_place, upward
from cxx2cl.lower.lifetimes import destructor_of
from cxx2cl.lower.types import is_pinned
from cxx2cl.lower.variables import located
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.support.record import record
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import (
    RECURSION_DEPTH,
    Attribute,
    Base,
    Class,
    Function,
    MemberInit,
    Variable,
)

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit

# What a C++ function may become: a kernel, a function to call, a constructor that returns, or one
# that leaves the object's vptrs to the constructor of a derived class.
Form = Literal["kernel", "helper", "maker", "base"]

_LARGEST_RETURNED: Final = 128  # bytes; a larger object is cheaper to build in place
_KERNEL_ATTRIBUTES: Final = ("reqd_", "work_group_size_hint", "vec_type_hint", "intel_reqd_")


@record
class Lowered:
    function: ir.Function
    callees: list[Lowered]
    errors: list[SourceError]
    idle: bool  # it does nothing


def declare(unit: Unit, function: Function, form: Form) -> tuple[Builder, Lowered]:
    """The function with no body yet, which is enough to call it."""
    b = Builder(unit, function, kernel=form == "kernel")
    b.stores_numbers = form != "base" and function.kind == "constructor"
    made = ir.Function(_name(function, form), function.loc, it.VOID, [], None)
    made.comment, made.kind = function.comment, _kind(function)
    result = function.type.result
    made.returns_reference = type(result) is st.Reference and not st.is_function(result.target)
    made.variadic = function.type.variadic and function.body is None
    with _noting_errors(b):
        if function.faults:
            raise function.faults[0]
        _signature(b, function, made, form)
        made.attributes = _attributes(b, function.attributes, form)
    for attribute in function.attributes:
        if attribute.name == RECURSION_DEPTH and isinstance(depth := attribute.args[0], tree.Expr):
            made.recursion_depth = int(tree.number_in(depth) or 0)
    return b, Lowered(made, b.callees, b.errors, idle=False)


def define(b: Builder, function: Function, lowered: Lowered) -> None:
    made, prologue = lowered.function, len(b.out)
    if function.body is None or b.errors:
        return
    with _noting_errors(b):
        made.body = ir.Block(function.body.loc, _body(b, function, function.body))
    if made.body is None:
        return
    if b.kernel and not b.errors:
        check = partial(kernels.check_pointers, b, function.params, made.body.body[prologue:])
        b.unit.checks.append((lowered, check))
    lowered.idle = not made.body.body and not b.errors
    if b.constructed is not None:
        _return_object(made, made.body.body, b.constructed)


@contextmanager
def _noting_errors(b: Builder) -> Iterator[None]:
    try:
        yield
    except FatalError:
        raise
    except SourceError as error:
        b.errors.append(error)


def may_return_object(constructor: Function) -> bool:
    decl, this = constructor.parent, constructor.this
    assert isinstance(decl, Class) and this is not None and isinstance(this.type, st.Pointer)
    small = decl.size <= _LARGEST_RETURNED and constructor.body is not None
    return small and decl.trivial_for_calls and this.type.target.space is None


def leaks_object(maker: ir.Function) -> bool:
    """Whether the object's address is formed, so that it matters where the object is built."""
    if maker.body is None:
        return True
    first = maker.body.body[0]
    assert isinstance(first, ir.Declare)
    for node in walk.walk(maker.body):
        place = effects.addressed_place(node)
        whole = place and places.root(place)
        if type(whole) is ir.Var and whole.variable is first.variable:
            return True
    return False


def _kind(function: Function) -> str:
    owner = function.parent
    if function.loc.site.file.system:
        return "library"
    if function.state.defaulted:
        return "implicit"
    if isinstance(owner, Class) and owner.closure:
        return "named lambda" if owner.name else "lambda"
    return "operator" if re.match(r"operator\W", function.name) else "named"


def _name(function: Function, form: Form) -> it.Name:
    name = names.function_name(function)
    if form == "kernel":
        return it.Name(function.kernel_name or function.name, [], name.display)
    if function.body is None:
        return it.Name(function.name, [], name.display)
    if function.kernel:
        name.base += "_body"
    if form == "base":
        name.base += "_as_base"
    return name


def _signature(b: Builder, function: Function, made: ir.Function, form: Form) -> None:
    loc, result = function.loc, function.type.result
    if form == "kernel":
        made.kernel, made.requested = True, function.requested
        for param in function.params:
            made.params += kernels.parameters(b, param)
            if b.unit.program.foreign_classes:
                from cxx2cl.lower.virtual_objects import number_parameter

                number_parameter(b, param)
        return
    if function.this is not None and form == "maker":
        assert isinstance(function.parent, Class)
        made.result = b.types.of(function.parent.type, loc)
        b.constructed = ir.Variable("self", made.result, loc, temporary=True)
        b.variables.expose(b.constructed)
        b.variables.alias(function.this, make.address(make.var(loc, b.constructed)))
    elif function.this is not None:
        made.method = True
        made.params.append(b.variables.add(function.this))
    if is_pinned(result):
        b.result = ir.Variable("result", b.types.pointer(result.bare, loc), loc, temporary=True)
        made.params.append(b.result)
    elif st.is_handle(st.non_reference(result)):
        raise SourceError(
            loc,
            "a function cannot return an image or a sampler in OpenCL",
            "pass it directly to the functions that use it",
        )
    elif function.kind not in ("constructor", "destructor"):
        made.result = b.types.of(result, loc)
    made.params += [_parameter(b, param) for param in function.params]
    for pointer in made.params if function.c_linkage and function.body is None else ():
        if type(t := pointer.type) is it.Pointer and t.space is None:  # as C reads it
            pointer.type = it.pointer_to(t.target, "private", t.const, t.volatile)


def _parameter(b: Builder, param: Variable) -> ir.Variable:
    if not is_pinned(param.type):
        return b.variables.add(param)
    made = b.types.variable(param)
    made.type = it.pointer_to(made.type, "private", made.const, made.volatile)
    made.const = made.volatile = False
    b.variables.add_indirect(param, made)
    return made


def _attributes(b: Builder, attributes: list[Attribute], form: Form) -> list[ir.Attribute]:
    assert b.function is not None
    loc = b.function.loc

    def argument(arg: tree.Expr | st.Type) -> ir.Expr | it.Type:
        return (
            b.types.of(arg, loc) if isinstance(arg, st.Type) else b.unit.constants.expression(arg)
        )

    return [
        ir.Attribute(attribute.name, [argument(arg) for arg in attribute.args])
        for attribute in attributes
        if attribute.name != RECURSION_DEPTH
        if form == "kernel" or not attribute.name.startswith(_KERNEL_ATTRIBUTES)
    ]


def _body(b: Builder, function: Function, body: tree.Block) -> list[ir.Stmt]:
    if function.kind in ("constructor", "destructor"):
        assert function.this is not None and isinstance(function.parent, Class)
        this = b.variables.find(function.loc, function.this)
        assert this is not None
        for init in function.inits:
            if b.stores_numbers or not init.numbers:
                _initialise_member(b, make.deref(this), init)
        if function.kind == "destructor":
            _destroy_members_last(b, make.deref(this), function.parent)
    inner = statements.scope(b, body)
    b.out += inner.body
    if not ends_in_jump(b.out):
        b.lifetimes.unwind(body.loc, 0)
    if b.result is not None and b.out and type(b.out[-1]) is ir.Return:
        b.out.pop()
    if function.kind == "destructor" and function.inits and b.unit.may_dispatch(b.callees):
        assert this is not None
        b.out[:0], _ = b.apart(lambda: _initialise_member(b, make.deref(this), function.inits[0]))
    return b.out


def _initialise_member(b: Builder, owner: ir.Expr, init: MemberInit) -> None:
    owner = located(owner, init.value.loc)
    b.lifetimes.begin(init.value)
    if init.target is None:
        initialisers.initialise_base(b, owner, init.value)
    elif isinstance(init.target, Base):
        initialisers.initialise_part(b, owner, init.target, init.value)
    else:
        for field in init.target[:-1]:
            owner = field_place(b, owner, field)
        initialisers.initialise_part(b, owner, init.target[-1], init.value)
    b.lifetimes.end()


def _destroy_members_last(b: Builder, owner: ir.Expr, decl: Class) -> None:
    if decl.key == "union":
        return
    for base in decl.bases:
        b.lifetimes.track(upward(b, owner, base), base.decl.type)
    for field in decl.fields:
        anonymous_union = not field.name and getattr(st.class_of(field.type), "key", "") == "union"
        if destructor_of(field.type) and not anonymous_union:
            b.lifetimes.track(field_place(b, owner, field), field.type)


def _return_object(made: ir.Function, body: list[ir.Stmt], constructed: ir.Variable) -> None:
    if not ends_in_jump(body):
        body.append(ir.Return(made.loc, make.var(made.loc, constructed)))
    body.insert(0, ir.Declare(made.loc, constructed))
