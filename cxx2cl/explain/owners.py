"""C++ names for the IR's functions and structs, and the class that each function belongs to."""

from __future__ import annotations

import re
from collections import Counter

from cxx2cl.explain.names import VIRTUAL
from cxx2cl.explain.outlines import position
from cxx2cl.source.location import Location
from cxx2cl.typed import describe
from cxx2cl.typed.entities import Program


class Owners:
    def __init__(self, program: Program) -> None:
        self._closures = {c.loc: describe.qualified_name(c) for c in program.classes if c.closure}
        self._places: dict[str, dict[Location, None]] = {}
        for decl in program.classes:
            self._places.setdefault(describe.qualified_name(decl), {})[decl.loc] = None
        # Local classes, and lambdas on one line, can share a name. A number tells them apart.
        self._numbers = {
            (name, loc): number
            for name, places in self._places.items()
            for number, loc in enumerate(places, 1)
        }
        self._function_numbers: Counter[str] = Counter()

    def is_class(self, display: str) -> bool:
        return display in self._places

    def class_name(self, display: str, loc: Location) -> str:
        number = self._numbers.get((display, loc), 1)
        return display if number == 1 else f"{display} #{number}"

    def function(self, display: str, loc: Location) -> tuple[str, tuple[str, Location] | None]:
        """A function's name, and its class's name and place. Ask once for each function."""
        plain = display.removeprefix(VIRTUAL)
        name, owner = display, self._owner(plain, loc)
        if owner is not None:
            own = plain.removeprefix(f"{owner[0]}::")
            owner = self.class_name(*owner), owner[1]
            name = f"{display.removesuffix(plain)}{owner[0]}::{own}"
        self._function_numbers[name] += 1
        number = self._function_numbers[name]
        return name if number == 1 else f"{name} #{number}", owner

    def _owner(self, display: str, loc: Location) -> tuple[str, Location] | None:
        if loc in self._closures:
            return self._closures[loc], loc
        scopes = [display[: colons.start()] for colons in re.finditer("::", display)]
        name = next((scope for scope in reversed(scopes) if scope in self._places), None)
        if name is None:
            return None
        # A local class's methods are written inside it, so it is the last one to begin before.
        places = list(self._places[name])
        before = [place for place in places if position(place) <= position(loc)]
        return name, max(before, key=position, default=places[0])
