"""The checker's rules for expressions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, Protocol

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import origin, root, space_of
from cxx2cl.ir.printer import describe
from cxx2cl.ir.signatures import signature_of
from cxx2cl.ir.types import BOOL, VOID, Array, Enum, Opaque, Pointer, Scalar, Struct, Type, Vector
from cxx2cl.ir.walk import Node, children
from cxx2cl.opencl.builtins import SIZE_TEST, pointer_spaces
from cxx2cl.opencl.reserved import LOAD_BYTES, STORE_BYTES
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location

_COMPARISONS: Final = ("==", "!=", "<", ">", "<=", ">=")


class IRError(Exception):
    def __init__(self, location: Location, message: str) -> None:
        super().__init__(f"{location}: invalid IR: {message}")
        self.location = location
        self.rule = message


class _Located(Protocol):
    loc: Location


def require(holds: object, where: _Located, otherwise: str) -> None:
    if not holds:
        raise IRError(where.loc, otherwise)


def is_integer(type: Type) -> bool:
    type = _plain(type)
    return isinstance(type, Scalar) and type.kind in ("bool", "signed", "unsigned")


def _plain(type: Type) -> Type:
    return type.underlying if isinstance(type, Enum) else type


def _is_number(type: Type) -> bool:
    return isinstance(type, Scalar | Enum) and type is not VOID


def _is_promoted(type: Type) -> bool:
    type = _plain(type)
    if isinstance(type, Scalar):
        return type.size >= 4 or type.kind == "float"
    return isinstance(type, Vector)


class ExpressionRules:
    def __init__(self, resolved: bool) -> None:
        self.resolved = resolved
        self.visible: set[ir.Variable] = set()
        self.callable: set[ir.Function] = set()
        self.types: dict[Type, Location] = {}  # each with a place where it is used
        self._seen: set[Node] = set()

    def once(self, node: Node) -> None:
        require(node not in self._seen, node, f"a {type(node).__name__} is shared")
        self._seen.add(node)

    def check(self, e: ir.Expr) -> None:
        if type(e) is not ir.Literal:
            self.once(e)
        if type(e) is not ir.Null:
            self.types.setdefault(e.type, e.loc)
        for child in children(e):
            assert isinstance(child, ir.Expr)
            self.check(child)
        _RULES[type(e)](self, e)

    def condition(self, e: ir.Expr) -> None:
        self.check(e)
        self._expect(e, e.type, BOOL, "a condition")

    def initialiser(self, e: ir.Expr, type: Type) -> None:
        if isinstance(e, ir.String) and isinstance(type, Array):
            require(len(e.value) <= type.length, e, "a string is longer than its array")
        elif isinstance(e, ir.Braces):
            self.once(e)
            self._expect(e, e.type, type, "braces")
            parts = self._parts(e)
            require(0 < len(e.items) <= len(parts), e, "braces hold no item, or too many")
            for item, part in zip(e.items, parts, strict=False):
                self.initialiser(item, part)
        else:
            self.check(e)
            self.flows(e, type)

    def _parts(self, e: ir.Braces) -> list[Type]:
        if isinstance(e.type, Array):
            return [e.type.element] * min(e.type.length, len(e.items))
        if not isinstance(e.type, Struct):
            raise IRError(e.loc, f"braces initialise {describe(e.type)}")
        if not e.type.union:
            return [field.type for field in e.type.fields]
        field = e.field or e.type.fields[0]
        require(field in e.type.fields, e, "braces name a field of another union")
        return [field.type]

    def flows(self, e: ir.Expr, target: Type) -> None:
        """`e` is copied, with no cast, to something of type `target`."""
        source = e.type
        require(not isinstance(source, Array), e, "an array is copied")
        if not (isinstance(source, Pointer) and isinstance(target, Pointer)):
            self._expect(e, source, target, "a copied value")
        elif type(e) is not ir.Null:
            self._expect(e, source.target, target.target, "the target of a copied pointer")
            self._same_space(e, source.space, target.space)
            writable = not target.const and target.space != "constant"
            loses = (source.const and writable) or source.volatile > target.volatile
            require(not loses, e, "a pointer loses a qualifier")

    def written(self, e: ir.Expr) -> None:
        whole = origin(e)
        if whole is None or isinstance(e.type, Array):
            raise IRError(e.loc, "something that is no object is written")
        require(not (self.resolved and whole.space == "constant"), e, "constant memory is written")
        require(not whole.const, e, "a const object is written")

    def _same(self, a: Type, b: Type) -> bool:
        """The same type to C; before the spaces stage, whatever the spaces."""
        if _plain(a) is _plain(b):
            return True
        if isinstance(a, Array) and isinstance(b, Array):
            return a.length == b.length and self._same(a.element, b.element)
        if isinstance(a, Pointer) and isinstance(b, Pointer):
            const = a.const == b.const or "constant" in (a.space, b.space)
            space = a.space == b.space or not self.resolved
            return const and space and a.volatile == b.volatile and self._same(a.target, b.target)
        if isinstance(a, Opaque) and isinstance(b, Opaque):
            return a.name == b.name and (a.access or "read_only") == (b.access or "read_only")
        return False

    def _expect(self, e: ir.Expr, found: Type, wanted: Type, what: str) -> None:
        if not self._same(found, wanted):
            raise IRError(e.loc, f"{what} has type {describe(found)}, not {describe(wanted)}")

    def _same_space(self, e: ir.Expr, a: Space | None, b: Space | None) -> None:
        require(a == b or not self.resolved, e, f"a pointer crosses from {a} to {b}")

    def _points_at(self, e: ir.Expr, place: ir.Expr, target: Type) -> None:
        """`e` is the address of something of type `target` in `place`."""
        value = origin(place) is None and type(root(place)) is not ir.String
        if not isinstance(e.type, Pointer) or (value and isinstance(e, ir.AddressOf)):
            raise IRError(e.loc, "a malformed address")
        self._expect(e, e.type.target, target, "the target of an address")
        self._same_space(e, space_of(place), e.type.space)

    # One rule for each kind of node. Its children have been checked.

    def _literal(self, e: ir.Literal | ir.Symbol) -> None:
        require(_is_number(e.type), e, "a literal or symbol is not a number")

    def _null(self, e: ir.Null) -> None:
        require(isinstance(e.type, Pointer), e, "null is not a pointer")

    def _string(self, e: ir.String) -> None:
        require(isinstance(e.type, Array), e, "a string is not an array")

    def _var(self, e: ir.Var) -> None:
        require(e.variable in self.visible, e, f"'{e.variable.name}' is not in scope")
        self._expect(e, e.type, e.variable.type, f"a use of '{e.variable.name}'")

    def _member(self, e: ir.Member) -> None:
        owner = e.object.type
        own = isinstance(owner, Struct) and e.field in owner.fields
        require(own, e, f"'{e.field.name}' is not a field of its object")
        self._expect(e, e.type, e.field.type, f"a use of '{e.field.name}'")

    def _deref(self, e: ir.Deref) -> None:
        if not isinstance(e.pointer.type, Pointer):
            raise IRError(e.loc, "something that is no pointer is dereferenced")
        self._expect(e, e.type, e.pointer.type.target, "a dereference")

    def _index(self, e: ir.Index) -> None:
        base = e.base.type
        if not (isinstance(base, Pointer | Array) and is_integer(e.index.type)):
            raise IRError(e.loc, "a malformed subscript")
        element = base.target if isinstance(base, Pointer) else base.element
        self._expect(e, e.type, element, "an element")

    def _swizzle(self, e: ir.Swizzle) -> None:
        if not isinstance(e.vector.type, Vector):
            raise IRError(e.loc, "something that is no vector is swizzled")
        element = e.type.element if isinstance(e.type, Vector) else e.type
        self._expect(e, element, e.vector.type.element, "a lane")

    def _address(self, e: ir.AddressOf) -> None:
        require(not isinstance(e.object, ir.Swizzle), e, "a lane's address is taken")
        self._points_at(e, e.object, e.object.type)

    def _cast(self, e: ir.Cast) -> None:
        source, target = e.operand.type, e.type
        if target is VOID or self._same(source, target):
            return
        if isinstance(source, Array):
            self._points_at(e, e.operand, source.element)
        elif isinstance(source, Pointer) and isinstance(target, Pointer):
            if type(e.operand) is not ir.Null:
                self._same_space(e, source.space, target.space)
        elif isinstance(source, Pointer) or isinstance(target, Pointer):
            require(is_integer(source) or is_integer(target), e, "a pointer is cast to no integer")
        else:
            valid = _is_number(source) and not isinstance(target, Struct | Array)
            require(valid, e, f"C cannot cast {describe(source)} to {describe(target)}")

    def _unary(self, e: ir.Unary) -> None:
        if e.op != "!":
            require(_is_promoted(e.type), e, f"the operand of {e.op} is not promoted")
            self._expect(e, e.operand.type, e.type, f"the operand of {e.op}")
        elif not isinstance(e.type, Vector):
            self._expect(e, e.operand.type, BOOL, "the operand of !")

    def _step(self, e: ir.Step) -> None:
        self.written(e.target)
        self._expect(e, e.type, e.target.type, e.op)

    def _binary(self, e: ir.Binary) -> None:
        op, left, right = e.op, e.left.type, e.right.type
        if op == ",":
            if e.type is not VOID:
                self.flows(e.right, e.type)
        elif isinstance(left, Pointer) or isinstance(right, Pointer):
            self._pointer_operator(e)
        elif isinstance(left, Vector) or isinstance(right, Vector):
            require(isinstance(e.type, Vector), e, f"{op} on vectors gives no vector")
        elif op in ("&&", "||"):
            require(left is right is e.type is BOOL, e, f"{op} is not on bools")
        else:
            require(_is_promoted(left) or op in _COMPARISONS, e, f"{op} is on {describe(left)}")
            if op not in ("<<", ">>"):
                self._expect(e, right, left, f"the right operand of {op}")
            self._expect(e, e.type, BOOL if op in _COMPARISONS else left, op)

    def _pointer_operator(self, e: ir.Binary) -> None:
        left, right = e.left.type, e.right.type
        if not (isinstance(left, Pointer) and isinstance(right, Pointer)):
            pointer, offset = (e.left, right) if isinstance(left, Pointer) else (e.right, left)
            require(e.op in ("+", "-") and is_integer(offset), e, f"{e.op} is on a pointer")
            self.flows(pointer, e.type)
        elif ir.Null not in (type(e.left), type(e.right)):
            self._expect(e, right.target, left.target, f"the target on the right of {e.op}")
            self._same_space(e, right.space, left.space)

    def _assign(self, e: ir.Assign) -> None:
        self.written(e.target)
        if e.op == "=":
            self.flows(e.value, e.target.type)
        else:
            number = _is_number(e.value.type) or isinstance(e.value.type, Vector)
            require(number, e, f"the value of {e.op} is no number")
        if e.type is not VOID:
            self._expect(e, e.type, e.target.type, "an assignment")

    def _conditional(self, e: ir.Conditional) -> None:
        if not isinstance(e.condition.type, Vector):
            self._expect(e, e.condition.type, BOOL, "a condition")
        self.flows(e.then, e.type)
        self.flows(e.otherwise, e.type)

    def _call(self, e: ir.Call) -> None:
        function, name = e.function, e.function.name.base
        require(not function.kernel, e, f"the kernel '{name}' is called")
        # Callees come before their callers, which also rules out recursion.
        require(function in self.callable, e, f"'{name}' is called before it is defined")
        extra = len(e.args) - len(function.params)
        require(extra == 0 or (extra > 0 and function.variadic), e, f"a malformed call to '{name}'")
        for argument, parameter in zip(e.args, function.params, strict=False):
            self.flows(argument, parameter.type)
        self._expect(e, e.type, function.result, f"a call to '{name}'")

    def _builtin(self, e: ir.Builtin) -> None:
        if e.name in ("to_global", "to_local", "to_private", SIZE_TEST):
            require(not self.resolved, e, f"{e.name} is left after the spaces stage")
            return
        if e.name in (LOAD_BYTES, STORE_BYTES):
            self._expect(e, e.type, e.args[0].type, e.name)
            return
        signature = signature_of(e)
        if signature is None:
            given = ", ".join(describe(argument.type) for argument in e.args)
            raise IRError(e.loc, f"there is no built-in {e.name}({given})")
        typed = [argument.type for argument in e.args[: len(signature.params)]]
        spaces = tuple(type.space for type in typed if isinstance(type, Pointer))
        if spaces and self.resolved:
            require(spaces in pointer_spaces(e.name), e, f"{e.name} does not take {spaces}")

    def _vector(self, e: ir.VectorLiteral) -> None:
        if not isinstance(e.type, Vector):
            raise IRError(e.loc, "a vector literal is no vector")
        lanes = 0
        for part in e.parts:
            type = part.type
            element, count = (type.element, type.lanes) if isinstance(type, Vector) else (type, 1)
            self._expect(part, element, e.type.element, "a lane")
            lanes += count
        require(lanes in (1, e.type.lanes), e, "a vector literal has the wrong number of lanes")

    def _braces(self, e: ir.Braces) -> None:
        raise IRError(e.loc, "braces stand outside an initialiser")


_RULES: Final[dict[type, Callable[[ExpressionRules, Any], None]]] = {
    ir.Literal: ExpressionRules._literal,
    ir.Symbol: ExpressionRules._literal,
    ir.Null: ExpressionRules._null,
    ir.String: ExpressionRules._string,
    ir.Var: ExpressionRules._var,
    ir.Member: ExpressionRules._member,
    ir.Deref: ExpressionRules._deref,
    ir.Index: ExpressionRules._index,
    ir.Swizzle: ExpressionRules._swizzle,
    ir.AddressOf: ExpressionRules._address,
    ir.Cast: ExpressionRules._cast,
    ir.Unary: ExpressionRules._unary,
    ir.Step: ExpressionRules._step,
    ir.Binary: ExpressionRules._binary,
    ir.Assign: ExpressionRules._assign,
    ir.Conditional: ExpressionRules._conditional,
    ir.Call: ExpressionRules._call,
    ir.Builtin: ExpressionRules._builtin,
    ir.VectorLiteral: ExpressionRules._vector,
    ir.Braces: ExpressionRules._braces,
}
