"""Large inputs parse, and ten times the input takes about ten times the calls."""

import sys

import pytest
from parsing import unit

from cxx2cl.support.guard import guarded

TEMPLATES = "template <class> struct A { template <int> int get(); }; struct T; int a, b;"


def repeated(pattern, n):
    return "".join(pattern.replace("@", str(i)).replace("$", str(i + 1)) for i in range(n))


SHAPES = {
    "terms": lambda n: "int x = 1" + " + a * b" * n + ";",
    "comparisons": lambda n: "int x = 1" + " && LIMIT < a && b.get < 1" * n + " > 0;",
    "unknown angles": lambda n: "int x = " + "u < " * n + "a > 0;",
    "else ifs": lambda n: "void f() {" + "if (a < T(b)) g(a); else " * n + "; }",
    "parentheses": lambda n: "int x = " + "(T(" * n + "a" + "))" * n + ";",
    "casts or declarators": lambda n: "void f() { " + "T(" * n + "1" + ")" * n + "; }",
    "template arguments": lambda n: "A<" * n + "int" + ">" * n + " x;",
    "table": lambda n: "int x[] = {" + "-1, " * n + "};",
    "blocks": lambda n: "void f() {" + "{ g(a); " * n + "}" * n + "}",
    "statements": lambda n: "void f() {" + repeated("T x@ = g(x@);", n) + "}",
    "specialisations": lambda n: repeated("template <> struct A<T[@]> { A<T>::u x@; };", n),
    "derived classes": lambda n: repeated("struct C$ : C@ { T f(uint x) { return g(x); } };", n),
    "namespaces": lambda n: repeated("namespace n@ { T x; } namespace { T y@; }", n),
    "pragmas": lambda n: "#pragma OPENCL FP_CONTRACT ON\n" * n,
}


def steps_to_parse(source):
    steps = 0

    def count(frame, event, arg):
        nonlocal steps
        steps += 1
        return count

    def work():
        previous = sys.gettrace()
        sys.settrace(count)
        try:
            unit(TEMPLATES + "\n" + source)
        finally:
            sys.settrace(previous)

    guarded(work)
    return steps


@pytest.mark.parametrize("shape", SHAPES)
def test_work_is_linear(shape):
    unit(TEMPLATES + "\n" + SHAPES[shape](2))  # loads what is loaded once
    assert steps_to_parse(SHAPES[shape](500)) < 11 * steps_to_parse(SHAPES[shape](50))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("terms", 2500),
        ("else ifs", 1000),
        ("parentheses", 256),
        ("template arguments", 900),
        ("table", 100_000),
    ],
)
def test_large_input(shape, size):
    assert len(guarded(lambda: unit(TEMPLATES + SHAPES[shape](size))).decls) == 4
