"""Past a limit the command names it and its flag. Below the limits, deep and long code runs."""

import resource

import harness
import pytest
from harness.drivers import platforms
from harness.tools import cxx2cl

from cxx2cl import cli
from cxx2cl.options import Limits
from cxx2cl.support.record import fields


def kernel(body):
    return f"kernel void test(global int* out, global uchar* heap) {{\n{body}\n}}\n"


def countdown(start):
    return (
        "template <int N> struct S { static int get(int* p) { return S<N - 1>::get(p) + 1; } };\n"
        "template <> struct S<0> { static int get(int* p) { return *p; } };\n"
    ) + kernel(f"out[0] = S<{start}>::get(out);")


RECURSION = "constexpr int f(int n) { return n ? f(n - 1) : 0; }\nstatic_assert(f(50) == 0);\n"

CLONES = "void f(int* a, int* b) { *a = *b; }\n" + kernel(
    "int own = 0; f(out, out); f(out, &own); f(&own, out); f(&own, &own);"
)

# For each limit: a low value, and a program that passes it.
PAST = {
    "input_bytes": (100, "// " + "x" * 100),
    "tokens": (2000, kernel("out[0] = 1" + " + 1" * 1000 + ";")),
    "include_depth": (1, '#include "outer.h"'),
    "macro_tokens": (30, "#define A " + "1 + " * 20 + "1\n" + kernel("out[0] = A;")),
    "nesting": (30, kernel(f"out[0] = {'(' * 40}1{')' * 40};")),
    "template_depth": (30, countdown(40)),
    "instantiations": (30, countdown(40)),
    "pack_length": (2, "template <class... T> struct S {};\n" + kernel("S<int, int, int> s;")),
    "constexpr_depth": (30, RECURSION),
    "constexpr_steps": (30, RECURSION),
    "constexpr_loop": (
        30,
        "constexpr int f(int n) { while (n) --n; return n; } enum { E = f(50) };",
    ),
    "clones": (1, CLONES),
    "errors": (2, kernel("a; b; c; d;")),
}


@pytest.mark.parametrize("name", fields(Limits))
def test_a_refusal_names_the_limit_and_the_flag_that_raises_it(folder, capfd, name):
    low, source = PAST[name]
    flag = "--max-" + name.replace("_", "-")
    (folder / "k.clpp").write_text(source)
    (folder / "outer.h").write_text('#include "inner.h"')
    (folder / "inner.h").write_text("")

    assert cli.run(["k.clpp", "--no-verify", flag, str(low)]) == 1
    refusal = capfd.readouterr().err
    assert f" {low} " in refusal
    assert flag in refusal

    assert cli.run(["k.clpp", "--no-verify", flag, str(low * 1000)]) == (name == "errors")
    assert flag not in capfd.readouterr().err


@pytest.mark.parametrize(
    "source",
    [
        '#include "half.h"\n' * 3,
        "#define TEN 1, 1, 1, 1, 1,\n" + "TEN\n" * 250,
        '#define ONE 1, 1, 1, 1, 1, 1,\n#define TWO ONE ONE\n#include "uses.h"\n#include "uses.h"',
    ],
    ids=["headers", "macros", "macros in headers"],
)
def test_tokens_count_wherever_they_come_from(folder, source):
    (folder / "half.h").write_text("1, " * 400)
    (folder / "uses.h").write_text("TWO " * 50)
    assert "limit of 2000 tokens" in harness.errors(source, "--max-tokens 2000")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if (*out) ", ""),
        ("if (*out) { ", "}"),
        ("if (*out) ; else ", ""),
        ("while (*out) ", ""),
        ("for (int i = 0; i < 1; ++i) ", ""),
        ("switch (*out) default: ", ""),
        ("do ", " while (*out);"),
    ],
)
def test_statements_nest_up_to_the_limit(before, after):
    def nested(depth):
        return kernel((before * depth + "--*out;" + after * depth) * 2)

    assert harness.transpile(nested(28), "--max-nesting 30")
    assert "more than 30 levels deep" in harness.errors(nested(31), "--max-nesting 30")


def test_comments_and_line_ends_are_no_tokens():
    assert harness.transpile("// a b c\n/* d */\n\n" * 2000, "--max-tokens 2000")


BELOW = {
    "terms": (kernel("out[0] = 0" + " + heap[0] + 1" * 2500 + ";"), 2500),
    "else ifs": (
        kernel(" else ".join(f"if (heap[0] + 999 == {n}) out[0] = {n};" for n in range(1000))),
        999,
    ),
    "parentheses": (kernel(f"out[0] = {'(1 + ' * 256}heap[0]{')' * 256};"), 256),
    "table": (
        f"constant int table[] = {{{', '.join(map(str, range(100_000)))}}};\n"
        + kernel("out[0] = table[heap[0] + 99999];"),
        99_999,
    ),
    "templates": (countdown(900), 900),
}


@pytest.mark.parametrize("name", BELOW)
def test_below_the_limits(name):
    source, expected = BELOW[name]
    assert harness.run_c(harness.transpile(source), on=platforms()[:1]) == [expected]


@pytest.mark.parametrize(("mebibytes", "lines"), [(100, 15_000_000), (400, 1_500_000)])
def test_running_out_of_memory_is_one_line(folder, mebibytes, lines):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))

    (folder / "k.clpp").write_text("12,\n" * lines)
    # With no room for a second heap, glibc would take a minute to run out.
    done = cxx2cl("k.clpp", "--no-verify", status=1, preexec_fn=limit, env={"MALLOC_ARENA_MAX": 1})
    assert done.stderr == "cxx2cl: error: out of memory\n"


def test_a_runaway_name_is_shortened():
    source = "template <class... T> struct S : S<T..., T...> {};\n" + kernel("S<int> s;")
    text = harness.errors(source, "--max-pack-length 2000")
    assert max(map(len, text.splitlines())) < 1100
