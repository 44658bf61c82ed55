"""Text to preprocessing tokens, with one regular expression."""

from __future__ import annotations

import re
import sys
from itertools import islice

from cxx2cl.preprocess.comments import comment_text
from cxx2cl.preprocess.tokens import CHAR, END, NAME, NUMBER, PUNCT, STRAY, STRING, Token
from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location, SourceFile

# No-break and other wide spaces arrive with code that was pasted from a web page.
_SPACE = r" \t\f\v\xa0\u2000-\u200b\u202f\u3000\ufeff"
_LETTER = r"[\w$\u0300-\u036f]"
_UNIVERSAL = r"\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}"

# The first two lines are short cuts for most tokens, which more than halve the time of matching.
_TOKEN = re.compile(
    rf"""([{_SPACE}]*+)(
      [(),;\[\]{{}}\n] | [a-zA-Z_][a-zA-Z_0-9]*+(?=[ -!#%&(-/:-?\[\]\n])
    | [-+*/=<>?:&](?=[ (a-zA-Z]) | \.(?=[a-zA-Z])
    | (?:u8|[uUL])?R"([^\s()\\]{{0,16}})\((?s:.*?)(?:\)\3"(?:_\w*|sv\b)?|\Z)
    | ""i[fl]?\b
    | (?:u8|[uUL])?(?:"(?:[^"\\\n]|\\.)*+"(?:sv\b)?|'(?:[^'\\\n]|\\.)*+')(?:_\w*)?
    | \.?[0-9](?:[eEpP][+-]|'?\w|[.$])*+
    | (?:{_LETTER}++|{_UNIVERSAL})++
    | //.* | /\*(?s:.*?)(?:\*/|\Z)
    | \#[ \t]*include(?:_next)?[ \t]*<[^>\n]{{0,4096}}>
    | \.\.\. | ->\*? | \.\* | :: | \+\+ | -- | && | \|\| | \#\# | <<=? | >>=? | [-+*/%^&|<>=!]=
    | <:(?!:[^:>]) | :> | <% | %> | %:(?:%:)?
    | ["'].* | . | \Z
    )""",
    re.VERBOSE,
)
_SPLICE = re.compile(rf"(\\[{_SPACE}]*(?:\n|\Z))")

_PUNCTUATORS = (
    "( ) [ ] { } , ; . ... -> ->* .* : :: ? ~ ! + - * / % ^ & | < > = ++ -- && || << >> "
    "+= -= *= /= %= ^= &= |= <<= >>= <= >= == != ##"
)
_RESPELLED = {"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##", "#": "#"}
_COMMON = {text: (PUNCT, sys.intern(text)) for text in _PUNCTUATORS.split()}


def tokenize(file: SourceFile) -> list[Token]:
    """The tokens of `file` as they are written, directives included, and then END."""
    return [token for group in scan(file) for token in group] + [end_of(file)]


def end_of(file: SourceFile) -> Token:
    """An END token just after the last visible character of `file`."""
    text = file.text.rstrip()
    return Token(
        file, text.count("\n") + 1, len(text) - text.rfind("\n"), None, None, END, "", spaced=True
    )


def scan(file: SourceFile, text: str | None = None, line: int = 1) -> list[list[Token]]:
    """Split `file`, or the part `text` that starts at `line`, into groups of tokens.

    A group is one directive, from its `#`, or all that stands between two directives.
    """
    return _Scanner(file, file.text if text is None else text, line).run()


def without_trigraphs(text: str) -> str:
    """C has them, and C++17 does not."""
    for last, meant in zip("=/'()!<>-", "#\\^[]|{}~", strict=True):
        text = text.replace("??" + last, meant)
    return text


