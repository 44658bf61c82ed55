"""Decides what a name is to the grammar: a type, a value, or the start of a functional cast.

Most places take only one of these, and the parser's state tells which. Where both a type and an
expression can start, C++'s rule holds: what can be a declaration or a type is one. A name that
cannot be looked up (misspelt, or dependent without `typename`) is a type if its neighbours say so.
"""

from __future__ import annotations

from cxx2cl.syntax.lookahead import (
    CLOSING_ANGLES,
    MODIFIERS,
    POINTERS,
    Lookahead,
    Skimmed,
)
from cxx2cl.syntax.machine import Machine
from cxx2cl.syntax.scopes import CLASS, CONSTANT, LOCAL, TYPE, UNKNOWN, VARIABLE
from cxx2cl.syntax.stream import WORD
from cxx2cl.syntax.tables import Row

NAME = "NAME"
TYPE_NAME = "TYPE_NAME"
CONSTRUCT = "CONSTRUCT"

SOFT_QUALIFIERS = frozenset({"restrict", "generic", "pipe"})
SOFT_KEYWORDS = SOFT_QUALIFIERS | {"override", "final", "typeof"}

_INTRINSICS = frozenset(
    {"__builtin_offsetof", "__builtin_bit_cast", "__builtin_astype", "__builtin_convertvector"}
)
_ENDS_ARGUMENT = CLOSING_ANGLES | {",", ")", "..."}
_ONLY_AFTER_TYPE = MODIFIERS | {WORD, "operator", "__attribute__", "alignas"}
_AFTER_TYPE = _ONLY_AFTER_TYPE | _ENDS_ARGUMENT | POINTERS | {"(", "[", ";", "ROOT", "BUILTIN"}
_ONLY_OPERANDS = frozenset(
    {WORD, "NUMBER", "CHAR", "STRING", "BOOLEAN", "this", "nullptr", "sizeof", "CAST_KEY", *"~!{"}
)


