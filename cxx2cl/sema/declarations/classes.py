"""Declaring and defining classes: [class], [class.derived]."""

from __future__ import annotations

from functools import partial

from cxx2cl.sema import constants, faults, places
from cxx2cl.sema.declarations import (
    attributes,
    declarations,
    declarators,
    fitness,
    functions,
    late_members,
)
from cxx2cl.sema.initialization import special
from cxx2cl.sema.mode import Deferred
from cxx2cl.sema.names import dependence, lookup, names
from cxx2cl.sema.state import CONVERSION, ClassState, Indirect, Scope, Template
from cxx2cl.sema.templates import instantiate as instances
from cxx2cl.sema.templates import packs, templates
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, quoted, signature
from cxx2cl.typed.entities import Base, Class, Entity, Enum, Field, Function, base_paths
from cxx2cl.typed.types import Array, ClassType, Opaque, Type

MOST_BASES = 16_384  # what the C++ standard asks a compiler to take
LARGEST_OBJECT = 1 << 60


def create(scope: Scope, name: str, loc: Location, key: str) -> Class:
    cls = Class(name, loc, scope.home.owner, key, ClassState())
    cls.type = ty.new_type(ClassType(cls), builtin=False)
    cls.state.scope = scope.child("class", cls)
    return cls


def tag_scope(scope: Scope) -> Scope:
    """Where a class or enum defined here is declared: C has no class scopes."""
    home = scope.home
    while not scope.unit.cxx and home.kind == "class" and home.parent:
        home = home.parent.home
    return home


def _tag_key(scope: Scope, name: str) -> str:
    return name if scope.unit.cxx else f"struct {name}"


def tag_named(scope: Scope, name: nodes.Name) -> Type | None:
    part = name.parts[-1]
    if len(name.parts) > 1 or part.args is not None:
        return names.as_type(scope, name)
    for key in dict.fromkeys((_tag_key(scope, part.text), part.text)):
        found, _ = lookup.unqualified(scope, key, part.loc, types=True)
        if found and (scope.unit.cxx or isinstance(found[0], (Class, Enum))):
            return names.type_named(scope, found[0], part)
    return None


def specifier(scope: Scope, node: nodes.ClassSpec, alone: bool, comment: str | None) -> Type:
    name = node.name
    if name is not None and node.members is None and not (alone and len(name.parts) == 1):
        found = tag_named(scope, name)
        if found is not None:
            if node.attributes:
                fitness.check_attributes(scope, "nothing", node.attributes)
            return found
        while scope.kind not in ("namespace", "block") and scope.parent:
            scope = scope.parent
    cls, outer = _declared(scope, node)
    if node.members is None:
        if node.attributes:
            fitness.check_attributes(scope, "class", node.attributes)
            cls.state.declared_attributes += tuple(node.attributes)
        if scope.templated and scope.cls and not cls.complete:
            cls.state.pending = lambda loc: _define_out_of_line(cls, loc)
    elif cls.complete or cls.state.defining:
        raise lookup.redefinition(cls.name, name.loc if name else node.loc, cls)
    elif scope.templated and scope.cls and name is not None:
        # A class template's member class is instantiated only when it is needed.
        cls.state.pending = lambda loc: instantiate(cls, node, outer, loc)
    else:
        cls.comment = comment
        define(cls, node, outer)
    return cls.type


def _declared(scope: Scope, node: nodes.ClassSpec) -> tuple[Class, Scope]:
    if node.name is None:
        return create(scope, "", node.loc, node.key), scope
    part = node.name.parts[-1]
    if part.args is not None:
        raise SourceError(part.loc, "a specialisation starts with 'template <>'")
    inside = names.qualifier(scope, node.name)
    home = inside or tag_scope(scope)
    key = _tag_key(scope, part.text)
    for entity in home.names.get(key, []):
        if isinstance(entity, Class) and entity is not home.owner:
            return entity, inside or scope
    if inside is not None:
        raise SourceError(part.loc, f"no class '{part.text}' was declared there")
    cls = create(home, part.text, part.loc, node.key)
    lookup.declare(home, cls, key)
    note_member(scope, cls)
    return cls, scope


