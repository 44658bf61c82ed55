"""Whether a piece of IR is pure, and what it may read and write.

    out[i] = next();        // `i` is private and nothing points to it: stays as it is
    out[log->n] = next();   // `next` may change `log->n`: becomes two statements

An effect is an integer that holds three sets of storage: what is read, what is written, and what is
written outside any call. A set has one bit for all that a pointer can reach, and a bit for each
other variable. Variables share bits in turn, which at worst costs a needless temporary.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final

from cxx2cl.ir import call_graph, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Pointer
from cxx2cl.opencl import builtins

_WIDTH: Final = 256
_SET: Final = (1 << _WIDTH) - 1

MEMORY: Final = 1  # as an effect: reads memory
_CHANGES_MEMORY: Final = MEMORY | MEMORY << _WIDTH
_ANYTHING: Final = _SET | _SET << _WIDTH
_OPAQUE: Final = (ir.Asm, ir.Label, ir.Fail)  # anything may have run before a label


def is_pure(e: ir.Expr, pure_callee: Callable[[ir.Function], bool] = lambda _: False) -> bool:
    """Whether `e` only computes a value, so that it may be repeated or left out."""
    for node in walk.walk(e):
        if type(node) in (ir.Assign, ir.Step) or is_volatile(node):
            return False
        if type(node) is ir.Builtin and not builtins.is_pure(node.name):
            return False
        if type(node) is ir.Call and not pure_callee(node.function):
            return False
    return True


def is_shared(variable: ir.Variable) -> bool:
    """Whether it outlives a call of its function, so that any call or barrier may change it."""
    return variable.space in ("local", "global")


def is_volatile(node: walk.Node) -> bool:
    """Whether `node` names something volatile, or points to it."""
    owners = [getattr(node, name, None) for name in ("type", "variable", "field")]
    return any(getattr(owner, "volatile", False) for owner in owners)


def addressed_place(node: walk.Node) -> ir.Expr | None:
    """The object whose address `node` takes, with `&` or by an array's decay."""
    if type(node) is ir.AddressOf:
        return node.object
    return node.operand if type(node) is ir.Cast and make.is_decay(node) else None


def exposed_variables(function: ir.Function, index: Index) -> set[ir.Variable]:
    """The variables that `function` makes a pointer to, or into."""
    nodes = (*index.of(function, ir.AddressOf), *index.of(function, ir.Cast))
    homes = [places.origin(place) for node in nodes if (place := addressed_place(node))]
    return {home for home in homes if type(home) is ir.Variable}


def private_writers(module: ir.Module, index: Index) -> set[ir.Function]:
    """The functions that may write private memory through a pointer. Spaces must be known."""

    def writes_itself(function: ir.Function) -> bool:
        through: list[object] = [places.origin(e.target) for e in index.stores(function)]
        through += [arg.type for call in index.of(function, ir.Builtin) for arg in call.args]
        opaque = function.body is None or bool(index.of(function, ir.Asm))
        return opaque or any(type(t) is Pointer and t.space == "private" for t in through)

    return set(call_graph.reaching(module, index, writes_itself))


def variable_bit(position: int) -> int:
    return 2 << position % (_WIDTH - 1)


def writes(effect: int) -> int:
    return effect >> _WIDTH & _SET


def writes_directly(effect: int) -> int:
    return effect >> 2 * _WIDTH


def conflict(first: int, second: int) -> bool:
    """Whether it may matter which of the two comes first."""
    return bool(writes(first) & (second | writes(second)) or writes(second) & first)


