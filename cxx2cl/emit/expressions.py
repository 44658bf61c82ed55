"""Expressions as text.

`value(e)` gives C with the value of `e`, whose type is that of `e` once both are promoted: a
comparison or `'a'` is an int in C, and `(int)c` is printed as `c`. That is enough for every
operator on scalars. `exact(e)` is for where it is not, and the other entry points are for contexts
in which C converts by itself.
"""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite
from typing import Any, Final

from cxx2cl.emit import builtin_calls, literals
from cxx2cl.emit.conversions import (
    INT_RANGE,
    assigned,
    balanced,
    converts_to,
    counted,
    fold,
    holds,
    matched,
    promoted,
)
from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.names import Named
from cxx2cl.emit.precedence import (
    ASSIGNMENT,
    CONDITIONAL,
    POSTFIX,
    UNARY,
    Text,
    at_least,
    binary,
    conditional,
    prefix,
)
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import places
from cxx2cl.ir.effects import addressed_place
from cxx2cl.ir.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    Array,
    Opaque,
    Pointer,
    Struct,
    Type,
    Vector,
    arithmetic,
)
from cxx2cl.opencl.builtin_table import NATIVE_ADD
from cxx2cl.opencl.reserved import LOAD_BYTES, NOT_NULL, STORE_BYTES

# C gives these the type that the IR does, even a narrow one.
_TYPED_ALIKE: Final = frozenset(
    (ir.Var, ir.Member, ir.Deref, ir.Index, ir.Swizzle, ir.Call, ir.Builtin, ir.Assign, ir.Step)
)


