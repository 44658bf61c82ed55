"""The state of generation at one point of a program, and the choice among rules."""

import collections
import random
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fuzz.generator import spans
from fuzz.generator.model import (
    FIXED,
    INT,
    INTEGERS,
    NODE,
    READS,
    WRITES,
    Function,
    Pointer,
    Reference,
    is_int,
    is_standard,
)


class Stuck(Exception):
    """A rule does not apply here, so another is tried."""


class Rule(NamedTuple):
    make: object
    weight: float
    level: int
    leaf: bool  # it ends the recursion, and no program switches it off
    runtime: bool  # it cannot be part of a constant expression
    theme: str  # one of THEMES, which a program takes or leaves as a whole; or empty


RULES = collections.defaultdict(list)
THEMES = {
    "library": [0, 1, 1, 2],
    "aliasing": [0, 1, 1, 2],
    "arithmetic": [0, 1, 2],
    "indirect": [0, 0, 1],
}


def rule(kind, weight, level=FIXED, leaf=False, runtime=False, theme=""):
    def register(make):
        RULES[kind].append(Rule(make, weight, level, leaf, runtime, theme))
        return make

    return register


def require(condition):
    if not condition:
        raise Stuck


class Program:
    """Each program favours some rules and drops others, which finds more than one even mix."""

    def __init__(self, seed, themes=THEMES, inexact=True):
        self.rng = random.Random(seed)
        self.inexact = inexact  # whether a product of floats may need rounding
        self.themes = {"": 1} | {name: self.rng.choice(themes.get(name, [0])) for name in THEMES}
        self.weights = {
            r: r.weight
            * self.themes[r.theme]
            * (1 if r.leaf else self.rng.choice([0, 0, 1, 1, 1, 4]))
            for kind in sorted(RULES)
            for r in RULES[kind]
        }
        self.cell = self.rng.choice([INT, INT, *INTEGERS])
        self.linked = self.rng.random() < 0.3  # whether it has a graph of Nodes
        self.arena = self.rng.random() < 0.8  # whether objects share `heap` with the cells
        self.classes = []
        self.standards = []  # the types from the standard library
        self.layouts = {}  # the integers within each struct that has attributes, by its name
        self.functions = []
        self.constants = []
        self.polymorphic = False  # whether it has the classes of `hierarchies`
        self.start_logs = []  # statements that log what the initialisers of `statics` did
        self.vectors = []
        self.names = 0
        self.awkward = []


@dataclass
class Scope:
    program: Program
    variables: list = field(default_factory=list)
    level: int = WRITES
    depth: int = 2  # of expressions that may still nest
    nesting: int = 2  # of statements
    constexpr: bool = False
    numbered: bool = False  # the template parameter N is in sight
    in_class_template: bool = False
    copyable: bool = False  # a lambda may capture *this
    function: object = None  # the one that `return` leaves
    exits: tuple = ()  # the other jumps that are valid here

    def but(self, **changes):
        return replace(self, **changes)

    def inner(self, *variables, **changes):
        """A block within this one, which also sees `variables`."""
        return replace(self, variables=[*self.variables, *variables], **changes)

    def in_lambda(self, *parameters, result=None, **changes):
        """The body of a lambda that captures by `[&]`."""
        seen = [*self.program.constants, *(v for v in self.variables if v.name), *parameters]
        return replace(self, variables=seen, function=Function("", (), result), exits=(), **changes)

    def at_most(self, level):
        return replace(self, level=min(self.level, level))

    def chance(self, probability):
        return self.program.rng.random() < probability

    def pick(self, options):
        options = list(options)
        require(options)
        return self.program.rng.choice(options)

    def name(self, prefix):
        self.program.names += 1
        return f"{prefix}{self.program.names}"

    def unordered(self, count, writer=None):
        """Scopes for operands that C++ may evaluate in any order."""
        if writer is None and count and self.level == WRITES and (count == 1 or self.chance(0.5)):
            writer = self.pick(range(count))
        if writer is None:
            return [self.at_most(READS)] * count
        return [self if i == writer else self.at_most(FIXED) for i in range(count)]

    def expand(self, kind, *arguments):
        room = self.nesting if kind == "statement" else self.depth
        weights = {
            r: self.program.weights[r]
            for r in RULES[kind]
            if self.program.weights[r]
            and r.level <= self.level
            and (r.leaf or room > 0)
            and not (r.runtime and self.constexpr)
        }
        depth = self.pick([0, 1, 1, 2, 2]) if kind == "statement" else self.depth - 1
        while weights:
            chosen = self.program.rng.choices(list(weights), list(weights.values()))[0]
            try:
                return chosen.make(self.but(depth=depth), *arguments)
            except Stuck:
                del weights[chosen]
        raise Stuck

    def value(self):
        value = self.expand("value")
        return value._replace(text=spans.mark(spans.VALUE, value.text))

    def condition(self):
        """A value that is true about half of the time."""
        return spans.mark(spans.VALUE, self.expand("condition"))

    def index(self, length):
        if self.depth < 0 or self.chance(0.5):
            return str(self.pick(range(length)))
        return f"{self.value()} & {length - 1}"

    def lvalue(self, wanted=is_int, writable=False):
        """An lvalue that is no bit-field and no part of a temporary, of a type that is `wanted`."""
        return self.expand("lvalue", wanted, writable)

    def pointer(self, const):
        return self.expand("pointer", const)

    def subscript(self, const):
        """A cell. The pointer comes before the index, so both may write."""
        pointer, index = self.pointer(const), self.index(4)
        return f"{pointer if index.isdigit() else f'BASE({pointer})'}[{index}]"

    def object(self, cls):
        """A prvalue of a class."""
        return self.expand("object", cls)

    def vector(self, type):
        return spans.mark(spans.VECTOR, self.expand("vector", type))

    def statement(self):
        return spans.mark(spans.STATEMENT, self.expand("statement") + "\n")

    def of_type(self, type):
        """An expression of exactly this type."""
        if isinstance(type, Pointer):
            return self.pointer(type.const)
        if isinstance(type, Reference):
            return self.subscript(False)
        if type is NODE:
            return self.expand("node")
        if is_standard(type):
            return self.expand("standard", type)
        return self.value().to(type).text if is_int(type) else self.object(type)

    def some_int(self):
        return self.pick([*INTEGERS, INT, self.program.cell, self.program.cell])

    def some_address(self):
        return NODE if self.program.linked and self.chance(0.4) else self.some_pointer()

    def some_pointer(self):
        return Pointer(self.program.cell, self.chance(0.4))
