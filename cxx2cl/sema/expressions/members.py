"""Member access, and `this`: [expr.ref], [expr.prim.this]."""

from __future__ import annotations

from cxx2cl.sema import advice, places
from cxx2cl.sema.declarations import bodies, classes, declarators
from cxx2cl.sema.device import vectors
from cxx2cl.sema.expressions import calls, expressions, lambdas, operators
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import access, lookup, names
from cxx2cl.sema.state import Indirect, Overloads, Scope, Template
from cxx2cl.sema.templates import deduce
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, quoted
from cxx2cl.typed.entities import Class, Entity, Field, Function, base_paths
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import ClassType, Pointer, Vector

LONGEST_ARROW_CHAIN = 256


def this_pointer(scope: Scope, loc: Location) -> Expr:
    if scope.this is not None:
        own = places.value(places.variable(loc, scope.this))
        cls = ty.class_of(places.dereference(own).type)
        if cls is None or not cls.closure:
            return own
        if lambdas.this_type(scope) is not None:
            return lambdas.captured_this(scope, cls, places.dereference(own), loc)
    raise SourceError(loc, "'this' exists only in a non-static member function")


def optional_object(scope: Scope, naming: Class, loc: Location) -> Expr | None:
    """`*this`, if there is one and it is a `naming`."""
    t = lambdas.this_type(scope)
    if isinstance(t, ClassType) and base_paths(t.decl, naming):
        if lambdas.has_this(scope):
            return places.dereference(this_pointer(scope, loc))
        if scope.unit.mode.unevaluated:
            return places.dummy(loc, ty.reference_to(t))
    return None


def implicit_object(scope: Scope, naming: Class, entity: Entity, loc: Location) -> Expr:
    found = optional_object(scope, naming, loc)
    if found is not None:
        return found
    if scope.unit.mode.unevaluated:
        return places.dummy(loc, ty.reference_to(naming.type))
    raise needs_object(scope, entity, loc)


def needs_object(scope: Scope, entity: Entity, loc: Location) -> SourceError:
    if lambdas.this_type(scope) is not None and not lambdas.has_this(scope):
        return SourceError(
            loc, f"'{entity.name}' needs 'this', which is not captured", "capture 'this'"
        )
    return SourceError(
        loc,
        f"'{qualified_name(entity)}' is not static, so it needs an object",
        f"write 'object.{entity.name}', or make it static",
    )


def as_owner(on: Expr, naming: Class | None, owner: Class, loc: Location) -> Expr:
    """The subobject of `on` that declares a member which was found through `naming`."""
    for cls in (naming or owner, owner):
        if on.type.bare is not cls.type:
            if not lookup.derivation(on.type, cls.type, loc):
                raise SourceError(
                    loc, f"'{qualified_name(cls)}' is not a base of {quoted(on.type)}"
                )
            on = places.to_base(on, initialize.base_path(None, on.type, cls.type, loc))
    return places.materialize(on)


def field_of(on: Expr, entity: Field | Indirect, naming: Class | None, loc: Location) -> Expr:
    found = as_owner(on, naming, entity.parent, loc)
    for field in entity.path if isinstance(entity, Indirect) else [entity]:
        found = places.member(loc, found, field)
    return found


def object_of(scope: Scope, node: nodes.Member) -> Expr:
    on = expressions.typed(scope, node.base)
    if not node.arrow:
        return on
    for _ in range(LONGEST_ARROW_CHAIN):
        if not isinstance(on.type, ClassType):
            break
        step = operators.member_operator(scope, node.loc, "->", on, [])
        if step is None:
            break
        on = step
    pointer = places.value(on) if not isinstance(on.type, ClassType) else on
    if not isinstance(pointer.type, Pointer):
        way_out = "use '.'" if isinstance(on.type, (ClassType, Vector)) else None
        raise SourceError(node.loc, f"'->' needs a pointer, and this is {quoted(on.type)}", way_out)
    return places.dereference(pointer)


def check_member(scope: Scope, node: nodes.Member) -> Expr:
    return select(scope, object_of(scope, node), node)


