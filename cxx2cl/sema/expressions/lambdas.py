"""Lambdas: a closure class with a field for each capture, and a call operator.

A generic lambda's body is checked long after its closure is laid out, so implicit captures are
found from the syntax, before any checking.

See [expr.prim.lambda].
"""

from __future__ import annotations

from cxx2cl.opencl.spaces import SPACES
from cxx2cl.sema import places
from cxx2cl.sema.declarations import (
    bodies,
    classes,
    declarations,
    functions,
    static_values,
)
from cxx2cl.sema.device import call_specialization
from cxx2cl.sema.expressions import exception_specs, expressions, members
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.mode import Deferred
from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import Binding, Captured, Indirect, Pack, Part, Scope, Template
from cxx2cl.sema.templates import deduce, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Base, Class, Entity, Field, Function, Namespace, Variable
from cxx2cl.typed.patterns import AUTO
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import Pointer, Reference, Type


def _closure(scope: Scope) -> Class | None:
    """The closure whose call operator `scope` is in."""
    t = scope.this.type if scope.this else None
    cls = ty.class_of(t.target) if isinstance(t, Pointer) else None
    return cls if cls and cls.closure else None


def this_type(scope: Scope) -> Type | None:
    """The type of `*this`, which inside a lambda is the enclosing method's."""
    while (closure := _closure(scope)) and closure.state.scope.parent:
        scope = closure.state.scope.parent
    return scope.this.type.target if scope.this and isinstance(scope.this.type, Pointer) else None


def has_this(scope: Scope) -> bool:
    closure = _closure(scope)
    return closure.state.captured_this is not None if closure else scope.this is not None


def captured_this(scope: Scope, closure: Class, own: Expr, loc: Location) -> Expr:
    field, t = closure.state.captured_this, this_type(scope)
    if field is not None:
        held = places.member(loc, own, field)
        return places.value(held) if isinstance(field.type, Pointer) else places.address(loc, held)
    if scope.unit.mode.unevaluated and t is not None:
        return places.dummy(loc, ty.pointer_to(t))
    raise SourceError(loc, "this lambda does not capture 'this'", "add 'this' to its captures")


def is_foreign(scope: Scope, entity: Entity) -> bool:
    """Whether a local belongs to a function around this one, and is really needed here."""
    if not isinstance(entity.parent, Function) or (
        scope.body and scope.body.function is entity.parent
    ):
        return False
    return not scope.unit.mode.unevaluated and scope.owner is not entity.parent


def constant_of(entity: Entity | None) -> Expr | None:
    """The value of a local constant, which needs no capture."""
    if not isinstance(entity, Variable) or isinstance(entity.type, Reference):
        return None
    static_values.require_constant(entity)
    return places.clone(entity.constant) if entity.constant else None


def not_captured(entity: Entity, loc: Location) -> SourceError:
    error = SourceError(
        loc, f"'{entity.name}' belongs to the enclosing function, and is not captured"
    )
    return error.note(entity.loc, "it is declared here").help(
        "capture it, or pass it as an argument"
    )


def captured(scope: Scope, entity: Captured, loc: Location) -> Expr:
    # Where only a constant will do, the capture of a constant is that constant.
    if scope.unit.mode.unevaluated and entity.field.constant:
        return places.variable(loc, entity.field.constant)
    if _closure(scope) is entity.parent and scope.this is not None:
        own = places.dereference(places.value(places.variable(loc, scope.this)))
    elif scope.unit.mode.unevaluated:
        own = places.dummy(loc, ty.reference_to(entity.parent.type))
    else:
        raise not_captured(entity, loc)
    return places.member(loc, own, entity.field)


