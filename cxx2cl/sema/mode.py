"""The circumstances in which code is checked. Only a `with` block changes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed.entities import Entity, Function, TemplateArgument, Variable

if TYPE_CHECKING:
    from cxx2cl.sema.unit import Unit

Uses = dict[Function | Variable, Location]
Deferred = list[Callable[[], None]]


@record
class Frame:
    """One step in the chain of instantiations."""

    loc: Location
    entity: Entity
    args: tuple[TemplateArgument, ...] | None
    outer: Frame | None
    depth: int


@record
class Mode:
    """A `with` block makes this the unit's mode, and then puts the outer one back."""

    unit: Final[Unit]
    outer: Final[Mode | None]
    used: Final[Uses]  # collects what the function being checked needs a definition of
    trace: Final[Frame | None] = None
    sfinae: Final[bool] = False  # an error only removes a candidate: [temp.deduct]
    unevaluated: Final[bool] = False  # nothing named here is odr-used: [basic.def.odr]
    privileged: Final[bool] = False  # in a member's or friend's declaration outside its class
    ranking: Final[bool] = False  # a brace list is only being tried against a parameter
    destination: Final[Space | None] = "private"  # of the object being constructed
    # Collects the checks that wait until the outermost class is complete: [class.mem].
    deferred: Final[Deferred | None] = None
    as_base: Final[bool] = False  # the object being constructed is a base, so may be abstract

    def __enter__(self) -> None:
        self.unit.mode = self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        assert self.outer is not None
        self.unit.mode = self.outer
