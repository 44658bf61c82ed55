"""Which of a call's arguments belongs to which parameter."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyopencl as cl

from cxx2cl.host.packing import PROBLEMS, matched
from cxx2cl.host.setters import Setter, Spelled, Use, setter_for
from cxx2cl.host.signatures import Signature, Slot


class Binding:
    """A parameter takes one argument, or else one for each of the C parameters that it became."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.width = 0  # the user's C parameters
        self._setters: list[Setter] = []
        for slot in _leaves(signature.slots):
            self._setters.append(setter_for(slot, self.width))
            self.width += slot.width
        unpacks = any(slot.kind == "unpacked" for slot in signature.slots)
        self._usual_count = None if unpacks else len(self._setters)

    def set(self, kernel: cl.Kernel, args: Sequence[Any]) -> list[Use]:
        if len(args) != self._usual_count:
            args = self._regrouped(args)
        uses = []
        position = 0
        try:
            for setter in self._setters:
                if use := setter.set(kernel, args[position]):
                    uses.append(use)
                position += 1
        except PROBLEMS as error:
            raise self._blame(setter.slot, error) from None
        return uses

    def _blame(self, slot: Slot, error: Exception) -> Exception:
        kind = next(kind for kind in PROBLEMS if isinstance(error, kind))
        return kind(f"{self.signature.name}: '{slot.name}' is {slot.written}, but {error}")

    def _regrouped(self, args: Sequence[Any]) -> list[Any]:
        """One argument for each setter."""
        grouped: list[Any] = []
        rest, slots, width = list(args), list(self.signature.slots), self.width
        while slots and (rest or not slots[0].width):
            slot, all_spelled = slots.pop(0), len(rest) == width
            if slot.kind == "unpacked":
                slots[:0] = slot.parts
                if rest and isinstance(rest[0], Mapping | tuple) and _is_whole(slot, all_spelled):
                    rest[:1] = self._parts(slot, rest[0])
                continue
            spelled = slot.width > 1 and (all_spelled or _is_raw(rest[0]))
            taken = slot.width if spelled and len(rest) >= slot.width else 1
            grouped.append(Spelled(tuple(rest[:taken])) if taken > 1 else rest[0])
            del rest[:taken]
            width -= slot.width
        if slots or rest:
            wanted = self.signature.slots
            listed = ", ".join(f"{slot.written} {slot.name}" for slot in wanted)
            problem = f"none for '{slots[0].name}'" if slots else f"{len(rest)} too many"
            raise TypeError(
                f"{self.signature.name}({listed}) is given {len(args)} arguments: {problem}"
            )
        return grouped

    def _parts(self, slot: Slot, whole: Any) -> list[Any]:
        parts = {part.name.rpartition(".")[2]: part for part in slot.parts}
        try:
            return [item for _, item in matched(whole, parts)]
        except TypeError as error:
            raise self._blame(slot, error) from None


def _is_whole(slot: Slot, all_spelled: bool) -> bool:
    """Whether a tuple stands for the unpacked `slot`, and not for its first field."""
    return bool(slot.parts) and not (all_spelled and slot.parts[0].kind == "value")


def _is_raw(arg: Any) -> bool:
    return arg is None or isinstance(arg, cl.MemoryObjectHolder | cl.SVMPointer)


def _leaves(slots: Sequence[Slot]) -> Iterator[Slot]:
    for slot in slots:
        yield from _leaves(slot.parts) if slot.kind == "unpacked" else [slot]