def is_const_copy(scope: Scope, entity: Entity) -> bool:
    """Whether the lambdas around `scope` hold a local as a const copy, or would if they used it."""
    while (closure := _closure(scope)) and closure.state.scope.parent and _is_local(entity):
        if isinstance(entity.parent, Function) and entity.parent.parent is closure:
            break
        own = isinstance(entity, Captured) and entity.parent is closure
        if isinstance(entity, Captured) and own:
            copies = not isinstance(entity.field.type, Reference)
        else:
            copies = closure.state.capture_default == "="
        if copies or own:
            assert scope.this is not None and isinstance(scope.this.type, Pointer)
            return copies and scope.this.type.target.const
        scope = closure.state.scope.parent
    return False


class _Uses:
    """The free names that a lambda's body may evaluate, in order of first use."""

    def __init__(self) -> None:
        self.names: dict[str, Location] = {}
        self.addressed: set[str] = set()  # used in a way that may need the object itself

    def scan(self, node: nodes.Node, hidden: set[str], read: bool = False) -> None:
        if isinstance(node, (nodes.SizeQuery, nodes.Decltype, nodes.Noexcept, nodes.TypeId)):
            return
        if isinstance(node, nodes.Name):
            self._use(
                node.parts[0].text + "::" * (len(node.parts) > 1), node.loc, hidden, read=read
            )
        elif isinstance(node, nodes.This):
            self._use("this", node.loc, hidden, read=read)
        elif isinstance(node, nodes.Member):
            self.scan(node.base, hidden)
        elif isinstance(node, nodes.Declarator):
            hidden.update([node.name.parts[-1].text] if node.name else [])
        elif isinstance(node, nodes.Bindings):
            hidden.update(part.text for part in node.names)
            self._all([node.init], hidden)
        elif isinstance(node, nodes.RangeFor):
            self._all([node.init, node.range, node.variable, node.body], set(hidden))
        elif isinstance(node, nodes.Lambda):
            self._inner_lambda(node, set(hidden))
        elif isinstance(node, (nodes.Binary, nodes.Index)) and getattr(node, "op", "") != ",":
            for child in packs.children(node):
                self.scan(child, hidden, read=True)
        elif not isinstance(node, nodes.Specifiers):
            opens = isinstance(node, (nodes.Block, nodes.For, nodes.If, nodes.While, nodes.Switch))
            self._all([*packs.children(node)], set(hidden) if opens else hidden)

    def _all(self, children: list[nodes.Node | None], hidden: set[str]) -> None:
        for child in children:
            if child is not None:
                self.scan(child, hidden)

    def _inner_lambda(self, node: nodes.Lambda, hidden: set[str]) -> None:
        for capture in node.captures:
            if capture.init is not None:
                self.scan(capture.init, hidden)
            else:
                self._use(capture.name.lstrip("*"), capture.loc, hidden, read=False)
        hidden.update(capture.name for capture in node.captures if capture.init)
        self.body(node, hidden)

    def body(self, node: nodes.Lambda, hidden: set[str]) -> None:
        self._all([*[param.declarator for param in node.signature.params], node.body], hidden)

    def _use(self, name: str, loc: Location, hidden: set[str], *, read: bool) -> None:
        if name not in hidden:
            self.names.setdefault(name, loc)
            if not read:
                self.addressed.add(name)