class Expressions:
    def __init__(self, names: dict[Named, str], declarators: Declarators) -> None:
        self.constant = False  # at program scope, where only constant expressions will do
        self.single_constants = False  # the driver rounds each double literal to a float
        self.volatile_private = False  # on Mesa, `__private` is a macro that adds `volatile`
        self.macros: set[str] = set()  # those of the output's own that have been printed
        self._names = names
        self._types = declarators
        declarators.bound = self.number

    # Contexts

    def value(self, e: ir.Expr) -> Text:
        return _PRINTERS[type(e)](self, e)

    def exact(self, e: ir.Expr) -> Text:
        """With just the type of `e`: it chooses an overload, or meets a vector."""
        scalar = arithmetic(e.type)
        if scalar is None or type(e) in _TYPED_ALIKE:
            return self.value(e)
        if type(e) is ir.Cast:
            if arithmetic(e.operand.type) is scalar:
                return self.exact(e.operand)
            folded = fold(e)
            return self.exact(folded) if folded else self._cast_to(e.type, self.value(e.operand))
        if promoted(scalar) is not scalar or (type(e) is ir.Binary and e.op == ","):
            return self._cast_to(scalar, self.value(e))
        return self.value(e)

    def converted(self, e: ir.Expr) -> Text:
        """Where C converts to the type of `e`, as in an assignment."""
        if type(e) is ir.Null:
            return "0", POSTFIX
        if type(e) is ir.Cast and not e.explicit and _only_qualifies(e):
            return self.converted(e.operand)
        return self.value(assigned(e))

    def item(self, e: ir.Expr) -> str:
        """A converted value in a list, or after `=`."""
        return at_least(CONDITIONAL, self.converted(e))

    def number(self, e: ir.Expr) -> str:
        """A bound, a case label or an attribute's argument."""
        return at_least(CONDITIONAL, self.value(counted(e)))

    def truth(self, e: ir.Expr) -> Text:
        """Where C compares with zero by itself."""
        if type(e) is not ir.Cast or e.type is not BOOL:
            return self.value(e)
        scalar = arithmetic(e.operand.type)
        if scalar and scalar.kind == "float":  # OpenCL C refuses a float before `?`
            return binary("!=", self.value(e.operand), ("0", POSTFIX))
        return self._not_null(e.operand) or self.truth(e.operand)

    def _not_null(self, e: ir.Expr) -> Text | None:
        """The test of a `__constant` pointer, which NVIDIA must not see as one."""
        if type(e.type) is not Pointer or e.type.space != "constant" or self.constant:
            return None
        self.macros.add(NOT_NULL)
        return f"{NOT_NULL}({at_least(CONDITIONAL, self.value(e))})", POSTFIX

    def condition(self, e: ir.Expr) -> str:
        return at_least(CONDITIONAL, self.truth(e))

    # Leaves

    def _literal(self, e: ir.Literal) -> Text:
        scalar = arithmetic(e.type)
        assert scalar is not None
        if e.constant is not None and int(e.value) in INT_RANGE:
            name = self._names[e.constant], POSTFIX
            return name if promoted(scalar) is INT else self._cast_to(e.type, name)
        if scalar is DOUBLE and self.single_constants and isfinite(e.value):
            return f"(({self._types.name(DOUBLE)}){literals.product(float(e.value))})", POSTFIX
        if e.text and e.text.isascii() and (not self.constant or isfinite(e.value)):
            text = e.text
        elif scalar.kind == "float":
            text = literals.floating(float(e.value), scalar, self.constant)
        else:
            text = literals.integer(int(e.value), scalar)
        return text, UNARY if text[0] in "-(" else POSTFIX

    def _symbol(self, e: ir.Symbol) -> Text:
        return e.name, POSTFIX

    def _null(self, e: ir.Null) -> Text:
        return self._cast_to(e.type, ("0", POSTFIX))  # OpenCL C 1.2 promises no NULL

    def _string(self, e: ir.String) -> Text:
        return literals.string(e.value), POSTFIX

    def _var(self, e: ir.Var) -> Text:
        return self._names[e.variable], POSTFIX

    # Objects

    def _member(self, e: ir.Member) -> Text:
        owner, name = e.object, self._names[e.field]
        if type(owner) is ir.Deref and type(owner.pointer) is not ir.AddressOf:
            return f"{at_least(POSTFIX, self.value(owner.pointer))}->{name}", POSTFIX
        return f"{at_least(POSTFIX, self.value(owner))}.{name}", POSTFIX

    def _deref(self, e: ir.Deref) -> Text:
        if type(e.pointer) is ir.AddressOf:
            return self.value(e.pointer.object)
        return prefix("*", self.value(e.pointer))

    def _address(self, e: ir.AddressOf) -> Text:
        if type(e.object) is ir.Deref:
            return self.value(e.object.pointer)
        return prefix("&", self.value(e.object))

    def _index(self, e: ir.Index) -> Text:
        base = at_least(POSTFIX, self.value(e.base))
        return f"{base}[{at_least(ASSIGNMENT, self._offset(e.index))}]", POSTFIX

    def _offset(self, e: ir.Expr) -> Text:
        bare = counted(e)
        scalar = arithmetic(bare.type)
        if type(bare) is ir.Cast and scalar is INT:
            scalar = arithmetic(bare.operand.type)
        # Drivers warn of a subscript that is a plain char.
        if scalar and scalar.name == "char" and type(bare) is not ir.Literal:
            return self.exact(bare if bare.type is INT else ir.Cast(e.loc, INT, bare))
        return self.value(bare)

    def _swizzle(self, e: ir.Swizzle) -> Text:
        return f"{at_least(POSTFIX, self.value(e.vector))}.{e.text}", POSTFIX

    # Conversions

    def _cast(self, e: ir.Cast) -> Text:
        source, target = arithmetic(e.operand.type), arithmetic(e.type)
        if source and target:
            if folded := fold(e):
                return self._literal(folded)
            promotes = target is INT and holds(INT, source) and not e.explicit
            # A written (ulong) may be there for a device whose size_t is narrower.
            if promotes or (source is target and not (e.explicit and target.size == 8)):
                return self.value(e.operand)
        elif target is BOOL and (test := self._not_null(e.operand)):
            return test
        elif isinstance(e.type, Vector) and source:
            return self._vector(e.type, [e.operand])
        elif isinstance(e.type, Pointer):
            if not e.explicit and _only_qualifies(e) and not _adds_volatile(e):
                return self.value(e.operand)
            if type(e.operand) is ir.Null:
                return self._cast_to(e.type, ("0", POSTFIX))
        elif isinstance(e.type, Opaque) or e.type is e.operand.type:
            return self.value(e.operand)
        return self._cast_to(e.type, self.value(e.operand))

    def _cast_to(self, type: Type, operand: Text) -> Text:
        return f"({self._types.name(type)}){at_least(UNARY, operand)}", UNARY

    def _vector_literal(self, e: ir.VectorLiteral) -> Text:
        return self._vector(e.type, e.parts)

    def _vector(self, type: Type, parts: list[ir.Expr]) -> Text:
        texts = [at_least(CONDITIONAL, self._lane(part)) for part in parts]
        return f"({self._types.name(type)})({', '.join(texts)})", UNARY

    def _lane(self, e: ir.Expr) -> Text:
        literal = fold(e) if type(e) is ir.Cast else e
        if type(literal) is ir.Literal:
            return self.value(assigned(literal))
        return self.exact(e)

    def _braces(self, e: ir.Braces) -> Text:
        return f"{{{self.items(e)}}}", POSTFIX

    def items(self, e: ir.Braces) -> str:
        text = ", ".join([self.item(item) for item in e.items])
        if e.field is None or (isinstance(e.type, Struct) and e.field is e.type.fields[0]):
            return text
        return f".{self._names[e.field]} = {text}"

    # Operators

    def _unary(self, e: ir.Unary) -> Text:
        return prefix(e.op, self.truth(e.operand) if e.op == "!" else self.value(e.operand))

    def _step(self, e: ir.Step) -> Text:
        if e.postfix:
            return at_least(POSTFIX, self.value(e.target)) + e.op, POSTFIX
        return prefix(e.op, self.value(e.target))

    def _binary(self, e: ir.Binary) -> Text:
        op, left, right = e.op, e.left, e.right
        if op == ",":
            return binary(op, self.value(left), self.value(right))
        if op in ("&&", "||"):
            return binary(op, self.truth(left), self.truth(right))
        if op in ("<<", ">>"):
            return binary(op, self.value(left), self._shift_count(right))
        if type(left.type) is Vector or type(right.type) is Vector:
            first = self.value(left) if _is_splat(right) else self._beside_vector(left)
            return binary(op, first, self._beside_vector(right))
        if type(left.type) is Pointer and type(right.type) is Pointer:
            if op in ("==", "!="):
                return self._pointer_equality(op, left, right)
            return binary(op, *self._both(left, right))
        if type(left.type) is Pointer or type(right.type) is Pointer:
            return binary(op, self.value(counted(left)), self.value(counted(right)))
        if op in ("==", "!="):
            left, right = matched(left), matched(right)
        left, right = balanced(left, right)
        return binary(op, self.value(left), self.value(right))

    def _both(self, left: ir.Expr, right: ir.Expr) -> tuple[Text, Text]:
        return self.value(left), self.value(right)

    def _pointer_equality(self, op: str, left: ir.Expr, right: ir.Expr) -> Text:
        other = right if type(left) is ir.Null else left if type(right) is ir.Null else None
        if other is not None and (test := self._not_null(other)):
            return test if op == "!=" else prefix("!", test)
        return binary(op, *self._pointers(left, right))

    def _pointers(self, left: ir.Expr, right: ir.Expr) -> tuple[Text, Text]:
        """Two pointers that C brings to one type. One of them may be a bare 0."""
        if type(right) is ir.Null:
            return self.value(left), self.converted(right)
        first = self.converted(left) if type(left) is ir.Null else self.value(left)
        return first, self.value(right)

    def _beside_vector(self, e: ir.Expr) -> Text:
        """OpenCL C widens a scalar by itself, if it has the vector's element type."""
        return self.exact(e.operand if isinstance(e, ir.Cast) and _is_splat(e) else e)

    def _shift_count(self, e: ir.Expr) -> Text:
        if isinstance(e, ir.Cast) and _is_splat(e):
            return self._lane(e.operand)
        return self.value(counted(e))

    def _assign(self, e: ir.Assign) -> Text:
        target = at_least(UNARY, self.value(e.target))
        return f"{target} {e.op} {at_least(ASSIGNMENT, self._assigned_value(e))}", ASSIGNMENT

    def _assigned_value(self, e: ir.Assign) -> Text:
        if e.op == "=":
            return self.converted(e.value)
        if e.op in ("<<=", ">>=") or type(e.target.type) is Pointer:
            return self._shift_count(e.value)
        if type(e.target.type) is Vector:
            return self._beside_vector(e.value)
        bare, computed = assigned(e.value), arithmetic(e.value.type)
        same = computed and converts_to(computed, e.target.type, bare.type)
        return self.value(bare if same else e.value)

    def _conditional(self, e: ir.Conditional) -> Text:
        if type(e.condition.type) is Vector:
            arms = self.exact(e.then), self.exact(e.otherwise)
        elif type(e.type) is Pointer:
            arms = self._pointers(e.then, e.otherwise)
        else:
            arms = self._both(*balanced(e.then, e.otherwise))
        return conditional(self.truth(e.condition), *arms)

    # Calls

    def _call(self, e: ir.Call) -> Text:
        # The driver's own functions may be overloaded.
        deciding = [e.function.body is None] * len(e.function.params)
        return self._invoke(self._names[e.function], e.args, deciding)

    def _builtin(self, e: ir.Builtin) -> Text:
        if e.name in (LOAD_BYTES, STORE_BYTES):
            self.macros.add(e.name)
            return f"{e.name}({self._by_bytes(e.args[0])})", POSTFIX
        deciding = builtin_calls.deciding(e.name, len(e.args))
        if e.name in builtin_calls.ATOMIC_MACROS:
            name = builtin_calls.atomic_macro(e)
            return self._invoke(name, e.args, deciding) if e.name == NATIVE_ADD else (name, POSTFIX)
        return self._invoke(e.name, e.args, deciding)

    def _by_bytes(self, e: ir.Expr) -> str:
        """A macro's arguments: the place, and then what is done to it."""
        if not isinstance(e, (ir.Assign, ir.Step)):
            return self.value(e)[0]
        place, change = e.target, e.op
        if type(e) is ir.Assign:
            change += f" {at_least(ASSIGNMENT, self._assigned_value(e))}"
        while type(place) is ir.Swizzle:
            change = f".{place.text} {change}"
            place = place.vector
        return f"{self.value(place)[0]}, {change}"

    def _invoke(self, name: str, args: list[ir.Expr], deciding: list[bool]) -> Text:
        texts = [
            self._overloaded(argument) if decides else self.item(argument)
            for argument, decides in zip(args, deciding, strict=False)
        ]
        texts += [self._variadic(argument) for argument in args[len(deciding) :]]
        return f"{name}({', '.join(texts)})", POSTFIX

    def _overloaded(self, e: ir.Expr) -> str:
        if type(e) is ir.Cast and not e.explicit and _only_qualifies(e):
            e = e.operand
        if self.volatile_private and _may_become_volatile(e):
            plain = self._types.name(e.type).replace("__private", "private")
            return f"({plain}){at_least(UNARY, self.value(e))}"
        scalar = arithmetic(e.type)
        if scalar and scalar.size == 8 and scalar is not DOUBLE and builtin_calls.is_size(e):
            return self._cast_to(scalar, self.value(e))[0]
        return at_least(CONDITIONAL, self.exact(e))

    def _variadic(self, e: ir.Expr) -> str:
        # The driver promotes a float, or does not if the device has no double.
        if type(e) is ir.Cast and not e.explicit and e.type is DOUBLE and e.operand.type is FLOAT:
            e = e.operand
        return at_least(CONDITIONAL, self.value(e))


