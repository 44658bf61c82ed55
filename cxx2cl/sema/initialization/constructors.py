"""What a constructor does before its body: bases first, then fields, in declaration order.

See [class.base.init].
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Braced, Indirect, Invalid, Scope
from cxx2cl.sema.templates import packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.entities import Base, Class, Field, Function, MemberInit, Variable, base_paths

Written = dict[Base | Field | None, tuple[Scope, nodes.MemberInit]]


def member_inits(
    scope: Scope, cls: Class, items: list[nodes.MemberInit], loc: Location
) -> list[MemberInit]:
    written: Written = {}
    for item in items:
        for step in packs.scopes(scope, item, pack=item.pack):
            target = _target(step, cls, item.name)
            if target in written:
                raise SourceError(item.loc, f"'{item.name.parts[-1].text}' is initialised twice")
            written[target] = step, item
    if None not in written:
        return _in_order(scope, cls, written, loc, with_initializers=True)
    if len(written) > 1:
        raise SourceError(items[0].loc, "a constructor that delegates initialises nothing else")
    return [MemberInit(None, _from_syntax(*written[None], cls.type, base=True))]


def add_numbers(function: Function, cls: Class) -> None:
    """After its bases are built, and again to be destroyed, an object is a `cls`: [class.cdtor]."""
    from cxx2cl.typed.polymorphism import numbering

    bases = sum(not isinstance(init.target, list) for init in function.inits)
    function.inits.insert(bases, MemberInit(None, numbering(cls, function.loc), numbers=True))


def defaults(scope: Scope, cls: Class, loc: Location, with_initializers: bool) -> list[MemberInit]:
    return _in_order(scope, cls, {}, loc, with_initializers=with_initializers)


def _target(scope: Scope, cls: Class, name: nodes.Name) -> Base | Field | None:
    part = name.parts[-1]
    if len(name.parts) == 1 and part.args is None:
        for entity in cls.state.scope.names.get(part.text, []):
            if isinstance(entity, Invalid):
                raise lookup.failure(entity, entity.loc)
            if isinstance(entity, (Field, Indirect)) and entity.parent is cls:
                return entity if isinstance(entity, Field) else entity.path[-1]
    if (
        part.type
        or len(name.parts) > 1
        or lookup.unqualified(scope, part.text, part.loc, types=True)[0]
    ):
        t = names.as_type(scope, name).bare
        if t is cls.type:
            return None
        for base in cls.bases:
            if base.decl.type is t:
                return base
        for path in (
            base_paths(cls, t.decl) if cls.virtual_base and isinstance(t, ty.ClassType) else ()
        ):
            if path[-1].virtual:  # it is left out, since no kernel can reach this
                return path[-1]
    raise SourceError(
        part.loc, f"'{part.text}' is not a field or a direct base of '{qualified_name(cls)}'"
    )


def _from_syntax(scope: Scope, item: nodes.MemberInit, t: ty.Type, base: bool = False) -> tree.Expr:
    init = nodes.Initializer(item.loc, item.value, equals=False)
    args = initialize.written_arguments(scope, init)
    if base:
        scope.unit.base_arguments.update(*[a.items if isinstance(a, Braced) else [a] for a in args])
    return _in_place(scope, lambda: initialize.from_arguments(scope, init, args, t), base=base)


def _default(scope: Scope, t: ty.Type, loc: Location, base: bool = False) -> tree.Expr:
    return _in_place(scope, lambda: initialize.default(scope, t, loc), base=base)


def _in_place(scope: Scope, build: Callable[[], tree.Expr], *, base: bool) -> tree.Expr:
    """A base or member is in the space of its object."""
    t = scope.this.type if scope.this else None
    space = t.target.space if isinstance(t, ty.Pointer) else None
    with scope.unit.entering(destination=space, as_base=base):
        return build()


def _in_order(
    scope: Scope, cls: Class, written: Written, loc: Location, *, with_initializers: bool
) -> list[MemberInit]:
    inits = []
    for base in cls.bases:
        if base in written:
            inits.append(MemberInit(base, _from_syntax(*written[base], base.decl.type, base=True)))
        elif not base.virtual:  # which the most derived class builds, and no kernel reaches
            inits.append(MemberInit(base, _default(scope, base.decl.type, loc, base=True)))

    def add_fields(holder: Class, prefix: list[Field]) -> None:
        for field in _initialized(holder, written):
            if field in written:
                value = _from_syntax(*written[field], field.type)
            elif classes.is_anonymous(field) and isinstance(field.type, ty.ClassType):
                add_fields(field.type.decl, [*prefix, field])
                continue
            elif field in holder.state.initializers:
                if not with_initializers:
                    continue
                value = field_default(field, scope.this, cls)
            else:
                value = _uninitialized(scope, field, loc)
            inits.append(MemberInit([*prefix, field], value))

    add_fields(cls, [])
    for init in inits:  # C++17 forbids binding a temporary here; g++ keeps it through the body
        places.extend_lifetimes(init.value)
    return inits


def _initialized(cls: Class, written: Written) -> list[Field]:
    """The fields that a constructor deals with: of a union, only the one that becomes active."""
    fields = classes.data_fields(cls)
    if cls.key != "union":
        return fields
    chosen = [field for field in fields if _is_written(field, written)]
    if len(chosen) > 1:
        raise SourceError(chosen[1].loc, "a constructor can initialise only one member of a union")
    return chosen or [field for field in fields if has_default(field)][:1]


def _is_written(field: Field, written: Written) -> bool:
    if classes.is_anonymous(field) and isinstance(field.type, ty.ClassType):
        return any(_is_written(inner, written) for inner in field.type.decl.fields)
    return field in written


def has_default(field: Field) -> bool:
    if classes.is_anonymous(field) and isinstance(field.type, ty.ClassType):
        return special.has_initializers(field.type.decl)
    return field in field.parent.state.initializers


def _uninitialized(scope: Scope, field: Field, loc: Location) -> tree.Expr:
    if isinstance(field.type, ty.Reference):
        error = SourceError(loc, f"this constructor does not bind the reference '{field.name}'")
        raise error.note(field.loc, "it is declared here")
    value = _default(scope, field.type, loc)
    initialize.check_const_has_value(scope, field, value, loc)
    return value


def field_default(field: Field, this: Variable | None, cls: Class) -> tree.Expr:
    """A default member initialiser, read afresh for the object that `this` points to."""
    scope = cls.state.scope.child("block")
    scope.this, scope.lookup_point = this, cls.state.lookup_point
    unit = scope.unit
    if field in unit.open_field_initializers:
        raise SourceError(field.loc, f"the initialiser of '{field.name}' needs itself")
    unit.open_field_initializers.add(field)
    try:
        return initialize.from_syntax(scope, field.parent.state.initializers[field], field.type)
    finally:
        unit.open_field_initializers.remove(field)
