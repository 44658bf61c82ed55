import pytest
from parsing import expression, sketch, statements

KNOWN = """
int a, b, c, d; const int N = 2; struct S { int first; static int n; typedef int type; };
typedef int T; typedef float4 V; template <class> struct X { typedef int type; static int n; };
template <int> int f(int); template <class> int v; struct R { template <int> int first(); };
struct G { template <int> int get(); template <int> static int w; };
namespace ns { struct U {}; template <class> int g(); }
"""

GROUPING = [
    ("a + b * c - d", "((a + (b * c)) - d)"),
    ("a = b += c", "(a = (b += c))"),
    ("a || b && c | d ^ a & b", "(a || (b && (c | (d ^ (a & b)))))"),
    ("a == b < c << d + 1", "(a == (b < (c << (d + 1))))"),
    ("a >> b >> c >= d", "(((a >> b) >> c) >= d)"),
    ("a * b .* c", "(a * (b .* c))"),
    ("a ? b : c ? d : 0", "Conditional(a b Conditional(c d 0))"),
    ("a = b ? c, d : a = 1", "(a = Conditional(b (c , d) (a = 1)))"),
    ("a || b ?: c", "Conditional((a || b) c)"),
    ("a, b = {1}, c", "((a , (b = BraceList(1))) , c)"),
    ("-a++ * !*b", "(Unary(- Postfix(++ a)) * Unary(! Unary(* b)))"),
    ("not a and b bitor compl c", "(Unary(! a) && (b | Unary(~ c)))"),
    ("__extension__ a", "a"),
]

CASTS = [
    ("(T)-a", "Cast(c «T» Unary(- a))"),
    ("(a)-b", "(Paren(a) - b)"),
    ("(T)(a)", "Cast(c «T» Paren(a))"),
    ("(a)(b)", "Call(Paren(a) b)"),
    ("(T(a))", "Paren(Construct(«T» Paren(a)))"),
    ("(T())", "Paren(Construct(«T» Paren()))"),
    ("(T(T()))", "Paren(Construct(«T» Paren(Construct(«T» Paren()))))"),
    ("(int(*)[2])a", "Cast(c «int(*)[2]» a)"),
    ("(int(*a))", "Paren(Construct(«int» Paren(Unary(* a))))"),
    ("(int S::*)0", "Cast(c «int S::*» 0)"),
    ("(__global const uint*)a", "Cast(c «global const uint*» a)"),
    ("(X<int>::type)*a", "Cast(c «X<int>::type» Unary(* a))"),
    ("(X<int>::n)*a", "(Paren(X<«int»>::n) * a)"),
    ("(S){1}.first", "Member(Cast(c «S» BraceList(1)) first)"),
    ("(int)(a).x", "Cast(c «int» Member(Paren(a) x))"),
    ("(int2)(a, b).x", "Member(Cast(c «int2» Paren(a b)) x)"),
    ("(V)(a).lo[0]", "Index(Member(Cast(c «V» Paren(a)) lo) 0)"),
    ("unsigned(a) + ns::U{}", "(Construct(«unsigned» Paren(a)) + Construct(«ns::U» BraceList()))"),
    ("decltype(a)(b)", "Construct(«decltype(a)» Paren(b))"),
    ("X<int>::n(a)", "Call(X<«int»>::n a)"),
    ("sizeof(T) * a", "(SizeQuery(sizeof «T») * a)"),
    ("sizeof(a)[0]", "SizeQuery(sizeof Index(Paren(a) 0))"),
    ("sizeof -a + __alignof__(a)", "(SizeQuery(sizeof Unary(- a)) + SizeQuery(alignof a))"),
    ("vec_step(int4)", "SizeQuery(vec_step «int4»)"),
    ("addrspace_cast<X<T>*>(a)", "Cast(addrspace_cast «X<T>*» a)"),
    ("::new (a) T[2]{}", "New(a «T[2]» BraceList() True)"),
    ("new (T*)", "New(«T*»)"),
]

ANGLES = [
    ("a < b > (c)", "((a < b) > Paren(c))"),
    ("f<N>(c)", "Call(f<N> c)"),
    ("f<(a > b)>(c)", "Call(f<Paren((a > b))> c)"),
    ("f<N < 3>(c)", "Call(f<(N < 3)> c)"),
    ("v<X<X<T>>> >> 1", "(v<«X<X<T>>»> >> 1)"),
    ("v<T()>", "v<«T()»>"),
    ("v<T(1)>", "v<Construct(«T» Paren(1))>"),
    ("v<T(T&, ...) const>", "v<«T(T &, ...) const»>"),
    ("v<auto() noexcept(true) -> T*>", "v<«auto() noexcept(true) -> T*»>"),
    ("v<T(T) noexcept(true)>", "v<«T(T) noexcept(true)»>"),
    ("v<T{}>", "v<Construct(«T» BraceList())>"),
    ("v<&S::n>", "v<Unary(& S::n)>"),
    ("v<static_cast<int>(N)>", "v<Cast(static_cast «int» N)>"),
    ("::ns::g<::S>()", "Call(::ns::g<«::S»>)"),
    ("a.get<N>()", "Call(Member(a get<N>))"),
    ("a.w<1> + 1", "(Member(a w<1>) + 1)"),
    ("a->template other<N>()", "Call(Member(a True other<N>))"),
    ("a.other<int>()", "Call(Member(a other<«int»>))"),
    ("a.x < N > (b)", "((Member(a x) < N) > Paren(b))"),
    ("a.f < N > (b)", "((Member(a f) < N) > Paren(b))"),
    ("a.first<2>()", "Call(Member(a first<2>))"),
    ("c(a.first < b, c > (d))", "Call(c (Member(a first) < b) (c > Paren(d)))"),
    ("a.first < 1 && 2 > (d)", "((Member(a first) < 1) && (2 > Paren(d)))"),
    ("a.X<N>::n", "Member(a X<N>::n)"),
    ("a.other<ns::U>() < a.x < S::n", "((Call(Member(a other<«ns::U»>)) < Member(a x)) < S::n)"),
    ("a.other<>()", "Call(Member(a other<>))"),
    ("a.X<T>::n", "Member(a X<«T»>::n)"),
    ("a.operator()<T>()", "Call(Member(a operator()<«T»>))"),
    ("v<&S::operator>>>", "v<Unary(& S::operator>>)>"),
    ("a->~X<T>()", "Call(Member(a True ~X<«T»>))"),
]

