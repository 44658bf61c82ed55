"""The places in the user's files where a function's body stands in for a call."""

from __future__ import annotations

from cxx2cl.explain.decisions import Decisions
from cxx2cl.ir import nodes as ir
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from

Key = tuple[str, Location]  # a function's C++ name and place, which its clones share


def key(function: ir.Function) -> Key:
    return function.name.display, function.loc


def places(decisions: Decisions) -> dict[Key, list[Location]]:
    """A call inside the library is shown at each call of the user's that leads to it."""
    run = decisions.run
    # An accessor that returns a tagged pointer is written out only once it is cloned.
    written = run.context.written_out + [
        (clone.caller.function, clone.function, clone.call.loc)
        for clone in decisions.report.clones
        if clone.caller and clone.call and clone.function not in run.output.names
    ]
    if not written:
        return {}
    left = run.context.index.everywhere(run.module, ir.Call)
    sites: dict[Key, dict[Location, None]] = {}
    library_callers: dict[Key, dict[Key, None]] = {}
    direct: dict[Key, list[tuple[Key, Location]]] = {}
    for caller, callee, loc in [*written, *((f, call.function, call.loc) for f, call in left)]:
        if loc.site.file.system:
            library_callers.setdefault(key(callee), {})[key(caller)] = None
        else:
            sites.setdefault(key(callee), {})[loc.site] = None
    for caller, callee, loc in written:
        direct.setdefault(key(callee), []).append((key(caller), loc.site))

    def leading_to(calls: list[tuple[Key, Location]]) -> list[Location]:
        inside = [caller for caller, loc in calls if loc.file.system]
        around = reached_from(inside, lambda function: library_callers.get(function, ()))
        found = [loc for _, loc in calls if not loc.file.system]
        found += [loc for function in around for loc in sites.get(function, ())]
        # With no call of the user's, as in a header of -isystem kernels, the calls themselves.
        found = found or [loc for _, loc in calls]
        distinct = {(loc.file.name, loc.line, loc.column): loc for loc in found}
        return [distinct[position] for position in sorted(distinct)]

    return {function: leading_to(calls) for function, calls in direct.items()}