def _define_out_of_line(cls: Class, loc: Location) -> None:
    for found, scope in instances.out_of_line(cls, "class", None):
        assert isinstance(found.syntax, nodes.SimpleDecl)
        spec = found.syntax.specifiers.type
        if isinstance(spec, nodes.ClassSpec) and spec.members is not None:
            instantiate(cls, spec, scope, loc)
            return


def instantiate(cls: Class, node: nodes.ClassSpec, outer: Scope, loc: Location) -> None:
    unit = outer.unit
    with unit.instantiating(loc, cls, None), unit.apart():
        define(cls, node, outer)


def define(cls: Class, node: nodes.ClassSpec, outer: Scope) -> None:
    unit, state = outer.unit, cls.state
    if node.attributes:
        fitness.check_attributes(outer, "class", node.attributes)
    fitness.require_repeated(state.declared_attributes, node)
    scope = open_scope(cls, outer)
    cls.key, state.final = node.key, node.final
    # Method bodies see the whole class, and the classes around it, so the outermost checks them.
    waiting: Deferred = []
    enclosing = unit.mode.deferred
    try:
        with unit.entering(deferred=waiting if enclosing is None else enclosing):
            for base in node.bases:
                _guarded(outer, cls, base)
            _members(scope, cls, node)
            if not node.loc.site.file.on_use:
                _close(outer, cls, node)
            elif state.fault is None and not faults.is_host(node.loc):
                with unit.hold(on_use=True) as errors:
                    _close(outer, cls, node)
                if errors:
                    cls.complete = False
                    state.spoil(errors[0])
    finally:
        state.defining = False
    for action in waiting:
        action()


def _close(outer: Scope, cls: Class, node: nodes.ClassSpec) -> None:
    cls.min_align = attributes.class_alignment(outer, node.attributes)
    cls.packed = attributes.find(node.attributes, "packed") is not None
    cls.unpack = attributes.find(node.attributes, "cxx2cl::unpack") is not None
    cls.owns_tail = attributes.find(node.attributes, "cxx2cl::own_tail") is not None
    cls.pack = node.pack
    finish(cls)


def open_scope(cls: Class, outer: Scope) -> Scope:
    scope = cls.state.scope = outer.child("class", cls)
    scope.this = scope.body = None
    cls.state.defining, cls.state.pending = True, None
    if cls.name and outer.unit.cxx:
        scope.names[cls.name] = [cls]
    return scope


def finish(cls: Class) -> None:
    cls.polymorphic |= any(base.decl.polymorphic for base in cls.bases)
    for part in special.subobjects(cls):
        cls.virtual_base = cls.virtual_base or part.virtual_base
    if cls.polymorphic:
        from cxx2cl.sema.declarations import overriding

        overriding.find_overriders(cls)
    special.classify(cls)
    cls.complete, cls.state.defining = True, False
    outer = cls.state.scope.parent
    if outer and outer.body and not cls.closure:
        cls.state.scope.parent = outer.snapshot()
    cls.state.lookup_point = cls.state.scope.frozen().lookup_point
    cls.state.scope.unit.program.classes.append(cls)
    if cls.state.friends or cls.state.friend_functions:
        cls.state.scope.unit.befriending.append(cls)
    layout.lay_out(cls)
    if cls.polymorphic:
        overriding.finish(cls)
    if cls.size > LARGEST_OBJECT:
        raise SourceError(cls.loc, f"'{cls.name}' is larger than any device's memory")
    if any(places.is_open_ended(field) for field in cls.fields):
        # Such a field has shaped the layout, and from here on it is only an offset.
        cls.fields = [field for field in cls.fields if not places.is_open_ended(field)]
        cls.min_align = cls.align
        if not cls.fields and not cls.bases:
            raise SourceError(cls.loc, "an array with no length needs a member before it")


