"""OpenCL's vectors: literals, swizzles, operators and built-ins.

Only Intel's runtime can judge them. Signed lanes take part in nothing that can overflow.
"""

from typing import NamedTuple

from fuzz.generator.model import INT, INTEGERS, READS, WRITES, Int, Lvalue, Value
from fuzz.generator.scope import require, rule

_LENGTHS = [2, 3, 4, 8]


class Vector(NamedTuple):
    lane: Int
    length: int

    @property
    def name(self):
        return f"{self.lane.name}{self.length}"


def declare(s):
    """Vectors in each space and in a class. Returns their declarations and their logging."""
    lanes = s.program.rng.sample(INTEGERS, 2)
    declarations, logging = [], []
    for index in range(4):
        type, name = Vector(lanes[index % 2], s.pick(_LENGTHS)), s.name("w")
        holder = f"Holder<{type.name}>"
        start = f"({type.name})({', '.join(str(s.pick(range(99))) for _ in range(type.length))})"
        declaration, text = s.pick(
            [
                (f"{type.name} {name};", name),
                (f"__local {type.name} {name};", name),
                (f"{type.name}* {name} = ({type.name}*)(heap + {256 * index});", f"(*{name})"),
                (f"{holder} {name};", f"{name}.item"),
                (f"{holder}* {name} = ({holder}*)(heap + {256 * index});", f"{name}->get()"),
            ]
        )
        declarations.append(f"{declaration}\n{text} = {start};")
        s.program.vectors.append(Lvalue(text, type))
        # Like a bit-field, a lane has no address.
        lane = Lvalue("", type.lane, width=type.lane.bits)
        parts = [lane._replace(text=f"{text}.s{i}") for i in range(type.length)]
        s.variables += s.program.rng.sample(parts, 2)
        logging += [f"L.add({part});" for part in parts]
    return declarations, logging


def _some_vector(s):
    return s.pick(s.program.vectors).type._replace(length=s.pick(_LENGTHS))


def _pair(s, type):
    return [operand.vector(type) for operand in s.unordered(2)]


def _scalar(s, type):
    return s.value().to(type.lane).text


def _swizzle(s, source, length, distinct=False):
    rng = s.program.rng
    if source.length == 2 * length and s.chance(0.4):
        return s.pick([".lo", ".hi", ".even", ".odd"])
    lanes = range(source.length)
    chosen = rng.sample(lanes, length) if distinct else rng.choices(lanes, k=length)
    if source.length <= 4 and length <= 4 and s.chance(0.5):
        return "." + "".join("xyzw"[i] for i in chosen)
    return ".s" + "".join(map(str, chosen))


def _target(s, type):
    whole = s.pick(
        v for v in s.program.vectors if v.type.lane == type.lane and v.type.length >= type.length
    )
    if whole.type == type and s.chance(0.5):
        return whole.text
    return whole.text + _swizzle(s, whole.type, type.length, distinct=True)


@rule("vector", 1, leaf=True)
def splat(s, type):
    return f"(({type.name})({_scalar(s, type)}))"


@rule("vector", 8, READS, leaf=True)
def variable(s, type):
    return _target(s, type)


@rule("vector", 3)
def swizzled(s, type):
    source = type._replace(length=s.pick(_LENGTHS))
    return s.vector(source) + _swizzle(s, source, type.length)


@rule("vector", 2)
def literal(s, type):
    sizes = []
    while left := type.length - sum(sizes):
        sizes.append(s.pick(n for n in (1, 2, 3, 4) if n <= left and n < type.length))
    items = (
        _scalar(at, type) if size == 1 else at.vector(type._replace(length=size))
        for at, size in zip(s.unordered(len(sizes)), sizes, strict=True)
    )
    return f"(({type.name})({', '.join(items)}))"


def _operator(s, type):
    return s.pick(["&", "|", "^", ">>"] + ["+", "-", "*", "<<"] * (not type.lane.signed))


@rule("vector", 5)
def arithmetic(s, type):
    first, second = s.unordered(2)
    other = second.vector(type) if s.chance(0.6) else _scalar(second, type)
    return f"({first.vector(type)} {_operator(s, type)} {other})"


@rule("vector", 2)
def mask(s, type):
    a, b = _pair(s, type)
    operator = s.pick(["<", ">=", "==", "&&", "||"])
    if operator in ("&&", "||"):  # Oclgrind gets these wrong if an operand is constant
        require(s.level >= READS)
        a, b = _target(s, type), _target(s, type)
    sign = s.pick("~+" + "!" * type.lane.signed)
    return f"as_{type.name}({a} {operator} {sign}{b})"


@rule("vector", 2)
def conditional(s, type):
    if s.chance(0.5):
        return f"({s.condition()} ? {s.vector(type)} : {s.vector(type)})"
    a, b, then, otherwise = (operand.vector(type) for operand in s.unordered(4))
    # Without the casts, Clang takes operands in different spaces for different types.
    return f"({a} < {b} ? ({type.name})({then}) : ({type.name})({otherwise}))"


@rule("vector", 2)
def converted(s, type):
    source = _some_vector(s)._replace(length=type.length)
    return f"convert_{type.name}{'_sat' * type.lane.signed}({s.vector(source)})"


@rule("vector", 3)
def builtin(s, type):
    if s.chance(0.3):
        first, second = s.unordered(2)
        return f"{s.pick(['min', 'max'])}({first.vector(type)}, {_scalar(second, type)})"
    return "{}({}, {})".format(s.pick(["min", "max", "add_sat", "hadd"]), *_pair(s, type))


@rule("vector", 1)
def through_template(s, type):
    return s.pick(["same({})", "boxed({}).get()"]).format(s.vector(type))


@rule("vector", 3, WRITES)
def assigned(s, type):
    operator = _operator(s, type) if s.chance(0.5) else ""
    return f"({_target(s, type)} {operator}= {s.vector(type)})"


@rule("vector", 1, WRITES)
def stepped(s, type):
    require(not type.lane.signed)
    return s.pick(["(++{})", "({}--)"]).format(_target(s, type))


@rule("value", 10)
def lane(s):
    type = _some_vector(s)
    if type.lane.signed and s.chance(0.2):
        return Value(f"{s.pick(['any', 'all'])}({s.vector(type)})", INT, 1)
    return Value.any(f"(+{s.vector(type)}{_swizzle(s, type, 1)})", type.lane.promoted)


@rule("statement", 40, leaf=True)
def assign(s):
    return assigned(s.but(depth=s.depth + 1), _some_vector(s)) + ";"
