"""Algorithms over arrays and spans, and `memcpy`.

A function object has an effect only where the standard fixes how often it is called, and one whose
order shows only where it fixes that too. What an algorithm leaves unspecified is overwritten.
"""

import re

from fuzz.generator.model import FIXED, INTEGERS, READS, Lvalue, is_int
from fuzz.generator.scope import rule
from fuzz.generator.standard import of_kind
from fuzz.generator.statements import block, summary

# B, M and E are the beginning, a middle and the end of a range. O begins another of that length,
# N is a counter and V a value. The other capitals are function objects; see _functions.
_INTEGER_USES = [
    *["std::sort(B, E)", "std::sort(B, E, std::greater<>{})", "std::stable_sort(B, E, KEY)"] * 2,
    "std::nth_element(B, M, E); L.add(*M); std::sort(B, E)",
    "std::partial_sort(B, M, E); std::sort(M, E)",
    "L.add(std::partition(B, E, FIXED) - B); std::sort(B, E)",
    "L.add(std::stable_partition(B, E, FIXED) - B)",
    "std::make_heap(B, E); L.add(*B); std::sort_heap(B, E)",
    "std::sort(B, E); L.add(std::lower_bound(B, E, V) - B); L.add(std::upper_bound(B, E, *M) - B)",
    "std::sort(B, M); std::sort(M, E); std::merge(B, M, M, E, O)",
    "std::reverse(B, E)",
    "L.add(std::rotate(B, M, E) - B)",
    "L.add(std::next_permutation(B, E))",
    "std::fill(std::remove_if(B, E, FIXED), E, 1)",
    "std::fill(std::unique(B, E), E, V)",
    "std::replace_if(B, E, FIXED, V)",
    "std::fill_n(B, 2, V)",
    "std::iota(B, E, 120)",
    "std::generate(B, E, [n = 3u * V]() mutable { return n += 7; })",
    "std::copy(M, E, B)",
    "std::copy_backward(B, M, E)",
    "std::swap_ranges(B, E, O)",
    "std::iter_swap(B, M)",
    "L.add(std::copy_if(B, E, O, FIXED) - O)",
    *["std::transform(B, E, B, MAP)", "std::transform(B, E, O, MAP)"],
    "std::transform(B, E, O, O, std::bit_xor<>{})",
    "std::partial_sum(B, E, O, std::bit_xor<>{})",
    "std::adjacent_difference(B, E, B, std::bit_xor<>{})",
    "std::exclusive_scan(B, E, O, 1ul)",
    "L.add(std::accumulate(B, E, 0ul))",
    "L.add(std::reduce(B, E, 0ul, std::bit_xor<ulong>{}))",
    "L.add(std::inner_product(B, M, B + 1, 1ul, std::plus<>{}, std::multiplies<ulong>{}))",
    "L.add(std::count(B, E, *M))",
    "L.add(std::find(B, E, *M) - B)",
    "L.add(std::equal(B, M, B + 1) + 2 * std::is_sorted(B, E))",
    "L.add(std::lexicographical_compare(B, M, M, E))",
    "*std::max_element(B, E) ^= V",
    "auto [low, high] = std::minmax_element(B, E, KEY); L.add(low - B); L.add(high - B)",
    "for (auto it = B; it != E; std::advance(it, 1)) N = N * 3 + *it + std::distance(it, E)",
    "for (auto it = E; it != B;) N = N * 3 + (*--it ^= V)",
]
_ANY_USES = [
    *["std::for_each(B, E, BODY)", "L.add(std::accumulate(B, E, 1ul, FOLD))"] * 2,
    "L.add(std::count_if(B, E, COUNTED))",
    "L.add(std::find_if(B, E, TEST) - B)",
    "L.add(std::all_of(B, E, TEST) + 2 * std::any_of(B, M, TEST))",
    "L.add(std::min_element(B, E, KEY) - B)",
    "L.add(std::max_element(B, E, KEY) - B)",
    "std::copy(M, E, B)",
    "std::move_backward(B, M, E)",
]


