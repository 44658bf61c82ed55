"""`cxx2cl.transpile`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import click

from cxx2cl import flags, pipeline
from cxx2cl.guard import InternalError
from cxx2cl.host.process import macros_of
from cxx2cl.host.results import CompileError, Translation, publish
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Diagnostic, SourceError
from cxx2cl.source.files import decode_source, read_source
from cxx2cl.source.location import SourceFile

Source: TypeAlias = str | os.PathLike[str]
Flags: TypeAlias = str | Sequence[str | os.PathLike[str]]


def transpile(
    source: Source, options: Flags = (), *, instantiate: Mapping[str, str] | None = None
) -> Translation:
    """Turn C++ kernel code into OpenCL C. No driver is used.

    `source` is the text itself, or a `Path`. `options` are the command line's flags.
    `instantiate` maps kernel names to templates: `{"sum_f": "sum<float>"}`.
    Raises CompileError.
    """
    with compile_errors():
        settings = read_options(options, instantiate)
        return Translation(translate(read(source, settings), settings))


@contextlib.contextmanager
def compile_errors() -> Iterator[None]:
    """Give every way in which compiling can fail as a CompileError."""
    try:
        yield
    except SourceError as error:
        raise CompileError([publish(error.diagnostic)]) from None
    except click.UsageError as error:
        raise CompileError([publish(Diagnostic("error", error.format_message(), None))]) from None
    except InternalError as error:
        raise CompileError([publish(error.diagnostic)]) from error


def read_options(options: Flags, instantiate: Mapping[str, str] | None) -> Options:
    args = flags.split(options) if isinstance(options, str) else [os.fspath(x) for x in options]
    settings = flags.parse([arg for arg in args if arg != "--no-verify"])
    if not isinstance(instantiate, Mapping | None):
        raise TypeError("instantiate must map kernel names to templates: {'sum_f': 'sum<float>'}")
    for name, template in (instantiate or {}).items():
        flags.add_instantiation(settings, name, template)
    if settings.macros_from is not None:
        settings.device_macros = macros_of(settings.macros_from)
    return settings


def read(source: Source, options: Options) -> SourceFile:
    if not isinstance(source, str):
        return read_source(os.fspath(source), options.limits.input_bytes)
    if source.endswith((".clpp", ".cl", ".clcpp", ".cpp")) and not set(source) & set("\n;{#"):
        advice = f"to read a file, pass pathlib.Path({source!r})"
        raise SourceError(None, "a str is the source text itself, not a file's name", advice)
    return decode_source("<source>", source.encode("utf-8", "surrogateescape"))


def translate(main: SourceFile, options: Options) -> pipeline.Run:
    run = pipeline.translate(main, options)
    if run.failed:
        raise CompileError([publish(diagnostic) for diagnostic in run.diagnostics])
    return run
