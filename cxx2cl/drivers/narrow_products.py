"""NVIDIA miscomputes sums of products of bytes, shorts and bit-fields.

    pixel.x * 5 + pixel.z * 9           convert_int(pixel.x) * 5 + convert_int(pixel.z) * 9

NVIDIA makes one dot-product instruction of such a sum, and when the values start at bits 0 and 16
of one register it reads 16 bits for each. It does the same with shorts, and cuts a 64-bit sum
of their products to 32 bits. It cannot see through `convert_int`.

The multiplication may be far from the widening, so this follows integers through the whole module.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import INT, SHORT, Vector, arithmetic, integer_in
from cxx2cl.ir.walk import Node, children, rewrite
from cxx2cl.support.reach import reached_from

# Where a value goes: a variable, a function's result, memory, a product or a 64-bit sum.
Sink = ir.Variable | ir.Function | str | ir.Expr | None
_MEMORY: Final = "memory"
_PASSING: Final = frozenset(("+", "-", "&", "|", "^", "<<", ">>", ","))


def _is_narrow(e: ir.Expr) -> bool:
    """Whether `e` widens a byte, or sign-extends fewer than 16 bits."""
    return 0 < _extended_bits(e) < 16


def _is_short(e: ir.Expr) -> bool:
    return _extended_bits(e) == 16


def _extended_bits(e: ir.Expr) -> int:
    """How many bits `e` widens, or 0."""
    if type(e) is ir.Cast:
        source, target = integer_in(e.operand.type), integer_in(e.type)
        if type(e.type) is Vector or type(e.operand) is ir.Literal:
            return 0
        return 8 * source.size if source and target and source.size < target.size else 0
    if type(e) is not ir.Binary or e.op != ">>" or type(e.right) is not ir.Literal:
        return 0
    raised = e.left.operand if type(e.left) is ir.Cast else e.left
    word = arithmetic(e.type)
    if type(raised) is not ir.Binary or raised.op != "<<" or not word or word.kind != "signed":
        return 0
    return 8 * word.size - int(e.right.value)


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    widenings = chain(index.everywhere(module, ir.Cast), index.everywhere(module, ir.Binary))
    if not any(0 < _extended_bits(e) <= 16 for _, e in widenings):
        return
    objects = [e.object for _, e in index.everywhere(module, ir.AddressOf)]
    flows = _Flows({e.variable for e in objects if type(e) is ir.Var})
    for function in module.functions:
        flows.read(function)
    multiplied = flows.reaching(flows.products)
    summed = flows.reaching(flows.reaching(flows.wide_sums).intersection(flows.products))
    factors = {e: function for e, function, sink in flows.narrow if sink in multiplied}
    factors |= {e: function for e, function, sink in flows.shorts if sink in summed}
    for function in dict.fromkeys(factors.values()):
        assert function.body is not None
        rewrite(function.body, lambda node: _hidden(node) if node in factors else node)
        index.forget(function)


def _hidden(e: ir.Expr) -> ir.Expr:
    narrow = e.operand if type(e) is ir.Cast else ir.Cast(e.loc, SHORT, e, explicit=True)
    hidden = ir.Builtin(e.loc, INT, "convert_int", [narrow])
    explicit = type(e) is ir.Cast and e.explicit
    return hidden if e.type is INT else ir.Cast(e.loc, e.type, hidden, explicit)


class _Flows:
    def __init__(self, addressed: set[ir.Variable]) -> None:
        self.narrow: list[tuple[ir.Expr, ir.Function, Sink]] = []
        self.shorts: list[tuple[ir.Expr, ir.Function, Sink]] = []
        self.products: list[Sink] = []
        self.wide_sums: list[Sink] = []
        self._addressed = addressed
        self._sources: dict[Sink, list[Sink]] = defaultdict(list)

    def read(self, function: ir.Function) -> None:
        self._function = function
        if function.body is not None:
            self._statement(function.body)

    def reaching(self, goals: Iterable[Sink]) -> set[Sink]:
        return reached_from(goals, self._sources.__getitem__)

    def _statement(self, s: Node) -> None:
        if type(s) is ir.Declare and s.init is not None:
            self._value(s.init, self._home(s.variable))
        elif type(s) is ir.Return and s.value is not None:
            self._value(s.value, self._function)
        elif isinstance(s, ir.Expr):
            self._value(s, None)
        elif type(s) is not ir.Case:  # which must stay constant
            for child in children(s):
                self._statement(child)

    def _value(self, e: ir.Expr, sink: Sink, cut: bool = False) -> None:
        """`cut` says that `e` becomes a short on its way, which is met again where it is widened.

        That spares the old bits around a new bit-field, which may be unset: PoCL assumes that no
        such value reaches a built-in.
        """
        if type(e) is ir.Literal or (type(e) is ir.Var and sink is None):
            return
        integer = integer_in(e.type)
        if type(e) is ir.Braces:
            sink = _MEMORY
        elif integer is None or integer.size == 1:  # a byte is met again where it is widened
            sink = None
        if sink is not None and _is_narrow(e):
            self.narrow.append((e, self._function, sink))
            sink = None
        elif sink is not None and not cut and _is_short(e):
            self.shorts.append((e, self._function, sink))
        if type(e) is ir.Assign:
            self._assign(e, sink)
        elif type(e) is ir.Call:
            self._sources[sink].append(e.function)
            homes = map(self._home, e.function.params)
            for argument in e.args:
                self._value(argument, next(homes, None))
        else:
            onward = self._junction(e, e.op, sink) if type(e) is ir.Binary else None
            onward = onward or _operand_sink(e, sink)
            cut = onward is sink and (cut or (integer is not None and integer.size == 2))
            for child in children(e):
                assert isinstance(child, ir.Expr)
                count = type(e) is ir.Binary and e.op in ("<<", ">>") and child is e.right
                self._value(child, None if count else onward, cut)
            if sink is not None and type(e) in (ir.Var, ir.Member, ir.Index, ir.Deref):
                self._sources[sink].append(self._storage(e))

    def _assign(self, e: ir.Assign, sink: Sink) -> None:
        storage = self._storage(e.target)
        junction = self._junction(e, e.op[:-1], storage)
        if junction is not None:
            self._sources[sink].append(junction)
        self._value(e.target, junction or sink)
        self._value(e.value, junction or storage)

    def _junction(self, e: ir.Expr, op: str, sink: Sink) -> Sink:
        """`e` itself, if it is a product or a 64-bit sum. Its operands then go to it."""
        integer = integer_in(e.type)
        if op == "*":
            self.products.append(e)
        elif op in ("+", "-") and integer and integer.size == 8:
            self.wide_sums.append(e)
        else:
            return None
        self._sources[sink].append(e)
        return e

    def _storage(self, place: ir.Expr) -> Sink:
        while type(place) is ir.Swizzle:
            place = place.vector
        return self._home(place.variable) if type(place) is ir.Var else _MEMORY

    def _home(self, variable: ir.Variable) -> Sink:
        return _MEMORY if variable in self._addressed else variable


def _operand_sink(e: ir.Expr, sink: Sink) -> Sink:
    """Where the operands of `e` go, if it goes to `sink`."""
    if type(e) is ir.Binary:
        return sink if e.op in _PASSING else None
    return None if type(e) in (ir.Builtin, ir.Member, ir.Index, ir.Deref) else sink