class _Builder:
    def __init__(self, scope: Scope, node: nodes.Lambda) -> None:
        self.scope, self.node = scope, node
        self.cls = classes.create(scope, "", node.loc, "class")
        self.cls.closure, self.cls.state.capture_default = True, node.default
        siblings = scope.unit.lambdas.setdefault(self.cls.parent, {})
        self.cls.ordinal = siblings.setdefault(node.loc, len(siblings) + 1)
        self.captures = scope.snapshot().child("block")
        self.parts: list[tuple[Base | Field, Expr]] = []

    def _field(self, name: str, loc: Location, t: Type, value: Expr) -> Field:
        if not isinstance(t, Reference):
            classes.require_complete(t, loc)
        inner = ty.innermost(ty.non_reference(t))
        if isinstance(inner, ty.Opaque):
            raise SourceError(
                loc,
                f"a lambda cannot capture '{name}': no struct may hold an image, sampler or event",
                "pass it to the lambda as a parameter",
            )
        field = Field(name, loc, self.cls, t)
        self.cls.fields.append(field)
        self.parts.append((field, value))
        return field

    def this(self, loc: Location, by_copy: bool) -> None:
        if self.cls.state.captured_this is None:
            value = members.this_pointer(self.scope, loc)
            if by_copy:
                whole = places.dereference(value)
                value = initialize.copy_object(self.scope, whole, whole.type.bare)
            self.cls.state.captured_this = self._field("self", loc, value.type, value)

    def local(self, entity: Entity, name: str, loc: Location, by_reference: bool) -> Entity:
        if isinstance(entity, Pack):
            items = [self.local(item, item.name, loc, by_reference) for item in entity.items]
            return Pack(name, loc, None, items)
        assert isinstance(entity, (Variable, Part, Captured))
        e = expressions.of_entity(self.scope, entity, loc)
        t = (
            ty.reference_to(e.type)
            if by_reference and e.category == LVALUE
            else ty.without_space(e.type)
        )
        value = initialize.copy_object(self.scope, e, t)
        field = self._field(name, loc, t, value)
        if isinstance(entity, Captured):
            field.constant = entity.field.constant
        elif isinstance(entity, Variable) and constant_of(entity):
            field.constant = entity
        return Captured(name, loc, self.cls, field, entity.type, entity)

    def explicit(self, capture: nodes.Capture) -> None:
        name, loc, scope = capture.name, capture.loc, self.scope
        if name in ("this", "*this"):
            self.this(loc, name == "*this")
            return
        if capture.init is not None:
            e = expressions.check(scope, capture.init)
            t = deduce.auto_type(scope, ty.reference_to(AUTO) if capture.by_reference else AUTO, e)
            field = self._field(name, loc, t, initialize.copy(scope, e, t))
            made: Entity = Captured(name, loc, self.cls, field, t, None)
        else:
            found, _ = lookup.unqualified(scope, name, loc)
            if found and (
                getattr(found[0], "storage", "") == "static" or isinstance(found[0], Binding)
            ):
                return  # a constant, which every function can see
            if found and isinstance(found[0], Pack) and not found[0].items:
                return
            if not found or not _is_local(found[0]):
                raise SourceError(
                    loc, f"'{name}' is not a local variable, so it cannot be captured"
                )
            made = self.local(found[0], name, loc, capture.by_reference)
        lookup.declare(self.captures, made)

    def implicit(self) -> None:
        uses = _Uses()
        uses.body(self.node, set(self.captures.names))
        for name, loc in uses.names.items():
            qualifier = name.endswith("::")
            found, naming = lookup.unqualified(self.scope, name.rstrip(":"), loc, qualifier)
            if qualifier and found and isinstance(found[0], Namespace):
                continue
            if qualifier or name == "this" or (naming and any(_needs_this(e) for e in found)):
                if has_this(self.scope) and this_type(self.scope) is not None:
                    self.this(loc, by_copy=False)
            elif found and _is_local(found[0]) and self._is_reachable(found[0]):
                entity = found[0]
                constant = constant_of(entity)
                if not (isinstance(constant, tree.Literal) and name not in uses.addressed):
                    lookup.declare(
                        self.captures, self.local(entity, name, loc, self.node.default == "&")
                    )

    def _is_reachable(self, entity: Entity) -> bool:
        if isinstance(entity, Pack):
            return all(self._is_reachable(item) for item in entity.items)
        if isinstance(entity, Captured):
            return entity.parent is _closure(self.scope)
        untyped = isinstance(entity, Variable) and entity.type.dependent
        return not untyped and not is_foreign(self.scope, entity)


def _is_local(entity: Entity) -> bool:
    if isinstance(entity, Pack):
        return all(_is_local(item) for item in entity.items) and bool(entity.items)
    return isinstance(entity, (Part, Captured)) or (
        isinstance(entity, Variable) and entity.storage != "static"
    )


