"""Checking expressions: names and literals here, the rest through the table at the end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cxx2cl.lint import slips
from cxx2cl.sema import advice, constants, places
from cxx2cl.sema.declarations import classes, static_values
from cxx2cl.sema.device import builtins, fence_flag_arguments, reserved_types
from cxx2cl.sema.expressions import (
    calls,
    casts,
    conditional,
    exception_specs,
    fold_expressions,
    lambdas,
    literals,
    members,
    operators,
    placement_new,
    type_queries,
)
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.overloads import conversions, ranks
from cxx2cl.sema.state import (
    Binding,
    Braced,
    BuiltinConstant,
    Captured,
    FenceFlags,
    Indirect,
    Overloads,
    Pack,
    Part,
    Scope,
    Template,
)
from cxx2cl.sema.statements import statements
from cxx2cl.sema.templates import arguments, instantiate, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import describe, tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Entity, Enumerator, Field, Function, Value, Variable
from cxx2cl.typed.floats import round_float
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, PRVALUE, XVALUE, Expr
from cxx2cl.typed.types import ClassType, EnumType, Pointer, Reference, Type, Vector

_FUNCTION_NAMES = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")


def check(scope: Scope, node: nodes.Expr) -> Expr:
    """The result may be an Overloads or a Braced, which need a target."""
    e = _HANDLERS[type(node)](scope, node)
    return special.check_temporary(scope, e) if scope.unit.mode.sfinae else e


def _decltype_operand(scope: Scope, node: nodes.Expr) -> Expr:
    """The outermost call makes no object, so its class may be incomplete or indestructible."""
    if isinstance(node, nodes.Paren):
        return _paren(scope, node, _decltype_operand)
    if isinstance(node, nodes.Binary) and node.op == ",":
        left, right = check(scope, node.left), _decltype_operand(scope, node.right)
        return operators.binary(scope, node.loc, ",", left, right, node)
    if isinstance(node, (nodes.Call, nodes.Unary, nodes.Postfix, nodes.Binary, nodes.Index)):
        return _HANDLERS[type(node)](scope, node)
    return check(scope, node)


def typed(scope: Scope, node: nodes.Expr) -> Expr:
    return settled(scope, check(scope, node))


def settled(scope: Scope, e: Expr) -> Expr:
    """`e` where no target says what type it should have."""
    if e.type is not UNTYPED:
        return e
    if isinstance(e, Overloads):
        return calls.require_function(scope, e, None)
    raise SourceError(e.loc, "a brace list cannot stand here", "write its type before it")


def value(scope: Scope, node: nodes.Expr) -> Expr:
    return places.value(typed(scope, node))


def discarded(scope: Scope, node: nodes.Expr) -> Expr:
    e = typed(scope, node)
    if not scope.unit.mode.unevaluated:
        slips.discarded(scope, node, e)
    return places.discard(e)


def integral(scope: Scope, node: nodes.Expr) -> Expr:
    return as_integral(scope, typed(scope, node))


def as_integral(scope: Scope, e: Expr) -> Expr:
    """A prvalue of an integer or enum type."""
    if isinstance(e.type, ClassType):
        results = operators.conversion_targets(e)
        fitting = [t for t in results if ty.is_integer(t) or isinstance(t, EnumType)]
        if len(fitting) == 1:
            e = initialize.copy(scope, e, fitting[0])
    if not (ty.is_integer(e.type) or isinstance(e.type, EnumType)):
        raise SourceError(e.loc, f"an integer is needed here, not {quoted(e.type)}")
    return places.value(e)


def check_list(scope: Scope, items: Sequence[nodes.Expr]) -> list[Expr]:
    checked = []
    for item in items:
        if isinstance(item, nodes.PackExpansion):
            pattern = names.plain_name(item.pattern) or item.pattern
            if not isinstance(pattern, nodes.Expr):
                raise SourceError(item.loc, "a value is needed here, not a type")
            checked += [check(step, pattern) for step in packs.scopes(scope, pattern, pack=True)]
        else:
            checked.append(check(scope, item))
    return checked


def type_of(e: Expr) -> Type:
    """As `decltype((e))` gives it. An object's own space is no part of that."""
    if e.category == PRVALUE:
        return e.type
    t = ty.qualified(ty.without_space(e.type), const=e.type.space == "constant")
    return ty.reference_to(t, e.category == XVALUE)


