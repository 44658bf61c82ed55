"""An array bound that a kept macro can change must never decide a type."""

import harness
import pytest

FLAGS = "--keep-macro TILE=16"
KERNEL = "kernel void test(global int* out, global uchar* heap) {{ int a[TILE]; {} }}"


@pytest.mark.parametrize(
    ("declarations", "statements"),
    [
        ("int f(int (&)[16]) { return 1; } int f(int*) { return 2; }", "out[0] = f(a);"),
        ("", "int (*p)[16] = &a;"),
        ("template <int N> int f(int (&)[N]) { return N; }", "out[0] = f(a);"),
        ("template <class T> struct Box {};", "Box<decltype(a)> box;"),
        ("template <int N> int f() { return N; }", "out[0] = f<TILE>();"),
        ("struct S { int a __attribute__((aligned(TILE))); };", ""),
    ],
)
def test_refused(declarations, statements):
    report = harness.errors(declarations + KERNEL.format(statements), FLAGS)
    assert "the kept macro 'TILE' cannot decide" in report
    assert report.count("error:") == 1


def test_a_constant_table_and_sizeof_follow_the_macro():
    table = "constant int table[TILE + 1] = {4, 5};"
    body = "out[0] = sizeof(a); out[1] = table[heap[0] + 1] + table[TILE];"
    code = harness.transpile(table + KERNEL.format(body), FLAGS)
    assert harness.run_c("#define TILE 3\n" + code) == [12, 5]


def test_the_alignment_of_a_variable_follows_the_macro():
    table = "constant char table[3] __attribute__((aligned(TILE * 2))) = {1, 2, 3};"
    body = """local char tile[5] __attribute__((aligned(TILE))); alignas(TILE) char own[3] = {};
        out[0] = 1 + (ulong)tile % TILE + (ulong)own % TILE + table[heap[0]];"""
    code = harness.transpile(table + KERNEL.format(body), FLAGS)
    assert code.count("aligned(TILE)") == 2
    assert "aligned(TILE * 2)" in code
    assert harness.run_c("#define TILE 64\n" + code) == [2]
