"""A kernel's parameters, in the forms that a host can set.

    kernel void f(int* out, bool flag, std::span<float> xs, Iterator it)

becomes

    __kernel void f(__global int *out, uchar flag, __global float *xs, ulong xs_size,
                    Iterator_argument it) {
        bool flag_value = flag;
        span xs_value = {xs, xs_size};
        Iterator it_value = {it.index, 0};      // a host's pointer means nothing on the device
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import arrays, copies, host_layouts
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.classes import Shape
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace
from cxx2cl.typed.entities import Field, Variable


class HostTypes:
    """For each type, the one of the same layout that may be a kernel's by-value parameter."""

    def __init__(self) -> None:
        self._structs: dict[it.Type, it.Type] = {}

    def of(self, t: it.Type) -> it.Type:
        if t is it.BOOL or (isinstance(t, it.Enum) and t.underlying is it.BOOL):
            return it.UCHAR
        if isinstance(t, it.Array):
            return it.array_of(self.of(t.element), t.length, t.bound)
        if isinstance(t, it.Struct):
            if t not in self._structs:
                self._structs[t] = self._struct(t)
            return self._structs[t]
        return it.ULONG if isinstance(t, it.Pointer) else t

    def _struct(self, t: it.Struct) -> it.Type:
        fields = [replace(field, type=self.of(field.type)) for field in t.fields]
        if all(new.type is old.type for new, old in zip(fields, t.fields, strict=True)):
            return t
        name = replace(t.name, base=f"{t.name.base}_argument")
        comment = f"{t.name.display} as the host lays it out."
        return it.new_type(replace(t, name=name, fields=fields, comment=comment))


def parameters(b: Builder, param: Variable) -> list[ir.Variable]:
    """The C parameters for `param`. Emits whatever rebuilds it from them."""
    host_layouts.check(param)
    t = _in_global(b.types.of(param.type, param.loc))
    variable = b.variables.add(param, t)
    if _passed_as(b, t) is t and _unpacked(b, t) is None:
        variable.spelling = None  # size_t is not allowed here
        return [variable]
    name, variable.temporary = variable.name, True
    variable.name, variable.const = f"{name}_value", False
    passed: list[ir.Variable] = []
    statements, _ = b.apart(lambda: _receive(b, make.var(param.loc, variable), name, name, passed))
    init = _as_initialiser(variable, statements)
    b.out += [ir.Declare(param.loc, variable, init), *([] if init else statements)]
    return passed


def check_pointers(b: Builder, params: list[Variable], statements: list[ir.Stmt]) -> None:
    """`statements` are the kernel's own, which follow those that rebuild its parameters."""
    found = [
        (held.variable, offset, param, in_union)
        for param in params
        if type(held := b.variables.find(param.loc, param)) is ir.Var
        for offset, in_union in _host_pointers(b, held.type, passed_apart=True)
    ]
    if found:
        from cxx2cl.lower.pointer_facts import Cell, Unset
        from cxx2cl.lower.unset_pointers import check

        check(statements, {Cell(v, at): Unset(p.name, p.loc, shared) for v, at, p, shared in found})


def _host_pointers(b: Builder, t: it.Type, *, passed_apart: bool) -> list[tuple[int, bool]]:
    """The offset of each pointer in `t` that arrives as bytes, and whether it is in a union."""
    if isinstance(t, it.Array):
        one, size = _host_pointers(b, t.element, passed_apart=False), it.size_of(t.element)
        return [(i * size + at, shared) for at, shared in one for i in range(t.length)]
    if not isinstance(t, it.Struct):
        return [(0, False)] if isinstance(t, it.Pointer) and not passed_apart else []
    shape = _unpacked(b, t) if passed_apart else None
    paths = shape.paths.values() if shape else [(field,) for field in t.fields]
    return [
        (sum(field.offset for field in path) + at, shared or t.overlaps)
        for path in paths
        for at, shared in _host_pointers(b, path[-1].type, passed_apart=shape is not None)
    ]


