"""One kernel template, used for three reductions."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

GROUP_SIZE, GROUPS = 64, 4

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(
    context,
    Path(__file__).with_name("reduction.clpp"),
    instantiate={"sum_long": "reduce<long, Sum<long>>"},
)


def reduce(kernel, array):
    """The first pass leaves one value for each group, and the second combines those."""
    values = cla.to_device(queue, array)
    for groups in (GROUPS, 1):
        results = cla.empty(queue, groups, array.dtype)
        kernel(queue, (groups * GROUP_SIZE,), (GROUP_SIZE,), values, values.size, results)
        values = results
    return values.get()[0]


random = np.random.default_rng(1)
floats = random.random(5000, np.float32)
ints = random.integers(-(2**31), 2**31, 5000, np.int32)
np.testing.assert_allclose(reduce(program.sum_float, floats), floats.sum(), rtol=1e-5)
np.testing.assert_equal(reduce(program.largest_int, ints), ints.max())
np.testing.assert_equal(reduce(program.sum_long, ints.astype(np.int64)), ints.sum(dtype=np.int64))
print("A sum of floats, a maximum of ints and a sum of longs agree with numpy.")
