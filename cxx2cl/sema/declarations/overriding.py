"""Which methods are virtual, what overrides what, and which classes are abstract.

See [class.virtual], [class.abstract].
"""

from __future__ import annotations

from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import ranks
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import polymorphism
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted, signature
from cxx2cl.typed.entities import Class, Field, Function, base_paths
from cxx2cl.typed.numbering import Numbering


def note(function: Function, syntax: nodes.Decl, words: list[str]) -> None:
    """Take the `words` of `functions.overriding_words` from a member's declaration."""
    cls = function.parent
    assert isinstance(cls, Class)
    if function.this is None or function.kind == "constructor" or cls.key == "union":
        what = "a constructor, a static method or a union's method"
        raise SourceError(function.loc, f"{what} cannot be '{words[0]}'")
    if isinstance(syntax, nodes.SimpleDecl) and (init := syntax.declarators[0].init):
        if not (init.equals and type(init.value) is nodes.NumberLiteral and init.value.text == "0"):
            raise SourceError(init.loc, "a method has no value", "make it pure with '= 0'")
        function.pure = True
    function.virtual, function.final = "virtual" in words, "final" in words
    function.state.claims = words
    cls.polymorphic = True


def find_overriders(cls: Class) -> None:
    """At the closing brace, before it is known what the class gets without asking."""
    inherited = _inherited(cls)
    for method in [e for e in cls.state.order if isinstance(e, Function) and e.parent is cls]:
        try:
            _link(cls, method, inherited)
        except SourceError as error:
            cls.state.scope.unit.report(error)
    cls.primary = next((base for base in cls.bases if base.decl.polymorphic), None)
    if cls.primary is None:
        cls.vptr = Field("", cls.loc, cls, ty.CLASS_ID)


def finish(cls: Class) -> None:
    """Once the class is laid out."""
    inherited = _inherited(cls)
    implicit = [cls.destructor] if cls.destructor else []
    if any(name == "operator=" for name, _ in inherited):
        special.declare_implicit(cls)
        implicit += [f for f in cls.state.scope.names["operator="] if isinstance(f, Function)]
    for method in implicit:
        if method.parent is cls and method not in cls.state.order:
            _link(cls, method, inherited)
    left = [f for base in cls.bases for f in base.decl.unimplemented if not _is_overridden(cls, f)]
    cls.unimplemented = list(dict.fromkeys(left + [f for f in cls.virtuals if f.pure]))
    _number(cls)


_Key = tuple[str, ty.Type]


def _key(method: Function) -> _Key:
    name = "~" if method.kind == "destructor" else method.name
    return name, ty.with_signature(method.type, ty.VOID, method.type.params)


def _inherited(cls: Class) -> dict[_Key, list[Function]]:
    found: dict[_Key, list[Function]] = {}
    for base in polymorphism.polymorphic_bases(cls):
        for method in base.virtuals:
            found.setdefault(_key(method), []).append(method)
    return found


def _link(cls: Class, method: Function, inherited: dict[_Key, list[Function]]) -> None:
    overridden = inherited.get(_key(method), []) if method.this else []
    claims, shown = method.state.claims, signature(method)
    method.virtual |= bool(overridden)
    space = method.type.this_space if method.kind == "destructor" else None
    if space and (method.virtual or any(name == "~" for name, _ in inherited)):
        message = "a virtual destructor cannot have an address space"
        raise SourceError(method.loc, message, f"remove '__{space}'")
    if not overridden and ("override" in claims or (claims and not method.virtual)):
        word = "override" if "override" in claims else claims[0]
        error = SourceError(method.loc, f"'{shown}' is marked '{word}', but overrides nothing")
        for other in [
            f for (name, _), found in inherited.items() if name == method.name for f in found
        ]:
            error.note(other.loc, f"a base has '{signature(other)}'")
        raise error.help("match the parameters and qualifiers of a base's virtual method")
    if method.virtual and method.type.result.dependent:
        raise SourceError(method.loc, f"the virtual method '{shown}' needs a written return type")
    for other in overridden:
        if problem := _objection(cls, method, other):
            error = SourceError(
                method.loc, f"'{shown}' cannot override '{signature(other)}': {problem}"
            )
            raise error.note(other.loc, "that is declared here")
        cls.overriders[other] = method
    cls.virtuals += [method] * method.virtual


def _objection(cls: Class, method: Function, overridden: Function) -> str | None:
    have, wanted = method.type.result, overridden.type.result
    if overridden.final:
        return "that is final"
    if method.state.deleted != overridden.state.deleted and not method.state.defaulted:
        return "only one of them is deleted"
    if have.bare is not wanted.bare and not _is_covariant(cls, have, wanted, method.loc):
        return f"it returns {quoted(have)}, not {quoted(wanted)}"
    return None


def _is_covariant(cls: Class, have: ty.Type, wanted: ty.Type, loc: Location) -> bool:
    indirect = (ty.Pointer, ty.Reference)
    if not (isinstance(have, indirect) and isinstance(wanted, indirect)):
        return False
    if type(have) is not type(wanted) or getattr(have, "rvalue", 0) != getattr(wanted, "rvalue", 0):
        return False
    derived, base = have.target, wanted.target
    if not ranks.covers(base, derived) or base.space not in (None, derived.space):
        return False
    if derived.bare is base.bare:
        return isinstance(base, ty.ClassType)
    return bool(
        lookup.derivation(derived, base, loc)
        and initialize.base_path(cls.state.scope, derived, base, loc)
    )


def _is_overridden(cls: Class, method: Function) -> bool:
    """A virtual base is shared, so an overrider on any way to it counts."""
    if method in cls.overriders or not cls.virtual_base:
        return method in cls.overriders
    assert isinstance(method.parent, Class)
    shared = all(any(step.virtual for step in path) for path in base_paths(cls, method.parent))
    return shared and any(method in b.overriders for b in polymorphism.polymorphic_bases(cls))


def _number(cls: Class) -> None:
    """A base that the class has again gets another number, which tells where the whole starts."""
    unit = cls.state.scope.unit
    numbering = unit.class_numbers = unit.class_numbers or Numbering()
    numbers: list[int] = []
    copies: dict[Class, int] = {}
    for path in polymorphism.vptr_paths(cls):
        root = path[-1].decl if path else cls
        copy = copies[root] = copies.get(root, -1) + 1
        if copy == len(numbers):
            numbers.append(numbering.new(cls, copy))
        cls.numbers[polymorphism.offset_of(path)] = numbers[copy]
