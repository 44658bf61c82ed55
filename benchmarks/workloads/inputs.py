"""What a workload is, and the data that workloads are made of."""

import math
from typing import NamedTuple

import numpy as np

CHECKED = 256
# Longer inputs repeat, since drawing them would take longer than all the timing.
# A prime, so that no two rows or work-groups get the same data.
PERIOD = 1_000_003


class Workload(NamedTuple):
    args: list
    out: np.ndarray
    size: tuple[int, ...]
    group: tuple[int, ...]
    expected: np.ndarray
    # The share of results that may differ, where a rounding error can change a branch.
    outliers: float = 0
    # Whether the output is the kernel's first parameter, not its last.
    out_first: bool = False
    # The bytes of a first parameter that one work-item of the kernel NAME_setup fills.
    scene: int = 0
    # Where `expected` is in the output, if not at its start.
    places: np.ndarray | None = None

    def arguments(self, upload):
        """The kernel's arguments with each array uploaded, and the output among them."""
        args = [upload(arg) if isinstance(arg, np.ndarray) else arg for arg in self.args]
        out = upload(self.out)
        return ([out, *args] if self.out_first else [*args, out]), out


def uniform(*shape, seed=0):
    count = min(math.prod(shape), PERIOD)
    return np.resize(np.random.default_rng(seed).random(count, np.float32), shape)


def between(low, high, *shape, seed=0):
    low, high = np.float32(low), np.float32(high)
    return low + (high - low) * uniform(*shape, seed=seed)


def integers(low, high, *shape, seed=0):
    count = min(math.prod(shape), PERIOD)
    return np.resize(np.random.default_rng(seed).integers(low, high, count, np.int32), shape)


def floats(count):
    return np.zeros(count, np.float32)


def ints(count):
    return np.zeros(count, np.int32)