def _functions(s, type, counter):
    """For each placeholder, what makes its lambda."""
    x, y = s.name("a"), s.name("a")
    spelt = s.pick([f"{type.name} const&", "const auto&"] + [type.name, "auto"] * is_int(type))
    key = summary(x, type)

    def over(level, **details):
        return s.in_lambda(
            Lvalue(x, type, False, fixed=True, name=x), level=level, depth=1, **details
        )

    def test(level):
        return f"(({key} >> {s.pick('012')} & 1) != (bool){over(level).condition()})"

    def body():
        return block(s.in_lambda(Lvalue(x, type, name=x)))

    return {
        "KEY": lambda: (
            f"[]({spelt} {x}, {spelt} {y}) {{ return ({key} & 3) < ({summary(y, type)} & 3); }}"
        ),
        "TEST": lambda: f"[&]({spelt} {x}) {{ return {test(READS)}; }}",
        "FIXED": lambda: f"[&]({spelt} {x}) {{ return {test(FIXED)}; }}",
        "COUNTED": lambda: f"[&]({spelt} {x}) {{ {counter} += {key}; return {test(READS)}; }}",
        "MAP": lambda: f"[&]({spelt} {x}) {{ ++{counter}; return {x} ^ {over(FIXED).value()}; }}",
        "FOLD": lambda: f"[&](ulong {y}, {spelt} {x}) {{ return {y} * 3 + L.add({key}); }}",
        "BODY": lambda: f"[&]({type.name}& {x}) {body()}",
        "V": lambda: s.but(level=FIXED, depth=0).of_type(type),
    }


def _range(s, name):
    """Its declaration, the type of its elements and its length."""
    if s.chance(0.35):
        return f"std::span<{s.program.cell.name}> {name}({s.pointer(False)}, 4);", s.program.cell, 4
    if s.chance(0.4):
        place = s.lvalue(of_kind("array"), True)
        return f"auto& {name} = {place};", place.type.elements[0], place.type.length
    tracers = [cls for cls in s.program.classes if cls.tracer]
    type = s.pick(tracers) if tracers and s.chance(0.15) else s.program.cell
    length = s.pick([3, 5, 9, 20]) if is_int(type) else 3
    given = [s.but(depth=0).of_type(type) for _ in range(3)]
    given += [str(s.pick(range(24))) for _ in range(length - 3)]
    head = s.pick([f"{type.name} {name}[{length}]", f"std::array<{type.name}, {length}> {name}"])
    return f"{head} = {{{', '.join(given)}}};", type, length


@rule("statement", 8, runtime=True, theme="library")
def algorithm(s):
    name, other, counter = s.name("r"), s.name("r"), s.name("n")
    declaration, type, length = _range(s, name)
    use = s.pick(_ANY_USES * 2 + _INTEGER_USES * is_int(type))
    r = "r" * s.chance(0.15)
    begin = f"std::{r}begin({name})"
    words = {"B": begin, "E": f"std::{r}end({name})", "O": f"(+{other})", "N": counter}
    words["M"] = f"({begin} + {s.pick(range(1, length))})"
    functions = _functions(s, type, counter)
    text = re.sub(r"\b[A-KM-Z][A-Z]*\b", lambda w: words.get(w[0]) or functions[w[0]](), use)
    lines = [declaration, f"ulong {counter} = 0;", f"{text};"]
    ranges = [name]
    if other in text:
        lines.insert(1, f"{type.name} {other}[{length}] = {{1, 2}};")
        ranges.append(other)
    lines += [f"for (const auto& v : {each}) L.add({summary('v', type)});" for each in ranges]
    return "{{\n{}\nL.add({});\n}}".format("\n".join(lines), counter)


@rule("statement", 2, leaf=True, runtime=True, theme="library")
def bytes_of_cells(s):
    s = s.at_most(READS)
    to, source, size = s.pointer(False), s.pointer(True), s.program.cell.bits // 8
    count = s.pick([size, 2 * size, 3 * size, s.pick(range(3 * size)), f"({s.value()} & 3)"])
    return s.pick(
        [
            f"std::memmove({to} + {s.pick('01')}, {source} + {s.pick('01')}, {count});",
            f"std::memset({to}, (int){s.value()}, {count});",
            f"L.add(std::memcmp({to}, {source}, {count}) < 0);",
        ]
    )


@rule("statement", 2, leaf=True, runtime=True, theme="library")
def bytes_of_integer(s):
    """One side is a new variable, so the two cannot overlap."""
    place = s.lvalue(lambda type: is_int(type) and type.bits > 1, True)
    name, type = s.name("v"), s.pick([place.type, s.some_int()])
    # A type parameter may stand for a byte.
    start, size = s.value(), min(t.bits // 8 if t in INTEGERS else 1 for t in (type, place.type))
    ends = s.program.rng.sample([f"&{name}", f"&{place}"], 2)
    s.variables.append(Lvalue(name, type, name=name))
    return f"{type.name} {name} = {start};\nstd::memcpy({ends[0]}, {ends[1]}, {size});"
