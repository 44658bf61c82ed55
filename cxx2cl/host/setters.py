"""Checking one argument, and setting the C parameters that it stands for.

Each error is a clause that follows "parameter 'xs' is std::span<float>, but".
"""

from __future__ import annotations

import math
import operator
import re
import struct
from typing import Any, Final, NamedTuple

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from cxx2cl.host.arguments import AppendBuffer, LocalArray
from cxx2cl.host.dtypes import dtype_name, member_dtype
from cxx2cl.host.fitting import misfit
from cxx2cl.host.packing import FLOATS, FORMATS, described, is_scalar, pack
from cxx2cl.host.signatures import Slot
from cxx2cl.host.structs import Layout

# What pyopencl's own launchers call. `set_arg` finds that a value is no buffer by catching an
# exception in C++, which takes longer than a launch, and in pyopencl 2024 it takes no None.
_set_bytes: Final = cl.Kernel._set_arg_buf  # type: ignore[attr-defined]
_set_object: Final = cl.Kernel._set_arg_multi  # type: ignore[attr-defined]
_pack_size: Final = FORMATS["ulong"].pack

_INTEGERS: Final = frozenset({int, bool, *(np.dtype(c).type for c in np.typecodes["AllInteger"])})
_REALS: Final = _INTEGERS | {float, np.float16, np.float32, np.float64}

_IMAGES: Final[dict[int, str]] = {
    cl.mem_object_type.IMAGE1D: "image1d_t",
    cl.mem_object_type.IMAGE1D_ARRAY: "image1d_array_t",
    cl.mem_object_type.IMAGE1D_BUFFER: "image1d_buffer_t",
    cl.mem_object_type.IMAGE2D: "image2d_t",
    cl.mem_object_type.IMAGE2D_ARRAY: "image2d_array_t",
    cl.mem_object_type.IMAGE3D: "image3d_t",
}

Use = tuple[Array, bool]  # an array whose events matter, and whether the kernel may write it


class Spelled(NamedTuple):
    """A container's argument, given as those of its C parameters."""

    items: tuple[Any, ...]


class Setter:
    def __init__(self, slot: Slot, index: int) -> None:
        self.slot = slot
        self._index = index

    def set(self, kernel: cl.Kernel, arg: Any) -> Use | None:
        raise NotImplementedError


class _Handle(Setter):
    def set(self, kernel: cl.Kernel, arg: Any) -> None:
        wanted = cl.Image if self.slot.kind == "image" else cl.Sampler
        if not isinstance(arg, wanted):
            raise TypeError(f"it is given {described(arg)}, not a pyopencl.{wanted.__name__}")
        if isinstance(arg, cl.Image):
            shape = re.sub("_depth|_msaa", "", self.slot.written)
            if _IMAGES[arg.type] not in shape:
                raise TypeError(f"it is given an {_IMAGES[arg.type]}")
        _set_object(kernel, (self._index, arg))


class _Value(Setter):
    def __init__(self, slot: Slot, index: int) -> None:
        super().__init__(slot, index)
        assert slot.element is not None
        self._member = slot.element
        self._numbers: frozenset[object] = frozenset()  # the types that need no closer look
        if is_scalar(self._member):
            self._numbers = _REALS if self._member.element in FLOATS else _INTEGERS
            self._pack = FORMATS[str(self._member.element)].pack
        self._fitting: set[np.dtype[Any]] = set()

    def set(self, kernel: cl.Kernel, arg: Any) -> None:
        try:
            raw = self._pack(arg) if type(arg) in self._numbers else self._bytes(arg)
        except (struct.error, OverflowError):
            raw = pack(arg, self._member)  # it words the error
        _set_bytes(kernel, self._index, raw)

    def _bytes(self, arg: Any) -> Any:
        if type(arg) in (np.void, np.ndarray) and arg.size == 1 and arg.dtype.names:
            if arg.dtype not in self._fitting and misfit(arg.dtype, self._member) is None:
                self._fitting.add(arg.dtype)
            if arg.dtype in self._fitting:
                return arg.tobytes()
        return pack(arg, self._member)


