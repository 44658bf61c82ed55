"""What the library refuses, and what it must not bring into a program."""

import harness
import pytest


def kernel(headers, body, before=""):
    includes = "".join(f"#include <{name}>\n" for name in headers.split())
    return f"{includes}{before}\nkernel void test(global int* out, global uchar* heap) {{ {body} }}"


@pytest.mark.parametrize(
    ("headers", "body", "message"),
    [
        ("memory", "std::unique_ptr<int> p;", "no heap"),
        ("memory", "auto p = std::make_shared<int>(1);", "no heap"),
        ("random", "std::random_device source;", "kernel argument"),
        ("functional", "struct S {}; std::hash<S> h;", "deleted"),
        ("variant", "std::variant<int&> v;", "cannot hold a reference"),
        ("variant", "std::variant<int, int> v; std::get<int>(v);", "exactly one"),
        ("variant", "constexpr std::variant<int, char> v = 1; int a[std::get<1>(v)];", "constant"),
        ("ratio", "out[0] = std::ratio_multiply<std::exa, std::exa>::num;", "overflow"),
        ("ratio", "out[0] = std::ratio_divide<std::exa, std::ratio<0>>::num;", "cannot be zero"),
        ("", "auto z = 2if;", "include <complex>"),
        ("string_view", 'auto s = "a"sv;', "std::literals"),
        ("opencl_type_traits", "out[0] = std::is_image_v<ndrange_t>;", "device-side enqueue"),
    ],
)
def test_a_refusal_names_its_cause(headers, body, message):
    assert message in harness.errors(kernel(headers, body))


def test_a_literal_alone_loads_its_operator():
    body = 'out[0] = (2if * 3if).real(); out[1] = "abc"sv.size();'
    source = kernel("complex string_view", body, "using namespace std::literals;")
    assert harness.run(source) == [-6, 3]


def test_the_swap_traits_need_only_type_traits():
    assert harness.run(kernel("type_traits", "out[0] = std::is_swappable_v<int[2]>;")) == [1]


def test_a_kernels_own_hash_and_the_builtin_shuffle_survive_using_namespace_std():
    before = "using namespace std;\nuint hash(uint x) { return x * 3; }"
    body = "out[0] = hash(2); out[1] = shuffle((int2)(4, 5), (uint2)(1, 0)).x;"
    assert harness.run(kernel("algorithm numeric random", body, before)) == [6, 5]


def test_a_programs_own_strcmp_wins():
    before = "int strcmp(const char* a, const char* b) { return 7; }"
    assert harness.run(kernel("cstring", 'out[0] = strcmp("a", "a");', before)) == [7]


def test_random_floats_need_no_double():
    body = """std::minstd_rand g(heap[0]);
    out[0] = std::normal_distribution<float>()(g) + std::uniform_real_distribution<float>()(g) +
             std::exponential_distribution<float>()(g) + std::uniform_int_distribution(1, 6)(g);"""
    assert "double" not in harness.transpile(kernel("random", body))
