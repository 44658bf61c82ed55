"""The program-scope variables of a program that `build` returns."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from cxx2cl.host.dtypes import member_dtype
from cxx2cl.host.packing import PROBLEMS, pack
from cxx2cl.host.signatures import Globals, Stored
from cxx2cl.host.structs import Layout, Member

if TYPE_CHECKING:
    from cxx2cl.host.launcher import CheckedKernel


class Variables(Mapping[str, Any]):
    """`variables["total"]` reads one, and `variables["total"] = 0` writes it.

    Each waits for the calls so far of the kernels that use the buffer, on any queue.
    """

    def __init__(self, context: cl.Context, described: Globals) -> None:
        self._stored = {stored.member.name: stored for stored in described.variables}
        self._queue = cl.CommandQueue(context)
        # As an array, because a call orders itself by the events of the arrays that it is given.
        self.array = Array(self._queue, described.size, np.uint8) if described.size else None
        self.initialiser: CheckedKernel | None = None
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def turn(self) -> Iterator[Array]:
        """The buffer, for one call to wait for its events and add its own."""
        assert self.array is not None
        with self._lock:
            yield self.array

    def reset(self) -> None:
        """Give every variable its first value again. Raises KernelError if an initialiser fails."""
        if self.initialiser is not None:
            self._wait()
            self.initialiser(self._queue, (1,), (1,)).wait()

    def __iter__(self) -> Iterator[str]:
        return (name for name, stored in self._stored.items() if _why_unreadable(stored) is None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __repr__(self) -> str:
        return f"<cxx2cl variables: {', '.join(self) or 'none'}>"

    def __getitem__(self, name: str) -> Any:
        """A numpy scalar or array. It is a copy, so it cannot be written."""
        stored = self._find(name)
        member, data = stored.member, stored.value
        if why := _why_unreadable(stored):
            raise LookupError(f"'{member.name}' {why}")
        if data is None:
            copied = np.empty(member.size, np.uint8)
            self._wait()
            cl.enqueue_copy(self._queue, copied, self._buffer, src_offset=member.offset)
            data = copied.tobytes()
        return np.frombuffer(data, member_dtype(member))[0]

    def __setitem__(self, name: str, value: Any) -> None:
        """It takes what a kernel's parameter of that type would."""
        stored = self._find(name)
        member = stored.member
        if why := _why_unwritable(stored):
            raise TypeError(f"'{member.name}' {why}")
        try:
            data = pack(value, member)
        except PROBLEMS as error:
            kind = next(kind for kind in PROBLEMS if isinstance(error, kind))
            raise kind(f"'{member.name}' is {member.written}, but {error}") from None
        self._wait()
        source = np.frombuffer(data, np.uint8)
        cl.enqueue_copy(self._queue, self._buffer, source, dst_offset=member.offset)
        self._queue.finish()  # a blocking write promises only that `source` has been read

    @property
    def _buffer(self) -> Any:
        assert self.array is not None
        return self.array.data

    def _wait(self) -> None:
        if self.array is not None:
            with self.turn() as buffer:
                buffer.finish()

    def _find(self, name: str) -> Stored:
        """Its namespaces, class or function may be left out if no other has its name."""
        found = [name] if name in self._stored else []
        found = found or [known for known in self._stored if known.endswith(f"::{name}")]
        if len(found) == 1:
            return self._stored[found[0]]
        if found:
            raise KeyError(f"several variables are named {name}: {', '.join(found)}")
        listed = ", ".join(list(self._stored)[:20]) or "none"
        raise KeyError(
            f"no kernel uses a variable named {name}, other than a constant; they use {listed}"
        )


def _why_unreadable(stored: Stored) -> str | None:
    if stored.home == "driver":
        return "is kept by the driver, out of the host's reach: build with --globals=buffer"
    if stored.home == "nowhere":
        return "is used by no kernel"
    if stored.home == "constant" and stored.value is None:
        return "became a constant whose value only the driver knows"
    return None


def _why_unwritable(stored: Stored) -> str | None:
    if stored.const:
        return "is const"
    if stored.home == "constant":
        flag = f"--writable '{stored.member.name.partition('#')[0]}'"
        return f"became a constant, since no kernel writes it: build with {flag}"
    if stored.lazy:
        return "gets its value when a kernel first reaches it: move it out of its function"
    if _holds_address(stored.member):
        return "holds a pointer, which only a kernel can set"
    return _why_unreadable(stored)


def _holds_address(member: Member) -> bool:
    inner = member.element.members if isinstance(member.element, Layout) else []
    return member.address or any(map(_holds_address, inner))
