"""Implicit conversion sequences as data, and which of two is better: [over.ics.rank]."""

from __future__ import annotations

from typing import Final

from cxx2cl.support.record import record
from cxx2cl.typed.entities import Function
from cxx2cl.typed.types import Type

EXACT: Final = 0
PROMOTION: Final = 1
CONVERSION: Final = 2
SPLAT: Final = 3
UNSURE: Final = 4  # into a written space that inference must confirm, or from constant to non-const
USER: Final = 5
ELLIPSIS: Final = 6
LENIENT: Final = 7  # C allows it and C++ does not

TO_VOID: Final = 1000  # farther than any base


@record
class Conversion:
    rank: int
    target: Type | None = None  # what a pointer or reference result points to
    distance: int = 0  # from derived to base
    to_bool: bool = False
    added: int = 0  # qualifiers that a pointer gains, or elements that an array has to spare
    binds: str | None = None  # `&` or `&&`; None for a value, or a method with no ref-qualifier
    written_space: bool = False  # the parameter names the argument's space
    function: Function | None = None  # a user conversion; None if that is ambiguous
    after: Conversion | None = None
    listed: bool = False  # to std::initializer_list
    excuse: str | None = None  # the warning for a lenient one


def compare(a: Conversion, b: Conversion) -> int:
    """Positive if `a` is better, negative if `b` is."""
    if a.listed != b.listed:
        return a.listed - b.listed
    if a.rank != b.rank:
        return b.rank - a.rank
    if a.rank == USER:
        if a.function is not b.function or a.after is None or b.after is None:
            return 0
        # Two aggregates have no function to tell them apart, so their types must agree.
        x, y = a.after.target, b.after.target
        alike = a.function is not None or (x is not None and y is not None and x.bare is y.bare)
        return compare(a.after, b.after) if alike else 0
    if a.to_bool != b.to_bool or a.distance != b.distance:
        return (b.to_bool - a.to_bool) or (b.distance - a.distance)
    if a.added != b.added:
        return b.added - a.added
    if a.binds and b.binds and a.binds != b.binds:
        return 1 if a.binds == "&&" else -1
    if a.target and b.target and a.target.bare is b.target.bare:
        fewer, more = covers(b.target, a.target), covers(a.target, b.target)
        return fewer - more
    return 0


def covers(to: Type, source: Type) -> bool:
    """Whether `to` has every cv-qualifier of `source`."""
    return (to.const or to.space == "constant") >= source.const and to.volatile >= source.volatile
