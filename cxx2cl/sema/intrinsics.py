"""Questions about types: sizeof and its kin, and the traits behind <type_traits>."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import (
    arguments,
    classes,
    constants,
    declarators,
    expressions,
    functions,
    initialize,
    instantiate,
    layout,
    lookup,
    members,
    names,
    nothrow,
    operators,
    places,
    special,
    tree,
)
from cxx2cl.sema import types as ty
from cxx2cl.sema.describe import quoted
from cxx2cl.sema.entities import Class, Entity, Function, TemplateArgument, Value
from cxx2cl.sema.state import CONSTRUCTOR, Clause, Scope, Template
from cxx2cl.sema.tree import PRVALUE, Expr
from cxx2cl.sema.types import Array, ClassType, EnumType, Reference, Scalar, Type, Vector
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.syntax import nodes


def _operand_type(scope: Scope, node: nodes.TemplateArg) -> Type:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        declarators.refuse_undeduced(meaning, node.loc)
        return ty.non_reference(meaning)
    e = scope.unit.without_evaluation(lambda: expressions.typed(scope, meaning))
    if places.bit_field(e) and e.category != PRVALUE:
        raise SourceError(node.loc, "a bit-field has no size in bytes")
    return e.type


def check_size(scope: Scope, node: nodes.SizeQuery) -> Expr:
    t, loc = _operand_type(scope, node.operand), node.loc
    if node.op == "vec_step":
        lanes = t.lanes if isinstance(t, Vector) else 1
        return places.literal(loc, ty.INT, 4 if lanes == 3 else lanes)
    if node.op == "alignof":
        t = ty.innermost(t)
    classes.require_complete(t, loc)
    if layout.holds_pointer(t):
        scope.unit.program.pointer_size_observed = True
    return (
        places.literal(loc, ty.ULONG, layout.align_of(t)) if node.op == "alignof" else _size(loc, t)
    )


def _size(loc: Location, t: Type) -> Expr:
    if not isinstance(t, Array) or declarators.kept_bound(t) is None:
        return places.literal(loc, ty.ULONG, layout.size_of(t))
    return tree.Binary(
        loc, ty.ULONG, PRVALUE, "*", places.length_of(loc, t, ty.ULONG), _size(loc, t.element)
    )


def _is_trivial(e: Expr) -> bool:
    return not any(isinstance(x, (tree.Call, tree.Construct)) for x in places.walk(e))


def _declval(loc: Location, t: Type) -> Expr:
    if t.bare is ty.VOID:
        raise SourceError(loc, "there is no value of type void")
    return places.dummy(loc, ty.reference_to(t, rvalue=True))


def _construct(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    end = _destroy(scope, loc, types[:1])
    made = initialize.parenthesized(scope, loc, [_declval(loc, arg) for arg in types[1:]], types[0])
    return tree.Comma(loc, end.type, PRVALUE, made, end)


def _assign(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    return operators.binary(scope, loc, "=", _declval(loc, types[0]), _declval(loc, types[-1]))


def _destroy(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    t = types[0]
    if isinstance(t, Reference):
        return places.literal(loc, ty.INT, 0)
    classes.require_complete(t, loc)
    return members.destroy(scope, places.dummy(loc, ty.reference_to(ty.innermost(t))), loc)


def _convert(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    if all(t.bare is ty.VOID for t in types):
        return places.literal(loc, ty.INT, 0)
    if isinstance(types[-1], ty.FunctionType):
        raise SourceError(loc, "no function returns a function")
    return initialize.copy(scope, _declval(loc, types[0]), types[-1])


_OPERATIONS = {
    "constructible": _construct,
    "assignable": _assign,
    "destructible": _destroy,
    "convertible": _convert,
    "convertible_to": _convert,
}


def _of_class(test: Callable[[Class], bool], otherwise: bool = False) -> Callable[[Type], bool]:
    def answer(t: Type) -> bool:
        inner = ty.innermost(t)
        if not isinstance(inner, ClassType):
            return (
                otherwise
                and not isinstance(t, (Reference, ty.FunctionType))
                and t.bare is not ty.VOID
            )
        classes.require_complete(inner, inner.decl.loc)
        return test(inner.decl) and (otherwise or inner is t)

    return answer


def _standard_layout(cls: Class) -> bool:
    holders = [
        c for c in (cls, *[b.decl for b in cls.bases]) if (c.fields if c is cls else not c.empty)
    ]
    parts = [b.decl for b in cls.bases] + [
        c for f in cls.fields if (c := ty.class_of(ty.innermost(f.type)))
    ]
    return (
        len(holders) < 2
        and len({cls.state.access.get(field) for field in cls.fields}) < 2
        and not any(isinstance(field.type, Reference) for field in cls.fields)
        and all(_standard_layout(part) for part in parts)
    )


def _trivial_class(cls: Class) -> bool:
    scope = cls.state.scope
    made = scope.unit.attempt(lambda: initialize.default(scope, cls.type, cls.loc))
    return isinstance(made, tree.Uninitialized) and special.is_trivially_copyable(cls)


def _builds_constants(constructor: Entity) -> bool:
    if isinstance(constructor, Template):
        return "constexpr" in functions.pieces(constructor.declared.syntax)[0].words
    assert isinstance(constructor, Function)
    state = constructor.state
    return state.special not in ("copy", "move") and (constructor.constexpr or state.defaulted)


def _literal_class(cls: Class) -> bool:
    scope, loc = cls.state.scope, cls.loc
    end = scope.unit.attempt(lambda: _destroy(scope, loc, [cls.type]))
    if isinstance(end, SourceError) or not _is_trivial(end):
        return False
    special.declare_implicit(cls)
    makers = scope.names.get(CONSTRUCTOR, [])
    parts = [base.decl.type for base in cls.bases] + [field.type for field in cls.fields]
    return all(_is_literal(t) and not t.volatile for t in parts) and (
        cls.state.aggregate or cls.closure or any(map(_builds_constants, makers))
    )


def _is_literal(t: Type) -> bool:
    return isinstance(t, Reference) or t.bare is ty.VOID or _of_class(_literal_class, True)(t)


def _value_bits(t: Type) -> int:
    """How many bits of a `t` always differ where the values do."""
    if isinstance(t, Array):
        return _value_bits(t.element) * (t.length or 0)
    if isinstance(t, ClassType):
        bits = [_value_bits(base.decl.type) for base in t.decl.bases]
        bits += [
            _value_bits(f.type) if f.bits is None else f.bits * bool(f.name) for f in t.decl.fields
        ]
        return min(bits, default=0) if t.decl.key == "union" else sum(bits)
    exact = ty.is_integer(t) or isinstance(t, (EnumType, ty.Pointer, ty.MemberPointer, Reference))
    return 8 * layout.size_of(t) * exact


def _is_unique(t: Type) -> bool:
    t = ty.innermost(t)
    return _QUESTIONS["trivially_copyable"](t) and _value_bits(t) == 8 * layout.size_of(t)


_QUESTIONS: dict[str, Callable[[Type], bool]] = {
    "class": lambda t: isinstance(t, ClassType) and t.decl.key != "union",
    "union": lambda t: isinstance(t, ClassType) and t.decl.key == "union",
    "enum": lambda t: isinstance(t, EnumType),
    "empty": _of_class(lambda c: c.empty and c.key != "union"),
    "final": _of_class(lambda c: c.state.final),
    "polymorphic": lambda t: False,
    "abstract": lambda t: False,
    "aggregate": lambda t: (
        isinstance(t, (Array, Vector)) or _of_class(lambda c: c.state.aggregate)(t)
    ),
    "literal_type": _is_literal,
    "__has_unique_object_representations": _is_unique,
    "trivially_copyable": _of_class(lambda c: special.is_trivially_copyable(c), True),
    "trivial": _of_class(_trivial_class, True),
    "pod": _of_class(lambda c: _trivial_class(c) and _standard_layout(c), True),
    "standard_layout": _of_class(_standard_layout, True),
    "integral": ty.is_integer,
    "floating_point": ty.is_floating,
    "arithmetic": ty.is_arithmetic,
    "signed": lambda t: isinstance(t, Scalar) and ty.is_arithmetic(t) and t.signed,
    "unsigned": lambda t: isinstance(t, Scalar) and ty.is_arithmetic(t) and not t.signed,
    "void": lambda t: t.bare is ty.VOID,
    "pointer": lambda t: isinstance(t, ty.Pointer),
    "reference": lambda t: isinstance(t, Reference),
    "lvalue_reference": lambda t: isinstance(t, Reference) and not t.rvalue,
    "rvalue_reference": lambda t: isinstance(t, Reference) and t.rvalue,
    "array": lambda t: isinstance(t, Array),
    "function": lambda t: isinstance(t, ty.FunctionType),
    "const": lambda t: t.const,
    "volatile": lambda t: t.volatile,
    "member_pointer": lambda t: isinstance(t, ty.MemberPointer),
    "scalar": lambda t: (
        isinstance(t, (Scalar, EnumType, ty.Pointer, ty.MemberPointer)) and t.bare is not ty.VOID
    ),
    "vector": lambda t: isinstance(t, Vector),
}


def check_intrinsic(scope: Scope, node: nodes.Intrinsic) -> Expr:
    if node.name.startswith("__builtin_"):
        return _builtin(scope, node)
    found = arguments.evaluate(scope, node.args)
    types = [t for t in found if isinstance(t, Type)]
    if not types or len(types) < len(found):
        raise SourceError(node.loc, f"'{node.name}' takes types")
    return places.literal(node.loc, ty.BOOL, int(_trait(scope, node, types)))


def _trait(scope: Scope, node: nodes.Intrinsic, types: list[Type]) -> bool:
    name, loc, first, last = node.name.removeprefix("__is_"), node.loc, types[0], types[-1]
    if name in _QUESTIONS:
        return _QUESTIONS[name](first)
    if name in ("same", "same_as"):
        if first is not last:
            constants.refuse_kept(declarators.kept_bound(first) or declarators.kept_bound(last))
        return first is last
    if name == "base_of":
        same = first.bare is last.bare and _QUESTIONS["class"](first)
        return same or lookup.derivation(last, first, loc) is not None
    manner, _, operation = (
        name.partition("_") if name.startswith(("nothrow_", "trivially_")) else ("", "", name)
    )
    if operation not in _OPERATIONS:
        raise scope.unit.unsupported(
            loc, f"the trait '{node.name}' is not supported", "use <type_traits>"
        )
    made = scope.unit.attempt(lambda: _OPERATIONS[operation](scope.unit.top, loc, types))
    if isinstance(made, SourceError):
        return False
    return nothrow.cannot_throw(made) if manner == "nothrow" else not manner or _is_trivial(made)


def _builtin(scope: Scope, node: nodes.Intrinsic) -> Expr:
    if len(node.args) != 2:
        raise SourceError(node.loc, f"'{node.name}' takes a type and one more argument")
    type_first = node.name in ("__builtin_offsetof", "__builtin_bit_cast")
    written, other = node.args if type_first else reversed(node.args)
    t, operand = names.type_or_expression(scope, written), names.plain_name(other) or other
    if not isinstance(t, Type) or not isinstance(operand, nodes.Expr):
        raise SourceError(node.loc, f"'{node.name}' takes a type and a value")
    classes.require_complete(t, node.loc)
    if node.name == "__builtin_offsetof":
        scope.unit.program.pointer_size_observed |= layout.holds_pointer(t)
        return places.literal(node.loc, ty.ULONG, _offset(scope, t, operand))
    e = expressions.typed(scope, operand)
    if node.name == "__builtin_convertvector" and isinstance(t, Vector):
        name = nodes.NamePart(node.loc, f"convert_{t.element.c_name}{t.lanes}")
        return expressions.check(
            scope, nodes.Call(node.loc, nodes.Name(node.loc, [name], True), [operand])
        )
    if layout.size_of(t) != layout.size_of(e.type):
        raise SourceError(node.loc, f"{quoted(e.type)} and {quoted(t)} differ in size")
    return tree.BitCast(node.loc, t.bare, PRVALUE, e if e.category == PRVALUE else places.load(e))


def _offset(scope: Scope, t: Type, designator: nodes.Expr) -> int:
    e = scope.unit.without_evaluation(
        lambda: _designated(scope, places.dummy(designator.loc, ty.reference_to(t)), designator)
    )
    total = 0
    while not (isinstance(e, tree.Deref) and isinstance(e.pointer, tree.Zero)):
        if isinstance(e, tree.Deref):  # an array with no length: see places.at_offset
            parts = list(places.walk(e))
            total += next(int(x.value) for x in parts if isinstance(x, tree.Literal))
            e = next(x.object for x in parts if isinstance(x, tree.AddressOf))
        elif isinstance(e, tree.Index) and isinstance(e.pointer, tree.Decay):
            total += constants.integer(scope, e.index, "an index in offsetof") * layout.size_of(
                e.type
            )
            e = e.pointer.array
        elif isinstance(e, (tree.Member, tree.BaseOf)) and places.has_address(e):
            total += e.field.offset if isinstance(e, tree.Member) else e.base.offset
            e = e.object
        else:
            raise SourceError(designator.loc, "offsetof takes fields and array elements")
    return total


def _designated(scope: Scope, whole: Expr, node: nodes.Expr) -> Expr:
    if isinstance(node, nodes.Index):
        return operators.binary(
            scope,
            node.loc,
            "[]",
            _designated(scope, whole, node.base),
            expressions.check(scope, node.index),
        )
    if isinstance(node, nodes.Member) and not node.arrow:
        return members.select(scope, _designated(scope, whole, node.base), node)
    if not isinstance(node, nodes.Name):
        raise SourceError(node.loc, "offsetof takes fields and array elements")
    return members.select(scope, whole, nodes.Member(node.loc, node, False, node))


# Each built-in type template, with the kinds of its parameters: template, type, value, or a pack.
TYPE_TEMPLATES = {
    "__underlying_type": "t",
    "__without_address_space": "t",
    "__remove_cv": "t",
    "__remove_reference": "t",
    "__decay": "t",
    "__make_integer_seq": "Ttv",
    "__type_pack_element": "v*",
}


def type_template(top: Scope, name: str) -> Template:
    count = nodes.Specifiers(NOWHERE, ["long"], None, [])
    value = nodes.Param(NOWHERE, count, nodes.Declarator(NOWHERE, None, []))
    params = [
        nodes.TemplateParam(
            NOWHERE, None, k == "*", None, value if k == "v" else None, [] if k == "T" else None
        )
        for k in TYPE_TEMPLATES[name]
    ]
    clause = Clause(params, nodes.Decl(NOWHERE), top)
    return Template(name, NOWHERE, None, "builtin", clause, arguments.placeholders(params))


def builtin_type(
    scope: Scope, name: str, args: tuple[TemplateArgument, ...], loc: Location
) -> Type:
    first, last = args[0], args[-1]
    if isinstance(first, Template):
        assert isinstance(last, Value) and isinstance(last.value, int) and isinstance(args[1], Type)
        scope.unit.check_pack(last.value, loc)
        if last.value < 0:
            raise SourceError(loc, f"a sequence cannot have {last.value} elements")
        numbers = [scope.unit.value(args[1].bare, i) for i in range(last.value)]
        return instantiate.type_from(scope, first, [args[1], *numbers], loc)
    if isinstance(first, Value):
        assert isinstance(first.value, int)
        chosen = args[first.value + 1] if 0 <= first.value < len(args) - 1 else None
        if not isinstance(chosen, Type):
            raise SourceError(loc, f"the index {first.value} is outside a pack of {len(args) - 1}")
        return chosen
    assert isinstance(first, Type)
    if name == "__underlying_type":
        if not isinstance(first, EnumType):
            raise SourceError(loc, f"{quoted(first)} is not an enum")
        return first.decl.underlying
    if name == "__decay":
        return places.decayed_type(ty.non_reference(first))
    if name == "__remove_reference":
        return ty.non_reference(first)
    return first.bare if name == "__remove_cv" else ty.without_space(first)
