"""Each invalid or unsupported program gets an error that names the cause."""

import re

import harness
import pytest

KERNEL = "kernel void test(global int* out, global uchar* heap) {{ {} }}"

# Declarations, statements, and a pattern for the messages.
REFUSED = [
    # What a device cannot do
    ("struct A {}; struct B : virtual A {};", "B b;", "virtual inheritance"),
    ("struct A { virtual void f() {} };", "A a; typeid(a);", "run-time type information"),
    ("", "thread_local int x;", "thread_local"),
    ("int f(...); int g() { return f(1); } int f(...) { return 1; }", "g();", "before its calls"),
    ("struct S { void f(...) {} };", "S s[2]; int i = 0; s[i++].f(i++);", "side effects"),
    ("", "int* p = new int[4];", "no heap"),
    ("void end(int* p) { delete p; }", "end(out);", "no 'delete'"),
    ("constexpr int f(int n) { return n ? n : throw 1; } int a[f(0)];", "", "uncaught exception"),
    ("struct P { int a, b; };", "local auto [a, b] = P();", "binding cannot be '__local'"),
    ("struct P { int a, b; };", "static auto [a, b] = P();", "binding cannot be 'static'"),
    ("struct P { int a, b; };", "static const auto [a, b] = P{*out};", "cannot be 'static'"),
    (
        "template <class> struct S { int f(); }; template <> int S<decltype(auto)>::f() {}",
        "",
        "'auto' has no value here",
    ),
    ("typedef auto* P;", "", "'auto' has no value here"),
    ("", "out[0] = sizeof(auto);", "'auto' has no value here"),
    (
        "template <class> struct S { int f(); }; template <class T> const int S<T>::f[2] = {};",
        "S<int>().f();",
        "never defined",
    ),
    ("template <class T> enum E { a };", "", "enum cannot be a template"),
    ("template <int> struct F {}; template <> int F<0>() { return 1; }", "", "no template fits"),
    ("", "new (out, 1) int[4];", "takes only a pointer"),
    ("", "new (out) int[1]{1, 2};", "cannot take 2 values"),
    (
        "template <class T, class = decltype(delete T())> void f(T); void f(...);",
        "f(out);",
        "no 'delete'",
    ),
    (
        "struct A { void f() {} }; struct B : A {}; struct C : A {}; struct D : B, C {};",
        "void (D::*p)() = (void (B::*)())&A::f, (D::*q)() = (void (C::*)())&A::f; *out = p == q;",
        "has a base twice over",
    ),
    ("struct S { char c : 9; };", "", "width must be from 1 to 8"),
    (
        "#include <stdarg.h>\nint f(int n, ...) { va_list a; return va_arg(a, long); }",
        "f(1, 2L);",
        "cannot read C's '...'",
    ),
    ("kernel void k(read_only pipe int p) {}", "", "pipes"),
    ("struct S { ~S() {} operator int() { return 1; } };", "S() ?: S();", "middle operand"),
    ("", "int a[2] = {}; goto in; for (int x : a) { in:; }", "jumps into a range-based for"),
    ("", "int a[2] = {}; switch (0) { for (int x : a) { case 0:; } }", "jumps into a range"),
    ("", "goto in; out[0] = ({ in:; 1; });", "jumps into a statement expression"),
    ("__attribute__((reqd_work_group_size(0, 1, 1))) kernel void k() {}", "", "three positive"),
    ("__attribute__((reqd_work_group_size(1, 1, 1L << 32))) kernel void k() {}", "", "three pos"),
    ("__attribute__((work_group_size_hint(8, 8))) kernel void k() {}", "", "three positive"),
    ("__attribute__((reqd_work_group_size(1.5, 1, 1))) kernel void k() {}", "", "three positive"),
    ("__attribute__((vec_type_hint(int*))) kernel void k() {}", "", "scalar or vector type"),
    ("template <uint F> struct A {};", "A<CLK_LOCAL_MEM_FENCE> a; A<1> b;", "only the driver"),
    ("template <uint F> struct A {};", "A<CLK_LOCAL_MEM_FENCE + 1> a;", "only the driver"),
    ("template <float F> struct A {}; A<1.0f> a;", "", "cannot have the type 'float'"),
    ("void f(auto x) {}", "", "write a template"),
    ("typedef int __attribute__((aligned(16))) wide;", "", "'aligned' on a typedef"),
    ("struct S { [[no_unique_address]] int a; };", "", "no_unique_address"),
    ("kernel void k(image2d_t i) { [=] { get_image_width(i); }(); }", "", "cannot capture 'i'"),
    ("kernel int k() { return 1; }", "", "returns void"),
    ("kernel void k(private int* p) {}", "", "host cannot give"),
    ("kernel void test(int x) {}", "", "two kernels are named 'test'"),
    ("", "local int x = 1;", "cannot have an initialiser"),
    ("", "global int x;", "cannot be __global"),
    ("local int x;", "", "belongs in a kernel"),
    ("struct S { local int a; };", "", "lives where its object does"),
    ("", "local int t; out = (global int*)&t;", "no cast moves"),
    ("constant int k = 1;", "k = 2;", "__constant memory"),
    # Declarations
    ("int f() { return 1; } int f() { return 2; }", "", "redefinition of 'f'"),
    ("int f(); float f();", "", "another return type"),
    ("struct A { A a; };", "", "still being defined"),
    ("struct A; ", "A a;", "incomplete"),
    ("struct A { ~A(int); };", "", "takes no parameters"),
    ("struct A { A(A); };", "", "takes a reference"),
    ("struct A { int operator+(int, int); };", "", "3 operands"),
    ("int operator+(int, int);", "", "class or enum"),
    ("struct A { void f(); }; void A::f(int) {}", "", "declares no 'f'"),
    ("struct A { int f(); };", "out[0] = A().f();", "never defined"),
    ("struct A { static const int k; };", "out[0] = A::k;", "never defined"),
    ("struct A final {}; struct B : A {};", "", "final"),
    ("struct A { int& r; A() {} };", "", "does not bind the reference 'r'"),
    ("struct A { int a; A() : b(1) {} };", "", "'b' is not a field"),
    ("enum E : char { kBig = 300 };", "", "does not fit"),
    ("", "int a[0];", "must be positive"),
    ("", "auto x;", "needs an initialiser"),
    ("struct P { int a; }; const auto [a] = P{1};", "", "in a function"),
    ("", "long short x;", "is not a type"),
    # Expressions
    ("", "1 = 2;", "temporary"),
    ("", "int4 v = 0; v.xx = 1;", "lane twice"),
    ("", "int4 v = 0; int* p = &v.x;", "no address"),
    ("", "int4 v = 0; float4 f = v;", "convert_float4"),
    ("", "int4 v = 0; if (v) {}", r"any\(\) or all\(\)"),
    ("", "int4 v = (int4)(1, 2);", "4 lanes"),
    ("", "int4 v = {1};", "fill every lane"),
    ("", "out[0] = 1.0f % 2;", "fmod"),
    ("", "float* p = out;", "does not convert"),
    ("", "out[0] = max(1, 2u);", "ambiguous"),
    ("", "out[0] = sqrtf(2.0f);", "did you mean 'sqrt'"),
    ("enum class E { a };", "out[0] = E::a;", "static_cast"),
    ("struct A { explicit A(int); };", "A a = 1;", "does not convert"),
    ("struct A { explicit A(int) {} };", "A a = {1};", "explicit"),
    ("struct A { A() = default; A(A&&) = default; };", "A a; A b = a;", "deleted"),
    ("struct A { int f() { return 1; } };", "const A a; a.f();", "not a const method"),
    ("struct A { int f() { return 1; } };", "out[0] = A::f();", "needs an object"),
    ("struct A { int f() { return 1; } };", "A a; out[0] = a.f;", "must be called"),
    ("struct A { int v; }; struct B : private A {};", "B b; A& a = b;", "private base"),
    ("struct A { int v; }; struct B { int v; }; struct C : A, B {};", "C().v;", "ambiguous"),
    ("struct A { int value; };", "A a; a.valeu = 1;", "did you mean 'value'"),
    ("struct A { int v; };", "A a = {1, 2};", "too many initialisers"),
    ("struct A { int v; };", "auto [x, y] = A{};", "has 1 parts"),
    ("", "auto [x] = int2(1, 2);", "has 2 parts"),
    ("", "int x = 1; [] { return x; }();", "not captured"),
    ("", "int x = 1; [=] { x = 2; }();", "mutable"),
    ("", "constexpr int k = heap[0];", "constant expression"),
    ("", "cvStartReadSeq(out, 0);", "host code cannot run on a device"),
    # Statements
    ("", "break;", "belongs in a loop"),
    ("", "goto nowhere;", "no label 'nowhere'"),
    ("", "switch (1) { case 1: case 1: ; }", "already has this case"),
    ("struct A { ~A() {} };", "goto end; A a; end: ;", "skips the initialisation"),
    ("", "return 1;", "returns void"),
    ("auto f(int x) { if (x) return 1; return 2.0f; }", "", "earlier return"),
    ("", "for (int v : out) {}", "not a range"),
    # Templates
    ("template <class T> T f(T, T);", "f(1, 2.0f);", "both 'int' and 'float'"),
    ("template <class T> T f();", "f();", "'T' cannot be deduced"),
    ("template <class T> struct A {}; A<1> a;", "", "must be a type"),
    ("template <char C> struct A {}; const A<300> a;", "", "does not fit"),
    ("template <class T> struct A {}; const A<int> a; template <> struct A<int> {};", "", "after"),
    ("template <class... T> void f(T... t) { int x = t; }", "f(1);", "not expanded"),
    (
        "template <class, class> struct A; template <class T> struct A<T, int> {};"
        "template <class T> struct A<int, T> {};",
        "A<int, int> a;",
        "ambiguous",
    ),
    (
        "template <class T, class U> void f(T, U); template <class T> void f<T, int>(T, int) {}",
        "",
        "partially",
    ),
    ("template <class T> void f(T) {} void g() { f(1); } template <> void f(int) {}", "", "after"),
    ("int f(int a = 1, int b);", "", "no default follows"),
    ("int f(int a = 1); int f(int a = 1) { return a; }", "", "given twice"),
    ("union U { int a = 1; int b = 2; };", "", "only one member"),
    ("constexpr int k;", "", "needs an initialiser"),
    ("", "mutable int x;", "cannot be 'mutable'"),
    ("", "float4 v = 0; v++;", r"\+= 1"),
    ("void f() {}", "void (*p)() noexcept = f;", "does not convert"),
    ("template <template <class> class> struct A; template <int> struct B;", "A<B>* a;", "wrong"),
    ("", "uint32_t x;", "stdint.h"),
    (
        "template <class T> struct A { int f(); }; template <class T> int A<T>::f() { return 1; }"
        "template <class T> int A<T>::f() { return 2; }",
        "A<int>().f();",
        "defined twice",
    ),
    (
        "template <class T> struct A { int f(); }; template <class T> T A<T>::f() { return 1; }",
        "A<char>().f();",
        "another return type",
    ),
    ("", "sampler_t s[2];", "no array of"),
    ("", "sampler_t s = *out;", "sampler's flags"),
    (
        "kernel void k(image2d_t a, image2d_t b, int c) { get_image_width(c ? a : b); }",
        "",
        "two whole reads",
    ),
    (
        "template <int M> struct A {}; template <class T> struct B { int n; B(T, A<n>); };",
        "B b(1, A<2>());",
        "constant|needs an object",
    ),
    # Limits
    (
        "template <int N> struct A; template <int N, int> struct B : A<N - 1> {};"
        "template <int N> struct A : B<N, 0>, B<N, 1> {}; template <> struct A<0> { int x; };",
        "A<30> a;",
        "indirect bases",
    ),
    ("", "out[0] = sizeof(char[1ul << 40][1ul << 40]);", "larger than any"),
    ("template <int N> struct A : A<N + 1> {};", "A<0> a;", "--max-template-depth"),
    ("template <class... T> struct A : A<T..., T...> {};", "A<int> a;", "--max-pack-length"),
]


