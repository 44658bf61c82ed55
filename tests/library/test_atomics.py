"""<atomic> under contention, its fences, its refusals, and each driver's own add."""

import subprocess

import harness
import numpy as np
import pytest
from harness.named_drivers import CLANG_TARGETS
from harness.snippets import needs_clang, program

CONTENDED = """
#include <atomic>
kernel void k(global float* sums, global double* wide, global long* ends, global int* slots,
              global float* tiny) {
  local float mine[2];
  const int id = get_global_id(0), me = get_local_id(0);
  if (me < 2) mine[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  std::atomic_ref(id % 3 ? mine[id % 2] : sums[id % 2]) += id;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me < 2) std::atomic_ref(sums[me]).fetch_add(mine[me], std::memory_order_relaxed);
  std::atomic_ref(sums[2]).fetch_min(id - 7.5f);
  std::atomic_ref(sums[3]) += NAN;
  std::atomic_ref(wide[0]) -= 0.25;
  std::atomic_ref(wide[1]).fetch_max(id / 2.0);
  std::atomic_ref(ends[0]).fetch_min(-(long(id) << 33));
  std::atomic_ref(ends[1]).fetch_max(id - 200);
  slots[1 + std::atomic_ref(slots[0])++] += 1;
  std::atomic_ref(tiny[0]) += id % 2 ? 0.0f : tiny[1];
}"""


def test_no_update_is_lost():
    n, denormal = 256, np.float32(2.0**-140)
    arrays = np.zeros(4, "f"), np.zeros(2), np.zeros(2, "q"), np.zeros(n + 1, "i")
    code = harness.transpile(CONTENDED)
    sums, wide, ends, slots, tiny = harness.launch(
        code, "k", (n,), (32,), *arrays, np.array([0, denormal], "f")
    )
    ids = np.arange(n)
    np.testing.assert_array_equal(sums, [ids[::2].sum(), ids[1::2].sum(), -7.5, np.nan])
    assert wide.tolist() == [-n / 4, (n - 1) / 2]
    assert ends.tolist() == [-((n - 1) << 33), n - 201]
    assert slots.tolist() == [n] + [1] * n
    assert tiny[0] == denormal * (n // 2)


def fences(code):
    return code.count("CXX2CL_FENCE;")


def atomics(body, before=""):
    start = "std::atomic_ref a(out[0]), b(out[1]); std::atomic_ref f(*(global float*)heap);"
    return program(start + body, "#include <atomic>\n" + before)


@pytest.mark.parametrize(
    ("body", "fenced"),
    [
        ("a += 1; b--; (void)f.fetch_sub(1); for (int i = 0; i < 2; ++i, ++a) {}", 0),
        ("a |= 1; f += 1;", 0),
        ("constexpr auto r = std::memory_order_relaxed; out[a.fetch_add(1, r)] = b.load(r);", 0),
        ("out[a++] = 1;", 1),
        ("a = 1; b = 2;", 2),
        ("a |= 1; b &= 2;", 2),
        ("a += 1; out[2] = b.load(std::memory_order_relaxed);", 1),
        ("out[2] = a.load(std::memory_order(heap[9]));", 1),
    ],
)
def test_fences_stand_where_an_order_can_be_seen(body, fenced):
    assert fences(harness.transpile(atomics(body))) == 2 * fenced


def test_a_kernel_does_not_pay_for_the_fences_of_another():
    other = "kernel void other(global int* n) { n[std::atomic_ref(*n) += 1] = 1; }"
    assert fences(harness.transpile(atomics("a += 1;", other))) == 2


def test_a_library_cannot_know_what_its_callers_see():
    source = '#include <atomic>\nextern "C" void bump(global int* n) { ++std::atomic_ref(*n); }'
    assert fences(harness.transpile(source)) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a.store(1, std::memory_order_release);", "test.clpp:4:.* no memory_order_release"),
        ("std::atomic_thread_fence(std::memory_order::acquire);", "no memory_order_acquire"),
        ("a.wait(0);", "cannot wait for another"),
        ("std::atomic_ref(*heap) += 1;", "32 or 64 bits"),
        ("f |= 1;", "needs an integer"),
        ("const int& c = *out; std::atomic_ref r(c);", "remove the const"),
        ("int mine = 0; ++std::atomic_ref(mine);", "__private memory"),
    ],
)
def test_refusals(body, message):
    with pytest.raises(harness.Failure, match=message):
        harness.transpile(atomics(body))


def test_what_no_kernel_reaches_may_use_any_atomic():
    library = """
    struct Node { Node* next; };
    struct Pool {
      std::atomic<Node*> head{nullptr};
      std::atomic_bool open{true};
      std::atomic_flag lock = ATOMIC_FLAG_INIT;
      std::atomic<size_t> uses{0};
      size_t count() const { return uses.load(std::memory_order_acquire); }
    };"""
    assert harness.run(program("out[0] = sizeof(Pool);", "#include <atomic>" + library)) == [24]


@needs_clang
def test_amd_gets_its_own_instructions():
    command = ["clang-19", "-xcl", *CLANG_TARGETS["amdgcn"].split(), "-mcpu=gfx942", "-"]
    code = harness.transpile(CONTENDED)
    assembly = subprocess.run(command, input=code, capture_output=True, text=True).stdout
    for instruction in ("ds_add_", "global_atomic_add_f32", "global_atomic_add_f64", "buffer_inv"):
        assert instruction in assembly