def _needs_this(entity: Entity) -> bool:
    if isinstance(entity, Template) and entity.kind == "function":
        return "static" not in functions.pieces(entity.declared.syntax)[0].words
    return isinstance(entity, (Field, Indirect)) or (
        isinstance(entity, Function) and entity.this is not None
    )


def _call_operator(node: nodes.Lambda) -> nodes.Decl:
    """The member that the lambda stands for, as if the user had written it."""
    loc, signature = node.loc, node.signature
    params, invented = [], list(node.template_params)
    for param in signature.params:
        if "auto" in param.specifiers.words:
            name = f"auto:{len(invented) + 1}"
            invented.append(nodes.TemplateParam(param.loc, name, param.declarator.pack, None))
            words = [word for word in param.specifiers.words if word != "auto"]
            named = nodes.Name(param.loc, [nodes.NamePart(param.loc, name)])
            param = replace(param, specifiers=replace(param.specifiers, words=words, type=named))
        params.append(param)
    for word in signature.qualifiers:
        if word in ("const", "volatile", "&", "&&"):
            raise SourceError(signature.loc, f"a lambda cannot be '{word}'", f"remove '{word}'")
    qualifiers: list[str] = [word for word in signature.qualifiers if word in SPACES]
    qualifiers += [] if "mutable" in signature.qualifiers else ["const"]
    op = replace(signature, params=params, qualifiers=qualifiers)
    declarator = nodes.Declarator(loc, nodes.Name(loc, [nodes.NamePart(loc, "operator()")]), [op])
    body = nodes.Body(loc, [], node.body)
    quiet = replace(loc, comment=None)
    declarator.attributes = node.attributes
    made = nodes.FunctionDef(
        quiet, nodes.Specifiers(loc, ["constexpr", "auto"], None, []), declarator, lambda: body
    )
    return nodes.TemplateDecl(loc, invented, made) if invented else made


def check_lambda(scope: Scope, node: nodes.Lambda) -> Expr:
    builder = _Builder(scope, node)
    for capture in node.captures:
        builder.explicit(capture)
    if node.default is not None:
        builder.implicit()
    cls, unit = builder.cls, scope.unit
    inside = classes.open_scope(cls, builder.captures)
    waiting: Deferred = []
    with unit.apart(), unit.entering(deferred=waiting):
        declarations.declare(inside, _call_operator(node))
        classes.finish(cls)
        for action in waiting:
            action()
    return tree.Aggregate(node.loc, cls.type, PRVALUE, builder.parts)


def _converting_operator(e: Expr) -> Entity | None:
    """The call operator of a lambda with no captures."""
    cls = ty.class_of(e.type)
    if cls is None or not cls.closure or cls.fields or cls.state.capture_default:
        return None
    return cls.state.scope.names["operator()"][0]


def as_function(scope: Scope, e: Expr, t: Type) -> Function | None:
    """The function of pointer type `t` that a lambda with no captures converts to."""
    found: object = _converting_operator(e)
    wanted = t.target if isinstance(t, Pointer) else None
    if not isinstance(wanted, ty.FunctionType):
        return None
    if isinstance(template := found, Template):
        found = scope.unit.attempt(lambda: deduce.from_type(scope, template, None, wanted, e.loc))
    if not isinstance(found, Function) or found.type.params != wanted.params:
        return None
    if wanted.noexcept and not exception_specs.is_noexcept(found):
        return None
    fits = bodies.result_of(found, e.loc) is wanted.result
    return call_specialization.without_object(scope, found) if fits else None


def decayed(scope: Scope, e: Expr) -> Expr:
    """A lambda as the function pointer that a built-in operator takes; all else stays as it is."""
    found = _converting_operator(e)
    if not isinstance(found, Function):
        return e
    t = ty.function_type(bodies.result_of(found, e.loc), found.type.params)
    return initialize.copy(
        scope, e, ty.pointer_to(ty.with_noexcept(t, exception_specs.is_noexcept(found)))
    )
