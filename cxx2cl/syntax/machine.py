"""lark's LALR parser, with the questions that choosing a terminal asks of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, TypeAlias

from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.support.record import record
from cxx2cl.syntax.stream import END
from cxx2cl.syntax.tables import STARTS, Row, Rule, Tables

Builder: TypeAlias = Callable[[list[Any]], Any]
Configuration: TypeAlias = ParseConf[int]


@record
class Marker:
    """A terminal that is no single token of the source."""

    type: str
    loc: Location
    value: Any = None
    after_brace: bool = False


def configure(tables: Tables, sources: Iterable[object]) -> dict[str, Configuration]:
    """For each start symbol, the tables joined to the functions of `sources` that rules name."""
    builders = {name: source for source in sources for name in dir(source)}
    callbacks: dict[Rule, Builder] = {}
    for rule in tables.rules:
        build = getattr(builders[rule.builder], rule.builder) if rule.builder else itemgetter(0)
        callbacks[rule] = _with_holes(build, rule.holes) if rule.holes else build
    # lark reads these as its own table and rule classes, whose attributes they share.
    shared: Any = (tables, callbacks)
    return {start: ParseConf(shared[0], shared[1], start) for start in STARTS}


def _with_holes(build: Builder, holes: tuple[int, ...]) -> Builder:
    def fill_and_build(children: list[Any]) -> Any:
        for hole in holes:
            children.insert(hole, None)
        return build(children)

    return fill_and_build


class Machine:
    """One run of the parser. `feed` raises lark's UnexpectedToken."""

    def __init__(self, configuration: Configuration) -> None:
        parser: Any = ParserState(configuration, None)  # type: ignore[arg-type]
        self.feed: Callable[..., Any] = parser.feed_token
        self.states: list[int] = parser.state_stack
        self.values: list[Any] = parser.value_stack
        self.rows: list[Row] = parser.parse_conf.states

    def finish(self, where: Location) -> Any:
        return self.feed(Marker(END, where), is_end=True)

    def context(self, terminal: str) -> Row | None:
        """The row of the state that would shift `terminal`, or None if it is an error here.

        The row also lists the rules that can start there. Nothing is built or changed.
        """
        rows, states = self.rows, self.states
        depth = len(states) - 1
        row = rows[states[depth]]
        while step := row.get(terminal):
            if step[0] is Shift:
                return row
            rule = step[1]
            depth -= len(rule.expansion) - 1
            below = rows[states[depth - 1]] if rule.expansion else row
            row = rows[below[rule.name][1]]
        return None

    def accepts(self, terminal: str) -> bool:
        return self.context(terminal) is not None

    def settle(self, terminal: str) -> None:
        """Run the reductions that `terminal` would cause, so that their effects can be seen."""
        step = self.rows[self.states[-1]].get(terminal)
        if step and step[0] is not Shift:
            self.feed(Marker(terminal, NOWHERE))
            self.unwind(len(self.values) - 1)

    def unwind(self, depth: int) -> None:
        """Keep only the first `depth` values."""
        del self.states[depth + 1 :]
        del self.values[depth:]
