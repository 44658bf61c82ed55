"""Builds a scene of C++ objects on the device, renders it, and saves pathtrace.png."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl


def png(pixels):
    def chunk(kind, data):
        size, checksum = struct.pack(">I", len(data)), struct.pack(">I", zlib.crc32(kind + data))
        return size + kind + data + checksum

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cxx2cl.build(context, Path(__file__).with_name("pathtrace.clpp"))

width, height, samples = (
    (1280, 720, 256) if queue.device.type & cl.device_type.GPU else (320, 180, 8)
)
if "Oclgrind" in queue.device.platform.name:  # a simulator, and very slow
    width, height, samples = 16, 9, 1
scene = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
picture = cla.empty(queue, (height, width, 3), np.float32)
program.pathtrace_setup(queue, (1,), None, scene)
program.pathtrace(queue, (width, height), None, scene, width, height, samples, picture)
colors = picture.get()

# The top row sees only the sky, and the grey ground at the bottom is darker than that.
right, upward = (np.arange(width) + 0.5) / width - 0.5, (height - 1) / (2 * width) - 0.19
up = 0.5 * (upward / np.sqrt(right**2 + upward**2 + 1) + 1)[:, None]
np.testing.assert_allclose(colors[0], 1 - up + up * [0.4, 0.6, 1], atol=0.02)
assert 0.2 < colors[-1].mean() < 0.5

Path("pathtrace.png").write_bytes(png((255 * np.sqrt(colors.clip(0, 1))).astype(np.uint8)))
print(f"Saved {width} x {height} pixels in pathtrace.png. The sky agrees with numpy.")
