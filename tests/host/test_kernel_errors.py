"""A check that fails raises KernelError where its launch is waited for."""

import pickle

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import cxx2cl

SOURCE = """#include <array>
#include <cassert>
int half_of(int x) { assert(x % 2 == 0); return x / 2; }
kernel void check(int* out, int bad, int index) {
    std::array<int, 4> table = {1, 2, 3, 4};
    if (get_global_id(0) == 3 && get_global_id(1) == 1) out[0] = half_of(bad);
    out[1 + get_global_id(0) + 4 * get_global_id(1)] = table.at(index);
}
kernel void together(int* out, int cxx2cl_report) {
    out[get_global_id(0)] = half_of(get_global_id(0) == 5 ? cxx2cl_report : 8);
    barrier(CLK_GLOBAL_MEM_FENCE);
}
int depth(int n) { return n ? 3 * depth(n - 1) + depth(n / 2) : 1; }
kernel void others(int* out, int n) {
    if (n < 0) throw "100% \\"bad\\"";
    int (*f)(int) = n ? depth : nullptr;
    out[0] = f(n);
}
kernel void safe(int* out) { out[0] = 1; }
"""


@pytest.fixture(scope="module", params=["oclgrind", "portable"])
def queue(request):
    platforms = [p for p in cl.get_platforms() if request.param in p.name.lower()]
    if not platforms:
        pytest.skip(f"no {request.param} platform")
    return cl.CommandQueue(cl.Context(platforms[0].get_devices()[:1]))


@pytest.fixture(scope="module")
def program(queue):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX2CL_NO_CACHE", "1")
        return cxx2cl.build(queue.context, SOURCE)


@pytest.fixture
def out(queue):
    return cla.to_device(queue, np.zeros(9, np.int32))


@pytest.fixture
def launch(queue, program, out):
    return lambda bad, index=0: program.check(queue, (4, 2), (2, 1), out, bad, index)


def test_the_error_names_the_place_and_the_work_item(launch, out):
    with pytest.raises(cxx2cl.KernelError) as caught:
        launch(7).wait()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.work_item) == ("<source>", 3, (3, 1, 0))
    assert str(error) == "<source>:3: assertion failed: x % 2 == 0 [work-item 3, 1, 0] in 'check'"
    assert out.get().tolist() == [0, 1, 1, 1, 1, 1, 1, 1, 0]
    with pytest.raises(cxx2cl.KernelError, match=":7: std::array::at"):
        launch(8, 4).wait()
    launch(8, 2).wait()
    assert out.get().tolist() == [4] + [3] * 8


def test_each_way_of_waiting_raises_once(queue, launch, out):
    for wait in (
        lambda event: cl.wait_for_events([event]),
        lambda event: queue.finish(),
        lambda event: out.get(),
        lambda event: out[2:].get(queue=cl.CommandQueue(queue.context)),
        lambda event: out.finish(),
        lambda event: out.get_async()[1].wait(),
        lambda event: out.map_to_host(),
        lambda event: cl.enqueue_copy(queue, np.zeros(1, np.int32), out.data),
    ):
        event = launch(1)
        with pytest.raises(cxx2cl.KernelError):
            wait(event)
        event.wait()
        queue.finish()


def test_a_launch_answers_for_itself(queue, program, launch, out):
    bad, good, worse = launch(1), launch(2), launch(2, 9)
    good.wait()
    program.safe(queue, (1,), None, out).wait()
    with pytest.raises(cxx2cl.KernelError, match=":7:"):
        worse.wait()
    with pytest.raises(cxx2cl.KernelError, match=":3:"):
        bad.wait()


def test_no_failure_is_lost_among_many_launches(queue, program, out):
    check = program.check
    for i in range(40):
        check(queue, (4, 2), (2, 1), out.data, 1 if i == 3 else 2, 9 if i == 20 else 0)
    with pytest.raises(cxx2cl.KernelError, match=":3:") as caught:
        queue.finish()
    assert ["at: the index" in note for note in caught.value.__notes__] == [True]


def test_a_call_never_raises_for_an_earlier_one(queue, program, launch, out):
    for wait in (out.finish, lambda: out.get(cl.CommandQueue(queue.context))):
        for i in range(20):
            launch(2 if i else 1)
        program.safe(queue, (1,), None, out)
        with pytest.raises(cxx2cl.KernelError, match=":3:"):
            wait()


def test_mapping_shared_memory_raises(queue, program):
    if "Oclgrind" in queue.device.name:
        pytest.skip("it has no shared virtual memory")
    shared = cl.SVM(cl.csvm_empty(queue.context, 9, np.int32))
    program.check(queue, (4, 2), (2, 1), shared, 1, 0)
    with pytest.raises(cxx2cl.KernelError, match=":3:"):
        shared.map_ro(queue)
    with pytest.raises(TypeError, match="holds float32, not int32"):
        program.safe(queue, (1,), None, cl.SVM(shared.mem.view(np.float32)))


def test_a_group_that_stops_together(queue, program, out):
    with pytest.raises(cxx2cl.KernelError) as caught:
        program.together(queue, (8,), (4,), out, 1).wait()
    assert (caught.value.kernel, caught.value.work_item) == ("together", (5, 0, 0))


def test_throws_null_calls_and_deep_recursion(queue, program, out):
    for n, line, words in [(-1, 15, '"100% \\"bad\\""'), (0, 17, "null"), (99, 13, "recurses")]:
        with pytest.raises(cxx2cl.KernelError) as caught:
            program.others(queue, (1,), None, out, n).wait()
        assert caught.value.line == line
        assert words in caught.value.message


def test_the_program_itself_is_what_the_command_writes(program):
    assert program.code == cxx2cl.transpile(SOURCE).code
    assert cl.Kernel(program, "check").num_args == program.check.num_args == 3
