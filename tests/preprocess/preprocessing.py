"""Short ways to run the preprocessor in tests."""

from cxx2cl.options import Options
from cxx2cl.preprocess import preprocess
from cxx2cl.preprocess.lexer import tokenize
from cxx2cl.source.diagnostics import FatalError, Reporter
from cxx2cl.source.files import decode_source
from cxx2cl.source.render import render


def attempt(source, **options):
    """The result, or None after a fatal error, and the diagnostics."""
    reporter = Reporter(max_errors=1000)
    data = source if isinstance(source, bytes) else source.encode()
    try:
        chosen = Options(**options)
        main = decode_source("k.clpp", data, charset=chosen.input_charset)
        result = preprocess(main, chosen, reporter)
    except FatalError as error:
        return None, [*reporter.diagnostics, error.diagnostic]
    return result, reporter.diagnostics


def tokens(source, **options):
    """The tokens before END, of a source that must bring no diagnostic."""
    result, diagnostics = attempt(source, **options)
    assert [render(d) for d in diagnostics] == []
    return result.tokens[:-1]


def words(source, **options):
    return [token.text for token in tokens(source, **options)]


def split(text):
    """The tokens of `text`, not preprocessed."""
    return [token.text for token in tokenize(decode_source("expected", text.encode()))[:-1]]


def report(source, **options):
    """Every diagnostic, as the user sees it."""
    return "".join(render(d) + "\n" for d in attempt(source, **options)[1])


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
