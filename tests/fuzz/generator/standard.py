"""The program's types from the standard library: making, copying, swapping and comparing them."""

from fuzz.generator.model import (
    READS,
    ULONG,
    WRITES,
    Lvalue,
    Pointer,
    Standard,
    Value,
    exactly,
    is_address,
    is_class,
    is_int,
    is_standard,
    logs,
)
from fuzz.generator.scope import require, rule
from fuzz.generator.statements import loop_body, summary
from fuzz.generator.variables import declare

_KINDS = ["pair", "tuple", "array", "span", "optional", "variant"] * 2 + ["bitset"]


def of_kind(*kinds):
    return lambda type: is_standard(type) and type.kind in kinds


def _elements(s, count, nested):
    """At most one logs, since a tuple may treat its elements in any order."""
    classes = [cls for cls in s.program.classes if cls.assignable and len(cls.members()) < 5]
    others = [*classes, *classes[:1], s.some_pointer(), *(s.program.standards if nested else [])]
    chosen = []
    while len(chosen) < count:
        type = s.pick(others) if s.chance(0.35) else s.some_int()
        if not (logs(type) and any(map(logs, chosen))):
            chosen.append(type)
    return tuple(chosen)


def define(s):
    """An alias, and a function that sums up a value of it."""
    kind, name = s.pick(_KINDS), s.name("S")
    count = {"pair": 2, "tuple": s.pick([2, 3]), "variant": s.pick([2, 3])}.get(kind, 1)
    elements, length = _elements(s, count, nested=kind in ("pair", "tuple")), 0
    if kind == "array":
        length = 4 if is_int(elements[0]) else 2
    elif kind == "span":
        elements, length = (s.program.cell,), 4
    elif kind == "bitset":
        elements, length = (), s.pick([5, 32, 40, 64, 70, 128])
    type = Standard(name, kind, elements, length)
    arguments = [element.name for element in elements]
    arguments += [str(length)] * bool(length and (kind != "span" or s.chance(0.3)))
    s.program.standards.append(type)
    text = f"using {name} = std::{kind}<{', '.join(arguments)}>;\n"
    return f"{text}ulong sum{name}(const {name}& v) {{ return {_sum(type)}; }}\n"


def _sum(type):
    if type.kind == "bitset":
        return f"(v & {type.name}(~0ul)).to_ulong() + (v >> 64).to_ulong() * 3"
    if type.kind == "optional":
        return f"v ? {summary('(*v)', type.elements[0])} + 1ul : 0"
    if type.length:
        items = [summary(f"v[{i}]", type.elements[0]) for i in range(type.length)]
    else:
        items = [summary(f"std::get<{i}>(v)", element) for i, element in enumerate(type.elements)]
    terms = [f"{item} * {2 * i + 3}ul" for i, item in enumerate(items)]
    if type.kind == "variant":
        return "".join(f"v.index() == {i} ? {term} + {i} : " for i, term in enumerate(terms)) + "0"
    return " + ".join(terms)


def item(s, type):
    """A prvalue. The cast keeps a written space out of what is deduced from a pointer."""
    s = s.but(depth=min(s.depth, 1))
    return f"(({type.name}){s.of_type(type)})" if is_address(type) else s.of_type(type)


def items(s, types):
    """Arguments of a call."""
    writers = [i for i, type in enumerate(types) if logs(type)]
    scopes = s.unordered(len(types), *writers)
    return ", ".join(item(at, type) for at, type in zip(scopes, types, strict=True))


@rule("standard", 4, leaf=True)
def constructed(s, type):
    require(not type.logs or s.level == WRITES)
    name, kind, elements = type.name, type.kind, type.elements
    if kind == "bitset":
        return f"{name}({s.value().to(ULONG)})"
    if kind == "span":
        return f"{name}({s.of_type(Pointer(s.program.cell, False))}, 4)"
    if kind == "array":
        return f"{name}{{{{{', '.join(item(s, elements[0]) for _ in range(type.length))}}}}}"
    if kind == "variant":
        index = s.pick(range(len(elements)))
        return f"{name}(std::in_place_index<{index}>, {item(s, elements[index])})"
    if kind == "optional" and s.chance(0.3):
        return s.pick([f"{name}{{}}", f"{name}{{std::nullopt}}"])
    if s.chance(0.4):
        return f"std::make_{kind}({items(s, elements)})"
    return f"{name}{{{', '.join(item(s, element) for element in elements)}}}"


