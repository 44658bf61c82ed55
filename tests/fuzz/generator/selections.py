"""Calls that return one of their reference arguments: `std::max` and its kin, and users' own."""

from fuzz.generator.model import READS, Lvalue, Value, exactly, is_class, is_int
from fuzz.generator.scope import require, rule


def _places(s, count, wanted, writable=False):
    first, *others = s.unordered(count)
    a = first.lvalue(wanted, writable)
    return [a, *(at.lvalue(exactly(a.type), writable) for at in others)]


def _operands(s, count, type):
    """Each is an object in some space, or a temporary."""
    return [
        at.lvalue(exactly(type)).text if s.chance(0.6) else at.of_type(type)
        for at in s.unordered(count)
    ]


def _order(s, type):
    if is_class(type):
        return ", BySum{}"
    low_bits = ", [](auto a, const auto& b) { return (a & 3) < (b & 3); }"  # which makes ties
    return s.pick(["", "", "", "", ", std::greater<>{}", low_bits])


def _extreme(s, type, a, b):
    order = _order(s, type)
    if s.chance(0.2):
        return f"std::minmax({a}, {b}{order}).{s.pick(['first', 'second'])}"
    return f"std::{s.pick(['min', 'max'])}({a}, {b}{order})"


@rule("lvalue", 4, READS, theme="library")
def extreme_place(s, wanted, writable):
    require(not writable)
    a, b = _places(s, 2, lambda type: wanted(type) and (is_int(type) or is_class(type)))
    return Lvalue(_extreme(s, a.type, a, b), a.type, False)


@rule("lvalue", 1, READS, theme="library")
def clamped_place(s, wanted, writable):
    require(not writable)
    v, a, b = _places(s.at_most(READS), 3, lambda type: wanted(type) and is_int(type))
    return Lvalue(f"std::clamp({v}, std::min({a}, {b}), std::max({a}, {b}))", v.type, False)


@rule("value", 5, READS, theme="library")
def extreme(s):
    type = s.pick([s.program.cell, s.at_most(READS).lvalue().type])
    if s.chance(0.15):
        listed = ", ".join(s.of_type(type) for _ in range(3))
        return Value.any(f"std::{s.pick(['min', 'max'])}({{{listed}}})", type)
    return Value.any(_extreme(s, type, *_operands(s, 2, type)), type).to(type)


@rule("value", 2, READS, theme="library")
def clamped(s):
    type = s.program.cell
    (v,), low = _operands(s, 1, type), s.pick(range(60))
    bounds = f"({type.name}){low}, ({type.name}){low + s.pick(range(60))}"
    return Value.any(f"std::clamp({v}, {bounds})", type).to(type)


@rule("statement", 3, leaf=True, theme="library")
def running_extreme(s):
    s = s.at_most(READS)
    best = s.lvalue(is_int, True)
    return f"{best} = {_extreme(s, best.type, best, *_operands(s, 1, best.type))};"


@rule("statement", 2, leaf=True, theme="library")
def both_extremes(s):
    """The names refer to the arguments."""
    a, b = _places(s, 2, is_int)
    names = [Lvalue(s.name("b"), a.type, False) for _ in range(2)]
    s.variables += names
    return f"auto [{names[0]}, {names[1]}] = std::minmax({a}, {b}{_order(s, a.type)});"


@rule("lvalue", 1, READS, runtime=True, theme="library")
def wrapped(s, wanted, writable):
    place = s.lvalue(wanted, writable)
    forms = ["std::ref({}).get()", "std::get<0>(std::tie({}))"]
    form = s.pick(forms + ["std::as_const({})"] * (not writable))
    return Lvalue(form.format(place), place.type, place.writable and form in forms)


@rule("lvalue", 2, READS, theme="aliasing")
def by_comparison(s, wanted, writable):
    require(not writable)
    name, count = s.pick([("Larger{}", 2), ("median", 3)])
    places = _places(s, count, lambda type: wanted(type) and is_int(type))
    return Lvalue(f"{name}({', '.join(map(str, places))})", places[0].type, False)


@rule("value", 2, READS, theme="aliasing")
def by_comparison_with_temporaries(s):
    (name, count), type = s.pick([("Larger{}", 2), ("median", 3)]), s.program.cell
    return Value.any(f"{name}({', '.join(_operands(s, count, type))})", type).to(type)


@rule("lvalue", 2, READS, theme="aliasing")
def by_operator(s, wanted, writable):
    a, b = _places(s.at_most(READS), 2, lambda type: wanted(type) and is_int(type), writable)
    both = a.writable and b.writable
    holder = f"Either<{'const ' * (not both)}{a.type.name}>{{{a}, {b}}}"
    return Lvalue(f"({holder}[{s.at_most(READS).condition()}])", a.type, both)


@rule("lvalue", 1, theme="aliasing")
def by_tag(s, wanted, writable):
    a, b = _places(s, 2, wanted, True)
    return Lvalue(f"sided(Side<{s.pick(['true', 'false'])}>{{}}, {a}, {b})", a.type)


@rule("lvalue", 1.5, READS, theme="aliasing")
def by_lambda(s, wanted, writable):
    s = s.in_lambda()
    a = s.lvalue(lambda type: wanted(type) and is_int(type), writable)
    b = s.lvalue(exactly(a.type), writable)
    both = a.writable and b.writable
    body = f"if ({s.condition()}) return {a}; return {b};"
    return Lvalue(f"([&]() -> {'const ' * (not both)}{a.type.name}& {{ {body} }}())", a.type, both)
