"""The library's types have libstdc++'s layouts, and read the bytes that a host has written."""

import harness
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import cxx2cl

HEADERS = "array bitset complex cstddef functional initializer_list iterator new optional random"
HEADERS += " span string_view tuple type_traits utility variant"
PRELUDE = (
    "".join(f"#include <{name}>\n" for name in HEADERS.split())
    + """
struct Tag {};
struct Tagged : Tag { short s; };
struct Last final {};
struct alignas(8) Wide {};
class Padded { int i = 0; public: char c = 0; };
template <class T> struct After : T { char c; };
template <class T> struct Beside : Tag { T t; };
"""
)
# A value of each of these can be made from a number.
NUMBERS = ["char", "short", "int", "long", "float", "double"]
EMPTY = ["Tag", "Tag", "Last", "Wide", "std::tuple<>", "std::monostate", "std::bitset<0>"]
EMPTY += ["std::plus<int>", "std::minus<int>", "std::negate<int>", "std::less<>", "std::hash<int>"]
CLASSES = [
    *("Tagged", "Padded", "std::array<long, 0>", "std::complex<float>", "std::complex<double>"),
    *("std::bitset<1>", "std::bitset<64>", "std::bitset<65>", "std::bitset<9>::reference"),
    *("std::span<int>", "std::span<int, 3>", "std::span<char, 0>", "std::string_view"),
    *("std::reference_wrapper<int>", "std::initializer_list<int>", "std::max_align_t"),
    *("std::reverse_iterator<int*>", "std::reverse_iterator<std::reverse_iterator<int*>>"),
    *("std::move_iterator<int*>", "std::aligned_storage_t<3>", "std::aligned_union_t<5, short>"),
    *("std::minstd_rand", "std::mt19937", "std::mt19937_64", "std::ranlux24_base", "std::ranlux48"),
    *("std::knuth_b", "std::subtract_with_carry_engine<uint, 24, 10, 24>"),
    *("std::uniform_int_distribution<short>", "std::uniform_real_distribution<float>"),
    *("std::normal_distribution<float>", "std::normal_distribution<double>::param_type"),
    *("std::exponential_distribution<float>", "std::bernoulli_distribution"),
]


def spelled(t):
    """A type is its name, or a template's name with a list of types."""
    if isinstance(t, str):
        return t
    name, parts = t
    return f"std::{name}<{', '.join(map(spelled, parts))}{', 2' * (name == 'array')}>"


def wrapped(inner):
    counts = {"tuple": (1, 5), "pair": (2, 2), "optional": (1, 1), "variant": (1, 3)}
    counts["array"] = (1, 1)
    return st.sampled_from(["tuple", "tuple", *counts]).flatmap(
        lambda name: st.tuples(
            st.just(name), st.lists(inner, min_size=counts[name][0], max_size=counts[name][1])
        )
    )


def nested(*groups):
    leaves = st.one_of([st.sampled_from(group) for group in groups])
    return wrapped(st.one_of(leaves, leaves, wrapped(leaves)))


def kernel(lines):
    body = "\n".join(lines)
    return (
        f"{PRELUDE}kernel void test(global int* out, global uchar* heap) {{ int n = 0;\n{body} }}"
    )


def measurements(t):
    name = spelled(t)
    probes = ["sizeof(T)", "alignof(T) * 2 + std::is_empty_v<T>", "sizeof(Beside<T>)"]
    if not name.startswith(("Last", "std::aligned_")):  # no class can derive from these
        probes.append("sizeof(After<T>) * 10000 + ((uchar*)&((After<T>*)heap)->c - heap)")
    if not isinstance(t, str) and t[0] in ("tuple", "pair"):
        probes += [f"(uchar*)&std::get<{i}>(*(T*)heap) - heap" for i in range(len(t[1]))]
    return f"{{ using T = {name}; {' '.join(f'out[n++] = {probe};' for probe in probes)} }}"


def assert_same_layouts(types):
    source = kernel([*map(measurements, types), "out[n] = -1;"])
    assert harness.run(source) == harness.run_on_host(source, ["-w"])


def test_each_type_has_the_hosts_layout():
    displaced = [["char", "Tag", "Tag", "int"], ["Tag", "char", "Tagged"], EMPTY[7:10]]
    assert_same_layouts([*EMPTY, *CLASSES, *[("tuple", parts) for parts in displaced]])


@settings(max_examples=4, phases=[Phase.generate])  # shrinking would build hundreds
@given(st.lists(nested(NUMBERS, EMPTY, CLASSES), min_size=20, max_size=25))
def test_nested_types_have_the_hosts_layout(types):
    assert_same_layouts(types)


