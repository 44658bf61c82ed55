"""OpenCL 2.0's work-group functions run on 1.2 drivers, and are compared with numpy."""

import math

import harness
import numpy as np
import pytest

OPERATIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
KINDS = ("reduce", "scan_inclusive", "scan_exclusive")
CALLS = [(kind, op) for kind in KINDS for op in OPERATIONS]
TYPES = {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4", "double": "f8"}
INDEX = """
size_t size = get_local_size(0) * get_local_size(1) * get_local_size(2);
size_t i = get_group_id(0) * size + get_local_linear_id();
"""


def identity(op, dtype):
    if op == "add":
        return 0
    if dtype.kind == "f":
        return np.inf if op == "min" else -np.inf
    return np.iinfo(dtype).max if op == "min" else np.iinfo(dtype).min


def expected(kind, op, groups):
    scanned = OPERATIONS[op].accumulate(groups, axis=1, dtype=groups.dtype)
    if kind == "reduce":
        return np.broadcast_to(scanned[:, -1:], groups.shape)
    if kind == "scan_exclusive":
        scanned = np.roll(scanned, 1, axis=1)
        scanned[:, 0] = identity(op, groups.dtype)
    return scanned


def results(name, calls, groups, shape, flags=""):
    """What each call gives each work-item, in two groups of this shape."""
    body = "".join(f"out[{n} * 2 * size + i] = {call};\n" for n, call in enumerate(calls))
    source = f"kernel void k(global {name}* in, global {name}* out) {{ {INDEX} {body} }}"
    out = np.zeros((len(calls), *groups.shape), groups.dtype)
    code = harness.transpile(source, flags)
    return harness.launch(code, "k", (2 * shape[0], *shape[1:]), shape, groups, out)[1]


def check_scans(name, shape, calls):
    dtype = np.dtype(TYPES[name])
    numbers = np.random.default_rng(0).integers(-1000, 1000, (2, math.prod(shape)))
    groups = (numbers << 33 if "long" in name else numbers).astype(dtype)
    got = results(name, [f"work_group_{kind}_{op}(in[i])" for kind, op in calls], groups, shape)
    for call, values in zip(calls, got, strict=True):
        np.testing.assert_array_equal(values, expected(*call, groups), str(call))


@pytest.mark.parametrize("name", TYPES)
def test_every_reduction_and_scan(name):
    check_scans(name, (37,), CALLS)


@pytest.mark.parametrize(
    "shape", [(1,), (2,), (17,), (18,), (256,), (257,), (1024,), (5, 3), (7, 9, 11)], ids=str
)
def test_any_size_and_shape(shape):
    check_scans("int", shape, [(kind, "add") for kind in KINDS])


@pytest.mark.parametrize("flags", ["", "-cl-std=CL2.0"])
def test_broadcasts_and_votes(flags):
    groups = np.arange(48, dtype=np.int32).reshape(2, 24)
    calls = {
        "work_group_broadcast(in[i], 3)": [3, 27],
        "work_group_broadcast(in[i], 1, 2)": [9, 33],
        "work_group_broadcast(in[i], 3, 2, 1)": [23, 47],
        "work_group_broadcast(in[i] / 2.0f, 1) * 4": [2, 50],
        "work_group_all(-in[i])": [0, 1],
        "work_group_any(in[i] == 5 ? -8 : 0)": [1, 0],
    }
    got = results("int", list(calls), groups, (4, 3, 2), flags)
    assert got.tolist() == [[[value] * 24 for value in pair] for pair in calls.values()]


def test_the_global_linear_id():
    code = harness.transpile("""kernel void k(global int* out) {
        out[get_global_linear_id()] = get_global_id(0) + 10 * get_global_id(1);
        work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    }""")
    (out,) = harness.launch(code, "k", (4, 2), (2, 1), np.zeros(8, np.int32))
    assert out.tolist() == [0, 1, 2, 3, 10, 11, 12, 13]


def test_calls_in_loops_and_templates_under_hostile_macros():
    source = """
    #define row 1 +
    #define min(a, b) a
    template <class T> T total(T x) { return work_group_reduce_add(x); }
    kernel void test(global int* out, global uchar* heap) {
        int x = get_local_id(0);
        for (int round = 0; round < 3; ++round) x = total(x) + get_local_id(0);
        out[get_local_id(0)] = work_group_reduce_min(x - 2 * (int)get_local_id(0));
    }"""
    assert harness.run(source, "-Dchunk=0", group=(3,)) == [37, 37, 37]


def test_a_programs_own_definition_wins():
    source = """
    int work_group_reduce_add(int x) { return 100 + x; }
    kernel void test(global int* out, global uchar* heap) {
        out[0] = work_group_reduce_add(1);
        out[1] = work_group_reduce_add(2.0f);
    }"""
    assert harness.run(source) == [101, 2]


def test_the_calls_can_be_left_to_the_driver():
    source = "kernel void k(global int* out) { out[0] = work_group_reduce_add(1); }"
    native = harness.transpile(source, "-DCXX2CL_NATIVE_WORK_GROUP")
    assert "= work_group_reduce_add(1);" in native
    assert "Needs OpenCL C 2.0" in native
    assert "Needs" not in harness.transpile(source)
