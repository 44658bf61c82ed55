"""The first pass over the tokens: a terminal for each spelling, and a partner for each bracket."""

from __future__ import annotations

from functools import cache

from cxx2cl.preprocess import tokens as kinds
from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.syntax import tables

WORD = "WORD"  # an identifier that has not been classified yet
END = "$END"

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER_OF.values())

_UNDERSCORED = "global local constant private kernel read_only write_only read_write"
_DOUBLY_UNDERSCORED = "asm const volatile inline signed alignof"

# Other spellings of the grammar's keywords.
_SYNONYMS = {
    **{f"__{word}": word for word in _UNDERSCORED.split()},
    **{f"__{word}{tail}": word for word in _DOUBLY_UNDERSCORED.split() for tail in ("", "__")},
    "__restrict__": "__restrict",
    "__attribute": "__attribute__",
    "__typeof": "__typeof__",
    "__decltype": "decltype",
    "__null": "nullptr",
    "__thread": "thread_local",
    "__complex": "_Complex",
    "__complex__": "_Complex",
    "_Alignas": "alignas",
    "_Alignof": "alignof",
    "_Bool": "bool",
    "_Static_assert": "static_assert",
    "_Thread_local": "thread_local",
}

# The spelling in which the syntax tree stores a keyword.
STORED = _SYNONYMS | {"__restrict": "restrict", "__restrict__": "restrict", "__generic": "generic"}

_OPERATOR_WORDS = {
    "and": "&&",
    "and_eq": "&=",
    "bitand": "&",
    "bitor": "|",
    "compl": "~",
    "not": "!",
    "not_eq": "!=",
    "or": "||",
    "or_eq": "|=",
    "xor": "^",
    "xor_eq": "^=",
}

_CXX_ONLY = (
    "addrspace_cast alignas alignof catch char16_t char32_t class const_cast constexpr decltype "
    "delete dynamic_cast explicit friend mutable namespace new noexcept nullptr operator "
    "protected public reinterpret_cast static_assert static_cast template this thread_local "
    "throw try typeid typename using virtual wchar_t"
)
CXX_KEYWORDS = frozenset(_CXX_ONLY.split())

_BY_KIND = {
    kinds.NAME: WORD,
    kinds.NUMBER: "NUMBER",
    kinds.CHAR: "CHAR",
    kinds.STRING: "STRING",
    kinds.PUNCT: "STRAY",
    kinds.PRAGMA: "PRAGMA",
    kinds.END: END,
}
_IGNORED = "IGNORED"
_RESPELLED = "RESPELLED"
_OPENCL_TERMINALS = frozenset({"QUALIFIER", "SPECIFIER"})
_PLAIN_WORDS = frozenset(_UNDERSCORED.split()) - {"private"}  # no keywords of C++
_NOTABLE = _OPENCL_TERMINALS.union(
    CLOSER_OF, CLOSERS, (">>", "this", "PRAGMA", _IGNORED, _RESPELLED)
)


@record
class Stream:
    """`tokens` ends with END. A `>>` is followed by a spare `>`, for when it closes two lists."""

    tokens: list[Token]
    partner: dict[int, int]  # the index of each opening bracket to that of its closing one
    faults: list[SourceError]  # unbalanced brackets; `partner` is of no use if there are any
    packs: bool = False  # it holds a `#pragma pack`


@cache
def _terminals(cxx: bool) -> dict[str, str]:
    terminals = dict(tables.load().terminals)
    terminals |= {synonym: terminals[word] for synonym, word in _SYNONYMS.items()}
    terminals |= {"::": "ROOT", "__extension__": _IGNORED, "_Noreturn": _IGNORED}
    if cxx:
        return terminals | dict.fromkeys(_OPERATOR_WORDS, _RESPELLED)
    return {text: terminal for text, terminal in terminals.items() if text not in CXX_KEYWORDS}