def declared_type(scope: Scope, node: nodes.Expr, checked: Expr | None = None) -> Type:
    """As `decltype(node)` gives it."""
    if isinstance(node, nodes.Name):
        entity = next(iter(names.find(scope, node).entities), None)
        if isinstance(entity, (Part, Captured)):
            return ty.without_space(entity.type)
        argument = entity.argument if isinstance(entity, Binding) else None
        if isinstance(argument, Value) and isinstance(argument.type, Reference):
            return argument.type
    e = settled(scope, checked or _decltype_operand(scope, node))
    if isinstance(node, (nodes.Name, nodes.Member)):
        e = e.right if isinstance(e, tree.Comma) else e
        if isinstance(e, tree.VarRef):
            t = e.variable.type
            return ty.qualified(ty.without_space(t), const=t.space == "constant")
        if isinstance(e, tree.Member):
            return e.field.type
        if isinstance(e, (tree.EntityRef, tree.Swizzle)):
            return ty.without_space(e.type)
    while isinstance(node, nodes.Paren) and len(node.items) == 1:
        node = node.items[0]
    if isinstance(node, nodes.Name) and e.category == LVALUE:
        entities = names.find(scope, node).entities
        if entities and lambdas.is_const_copy(scope, entities[0]):
            return type_of(replace(e, type=ty.qualified(e.type, const=True)))
    return type_of(e)


def describe_value(e: Expr) -> str:
    if isinstance(e, Overloads):
        return f"the function '{e.name}'"
    return "a brace list" if isinstance(e, Braced) else quoted(e.type)


def why_not(e: Expr, t: Type) -> str:
    """Why `e` cannot initialise a `t`."""
    target = t.target if isinstance(t, (Pointer, Reference)) else t
    have = places.space_of(e) if isinstance(t, Reference) else places.target_space(e)
    if target is not t and target.space and have and have != target.space:
        return f"this is in the __{have} address space, and {quoted(t)} needs __{target.space}"
    if isinstance(t, Reference):
        same = conversions.related(e, target) is not None
        if same and not ranks.covers(target, e.type):
            return f"{quoted(t)} would drop the const or volatile of {quoted(e.type)}"
        if same and t.rvalue and e.category == LVALUE:
            return f"{quoted(t)} cannot bind to an lvalue"
        if not conversions.binds_rvalues(t) and (same or e.category != LVALUE):
            return f"the non-const reference {quoted(t)} cannot bind to a temporary"
    return f"{describe_value(e)} does not convert to {quoted(t)}"


def with_advice(error: SourceError, e: Expr, t: Type) -> SourceError:
    if isinstance(e.type, Vector) and isinstance(t, Vector) and e.type.lanes == t.lanes:
        return error.help(f"use convert_{t.element.c_name}{t.lanes}()")
    if isinstance(e.type, EnumType) and ty.is_arithmetic(t):
        return error.help("an enum class needs a static_cast")
    return error


def _name(scope: Scope, node: nodes.Name) -> Expr:
    part = node.parts[0]
    if len(node.parts) == 1 and part.args is None and not node.rooted:
        local = lookup.own_local(scope, part.text)  # most names are
        if local is not None:
            return places.variable(part.loc, local)
    found, part = names.find(scope, node), node.parts[-1]
    if not found.entities:
        if found.inside is None and part.text in _FUNCTION_NAMES and scope.body:
            return string(part.loc, _function_name(scope.body.function, part.text).encode())
        raise advice.undeclared(scope, found.inside, part, types=False)
    return named(scope, found, part)


