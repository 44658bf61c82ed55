"""OpenCL's predeclared types, constants and functions, made on first use."""

from __future__ import annotations

from functools import cache

from cxx2cl.dialect.driver_flags import SINGLE_CONSTANTS
from cxx2cl.opencl import builtins as table
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.spaces import Space
from cxx2cl.opencl.typenames import IMAGE_TYPES, TYPE_NAMES
from cxx2cl.sema import constants, places
from cxx2cl.sema.expressions import arithmetic, calls, expressions, members, type_queries
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import overload
from cxx2cl.sema.state import BuiltinConstant, BuiltinName, FunctionState, Scope, Signature
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted, type_name
from cxx2cl.typed.entities import Alias, Entity, Function
from cxx2cl.typed.floats import round_float
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Pointer, Scalar, Type, Vector

_SPELLED = ("size_t", "ptrdiff_t", "intptr_t", "uintptr_t")
_SPACE_QUERIES: dict[str, Space] = {
    "to_global": "global",
    "to_local": "local",
    "to_private": "private",
}


def _predeclared(scope: Scope, name: str) -> list[Entity]:
    unit = scope.unit
    found = unit.predeclared.get(name)
    if found is None:
        found = unit.predeclared[name] = []
        if name in unit.options.kept_macros or name in CONSTANTS or name == "__null":
            found.append(BuiltinConstant(name, NOWHERE, None))
        elif name in TYPE_NAMES:
            found.append(
                Alias(name, NOWHERE, None, ty.type_named(name), name if name in _SPELLED else None)
            )
        elif name in type_queries.TYPE_TEMPLATES:
            found.append(type_queries.type_template(unit.top, name))
        elif table.is_builtin(name):
            found.append(BuiltinName(name, NOWHERE, None))
    return found


def with_builtins(scope: Scope, name: str, found: list[Entity]) -> list[Entity]:
    """What a name means at program scope. The user's functions overload the built-in ones."""
    if found and not lookup.is_function(found[0]):
        return found
    predeclared = _predeclared(scope, name)
    if not found:
        return predeclared
    more = [e for e in predeclared if isinstance(e, BuiltinName) and e not in found]
    return [*found, *more] if more else found


def function_named(scope: Scope, name: str) -> BuiltinName | None:
    return next((e for e in _predeclared(scope, name) if isinstance(e, BuiltinName)), None)


def constant(scope: Scope, name: str, loc: Location) -> Expr:
    kept = scope.unit.options.kept_macros.get(name)
    if kept is not None:
        return tree.Symbol(loc, ty.INT, PRVALUE, name, kept)
    if name == "__null":
        return tree.Zero(loc, ty.NULLPTR, PRVALUE)
    written, value = CONSTANTS[name]
    t = ty.type_named(written)
    if t is ty.DOUBLE and name.startswith("M_") and is_single(scope, loc):
        return constant(scope, f"{name}_F", loc)
    if value is None:
        return tree.Symbol(loc, t, PRVALUE, name)
    if isinstance(t, Scalar) and t.kind == "float":
        value = round_float(value, t.size)
    return tree.Literal(loc, t, PRVALUE, value, name)


def is_single(scope: Scope, loc: Location) -> bool:
    """Whether a floating literal with no suffix is a float. The standard headers keep theirs."""
    return SINGLE_CONSTANTS in scope.unit.options.driver_options and not loc.file.bundled


def _parameter(param: table.Param) -> Type:
    t = (
        ty.opaque(param.type, param.access)
        if param.type in IMAGE_TYPES
        else ty.type_named(param.type)
    )
    return ty.pointer_to(ty.qualified(t, param.const, param.volatile)) if param.pointer else t


@cache
def _function(name: str, signature: table.Signature) -> Function:
    params = tuple([_parameter(param) for param in signature.params])
    t = ty.function_type(ty.type_named(signature.result), params, signature.variadic)
    state = FunctionState(defaults=[None] * len(params), builtin=True)
    return Function(name, NOWHERE, None, t, "function", state)


def candidates(scope: Scope, entity: BuiltinName, args: list[Expr]) -> list[Function]:
    """The overloads worth ranking: vectors never convert, and half is only for half."""
    signatures = table.overloads(entity.name)
    spelled = [type_name(arg.type.bare) if arg.type.builtin else "" for arg in args]
    for signature in signatures:
        if signature.params and spelled and signature.params[0].type != spelled[0]:
            continue
        if [None if p.pointer else p.type for p in signature.params] == spelled:  # nothing beats it
            return [_function(entity.name, signature)]
    found = [s for s in signatures if len(s.params) == len(args) or s.variadic] or signatures
    for index, arg in enumerate(args):
        t = arg.type
        if isinstance(t, Vector):
            name = f"{t.element.c_name}{t.lanes}"
            found = [
                s for s in found if index >= len(s.params) or s.params[index].type == name
            ] or found
    if not any(getattr(arg.type, "element", arg.type).bare is ty.HALF for arg in args):
        found = [
            s
            for s in found
            if not any(p.type.startswith("half") and not p.pointer for p in s.params)
        ] or found
    return [_function(entity.name, signature) for signature in found]


def call(scope: Scope, loc: Location, entity: BuiltinName, args: list[Expr]) -> Expr:
    """A call that only built-ins can answer. Most of a kernel's calls are, so they are memoised."""
    types = [places.decayed_type(arg.type) for arg in args]
    key = (entity, scope.unit.mode.sfinae, tuple(types))
    function = scope.unit.chosen_builtins.get(key)
    if function is None:
        function = _choose(scope, loc, entity, args)
        # Whether an argument is a literal, or where it is, may have had a say otherwise.
        pairs = zip(types, function.type.params, strict=False)
        sole = len(table.overloads(entity.name)) == 1 and all(map(ty.is_arithmetic, types))
        if all(
            a is p or (sole and ty.is_arithmetic(p)) or (isinstance(a, Pointer) and a.target.space)
            for a, p in pairs
        ):
            scope.unit.chosen_builtins[key] = function
    return finish(scope, loc, function, args)


