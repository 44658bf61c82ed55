"""A Sobel filter on an RGBA image, and a search for each pixel's most similar neighbour."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("sobel.clpp"))

height, width = 16, 24
pixels = np.random.default_rng(1).random((height, width, 4), np.float32)
image = cl.image_from_array(context, pixels, 4)
edge_image = cl.image_from_array(context, np.zeros_like(pixels), 4, mode="w")
steps = cla.empty(queue, (height, width, 2), np.int32)
program.sobel(queue, (width, height), None, image, edge_image)
program.most_alike(queue, (width, height), None, image, steps)
edges = np.empty_like(pixels)
cl.enqueue_copy(queue, edges, edge_image, origin=(0, 0), region=(width, height))

padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
offsets = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
shifted = {(x, y): padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] for x, y in offsets}
across = sum(x * (2 - abs(y)) * shifted[x, y] for x, y in offsets)
down = sum(y * (2 - abs(x)) * shifted[x, y] for x, y in offsets)
np.testing.assert_allclose(edges, np.hypot(across, down), atol=1e-5)

distances = [np.linalg.norm(shifted[offset] - pixels, axis=2) for offset in offsets]
np.testing.assert_array_equal(steps.get(), np.array(offsets)[np.argmin(distances, axis=0)])
print(f"The edges and neighbours of {width} x {height} pixels agree with numpy.")
