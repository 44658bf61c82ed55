"""The arguments for kernel parameters that are containers."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyopencl as cl
from pyopencl.array import Array


class _Size(np.uint64):
    """It lets a checked call find the type and the events of what `span` took apart."""

    array: Array


class _Parts(NamedTuple):
    dtype: np.dtype[Any]
    counter: Array  # its events stand for those of the items too


class _Capacity(np.uint32):
    """Likewise for an AppendBuffer."""

    parts: _Parts


def span(array: Array) -> tuple[cl.MemoryObjectHolder | cl.SVMPointer | None, np.uint64]:
    """The two C arguments of a `std::span`, for a plain `pyopencl.Kernel`: `*span(array)`."""
    if not isinstance(array, Array):
        raise TypeError("span needs a pyopencl.array.Array; make one with pyopencl.array.to_device")
    if not array.flags.forc or array.offset:
        raise ValueError("span needs an array that starts its buffer and has no gaps; pass a copy")
    size = _Size(array.size)
    size.array = array
    return array.base_data, size


class LocalArray:
    """`length` elements of local memory, for a `local T*` or a `std::span<local T>` parameter."""

    def __init__(self, length: int) -> None:
        self.length = operator.index(length)
        if self.length < 1:
            raise ValueError(f"a local array needs at least one element, not {length}")


class AppendBuffer:
    """Room on the device for a `cxx2cl::append_buffer<T>` parameter.

    A plain `pyopencl.Kernel` takes it as `*buffer.args`.
    """

    def __init__(self, queue: cl.CommandQueue, dtype: npt.DTypeLike, capacity: int) -> None:
        capacity = operator.index(capacity)
        if not 0 <= capacity < 2**32:
            raise ValueError(f"a capacity must be from 0 to {2**32 - 1}, not {capacity}")
        self.capacity = capacity
        self._queue = queue
        self._dtype = np.dtype(dtype)
        size = max(1, capacity * self._dtype.itemsize)
        self._data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, size)
        self._count = Array(queue, 1, np.uint32)
        last = _Capacity(capacity)
        last.parts = _Parts(self._dtype, self._count)
        self.args = (self._data, self._count.data, last)
        self.clear()

    def clear(self) -> None:
        self._count.finish()
        self._count.set(np.zeros(1, np.uint32))

    def count(self) -> int:
        """How many items the kernels tried to append. It may be more than the capacity."""
        return int(self._count.get()[0])

    def get(self, *, partial: bool = False) -> npt.NDArray[Any]:
        """The items, in no set order. If some were lost, raises OverflowError unless `partial`."""
        count = self.count()
        if count > self.capacity and not partial:
            raise OverflowError(f"{count} items were appended, but the capacity is {self.capacity}")
        items = np.empty(min(count, self.capacity), self._dtype)
        if items.size:
            cl.enqueue_copy(self._queue, items, self._data)
        return items
