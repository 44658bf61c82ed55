"""From the stages' own records to the report's plain data."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.survey import Survey
from cxx2cl.explain import kernels, model
from cxx2cl.explain.catalogue import Catalogue
from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.outlines import key
from cxx2cl.explain.replaced_calls import replaced_calls
from cxx2cl.explain.workarounds import Workaround
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Field, Pointer, Struct, Type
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
        self._code = decisions.run.output.code.split("\n")
        self._survey = Survey(decisions.run.module)
        self._types = Declarators(self._names, self._survey.addressed)
        Expressions(self._names, self._types)  # prints the array bounds in types
        self._catalogue = Catalogue(decisions.run.typed, locate)
        self._chains: dict[CloneReport, tuple[list[model.Call], int]] = {}

    def explanation(self) -> model.Explanation:
        run = self._decisions.run
        self._add_clones()
        self._add_replaced_calls()
        self._add_indirect_calls()
        self._add_recursion()
        for unused in run.typed.functions:
            self._catalogue.function((describe.signature(unused), unused.loc))
        self._add_variants()
        tagged = [self._tagged(pointer) for pointer in self._decisions.report.tagged]
        costs = kernels.Kernels(run, self._survey, self._locate)
        return {
            "version": model.VERSION,
            "classes": self._catalogue.classes(),
            "functions": self._catalogue.functions(),
            "tagged": tagged,
            "kernels": [
                costs.describe(kernel, self._catalogue.function(key(kernel))["name"])
                for kernel in run.module.functions
                if kernel.kernel
            ],
            "workarounds": [self._workaround(found) for found in self._decisions.workarounds],
            "needs": kernels.needs(run.module, self._survey, run.output.needs),
        }

    def _add_clones(self) -> None:
        for clone in self._decisions.report.clones:
            if clone.function in self._names:
                function = self._catalogue.function(key(clone.function))
                function["kernel"] |= clone.function.kernel
                function["clones"].append(self._clone(clone))
        for function in self._catalogue.functions():
            function["clones"].sort(key=_space_order)

    def _add_replaced_calls(self) -> None:
        for callee, calls in replaced_calls(self._decisions).items():
            function = self._catalogue.function(callee)
            for call in calls:
                where, code = self._locate(call.loc), self._lines(call.lines)
                function["replaced"].append(
                    {"location": where, "fate": call.fate, "direct": call.direct, "code": code}
                )
                function["written_out"] += [where] * (call.fate == "inlined")

    def _add_indirect_calls(self) -> None:
        outlines = self._decisions.outlines
        for dispatcher, places in outlines.indirect_calls().items():
            self._catalogue.function(dispatcher)["indirect"] = {
                "locations": [self._locate(loc) for loc in places],
                "reaches": self._catalogue.names(outlines.targets(dispatcher)),
            }

    def _add_recursion(self) -> None:
        outlines = self._decisions.outlines
        for member, cycle in outlines.cycles.items():
            stack = outlines.stack(member)
            self._catalogue.function(member)["recursion"] = {
                "cycle": self._catalogue.names(cycle),
                "depth": stack.depth if stack else None,
                "frame_bytes": stack.frame_size if stack else 0,
                "stack_bytes": stack.size if stack else 0,
            }

    def _workaround(self, found: Workaround) -> model.Workaround:
        lines, holders = sorted(found.lines), self._decisions.remains.functions
        functions = [holders[line] for line in lines if line in holders]
        return {
            "reason": found.reason,
            "rule": found.rule,
            "functions": self._catalogue.names(functions),
            "code": self._lines(lines),
        }

    def _lines(self, lines: list[int]) -> list[model.Line]:
        return [{"line": line + 1, "text": self._code[line].strip()} for line in lines]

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
            if members or self._catalogue.is_class(struct):
                variants = self._catalogue.class_of(struct)["variants"]
                variants.append({"c_name": self._names[struct], "members": members})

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
        function, label = key(pointer.function), pointer.meetings[0][1].label
        if not isinstance(label, Field):
            function = self._decisions.outlines.holder(pointer.loc, function)
        variants = self._decisions.run.spaces.output.variants.made
        owners = [struct for struct in variants if label in struct.fields and struct.name.display]
        return {
            "subject": pointer.subject,
            "function": self._catalogue.function(function)["name"],
            "member_of": self._catalogue.class_of(owners[0])["name"] if owners else None,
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


def _space_order(clone: model.Clone) -> tuple[list[tuple[int, list[int]]], str]:
    slots = [slot for slot in (clone["this"], *clone["parameters"]) if slot]
    spaces = [(len(s["spaces"]), [SPACES.index(space) for space in s["spaces"]]) for s in slots]
    return spaces, clone["c_name"]
