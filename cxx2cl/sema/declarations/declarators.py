"""From specifiers and declarators to types: [dcl.spec], [dcl.meaning]."""

from __future__ import annotations

from cxx2cl.dialect.words import ACCESS, REFUSED, TYPES, Subject
from cxx2cl.opencl.spaces import SPACES, Space
from cxx2cl.sema import constants, faults
from cxx2cl.sema.declarations import attributes, classes, enums, fitness
from cxx2cl.sema.device import reserved_types
from cxx2cl.sema.expressions import exception_specs, expressions
from cxx2cl.sema.names import dependence, lookup, names
from cxx2cl.sema.state import Pack, Scope, Signature, VariableState
from cxx2cl.sema.templates import arguments, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record, replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Alias, Class, Entity, Variable
from cxx2cl.typed.patterns import (
    AUTO,
    DECLTYPE_AUTO,
    Expansion,
    Sized,
    Undeduced,
    dependent,
    placeholders_in,
)
from cxx2cl.typed.types import Array, FunctionType, Opaque, Pointer, Reference, Scalar, Type

_KEYWORD_TYPES = {
    "void": ty.VOID,
    "bool": ty.BOOL,
    "char": ty.CHAR,
    "char signed": ty.SCHAR,
    "char unsigned": ty.UCHAR,
    "short": ty.SHORT,
    "short unsigned": ty.USHORT,
    "": ty.INT,
    "unsigned": ty.UINT,
    "long": ty.LONG,
    "long unsigned": ty.ULONG,
    "long long": ty.LONGLONG,
    "long long unsigned": ty.ULONGLONG,
    "float": ty.FLOAT,
    "double": ty.DOUBLE,
    "double long": ty.LONGDOUBLE,
    "char16_t": ty.CHAR16,
    "char32_t": ty.CHAR32,
    "wchar_t": ty.WCHAR,
}
_WITH_INT = ("short", "long", "signed", "unsigned")
_SPACE_WORDS = frozenset(SPACES)
_FREE_PARAMETERS = 64
_KEYWORDS_ALONE: dict[tuple[str, ...], Type] = {}  # what specifiers with no name have given


def device_scalar(t: Scalar) -> Scalar:
    """The OpenCL type that stands for `t`: `long` for `long long`."""
    return ty.SCALARS[t.c_name]


def base_type(scope: Scope, specifiers: nodes.Specifiers, alone: bool = False) -> Type:
    """The type that specifiers give; `alone` when no declarator follows them."""
    written, words = specifiers.type, specifiers.words
    if not REFUSED.keys().isdisjoint(words):
        fitness.refuse_words(scope, specifiers)
    if written is None:
        key = tuple(words)
        if key not in _KEYWORDS_ALONE:
            _KEYWORDS_ALONE[key] = _with_words(_keyword_type(specifiers), specifiers)
        if not scope.unit.cxx:
            reserved_types.check_written(_KEYWORDS_ALONE[key], specifiers.loc)
        return _KEYWORDS_ALONE[key]
    t: Type
    if isinstance(written, nodes.Name):
        t = names.as_type(scope, written)
    elif isinstance(written, nodes.ClassSpec):
        t = classes.specifier(scope, written, alone, specifiers.loc.comment)
    elif isinstance(written, nodes.EnumSpec):
        t = enums.specifier(scope, written, specifiers.loc)
    else:
        t = _decltype(scope, written)
    if not words:
        return t
    if not TYPES.isdisjoint(words):
        raise SourceError(specifiers.loc, "this declaration names two types")
    return _with_words(t, specifiers)


def _with_words(t: Type, specifiers: nodes.Specifiers) -> Type:
    words = specifiers.words
    if isinstance(t, Opaque) and t.access:
        access, *others = sorted(ACCESS.intersection(words)) or [t.access]
        if others:
            raise SourceError(specifiers.loc, f"an image cannot be both {access} and {others[0]}")
        t = ty.qualified_like(ty.opaque(t.name, access), t)
    return qualify(t, words, specifiers.loc)


def names_a_type(specifiers: nodes.Specifiers) -> bool:
    return specifiers.type is not None or not TYPES.isdisjoint(specifiers.words)


