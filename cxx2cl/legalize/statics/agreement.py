"""A static local that every work-item may work out: a small number, which nothing else writes.

    static const int start = now;

becomes

    if (!start_state) propose(&start_state, &start_tie, (uint)now);
    uint bits = agreed(&start_state, &start_tie);
    if ((uint)start != bits) start = (int)bits;

The first proposal wins, by one atomic, so nobody waits. Each work-item that does not yet see the
variable's value stores that same value. Evaluating the initialiser more than once changes nothing.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import effects, make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import copy, walk
from cxx2cl.legalize import control
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.statics.helpers import (
    Site,
    atomic,
    call,
    fence,
    helper,
    state_pointer,
    uint,
    use,
)
from cxx2cl.source.location import NOWHERE, Location, bare
from cxx2cl.support.record import replace

# The state is the value's bits, mixed with these. It must not be 0, so the two values that would
# give 0 and 1 both give 1, and the tie tells them apart.
_MIX: Final = 0x7FA5A5A4


def is_possible(static: ir.Static, sites: list[Site], module: ir.Module, index: Index) -> bool:
    variable, scalar = static.variable, it.arithmetic(static.variable.type)
    if scalar is None or scalar.size > 4 or scalar is it.HALF or variable.volatile:
        return False
    return all(_only_computes(s.then.body, variable) for _, s in sites) and (
        static.const or _changes(variable, module, index) == len(sites)
    )


def _only_computes(statements: list[ir.Stmt], variable: ir.Variable) -> bool:
    match statements:
        case [*before, ir.Evaluate(value=ir.Assign(target=ir.Var(), value=value) as last), _]:
            own = {s.variable for b in before for s in walk(b) if type(s) is ir.Declare}
            found = effects.Effects(
                lambda v: effects.MEMORY * (v not in own), effects.Summaries().of
            )
            stores_it = places.origin(last.target) is variable
            return stores_it and not effects.writes(found.of_all([*before, value]))
    return False


def _changes(variable: ir.Variable, module: ir.Module, index: Index) -> int:
    """How many places write it, or take its address."""
    touched = [e.target for _, e in index.everywhere(module, ir.Assign)]
    touched += [e.target for _, e in index.everywhere(module, ir.Step)]
    touched += [e.object for _, e in index.everywhere(module, ir.AddressOf)]
    touched += [e for _, s in index.everywhere(module, ir.Asm) for _, e in s.outputs]
    return sum(places.origin(place) is variable for place in touched)


def rewrite(module: ir.Module, index: Index, found: dict[ir.Static, list[Site]]) -> None:
    first = next(iter(found)).variable.loc
    propose, agreed = _propose(first), _agreed(first)
    for static, sites in found.items():
        assert static.guard is not None
        tie = replace(static.guard, name=f"{static.variable.name}_tie")
        module.constants.append(tie)
        for function, s in sites:
            assert function.body is not None
            loc = bare(s.loc)
            words = [make.address(make.var(loc, word)) for word in (static.guard, tie)]
            *before, last, _ = s.then.body
            assert type(last) is ir.Evaluate and type(last.value) is ir.Assign
            proposal = call(propose, *map(copy, words), _bits(last.value.value))
            s.then.body = [*before, ir.Evaluate(loc, proposal)]
            adopt = _adopt(make.var(loc, static.variable), call(agreed, *words))
            control.replace_statements(function.body, {s: [s, adopt]})
            index.forget(function)
    module.functions[:0] = [propose, agreed]


def _adopt(variable: ir.Expr, agreed: ir.Expr) -> ir.Stmt:
    loc, t = variable.loc, variable.type
    bits = ir.Variable("bits", it.UINT, loc, temporary=True)
    value: ir.Expr = ir.Cast(loc, t, make.var(loc, bits), explicit=True)
    if make.is_floating(t):
        value = ir.Builtin(loc, t, "as_float", [make.var(loc, bits)])
    differs = make.binary("!=", _bits(copy(variable)), make.var(loc, bits))
    return ir.Block(loc, [ir.Declare(loc, bits, agreed), when(differs, [store(variable, value)])])


def _bits(value: ir.Expr) -> ir.Expr:
    if make.is_floating(value.type):
        return ir.Builtin(value.loc, it.UINT, "as_uint", [value])
    return ir.Cast(value.loc, it.UINT, value, explicit=True)


def _mixed(bits: ir.Expr) -> ir.Expr:
    return make.binary("^", bits, ir.Literal(NOWHERE, it.UINT, _MIX, f"{_MIX:#x}u"))


def _propose(at: Location) -> ir.Function:
    state, tie = state_pointer("state"), state_pointer("tie")
    bits, code = ir.Variable("bits", it.UINT, NOWHERE), ir.Variable("code", it.UINT, NOWHERE)

    def offer(word: ir.Variable, value: ir.Expr) -> ir.Stmt:
        return ir.Evaluate(NOWHERE, atomic("cmpxchg", word, uint(0), value))

    tied = [offer(tie, make.binary("+", use(code), uint(1))), fence(), store(use(code), uint(1))]
    return helper(
        at,
        "propose",
        "Offers a static variable's first value. Only the first offer counts.",
        it.VOID,
        [state, tie, bits],
        ir.Declare(NOWHERE, code, _mixed(use(bits))),
        when(make.binary("<=", use(code), uint(1)), tied),
        offer(state, use(code)),
    )


def _agreed(at: Location) -> ir.Function:
    state, tie = state_pointer("state"), state_pointer("tie")
    code = ir.Variable("code", it.UINT, NOWHERE)
    untied = [fence(), store(use(code), make.binary("-", atomic("or", tie, uint(0)), uint(1)))]
    return helper(
        at,
        "agreed",
        "The first value that was offered for a static variable.",
        it.UINT,
        [state, tie],
        ir.Declare(NOWHERE, code, make.deref(use(state))),
        when(make.binary("==", use(code), uint(1)), untied),
        ir.Return(NOWHERE, _mixed(use(code))),
    )
