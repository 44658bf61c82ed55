"""Finds the code that the source leaves out on a device that lacks an extension.

The source is read again without each extension that it tests. So the test may have any form, and
may pass through macros of its own:

    #if defined(cl_khr_fp64) || defined(cl_amd_fp64)
    #define HAS_DOUBLE
    #endif
"""

from __future__ import annotations

from cxx2cl.opencl.macros import device_macros, is_extension, twins
from cxx2cl.options import Options
from cxx2cl.preprocess.directives import Preprocessor
from cxx2cl.preprocess.tokens import NAME, Preprocessed, Token, position
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import replace


def mark_guarded(
    result: Preprocessed, tested: set[str], main: SourceFile, options: Options
) -> None:
    defined = {*device_macros(options), *(name for name, body in options.macros if body)}
    for extension in sorted({twins(name)[0] for name in tested if is_extension(name)} & defined):
        lacking = replace(options, macros=[*options.macros, (extension, None)])
        for token in _lost(result.tokens, main, lacking):
            guard = result.guards.get(position(token), frozenset())
            result.guards[position(token)] = guard | {extension}


def _lost(tokens: list[Token], main: SourceFile, options: Options) -> list[Token]:
    """The names that these options leave out, unless another branch has them in their place."""
    reporter = Reporter()
    try:
        others = Preprocessor(main, options, reporter).run().tokens
    except SourceError:
        return []
    if reporter.errors:  # the source insists on the extension
        return []
    keys = [_key(token) for token in tokens]
    remaining = {_key(token) for token in others}
    gained = {text for text, _ in remaining.difference(keys)}
    return [
        token
        for token, key in zip(tokens, keys, strict=True)
        if token.kind == NAME and key not in remaining and token.text not in gained
    ]


def _key(token: Token) -> tuple[str, tuple[object, ...]]:
    """What the same token has in two readings of the source."""
    places: list[object] = []
    at: Location | None = token.site
    while at is not None:
        places += (at.file.name, at.line, at.column)
        at = at.file.included_from
    return token.text, tuple(places)