def _in_global(t: it.Type) -> it.Type:
    if isinstance(t, it.Pointer) and t.space is None:
        return it.pointer_to(t.target, "global", t.const, t.volatile)
    return t


def _passed_as(b: Builder, t: it.Type) -> it.Type:
    if not isinstance(t, it.Pointer):
        return b.unit.host_types.of(t)
    if isinstance(t.target, it.Pointer):  # OpenCL 1.2 has no pointer to a pointer here
        t = it.pointer_to(it.VOID, t.space, t.const, t.volatile)
    return _in_global(t)


def _unpacked(b: Builder, t: it.Type) -> Shape | None:
    shape = b.types.shapes.behind(t)
    return shape if shape is not None and shape.decl.unpack else None


def _receive(b: Builder, place: ir.Expr, first: str, name: str, passed: list[ir.Variable]) -> None:
    """Add parameters to `passed`, and fill `place` from them. The first one is called `first`."""
    shape = _unpacked(b, place.type)
    if shape is None:
        param = ir.Variable(name if passed else first, _passed_as(b, place.type), place.loc)
        passed.append(param)
        if type(param.type) is it.Pointer:
            copies.store(b, place, make.var(place.loc, param))
        else:
            _convert(b, place, make.var(place.loc, param))
        return
    if shape.bits:
        raise SourceError(place.loc, "a class with bit-fields cannot be unpacked into parameters")
    for part, path in shape.paths.items():
        inner = b.types.shapes.behind(path[-1].type)
        if part is not shape.decl.vptr and (inner is None or not inner.decl.empty):
            own = f"{first}_{part.name.strip('_')}" if isinstance(part, Field) else name
            _receive(b, make.member(copy(place), *path), first, own, passed)
    # A span of fixed extent stores no size, but a host sets the same arguments for every span.
    for field in shape.decl.fields:
        if field.overlaps:
            passed.append(ir.Variable(f"{first}_{field.name.strip('_')}", it.ULONG, place.loc))


def _convert(b: Builder, place: ir.Expr, source: ir.Expr) -> None:
    """Fill `place` from `source`, which has its host type."""
    loc, t = place.loc, place.type
    if isinstance(t, it.Pointer):
        copies.store(b, place, ir.Null(loc, t))
    elif t is source.type or not isinstance(t, (it.Array, it.Struct)):
        copies.store(b, place, source)
    elif isinstance(t, it.Array):

        def element(i: ir.Expr) -> None:
            _convert(b, make.element(place, i), make.element(source, copy(i)))

        arrays.count(b, loc, 0, arrays.length(place), element)
    elif t.union and not ((shape := b.types.shapes.behind(t)) and shape.overlaid):
        _copy_bytes(b, place, source)
    else:
        assert isinstance(source.type, it.Struct)
        for field, given in zip(t.fields, source.type.fields, strict=True):
            if not field.padding:
                _convert(b, make.member(copy(place), field), make.member(copy(source), given))


def _copy_bytes(b: Builder, union: ir.Expr, source: ir.Expr) -> None:
    """Nothing says which member of a union the host has set."""
    b.types.shapes.needs_wide_pointers = True
    t = it.array_of(it.UCHAR, it.size_of(union.type))
    target, source = (make.deref(make.repoint(make.address(e), t)) for e in (union, source))
    copies.store(b, target, source)


def _as_initialiser(variable: ir.Variable, statements: list[ir.Stmt]) -> ir.Expr | None:
    """What `statements` store, if they set `variable`, or each of its fields in turn."""
    stores = [s.value for s in statements if type(s) is ir.Evaluate and type(s.value) is ir.Assign]
    if len(stores) != len(statements) or not stores:
        return None
    t = variable.type
    if not isinstance(t, it.Struct):
        return stores[0].value
    fields = [s.target.field for s in stores if type(s.target) is ir.Member]
    if t.union or fields != t.fields[: len(stores)]:
        return None
    return ir.Braces(variable.loc, t, [store.value for store in stores])
