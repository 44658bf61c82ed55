"""Numbers that the host gives, used as addresses."""

import harness


def test_a_kernel_argument_cast_to_a_pointer_is_global():
    source = "void set(int* p) { *p = 1; } kernel void k(ulong address) { set((int*)address); }"
    assert "_g_set((__global int *)address)" in harness.transpile(source)


def test_an_offset_from_the_host_leaves_a_local_address_local():
    source = """kernel void test(global int* out, global uchar* heap) {
        local int tile[2];
        tile[1] = 7;
        out[0] = *(int*)((ulong)(tile + 1) + *(global ulong*)heap);
    }"""
    assert harness.run(source) == [7]
