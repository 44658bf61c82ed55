"""Who may name a private or protected member: [class.access]."""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.sema.state import CONVERSION, Scope, Template
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.entities import Base, Class, Entity, Function, base_paths
from cxx2cl.typed.types import Type


def check(scope: Scope, naming: Class, entity: Entity, loc: Location) -> None:
    """Refuse `entity`, named through the class `naming`, unless `scope` may use it."""
    if naming.state.open or scope.unit.mode.privileged:
        return
    if isinstance(entity, Function) and entity.state.template:
        entity = entity.state.template
    denial = _denial(scope, naming, entity)
    if denial:
        level, cls = denial
        error = SourceError(
            loc,
            f"'{entity.name}' is a {level} member of '{qualified_name(cls)}'",
            "make it public, or reach it through a public method or a friend",
        )
        raise error.note(entity.loc, "it is declared here")


def check_object(scope: Scope, t: Type, entity: Entity, loc: Location) -> None:
    """A derived class has a protected member only in objects of its own kind: [class.protected].

    Only a substitution insists.
    """
    cls, owner = ty.class_of(t), entity.parent
    if not scope.unit.mode.sfinae or cls is None or cls.state.open or not isinstance(owner, Class):
        return
    if _allows(scope, owner, "private") or _denial(scope.unit.top, cls, entity) is None:
        return
    for context in _contexts(scope):
        if any(base_paths(cls, derived) for derived in _privileges(scope, context)):
            return
    raise SourceError(loc, f"'{entity.name}' is protected in an object of '{qualified_name(cls)}'")


def _denial(scope: Scope, cls: Class, entity: Entity) -> tuple[str, Class] | None:
    if _declares(cls, entity):
        level = cls.state.access.get(entity, "public")
        return None if _allows(scope, cls, level) else (level, cls)
    denial = None
    for base in cls.bases:
        if _holds(base.decl, entity):
            if _allows(scope, cls, base.access):
                denial = _denial(scope, base.decl, entity)
            else:
                denial = (base.access, cls)
            if denial is None:
                break
    return denial


def _declares(cls: Class, entity: Entity) -> bool:
    # A using-declaration brings a base's member into the class with an access of its own.
    names = cls.state.scope.names
    return entity.parent is cls or any(
        entity in names.get(k, ()) for k in (entity.name, CONVERSION)
    )


def _holds(cls: Class, entity: Entity) -> bool:
    return _declares(cls, entity) or any(_holds(base.decl, entity) for base in cls.bases)


def check_path(scope: Scope, cls: Class, path: list[Base], loc: Location) -> None:
    """Refuse a conversion to an inaccessible base: [class.access.base]."""
    for step in path:
        if not _allows(scope, cls, step.access):
            raise SourceError(
                loc,
                f"'{qualified_name(step.decl)}' is a {step.access} base of '{qualified_name(cls)}'",
                "inherit with 'public'",
            )
        cls = step.decl


def _allows(scope: Scope, cls: Class, level: str) -> bool:
    if level == "public":
        return True
    contexts = [*_contexts(scope)]
    if cls in contexts or any(_is_friend(scope, context, cls) for context in contexts):
        return True
    if level != "protected":
        return False
    if any(isinstance(context, Class) and base_paths(context, cls) for context in contexts):
        return True
    return any(base_paths(derived, cls) for c in contexts for derived in _privileges(scope, c))


def _contexts(scope: Scope) -> Iterator[Entity]:
    context = scope.owner
    while context is not None:
        yield context
        context = context.parent


def _privileges(scope: Scope, context: Entity) -> list[Class]:
    """The classes whose protected inheritance `context` may use."""
    own = [context] if isinstance(context, Class) else []
    return own + [c for c in scope.unit.befriending if _is_friend(scope, context, c)]


def _is_friend(scope: Scope, context: Entity, cls: Class) -> bool:
    """Only a substitution insists that a function is the very one that the class names."""
    state = cls.state
    if isinstance(context, Class):
        named = context.name in state.friend_functions  # `template <class T> friend A<T>::B`
        return named or context in state.friends or context.state.template in state.friends
    if not isinstance(context, (Function, Template)) or context.name not in state.friend_functions:
        return False
    if not scope.unit.mode.sfinae:
        return True
    from cxx2cl.sema.names import friends

    return any(friends.means(friend, context) for friend in state.friend_functions[context.name])
