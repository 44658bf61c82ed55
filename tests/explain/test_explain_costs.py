"""What `explain` says that the C++ became, and what it takes of a device."""

import functools
from pathlib import Path

import click
import harness
import pytest
from harness.tools import ROOT

from cxx2cl import pipeline
from cxx2cl.explain import narrow, text
from cxx2cl.explain.collect import collect
from cxx2cl.explain.decisions import decide
from cxx2cl.explain.labels import labels
from cxx2cl.explain.page import page
from cxx2cl.support.guard import guarded

COST = (Path(__file__).parent / "cost.clpp").read_text()
RULES = [step.name for step in pipeline.STEPS if getattr(step, "path", "").startswith("drivers.")]


@functools.cache
def explained(source, flags=""):
    run = harness.stages(source, flags)
    assert not run.failed, harness.messages(run)
    decisions = guarded(lambda: decide(run))
    assert decisions.run.output.code == run.output.code
    return guarded(lambda: collect(decisions))


def function(name, source=COST):
    return narrow.narrowed(explained(source), name)["functions"][0]


def sizes(variables):
    return {variable["name"]: variable["bytes"] for variable in variables}


@pytest.mark.parametrize(
    ("name", "line", "fate", "left"),
    [
        ("operator<", 34, "inlined", "a.x < b.x"),
        ("std::min", 34, "inlined", "? out[4] : 0.0f"),
        ("(lambda at line 36)::operator()", 35, "inlined", "> 2"),
        ("memcpy", 33, "simplified", "b = a;"),
        ("gcd", 16, "recursive", "a % b"),
    ],
)
def test_a_call_that_is_gone_leads_to_what_is_left(name, line, fate, left):
    [call] = function(name)["replaced"]
    assert (call["location"]["line"], call["fate"]) == (line, fate)
    assert call["direct"] != name.startswith("(lambda")
    assert any(left in code["text"] for code in call["code"])
    assert fate == "recursive" or len(call["code"]) <= 2


def test_each_call_of_one_operator_has_its_own_line():
    source = """struct Id { int v; };
    bool operator<(Id a, Id b) { return a.v < b.v; }
    kernel void k(global int* out, Id p, Id q) {
        out[0] = p < q;
        out[1] = 1 +
            (q < p);
    }"""
    calls = function("operator<", source)["replaced"]
    assert [[code["text"][:6] for code in c["code"]] for c in calls] == [["out[0]"], ["out[1]"]]


def test_instantiations_that_share_a_body_share_its_lines():
    source = """#include <variant>
    kernel void k(global int* out) {
        std::variant<int, float> v = 1;
        if (out[0]) v = 2.f;
        out[1] = std::visit([](auto x) { return int(x); }, v);
    }"""
    [call] = function("(lambda at line 5)::operator()<int>", source)["replaced"]
    assert any("int_value" in code["text"] for code in call["code"])


def test_the_compilers_structs_are_no_classes():
    own = [item["name"] for item in explained(COST)["classes"] if not item["library"]]
    assert own == ["Shape", "Square", "Circle", "Vec", "(lambda at line 36)"]


def test_indirect_calls_list_what_they_reach():
    virtual = function("Shape::area")["indirect"]
    assert virtual["reaches"] == ["Square::area() const", "Circle::area() const"]
    assert [place["line"] for place in virtual["locations"]] == [29]
    found = [f["indirect"]["reaches"] for f in explained(COST)["functions"] if f["indirect"]]
    assert found == [virtual["reaches"], ["twice(int)", "square(int)"]]


def test_a_virtual_call_inside_a_recursion():
    source = """struct Node { virtual int size() const { return 1; } };
    struct Pair : Node {
        const Node *a, *b;
        int size() const override { return a->size() + b->size(); }
    };
    kernel void k(global int* out) {
        Node leaf; Pair pair; pair.a = pair.b = &leaf;
        out[0] = (out[1] ? &leaf : &pair)->size();
    }"""
    report = explained(source)
    [virtual] = [f["indirect"] for f in report["functions"] if f["indirect"]]
    assert sorted(virtual["reaches"]) == ["Node::size() const", "Pair::size() const"]
    recursion = function("Pair::size", source)["recursion"]
    assert recursion["stack_bytes"] == report["kernels"][0]["private_bytes"] > 0


def test_recursion():
    fib = function("fib")["recursion"]
    assert fib["depth"] == 10 and fib["stack_bytes"] == 10 * fib["frame_bytes"] > 0
    assert function("gcd")["recursion"]["depth"] is None
    assert sorted(function("odd")["recursion"]["cycle"]) == ["even(int)", "odd(int)"]
    assert function("twice")["recursion"] is None


