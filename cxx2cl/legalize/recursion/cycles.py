"""A cycle is shortened to its heads, by writing its other members out in their callers.

    int size(Node *n) { switch (n->vptr) { case Leaf: return 1; case Pair: return Pair_size(n); } }
    int Pair_size(Pair *this) { return size(this->a) + size(this->b); }

leaves `Pair_size`, which holds two copies of the `switch` and calls itself. A leaf then costs no
frame, and `size` is an ordinary function.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.dialect.pragmas import CONTRACT_OFF
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import walk
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion import stores
from cxx2cl.legalize.recursion.bodies import body_of, calls_any, calls_in
from cxx2cl.legalize.recursion.call_statements import isolate
from cxx2cl.legalize.recursion.writing_out import write_out
from cxx2cl.source.diagnostics import SourceError

_LARGEST_GROWTH: Final = 300  # from writing out one function, as `walk.size` counts
_FOR_LEAVES: Final = 20_000  # from writing out a dispatcher


class Cycle:
    """`entries` are called from outside. `hosts` are the functions that get the loops."""

    def __init__(self, members: list[ir.Function], entries: list[ir.Function]) -> None:
        self._members = members
        self._shared: dict[ir.Variable, list[ir.Stmt]] = {}
        self._pragma: ir.Pragma | None = None
        for member in members:
            self._take_shared(member, members)
            isolate(member, members)
        self.heads = list(members)
        removed = []
        while member_to_go := self._next_to_go(entries):
            self.heads.remove(member_to_go)
            removed.append(member_to_go)
            for head in self.heads:
                write_out(member_to_go, head)
        self.hosts = self.heads if len(self.heads) == 1 else entries
        # What is written out may call what went after it, but nothing that went before.
        for position, member in enumerate(removed):
            for host in self.hosts:
                if host in removed[:position]:
                    write_out(member, host)

    def _next_to_go(self, entries: list[ir.Function]) -> ir.Function | None:
        calls = {h: [c.function for c in calls_in(h, self.heads).values()] for h in self.heads}

        def growth(member: ir.Function) -> int:
            copies = sum(callees.count(member) for callees in calls.values())
            return (copies - (member not in entries)) * walk.size(body_of(member))

        free = [member for member in self.heads if member not in calls[member]]
        cheap = [m for m in free if growth(m) <= (_FOR_LEAVES if m.dispatcher else _LARGEST_GROWTH)]
        return min(
            cheap,
            key=lambda m: (not m.dispatcher, not m.plumbing, m in entries, growth(m)),
            default=None,
        )

    def _take_shared(self, member: ir.Function, members: list[ir.Function]) -> None:
        """All depths have the same `__local` variables. A pragma may come to cover more code."""
        taken: dict[ir.Stmt, list[ir.Stmt]] = {}
        for s in control.statements_in([body_of(member)]):
            if type(s) is ir.Pragma:
                self._pragma = s if s.text == CONTRACT_OFF else self._pragma
                taken[s] = []
            elif isinstance(s, ir.Declare | ir.Lifetime) and s.variable.space != "private":
                if calls_any(s, members):
                    message = f"making the __local object '{s.variable.name}' leads back to it"
                    raise SourceError(s.loc, message, "declare it in the kernel, and pass it in")
                own = self._shared.setdefault(s.variable, [])
                own += [] if type(s) in map(type, own) else [s]
                taken[s] = []
        stores.replace_anywhere(body_of(member), taken)

    def restore_shared(self) -> None:
        for function in self._members:
            body = body_of(function)
            mentioned = set(variables_in(body))
            start: list[ir.Stmt] = [self._pragma] if self._pragma else []
            for variable, own in self._shared.items():
                start += own if variable in mentioned or len(own) > 1 else []
            body.body[:0] = map(walk.copy, start)
