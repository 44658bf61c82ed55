"""The report's entries for classes and functions, each made when it is first mentioned."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.explain import model
from cxx2cl.explain.outlines import Key
from cxx2cl.explain.owners import Owners
from cxx2cl.ir.types import Struct
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Program


class Catalogue:
    def __init__(self, program: Program, locate: Callable[[Location], model.Place]) -> None:
        self._locate = locate
        self._owners = Owners(program)
        self._classes: dict[str, model.Class] = {}
        self._functions: dict[Key, model.Function] = {}

    def classes(self) -> list[model.Class]:
        return sorted(self._classes.values(), key=_source_order)

    def functions(self) -> list[model.Function]:
        return sorted(self._functions.values(), key=_source_order)

    def is_class(self, struct: Struct) -> bool:
        """One that is only declared has no fields."""
        return not struct.fields or self._owners.is_class(struct.name.display)

    def class_of(self, struct: Struct) -> model.Class:
        return self._class(self._owners.class_name(struct.name.display, struct.loc), struct.loc)

    def function(self, key: Key) -> model.Function:
        if key not in self._functions:
            name, owner = self._owners.function(*key)
            self._functions[key] = {
                "name": name,
                "member_of": self._class(*owner)["name"] if owner else None,
                "location": self._locate(key[1]),
                "kernel": False,
                "library": key[1].site.file.system,
                "clones": [],
                "written_out": [],
                "replaced": [],
                "indirect": None,
                "recursion": None,
            }
        return self._functions[key]

    def names(self, keys: list[Key]) -> list[str]:
        return [self.function(key)["name"] for key in dict.fromkeys(keys)]

    def _class(self, name: str, loc: Location) -> model.Class:
        if name not in self._classes:
            self._classes[name] = {
                "name": name,
                "location": self._locate(loc),
                "library": loc.site.file.system,
                "variants": [],
            }
        return self._classes[name]


def _source_order(item: model.Class | model.Function) -> tuple[bool, str, int, int]:
    where = item["location"]
    return item["library"], where["file"], where["line"], where["column"]
