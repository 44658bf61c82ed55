"""The path tracer of examples/pathtrace, and the same paths in numpy."""

import numpy as np

from workloads.inputs import Workload, floats

MATTE, METAL, GLASS = range(3)
NEAR, FAR, INDEX = 0.001, 1000, 1.5

ANGLES = np.arange(24) * 0.2617994
ACROSS, ALONG = np.cos(ANGLES), np.sin(ANGLES)
RING = np.stack([3.8 * ACROSS, np.full(24, 0.3), 2.6 * ALONG], 1)
CENTERS = np.array([[-2.1, 1, 0], [0, 1, 0], [2.1, 1, 0], *RING])
RADII = np.array([1] * 3 + [0.3] * 24)
# Of each sphere, and then of the ground.
KINDS = np.array([MATTE, GLASS, METAL, *np.arange(24) % 3, MATTE])
RING_COLORS = 0.5 + 0.4 * np.stack([ACROSS, ALONG, -ACROSS], 1)
COLORS = np.array([[0.7, 0.25, 0.15], [1, 1, 1], [0.8, 0.7, 0.4], *RING_COLORS, [0.5] * 3])
ROUGHNESS = np.array([0, 0, 0.02] + [0.2] * 25)


def pathtrace(gpu):
    width, height, samples = (1280, 720, 4) if gpu else (64, 40, 2)
    # The first rows see only the sky, so a sample of the whole picture is checked.
    checked = np.arange(0, width * height, 1801 if gpu else 11)
    expected = np.array([_pixel(int(n), width, height, samples) for n in checked])
    args = [np.int32(n) for n in (width, height, samples)]
    out, places = floats(3 * width * height), (3 * checked[:, None] + np.arange(3)).ravel()
    return Workload(args, out, (width, height), (32, 8), expected, 0.03, scene=4096, places=places)


def _pixel(n, width, height, samples):
    random, total = _numbers(n * 2654435761), 0
    for _ in range(samples):
        right = (n % width + next(random) - 0.5 * width) / width
        down = (n // width + next(random) - 0.5 * height) / width
        total += _color(np.array([0, 2.2, 8.5]), _unit([right, -0.19 - down, -1]), random, 12)
    return total / samples


def _numbers(state):
    while True:
        state = (state * 1664525 + 1013904223) % 2**32
        yield ((state ^ state >> 15) * 2246822519 % 2**32 >> 8) / 2**24


def _unit(vector):
    return vector / np.linalg.norm(vector)


def _color(origin, direction, random, depth):
    if depth == 0:
        return np.zeros(3)
    along = (CENTERS - origin) @ direction
    square = along**2 - ((CENTERS - origin) ** 2).sum(1) + RADII**2
    chord = np.sqrt(abs(square))
    ts = np.where(square < 0, FAR, np.where(along - chord > NEAR, along - chord, along + chord))
    ts = np.append(ts, -origin[1] / direction[1])
    ts[ts <= NEAR] = FAR
    met = ts.argmin()
    if ts[met] >= FAR:
        up = 0.5 * (direction[1] + 1)
        return 1 - up + up * np.array([0.4, 0.6, 1])
    point = origin + direction * ts[met]
    normal = (point - CENTERS[met]) / RADII[met] if met < len(RADII) else np.array([0, 1, 0])
    if KINDS[met] == GLASS:
        return _color(point, _through_glass(direction, normal, next(random)), random, depth - 1)
    z, angle = 2 * next(random) - 1, 2 * np.pi * next(random)
    spread = np.array([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z])
    if KINDS[met] == MATTE:
        onward = normal + 0.999 * spread
    else:
        onward = direction - 2 * (direction @ normal) * normal + ROUGHNESS[met] * spread
    if onward @ normal <= 0:
        return np.zeros(3)
    return COLORS[met] * _color(point, _unit(onward), random, depth - 1)


def _through_glass(direction, normal, chance):
    normal, ratio = (normal, 1 / INDEX) if direction @ normal < 0 else (-normal, INDEX)
    cos_in = -direction @ normal
    cos_out_squared = 1 - ratio**2 * (1 - cos_in**2)
    head_on = ((1 - INDEX) / (1 + INDEX)) ** 2
    if chance < head_on + (1 - head_on) * (1 - cos_in) ** 5 or cos_out_squared < 0:
        return _unit(direction + 2 * cos_in * normal)
    return _unit(direction * ratio + normal * (ratio * cos_in - np.sqrt(cos_out_squared)))


PAIRS = (pathtrace,)