class Effects:
    """The effects of one function's IR.

    `storage` gives a variable's bit, or 0 if it does not count. `targets` gives the bit of what a
    pointer variable points to, if that is not to be MEMORY. With `jumps`, nothing moves past one.
    """

    def __init__(
        self,
        storage: Callable[[ir.Variable], int],
        summary: Callable[[ir.Function], int],
        targets: dict[ir.Variable, int] | None = None,
        jumps: bool = True,
    ) -> None:
        self._opaque = _OPAQUE + ir.JUMPS if jumps else _OPAQUE
        self._storage = storage
        self._targets = targets or {}
        self._summary = summary
        self._known: dict[walk.Node, int] = {}

    def of(self, node: walk.Node) -> int:
        effect = self._known.get(node)
        if effect is None:
            effect = self._known[node] = self._compute(node)
        return effect

    def forget(self, node: walk.Node) -> None:
        """`node`, or something under it, has changed."""
        self._known.pop(node, None)

    def of_all(self, nodes: Iterable[walk.Node]) -> int:
        effect = 0
        for node in nodes:
            effect |= self.of(node)
        return effect

    def of_finding(self, place: ir.Expr) -> int:
        """The effect of working out where `place` is, without touching it."""
        return self.of_all(places.finders(place))

    def storage(self, place: ir.Expr) -> int:
        place = places.root(place)
        if type(place) is ir.Var:
            return self._storage(place.variable)
        if type(place) is ir.Deref:
            return self._target(place.pointer)
        return MEMORY if type(place) is ir.Index else 0

    def _target(self, pointer: ir.Expr) -> int:
        if type(pointer) is ir.AddressOf:
            return self.storage(pointer.object)
        return self._targets.get(pointer.variable, MEMORY) if type(pointer) is ir.Var else MEMORY

    def of_callee(self, call: ir.Call) -> int:
        """What `call` does once its arguments are known."""
        summary = self._summary(call.function)
        effect, written = summary & _CHANGES_MEMORY, writes(summary)
        for position, arg in enumerate(call.args):
            if (summary | written) & variable_bit(position):
                target = self._target(arg)
                effect |= target | target << _WIDTH if written & variable_bit(position) else target
        return effect

    def _compute(self, node: walk.Node) -> int:
        if type(node) is ir.Literal:
            return 0
        if type(node) is ir.Var:
            return self._storage(node.variable) | (_CHANGES_MEMORY if node.variable.volatile else 0)
        if isinstance(node, (ir.Deref, ir.Index, ir.Member, ir.Swizzle)):
            storage = self.storage(node)
            volatile = _CHANGES_MEMORY if make.qualifiers(node)[1] else 0
            return self.of_finding(node) | storage | volatile
        if type(node) is ir.AddressOf:
            return self.of_finding(node.object)
        if type(node) is ir.Cast and make.is_decay(node):
            return self.of_finding(node.operand)
        effect = self.of_all(walk.children(node))
        if isinstance(node, (ir.Assign, ir.Step)):
            storage = self.storage(node.target)
            return effect | storage << _WIDTH | storage << 2 * _WIDTH
        if type(node) is ir.Call:
            return effect | self.of_callee(node)
        if type(node) is ir.Builtin and not builtins.is_pure(node.name):
            return effect | (MEMORY if _only_reads(node.name) else _CHANGES_MEMORY)
        return _ANYTHING if type(node) in self._opaque else effect


def _only_reads(builtin: str) -> bool:
    return builtin.startswith(("vload", "read_image", "get_image_"))


class Summaries:
    """What a call of each function does. Its own variables do not count.

    What a reference parameter or `this` points to has the bit of that parameter's position. So
    `Vec operator+(Vec a, const Vec& b) { return a += b; }` is seen to write nothing.
    """

    def __init__(self) -> None:
        self._known: dict[ir.Function, int] = {}

    def of(self, function: ir.Function) -> int:
        effect = self._known.get(function)
        if effect is None:
            effect = self._known[function] = _CHANGES_MEMORY  # what a recursive call finds
            if function.body is not None:
                params = enumerate(function.params)
                targets = {param: variable_bit(n) for n, param in params if param.reference}
                effects = Effects(_shared_storage, self.of, targets)
                effect = self._of_body(function.body, effects)
            self._known[function] = effect
        return effect

    def forget(self, function: ir.Function) -> None:
        """Its parameters have changed."""
        self._known.pop(function, None)

    def _of_body(self, statement: walk.Node, effects: Effects) -> int:
        if type(statement) in (ir.Asm, ir.Fail):
            return _CHANGES_MEMORY
        if isinstance(statement, ir.Expr):
            return effects.of(statement) & _ANYTHING
        effect = 0
        for child in walk.children(statement):
            effect |= self._of_body(child, effects)
        return effect


def _shared_storage(variable: ir.Variable) -> int:
    return MEMORY if is_shared(variable) else 0
