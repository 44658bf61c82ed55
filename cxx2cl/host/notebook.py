"""The cell magic `%%clpp_kernel`."""

from __future__ import annotations

from typing import Any

import pyopencl as cl

from cxx2cl import flags
from cxx2cl.host.api import compile_errors
from cxx2cl.host.programs import build
from cxx2cl.host.results import CompileError


def register(shell: Any) -> None:
    def clpp_kernel(line: str, cell: str) -> None:
        """Build the cell for the context `cl_ctx` or `ctx`; each kernel becomes a variable.

        Flags follow the magic's name, as they are or as in `%%cl_kernel -o "FLAGS"`.
        """
        with compile_errors():
            args = flags.split(line)
            if args[:1] == ["-o"]:
                args = flags.split("".join(args[1:2])) + args[2:]
        # The magic's own line is the cell's first.
        program = build(_context(shell.user_ns), "\n" + cell, args)
        shell.user_ns.update({kernel.function_name: kernel for kernel in program.all_kernels()})

    shell.register_magic_function(clpp_kernel, "cell")
    # IPython shows these lines in place of a traceback.
    CompileError._render_traceback_ = lambda error: [str(error)]  # type: ignore[attr-defined]


def _context(variables: dict[str, Any]) -> cl.Context:
    for name in ("cl_ctx", "ctx"):
        if isinstance(context := variables.get(name), cl.Context):
            return context
    raise RuntimeError("%%clpp_kernel needs a pyopencl.Context in the variable cl_ctx or ctx")
