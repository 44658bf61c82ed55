"""When each rule applies. tests/cases/drivers runs the faults, which `make drivers` can fail."""

import re

import numpy as np
import pytest
from harness import launch, run_c, transpile
from harness.snippets import output

PAIR = "struct Pair { int a, b; }; Pair make(int i) { Pair p; p.a = i; p.b = 1; return p; }"
UNALIGNED = """struct __attribute__((packed)) Packed { char tag; int count; int2 lanes; };
struct Shorts { char tag; short left, right; };"""
WAIT = "barrier(CLK_LOCAL_MEM_FENCE);"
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
    "body, marked",
    [
        ("while (out[0] < 9) ++out[0];", True),
        ("again: if (++out[0] < 9) goto again;", True),
        ("wait();", True),
        ('printf("%d", out[0]);', True),
        ("if (out[0]) return; out[1] = get_global_id(0);", False),
    ],
)
def test_only_a_kernel_that_may_get_barriers_starts_with_the_idle_loop(body, marked):
    code = output(body, "void wait() { barrier(CLK_LOCAL_MEM_FENCE); }")
    assert ("CXX2CL_START" in code) == marked


@pytest.mark.parametrize(
    "body",
    [
        f'{WAIT} if (n > 9) {{ {WAIT} printf("never"); return; }}',
        f'{WAIT} if (n < 9) {{ {WAIT} }} else {{ printf("never"); return; }}',
        'for (int i = 0; i < n; ++i) out[id] += i; if (n > 9) { printf("never"); return; }',
    ],
)
def test_the_first_work_item_keeps_its_id_in_code_with_several_ways_out(body):
    source = f"""kernel void test(global int* out, int n) {{
      const int id = get_global_id(0);
      out[id] = 1; {body} out[get_global_id(0)] = 10 + id;
    }}"""
    (out,) = launch(transpile(source), "test", (8,), (4,), np.zeros(16, np.int32), np.int32(3))
    assert out.tolist() == [*range(10, 18), *[0] * 8]


@pytest.mark.parametrize(
    "body, volatile",
    [
        ("int* p = out[0] ? &a : &b; a = *p", True),
        ("int* p = &a; ++p; --p; b = *p", True),
        ("int* p = same(a); b = *p", True),
        ("int* p = &a; b = *p", False),
        ("same(a); b = *same(a)", False),
        ("global int* p = out[0] ? out : out + 1; a = *p", False),
    ],
)
def test_private_pointers_are_volatile_only_if_one_may_be_chosen(body, volatile):
    before = "int* same(int& x) { return &x; }"
    code = output(f"int a = 1, b = 2; {body}; out[1] = a + b;", before, "-O0")
    assert ("#define __private" in code) == volatile


def test_a_built_in_takes_a_chosen_private_pointer():
    body = """float a[4] = {1, 2, 3, 4}, b[4] = {};
    float* p = heap[0] ? b : a;
    vstore2(vload2(0, p), 1, p);
    out[0] = a[3] + 10 * fract(7.5f, p + 1);
    out[1] = a[1];"""
    assert run_c(output(body)) == [7, 7]


@pytest.mark.parametrize(
    "statement, by_bytes",
    [
        ("local Packed a[2]; a[*out].count = 1", True),
        ("local Shorts a[2]; a[*out] = a[0]", True),
        ("local Packed a[2]; a[*out].tag = 1", False),
        ("local Shorts a[2]; a[*out].left = 1", False),
        ("Packed a[2]; a[*out].count = 1", False),
    ],
)
def test_only_local_memory_that_may_be_unaligned_is_moved_as_bytes(statement, by_bytes):
    assert ("CXX2CL_STORE" in output(f"{statement};", UNALIGNED, "-O0")) == by_bytes


def test_the_lanes_of_a_packed_vector_change_in_local_memory():
    body = """local Packed a[2];
    local Packed& one = a[heap[0] + 1];
    one.lanes = int2(3, 4);
    one.lanes.y += 10;
    ++one.lanes;
    out[0] = one.lanes.x--;
    out[1] = one.lanes.x * 100 + one.lanes.y;"""
    assert run_c(output(body, UNALIGNED)) == [4, 315]


def test_helpers_of_two_outputs_get_different_symbols_where_they_are_external():
    source = 'void say(int i) { printf("%d", i); } kernel void NAME(int i) { say(i); say(-i); }'
    codes = [transpile(source, f"-O0 -DNAME={name}") for name in ("first", "second")]
    assert len({re.search(r"enable_if\((\d+)", code)[1] for code in codes}) == 2


def test_code_that_follows_an_output_may_use_static():
    code = output("local int a[1]; set(a); out[0] = a[0];", "void set(int* p) { *p = 3; }", "-O0")
    assert "#define static" in code
    assert run_c(code + "static __constant int later = 1;\n") == [3]
