"""What the Python interface returns and raises.

The command never imports this, so these can be dataclasses, which print and compare by value.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cxx2cl.pipeline import Run
from cxx2cl.source import diagnostics as internal
from cxx2cl.support.guard import guarded

if TYPE_CHECKING:
    import numpy as np

    from cxx2cl.host.signatures import Classes


@dataclass(frozen=True)
class Diagnostic:
    """An error, a warning or one of their notes. `str` gives it as the command prints it."""

    severity: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    flag: str | None = None
    notes: tuple[Diagnostic, ...] = ()
    text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self.text or f"{self.severity}: {self.message}"


def publish(diagnostic: internal.Diagnostic) -> Diagnostic:
    from cxx2cl.source.render import render, to_json

    data = to_json(diagnostic)
    notes = tuple(Diagnostic(note.pop("kind"), **note) for note in data.pop("notes"))
    return Diagnostic(**data, notes=notes, text=render(diagnostic))


class CompileError(Exception):
    """The source, the options or the driver's build failed."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class KernelError(Exception):
    """A check failed in a kernel. It tells of the launch's first failure."""

    def __init__(
        self, message: str, file: str, line: int, work_item: tuple[int, int, int], kernel: str
    ) -> None:
        super().__init__(message, file, line, work_item, kernel)
        self.message = message
        self.file = file
        self.line = line
        self.work_item = work_item  # its global id
        self.kernel = kernel

    def __str__(self) -> str:
        who = ", ".join(map(str, self.work_item))
        return f"{self.file}:{self.line}: {self.message} [work-item {who}] in '{self.kernel}'"


@dataclass(frozen=True)
class Parameter:
    """A kernel's parameter in the output. `space` is where a pointer points."""

    name: str
    type: str
    space: str | None


@dataclass(frozen=True)
class Kernel:
    name: str
    parameters: tuple[Parameter, ...]


class Translation:
    """A program in OpenCL C, with what the host must know to call it."""

    def __init__(self, run: Run) -> None:
        from cxx2cl.host.interface import kernels

        self._run: Run | None = run
        self.code: str = run.output.code
        self.kernels: list[Kernel] = [
            Kernel(kernel["name"], tuple(Parameter(**p) for p in kernel["parameters"]))
            for kernel in kernels(run)
        ]
        self.diagnostics: list[Diagnostic] = [publish(warning) for warning in run.diagnostics]

    def dtype(self, name: str) -> np.dtype[Any]:
        """A class's layout on the device, by its C++ name: `Particle`, `geo::Pair<int, float>`."""
        return self._classes.dtype(name)

    @functools.cached_property
    def _classes(self) -> Classes:
        from cxx2cl.host.description import classes
        from cxx2cl.host.layout import Layouts

        run = self._run
        assert run is not None
        return guarded(lambda: classes(run.typed, Layouts()))

    def __getstate__(self) -> dict[str, Any]:
        """The compiler's trees stay behind."""
        return {"_classes": self._classes} | vars(self) | {"_run": None}

    def _repr_html_(self) -> str | None:
        from cxx2cl.explain.page import frame

        return None if self._run is None else frame(self._run)

    def __repr__(self) -> str:
        return f"<cxx2cl.Translation of {', '.join(k.name for k in self.kernels) or 'no kernel'}>"
