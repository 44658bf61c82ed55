"""Turn C++ kernel code into plain OpenCL C 1.2."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cxx2cl.host.api import transpile
    from cxx2cl.host.arguments import AppendBuffer, LocalArray, span
    from cxx2cl.host.programs import build
    from cxx2cl.host.results import (
        CompileError,
        Diagnostic,
        Kernel,
        KernelError,
        Parameter,
        Translation,
    )

__version__ = "0.1.0"

__all__ = [
    "AppendBuffer",
    "CompileError",
    "Diagnostic",
    "Kernel",
    "KernelError",
    "LocalArray",
    "Parameter",
    "Translation",
    "build",
    "span",
    "transpile",
]

# Imported on first use: the command needs none of them, and some bring pyopencl.
_MODULES = {
    "transpile": "api",
    "build": "programs",
    "AppendBuffer": "arguments",
    "LocalArray": "arguments",
    "span": "arguments",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'cxx2cl' has no attribute '{name}'")
        return getattr(
            importlib.import_module(f"cxx2cl.host.{_MODULES.get(name, 'results')}"), name
        )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext cxx2cl` calls."""
    importlib.import_module("cxx2cl.host.notebook").register(shell)
