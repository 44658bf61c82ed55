"""The spaces inside a clone's sealed objects, read from their variants: see `sealed_objects`."""

from __future__ import annotations

from cxx2cl.ir.types import Pointer, Struct, Type, innermost
from cxx2cl.spaces.clone.shapes import Shape, Variant, pointer_shape
from cxx2cl.spaces.infer.cells import Cell
from cxx2cl.spaces.infer.graph import Graph, propagate
from cxx2cl.spaces.infer.struct_components import Component, Components


def unseal(
    graph: Graph,
    masks: list[int],
    known: dict[tuple[Cell, Component], Shape],
    components: Components,
) -> None:
    """Add to `masks` and `known` what the caller would have given for each cell."""
    changed = []

    def spread(cell: Cell | None, type: Type, shape: Shape) -> None:
        if cell is None or not components.open[type]:
            return
        cell, type = cell.root(), innermost(type)
        if isinstance(type, Pointer):
            mask, below = pointer_shape(shape)
            if type.space is None:
                masks[cell.index] |= mask
                changed.append(cell.index)
            spread(cell.target, type.target, below)
        elif isinstance(type, Struct):
            known[cell, components.of(type)] = shape
            members = shape.members if isinstance(shape, Variant) else {}
            for field, member in cell.members.items():
                spread(member, field.type, members.get(field))

    for cell in graph.sealed:
        for view in cell.views:
            spread(cell, view, known.get((cell, components.of(view))))
    propagate(graph, masks, changed)
