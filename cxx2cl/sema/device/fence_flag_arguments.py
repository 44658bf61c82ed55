"""Memory fence flags as template arguments: `sync<CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE>()`.

Their values are the driver's. But each flag is a bit of its own, so two sets of them are equal only
if they hold the same flags, and none is zero. No other comparison can be decided here.
"""

from __future__ import annotations

from functools import reduce

from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.sema import places
from cxx2cl.sema.state import FenceFlags, Scope
from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import argument_name
from cxx2cl.typed.entities import Value
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Scalar, Type


def argument(scope: Scope, folded: Expr, t: Type) -> Value | None:
    """A folded constant as an argument, if it is a set of flags."""
    flags = _flags(folded)
    if not flags:
        return None
    unit, name = scope.unit, " | ".join(sorted(flags))
    entity = unit.fence_flags.setdefault(name, FenceFlags(name, NOWHERE, None, sorted(flags)))
    return unit.value(t, entity)


def _flags(e: Expr) -> set[str] | None:
    if not (isinstance(e.type, Scalar) and e.type.kind == "int" and e.type.size >= 4):
        return None
    if isinstance(e, tree.Symbol):
        return {e.name} if e.name.endswith("_MEM_FENCE") and e.default is None else None
    if isinstance(e, tree.Convert):
        return _flags(e.operand)
    if isinstance(e, tree.Binary) and e.op == "|":
        left, right = _flags(e.left), _flags(e.right)
        return None if left is None or right is None else left | right
    return set() if tree.number_in(e) == 0 else None


def expression(given: FenceFlags, t: Type, loc: Location) -> Expr:
    own = ty.type_named(CONSTANTS[given.flags[0]][0])
    flags: list[Expr] = [tree.Symbol(loc, own, PRVALUE, name) for name in given.flags]
    return places.convert(reduce(lambda a, b: tree.Binary(loc, own, PRVALUE, "|", a, b), flags), t)


def keep_apart(scope: Scope, param: nodes.TemplateParam, given: Value, loc: Location) -> None:
    """Refuse to give one parameter both flags and a number that may equal them."""
    if not given.value:
        return
    first = scope.unit.first_values.setdefault(param, given)
    if isinstance(first.value, FenceFlags) != isinstance(given.value, FenceFlags):
        raise FatalError(
            loc,
            f"only the driver knows whether {argument_name(first)} and {argument_name(given)} are"
            " the same template argument",
            "write both as CLK_*_MEM_FENCE flags, or use a template of its own for the flags",
        )
