"""With -g, drivers and their tools name the source's lines."""

import re
import subprocess
import sys

import pyopencl as cl
import pytest
from harness import drivers, transpile
from harness.snippets import needs_clang
from harness.tools import call

import cxx2cl

NAME = 'my "k"\\\xe9??-.clpp'
SOURCE = """#include <algorithm>
#include <span>
#include "row.h"
kernel void direct(std::span<float> xs, int i) {
    // A comment.
    float v = xs[0];
    xs[i] = v + 1;
}
kernel void method(float* xs, int i) { Row{xs}(i, 1); }
kernel void library(std::span<float> xs, int i) {
    xs[0] = 2;
    std::sort(xs.begin(), xs.begin() + i + 1);
}
kernel void lambda(std::span<float> xs, int i) {
    std::for_each(xs.begin(), xs.begin() + 1, [&](float& x) {
        xs[i] = x;
    });
}
kernel void race(float* xs, int i) {
    xs[1 + get_global_id(0)] = 0;
    xs[0] = get_global_id(0);
}
"""
ROW = "struct Row {\nfloat* data;\nvoid operator()(int i, float v) { data[i] = v; }\n};\n"
SCRIPT = """
import pathlib, sys, cxx2cl, numpy, pyopencl as cl, pyopencl.array as cla
queue = cl.CommandQueue(cl.create_some_context(False, ["oclgrind"]))
program = cxx2cl.build(queue.context, pathlib.Path(sys.argv[1]), "-g")
xs = cla.to_device(queue, numpy.zeros(4, numpy.float32))
for name in ("direct", "method", "library", "lambda", "race"):
    program.kernel(name)(queue, (1 + (name == "race"),), (1,), xs, 4).wait()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the file's name")
def test_oclgrind_names_the_lines_of_bad_accesses_and_races(folder):
    (folder / NAME).write_text(SOURCE)
    (folder / "row.h").write_text(ROW)
    log = call(sys.executable, "-c", SCRIPT, NAME, env={"OCLGRIND_DATA_RACES": "1"}).stderr
    pattern = r"(Invalid|data race).*?Kernel: (\w+).*?At line (\d+) \(column \d+\) of (.*?):\n"
    assert set(re.findall(pattern, log, re.DOTALL)) == {
        ("Invalid", "direct", "7", NAME),
        ("Invalid", "method", "3", "row.h"),
        ("Invalid", "library", "12", NAME),
        ("Invalid", "lambda", "16", NAME),
        ("data race", "race", "21", NAME),
    }


REFUSED = """kernel void first(global int* out) { out[0] = 1; }
#ifdef cl_khr_fp64
kernel void guarded(global double* out) { out[0] = 1; }
#endif
kernel void last(global int* out) {


    asm("" : "=?"(out[0]));
}"""


@pytest.mark.parametrize("platform", drivers.platforms())
def test_a_drivers_log_names_the_line(platform):
    context = cl.create_some_context(interactive=False, answers=[platform])
    with pytest.raises(cl.Error, match=r"refused\.clpp:8\b"):
        cl.Program(context, transpile(REFUSED, "-g", name="refused.clpp")).build()
    with pytest.raises(cxx2cl.CompileError) as caught:
        cxx2cl.build(context, REFUSED, "-g")
    assert caught.value.diagnostics[0].line == 8


@needs_clang
def test_the_line_is_right_after_a_guard_that_is_skipped():
    command = ["clang-19", "-target", "spir64", "-Xclang", "-cl-ext=-cl_khr_fp64", "-fsyntax-only"]
    code = transpile(REFUSED, "-g", name=NAME)
    done = subprocess.run([*command, "-xcl", "-"], input=code, capture_output=True, text=True)
    assert done.stderr.startswith(f"{NAME}:8:")


def test_the_last_flag_counts():
    assert transpile(REFUSED, "-g -g0") == transpile(REFUSED)
    assert transpile(REFUSED, "-g0 -g3") == transpile(REFUSED, "-g") != transpile(REFUSED)
