"""The circumstances in which code is checked. `Unit.entering` is the only way to change them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed.entities import Entity, Function, TemplateArgument, Variable

Uses = dict[Function | Variable, Location]


@record
class Frame:
    """One step in the chain of instantiations."""

    loc: Location
    entity: Entity
    args: tuple[TemplateArgument, ...] | None
    outer: Frame | None
    depth: int


class Mode(NamedTuple):
    used: Uses  # collects what the function being checked needs a definition of
    trace: Frame | None = None
    sfinae: bool = False  # an error only removes a candidate: [temp.deduct]
    unevaluated: bool = False  # nothing named here is odr-used: [basic.def.odr]
    privileged: bool = False  # in a member's or friend's declaration outside its class
    ranking: bool = False  # a brace list is only being tried against a parameter
    destination: Space | None = "private"  # of the object being constructed
    # Collects the checks that wait until the outermost class is complete: [class.mem].
    deferred: list[Callable[[], None]] | None = None


if TYPE_CHECKING:

    class Changes(TypedDict, total=False):
        """Mode's fields, as keyword arguments."""

        used: Uses
        trace: Frame | None
        sfinae: bool
        unevaluated: bool
        privileged: bool
        ranking: bool
        destination: Space | None
        deferred: list[Callable[[], None]] | None
