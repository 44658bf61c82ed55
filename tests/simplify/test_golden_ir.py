"""The IR before and after each pass and each kind of local rewrite, which `inline` sets off."""

import re
from pathlib import Path

import pytest
from harness import cases

from cxx2cl import pipeline
from cxx2cl.ir.printer import dump

GOLDEN = Path(__file__).with_name("golden")
STEPS = [step.name for step in pipeline.STEPS]


@pytest.mark.parametrize("case", cases.find([GOLDEN]), ids=lambda case: case.path.stem)
def test_before_and_after(case, golden):
    name = case.header("pass")
    case.flags = ["-isystem", "system"]
    runs = case.stages(STEPS[STEPS.index(name) - 1]), case.stages(name)
    assert not any(run.failed for run in runs)
    before, after = (dump(run.module).strip() for run in runs)
    if re.search(r"#include <\w+>", case.text):  # the standard headers' own code may change
        before, after = (text[text.index("kernel test") :] for text in (before, after))
    assert before != after
    golden(case.path.with_suffix(".txt"), f"== before\n{before}\n\n== after {name}\n{after}\n")


def test_each_pass_has_a_golden_file():
    shown = {case.header("pass") for case in cases.find([GOLDEN])}
    assert shown == {step.name for step in pipeline.STEPS if step.simplifies}
