import pytest
from parsing import body_of, sketch, statements, unit

from cxx2cl.syntax import nodes
from cxx2cl.syntax.unparse import dump, unparse

KNOWN = """int a, b; struct T { typedef int type; static int n; }; template <bool> struct X;
template <class P>"""


def text(source, **options):
    """The source printed back on one line."""
    return " ".join(dump(unit(source, **options)).split())


def declarator(source):
    return unit(source).decls[-1].declarators[0].declarator


@pytest.mark.parametrize(
    "source",
    [
        "T(x);",
        "T(*x)[2];",
        "T(x) = 1, (y);",
        "T(x){};",
        "T(x)(a);",
        "int(x);",
        "T * x;",
        "T::type(x);",
        "::T x;",
        "decltype(a)(x);",
        "typename P::type * a;",
        "P::type x;",
        "P::type * x;",
        "P::type & a = b;",
        "P::rebind<int>::other x;",
        "X<P::rank < 4> x;",
        "Foo* const p;",
        "auto (*x)() -> int;",
        "Foo x = 1;",
        "Foo* p;",
        "Foo const* p;",
        "cv::Mat m;",
        "cv::Mat_<Foo> m;",
        "vector<Foo> v(3);",
        "__attribute__((aligned(8))) int x;",
        "generic int* p;",
    ],
)
def test_is_a_declaration(source):
    (statement,) = statements(source, KNOWN)
    assert type(statement) is nodes.SimpleDecl
    assert statement.declarators[0].declarator.name


@pytest.mark.parametrize(
    "source",
    [
        "T(a).f();",
        "T(a)++;",
        "T(a, b);",
        "T(1);",
        "T();",
        "T{};",
        "T(a), 1;",
        "T(a)(1) + 2;",
        "int(a) + 1;",
        "a * b;",
        "T::n * a;",
        "T::n(a);",
        "P::n * a;",
        "P::ok && run();",
        "P::f(a);",
        "decltype(a)::n = 1;",
        "foo(a);",
        "generic = 1;",
    ],
)
def test_is_an_expression(source):
    assert [type(statement) for statement in statements(source, KNOWN)] == [nodes.ExprStmt]


@pytest.mark.parametrize(
    ("source", "is_function"),
    [
        ("T x();", True),
        ("T x(T);", True),
        ("T x(T(a));", True),
        ("T x(T(), int(b));", True),
        ("T x(T(a), T = {});", True),
        ("T x(Foo y);", True),
        ("T x(T(a), const T&, struct U*, T... c);", True),
        ("T x(a);", False),
        ("T x((T()));", False),
        ("T x(T(a), 1);", False),
        ("T x(T(1));", False),
        ("T x(T(a).n);", False),
        ("T x(T{});", False),
        ("T x(T::n);", False),
        ("T x(P::n * a);", False),
        ("T x(LIMIT);", False),
    ],
)
def test_parameters_against_arguments(source, is_function):
    (item,) = statements(source, KNOWN)[0].declarators
    assert (bool(item.declarator.ops), item.init is None) == (is_function, is_function)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("if (T x = 1);", nodes.SimpleDecl),
        ("if (T(x){1});", nodes.SimpleDecl),
        ("if (P::type* x = 0);", nodes.SimpleDecl),
        ("if (T(a));", nodes.Construct),
        ("if (P::n & mask);", nodes.Binary),
        ("while (T(a) < b);", nodes.Binary),
        ("switch (T x; T(a));", nodes.Construct),
    ],
)
def test_conditions(source, kind):
    assert type(statements(source, KNOWN)[0].condition) is kind


@pytest.mark.parametrize(
    ("source", "ops"),
    [
        ("int *a[2][3];", "PointerOp() ArrayOp(3) ArrayOp(2)"),
        ("int (*a)[2];", "ArrayOp(2) PointerOp()"),
        ("int * __restrict__ __global * const a;", "PointerOp(restrict global) PointerOp(const)"),
        ("int (&a(void))[2];", "ArrayOp(2) ReferenceOp() FunctionOp()"),
        ("int (S::*a)(...) const &&;", "FunctionOp(True const &&) PointerOp(S)"),
        ("auto a() throw() -> int*;", "FunctionOp(BoolLiteral(True) «int*»)"),
    ],
)
def test_declarator_operators_apply_in_order(source, ops):
    assert sketch(declarator(source).ops) == ops