def _guarded(scope: Scope, cls: Class, node: nodes.BaseSpec) -> None:
    # Bases are named from outside the class, but with its access rights.
    context = scope.child("template", cls)
    with scope.unit.hold(node.loc.site.file.on_use) as errors:
        for step in packs.scopes(context, node.name, pack=node.pack):
            _base(step, cls, node)
    if errors:
        cls.state.spoil(errors[0])


def _base(scope: Scope, cls: Class, node: nodes.BaseSpec) -> None:
    t = names.as_type(scope, node.name)
    if not isinstance(t, ClassType) or "union" in (t.decl.key, cls.key):
        raise SourceError(node.name.loc, f"{quoted(t)} cannot be a base: it is not a class")
    require_complete(t, node.name.loc)
    if t.decl.state.final or any(base.decl is t.decl for base in cls.bases):
        reason = "it is final" if t.decl.state.final else "it is one already"
        raise SourceError(node.name.loc, f"{quoted(t)} cannot be a base: {reason}")
    access = node.access or ("private" if cls.key == "class" else "public")
    # Repeated diamonds double the count at each level, and lookup visits every one.
    cls.state.subobjects += t.decl.state.subobjects
    if cls.state.subobjects > MOST_BASES:
        raise FatalError(
            node.name.loc,
            f"'{cls.name}' has more than {MOST_BASES} direct and indirect bases",
            "hold some as members",
        )
    dependent = dependence.any_dependent(scope, [node.name])
    cls.bases.append(Base(t.decl, access, dependent, node.virtual))
    cls.virtual_base = cls.virtual_base or (node.loc if node.virtual else None)
    cls.state.open = cls.state.open and access == "public" and t.decl.state.open


def _members(scope: Scope, cls: Class, node: nodes.ClassSpec) -> None:
    state, members = cls.state, node.members or []
    state.level = "private" if node.key == "class" else "public"
    for position, late in enumerate(late_members.names(scope, cls, node)):
        member, state.position = members[position], position
        if isinstance(member, nodes.Access):
            state.level = member.level
        elif late is not None:
            state.late.setdefault(late, []).append((position, state.level, member))
            state.open = state.open and state.level == "public"
        else:
            declarations.declare_all(scope, [member])
    state.position = None
    if any(isinstance(member, nodes.Using) for member in members):
        for entities in [*scope.names.values()]:
            drop_hidden(scope, entities)


def drop_hidden(scope: Scope, overloads: list[Entity]) -> None:
    """A class's method hides the like one that `using` brings from a base: [namespace.udecl]."""
    if len(overloads) < 2:
        return
    own = [entity for entity in overloads if entity.parent is scope.owner]
    for other in [entity for entity in overloads if entity not in own]:
        if any(scope.unit.attempt(partial(_are_alike, mine, other)) is True for mine in own):
            overloads.remove(other)


def _are_alike(a: Entity, b: Entity) -> bool:
    if isinstance(a, Function) and isinstance(b, Function) and b.state.signature:
        return functions.same_signature(a, b.state.signature)
    if isinstance(a, Template) and isinstance(b, Template) and a.kind == b.kind == "function":
        return templates.same_function(a, b)
    return False


def note_member(scope: Scope, entity: Entity) -> None:
    """Record the place and access of something just declared, if it is a member."""
    cls = scope.cls
    if cls is None or cls.state.position is None:
        return
    cls.state.order.setdefault(entity, cls.state.position)
    if cls.state.level != "public":
        cls.state.access[entity] = cls.state.level
        cls.state.open = False


