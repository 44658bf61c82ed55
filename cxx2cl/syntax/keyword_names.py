"""OpenCL's keywords as the names that a plain C++ header takes them for.

    int kernel() const;    template <class K> int run(K& kernel) { return kernel.taps * local; }

A keyword of OpenCL stands before a type, or between a type and its `*`. Anywhere else in a header
the word is a name. Where both readings fit, as in `a * local * b`, it is a name if it has been one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.syntax.lookahead import CLOSING_ANGLES, MODIFIERS, NAME_STARTS, POINTERS
from cxx2cl.syntax.stream import WORD

if TYPE_CHECKING:
    from cxx2cl.syntax.stream import Stream

_STARTS_TYPE = MODIFIERS | NAME_STARTS | {"BUILTIN", "CLASS_KEY", "enum", "__attribute__"}
_ENDS_TYPE = POINTERS | CLOSING_ANGLES | {WORD, "BUILTIN", "QUALIFIER", ")"}
_NAMES_A_SCOPE = frozenset({"CLASS_KEY", "enum", "namespace", "using", "typename"})
_BEFORE_MEMBER = frozenset({".", "->", "ROOT"})


def mark(stream: Stream, places: list[int]) -> None:
    """Make names of those of the keywords at `places` that can only be names."""
    tokens = stream.tokens
    values: set[str] = set()
    scopes: set[str] = set()  # types and namespaces
    for i in places:
        token, before, after = tokens[i], _before(stream, i), tokens[i + 1].type
        if token.site.file.included_from is None:  # the main file can use a header's members
            is_value = token.text in values and after not in _STARTS_TYPE
            is_name = before in _BEFORE_MEMBER and (is_value or token.text in scopes)
            is_name = is_name and not _before_type(stream, i)
        elif before in _NAMES_A_SCOPE and (after == "ROOT" or after not in _STARTS_TYPE):
            scopes.add(token.text)
            is_name = True
        elif after == "ROOT" or (after in _STARTS_TYPE and token.text in scopes):
            is_name = token.text in scopes and not _before_type(stream, i)
        else:
            known = (token.text in values or token.text in scopes) and before != "BUILTIN"
            is_name = not _may_qualify(stream, i) or (known and after not in _STARTS_TYPE)
            values.update([token.text] * is_name)
        if is_name:
            token.type = WORD


def _before(stream: Stream, i: int) -> str:
    """The terminal before the token at `i`, less the attributes of `struct [[x]] name`."""
    tokens, key = stream.tokens, i - 1
    if tokens[key].type in (")", "]"):
        while key and tokens[key].type not in ("CLASS_KEY", ";", "{", "}"):
            key -= 1
        opener = key + 1 + (tokens[key + 1].type in ("__attribute__", "alignas"))
        if tokens[key].type == "CLASS_KEY" and stream.partner.get(opener) == i - 1:
            return "CLASS_KEY"
    return tokens[i - 1].type


def _before_type(stream: Stream, i: int) -> bool:
    """Whether a whole type follows, as in `local float x` and not in `local x`."""
    first, second = stream.tokens[i + 1].type, stream.tokens[i + 2].type
    return first == "BUILTIN" or (first == WORD and second in (WORD, "<", "*", "&"))


def _may_qualify(stream: Stream, i: int) -> bool:
    tokens = stream.tokens
    after = tokens[i + 1].type
    if after in _STARTS_TYPE or (after == "[" and tokens[i + 2].type == "["):
        return True
    if tokens[i].text == "kernel" or tokens[i - 1].type not in _ENDS_TYPE:
        return False
    if after in POINTERS:
        return True
    if after == "(":  # as in `float global (*rows)[4]`
        following = tokens[stream.partner[i + 1] + 1].type
        return tokens[i + 2].type in POINTERS and following in ("[", "(")
    first = i - 1
    while tokens[first].type == "QUALIFIER":
        first -= 1
    if tokens[first].type == ")":  # a method's qualifier
        return after in (";", "{", "=", ":", "->", "noexcept")
    while first and tokens[first].type not in ("<", "=", "(", ";", "{", "}"):
        first -= 1
    # As a template's argument or an alias, `int global` is a type.
    return tokens[first].type in ("<", "=") and tokens[first - 1].type == WORD and after != "."