def _function_name(function: Function, variable: str) -> str:
    if variable != "__PRETTY_FUNCTION__":
        return function.name + (describe.arguments(function.args) * function.state.specialized)
    from cxx2cl.sema.expressions import pretty_function

    return pretty_function.spelling(function)


def named(scope: Scope, found: names.Found, part: nodes.NamePart) -> Expr:
    """The expression that a name is, outside a member access."""
    entity, loc = found.entities[0], part.loc
    if lookup.is_function(entity):
        return overloads(scope, found, part, None, qualified=found.inside is not None)
    if isinstance(entity, Template) and entity.kind == "variable" and part.args is not None:
        entity = instantiate.variable(entity, arguments.evaluate(scope, part.args), loc)
    elif part.args is not None and not lookup.is_type_like(entity):
        raise SourceError(loc, f"'{part.text}' is not a template")
    if isinstance(entity, (Field, Indirect)):
        # A deduction guide sees the members of its class through a stand-in for its scope.
        naming = found.naming or entity.parent
        assert isinstance(naming, Class)
        on = members.implicit_object(scope, naming, entity, loc)
        return members.field_of(on, entity, naming, loc)
    return of_entity(scope, entity, loc)


def overloads(
    scope: Scope, found: names.Found, part: nodes.NamePart, on: Expr | None, *, qualified: bool
) -> Overloads:
    entities = found.entities
    if part.type:
        entities = members.conversions_to(scope, entities, part.type)
    explicit = None if part.args is None else arguments.evaluate(scope, part.args)
    return Overloads(
        part.loc,
        UNTYPED,
        LVALUE,
        part.text,
        entities,
        explicit,
        on,
        found.naming,
        qualified=qualified,
    )


def of_entity(scope: Scope, entity: Entity, loc: Location) -> Expr:
    if isinstance(entity, Variable):
        return _variable(scope, entity, loc)
    if isinstance(entity, Enumerator):
        own = entity if isinstance(entity.type, EnumType) or not scope.unit.cxx else None
        return tree.Literal(loc, entity.type, PRVALUE, entity.value, None, own)
    if isinstance(entity, Binding) and isinstance(entity.argument, Value):
        return of_value(entity.argument, loc)
    if isinstance(entity, BuiltinConstant):
        return builtins.constant(scope, entity.name, loc)
    if isinstance(entity, Captured):
        return lambdas.captured(scope, entity, loc)
    if isinstance(entity, Part):
        if lambdas.is_foreign(scope, entity):
            raise lambdas.not_captured(entity, loc)
        return entity.make(loc)
    if isinstance(entity, Pack):
        raise packs.unexpanded(loc, entity.name)
    if isinstance(entity, Template) and entity.kind == "variable":
        raise SourceError(loc, f"the template '{entity.name}' needs its arguments here")
    error = SourceError(loc, f"'{entity.name}' is a type or namespace, and a value is needed here")
    raise error.note(entity.loc, "it is declared here") if entity.loc.line else error


def _variable(scope: Scope, variable: Variable, loc: Location) -> Expr:
    if variable.storage == "static":
        static_values.prepare(scope, variable, loc)
    elif lambdas.is_foreign(scope, variable):
        constant = lambdas.constant_of(variable)
        if constant is None:
            raise lambdas.not_captured(variable, loc)
        return constant
    if variable.type.dependent:
        raise SourceError(loc, f"'{variable.name}' is used before its type is known")
    return places.variable(loc, variable)