def test_each_kernel_has_its_own_cost():
    report = explained(COST)
    work, precise = report["kernels"][:2]
    assert sizes(work["variables"]) == {"launches": 4, "weights": 12}
    assert work["local_parameters"] == ["scratch"]
    assert (work["needs"], precise["needs"]) == ([], ["cl_khr_fp64"])
    assert report["needs"] == ["cl_khr_fp64"]
    assert (precise["variables"], precise["local_bytes"], precise["private_bytes"]) == ([], 0, 0)
    printed = click.unstyle(text.render(report))
    for said in ("launches: 4 bytes of global", "a depth of 10", "can reach:", "C line"):
        assert said in printed


def test_memory_follows_the_calls():
    source = """struct Row { short cells[8]; };
    int small(int i) { int a[2] = {i, i}; local int near[3]; near[i] = i; return a[i] + near[0]; }
    int large(int i) { Row row{}; row.cells[i] = 1; return row.cells[0] + small(i); }
    kernel __attribute__((reqd_work_group_size(4, 2, 1)))
    void k(global int* out, local int* l, read_only image2d_t picture) {
        char own[5] = {};
        local float tile[16];
        tile[out[0]] = own[out[1]];
        out[0] = small(out[2]) + large(out[3]) + tile[0] + *(out[4] ? out : l);
    }"""
    [kernel] = explained(source)["kernels"]
    assert sizes(kernel["private_arrays"]) == {"own": 5, "row": 16, "a": 8}
    assert sizes(kernel["local_variables"]) == {"near": 12, "tile": 64}
    assert (kernel["private_bytes"], kernel["local_bytes"]) == (29, 76)
    assert (kernel["needs"], kernel["work_group"]) == (["images", "64-bit pointers"], [4, 2, 1])


def test_code_for_a_driver_says_which():
    found = {w["rule"]: w for w in explained(COST)["workarounds"]}
    assert found["narrow-products"]["reason"].startswith("NVIDIA")
    assert found["narrow-products"]["functions"] == [function("precise")["name"]]
    assert "PoCL" in found["work-item-loops"]["reason"]
    assert found["work-item-loops"]["code"][-1]["text"] == "CXX2CL_START;"


def test_exactly_the_lines_of_the_rules_are_blamed():
    skipped = " ".join(f"--skip-pass {rule}" for rule in RULES)
    plain = {line.strip() for line in harness.transpile(COST, skipped).splitlines()}
    lines = [line.strip() for line in harness.transpile(COST).splitlines()]
    workarounds = explained(COST)["workarounds"]
    blamed = {code["text"] for workaround in workarounds for code in workaround["code"]}
    assert set(lines) - plain <= blamed
    by_rules = {code["text"] for w in workarounds if w["rule"] for code in w["code"]}
    assert by_rules & plain <= {"#else", "#endif"}


def test_a_tagged_pointer_belongs_to_its_declarer():
    source = """template <class T> T pick(T* p, T* q, int c) { if (c) p = q; return *p; }
    struct View { int* data; };
    kernel void k(global int* g, local int* l, global float* f) {
        f[0] = pick(f, f + 1, g[1]);
        g[0] = pick<int>(g, l, g[1]);
        View v{g};
        if (g[2]) v.data = l;
        g[3] = *v.data + [&](int* a) { int* inner = a; if (*g) inner = l; return *inner; }(g);
    }"""
    report = explained(source)
    owners = {p["subject"]: p["member_of"] or p["function"] for p in report["tagged"]}
    assert owners.pop("'p'") == "pick<int>(int*, int*, int)"
    assert owners.pop("'inner'").startswith("(lambda at line 8)")
    assert list(owners.values()) == ["View"]
    assert [p["subject"] for p in narrow.narrowed(report, "pick")["tagged"]] == ["'p'"]
    assert len(narrow.narrowed(report, "View")["tagged"]) == 1


def test_a_page_holds_only_what_is_used_of_the_library():
    def written(body):
        source = "#include <algorithm>\n#include <cxx2cl/host>\nkernel void k(global int* o) "
        run = harness.stages(source + body)
        return guarded(lambda: page(decide(run)))

    unused, used = written("{ o[0] = 1; }"), written("{ o[0] = std::max(o[1], o[2]); }")
    assert "detail/searching" not in unused and "detail/searching" in used
    assert "lower_bound" not in used and str(ROOT) not in used + unused


def test_labels_keep_what_differs():
    scope = "physics::integrators::"
    names = [f"{scope}step<Particle<float, 3>, Euler, {n}>(Particle<float, 3>*)" for n in (8, 16)]
    names += [f"{scope}step<Particle<float, 3>, Verlet, 8>(Particle<float, 3>*)", "step(int)"]
    names += [f"{scope}kinetic_energy(float)", f"{scope}kinetic_energy(float, float)"]
    blocks = ("Matrix, 1", "Matrix, 3", "const Product, 1")
    names += [f"Eigen::MatrixBase<Eigen::Block<Eigen::{inner}>>" for inner in blocks]
    names += ["Eigen::MatrixBase<Eigen::Inverse<Eigen::Matrix>>"]
    short = labels(names)
    assert short["step(int)"] == "step(int)"
    assert len({label[:26] for label in short.values()}) == len(names)
