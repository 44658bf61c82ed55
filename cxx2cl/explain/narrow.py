"""`--function NAME`."""

from __future__ import annotations

import difflib
import re

from cxx2cl.explain.model import Explanation, Function

_OPERATOR = r"\boperator\s*(?:\(\)|\[\]|[^\w\s(]+)"


def narrowed(whole: Explanation, wanted: str) -> Explanation:
    """The functions that `wanted` names, with their classes and tagged pointers."""
    key = _squeezed(wanted)
    functions = [function for function in whole["functions"] if key in _names(function)]
    classes = {
        item["name"]
        for item in whole["classes"]
        if key in _spellings(item["name"]) or any(key == v["c_name"] for v in item["variants"])
    }
    chosen = {function["name"] for function in functions}
    chosen |= {f["name"] for f in whole["functions"] if f["member_of"] in classes}
    shown = classes | {function["member_of"] for function in functions}
    return {
        "version": whole["version"],
        "classes": [item for item in whole["classes"] if item["name"] in shown],
        "functions": [function for function in whole["functions"] if function["name"] in chosen],
        "tagged": [pointer for pointer in whole["tagged"] if pointer["function"] in chosen],
    }


def nearest(whole: Explanation, wanted: str) -> str | None:
    names = {name for function in whole["functions"] for name in _names(function)}
    names |= {name for item in whole["classes"] for name in _spellings(item["name"])}
    return next(iter(difflib.get_close_matches(_squeezed(wanted), sorted(names), 1)), None)


def _names(function: Function) -> set[str]:
    return _spellings(function["name"]) | {clone["c_name"] for clone in function["clones"]}


def _spellings(name: str) -> set[str]:
    """`A<int>::f(int) const` is also `A<int>::f(int)`, `A<int>::f`, `A::f`, `f` and so on."""
    scopes: list[tuple[str, str]] = []  # each part of the name, with and without its arguments
    full = bare = ""
    depth, tails = 0, [""]
    for piece in re.finditer(rf"^\(lambda[^)]*\)|{_OPERATOR}|::|.", name):
        if depth == 0 and piece[0] == "(" and full:
            rest = name[piece.start() :]
            tails += [rest, rest[: rest.rindex(")") + 1]]
            break
        if depth == 0 and piece[0] == "::":
            scopes.append((full, bare))
            full = bare = ""
            continue
        depth += piece[0] == "<"
        full += piece[0]
        bare += "" if depth else piece[0]
        depth -= piece[0] == ">"
    scopes.append((full, bare))
    return {
        _squeezed("::".join(parts[start:]) + tail)
        for parts in zip(*scopes, strict=True)
        for start in range(len(scopes))
        for tail in tails
    }


def _squeezed(name: str) -> str:
    return re.sub(r"\s+", "", name).removeprefix("::")
