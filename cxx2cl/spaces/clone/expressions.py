"""Rewriting one clone's expressions with the spaces that were found for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import BOOL, VOID, Array, Pointer, Type, pointer_to
from cxx2cl.spaces.clone.clones import Clone, usable_combinations
from cxx2cl.spaces.clone.shapes import Variants
from cxx2cl.spaces.clone.variables import Variables
from cxx2cl.spaces.infer.constraints import QUERIES
from cxx2cl.spaces.infer.graph import mask_of
from cxx2cl.spaces.infer.transfers import is_address_sized, is_null
from cxx2cl.spaces.masks import BIT, GLOBAL, PRIVATE, c_space, is_mixed
from cxx2cl.spaces.tagged.accesses import Accesses
from cxx2cl.spaces.tagged.conversions import compared, respaced, retargeted
from cxx2cl.spaces.tagged.tags import Tags
from cxx2cl.support.record import fresh, record, replace


@record
class Output:
    """What the rewriting of all clones builds together."""

    variants: Variants
    tags: Tags
    accesses: Accesses
    functions: dict[Clone, ir.Function]
    # For each program-scope variable that holds pointers, a copy for each C type that it needs.
    constants: dict[ir.Variable, dict[Type, ir.Variable]]
    tagged_variables: dict[ir.Variable, int] = fresh(factory=dict)
    tagged_integers: bool = False  # a pointer's number tells its space too


class Expressions:
    def __init__(self, clone: Clone, variables: Variables, output: Output) -> None:
        self._clone = clone
        self._graph = clone.graph
        self._variables = variables
        self._output = output
        self._tags = output.tags
        self._accesses = output.accesses
        self._open = output.variants.components.open

    def value(self, e: ir.Expr) -> ir.Expr:
        made = _RULES[type(e)](self, e)
        if type(e.type) is Pointer and e in self._graph.destinations:
            place, type_there = self._graph.destinations[e]
            made = respaced(
                self._tags, made, self._mask(e), mask_of(place.space, self._clone.masks)
            )
            return retargeted(made, self._clone.shapes.c_type(place.target, type_there.target))
        return made

    def place(self, e: ir.Expr) -> tuple[ir.Expr, int]:
        """An lvalue as C would reach it if a tagged pointer were global, and its real spaces."""
        if isinstance(e, ir.Var):
            return self._var(e), BIT[e.variable.space]
        if isinstance(e, ir.Member):
            whole, mask = self.place(e.object)
            field = self._output.variants.field(whole.type, e.field)
            return ir.Member(e.loc, field.type, whole, field), mask
        if isinstance(e, ir.Swizzle):
            vector, mask = self.place(e.vector)
            return ir.Swizzle(e.loc, e.type, vector, e.text), mask
        if isinstance(e, ir.Deref):
            pointer = self.value(e.pointer)
            return ir.Deref(e.loc, _element(pointer.type), pointer), self._mask(e.pointer)
        if isinstance(e, ir.Index):
            if isinstance(e.base.type, Pointer):
                base, mask = self.value(e.base), self._mask(e.base)
            else:
                base, mask = self.place(e.base)
            return ir.Index(e.loc, _element(base.type), base, self.value(e.index)), mask
        return self.value(e), BIT["constant"] if isinstance(e, ir.String) else PRIVATE

    def _mask(self, pointer: ir.Expr) -> int:
        value = self._graph.values.get(pointer)
        if value is not None:
            return mask_of(value.space, self._clone.masks)
        assert isinstance(pointer.type, Pointer) and pointer.type.space is not None
        return BIT[pointer.type.space]

    def _pointer_type(self, e: ir.Expr) -> Pointer:
        type, value = e.type, self._graph.values.get(e)
        assert isinstance(type, Pointer)
        if value is None:
            return type
        target = self._clone.shapes.c_type(value.target, type.target)
        return pointer_to(target, type.space or c_space(self._mask(e)), type.const, type.volatile)

    def _literal(self, e: ir.Literal) -> ir.Expr:
        return e

    def _leaf(self, e: ir.Symbol | ir.String) -> ir.Expr:
        return replace(e)

    def _null(self, e: ir.Expr) -> ir.Expr:
        return ir.Null(e.loc, self._pointer_type(e))

    def _var(self, e: ir.Var) -> ir.Expr:
        if e.variable in self._output.constants:
            return self._constant(e)
        variable = self._variables.used(e)
        return ir.Var(e.loc, variable.type, variable)

    def _constant(self, e: ir.Var) -> ir.Expr:
        original = e.variable
        type = self._clone.shapes.c_type(self._graph.cells[original], original.type)
        copies = self._output.constants[original]
        if type not in copies and copies and original.space == "global":
            # It changes, so there is one. Its variants differ only in which pointers are tagged.
            ((own, only),) = copies.items()
            address = ir.AddressOf(e.loc, pointer_to(own, "global"), ir.Var(e.loc, own, only))
            return ir.Deref(e.loc, type, retargeted(address, type))
        if type not in copies:
            made = copies[type] = replace(original, type=type)
            made.init = original.init and self.value(original.init)
        return ir.Var(e.loc, type, copies[type])

    def _load(self, e: ir.Expr) -> ir.Expr:
        place, mask = self.place(e)
        if is_mixed(mask) and e.type is not VOID and not isinstance(e.type, Array):
            return self._accesses.load(place, mask)
        return place

    def _address_of(self, e: ir.AddressOf) -> ir.Expr:
        place, mask = self.place(e.object)
        address = ir.AddressOf(e.loc, _pointer_like(e.type, place.type, mask), place)
        return self._converted(address, mask, e)

    def _converted(self, pointer: ir.Expr, mask: int, e: ir.Expr) -> ir.Expr:
        """`pointer`, which has the spaces of `mask`, as the type of `e`."""
        pointer, type = respaced(self._tags, pointer, mask, self._mask(e)), self._pointer_type(e)
        if isinstance(pointer, ir.Null):
            return ir.Null(e.loc, type)
        if pointer.type is type:
            return pointer
        return ir.Cast(e.loc, type, pointer, not isinstance(e, ir.Cast) or e.explicit)

    def _cast(self, e: ir.Cast) -> ir.Expr:
        source = e.operand.type
        if not isinstance(e.type, Pointer):
            operand = self.value(e.operand)
            numeric = isinstance(source, Pointer) and e.type is not BOOL and e.type is not VOID
            if numeric and self._output.tagged_integers and is_address_sized(e.type):
                mask = self._mask(e.operand)
                operand = respaced(self._tags, operand, mask, mask | GLOBAL)
            elif numeric and is_mixed(self._mask(e.operand)):
                operand = self._tags.address(operand)
            return ir.Cast(
                e.loc, operand.type if self._open[e.type] else e.type, operand, e.explicit
            )
        if is_null(e):
            return self._null(e)
        if isinstance(source, Array):
            array, mask = self.place(e.operand)
            type = _pointer_like(e.type, _element(array.type), mask)
            return self._converted(ir.Cast(e.loc, type, array, e.explicit), mask, e)
        if isinstance(source, Pointer):
            return self._converted(self.value(e.operand), self._mask(e.operand), e)
        type, number = self._pointer_type(e), self.value(e.operand)
        if self._output.tagged_integers and is_address_sized(source) and type.space != "global":
            return self._tags.from_number(number, type)
        return ir.Cast(e.loc, type, number, e.explicit)

    def _unary(self, e: ir.Unary) -> ir.Expr:
        return ir.Unary(e.loc, e.type, e.op, self.value(e.operand))

    def _step(self, e: ir.Step) -> ir.Expr:
        target, mask = self.place(e.target)
        made = ir.Step(e.loc, target.type, e.op, target, e.postfix)
        return self._accesses.step(made, mask) if is_mixed(mask) else made

    def _assign(self, e: ir.Assign) -> ir.Expr:
        target, mask = self.place(e.target)
        type = VOID if e.type is VOID else target.type
        made = ir.Assign(e.loc, type, e.op, target, self.value(e.value))
        return self._accesses.assign(made, mask) if is_mixed(mask) else made

    def _binary(self, e: ir.Binary) -> ir.Expr:
        made = ir.Binary(e.loc, e.type, e.op, self.value(e.left), self.value(e.right))
        if isinstance(e.type, Pointer):
            made.type = self._pointer_type(e)
        elif e.op == ",":
            made.type = made.right.type if self._open[e.type] else e.type
        elif isinstance(e.left.type, Pointer) and isinstance(e.right.type, Pointer):
            masks = self._mask(e.left), self._mask(e.right)
            return compared(self._tags, made, masks, self._variables.this)
        return made

    def _conditional(self, e: ir.Conditional) -> ir.Expr:
        condition, then = self.value(e.condition), self.value(e.then)
        if isinstance(e.type, Pointer):
            type: Type = self._pointer_type(e)
        else:
            type = then.type if self._open[e.type] else e.type
        return ir.Conditional(e.loc, type, condition, then, self.value(e.otherwise))

    def _call(self, e: ir.Call) -> ir.Expr:
        function = self._output.functions[self._clone.callees[e]]
        return ir.Call(e.loc, function.result, function, [self.value(arg) for arg in e.args])

    def _builtin(self, e: ir.Builtin) -> ir.Expr:
        args = [self.value(argument) for argument in e.args]
        if e.name in QUERIES:
            return self._converted(args[0], self._mask(e.args[0]), e)
        made = ir.Builtin(e.loc, e.type, e.name, args)
        places = [n for n, argument in enumerate(e.args) if isinstance(argument.type, Pointer)]
        masks = [self._mask(e.args[place]) for place in places]
        if all(mask and not is_mixed(mask) for mask in masks):
            return made
        combinations = usable_combinations(e.name, masks)
        for n, space in enumerate(combinations[0]):
            if not masks[n]:
                masks[n] = BIT[space]
                args[places[n]] = respaced(self._tags, args[places[n]], 0, masks[n])
        if not any(map(is_mixed, masks)):
            return made
        return self._accesses.builtin(made, masks, usable_combinations(e.name, masks))

    def _vector(self, e: ir.VectorLiteral) -> ir.Expr:
        return ir.VectorLiteral(e.loc, e.type, [self.value(part) for part in e.parts])

    def _braces(self, e: ir.Braces) -> ir.Expr:
        type = self._clone.shapes.c_type(self._graph.braces.get(e), e.type)
        field = e.field and self._output.variants.field(type, e.field)
        return ir.Braces(e.loc, type, [self.value(item) for item in e.items], field)


def _element(type: Type) -> Type:
    assert isinstance(type, (Pointer, Array))
    return type.target if isinstance(type, Pointer) else type.element


def _pointer_like(model: Type, target: Type, mask: int) -> Pointer:
    assert isinstance(model, Pointer)
    return pointer_to(target, c_space(mask), model.const, model.volatile)


_RULES: dict[type, Callable[[Expressions, Any], ir.Expr]] = {
    **dict.fromkeys((ir.Member, ir.Deref, ir.Index, ir.Swizzle), Expressions._load),
    ir.Literal: Expressions._literal,
    ir.Symbol: Expressions._leaf,
    ir.String: Expressions._leaf,
    ir.Null: Expressions._null,
    ir.Var: Expressions._var,
    ir.AddressOf: Expressions._address_of,
    ir.Cast: Expressions._cast,
    ir.Unary: Expressions._unary,
    ir.Step: Expressions._step,
    ir.Binary: Expressions._binary,
    ir.Assign: Expressions._assign,
    ir.Conditional: Expressions._conditional,
    ir.Call: Expressions._call,
    ir.Builtin: Expressions._builtin,
    ir.VectorLiteral: Expressions._vector,
    ir.Braces: Expressions._braces,
}
