"""`--function NAME`."""

from __future__ import annotations

import difflib

from cxx2cl.explain.model import Explanation, Function
from cxx2cl.explain.names import spellings, squeezed


def narrowed(whole: Explanation, wanted: str) -> Explanation:
    """The functions that `wanted` names, with their classes and all that is said of them."""
    key = squeezed(wanted)
    functions = [function for function in whole["functions"] if key in _names(function)]
    classes = {
        item["name"]
        for item in whole["classes"]
        if key in spellings(item["name"]) or any(key == v["c_name"] for v in item["variants"])
    }
    chosen = {function["name"] for function in functions}
    chosen |= {f["name"] for f in whole["functions"] if f["member_of"] in classes}
    shown = classes | {function["member_of"] for function in functions}
    return {
        **whole,
        "classes": [item for item in whole["classes"] if item["name"] in shown],
        "functions": [function for function in whole["functions"] if function["name"] in chosen],
        "tagged": [
            p for p in whole["tagged"] if p["function"] in chosen or p["member_of"] in classes
        ],
        "kernels": [kernel for kernel in whole["kernels"] if kernel["function"] in chosen],
        "workarounds": [w for w in whole["workarounds"] if chosen.intersection(w["functions"])],
    }


def nearest(whole: Explanation, wanted: str) -> str | None:
    names = {name for function in whole["functions"] for name in _names(function)}
    names |= {name for item in whole["classes"] for name in spellings(item["name"])}
    return next(iter(difflib.get_close_matches(squeezed(wanted), sorted(names), 1)), None)


def _names(function: Function) -> set[str]:
    return spellings(function["name"]) | {clone["c_name"] for clone in function["clones"]}
