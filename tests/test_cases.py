"""Every program under cases/ computes its recorded values, or is refused at its marked line."""

import pytest
from harness import cases


@pytest.mark.parametrize("case", cases.find(), ids=lambda case: case.name)
def test_case(case, check_each_pass):
    case.check()