def _choose(scope: Scope, loc: Location, entity: BuiltinName, args: list[Expr]) -> Function:
    resolution = overload.Resolution(scope, loc, args)
    resolution.add(entity)
    finalists = resolution.finalists()
    if len(finalists) != 1 and (plain := [_as_device_type(arg) for arg in args]) != args:
        return _choose(scope, loc, entity, plain)
    singles = [_as_float(arg) for arg in args]
    if len(finalists) != 1 and singles != args and not scope.unit.mode.sfinae:
        # A device with no double takes `fmax(x, 0.0)`, because there the literal is a float.
        function = _choose(scope, loc, entity, singles)
        scope.unit.warn(
            "double-literal", loc, f"a double literal is passed to '{entity.name}' as a float"
        )
        return function
    chosen = resolution.best(f"the call to '{entity.name}'").function
    assert chosen is not None
    return chosen


def _as_device_type(e: Expr) -> Expr:
    """`signed char`, `long long` and `long double`, and pointers to them, as OpenCL's types."""
    t = places.decayed_type(e.type)
    scalar = t.target if isinstance(t, Pointer) else t
    if (
        not (isinstance(scalar, Scalar) and ty.is_arithmetic(scalar))
        or scalar.name == scalar.c_name
    ):
        return e
    plain: Type = ty.SCALARS[scalar.c_name]
    plain = ty.pointer_to(ty.qualified_like(plain, scalar)) if isinstance(t, Pointer) else plain
    return places.convert(places.value(e), plain)


def _as_float(e: Expr) -> Expr:
    literal = isinstance(e.operand if isinstance(e, tree.Unary) else e, tree.Literal)
    return places.convert(e, ty.FLOAT) if literal and e.type in (ty.DOUBLE, ty.LONGDOUBLE) else e


def finish(scope: Scope, loc: Location, function: Function, args: list[Expr]) -> Expr:
    # The preprocessor supplies what 1.2 drivers lack, such as cxx2cl_work_group_reduce_add.
    for supplied in scope.unit.top.names.get(f"cxx2cl_{function.name}", ()):
        if isinstance(supplied, Function) and supplied.type is function.type:
            return calls.finish(scope, loc, supplied, None, args, None)
    converted = []
    for arg, t in zip(args, function.type.params, strict=False):
        if isinstance(t, Pointer) and isinstance(source := places.decayed_type(arg.type), Pointer):
            arg = _as_device_type(arg)
            t = ty.pointer_to(ty.qualified(t.target, space=source.target.space))
        converted.append(initialize.copy(scope, arg, t))
    for arg in args[len(converted) :]:
        if isinstance(arg.type, ty.ClassType):
            raise SourceError(arg.loc, f"'{function.name}' cannot take {quoted(arg.type)}")
        e = places.value(expressions.settled(scope, arg))
        t = e.type
        converted.append(
            places.convert(e, t.decl.underlying)
            if isinstance(t, ty.EnumType)
            else arithmetic.promote(scope, e)
        )
    return tree.BuiltinCall(loc, function.type.result, PRVALUE, function.name, converted)


def restates(home: Scope, name: str, signature: Signature) -> bool:
    """Whether a declaration at program scope only repeats a built-in's."""
    if home.parent is not None or not table.is_builtin(name):
        return False
    return bool(of_type(name, signature.type))


def of_type(name: str, t: Type) -> list[Function]:
    """The built-in that has exactly this type, if there is one."""
    return [f for s in table.overloads(name) if (f := _function(name, s)).type is t][:1]


def compiler_call(scope: Scope, loc: Location, name: str, args: list[Expr]) -> Expr | None:
    """The functions that have no fixed signature."""
    if name.startswith("__builtin_"):
        from cxx2cl.sema.device import gnu_builtins  # few programs call one

        return gnu_builtins.call(scope, loc, name, args)
    if name in _SPACE_QUERIES and len(args) == 1:
        pointer = places.value(expressions.settled(scope, args[0]))
        if not isinstance(pointer.type, Pointer):
            raise SourceError(loc, f"'{name}' takes a pointer, not {quoted(pointer.type)}")
        target = ty.qualified(ty.without_space(pointer.type.target), space=_SPACE_QUERIES[name])
        return tree.BuiltinCall(loc, ty.pointer_to(target), PRVALUE, name, [pointer])
    if name == "get_fence" and len(args) == 1:  # fencing both spaces is always enough
        both = [constant(scope, f"CLK_{space}_MEM_FENCE", loc) for space in ("GLOBAL", "LOCAL")]
        fence = initialize.copy(scope, arithmetic.binary(scope, loc, "|", *both), ty.UINT)
        return members.after_evaluating(expressions.settled(scope, args[0]), fence)
    if name == table.SIZE_TEST and len(args) == 2 and loc.file.system:
        limit = places.literal(
            loc, ty.INT, constants.integer(scope, places.value(args[1]), "the limit")
        )
        return tree.BuiltinCall(loc, ty.BOOL, PRVALUE, name, [places.value(args[0]), limit])
    if name == "__cxx2cl_fail" and len(args) == 1 and isinstance(args[0], tree.String):
        return tree.BuiltinCall(loc, ty.VOID, PRVALUE, name, [], args[0].value)
    return None
