"""The stages, in order. Each sees only what the one before it made."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Diagnostic, Reporter, SourceError
from cxx2cl.source.location import SourceFile
from cxx2cl.support.guard import guarded

if TYPE_CHECKING:
    from cxx2cl.emit import Output
    from cxx2cl.ir.nodes import Module
    from cxx2cl.preprocess.tokens import Preprocessed
    from cxx2cl.syntax.nodes import TranslationUnit
    from cxx2cl.typed.entities import Program


class Run:
    """What each stage made. Only the stages that ran have set their attribute."""

    tokens: Preprocessed
    syntax: TranslationUnit
    typed: Program
    ir: Module
    spaces: Module
    output: Output

    def __init__(self, source: SourceFile, options: Options, diagnostics: list[Diagnostic]) -> None:
        self.source = source
        self.options = options
        self.diagnostics = diagnostics

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def translate(main: SourceFile, options: Options, last: str = "output") -> Run:
    """Run the stages up to `last`, or up to the first that reports an error."""
    reporter = Reporter(tuple(options.warnings), options.limits.errors)
    run = Run(main, options, reporter.diagnostics)

    def advance() -> None:
        for stage in _stages(run, options, reporter):
            if stage == last or reporter.errors:
                return

    try:
        guarded(advance)
    except SourceError as error:
        run.diagnostics.append(error.diagnostic)
    return run


def _stages(run: Run, options: Options, reporter: Reporter) -> Iterator[str]:
    # A stage is imported when it is reached, so a run that ends early does not pay for the rest.
    from cxx2cl.preprocess import preprocess

    run.tokens = preprocess(run.source, options, reporter)
    yield "tokens"
    from cxx2cl.syntax import parse

    run.syntax = parse(run.tokens.tokens, options, reporter)
    yield "syntax"
    from cxx2cl.sema import analyze

    run.typed = analyze(run.syntax, options, reporter)
    yield "typed"
    from cxx2cl.lower import lower

    run.ir = lower(run.typed, options, reporter)
    yield "ir"
    from cxx2cl.spaces import resolve

    run.spaces = resolve(run.ir, options, reporter)
    yield "spaces"
    from cxx2cl.emit import emit

    if os.environ.get("CXX2CL_CHECK"):
        from cxx2cl.ir.checker import check

        check(run.spaces)
    run.output = emit(run.spaces, options, reporter)
    yield "output"
