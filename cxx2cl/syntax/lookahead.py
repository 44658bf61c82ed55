"""Looking ahead: where a name ends, and whether what follows a type can be a declarator.

These functions take and give token indices. They build nothing and report nothing. Brackets are
skipped in one step and the recursive questions are memoised, so the total work is linear.
"""

from __future__ import annotations

from cxx2cl.support.record import record
from cxx2cl.syntax.scopes import CONSTANT, FUNCTION, TYPE, UNKNOWN, VARIABLE, Scope, Scopes
from cxx2cl.syntax.stream import CLOSER_OF, CLOSERS, END, WORD, Stream, too_deep

POINTERS = frozenset({"*", "&", "&&"})
MODIFIERS = frozenset(
    {"QUALIFIER", "SPECIFIER", "static", "extern", "inline", "constexpr", "mutable", "virtual"}
)
NAME_STARTS = frozenset({WORD, "ROOT", "decltype", "__typeof__", "typename"})
CLOSING_ANGLES = frozenset({">", ">>"})

_TYPE_KEYWORDS = MODIFIERS | {"BUILTIN", "CLASS_KEY", "enum", "typename"}
_AFTER_TEMPLATE_ID = POINTERS | CLOSING_ANGLES | {WORD, "QUALIFIER", "ROOT", "...", *"({),;"}
_AFTER_PARAMETERS = frozenset(
    {"{", "QUALIFIER", "noexcept", "throw", "try", "->", ":", "=", "&", "&&", WORD}
)
_NOT_IN_ARGUMENTS = CLOSERS | {";", END}
_LOGIC = frozenset({"&&", "||", "?", "="})
_FAILED = 0


@record
class Skimmed:
    """A possibly qualified name."""

    kind: str
    end: int  # just after it
    last: int  # its last identifier, or -1 if it ends otherwise: `A::*`, `A::~A`, `decltype(e)`
    marks: list[tuple[int, str]]  # the terminals of its other tokens
    qualifier: str | None  # the part before the last one; empty for a leading `::`


