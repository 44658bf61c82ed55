"""Integer arithmetic, promotions and conversions. Bounds on values rule out signed overflow."""

from fuzz.generator import spans
from fuzz.generator.model import (
    BOOL,
    INT,
    LONG,
    NARROW,
    READS,
    SHORT,
    UINT,
    ULONG,
    WRITES,
    Value,
    common,
    is_int,
)
from fuzz.generator.places import assigning, path
from fuzz.generator.scope import require, rule

_EDGES = [127, 128, 255, 256, 32767, 32768, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1]
_COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


@rule("value", 3, leaf=True)
def literal(s):
    number = s.pick(_EDGES) if s.chance(0.25) else s.pick(range(100))
    suffix, type = s.pick(
        [("", INT), ("", INT), ("", INT), ("u", UINT), ("l", LONG), ("ul", ULONG)]
    )
    if number >= type.magnitude:
        type = LONG if type.signed else ULONG
    if s.chance(0.25):
        return Value(f"(-{number}{suffix})", type, number if type.signed else type.magnitude)
    return Value(f"{number}{suffix}", type, number)


def _read(s, place):
    if not place.width:
        return Value.any(place.text, place.type)
    # A bit-field promotes by its width. Compilers differ on whether that holds through a comma
    # or a conditional, so the promotion is done here.
    bits = place.width - place.type.signed
    type = INT if bits < 32 else UINT if place.width == 32 else place.type
    # In a template, g++ and Clang can forget that `long x : 7` or `uint x : 7` promotes to int.
    promotion = f"({type.name})" if place.type.bits > type.bits or s.in_class_template else "+"
    return Value(f"({promotion}{place})", type, 1 << bits)


@rule("value", 12, leaf=True)
def variable(s):
    return _read(s, path(s, is_int, fields=True, read=True))


@rule("value", 3, READS)
def load(s):
    return _read(s, s.lvalue())


def _bound(operator, a, b):
    return a.bound * b.bound if operator == "*" else a.bound + b.bound


def _overflows(operator, a, b):
    type = common(a.type, b.type)
    return type.signed and _bound(operator, a, b) >= type.magnitude


def _made_safe(s, operator, a, b):
    """`b`, converted if need be so that `a operator b` is defined."""
    if operator in ("/", "%"):
        return Value.any(f"({b} % 5 {s.pick('+-')} 7)", b.type.promoted)
    if operator in ("<<", ">>"):
        return Value(f"({b} & {7 if a.type.bits < 32 else a.type.bits - 1})", b.type.promoted, 63)
    if operator in "+-*" and _overflows(operator, a, b):
        narrow = b.to(s.pick(NARROW))
        if s.chance(0.3) or _overflows(operator, a, narrow):
            return b.to(ULONG if a.type.bits == 64 else s.pick([UINT, ULONG]))
        return narrow
    return b


@rule("value", 8)
def arithmetic(s):
    operator = s.pick("++--**/%&|^")
    a, b = (operand.value() for operand in s.unordered(2))
    b = _made_safe(s, operator, a, b)
    type = common(a.type, b.type)
    bound = _bound(operator, a, b) if type.signed and operator in "+-*" else type.magnitude
    return Value(f"({a} {operator} {b})", type, bound)


@rule("value", 3)
def shift(s):
    """The left side comes first, so both may write."""
    operator = s.pick(["<<", ">>"])
    a = s.value()
    if operator == "<<" and a.type.promoted.signed:
        a = a.to(s.pick([type for type in (*NARROW, UINT, ULONG) if not type.signed]))
    return Value.any(f"({a} {operator} {_made_safe(s, operator, a, s.value())})", a.type.promoted)


@rule("value", 2)
def unary(s):
    a = s.value()
    type = a.type.promoted
    operator = s.pick("~+!" + "--" * (not type.signed or a.bound < type.magnitude))
    return Value.any(f"({operator}{a})", BOOL if operator == "!" else type)


