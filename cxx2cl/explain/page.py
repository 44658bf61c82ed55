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
from collections.abc import Sequence
from importlib import resources
from typing import Final

from cxx2cl.explain.decisions import Decisions, decide
from cxx2cl.explain.page_data import page_data
from cxx2cl.pipeline import Run
from cxx2cl.support.guard import guarded

# They share one scope, and each may use those before it as it loads.
_SCRIPTS: Final = (
    "elements", "items", "rows", "code", "grid", "cards", "details", "selection", "views",
    "search", "copying", "theme", "page",
)  # fmt: skip


def page(decisions: Decisions, selected: Sequence[str] = ()) -> str:
    """`selected` names the functions or classes that are open at first."""
    data = json.dumps(page_data(decisions) | {"selected": selected}, separators=(",", ":"))
    style = _asset("page.css")
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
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
        f'<iframe title="cxx2cl explain" sandbox="allow-scripts allow-downloads"'
        f' srcdoc="{document}"'
        ' style="width: 100%; height: 720px; border: 1px solid #8884"></iframe>'
    )


def _asset(name: str) -> str:
    return (resources.files("cxx2cl.explain") / "assets" / name).read_text("ascii")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
