"""Each example checks itself against numpy, and its committed output is current."""

import os
import shutil
import sys

import harness
import pytest
from harness.drivers import platforms
from harness.tools import ROOT, call, require

EXAMPLES = sorted(path.parent for path in ROOT.glob("examples/*/run.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_golden_output(example, golden):
    source = example / f"{example.name}.clpp"
    code = harness.transpile(source.read_text(), "-Wdynamic-space -Werror", source.name)
    golden(source.with_suffix(".cl"), code)


@pytest.mark.parametrize("platform", platforms())
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_host_script(example, platform, folder):
    done = call(sys.executable, example / "run.py", env={"PYOPENCL_CTX": platform})
    assert done.stdout
    assert done.stderr == ""  # Oclgrind reports bad accesses there


def test_a_header_over_eigen_computes_the_same_on_the_host_and_the_device(folder):
    require(
        "make", "g++", "/usr/include/eigen3", "/usr/include/CL/opencl.hpp", "/etc/OpenCL/vendors"
    )
    ignored = shutil.ignore_patterns("build")
    shutil.copytree(ROOT / "examples" / "eigen", folder, dirs_exist_ok=True, ignore=ignored)
    call("make")
    assert "all 64 agree with the host" in call("build/tumble").stdout


@pytest.mark.parametrize(
    ("configure", "build"),
    [
        ("cmake -S . -B build -G Ninja", "cmake --build build"),
        ("cmake -S . -B build", "cmake --build build"),
        ("meson setup build", "ninja -C build"),
        ("true", "make"),
    ],
    ids=["cmake-ninja", "cmake-make", "meson", "make"],
)
def test_build_system(folder, configure, build):
    require(configure.split()[0], "ninja", "make", "/usr/include/CL/cl.h", "/etc/OpenCL/vendors")
    ignored = shutil.ignore_patterns("build")
    shutil.copytree(ROOT / "examples" / "builds", folder, dirs_exist_ok=True, ignore=ignored)
    call(*configure.split())
    call(*build.split())
    assert call("build/particles").stdout.splitlines() == [
        "particle 0 is at (2, 97.5)",
        "particle 1 is at (0, 100)",
    ]

    def times():
        return {path: os.stat(path).st_mtime_ns for path in folder.glob("build/**/particles*.h")}

    before = times()
    call(*build.split())
    assert len(before) == 2
    assert times() == before

    # The new member moves the others, so the host is right only if both headers are remade.
    header = folder / "kernels" / "body.h"
    text = header.read_text().replace("10.0f", "20.0f")
    header.write_text(text.replace("float3 position;", "int id; float3 position;"))
    call(*build.split())
    assert "particle 0 is at (2, 95)" in call("build/particles").stdout


def test_the_other_keywords_of_the_cmake_function(folder):
    require("cmake", "make")
    (folder / "my headers").mkdir()
    (folder / "my headers" / "t.h").write_text("template <class T> kernel void k(T* x) { *x = N; }")
    (folder / "a.clpp").write_text("#include <t.h>\n")
    (folder / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        find_package(cxx2cl REQUIRED)
        cxx2cl_add_kernels(kernels SOURCES a.clpp NO_VERIFY OUTPUT_DIRECTORY out
          INCLUDE_DIRECTORIES "my headers" DEFINITIONS N=41 OPTIONS --instantiate "test=k<int>")
    """)
    package = call("cxx2cl", "--cmake-dir").stdout.strip()
    call("cmake", "-B", "build", f"-Dcxx2cl_DIR={package}")
    call("cmake", "--build", "build")
    code = (folder / "build" / "out" / "a.cl").read_text()
    assert harness.build(code) == ["test"]
    assert "41" in code


@pytest.mark.parametrize(("config", "value"), [("Debug", 321), ("Release", 21)])
def test_generator_expressions_in_the_cmake_function(folder, config, value):
    require("cmake", "make")
    for name, text in {"one": "#define ONE 1", "two": "#define TWO 20"}.items():
        (folder / f"my {name}").mkdir()
        (folder / f"my {name}" / f"{name}.h").write_text(text)
    (folder / "a.clpp").write_text(
        "#include <one.h>\n#include <two.h>\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
        "kernel void test(global int* out, global uchar* heap) { *out = F(ONE, TWO) + EXTRA; }"
    )
    (folder / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        find_package(cxx2cl REQUIRED)
        add_library(shared INTERFACE)
        target_include_directories(shared INTERFACE "my one" "my two")
        target_compile_definitions(shared INTERFACE "F(a,b)=a+b" UNUSED)
        cxx2cl_add_kernels(kernels SOURCES a.clpp NO_VERIFY LAYOUT OUTPUT_DIRECTORY out
          INCLUDE_DIRECTORIES $<TARGET_PROPERTY:shared,INTERFACE_INCLUDE_DIRECTORIES>
          DEFINITIONS $<$<CONFIG:Debug>:EXTRA=300> -DALSO_UNUSED
                      $<TARGET_PROPERTY:shared,INTERFACE_COMPILE_DEFINITIONS>
          OPTIONS $<$<CONFIG:Debug>:-Werror>)
    """)
    package = call("cxx2cl", "--cmake-dir").stdout.strip()
    call("cmake", "-B", "build", f"-Dcxx2cl_DIR={package}", f"-DCMAKE_BUILD_TYPE={config}")
    call("cmake", "--build", "build")
    assert harness.run_c((folder / "build" / "out" / "a.cl").read_text()) == [value]
