"""What the pragmas do to results."""

import harness
import pytest
from harness.snippets import complaints, needs_clang, output, program

OFF = "\n#pragma OPENCL FP_CONTRACT OFF\n"
# The square is rounded to -c, so only a fused multiply and add leaves anything.
OPERANDS = "volatile float a = 1.0f + 0x1p-12f, c = -(1.0f + 0x1p-11f);"


@pytest.mark.parametrize(
    "body",
    [
        "@ left = a * a + c;",
        "int late = 0; @ left = a * a + c + late;",
        "{ @ { left = a * a + c; } }",
        "@ left = [&](auto x) { return x * a + c; }(a);",
        "@ left = [&] { return [&] { return a * a + c; }(); }();",
        "auto f = [&] { @ return [&](auto x) { return x * a + c; }; }; left = f()(a);",
        "@ struct S { static float f(float a, float c) { return a * a + c; } }; left = S::f(a, c);",
        "@ struct S { float v; S(float a, float c) : v(a * a + c) {} }; left = S(a, c).v;",
        f"@ struct S {{ {OPERANDS} float v = a * a + c; }}; S s; left = s.v;",
        "struct S { float &v, a, c; ~S() { @ v = a * a + c; } }; S{left, a, c};",
        "switch (heap[0]) { case 0: @ left = a * a + c; }",
        "if (!heap[0]) @ left = a * a + c;",
        "left = ({ @ a * a + c; });",
        "int one[1] = {}; for (int x : one) { @ left = a * a + c + x; }",
        "@ struct S { float v; S(float a, float c) : v(a * a + c) { % } }; left = S(a, c).v;",
        "@ { left = a * a + c; % }",
        "if constexpr (true) { @ left = a * a + c; }",
    ],
)
def test_contraction_is_off_in_all_that_follows_the_pragma(body):
    text = f"{OPERANDS} float left = 1; {body} out[0] = 1 + (left != 0);"
    assert harness.run(program(text.replace("@", OFF).replace("%", OFF.replace("OFF", "ON")))) == [
        1
    ]


@pytest.mark.parametrize(
    "pragma",
    ["STDC FP_CONTRACT OFF", "fp_contract(off)", "clang fp reassociate(on) contract(off)"],
)
def test_other_spellings_turn_contraction_off(pragma):
    body = f"\n#pragma {pragma}\n{OPERANDS} out[0] = 1 + (a * a + c != 0);"
    assert harness.run(program(body)) == [1]


@pytest.mark.parametrize(
    "pragma",
    ["float_control(precise, on, push)", "clang fp reassociate(off)", "clang fp reciprocal(off)"],
)
@needs_clang
def test_exact_maths_rules_out_the_options_that_relax_it(pragma):
    body = f"\n#pragma {pragma}\nout[0] = 1;"
    assert "not supported with -cl-fast" in harness.errors(program(body), "-cl-fast-relaxed-math")
    assert complaints(output(body)) == ""
    assert "rules out" in complaints(output(body), "-cl-fast-relaxed-math")


@pytest.mark.parametrize(
    ("pragma", "message"),
    [
        ("pakc(1)", "did you mean #pragma pack?"),
        ("PACK(1)", "did you mean #pragma pack?"),
        ("FP_CONTRACT OFF", "did you mean #pragma OPENCL FP_CONTRACT?"),
        ("OPENCL FP_CONTRAT OFF", "did you mean #pragma OPENCL FP_CONTRACT?"),
        ("OPENCL FP_CONTRACT off", "it can be ON or DEFAULT or OFF"),
        ("pack 1", "malformed"),
        ("pack(pop, 2)", "malformed"),
        ("pack(3)", "takes 1, 2, 4, 8 or 16"),
        ("pack(push, KEPT)", "known now"),
        ("clang fp exceptions(strict)", "is not supported"),
        ("float_control(except, on)", "is not supported"),
        ("STDC FENV_ROUND FE_UPWARD", "is not supported"),
        ("clang attribute push(__attribute__((packed)), apply_to = record)", "is not supported"),
    ],
)
def test_a_pragma_that_would_be_dropped_is_an_error(pragma, message):
    assert message in harness.errors(program("", f"#pragma {pragma}"), "--keep-macro KEPT=1")


def test_an_unknown_pragma_warns():
    result = harness.stages(program("", "#pragma omp parallel for"))
    assert [(d.severity, d.flag) for d in result.diagnostics] == [("warning", "unknown-pragmas")]