def _keyword_type(specifiers: nodes.Specifiers) -> Type:
    words = sorted([word for word in specifiers.words if word in TYPES])
    if not words:
        if "auto" in specifiers.words:
            return AUTO
        raise SourceError(specifiers.loc, "this declaration needs a type")
    implied = ("int",) if "char" in words else ("int", "signed")
    found = _KEYWORD_TYPES.get(" ".join([word for word in words if word not in implied]))
    signs = words.count("signed") + words.count("unsigned")
    others = [word for word in words if word not in ("int", *_WITH_INT)]
    clash = others and ("int" in words or (signs and others != ["char"]))
    if found is None or clash or signs > 1 or words.count("int") > 1:
        raise SourceError(specifiers.loc, f"'{' '.join(specifiers.words)}' is not a type")
    return found


def _decltype(scope: Scope, node: nodes.Decltype) -> Type:
    operand = node.operand
    if operand is None:
        return DECLTYPE_AUTO
    if packs.is_dependent(scope, operand):
        return packs.unknown(scope, operand)
    with scope.unit.entering(unevaluated=True):
        t = expressions.declared_type(scope, operand)
    return ty.non_reference(t) if node.typeof else t


def copies_local(scope: Scope, specifiers: nodes.Specifiers, declarator: nodes.Declarator) -> bool:
    """Whether this is the type of a __local object, by `decltype`, `typeof` or an alias of one."""
    named, unit = specifiers.type, scope.unit
    if not isinstance(named, nodes.Decltype) and not unit.local_aliases:
        return False
    if not all(isinstance(op, nodes.ArrayOp) for op in declarator.ops):
        return False
    if isinstance(named, nodes.Name):
        return not unit.local_aliases.isdisjoint(names.find(scope, named, types=True).entities)
    if not isinstance(named, nodes.Decltype) or named.operand is None:
        return False
    if not (named.typeof or isinstance(named.operand, nodes.Name)):
        return False
    with unit.entering(unevaluated=True):
        e = expressions.check(scope, named.operand)
    is_reference = isinstance(e, tree.VarRef) and isinstance(e.variable.type, Reference)
    return e.category == tree.LVALUE and e.type.space == "local" and not is_reference


def space_in(words: list[str], loc: Location) -> Space | None:
    if _SPACE_WORDS.isdisjoint(words):
        return None
    spaces = {word for word in words if word in SPACES}
    if len(spaces) > 1 or "generic" in words:
        raise SourceError(loc, "a type has one address space, and this names two")
    return spaces.pop()


def qualify(t: Type, words: list[str], loc: Location) -> Type:
    if not words:
        return t
    space = space_in(words, loc)
    if space and t.space not in (None, space, ty.GENERIC):
        raise SourceError(loc, f"{quoted(t)} cannot also be in __{space}")
    if "generic" in words and not t.space:
        space = ty.GENERIC
    return ty.qualified(t, "const" in words, "volatile" in words, space)


def spelling(
    scope: Scope, specifiers: nodes.Specifiers, declarator: nodes.Declarator
) -> str | None:
    """`size_t` or its like, if that is what a variable is declared as."""
    name = specifiers.type
    if declarator.ops or not isinstance(name, nodes.Name) or not name.parts[-1].text.endswith("_t"):
        return None
    entity = names.find(scope, name, types=True).entities[0]
    return entity.spelling if isinstance(entity, Alias) else None


def commented(loc: Location, first: Location) -> Location:
    """A name's position, with the comment that stands before its declaration."""
    return replace(loc, comment=first.comment) if first.comment else loc


def is_restrict(specifiers: nodes.Specifiers, declarator: nodes.Declarator) -> bool:
    if not declarator.ops:
        return "restrict" in specifiers.words
    last = declarator.ops[-1]
    return isinstance(last, (nodes.PointerOp, nodes.ReferenceOp)) and "restrict" in last.qualifiers


def type_id(
    scope: Scope, node: nodes.TypeId, is_result: bool = False, subject: Subject = "type"
) -> Type:
    fitness.check(scope, subject, node.specifiers, node.declarator)
    t = declared(scope, base_type(scope, node.specifiers), node.specifiers, node.declarator)
    refuse_undeduced(t, node.loc)
    if t.dependent and not is_result:
        refuse_auto(t, node.specifiers)
    return t


def refuse_undeduced(t: Type, loc: Location) -> None:
    while isinstance(t, (Pointer, Reference)):
        t = t.target
    if isinstance(t, Undeduced):
        raise SourceError(loc, f"the template {quoted(t.bare)} needs its arguments here")


