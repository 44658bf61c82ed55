"""What a call has left to do when a deeper one returns, as statements that can stand elsewhere."""

from __future__ import annotations

from collections.abc import Container
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import walk
from cxx2cl.ir.returns import flattened
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.source.location import bare
from cxx2cl.support.record import record, replace

SMALL: Final = 60  # so much may be repeated in any function, as `walk.size` counts


@record
class Rest:
    block: ir.Block  # of the function's own statements
    loop: ir.Loop | None  # whose round it ends, if it does not end in a `return` or a call


def rest_after(call: ir.Stmt, body: ir.Block, calls: Container[ir.Stmt]) -> Rest | None:
    """None if a jump enters or leaves it."""
    parents = {child: s for s in control.statements_in([body]) for child in walk.children(s)}
    rest = ir.Block(bare(call.loc), [])
    inner, breaking = call, False
    while inner is not body:
        outer = parents[inner]
        if type(outer) is ir.Loop:
            return None if breaking else Rest(rest, outer)
        breaking = breaking and type(outer) is not ir.Switch
        following = outer.body[outer.body.index(inner) + 1 :] if type(outer) is ir.Block else []
        for s in () if breaking else flattened(following):
            if breaking := type(s) is ir.Break:
                break
            if type(s) is ir.Case:
                continue
            jumps = [jump for jump in control.outward_jumps([s]) if type(jump) is not ir.Return]
            labels = [one for one in control.statements_in([s]) if type(one) is ir.Label]
            if jumps or labels or control.entries([s], []):
                return None
            rest.body.append(s)
            if s in calls or type(s) is ir.Fail or walk.ends_in_jump([s]):
                return Rest(rest, None)
        inner = outer
    return Rest(rest, None)


def give_own_variables(copy: ir.Block, origin: ir.Block) -> dict[ir.Variable, ir.Variable]:
    """Replace each variable of `origin` in a copy of some of its code. Returns the new ones."""
    own = {s.variable for s in control.statements_in([origin]) if type(s) is ir.Declare}
    declared = [s.variable for s in control.statements_in([copy]) if type(s) is ir.Declare]
    unset = [v for v in dict.fromkeys(variables_in(copy)) if v in own and v not in declared]
    copy.body[:0] = [ir.Declare(copy.loc, variable) for variable in unset]
    made = {variable: replace(variable) for variable in declared}
    made |= {v: replace(v, const=False, reference=False, restrict=False) for v in unset}
    for node in walk.walk(copy):
        if isinstance(node, ir.Var | ir.Declare):
            node.variable = made.get(node.variable, node.variable)
    return made
