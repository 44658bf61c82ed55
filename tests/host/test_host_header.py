"""<cxx2cl/host> gives a host's compiler the layouts and the results of a device."""

import functools
from pathlib import Path

import harness
import numpy as np
import pytest
from harness.tools import ROOT, call, require

SHARED = Path(__file__).with_name("both_sides.h")
INCLUDE = ROOT / "cxx2cl" / "host_include"
INPUT = np.array([-7, 0, 300, 5, -2.5, 0.25, 1.5, 3], np.float32)
COUNT = 400
STANDARD = "#include <iostream>\n#include <iomanip>\n#include <unordered_map>\n#include <cmath>\n"
MAIN = f"""
#include "{SHARED.name}"
static_assert(std::is_trivial_v<Body> && std::is_standard_layout_v<Body> && up.y == 3);
int main() {{
  const float kernel[] = {{{", ".join(map(str, INPUT))}}};
  double global[{COUNT}] = {{}};
  record(kernel, global);
  for (double local : global) std::cout << std::setprecision(17) << local << ' ';
}}"""


@functools.cache
def on_device():
    kernel = "kernel void k(global const float* in, global double* out) { record(in, out); }"
    code = harness.transpile(f'#include "{SHARED}"\n{kernel}')
    return harness.launch(code, "k", (1,), (1,), INPUT, np.zeros(COUNT), on=["Oclgrind"])[1]


def compile_for_host(compiler, source, *flags, status=0):
    require(compiler)
    command = [compiler, "-xc++", "-", f"-I{INCLUDE}", f"-I{SHARED.parent}", *flags]
    return call(*command, input=source, status=status).stderr


@pytest.mark.parametrize(
    ("compiler", "flags", "start"),
    [
        ("g++", ["-std=c++17", "-O1"], "#include <cxx2cl/host>\n" + STANDARD),
        ("clang++-19", ["-std=c++20"], STANDARD),
    ],
    ids=["g++", "clang"],
)
def test_host_and_device_agree(compiler, flags, start, tmp_path):
    strict = "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wno-parentheses"
    compile_for_host(compiler, start + MAIN, *flags, *strict, "-o", tmp_path / "main")
    host = np.array(call(tmp_path / "main").stdout.split(), float)
    assert 300 < np.flatnonzero(host)[-1] < COUNT - 1
    whole = on_device() == np.rint(on_device())
    np.testing.assert_allclose(host, on_device(), rtol=2e-6, atol=1e-7)
    large = whole & (abs(host) > 1e5)  # integers, whose last digit counts
    np.testing.assert_array_equal(host[large], on_device()[large])


@pytest.mark.parametrize(
    ("compiler", "start"),
    [
        ("g++", STANDARD + "#include <cxx2cl/host>"),
        ("clang++-19", "#include <cxx2cl/host>\n" + STANDARD),
    ],
    ids=["g++", "clang"],
)
def test_what_a_host_would_misread_does_not_compile(compiler, start):
    lines = [
        "float2 f(float x) { return (float2)(x, 2 * x); }",
        "int g(int n) { return n * local + 1; }",
        "void h(float4 a, float4 b) { a.xz = b.xz; }",
        "int i(int2 a) { return a < 0 ? 1 : 2; }",
        "float2 j(int2 a) { return (float2)a; }",
    ]
    source = "\n".join([start, '#line 1 "mine"', *lines])
    said = compile_for_host(compiler, source, "-std=c++17", "-fsyntax-only", "-w", status=1)
    assert "write float2(x, y)" in said
    assert [n for n in range(1, len(lines) + 1) if f"mine:{n}:" not in said] == []


def test_the_folder_hides_no_standard_header():
    assert call("cxx2cl", "--include-dir").stdout == f"{INCLUDE}\n"
    assert [path.name for path in INCLUDE.iterdir()] == ["cxx2cl"]


@pytest.mark.parametrize(
    ("classes", "way_out"),
    [
        ("struct B { float3 p; float m; }; struct S : B { int id; };", "make the base a member"),
        ("struct B { int2 p[2]; char c; }; struct C : B {}; struct S : C { char d; };", "a member"),
        ("struct __attribute__((packed)) S { char c; float2 v; };", "#pragma pack"),
        ("struct B { float3 p; float m = 0; }; struct S : B { int id; };", None),
        ("struct B { float3 p; float m; }; struct S : B { float3 v; };", None),
    ],
)
def test_a_layout_that_the_host_cannot_match_is_refused(classes, way_out):
    source = f"#include <cxx2cl/host>\n{classes}\nkernel void k(global S* s) {{}}"
    said = harness.messages(harness.stages(source))
    assert way_out in said if way_out else said == ""
