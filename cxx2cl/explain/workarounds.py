"""The lines of the output that are there for a driver, and why.

A rule in `drivers/` is blamed for the lines that are new once it has run, and its file's first
paragraph is the reason. A group of macros has its reason in the comment above it. So a new rule or
macro is explained with no change here.
"""

from __future__ import annotations

import importlib
import inspect
import itertools
import re
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from cxx2cl.emit import Output, emit
from cxx2cl.emit.driver_macros import REASON
from cxx2cl.explain.outlines import Position, position
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import walk
from cxx2cl.pipeline import Pass, Run
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.support.record import fields, record

_Line = tuple[Position, str]  # what is the same about a line in two outputs


@record
class Workaround:
    reason: str
    rule: str | None
    lines: set[int]  # from 0


class Blame:
    """Make it before the first rule runs."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._state = _state(run.module)
        self._rules: list[Pass] = []
        self._blamed: list[tuple[_Line, frozenset[Pass]]] = [
            (line, frozenset()) for line in _lines(self._printed()).values()
        ]

    def after(self, rule: Pass) -> None:
        before, self._state = self._state, _state(self._run.module)
        if self._state != before:  # most rules find nothing, and printing is the slow part
            self._rules.append(rule)
            lines = list(_lines(self._printed()).values())
            self._blamed = list(zip(lines, self._carried(lines, {rule}), strict=True))

    def workarounds(self) -> list[Workaround]:
        """Once the run has its output."""
        output = self._run.output
        lines = _lines(output)
        blamed = dict(zip(lines, self._carried(list(lines.values()), set()), strict=True))
        found = [
            Workaround(_reason(rule), rule.name, {n for n in blamed if rule in blamed[n]})
            for rule in self._rules
        ]
        for reason, group, uses in _macros(output):
            users = [
                workaround for workaround in found if workaround.rule and workaround.lines & uses
            ]
            for workaround in users:
                workaround.lines |= group
            if not users:
                found.append(Workaround(reason, None, group | uses))
        return sorted([w for w in found if w.lines], key=lambda workaround: min(workaround.lines))

    def _printed(self) -> Output:
        return emit(self._run.module, self._run.options, Reporter(), self._run.tokens)

    def _carried(self, lines: list[_Line], culprits: set[Pass]) -> list[frozenset[Pass]]:
        """An old line keeps its blame. A new one also takes that of the lines that it replaces."""
        old: dict[_Line, deque[frozenset[Pass]]] = {}
        for line, rules in self._blamed:
            old.setdefault(line, deque()).append(rules)
        kept = [old[line].popleft() if old.get(line) else None for line in lines]
        replaced: dict[Position, set[Pass]] = {}
        for (at, _), gone in old.items():
            replaced.setdefault(at, set()).update(*gone)
        return [
            frozenset(culprits | replaced.get(at, set())) if rules is None else rules
            for (at, _), rules in zip(lines, kept, strict=True)
        ]


def _lines(output: Output) -> dict[int, _Line]:
    """Those of code. A rule may indent a line, or renumber a temporary in it, and not change it."""
    return {
        number: (position(loc), re.sub(r"_\d+\b|\s+", "", text))
        for number, (text, loc) in enumerate(
            zip(output.code.split("\n"), output.lines, strict=False)
        )
        if loc is not None and loc is not REASON
    }


def _state(module: ir.Module) -> list[object]:
    """It is equal before and after a pass that changes nothing."""
    parts: list[Any] = [module, *module.constants]
    for function in module.functions:
        nodes = list(walk(function.body)) if function.body else []
        parts += [function, *function.params, *nodes]
        parts += [node.variable for node in nodes if type(node) is ir.Declare]
    getters = {kind: attrgetter(*fields(kind)) for kind in set(map(type, parts))}
    return [getters[type(part)](part) for part in parts]


def _reason(rule: Pass) -> str:
    about = inspect.getdoc(importlib.import_module(f"cxx2cl.{rule.path}")) or rule.name
    return " ".join(about.partition("\n\n")[0].split())


def _macros(output: Output) -> Iterator[tuple[str, set[int], set[int]]]:
    """For each group: its reason, its lines, and those that use a name of ours that it defines."""
    texts = output.code.split("\n")
    for first in (number for number, loc in enumerate(output.lines) if loc is REASON):
        group = list(itertools.takewhile(bool, texts[first:]))
        names = set(re.findall(r"#define (CXX2CL_\w+)", "\n".join(group)))
        uses = {
            number
            for number, loc in enumerate(output.lines if names else ())
            if loc is not None and names.intersection(re.findall(r"CXX2CL_\w+", texts[number]))
        }
        yield group[0].removeprefix("// "), set(range(first, first + len(group))), uses
