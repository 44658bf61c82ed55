"""Nearest-neighbour matching of descriptors, with spans in and an append buffer out."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

RATIO = 0.6

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("matching.clpp"))

# Half of the queries are noisy copies of known descriptors, and the rest are new.
random = np.random.default_rng(1)
known = random.random((40, 16), np.float32)
seen = random.permutation(known)[:12] + 0.05 * random.random((12, 16), np.float32)
queries = np.concatenate([seen, random.random((12, 16), np.float32)])

# A row of 16 floats has the layout of a Descriptor.
on_device = cla.to_device(queue, queries), cla.to_device(queue, known)
matches = cxx2cl.AppendBuffer(queue, program.dtype("Match"), capacity=len(queries))
program.match(queue, (len(queries),), None, *on_device, RATIO, matches)
found = sorted(matches.get().tolist())

distances = np.linalg.norm(queries[:, None] - known[None], axis=2)
best, second = np.sort(distances, axis=1)[:, :2].T
expected = [(i, distances[i].argmin()) for i in np.flatnonzero(best < RATIO * second)]
np.testing.assert_array_equal(found, expected)
print(f"{len(found)} of {len(queries)} queries match, as numpy finds too.")
