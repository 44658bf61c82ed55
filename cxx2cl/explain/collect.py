"""From the stages' own records to the report's plain data."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.survey import Survey
from cxx2cl.explain import model, written_out
from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.owners import Owners
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Pointer, Struct, Type
from cxx2cl.opencl.spaces import SPACES
from cxx2cl.source.location import Location
from cxx2cl.spaces.causes import TaggedPointer
from cxx2cl.spaces.report import CloneReport, PointerSpaces
from cxx2cl.typed import describe


def place(loc: Location) -> model.Place:
    site = loc.site
    return {"file": site.file.name, "line": site.line, "column": site.column}


def collect(
    decisions: Decisions, locate: Callable[[Location], model.Place] = place
) -> model.Explanation:
    return _Collector(decisions, locate).explanation()


class _Collector:
    def __init__(self, decisions: Decisions, locate: Callable[[Location], model.Place]) -> None:
        self._locate = locate
        self._decisions = decisions
        self._names = decisions.run.output.names
        self._survey = Survey(decisions.run.module)
        self._types = Declarators(self._names, self._survey.addressed)
        Expressions(self._names, self._types)  # prints the array bounds in types
        self._owners = Owners(decisions.run.typed)
        self._classes: dict[str, model.Class] = {}
        self._functions: dict[tuple[str, Location], model.Function] = {}
        self._chains: dict[CloneReport, tuple[list[model.Call], int]] = {}

    def explanation(self) -> model.Explanation:
        report = self._decisions.report
        for clone in report.clones:
            made = clone.function
            if made in self._names:
                function = self._function(made.name.display, made.loc)
                function["kernel"] |= made.kernel
                function["clones"].append(self._clone(clone))
        for (display, loc), sites in written_out.places(self._decisions).items():
            self._function(display, loc)["written_out"] = [self._locate(site) for site in sites]
        for unused in self._decisions.run.typed.functions:
            self._function(describe.signature(unused), unused.loc)
        for function in self._functions.values():
            function["clones"].sort(key=_space_order)
        self._add_variants()
        tagged = [self._tagged(pointer) for pointer in report.tagged]
        return {
            "version": model.VERSION,
            "classes": sorted(self._classes.values(), key=_source_order),
            "functions": sorted(self._functions.values(), key=_source_order),
            "tagged": tagged,
        }

    def _class(self, name: str, loc: Location) -> model.Class:
        return self._classes.setdefault(
            name,
            {
                "name": name,
                "location": self._locate(loc),
                "library": loc.site.file.system,
                "variants": [],
            },
        )

    def _function(self, display: str, loc: Location) -> model.Function:
        if (display, loc) not in self._functions:
            name, owner = self._owners.function(display, loc)
            self._functions[display, loc] = {
                "name": name,
                "member_of": self._class(*owner)["name"] if owner else None,
                "location": self._locate(loc),
                "kernel": False,
                "library": loc.site.file.system,
                "clones": [],
                "written_out": [],
            }
        return self._functions[display, loc]

    def _add_variants(self) -> None:
        pointers = {v.struct: dict(v.members) for v in self._decisions.report.variants}
        for struct in self._survey.structs():
            if not struct.name.display:
                continue  # made by the compiler, for no class
            slots = [
                self._slot(self._names[f], f.type, pointers.get(struct, {}).get(f))
                for f in struct.fields
            ]
            members = [slot for slot in slots if slot["spaces"] or slot["variant"]]
            owner = self._class(
                self._owners.class_name(struct.name.display, struct.loc), struct.loc
            )
            owner["variants"].append({"c_name": self._names[struct], "members": members})

    def _clone(self, clone: CloneReport) -> model.Clone:
        made = clone.function
        slots = [
            self._slot(self._names[param], param.type, pointer)
            for param, pointer in zip(made.params, clone.params, strict=True)
        ]
        calls, depth = self._chain(clone)
        return {
            "c_name": self._names[made],
            "signature": self._signature(made),
            "this": slots[0] if made.method else None,
            "parameters": slots[made.method :],
            "result": self._slot("result", made.result, clone.result),
            "calls": calls,
            "depth": depth,
        }

    def _signature(self, made: ir.Function) -> str:
        parameters = [" ".join(self._types.variable(p)) for p in made.params]
        listed = ", ".join(parameters + ["..."] * made.variadic) or "void"
        head = self._types.declare(made.result, f"{self._names[made]}({listed})")
        return f"__kernel {head}" if made.kernel else head

    def _slot(self, name: str, type: Type, pointer: PointerSpaces | None) -> model.Slot:
        while isinstance(type, Array):
            type = type.element
        if pointer is None and isinstance(type, Pointer) and type.space is not None:
            pointer = PointerSpaces([type.space], inferred=False)
        while isinstance(type, Pointer | Array):
            type = type.target if isinstance(type, Pointer) else type.element
        return {
            "name": name,
            "spaces": (pointer.spaces or ["global"]) if pointer else [],
            "inferred": pointer is not None and pointer.inferred,
            "variant": self._names.get(type) if isinstance(type, Struct) and type.origin else None,
        }

    def _chain(self, clone: CloneReport) -> tuple[list[model.Call], int]:
        if clone.caller is None or clone.call is None:
            return [], 0
        if clone not in self._chains:
            calls, depth = self._chain(clone.caller)
            # An accessor that was written out in its caller has no C name, and is no link.
            if caller := self._names.get(clone.caller.function):
                calls, depth = (
                    [*calls, {"caller": caller, "location": self._locate(clone.call.loc)}],
                    depth + 1,
                )
            if len(calls) > model.LONGEST_CHAIN:
                del calls[1]
            self._chains[clone] = calls, depth
        return self._chains[clone]

    def _tagged(self, pointer: TaggedPointer) -> model.Tagged:
        function = self._function(pointer.function.name.display, pointer.function.loc)
        return {
            "subject": pointer.subject,
            "function": function["name"],
            "location": self._locate(pointer.loc),
            "spaces": pointer.spaces,
            "causes": [
                {
                    "space": cause.space,
                    "steps": [
                        {"text": s.text, "location": self._locate(s.loc)} for s in cause.steps
                    ],
                }
                for cause in sorted(pointer.causes, key=lambda cause: SPACES.index(cause.space))
            ],
        }


def _source_order(item: model.Class | model.Function) -> tuple[bool, str, int, int]:
    where = item["location"]
    return item["library"], where["file"], where["line"], where["column"]


def _space_order(clone: model.Clone) -> tuple[list[tuple[int, list[int]]], str]:
    slots = [slot for slot in (clone["this"], *clone["parameters"]) if slot]
    spaces = [(len(s["spaces"]), [SPACES.index(space) for space in s["spaces"]]) for s in slots]
    return spaces, clone["c_name"]
