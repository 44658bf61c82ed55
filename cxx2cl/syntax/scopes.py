"""A light table of names: enough to tell a type from a value, and no more.

Sema does the real lookup. Here a class template and its specialisations are one scope, so a
member is known only where they all agree on its kind. A symbol is visible from its position in the
token stream, so a function body that is parsed late does not see what was declared after it.
"""

from __future__ import annotations

from cxx2cl.opencl.typenames import TYPE_NAMES, VECTOR_TYPES
from cxx2cl.support.record import fresh, record
from cxx2cl.syntax.nodes import Name

# Kinds of symbol. A `<` compares after the first two, and opens arguments after the next two.
VARIABLE = "variable"
CONSTANT = "constant"
FUNCTION = "function"  # variable templates too
TYPE = "type"
NAMESPACE = "namespace"  # also a kind of scope
UNKNOWN = "unknown"

# Kinds of scope.
CLASS = "class"
TEMPLATE = "template"
LOCAL = "local"


@record
class Symbol:
    kind: str
    scope: Scope | None = None  # its members, if they are known
    vector: bool = False
    position: int = 0
    hidden: Symbol | None = None  # an earlier symbol of this name in this scope


@record
class Scope:
    kind: str
    parent: Scope | None  # where lookup goes on
    outer: Scope | None  # what is current again when this scope ends
    names: dict[str, Symbol] = fresh(factory=dict)
    # A class's bases or the targets of using-directives, each with the position where it counts.
    links: dict[Scope, int] = fresh(factory=dict)
    name: str = ""
    borrowed: bool = False  # entered by a qualified declarator, as in `int A::f(B b)`
    controls: int = 0  # how many `if`s, `switch`es and loops are open


DEPENDENT = 1 << 62  # the position of a base that unqualified lookup skips

_UNKNOWN = Symbol(UNKNOWN)
_PLAIN_TYPE = Symbol(TYPE)
_BUILT_IN_VECTOR = Symbol(TYPE, vector=True)
_BUILT_IN_TEMPLATES = frozenset(
    {"__underlying_type", "__make_integer_seq", "__type_pack_element", "__without_address_space"}
)