def of_value(argument: Value, loc: Location) -> Expr:
    """A template argument, as an expression."""
    t, held = argument.type, argument.value
    if held is None:
        return tree.Zero(loc, t, PRVALUE)
    if isinstance(held, int):
        enumerators = t.decl.enumerators if isinstance(t, EnumType) else []
        return tree.Literal(
            loc, t, PRVALUE, held, None, next((e for e in enumerators if e.value == held), None)
        )
    if isinstance(held, FenceFlags):
        return fence_flag_arguments.expression(held, t, loc)
    if isinstance(held, Variable):
        if held.state and held.state.scope:
            static_values.prepare(held.state.scope, held, loc)
        whole = places.variable(loc, held)
        if isinstance(t, Reference):
            return whole
        decays = isinstance(t, Pointer) and t.target.bare is not held.type.bare
        return places.convert(places.value(whole) if decays else places.address(loc, whole), t)
    return tree.EntityRef(
        loc, ty.non_reference(t), LVALUE if isinstance(t, Reference) else PRVALUE, held
    )


def string(loc: Location, text: bytes) -> Expr:
    return tree.String(
        loc, ty.array_of(ty.qualified(ty.CHAR, const=True), len(text) + 1), LVALUE, text
    )


def _number(scope: Scope, node: nodes.NumberLiteral) -> Expr:
    if literals.has_suffix(node.text):
        digits, suffix = literals.split_suffix(node.text)
        return calls.literal_operator(
            scope, node.loc, suffix, lambda: [literals.number(node)], digits
        )
    made = literals.number(node)
    if made.type is ty.DOUBLE and builtins.is_single(scope, node.loc):
        # A driver reads a double, and then rounds that.
        value = round_float(made.value, ty.FLOAT.size)
        single = literals.number(nodes.NumberLiteral(node.loc, node.text + "f"))
        return single if single.value == value else replace(single, value=value, text=None)
    if made.type is ty.LONGDOUBLE and not scope.unit.cxx:
        reserved_types.check_written(made.type, node.loc)
    return made


def _character(scope: Scope, node: nodes.CharLiteral) -> Expr:
    made = literals.character(node)
    if suffix := literals.split_suffix(node.text)[1]:
        return calls.literal_operator(scope, node.loc, suffix, lambda: [made], None)
    return made if scope.unit.cxx else places.convert(made, ty.INT)


def _string_literal(scope: Scope, node: nodes.StringLiteral) -> Expr:
    element, text = literals.string_units(node)
    if element is ty.CHAR:
        made = string(node.loc, bytes(text))
    else:
        known, key = scope.unit.wide_strings, (element, tuple(text))
        held = known.setdefault(key, literals.wide_string(node.loc, element, text))
        made = places.variable(node.loc, held)
    if suffix := max([literals.split_suffix(piece)[1] for piece in node.pieces]):
        length = places.literal(node.loc, ty.ULONG, len(text))
        return calls.literal_operator(scope, node.loc, suffix, lambda: [made, length], None)
    return made


def _paren(
    scope: Scope, node: nodes.Paren, last: Callable[[Scope, nodes.Expr], Expr] = check
) -> Expr:
    if not node.items or any(isinstance(item, nodes.PackExpansion) for item in node.items):
        raise SourceError(node.loc, "a value is needed between these parentheses")
    if len(node.items) == 1:
        return last(scope, node.items[0])
    e = check(scope, node.items[0])
    for item in node.items[1:]:
        right = last(scope, item) if item is node.items[-1] else check(scope, item)
        e = operators.binary(scope, item.loc, ",", e, right)
    if last is check:  # in `decltype`, only types are wanted
        slips.comma_list(scope, node, e)
    return e


def _braces(scope: Scope, node: nodes.BraceList) -> Expr:
    if not any([isinstance(item, nodes.Designated) for item in node.items]):  # noqa: C419
        return Braced(node.loc, UNTYPED, PRVALUE, check_list(scope, node.items))
    made = Braced(node.loc, UNTYPED, PRVALUE, [])
    made.designators = []
    for item in node.items:
        path = None
        if isinstance(item, nodes.Designated):
            path = [
                s if isinstance(s, str) else constants.integer_of(scope, s, "a designator")
                for s in item.path
            ]
            item = item.value
        for e in check_list(scope, [item]):
            made.items.append(e)
            made.designators.append(path)
    return made


