"""The inputs of each pair, and what numpy says that its output starts with.

Each function takes whether the device is a GPU, and sizes the work to about a millisecond.
A kernel's last parameter is its output.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

CHECKED = 256


class Workload(NamedTuple):
    args: list
    out: np.ndarray
    size: tuple[int, ...]
    group: tuple[int, ...]
    expected: np.ndarray
    # The share of results that may differ, where a rounding error can change a branch.
    outliers: float = 0


def uniform(*shape, seed=0):
    return np.random.default_rng(seed).random(shape, np.float32)


def floats(count):
    return np.zeros(count, np.float32)


def matmul(gpu):
    n = 2048 if gpu else 128
    a, b = uniform(n, n), uniform(n, n, seed=1)
    return Workload([a, b, np.int32(n)], floats(n * n), (n, n), (16, 16), a[:32] @ b)


def nbody(gpu):
    n, sources = (1 << 18, 8192) if gpu else (1024, 512)
    bodies = uniform(n, 4)
    offsets = bodies[None, :sources, :3].astype(float) - bodies[:CHECKED, None, :3]
    pulls = bodies[:sources, 3] * ((offsets**2).sum(2) + 0.01) ** -1.5
    expected = (offsets * pulls[..., None]).sum(1)
    return Workload([bodies, np.int32(sources)], floats(3 * n), (n,), (256,), expected)


def reduce(gpu):
    groups = 1 << 16 if gpu else 64
    values = uniform(groups, 4096)
    expected = (values[:CHECKED] ** 2).sum(1)
    return Workload([values], floats(groups), (groups * 256,), (256,), expected)


def scan(gpu):
    n = 1 << 26 if gpu else 1 << 15
    maps = uniform(n // 256, 256, 2)
    expected = maps[:CHECKED, :, 1].copy()
    for i in range(1, 256):
        expected[:, i] += maps[:CHECKED, i, 0] * expected[:, i - 1]
    return Workload([maps], floats(n), (n,), (256,), expected)


def stencil(gpu):
    n = 8192 if gpu else 256
    image = uniform(n, n)
    windows = sliding_window_view(np.pad(image[:34], 2, "edge"), (5, 5))[:32]
    weights = 1 - abs(windows - image[:32, :, None, None])
    expected = (weights * windows).sum((2, 3)) / weights.sum((2, 3))
    return Workload([image, np.int32(n), np.int32(n)], floats(n * n), (n, n), (32, 8), expected)


def raytrace(gpu):
    side, count = 4096 if gpu else 96, 32
    spheres = (uniform(count, 4) * [6, 6, 4, 0.5] + [-3, -3, 4, 0.3]).astype(np.float32)
    y, x = np.mgrid[:16, :side].reshape(2, -1) / side - 0.5
    expected = _trace(spheres, _unit(np.stack([x, y, np.ones_like(x)], 1)))
    args = [spheres, np.int32(count), np.int32(side)]
    return Workload(args, floats(side * side), (side, side), (32, 8), expected, 0.02)


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _trace(spheres, direction):
    origin, light = np.zeros_like(direction), np.ones(len(direction))
    for _ in range(3):
        offset = spheres[:, :3] - origin[:, None]
        along = (offset * direction[:, None]).sum(2)
        square = along**2 - (offset**2).sum(2) + spheres[:, 3] ** 2
        t = along - np.sqrt(abs(square))
        t[(square <= 0) | (t <= 0.01)] = np.inf
        hit = np.isfinite(t.min(1))
        origin[hit] += direction[hit] * t.min(1)[hit, None]
        normal = _unit(origin[hit] - spheres[t.argmin(1)[hit], :3])
        direction[hit] -= normal * 2 * (direction[hit] * normal).sum(1, keepdims=True)
        light[hit] *= 0.75
    return light * (2 + direction[:, 1])


def random(gpu):
    n, draws = (1 << 21, 512) if gpu else (2048, 256)
    state = [np.arange(CHECKED, dtype=np.uint32)]
    for _ in range(4):
        state.append((state[-1] ^ (state[-1] >> 15)) * np.uint32(2654435761) + np.uint32(1))
    _, a, b, c, d = state
    points = []
    for _ in range(2 * draws):
        points.append(((a + d) >> 8) / 2**23 - 1)
        c, d = c ^ a, d ^ b
        a, b, c, d = a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21)
    expected = ((np.reshape(points, (draws, 2, -1)) ** 2).sum(1) < 1).sum(0)
    return Workload([np.int32(draws)], np.zeros(n, np.int32), (n,), (256,), expected, 0.005)


def expression(gpu):
    n = 1 << 27 if gpu else 1 << 18
    xs, ys, w = uniform(n), uniform(n, seed=1), np.float32(0.25)
    x, y = xs[:CHECKED], ys[:CHECKED]
    expected = ((w * x + y) * x + 1) * (x - y) + (1 - w) * y * y
    return Workload([xs, ys, w], floats(n), (n,), (256,), expected)


def algorithms(gpu):
    n = 1 << 26 if gpu else 1 << 15
    signal, edges = uniform(n + 16), np.linspace(0, 1, 100, dtype=np.float32)
    windows = sliding_window_view(signal, 16)[:CHECKED]
    mean = windows.mean(1)
    centred = windows - mean[:, None]
    expected = (centred**2).sum(1) + (centred > 0).sum(1) + np.searchsorted(edges, mean)
    return Workload([signal, edges, np.int32(len(edges))], floats(n), (n,), (256,), expected, 0.005)


def particles(gpu):
    n, steps, dt = 1 << 24 if gpu else 1 << 13, 64, np.float32(0.01)
    before = uniform(n, 6)
    expected = before[:CHECKED].astype(float)
    position, velocity = expected[:, :3], expected[:, 3:]
    for _ in range(steps):
        velocity += np.array([0.5, -9.75, 0.25]) * dt
        position += velocity * dt
        below = position[:, 1] < 0
        position[below, 1] *= -1
        velocity[below, 1] *= -0.5
    return Workload([before, np.int32(steps), dt], floats(6 * n), (n,), (256,), expected, 0.005)


def tagged(gpu):
    n, count = 1 << 24 if gpu else 1 << 13, 200
    signal, taps = uniform(n + count), uniform(count, seed=1)
    expected = sliding_window_view(signal, count)[:CHECKED] @ taps
    return Workload([signal, taps, np.int32(count)], floats(n), (n,), (256,), expected)


def tagged_walk(gpu):
    n, count = 1 << 25 if gpu else 1 << 13, 200
    xs, coefficients = uniform(n), uniform(count, seed=1)
    expected = np.polyval(coefficients, xs[:CHECKED].astype(float))
    return Workload([xs, coefficients, np.int32(count)], floats(n), (n,), (256,), expected)


PLAIN = matmul, nbody, reduce, scan, stencil, raytrace, random, expression, algorithms, particles
WORKLOADS = {make.__name__: make for make in (*PLAIN, tagged, tagged_walk)}
