"""An attribute counts wherever it stands: it is obeyed as g++ obeys it, or it is an error."""

import re
import subprocess

import harness
import pytest
from harness.snippets import program
from harness.tools import require

# Each declares a type S whose layout the attributes at @ may change.
LAYOUTS = [
    "@ struct S { char c; int i; };",
    "struct @ S { char c; int i; };",
    "struct S { char c; int i; } @;",
    "struct S { char c; int i; } @ const s = {};",
    "struct S { char c; int i; } const @ s = {};",
    "struct @ S; struct S { char c; int i; };",
    "struct @ S; struct @ S { char c; int i; };",
    "struct S { char c; int i; }; struct @ S;",
    "struct S { char c; int i; }; typedef struct @ S T;",
    "struct B { char c; }; struct @ S : B { int i; };",
    "struct B { char c; int i; }; struct S : @ B { char d; };",
    "union @ S { char c[5]; int i; };",
    "typedef struct { char c; int i; } @ S;",
    "typedef struct { char c; int i; } S @;",
    "typedef @ struct { char c; int i; } S;",
    "@ typedef struct { char c; int i; } S;",
    "using S = struct @ { char c; int i; };",
    "struct P { char c; int i; }; using S @ = P;",
    "struct P { char c; int i; }; using S = P @;",
    "struct P { char c; int i; }; using S = @ P;",
    "template <class T> using A @ = T; struct S { char c; A<int> i; };",
    "typedef int I @; struct S { char c; I i; };",
    "typedef int* @ I; struct S { char c; I i; };",
    "template <class T> struct @ B { char c; T i; }; using S = B<int>;",
    "template <class T> @ struct B { char c; T i; }; using S = B<int>;",
    "template <class T> struct B { char c; T i; } @; using S = B<int>;",
    "template <class T> struct @ B; template <class T> struct B { char c; T i; };using S = B<int>;",
    "template <class T> struct @ B; template <> struct B<int> { char c; int i; };using S = B<int>;",
    "template <class T> struct B; template <> struct @ B<int> { char c; int i; };using S = B<int>;",
    "template <class T> struct B; template <class T> struct @ B<T*> { char c; T i; };"
    "using S = B<int*>;",
    "template <class T> struct B { char c; T i; }; template struct @ B<int>; using S = B<int>;",
    "template <class T> struct B { char c; T i; }; using S = B<int @>;",
    "template <class T = int @> struct B { char c; T i; }; using S = B<>;",
    "template <class T> struct B { struct @ R; }; template <class T> struct B<T>::R"
    "{ char c; T i; }; using S = B<int>::R;",
    "struct O { struct R; }; struct @ O::R { char c; int i; }; using S = O::R;",
    "struct S { char c; @ int i; };",
    "struct S { char c; @ int i, j; };",
    "struct S { char c; int @ i; };",
    "struct S { char c; const @ int i; };",
    "struct S { char c; unsigned @ int i; };",
    "struct S { char c; int i @; };",
    "struct S { char c; int i @ = 1; };",
    "struct S { char c; int i, j @; };",
    "struct S { char c; int i, @ j; };",
    "struct S { char c; int (i) @; };",
    "struct S { char c; int (@ i); };",
    "struct S { char c; int i @ [2]; };",
    "struct S { char c; int i[2] @; };",
    "struct S { char c; int i[2] @ [2]; };",
    "struct S { char c; int* @ i; };",
    "struct S { char c; int* @ * i; };",
    "struct S { char c; int @ * i; };",
    "struct S { char c; int* i @; };",
    "struct S { char c; int (*i)[2] @; };",
    "struct S { char c; int i : 30 @; };",
    "struct S { char c; int i @ : 30; };",
    "struct S { char c; @ int : 30; char d; };",
    "struct S { char c; int i[] @; };",
    "struct S { char c; @ union { char d; int i; }; };",
    "struct S { char c; union @ { char d; int i; }; };",
    "struct S { char c; union { char d; int i; } @; };",
    "struct S { char c; struct { char d; int i; } @ m; };",
    "struct S { char c; struct { char d; int i; } m @; };",
    "struct S { char c; @ struct R { char d; int i; } m; };",
    "struct S { char c; @; int i; };",
    "enum @ S { a };",
    "enum S { a } @;",
    "@ enum S { a };",
    "enum S { a @ };",
    "enum class @ S { a };",
    "enum @ S : int { a };",
    "typedef enum { a } @ S;",
    "typedef enum { a } S @;",
    "template <class T> struct B { enum @ E { a }; }; using S = B<int>::E;",
    "namespace @ n { struct R { char c; int i; }; } using S = n::R;",
    "@ int f(); using S = decltype(f());",
    "int f() @; using S = decltype(f());",
    "auto f() -> int @; using S = decltype(f());",
    "template <class T> T f(T); using S = decltype(f((int @){}));",
    "auto f(@ int x) -> decltype(x); using S = decltype(f({}));",
    "auto f(int x @) -> decltype(x); using S = decltype(f({}));",
    "@ const int v = {}; struct S { char c[__alignof__(v)]; decltype(v) i; };",
    "const int v @ = {}; struct S { char c[__alignof__(v)]; decltype(v) i; };",
    "extern const int v; const int v @ = {}; struct S { char c[__alignof__(v)]; };",
    "struct O { static const int v; }; const int O::v @ = {};"
    "struct S { char c[__alignof__(O::v)]; };",
    "struct O { char c; int i @; }; struct S { char c[__alignof__(O().i)]; };",
]
OF_LAYOUT = [
    "__attribute__((packed))",
    "[[gnu::packed]]",
    "__attribute__((aligned(32)))",
    "__attribute__((aligned(2)))",
    "__attribute__((__aligned__))",
    "[[gnu::aligned(32)]]",
    "alignas(32)",
    "__attribute__((vector_size(16)))",
    "[[gnu::vector_size(16)]]",
]
# Places that declare no type.
ELSEWHERE = [
    "void f() { @ ; }",
    "void f() { @ { } }",
    "void f() { @ for (;;) {} }",
    "void f() { @ return; }",
    "void f() { here: @ ; }",
    "void f() { @ int x = 0; }",
    "void f() { if (@ int x = 0) {} }",
    "void f() { int a[1]; for (@ int x : a) {} }",
    "void f() { int a[1]; @ auto [x] = a; }",
    "void f() { int a[1]; auto& @ [x] = a; }",
    "void f() { @ union { int a; }; }",
    "void f() { []() @ {}(); }",
    "void f() { [](@ int) {}(1); }",
    "void f() { []() -> int @ { return 0; }(); }",
    "void f(int* p) { new (p) int @; }",
    "void f(int* p) { new (p) int[1] @; }",
    "void f() { sizeof(int @); }",
    "void f() { static_cast<int @>(0); }",
    "struct S { @ S() {} };",
    "struct S { S() @ {} };",
    "struct S { ~S() @ {} };",
    "struct S { operator int @ () { return 0; } };",
    "struct S { @ friend void f(S); };",
    "struct S { friend struct @ R; };",
    "struct S { @ friend struct R; };",
    "struct S { @ static const int v = 0; };",
    "template <class T> @ void f(T) {}",
    "template <class T> void f(T) {} template @ void f(int);",
    "template <class T> void f(T) {} template <> @ void f(int) {}",
    "template <class T> @ const T v = 0; const int w = v<int>;",
    "template <@ int N> struct S {}; S<1> const s;",
    "template <class T> struct S { S(T); }; @ S(int) -> S<long>;",
    "enum E : int @ { a };",
    "namespace n {} @ using namespace n;",
    "@ static_assert(true);",
    "@;",
]


