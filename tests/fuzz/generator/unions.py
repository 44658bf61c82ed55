"""`optional` and `variant`. No reference to the content outlives a statement, as it may vanish."""

from fuzz.generator.model import READS, ULONG, WRITES, Lvalue, Value, is_int
from fuzz.generator.scope import require, rule
from fuzz.generator.standard import item, of_kind
from fuzz.generator.statements import summary


def _optional_integer(type):
    return of_kind("optional")(type) and is_int(type.elements[0])


@rule("statement", 8, leaf=True, theme="library")
def change_optional(s):
    place = s.at_most(READS).lvalue(of_kind("optional"), True)
    (type,) = place.type.elements
    forms = ["{0}.reset();", "{0} = std::nullopt;", "{0} = {1};", "{0}.emplace({1});"]
    forms += ["if (!{0}) {0} = {1};", "if ({0}.has_value()) *{0} ^= 5;"] * is_int(type)
    return s.pick(forms).format(place, item(s, type))


@rule("value", 5, READS, leaf=True, theme="library")
def content(s):
    place = s.at_most(READS).lvalue(of_kind("optional"))
    held = summary(s.pick(["(*{})", "{}.value()"]).format(place), place.type.elements[0])
    return Value.any(f"({place} ? (ulong){held} : 7)", ULONG)


@rule("value", 5, READS, theme="library")
def value_or(s):
    """The argument is evaluated even if it is not needed, and before the test."""
    type = s.pick(filter(_optional_integer, s.program.standards))
    owner = s.of_type(type) if s.chance(0.4) else s.at_most(READS).lvalue(lambda t: t == type)
    return Value.any(f"{owner}.value_or({s.value().to(type.elements[0])})", type.elements[0])


@rule("statement", 3, leaf=True, theme="library")
def optional_in_condition(s):
    type, name = s.pick(filter(of_kind("optional"), s.program.standards)), s.name("v")
    held = summary(f"(*{name})", type.elements[0])
    return f"if (auto {name} = {s.of_type(type)}) L.add({held}); else L.add({s.value()});"


@rule("statement", 8, leaf=True, theme="library")
def change_variant(s):
    place = s.at_most(READS).lvalue(of_kind("variant"), True)
    types = place.type.elements
    index = s.pick(range(len(types)))
    if all(map(is_int, types)) and types.count(types[index]) == 1 and s.chance(0.6):
        return f"{place} = {item(s, types[index])};"
    require(not place.type.logs or is_int(types[index]))  # it may be made aside, and moved in
    return f"{place}.template emplace<{index}>({item(s, types[index])});"


@rule("statement", 4, leaf=True, theme="library")
def get_if(s):
    place, name = s.lvalue(of_kind("variant")), s.name("p")
    index, type = s.pick(enumerate(place.type.elements))
    held = f"(*{name} ^= 9)" if place.writable and is_int(type) else summary(f"(*{name})", type)
    return f"if (auto* {name} = std::get_if<{index}>(&{place})) L.add({held});"


@rule("condition", 2, READS, leaf=True, theme="library")
def holds(s):
    place = s.lvalue(of_kind("variant"))
    index, type = s.pick(enumerate(place.type.elements))
    if place.type.elements.count(type) == 1:
        return f"std::holds_alternative<{type.name}>({place})"
    return f"({place}.index() == {index})"


@rule("value", 6, WRITES, theme="library")
def visited(s):
    place = s.at_most(READS).lvalue(of_kind("variant"))
    types = {type.name: type for type in place.type.elements}.values()
    if all(map(is_int, types)) and s.chance(0.4):
        other = s.at_most(READS).lvalue(lambda type: type == place.type)
        visitor = (
            "[&](auto a, const auto& b) -> ulong { return L.add(kind(a) + 3ul * b) + 1ul * a; }"
        )
        return Value.any(f"std::visit({visitor}, {place}, {other})", ULONG)
    cases = []
    for type in types:
        name = s.name("a")
        inside = s.in_lambda(*[Lvalue(name, type, False, name=name)] * is_int(type), depth=0)
        result = f"const ulong held = {summary(name, type)}; return held + {inside.value()};"
        cases.append(f"[&]({type.name} {'' if is_int(type) else 'const& '}{name}) {{ {result} }}")
    return Value.any(f"std::visit(Overloaded{{{', '.join(cases)}}}, {place})", ULONG)


@rule("statement", 8, theme="library")
def visit_statement(s):
    return f"L.add({visited(s)});"
