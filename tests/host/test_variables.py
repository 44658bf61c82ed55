"""A program's variables, as Python and C hosts see them."""

import json

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from harness import tools

import cxx2cl
from cxx2cl.host import api

SOURCE = """
struct Body { float2 at; short age; };
int tickets = 100, step = 2, scale = 1;
namespace stats { long weights[3] = {1, 2, 3}; Body last = {{1, 2}, 3}; }
int* current = &tickets;
const int twice = tickets * 2;
kernel void take(int* out) {
    static int first = out[0];
    out[get_global_id(0)] = atomic_add(current, step * scale) + first * 0 + twice * 0;
    if (get_global_id(0) == 0) stats::weights[1] += ++stats::last.age, current = &tickets;
}
kernel void plain(int* out) { out[0] = step; }
"""


@pytest.fixture(scope="module")
def context():
    return cl.create_some_context(interactive=False, answers=["oclgrind"])


def test_read_and_write_by_name_on_two_queues_and_from_the_cache(context, folder, monkeypatch):
    monkeypatch.setenv("CXX2CL_NO_CACHE", "0")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    other = cxx2cl.build(context, SOURCE, "--writable scale")
    monkeypatch.setattr(api, "translate", None)
    program = cxx2cl.build(context, SOURCE, "--writable scale")
    variables = program.variables
    assert [kernel.function_name for kernel in program.all_kernels()] == ["take", "plain"]

    variables["scale"], variables["weights"] = 3, [10, 20, 30]
    variables["stats::last"] = {"at": (5, 6), "age": 7}
    for queue in (cl.CommandQueue(context), cl.CommandQueue(context)):
        program.take(queue, (4,), None, cla.zeros(queue, 4, np.int32))
    assert (variables["tickets"], other.variables["tickets"]) == (148, 100)
    assert variables["weights"].tolist() == [10, 37, 30]
    assert (variables["last"]["age"], variables["last"]["at"]["y"]) == (9, 6)
    assert (variables["step"], variables["twice"]) == (2, 200)
    variables.reset()
    assert (variables["tickets"], variables["scale"]) == (100, 1)

    for name, why in [
        ("step", "became a constant.* --writable 'step'"),
        ("twice", "is const"),
        ("current", "holds a pointer"),
        ("take::first", "first reaches it"),
        ("weights", r"is long ?\[3\], but"),
    ]:
        with pytest.raises(TypeError, match=why):
            variables[name] = 1
    with pytest.raises(KeyError, match="they use tickets"):
        variables["ticket"]
    with pytest.raises(ValueError, match="read-only"):
        variables["weights"][0] = 5

    # A buffer that points into itself must stay where it is.
    moved = variables.array.copy()
    kernel, out = cl.Kernel(program, "take"), cla.zeros(queue, 1, np.int32)
    moved.finish()
    kernel(queue, (1,), None, out.data, moved.data)
    assert out.get().tolist() == [0]


def test_an_initialiser_that_fails_raises(context):
    source = "#include <cassert>\nint n, m = (assert(n), 1); kernel void k() { n += m; }"
    with pytest.raises(cxx2cl.KernelError, match=":2: assertion failed: n"):
        cxx2cl.build(context, source)


def test_variables_that_the_driver_keeps(context):
    source = "int n; int m = ++n; kernel void k(int* out) { out[0] = ++n * 10 + m; }"
    program, queue = cxx2cl.build(context, source, "--globals=driver"), cl.CommandQueue(context)
    out = cla.zeros(queue, 1, np.int32)
    program.k(queue, (1,), None, out)
    assert out.get().tolist() == [21]
    with pytest.raises(LookupError, match="--globals=buffer"):
        program.variables["n"]


def test_layout_gives_a_c_host_the_size_and_the_offsets(folder):
    (folder / "shop.clpp").write_text(SOURCE)
    described = json.loads(tools.cxx2cl("layout", "shop.clpp", "--format", "json").stdout)
    described = described["globals"]
    weights = next(v for v in described["variables"] if v["name"] == "stats::weights")
    assert weights["kernels"] == ["take"]
    assert f"a buffer of {described['size']} bytes" in cxx2cl.transpile(SOURCE).code
    header = tools.cxx2cl("layout", "shop.clpp").stdout
    assert "Run the kernel cxx2cl_init_globals" in header
    checks = f"""
        static_assert(sizeof(cxx2cl_globals_of_shop) == {described["size"]}, "");
        static_assert(offsetof(cxx2cl_globals_of_shop, stats_weights) == {weights["offset"]}, "");
    """
    tools.call("gcc", "-std=c11", "-fsyntax-only", "-xc", "-", input=header + checks)