def layouts_on_host(declarations):
    """1000 times the size of each S that g++ takes, plus its alignment, by its index."""
    lines = [
        f"namespace n{i} {{ {text} }} int v{i} = sizeof(n{i}::S) * 1000 + __alignof__(n{i}::S);"
        for i, text in enumerate(declarations)
    ]
    command = ["g++", "-std=c++17", "-w", "-xc++", "-S", "-o-", "-"]
    while True:
        done = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
        refused = re.findall(r"<stdin>:(\d+):\d+: error", done.stderr)
        if not refused:
            found = re.findall(r"^v(\d+):\s+\.(?:long|word)\s+(\d+)", done.stdout, re.M)
            return {int(index): int(value) for index, value in found}
        for number in refused:
            lines[int(number) - 1] = ""


@pytest.mark.parametrize("attribute", OF_LAYOUT)
def test_a_layout_is_the_hosts_or_is_refused(attribute):
    require("g++")
    declarations = [text.replace("@", attribute) for text in LAYOUTS]
    accepted = {
        index: value
        for index, value in layouts_on_host(declarations).items()
        if not harness.stages(program("sizeof(S);", declarations[index])).failed
    }
    before = "".join(f"namespace n{i} {{ {declarations[i]} }}\n" for i in accepted)
    body = "".join(f"*out++ = sizeof(n{i}::S) * 1000 + alignof(n{i}::S);\n" for i in accepted)
    ours = dict(zip(accepted, harness.run(program(body, before)), strict=True))
    assert [declarations[i] for i in accepted if ours[i] != accepted[i]] == []
    assert len(accepted) > (10 if "vector" in attribute else 40)


def said(place, attribute):
    source = program("sizeof(S);" * (place in LAYOUTS), place.replace("@", attribute))
    return harness.messages(harness.stages(source, "-Wno-unused-value", last="typed"))


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        ("__attribute__((may_alias))", "error: the attribute 'may_alias' is not supported"),
        ("__attribute__((alinged(8)))", "help: did you mean 'aligned'?"),
        ("[[vendor::fast]]", "warning: the attribute 'vendor::fast' is unknown"),
    ],
)
def test_an_attribute_is_reported_in_every_position(attribute, message):
    assert [place for place in LAYOUTS + ELSEWHERE if message not in said(place, attribute)] == []


def test_a_harmless_attribute_may_stand_in_every_position():
    assert [place for place in LAYOUTS + ELSEWHERE if said(place, "[[gnu::unused]]")] == []
