"""Questions that have a constant answer. g++ and Clang both hold each of these true."""

import harness
import pytest

PRELUDE = """
#include <new>
template <class T> T&& val() noexcept;
struct Throwing { Throwing(); };
struct Quiet { Quiet() noexcept; };
struct Assigned { Assigned& operator=(Assigned&&); };
struct Safe { Safe& operator=(Safe&&) noexcept; };
template <class T> struct Two { T items[2]; };
template <const long& V> struct Named { using type = decltype(V); };
template <decltype(auto) V> struct Deduced { using type = decltype(V); };
constexpr long one = 1;
template <class T> char by_cv(T&);
template <class T> long by_cv(volatile T&);
void function();
struct Copied { int n = 0; constexpr Copied() {}
    constexpr Copied(const Copied& o) : n(o.n + 1) {} };
constexpr Copied original;
decltype(auto) in_parentheses(int x) { decltype(auto) y(x); return y; }
decltype(auto) in_braces(int x) { decltype(auto) y{x}; return y; }
decltype(auto) in_both(int& x) { decltype(auto) y{(x)}; return y; }
"""


@pytest.mark.parametrize(
    "truth",
    [
        "!noexcept(new (val<void*>()) Throwing[2])",
        "noexcept(new (val<void*>()) Quiet[2])",
        "!noexcept(val<Two<Assigned>&>() = val<Two<Assigned>>())",
        "noexcept(val<Two<Safe>&>() = val<Two<Safe>>())",
        "__is_same(Named<one>::type, const long&)",
        "__is_same(Deduced<(one)>::type, const long&)",
        "__is_same(Deduced<one>::type, long)",
        "__is_same(decltype(by_cv(function)), long)",
        "__is_same(decltype(in_parentheses(1)), int)",
        "__is_same(decltype(in_braces(1)), int)",
        "__is_same(decltype(in_both(val<int&>())), int&)",
        "Copied{{original}}.n == 1",
    ],
)
def test_the_answer_is_that_of_other_compilers(truth):
    harness.transpile(f"{PRELUDE} static_assert({truth}); kernel void test() {{}}")


def test_a_returned_local_that_is_converted_and_then_sliced_is_not_moved():
    """As C++17 has it. The oracle reads C++20, which moves it."""
    source = """
    struct Base { bool copied; };
    struct Derived : Base {};
    struct Source {
      constexpr operator Derived() & { return {{true}}; }
      constexpr operator Derived() && { return {{false}}; }
    };
    constexpr Base sliced() { Source source; return source; }
    kernel void test(global int* out, global uchar* heap) { out[0] = sliced().copied; }"""
    assert harness.run(source) == [True]
