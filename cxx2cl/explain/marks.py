"""Which tokens of the page's two sides are pointers or links.

A mark holds in one clone or struct variant, so a token of the C++ may have many.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias, cast

from cxx2cl.explain import model
from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.highlight import Token
from cxx2cl.explain.mentions import Mention, Mentions
from cxx2cl.explain.names import is_constructor, leaf
from cxx2cl.explain.source_tokens import SourceTokens, Spot
from cxx2cl.explain.sources import PlaceOnPage, Sources
from cxx2cl.explain.tag_copies import tag_origins
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Pointer, Struct
from cxx2cl.opencl.spaces import SPACES
from cxx2cl.source.location import Location

# The C name where it holds, a letter for each space, and what it leads to. That is a C name, or a
# place in the report's lists: "class 2", "function 0", "tagged 1", or the replaced "call 0 3".
Mark: TypeAlias = tuple[str, str, tuple[str, ...]]


class Marks:
    def __init__(
        self,
        decisions: Decisions,
        report: model.Explanation,
        sources: Sources,
        output: list[list[Token]],
    ) -> None:
        self.of: dict[Token, dict[Mark, None]] = {}
        self.extents: dict[str, tuple[int, int]] = {}  # each definition's first and last row
        self._names = decisions.run.output.names
        self._sources = sources
        self._tokens = SourceTokens(sources.rows)
        self._tag_origins = tag_origins(decisions)
        self._defined = {
            name: owner
            for owner, name in self._names.items()
            if isinstance(owner, ir.Function | Struct)
        }
        self._named_calls: set[Token] = set()
        self._object_calls: list[tuple[Spot, Mark]] = []
        mentions = Mentions(decisions)
        for name, first, last in self._definitions(output):
            owner = self._defined[name]
            self.extents[name] = first, last
            found = mentions.of(owner)
            self._mark_output(name, found, output[first : last + 1])
            for mention in found:
                self._mark_source(name, mention)
        self._mark_report(report)

    def _definitions(self, output: list[list[Token]]) -> Iterator[tuple[str, int, int]]:
        """The output has one declaration after another, each ending its last row."""
        first, depth, name, is_body = None, 0, "", False
        for index, row in enumerate(output):
            code = [t for t in row if t.kind not in ("comment", "directive") and t.text.strip()]
            for token in code:
                first = index if first is None else first
                if not token.kind:
                    depth += token.text.count("{") - token.text.count("}")
                    is_body |= depth > 0
                elif depth == 0 and token.kind != "string" and token.text in self._defined:
                    # A function's own name comes before the types of its parameters.
                    is_function = isinstance(self._defined.get(name), ir.Function)
                    name = name if is_function else token.text
            if first is not None and code and depth == 0 and code[-1].text.endswith(("}", ";")):
                owner = self._defined.get(name)
                is_struct = is_body and output[first][0].text in ("typedef", "struct", "union")
                if isinstance(owner, ir.Function) or (owner is not None and is_struct):
                    yield name, first, index
                first, name, is_body = None, "", False

    def _mark_output(self, within: str, found: list[Mention], rows: list[list[Token]]) -> None:
        expected: dict[str, list[Mark]] = {}
        for mention in found:
            if mention.named in self._names:
                mark = self._mark(within, mention)
                expected.setdefault(self._names[mention.named], []).append(mark)
        tokens: dict[str, list[Token]] = {}
        for token in (token for row in rows for token in row):
            if token.kind in ("name", "keyword"):
                tokens.setdefault(token.text, []).append(token)
        for name, same in tokens.items():
            marks = expected.get(name) or [(within, "", (name,) * (name in self._defined))]
            # The emitter may drop or repeat a mention. Then only unanimous marks are safe.
            if len(marks) != len(same):
                marks = marks[:1] * len(same) if len(set(marks)) == 1 else []
            for token, mark in zip(same, marks, strict=False):
                self._add([token], mark)

    def _mark_source(self, within: str, mention: Mention) -> None:
        _, letters, targets = self._mark(within, mention)
        named, spot = mention.named, (self._sources.row(mention.loc), mention.loc.column)
        if _is_lettered(mention):
            self._add(self._tokens.name(spot, _spelling(mention)), (within, letters, ()))
        if not isinstance(named, ir.Function):
            self._add(self._tokens.name(spot, _spelling(mention)), (within, "", targets))
        elif mention.called:
            self._mark_call(
                spot, named.name.display, (within, "", targets), indirect=named.dispatcher
            )

    def _mark_call(self, spot: Spot, callee: str, mark: Mark, *, indirect: bool) -> None:
        name = leaf(callee)
        if tokens := self._tokens.call(spot, name) if name != "operator()" else []:
            self._named_calls.update(tokens)
            self._add(tokens, mark)
        elif indirect or name == "operator()":
            self._object_calls.append((spot, mark))
        elif is_constructor(callee):
            self._add(self._tokens.construction(spot), mark)

    def _mark_report(self, report: model.Explanation) -> None:
        for number, item in enumerate(report["classes"]):
            tokens = self._tokens.name(_spot(item["location"]), leaf(item["name"]))
            self._add(tokens, ("", "", (f"class {number}",)))
        for number, function in enumerate(report["functions"]):
            name, indirect = function["name"], function["indirect"] is not None
            tokens = self._tokens.definition(_spot(function["location"]), leaf(name))
            self._add(tokens, ("", "", (f"function {number}",)))
            for index, call in enumerate(function["replaced"]):
                if call["direct"]:
                    mark: Mark = "", "", (f"call {number} {index}",)
                    self._mark_call(_spot(call["location"]), name, mark, indirect=indirect)
        for spot, mark in self._object_calls:
            self._add(self._tokens.call_of_object(spot, self._named_calls), mark)
        for number, pointer in enumerate(report["tagged"]):
            tokens = [t for t in self._tokens.at(_spot(pointer["location"])) if t not in self.of]
            self._add(tokens, ("", "", (f"tagged {number}",)))

    def _add(self, tokens: Iterable[Token], mark: Mark) -> None:
        for token in tokens if mark[1] or mark[2] else ():
            self.of.setdefault(token, {})[mark] = None

    def _mark(self, within: str, mention: Mention) -> Mark:
        named, letters = mention.named, "".join(space[0] for space in mention.spaces)
        if isinstance(named, ir.Function):
            return within, letters, (self._names[named],)
        origins = self._tag_origins.get(named.loc, []) if len(letters) > 1 else []
        return within, letters, tuple(f"tagged {number}" for number in origins)


def _spot(place: model.Place) -> Spot:
    return cast(PlaceOnPage, place)["row"], place["column"]


def _is_lettered(mention: Mention) -> bool:
    """Whether a letter after this name in the C++ would be read rightly."""
    named = mention.named
    if _written(mention.loc) == "operator":
        return False  # the name goes on
    # This may be a reference to a pointer, and the letter would be taken for the pointer's.
    type = named.result if isinstance(named, ir.Function) else named.type
    return not (isinstance(type, Pointer) and isinstance(type.target, Pointer))


def _spelling(mention: Mention) -> str:
    """The name in the C++. A variable that was split by space has a suffix in the C."""
    named, written = mention.named, _written(mention.named.loc)
    if isinstance(named, ir.Function):
        return leaf(named.name.display)
    suffix = named.name.removeprefix(f"{written}_").partition("_")[0]
    return written if suffix in SPACES else named.name


def _written(loc: Location) -> str:
    return getattr(loc, "text", "")
