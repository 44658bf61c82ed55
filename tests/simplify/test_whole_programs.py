"""What the simplifier makes of whole programs, and the ways round it."""

from pathlib import Path

import numpy as np
import pytest
from harness import cases, errors, launch, transpile
from harness.snippets import program

from cxx2cl import pipeline

EVERYDAY = Path(__file__).with_name("everyday.clpp").read_text()
NO_TAG = "-Werror=dynamic-space"


def test_everyday_is_short_and_has_no_tag():
    assert len(transpile(EVERYDAY, NO_TAG).splitlines()) <= 50


@pytest.mark.parametrize("flags", ["", "-O0"])
def test_everyday_computes_the_right_values(flags):
    values, low = np.float32([3, -4, 0, 0.25, 2, 9, -0.5, 1]), np.float32(-1)
    size = np.uint64(len(values))
    arguments = values, size, np.full_like(values, 7), size, low
    results = launch(transpile(EVERYDAY, flags), "everyday", (len(values),), None, *arguments)
    clamped = np.clip(np.maximum(values, low), 0, values[0])
    if results is not None:
        assert results[-1].tolist() == np.where(clamped == 0, 0, 0.5).tolist()


def test_references_that_are_only_read_have_no_tag():
    case = cases.Case(cases.ROOT / "simplify" / "read_only_choices.clpp")
    assert "larger(" in case.transpile(NO_TAG)
    assert "tested at run time" in errors(case.data, ["-O0", NO_TAG])


def test_a_function_stays_if_it_chooses_within_one_space():
    source = program(
        "const int& most = larger(out[0], out[1]); out[2] = most; out[3] = most;",
        "const int& larger(const int& a, const int& b) { return a < b ? b : a; }",
    )
    assert "_gg_larger(" in transpile(source, NO_TAG)


def test_o0_leaves_out_the_simplifier_and_nothing_else():
    skips = [f"--skip-pass={step.name}" for step in pipeline.STEPS if step.simplifies]
    literal = transpile(EVERYDAY, "-O0")
    assert literal == transpile(EVERYDAY, skips)
    assert "std_clamp(" in literal
    assert "std_clamp(" not in transpile(EVERYDAY)


@pytest.mark.parametrize("case", cases.accepted()[::25], ids=lambda case: case.name)
def test_a_slice_of_the_cases_under_o0(case):
    case.flags.append("-O0")
    case.check()


def test_a_refusal_is_that_of_the_literal_program():
    source = program("int own = 0;\n[](int* counter) { atomic_inc(counter); }(&own);")
    said = errors(source)
    assert said == errors(source, "-O0")
    assert "counter" in said


def test_inference_gets_the_literal_program_if_it_refuses_the_simplified_one(monkeypatch):
    """No real program is known to need this, so a pass is made to break one."""
    from cxx2cl.simplify import unused

    def misplace(module, context):
        (kernel,) = [function for function in module.functions if function.kernel]
        for statement in kernel.body.body:
            if hasattr(statement, "variable"):
                statement.variable.space = "private"

    source = program("local int n;\nn = 0;\n[](int* p) { atomic_inc(p); }(&n);\nout[0] = n;")
    literal = transpile(source, "-O0")
    assert transpile(source) != literal
    monkeypatch.setattr(unused, "run", misplace)
    assert transpile(source) == literal


def test_a_choice_that_is_added_to_a_total_has_no_tag():
    case = cases.Case(cases.ROOT / "simplify" / "choices_added_to_totals.clpp")
    assert "_pp_Sum_operator_add_assign(" in case.transpile("-DONLY_APART", NO_TAG)
