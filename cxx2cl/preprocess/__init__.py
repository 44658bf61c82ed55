"""Text to tokens: includes, macros and conditionals."""

from __future__ import annotations

from cxx2cl.opencl.macros import is_extension
from cxx2cl.options import Options
from cxx2cl.preprocess.directives import Preprocessor
from cxx2cl.preprocess.tokens import Preprocessed
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import SourceFile


def preprocess(main: SourceFile, options: Options, reporter: Reporter) -> Preprocessed:
    """The tokens of `main` and its headers. Errors go to `reporter`; a FatalError is raised."""
    preprocessor = Preprocessor(main, options, reporter)
    result = preprocessor.run()
    if any(map(is_extension, preprocessor.tested)) and not reporter.errors:
        from cxx2cl.preprocess.guards import mark_guarded

        mark_guarded(result, preprocessor.tested, main, options)
    return result
