"""Cuts a standard header into directives and top-level declarations, without tokenizing it.

This reads only the headers that ship with cxx2cl, whose layout docs/preprocessor.md describes.
A declaration that it cannot name is always kept, so a doubt costs time and nothing else.
"""

from __future__ import annotations

import re

from cxx2cl.support.record import record

_COMMENT = re.compile(r"//(?! declares:).*|/\*(?s:.*?)\*/")
_NAMESPACE = re.compile(r"(?:inline )?namespace[\w :]*\{|\}")
_MACRO_CALL = re.compile(r"[A-Z_][A-Z_0-9]+\(.*\);?", re.DOTALL)
_NESTED = r"(?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*\))*+\))*+\))*+"
_NOISE = re.compile(rf"\[\[.*?\]\]|\b(?:decltype|alignas|__attribute__) ?\({_NESTED}\)|\bfinal\b")
_ANGLES = re.compile(rf"<(?:[^<>()]++|\({_NESTED}\))*+>")
_DECLARATOR = re.compile(r"([\w\s:*&]*?)\b(\w+)\s*(?:[(={;\[]|:(?!:))")
_DEDUCED = re.compile(r"(?:^|,)\s*(?:const )?(\w+)<(?:const )?(\w+)[.,>]")
_OBJECT_AFTER_BODY = re.compile(r"\}\s*\w+;$")
_END_OF_LIST = re.compile(r"[(){;]| : ")
_TEMPLATE_PARAMETER = re.compile(r"[\w.] (\w+)[,>]")
_SEVERAL_NAMES = re.compile(r"[^({=]*+=[^({,]*+,")
_WORD = re.compile(r"\w+")


@record
class Piece:
    text: str
    line: int
    directive: bool = False
    names: tuple[str, ...] = ()  # it is needed if any of these is used; with none, always
    is_class: bool = False
    subjects: tuple[str, ...] = ()  # templates that it applies to, and is useless without


def outline(text: str) -> list[Piece] | None:
    """The pieces of a header; None if a directive, #pragma aside, splits a declaration."""
    pieces: list[Piece] = []
    lines: list[str] = []
    declared: tuple[str, ...] = ()
    depth = 0
    bare = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        words = line.strip()
        if not lines:
            if not words or words.startswith("//"):
                declared = tuple(words.split()[2:])
                continue
            if words[-1] in "{}" and _NAMESPACE.fullmatch(words):
                pieces.append(Piece(line, number))
                continue
        lines.append(line)
        directive = lines[0].lstrip().startswith("#")
        if directive:
            complete = not words.endswith("\\")
        elif words.startswith("#") and not words.startswith("#pragma"):
            return None
        else:
            depth += line.count("{") - line.count("}")
            complete = depth == 0 and _ends_declaration(lines, words)
        if complete:
            piece = Piece("\n".join(lines), number + 1 - len(lines), directive, declared)
            if not directive and not declared:
                _identify(piece)
            pieces.append(piece)
            lines = []
    return None if lines else pieces


def _ends_declaration(lines: list[str], last: str) -> bool:
    if not last.endswith(("}", ")")):
        return last.endswith(";")
    text = "".join(lines).strip()
    if text.count("(") != text.count(")"):
        return False
    return last[-1] != ")" or _MACRO_CALL.fullmatch(text) is not None


def _identify(piece: Piece) -> None:
    """Find the name that a declaration declares, and the templates that it applies to."""
    text = piece.text.strip()
    if _MACRO_CALL.fullmatch(text) or _OBJECT_AFTER_BODY.search(text[-80:]):
        return
    head = text[: text.find("{") + 1] or text
    if "[[" in head or "decltype" in head or "align" in head or "__attr" in head or "final" in head:
        head = _NOISE.sub(" ", head)
    before, operator, after = head.partition("operator")
    if operator and "(" not in _without_angles(before) and not after[:1].isidentifier():
        piece.subjects = _subjects(before, after.partition("(")[2])
        return
    flat = _without_angles(head)
    match = _DECLARATOR.match(flat)
    if match is None or _SEVERAL_NAMES.match(flat):
        return
    specifiers, name = match[1].split(), match[2]
    is_class = not {"struct", "class", "union"}.isdisjoint(specifiers)
    if not specifiers or "namespace" in specifiers:
        return
    if name == "enum" or (("enum" in specifiers or "typedef" in specifiers) and "{" in head):
        piece.names = (name,) if {"enum", "class"} <= {*specifiers} else ()
    elif match[1].endswith("::") and "using" not in specifiers:
        piece.names = (*_WORD.findall(specifiers[-1]), name)  # a member, outside its class
    else:
        piece.names, piece.is_class = (name,), is_class
        if "using" not in specifiers and (is_class or match[0].endswith("(")):
            before, _, rest = head.replace("\n", " ").partition(
                f" {name}{'<' if is_class else '('}"
            )
            piece.subjects = _subjects(before, rest)


def _without_angles(text: str) -> str:
    count = 1
    while count and "<" in text:
        text, count = _ANGLES.subn("", text)
    return text


def _subjects(before: str, rest: str) -> tuple[str, ...]:
    """The templates `C` of parameters or arguments `C<T>`, where `T` is deduced."""
    if "<" not in rest or not before.startswith("template"):
        return ()
    listed = _END_OF_LIST.split(rest, 1)[0]
    if "::" in listed or "=" in listed:
        return ()
    deducible = _TEMPLATE_PARAMETER.findall(before)
    return tuple(name for name, argument in _DEDUCED.findall(listed) if argument in deducible)