def refuse_auto(t: Type, specifiers: nodes.Specifiers) -> None:
    """For a type that no value comes with. A trailing return type replaces the `auto`."""
    named = specifiers.type
    written = "auto" in specifiers.words or (
        isinstance(named, nodes.Decltype) and not named.operand
    )
    if written and any(p is AUTO or p is DECLTYPE_AUTO for p in placeholders_in(t)):
        raise SourceError(
            specifiers.loc,
            "'auto' has no value here to take its type from",
            "write the type, or decltype of an expression",
        )


def declared(
    scope: Scope, base: Type, specifiers: nodes.Specifiers, declarator: nodes.Declarator
) -> Type:
    if specifiers.attributes or declarator.attributes:
        base = attributes.applied(scope, base, specifiers.attributes + declarator.attributes)
    return apply(scope, base, declarator.ops) if declarator.ops else base


def apply(scope: Scope, t: Type, ops: list[nodes.DeclaratorOp]) -> Type:
    for op in ops:
        if isinstance(op, nodes.PointerOp):
            t = qualify(_pointer(scope, t, op), op.qualifiers, op.loc)
        elif isinstance(op, nodes.ReferenceOp):
            if t.bare is ty.VOID:
                raise SourceError(op.loc, "there is no reference to void")
            _refuse_method_type(t, op.loc)
            if op.qualifiers:
                fitness.check_qualifiers(op)
            t = ty.reference_to(t, op.rvalue)
        elif isinstance(op, nodes.ArrayOp):
            t = _array(scope, t, op)
        else:
            t = exception_specs.written_type(signature(scope, op, t))
    return t


def _refuse_method_type(t: Type, loc: Location) -> None:
    if ty.is_method_type(t):
        raise SourceError(
            loc,
            f"only a method has the type {quoted(t)}, so no plain pointer or reference can",
            "use a pointer to a member, or drop the qualifier after the parameters",
        )


def _pointer(scope: Scope, t: Type, op: nodes.PointerOp) -> Type:
    if isinstance(t, Reference):
        raise SourceError(op.loc, f"there is no pointer to the reference {quoted(t)}")
    if op.member_of is None:
        _refuse_method_type(t, op.loc)
        return ty.pointer_to(t)
    owner = names.as_type(scope, op.member_of).bare
    if not (owner.dependent or isinstance(owner, ty.ClassType)):
        raise SourceError(op.loc, f"{quoted(owner)} is not a class")
    if t.bare is ty.VOID:
        raise SourceError(op.loc, "no member is void, so there is no pointer to one")
    return ty.member_pointer(owner, t)


def _array(scope: Scope, element: Type, op: nodes.ArrayOp) -> Type:
    unsized = isinstance(element, Array) and element.length is None
    if (
        isinstance(element, (Reference, FunctionType))
        or element.bare is ty.VOID
        or unsized
        or ty.is_handle(element)
    ):
        raise SourceError(op.loc, f"there is no array of {quoted(element)}")
    if op.size is None:
        return ty.array_of(element, None)
    if packs.is_dependent(scope, op.size):
        return dependent(Sized(element, arguments.evaluate(scope, [op.size])[0]))
    length, bound = constants.bound(scope, op.size)
    if length <= 0:
        raise SourceError(op.size.loc, f"an array's length must be positive, and this is {length}")
    made = ty.array_of(element, length, bound)
    if not element.dependent and _elements(made) > classes.LARGEST_OBJECT >> 7:
        raise SourceError(op.size.loc, "this array is larger than any device's memory")
    return made


def _elements(t: Type) -> int:
    return (t.length or 1) * _elements(t.element) if isinstance(t, Array) else 1


def has_auto(t: Type) -> bool:
    while isinstance(t, (Pointer, Reference)):
        t = ty.innermost(t.target)
    return t.bare is AUTO or t.bare is DECLTYPE_AUTO


def parameter_type(scope: Scope, param: nodes.Param) -> Type:
    """As the parameter has it inside the function: an array is a pointer, and const stays."""
    fitness.check(scope, "parameter", param.specifiers, param.declarator)
    t = declared(scope, base_type(scope, param.specifiers), param.specifiers, param.declarator)
    refuse_undeduced(t, param.loc)
    if isinstance(t, (Array, Sized)):
        return ty.pointer_to(ty.qualified_like(t.element, t))
    if isinstance(t, FunctionType):
        return ty.pointer_to(t)
    if t.bare is ty.VOID:
        raise SourceError(param.loc, "a parameter cannot be void")
    written = t.space in param.specifiers.words and not isinstance(t, Opaque)
    if written and t.space not in ("private", ty.GENERIC) and not param.declarator.ops:
        raise SourceError(
            param.loc,
            f"a parameter is a private copy, so it cannot be __{t.space}",
            "pass a pointer or a reference",
        )
    return ty.without_space(t)


