"""What the compiler works out from types: sizeof and its kin, offsetof, and built-in templates.

See [expr.sizeof], [expr.alignof].
"""

from __future__ import annotations

from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import classes, declarators
from cxx2cl.sema.device import reserved_types
from cxx2cl.sema.expressions import expressions, members, operators, traits
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Clause, Scope, Template
from cxx2cl.sema.templates import arguments, instantiate
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import TemplateArgument, Value
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Array, EnumType, Type, Vector


def _operand(scope: Scope, node: nodes.TemplateArg) -> Type | Expr:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        declarators.refuse_undeduced(meaning, node.loc)
        return ty.non_reference(meaning)
    with scope.unit.entering(unevaluated=True):
        e = expressions.typed(scope, meaning)
    if places.bit_field(e) and e.category != PRVALUE:
        raise SourceError(node.loc, "a bit-field has no size in bytes")
    return e


def _alignment(operand: Type | Expr, t: Type) -> int:
    """As in GCC and Clang, a variable or a member has the alignment that it was declared with."""
    if isinstance(operand, tree.VarRef) and operand.variable.align:
        return operand.variable.align
    if isinstance(operand, tree.Member) and not isinstance(operand.field.type, ty.Reference):
        return layout.field_align(operand.field)
    return layout.align_of(t)


def check_size(scope: Scope, node: nodes.SizeQuery) -> Expr:
    operand, loc = _operand(scope, node.operand), node.loc
    t = operand if isinstance(operand, Type) else operand.type
    if not scope.unit.cxx:
        reserved_types.check_measured(t, loc)
    if node.op == "vec_step":
        lanes = t.lanes if isinstance(t, Vector) else 1
        return places.literal(loc, ty.INT, 4 if lanes == 3 else lanes)
    if node.op == "alignof":
        t = ty.innermost(t)
    classes.require_complete(t, loc)
    _note_measured(scope, t)
    return (
        places.literal(loc, ty.ULONG, _alignment(operand, t))
        if node.op == "alignof"
        else _size(loc, t)
    )


def _note_measured(scope: Scope, t: Type) -> None:
    """A class with a written space may be one that the host shares, and measures too."""
    if (cls := ty.class_of(ty.innermost(t))) and cls.virtual_base:
        raise scope.unit.firmly(layout.virtual_base_refusal(cls))
    if layout.holds_pointer(t):
        scope.unit.program.pointer_size_observed = True
        scope.unit.program.measured_spaces |= layout.written_spaces(t)


def _size(loc: Location, t: Type) -> Expr:
    if not isinstance(t, Array) or declarators.kept_bound(t) is None:
        return places.literal(loc, ty.ULONG, layout.size_of(t))
    return tree.Binary(
        loc, ty.ULONG, PRVALUE, "*", places.length_of(loc, t, ty.ULONG), _size(loc, t.element)
    )


def check_intrinsic(scope: Scope, node: nodes.Intrinsic) -> Expr:
    if not node.name.startswith("__builtin_"):
        return traits.check_trait(scope, node)
    if len(node.args) != 2:
        raise SourceError(node.loc, f"'{node.name}' takes a type and one more argument")
    type_first = node.name in ("__builtin_offsetof", "__builtin_bit_cast")
    written, other = node.args if type_first else reversed(node.args)
    t, operand = names.type_or_expression(scope, written), names.plain_name(other) or other
    if not isinstance(t, Type) or not isinstance(operand, nodes.Expr):
        raise SourceError(node.loc, f"'{node.name}' takes a type and a value")
    classes.require_complete(t, node.loc)
    if node.name == "__builtin_offsetof":
        _note_measured(scope, t)
        return places.literal(node.loc, ty.ULONG, _offset(scope, t, operand))
    e = expressions.typed(scope, operand)
    if node.name == "__builtin_convertvector" and isinstance(t, Vector):
        name = nodes.NamePart(node.loc, f"convert_{t.element.c_name}{t.lanes}")
        return expressions.check(
            scope, nodes.Call(node.loc, nodes.Name(node.loc, [name], rooted=True), [operand])
        )
    if layout.size_of(t) != layout.size_of(e.type):
        raise SourceError(node.loc, f"{quoted(e.type)} and {quoted(t)} differ in size")
    return tree.BitCast(node.loc, t.bare, PRVALUE, e if e.category == PRVALUE else places.load(e))


def _offset(scope: Scope, t: Type, designator: nodes.Expr) -> int:
    with scope.unit.entering(unevaluated=True):
        e = _designated(scope, places.dummy(designator.loc, ty.reference_to(t)), designator)
    total = 0
    while not (isinstance(e, tree.Deref) and isinstance(e.pointer, tree.Zero)):
        if isinstance(e, tree.Deref):  # an array with no length: see places.at_offset
            parts = list(walk.expressions(e))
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
    return members.select(scope, whole, nodes.Member(node.loc, node, arrow=False, name=node))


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
        return first if ty.is_method_type(first) else places.decayed_type(ty.non_reference(first))
    if name == "__remove_reference":
        return ty.non_reference(first)
    return first.bare if name == "__remove_cv" else ty.without_space(first)
