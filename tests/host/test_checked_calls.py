"""The kernels of `build` convert and check their arguments."""

import collections
import ctypes
import dataclasses
import enum
import struct

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from pyopencl import cltypes

import cxx2cl

SOURCE = """
#include <array>
#include <complex>
#include <optional>
#include <span>
#include <tuple>
#include <cxx2cl/append_buffer>

enum class Mode : short { off, on };
struct Base { float3 position; };
struct Particle : Base { bool alive; int tags[2]; };
struct Point { float x, y; };
struct Flags { uint low : 3; int high : 7; };
union Word { int whole; float real; };
struct Twice { int operator()(int x) const { return 2 * x; } };
struct [[cxx2cl::unpack]] Rows { std::span<const float> items; Twice twice; int width; };

kernel void scale(std::span<float> xs, float f) { for (float& x : xs) x *= f; }
kernel void copy(const float* in, float* out) { out[0] = in[0]; }
kernel void numbers(double* out, bool b, char c, ushort u, size_t n, Mode m, double d) {
    out[0] = b; out[1] = c; out[2] = u; out[3] = n; out[4] = int(m); out[5] = d;
}
kernel void vector(float* out, float3 v) { out[0] = v.x + 10 * v.y + 100 * v.z; }
kernel void particle(float* out, Particle p) { out[0] = p.position.z + p.alive + p.tags[1]; }
kernel void odd(float* out, Flags f, Word w, Twice t, std::array<int, 2> a, std::complex<float> z) {
    out[0] = f.low; out[1] = f.high; out[2] = w.real; out[3] = t(a[1]); out[4] = z.imag();
}
kernel void library(float* out, std::tuple<int, int, float> t, std::optional<Point> p) {
    out[0] = std::get<0>(t) + 10 * std::get<1>(t) + std::get<2>(t) + (p ? p->y : -100);
}
kernel void points(float* out, std::span<const Point> ps) { out[0] = ps.size() + ps.back().y; }
kernel void vectors(float* out, std::span<const float3> vs) { out[0] = vs.size() + vs.back().z; }
kernel void pair(std::span<float, 2> two, float& sum) { sum = two[0] + two[1]; }
kernel void rows(float* out, Rows r, float f) { out[0] = r.items.size() + r.twice(r.width) + f; }
kernel void scratch(float* out, local float2* a, std::span<local float> b) {
    a[3] = 1; b.back() = 2; out[0] = b.size() + a[3].y + b.back();
}
kernel void keep(std::span<const float> xs, cxx2cl::append_buffer<float> found) {
    for (float x : xs) if (x > 1) found.push_back(x);
}
kernel void untyped(void* bytes, float* maybe) { *(float*)bytes = maybe ? 1 : 2; }
kernel void image(read_only image2d_t picture, sampler_t sampler) {}
kernel void code(float* out) { out[0] = 7; }
"""


class Mode(enum.IntEnum):
    ON = 1


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False, answers=["oclgrind"]))


@pytest.fixture(scope="module")
def program(queue):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX2CL_NO_CACHE", "1")
        return cxx2cl.build(queue.context, SOURCE)


@pytest.fixture
def call(queue, program):
    return lambda name, *args, **settings: program.kernel(name)(
        queue, (1,), None, *args, **settings
    )


@pytest.fixture
def put(queue):
    return lambda values, dtype=np.float32: cla.to_device(queue, np.array(values, dtype))


@pytest.fixture
def result(call, put):
    """What a kernel stores through its first parameter."""

    def run(name, *args, count=1, dtype=np.float32):
        out = put([0] * count, dtype)
        call(name, out, *args)
        return out.get().tolist() if count > 1 else out.get()[0]

    return run


def test_it_is_still_pyopencls_program(queue, program, put):
    assert isinstance(program, cl.Program)
    assert isinstance(program.scale, cl.Kernel)
    assert program.code == cxx2cl.transpile(SOURCE).code
    assert {k.function_name for k in program.all_kernels()} == {*program.kernel_names.split(";")}
    assert not hasattr(program, "missing")
    xs, first, second = put([1, 2]), program.scale, program.scale
    cl.Kernel(program, "scale")(queue, (1,), None, *cxx2cl.span(xs), np.float32(2))
    first.set_scalar_arg_dtypes([None, np.uint64, np.float32])
    first.set_args(xs, 3)
    second.set_args(xs, 100)
    cl.enqueue_nd_range_kernel(queue, first, (1,), None)
    assert xs.get().tolist() == [6, 12]


