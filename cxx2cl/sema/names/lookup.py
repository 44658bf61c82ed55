"""Finding what an identifier means: in scopes, in classes, and by argument types.

See [basic.lookup].
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from cxx2cl.sema import faults
from cxx2cl.sema.declarations import classes, late_members
from cxx2cl.sema.device import builtins
from cxx2cl.sema.initialization import special
from cxx2cl.sema.names import associated, dependence
from cxx2cl.sema.names.overload_index import MANY, IndexedOverloads
from cxx2cl.sema.state import (
    CONSTRUCTOR,
    END_OF_UNIT,
    Binding,
    BuiltinName,
    Invalid,
    Overloads,
    Pack,
    Scope,
    Template,
)
from cxx2cl.sema.templates import instantiate
from cxx2cl.sema.unit import AlreadyReported, again
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.entities import (
    Alias,
    Base,
    Class,
    Entity,
    Enum,
    Function,
    Namespace,
    Variable,
    base_paths,
)
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import (
    ClassType,
    Type,
)

NOTHING: list[Entity] = []


def is_function(entity: Entity) -> bool:
    if isinstance(entity, Template):
        return entity.kind == "function"
    return isinstance(entity, (Function, BuiltinName))


def is_type_like(entity: Entity) -> bool:
    """Whether it can stand before `::`."""
    if isinstance(entity, Template):
        return entity.kind in ("class", "alias", "builtin")
    return isinstance(entity, (Class, Alias, Enum, Namespace, Binding, Pack, Invalid))


def declare(scope: Scope, entity: Entity, name: str | None = None) -> None:
    """Add a name, refusing a second meaning in the same scope."""
    name = entity.name if name is None else name
    if not name:
        return
    present = scope.names.setdefault(name, [])
    if not (present and is_function(entity) and is_function(present[-1])):
        for other in present:
            if other is not entity and _clash(entity, other):
                raise redefinition(entity.name, entity.loc, other)
    if present and isinstance(present[0], Invalid) and not present[0].error:
        present.clear()
    if entity not in present:
        present.append(entity)
    if type(present) is IndexedOverloads and not is_function(entity):
        scope.names[name] = list(present)
    elif len(present) == MANY and scope.kind == "namespace" and all(map(is_function, present)):
        scope.names[name] = IndexedOverloads(present)
    scope.unit.stamp(scope, entity)


def _clash(new: Entity, old: Entity) -> bool:
    if isinstance(old, Invalid) or (is_function(new) and is_function(old)):
        return False
    # A variable or function may hide a class or enum of the same scope.
    for tag, other in ((new, old), (old, new)):
        if isinstance(tag, (Class, Enum)) and not is_type_like(other):
            return False
    return True


def redefinition(name: str, loc: Location, earlier: Entity) -> SourceError:
    error = SourceError(loc, f"redefinition of '{name}'", "rename one of them")
    return error.note(earlier.loc, f"'{name}' was first declared here")


def poison(scope: Scope, name: str, loc: Location) -> None:
    if not scope.home.names.get(name):
        scope.home.names[name] = [Invalid(name, loc, scope.owner)]


def failure(entity: Invalid, loc: Location) -> SourceError:
    return again(entity.error, loc, entity.name) if entity.error else AlreadyReported()


def _select(found: list[Entity], types: bool) -> list[Entity]:
    if type(found) is IndexedOverloads:
        return NOTHING if types else found
    if types:
        return [e for e in found if is_type_like(e)]
    if len(found) > 1:
        return [e for e in found if type(e) is not Class and type(e) is not Enum] or found
    return found


def unqualified(
    scope: Scope, name: str, loc: Location, types: bool = False
) -> tuple[list[Entity], Class | None]:
    """What `name` means in `scope`, and the class in which it was found: [basic.lookup.unqual]."""
    found = _walk(scope, name, loc, types, scope.lookup_point)
    if not found[0] and scope.lookup_point != END_OF_UNIT and not scope.unit.mode.sfinae:
        # Older compilers found later declarations and members of dependent bases.
        return _walk(scope, name, loc, types, END_OF_UNIT)
    return found


def own_local(start: Scope, name: str) -> Variable | None:
    """A quick way to a variable or parameter of the function that is being checked."""
    scope: Scope | None = start
    while scope is not None and scope.kind in ("block", "prototype") and not scope.usings:
        found = scope.names.get(name)
        if found:
            entity = found[-1]
            if type(entity) is not Variable or entity.parent is not start.owner:
                return None
            return None if entity.storage == "static" or entity.type.dependent else entity
        scope = scope.parent
    return None


def _walk(
    start: Scope, name: str, loc: Location, types: bool, point: int
) -> tuple[list[Entity], Class | None]:
    scope: Scope | None = start
    nominated: list[Scope] = []
    while scope is not None:
        if scope.usings:
            _nominate(scope, nominated, point)
        if scope.kind == "namespace":
            found = _in_namespace(scope, name, point)
            if nominated:
                for other in _take_enclosed(scope, nominated):
                    found = _merged(found, _in_namespace(other, name, point))
                if len(found) > 1:  # on a host, the header with that name may not be included
                    found = [e for e in found if not faults.is_host(e.loc)] or found
            if scope.parent is None:
                found = builtins.with_builtins(scope, name, found)
        elif scope.kind == "class":
            assert isinstance(scope.owner, Class)
            hidden = scope.owner.closure  # a lambda's body does not see its own operator()
            found = NOTHING if hidden else member(scope.owner, name, loc, point == END_OF_UNIT)
            if found and found[0] is start.owner and getattr(start.owner, "kind", "") == "alias":
                found = NOTHING  # its name is declared after its type: [basic.scope.pdecl]
            if found and (found := _select(found, types)):
                return _before(start, scope.owner, found), scope.owner
        else:
            found = scope.names.get(name, NOTHING)
        if found and (found := _select(found, types)):
            return found, None
        scope = scope.parent
    return NOTHING, None


def _before(start: Scope, cls: Class, found: list[Entity]) -> list[Entity]:
    """A member template's signature is read late, but it sees no overload that follows it."""
    order = cls.state.order
    if len(found) == 1 or not (isinstance(start.owner, Template) and start.unit.mode.sfinae):
        return found
    limit = order.get(start.owner, END_OF_UNIT)
    return [entity for entity in found if order.get(entity, -1) <= limit] or found


