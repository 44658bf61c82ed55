"""C++ types as OpenCL C types.

    const Cell&     enum class Mode : uchar     long long

become

    const Cell *    Mode, a typedef of uchar    long

C has no `mutable`, so nothing that holds a mutable member is const in C.
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import names
from cxx2cl.lower.classes import Shape, Shapes
from cxx2cl.lower.refusals import handle_address
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Class, Enum, Enumerator, Variable


class Types:
    def __init__(
        self,
        classes: list[Class],
        constant: Callable[[tree.Expr], ir.Expr],
        code: Callable[[st.Type, Location], it.Type],
    ) -> None:
        self._code = code
        self.shapes = Shapes(classes, self.of)
        self._constant = constant
        self._known: dict[st.Type, it.Type] = {}
        self._bounds: dict[tree.Expr, ir.Expr] = {}
        self._puns: dict[tuple[it.Type, it.Type], it.Struct] = {}
        self._enumerators: dict[Enumerator, it.Name] = {}

    def of(self, t: st.Type, loc: Location) -> it.Type:
        """`loc` is where a type that the device cannot have is refused."""
        found = self._known.get(t)
        if found is None:
            found = self._convert(t, loc) if t is t.bare else self.of(t.bare, loc)
            self._known[t] = found
        return found

    def shape(self, t: st.Type) -> Shape:
        assert isinstance(t, st.ClassType)
        return self.shapes.of(t.decl)

    def pointer(self, target: st.Type, loc: Location) -> it.Pointer:
        if st.is_handle(target):
            raise handle_address(loc, target)
        lowered = self.of(target, loc)
        return it.pointer_to(lowered, target.space, self.is_const(target), target.volatile)

    def is_const(self, t: st.Type) -> bool:
        return t.const and not st.holds_mutable(t)

    def variable(self, variable: Variable) -> ir.Variable:
        t = variable.type
        lowered = self.of(t, variable.loc)
        return ir.Variable(
            names.variable_name(variable),
            lowered,
            variable.loc,
            "local" if t.space == "local" else "private",
            self.is_const(t),
            t.volatile,
            variable.restrict,
            variable.align,
            variable.spelling if lowered in (it.LONG, it.ULONG) else None,
            temporary=variable.hidden or not variable.name,
            comment=None if variable.storage == "param" else variable.loc.comment,
            kept_align=self._bound(variable.kept_align),
            external=variable.c_linkage,
        )

    def enumerator(self, enumerator: Enumerator) -> it.Name | None:
        """Its name among the constants of its type, once that type is lowered."""
        return self._enumerators.get(enumerator)

    def pun(self, source: it.Type, result: it.Type, loc: Location) -> it.Struct:
        """A union for reading a `source` as a `result`."""
        union = self._puns.get((source, result))
        if union is None:
            fields = [it.Field("from", source, loc, 0), it.Field("to", result, loc, 0)]
            union = it.Struct(
                it.Name("bit_cast"), loc, union=True, fields=fields, size=it.size_of(source)
            )
            self._puns[source, result] = it.new_type(union)
        return union

    def _convert(self, t: st.Type, loc: Location) -> it.Type:
        if t is st.CLASS_ID:
            return self._code(t, loc)
        if isinstance(t, st.Scalar):
            return it.SCALARS[t.c_name]
        if isinstance(t, st.Reference) and st.is_handle(t.target):
            return self.of(t.target, loc)
        if isinstance(t, (st.Pointer, st.Reference)) and not st.is_function(t.target):
            return self.pointer(t.target, loc)
        if isinstance(t, st.ClassType):
            return self.shapes.of(t.decl).struct
        if isinstance(t, st.Vector):
            return it.vector_of(it.SCALARS[t.element.c_name], t.lanes)
        if isinstance(t, st.Array):
            return it.array_of(self.of(t.element, loc), t.length or 0, self._bound(t.bound))
        if isinstance(t, st.EnumType):
            return self._enum(t.decl)
        if isinstance(t, st.Opaque):
            return it.opaque(t.name, t.access)
        if st.is_field_pointer(t):
            return it.LONG
        return self._code(t, loc)

    def _bound(self, bound: tree.Expr | None) -> ir.Expr | None:
        if bound is not None and bound not in self._bounds:
            self._bounds[bound] = self._constant(bound)
        return self._bounds[bound] if bound else None

    def _enum(self, decl: Enum) -> it.Type:
        for enumerator in decl.enumerators:
            self._enumerators[enumerator] = names.enumerator_name(enumerator)
        constants = [(self._enumerators[e], e.value) for e in decl.enumerators]
        underlying = it.SCALARS[decl.underlying.c_name]
        return it.new_type(it.Enum(names.type_name(decl), underlying, constants, decl.loc))


def is_pinned(t: st.Type) -> bool:
    """Whether an object of type `t` is passed and returned in place, never copied."""
    return type(t) is st.ClassType and not t.decl.trivial_for_calls