def prepare(source: list[Token], cxx: bool, max_nesting: int) -> Stream:
    terminal_of = _terminals(cxx).get
    stream = Stream([], {}, [])
    tokens = stream.tokens
    unclosed: list[int] = []
    named_this: list[tuple[int, int]] = []  # a parameter called `this`, and the outermost `(`
    plain_words: list[int] = []
    for token in source:
        terminal = token.type = terminal_of(token.text) or _BY_KIND[token.kind]
        tokens.append(token)
        if terminal not in _NOTABLE:
            continue
        if terminal in _OPENCL_TERMINALS:
            if token.text in _PLAIN_WORDS:
                plain_words.append(len(tokens) - 1)
            continue
        if terminal in CLOSER_OF:
            unclosed.append(len(tokens) - 1)
            if len(unclosed) > max_nesting:
                raise too_deep(token, max_nesting)
        elif terminal in CLOSERS:
            if unclosed and CLOSER_OF[tokens[unclosed[-1]].type] == terminal:
                stream.partner[unclosed.pop()] = len(tokens) - 1
            else:
                _mismatch(stream, unclosed, token)
        elif terminal == ">>":
            tokens.append(_second_half(token))
        elif terminal == "this":
            if unclosed and _follows_pointer_type(tokens, unclosed[0]):
                named_this.append((len(tokens) - 1, unclosed[0]))
        elif terminal == "PRAGMA":
            stream.packs |= token.text.startswith("pack")
        elif terminal == _RESPELLED:
            token.text = _OPERATOR_WORDS[token.text]
            token.type = terminal_of(token.text, "")
        else:
            tokens.pop()
    if unclosed and not stream.faults:
        stream.faults.append(_never_closed(stream, _likely_unclosed(stream, unclosed[-1])))
    if not stream.faults:
        for index, opener in named_this:
            _make_this_a_name(stream, index, opener)
        if cxx and any(tokens[i].site.file.included_from for i in plain_words):
            from cxx2cl.syntax import keyword_names

            keyword_names.mark(stream, plain_words)
    return stream


def _follows_pointer_type(tokens: list[Token], opener: int) -> bool:
    """Whether the last token stands after `T *`, in a declarator at program scope."""
    star = len(tokens) - 2
    while tokens[star].text in ("const", "restrict", "__restrict"):
        star -= 1
    if tokens[opener].type != "(" or tokens[star].type != "*":
        return False
    return tokens[star - 1].type in (WORD, "QUALIFIER") or tokens[star - 1].text == "void"


def _make_this_a_name(stream: Stream, index: int, opener: int) -> None:
    """C may call a parameter `this`, as our own output does. It is then a name in that function."""
    tokens = stream.tokens
    end = stream.partner[opener]
    while tokens[end + 1].type == "[":  # it returns a pointer to an array
        end = stream.partner[end + 1]
    if tokens[end + 1].type == "{":
        end = stream.partner[end + 1]
    for token in tokens[index:end]:
        if token.type == "this":
            token.type = WORD


def too_deep(where: Location, limit: int) -> FatalError:
    return FatalError(
        where, f"this is nested more than {limit} levels deep", "raise the limit with --max-nesting"
    )


def _second_half(token: Token) -> Token:
    half = kinds.made_at(token, kinds.PUNCT, ">", spaced=False)
    half.column += 1
    half.type = ">"
    return half


def _mismatch(stream: Stream, unclosed: list[int], closer: Token) -> None:
    """Report a closing bracket that does not fit, and guess which bracket is missing."""
    tokens = stream.tokens
    # Only a `}` may close a `{`, so a stray `)` does not end the function that it is in.
    while unclosed and tokens[unclosed[-1]].type != "{":
        opener = unclosed.pop()
        if CLOSER_OF[tokens[opener].type] == closer.type:
            return
        error = _never_closed(stream, opener)
        stream.faults.append(error.note(closer, f"it is still open at this '{closer.text}'"))
        if closer.type != "}":
            return
    if unclosed and closer.type == "}":
        unclosed.pop()
    elif closer.type != "}" or not stream.faults:
        opening = next(text for text, closing in CLOSER_OF.items() if closing == closer.type)
        stream.faults.append(SourceError(closer, f"this '{closer.text}' has no '{opening}'"))


def _never_closed(stream: Stream, opener: int) -> SourceError:
    token = stream.tokens[opener]
    closing = CLOSER_OF[token.type]
    return SourceError(token, f"this '{token.text}' is never closed: a '{closing}' is missing")


def _likely_unclosed(stream: Stream, outermost: int) -> int:
    """An unclosed `{` takes the `}` of the block around it, which is indented less."""
    margins: dict[tuple[str, int], int] = {}
    for token in stream.tokens:
        site = token.site
        margins.setdefault((site.file.name, site.line), site.column)

    def margin(index: int) -> int:
        site = stream.tokens[index].site
        return margins[site.file.name, site.line]

    for opener, closer in stream.partner.items():
        token = stream.tokens[closer]
        inside = opener > outermost and token.type == "}" and token.expansion is None
        if inside and token.column == margin(closer) < margin(_line_owner(stream, opener)):
            return opener
    return outermost


def _line_owner(stream: Stream, brace: int) -> int:
    """The first token of the statement that a `{` belongs to, which may be lines above it."""
    while brace > 0 and stream.tokens[brace - 1].type not in (";", "{", "}"):
        brace -= 1
    return brace
