"""Random IR, printed with few casts and parentheses, computes what its full form does."""

import math
import random
import struct

import numpy as np
import pytest
from harness import launch
from hypothesis import given, settings
from hypothesis import strategies as st

from cxx2cl.emit import emit, literals
from cxx2cl.emit.wrapping import wrap
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as t
from cxx2cl.ir.checker import check
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import NOWHERE as AT

WIDE = [t.INT, t.UINT, t.LONG, t.ULONG]
INTEGERS = [t.BOOL, t.CHAR, t.UCHAR, t.SHORT, t.USHORT, *WIDE]
OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b,
}
COMPARISONS = {"<": int.__lt__, ">=": int.__ge__, "==": int.__eq__, "!=": int.__ne__}


def wrapped(value, type):
    if type is t.BOOL:
        return int(value != 0)
    bits = 8 * type.size
    low = -(2 ** (bits - 1)) if type.kind == "signed" else 0
    return (value - low) % 2**bits + low


class Generator:
    """Makes an expression of a given type, together with its value."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = {
            ir.Variable(f"{type.name}_{i}", type, AT): self.number(type)
            for type in INTEGERS
            for i in range(2)
        }

    def number(self, type):
        bits = self.random.choice([2, 7, 8, 16, 31, 32, 64])
        return wrapped(self.random.randrange(-(2**bits), 2**bits), type)

    def make(self, type, depth):
        kinds = [self.literal, self.variable]
        if depth:
            kinds = [self.cast, self.cast, self.cast, self.choice, self.variable, self.literal]
            kinds += [self.comparison, self.logic] * 2 if type is t.BOOL else [self.larger]
            kinds += [self.binary, self.binary, self.shift, self.unary] * (type in WIDE)
        while True:
            e, value = self.random.choice(kinds)(type, depth - 1)
            if type.kind != "signed" or value == wrapped(value, type):  # no signed overflow
                return e, wrapped(value, type)

    def literal(self, type, depth):
        value = self.number(type)
        return ir.Literal(AT, type, value), value

    def variable(self, type, depth):
        variable = self.random.choice([v for v in self.variables if v.type is type])
        return ir.Var(AT, type, variable), self.variables[variable]

    def cast(self, type, depth):
        e, value = self.make(self.random.choice(INTEGERS), depth)
        return ir.Cast(AT, type, e, self.random.random() < 0.2), wrapped(value, type)

    def choice(self, type, depth):
        (c, which), (a, x), (b, y) = [self.make(each, depth) for each in (t.BOOL, type, type)]
        return ir.Conditional(AT, type, c, a, b), x if which else y

    def larger(self, type, depth):
        (a, x), (b, y) = self.make(type, depth), self.make(type, depth)
        return ir.Builtin(AT, type, "max", [a, b]), max(x, y)

    def comparison(self, type, depth):
        op, operands = self.random.choice(list(COMPARISONS)), self.random.choice(WIDE)
        (a, x), (b, y) = self.make(operands, depth), self.make(operands, depth)
        return ir.Binary(AT, type, op, a, b), int(COMPARISONS[op](x, y))

    def logic(self, type, depth):
        op = self.random.choice(["&&", "||", "!"])
        (a, x), (b, y) = self.make(type, depth), self.make(type, depth)
        if op == "!":
            return ir.Unary(AT, type, op, a), 1 - x
        return ir.Binary(AT, type, op, a, b), x & y if op == "&&" else x | y

    def binary(self, type, depth):
        op = self.random.choice(list(OPERATORS))
        (a, x), (b, y) = self.make(type, depth), self.make(type, depth)
        return ir.Binary(AT, type, op, a, b), OPERATORS[op](x, y)

    def shift(self, type, depth):
        (a, x), (b, y) = self.make(type, depth), self.make(self.random.choice(WIDE), depth)
        return ir.Binary(AT, type, ">>", a, b), x >> y % (8 * type.size)

    def unary(self, type, depth):
        op, (a, x) = self.random.choice("-~+"), self.make(type, depth)
        return ir.Unary(AT, type, op, a), {"-": -x, "~": ~x, "+": x}[op]


def stored(values, type, declarations=(), constants=()):
    """Run a kernel that stores each expression in a buffer of `type`."""
    out = ir.Variable("out", t.pointer_to(type, "global"), AT)
    body = list(declarations)
    for i, value in enumerate(values):
        place = ir.Index(AT, type, ir.Var(AT, out.type, out), ir.Literal(AT, t.INT, i))
        body.append(ir.Evaluate(AT, ir.Assign(AT, type, "=", place, value)))
    kernel = ir.Function(t.Name("test"), AT, t.VOID, [out], ir.Block(AT, body), kernel=True)
    module = ir.Module([kernel], list(constants))
    check(module)
    code = emit(module, Options(), Reporter()).code
    dtype = {t.LONG: np.int64, t.FLOAT: np.float32, t.DOUBLE: np.float64}[type]
    return launch(code, "test", (1,), (1,), np.zeros(len(values), dtype))[0]


@pytest.mark.parametrize("seed", range(3))
def test_random_integer_expressions(seed):
    generator = Generator(seed)
    made = [generator.make(generator.random.choice(INTEGERS), 4) for _ in range(400)]
    declarations = [
        ir.Declare(AT, variable, ir.Literal(AT, variable.type, value))
        for variable, value in generator.variables.items()
    ]
    results = stored([ir.Cast(AT, t.LONG, e) for e, _ in made], t.LONG, declarations)
    assert results.tolist() == [wrapped(value, t.LONG) for _, value in made]


@pytest.mark.parametrize(("type", "code"), [(t.FLOAT, "f"), (t.DOUBLE, "d")])
@pytest.mark.parametrize("in_table", [False, True])
def test_floating_literals_keep_their_bits(type, code, in_table):
    source = random.Random(1)
    values = [struct.unpack(code, source.randbytes(type.size))[0] for _ in range(300)]
    values = [value for value in values if value == value]
    # Read as a double first, the shortest spelling of the last one rounds to its neighbour.
    edges = [0.0, -0.0, 0.1, 1e16, 1e-45, 3.4028235e38, math.inf, -math.inf, 7.038531e-26]
    values += [literals.rounded(value, type) for value in edges] + [math.nan]
    items, constants = [ir.Literal(AT, type, value) for value in values], []
    if in_table:
        array = t.array_of(type, len(items))
        constants = [ir.Variable("table", array, AT, "constant", init=ir.Braces(AT, array, items))]
        items = [
            ir.Index(AT, type, ir.Var(AT, array, constants[0]), ir.Literal(AT, t.INT, i))
            for i in range(len(items))
        ]
    results = stored(items, type, constants=constants)
    assert results[:-1].tobytes() == struct.pack(f"{len(values) - 1}{code}", *values[:-1])
    assert math.isnan(results[-1])


def test_floats_are_spelled_shortly():
    spelled = [
        literals.floating(literals.rounded(v, t.FLOAT), t.FLOAT, False) for v in (0.1, 2, 1e-7)
    ]
    assert spelled == ["0.1f", "2.0f", "1e-07f"]


EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "a_rather_long_name", '"a, (b + \\" c"', "'('", "f()"]),
    lambda inner: st.tuples(
        st.sampled_from(["{} + {}", "({} && {})", "call({}, {})", "{}[{}]", "c ? {} : {}"]),
        inner,
        inner,
    ).map(lambda parts: parts[0].format(*parts[1:])),
    max_leaves=40,
)


@settings(max_examples=60)
@given(EXPRESSIONS)
def test_wrapping_changes_only_the_space_between_tokens(text):
    lines = wrap(text, 4, 8, 100)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert "\n".join(lines).count('"a, (b + \\" c"') == text.count('"a, (b + \\" c"')
