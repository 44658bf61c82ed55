"""NDEBUG, one source's own options, and the host's header, through the CMake package."""

import harness
import pytest
from harness.tools import ROOT, call, require

KERNEL = """#include <cxx2cl/host>
kernel void test(global int* out, global uchar* heap) {
  out[0] = N;
#ifdef NDEBUG
  out[1] = 1;
#endif
}"""


def configure(folder, languages, text, *flags):
    require("cmake", "ninja")
    start = f"cmake_minimum_required(VERSION 3.20)\nproject(p {languages})\n"
    (folder / "CMakeLists.txt").write_text(f"{start}find_package(cxx2cl REQUIRED)\n{text}")
    call("cmake", "-B", "build", f"-Dcxx2cl_DIR={ROOT}/cxx2cl/cmake", *flags)


def values(path):
    return harness.run_c(path.read_text(), on=["Oclgrind"])


def test_each_configuration_and_source_has_its_own_flags(folder):
    (folder / "my headers").mkdir()
    (folder / "my headers" / "n.h").write_text("#undef N\n#define N (OWN + 20)\n")
    (folder / "a.clpp").write_text(KERNEL)
    (folder / "b c.clpp").write_text("#include <n.h>\n" + KERNEL)
    text = """
        cxx2cl_add_kernels(k SOURCES a.clpp "b c.clpp" NO_VERIFY DEFINITIONS N=5)
        set_source_files_properties("b c.clpp" PROPERTIES
          COMPILE_DEFINITIONS "OWN=$<IF:$<CONFIG:Debug>,1,2>;UNUSED" COMPILE_OPTIONS -UNDEBUG
          INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/my headers")"""
    configure(folder, "NONE", text, "-GNinja Multi-Config")
    for config in ("Debug", "RelWithDebInfo"):
        call("cmake", "--build", "build", "--config", config)
    made = folder / "build" / "k.kernels"
    assert {str(path.relative_to(made)): values(path) for path in made.glob("*/*.cl")} == {
        "Debug/a.cl": [5],
        "Debug/b c.cl": [21],
        "RelWithDebInfo/a.cl": [5, 1],
        "RelWithDebInfo/b c.cl": [22],
    }


@pytest.mark.parametrize(("flags", "expected"), [("-O1 -DNDEBUG", [5, 1]), ("-O1", [5])])
def test_kernels_follow_the_flags_of_the_hosts_cxx(folder, flags, expected):
    (folder / "a.clpp").write_text(KERNEL)
    (folder / "main.cpp").write_text("#include <cxx2cl/host>\nint main() { return int2(3, 4).y; }")
    text = """
        add_executable(main EXCLUDE_FROM_ALL main.cpp)
        target_link_libraries(main PRIVATE cxx2cl::host)
        cxx2cl_add_kernels(k SOURCES a.clpp NO_VERIFY DEFINITIONS N=5 INCLUDE_DIRECTORIES
          $<TARGET_PROPERTY:cxx2cl::host,INTERFACE_INCLUDE_DIRECTORIES>)"""
    release = "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_CXX_FLAGS_RELEASE={flags}"
    configure(folder, "CXX", text, "-GNinja", *release)
    call("cmake", "--build", "build")
    assert values(folder / "build" / "k.kernels" / "a.cl") == expected
    if "NDEBUG" in flags:
        call("cmake", "--build", "build", "--target", "main")
        call("build/main", status=4)