def _usings(scope: Scope, point: int) -> list[Scope]:
    return [other for other in scope.usings if scope.unit.order.get((scope, other), -1) < point]


def _nominate(scope: Scope, nominated: list[Scope], point: int) -> None:
    for other in _usings(scope, point):
        if other not in nominated:
            nominated.append(other)
            _nominate(other, nominated, point)


def _take_enclosed(scope: Scope, nominated: list[Scope]) -> list[Scope]:
    """A using-directive's names appear in the nearest namespace around both: [namespace.udir]."""
    enclosed = [other for other in nominated if _encloses(scope, other)]
    for other in enclosed:
        nominated.remove(other)
    return enclosed


def _encloses(outer: Scope, inner: Scope | None) -> bool:
    while inner is not None and inner is not outer:
        inner = inner.parent
    return inner is outer


def _merged(found: list[Entity], more: list[Entity]) -> list[Entity]:
    both = found and more and found is not more
    return list(dict.fromkeys(found + more)) if both else found or more


def _in_namespace(scope: Scope, name: str, point: int) -> list[Entity]:
    found = scope.names.get(name, NOTHING)
    if found and point != END_OF_UNIT:
        order = scope.unit.order
        if type(found) is not IndexedOverloads or order[scope, found[-1]] >= point:
            found = [e for e in found if order.get((scope, e), -1) < point]
    for inner in scope.inlines:
        found = _merged(found, _in_namespace(inner, name, point))
    return found


def qualified(
    scope: Scope, inside: Scope, name: str, loc: Location, types: bool = False
) -> list[Entity]:
    """What `inside::name` means, seen from `scope`. See [basic.lookup.qual]."""
    if inside.kind == "class":
        assert isinstance(inside.owner, Class)
        return _select(member(inside.owner, name, loc), types)
    found: list[Entity] = []
    if inside.parent is None:  # a built-in counts as declared there, so it hides what is nominated
        found = builtins.with_builtins(
            inside, name, _in_namespace(inside, name, scope.lookup_point)
        )
    found = found or _through_usings(inside, name, scope.lookup_point, [])
    found = found or _through_usings(inside, name, END_OF_UNIT, [])
    return _select(found, types)


def _through_usings(scope: Scope, name: str, point: int, seen: list[Scope]) -> list[Entity]:
    seen.append(scope)
    found = _in_namespace(scope, name, point)
    if not found:
        for other in _usings(scope, point):
            if other not in seen:
                found = _merged(found, _through_usings(other, name, point, seen))
    return found


def member(cls: Class, name: str, loc: Location, dependent_bases: bool = True) -> list[Entity]:
    """What a name means in a class and its bases: [class.member.lookup]."""
    if name in (CONSTRUCTOR, "operator=") and cls.complete:
        special.declare_implicit(cls)
    if name in cls.state.late:
        late_members.declare(cls, name)
    found = cls.state.scope.names.get(name, NOTHING)
    if found or name == CONSTRUCTOR:
        return found
    for base in cls.bases:
        if dependent_bases or not base.dependent:
            more = member(base.decl, name, loc)
            if found and more and cls.virtual_base:
                found, more = _without_hidden(found, more), _without_hidden(more, found)
            if found and more and not _same_meaning(found[0], more[0]):
                error = SourceError(
                    loc,
                    f"'{name}' is ambiguous: several bases of '{qualified_name(cls)}' have it",
                    f"name the base, as in '{base.decl.name}::{name}'",
                )
                raise error.note(found[0].loc, "one is here").note(more[0].loc, "another is here")
            found = found or more
    return found


