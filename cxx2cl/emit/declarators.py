"""Types as C spells them: inside out, around the name."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.emit.names import Named
from cxx2cl.ir.nodes import Expr, Variable
from cxx2cl.ir.types import Array, Enum, Opaque, Pointer, Scalar, Struct, Type, Vector


class Declarators:
    bound: Callable[[Expr], str]  # prints an array's bound; expressions and types nest both ways

    def __init__(self, names: dict[Named, str], addressed: set[Variable]) -> None:
        self.spelled: set[Type] = set()  # the types whose names have been printed
        self._names = names
        self._addressed = addressed

    def name(self, type: Type) -> str:
        """As in a cast."""
        return self.declare(type, "")

    def declare(self, type: Type, name: str, qualifiers: str = "") -> str:
        return " ".join(self._split(type, name, qualifiers)).rstrip()

    def variable(self, variable: Variable) -> tuple[str, str]:
        """The specifiers, and the declarator with its attributes."""
        qualifiers = _qualifiers(
            None if variable.space == "private" else variable.space,
            variable.const,
            variable.volatile,
        )
        if variable.restrict and isinstance(variable.type, Pointer):
            qualifiers += "restrict "
        name = self._names[variable]
        # A pointer to a size_t is a pointer to ulong here, and not every device agrees.
        if variable.spelling and type(variable.type) is Scalar and variable not in self._addressed:
            specifiers, declarator = qualifiers + variable.spelling, name
        else:
            specifiers, declarator = self._split(variable.type, name, qualifiers)
        align = self.bound(variable.kept_align) if variable.kept_align else variable.align
        return specifiers, declarator + layout_attribute(packed=False, align=align)

    def _split(self, type: Type, inner: str, qualifiers: str) -> tuple[str, str]:
        """`qualifiers` are those of the object that `inner` declares, each with a space after."""
        while isinstance(type, (Pointer, Array)):
            if isinstance(type, Pointer):
                inner = f"*{qualifiers}{inner}".rstrip()
                qualifiers = _qualifiers(type.space, type.const, type.volatile)
                type = type.target
            else:
                length = type.length if type.bound is None else self.bound(type.bound)
                inner = f"({inner})[{length}]" if inner[:1] == "*" else f"{inner}[{length}]"
                type = type.element
        return qualifiers + self._specifier(type), inner

    def _specifier(self, type: Type) -> str:
        self.spelled.add(type)
        if isinstance(type, Scalar):
            return type.name
        if isinstance(type, Vector):
            return f"{self._specifier(type.element)}{type.lanes}"
        if isinstance(type, Opaque):
            return f"__{type.access} {type.name}" if type.access else type.name
        assert isinstance(type, (Struct, Enum))
        return self._names[type]


def layout_attribute(packed: bool, align: int | str | None) -> str:
    """With a space before it, or nothing."""
    if not (packed or align):
        return ""
    parts = ["packed"] * packed + [f"aligned({align})"] * bool(align)
    return f" __attribute__(({', '.join(parts)}))"


def _qualifiers(space: str | None, const: bool, volatile: bool) -> str:
    text = f"__{space} " if space else ""
    if const and space != "constant":
        text += "const "
    return text + "volatile " if volatile else text
