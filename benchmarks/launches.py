"""Time the checked calls of `cxx2cl.build` against pyopencl's own, on kernels that do nothing.

PYOPENCL_CTX=portable python benchmarks/launches.py
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import measure
import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import cxx2cl

SOURCE = """
#include <cassert>
#include <span>
kernel void nothing() {}
kernel void pointer(float* xs) {}
kernel void scale(std::span<float> xs, float f) {}
kernel void asserts(std::span<float> xs, float f) { assert(f > 0); }
"""
LAUNCHES, ROUNDS = 200, 31


def pairs(queue):
    """For each call, ours and pyopencl's."""
    program = cxx2cl.build(queue.context, SOURCE)
    xs = cla.zeros(queue, 4, np.float32)
    data, size, two = xs.data, np.uint64(4), np.float32(2)

    def both(name, ours, theirs):
        checked, plain = program.kernel(name), cl.Kernel(program, name)
        return (
            lambda: checked(queue, (1,), None, *ours),
            lambda: plain(queue, (1,), None, *theirs),
        )

    return {
        "`nothing()`": both("nothing", (), ()),
        "`pointer(xs.data)`": both("pointer", [data], [data]),
        "`pointer(xs)`": both("pointer", [xs], [data]),
        "`scale(xs, 2.0)`": both("scale", [xs, 2.0], [data, size, two]),
        "`scale(*span(xs), two)`": both("scale", [*cxx2cl.span(xs), two], [data, size, two]),
        "`scale(xs, 2.0)` with an `assert`": both("asserts", [xs, 2.0], [data, size, two]),
    }


def sampler(queue, launch, *, waits):
    def sample():
        start = time.perf_counter()
        for _ in range(LAUNCHES):
            event = launch()
            if waits:
                event.wait()
        queue.finish()
        return (time.perf_counter() - start) / LAUNCHES

    sample()
    return sample


def main():
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    print(f"{queue.device.name}, pyopencl {cl.VERSION_TEXT}\n")
    print(measure.heading("Call", "Each waited for", "Ratio", f"{LAUNCHES} in a row", "Ratio"))
    for title, launches in pairs(queue).items():
        cells = []
        for waits in (True, False):
            samplers = {i: sampler(queue, launch, waits=waits) for i, launch in enumerate(launches)}
            ours, theirs = measure.interleave(samplers, ROUNDS).values()
            cells += [f"{statistics.median(ours) * 1e6:.1f} us"]
            cells += [f"{measure.ratio(ours, theirs):.2f}"]
        print(measure.row(title, *cells))


if __name__ == "__main__":
    main()