def has_more_tokens(text: str, most: int) -> bool:
    """Whether `text` has over `most` tokens. It makes none, so it needs no memory."""
    if len(text) <= most:
        return False
    # One match takes a token with all that precedes it, and the end of the text is the last one.
    gap = rf"(?:[\n{_SPACE}]++|//.*+|/\*(?s:.*?)(?:\*/|\Z))*+"
    matches = re.finditer(gap + _TOKEN.pattern, text, re.VERBOSE)
    return any(found[2] for found in islice(matches, most, None))


def scan_fragment(text: str, where: Location) -> list[Token]:
    """The tokens of text that the preprocessor made, all located at `where`."""
    tokens = [token for group in scan(where.file, text, where.line) for token in group]
    for token in tokens:
        token.line, token.column, token.expansion = where.line, where.column, where.expansion
        token.comment = None
    return tokens


def single_token(text: str) -> tuple[str, str] | None:
    """The kind and usual spelling of `text`, if it is exactly one token."""
    if text.isidentifier():
        return NAME, text
    match = _TOKEN.match(text)
    if match is None or match[2] != text:
        return None
    if text in _RESPELLED:
        return PUNCT, _RESPELLED[text]
    kind = _kind_of(text)
    return None if kind == STRAY or (text[0] == "/" and kind != PUNCT) else (kind, text)


def stay_apart(left: str, right: str) -> bool:
    """Whether two tokens are still those two when nothing stands between them."""
    if left + right in ("..", "<::"):  # what follows them could change the answer
        return False
    match = _TOKEN.match(left + right)
    return match is not None and match[2] == left


def _kind_of(text: str) -> str:
    if text in _COMMON:
        return PUNCT
    if text.isidentifier():
        return NAME
    if text[0] in "0123456789.":
        return NUMBER
    if re.fullmatch(r"""(?s)\w*R"([^(]*+)\(.*\)\1"\w*|\w*"(?:[^"\\]|\\.)*+"\w*""", text):
        return STRING
    if re.fullmatch(r"\w*'(?:[^'\\]|\\.)*+'\w*", text):
        return CHAR
    return NAME if text.replace("$", "_").isidentifier() else STRAY


