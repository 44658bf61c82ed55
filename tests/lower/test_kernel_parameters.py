"""Kernels take what a host can set, in the host's layout."""

import harness
import numpy as np


def launch(source, *args):
    code = harness.transpile(source)
    return harness.launch(code, "f", (1,), (1,), np.zeros(8, np.int32), *args)[0].tolist(), code


def by_value(fields, values):
    return np.array([values], np.dtype(fields, align=True))[0]


def test_bool_size_t_and_unwritten_spaces():
    source = """kernel void f(int* out, bool flag, size_t n, const int& one, int** table) {
      out[0] = flag + n + one + (table != nullptr);
      flag = !flag;
      out[1] = flag;
    }"""
    args = np.uint8(2), np.uint64(40), np.array([100], np.int32), np.zeros(1, np.uint64)
    values, code = launch(source, *args)
    assert values[:2] == [142, 0]
    assert "uchar flag, ulong n," in code


def test_a_class_keeps_the_layout_of_the_host():
    source = """
    struct Range { bool open[2]; int* data; };
    struct Iterator : Range {
      Iterator() : index(-1) {}
      ~Iterator() { index = -2; }
      int index;
      union { bool tiny; int wide; };
    };
    kernel void f(global int* out, Iterator it) {
      it.data = out;
      it.data[it.index] = it.open[0] * 10 + it.open[1] + it.wide;
    }"""
    fields = [("a", "u1"), ("b", "u1"), ("data", "u8"), ("index", "i4"), ("wide", "i4")]
    values, code = launch(source, by_value(fields, (1, 0, 0xDEAD, 2, 1000)))
    assert values[:3] == [0, 0, 1010]
    assert "uchar open[2]; ulong data; } Range_argument;" in " ".join(code.split())


def test_a_member_in_the_tail_of_a_base_arrives():
    source = """
    struct View { View() {} int* data; int size; };
    struct Strided : View { int stride; };
    kernel void f(global int* out, Strided s) { s.data = out; s.data[s.stride] = s.size; }"""
    values, _ = launch(source, by_value([("p", "u8"), ("n", "i4"), ("s", "i4")], (9, 7, 3)))
    assert values[:4] == [0, 0, 0, 7]


def test_an_unpacked_class_is_one_parameter_for_each_field():
    source = """
    struct Tag {};
    struct [[cxx2cl::unpack]] Slice { const float* data_; Tag tag_; ulong size_; bool reversed; };
    kernel void f(global int* out, Slice xs) { out[0] = xs.data_[xs.reversed ? xs.size_ - 1 : 0]; }
    """
    values, code = launch(source, np.array([1, 2, 3], np.float32), np.uint64(3), np.uint8(1))
    assert values[0] == 3
    assert "float *xs, ulong xs_size, uchar xs_reversed)" in " ".join(code.split())
