"""A pointer inside a by-value kernel parameter must be set before it is used."""

import harness
import numpy as np
import pytest

BEFORE = """#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <optional>
#include <span>
template <class D> struct Base { void adopt(int* p) { static_cast<D*>(this)->data = p; } };
struct It : Base<It> {
  int index;
  int* data;
  void init(int* p) { data = p; }
  int& operator[](int i) const { return data[index + i]; }
  It operator+(int n) const { It next = *this; next.index += n; return next; }
};
struct Two { It a, b; int* many[3]; };
struct Copied { int* p; Copied(const It& it) : p(it.data) {} };
It started(It it, int* p) { it.init(p); return it; }
"""


def kernel(body, parameter="It it"):
    return f"{BEFORE}kernel void f(global int* out, {parameter}, int n) {{\n{body}\n}}"


@pytest.mark.parametrize(
    "body",
    [
        "it[0] = 1;",
        "out[0] = it.data != nullptr;",
        "out[0] = (long)it.data;",
        "++it.data;",
        "(it + 1)[0] = 1;",
        "*(it + 1).data = 1;",
        "It copy = it; it.init(out); copy[0] = 1;",
        "It copy = it; copy.init(out); it[0] = 1;",
        "started(it, out); it[0] = 1;",
        "*Copied(it).p = 1;",
        "if (n) it.init(out); it[0] = 1;",
        "n && (it.init(out), true); it[0] = 1;",
        "for (int i = 0; i < n; ++i) { it[i] = 1; it.init(out); }",
        "while (n--) it.init(out); it[0] = 1;",
        "switch (n) { case 1: it.init(out); } it[0] = 1;",
        "if (n) goto use; it.init(out); use: it[0] = 1;",
        "[&] { it[0] = 1; }();",
        "[=] { it[0] = 1; }();",
        "It other{{}, 0, out}; std::swap(it, other); other[0] = 1;",
        "std::array<It, 2> both; both[0] = it; both[n][0] = 1;",
        "std::optional<It> held = it; (*held)[0] = 1;",
        "*(It*)out = it;",
        "It* p = &it; p->index = 0; (*p)[0] = 1;",
    ],
)
def test_a_use_before_it_is_set(body):
    assert "[[cxx2cl::unpack]]" in harness.errors(kernel(body))


@pytest.mark.parametrize(
    ("parameter", "body"),
    [
        ("Two it", "it.a.init(out); it.b[0] = 1;"),
        ("Two it", "it.many[0] = it.many[1] = out; *it.many[2] = 1;"),
        ("std::array<std::span<int>, 2> it", "for (int& x : it[n]) x = 1;"),
        ("std::optional<std::span<int>> it", "if (it) (*it)[0] = 1;"),
        ("struct R it", "it.r = 1;"),
        ("struct U it", "it.inner[0] = 1;"),
    ],
)
def test_in_other_shapes(parameter, body):
    types = "struct R { int& r; }; struct [[cxx2cl::unpack]] U { int* p; It inner; };"
    source = kernel(body, parameter).replace("kernel void", f"{types} kernel void")
    assert "[[cxx2cl::unpack]]" in harness.errors(source)


def test_the_error_is_in_the_users_code():
    source = kernel("std::fill_n(it.data, 3, 0);")
    assert f"test.clpp:{source.count(chr(10))}:" in harness.errors(source).splitlines()[0]


@pytest.mark.parametrize(
    "body",
    [
        "it.init(out); it[0] = 1;",
        "it.adopt(out); it[0] = 1;",
        "if (n > 9) return; it.init(out); it[0] = 1;",
        "if (n) it.init(out); else assert(false); it[0] = 1;",
        "if (n) it.init(out); else it.data = out + 1; it[0] = 1;",
        "it.data = nullptr; if (n) it.init(out); if (n) it[0] = 1;",
        "do it.init(out); while (--n); it[0] = 1;",
        "while (true) { it.init(out); if (n) break; } it[0] = 1;",
        "switch (n) { case 7: return; default: it.init(out); } it[0] = 1;",
        "It copy = it + 0; copy.init(out); copy[0] = 1;",
        "started(it, out)[0] = 1;",
        "it = started(it, out); it[0] = 1;",
        "[&] { it.init(out); }(); it[0] = 1;",
        "It other{{}, 2, out}; std::swap(it, other); it[0] = 1;",
        "memcpy(&it.data, &out, sizeof out); it[0] = 1;",
        "out[it.index] = 1;",
    ],
)
def test_a_use_after_it_is_set(body):
    it = np.array([(2, 0xDEAD)], np.dtype([("index", "i4"), ("data", "u8")], align=True))[0]
    code = harness.transpile(kernel(body))
    (out,) = harness.launch(code, "f", (1,), (1,), np.zeros(4, np.int32), it, np.int32(1))
    assert out.tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize(
    "loop", ["for (int i = 0; i < n; ++i) it.many[i] = out;", "for (int*& p : it.many) p = out;"]
)
def test_a_loop_sets_an_array(loop):
    code = harness.transpile(kernel(f"{loop} *it.many[2] = 1;", "Two it"))
    args = np.zeros(1, np.int32), np.zeros(1, "V56")[0], np.int32(3)
    assert harness.launch(code, "f", (1,), (1,), *args)[0].tolist() == [1]


def test_an_unpacked_class_arrives_with_its_span():
    source = """#include <span>
    struct [[cxx2cl::unpack]] Image { std::span<int> pixels; int width; };
    kernel void f(Image image) { image.pixels.back() = image.width; }"""
    args = np.zeros(2, np.int32), np.uint64(2), np.int32(7)
    assert harness.launch(harness.transpile(source), "f", (1,), (1,), *args)[0].tolist() == [0, 7]
