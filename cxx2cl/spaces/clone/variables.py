"""The C variables of one clone. A variable whose live ranges differ in space becomes several.

int* p = own; ...; p = shared;      __private int *p = own; __local int *p_local; ...
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Pointer
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.clone.shapes import Shape, Variants, pointer_shape, with_remark
from cxx2cl.spaces.infer.graph import LiveRange
from cxx2cl.spaces.masks import is_mixed, word
from cxx2cl.support.record import replace


class Variables:
    def __init__(self, clone: Clone, variants: Variants, reuse: bool) -> None:
        self.this: ir.Variable | None = None
        self.tagged: dict[ir.Variable, int] = {}
        self._clone = clone
        self._variants = variants
        self._reuse = reuse  # this clone takes over the original's unchanged variables
        self._made: dict[LiveRange, ir.Variable] = {}
        self._live_ranges: dict[ir.Variable, dict[LiveRange, None]] = {}
        for mention, live_range in clone.graph.live_ranges.items():
            self._live_ranges.setdefault(mention.variable, {})[live_range] = None

    def used(self, e: ir.Var) -> ir.Variable:
        return self._made.get(self._clone.graph.live_ranges.get(e, e.variable), e.variable)

    def declare(self, original: ir.Variable, valueless: bool = False) -> list[ir.Variable]:
        """The C variable for the declaration, then any more that later assignments need."""
        if not self._variants.components.open[original.type]:
            self._made[original] = original if self._reuse else replace(original)
            return [self._made[original]]
        live_ranges = self._live_ranges.get(original, {})
        if not (valueless and live_ranges) or original in live_ranges:
            live_ranges = {original: None} | live_ranges
        by_shape: dict[Shape, ir.Variable] = {}
        for live_range in live_ranges:
            shape = self._clone.shapes.of(self._clone.graph.cells[live_range], original.type)
            if shape not in by_shape:
                by_shape[shape] = self._variable(original, shape, first=not by_shape)
            self._made[live_range] = by_shape[shape]
        return list(by_shape.values())

    def _variable(self, original: ir.Variable, shape: Shape, first: bool) -> ir.Variable:
        made = replace(original, type=self._variants.c_type(original.type, shape))
        mask = pointer_shape(shape)[0]
        if not first:
            made.comment, made.temporary = None, True
            if isinstance(original.type, Pointer):
                made.name += "_" + word(mask)
        if is_mixed(mask):
            self.tagged[made] = mask
            made.restrict = False  # what it reaches is not reached through a pointer based on it
        made.comment = with_remark(made.comment, made.name, original.type, shape)
        return made
