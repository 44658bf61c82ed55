"""One line on a terminal that says what a long run is doing."""

from __future__ import annotations

import shutil
import threading
import time
from typing import Self, TextIO

QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25
_STAGES = {
    "tokens": "reading the headers",
    "syntax": "parsing",
    "typed": "checking types and instantiating templates",
    "ir": "lowering C++ to C",
    "spaces": "inferring address spaces",
    "output": "writing OpenCL C",
    "verify": "waiting for the driver to build the output",
}


class Progress:
    """The line appears late in a `with` block, and is gone at its end."""

    def __init__(self, terminal: TextIO, started: float) -> None:
        """`started` is when the run began, by `time.monotonic`."""
        self._terminal, self._started = terminal, started
        self._step = "tokens"
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._thread.join()

    def step(self, name: str) -> None:
        self._step = name

    def _show(self) -> None:
        pause, width = self._started + QUIET_SECONDS - time.monotonic(), 0
        while not self._ended.wait(pause):
            doing = _STAGES.get(self._step, f"running the pass {self._step}")
            line = f"cxx2cl: {time.monotonic() - self._started:.0f} s, {doing}"
            line = line[: shutil.get_terminal_size().columns - 1]  # a wrapped one cannot be erased
            self._write(line.ljust(width))
            pause, width = _REFRESH_SECONDS, len(line)
        if width:
            self._write(" " * width + "\r")

    def _write(self, text: str) -> None:
        self._terminal.write("\r" + text)
        self._terminal.flush()