@pytest.mark.parametrize(
    "source",
    [
        "namespace a { inline namespace b { namespace {} } }",
        "namespace c = a::b; using namespace c;",
        'extern "C" { int f(int); } static_assert(1, "m"); static_assert(1);',
        "enum class E : unsigned char; enum F : int {A, B = 2}; typedef enum {C} G;",
        "struct S final : virtual public A, private B<int>, C... { private: private int *p; };",
        "struct S { S() global : a(1), b{2} {} explicit S(int) local; ~S() = default; };",
        "struct S { S() private : a(1) {} int f() const generic & noexcept(true) override = 0; };",
        "struct S { operator const int*() const; S &operator=(S &&) = delete; friend class F; };",
        "struct S { void *operator new[](size_t); int a : 3, : 0, b : 1; S (*next)(); };",
        "struct S { S(); }; S::S() {} S::~S() {} S::operator bool() {} int S::n(3);",
        "template <class T, int N = (1 > 2), template <class> class... C> struct A;",
        "template <class T, typename T::type V, auto ...W> int v = V; template <> int v<int, 1>;",
        "template <class T> struct A {}; template <class T> explicit A(T) -> A<T*>;",
        "template <class... T> void f(T &&...a, T (&...)[2], T ..., ...);",
        "template <class... T> struct A : T... { using T::operator()..., T::x; };",
        "template <class T> using P = T*; extern template struct A<int>; template A<int>::A(int);",
        "template __attribute__((mangled_name(f_int))) kernel void f<int>(global int *);",
        "kernel void k(read_only image2d_t i, write_only pipe int p, int a[4]) {}",
        "void f() { auto& [a, b] = s; for (int i; const auto [c, d] : {s}) ; for (; ; ) break; }",
        "void f() { if constexpr (int a = 1; a) ; else do continue; while (0); end: goto end; }",
        "void f() { switch (a) { case 1 ... 5: case a ? 1 : 2: default: return; } }",
        'void f() { asm volatile("a" "b" : [o] "=r"(a) : "r"(b), "r"(c) : "memory"); }',
        "int override, final, restrict, pipe; struct generic {}; generic g; int *restrict p;",
    ],
)
def test_prints_back_as_written(source):
    assert text(source) == source


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("; int a;; struct S { ; int f() {}; };", "int a; struct S { int f() {} };"),
        ('extern "C" int f() asm("g");', 'extern "C" { int f() asm("g"); }'),
        ("struct S { S() [[a]]; S (f)(); };", "struct S { S() [[a]]; S f(); };"),
        ("int *restrict [[a]] p;", "int *restrict p [[a]];"),
        ("[[using gnu: a, b]] int *p(0);", "[[gnu::a]] [[gnu::b]] int *p(0);"),
        ("namespace a::b {}", "namespace a { namespace b {} }"),
        ("__kernel void f(_Bool __const__ b);", "kernel void f(bool const b);"),
        ('_Static_assert(1, "m");', 'static_assert(1, "m");'),
        ("void f(int a[static const 2], int*restrict);", "void f(int a[2], int *restrict);"),
        ("template <class... T> void f(T......);", "template <class... T> void f(T ..., ...);"),
        ('void f() { __asm__("" ::: "memory"); }', 'void f() { asm("" : : : "memory"); }'),
        ("void f() { end: }", "void f() { end: ; }"),
        (
            "void f() try { g(); } catch (int) {} int a;",
            "void f() { try { g(); } catch (...) {} } int a;",
        ),
        ("typeof(1) a; __typeof__(int) b;", "__typeof__(1) a; __typeof__(int()) b;"),
        ("enum E { A [[deprecated]] = 1, };", "enum E {A = 1};"),
        ("namespace [[x]] n { [[y]] using T = int; }", "namespace n { using T = int; }"),
    ],
)
def test_other_spellings(source, printed):
    assert text(source) == printed


def test_unknown_types_in_parameters():
    for source in ("kernel void k(vector<int>& v) {}", "void k(Foo* v);", "void k(Foo, Bar&) {}"):
        (decl,) = unit(source).decls
        function = decl.declarator if hasattr(decl, "body") else decl.declarators[0].declarator
        assert type(function.ops[0].params[0].specifiers.type) is nodes.Name


def test_attributes_go_to_what_they_follow():
    (decl,) = unit(
        "[[gnu::unused, other(1 + ; class)]] struct alignas(int) S {} __attribute__((__packed__))"
        " const __attribute__((const,,)) * __attribute__((a)) s __attribute__((aligned(2 * 4)));"
    ).decls
    assert sketch(decl.specifiers.attributes) == (
        "Attribute(gnu::unused) Attribute(other) Attribute(const)"
    )
    assert sketch(decl.specifiers.type.attributes) == "Attribute(alignas «int») Attribute(packed)"
    assert sketch(decl.declarators[0].declarator.attributes) == (
        "Attribute(a) Attribute(aligned (2 * 4))"
    )


def test_loop_pragmas_and_attributes_join_their_loop():
    source = "\n#pragma unroll N / 2\n#pragma nounroll\n[[likely]] for (;;);"
    (loop,) = statements(source, "template <int N>")
    assert sketch(loop.pragmas) == "LoopPragma(unroll (N / 2)) LoopPragma(nounroll)"
    assert (sketch(loop.attributes), type(loop.body)) == ("Attribute(likely)", nodes.For)


def test_other_pragmas_move_to_where_a_declaration_can_stand():
    pragma = "\n#pragma OPENCL FP_CONTRACT ON\n"
    decls = unit(f"int a[] = {{{pragma}1}}; void f() {{ if (a);{pragma}else;{pragma}}}").decls
    assert [type(decl) for decl in decls] == [nodes.Pragma, nodes.SimpleDecl, nodes.FunctionDef]
    assert [type(s) for s in body_of(decls[2])] == [nodes.Pragma, nodes.If, nodes.Pragma]


def test_opencl_c_has_no_cxx_keywords_and_separate_tags():
    source = (
        "struct s { int uint; uint this; }; int s; bool new = true;"
        " int class(int and) { int template = (s) - 1; return template < and > (new); }"
    )
    result = unit(source, standard="CL1.2")
    declaration, returned = body_of(result.decls[-1])
    assert sketch(declaration.declarators[0].init.value) == "(Paren(s) - 1)"
    assert sketch(returned.value) == "((template < and) > Paren(new))"


def test_a_name_can_be_parsed_at_the_end_of_the_unit():
    result = unit("template <class, class> void reduce(); struct Plus {};")
    assert sketch(result.parse_name("reduce<float, Plus>")) == "reduce<«float» «Plus»>"
    assert unparse(result.parse_name("::a::b<c<1>>")) == "::a::b<c<1>>"