class Scopes:
    def __init__(self) -> None:
        self.root = self.current = Scope(NAMESPACE, None, None)
        self.position = 0  # the index of the last name that was read
        # The names of members of any class, for `a.b<c` when the class of `a` is not known.
        self.members: set[str] = set()
        self.data_members: set[str] = set()
        self.value_members: set[str] = set()
        self.method_templates: set[str] = set()
        self.other_member_templates: set[str] = set()

    # Entering and leaving

    def push(self, kind: str) -> Scope:
        outer = parent = self.current
        # Skipping empty blocks keeps lookup quick at the end of a thousand `else if`s.
        if outer.kind == LOCAL and not outer.names and not outer.links and outer.parent:
            parent = outer.parent
        scope = self.current = Scope(kind, parent, outer)
        scope.controls = outer.controls
        return scope

    def pop(self) -> None:
        assert self.current.outer is not None
        self.current = self.current.outer

    def borrow(self, target: Scope | None) -> None:
        """See the names of `target` and of what encloses it, behind any template parameters."""
        parameters: list[Scope] = []
        scope: Scope | None = self.current
        while scope and scope.kind == TEMPLATE:
            parameters.append(scope)
            scope = scope.parent
        enclosing: list[Scope] = []
        while target and target is not self.root:
            if target.kind != TEMPLATE:
                enclosing.append(target)
            target = target.parent
        view = outer = self.current
        for scope in reversed(parameters + enclosing):
            view = Scope(scope.kind, view, outer, scope.names, scope.links)
        self.current = Scope(TEMPLATE, view, outer, borrowed=True)

    def give_back(self) -> None:
        if self.current.borrowed:
            self.pop()

    @property
    def home(self) -> Scope:
        """The scope that a declaration here adds its name to."""
        scope = self.current
        while scope.kind == TEMPLATE and scope.outer:
            scope = scope.outer
        return scope

    # Declaring

    def declare(
        self, into: Scope, text: str, kind: str, members: Scope | None = None, vector: bool = False
    ) -> None:
        earlier = into.names.get(text)
        if earlier and earlier.kind == kind and earlier.scope is members:
            return
        position = self.position
        if into.kind == CLASS:
            position = 0
            self.members.add(text)
            if kind != TYPE:
                self.value_members.add(text)
            if kind in (VARIABLE, CONSTANT):
                self.data_members.add(text)
        symbol = Symbol(kind, members, vector, position, earlier)
        if earlier and kind == TYPE and earlier.kind not in (TYPE, UNKNOWN):
            symbol.hidden, earlier.hidden = earlier.hidden, symbol  # a value hides a class
        else:
            into.names[text] = symbol

    def declare_alias(self, into: Scope, text: str, like: Symbol) -> None:
        self.declare(into, text, like.kind, like.scope, like.vector)

    def declare_class(self, text: str) -> Scope:
        """The scope of the class of this name here, which is new unless it was declared before."""
        home = self.home
        symbol = home.names.get(text)
        while symbol and symbol.kind != TYPE:
            symbol = symbol.hidden
        if symbol and symbol.scope:
            return symbol.scope
        members = Scope(CLASS, home, home, name=text)
        self.declare(home, text, TYPE, members)
        self.note_template(text, self.other_member_templates)
        return members

    def note_template(self, text: str, names: set[str]) -> None:
        """Add `text` to `names` if a member template is being declared."""
        if self.current.kind == TEMPLATE and self.home.kind == CLASS:
            names.add(text)

    def merge(self, family: Scope, definition: Scope) -> None:
        """Add one definition of a class to the scope that stands for all of them."""
        for text, symbol in definition.names.items():
            if text == definition.name:
                symbol = Symbol(TYPE, family)
            earlier = family.names.get(text)
            if earlier is None:
                family.names[text] = symbol
            elif earlier.kind != symbol.kind:
                values = {earlier.kind, symbol.kind} == {VARIABLE, CONSTANT}
                family.names[text] = Symbol(CONSTANT) if values else _UNKNOWN
            elif earlier.scope is not symbol.scope or earlier.vector != symbol.vector:
                family.names[text] = Symbol(symbol.kind)
        for base, position in definition.links.items():
            family.links.setdefault(base, position)

    # Looking up

    def lookup(self, text: str, qualifier: bool = False) -> Symbol:
        """Find an unqualified name. Before a `::`, only types and namespaces count."""
        scope: Scope | None = self.current
        nominated: list[Scope] = []
        fallback = _UNKNOWN
        while scope:
            if text in scope.names and (symbol := self._own(scope, text, qualifier)):
                return symbol
            if scope.links and scope.kind != CLASS:
                nominated += self._linked(scope, self.position)
            elif scope.links and text in self.members:
                if symbol := self._search(self._linked(scope, 0), text, qualifier):
                    return symbol
                if fallback is _UNKNOWN:
                    fallback = self._search([*scope.links], text, qualifier) or _UNKNOWN
            # A base that a template computes is not known here, but its members' names are.
            if scope.kind == CLASS and fallback is _UNKNOWN and self._is_member_type(text):
                fallback = _PLAIN_TYPE
            if nominated and scope.kind == NAMESPACE:
                inside = [target for target in nominated if _encloses(scope, target)]
                if symbol := self._search(inside, text, qualifier):
                    return symbol
            scope = scope.parent
        return _built_in(text) or fallback

    def _is_member_type(self, text: str) -> bool:
        return text in self.members and text not in self.value_members

    def member(self, scope: Scope | None, text: str, qualifier: bool = False) -> Symbol:
        """Find a qualified name; `scope` is None when the qualifier's members are not known."""
        if scope is None:
            return _UNKNOWN
        found = self._search([scope], text, qualifier)
        return found or (scope is self.root and _built_in(text)) or _UNKNOWN

    def resolve(self, name: Name, parts: int | None = None) -> Symbol:
        """The symbol for a parsed name, or for its first `parts` parts."""
        symbol = Symbol(NAMESPACE, self.root) if name.rooted else None
        for part in name.parts[:parts]:
            qualifier = part is not name.parts[-1]
            if symbol is None:
                symbol = self.lookup(part.text, qualifier)
            else:
                symbol = self.member(symbol.scope, part.text, qualifier)
        return symbol or _UNKNOWN

    def resolve_class(self, name: Name) -> Symbol:
        """Like `resolve`, where only a type or a namespace can stand."""
        if len(name.parts) == 1 and not name.rooted:
            return self.lookup(name.parts[0].text, qualifier=True)
        return self.member(self.resolve(name, -1).scope, name.parts[-1].text, qualifier=True)

    def _own(self, scope: Scope, text: str, qualifier: bool) -> Symbol | None:
        symbol = scope.names.get(text)
        while symbol and (
            symbol.position > self.position or (qualifier and symbol.kind not in _QUALIFYING)
        ):
            symbol = symbol.hidden
        return symbol

    def _linked(self, scope: Scope, position: int) -> list[Scope]:
        return [target for target, start in scope.links.items() if start <= position]

    def _search(self, scopes: list[Scope], text: str, qualifier: bool) -> Symbol | None:
        """Look in `scopes`, then breadth first through their links."""
        seen = set(scopes)
        for scope in scopes:
            if symbol := self._own(scope, text, qualifier):
                return symbol
            for target in self._linked(scope, DEPENDENT if scope.kind == CLASS else self.position):
                if target not in seen:
                    seen.add(target)
                    scopes.append(target)
        return None


_QUALIFYING = (TYPE, NAMESPACE, UNKNOWN)


def _built_in(text: str) -> Symbol | None:
    if text in TYPE_NAMES or text in _BUILT_IN_TEMPLATES:
        return _BUILT_IN_VECTOR if text in VECTOR_TYPES else _PLAIN_TYPE
    return None


def _encloses(outer: Scope, inner: Scope | None) -> bool:
    while inner and inner.names is not outer.names:
        inner = inner.parent
    return inner is not None
