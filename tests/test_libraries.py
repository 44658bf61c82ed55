"""Kernels over other people's libraries, as Debian packages them, compute what g++ does."""

import pytest
from harness import cases
from harness.tools import ROOT, require


@pytest.mark.parametrize("case", cases.find([ROOT / "tests/libraries"]), ids=lambda case: case.name)
def test_library(case):
    folder = case.flags[case.flags.index("-isystem") + 1]
    require(f"{folder}/{case.header('needs').strip('<>')}")
    case.check()
