"""The arguments for kernel parameters that are containers."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt
import pyopencl as cl
from pyopencl.array import Array


def span(array: Array) -> tuple[cl.MemoryObjectHolder | cl.SVMPointer | None, np.uint64]:
    """The arguments for a `std::span` parameter: `kernel(queue, size, None, *span(array))`."""
    if not isinstance(array, Array):
        raise TypeError("span needs a pyopencl.array.Array; make one with pyopencl.array.to_device")
    if not array.flags.forc or array.offset:
        raise ValueError("span needs an array that starts its buffer and has no gaps; pass a copy")
    return array.base_data, np.uint64(array.size)


class AppendBuffer:
    """Room on the device for a `cxx2cl::append_buffer<T>` parameter. Pass it as `*buffer.args`."""

    def __init__(self, queue: cl.CommandQueue, dtype: npt.DTypeLike, capacity: int) -> None:
        if not 0 <= capacity < 2**32:
            raise ValueError(f"a capacity must be from 0 to {2**32 - 1}, not {capacity}")
        self.capacity = capacity
        self._queue = queue
        self._dtype = np.dtype(dtype)
        size = max(1, capacity * self._dtype.itemsize)
        self._data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, size)
        self._count = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4)
        self.args = (self._data, self._count, np.uint32(capacity))
        self.clear()

    def clear(self) -> None:
        cl.enqueue_copy(self._queue, self._count, np.zeros(1, np.uint32))

    def count(self) -> int:
        """How many items the kernels tried to append. It may be more than the capacity."""
        count = np.zeros(1, np.uint32)
        cl.enqueue_copy(self._queue, count, self._count)
        return int(count[0])

    def get(self, *, partial: bool = False) -> npt.NDArray[Any]:
        """The items, in no set order. If some were lost, raises OverflowError unless `partial`."""
        count = self.count()
        if count > self.capacity and not partial:
            raise OverflowError(f"{count} items were appended, but the capacity is {self.capacity}")
        items = np.empty(min(count, self.capacity), self._dtype)
        if items.size:
            cl.enqueue_copy(self._queue, items, self._data)
        return items
