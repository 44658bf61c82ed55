"""`long long` and `long double` in OpenCL C, which reserves them. Clang gives each 128 bits.

Both are refused. A literal such as `1ULL` is common, though, so it is taken to have 64 bits
wherever no result can tell: the low half of a sum or a product needs only the low halves.
"""

from __future__ import annotations

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.tree import Expr

_WIDE = (ty.LONGLONG, ty.ULONGLONG)
_MODULAR = ("+", "-", "*", "&", "|", "^", "<<")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_WAY_OUT = "write 'long', and L or UL for LL or ULL; mul_hi gives the high half of a product"

Range = tuple[int, int]


def check_written(t: ty.Type, loc: Location) -> None:
    if t.bare in _WIDE:
        raise SourceError(loc, "OpenCL C reserves 'long long' for 128 bits", _WAY_OUT)
    if t.bare is ty.LONGDOUBLE:
        raise SourceError(loc, "OpenCL C reserves 'long double' for 128 bits", "use double")


def check_operation(op: str, left: Expr, right: Expr) -> None:
    """Refuse an operation that would see the high half of an operand."""
    for e, other in ((left, right), (right, left)):
        if isinstance(e, tree.Convert):
            check_conversion(e.operand, e.type)
        if op not in _MODULAR and not (op in _COMPARISONS and _compares_alike(e, other)):
            require_narrow(e)
    if op in ("<<", ">>") and left.type in _WIDE and (tree.number_in(right) or 0) >= 64:
        raise _too_wide(left.loc)


def _compares_alike(e: Expr, other: Expr) -> bool:
    """A negative number that is made unsigned exceeds a small one at either width."""
    if e.type not in _WIDE or not isinstance(e, tree.Convert) or _range(e.operand) is None:
        return False
    small = _range(other)
    return small is not None and small[1] < 1 << 63


def check_conversion(e: Expr, t: ty.Type) -> None:
    if isinstance(t, ty.Scalar) and t.kind in ("float", "bool"):
        require_narrow(e)


def check_measured(t: ty.Type, loc: Location) -> None:
    if t.bare in _WIDE:
        raise _too_wide(loc)


def require_narrow(e: Expr) -> None:
    if e.type in _WIDE and _range(e) is None:
        raise _too_wide(e.loc)


def _too_wide(loc: Location) -> SourceError:
    message = "in OpenCL C this is a 'long long', which has 128 bits and is not supported"
    return SourceError(loc, message, _WAY_OUT)


def _whole(t: ty.Type) -> Range:
    t = t.decl.underlying if isinstance(t, ty.EnumType) else t
    assert isinstance(t, ty.Scalar)
    bits = 8 * t.size - t.signed
    return -(1 << bits) if t.signed else 0, (1 << bits) - 1


def _range(e: Expr) -> Range | None:
    """The values that `e` can have, or None if one of them may need more than 64 bits."""
    if isinstance(e, tree.Literal):
        return int(e.value), int(e.value)
    if e.type not in _WIDE:
        return _whole(e.type)
    found = _unwrapped(e)
    low, high = _whole(e.type)
    return found if found and low <= found[0] and found[1] <= high else None


def _unwrapped(e: Expr) -> Range | None:
    if isinstance(e, tree.Convert):
        return _range(e.operand)
    if isinstance(e, tree.Comma):
        return _range(e.right)
    if isinstance(e, tree.Unary) and (a := _range(e.operand)):
        return {"+": a, "-": (-a[1], -a[0]), "~": (~a[1], ~a[0])}[e.op]
    if isinstance(e, tree.Conditional) and (a := _range(e.then)) and (b := _range(e.otherwise)):
        return min(a[0], b[0]), max(a[1], b[1])
    if not isinstance(e, tree.Binary):
        return None
    a, b = _range(e.left), _range(e.right)
    if e.op == "&" and (masks := [r[1] for r in (a, b) if r and r[0] >= 0]):
        return 0, min(masks)
    if a is None or b is None:
        return None
    if e.op == "<<":  # a count is taken to be below 64, as C asks of a 64-bit type
        counts = max(b[0], 0), min(b[1], 63)
        ends = [value << count for value in a for count in counts if count >= 0]
    elif e.op in ("+", "-", "*"):
        ends = [{"+": x + y, "-": x - y, "*": x * y}[e.op] for x in a for y in b]
    elif e.op == ">>" and b[0] == b[1] and 0 <= b[0] < 64:
        ends = [value >> b[0] for value in a]
    else:
        return _whole(e.type)  # no other operator makes a value longer
    return (min(ends), max(ends)) if ends else None
