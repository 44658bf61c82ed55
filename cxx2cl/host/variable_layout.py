"""The host's view of a program's variables."""

from __future__ import annotations

from cxx2cl.host.layout import Layouts
from cxx2cl.host.signatures import Home, Stored
from cxx2cl.host.structs import Member
from cxx2cl.ir.nodes import Static
from cxx2cl.pipeline import Run


def stored_variables(run: Run, layouts: Layouts) -> list[Stored]:
    """Those that the source names, in its order. A repeated name gets a number: `f::n#2`."""
    sources = {static.source: static for static in run.module.statics if static.source is not None}
    found, counts = [], dict[str, int]()
    for position, static in sorted(sources.items()):
        member = layouts.value(run.typed.variables[position].type.bare)
        count = counts[static.name] = counts.get(static.name, 0) + 1
        member.name = static.name + f"#{count}" * (count > 1)
        member.offset = static.offset or 0
        found.append(_stored(static, member, by_driver=run.options.driver_globals))
    return found


def _stored(static: Static, member: Member, *, by_driver: bool) -> Stored:
    kernels = tuple(static.kernels)
    if static.variable.space == "constant":
        return Stored(member, "constant", kernels, static.const, value=static.value)
    home: Home = "driver" if by_driver else "nowhere" if static.offset is None else "buffer"
    return Stored(member, home, kernels, static.const, lazy=static.guard is not None)
