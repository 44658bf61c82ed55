"""A loop that advances a tagged pointer tests the tag of a pointer that stays put."""

import pytest
from harness import run_c, transpile

KERNEL = """
void skip(int** p) {{ ++*p; }}
kernel void test(global int* out, global uchar* heap) {{
    int own[4] = {{1, 2, 3, 4}};
    int* p = own;
    if (heap[0]) p = out;
    for (int i = 0; i < 3; ++i) {{ out[0] = out[0] * 10 + *p; {} }}
}}
"""


@pytest.mark.parametrize(
    ("step", "anchored", "result"),
    [
        ("++p;", True, 123),
        ("p += i;", True, 112),
        ("++p; if (i == 1) p = out;", False, 132),
        ("++p; if (i == 1) skip(&p);", False, 124),
    ],
)
def test_only_a_pointer_that_keeps_its_space_is_anchored(step, anchored, result):
    code = transpile(KERNEL.format(step))
    assert ("load_int_at(p, p_offset)" in code) == anchored
    assert ("load_int(" in code) != anchored
    assert run_c(code) == [result]


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("while (*p < 3) n = n * 10 + *p++; n += *p * 100;", 312),
        ("for (int r = 0; r < 2; ++r) { p = start; do n = n * 10 + *++p; while (*p < 3); }", 2323),
        ("for (int* q = p + 3; q != p; q -= 1u) n = n * 10 + q[-1];", 321),
        ("for (int i = 0; i < 2; ++i, ++p) n += *p; n += (p - start) * 10 + *(p = start);", 24),
        ("p += 1; goto in; while (*p < 4) { n += 10; in: n += *p++; }", 15),
        ("n = sum(p, p + 4) + *p;", 11),
    ],
)
def test_every_use_of_an_anchored_pointer_sees_its_offset(body, result):
    code = transpile(
        f"""int sum(int* p, int* end) {{ int n = 0; while (p != end) n += *p++; return n; }}
        kernel void test(global int* out, global uchar* heap) {{
            int own[4] = {{1, 2, 3, 4}}, n = 0;
            int* const start = heap[0] ? out : own;
            int* p = start;
            {body}
            out[0] = n;
        }}"""
    )
    assert "_offset" in code
    assert run_c(code) == [result]


WINDOW = """
int sum(const int* p, int n) {{ int s = 0; for (int i = 0; i < n; ++i) s += p[i]; return s; }}
kernel void test(global int* out, global uchar* heap) {{
    local int tile[20], rows[2][5];
    for (int i = 0; i < 20; ++i) tile[i] = rows[i / 5 % 2][i % 5] = i;
    int* p = out;
    int** handle = &p;
    {}
    out[0] = sum(p, 4);
}}
"""


@pytest.mark.parametrize(
    ("choice", "wide", "result"),
    [
        ("if (!heap[0]) p = tile;", True, 6),
        ("if (!heap[0]) p = tile + get_local_size(0);", False, 10),
        ("if (!heap[0]) p = tile; ++p;", False, 10),
        ("if (!heap[0]) p = rows[1];", False, 66),
        ("if (!heap[0]) p = tile; ++*handle;", True, 10),  # misjudged, and still right
    ],
)
def test_only_a_pointer_that_has_not_moved_gets_an_aligned_case(choice, wide, result):
    code = transpile(WINDOW.format(choice))
    assert ("CXX2CL_WIDE_LOADS &&" in code) == wide
    assert run_c(code.replace("WIDE_LOADS 0", "WIDE_LOADS 1")) == [result]


def test_a_loop_with_two_tagged_accesses_gets_no_aligned_case():
    code = transpile(WINDOW.format("if (!heap[0]) p = tile;").replace("p[i];", "p[i] * p[i + 1];"))
    assert "WIDE_LOADS" not in code
    assert run_c(code) == [20]
