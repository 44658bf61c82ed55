"""`cxx2cl clangd`."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any, Final

import click

from cxx2cl.cli.output import write_all
from cxx2cl.cli.session import HELP_FLAGS, SOURCE_ERROR
from cxx2cl.flags import FlagCommand, option
from cxx2cl.preprocess.includes import BUNDLED, HOST_INCLUDE
from cxx2cl.source.diagnostics import FatalError

_HELP = """Make clangd understand the .clpp files under FOLDER, by default the working folder.

This adds a part to the file .clangd there, or renews that part. The rest of the file is kept.

\b
Examples:
  cxx2cl clangd
  cxx2cl clangd -I include -D RADIUS=3 --match 'kernels/.*\\.h'
"""

_BEGIN: Final = "# Begin cxx2cl. `cxx2cl clangd` rewrites all up to the end of this part."
_END: Final = "# End cxx2cl."

# What plain C++ says of OpenCL's ways to make a vector, its attributes and its constant built-ins.
_FALSE_ALARMS: Final = (
    "bad_cxx_cast_vector_to_vector_different_size",
    "builtin_func_cast_more_than_one_arg",
    "excess_initializers",
    "invalid-constexpr",
    "invalid_conversion_between_ext_vectors",
    "unknown-attributes",
    "unused-value",
)


def _configure(**values: Any) -> None:
    path = Path(values["folder"], ".clangd")
    try:
        write_all({str(path): _merged(path, _part(values))}, [], if_changed=True)
    except FatalError as error:
        click.echo(f"cxx2cl clangd: error: {error.diagnostic.message}", err=True)
        raise click.exceptions.Exit(SOURCE_ERROR) from None


def _part(values: dict[str, Any]) -> list[str]:
    """Two YAML documents. A list in JSON is one in YAML too."""
    # The host's standard library is one that Clang can read, so it comes before the bundled one.
    flags = ["-xc++", "-std=c++20", f"-idirafter{BUNDLED}"]
    flags += [f"-include{header}" for header in values["first"]]
    flags += [f"-include{os.path.join(HOST_INCLUDE, 'cxx2cl', 'detail', 'clangd.h')}"]
    flags += [f"-I{os.path.abspath(folder)}" for folder in values["include_dirs"]]
    flags += [f"-isystem{os.path.abspath(folder)}" for folder in values["system_dirs"]]
    flags += [f"-D{macro}" for macro in values["macros"]]
    return [
        _BEGIN,
        "---",
        "If:",
        f"  PathMatch: {_listed(['.*[.]clpp', *values['patterns']])}",
        "CompileFlags:",
        f"  Add: {_listed(flags)}",
        "Diagnostics:",
        f"  Suppress: {_listed(list(_FALSE_ALARMS))}",
        "---",
        "CompileFlags:",
        f"  Add: {_listed([f'-idirafter{HOST_INCLUDE}'])}",
        "...",
        _END,
    ]


def _listed(items: list[str]) -> str:
    return json.dumps(items, ensure_ascii=False)


def _merged(path: Path, part: list[str]) -> str:
    try:
        text = path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""
    except OSError as error:
        raise FatalError(None, f"cannot read '{path}': {str(error.strerror).lower()}") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    before, begin, rest = text.partition(_BEGIN)
    _, end, after = rest.partition(_END)
    if begin and not end:
        raise FatalError(
            None, f"'{path}' has lost its line '{_END}': put it back, or remove the part"
        )
    if not begin:
        before, after = re.sub(r"(?<=[^\n])\Z", newline, text), newline
    return before + newline.join(part) + after


command = FlagCommand(
    "clangd",
    callback=_configure,
    params=[
        click.Argument(["folder"], default=".", type=click.Path(exists=True, file_okay=False)),
        option("-I", "include_dirs", metavar="DIR", multiple=True, help="Search DIR for headers."),
        option(
            "-isystem", "system_dirs", metavar="DIR", multiple=True, help="Likewise, for a library."
        ),
        option("-D", "macros", metavar="NAME[=VALUE]", multiple=True, help="Define a macro."),
        option(
            "--first",
            "first",
            metavar="HEADER",
            multiple=True,
            help="Read a library's header while 'kernel', 'global' and 'local' are still names.",
        ),
        option(
            "--match",
            "patterns",
            metavar="REGEX",
            multiple=True,
            help="Also read the files whose whole path from FOLDER matches as kernel code.",
        ),
    ],
    help=_HELP,
    context_settings=HELP_FLAGS,
)
