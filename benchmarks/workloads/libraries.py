"""Pairs whose C++ side is written over Eigen or GLM."""

import numpy as np

from workloads.inputs import CHECKED, Workload, between, floats


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def motions(gpu):
    n, count = 1 << 22 if gpu else 1 << 13, 64
    points, chain = between(-1, 1, n, 3), between(-0.5, 0.5, count, 8, seed=1)
    chain[:, :4] = _unit(chain[:, :4])
    point, total, spread = points[:CHECKED].astype(float), 0, np.eye(3)
    for axis, w, shift in zip(chain[:, :3], chain[:, 3], chain[:, 4:7], strict=True):
        twice = 2 * np.cross(axis, point)
        point = point + w * twice + np.cross(axis, twice) + shift
        total, spread = total + point, spread + point[:, :, None] * point[:, None]
    expected = np.linalg.solve(spread, total[..., None])
    return Workload([points, chain, np.int32(count)], floats(3 * n), (n,), (256,), expected)


def lighting(gpu):
    n, count = 1 << 22 if gpu else 1 << 13, 64
    vertices, lights = between(-1, 1, n, 2, 3), between(0, 4, count, 2, 3, seed=1)
    view = np.eye(4, dtype=np.float32) + between(-0.3, 0.3, 4, 4, seed=2)  # by columns
    view[3, 2] = -5
    position = vertices[:CHECKED, None, 0] @ view[:3, :3] + view[3, :3]
    normal = _unit(vertices[:CHECKED, None, 1] @ view[:3, :3])
    ray = _unit(position - lights[:, 0])
    facing = (ray * normal).sum(2, keepdims=True)
    shine = ((ray - 2 * facing * normal) * _unit(-position)).sum(2, keepdims=True).clip(0)
    expected = (lights[:, 1] * ((-facing).clip(0) + shine**2)).sum(1)
    return Workload(
        [vertices, view, lights, np.int32(count)], floats(3 * n), (n,), (256,), expected
    )


PAIRS = (motions, lighting)
