"""The report for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

import click

from cxx2cl.explain import model
from cxx2cl.opencl.spaces import Space

_INTRODUCTION: Final = (
    "A pointer with no written space can point anywhere, so a function gets one C",
    "clone for each way it is used: _g_ global, _l_ local, _p_ private, _c_ constant.",
)
_COLOURS: Final = {"global": "blue", "local": "green", "private": "yellow", "constant": "magenta"}
_WIDTH: Final = 100
_MOST_LISTED: Final = 8


def render(report: model.Explanation, whole: bool = True) -> str:
    """With ANSI colours. The `whole` report opens with the idea, and only counts library code."""
    methods: dict[str | None, list[model.Function]] = {}
    for function in report["functions"]:
        if not whole or (_is_used(function) and not function["library"]):
            methods.setdefault(function["member_of"], []).append(function)
    sections = [list(_INTRODUCTION)] if whole else []
    for item in report["classes"]:
        if not whole or not item["library"]:
            sections.append(list(_class(item, methods.pop(item["name"], []))))
    sections += [list(_function(function)) for rest in methods.values() for function in rest]
    sections += [list(_tagged(pointer)) for pointer in report["tagged"]]
    if whole:
        sections.append(list(_summary(report)))
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _is_used(function: model.Function) -> bool:
    return bool(function["clones"] or function["written_out"])


def _class(item: model.Class, methods: list[model.Function]) -> Iterator[str]:
    yield _heading("class ", item["name"], item["location"])
    for variant in item["variants"]:
        if variant["members"]:
            yield f"  struct {variant['c_name']}   {_slots(variant['members'])}"
        elif not methods:
            yield f"  struct {variant['c_name']}   holds no pointer, so it serves every space"
    for method in methods:
        yield from (f"  {line}" for line in _function(method))


def _function(function: model.Function) -> Iterator[str]:
    clones = function["clones"]
    count = f", {len(clones)} clones" if len(clones) > 1 else ""
    kind = "kernel " if function["kernel"] else ""
    yield _heading(kind, function["name"], function["location"], count)
    if places := list(dict.fromkeys(map(_place, function["written_out"]))):
        calls = "some of its calls" if clones else "its calls"
        yield f"  written out at {calls}: {_listed(places)}"
    elif not clones:
        yield "  no clone: no kernel calls it at run time"
    for clone in clones:
        yield f"  {clone['signature']}"
        slots = [slot for slot in (clone["this"], *clone["parameters"], clone["result"]) if slot]
        if spaces := _slots(slots):
            yield f"      {spaces}"
        if clone["calls"]:
            yield from (f"      {line}" for line in _chain(clone))
        elif not clone["signature"].startswith("__kernel "):
            yield "      " + click.style("made by default, though no kernel calls it", dim=True)


def _slots(slots: list[model.Slot]) -> str:
    return ", ".join(_slot(slot) for slot in slots if slot["spaces"] or slot["variant"])


def _slot(slot: model.Slot) -> str:
    tagged = "(tagged)" if len(slot["spaces"]) > 1 else None
    words = [f"{slot['name']}:", _spaces(slot["spaces"]), tagged, slot["variant"]]
    return " ".join(filter(None, words))


def _spaces(spaces: list[Space]) -> str:
    return " or ".join(click.style(space, fg=_COLOURS[space]) for space in spaces)


def _chain(clone: model.Clone) -> list[str]:
    links = [f"{call['caller']} ({_place(call['location'])})" for call in clone["calls"]]
    if left_out := clone["depth"] - len(links):
        links.insert(1, f"({_counted(left_out, 'more call')})")
    line = "called from " + " -> ".join(links)
    lines = [f"called from {links[0]}", *(f"         -> {link}" for link in links[1:])]
    return [click.style(text, dim=True) for text in ([line] if len(line) < _WIDTH - 8 else lines)]


def _tagged(pointer: model.Tagged) -> Iterator[str]:
    yield _heading("tagged pointer: ", pointer["subject"], pointer["location"])
    yield f"  in {_visible(pointer['function'])}"
    yield f"  may point to {_spaces(pointer['spaces'])} memory, so each access tests a tag"
    for cause in pointer["causes"]:
        yield f"  {_spaces([cause['space']])}, because"
        for step in cause["steps"]:
            yield f"      {_place(step['location'])}: {_visible(step['text'])}"


def _summary(report: model.Explanation) -> Iterator[str]:
    unused = [
        _visible(f["name"]) for f in report["functions"] if not _is_used(f) and not f["library"]
    ]
    if unused:
        yield f"Not in the output, since no kernel calls them at run time: {_listed(unused)}."
    if library := sum(len(f["clones"]) for f in report["functions"] if f["library"]):
        yield f"Not shown: {_counted(library, 'clone')} from system headers; --function shows any."
    if tagged := len(report["tagged"]):
        yield f"{_counted(tagged, 'tagged pointer')} (_d_ in a name); all other spaces are static."
    else:
        yield "Every space is known at compile time, so nothing is tested at run time."


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _heading(kind: str, name: str, where: model.Place, remark: str = "") -> str:
    place = click.style(_place(where) + remark, dim=True)
    return f"{kind}{click.style(_visible(name), bold=True)}   {place}"


def _place(where: model.Place) -> str:
    return f"{_visible(where['file'])}:{where['line']}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _visible(text: str) -> str:
    """A file's name must not be able to drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in text)
