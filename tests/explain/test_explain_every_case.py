"""`explain` works in each format on every case, and names only what the output holds."""

import json
import re

import pytest
from harness import cases

from cxx2cl.explain import text
from cxx2cl.explain.collect import collect
from cxx2cl.explain.decisions import decide
from cxx2cl.explain.page import page
from cxx2cl.support.guard import guarded


@pytest.mark.parametrize("case", cases.accepted(), ids=lambda case: case.name)
def test_each_format_lists_the_clones_of_the_output(case):
    run = case.stages()
    decisions = guarded(lambda: decide(run))
    report = json.loads(json.dumps(guarded(lambda: collect(decisions))))
    document = guarded(lambda: page(decisions))
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', document)[1])

    clones = {clone["c_name"] for f in report["functions"] for clone in f["clones"]}
    assert case.kernel in clones
    assert clones <= set(re.findall(r"\w+", run.output.code))
    assert clones <= data["extents"].keys()
    assert case.kernel in text.render(report, whole=True)