class _Pointer(Setter):
    def __init__(self, slot: Slot, index: int) -> None:
        super().__init__(slot, index)
        self._size = max(slot.element.size, 1) if slot.element else 1
        self._writes = slot.writes
        self._is_plain = slot.kind == "pointer" and not slot.local
        self._room = 0  # in local memory, once it is asked for
        # Layouts are compared once: a dtype maps to the last axes that make up one element.
        self._fitting: dict[np.dtype[Any], tuple[int, ...]] = {}

    def set(self, kernel: cl.Kernel, arg: Any) -> Use | None:
        if type(arg) is cl.Buffer and self._is_plain:
            _set_object(kernel, (self._index, arg))
            return None
        if isinstance(arg, Array):
            self._set_array(kernel, arg)
            if not arg.size and self.slot.kind == "reference":
                raise ValueError("the array is empty")
            return arg, self._writes
        if self._set_memory(kernel, arg) == 0 and self.slot.kind == "reference":
            raise ValueError(f"{described(arg)} has no room for one")
        return None

    def _set_array(self, kernel: cl.Kernel, array: Array) -> None:
        if self._fitting.get(array.dtype) != ():
            self._check_items(array)
        if (array.offset or not array.flags.c_contiguous) and array.size:
            raise ValueError(_why_scattered(array))
        _set_object(kernel, (self._index, array.base_data))

    def _check_items(self, array: Array | np.ndarray[Any, Any]) -> None:
        axes = self._fitting.get(array.dtype)
        if axes is None or (axes and not self._ends_in(array.shape, axes)):
            self._fitting[array.dtype] = self._fit(array)

    def _ends_in(self, shape: tuple[int, ...], axes: tuple[int, ...]) -> bool:
        """One axis must be left to count the elements, unless just one is meant."""
        least = len(axes) + (self.slot.kind != "reference")
        return len(shape) >= least and shape[len(shape) - len(axes) :] == axes

    def _fit(self, array: Array | np.ndarray[Any, Any]) -> tuple[int, ...]:
        if self.slot.local:
            raise TypeError(f"it is given {described(array)}; pass a cxx2cl.LocalArray(length)")
        for start in reversed(range(len(array.shape)) if self.slot.element else ()):
            axes = array.shape[start:]
            fills = array.dtype.itemsize < self._size == array.dtype.itemsize * math.prod(axes)
            if fills and self._ends_in(array.shape, axes):
                assert self.slot.element is not None
                if misfit(np.dtype((array.dtype, axes)), self.slot.element) is None:
                    return axes
        self._check_dtype(array.dtype, "the array")
        return ()

    def _check_dtype(self, dtype: np.dtype[Any], holder: str) -> None:
        member = self.slot.element
        if member is None or (why := misfit(dtype, member)) is None:
            return
        if isinstance(member.element, Layout):
            needed = f"program.dtype({member.element.name!r})"
        else:
            needed = dtype_name(member_dtype(member))
        raise TypeError(
            f"{holder} holds {dtype_name(dtype)}, not {needed}" + f": {why}" * bool(why)
        )

    def _set_memory(self, kernel: cl.Kernel, arg: Any) -> int | None:
        """Set memory other than a device array. Returns its number of elements, if known."""
        if self.slot.local:
            return self._set_local(kernel, arg)
        is_buffer = isinstance(arg, cl.MemoryObjectHolder) and not isinstance(arg, cl.Image)
        if not (is_buffer or arg is None or isinstance(arg, cl.SVMPointer)):
            advice = "; copy it with pyopencl.array.to_device" * isinstance(arg, np.ndarray)
            raise TypeError(f"it is given {described(arg)}, not a device array or a buffer{advice}")
        if _is_shared_array(arg):
            self._check_items(arg.mem)
            if not arg.mem.flags.c_contiguous:
                raise ValueError("the array is not contiguous in C's order")
        _set_object(kernel, (self._index, arg))
        size = 0 if arg is None else arg.size
        return None if size is None else int(size) // self._size

    def _set_local(self, kernel: cl.Kernel, arg: Any) -> int:
        if isinstance(arg, LocalArray):
            if self.slot.element is None:
                raise TypeError("the size of an element is unknown; pass a pyopencl.LocalMemory")
            arg = cl.LocalMemory(arg.length * self._size)
        if not isinstance(arg, cl.LocalMemory):
            raise TypeError(f"it is given {described(arg)}; pass a cxx2cl.LocalArray(length)")
        if arg.size % self._size or not arg.size:
            raise ValueError(f"{arg.size} bytes are no whole number of its {self._size}-byte items")
        # PoCL ends the process for this.
        self._room = self._room or max(device.local_mem_size for device in kernel.context.devices)
        if arg.size > self._room:
            raise ValueError(f"it is given {arg.size} bytes, and the device has {self._room}")
        _set_object(kernel, (self._index, arg))
        return int(arg.size) // self._size

    def _set_counted(self, kernel: cl.Kernel, memory: Any, count: Any) -> int:
        """Set memory that is said to hold `count` elements."""
        try:
            count = operator.index(count)
        except TypeError:
            raise TypeError(f"its size is given as {described(count)}") from None
        if isinstance(memory, Array):
            self._set_array(kernel, memory)
            room: int | None = memory.nbytes // self._size
        else:
            room = self._set_memory(kernel, memory)
        if count < 0 or (room is not None and count > room):
            raise ValueError(f"its size is given as {count}, and the memory holds {room}")
        return int(count)


