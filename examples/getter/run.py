"""One getter, called on an object in each address space."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("getter.clpp"))

in_global = cla.to_device(queue, np.array([[10, 11]], np.int32))
in_constant = cla.to_device(queue, np.array([[39, 40]], np.int32))
out = cla.empty(queue, 4, np.int32)
program.demo(queue, (1,), (1,), in_global, in_constant, out)

np.testing.assert_array_equal(out.get(), [10, 20, 30, 40])
print(f"On {context.devices[0].name}:")
for space, value in zip(["global", "local", "private", "constant"], out.get(), strict=True):
    print(f"  get_a() on a {space} object reads {value}")