def _sizeof_pack(scope: Scope, node: nodes.SizeofPack) -> Expr:
    pack = packs.pack_named(scope, node.name)
    if pack is None:
        raise SourceError(node.loc, f"'{node.name}' is not a parameter pack")
    return places.literal(node.loc, ty.ULONG, len(pack.items))


_REFUSALS = {
    "typeid": ("'typeid' needs run-time type information (RTTI)", "store a tag in the object"),
    "delete": ("a device has no heap, so there is no 'delete'", "call the destructor: p->~T()"),
}


def _refused(scope: Scope, node: nodes.Refused) -> Expr:
    message, way_out = _REFUSALS[node.what]
    if node.what == "delete" and not scope.unit.mode.unevaluated:
        return places.unavailable(node.loc, message, way_out)
    raise scope.unit.unsupported(node.loc, message, way_out)


def _throw(scope: Scope, node: nodes.Throw) -> Expr:
    from cxx2cl.sema.device.failures import check_throw

    return check_throw(node)


def _misplaced(scope: Scope, node: nodes.Expr) -> Expr:
    raise SourceError(node.loc, "this can stand only in a list of arguments or initialisers")


def result_shape(t: Type, loc: Location, scope: Scope) -> tuple[Type, str]:
    """The type and category of a call that returns `t`."""
    if isinstance(t, Reference):
        return t.target, XVALUE if t.rvalue and not isinstance(
            t.target, ty.FunctionType
        ) else LVALUE
    if isinstance(t, ClassType):
        if not scope.unit.mode.unevaluated:
            classes.require_complete(t, loc)
        return t, PRVALUE
    return t.bare, PRVALUE


# The modules of sema import one another, so each handler is looked up when it is first called.
_HANDLERS: dict[type, Callable[[Scope, Any], Expr]] = {
    nodes.Name: _name,
    nodes.NumberLiteral: _number,
    nodes.CharLiteral: _character,
    nodes.StringLiteral: _string_literal,
    nodes.BoolLiteral: lambda scope, node: places.literal(node.loc, ty.BOOL, int(node.value)),
    nodes.NullLiteral: lambda scope, node: tree.Zero(node.loc, ty.NULLPTR, PRVALUE),
    nodes.This: lambda scope, node: members.this_pointer(scope, node.loc),
    nodes.Paren: _paren,
    nodes.BraceList: _braces,
    nodes.Designated: _misplaced,
    nodes.PackExpansion: _misplaced,
    nodes.Unary: lambda scope, node: operators.check_unary(scope, node),
    nodes.Postfix: lambda scope, node: operators.check_postfix(scope, node),
    nodes.Binary: lambda scope, node: operators.check_binary(scope, node),
    nodes.Index: lambda scope, node: operators.check_index(scope, node),
    nodes.Conditional: lambda scope, node: conditional.check(scope, node),
    nodes.Call: lambda scope, node: calls.check_call(scope, node),
    nodes.Member: lambda scope, node: members.check_member(scope, node),
    nodes.Cast: lambda scope, node: casts.check_cast(scope, node),
    nodes.Construct: lambda scope, node: casts.check_construct(scope, node),
    nodes.New: lambda scope, node: placement_new.check_new(scope, node),
    nodes.SizeQuery: lambda scope, node: type_queries.check_size(scope, node),
    nodes.SizeofPack: _sizeof_pack,
    nodes.Noexcept: lambda scope, node: exception_specs.check_operator(scope, node),
    nodes.Intrinsic: lambda scope, node: type_queries.check_intrinsic(scope, node),
    nodes.Fold: lambda scope, node: fold_expressions.check_fold(scope, node),
    nodes.Lambda: lambda scope, node: lambdas.check_lambda(scope, node),
    nodes.StatementExpr: lambda scope, node: statements.check_statement_expression(scope, node),
    nodes.Refused: _refused,
    nodes.Throw: _throw,
}
