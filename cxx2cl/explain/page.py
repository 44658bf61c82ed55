"""The report as one self-contained page.

Everything that comes from the user's files travels as JSON, and the script only ever makes text
nodes of it. The page's own policy lets nothing else run or load.
"""

from __future__ import annotations

import base64
import hashlib
import html
import json
import string
from importlib import resources
from typing import Final

from cxx2cl.explain.collect import collect, place
from cxx2cl.explain.decisions import Decisions, decide
from cxx2cl.explain.highlight import Token, tokenize
from cxx2cl.explain.marks import Marks
from cxx2cl.explain.model import Place
from cxx2cl.explain.sources import Sources
from cxx2cl.pipeline import Run
from cxx2cl.source.location import Location
from cxx2cl.support.guard import guarded

_SCRIPTS: Final = ("elements.js", "rows.js", "code.js", "grid.js", "details.js", "page.js")


class _PlaceOnPage(Place):
    row: int | None


def page(decisions: Decisions, selected: str | None = None) -> str:
    """`selected` names the function or class that is open at first."""
    data = json.dumps(_data(decisions) | {"selected": selected}, separators=(",", ":"))
    style = _asset("page.css")
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    return string.Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),  # so that nothing in it can end or nest the element
    )


def frame(run: Run) -> str:
    """The page for a notebook, kept apart from the notebook's own styles and scripts."""
    document = html.escape(guarded(lambda: page(decide(run))))
    return (
        f'<iframe title="cxx2cl explain" sandbox="allow-scripts" srcdoc="{document}"'
        ' style="width: 100%; height: 720px; border: 1px solid #8884"></iframe>'
    )


def _data(decisions: Decisions) -> dict[str, object]:
    sources = Sources()
    for file in (decisions.run.source, *decisions.run.tokens.headers.values()):
        if file is decisions.run.source or not file.system:
            sources.add(file)

    def locate(loc: Location) -> _PlaceOnPage:
        return {**place(loc), "row": sources.row(loc)}

    report = collect(decisions, locate)
    origins = [sources.row(loc) for loc in decisions.run.output.lines]
    output = tokenize(decisions.run.output.code)
    marks = Marks(decisions, sources, output)
    return {
        "report": report,
        "files": sources.files,
        "source": [_pieces(row, marks) for row in sources.rows],
        "output": [_pieces(row, marks) for row in output],
        "origins": origins,
        "extents": marks.extents,
    }


def _pieces(row: list[Token], marks: Marks) -> list[object]:
    """Each is plain text, or [text, kind], or [text, kind, marks]."""
    pieces: list[object] = []
    for token in row:
        if token in marks.of:
            pieces.append((token.text, token.kind, list(marks.of[token])))
        elif token.kind not in ("", "name"):
            pieces.append((token.text, token.kind))
        elif pieces and isinstance(pieces[-1], str):
            pieces[-1] += token.text
        else:
            pieces.append(token.text)
    return pieces


def _asset(name: str) -> str:
    return (resources.files("cxx2cl.explain") / "assets" / name).read_text("ascii")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
