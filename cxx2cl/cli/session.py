"""What the commands that read a source file share: input, diagnostics and exit statuses."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, Self, TextIO

import click

from cxx2cl import flags, pipeline
from cxx2cl.cli.output import write_all
from cxx2cl.source.diagnostics import Diagnostic, FatalError, SourceError
from cxx2cl.source.files import decode_source, read_source
from cxx2cl.source.location import SourceFile
from cxx2cl.support.guard import InternalError

SOURCE_ERROR = 1
VERIFICATION_FAILED = 3
INTERNAL_ERROR = 4
INTERRUPTED = 130  # as a shell reports SIGINT
BROKEN_PIPE = 141  # and SIGPIPE

HELP_FLAGS = {"help_option_names": ["-h", "--help"]}


def source_parameters() -> list[click.Parameter]:
    """The parameters whose values a Session takes."""
    return [
        click.Argument(["source"], metavar="IN"),
        flags.option("-o", "output", metavar="OUT", help="Write to OUT, not to standard output."),
        *flags.language_flags(),
        flags.option(
            "--diagnostics-format",
            type=click.Choice(["text", "json"]),
            default="text",
            help="How errors and warnings are printed.",
        ),
    ]


class Session:
    """One command's run. Leaving the `with` block reports what went wrong and sets the status."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.options = flags.to_options(values)
        if self.options.macros_from is not None:
            from cxx2cl.host.process import macros_of

            self.options.device_macros = macros_of(self.options.macros_from)
        self.source: str = values["source"]
        self.output: str = "-" if values["output"] is None else values["output"]
        self.inputs: list[str] = []
        self._json = values["diagnostics_format"] == "json"
        self._held: list[Diagnostic] = []
        self._started = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        status = None
        expected = (click.exceptions.Exit, click.UsageError, BrokenPipeError)
        if isinstance(error, MemoryError):
            error = FatalError(None, "out of memory")
        if isinstance(error, SourceError):
            self.report([error.diagnostic])
            status = SOURCE_ERROR
        elif isinstance(error, Exception) and not isinstance(error, expected):
            self._report_internal(error)
            status = INTERNAL_ERROR
        if self._json:
            import json

            from cxx2cl.source.render import to_json

            click.echo(json.dumps([to_json(diagnostic) for diagnostic in self._held]), err=True)
        if status is not None:
            self.stop(status)

    def translate(self, last: str = "output") -> pipeline.Run:
        """Run the pipeline. If the source has errors, the command ends here."""
        source = self._read()
        with self.showing_progress() as announce:
            run = pipeline.translate(source, self.options, last, announce)
        self.report(run.diagnostics)
        if run.failed:
            self.stop(SOURCE_ERROR)
        self.inputs = run.tokens.files[self.source == "-" :]
        return run

    @contextmanager
    def showing_progress(self) -> Iterator[Callable[[str], None]]:
        """Gives what takes the name of each step."""
        if self._json or not _is_terminal(sys.stderr):
            yield lambda step: None
            return
        from cxx2cl.cli.progress import Progress

        with Progress(sys.stderr, self._started) as progress:
            yield progress.step

    def write(self, texts: dict[str, str], if_changed: bool = False) -> None:
        """Write each text to its path, never over a file that was read."""
        flag_files = click.get_current_context().meta[flags.FLAG_FILES]
        write_all(texts, [*self.inputs, *flag_files], if_changed)

    def report(self, diagnostics: list[Diagnostic]) -> None:
        if self._json:
            self._held += diagnostics
        elif diagnostics:
            from cxx2cl.source.render import render

            colour = wants_colour(sys.stderr)
            for diagnostic in diagnostics:
                placed = diagnostic.location is not None and diagnostic.location.site.line > 0
                program = "" if placed else "cxx2cl: "
                click.echo(program + render(diagnostic, colour), err=True, color=colour)

    def stop(self, status: int) -> NoReturn:
        raise click.exceptions.Exit(status)

    def _read(self) -> SourceFile:
        limit, charset = self.options.limits.input_bytes, self.options.input_charset
        if self.source != "-":
            return read_source(self.source, limit, charset=charset)
        if sys.stdin is None:
            raise FatalError(None, "cannot read standard input: it is closed")
        data = bytearray()
        while len(data) <= limit and (piece := sys.stdin.buffer.read(1 << 20)):
            data += piece
        if len(data) > limit:
            message = f"standard input is larger than the input limit of {limit} bytes"
            raise FatalError(None, message, "raise the limit with --max-input-bytes")
        return decode_source("<stdin>", bytes(data), charset=charset)

    def _report_internal(self, error: Exception) -> None:
        if os.environ.get("CXX2CL_TRACEBACK"):
            import traceback

            traceback.print_exception(error.__cause__ or error, limit=-60)
        fault = error if isinstance(error, InternalError) else InternalError(error)
        self.report([fault.diagnostic])


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return _is_terminal(stream) or bool(os.environ.get("FORCE_COLOR"))


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
