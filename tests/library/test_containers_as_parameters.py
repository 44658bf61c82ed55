import numpy as np
import pytest
from harness import errors, launch, run, transpile

KEEP_ODD = """
#include <cxx2cl/append_buffer>
#include <span>
kernel void keep_odd(std::span<const int> values, cxx2cl::append_buffer<int> kept) {
  const size_t i = get_global_id(0);
  if (i < values.size() && values[i] % 2) kept.push_back(values[i]);
}
"""


def keep_odd(capacity, count=0):
    values, kept = np.arange(50, dtype=np.int32), np.zeros(40, np.int32)
    args = values, np.uint64(50), kept, np.array([count], np.uint32), np.uint32(capacity)
    # Which items win a place is up to the driver, so drivers are not compared.
    _, kept, counter = launch(transpile(KEEP_ODD), "keep_odd", (64,), None, *args, on=["Oclgrind"])
    return kept.tolist(), int(counter[0])


def test_the_c_parameters():
    assert (
        "keep_odd(__global const int *values, ulong values_size, __global int *kept, "
        "__global uint *kept_count, uint kept_capacity)"
    ) in " ".join(transpile(KEEP_ODD).split()).replace("( ", "(")


def test_every_item_is_appended_once():
    kept, count = keep_odd(40)
    assert (sorted(kept[:count]), kept[count:]) == (list(range(1, 50, 2)), [0] * 15)


def test_an_overflow_is_counted_and_writes_nothing_more():
    kept, count = keep_odd(10)
    assert (len(set(kept[:10]) - {0}), kept[10:], count) == (10, [0] * 30, 25)


def test_the_counter_does_not_wrap():
    kept, count = keep_odd(10, count=2**31 - 3)
    assert (kept, count) == ([0] * 40, 2**31)


def test_a_buffer_in_local_memory():
    source = """
    #include <cxx2cl/append_buffer>
    struct Hit { int id, score; };
    kernel void test(global int* out, global uchar* heap) {
      local Hit storage[3];
      local uint count;
      if (get_local_id(0) == 0) count = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      cxx2cl::append_buffer<Hit> hits(storage, &count, 3);
      if (!hits.emplace_back(int(get_local_id(0)), 10)) atomic_inc(out);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) != 0) return;
      for (const Hit& hit : hits) out[1] += hit.score;
      out[2] = hits.size() * 10 + hits.capacity();
      out[3] = hits.overflowed() * 10 + hits.empty() + hits[2].score + hits.data()->score;
    }"""
    assert run(source, group=(8,)) == [5, 30, 33, 30]


@pytest.mark.parametrize("header", ["float.h", "limits.h", "math.h", "stddef.h", "stdint.h"])
def test_the_c_headers_work_in_c(header):
    use = {
        "float.h": "FLT_DECIMAL_DIG",
        "limits.h": "LLONG_MAX % 10 + 2",
        "math.h": "sqrtf(81.0f + heap[0]) + 0.5f",
        "stddef.h": "offsetof(struct S, b)",
        "stdint.h": "(uint8_t)(UINT8_MAX + 10)",
    }[header]
    source = f"""#include <{header}>
        struct S {{ char a[9], b; }};
        kernel void test(global int* out, global uchar* heap) {{ out[0] = {use}; }}"""
    assert run(source, "-cl-std=CL1.2") == [9]


def test_std_function_says_what_to_use():
    assert "template parameter" in errors(
        "#include <functional>\nvoid f() { std::function<int()> g; }"
    )


def test_additions_that_the_host_library_lacks():
    source = """
    #include <bit>
    #include <type_traits>
    #include <utility>
    enum class Level : short { high = 9 };
    static_assert(std::is_same_v<std::remove_address_space_t<global const int>, const int>);
    kernel void test(global int* out, global uchar* heap) {
      out[0] = std::byteswap(0x01020304 + out[255]);
      out[1] = std::to_underlying(Level::high);
    }"""
    assert run(source) == [0x04030201, 9]
