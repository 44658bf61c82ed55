"""What the page is told agrees with the output, on every address-space case."""

import json
import re

import harness
import pytest
from harness.tools import ROOT

from cxx2cl.explain.decisions import decide
from cxx2cl.explain.highlight import tokenize
from cxx2cl.explain.page import page
from cxx2cl.support.guard import guarded

CASES = sorted([*ROOT.glob("tests/cases/spaces/*.clpp"), *ROOT.glob("examples/*/*.clpp")])
CASES = [case for case in CASES if case.parent.name != "eigen"]  # it alone takes seconds


def page_data(source):
    run = harness.stages(source)
    assert not run.failed, harness.messages(run)
    document = guarded(lambda: page(decide(run)))
    return run, json.loads(re.search(r'type="application/json">(.*?)</script>', document)[1])


def text_of(row):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in row)


def letters(row, name):
    """For each token `name` in the row, the spaces that it is shown with."""
    marked = [piece for piece in row if piece[0] == name and len(piece) == 3]
    return [" ".join(sorted({mark[1] for mark in piece[2] if mark[1]})) for piece in marked]


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_the_page_agrees_with_the_output(case):
    run, data = page_data(case.read_text())
    lines = [text_of(row) for row in data["output"]]
    assert lines == run.output.code.splitlines()
    assert [text_of(row) for row in data["source"][1:]][:3] == case.read_text().splitlines()[:3]

    clones = [clone for function in data["report"]["functions"] for clone in function["clones"]]
    for clone in clones:
        first, last = data["extents"][clone["c_name"]]
        body = "".join("".join(lines[first : last + 1]).split())
        assert "".join(clone["signature"].removeprefix("__kernel").split()) in body
        assert {call["caller"] for call in clone["calls"]} <= data["extents"].keys()
        # A local pointer's letter is the space in its declaration, unless a comment says "tagged".
        for index in range(first + 1, last):
            if found := re.match(r" +__(\w)\w+ [\w ]+ \*(\w+)( =|;)", lines[index]):
                said = re.search(rf"// {found[2]} is tagged: (.*)", lines[index - 1])
                expected = "".join(re.findall(r"__(\w)", said[1])) if said else found[1]
                assert letters(data["output"][index], found[2])[:1] == [expected], lines[index]
    for item in data["report"]["classes"]:
        assert {variant["c_name"] for variant in item["variants"]} <= data["extents"].keys()


def test_one_name_in_two_spaces():
    _, data = page_data(
        "struct V { int* p; };\n"
        "kernel void k(global int* g, local int* l) {\n"
        "    V a{g}, b{l};\n"
        "    do { *a.p += *b.p; } while (*b.p < *a.p);\n"
        "    { int* q = g; *q = 1; } { int* q = l; *q = 2; }\n"
        "}\n"
    )
    assert letters(data["source"][1], "p") == ["g l"]
    assert letters(data["source"][4], "p") == ["g", "l", "l", "g"]
    assert [x for row in data["output"] for x in letters(row, "p")][2:] == ["g", "l", "l", "g"]
    assert [x for row in data["output"] for x in letters(row, "q")] == ["g", "g", "l", "l"]


def test_lines_map_through_macros_and_renumbering():
    _, data = page_data(
        '#define SET(p) *p = 7\n#line 500 "other.clpp"\nkernel void k(global int* g) {\n SET(g);\n}'
    )
    [row] = [n for n, row in enumerate(data["output"]) if "= 7" in text_of(row)]
    assert text_of(data["source"][data["origins"][row][0]]) == " SET(g);"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "a /* open",
        'R"x(\n)x" "open',
        "#if 0\n'\n#endif\n\\",
        "\ufeff\0\f\u2028\U0001f600 $@`",
    ],
)
def test_highlighting_loses_no_text(text):
    rows = ["".join(token.text for token in row) for row in tokenize(text)]
    assert rows == text.removesuffix("\n").split("\n")
