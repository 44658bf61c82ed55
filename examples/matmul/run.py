"""A tiled matrix product, with one view class over global memory and over the local tiles."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("matmul.clpp"))

rows, inner, columns = 16, 48, 32
random = np.random.default_rng(1)
a = cla.to_device(queue, random.random((rows, inner), np.float32))
b = cla.to_device(queue, random.random((inner, columns), np.float32))
c = cla.empty(queue, (rows, columns), np.float32)
program.matmul(queue, (columns, rows), (16, 16), a, b, c, inner, columns)

np.testing.assert_allclose(c.get(), a.get() @ b.get(), rtol=1e-5)
print(f"The {rows} x {columns} product agrees with numpy.")
