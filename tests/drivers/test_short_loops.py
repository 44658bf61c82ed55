"""Which loops get `#pragma unroll`."""

import pytest
from harness import transpile


@pytest.mark.parametrize(
    ("statement", "pragmas"),
    [
        ("for (int x : a) out[0] += x;", 1),
        ("for (int x : big) out[0] += x;", 0),
        ("for (int x : a) { out[0] += x; barrier(CLK_GLOBAL_MEM_FENCE); }", 0),
        ("std::fill(out, out + 4, 0);", 0),
        ("for (int i = 0; i < 4; ++i) out[i] = a[i];", 0),
        ("std::sort(a, a + 4); for (int i = 0; i < 4; ++i) out[i] = a[i];", 4),
    ],
)
def test_only_short_loops_over_private_arrays_are_unrolled(statement, pragmas):
    source = f"""#include <algorithm>
    kernel void k(global int* out) {{ int a[4] = {{*out}}, big[100] = {{*out}}; {statement} }}"""
    assert transpile(source).count("#pragma unroll") == pragmas
