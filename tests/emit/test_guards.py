"""A kernel that the source guards with an extension's macro is guarded in the output."""

import re

import pytest
from harness import build, run_c, stages
from harness.snippets import complaints, needs_clang
from harness.tools import call, cxx2cl, require

TEMPLATE = """
enum class Mode { fast, exact };
template <class T> struct Node { T value; global Node* next; Mode mode; };
struct Count { int n; };
constexpr double kExact[] = {0.5, 0.25};
constexpr int kShared[] = {3, 4};
int shared(int i) { return Count{kShared[i]}.n; }
template <class T>
T weight(int i) { if constexpr (sizeof(T) == 8) return kExact[i]; else return 1; }
template <class T>
kernel void scale(global Node<T>* x) { x->value *= weight<T>(*(int*)x) + shared(0); }
template kernel void scale(global Node<float>*);
"""
DOUBLE = "template kernel void scale(global Node<double>*);"
GUARDS = [
    "#ifdef cl_khr_fp64\n{}\n#endif",
    "#if __opencl_c_fp64\n{}\n#endif",
    "#if defined(cl_khr_fp64) || defined(cl_amd_fp64)\n{}\n#endif",
    "#ifndef cl_khr_fp64\n#warning no double\n#else\n{}\n#endif",
    "#ifdef cl_khr_fp64\n#define WIDE 1\n#else\n#define WIDE 0\n#endif\n#if WIDE\n{}\n#endif",
    "#ifdef cl_khr_fp64\n#define ONLY(x) x\n#else\n#define ONLY(x)\n#endif\nONLY({})",
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{}\n#endif",
]


def without(code, *extensions):
    """The code that a device without these extensions sees, which must build there."""
    switch = "-cl-ext=" + ",".join(f"-{name}" for name in extensions)
    assert complaints(code, "-Xclang", switch) == ""
    command = ["clang-19", "-target", "spir64", "-cl-std=CL1.2", "-Xclang", switch, "-cl-no-stdinc"]
    return call(*command, "-E", "-P", "-xcl", "-", input=code).stdout


def kernels(code):
    return re.findall(r"__kernel void (\w+)", code)


@needs_clang
@pytest.mark.parametrize("guard", GUARDS)
def test_a_device_without_double_gets_the_other_kernels(guard):
    output = stages(TEMPLATE + guard.format(DOUBLE)).output
    assert (output.needs, output.guarded) == ([], {"scale_double": ["cl_khr_fp64"]})
    seen = without(output.code, "cl_khr_fp64")
    assert kernels(seen) == ["scale_float"]
    assert not re.search("double|fp64|kExact", seen)
    assert build(output.code) == ["scale_double", "scale_float"]


@needs_clang
def test_several_extensions():
    source = """
    long helper(long x) { return x + 1; }
    kernel void test(global int* out, global uchar* heap) { out[0] = 1; }
    #ifdef cl_khr_int64_base_atomics
    kernel void count(global long* n) { atom_add(n, helper(1)); }
    #ifdef cl_khr_fp64
    kernel void both(global long* n, double x) { atom_add(n, helper(x)); }
    #endif
    #endif
    #ifdef cl_khr_fp16
    kernel void halve(global half* x) { *x /= 2; }
    #endif"""
    output = stages(source, "-Dcl_khr_fp16").output
    assert output.needs == []
    assert kernels(without(output.code, "cl_khr_fp64", "cl_khr_fp16")) == ["test", "count"]
    seen = without(output.code, "cl_khr_int64_base_atomics")
    assert kernels(seen) == ["test", "halve"]
    assert "helper" not in seen
    assert run_c(output.code) == [1]


@needs_clang
def test_a_library():
    source = """extern "C" float narrow(float x) { return x; }
    #ifdef cl_khr_fp64
    struct Wide { double x; double get() { return x; } };
    extern "C" double wide(double x) { return x; }
    #endif"""
    seen = without(stages(source).output.code, "cl_khr_fp64")
    assert "narrow" in seen
    assert "double" not in seen


@pytest.mark.parametrize(
    "source",
    [
        "#ifdef cl_khr_fp64\nkernel void k(double x) {}\n#else\nkernel void k(float x) {}\n#endif",
        "#ifdef cl_khr_fp64\nkernel void k(double x) {}\n#else\n#error needs double\n#endif",
        "#ifdef cl_khr_fp64\n#define R double\n#else\n#define R float\n#endif\nkernel void k(R) {}",
    ],
)
def test_a_kernel_that_every_device_is_meant_to_have_is_not_guarded(source):
    output = stages(source).output
    assert (output.needs, output.guarded) == (["cl_khr_fp64"], {})


def test_a_switch_that_only_the_user_defines_guards_nothing():
    source = "#ifdef cl_amd_tuned\nkernel void k(int x) {}\n#endif"
    assert build(stages(source, "-Dcl_amd_tuned").output.code) == ["k"]


def test_verification_passes_over_what_the_device_does_not_get():
    require("/etc/OpenCL/vendors/pocl.icd")
    source = """kernel void plain(int x) {}
    #ifdef cl_intel_subgroups
    kernel void shuffled(global int* x) { *x = intel_sub_group_shuffle(*x, 0u); }
    #endif"""
    flags = ["-Dcl_intel_subgroups", "--device", "pocl", "--verify", "-v"]
    said = cxx2cl("-", *flags, input=source).stderr
    assert "built plain on" in said
    assert "left out shuffled there: it needs cl_intel_subgroups" in said
