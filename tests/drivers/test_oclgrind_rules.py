"""What Oclgrind gets wrong without its rules."""

from harness import run_c
from harness.snippets import needs_clang, output


def test_the_scalar_in_an_integer_vectors_min_max_and_clamp_is_widened():
    code = output(
        """int4 v = (int4)(1, 5, 9, -3) + out[0];
        vstore4(min(v, 4), 0, out); vstore4(max(v, 4), 1, out); vstore4(clamp(v, 2, 6), 2, out);"""
    )
    assert "clamp(v, (int4)(2), (int4)(6))" in code
    assert run_c(code) == [1, 4, 4, -3, 4, 5, 9, 4, 2, 5, 6, 2]


def test_a_local_table_of_constant_addresses_runs_on_oclgrind():
    body = """const char* names[3] = {"ab", "cd", "ef"};
        for (int i = 0; i < 3; ++i) out[i] = names[i + heap[0]][1];"""
    assert run_c(output(body)) == list(b"bdf")


@needs_clang
def test_the_exponent_of_a_vectors_ldexp_is_widened():
    assert run_c(output("out[0] = ldexp((float2)(1, 2), heap[0] + 3).y;")) == [16]


def test_a_vectors_and_with_a_constant_gives_minus_one():
    body = """const float4 some = (float4)(1, 2, 0, 3); int4 v = (int4)(heap[0], 3, -1, 5);
    vstore4(v && (int4)(1), 0, out); vstore4(some && convert_float4(v), 1, out);"""
    assert run_c(output(body)) == [0, -1, -1, -1, 0, -1, 0, -1]
