"""The output reads as plain C does, and keeps the structural rules that drivers need."""

import re

import harness
import pytest

from cxx2cl.ir.nodes import Declare
from cxx2cl.ir.walk import walk

KERNEL = "kernel void test(global int* out, global uchar* heap)"


def text(body, before=""):
    """The output, which both drivers build, with single spaces and no comments."""
    code = harness.transpile(f"{before}\n{KERNEL} {{\n{body}\n}}", "-O0")
    harness.build(code)
    return " ".join(re.sub(r"/\*.*?\*/|//[^\n]*", "", code, flags=re.S).split())


def temporaries(body, before):
    module = harness.stages(f"{before}\n{KERNEL} {{\n{body}\n}}", "-O0").module
    (kernel,) = [function for function in module.functions if function.kernel]
    return [s for s in walk(kernel.body) if isinstance(s, Declare) and s.variable.temporary]


@pytest.mark.parametrize(
    "statement",
    [
        "out[a + b] = out[a] * 2 + b;",
        "out[a++] = b;",
        "out[0] = out[1] = 0;",
        "a += twice(b);",
        "out[a] = bump(out);",
        "*p++ = *q++;",
        "x = x * y + (float)a;",
        "a = b > 0 ? out[b] : twice(b);",
        "a = pair(b).first;",
        "for (a = 0, b = 9; a < b; a++, b--)",
        "while (a < 3 && bump(out) > 0)",
    ],
)
def test_plain_c_comes_out_as_it_went_in(statement):
    before = """
    typedef struct { int first, second; } Pair;
    Pair pair(int v) { Pair made = {v, v}; return made; }
    int twice(int v) { return 2 * v; }
    int bump(global int* p) { return ++*p; }
    """
    locals_ = "int a = out[0], b = out[1]; float x = a, y = b; global int *p = out, *q = out;"
    body = locals_ + statement + ("" if statement.endswith(";") else " out[2] = 1;")
    assert statement in text(body, before)
    assert not temporaries(body, before)


def test_a_conflict_costs_one_temporary():
    code = text("out[out[0]] = bump(out);", "int bump(global int* p) { return ++*p; }")
    assert "int bump_result = bump(out); out[out[0]] = bump_result;" in code


def test_a_product_stays_beside_its_sum():
    before = "struct Probe { Probe(global int* p) { ++*p; } ~Probe() {} float v = 1; };"
    code = text("global float* f = (global float*)heap; f[0] = f[1] * f[2] + Probe(out).v;", before)
    assert re.search(r"f\[0\] = \w+ \* \w+ \+ probe\.v;", code)


def test_a_simple_constructor_is_an_expression():
    before = """struct Vec { float x, y; Vec(float x, float y) : x(x), y(y) {} };
    Vec flipped(Vec v) { return Vec(v.y, v.x); }"""
    code = text("Vec v(1, 2); out[0] = flipped(v).x;", before)
    assert "return Vec_Vec(v.y, v.x);" in code
    assert "Vec v = Vec_Vec(1.0f, 2.0f);" in code


def test_an_operator_that_changes_its_own_copy_costs_no_temporary():
    before = """struct N { int v; N& operator+=(N other) { v += other.v; return *this; } };
    N operator+(N a, N b) { return a += b; }"""
    assert not temporaries("N a{1}; out[out[0]] = (a + a).v;", before)


def test_a_temporary_takes_the_name_of_the_reference_that_extends_it():
    assert "int sum = out[0] + 1;" in text("const int& sum = out[0] + 1; out[1] = sum;")


def test_a_comment_stands_before_all_that_its_statement_becomes():
    code = harness.transpile(
        f"""int same(const int& x) {{ return x; }}
    {KERNEL} {{
      // first
      int x = same(out[0] + 1);
    }}""",
        "-O0",
    )
    assert re.search(r"// first\n +int same_x = ", code)


def test_a_lambda_is_named_after_its_variable():
    code = text("auto outer = [] { auto inner = [] { return 1; }; return inner(); }; outer();")
    assert "_p_test_outer_call(&outer)" in code
    assert "_p_test_outer_inner_call(&inner)" in code


def test_idle_constructors_and_destructors_leave_no_code():
    code = text("Idle idle[4]; out[0] = 1;", "struct Idle { int v; Idle() {} ~Idle() {} };")
    assert "Idle_" not in code
    assert "for" not in code


def test_a_compound_literal_gets_a_name():
    before = "struct P { int x, y; }; int sum(P p) { return p.x + p.y; }"
    code = text("out[0] = sum((P){out[1], 2});", before)
    assert "P p = {out[1], 2}; out[0] = sum(p);" in code


def test_initialisers_are_braced_at_every_level_and_never_empty():
    before = "struct In { int v[2]; }; struct Out { In in; float2 f; };"
    code = text("Out flat = {1, 2}, none = {}; out[0] = flat.in.v[1] + none.in.v[0];", before)
    assert "flat = {{{1, 2}}}" in code
    assert "none = {{{0}}}" in code


def test_an_empty_struct_has_one_byte():
    assert re.search(r"struct (Tag )?\{ char unused; \}", text("Tag tag;", "struct Tag {};"))


def test_scalar_constants_are_inlined_and_tables_move_to_program_scope():
    before = """constant int kSide = 3;
    int power(int n) { static constexpr int table[] = {1, kSide, kSide * kSide}; return table[n]; }
    """
    code = text("out[0] = power(out[1]) + kSide;", before)
    assert "kSide" not in code
    assert code.index("__constant int table[3] = {1, 3, 9};") < code.index("int power(")


def test_destructors_and_statement_expressions_need_no_extension_and_no_goto():
    before = "struct G { global int* p; ~G() { ++*p; } };"
    code = text("for (;;) { G g{out}; if (({ int n = *out; n > 2; })) break; }", before)
    assert "goto" not in code
    assert "({" not in code


def test_a_lane_has_no_address():
    source = f"""int sum(const int& a, const int& b) {{ return a + b; }}
    {KERNEL} {{
      int4 v = (int4)(1, 2, 3, 4);
      int i = heap[0] + 1;
      v[i] = 20;
      v.wz[i] += 300;
      (i ? v.x : v.y) = 7;
      out[0] = sum(v.x, v.y) + v.z + (v * 2)[i];
    }}"""
    assert not re.search(r"&\(?v\.", harness.transpile(source))
    assert harness.run(source) == [7 + 20 + 303 + 40]


def test_a_file_with_no_kernel_drops_what_only_the_compiler_can_run():
    code = harness.transpile("""
    constexpr int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
    struct Counter { int n; int next() { return ++n; } };
    """)
    assert "_g_Counter_next" in code
    assert "factorial" not in code
