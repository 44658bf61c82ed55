"""Pairs whose C++ side is written with no thought of a GPU, mostly over the standard library."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workloads.inputs import CHECKED, Workload, between, floats, integers, ints, uniform


def _windows(values, length):
    return sliding_window_view(values, length)[:CHECKED]


def pool(gpu):
    n, window = 1 << 24 if gpu else 1 << 14, 64
    values, ceiling = uniform(n + window), between(0.5, 1, window, seed=1)
    windows = _windows(values, window)
    expected = windows.max(1) + windows.clip(0.25, ceiling).sum(1)
    args = [values, ceiling, np.int32(window)]
    return Workload(args, floats(n), (n,), (256,), expected, out_first=True)


def median(gpu):
    n = 8192 if gpu else 224
    image = uniform(n + 2, n + 2)
    expected = np.median(sliding_window_view(image[:6], (3, 3)), (2, 3))
    return Workload([image, np.int32(n)], floats(n * n), (n, n), (32, 8), expected, out_first=True)


def shapes(gpu):
    n, count = 4096 if gpu else 128, 64
    raw = between(0, (1, 1, 0.3, 3), count, 4)
    y, x = np.mgrid[:2, :n].reshape(2, -1, 1) / n
    a, b, size, kind = raw.T
    circle, square = np.hypot(x - a, y - b), np.maximum(abs(x - a), abs(y - b))
    distances = np.select([kind < 1, kind < 2], [circle, square], x * a + y * b) - size
    args, expected = [raw, np.int32(count), np.int32(n)], distances.clip(0).sum(1)
    return Workload(args, floats(n * n), (n, n), (32, 8), expected, out_first=True)


def records(gpu):
    n, scale = 1 << 24 if gpu else 1 << 18, np.float32(0.5)
    values = uniform(n, 8)
    expected = values[:CHECKED].copy()
    for i in range(1, 8):
        expected[:, i] += scale * expected[:, i - 1]
    return Workload([values, scale], floats(8 * n), (n,), (256,), expected, out_first=True)


def inverse(gpu):
    n, modulus = 1 << 24 if gpu else 1 << 14, 1_000_000_005
    values = integers(1, modulus, n)
    first = values[:CHECKED].tolist()
    expected = np.array([pow(v, -1, modulus) if math.gcd(v, modulus) == 1 else 0 for v in first])
    return Workload([values, np.int32(modulus)], ints(n), (n,), (256,), expected)


def slabs(gpu):
    side, count = 4096 if gpu else 96, 48
    low = between((-2.5, -2.5, 2), (1, 1, 4), count, 3)
    boxes = np.stack([low, low + between(0.5, 1.5, count, 3, seed=1)], 1)
    y, x = (np.mgrid[:2, :side].reshape(2, -1) - side // 2 + 0.5) / side
    times = boxes / np.stack([x, y, np.ones_like(x)], 1)[:, None, None]
    enter, leave = times.min(2).max(2).clip(0), times.max(2).min(2).clip(max=100)
    args, expected = [boxes, np.int32(count), np.int32(side)], (leave - enter).clip(0).sum(1)
    return Workload(args, floats(side * side), (side, side), (32, 8), expected)


def response(gpu):
    n, count = 1 << 24 if gpu else 1 << 13, 48
    sections, spacing = between(-0.4, 0.4, count, 4), np.float32(np.pi / n)
    zeros, poles = sections.view(np.complex64).T
    z = np.exp(1j * spacing * np.arange(CHECKED))[:, None]
    expected = ((z - zeros) / (z - poles)).prod(1).view(float)
    return Workload([sections, np.int32(count), spacing], floats(2 * n), (n,), (256,), expected)


def nearest(gpu):
    side, count = 4096 if gpu else 96, 64
    samples, radius = between(0, (side, side, 1), count, 3), np.float32(0.3 * side)
    y, x = np.mgrid[:2, :side].reshape(2, -1, 1)
    distances = np.hypot(samples[:, 0] - x, samples[:, 1] - y)
    best = distances.argsort(1)[:, :4]
    within = np.take_along_axis(distances, best, 1) <= radius
    expected = (samples[best, 2] * within).sum(1) / within.sum(1).clip(1)
    args = [samples, np.int32(count), radius, np.int32(side)]
    return Workload(args, floats(side * side), (side, side), (32, 8), expected, 0.005)


def grading(gpu):
    n, count = 1 << 24 if gpu else 1 << 14, 64
    pixels, stops = uniform(n), np.geomspace(0.25, 8, count, dtype=np.float32)
    black, white = np.float32(0.05), np.float32(0.95)
    x = ((pixels[:CHECKED, None] - black) * stops).clip(0, white)
    x = x * x * (3 - 2 * x)
    expected = np.average(x, 1, np.minimum(x, 1 - x) + 0.01)
    args = [pixels, stops, np.int32(count), black, white]
    return Workload(args, floats(n), (n,), (256,), expected)


def schedule(gpu):
    n, count = 1 << 24 if gpu else 1 << 13, 64
    customers = np.stack([integers(0, 50, n + count), integers(1, 90, n + count, seed=1)], 1)
    gaps, services = (_windows(column, count) for column in customers.T)
    each = np.arange(CHECKED)
    free, taken = np.zeros((2, CHECKED, 2), int)
    waited = np.zeros(CHECKED, int)
    for now, service in zip(gaps.cumsum(1).T, services.T, strict=True):
        till = each, free.argmin(1)
        start = np.maximum(now, free[till])
        waited += start - now
        free[till] = start + service
        taken[till] += service
    expected = waited + taken[:, 0] - taken[:, 1] + gaps[each, services.argmax(1)]
    return Workload([customers, np.int32(count)], ints(n), (n,), (256,), expected)


def hampel(gpu):
    n, tolerance = 1 << 25 if gpu else 1 << 15, np.float32(1.5)
    signal = uniform(n + 11)
    windows = _windows(signal, 11)
    middle = np.median(windows, 1)
    deviations = abs(windows - middle[:, None])
    far = deviations[:, 5] > tolerance * np.median(deviations, 1)
    expected = np.where(far, middle, windows[:, 5])
    return Workload([signal, tolerance], floats(n), (n,), (256,), expected)


def ranking(gpu):
    n = 1 << 25 if gpu else 1 << 17
    points, goals = integers(0, 6, n + 8), integers(0, 4, n + 8, seed=1)
    seeds = np.lexsort((-_windows(goals, 8), -_windows(points, 8)))
    expected = seeds @ 16 ** np.arange(8)[::-1]
    return Workload([points, goals], ints(n), (n,), (256,), expected)


def words(gpu):
    n, length = 1 << 23 if gpu else 1 << 13, 64
    known = "the the them a of and to bookkeeper kernel letters quickly jumps over banana"
    text = " ".join(np.random.default_rng(0).choice(known.split(), 4000))
    stretches = [text[start : start + length].split() for start in range(CHECKED)]
    expected = np.array([sum(len(set(w)) ** 2 for w in s if w != "the") for s in stretches])
    letters = np.resize(np.frombuffer(text.encode(), np.int8), n + length)
    return Workload([letters, np.int32(length)], ints(n), (n,), (256,), expected)


def warping(gpu):
    n, length = 1 << 24 if gpu else 1 << 13, 24
    signal, pattern = uniform(n + length), uniform(8, seed=1)
    costs = abs(_windows(signal, length).T[:, None] - pattern[:, None])
    table = np.full((length + 1, 9, CHECKED), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(length, 8):
        table[i + 1, j + 1] = costs[i, j] + table[[i, i, i + 1], [j, j + 1, j]].min(0)
    return Workload([signal, pattern, np.int32(length)], floats(n), (n,), (256,), table[-1, -1])


def histogram(gpu, bins=4096, each=1):
    n = 1 << 25 if gpu else 1 << 16
    places, weights = integers(0, bins, n), uniform(n, seed=1)
    expected = np.bincount(places, weights, bins)
    return Workload([places, weights], floats(bins), (n // each,), (256,), expected)


def local_histogram(gpu):
    return histogram(gpu, bins=256, each=64)


PAIRS = pool, median, shapes, records, inverse, slabs, response, nearest, grading, schedule
PAIRS += hampel, ranking, words, warping, histogram, local_histogram
