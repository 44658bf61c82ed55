"""Each warning comes at its line, once, under the name that Clang gives it."""

import re
from pathlib import Path

import pytest
from harness import messages, stages
from harness.snippets import needs_clang
from harness.tools import ROOT, call

HERE = Path(__file__).parent
FILES = [("slips.clpp", ""), ("requested.clpp", "-Wall -Wextra")]
# Clang has groups within these, and we do not.
SAME = {"format-insufficient-args": "format", "self-assign-field": "self-assign"}


def warned(source, flags="", last="printf-formats"):
    run = stages(source, flags, last=last)
    assert all(said.flag for said in run.diagnostics), messages(run)[-2000:]
    return sorted((said.location.site.line, said.flag) for said in run.diagnostics)


def marked(text):
    found = enumerate((re.search(r"  // ([a-z-]+)$", line) for line in text.split("\n")), 1)
    return [(number, mark[1]) for number, mark in found if mark]


@pytest.mark.parametrize(("name", "flags"), FILES)
def test_marked_lines_warn_and_no_others(name, flags):
    text = (HERE / name).read_text()
    ours = [pair for pair in warned(text, flags) if pair[1] != "undefined-function"]
    assert ours == marked(text)


@needs_clang
@pytest.mark.parametrize(("name", "flags"), FILES)
def test_clang_agrees_with_the_marks(name, flags):
    command = ["clang-19", "-x", "clcpp", "-cl-std=CLC++2021", "-target", "spir64", "-fsyntax-only"]
    log = call(*command, *flags.split(), HERE / name).stderr
    said = re.findall(r":(\d+):\d+: warning: .*\[-W([a-z-]+)\]", log)
    theirs = {(int(line), SAME.get(flag, flag)) for line, flag in said}
    assert sorted(theirs) == marked((HERE / name).read_text())


def test_the_rest_waits_to_be_asked_for():
    text = (HERE / "requested.clpp").read_text()

    def flags(options):
        return {flag for _, flag in warned(text, options, last="typed")} - {"undefined-function"}

    assert flags("") == flags("-Werror -Wno-format") == flags("-Wall -w") == set()
    assert flags("-Wswitch") == {"switch"}
    assert flags("-Wuninitialized") == {"uninitialized", "sometimes-uninitialized"}
    assert flags("-Wall") - flags("-Wall -Wno-unused") == flags("-Wunused") > {"unused-label"}
    assert "sign-compare" in flags("-Weverything") - flags("-Wall")


def test_options_pragmas_and_system_headers(folder):
    slip = "inline void {}(int n) {{ n == 1; }}\n".format
    (folder / "system").mkdir()
    (folder / "system" / "theirs.h").write_text(slip("theirs"))
    (folder / "quiet.h").write_text('#pragma GCC diagnostic ignored "-Wunused-comparison"\n')
    source = f'#include <theirs.h>\n{slip("a")}#include "quiet.h"\n{slip("b")}'
    source += (
        f'#pragma GCC diagnostic error "-Wunused"\n{slip("c")}kernel void k() {{ theirs(1); }}'
    )

    def said(flags):
        run = stages(source, f"-isystem system {flags}", last="typed")
        return [(d.location.line, d.severity) for d in run.diagnostics]

    assert said("") == [(2, "warning"), (6, "error")]
    assert said("-Werror=unused-value") == [(2, "error"), (6, "error")]
    assert said("-w") == []


def test_the_library_and_failures():
    source = """#include <array>
    #include <cassert>
    int f(int n) { if (n) return 1; assert(false); }
    int g(int n) { if (n) return 1; throw 1; }
    int h(int n) { if (n) return 1; assert(n); }
    int i(std::array<int, 2> a) { return a[2] + a[1]; }"""
    assert warned(source, last="typed") == [(5, "return-type"), (6, "array-bounds")]


BARRIERS = """#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
void wait_if(bool wanted) { if (wanted) WAIT; }  // divergent-barrier
void uniform_if(bool wanted) { if (wanted) WAIT; }
void wait() { WAIT; }
int rank() { return get_local_id(0); }
int total(local int* t) { t[rank()] = 1; WAIT; return t[0]; }
void count(int& n) { n = 4; }
struct View { global int* data; int size; };
kernel void branches(global int* out, int n) {
    int lid = get_local_id(0), flag = 0;
    if (lid < 8) WAIT;  // divergent-barrier
    if (rank()) {} else wait();  // divergent-barrier
    if (out[get_global_id(0)]) out[0] = work_group_reduce_add(1);  // divergent-barrier
    for (int i = lid; i < n; i += 64) WAIT;  // divergent-barrier
    for (int i = 0; i < n; i++) { WAIT; if (i == lid) break; }  // divergent-barrier
    for (int i = 0; i < n; i++) { if (i == lid) continue; WAIT; }  // divergent-barrier
    int k;
    for (k = lid; k < n; k = k + 64) WAIT;  // divergent-barrier
    if (lid) flag = 1;
    switch (flag) { case 1: WAIT; }  // divergent-barrier
    wait_if(lid == 0);
    if (get_global_id(0) >= n) return;
    WAIT;  // divergent-barrier
}
kernel void together(global int* out, int n, local int* t) {
    int lid = get_local_id(0), i, rounds;
    if (get_group_id(0) == 0 && out[0] < get_local_size(0)) WAIT;
    for (int s = 32; s > 0; s /= 2) { if (lid < s) t[lid] += t[lid + s]; WAIT; }
    for (i = lid; i < n; i += 64) { if (out[i]) break; }
    for (i = 0; i < n; i++) { WAIT; if (lid > i) continue; out[i] = 1; }
    if (total(t) > 3 && work_group_any(lid == 3)) WAIT;
    View view{out + lid, n};
    count(rounds);
    while (rounds-- && view.size) wait();
    uniform_if(n > 0);
    if (n == 0) return;
    WAIT;
    if (lid) return;
    out[0] = 1;
}"""


def test_barriers_that_only_some_reach():
    assert warned(BARRIERS, last="barriers") == marked(BARRIERS)


def test_the_examples_are_clean():
    for path in ROOT.glob("examples/*/*.clpp"):
        if path.parent.name != "eigen":  # it takes seconds, and needs the library
            assert warned(path.read_text(), "-Wall", last="barriers") == [], path.name