class Classifier:
    def __init__(self, machine: Machine, ahead: Lookahead) -> None:
        self._machine = machine
        self._ahead = ahead
        self._tokens = ahead.tokens
        self._scopes = ahead.scopes

    def role(self, start: int, name: Skimmed) -> str:
        """NAME, TYPE_NAME or CONSTRUCT, for the name or one-word type at `start`."""
        machine = self._machine
        follow = self._tokens[name.end].type
        context = machine.context(TYPE_NAME)
        if context is not None:
            # LALR tables may reduce for one of these terminals and shift for the other.
            if NAME not in context and not machine.accepts(NAME):
                return TYPE_NAME
            if self._starts_type(start, name, context):
                return TYPE_NAME
        # Sema reads `A::b(c)` as a cast or a call, since `b` may differ between specialisations.
        sure = name.qualifier is None or self._tokens[start].type == "typename"
        constructs = follow == "{" or (follow == "(" and name.kind == TYPE and sure)
        return CONSTRUCT if constructs and machine.accepts(CONSTRUCT) else NAME

    def _starts_type(self, start: int, name: Skimmed, context: Row) -> bool:
        follow = self._tokens[name.end].type
        if "special_name" in context:
            return not self._is_special_name(name)
        if "parameter" in context and CONSTRUCT in context and self._is_function(start - 1):
            return True
        if name.kind == UNKNOWN:
            return self._is_evident_type(start, name, context)
        if name.kind != TYPE:
            return False
        if follow == ")" and name.qualifier is not None and self._is_lone_operand(start, name):
            return False
        if follow == "(" and CONSTRUCT in context:
            return self._declarator_follows(start, name.end, context)
        return follow in _AFTER_TYPE or (follow == "=" and "parameter" in context)

    def _is_lone_operand(self, start: int, name: Skimmed) -> bool:
        """As in `f((T::x), y)`, which can be no cast, whatever `x` is in other specialisations."""
        tokens = self._tokens
        enclosed = tokens[start - 1].type == "(" and tokens[start - 2].type in ("(", ",")
        ends = tokens[name.end + 1].type in (",", ")")
        return (
            enclosed
            and ends
            and tokens[start].type != "typename"
            and self._machine.accepts("NUMBER")
        )

    def _is_function(self, paren: int) -> bool:
        """Whether the `(` after a declarator surely opens parameters, whatever is inside."""
        if self._tokens[paren].type != "(":
            return False
        return self._scopes.home.kind == CLASS or self._ahead.ends_function_head(paren)

    def _is_special_name(self, name: Skimmed) -> bool:
        """Whether a declaration starts with the name of a constructor, destructor or guide."""
        tokens, ahead = self._tokens, self._ahead
        if name.last < 0:
            return name.kind != TYPE
        paren = ahead.after_attributes(name.end)
        if tokens[paren].type != "(" or ahead.after_pointers(paren + 1) > paren + 1:
            return False
        owner = self._scopes.home.name if name.qualifier is None else name.qualifier
        after = tokens[ahead.after_attributes(ahead.partner[paren] + 1)].type
        if after in ("(", "["):
            return False
        return name.kind != TYPE or tokens[name.last].text == owner or after == "->"

    def _declarator_follows(self, start: int, paren: int, context: Row) -> bool:
        """Whether the `(` after a type starts a declarator rather than a cast's operand."""
        ahead = self._ahead
        if "parameter" in context:
            return ahead.is_parameter_list(start - 1)
        if "declaring" in context:
            return ahead.is_declaration(paren)
        # `(T())` and `(T(U()))` are values: nothing casts to a function type.
        inner = paren
        while self._tokens[inner].type == "(":
            inner += 1
        if "argument" not in context and ahead.after_pointers(inner) == inner:
            return False
        end = ahead.after_declarator(paren, named=False)
        return end > 0 and self._tokens[end].type in _ENDS_ARGUMENT

    def _is_evident_type(self, start: int, name: Skimmed, context: Row) -> bool:
        tokens = self._tokens
        if tokens[name.end].type in _ONLY_AFTER_TYPE:
            return True
        end = self._ahead.after_pointers(name.end)
        terminal = tokens[end].type
        if end == name.end:
            cast = terminal == ")" and "type_id" in context and tokens[start - 2].type != "new"
            return cast and "argument" not in context and tokens[end + 1].type in _ONLY_OPERANDS
        if any(token.type == "QUALIFIER" for token in tokens[name.end : end]):
            return True
        if terminal in _ENDS_ARGUMENT:
            folds = terminal == "..." and "fold" in context and "argument" not in context
            return not folds or "parameter" in context
        if terminal != WORD:
            return False
        after = tokens[end + 1].type
        if "declaring" in context and after in ("=", "{", ":"):
            return True
        # In `Foo * p`, an expression would need `p` to exist already.
        if self._scopes.lookup(tokens[end].text).kind in (VARIABLE, CONSTANT):
            return False
        if "parameter" in context:
            return self._scopes.home.kind != LOCAL and after in (",", ")", "=", "[")
        return "statement" in context and after in (";", ",", "[") and tokens[end - 1].type != "&&"

    def keyword(self, i: int) -> str | None:
        """The terminal for a word that is a keyword only in some places, if this is one."""
        text, machine = self._tokens[i].text, self._machine
        follow = self._tokens[i + 1].type
        if text in SOFT_QUALIFIERS:
            return "QUALIFIER" if machine.accepts("QUALIFIER") and self._qualifies(i) else None
        if text in ("override", "final"):
            heads_class = text == "final" and follow in ("{", ":")
            wanted = heads_class or not machine.accepts(NAME)
            return "VIRTUAL_SPECIFIER" if wanted and machine.accepts("VIRTUAL_SPECIFIER") else None
        if follow != "(" or self._scopes.lookup(text).kind != UNKNOWN:
            return None
        if text == "typeof":
            return "__typeof__" if machine.accepts("__typeof__") else None
        intrinsic = text.startswith(("__is_", "__has_")) or text in _INTRINSICS
        return "INTRINSIC" if intrinsic and machine.accepts("INTRINSIC") else None

    def _qualifies(self, i: int) -> bool:
        tokens, machine = self._tokens, self._machine
        kind = self._scopes.lookup(tokens[i].text).kind
        follow = tokens[self._ahead.after_attributes(i + 1)].type
        if kind == TYPE and machine.accepts(TYPE_NAME):
            return False
        if follow in MODIFIERS or follow in (WORD, "BUILTIN", "CLASS_KEY", "enum", "typename"):
            return True
        if not machine.accepts(NAME):
            return not machine.accepts(TYPE_NAME) or follow not in ("ROOT", "<")
        if machine.accepts("NUMBER"):
            return kind == UNKNOWN and tokens[i - 1].type == "[" and follow in ("]", "NUMBER")
        if follow in POINTERS:
            return True
        after_pointer = tokens[i - 1].type in POINTERS or tokens[i - 1].type == "QUALIFIER"
        unnamed = follow in (",", ")") and machine.accepts(")")
        return after_pointer and unnamed and tokens[i].text == "restrict"