def exchange(t, place, draw):
    """Statements that fill the object at `place`, and expressions that read it."""
    if t in NUMBERS:
        return [f"{place} = {draw(st.integers(1, 100))};"], [place]
    if isinstance(t, str):
        return [], []
    name, parts = t
    if name == "optional":
        if not draw(st.integers(0, 3)):
            return [], [f"{place}.has_value()"]
        writes, reads = [f"{place}.emplace();"], [f"{place}.has_value()"]
        inner = [(parts[0], f"(*{place})")]
    elif name == "variant":
        i = draw(st.integers(0, len(parts) - 1))
        writes, reads = [f"{place}.emplace<{i}>();"], [f"{place}.index()"]
        inner = [(parts[i], f"std::get<{i}>({place})")]
    else:
        writes, reads = [], []
        parts = parts * 2 if name == "array" else parts
        inner = [(part, f"std::get<{i}>({place})") for i, part in enumerate(parts)]
    for part, at in inner:
        more_writes, more_reads = exchange(part, at, draw)
        writes, reads = writes + more_writes, reads + more_reads
    return writes, reads


def assert_device_reads_host(declaration, writes, reads):
    """The host fills an `x`. The device gets its bytes, and must read what the host reads."""
    start = f"{declaration} auto& x = *(T*)heap;"
    fill = [start, "new (heap) T();", *writes]
    dump = "for (; n * 4 < sizeof(T); ++n) __builtin_memcpy(out + n, heap + n * 4, 4);"
    probes = [*(f"out[n++] = int({read});" for read in reads), "out[n] = -1;"]
    words = harness.run_on_host(kernel([*fill, dump]), ["-w"])
    load = [f"((int*)heap)[{i}] = {word};" for i, word in enumerate(words)]
    host = harness.run_on_host(kernel([*fill, *probes]), ["-w"])
    assert harness.run(kernel([*load, start, *probes])) == host


@settings(max_examples=3, phases=[Phase.generate])
@given(st.lists(nested(NUMBERS, NUMBERS, EMPTY[:5]), min_size=5, max_size=6), st.data())
def test_the_device_reads_what_the_host_wrote(types, data):
    whole = ("tuple", types)
    assert_device_reads_host(f"using T = {spelled(whole)};", *exchange(whole, "x", data.draw))


def test_the_device_goes_on_with_the_hosts_engines():
    # A short twister, so that its bytes fit in `out` and the device has to twist it.
    declaration = """struct T {
      std::mersenne_twister_engine<ulong, 32, 7, 3, 31, 0x9908b0df, 11, 0xffffffff, 7, 0x9d2c5680,
                                   15, 0xefc60000, 18, 1812433253> twister;
      std::minstd_rand linear;
      std::ranlux24 blocks;
      std::ranlux48_base carrying;
      std::shuffle_order_engine<std::minstd_rand0, 5> shuffled;
      std::normal_distribution<float> normal{100, 30};
      std::uniform_int_distribution<short> uniform{-9, 900};
      std::bitset<70> bits;
      std::complex<float> z{3, 4};
    };"""
    engines = ["twister", "linear", "blocks", "carrying", "shuffled"]
    writes = [f"x.{engine}.discard(17);" for engine in engines]
    writes += ["x.normal(x.linear);", "x.bits.set(3).set(69);"]
    reads = [f"x.{engine}() % 1000003" for engine in engines for _ in range(9)]
    reads += ["x.normal(x.linear)"] * 2 + ["x.uniform(x.twister)", "x.z.imag()"]
    reads += ["x.bits[69] + 2 * x.bits[3] + 4 * x.bits[4]"]
    assert_device_reads_host(declaration, writes, reads)


def test_a_span_of_fixed_extent_keeps_both_parameters():
    source = """#include <span>
    kernel void sum(std::span<int, 2> xs, int more) { xs[0] += xs.back() + more; }"""
    args = np.array([1, 20], np.int32), np.uint64(2), np.int32(300)
    [xs] = harness.launch(harness.transpile(source), "sum", (1,), None, *args)
    assert xs.tolist() == [321, 20]


def test_dtypes_name_the_librarys_members():
    result = cxx2cl.transpile(f"""{PRELUDE}
    struct Row {{ std::tuple<char, Tag, std::optional<float>> t; std::complex<float> z; }};
    kernel void f(Row* rows, Row by) {{
      std::get<0>(rows->t) = std::get<2>(by.t).value_or(0) + by.z.imag();
    }}""")
    rows, by = np.zeros(1, result.dtype("Row")), np.zeros(1, result.dtype("Row"))
    by["t"]["f2"]["value"], by["t"]["f2"]["has_value"], by["z"]["imag"] = 40, True, 2
    [after] = harness.launch(result.code, "f", (1,), None, rows, by[0])
    assert after["t"]["f0"].tolist() == [42]


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("std::complex<long double> x", "16 bytes on the host"),
        ("std::span<std::tuple<int, long double[2]>> x", "16 bytes on the host"),
        ("Beside<long double>* x", "16 bytes on the host"),
        ("Beside<decltype(std::mem_fn(&Row::size))>* x", "a method's address"),
        ("Beside<decltype(std::bind(std::plus<>(), 1, 2))>* x", "another layout"),
        ("std::boyer_moore_searcher<int*>* x", "holds tables"),
    ],
)
def test_a_kernel_refuses_a_type_that_cannot_match(parameter, cause):
    use = "sizeof(x[0])" if "complex" not in parameter else "x.real()"
    source = f"""{PRELUDE} struct Row {{ int size(); }};
    kernel void f(int* out, {parameter}) {{ *out = {use}; }}"""
    assert cause in harness.errors(source)
