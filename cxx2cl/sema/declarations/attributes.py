"""What the obeyed attributes mean. `fitness` has checked that each fits what it describes.

See [dcl.attr].
"""

from __future__ import annotations

from cxx2cl.sema import constants
from cxx2cl.sema.declarations import classes, declarators
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Scope
from cxx2cl.sema.templates import arguments, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree
from cxx2cl.typed.entities import RECURSION_DEPTH, Attribute, Function, Variable
from cxx2cl.typed.patterns import Lanes, dependent, is_dependent
from cxx2cl.typed.types import (
    ULONG,
    EnumType,
    Scalar,
    Type,
    Vector,
    is_arithmetic,
    is_integer,
    non_reference,
    qualified_like,
    vector_of,
)

# Each with its number of arguments.
FOR_LATER_STAGES = {
    "reqd_work_group_size": 3,
    "work_group_size_hint": 3,
    "vec_type_hint": 1,
    "intel_reqd_sub_group_size": 1,
    "always_inline": 0,
    "noinline": 0,
    "overloadable": 0,
    RECURSION_DEPTH: 1,
}
_PROMISES = {"noreturn": "noreturn", "nodiscard": "nodiscard", "warn_unused_result": "nodiscard"}
BARE_ALIGNMENT = 16  # what `aligned` with no number asks for, in GCC and Clang


def name_of(attribute: nodes.Attribute) -> str:
    return attribute.name.removeprefix("gnu::").removeprefix("clang::")


def find(attributes: list[nodes.Attribute], name: str) -> nodes.Attribute | None:
    return next((a for a in attributes if name_of(a) == name), None)


def alignment(scope: Scope, attributes: list[nodes.Attribute]) -> int | None:
    largest = 0
    for attribute in attributes:
        if name_of(attribute) in ("aligned", "alignas"):
            if len(attribute.args) > 1:
                raise SourceError(attribute.loc, f"'{name_of(attribute)}' takes one argument")
            for node in attribute.args:
                pack = isinstance(node, nodes.PackExpansion)
                pattern = node.pattern if isinstance(node, nodes.PackExpansion) else node
                for step in packs.scopes(scope, pattern, pack=pack):
                    largest = max(largest, _alignment(step, pattern))
            if not attribute.args:
                largest = max(largest, BARE_ALIGNMENT)
    return largest or None


def class_alignment(scope: Scope, attributes: list[nodes.Attribute]) -> int | None:
    largest = alignment(scope, attributes)
    written = [a for a in attributes if name_of(a) in ("aligned", "alignas")]
    last = written[-1] if len(written) > 1 else None
    if last and name_of(last) == "aligned" and alignment(scope, [last]) != largest:
        message = "of a class's alignments, GCC takes the last and Clang the largest"
        raise SourceError(last.loc, message, "keep one")
    return largest


def _alignment(scope: Scope, node: nodes.TemplateArg) -> int:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        classes.require_complete(non_reference(meaning), node.loc)
        return layout.align_of(non_reference(meaning))
    return _power_of_two(constants.integer_of(scope, meaning, "an alignment"), node)


def _power_of_two(value: int, node: nodes.Node) -> int:
    if value < 0 or value & (value - 1):
        raise SourceError(node.loc, f"the alignment {value} is not a power of two")
    return value


def align_variable(scope: Scope, variable: Variable, attributes: list[nodes.Attribute]) -> None:
    """A variable's alignment decides no type, so a kept macro may be its only one."""
    written = [a.args for a in attributes if name_of(a) in ("aligned", "alignas")]
    node = written[0][0] if [len(args) for args in written] == [1] else None
    if scope.unit.options.kept_macros and node and not isinstance(node, nodes.PackExpansion):
        value = _argument(scope, node)
        if isinstance(value, tree.Expr) and not isinstance(value, tree.Literal):
            default = constants.with_defaults(scope, value, "an alignment")
            variable.align, variable.kept_align = _power_of_two(default, node), value
            return
    variable.align = alignment(scope, attributes)


def realign(
    scope: Scope, variable: Variable, specifiers: nodes.Specifiers, declarator: nodes.Declarator
) -> None:
    """One more declaration of a variable may ask for more."""
    raise_alignment(variable, alignment(scope, specifiers.attributes + declarator.attributes))


def raise_alignment(variable: Variable, align: int | None) -> None:
    if align and align > (variable.align or layout.align_of(variable.type)):
        variable.align = align


def for_function(scope: Scope, attributes: list[nodes.Attribute]) -> list[Attribute]:
    return [_passed_on(scope, a) for a in attributes if name_of(a) in FOR_LATER_STAGES]


