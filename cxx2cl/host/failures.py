"""Raising KernelError when a launch that failed is waited for.

A twin's launch is followed by a read of its report. pyopencl's events can be neither subclassed nor
given attributes, so the first such launch wraps pyopencl's functions that wait. Each then looks at
the reports of the launches that it waited for.
"""

from __future__ import annotations

import functools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyopencl as cl

from cxx2cl.host.results import KernelError
from cxx2cl.host.signatures import Site

_WORDS = 7  # the site's number, then the low and the high half of each id
_COMPLETE = cl.command_execution_status.COMPLETE


@dataclass
class Report:
    buffer: cl.Buffer
    words: npt.NDArray[np.uint32]  # the host's copy


class Reports:
    """The buffers in which one program's twins report. Each launch has its own."""

    def __init__(self, context: cl.Context, sites: list[Site]) -> None:
        self.sites = sites
        self.blank: list[Report] = []
        self._context = context
        with _lock:
            _wrap_waits()

    def take(self) -> Report:
        _forget_successes()
        with _lock:
            if self.blank:
                return self.blank.pop()
        words = np.zeros(_WORDS, np.uint32)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return Report(cl.Buffer(self._context, flags, hostbuf=words), words)

    def watch(
        self,
        kernel: str,
        queue: cl.CommandQueue,
        event: cl.Event,
        report: Report,
        written: list[list[cl.Event]],
    ) -> None:
        read = _plain_copy(queue, report.words, report.buffer, wait_for=[event], is_blocking=False)
        with _lock:
            WATCHED[event] = _Launch(kernel, queue, read, report, self, written)
            _unread.append(event)


@dataclass
class _Launch:
    kernel: str
    queue: cl.CommandQueue
    read: cl.Event
    report: Report
    owner: Reports
    # The `events` of the arrays that it writes. To wait for such a list is to wait for this launch,
    # also when a later one has taken its place there.
    written: list[list[cl.Event]]

    def error(self) -> KernelError:
        number, *halves = self.report.words.tolist()
        x, y, z = (low | high << 32 for low, high in zip(halves[::2], halves[1::2], strict=True))
        site = self.owner.sites[number - 1]
        return KernelError(site.cause, site.file, site.line, (x, y, z), self.kernel)


_lock = threading.RLock()
WATCHED: dict[cl.Event, _Launch] = {}  # those that may have failed and have not raised, in order
_unread: deque[cl.Event] = deque()
_plain_wait = cl.Event.wait
_plain_copy = cl.enqueue_copy


def _forget_successes() -> None:
    """So that a program that never waits does not pile up launches."""
    with _lock:
        while _unread:
            launch = WATCHED.get(_unread[0])
            if launch and launch.read.command_execution_status > _COMPLETE:
                return
            event = _unread.popleft()
            if launch and not launch.report.words[0]:
                launch.owner.blank.append(WATCHED.pop(event).report)


def _failure_of(event: cl.Event) -> KernelError | None:
    """Stop watching a launch that is complete."""
    with _lock:
        launch = WATCHED.pop(event, None)
    if launch is None:
        return None
    _plain_wait(launch.read)
    if launch.report.words[0]:
        return launch.error()
    launch.owner.blank.append(launch.report)
    return None


def _raise_for(events: Iterable[cl.Event], queues: Sequence[cl.CommandQueue] = ()) -> None:
    """Raise the first failure among `events`, which are complete, and what `queues` have done."""
    with _lock:
        theirs = [
            event
            for event, launch in (WATCHED.items() if queues or type(events) is list else ())
            if launch.queue in queues or any(own is events for own in launch.written)
        ]
    done = [*(e for e in theirs if e.command_execution_status == _COMPLETE), *events]
    if errors := [error for event in done if (error := _failure_of(event))]:
        for other in list(dict.fromkeys(map(str, errors[1:])))[:10]:
            errors[0].add_note(f"another launch failed too: {other}")
        raise errors[0]


def _after_events(events: Sequence[cl.Event]) -> None:
    """A launch answers for itself. A copy or a marker answers for the launches before it."""
    others = [e for e in events if e.command_type not in _BY_ITSELF]
    _raise_for(events, [event.command_queue for event in others])


_BY_ITSELF = (cl.command_type.NDRANGE_KERNEL, cl.command_type.USER)


def _after_transfer(queue: cl.CommandQueue, *_: Any, **settings: Any) -> None:
    if settings.get("is_blocking", True):
        _raise_for(settings.get("wait_for") or (), [queue])


def _after_copy(queue: cl.CommandQueue, dest: Any, *_: Any, **settings: Any) -> None:
    if not isinstance(dest, cl.MemoryObjectHolder | cl.SVMPointer):
        _after_transfer(queue, **settings)


@functools.cache
def _wrap_waits() -> None:
    _follow(cl.Event, "wait", lambda event: _after_events((event,)))
    _follow(cl, "wait_for_events", _after_events)
    _follow(cl.CommandQueue, "finish", lambda queue: _raise_for((), [queue]))
    _follow(cl, "enqueue_copy", _after_copy)
    _follow(cl, "enqueue_map_buffer", _after_transfer)
    _follow(cl, "enqueue_map_image", _after_transfer)
    for memory in (cl.SVMPointer, cl.SVM):
        _follow(memory, "map", lambda _, *args, **settings: _after_transfer(*args, **settings))


def _follow(owner: object, name: str, check: Callable[..., None]) -> None:
    plain = getattr(owner, name)

    @functools.wraps(plain)
    def waiting(*args: Any, **settings: Any) -> Any:
        result = plain(*args, **settings)
        if WATCHED:
            check(*args, **settings)
        return result

    setattr(owner, name, waiting)
