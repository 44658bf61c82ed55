"""When each rule applies. tests/cases/drivers runs the faults, which `make drivers` can fail."""

import re

import pytest
from harness import run_c, transpile
from harness.snippets import output

PAIR = "struct Pair { int a, b; }; Pair make(int i) { Pair p; p.a = i; p.b = 1; return p; }"
MARK = "    CXX2CL_KEEP_STORES;"


@pytest.mark.parametrize(
    "body, marked",
    [
        ("x.a = 1; Pair y = x; x.a = 2; use(y)", True),
        ("set(x.a); Pair y = x; set(x.a); use(y)", True),
        ("g->a = 1; Pair y = *g; g->a = 2; use(y)", True),
        ("x.a = 1; Pair y = x; y.a = 2; use(y)", False),
        ("Pair y = *g; g->a = 2; use(y)", False),
        ("x.a = 1; use(x); x.a = 2", False),
    ],
)
def test_only_a_copy_between_two_stores_is_marked(body, marked):
    before = "struct Pair { int a, b; }; void set(int& a) { a = 4; } void use(Pair) {}"
    code = output(f"Pair x; auto g = (global Pair*)heap; {body};", before, flags="-O0")
    assert (MARK in code) == marked


@pytest.mark.parametrize(
    "statement, guarded",
    [
        ("all[i] = make(i)", True),
        ("Pair one = {i, 1}; all[i] = one", True),
        ("Pair one = make(i); all[i].a = one.a", False),
        ("Pair one = ((global Pair*)heap)[i]; all[i].a = one.a", False),
    ],
)
def test_only_a_loop_that_copies_what_it_stores_needs_the_macros(statement, guarded):
    body = f"Pair all[3]; for (int i = 0; i < 3; ++i) {{ {statement}; }} out[0] = all[0].a;"
    assert ("if (CXX2CL_KEEP_STORES" in output(body, PAIR, flags="-O0")) == guarded


@pytest.mark.parametrize(
    "loop, guarded",
    [
        ("while (a < 9 || b < 9) { ++a; ++b; }", True),
        ("for (;;) { if (++a == 2) continue; if (++b > 5) break; }", True),
        ("while (b != 1) { if (++a > 2) { if (a > 4) b = 1; } }", True),
        ("for (; a < 9; ++a) { if (a & 1) continue; b += a; }", False),
        ("while (a < 9) { if (a & 1) b += a; a += 2; }", False),
        ("for (;;) { if (++a > 5) break; if (a & 1) ++b; }", False),
        ("while (a < 9 || b < 9) { ++a; ++b; barrier(CLK_LOCAL_MEM_FENCE); }", False),
    ],
)
def test_only_a_loop_that_may_pass_by_its_exit_gets_another(loop, guarded):
    code = output(f"int a = out[0], b = out[1]; {loop} out[0] = a + b;")
    assert ("CXX2CL_TRUE" in code) == guarded


def test_helpers_of_two_outputs_get_different_symbols_where_they_are_external():
    source = 'void say(int i) { printf("%d", i); } kernel void NAME(int i) { say(i); say(-i); }'
    codes = [transpile(source, f"-O0 -DNAME={name}") for name in ("first", "second")]
    assert len({re.search(r"enable_if\((\d+)", code)[1] for code in codes}) == 2


def test_code_that_follows_an_output_may_use_static():
    code = output("local int a[1]; set(a); out[0] = a[0];", "void set(int* p) { *p = 3; }", "-O0")
    assert "#define static" in code
    assert run_c(code + "static __constant int later = 1;\n") == [3]