def select(scope: Scope, on: Expr, node: nodes.Member) -> Expr:
    t, part = on.type, node.name.parts[-1]
    if part.text.startswith("~"):
        raise SourceError(part.loc, "a destructor can only be called")
    if isinstance(t, Vector):
        return vectors.swizzle(part.loc, on, part.text)
    if not isinstance(t, ClassType):
        raise advice.not_an_object(node, on)
    if not t.decl.state.defining:
        classes.require_complete(t, node.loc)
    inside = t.decl.state.scope
    if len(node.name.parts) > 1:
        inside = names.qualifier(scope, node.name, inside) or inside
    found = names.find_part(scope, inside, part, types=False)
    if not found.entities:
        raise advice.undeclared(scope, inside, part, types=False)
    entity = found.entities[0]
    if isinstance(entity, (Field, Indirect)):
        access.check_object(scope, t, entity, part.loc)
        return field_of(on, entity, found.naming, part.loc)
    if lookup.is_function(entity):
        return expressions.overloads(scope, found, part, on, qualified=len(node.name.parts) > 1)
    return after_evaluating(on, expressions.named(scope, found, part))


def after_evaluating(on: Expr, e: Expr) -> Expr:
    """`e`, after something that is evaluated and then unused, as a static member's object is."""
    on = places.discard(on)
    return tree.Comma(e.loc, e.type, e.category, on, e) if places.has_effects(on) else e


def conversions_to(scope: Scope, entities: list[Entity], written: nodes.TypeId) -> list[Entity]:
    """The conversion functions that `operator T` names."""
    t = declarators.type_id(scope, written, is_result=True)
    found: list[Entity] = [e for e in entities if isinstance(e, Function) and e.type.result is t]
    for template in [] if found else entities:
        if isinstance(template, Template):
            found.append(deduce.for_conversion(scope, template, t, written.loc))
    return found


def destructor_call(scope: Scope, node: nodes.Member) -> Expr:
    on, part = object_of(scope, node), node.name.parts[-1]
    t, name = on.type, part.text[1:]
    if isinstance(t, (ty.Array, ty.FunctionType)) or t.bare is ty.VOID:
        scope.unit.overlook(part.loc, f"{quoted(t)} has no destructor")
    if not (isinstance(t, ClassType) and name == t.decl.name):
        written = _destroyed_type(scope, t, node.name)
        if lookup.derivation(t, written, part.loc):
            on = places.to_base(on, initialize.base_path(scope, t, written, part.loc))
        elif written.bare is not t.bare:
            raise SourceError(part.loc, f"this object is {quoted(t)}, not {quoted(written)}")
    return destroy(scope, on, part.loc, qualified=len(node.name.parts) > 1)


def _destroyed_type(scope: Scope, of: ty.Type, name: nodes.Name) -> ty.Type:
    """The name after `~` is sought in its qualifier or the object's class, and then outside.

    See [basic.lookup.classref].
    """
    last = name.parts[-1]
    part = nodes.NamePart(last.loc, last.text[1:], last.args)
    if isinstance(of, ClassType) and classes.is_complete(of, part.loc):
        own = of.decl.state.scope
        inside = names.qualifier(scope, name, own) or own
        for entity in names.find_part(scope, inside, part, types=True).entities:
            if named := names.type_named(scope, entity, part):
                return named
    if len(name.parts) > 2 and name.parts[-2].text == part.text:  # `space::T::~T()`
        return names.as_type(scope, nodes.Name(name.loc, name.parts[:-1], name.rooted))
    return names.as_type(scope, nodes.Name(part.loc, [part]))


def destroy(scope: Scope, on: Expr, loc: Location, qualified: bool = False) -> Expr:
    if isinstance(on.type, ClassType):
        classes.require_complete(on.type, loc)
        cls = on.type.decl
        overloads = cls.state.scope.names.get(f"~{cls.name}", [])
        if len(overloads) > 1:
            return calls.call(
                scope,
                loc,
                Overloads(loc, UNTYPED, LVALUE, f"~{cls.name}", overloads, None, on, cls),
                [],
            )
        if cls.destructor and cls.destructor.virtual:
            return calls.finish(scope, loc, cls.destructor, on, [], cls, qualified=qualified)
        if cls.state.destructor:
            bodies.check_callable(scope, cls.state.destructor, cls, loc)
        if cls.destructor:
            scope.unit.use(cls.destructor, loc)
            return tree.Call(loc, ty.VOID, PRVALUE, cls.destructor, places.materialize(on), [])
    return tree.Convert(loc, ty.VOID, PRVALUE, on, explicit=True)
