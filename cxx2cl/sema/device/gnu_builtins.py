"""Calls of the `__builtin_` functions of GCC and Clang."""

from __future__ import annotations

from cxx2cl.dialect import builtins as table
from cxx2cl.sema import places
from cxx2cl.sema.device import builtins, failures
from cxx2cl.sema.expressions import arithmetic, expressions, members
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.tree import Expr


def call(scope: Scope, loc: Location, written: str, args: list[Expr]) -> Expr:
    name = written.removeprefix(table.PREFIX)
    if not table.is_supported(written):
        way_out = "use OpenCL's built-ins or the standard headers; __has_builtin tells which exist"
        raise scope.unit.unsupported(loc, f"'{written}' is not supported", way_out)
    args = [expressions.settled(scope, arg) for arg in args]
    if name in table.HARMLESS:
        return places.convert(places.literal(loc, ty.INT, 0), ty.VOID)
    if found := table.split(name):
        return _as_opencl(scope, loc, *found, args)
    if name in ("abort", "trap") and not args:
        return failures.stop(loc, f"{written} was called")
    if name == "addressof" and len(args) == 1:
        return arithmetic.unary(scope, loc, "&", args[0])
    if name == "expect" and len(args) == 2:
        return members.after_evaluating(args[1], initialize.copy(scope, args[0], ty.LONG))
    if name in ("inff", "huge_valf") and not args:
        return builtins.constant(scope, "INFINITY", loc)
    if name == "nanf" and len(args) == 1:
        if not (isinstance(args[0], tree.String) and args[0].value in (b"", b"0")):
            raise SourceError(loc, "a NaN's payload is not supported here", "use nan(payload)")
        return builtins.constant(scope, "NAN", loc)
    raise SourceError(loc, f"'{written}' does not take these arguments")


def _as_opencl(scope: Scope, loc: Location, name: str, suffix: str, args: list[Expr]) -> Expr:
    t: ty.Type = ty.FLOAT if suffix == "f" else ty.DOUBLE
    if name in table.COUNTS:
        t = ty.ULONG if suffix else ty.UINT
    elif name in table.TESTS and all(arg.type.bare is ty.FLOAT for arg in args):
        t = ty.FLOAT  # a subnormal float is a normal double
    entity = builtins.function_named(scope, name)
    assert entity is not None
    made = builtins.call(scope, loc, entity, [initialize.copy(scope, arg, t) for arg in args])
    return places.convert(made, ty.INT) if name in table.COUNTS else made