def add_to_function(scope: Scope, function: Function, written: list[nodes.Attribute]) -> None:
    """Take the attributes of one more declaration."""
    state = function.state
    overrides = state.template or scope.templated or state.specialized  # as an instantiation may
    state.mangled_name = find(written, "mangled_name") or state.mangled_name
    state.weak |= bool(find(written, "weak") or find(written, "weak_import"))
    state.promises |= {_PROMISES[name] for name in map(name_of, written) if name in _PROMISES}
    for node in written:
        if name_of(node) not in FOR_LATER_STAGES:
            continue
        new = _passed_on(scope, node)
        old = next((a for a in function.attributes if a.name == new.name), None)
        if old is None:
            function.attributes.append(new)
        elif _must_agree(new) and _keys(old) != _keys(new) and not overrides:
            message = f"'{function.name}' was declared with another '{new.name}'"
            raise SourceError(node.loc, message, "keep one")


def _must_agree(attribute: Attribute) -> bool:
    return "reqd" in attribute.name or attribute.name == RECURSION_DEPTH


def _keys(attribute: Attribute) -> list[object]:
    return [constants.key_of(arg) for arg in attribute.args if isinstance(arg, tree.Expr)]


def _passed_on(scope: Scope, attribute: nodes.Attribute) -> Attribute:
    name, args = name_of(attribute), [_argument(scope, node) for node in attribute.args]
    if name == "vec_type_hint":
        wanted = "one scalar or vector type"
        t = args[0] if len(args) == 1 else None
        fits = isinstance(t, Vector) or (isinstance(t, Scalar) and t.kind in ("int", "float"))
    else:
        count = FOR_LATER_STAGES[name]
        wanted = {0: "no arguments", 1: "one positive integer", 3: "three positive integers"}[count]
        fits = len(args) == count and all(_is_size(scope, arg) for arg in args)
    if fits and name == RECURSION_DEPTH:
        wanted = "a number that no kept macro decides"
        fits = isinstance(args[0], tree.Expr) and tree.number_in(args[0]) is not None
    if not fits:
        raise SourceError(attribute.loc, f"the attribute '{name}' takes {wanted}")
    return Attribute(name, args)


def _is_size(scope: Scope, arg: tree.Expr | Type) -> bool:
    if isinstance(arg, Type) or not (is_integer(arg.type) or isinstance(arg.type, EnumType)):
        return False
    return 0 < constants.with_defaults(scope, arg, "an attribute's argument") < 1 << 32


def _argument(scope: Scope, node: nodes.TemplateArg) -> tree.Expr | Type:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        return meaning
    with scope.unit.entering(unevaluated=True):
        value = expressions.value(scope, meaning)
    return constants.fold(scope, value, "an attribute's argument")


def applied(scope: Scope, t: Type, attributes: list[nodes.Attribute]) -> Type:
    """`t` after the attributes that make a new type."""
    for attribute in attributes:
        if name_of(attribute) in ("ext_vector_type", "vector_size"):
            t = _vector(scope, t, attribute)
    return t


def _vector(scope: Scope, element: Type, attribute: nodes.Attribute) -> Type:
    if len(attribute.args) != 1:
        raise SourceError(attribute.loc, f"the attribute '{name_of(attribute)}' takes one number")
    node = attribute.args[0]
    if element.dependent or packs.is_dependent(scope, node):
        if name_of(attribute) == "vector_size":
            return packs.unknown(scope, node)
        width = arguments.evaluate(scope, [node])[0]
        if not is_dependent(width):
            width = scope.unit.value(
                ULONG,
                constants.integer_of(scope, names.plain_name(node) or node, "a vector's size"),
            )
        return qualified_like(dependent(Lanes(element.bare, width)), element)
    if not (isinstance(element, Scalar) and is_arithmetic(element)) or element.kind == "bool":
        raise SourceError(attribute.loc, "a vector's element is an integer or floating type")
    count = constants.integer_of(scope, names.plain_name(node) or node, "a vector's size")
    lanes = count // element.size if name_of(attribute) == "vector_size" else count
    if name_of(attribute) == "vector_size" and (count % element.size or lanes == 3):
        raise SourceError(node.loc, f"no vector of '{element.name}' has {count} bytes")
    if lanes not in (2, 3, 4, 8, 16):
        raise SourceError(node.loc, f"a vector has 2, 3, 4, 8 or 16 lanes, not {lanes}")
    made = vector_of(declarators.device_scalar(element), lanes)
    if name_of(attribute) == "vector_size":
        scope.unit.gnu_vectors.add(made)
    return qualified_like(made, element)


def check_vector_cast(scope: Scope, loc: Location, e: tree.Expr, t: Type) -> None:
    """GCC's vectors take a number's bits where OpenCL's repeat it, and here they are one type."""
    if t.bare not in scope.unit.gnu_vectors or not is_integer(e.type) or tree.number_in(e) == 0:
        return
    if isinstance(t, Vector) and layout.size_of(e.type) == layout.size_of(t):
        name = f"{t.element.c_name}{t.lanes}"
        raise scope.unit.unsupported(
            loc,
            "to a type made by 'vector_size', this cast may copy the bits or repeat the number",
            f"write as_{name}(x) for the bits, or cast x to {t.element.c_name} first",
        )
