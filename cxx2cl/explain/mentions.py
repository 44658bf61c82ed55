"""Every name in a clone or a struct, in the order of the output, with the spaces it reaches."""

from __future__ import annotations

from cxx2cl.explain.decisions import Decisions
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Field, Pointer, Struct, Type
from cxx2cl.ir.walk import Node, children
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.support.record import record


@record
class Mention:
    named: ir.Variable | Field | ir.Function
    loc: Location
    spaces: list[Space]  # where a pointer or a result points, or where an array is
    called: bool = False


class Mentions:
    def __init__(self, decisions: Decisions) -> None:
        report = decisions.report
        # A tagged pointer's C type says `__global`, so these overrule the types.
        self._known: dict[object, list[Space]] = {}
        self._known.update(report.tagged_variables.items())
        self._known.update((f, p.spaces) for v in report.variants for f, p in v.members)
        self._known.update((c.function, c.result.spaces) for c in report.clones if c.result)
        self._may_be_tagged = any(len(spaces) > 1 for spaces in self._known.values()) or bool(
            report.tagged
        )

    def of(self, owner: Struct | ir.Function) -> list[Mention]:
        if isinstance(owner, Struct):
            return [Mention(f, f.loc, self._pointer(f, f.type)) for f in owner.fields]
        return self._of_function(owner)

    def _of_function(self, function: ir.Function) -> list[Mention]:
        if function.origin is None:
            return []  # a helper for tagged pointers, in which `__global` means nothing
        found = [Mention(function, function.loc, self._pointer(function, function.result))]
        found += [Mention(param, param.loc, self._variable(param)) for param in function.params]
        if function.body is not None:
            self._visit(function.body, found)
        return found

    def _visit(self, node: Node, found: list[Mention]) -> None:
        if isinstance(node, ir.Declare):
            found.append(Mention(node.variable, node.variable.loc, self._variable(node.variable)))
        elif isinstance(node, ir.Var):
            found.append(Mention(node.variable, node.loc, self._variable(node.variable)))
        elif isinstance(node, ir.Call) and node.function.origin is not None:
            spaces = self._pointer(node.function, node.type)
            found.append(Mention(node.function, node.loc, spaces, called=True))
        parts = children(node)
        if isinstance(node, ir.Loop) and node.kind == "do":
            parts = parts[::-1]
        for part in parts:
            self._visit(part, found)
        if isinstance(node, ir.Member):
            spaces = self._pointer(node.field, node.type)
            if not spaces and isinstance(node.type, Array):
                spaces = self._home(node.object)
            found.append(Mention(node.field, node.loc, spaces))

    def _variable(self, variable: ir.Variable) -> list[Space]:
        spaces = self._pointer(variable, variable.type)
        return spaces or ([variable.space] if isinstance(variable.type, Array) else [])

    def _pointer(self, named: object, type: Type) -> list[Space]:
        while isinstance(type, Array):
            type = type.element
        if not isinstance(type, Pointer) or type.space is None:
            return []
        return self._known.get(named) or [type.space]

    def _home(self, place: ir.Expr) -> list[Space]:
        """Where an object is. Nothing, if a tagged pointer might lead there unseen."""
        if isinstance(place, ir.Var):
            return [place.variable.space]
        if isinstance(place, ir.Member):
            return self._home(place.object)
        if not isinstance(place, ir.Deref | ir.Index):
            return []
        base = place.pointer if isinstance(place, ir.Deref) else place.base
        if isinstance(base.type, Array):
            return self._home(base)
        if isinstance(base, ir.Var):
            return self._pointer(base.variable, base.type)
        spaces = self._pointer(None, base.type)
        return [] if self._may_be_tagged and spaces == ["global"] else spaces