@pytest.mark.parametrize(("declarations", "statements", "pattern"), REFUSED)
def test_refused(declarations, statements, pattern):
    report = harness.errors(declarations + "\n" + KERNEL.format(statements))
    messages = re.findall(r"\b(?:error|note|help): (.*)", report)
    assert re.search(pattern, "\n".join(messages)), report


TOLERATED = [
    ("", "int x = 300; char c{x}; out[0] = c;", "narrowing", 44),
    ("enum E { kA, kB };", "E e = 1; e++; out[0] = e;", "c-conversion", 2),
    ("", "void* v = out; int* p = v; *p = 5;", "c-conversion", 5),
    ("", "goto end; int x = 1; end: x = 6; out[0] = x;", "jump-misses-init", 6),
    ("", "out[0] = fmax(7.0f + heap[0], 0.0);", "double-literal", 7),
]


@pytest.mark.parametrize(("declarations", "statements", "flag", "value"), TOLERATED)
def test_what_c_allows_is_a_warning(declarations, statements, flag, value):
    source = declarations + KERNEL.format(statements)
    assert {d.flag for d in harness.stages(source).diagnostics} == {flag}
    assert harness.run(source) == [value]


def test_a_bad_declaration_causes_no_more_errors():
    run = harness.stages(KERNEL.format("Missing m; m.x = 1; out[0] = m.y; out[1] = other;"))
    assert [d.message for d in run.diagnostics] == [
        "unknown type 'Missing'",
        "'other' is not declared",
    ]


def test_an_instantiation_error_shows_its_chain(golden, request):
    source = """\
struct Point { int x; };
int twice(int x) { return 2 * x; }
int twice(int x, int y);
template <class T> T twice(T* p);
template <class T> int inner(T t) { return twice(t); }
template <class T> int outer(T t) { return inner(t); }
kernel void test(global int* out) { out[0] = outer(Point{}); }
"""
    golden(request.path.with_name("instantiation_chain.txt"), harness.errors(source))


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ("template <class T> int f(T) { return f(Box<T>()) + f((T*)0); }", "nested more than 100"),
        ("template <class... T> int f(T... t) { return f(t..., 1); }", "1000 instantiations"),
    ],
)
def test_a_runaway_meets_the_limit_that_is_cheapest_to_reach(template, limit):
    source = "template <class T> struct Box {};" + template + KERNEL.format("out[0] = f(1);")
    depth = 100 if "nested" in limit else 200
    assert limit in harness.errors(
        source, f"--max-template-depth {depth} --max-instantiations 1000"
    )