def source(s, type):
    """An object to copy or move from."""
    require(s.level >= (WRITES if logs(type) else READS))
    place = s.lvalue(exactly(type))
    return f"std::move({place})" if place.writable and s.chance(0.3) else place.text


@rule("standard", 3, READS, leaf=True)
def copied(s, type):
    return f"static_cast<{type.name}>({source(s, type)})"


@rule("standard", 2)
def conditional(s, type):
    return f"({s.condition()} ? {s.of_type(type)} : {s.of_type(type)})"


@rule("declaration", 5, leaf=True, theme="library")
def declaration(s, name=None, type=None):
    type, const = type or s.pick(s.program.standards), s.chance(0.1)
    start, spelt = s.of_type(type), s.pick([type.name, type.name, "auto"])
    return f"{'const ' * const}{spelt} {declare(s, name, type, not const)} = {start};"


@rule("statement", 5, leaf=True, theme="library")
def assign(s):
    target = s.at_most(READS).lvalue(is_standard, True)
    value = source(s, target.type) if s.chance(0.3) else s.of_type(target.type)
    return f"{target} = {value};"


@rule("value", 1.5, READS, theme="library")
def of_temporary(s):
    type = s.pick(s.program.standards)
    return Value.any(summary(s.of_type(type), type), ULONG)


def _movable(type):
    if is_class(type):
        return type.assignable
    return is_int(type) or is_address(type) or (is_standard(type) and not type.logs)


@rule("statement", 3, leaf=True, runtime=True, theme="library")
def swapped(s):
    s = s.at_most(READS)
    a = s.lvalue(_movable, True)
    b = s.lvalue(exactly(a.type), True)
    member = of_kind("pair", "tuple", "array", "optional", "variant")(a.type) and s.chance(0.4)
    return f"{a}.swap({b});" if member else f"std::swap({a}, {b});"


@rule("value", 2, WRITES, runtime=True, theme="library")
def exchanged(s):
    """The new value is passed by reference, and may be the old one."""
    place = s.at_most(READS).lvalue(is_int, True)
    new = s.at_most(READS).lvalue() if s.chance(0.4) else s.at_most(READS).value().to(place.type)
    return Value.any(f"std::exchange({place}, {new})", place.type)


@rule("statement", 1, leaf=True, runtime=True, theme="library")
def exchanged_object(s):
    s = s.at_most(READS)
    place = s.lvalue(lambda type: _movable(type) and not logs(type) and not is_int(type), True)
    require(not is_address(place.type))
    return f"L.add({summary(f'std::exchange({place}, {s.of_type(place.type)})', place.type)});"


def _ordered(type):
    plain = of_kind("pair", "tuple", "array", "optional", "variant")(type)
    return plain and all(is_int(element) or _ordered(element) for element in type.elements)


@rule("condition", 2, READS, leaf=True, theme="library")
def compared(s):
    s = s.at_most(READS)
    a = s.lvalue(_ordered)
    b = s.lvalue(exactly(a.type)) if s.chance(0.4) else s.of_type(a.type)
    return f"({a} {s.pick(['<', '<=', '>', '>=', '==', '!='])} {b})"


@rule("statement", 3, theme="library")
def range_for(s):
    whole = s.lvalue(of_kind("array", "span"))
    name, mode = s.name("v"), s.pick(["auto", "auto&", "const auto&", "auto&&"])
    writable = mode == "auto" or (whole.writable and "const" not in mode)
    each = Lvalue(name, whole.type.elements[0], writable, name=name)
    return f"for ({mode} {name} : {whole}) {loop_body(s.inner(each))}"


@rule("statement", 8, leaf=True, theme="library")
def bits(s):
    s = s.at_most(READS)
    b = s.lvalue(of_kind("bitset"), True)
    i, j = (f"{s.value().to(ULONG)} % {b.type.length}" for _ in range(2))
    other, name = s.of_type(b.type), s.name("v")
    forms = [
        f"@.set({i}, {s.condition()}).flip({j})",
        f"@.reset({i})",
        f"@[{i}] = @[{j}]",
        f"@[{i}].flip()",
        f"@ {s.pick('&|^')}= ~{other}",
        f"@ {s.pick(['<<', '>>'])}= {i}",
        f"@ = (@ << ({i})) ^ (@ >> ({j}))",
        f"L.add(@.count() * 16 + @.any() * 8 + @.all() * 4 + @.test({i}) * 2 + (@ == {other}))",
    ]
    return f"{{ auto& {name} = {b}; {s.pick(forms).replace('@', name)}; }}"
