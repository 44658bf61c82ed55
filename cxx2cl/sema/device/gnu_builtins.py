"""Calls of the `__builtin_` functions of GCC and Clang."""

from __future__ import annotations

from cxx2cl.dialect import builtins as table
from cxx2cl.sema import constants, places
from cxx2cl.sema.device import builtins, failures
from cxx2cl.sema.expressions import arithmetic, expressions, members
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.tree import Expr

_FLOATING = {"": ty.DOUBLE, "f": ty.FLOAT, "l": ty.LONGDOUBLE}
# How many of the arguments are floating, where some are not.
_FLOATS = {**dict.fromkeys(("frexp", "ldexp", "modf", "scalbn", "powi"), 1), "remquo": 2}


def call(scope: Scope, loc: Location, written: str, args: list[Expr]) -> Expr:
    name = written.removeprefix(table.PREFIX)
    if not table.is_supported(written):
        way_out = "use OpenCL's built-ins or the standard headers; __has_builtin tells which exist"
        raise scope.unit.unsupported(loc, f"'{written}' is not supported", way_out)
    args = [expressions.settled(scope, arg) for arg in args]
    if name in table.HARMLESS:
        return places.convert(places.literal(loc, ty.INT, 0), ty.VOID)
    if found := table.split(name):
        if found[0] in table.CONSTANTS:
            return _constant(scope, loc, *found, args)
        return _as_opencl(scope, loc, *found, args)
    if name in ("abort", "trap") and not args:
        return failures.stop(loc, f"{written} was called")
    if name == "addressof" and len(args) == 1:
        return arithmetic.unary(scope, loc, "&", args[0])
    if (name, len(args)) in (("expect", 2), ("expect_with_probability", 3)):
        return members.after_evaluating(args[1], initialize.copy(scope, args[0], ty.LONG))
    if name == "constant_p" and len(args) == 1:  # like GCC at -O0, it knows only what folds
        known = constants.try_fold(scope, places.value(args[0])) is not None
        return places.literal(loc, ty.INT, int(known))
    if name == "prefetch" and args:
        return places.convert(places.value(args[0]), ty.VOID)
    if name == "assume_aligned" and len(args) in (2, 3):
        pointer = initialize.copy(scope, args[0], ty.pointer_to(ty.qualified(ty.VOID, const=True)))
        return places.convert(pointer, ty.pointer_to(ty.VOID))
    raise SourceError(loc, f"'{written}' does not take these arguments")


def _constant(scope: Scope, loc: Location, name: str, suffix: str, args: list[Expr]) -> Expr:
    if len(args) != (name == "nan"):
        raise SourceError(loc, f"'{table.PREFIX}{name}{suffix}' does not take these arguments")
    if args and not (isinstance(args[0], tree.String) and args[0].value in (b"", b"0")):
        raise SourceError(loc, "a NaN's payload is not supported here", "use nan(payload)")
    made = builtins.constant(scope, table.CONSTANTS[name], loc)
    return initialize.copy(scope, made, _FLOATING[suffix])


def _as_opencl(scope: Scope, loc: Location, name: str, suffix: str, args: list[Expr]) -> Expr:
    t: ty.Type = ty.FLOAT if suffix == "f" else ty.DOUBLE
    if name in table.COUNTS:
        t = ty.ULONG if suffix else ty.UINT
    elif name in table.TESTS and all(arg.type.bare is ty.FLOAT for arg in args):
        t = ty.FLOAT  # a subnormal float is a normal double
    entity = builtins.function_named(scope, (table.RENAMED | table.ROUNDING).get(name, name))
    assert entity is not None
    converted = [initialize.copy(scope, arg, t) for arg in args[: _FLOATS.get(name, len(args))]]
    made = builtins.call(scope, loc, entity, converted + args[len(converted) :])
    if name in table.ROUNDING:
        return places.convert(made, ty.LONGLONG if name.startswith("ll") else ty.LONG)
    if suffix == "l" and made.type is ty.DOUBLE:
        return places.convert(made, ty.LONGDOUBLE)
    return places.convert(made, ty.INT) if name in table.COUNTS else made
