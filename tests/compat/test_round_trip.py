"""cxx2cl's own output, transpiled again, computes the same values.

A sample of the cases runs by default, and all of them with CXX2CL_ROUND_TRIP=all.
"""

import os

import harness
import pytest
from harness import cases

STEP = 1 if os.environ.get("CXX2CL_ROUND_TRIP") == "all" else 12
CASES = cases.accepted()[::STEP]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_output_is_valid_input(case):
    expected = [int(word) for word in case.header("expect").split()]
    run = case.stages()
    if run.module.hides_unions:
        pytest.skip("only a variant may hold pointers to two spaces, and its C is a plain union")
    first = run.output.code
    if "CXX2CL_FENCE" in first:
        pytest.skip("a device-wide fence is each driver's own built-in")
    for language in ("-cl-std=CLC++", "-cl-std=CL1.2"):
        # The harness reads the size of the program's variables from the opening comment.
        second = first.partition("\n\n")[0] + "\n" + harness.transpile(first, language)
        assert harness.run_c(second, case.group, case.kernel, on=["Oclgrind"]) == expected
