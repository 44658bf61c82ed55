"""`cxx2cl.transpile`."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import click

from cxx2cl import flags, pipeline
from cxx2cl.host.process import macros_of
from cxx2cl.host.results import CompileError, Translation, publish
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Diagnostic, SourceError
from cxx2cl.source.files import decode_source, read_source
from cxx2cl.source.location import SourceFile
from cxx2cl.support.guard import InternalError

Source: TypeAlias = str | bytes | os.PathLike[str]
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
    settings = flags.parse([arg for arg in _arguments(options) if arg != "--no-verify"])
    if instantiate is not None and not (
        isinstance(instantiate, Mapping)
        and all(isinstance(text, str) for pair in instantiate.items() for text in pair)
    ):
        raise TypeError("instantiate must map kernel names to templates: {'sum_f': 'sum<float>'}")
    for name, template in (instantiate or {}).items():
        flags.add_instantiation(settings, name, template)
    if settings.macros_from is not None:
        settings.device_macros = macros_of(settings.macros_from)
    return settings


def _arguments(options: Flags | None) -> list[str]:
    """pyopencl takes None and `["-I folder"]`, so its users write them."""
    if isinstance(options, str):
        return flags.split(options)
    if isinstance(options, Mapping):
        raise TypeError("options must be flags, as a string or a list: '-DN=3'")
    return [re.sub(r"^(-[IDU]) +", r"\1", os.fsdecode(arg)) for arg in options or ()]


def read(source: Source, options: Options) -> SourceFile:
    charset = options.input_charset
    if isinstance(source, bytes):
        return decode_source("<source>", source, charset=charset)
    if not isinstance(source, str):
        return read_source(os.fspath(source), options.limits.input_bytes, charset=charset)
    if re.fullmatch(r"[^\n;{#]*\.(cl|clpp|clcpp|cpp|h|hpp)", source):
        advice = f"to read a file, pass pathlib.Path({source!r})"
        raise SourceError(None, "a str is the source text itself, not a file's name", advice)
    return decode_source("<source>", source.encode("utf-8", "surrogateescape"))


def translate(main: SourceFile, options: Options) -> pipeline.Run:
    run = pipeline.translate(main, options)
    if run.failed:
        raise CompileError([publish(diagnostic) for diagnostic in run.diagnostics])
    return run