def _kernel_parameter(t: Type) -> Type:
    """A kernel's pointer or reference with no written space is global."""
    if isinstance(t, (Pointer, Reference)) and t.target.space is None:
        target = ty.qualified(t.target, space="global")
        if isinstance(t, Reference):
            return ty.reference_to(target, t.rvalue)
        return ty.qualified_like(ty.pointer_to(target), t)
    return t


@record
class _Parameters:
    scope: Scope
    kernel: bool
    variables: list[Variable]
    defaults: list[tuple[nodes.Expr, Scope] | None]
    variadic: bool

    def add(self, param: nodes.Param) -> None:
        scope, declarator = self.scope, param.declarator
        name = declarator.name.parts[-1].text if declarator.name else ""
        if not declarator.pack or not packs.packs_in(scope, param):
            if declarator.pack and name:
                raise SourceError(param.loc, f"the type of '{name}' has no pack for '...'")
            self.variadic = self.variadic or declarator.pack
            lookup.declare(scope, self._variable(scope, param, name))
            return
        items: list[Entity] = []
        for index, (step, is_open) in enumerate(packs.steps(scope, param)):
            variable = self._variable(step, param, f"{name}{index}" if name else "")
            if is_open:
                variable.type = dependent(Expansion(variable.type.bare))
            items.append(variable)
        lookup.declare(scope, Pack(name, declarator.loc, None, items))
        # A call that adds an argument at each step takes quadratic time to reach the depth limit.
        scope.unit.instantiations += max(0, len(items) - _FREE_PARAMETERS)

    def _variable(self, scope: Scope, param: nodes.Param, name: str) -> Variable:
        t = faults.signature_type(scope, param.loc, lambda: parameter_type(scope, param))
        if t.dependent and has_auto(t):
            raise SourceError(param.loc, "'auto' parameters need a lambda", "write a template")
        loc = param.declarator.loc if name else param.loc
        variable = Variable(name, loc, None, _kernel_parameter(t) if self.kernel else t, "param")
        variable.restrict = is_restrict(param.specifiers, param.declarator)
        if t.bare is ty.ULONG or t.bare is ty.LONG:
            variable.spelling = spelling(scope, param.specifiers, param.declarator)
        variable.state = VariableState(status="done")
        dependence.note(scope, variable, param)
        self.variables.append(variable)
        self.defaults.append((param.default, scope.frozen()) if param.default else None)
        return variable


def signature(
    scope: Scope, op: nodes.FunctionOp, result: Type, cls: Class | None = None, kernel: bool = False
) -> Signature:
    """A function declarator, evaluated. `cls` is the class of a non-static member."""
    prototype = scope.child("prototype")
    words = op.qualifiers
    if words:
        fitness.check_qualifiers(op)
    const, volatile, space = "const" in words, "volatile" in words, space_in(words, op.loc)
    if cls is not None:
        target = ty.qualified(cls.type, const, volatile, space)
        prototype.this = Variable("this", op.loc, None, ty.pointer_to(target), "param")
    found = _Parameters(prototype, kernel, [], [], op.variadic)
    for param in op.params:
        found.add(param)
    if (trailing := op.trailing) is not None:
        result = faults.signature_type(
            scope, op.loc, lambda: type_id(prototype, trailing, is_result=True)
        )
    refuse_undeduced(result, op.loc)
    if isinstance(result, (Array, FunctionType)):
        raise SourceError(
            op.loc, f"a function cannot return {quoted(result)}", "return a struct or a std::array"
        )
    ref = next((word for word in words if word in ("&", "&&")), None)
    types = tuple([variable.type.bare for variable in found.variables])
    made = ty.function_type(
        ty.without_space(result), types, found.variadic, const, volatile, space, ref
    )
    return Signature(made, found.variables, found.defaults, prototype, op.noexcept)


def kept_bound(t: Type) -> tree.Expr | None:
    """The first array bound in a type that uses a kept macro."""
    while isinstance(t, (Array, Pointer, Reference)):
        if isinstance(t, Array) and t.bound is not None:
            return t.bound
        t = t.element if isinstance(t, Array) else t.target
    return None