def _without_hidden(found: list[Entity], other: list[Entity]) -> list[Entity]:
    """A member of a virtual base is hidden on every way to it, if it is on one."""
    base, derived = found[0].parent, other[0].parent
    paths = base_paths(derived, base) if type(derived) is Class and type(base) is Class else []
    return NOTHING if any(step.virtual for path in paths for step in path) else found


def holder_of(cls: Class, name: str) -> list[Base]:
    """The way up to the class in which `member` finds a name."""
    for base in () if cls.state.scope.names.get(name) else cls.bases:
        if member(base.decl, name, cls.loc):
            return [base, *holder_of(base.decl, name)]
    return []


def _same_meaning(a: Entity, b: Entity) -> bool:
    if isinstance(a, Class) and isinstance(b, Class) and a.state.template:
        return a.state.template is b.state.template
    return a is b or (isinstance(a, Alias) and isinstance(b, Alias) and a.type is b.type)


def derivation(derived: Type, base: Type, loc: Location) -> list[Base] | None:
    """A way up from one class type to a different one, if there is any."""
    if not (isinstance(derived, ClassType) and isinstance(base, ClassType)):
        return None
    if derived.decl is base.decl:
        return None
    classes.try_complete(derived.decl, loc)
    paths = base_paths(derived.decl, base.decl) if derived.decl.bases else None
    return paths[0] if paths else None


def by_arguments(
    scope: Scope, name: str, types: list[Type], loc: Location, point: int = END_OF_UNIT
) -> list[Entity]:
    """Argument-dependent lookup: [basic.lookup.argdep]."""
    places = associated.places_of(scope, types, loc)
    found: list[Entity] = []
    for cls in [place for place in places if isinstance(place, Class)]:
        found = _merged(found, cls.state.hidden_friends.get(name, NOTHING))
    for space in [place for place in places if isinstance(place, Scope)]:
        more = _in_namespace(space, name, point)
        if more and (is_function(more[-1]) or type(more[0]) is Invalid):
            found = _merged(found, _select(more, types=False))
    return found


def for_call(
    scope: Scope,
    name: str,
    ordinary: list[Entity],
    args: list[Expr],
    written: Sequence[nodes.Node] | None,
    loc: Location,
) -> list[Entity]:
    """What ordinary lookup found, and what the arguments add. `written` is their syntax.

    See [temp.dep.candidate].
    """
    types = [arg.type for arg in args if not arg.type.builtin]
    for arg in args:
        if isinstance(arg, Overloads):
            types += _types_in(scope, arg)
    if not types:
        return ordinary
    found = _merged(ordinary, by_arguments(scope, name, types, loc))
    if written is None or scope.lookup_point == END_OF_UNIT or len(found) == len(ordinary):
        return found
    if ordinary and not _walk(scope, name, loc, types=False, point=scope.lookup_point)[0]:
        return for_call(scope, name, NOTHING, args, written, loc)  # `unqualified` was lenient
    early = _merged(ordinary, by_arguments(scope, name, types, loc, scope.lookup_point))
    lenient = not early and not scope.unit.mode.sfinae  # as `unqualified` is
    if len(early) == len(found) or lenient or dependence.any_dependent(scope, written):
        return found
    return early


def _types_in(scope: Scope, overloads: Overloads) -> list[Type]:
    """What leads from a set of functions to namespaces. Of a template, its fixed types do."""
    types = [t for t in overloads.explicit or () if isinstance(t, Type)]
    for entity in overloads.entities:
        if isinstance(entity, Function):
            types.append(entity.type)
        elif isinstance(entity, Template):
            pattern = scope.unit.attempt(partial(instantiate.pattern_of, entity))
            if not isinstance(pattern, SourceError):
                parts = pattern.type.result, *pattern.type.params
                types += [t for t in parts if not t.dependent]
    return types


def declared_in_block(start: Scope, name: str) -> bool:
    """Whether a block declares the function `name` itself, which stops lookup by arguments."""
    scope: Scope | None = start
    while scope is not None and scope.kind != "namespace":
        if name in scope.names:
            return name in scope.declares
        scope = scope.parent
    return False


def outside_classes(scope: Scope, name: str, loc: Location) -> list[Entity]:
    """Unqualified lookup of an operator, which passes over members."""
    found, cls = _walk(scope, name, loc, types=False, point=scope.lookup_point)
    while cls is not None and cls.state.scope.parent is not None:
        found, cls = _walk(cls.state.scope.parent, name, loc, types=False, point=scope.lookup_point)
    return found


def std_template(scope: Scope, name: str, loc: Location) -> Template | None:
    """`std::name`, if the program has declared it."""
    for std in scope.unit.top.names.get("std", []):
        if isinstance(std, Namespace):
            found = qualified(scope, std.scope, name, loc, types=True)
            return found[0] if found and isinstance(found[0], Template) else None
    return None