class Lookahead:
    def __init__(self, stream: Stream, scopes: Scopes, cxx: bool, max_nesting: int) -> None:
        self.tokens = stream.tokens
        self.partner = stream.partner
        self.scopes = scopes
        self._cxx = cxx
        self._max_nesting = max_nesting
        self._nesting = 0
        self._angles: dict[int, tuple[int, bool]] = {}
        self._parameter_lists: dict[int, bool] = {}
        self._pragmas = range(0)  # the last run of pragmas that was met

    # Names

    def name(self, i: int, member: bool = False, typed: bool = False) -> Skimmed:
        """Skim the name at `i`. `member` says that it follows `.` or `->`, and `typed` that no
        expression can stand here, so that a `<` can only open arguments."""
        tokens, scopes = self.tokens, self.scopes
        if tokens[i].type == "typename":
            found = self.name(i + 1, typed=True)
            found.kind = TYPE
            return found
        found = Skimmed(TYPE, i, -1, [], None)
        scope: Scope | None = None
        in_class = member or tokens[i].type in ("decltype", "__typeof__")
        if tokens[i].type == "ROOT":
            scope, found.qualifier, i = scopes.root, "", i + 1
        elif tokens[i].type in ("decltype", "__typeof__"):
            found.end = i = self.skip(i + 1)
            if tokens[i].type != "ROOT":
                return found
            found.marks.append((i, "::"))
            found.qualifier, i = "decltype", i + 1
        while True:
            announced = tokens[i - 1].type == "template" and member
            if tokens[i].type == "template":
                announced, i = True, i + 1
            if tokens[i].type != WORD:
                found.kind, found.end = FUNCTION, i
                return found
            text, end = tokens[i].text, i + 1
            qualifies = tokens[end].type == "ROOT"
            if found.qualifier is None:
                symbol = scopes.lookup(text, qualifies)
            else:
                symbol = scopes.member(scope, text, qualifies)
            if tokens[end].type == "<" and self._cxx:
                if typed or announced:
                    close = self.closing_angle(end)[0]
                elif member and found.qualifier is None:
                    close = self._member_arguments(text, end, symbol.kind == TYPE)
                elif symbol.kind == UNKNOWN and in_class:
                    close = self._member_arguments(text, end, names_type=False)
                else:
                    close = self._arguments(symbol.kind, end)
                if close:
                    found.marks.append((end, "OPEN_ANGLE"))
                    end = close + 1
            if tokens[end].type != "ROOT":
                found.kind, found.end, found.last = symbol.kind, end, i
                return found
            found.marks += [(i, "SCOPE_NAME"), (end, "::")]
            scope, found.qualifier, i = symbol.scope, text, end + 1
            in_class = in_class or symbol.kind == TYPE

    def _arguments(self, kind: str, angle: int) -> int:
        """The `>` that closes the `<` after a name of this kind, unless that `<` compares."""
        if kind in (VARIABLE, CONSTANT):
            return _FAILED
        close, plain = self.closing_angle(angle)
        if kind != UNKNOWN or not close or self._starts_with_type(angle):
            return close
        return close if plain and self.tokens[close + 1].type in _AFTER_TEMPLATE_ID else _FAILED

    def _member_arguments(self, text: str, angle: int, names_type: bool) -> int:
        """The same after `a.text` or `T::text`, whose class only sema knows."""
        if self._starts_with_type(angle):
            return self.closing_angle(angle)[0]
        if text in self.scopes.other_member_templates and text not in self.scopes.data_members:
            close, plain = self.closing_angle(angle)
            if close and plain:
                return close
        if not names_type and text not in self.scopes.method_templates:
            return _FAILED
        close, plain = self.closing_angle(angle)
        after = self.tokens[close + 1].type
        if after == "(" and text in self.scopes.method_templates:
            return close if plain or text not in self.scopes.data_members else _FAILED
        return close if names_type and after == "ROOT" else _FAILED

    def _starts_with_type(self, angle: int) -> bool:
        """Whether what follows a `<` cannot be the right side of a comparison."""
        token = self.tokens[angle + 1]
        if token.type in CLOSING_ANGLES:
            return True
        if token.type in _TYPE_KEYWORDS:
            return token.type != "typename" and self.tokens[angle + 2].type not in ("(", "{")
        if token.type != WORD or self.tokens[angle + 2].type in ("(", "{"):
            return False
        if self.tokens[angle + 2].type not in ("<", "ROOT"):
            return self.scopes.lookup(token.text).kind == TYPE
        if self.scopes.lookup(token.text).scope is None:
            return False
        found = self.name(angle + 1)
        return found.kind == TYPE and self.tokens[found.end].type not in ("(", "{")

    def closing_angle(self, angle: int) -> tuple[int, bool]:
        """The `>` that would close the `<` at `angle`, or 0; and whether the tokens between
        are plain, that is, free of the variables and logic that mark a comparison."""
        if angle not in self._angles:
            self._nesting += 1
            if self._nesting > self._max_nesting:
                raise too_deep(self.tokens[angle], self._max_nesting)
            self._angles[angle] = self._find_closing_angle(angle + 1)
            self._nesting -= 1
        return self._angles[angle]

    def _find_closing_angle(self, i: int) -> tuple[int, bool]:
        tokens, plain = self.tokens, True
        while (terminal := tokens[i].type) not in CLOSING_ANGLES:
            if terminal in _NOT_IN_ARGUMENTS:
                return _FAILED, False
            if terminal in NAME_STARTS or terminal == "template":
                found = self.name(i, member=tokens[i - 1].type in (".", "->"))
                plain = plain and found.kind != VARIABLE
                i = max(found.end, i + 1)
            elif terminal == "<" and i in self._angles:
                return self._angles[i][0], False  # a comparison, from which we have searched
            elif terminal == "CAST_KEY" and tokens[i + 1].type == "<":
                i = max(self.closing_angle(i + 1)[0], i) + 1
            elif terminal == "operator" and tokens[i + 1].type in CLOSING_ANGLES:
                i += 3 if tokens[i + 1].type == ">>" else 2
            else:
                plain = plain and tokens[i].text not in _LOGIC
                i = self.skip(i)
        return i, plain

    def skip(self, i: int) -> int:
        """Just after the token at `i`, or after the brackets that open there."""
        terminal = self.tokens[i].type
        if terminal in CLOSER_OF:
            return self.partner[i] + 1
        return i if terminal == END else i + 1

    def after_attributes(self, i: int) -> int:
        tokens = self.tokens
        while True:
            if tokens[i].type in ("__attribute__", "alignas") and tokens[i + 1].type == "(":
                i = self.partner[i + 1] + 1
            elif tokens[i].type == "[" and tokens[i + 1].type == "[":
                i = self.partner[i] + 1
            else:
                return i

    def after_pragmas(self, i: int) -> int:
        if i not in self._pragmas:
            end = i
            while self.tokens[end].type == "PRAGMA":
                end += 1
            self._pragmas = range(i, end)
        return self._pragmas.stop

    # Declarators

    def after_pointers(self, i: int) -> int:
        tokens, start = self.tokens, i
        while True:
            terminal = tokens[i].type
            if terminal in POINTERS or (i > start and self._is_qualifier(i)):
                i = self.after_attributes(i + 1)
            elif terminal in (WORD, "ROOT") and self._is_member_pointer(found := self.name(i)):
                i = found.end + 1
            else:
                return i

    def _is_qualifier(self, i: int) -> bool:
        token = self.tokens[i]
        soft = token.text in ("restrict", "generic") and self.tokens[i + 1].type == WORD
        return soft or token.type == "QUALIFIER"

    def _is_member_pointer(self, found: Skimmed) -> bool:
        return found.last < 0 and self.tokens[found.end].type == "*"

    def after_declarator(self, i: int, named: bool | None) -> int:
        """Skim a declarator that must, must not or (None) may have a name. Gives 0 on failure."""
        tokens = self.tokens
        i = self.after_pointers(i)
        if named is None and tokens[i].type == "...":
            i += 1
        if tokens[i].type == "(" and (named or not self.is_parameter_list(i)):
            if self.after_declarator(i + 1, named) != self.partner[i]:
                return _FAILED
            i = self.partner[i] + 1
        elif tokens[i].type == WORD and named is not False:
            i += 1
        elif named:
            return _FAILED
        while True:
            i = self.after_attributes(i)
            if tokens[i].type == "[":
                i = self.partner[i] + 1
            elif tokens[i].type == "(" and self.is_parameter_list(i):
                i = self._after_function_qualifiers(self.partner[i] + 1, named)
            else:
                return i

    def _after_function_qualifiers(self, i: int, named: bool | None) -> int:
        tokens = self.tokens
        while True:
            terminal = tokens[i].type
            if terminal in ("noexcept", "throw") and tokens[i + 1].type == "(":
                i = self.partner[i + 1] + 1
            elif terminal in ("QUALIFIER", "noexcept", "&", "&&"):
                i += 1
            elif terminal == "->" and not named and (end := self._after_specifiers(i + 1)):
                return self.after_declarator(end, named=False) or i
            else:
                return i

    def _after_specifiers(self, i: int) -> int:
        """Skim specifiers that surely name a type. Gives 0 if there are none."""
        tokens, typed = self.tokens, False
        while True:
            i = self.after_attributes(i)
            terminal = tokens[i].type
            if terminal == "BUILTIN":
                typed, i = True, i + 1
            elif terminal in MODIFIERS or terminal in ("CLASS_KEY", "enum"):
                i += 1
                if not typed and tokens[i].type in NAME_STARTS:
                    typed, i = True, self.name(i, typed=True).end
            elif terminal in NAME_STARTS and not typed:
                found = self.name(i)
                declares = found.kind == UNKNOWN and tokens[found.end].type in (WORD, "QUALIFIER")
                if found.kind != TYPE and not declares:
                    return _FAILED
                typed, i = True, found.end
            else:
                return i if typed else _FAILED

    def is_parameter_list(self, paren: int) -> bool:
        """Whether the parentheses at `paren` can be read as parameters."""
        if paren not in self._parameter_lists:
            self._parameter_lists[paren] = self._skim_parameters(paren + 1)
        return self._parameter_lists[paren]

    def _skim_parameters(self, i: int) -> bool:
        tokens = self.tokens
        while tokens[i].type not in (")", "..."):
            end = self._after_specifiers(i)
            i = end and self.after_declarator(end, named=None)
            if not i or tokens[i].type not in (",", ")", "=", "..."):
                return False
            if tokens[i].type != ",":
                break
            i += 1
        return True

    def ends_function_head(self, paren: int) -> bool:
        """Whether what follows the parentheses at `paren` could not follow an initialiser."""
        after = self.after_attributes(self.partner[paren] + 1)
        return self.tokens[after].type in _AFTER_PARAMETERS

    def is_declaration(self, i: int) -> bool:
        """Whether the tokens from `i`, after a type, are the declarators of a statement."""
        tokens = self.tokens
        while i := self.after_declarator(i, named=True):
            if tokens[i].type == "(":
                i = self.partner[i] + 1
            if tokens[i].type != ",":
                return tokens[i].type in (";", "=", "{", ":")
            i += 1
        return False
