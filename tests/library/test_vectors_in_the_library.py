"""A comparison of vectors gives a vector. Where the library wants a bool, that is refused."""

import re

import harness
import pytest

HEADERS = "algorithm array cmath complex functional numeric optional tuple utility variant"


def kernel(body):
    includes = "".join(f"#include <{name}>\n" for name in HEADERS.split())
    return f"""{includes}kernel void test(global int* out, global uchar* heap) {{
      int4 v[2] = {{(int4)(1, 9, -3, 4) + out[255], (int4)(5, 2, 7, 3)}}, a = v[0], b = v[1];
      const auto lanes = [](int4 x, int4 y) {{ return x < y; }};
      const auto odd = [](int4 x) {{ return x & 1; }};
      {body}; }}"""


@pytest.mark.parametrize(
    "call",
    [
        "std::max(a, b, lanes)",
        "std::min(a, b, std::less<>())",
        "std::clamp(a, b, b, lanes)",
        "std::max({a, b})",
        "std::minmax(a, b)",
        "std::less<int4>()(a, b)",
        "std::sort(v, v + 2)",
        "std::find(v, v + 2, a)",
        "std::count_if(v, v + 2, odd)",
        "std::stable_partition(v, v + 2, odd)",
        "std::search_n(v, v + 2, 1, a, lanes)",
        "std::is_permutation(v, v + 2, v, lanes)",
        "std::lower_bound(v, v + 2, a, lanes)",
        "std::binary_search(v, v + 2, a, lanes)",
        "std::array{a} == std::array{b}",
        "std::pair(a, a) < std::pair(b, b)",
        "std::tuple(a) == std::tuple(b)",
        "std::tuple(a) < std::tuple(b)",
        "std::optional(a) == std::optional(b)",
        "std::optional(a) < b",
        "std::variant<int4>(a) == std::variant<int4>(b)",
        "std::complex<int4>(a) == std::complex<int4>(b)",
        "std::cmp_less(a, b)",
        "std::midpoint(a, b)",
        "std::gcd(a, b)",
        "std::lerp(convert_float4(a), convert_float4(b), 0.5f)",
        "std::fpclassify(convert_float4(a))",
    ],
)
def test_a_vector_is_no_condition(call):
    assert re.search(r"(int|float)4['>]", harness.errors(kernel(f"auto result = ({call}, 0)")))


def test_a_comparison_that_gives_a_bool_chooses_a_whole_vector():
    body = """const auto by_x = [](int4 p, int4 q) { return p.x < q.x; };
    out[0] = &std::max(a, b, by_x) == &b;
    out[1] = &std::clamp(a, b, b, by_x) == &b;
    const int4& least = std::min(a, b);
    vstore4(least, 0, out + 2)"""
    assert harness.run(kernel(body)) == [1, 1, 1, 2, -3, 3]