UNKNOWN_NAMES = [
    ("foo<int>(a)", "Call(foo<«int»> a)"),
    ("get<0>(a)", "Call(get<0> a)"),
    ("c(LIMIT < a, b > (c))", "Call(c (LIMIT < a) (b > Paren(c)))"),
    ("(LIMIT) * a", "(Paren(LIMIT) * a)"),
    ("(Foo*)a", "Cast(c «Foo*» a)"),
    ("(Foo)a", "Cast(c «Foo» a)"),
    ("Foo{1}", "Construct(«Foo» BraceList(1))"),
    ("new (buffer) T", "New(buffer «T»)"),
]

OTHER_FORMS = [
    ("(a + ...)", "Fold(+ a)"),
    ("(... >> a)", "Fold(>> a)"),
    ("(0 , ... , c(a))", "Fold(, 0 Call(c a))"),
    ("(P::value && ...)", "Fold(&& P::value)"),
    ("c(a + 1 ..., {b}...)", "Call(c PackExpansion((a + 1)) PackExpansion(BraceList(b)))"),
    ("sizeof...(T)", "SizeofPack(T)"),
    ("__is_same(T(), S...)", "Intrinsic(__is_same «T()» PackExpansion(«S»))"),
    ("__builtin_offsetof(S, T)", "Intrinsic(__builtin_offsetof «S» T)"),
    ("__underlying_type<T>(a)", "Construct(«__underlying_type<T>» Paren(a))"),
    ('"a" "b"_s', 'StringLiteral("a" "b"_s)'),
    ('operator""_km(1_km)', 'Call(operator""_km 1_km)'),
    ("{.a[1].b = 2, [3] = {}}", "BraceList(Designated(a 1 b 2) Designated(3 BraceList()))"),
    ("{[a] { return 1; }}", "BraceList([a]() {\n  return 1;\n})"),
    (
        "[&, *this, T = 1](auto...) mutable -> int {}",
        "[&, *this, T = 1](auto ...) mutable -> int {}",
    ),
    ("[x(a), y{b}] constexpr {}", "[x = a, y = b]() constexpr {}"),
    ("({ a; })", "StatementExpr(Block(ExprStmt(a)))"),
    ("a ? throw 1 : typeid(T)", "Conditional(a Throw(1) Refused(typeid))"),
    ("a ? b : throw c ? a : b", "Conditional(a b Throw(Conditional(c a b)))"),
    ("delete[] (a)", "Refused(delete)"),
]


@pytest.mark.parametrize(
    ("source", "tree"), GROUPING + CASTS + ANGLES + UNKNOWN_NAMES + OTHER_FORMS
)
def test_tree(source, tree):
    assert sketch(expression(source, KNOWN)) == tree


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        ("X<P::size < 4>::type{}", "Construct(«X<P::size < 4>::type» BraceList())"),
        ("(X<P::rank < 4, T> const*)a", "Cast(c «const X<P::rank < 4, T>*» a)"),
        ("P::get<1>(a)", "Call(P::get<1> a)"),
        ("P::template other<1>(a)", "Call(P::other<1> a)"),
        ("P::other<int>(a)", "Call(P::other<«int»> a)"),
        ("P::n < 1 > (a)", "((P::n < 1) > Paren(a))"),
        ("(P::n) * a", "(Paren(P::n) * a)"),
        ("(P::type)a", "Cast(c «P::type» a)"),
        ("(typename P::type)(a)", "Cast(c «P::type» Paren(a))"),
        ("typename P::type(a)", "Construct(«P::type» Paren(a))"),
        ("v<P::type*>", "v<«P::type*»>"),
        ("v<P::type&&...>", "v<PackExpansion(«P::type&&»)>"),
    ],
)
def test_dependent_names(source, tree):
    assert sketch(expression(source, KNOWN + "template <class P>")) == tree


def test_an_operation_is_at_its_operator_and_its_statement_at_the_first_token():
    (statement,) = statements("\nlist[0].x += 1;")
    assert (statement.loc.column, statement.expr.loc.column) == (1, 11)
