"""`cxx2cl explain` as text and as JSON."""

import json
import re
from pathlib import Path

import click
import harness
import pytest
from harness.tools import GETTER, ROOT, cxx2cl

from cxx2cl.explain import model, narrow, text
from cxx2cl.explain.collect import collect
from cxx2cl.explain.decisions import decide
from cxx2cl.explain.names import spellings
from cxx2cl.support.guard import guarded

HERE = Path(__file__).parent
VIEWS = (HERE / "views.clpp").read_text()


def explained(source, flags=""):
    run = harness.stages(source, flags)
    assert not run.failed, harness.messages(run)
    return guarded(lambda: collect(decide(run)))


def clones(report):
    return {c["c_name"]: c for function in report["functions"] for c in function["clones"]}


def names(items):
    return [item["name"] for item in items]


def test_golden_text(golden):
    printed = cxx2cl("explain", "views.clpp", cwd=HERE).stdout
    golden(HERE / "views.txt", re.sub(r"<[\w/]+>:\d+", "<header>", printed))


def test_the_getter_fits_on_one_screen():
    printed = cxx2cl("explain", "getter.clpp", cwd=ROOT / "examples/getter").stdout
    assert len(printed.splitlines()) <= 24
    for space in ("global", "local", "private", "constant"):
        assert f"this: {space}, result: {space}" in printed


def test_a_clone_in_json():
    source = "int* first(int* a, local int* b, int n) { return a; }\n"
    source += "kernel void k(global int* g, local int* l) { *first(g, l, 1) = 0; }"
    report = json.loads(cxx2cl("explain", "-", "--format", "json", input=source).stdout)
    assert report["version"] == 1
    assert report["functions"][0] == {
        "name": "first(int*, __local int*, int)",
        "member_of": None,
        "location": {"file": "<stdin>", "line": 1, "column": 6},
        "kernel": False,
        "library": False,
        "written_out": [],
        "replaced": [],
        "indirect": None,
        "recursion": None,
        "clones": [
            {
                "c_name": "_g_first",
                "signature": "__global int *_g_first(__global int *a, __local int *b, int n)",
                "this": None,
                "parameters": [
                    {"name": "a", "spaces": ["global"], "inferred": True, "variant": None},
                    {"name": "b", "spaces": ["local"], "inferred": False, "variant": None},
                    {"name": "n", "spaces": [], "inferred": False, "variant": None},
                ],
                "result": {
                    "name": "result",
                    "spaces": ["global"],
                    "inferred": True,
                    "variant": None,
                },
                "calls": [
                    {"caller": "k", "location": {"file": "<stdin>", "line": 2, "column": 47}}
                ],
                "depth": 1,
            }
        ],
    }


def test_the_manual_names_every_key():
    manual = (ROOT / "docs/explain.md").read_text()
    shapes = [shape for shape in vars(model).values() if hasattr(shape, "__required_keys__")]
    keys = {key for shape in shapes for key in shape.__required_keys__}
    assert "c_name" in keys
    assert [key for key in sorted(keys) if f"`{key}`" not in manual] == []


def test_variants_and_tagged_pointers():
    report = explained(VIEWS, "-O0")
    [view] = [item for item in report["classes"] if item["name"] == "View<float>"]
    spaces = {v["c_name"]: v["members"][0]["spaces"] for v in view["variants"]}
    assert spaces == {"View_global": ["global"], "View_local": ["local"]}
    assert clones(report)["_p_View_operator_index_local"]["this"]["variant"] == "View_local"
    tagged = report["tagged"][0]
    assert tagged["spaces"] == [cause["space"] for cause in tagged["causes"]] == ["global", "local"]
    assert "'tile'" in tagged["causes"][1]["steps"][0]["text"]
    assert tagged["function"] in names(report["functions"])


def test_a_long_chain_keeps_its_ends():
    source = "void f0(int* p) { *p = 1; }\n"
    source += "".join(f"void f{n + 1}(int* p) {{ f{n}(p); }}\n" for n in range(1500))
    report = explained(source + "kernel void k(global int* p) { f1500(p); }")
    last = clones(report)["_g_f0"]
    assert last["depth"] == 1501
    assert [call["caller"] for call in last["calls"]] == [
        "k",
        *(f"_g_f{n}" for n in range(15, 0, -1)),
    ]
    assert "(1485 more calls)" in text.render(narrow.narrowed(report, "f0"), whole=False)


def test_with_no_kernel_clones_are_made_by_default():
    report = explained(GETTER)
    assert list(clones(report)) == ["_g_test_get_a", "_l_test_get_a", "_p_test_get_a"]
    assert text.render(report).count("made by default") == 3


