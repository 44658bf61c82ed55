"""Local arrays are aligned for wide loads."""

import re

from harness import run_c
from harness.snippets import output


def test_local_arrays_are_aligned_for_wide_loads():
    body = """local float tile[64]; local int count; local long8 wide[4];
        local int mine[64] __attribute__((aligned(32)));
        tile[0] = count = wide[0].x = mine[0] = 1; out[0] = (size_t)tile % 16 + 1;"""
    code = output(body)
    assert re.findall(r"(\w+)\S* __attribute__\(\(aligned\((\d+)", code) == [
        ("tile", "16"),
        ("mine", "32"),
    ]
    assert run_c(code) == [1]


def test_local_memory_that_just_fits_is_not_padded():
    assert "aligned" not in output("local int n, all[8191]; all[out[0]] = n = 1; out[0] = all[0];")
