from pathlib import Path

import pytest
from parsing import attempt, report, unit

from cxx2cl.options import Limits
from cxx2cl.source.diagnostics import SourceError

MISTAKES = [
    "int a = 1\nint b;",
    "int a int b;",
    "int a",
    "void f() { a = 1 }",
    "void f() {\n  g()\n  h();\n}",
    "void f() { return\n}",
    "void f() { do {} while (1)\n  g(); }",
    "struct A {}\nkernel void k() {}",
    "struct A {}\nA a;",
    "struct A {}\nstruct B {};",
    "struct A { int a }",
    "struct A {\n  int f()\n  int g();\n};",
    "struct A { public int a; };",
    "struct A { int a(5); };",
    "struct A : {};",
    "enum E { A B };",
    "enum E { A; };",
    "void f() {\n  if (a) {\n    g();\n}\nvoid h() {}",
    "namespace n {\nvoid f() {}",
    "void f() { g(1; }",
    "void f() { g(1)); }",
    "void f() { a[1); }",
    "void f() {} }",
    "int a = ;",
    "int a = 1 +;",
    "int a[] = {1 2};",
    "int a = b ? 1;",
    "int a = f(1 2);",
    "int a = f(1,);",
    "int a = int;",
    "int a = b.;",
    "int 3d;",
    "void f(int a,) {}",
    "void f(int a int b) {}",
    "void f() int a; {}",
    "void f() { if a {} }",
    "void f() { if (a); {} else {} }",
    "void f() { if (int a) {} }",
    "void f() { for (a, b) {} }",
    "void f() { for (int i = 0, i < 3, ++i) {} }",
    "void f() { case 1 g(); }",
    "void f() { int g() {} }",
    "void f() { template <class T> T a; }",
    "void f() { int a : 3; }",
    "void f() { int local = 1; }",
    "struct A { int global; };",
    "void f() { int class = 1; }",
    "void f(float* new) {}",
    "void f() { kernel[0] = 1; }",
    "void f() { a = ^{}; }",
    "void f() { (a + ... * b); }",
    "void f() { [a, &] {}; }",
    'void f() { asm("" : "=r"); }',
    "void f() {\n#pragma unroll 4 +\nfor (;;); }",
    "for (;;) {}",
    "a = 1;",
    "main() {}",
    "DECLARE(a);",
    "__global__ void k() {}",
    "__device__ int f() {}",
    "template <class T> void f(T) requires true;",
    "EXPORT float4 f() {}",
    "EXPORT\nstatic int f() {}",
    "template <class T struct A;",
    "template <class T> struct A {};\nA<int a;",
    "template <3> struct A;",
    "template void f() {}",
    "template <class T> namespace n {}",
    "int a = static_cast(b);",
    "int a = default;",
    "int a override;",
    "using a;",
    "static;",
    "int a, f() {}",
    "int a -> b;",
    "int f(int a::b);",
    "int ::* a;",
    "auto* [a] = b;",
    "struct A { namespace n {} };",
    "namespace ::n {}",
    "void f() { for (int a, b : c); }",
    "int a = (b, c, ...);",
    "void f() throw(int);",
    "int a = 1 __attribute__((aligned(8)));",
    "int a __attribute__((aligned(+)));",
    "int a __attribute__;",
    "#define SET(x) x = = 1\nvoid f() { SET(a); }",
]


def test_messages(golden):
    reports = [report(source) for source in MISTAKES]
    reports.append(report("class A {}; template <class T> T a;", standard="CL1.2"))
    assert all("error" in text for text in reports)
    golden(Path(__file__).with_name("syntax_errors.txt"), "".join(reports))


def test_each_statement_member_and_declaration_gets_its_own_error_in_order():
    source = """void f() { a = ; ok();
        if (a +) { b; } else { c; }
        { b = 1 2; } }
        struct A { int 1;
          void g() { ) ( }
          int b = ; int ok; };
        namespace n { int = ; }
        int last = *;""".replace(") (", "?;")
    assert [d.location.line for d in attempt(source)[1]] == [1, 2, 3, 4, 5, 6, 7, 8]


def test_names_declared_after_an_error_are_known():
    diagnostics = attempt("template <class T> int = ; typedef int U; int T = (U)(T);")[1]
    assert len(diagnostics) == 1


def test_errors_stop_at_the_limit():
    diagnostics = attempt("int = 1;\n" * 10_000)[1]
    assert [d.message for d in diagnostics[20:]] == ["stopped after 20 errors"]


def test_a_body_in_a_system_header_is_parsed_when_it_is_asked_for(tmp_path):
    (tmp_path / "lib.h").write_text("void bad() { int = ; } void good() { return; }")
    bad, good = unit("#include <lib.h>", system_dirs=[str(tmp_path)]).decls
    for _ in range(2):
        with pytest.raises(SourceError, match="expected a name"):
            bad.body()
    assert good.body() is good.body()


@pytest.mark.parametrize("text", ["", "f<", "f<(>", "1", "a b", "f<[] { + }>"])
def test_a_bad_name_to_instantiate_is_an_error(text):
    with pytest.raises(SourceError):
        unit("template <class> void f();").parse_name(text)


@pytest.mark.parametrize(
    "source",
    [
        "int a = " + "(" * 60 + "1" + ")" * 60 + ";",
        "int a = " + "!" * 600 + "1;",
        "int a = 1" + " + 1" * 60 + ";",
        "template <class> struct A; " + "A<" * 60 + "int" + ">" * 60 + " a;",
        "void f() {" + "if (a); else " * 600 + ";}",
    ],
)
def test_nesting_has_a_limit(source):
    result, (diagnostic,) = attempt(source, limits=Limits(nesting=50))
    assert result is None
    assert "--max-nesting" in diagnostic.notes[0].message
