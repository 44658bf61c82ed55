"""Each function as it was lowered, before any pass moved its code or removed a call."""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import Node, walk
from cxx2cl.source.location import Location
from cxx2cl.support.reach import components, reached_from
from cxx2cl.support.record import fresh, record

Key = tuple[str, Location]  # a function's C++ name and place, which its clones share
Position = tuple[str, int, int]  # what a location shares with its copies


def key(function: ir.Function) -> Key:
    return function.name.display, function.loc


def position(loc: Location) -> Position:
    site = loc.site
    return site.file.name, site.line, site.column


def places_in(nodes: Iterable[Node]) -> dict[Position, Location]:
    found = [node.loc for node in nodes]
    return {position(loc): loc.site for loc in found if loc.line}


@record
class Call:
    callee: Key
    loc: Location
    span: set[Position]  # of the call and its arguments, if the user wrote it


@record
class Outline:
    function: ir.Function
    calls: list[Call] = fresh(factory=list)
    places: dict[Position, Location] = fresh(factory=dict)  # of all its code
    declared: set[Position] = fresh(factory=set)


class Outlines(dict[Key, Outline]):
    def __init__(self, module: ir.Module) -> None:
        self.cycles: dict[Key, list[Key]] = {}  # for each function that recurses
        # Not by key, which instantiations share once their arguments are too deep to spell.
        called = {f: self._add(f) for f in module.functions}
        for group in components(module.functions, called.__getitem__):
            if len(group) > 1 or group[0] in called[group[0]]:
                keys = [key(member) for member in group]
                self.cycles.update(dict.fromkeys(keys, keys))

    def _add(self, function: ir.Function) -> list[ir.Function]:
        """Returns what it calls."""
        outline = self.setdefault(key(function), Outline(function))
        nodes = list(walk(function.body)) if function.body else []
        outline.places |= places_in(nodes)
        variables = [node.variable for node in nodes if type(node) is ir.Declare]
        outline.declared.update(position(v.loc) for v in (*function.params, *variables))
        calls = [node for node in nodes if type(node) is ir.Call]
        for call in calls:
            span = () if call.loc.site.file.system else places_in(walk(call))
            outline.calls.append(Call(key(call.function), call.loc, set(span)))
        return [call.function for call in calls]

    def callees(self, function: Key) -> list[Key]:
        return [call.callee for call in self[function].calls]

    def holder(self, loc: Location, host: Key) -> Key:
        """The function whose text holds `loc`, though `host` may have had it written out."""
        at = position(loc)
        inside = reached_from([host], self.callees) if host in self else set()
        for function in (host, *self):
            if function in inside and (
                at in self[function].declared or at in self[function].places
            ):
                return function
        return host

    def indirect_calls(self) -> dict[Key, list[Location]]:
        """By dispatcher. That of a `dynamic_cast` calls nothing."""
        found: dict[Key, dict[Position, Location]] = {
            function: {}
            for function, outline in self.items()
            if outline.function.dispatcher and not function[0].startswith("dynamic_cast<")
        }
        for outline in self.values():
            for call in outline.calls:
                if call.callee in found and not outline.function.dispatcher:
                    found[call.callee][position(call.loc)] = call.loc
        return {function: [at[place] for place in sorted(at)] for function, at in found.items()}

    def targets(self, dispatcher: Key) -> list[Key]:
        """A pointer to a virtual method leads from one dispatcher to another."""
        found: dict[Key, None] = {}
        for callee in self.callees(dispatcher):
            onward = self[callee].function.dispatcher
            found |= dict.fromkeys(self.targets(callee) if onward else [callee])
        return list(found)

    def stack(self, function: Key) -> ir.Stack | None:
        """A member of a cycle that has no stack of its own runs on another's."""
        stacks = [stack for f in self.cycles[function] if (stack := self[f].function.stack)]
        return self[function].function.stack or max(stacks, key=lambda s: s.size, default=None)
