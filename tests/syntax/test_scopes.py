"""`(x) - 1` is a cast if `x` names a type there, and a subtraction if not."""

import pytest
from parsing import shape, unit

TYPES = [
    "typedef int x; int a = @;",
    "using x = int; int a = @;",
    "enum x {}; int a = @;",
    "struct x; int a = @;",
    "template <class x> int a = @;",
    "template <class x, int = @> struct A;",
    "struct x { void f() { @; } };",
    "struct A { void f() { @; } typedef int x; };",
    "struct A { A() : a(@) {} struct x; };",
    "int x; struct A { struct B { void f() { @; } }; using x = int; };",
    "struct A { typedef int x; }; typedef A B; struct C : B { int a = @; };",
    "template <class> struct A { using x = int; }; int x; struct B : A<int> { int a = @; };",
    "namespace n { typedef int x; struct A; } struct n::A { int a = @; };",
    "namespace n { typedef int x; struct A { void f(int); }; } void n::A::f(int = @) {}",
    "template <class> struct A { using x = int; }; template <class T> int A<T>::a = @;",
    "struct A { int x; }; template <class x> void A::f() { @; }",
    "namespace n { struct x; } namespace n { int a = @; }",
    "namespace n { struct x; } namespace m = n; using namespace m; int a = @;",
    "namespace n { struct x; } namespace m { using namespace n; } using m::x; int a = @;",
    "namespace { inline namespace n { struct x; } } int a = @;",
    "template <class T> struct A : T { using typename T::x; int a = @; };",
    "struct x; void f() { { int x; } @; }",
    "struct x; void f() { for (int x;;) {} @; }",
    "struct x; void f() { if (int x = 1) ; else ; @; }",
    "struct x; void f() { [](int x) {}; @; }",
    "struct x; void f(int x); int a = @;",
    "struct x; template <int x> struct A {}; int a = @;",
    "struct x; enum class E { x }; int a = @;",
    "struct x; struct A { int x; }; int A::f() {} int a = @;",
    "struct x; struct A { friend void x(); int a = @; };",
    "namespace n { int x; } struct x; namespace m { void f() { @; } int x; }",
]

VALUES = [
    "int a = @;",
    "struct x; int x; int a = @;",
    "int x; struct x {}; int a = @;",
    "struct x; void f(int x) { @; }",
    "struct x; void f(int x, int = @);",
    "struct x; auto f(int x) -> decltype(@);",
    "struct x; void f() { int x = @; }",
    "struct x; void f() { x x, y = @; }",
    "struct x; void f() { for (int x : a) @; }",
    "struct x; void f() { if (int x = 1) ; else @; }",
    "struct x; void f() { auto [x, y] = a; @; }",
    "struct x; void f() { union { int x; }; @; }",
    "struct x; void f() { enum { x, y = @ }; }",
    "struct x; auto a = [x = 1] { @; };",
    "struct x; auto a = [](int x) -> decltype(@) {};",
    "struct x; template <int x> int a = @;",
    "struct x; struct A { void f() { @; } int x; };",
    "struct x; struct A { int x; }; struct B : A { void f(); }; void B::f() { @; }",
    "int x; namespace n { void f() { @; } struct x; }",
    "namespace n { struct x; } void f() { @; } using namespace n;",
    "namespace n { struct x; } void f(int x) { { using namespace n; @; } }",
    "int x; void f() { struct A { void g() { @; } }; struct x; }",
    "int x; template <class> struct A { struct x; };"
    " template <class T> struct B : A<T> { int a = @; };",
    "template <class> struct A { struct x; }; template <> struct A<int> { int x; };"
    " struct B : A<int> { int a = @; };",
    "template <int N> struct A : A<N - 1> { int a = @; };"
    " struct B { int x; }; struct C : A<1> { int a = @; };",
]


def casts(source):
    return "'Cast'" in repr(shape(unit(source.replace("@", "(x) - 1")).decls))


@pytest.mark.parametrize("source", TYPES)
def test_names_a_type(source):
    assert casts(source)


@pytest.mark.parametrize("source", VALUES)
def test_names_a_value(source):
    assert not casts(source)
