"""The report for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

import click

from cxx2cl.explain import model
from cxx2cl.explain.names import bare
from cxx2cl.opencl.spaces import Space

_INTRODUCTION: Final = (
    "A pointer with no written space can point anywhere, so a function gets one C",
    "clone for each way it is used: _g_ global, _l_ local, _p_ private, _c_ constant.",
)
_COLOURS: Final = {"global": "blue", "local": "green", "private": "yellow", "constant": "magenta"}
_WIDTH: Final = 100
_MOST_LISTED: Final = 8
_MOST_QUOTED: Final = 4  # lines of C under one heading of the whole report
_FATES: Final[dict[model.Fate, str]] = {
    "inlined": "written out at",
    "simplified": "simplified away at",
    "recursive": "turned into a loop at",
}


def render(report: model.Explanation, whole: bool = True) -> str:
    """With ANSI colours. The `whole` report opens with the idea, and only counts library code."""
    kernels = {kernel["c_name"]: list(_kernel(kernel, whole)) for kernel in report["kernels"]}
    methods: dict[str | None, list[list[str]]] = {}
    for function in report["functions"]:
        if not whole or (_is_used(function) and not function["library"]):
            entry = list(_function(function, kernels, whole))
            methods.setdefault(function["member_of"], []).append(entry)
    sections = [list(_INTRODUCTION)] if whole else []
    for item in report["classes"]:
        if not whole or not item["library"]:
            sections.append(list(_class(item, methods.pop(item["name"], []))))
    sections += [entry for rest in methods.values() for entry in rest]
    sections += [list(_tagged(pointer)) for pointer in report["tagged"]]
    sections.append(
        [*map(_workaround, report["workarounds"]), *(_summary(report) if whole else ())]
    )
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _is_used(function: model.Function) -> bool:
    return bool(function["clones"] or function["replaced"] or function["recursion"])


def _class(item: model.Class, methods: list[list[str]]) -> Iterator[str]:
    yield _heading("class ", item["name"], item["location"])
    for variant in item["variants"]:
        if variant["members"]:
            yield f"  struct {variant['c_name']}   {_slots(variant['members'])}"
        elif not methods:
            yield f"  struct {variant['c_name']}   holds no pointer, so it serves every space"
    yield from (f"  {line}" for method in methods for line in method)


def _function(
    function: model.Function, kernels: dict[str, list[str]], whole: bool
) -> Iterator[str]:
    clones = function["clones"]
    count = f", {len(clones)} clones" if len(clones) > 1 else ""
    kind = "kernel " if function["kernel"] else ""
    yield _heading(kind, function["name"], function["location"], count)
    if indirect := function["indirect"]:
        yield from _indirect(indirect)
    if recursion := function["recursion"]:
        yield from _recursion(recursion, function["name"])
    yield from _replaced(function, whole)
    if not _is_used(function):
        yield "  no clone: no kernel calls it at run time"
    for clone in clones:
        yield f"  {clone['signature']}"
        slots = [slot for slot in (clone["this"], *clone["parameters"], clone["result"]) if slot]
        if clone["c_name"] in kernels:  # its signature has the spaces
            slots = [slot for slot in slots if slot["variant"]]
        if spaces := _slots(slots):
            yield f"      {spaces}"
        if clone["calls"]:
            yield from (f"      {line}" for line in _chain(clone))
        elif clone["c_name"] in kernels:
            yield from (f"      {line}" for line in kernels[clone["c_name"]])
        else:
            yield "      " + click.style("made by default, though no kernel calls it", dim=True)


def _indirect(indirect: model.Indirect) -> Iterator[str]:
    where = f" at {_places(indirect['locations'])}" if indirect["locations"] else ""
    yield f"  the call{where} can reach" + (":" if indirect["reaches"] else " nothing, so it fails")
    yield from (f"      {_visible(name)}" for name in indirect["reaches"])


def _recursion(recursion: model.Recursion, name: str) -> Iterator[str]:
    if recursion["depth"] is None:
        yield "  recursive: only tail calls, so it is a loop with no stack"
    else:
        frames = f"a depth of {recursion['depth']}, in frames of {_bytes(recursion['frame_bytes'])}"
        yield f"  recursive: {frames}; the stack is {_bytes(recursion['stack_bytes'])}"
    if others := [_visible(other) for other in recursion["cycle"] if other != name]:
        yield f"      in a cycle with {_listed(others)}"


def _replaced(function: model.Function, whole: bool) -> Iterator[str]:
    for fate, words in _FATES.items():
        if calls := [call for call in function["replaced"] if call["fate"] == fate]:
            every = len(calls) == len(function["replaced"]) and not function["clones"]
            places = _places([call["location"] for call in calls])
            yield f"  {words} {'its calls' if every else 'some of its calls'}: {places}"
            yield from _quoted([line for call in calls for line in call["code"]], whole)


def _quoted(code: list[model.Line], whole: bool) -> Iterator[str]:
    lines = sorted({line["line"]: line["text"] for line in code}.items())
    shown = lines[:_MOST_QUOTED] if whole else lines
    yield from (f"      {click.style(f'C line {n}:', dim=True)} {text}" for n, text in shown)
    if more := len(lines) - len(shown):
        yield "      " + click.style(f"and {_counted(more, 'more line')}", dim=True)


def _kernel(kernel: model.Kernel, whole: bool) -> Iterator[str]:
    local = f"{_bytes(kernel['local_bytes'])} of local memory"
    if kernel["local_parameters"]:
        local += f" and what the host gives {_listed(kernel['local_parameters'])}"
    needs = list(kernel["needs"])
    if group := kernel["work_group"]:
        needs.append("work-groups of " + " x ".join(map(str, group)))
    private = f"{_bytes(kernel['private_bytes'])} of private arrays"
    yield f"{local}; {private}; needs {', '.join(needs) or 'only OpenCL 1.2'}"
    listed = [] if whole else kernel["local_variables"] + kernel["private_arrays"]
    for v in listed + kernel["variables"]:
        place = click.style(_place(v["location"]), dim=True) if v["location"]["line"] else ""
        size = f"{_bytes(v['bytes'])} of {_spaces([v['space']])} memory"
        yield f"{_visible(v['name'])}: {size}   {place}".rstrip()


def _workaround(workaround: model.Workaround) -> str:
    lines = [line["line"] for line in workaround["code"]]
    where = f"C line{'s' * (len(lines) > 1)} {_listed(_ranges(lines))}"
    return f"For a driver, {where}: {click.style(workaround['reason'], dim=True)}"


def _ranges(numbers: list[int]) -> list[str]:
    known = set(numbers)
    firsts = [number for number in numbers if number - 1 not in known]
    lasts = [number for number in numbers if number + 1 not in known]
    return [f"{a}-{b}" if b > a else str(a) for a, b in zip(firsts, lasts, strict=True)]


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
    gone = [f for f in report["functions"] if any(call["direct"] for call in f["replaced"])]
    if names := _listed([_visible(bare(f["name"])) for f in gone if f["library"]]):
        yield f"Written out or simplified away: {names}; --function shows what is left of any."
    if any(set(report["needs"]) - set(kernel["needs"]) for kernel in report["kernels"]):
        yield f"To build the whole file, a device needs {', '.join(report['needs'])}."
    if tagged := len(report["tagged"]):
        yield f"{_counted(tagged, 'tagged pointer')} (_d_ in a name); all other spaces are static."
    else:
        yield "Every space is known at compile time, so nothing is tested at run time."


def _listed(items: list[str]) -> str:
    items = list(dict.fromkeys(items))
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _heading(kind: str, name: str, where: model.Place, remark: str = "") -> str:
    place = click.style(_place(where) + remark, dim=True)
    return f"{kind}{click.style(_visible(name), bold=True)}   {place}"


def _place(where: model.Place) -> str:
    return f"{_visible(where['file'])}:{where['line']}"


def _places(places: list[model.Place]) -> str:
    return _listed([_place(where) for where in places])


def _bytes(count: int) -> str:
    return _counted(count, "byte")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _visible(text: str) -> str:
    """A file's name must not be able to drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in text)