class _Scanner:
    """The state of one pass over a text."""

    def __init__(self, file: SourceFile, text: str, line: int) -> None:
        self.file = file
        self.line = line
        self.origin = -1  # the offset just before the current physical line
        self.groups: list[list[Token]] = []
        self.group: list[Token] = []
        self.first = 0  # the index in `group` of the current logical line's first token
        self.above: list[str] = []  # the comments directly above that token
        self.trailing: list[str] = []  # the comments after the line's last token so far
        self.commented = -1  # the length of `group` at this line's last comment
        self.known = dict(_COMMON)  # each spelling's kind, and the one string that its tokens share
        # A backslash and newline may stand inside any token, so they are cut out beforehand.
        pieces = _SPLICE.split(text) if "\\" in text else [text]
        self.text = "".join(pieces[::2])
        self.splices: list[tuple[int, str]] = []  # offset and spelling, the next one last
        offset = 0
        for before, splice in zip(pieces[::2], pieces[1::2], strict=False):
            offset += len(before)
            self.splices.append((offset, splice))
        self.splices.append((sys.maxsize, ""))
        self.splices.reverse()

    def run(self) -> list[list[Token]]:
        file, known, new = self.file, self.known, object.__new__
        offset, after_space = 0, True
        line, origin, add, splice = self.line, self.origin, self.group.append, self.splices[-1][0]
        for space, text, _ in _TOKEN.findall(self.text):
            if space:
                offset += len(space)
                after_space = True
            if offset >= splice:
                self._pass_splices(offset)
                line, origin, splice = self.line, self.origin, self.splices[-1][0]
            if text in known:
                token = new(Token)  # in two thirds of the constructor's time
                token.file, token.line, token.column = file, line, offset - origin
                token.kind, token.text = known[text]
                token.spaced, token.type, after_space = after_space, "", False
                token.expansion = token.comment = None
                add(token)
            elif text == "\n" or not text:
                self._end_line()
                self.line = line = line + 1
                self.origin = origin = offset
                add, after_space = self.group.append, True
            else:
                after_space = self._uncommon(text, offset, after_space)
                line, origin, splice = self.line, self.origin, self.splices[-1][0]
                add = self.group.append
            offset += len(text)
        self._end_group()
        return self.groups

    def _uncommon(self, text: str, offset: int, spaced: bool) -> bool:
        """Take a comment, or a token whose kind is not known yet. True for a comment."""
        token = Token(self.file, self.line, offset - self.origin, None, None, PUNCT, text, spaced)
        if text.isidentifier():
            token.kind, token.text = self.known[text] = NAME, sys.intern(text)
            self.group.append(token)
            return False
        if text.startswith(("//", "/*")):
            self._comment(token)
            self._pass_lines(text, offset)
            return True
        if text[0] == "#" or text in _RESPELLED:
            self._respelled(token)
            return False
        token.kind = _kind_of(text)
        if token.kind == STRING and text.partition('"')[0].endswith("R"):
            token.text = self._with_splices(text, offset)
            self._pass_lines(text, offset)
        elif token.kind == STRAY and text[0] not in "'\"" and '"' not in text and len(text) > 1:
            token.text = re.sub(_UNIVERSAL, lambda match: chr(int(match[0][2:], 16)), text)
            token.kind = NAME if _kind_of(token.text) == NAME else STRAY
        else:
            self.known[text] = token.kind, text
        self.group.append(token)
        return False

    def _respelled(self, token: Token) -> None:
        """Take a digraph, a `#`, or the whole of `#include <...>`, where `//` is no comment."""
        text = token.text
        token.text = _RESPELLED.get(text, "#")
        if token.text == "#" and self.first == len(self.group):
            self._end_group()
        self.group.append(token)
        if text not in _RESPELLED:
            for kind, pattern in ((NAME, r"\w+"), (STRING, "<.*")):
                for match in list(re.finditer(pattern, text))[:1]:
                    column = token.column + match.start()
                    self.group.append(
                        Token(self.file, self.line, column, None, None, kind, match[0], spaced=True)
                    )

    def _comment(self, token: Token) -> None:
        text = token.text
        if text[1] == "*" and (len(text) < 4 or not text.endswith("*/")):
            raise FatalError(token, "this comment is never closed", "end it with */")
        if self.file.system:
            return
        if self.first == len(self.group):
            self.above.append(text)
        elif self.commented == len(self.group):
            self.trailing.append(text)
        else:
            self.trailing = [text]
        self.commented = len(self.group)

    def _end_line(self) -> None:
        group = self.group
        count = len(group)
        if self.first < count:
            if self.above:
                group[self.first].comment = comment_text(self.above)
                self.above = []
            elif self.commented == count:
                group[self.first].comment = comment_text(self.trailing)
            if group[0].text == "#":
                self._end_group()
            else:
                self.first = count
        elif self.above and self.commented < 0:
            self.above = []  # a blank line parts a comment from what follows
        self.commented = -1

    def _end_group(self) -> None:
        if self.group:
            self.groups.append(self.group)
            self.group, self.first, self.commented = [], 0, -1

    def _pass_splices(self, offset: int) -> None:
        while self.splices[-1][0] <= offset:
            self.line += 1
            self.origin = max(self.origin, self.splices.pop()[0] - 1)

    def _pass_lines(self, text: str, offset: int) -> None:
        if "\n" in text:
            self.line += text.count("\n")
            self.origin = offset + text.rfind("\n")

    def _with_splices(self, text: str, offset: int) -> str:
        """A raw string as it was written."""
        pieces, done = [], 0
        for position, splice in reversed(self.splices):
            if position >= offset + len(text):
                break
            if position > offset + text.index("("):
                pieces += [text[done : position - offset], splice]
                done = position - offset
        return "".join(pieces) + text[done:]
