"""A reference that a recursive function only reads becomes a value, if nothing else can change it.

    Color trace(const Ray *r) { Ray next = ...; return shade(trace(&next)); }

becomes

    Color trace(Ray r) { Ray next = ...; return shade(trace(next)); }

Otherwise `next` would have to stay in its frame, and no such call could be a tail call.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import walk
from cxx2cl.legalize.recursion.addresses import Addresses, Summaries
from cxx2cl.legalize.recursion.bodies import bind

_LARGEST: Final = 128  # bytes


def pass_by_value(
    head: ir.Function, functions: list[ir.Function], summaries: Summaries, index: Index
) -> None:
    """`functions` include all the callers of `head`."""
    callers = {
        caller: calls
        for caller in functions
        if (calls := [call for call in index.of(caller, ir.Call) if call.function is head])
    }
    for position, param in enumerate(head.params):
        t = param.type
        if not param.reference or type(t) is not it.Pointer or (head.method and position == 0):
            continue
        plain = type(t.target) not in (it.Array, it.Opaque) and not t.volatile
        own = Addresses(head, summaries)
        if not plain or it.size_of(t.target) > _LARGEST:
            continue
        if position in own.escaped | own.changed | own.returned:
            continue
        if _is_always_lent(head, position, callers, summaries):
            value = ir.Variable(param.name, t.target, param.loc, temporary=param.temporary)
            head.params[position] = value
            bind(head, {param: make.address(make.var(param.loc, value))})
            for caller, calls in callers.items():
                for call in calls:
                    call.args[position] = make.deref(call.args[position])
                index.forget(caller)


def _is_always_lent(
    head: ir.Function,
    position: int,
    callers: dict[ir.Function, list[ir.Call]],
    summaries: Summaries,
) -> bool:
    """Whether each call passes the parameter on or lends a variable, as a recursive one must."""
    gains = False
    for caller, calls in callers.items():
        addresses = Addresses(caller, summaries)
        for call in calls:
            arg = call.args[position]
            if not make.is_variable(arg, head.params[position]):
                if not _lends(call, arg, addresses):
                    return False
                gains = gains or caller is head
    return gains


def _lends(call: ir.Call, arg: ir.Expr, addresses: Addresses) -> bool:
    """Whether `arg` is the only way from `call` to one of the caller's variables."""
    if type(arg) is not ir.AddressOf or type(arg.object) is not ir.Var:
        return False
    variable = arg.object.variable
    rest = [node for other in call.args if other is not arg for node in walk(other)]
    return (
        variable.space == "private"
        and variable not in addresses.escaped
        and not any(type(node) in (ir.Assign, ir.Step) for node in rest)
        and not any(variable in addresses.targets(node) for node in rest)
    )
