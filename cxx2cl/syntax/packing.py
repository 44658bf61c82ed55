"""`#pragma pack`. It goes by the order of the text, in which templates are not checked."""

from __future__ import annotations

import re

from cxx2cl.preprocess.tokens import PRAGMA, Token
from cxx2cl.syntax.builders.state import State

_NAME, _NUMBER = r"(?P<name>[^\W\d]\w*)", r"(?P<size>\d\w*)"
_FORMS = (
    rf"(?P<action>){_NUMBER}?",
    rf"(?P<action>push)(,{_NAME})?(,{_NUMBER})?",
    rf"(?P<action>push),{_NUMBER},{_NAME}",
    rf"(?P<action>pop)(,{_NAME})?",
    r"(?P<action>show)",
)
_SIZES = {"0": None, **{text: n for n in (1, 2, 4, 8, 16) for text in (str(n), hex(n))}}


def note_limits(state: State, tokens: list[Token]) -> None:
    """Note the limit at each `}` that has one. As in GCC, a class takes that of its last brace."""
    limit: int | None = None
    saved: list[tuple[str | None, int | None]] = []
    for token in tokens:
        if limit and token.text == "}":
            state.packing[token] = limit
        elif token.kind == PRAGMA and token.text.startswith("pack"):
            limit = _obey(state, token, limit, saved)


def _obey(
    state: State, token: Token, limit: int | None, saved: list[tuple[str | None, int | None]]
) -> int | None:
    text = re.sub(r" ?([(),]) ?", r"\1", token.text)
    found = next(filter(None, [re.fullmatch(rf"pack\({form}\);?", text) for form in _FORMS]), None)
    if found is None:
        way_out = "write pack(N), pack(), pack(push, N) or pack(pop)"
        state.error(token, "this #pragma pack is malformed", way_out)
        return limit
    action, name, size = map(found.groupdict().get, ("action", "name", "size"))
    if size and size not in _SIZES:
        state.error(token, "#pragma pack takes 1, 2, 4, 8 or 16")
        return limit
    if action == "push":
        saved.append((name, limit))
    elif action == "pop":
        named = [index for index, entry in enumerate(saved) if name and entry[0] == name]
        if not saved or (name and not named):
            state.warn("ignored-pragmas", token, "this pop finds no push to match it")
        if named:
            del saved[named[-1] + 1 :]
        return saved.pop()[1] if saved else limit
    if size:
        return _SIZES[size]
    return limit if action else None
