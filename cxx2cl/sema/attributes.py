"""What attributes mean. Those that change no result and that no driver needs are dropped."""

from __future__ import annotations

from cxx2cl.sema import (
    arguments,
    classes,
    constants,
    declarators,
    expressions,
    layout,
    names,
    packs,
    tree,
)
from cxx2cl.sema.entities import Attribute
from cxx2cl.sema.patterns import Lanes, dependent, is_dependent
from cxx2cl.sema.state import Scope
from cxx2cl.sema.types import (
    ULONG,
    Scalar,
    Type,
    is_arithmetic,
    non_reference,
    qualified_like,
    vector_of,
)
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes

FOR_THE_DRIVER = frozenset(
    {
        "reqd_work_group_size",
        "work_group_size_hint",
        "vec_type_hint",
        "intel_reqd_sub_group_size",
        "always_inline",
        "noinline",
        "overloadable",
    }
)
# Dropping one of these would change the result.
REFUSED = frozenset(
    {"address_space", "mode", "cleanup", "no_unique_address", "transparent_union", "asm", "endian"}
)
LARGEST_ALIGNMENT = 128  # of long16, which a bare `aligned` asks for


def name_of(attribute: nodes.Attribute) -> str:
    return attribute.name.removeprefix("gnu::").removeprefix("clang::")


def find(attributes: list[nodes.Attribute], name: str) -> nodes.Attribute | None:
    return next((a for a in attributes if name_of(a) == name), None)


def alignment(scope: Scope, attributes: list[nodes.Attribute]) -> int | None:
    largest = 0
    for attribute in attributes:
        if name_of(attribute) in ("aligned", "alignas"):
            for node in attribute.args:
                pack = isinstance(node, nodes.PackExpansion)
                pattern = node.pattern if isinstance(node, nodes.PackExpansion) else node
                for step in packs.scopes(scope, pattern, pack):
                    largest = max(largest, _alignment(step, pattern))
            if not attribute.args:
                largest = LARGEST_ALIGNMENT
    return largest or None


def _alignment(scope: Scope, node: nodes.TemplateArg) -> int:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        classes.require_complete(non_reference(meaning), node.loc)
        return layout.align_of(non_reference(meaning))
    value = constants.integer_of(scope, meaning, "an alignment")
    if value < 0 or value & (value - 1):
        raise SourceError(node.loc, f"the alignment {value} is not a power of two")
    return value


def for_function(scope: Scope, attributes: list[nodes.Attribute]) -> list[Attribute]:
    return [
        Attribute(name_of(a), [_argument(scope, node) for node in a.args])
        for a in attributes
        if name_of(a) in FOR_THE_DRIVER
    ]


def _argument(scope: Scope, node: nodes.TemplateArg) -> tree.Expr | Type:
    meaning = names.type_or_expression(scope, node)
    if isinstance(meaning, Type):
        return meaning
    value = scope.unit.without_evaluation(lambda: expressions.value(scope, meaning))
    return constants.fold(scope, value, "an attribute's argument")


def applied(scope: Scope, t: Type, attributes: list[nodes.Attribute]) -> Type:
    """`t` after the attributes that make a new type."""
    for attribute in attributes:
        name = name_of(attribute)
        if name in REFUSED:
            raise SourceError(
                attribute.loc, f"the attribute '{name}' is not supported", "remove it"
            )
        if name in ("ext_vector_type", "vector_size") and attribute.args:
            t = _vector(scope, t, attribute)
    return t


def _vector(scope: Scope, element: Type, attribute: nodes.Attribute) -> Type:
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
    if lanes not in (2, 3, 4, 8, 16):
        raise SourceError(node.loc, f"a vector has 2, 3, 4, 8 or 16 lanes, not {lanes}")
    return qualified_like(vector_of(declarators.device_scalar(element), lanes), element)