def add_field(
    scope: Scope, t: Type, specifiers: nodes.Specifiers, item: nodes.InitDeclarator
) -> Field:
    cls, declarator = scope.cls, item.declarator
    assert cls is not None
    name = declarator.name.parts[-1].text if declarator.name else ""
    fitness.check(scope, "field", specifiers, declarator)
    written = specifiers.attributes + declarator.attributes
    field = Field(name, declarator.loc, cls, _field_type(t, name, specifiers, declarator.loc))
    if not cls.fields or cls.fields[-1].loc.comment is not specifiers.loc.comment:
        field.loc = declarators.commented(field.loc, specifiers.loc)
    field.mutable = "mutable" in specifiers.words
    field.restrict = declarators.is_restrict(specifiers, declarator)
    if written:
        field.align = attributes.alignment(scope, written)
        field.packed = attributes.find(written, "packed") is not None
        if attributes.find(written, "cxx2cl::overlap") and cls.key != "union":
            field.overlaps = isinstance(t, ClassType) and t.decl.empty and t.decl.key != "union"
    if item.bits is not None:
        field.bits = constants.integer_of(scope, item.bits, "a bit-field's width")
        if not (ty.is_integer(t) or isinstance(t, ty.EnumType)):
            raise SourceError(field.loc, f"a bit-field has an integer type, not {quoted(t)}")
        limit = layout.size_of(t) * 8
        if not (1 if name else 0) <= field.bits <= limit:
            raise SourceError(item.bits.loc, f"this bit-field's width must be from 1 to {limit}")
    lookup.declare(scope.home, field)
    note_member(scope, field)
    cls.fields.append(field)
    if item.init is not None:
        if cls.key == "union" and cls.state.initializers:
            raise SourceError(field.loc, "only one member of a union can have an initialiser")
        cls.state.initializers[field] = item.init
    return field


def _field_type(t: Type, name: str, specifiers: nodes.Specifiers, loc: Location) -> Type:
    inner = ty.innermost(t)
    if isinstance(inner, Opaque) and (inner.access or inner.name in ("sampler_t", "event_t")):
        raise SourceError(
            loc,
            f"OpenCL does not allow the type '{inner.name}' in a member of a class",
            "pass the image, sampler or event as a parameter instead",
        )
    if t.dependent:
        raise SourceError(loc, f"the member '{name}' needs a written type, not {quoted(t)}")
    if t.space not in ("private", ty.GENERIC) and t.space in specifiers.words:
        raise SourceError(
            loc,
            f"the member '{name}' lives where its object does, so it cannot be __{t.space}",
            f"declare the object __{t.space}, or make the member a pointer",
        )
    if declarators.kept_bound(t):
        raise SourceError(
            loc, f"a kept macro cannot decide the type of the member '{name}'", "define it with -D"
        )
    if not isinstance(t, ty.Reference):
        require_complete(t, loc)
        require_concrete(t, loc)
    return ty.without_space(t)


def add_anonymous(scope: Scope, t: ClassType, node: nodes.SimpleDecl) -> None:
    declarator = nodes.Declarator(node.loc, None, [])
    fitness.check_attributes(scope, "anonymous union", node.specifiers.attributes)
    specifiers = replace(node.specifiers, attributes=[])
    field = add_field(scope, t, specifiers, nodes.InitDeclarator(node.loc, declarator))
    for name, path in anonymous_members(t.decl):
        entity = Indirect(name, path[-1].loc, field.parent, [field, *path])
        lookup.declare(scope.home, entity)
        note_member(scope, entity)


def anonymous_members(cls: Class) -> list[tuple[str, list[Field]]]:
    found = [e for entities in cls.state.scope.names.values() for e in entities]
    paths = [
        e.path if isinstance(e, Indirect) else [e]
        for e in found
        if isinstance(e, (Field, Indirect))
    ]
    return [(path[-1].name, path) for path in paths]


def is_anonymous(field: Field) -> bool:
    return not field.name and field.bits is None


def data_fields(cls: Class) -> list[Field]:
    """The fields that hold something: all but unnamed bit-fields."""
    return [field for field in cls.fields if field.name or field.bits is None]


