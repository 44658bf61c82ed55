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
    assert ("load_int_at(p_start, p - p_start)" in code) == anchored
    assert ("load_int(" in code) != anchored
    assert run_c(code) == [result]
