"""OpenCL C that a driver reads itself must compute the same after cxx2cl."""

import harness
import pytest
from harness.snippets import complaints, needs_clang, output, program

AS_C = "-cl-std=CL1.2"
SINGLE = "-cl-single-precision-constant"
OPERANDS = "ulong x = 0x9e3779b97f4a7c15UL + heap[0]; int n = 40 + heap[0], minus = -n; uint u = n;"


def with_halves(expression):
    return program(f"{OPERANDS} ulong r = {expression}; out[0] = r; out[1] = r >> 32;")


@pytest.mark.parametrize(
    "expression",
    [
        "x * 6364136223846793005ULL + 1ULL",
        "(ulong)(x * 1000003ULL) >> 33",
        "(1ULL << n) - 1",
        "((1ULL << n) - 1) / 3",
        "(x * 3ULL & 0xffffULL) % 7",
        "x % 1000003ULL",
        "u * 2654435761ULL >> 20",
        "x == 0xffffffffffffffffULL ? 1LL : -2LL",
        "(minus < 5ULL) + 2",
        "(x & (1ULL << n)) ? 3 : 4",
        "~0ULL - x",
    ],
)
def test_a_long_long_literal_is_taken_where_its_width_cannot_show(expression):
    source = with_halves(expression)
    assert harness.run(source, AS_C) == harness.run_c(source, on=["Portable"])


@pytest.mark.parametrize(
    "expression",
    [
        "x * 1000003ULL >> 33",
        "x * x % 1000003ULL * 0xfffffffffULL * x / 2",
        "~0ULL >> 1",
        "x + 1ULL == 0",
        "1ULL << 64",
        "(float)(x * 3ULL)",
        "x * 3ULL * 0.5f",
        "!(x * 2ULL)",
        "sizeof(1LL)",
        "(long long)x",
        "1.0L",
        "(long double)x",
    ],
)
def test_long_long_is_refused_where_its_width_would_show(expression):
    assert "128 bits" in harness.errors(with_halves(expression), AS_C)
    assert not harness.stages(with_halves(expression)).failed  # as C++


def bits_of(expressions, before=""):
    lines = [f"d = {e}; *out++ = as_ulong(d); *out++ = as_ulong(d) >> 32;" for e in expressions]
    return program("double d; float x = 3 + heap[0];\n" + "\n".join(lines), before)


def test_single_precision_constants_are_rounded_as_a_driver_rounds_them():
    tie = "1.0000000596046447753906251"  # above a tie of floats, and as a double on it
    source = bits_of([f"x * {tie}", "x * 0.1", "x / M_PI", "sizeof(M_E)", "x * ((double)1 / 3)"])
    native = harness.run_c(source, options=f"{AS_C} {SINGLE}", on=["Portable"])
    code = harness.transpile(source, SINGLE)
    assert harness.run_c(code) == harness.run_c(code, options=f"{AS_C} {SINGLE}") == native


def test_single_precision_constants_leave_computed_doubles_whole():
    before = "#include <limits>\nconstexpr double third = double(1) / 3, table[] = {-third, 2};"
    before += "using limits = std::numeric_limits<double>;"
    values = ["third", "table[heap[0]]", "limits::max()", "limits::min()", "limits::epsilon() * x"]
    source = bits_of(values, before)
    code = harness.transpile(source, SINGLE)
    assert harness.run_c(code, options=f"{AS_C} {SINGLE}") == harness.run(source)


@needs_clang
@pytest.mark.parametrize("call", ["get_sub_group_size()", "sub_group_shuffle(1, 0u)"])
def test_sub_group_functions_ask_for_the_version_that_has_them(call):
    code = output(f"out[0] = {call};")
    assert "build with -cl-std=CL2.0" in code
    assert "error" not in complaints(code, "-cl-std=CL2.0")
    assert "error" in complaints(code, "-target", "amdgcn-amd-amdhsa", "-nogpulib")
