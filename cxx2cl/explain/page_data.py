"""What the page's script is told: the report, and the two sides as rows of marked tokens."""

from __future__ import annotations

import itertools

from cxx2cl.explain import model, names
from cxx2cl.explain.collect import collect, place
from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.highlight import Token, tokenize
from cxx2cl.explain.labels import labels
from cxx2cl.explain.marks import Marks
from cxx2cl.explain.sources import PlaceOnPage, Sources
from cxx2cl.source.location import Location


def page_data(decisions: Decisions) -> dict[str, object]:
    located: list[tuple[PlaceOnPage, Location]] = []

    def locate(loc: Location) -> PlaceOnPage:
        located.append(({**place(loc), "row": None}, loc.site))
        return located[-1][0]

    report = collect(decisions, locate)
    sources = _sources(decisions, [loc for _, loc in located])
    for where, loc in located:
        where["row"] = sources.row(loc)
    origins = [dict.fromkeys(map(sources.row, places)) for places in decisions.remains.places]
    output = tokenize(decisions.run.output.code)
    marks = Marks(decisions, report, sources, output)
    return {
        "report": _for_script(report),
        "files": sources.files,
        "source": [_pieces(row, marks) for row in sources.rows],
        "output": [_pieces(row, marks) for row in output],
        "origins": [[row for row in rows if row is not None] for rows in origins],
        "extents": marks.extents,
    }


def _sources(decisions: Decisions, reported: list[Location]) -> Sources:
    run = decisions.run
    own = [file for path, file in run.tokens.headers.items() if path not in run.tokens.system_files]
    lowered = [outline.places.values() for outline in decisions.outlines.values()]
    used = itertools.chain(reported, *lowered, *decisions.remains.places)
    return Sources([run.source, *own], used)


def _for_script(report: model.Explanation) -> dict[str, object]:
    """With what the grid and the search need of names, and with rows for quoted code."""
    groups: dict[str | None, list[str]] = {}
    for function in report["functions"]:
        groups.setdefault(function["member_of"], []).append(_own_name(function))
    short = {owner: labels(group) for owner, group in groups.items()}
    classes = labels([item["name"] for item in report["classes"]])
    return {
        **report,
        "classes": [_named(item, classes[item["name"]]) for item in report["classes"]],
        "functions": [
            _named(f, short[f["member_of"]][_own_name(f)])
            | {"replaced": [_with_rows(call) for call in f["replaced"]]}
            for f in report["functions"]
        ],
        "workarounds": [_with_rows(workaround) for workaround in report["workarounds"]],
    }


def _own_name(function: model.Function) -> str:
    owner = function["member_of"]
    return function["name"].replace(f"{owner}::", "", 1) if owner else function["name"]


def _named(item: model.Class | model.Function, label: str) -> dict[str, object]:
    spellings = sorted(names.spellings(item["name"], scoped=True))
    return {**item, "label": label, "bare": names.bare(item["name"]), "spellings": spellings}


def _with_rows(holder: model.Replacement | model.Workaround) -> dict[str, object]:
    return {**holder, "code": [line["line"] - 1 for line in holder["code"]]}


def _pieces(row: list[Token], marks: Marks) -> list[object]:
    """Each is plain text, or [text, kind], or [text, kind, marks]."""

    def look(token: Token) -> object:
        """Neighbours that look alike are one piece, so `+=` is one link."""
        return marks.of.get(token) or ("" if token.kind == "name" else token.kind)

    pieces: list[object] = []
    for shared, group in itertools.groupby(row, look):
        tokens = list(group)
        text, kind = "".join(token.text for token in tokens), tokens[0].kind
        if isinstance(shared, dict):
            pieces.append((text, kind, list(shared)))
        else:
            pieces.append((text, kind) if shared else text)
    return pieces