def befriend(scope: Scope, specifiers: nodes.Specifiers) -> None:
    if scope.cls is None:
        raise SourceError(specifiers.loc, "'friend' belongs in a class")
    if specifiers.attributes:
        fitness.check_attributes(scope, "nothing", specifiers.attributes)
    t = declarators.base_type(scope, specifiers)
    if isinstance(t, ClassType):
        scope.cls.state.friends.append(t.decl)


def use_member(scope: Scope, name: nodes.Name) -> None:
    """A using-declaration in a class."""
    cls, part = scope.cls, name.parts[-1]
    assert cls is not None
    inside = names.qualifier(scope, name)
    base = inside.cls if inside else None
    if base is None or base is cls or not base_paths(cls, base):
        raise SourceError(name.loc, f"'using' here names a member of a base of '{cls.name}'")
    if part.text in (name.parts[-2].text, base.name):
        cls.state.inherited.append(base)
        return
    present = cls.state.scope.names.setdefault(CONVERSION if part.type else part.text, [])
    for entity in names.require(scope, name).entities:
        if entity not in present:
            present.append(entity)
            note_member(scope, entity)


def try_complete(cls: Class, loc: Location) -> None:
    pending = cls.state.pending
    if pending is not None:
        cls.state.pending = None
        try:
            pending(loc)
        finally:
            if not cls.complete and not cls.state.scope.names:  # it may be defined later
                cls.state.pending = pending


def is_complete(t: Type, loc: Location) -> bool:
    while isinstance(t, Array):
        if t.length is None:
            return False
        t = t.element
    if isinstance(t, ClassType):
        try_complete(t.decl, loc)
        if not t.decl.complete:
            faults.refuse_unusable(t.decl, loc)
        return t.decl.complete
    return t.bare is not ty.VOID and not isinstance(t, ty.FunctionType)


def require_complete(t: Type, loc: Location) -> None:
    if is_complete(t, loc):
        return
    inner = ty.innermost(t)
    error = SourceError(loc, f"{quoted(t)} is an incomplete type")
    if isinstance(inner, ClassType) and not inner.decl.complete:
        name = qualified_name(inner.decl)
        state = "still being defined" if inner.decl.state.defining else "declared, but not defined"
        error.note(inner.decl.loc, f"'{name}' is {state}").help("use a pointer, or define it first")
    elif isinstance(t, Array):
        error.help("give the array a length")
    raise error


def require_concrete(t: Type, loc: Location) -> None:
    """See [class.abstract]."""
    cls = ty.class_of(ty.innermost(t))
    if cls and cls.unimplemented:
        error = SourceError(loc, f"{quoted(cls.type)} is abstract, so it can only be a base")
        for method in cls.unimplemented[:3]:
            error.note(method.loc, f"'{signature(method)}' is pure, and not overridden")
        raise error.help(
            "use a pointer or a reference, or a class that overrides every pure method"
        )


def align_typedef(t: Type, align: int, fresh: bool, loc: Location) -> None:
    """`aligned` on a typedef, which C++ cannot tell from the type that it names."""
    if is_complete(t, loc) and align == layout.align_of(t):
        return
    if not (
        fresh and isinstance(t, ClassType) and t.decl.size % align == 0 and align > t.decl.align
    ):
        raise SourceError(
            loc,
            "'aligned' on a typedef is not supported",
            "put it on the variable, on the member, or after the struct's closing brace",
        )
    t.decl.min_align = align
    layout.lay_out(t.decl)


def conversion_functions(cls: Class, loc: Location) -> list[Entity]:
    """The conversion operators of a class and its bases that are not hidden."""
    try_complete(cls, loc)
    found = list(cls.state.scope.names.get(CONVERSION, ()))
    hidden = {e.name for e in found}
    for base in cls.bases:
        inherited = conversion_functions(base.decl, loc)
        found += [e for e in inherited if e.name not in hidden or isinstance(e, Template)]
    return [e for e in dict.fromkeys(found) if isinstance(e, (Function, Template))]
