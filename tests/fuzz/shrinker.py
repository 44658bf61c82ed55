"""Make a generated program smaller while it still fails.

Each edit keeps evaluation order defined. One that makes the program invalid in another way is
turned down by `fails`, which asks the host's compiler.
"""

import functools

from fuzz.generator.spans import OPTIONAL, STATEMENT, VALUE, VECTOR, Span, render


def shrink(program, fails):
    """Edits the Span in place, and returns its text."""
    fails = functools.cache(fails)
    while _pass(program, fails, values=False) or _pass(program, fails, values=True):
        pass
    return render(program)


def _pass(program, fails, values):
    """Uses go before their declarations, and a whole before its parts."""
    progress = False
    pending = [part for part in program.parts if isinstance(part, Span)]
    while pending:
        span = pending.pop()
        if span.parts and (values or span.key not in (VALUE, VECTOR)):
            for group, parts in _edits(program, span):
                if _attempt(program, group, parts, fails):
                    progress = True
                    break
        pending += [part for part in span.parts if isinstance(part, Span)]
    return progress


def _edits(program, span):
    if span.key not in (OPTIONAL, STATEMENT, VALUE, VECTOR):
        yield [other for other in program.descendants() if other.key == span.key], []
        return
    if span.key in (OPTIONAL, STATEMENT):
        yield [span], []
    elif span.key == VALUE and not span.text().isdigit():
        yield [span], ["1"]
        yield [span], ["0"]
    inner = list(_nearest(span, span.key)) if span.key != OPTIONAL else []
    if span.key == STATEMENT and len(inner) > 1:
        yield [span], inner
    for child in inner:
        yield [span], child.parts


def _nearest(span, key):
    for part in span.parts:
        if isinstance(part, Span) and part.parts:
            yield from [part] if part.key == key else _nearest(part, key)


def _attempt(program, group, parts, fails):
    before, text = [span.parts for span in group], render(program)
    for span in group:
        span.parts = parts
    if (edited := render(program)) != text and fails(edited):
        return True
    for span, old in zip(group, before, strict=True):
        span.parts = old
    return False