def test_every_form_of_a_span(call, put):
    xs = put([1, 2, 3, 4])
    for args in ([xs], cxx2cl.span(xs), (xs.data, 4), (xs, np.int32(3)), [xs[:2]], [xs[:0]]):
        call("scale", *args, 2.0)
    assert xs.get().tolist() == [32, 64, 48, 32]
    grid = put([[1, 2], [3, 4]])
    call("scale", *cxx2cl.span(grid.T), np.int32(2))
    assert grid.get().tolist() == [[2, 4], [6, 8]]


def test_numbers_are_converted(result):
    args = np.True_, -3, np.int64(65535), 2**40, Mode.ON, np.float32(0.5)
    assert result("numbers", *args, count=6, dtype=float) == [1, -3, 65535, 2**40, 1, 0.5]
    args = 2, np.array(5, np.int8), ctypes.c_uint16(9), struct.pack("Q", 6), True, 3
    assert result("numbers", *args, count=6, dtype=float) == [1, 5, 9, 6, 1, 3]


def test_vectors_and_structs_by_value(program, result):
    for v in (cltypes.make_float3(1, 2, 3), (1, 2, 3.0), np.arange(1, 4)):
        assert result("vector", v) == 321
    p = np.zeros(1, program.dtype("Particle"))
    p["position"]["z"], p["alive"], p["tags"] = 0.5, True, [7, 20]
    named = {"alive": True, "tags": [7, 20], "position": (0, 0, 0.5)}
    for given in (p, p[0], p[0], p.tobytes(), p.view(np.uint8), named, ([0, 0, 0.5], 1, (7, 20))):
        assert result("particle", given) == 21.5
    args = (5, -64), {"real": 1.5}, (), [3, 4], 1 + 2j
    assert result("odd", *args, count=5) == [5, -64, 1.5, 8, 2]


def test_values_that_know_their_types_are_not_taken_as_bytes(queue, call, put, result):
    args = 0, 0, 0, 0, enum.Enum("Plain", ["ON"]).ON, ctypes.c_int64(2)
    assert result("numbers", *args, count=6, dtype=float)[4:] == [1, 2]
    assert result("vector", (ctypes.c_int * 3)(1, 2, 3)) == 321
    assert result("library", (0, 0, 0), collections.namedtuple("P", "y x")(7, 1)) == 7
    for z in (np.complex128(2j), 5):
        assert result("odd", (0, 0), {"real": 0}, (), [0, 0], z, count=5)[4] == z.imag

    def point(scalar):
        return type("P", (ctypes.Structure,), {"_fields_": [("x", scalar), ("y", scalar)]})(1, 7)

    assert result("library", (0, 0, 0), point(ctypes.c_float)) == 7
    with pytest.raises(TypeError, match="lacks 'x', of type float"):
        result("library", (0, 0, 0), point(ctypes.c_int))
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    solid = cl.create_image(queue.context, cl.mem_flags.READ_ONLY, form, shape=(2, 2, 2))
    with pytest.raises(TypeError, match="image2d_t, but it is given an image3d_t"):
        call("image", solid, None)


def test_the_librarys_classes_by_value(program, result):
    point = dataclasses.make_dataclass("Point", ["y", "x"])(300, 0)
    spelled = np.zeros((), program.dtype("std::optional<Point>"))
    spelled["value"]["y"], spelled["has_value"] = 300, True
    for given in (point, (0, 300), {"value": point, "has_value": True}, spelled):
        assert result("library", (1, 2, 0.5), given) == 321.5
    assert result("library", {"f0": 1, "f1": 2, "f2": 0}, None) == -79


def test_arrays_of_structs_and_vectors(program, put, result):
    rows = [(1, 2), (3, 0.5)]
    for dtype in (program.dtype("Point"), [("a", "f4"), ("b", "f4")], np.float32):
        assert result("points", put(rows, dtype)) == 2.5
    assert result("vectors", put([[0, 0, 0.5, 0]] * 3)) == 3.5
    assert result("vectors", put([(0, 0, 0.5, 0)] * 3, cltypes.float3)) == 3.5


def test_other_kinds_of_parameter(queue, call, put, result):
    xs, total = put([1, 2]), put(0)
    call("pair", xs, total)
    assert total.get() == 3
    for args in ([(xs, 5)], [{"width": 5, "items": xs}], [xs, 5], [*cxx2cl.span(xs), 5]):
        assert result("rows", *args, 0.5) == 12.5
    assert result("scratch", cxx2cl.LocalArray(4), cxx2cl.LocalArray(5)) == 8
    assert result("scratch", cl.LocalMemory(32), cl.LocalMemory(20)) == 8
    assert result("scratch", cl.LocalMemory(32), cl.LocalMemory(20), 3) == 6
    assert result("untyped", None) == 2
    assert result("code") == 7
    found = cxx2cl.AppendBuffer(queue, np.float32, 8)
    call("keep", xs, found)
    call("keep", xs, *found.args)
    call("keep", *cxx2cl.span(xs), found)
    assert found.get().tolist() == [2, 2, 2]


