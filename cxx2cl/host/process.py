"""Talking to drivers through a child process, because a driver may crash or hang.

The request is one JSON object on the child's standard input. The child, in `child.py`, answers
with one JSON object a line, as it goes, so that a crash can be blamed on a device.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
from typing import Any, Self

import click

import cxx2cl
from cxx2cl.support.record import fresh, record

HOW_TO_GET_A_DRIVER = (
    "install your GPU's OpenCL driver, PoCL (apt install pocl-opencl-icd) "
    "or a simulator (pip install 'pyopencl[oclgrind]')"
)

_START = "import sys; sys.path.append(sys.argv[1]); from cxx2cl.host.child import main; main()"


@record
class Reply:
    results: list[dict[str, Any]] = fresh(factory=list)  # one for each device that finished
    no_driver: str | None = None  # why there is no device at all
    breakdown: str | None = None  # how the child crashed or hung


class DriverProcess:
    """A child that starts to load the drivers at once, and then answers one request."""

    def __init__(self) -> None:
        root = os.path.dirname(os.path.dirname(os.path.abspath(cxx2cl.__file__)))
        self._cleanup = contextlib.ExitStack()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | self._room_for_pocl(),
        )

    def _room_for_pocl(self) -> dict[str, str]:
        """PoCL offers no device unless it can write its cache."""
        if "POCL_CACHE_DIR" in os.environ or _can_cache("pocl"):
            return {}
        import tempfile

        with contextlib.suppress(OSError):
            folder = tempfile.TemporaryDirectory(prefix="cxx2cl-", ignore_cleanup_errors=True)
            return {"POCL_CACHE_DIR": self._cleanup.enter_context(folder)}
        return {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._cleanup, self._child:
            self._child.kill()

    def ask(self, request: dict[str, Any], timeout: int) -> Reply:
        """Raises click.UsageError if the request names a device that does not exist."""
        data = json.dumps(request | {"timeout": timeout}).encode()
        try:
            answers, noise = self._child.communicate(data, timeout)
            ending = _ending(self._child.returncode, noise)
        except subprocess.TimeoutExpired as late:
            answers, ending = late.stdout or b"", f"did not answer within {timeout} s"
        reply, culprit = Reply(), "the OpenCL driver"
        for line in answers.split(b"\n")[:-1]:
            kind, value = json.loads(line)
            if kind == "unknown device":
                raise click.UsageError(value)
            if kind == "trying":
                culprit = f"the driver of {value}"
            elif kind == "result":
                reply.results.append(value)
            else:
                reply.no_driver = value if kind == "no driver" else None
                return reply
        reply.breakdown = f"{culprit} {ending}"
        return reply


def macros_of(device: str) -> dict[str, str]:
    """The macros that the driver of the best device so named defines."""
    with DriverProcess() as process:
        reply = process.ask({"task": "macros", "device": device}, timeout=120)
    if not reply.results:
        raise click.UsageError(f"--macros-from failed: {reply.no_driver or reply.breakdown}")
    return reply.results[0]


def _can_cache(name: str) -> bool:
    """Whether the folder `name` in the user's cache can be written, or else made."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.abspath(os.path.join(cache, name))
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.path.isdir(folder) and os.access(folder, os.W_OK)


def _ending(status: int, noise: bytes) -> str:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    last_words = noise.decode(errors="replace").strip().rpartition("\n")[2][:300]
    return f"crashed ({how})" + (f": {last_words}" if last_words else "")