def test_local_classes_of_one_name_stay_apart():
    body = "{ struct S { int v; int* get() { return &v; } } s; s.v = 1; o[0] = *s.get(); }\n"
    report = explained(f"kernel void a(global int* o) {body}kernel void b(global int* o) {body}")
    methods = [f for f in report["functions"] if f["member_of"]]
    assert [(f["name"], f["member_of"], f["location"]["line"]) for f in methods] == [
        ("S::get()", "S", 1),
        ("S #2::get()", "S #2", 2),
    ]


OVERLOADS = """
namespace geo { template <class T> struct Box {
    T v;
    T get() const { return v; }
    T get(int) const { return v; }
    bool operator<(const Box& b) const { return v < b.v; }
    T operator()(int) { return v; }
    static T zero() { return 0; }
}; }
int get(int x) { return x; }
int idle(int x) { return x; }
kernel void k(global int* o) {
    geo::Box<int> a{1}; geo::Box<float> b{2};
    o[0] = a.get() + a.get(1) + b.get() + (a < a) + a(1) + get(1) + a.zero();
}"""


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        ("get", 4),
        ("Box::get", 3),
        ("geo::Box<int>::get", 2),
        ("Box::get(int)", 1),
        ("Box<float>::get() const", 1),
        ("operator<", 1),
        ("Box::operator ()", 1),
        ("_pp_geo_Box_operator_lt", 1),
        ("Box<int>", 5),
        ("idle", 1),
        ("et", 0),
    ],
)
def test_function_names(wanted, count):
    assert len(narrow.narrowed(explained(OVERLOADS, "-O0"), wanted)["functions"]) == count


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("operator*<Node<int>, float>(int)", "*"),
        ("operator<<int>(A, A)", "<"),
        ("operator<<<int>(A, int)", "<<"),
        ("A<int>::operator<<=(int)", "<<="),
        ("A::operator()<(lambda at line 2)>(int) const", "()"),
        ("operator|<(lambda at line 2)>(int)", "|"),
    ],
)
def test_an_operator_is_told_from_its_template_arguments(name, symbol):
    assert f"operator{symbol}" in spellings(name)


def test_function_flag():
    printed = cxx2cl("explain", HERE / "views.clpp", "--function", "std::max", "-O0").stdout
    assert "std_max" in printed and "tagged pointer" in printed and "Counter" not in printed
    refused = cxx2cl("explain", HERE / "views.clpp", "--function", "slot", status=2)
    assert "did you mean 'slots'" in refused.stderr


def test_an_error_in_the_source_writes_nothing(folder):
    done = cxx2cl(
        "explain", "-", "--format", "html", "-o", "x.html", input="int f() { x; }", status=1
    )
    assert "<stdin>:1:" in done.stderr
    assert list(folder.iterdir()) == []


def test_colour_and_control_characters(folder):
    (folder / "a\x1b]0;b.clpp").write_text(GETTER)
    plain = cxx2cl("explain", "a\x1b]0;b.clpp").stdout
    assert "\x1b" not in plain and "a<U+001B>]0;b.clpp:1" in plain
    coloured = cxx2cl("explain", "a\x1b]0;b.clpp", env={"FORCE_COLOR": 1, "NO_COLOR": ""}).stdout
    assert coloured != plain == re.sub(r"\x1b\[\d+m", "", coloured)


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_the_same_bytes_on_every_run(format):
    args = ("explain", "views.clpp", "--format", format)
    first, second = (cxx2cl(*args, cwd=HERE, env={"PYTHONHASHSEED": n}).stdout for n in (1, 2))
    assert first == second


WRITTEN_OUT = """#include <algorithm>
template <class T> struct Box {
  T v;
  bool operator==(Box other) const { return v == other.v; }
};
struct Id { int v; };
bool operator<(Id a, Id b) { return a.v < b.v; }
kernel void k(global int* out) {
  out[0] = Box<int>{out[1]} == Box<int>{out[2]};
  out[1] = Id{out[3]} < Id{out[4]};
  out[2] = std::count_if(out, out + 4,
                         [](int v) { return v > 2; });
}"""


@pytest.mark.parametrize(
    ("name", "line"),
    [("Box::operator==", 9), ("operator<", 10), ("(lambda at line 12)::operator()", 11)],
)
def test_a_function_that_is_written_out_is_not_called_unused(name, line):
    report = explained(WRITTEN_OUT)
    (function,) = narrow.narrowed(report, name)["functions"]
    assert function["clones"] == []
    assert [place["line"] for place in function["written_out"]] == [line]
    printed = click.unstyle(text.render(report))
    assert re.search(rf"written out at its calls: \S+:{line}$", printed, re.M)
    assert "no kernel calls" not in printed


def test_nothing_is_written_out_without_the_simplifier():
    assert not any(f["written_out"] for f in explained(WRITTEN_OUT, "-O0")["functions"])
