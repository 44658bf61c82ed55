"""Whether a substitution takes an expression. g++ and Clang both gave each of these answers."""

import harness
import pytest

PRELUDE = """
template <class T> T&& val() noexcept;
template <class T> T make() noexcept;
template <class T> void take(T) noexcept;
template <bool> struct If {};
template <> struct If<true> { using yes = int; };
struct A { int m; int f(); };
struct Derived : A {};
struct Other : A {};
struct Twice : Derived, Other {};
struct Hidden : private A {};
struct Incomplete;
struct Undying { Undying(); Undying(int); ~Undying() = delete; };
struct Holder { Undying part; };
class Guarded { ~Guarded() {} };
struct Throwing { ~Throwing() noexcept(false); };
struct FromInt { FromInt(int); };
struct ToInt { operator int() const; };
struct ToRef { operator int&() const; };
struct ToAny { template <class T> operator T() const; };
struct Fixed { const int c; };
struct Built { Built(); };
union Either { int a; Built b; };
struct Pooled { void* operator new(decltype(sizeof 0)) = delete; };
template <class T, T> struct Constant {};
enum class Scoped { one = 1 };
"""

# An expression, the types for which it is valid, and those for which it is not.
QUESTIONS = [
    ("T()", "A; int", "Undying; Holder; Guarded; int[2]; Either"),
    ("T{}", "A; int[2]", "Undying; Guarded; Guarded[2]"),
    ("T(0)", "FromInt", "Undying"),
    ("T{{}}", "A", "int; int*"),
    ("T({})", "A", "int; const A&"),
    ("T{nullptr}", "bool; int*", "int"),
    ("(make<T>())", "Undying; Incomplete", "int[2]"),
    ("make<T>(), 0", "A", "Undying; Guarded; Incomplete"),
    ("sizeof(make<T>())", "A", "Undying"),
    ("true ? make<T>() : make<T>()", "A", "Guarded"),
    ("take<const T&>(0)", "FromInt", "Undying"),
    ("new T", "int; Undying", "const int; Holder; Pooled"),
    ("::new T", "Pooled", "Holder"),
    ("Constant<T, 0>()", "int", "int*"),
    ("new T[2]", "A", "Guarded"),
    ("val<T&>().~T()", "int; A", "int[2]; int(int)"),
    ("val<T*>()", "int()", "int() const; int() &"),
    ("val<T A::*>()", "int", "void"),
    ("val<int (*)[T(1)]>()", "int", "Scoped"),
    ("(val<A&>().*val<T>())()", "int (A::*)() &", "int (A::*)() &&; int (A::*)(int)"),
    ("(val<A>().*val<T>())()", "int (A::*)() &&", "int (A::*)() &; int (A::*)() const&"),
    ("(val<T>().*val<int (A::*)()>())()", "Derived&", "const A&; Hidden&; Twice&"),
    ("val<A>().*val<T>()", "int A::*", "int (A::*)()"),
    ("val<T>()(1, 2)", "int (*)(int, ...)", "int (*)(int)"),
    ("&T::m", "Derived", "Twice"),
    ("&T::f", "Derived", "Twice"),
    ("&(T::f)", "", "A"),
    ("take<int T::*>(val<int A::*>())", "Derived", "Hidden; Twice"),
    ("static_cast<int A::*>(val<int T::*>())", "Derived", "Hidden; Fixed"),
    ("val<int A::*>() == val<int T::*>()", "Derived", "Fixed"),
    ("const_cast<T>(val<T>())", "int*; int&", "int; int (*)()"),
    ("reinterpret_cast<T>(val<int*>())", "long", "int; bool"),
    ("reinterpret_cast<T>(val<int>())", "float&", "float"),
    ("reinterpret_cast<T>(val<const int**>())", "const char**", "int**"),
    ("static_cast<void*>(val<T>())", "int*", "int (*)()"),
    ("val<T>() == val<void*>()", "int*", "int (*)()"),
    ("val<T>() < 0", "int", "int*"),
    ("val<T>() - val<int**>()", "int* const*", "const int**"),
    ("T{val<ToInt>()}", "int; long", "bool; float"),
    ("bool{val<T>()}", "bool", "int*; int A::*"),
    ("take<T>(val<ToRef>())", "int&; long", "int&&"),
    ("take<A>(val<T>())", "const A&", "volatile A&"),
    ("&(true ? val<T>() : val<const int&>())", "ToRef; int&", "ToInt; volatile int&"),
    ("T(val<ToAny>())", "FromInt", "Undying"),
    ("typename If<__is_trivial(T)>::yes()", "Fixed", "Built"),
    ("typename If<__is_trivially_copyable(T)>::yes()", "Undying; Holder", "Guarded"),
    ("typename If<noexcept(take<T>(val<T>()))>::yes()", "A", "Throwing"),
]


def program(expression, valid, invalid):
    """Asks through a partial specialisation, and ends in one static_assert for each type."""
    lines = [
        PRELUDE,
        "template <class...> using Void = void;",
        "template <class T, class = void> struct Takes { static constexpr bool value = false; };",
        f"template <class T> struct Takes<T, Void<decltype({expression})>>",
        "{ static constexpr bool value = true; };",
    ]
    for sign, types in (("", valid), ("!", invalid)):
        lines += [f"static_assert({sign}Takes<{t}>::value);" for t in types.split("; ") if t]
    return "\n".join(lines)


@pytest.mark.parametrize(("expression", "valid", "invalid"), QUESTIONS)
def test_a_substitution_takes_only_valid_expressions(expression, valid, invalid):
    harness.transpile(program(expression, valid, invalid) + "kernel void test() {}")