class _Span(_Pointer):
    def set(self, kernel: cl.Kernel, arg: Any) -> Use | None:
        if isinstance(arg, Array):
            self._set_array(kernel, arg)
            count = arg.nbytes // self._size
        elif type(arg) is Spelled:
            arg, count = arg.items
            whole = getattr(count, "array", None)  # from cxx2cl.span
            if whole is not None and whole.base_data is arg:
                arg = whole if whole.flags.c_contiguous else whole.T
            count = self._set_counted(kernel, arg, count)
        elif self.slot.local:
            count = self._set_local(kernel, arg)
        elif _is_shared_array(arg):
            count = self._set_counted(kernel, arg, arg.mem.nbytes // self._size)
        else:
            self._set_memory(kernel, arg)
            raise TypeError(f"it is given {described(arg)} with no size; pass a device array")
        if self.slot.extent is not None and count != self.slot.extent:
            raise ValueError(f"it is given {count} elements")
        _set_bytes(kernel, self._index + 1, _pack_size(count))
        return (arg, self._writes) if isinstance(arg, Array) else None


class _Append(_Pointer):
    def set(self, kernel: cl.Kernel, arg: Any) -> Use | None:
        if not isinstance(arg, Spelled | AppendBuffer):
            raise TypeError(f"it is given {described(arg)}, not a cxx2cl.AppendBuffer")
        items, counter, capacity = arg.items if isinstance(arg, Spelled) else arg.args
        whole = getattr(capacity, "parts", None)  # from an AppendBuffer
        if whole is not None and whole.dtype not in self._fitting:
            self._check_dtype(whole.dtype, "the AppendBuffer")
            self._fitting[whole.dtype] = ()
        count = self._set_counted(kernel, items, capacity)
        if isinstance(counter, Array):
            if counter.dtype.kind not in "iu" or counter.dtype.itemsize != 4:
                raise TypeError(f"its counter is {described(counter)}, not of uint32")
            counter = counter.data
        if not isinstance(counter, cl.MemoryObjectHolder | cl.SVMPointer):
            raise TypeError(f"its counter is {described(counter)}, not a buffer")
        _set_object(kernel, (self._index + 1, counter))
        _set_bytes(kernel, self._index + 2, FORMATS["uint"].pack(min(count, 2**32 - 1)))
        return None if whole is None else (whole.counter, True)


_SETTERS: Final[dict[str, type[Setter]]] = {
    "value": _Value,
    "pointer": _Pointer,
    "reference": _Pointer,
    "span": _Span,
    "append": _Append,
    "image": _Handle,
    "sampler": _Handle,
}


def setter_for(slot: Slot, index: int) -> Setter:
    """`index` is that of the slot's first C parameter."""
    return _SETTERS[slot.kind](slot, index)


def _is_shared_array(arg: Any) -> bool:
    return isinstance(arg, cl.SVM) and isinstance(arg.mem, np.ndarray)


def _why_scattered(array: Array) -> str:
    if array.offset:
        return f"the array starts {array.offset} bytes into its buffer; pass a copy"
    if array.flags.f_contiguous:
        return "the array is in Fortran's order; pass its .T to mean the order in memory"
    return f"the array has gaps, with strides of {array.strides}; pass a contiguous array"
