"""`explain` works in each format on every case, and all that it points to exists."""

import json
import re

import pytest
from harness import cases
from harness.tools import ROOT

from cxx2cl.explain import text
from cxx2cl.explain.collect import collect
from cxx2cl.explain.decisions import decide
from cxx2cl.explain.page import page
from cxx2cl.support.guard import guarded
from cxx2cl.typed import tree, walk


def text_of(row):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in row)


def objects_with(key, value):
    """Every object in the data that has this key."""
    if isinstance(value, dict) and key in value:
        yield value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from objects_with(key, inner)


def check_places(data):
    """Each leads to its own line of its own file. Only the compiler's own code has none."""
    shown = {}
    ends = [heading for heading, _, _ in data["files"][1:]] + [len(data["source"])]
    for (heading, name, first), end in zip(data["files"], ends, strict=True):
        shown |= {row: (name, first + row - heading - 1) for row in range(heading + 1, end)}
    renumbered = any(re.match(r"\s*#\s*(line|\d)", text_of(row)) for row in data["source"])
    for place in objects_with("row", data["report"]):
        if place["row"] is None:
            assert place["file"] in ("<built-in>", "<command line>"), place
        elif not renumbered:
            assert shown[place["row"]] == (place["file"], place["line"])
            assert text_of(data["source"][place["row"]])[place["column"] - 1 :].strip(), place
    assert {row for rows in data["origins"] for row in rows} <= shown.keys()


def check_links(data, code):
    report = data["report"]
    for holder in objects_with("code", report):
        assert all(code[row].strip() for row in holder["code"])
    keys = {name for name, (first, last) in data["extents"].items() if first <= last < len(code)}
    for kind, listed in (("class", "classes"), ("function", "functions"), ("tagged", "tagged")):
        keys |= {f"{kind} {number}" for number in range(len(report[listed]))}
    for number, function in enumerate(report["functions"]):
        keys |= {f"call {number} {index}" for index in range(len(function["replaced"]))}
    marked = [p for row in data["source"] + data["output"] for p in row if isinstance(p, list)]
    used = {key for piece in marked for marks in piece[2:] for mark in marks for key in mark[2]}
    used |= {holder[key] for key in ("c_name", "caller") for holder in objects_with(key, report)}
    assert used <= keys

    named = {holder["function"] for holder in objects_with("function", report)}
    for key in ("reaches", "cycle"):
        named.update(*[holder[key] for holder in objects_with(key, report)])
    named.update(*[workaround["functions"] for workaround in report["workarounds"]])
    assert named <= {function["name"] for function in report["functions"]}


def declarations(program):
    """From the typed tree, which the report does not use: the functions that hold each place."""
    found, seen = {}, {*program.kernels, *program.functions}
    pending = list(seen)
    for function in pending:
        roots = [function.body, *[init.value for init in function.inits]]
        nodes = [node for root in roots if root for node in walk.nodes(root)]
        variables = [node.variable for node in nodes if type(node) is tree.Declare]
        choices = [node for node in nodes if type(node) is tree.Conditional]
        for declared in (function, *function.params, *variables, *choices):
            found.setdefault(str(declared.loc), set()).add(str(function.loc))
        called = {n.function for n in nodes if isinstance(n, tree.Call | tree.Construct)} - seen
        seen |= called
        pending += called
    return found


def check_tagged(report, program):
    def spelled(place):
        return "{file}:{line}:{column}".format(**place)

    functions = {function["name"]: function for function in report["functions"]}
    declared = declarations(program) if report["tagged"] else {}
    for pointer in report["tagged"]:
        if declarers := declared.get(spelled(pointer["location"])):
            assert spelled(functions[pointer["function"]]["location"]) in declarers, pointer


@pytest.mark.parametrize("case", cases.accepted(), ids=lambda case: case.name)
def test_all_that_is_named_exists(case):
    run = case.stages("typed")
    decisions = guarded(lambda: decide(run))
    document = guarded(lambda: page(decisions))
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', document)[1])
    report = data["report"]

    check_places(data)
    check_links(data, decisions.run.output.code.splitlines())
    check_tagged(report, run.typed)
    assert case.kernel in [kernel["c_name"] for kernel in report["kernels"]]
    assert case.kernel in text.render(guarded(lambda: collect(decisions)), whole=True)
    assert str(ROOT) not in document
