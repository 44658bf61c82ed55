"""Pairs and tuples: bindings, `tie`, `apply`, and values that are made from their own parts."""

from fuzz.generator.model import READS, ULONG, Lvalue, Value, is_int
from fuzz.generator.scope import require, rule
from fuzz.generator.standard import items, of_kind


@rule("statement", 4, leaf=True, theme="library")
def bindings(s):
    mode = s.pick(["auto", "auto&", "const auto&", "auto&&"])
    wanted = of_kind("pair", "tuple", "array")
    if mode != "auto&" and s.chance(0.4):
        type = s.pick(filter(wanted, s.program.standards))
        whole = Lvalue(s.of_type(type), type)
    else:
        whole = s.lvalue(wanted)
    types = whole.type.elements * (whole.type.length or 1)
    writable = mode == "auto" or (whole.writable and "const" not in mode)
    names = [Lvalue(s.name("b"), type, writable) for type in types]
    s.variables += names
    return f"{mode} [{', '.join(map(str, names))}] = {whole};"


@rule("statement", 2, leaf=True, runtime=True, theme="library")
def tied_bindings(s):
    """The copy of a tuple of references still refers."""
    places = [at.lvalue() for at in s.unordered(2)]
    names = [Lvalue(s.name("b"), place.type, place.writable) for place in places]
    s.variables += names
    maker = s.pick(["tie", "forward_as_tuple"])
    return "auto [{}, {}] = std::{}({}, {});".format(*names, maker, *places)


@rule("statement", 3, leaf=True, runtime=True, theme="library")
def tie(s):
    """One target is new, since the order of the assignments would show if both were one."""
    s = s.at_most(READS)
    old, new = s.lvalue(is_int, True), Lvalue(s.name("v"), s.some_int())
    start = s.value()
    values = s.pick([f"{new}, {old}", f"{new}, {old} ^ {new}", items(s, [old.type, new.type])])
    targets = f"{old}, {s.pick([new, new, 'std::ignore'])}"
    s.variables.append(new._replace(name=new.text))
    return (
        f"{new.type.name} {new} = {start};\n"
        f"std::tie({targets}) = std::make_{s.pick(['pair', 'tuple'])}({values});"
    )


def _of_integers(type):
    return of_kind("pair", "tuple")(type) and all(map(is_int, type.elements))


@rule("statement", 4, leaf=True, theme="library")
def from_itself(s):
    whole = s.at_most(READS).lvalue(of_kind("pair", "tuple", "array"), True)
    type = whole.type
    types = type.elements * (type.length or 1)
    if not all(map(is_int, types)) or s.chance(0.15):
        return f"{whole} = {whole};"
    parts = [f"std::get<{i}>({whole})" for i in range(len(types))]
    turned = parts[1:] + parts[:1]
    listed = ", ".join(turned)
    named = f"{type.name}{{{listed}}}"
    bare = named if "?" in listed else f"{{{listed}}}"  # g++ 13 cannot assign it to a conditional
    if type.kind == "array":
        return f"{whole} = {s.pick([bare, named])};"
    forms = [f"{type.name}({listed})", f"std::make_{type.kind}({listed})", bare]
    return f"{whole} = {s.pick(forms)};"


@rule("value", 1.5, READS, theme="library")
def applied(s):
    whole = s.lvalue(_of_integers)
    if s.chance(0.3):
        whole = f"std::tuple_cat({whole}, std::make_tuple({s.pick(range(9))}))"
    return Value.any(f"std::apply([](const auto&... v) {{ return total(v...); }}, {whole})", ULONG)


@rule("value", 1.5, READS, runtime=True, theme="library")
def part_of_temporary(s):
    """The other element is evaluated too."""
    types, index = [s.some_int(), s.some_int()], s.pick([0, 1])
    maker = s.pick(["make_pair", "make_tuple", "forward_as_tuple"])
    text = f"std::get<{index}>(std::{maker}({items(s, types)}))"
    return Value.any(text, types[index]).to(types[index])


@rule("condition", 1, READS, runtime=True, theme="library")
def lexicographic(s):
    s = s.at_most(READS)
    a, b = s.lvalue(), s.lvalue()
    require(a.text != b.text)
    other = f"std::make_tuple({items(s, [a.type, b.type])})"
    return f"(std::tie({a}, {b}) {s.pick(['<', '>=', '=='])} {other})"
