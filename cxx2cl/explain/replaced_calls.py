"""The calls in the user's files that are no calls in the output, and what is left of each."""

from __future__ import annotations

from collections import Counter

from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.model import Fate
from cxx2cl.explain.outlines import Key, Position, key, position
from cxx2cl.ir import nodes as ir
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import record


@record
class Replaced:
    loc: Location
    fate: Fate
    direct: bool
    lines: list[int]  # of the output, from 0


def replaced_calls(decisions: Decisions) -> dict[Key, list[Replaced]]:
    """By callee, in source order."""
    fates = _fates(decisions)
    spans: dict[Position, set[Position]] = {}
    direct: set[tuple[Key, Position]] = set()
    for outline in decisions.outlines.values():
        for call in outline.calls:
            spans.setdefault(position(call.loc), set()).update(call.span)
            direct.add((call.callee, position(call.loc)))
    kept = {key(function) for function in decisions.run.module.functions}
    sharers = Counter((loc, at) for (_, loc), calls in fates.items() for at in calls)
    lines_with = decisions.remains.lines_with

    def left_of(callee: Key, at: Position) -> set[int]:
        """The user's code keeps its place when it is written out. The library's does not."""
        near = lines_with(spans.get(at, ()))
        body = lines_with(outline.places) if (outline := decisions.outlines.get(callee)) else set()
        if sharers[callee[1], at] > 1:  # the place of a line does not tell whose it is
            return (body & near) | lines_with([at]) or near
        is_only_copy = len(fates[callee]) == 1 and callee not in kept
        return (body if is_only_copy else body & near) or lines_with([at]) or near

    return {
        callee: [
            Replaced(loc, fate, (callee, at) in direct, sorted(left_of(callee, at)))
            for at, (loc, fate) in sorted(calls.items(), key=lambda call: call[0])
        ]
        for callee, calls in fates.items()
    }


def _fates(decisions: Decisions) -> dict[Key, dict[Position, tuple[Location, Fate]]]:
    run, outlines = decisions.run, decisions.outlines
    # An accessor that returns a tagged pointer is written out only once it is cloned.
    written = run.context.written_out + [
        (clone.caller.function, clone.function, clone.call.loc)
        for clone in decisions.report.clones
        if clone.caller and clone.call and clone.function not in run.output.names
    ]
    fates: dict[Key, dict[Position, tuple[Location, Fate]]] = {}
    for callee, places in _seen_by_user(written, decisions).items():
        fates[callee] = {position(loc): (loc, "inlined") for loc in places}
    left = run.context.index.everywhere(run.module, ir.Call)
    still_calls = {(key(call.function), position(call.loc)) for _, call in left}
    for caller, outline in outlines.items():
        for call in [] if outline.function.dispatcher else outline.calls:
            at, site = position(call.loc), call.loc.site
            recurses = call.callee in outlines.cycles.get(caller, ())
            if not site.file.system and (recurses or (call.callee, at) not in still_calls):
                fate: Fate = "recursive" if recurses else "simplified"
                fates.setdefault(call.callee, {}).setdefault(at, (site, fate))
    return fates


def _seen_by_user(
    written: list[tuple[ir.Function, ir.Function, Location]], decisions: Decisions
) -> dict[Key, list[Location]]:
    """A call inside the library is shown at each call of the user's that leads to it."""
    sites: dict[Key, list[Location]] = {}
    library_callers: dict[Key, dict[Key, None]] = {}
    for caller, outline in decisions.outlines.items():
        for call in outline.calls:
            if call.loc.site.file.system:
                library_callers.setdefault(call.callee, {})[caller] = None
            else:
                sites.setdefault(call.callee, []).append(call.loc.site)
    direct: dict[Key, list[tuple[Key, Location]]] = {}
    for host, callee, loc in written:
        direct.setdefault(key(callee), []).append((key(host), loc.site))

    def leading_to(calls: list[tuple[Key, Location]]) -> list[Location]:
        inside = [caller for caller, loc in calls if loc.file.system]
        around = reached_from(inside, lambda function: library_callers.get(function, ()))
        found = [loc for _, loc in calls if not loc.file.system]
        found += [loc for function in around for loc in sites.get(function, ())]
        # With no call of the user's, as in a header of -isystem kernels, the calls themselves.
        return found or [loc for _, loc in calls]

    return {function: leading_to(calls) for function, calls in direct.items()}
