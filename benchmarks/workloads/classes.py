"""Pairs whose C++ side is a GPU programmer's own classes and templates."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workloads.inputs import CHECKED, Workload, between, floats, integers, uniform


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


def _distances(spheres, origin, direction):
    """From each ray to each sphere; infinite for a miss."""
    offset = spheres[:, :3] - origin[:, None]
    along = (offset * direction[:, None]).sum(2)
    square = along**2 - (offset**2).sum(2) + spheres[:, 3] ** 2
    t = along - np.sqrt(abs(square))
    return np.where((square > 0) & (t > 0.01), t, np.inf)


def _trace(spheres, direction):
    origin, light = np.zeros_like(direction), np.ones(len(direction))
    for _ in range(3):
        t = _distances(spheres, origin, direction)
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


def sgemm(gpu):
    n, alpha = 3072 if gpu else 128, np.float32(0.5)
    a, b = between(-1, 1, n, n), between(-1, 1, n, n, seed=1)
    args, expected = [a, b, np.int32(n), alpha], alpha * a[:64] @ b
    return Workload(args, floats(n * n), (n // 4, n // 4), (16, 16), expected, out_first=True)


def shadows(gpu):
    side, count = 4096 if gpu else 80, 64
    spheres = between((-5, -5, 8, 0.4), (5, 5, 14, 1), count, 4, seed=1)
    materials = between(0.2, 0.7, count, 4, seed=2)
    y, x = np.mgrid[:16, :side].reshape(2, -1)[:, :8192] / side
    expected = _shade(spheres, materials, _unit(np.stack([x - 0.5, 0.5 - y, np.ones_like(x)], 1)))
    args, out = [spheres, materials, np.int32(count), np.int32(side)], floats(4 * side * side)
    return Workload(args, out, (side, side), (16, 16), expected, 0.005, out_first=True)


def _shade(spheres, materials, direction):
    sun = np.array([0.48, 0.64, -0.6])
    origin, image = np.zeros_like(direction), np.tile([0.0, 0, 0, 1], (len(direction), 1))
    rays, share = np.arange(len(direction)), np.ones((len(direction), 1))
    for _ in range(3):
        t = _distances(spheres, origin, direction)
        hit = np.isfinite(t.min(1))
        image[rays[~hit], :3] += (([0.5, 0.625, 0.875] + direction / 8) * share)[~hit]
        rays, share, origin, direction, t = (v[hit] for v in (rays, share, origin, direction, t))
        origin += direction * t.min(1, keepdims=True)
        normal, material = _unit(origin - spheres[t.argmin(1), :3]), materials[t.argmin(1)]
        lit = np.isinf(_distances(spheres, origin, sun[None]).min(1))
        light = 0.125 + (normal @ sun).clip(0) * lit
        image[rays, :3] += material[:, :3] * share * light[:, None]
        share *= material[:, 3:]
        direction -= normal * 2 * (direction * normal).sum(1, keepdims=True)
    return image


def gather(gpu):
    n, count, threshold = 1 << 24 if gpu else 1 << 13, 64, np.float32(0.4)
    # About four reads in five fall in the window that a work-group caches.
    centres = np.arange(n, dtype=np.int32) + integers(-256, 256, n, seed=1)
    table, offsets = uniform(n), integers(-600, 600, count, seed=2)
    starts = (centres[:CHECKED, None] + offsets).clip(0, n - 4)
    smooth = sliding_window_view(table, 4)[starts] @ [0.125, 0.5, 0.3125, 0.0625]
    expected = (smooth - threshold).clip(0).sum(1)
    args = [table, centres, offsets, np.int32(n), np.int32(count), threshold]
    return Workload(args, floats(n), (n,), (256,), expected, out_first=True)


PAIRS = matmul, sgemm, nbody, reduce, scan, stencil, raytrace, shadows, random, expression
PAIRS += algorithms, particles, tagged, tagged_walk, gather
