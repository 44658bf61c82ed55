"""Copy a rectangle between two arrays whose rows have different pitches."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("pitched_copy.clpp"))

left, top, width, height = 5, 3, 20, 12
image = np.random.default_rng(1).random((24, 40), np.float32)
source = cla.to_device(queue, image)
target = cla.zeros(queue, (height, 32), np.float32)
program.copy_rectangle(
    queue, (width, height), None, target, target.strides[0], source, source.strides[0], (left, top)
)

expected = np.zeros(target.shape, np.float32)
expected[:, :width] = image[top : top + height, left : left + width]
np.testing.assert_array_equal(target.get(), expected)
print(f"Copied {width} x {height} floats, and left the padding alone.")