def test_wrong_arguments_are_refused(queue, program, call, put):
    xs, doubles = put([1, 2, 3, 4]), put([1, 2], np.float64)
    swapped = put([(1, 2)], [("y", "f4"), ("x", "f4")])
    ints = put([(1, 2)], [("x", "f4"), ("y", "i4")])
    unpadded = np.zeros((), [("position", "f4", 3), ("alive", "?"), ("tags", "i4", 2)])
    room, wrong_room = cxx2cl.LocalArray(4), cxx2cl.AppendBuffer(queue, np.int32, 1)
    odd = (), (1, 2), 0j
    for kind, words, *args in [
        (TypeError, "'xs' is std::span<float>, .* float64, not float32", "scale", doubles, 1),
        (TypeError, "holds float64", "scale", *cxx2cl.span(doubles), 1),
        (TypeError, "holds >f4", "scale", put([1], ">f4"), 1),
        (TypeError, "to_device", "scale", xs.get(), 1),
        (TypeError, "with no size", "scale", xs.data, 1),
        (ValueError, "as 5, and the memory holds 4", "scale", xs.data, 5, 1),
        (ValueError, "starts 4 bytes", "scale", xs[1:], 1),
        (ValueError, "gaps", "scale", xs[::2], 1),
        (ValueError, "Fortran", "scale", xs.reshape(2, 2).T, 1),
        (TypeError, "'f' is float, but .* str", "scale", xs, "2"),
        (TypeError, "'f' is float, but .* complex64", "scale", xs, np.complex64(1)),
        (TypeError, "'f' is float, but .* device array", "scale", xs, xs),
        (OverflowError, "range of float", "scale", xs, 1e300),
        (TypeError, "none for 'f'", "scale", xs),
        (TypeError, "2 too many", "scale", xs, 1, 2, 3),
        (TypeError, "'in' is .*float\\*, but .* int64", "copy", np.int64(1), xs),
        (TypeError, "'c' is char, but .* 1.5", "numbers", doubles, 0, 1.5, 0, 0, 0, 0),
        (OverflowError, "'u' .* -1 is outside", "numbers", doubles, 0, 0, -1, 0, 0, 0),
        (TypeError, "float3, but .* int4", "vector", xs, cltypes.make_int4(1, 2, 3, 4)),
        (TypeError, "2 values, not 3", "vector", xs, (1, 2)),
        (TypeError, "21 bytes, not 32", "particle", xs, unpadded),
        (TypeError, "no 'position'", "particle", xs, {"alive": True}),
        (TypeError, "no member 'live'", "particle", xs, {"live": True}),
        (OverflowError, "'low', 8 does not fit", "odd", xs, (8, 0), {"real": 1}, *odd),
        (TypeError, "members overlap", "odd", xs, (0, 0), (1, 1), *odd),
        (TypeError, "'x' is at byte 4, not 0", "points", xs, swapped),
        (TypeError, "lacks 'y', of type float", "points", xs, ints),
        (TypeError, "float32, not float3", "vectors", xs, put([[1, 2, 3]] * 4)),
        (ValueError, "given 4 elements", "pair", xs, xs),
        (ValueError, "'sum' .* no room", "pair", xs[:2], None),
        (TypeError, "'r.width' is int", "rows", xs, (xs, 1.5), 0),
        (TypeError, "LocalArray", "scratch", xs, xs, room),
        (ValueError, "12 bytes", "scratch", xs, cl.LocalMemory(12), room),
        (ValueError, "the device has", "scratch", xs, cxx2cl.LocalArray(2**30), room),
        (TypeError, "not a device array", "copy", cl.LocalMemory(4), xs),
        (TypeError, "AppendBuffer holds int32", "keep", xs, wrong_room),
        (TypeError, "AppendBuffer holds int32", "keep", xs, *wrong_room.args),
        (TypeError, "not a pyopencl.Image", "image", xs.data, None),
    ]:
        with pytest.raises(kind, match=words):
            call(*args)
    assert xs.get().tolist() == [1, 2, 3, 4]


def test_a_launch_waits_for_arrays_and_marks_those_that_it_writes(queue, program, call, put):
    source, target = put([1]), put([0])
    other = cl.CommandQueue(queue.context)
    scaled = program.scale(other, (1,), None, source, 5)
    copied = call("copy", source, target, wait_for=[cl.enqueue_marker(queue)])
    assert (source.events[-1], target.events[-1]) == (scaled, copied)
    assert target.get(queue=other)[0] == 5