def _may_become_volatile(e: ir.Expr) -> bool:
    """No overload takes such a pointer, so it is cast to the spelling that is no macro."""
    if type(e.type) is not Pointer or e.type.space != "private":
        return False
    place = addressed_place(e)
    return place is None or type(places.origin(place)) is not ir.Variable


def _is_splat(e: ir.Expr) -> bool:
    return (
        type(e) is ir.Cast
        and type(e.type) is Vector
        and arithmetic(e.operand.type) is e.type.element
        and not e.explicit
    )


def _only_qualifies(e: ir.Cast) -> bool:
    """Whether this is an array's decay, or leaves a pointer as it is but for added qualifiers."""
    source, target = e.operand.type, e.type
    if not isinstance(target, Pointer):
        return False
    if isinstance(source, Array):
        return source.element is target.target
    return (
        isinstance(source, Pointer)
        and source.target is target.target
        and source.space == target.space
        and (source.const <= target.const or target.space == "constant")
        and source.volatile <= target.volatile
    )


def _adds_volatile(e: ir.Cast) -> bool:
    source, target = e.operand.type, e.type
    if not (isinstance(source, Pointer) and isinstance(target, Pointer)):
        return False
    return target.volatile > source.volatile


_PRINTERS: Final[dict[type, Callable[[Expressions, Any], Text]]] = {
    ir.Literal: Expressions._literal,
    ir.Symbol: Expressions._symbol,
    ir.Null: Expressions._null,
    ir.String: Expressions._string,
    ir.Var: Expressions._var,
    ir.Member: Expressions._member,
    ir.Deref: Expressions._deref,
    ir.AddressOf: Expressions._address,
    ir.Index: Expressions._index,
    ir.Swizzle: Expressions._swizzle,
    ir.Cast: Expressions._cast,
    ir.VectorLiteral: Expressions._vector_literal,
    ir.Braces: Expressions._braces,
    ir.Unary: Expressions._unary,
    ir.Step: Expressions._step,
    ir.Binary: Expressions._binary,
    ir.Assign: Expressions._assign,
    ir.Conditional: Expressions._conditional,
    ir.Call: Expressions._call,
    ir.Builtin: Expressions._builtin,
}
