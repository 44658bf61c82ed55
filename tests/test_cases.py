"""Every program under cases/ computes its recorded values, or is refused at its marked line."""

import pytest
from harness import cases


@pytest.mark.parametrize("case", cases.find(), ids=lambda case: case.name)
def test_case(case, request):
    if case.path.parent.name not in ("library", "standard"):  # many times larger than the others
        request.getfixturevalue("check_each_pass")
    case.check()
