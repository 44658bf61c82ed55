"""Room for the compiler to recurse, and one short message if it breaks.

The stages recurse as deeply as the input nests, and they allocate millions of nodes that all stay
alive. So they run on a thread with a big stack, while the recursion limit is high and the garbage
collector rarely wakes. Both settings belong to the process, so the last run to end restores them.
"""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from types import TracebackType
from typing import TypeVar

from cxx2cl.source.diagnostics import Diagnostic, FatalError, Note, SourceError
from cxx2cl.source.location import Location

T = TypeVar("T")

_STACK_BYTES = 255 << 20  # address space only, until it is used; Windows allows no more
_FRAME_WORDS = 1 << 20
_RECURSION_LIMIT = 400_000
_COLLECTOR_THRESHOLDS = (1_000_000, 100, 100)


class InternalError(Exception):
    """A fault in cxx2cl itself. Its cause is the original exception."""

    def __init__(self, cause: BaseException) -> None:
        location = _last_location(cause.__traceback__)
        summary = f"{type(cause).__name__}: {cause}".split("\n")[0][:200].rstrip(": ")
        advice = Note("help", "this is a bug in cxx2cl; CXX2CL_TRACEBACK=1 shows where")
        self.diagnostic = Diagnostic("error", f"internal error: {summary}", location, [advice])
        super().__init__(f"{location or 'cxx2cl'}: {self.diagnostic.message}")


class _Interpreter:
    """Holds the process-wide settings for as long as any run needs them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._runs = 0

    def __enter__(self) -> None:
        with self.lock:
            if not self._runs:
                self._limit, self._thresholds = sys.getrecursionlimit(), gc.get_threshold()
                sys.setrecursionlimit(max(self._limit, _RECURSION_LIMIT))
                gc.set_threshold(*max(self._thresholds, _COLLECTOR_THRESHOLDS))
            self._runs += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self._runs -= 1
            if not self._runs:
                sys.setrecursionlimit(self._limit)
                gc.set_threshold(*self._thresholds)


_interpreter = _Interpreter()


def guarded(work: Callable[[], T]) -> T:
    """Call `work` on a big stack. It raises only SourceError and InternalError."""
    results: list[T] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def call() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    # CPython maps and unmaps memory for frames in small pieces, again and again where recursion
    # hovers at the end of one. A huge first frame makes it take one piece with room for the rest.
    call.__code__ = call.__code__.replace(co_stacksize=_FRAME_WORDS)
    thread = threading.Thread(target=call, name="cxx2cl", daemon=True)
    with _interpreter:
        try:
            _start(thread)
            while not done.wait(0.1):  # on Windows, Ctrl-C does not end an endless wait
                pass
        except BaseException:
            _stop(thread)
            raise
    if not errors:
        return results[0]
    error = errors[0]
    if isinstance(error, SourceError):
        raise error
    if isinstance(error, RecursionError):
        where = _last_location(error.__traceback__)
        raise FatalError(where, "this nests too deeply to compile", "split it into smaller parts")
    if isinstance(error, MemoryError):
        raise FatalError(None, "out of memory")
    raise InternalError(error) from error


def _start(thread: threading.Thread) -> None:
    with _interpreter.lock:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        except RuntimeError:
            message = f"out of memory: cannot start a thread with a {_STACK_BYTES >> 20} MiB stack"
            raise FatalError(None, message) from None
        finally:
            threading.stack_size(usual)


def _stop(thread: threading.Thread) -> None:
    """After Ctrl-C, which only the caller's thread gets."""
    import ctypes

    while thread.ident is not None and thread.is_alive():
        leave = ctypes.py_object(SystemExit)  # the one exception of which a thread says nothing
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), leave)
        thread.join(1)


def _last_location(traceback: TracebackType | None) -> Location | None:
    """The user's code that the innermost frames were working on."""
    frames = []
    while traceback is not None:
        frames.append(traceback.tb_frame)
        traceback = traceback.tb_next
    for frame in reversed(frames):
        for value in frame.f_locals.values():
            location = value if isinstance(value, Location) else getattr(value, "loc", None)
            if isinstance(location, Location) and not location.site.file.system:
                return location
    return None
