"""What running closures share: the limits, and the objects from outside the evaluation."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from cxx2cl.consteval import memory
from cxx2cl.consteval.arithmetic import narrowed, wrap
from cxx2cl.consteval.failure import Exhausted, Failure
from cxx2cl.consteval.memory import Origin, Place, Shape, Storage, Value
from cxx2cl.options import Limits
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function, Variable

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Body


class Machine:
    def __init__(
        self,
        limits: Limits,
        compile_body: Callable[[Function, Location], Body],
        fetch: Callable[[Variable, Storage], bool],
    ) -> None:
        self.limits = limits
        self.steps_left = limits.constexpr_steps
        self.depth = 0
        # This stands in for a host's start-up code: any function may run.
        self.start_up = False
        self.variables: dict[Variable, Storage] = {}
        self.results: dict[tuple[Value, ...], Value] = {}  # see `calls._remembered`
        self._compile_body = compile_body
        self._fetch = fetch  # stores a variable's constant value, if it has one
        self._bodies: dict[Function, Body] = {}
        self._strings: dict[bytes, Storage] = {}
        self._unknown: dict[Variable, Storage] = {}

    def charge(self, steps: int, loc: Location) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            self.out_of_steps(loc)

    def out_of_steps(self, loc: Location) -> NoReturn:
        raise Exhausted(
            loc,
            f"constant evaluation went past the limit of {self.limits.constexpr_steps} steps",
            "look for a loop that never ends, or raise the limit with --max-constexpr-steps",
        )

    def too_many_turns(self, loc: Location) -> NoReturn:
        raise Exhausted(
            loc,
            f"at compile time, this loop went past the limit of {self.limits.constexpr_loop} turns",
            "if it does end, raise the limit with --max-constexpr-loop",
        )

    def too_deep(self, loc: Location) -> NoReturn:
        raise Exhausted(
            loc,
            f"constant evaluation went past the depth limit of {self.limits.constexpr_depth} calls",
            "look for recursion that never ends, or raise the limit with --max-constexpr-depth",
        )

    def body(self, function: Function, loc: Location) -> Body:
        body = self._bodies.get(function)
        if body is None:
            body = self._bodies[function] = self._compile_body(function, loc)
        return body

    def variable(self, variable: Variable) -> Storage:
        """Holds a variable from outside the evaluation. Its value is fetched when it is read."""
        root = self.variables.get(variable)
        if root is None:
            root = self.variables[variable] = Storage(
                [None], Origin(frozen=True, variable=variable, pending=True)
            )
        return root

    def referent(self, reference: Variable) -> Value:
        """What an outside reference binds. If that is unknown, its type is still of use."""
        root = self.variable(reference)
        if root.items[0] is not None or self._try_fetch(root.origin):
            return root.items[0]
        origin = Origin(frozen=True, variable=reference, unknown=True)
        return self._unknown.setdefault(reference, Storage([None], origin)), 0

    def string(self, literal: tree.String) -> Place:
        root = self._strings.get(literal.value)
        if root is None:
            root = self._strings[literal.value] = Storage(
                [None], Origin(frozen=True, string=literal)
            )
            characters = memory.enter(root, 0, memory.shape_of(literal.type))
            characters.items = [wrap(byte, 8, signed=True) for byte in literal.value] + [0]
        return root, 0

    def enter(self, node: Storage, slot: int, shape: Shape, loc: Location) -> Storage:
        """As `memory.enter`, but paid for first, so that a huge array cannot use up memory."""
        if node.items[slot].__class__ is not Storage:
            self.charge(20 + memory.slot_count(shape), loc)
        return memory.enter(node, slot, shape)

    def require_value(self, origin: Origin, loc: Location) -> None:
        if origin.unknown or (origin.pending and not self._try_fetch(origin)):
            assert origin.variable is not None
            raise not_a_constant(origin.variable, loc)

    def _try_fetch(self, origin: Origin) -> bool:
        variable = origin.variable
        assert variable is not None
        if origin.pending and variable.storage != "param":
            origin.pending = not self._fetch(variable, self.variable(variable))
            return not origin.pending
        return False

    def read(self, node: Storage, slot: int, loc: Location) -> Value:
        """The value of a scalar, vector or reference."""
        if node.items[slot] is None:
            self.require_value(node.origin, loc)
        value = node.items[slot]
        if value is None:
            raise Failure(loc, "this reads a value that is not initialised")
        return value

    def write(self, node: Storage, slot: int, value: Value, loc: Location) -> None:
        if node.origin.frozen:
            memory.check_writable(node, loc)
        shape = node.shape
        if shape is not None and slot in shape.bit_fields:
            value = narrowed(value, shape.bit_fields[slot])
        node.items[slot] = value


def not_a_constant(variable: Variable, loc: Location) -> Failure:
    if variable.name == "this":
        return Failure(loc, "'this' is not a constant expression")
    reason = f"'{variable.name}' is not a constant expression"
    if variable.storage == "param":
        return Failure(loc, f"the parameter {reason}", "make it a template parameter")
    changes = variable.start is not None
    if variable.constexpr or variable.type.const or (variable.storage == "static" and not changes):
        return Failure(loc, f"{reason}: its value is not known at compile time")
    return Failure(loc, reason, "declare it constexpr, if its value is known at compile time")
