"""A static local that one work-item initialises, while any that cannot be sure to see it fails.

    if (!is_initialised(&total_state)) { total = next_id(); set_initialised(&total_state); }

The state is 0, then BUSY, and then READY if the launch had one group, or else that group's number:
other groups are promised its writes only in a later launch, which they cannot tell from this one.
"""

from __future__ import annotations

from functools import reduce
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, copy, map_children
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.statics.helpers import atomic, call, fence, helper, state_pointer, uint, use
from cxx2cl.legalize.work_group import along
from cxx2cl.source.location import NOWHERE, Location

_BUSY: Final = 1
_READY: Final = 2
_CAUSE: Final = (
    b"another work-item initialises this static variable, and OpenCL 1.2 cannot wait for it: "
    b"reach it first in a launch of one work-item"
)


def rewrite(module: ir.Module, index: Index, statics: list[ir.Static]) -> None:
    """It goes by the guards alone, since recursion may have taken their `if` apart."""
    guards, at = {static.guard for static in statics}, statics[0].variable.loc
    mark = _group_mark(at)
    test, finish = _is_initialised(at, mark), _set_initialised(at, mark)

    def visit(node: Node) -> Node:
        guard = node.target if type(node) is ir.Assign else node
        if type(guard) is not ir.Var or guard.variable not in guards:
            return map_children(node, visit)
        return call(test if guard is node else finish, make.address(guard))

    for function in module.functions:
        if function.body and any(e.variable in guards for e in index.of(function, ir.Var)):
            visit(function.body)
            index.forget(function)
    module.functions[:0] = [mark, test, finish]


def _group_mark(at: Location) -> ir.Function:
    loc = NOWHERE
    (x, y, z), counts = along(loc, "get_group_id"), along(loc, "get_num_groups")
    row = make.binary("+", make.binary("*", z, copy(counts[1])), y)
    number = make.binary("+", make.binary("*", row, copy(counts[0])), x)
    total = reduce(lambda a, b: make.binary("*", a, b), counts)
    alone = make.binary("==", total, make.number(loc, 1, it.ULONG))
    own = make.binary("+", uint(_READY + 1), ir.Cast(loc, it.UINT, number, explicit=True))
    return helper(
        at,
        "group_mark",
        "Who may use a static variable that this group initialises: all, or only the group.",
        it.UINT,
        [],
        when(alone, [ir.Return(loc, uint(_READY))]),
        ir.Return(loc, own),
    )


def _is_initialised(at: Location, mark: ir.Function) -> ir.Function:
    state, seen = state_pointer("state"), ir.Variable("seen", it.UINT, NOWHERE)
    claim = store(use(seen), atomic("cmpxchg", state, uint(0), uint(_BUSY)))
    others = [make.binary("!=", use(seen), e) for e in (uint(0), uint(_READY), call(mark))]
    return helper(
        at,
        "is_initialised",
        "Gives 0 to the one work-item that must initialise a static variable.",
        it.UINT,
        [state],
        ir.Declare(NOWHERE, seen, make.deref(use(state))),
        when(make.binary("==", use(seen), uint(0)), [claim]),
        when(reduce(lambda a, b: make.binary("&&", a, b), others), [ir.Fail(NOWHERE, _CAUSE)]),
        fence(),
        ir.Return(NOWHERE, use(seen)),
    )


def _set_initialised(at: Location, mark: ir.Function) -> ir.Function:
    state = state_pointer("state")
    publish = ir.Evaluate(NOWHERE, atomic("xchg", state, call(mark)))
    comment = "Lets others use a static variable."
    return helper(at, "set_initialised", comment, it.VOID, [state], fence(), publish)