@rule("value", 3)
def cast(s):
    type = BOOL if s.chance(0.1) else s.some_int()
    form = s.pick(["(({}){})", "static_cast<{}>({})", "({}(+{}))"])
    return Value.any(form.format(type.name, s.value()), type)


@rule("value", 0.7)
def through_enum(s):
    if s.chance(0.5):
        return Value(f"(+static_cast<Small>({s.value()}))", INT, 256)
    return Value.any(f"((short)static_cast<Wide>({s.value()}))", SHORT)


@rule("value", 0.5)
def through_float(s):
    """Each step is exact, so rounding and contraction do not matter."""
    scale = s.pick(["0.5f", "-0.25f", "3.0f"])
    return Value(f"((int)({s.value().to(SHORT)} * {scale}))", INT, 1 << 17)


@rule("value", 1.5)
def type_of(s):
    return Value(f"kind({s.value()})", INT, 32)


@rule("value", 3)
def conditional(s):
    test, a, b = s.condition(), s.value(), s.value()
    type = common(a.type, b.type)
    bound = max(a.bound, b.bound) if type.signed else type.magnitude
    return Value(f"({test} ? {a} : {b})", type, bound)


@rule("value", 2)
def truth(s):
    return Value.any(s.condition(), BOOL)


@rule("condition", 3, leaf=True)
def one_bit(s):
    return f"({s.but(depth=s.depth + 1).value()} & {s.pick('1124')})"


@rule("condition", 2)
def comparison(s):
    a, b = (operand.value() for operand in s.unordered(2))
    return f"({a} {s.pick(_COMPARISONS)} {b})"


@rule("condition", 3)
def short_circuit(s):
    s = s.but(depth=s.depth + s.chance(0.5))
    return f"({'!' * s.chance(0.2)}{s.condition()} {s.pick(['&&', '||'])} {s.condition()})"


def _target(s):
    return path(s, is_int, True, fields=True) if s.chance(0.7) else s.lvalue(is_int, True)


def _result(text, place):
    result = Value.any(text, place.type)
    return result.to(place.type) if place.width else result


@rule("value", 4, WRITES)
def assignment(s):
    """The right side comes first, so both may write."""
    place = _target(s)
    old = _read(s, place)
    operators = ["", "", "", *"+-*/%&|^", ">>"] + ["<<"] * (not old.type.promoted.signed)
    operator = s.pick(operators)
    value = _made_safe(s, operator, old, s.value()) if operator else s.value()
    return _result(assigning(place, operator, value), place)


@rule("value", 2, WRITES)
def increment(s):
    place = _target(s)
    require(place.type != BOOL and not _overflows("+", _read(s, place), Value("1", INT, 1)))
    return _result(s.pick(["(++{})", "(--{})", "({}++)", "({}--)"]).format(place), place)


@rule("value", 3, WRITES, leaf=True)
def logged(s):
    """The result depends on everything that was logged before."""
    return Value(f"L.add({s.value() if s.depth >= 0 else s.pick(range(100))})", UINT, 1 << 24)


@rule("value", 1, READS, leaf=True)
def log_length(s):
    return Value.any("L.count", UINT)


@rule("value", 2, WRITES)
def comma(s):
    first, value = spans.mark(spans.OPTIONAL, f"(void){s.value()}, "), s.value()
    return value._replace(text=f"({first}{value})")


@rule("value", 1)
def fold(s):
    if s.chance(0.5):
        return Value.any(f"total({', '.join(str(o.value()) for o in s.unordered(3))})", ULONG)
    return Value.any(f"Ordered{{{s.value()}, {s.value()}, {s.value()}}}.hash", ULONG)


@rule("statement", 10, leaf=True)
def assign(s):
    return f"{s.pick([assignment, assignment, increment])(s)};"


@rule("statement", 6, leaf=True)
def log(s):
    return f"L.add({s.but(depth=s.depth + 1).value()});"
