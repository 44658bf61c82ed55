"""Sizes, alignments and offsets, as the Itanium C++ ABI gives them on x86-64."""

from __future__ import annotations

from cxx2cl.opencl.spaces import Space
from cxx2cl.opencl.typenames import ATOMIC_TYPES, ELEMENT_SIZES
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed.entities import Class, Field
from cxx2cl.typed.types import (
    NULLPTR,
    Array,
    ClassType,
    EnumType,
    FunctionType,
    MemberPointer,
    Opaque,
    Pointer,
    Reference,
    Scalar,
    Type,
    Vector,
    class_of,
    innermost,
)

_POINTER_SIZE = 8


def size_of(t: Type) -> int:
    """The bytes that an object of type `t` takes. A reference takes a pointer's."""
    if isinstance(t, Scalar):
        return t.size
    if isinstance(t, Vector):
        return t.element.size * (4 if t.lanes == 3 else t.lanes)
    if isinstance(t, ClassType):
        return t.decl.size
    if isinstance(t, Array):
        return size_of(t.element) * (t.length or 0)
    if isinstance(t, EnumType):
        return t.decl.underlying.size
    if isinstance(t, Opaque) and t.name in ATOMIC_TYPES:
        return ELEMENT_SIZES[ATOMIC_TYPES[t.name]]
    if isinstance(t, MemberPointer) and isinstance(t.target, FunctionType):
        return 2 * _POINTER_SIZE
    return _POINTER_SIZE


def align_of(t: Type) -> int:
    t = innermost(t)
    if isinstance(t, ClassType):
        return t.decl.align
    return _POINTER_SIZE if isinstance(t, MemberPointer) else size_of(t)


def field_align(field: Field) -> int:
    """The alignment of a member that is no bit-field, after packing."""
    cls = field.parent
    packed = field.packed or (cls.packed and _can_pack(field))
    align = max(1 if packed else align_of(field.type), field.align or 1)
    return min(align, cls.pack or align)


def _can_pack(field: Field) -> bool:
    """GCC's `packed` passes over a member that is no POD, unless that is wholly packed itself."""
    inner = class_of(innermost(field.type))
    if inner is None:
        return not isinstance(field.type, Reference)
    return inner.pod or (inner.packed and all(map(_can_pack, inner.fields)))


def virtual_base_refusal(cls: Class) -> SourceError:
    return SourceError(
        cls.virtual_base,
        "virtual inheritance is not supported",
        "inherit plainly, or hold a pointer",
    )


def holds_pointer(t: Type) -> bool:
    """Whether the size of `t` depends on the size of a pointer."""
    t = innermost(t).bare
    if not isinstance(t, ClassType):
        return isinstance(t, (Pointer, Reference, MemberPointer)) or t is NULLPTR
    known: bool | None = t.derived.get("holds pointer")
    if known is None:
        known = False
        for part in [base.decl.type for base in t.decl.bases] + [f.type for f in t.decl.fields]:
            known = known or holds_pointer(part)
        if t.decl.complete:
            t.derived["holds pointer"] = known
    return known


def lay_out(cls: Class) -> None:
    """Fill in the size and alignment of `cls`, and the offsets of its bases and fields."""
    layout = _Layout(cls)
    if cls.vptr:
        layout.place_field(cls.vptr)
    for base in sorted(cls.bases, key=lambda base: base is not cls.primary):
        base.offset = layout.place_as_base(base.decl)
    for field in cls.fields:
        if overlapping := _overlapping_class(field):
            field.offset = layout.place_as_base(overlapping)
        elif field.bits is None:
            layout.place_field(field)
        else:
            layout.place_bit_field(field, field.bits)
    cls.empty = all(b.decl.empty for b in cls.bases) and all(
        f.bits == 0 or f.overlaps for f in cls.fields
    )
    cls.empty &= not cls.is_dynamic
    cls.align = layout.align
    cls.size = round_up(max(layout.size, int(cls.empty)), layout.align)
    cls.data_size = 0 if cls.empty else cls.size if cls.pod or cls.owns_tail else layout.size


def _overlapping_class(field: Field) -> Class | None:
    return class_of(field.type) if field.overlaps else None


class _Layout:
    """A class whose parts are being placed, in order."""

    def __init__(self, cls: Class) -> None:
        self.cls = cls
        self.size = 0
        self.align = cls.min_align or 1
        self._next_bit = 0  # the first bit after the data; stays 0 in a union
        # Two empty objects of one class need two addresses. Only an empty base overlaps other
        # parts, so no clash lies at or past `_empties_end`, where the last of them can end.
        self._empties: set[tuple[int, Class]] = set()
        parts = [*(base.decl for base in cls.bases), *map(_overlapping_class, cls.fields)]
        self._empties_end = max([part.size for part in parts if part and part.empty], default=0)

    def place_as_base(self, decl: Class) -> int:
        """Make room for a base, or for a field that overlaps as one does. Gives its offset."""
        if decl.empty and self._claim(decl.type, 0):
            offset, align = 0, decl.align
        else:
            align = self._capped(decl.align)
            offset = self._first_fit(decl.type, align)
        self.align = max(self.align, align)
        if decl.empty:
            self.size = max(self.size, offset + decl.size)
        else:
            self._end_data(8 * (offset + decl.data_size))
        return offset

    def place_field(self, field: Field) -> None:
        align = field_align(field)
        field.offset = self._first_fit(field.type, align)
        self.align = max(self.align, align)
        self._end_data(8 * (field.offset + size_of(field.type)))

    def place_bit_field(self, field: Field, bits: int) -> None:
        unit = size_of(field.type)
        if bits > 8 * unit:
            raise SourceError(
                field.loc,
                f"a bit-field of {bits} bits is wider than its type",
                f"use at most {8 * unit} bits",
            )
        packed, pack = field.packed or self.cls.packed, self.cls.pack
        align = max(unit, field.align or 1)
        start = self._next_bit
        if bits == 0 or (not packed and not pack and start % (8 * align) + bits > 8 * unit):
            start = round_up(start, 8 * align)
        elif field.align and field.align == self._capped(field.align):
            start = round_up(start, 8 * field.align)
        field.offset, field.bit_offset = divmod(start, 8)
        if field.name:
            needed = (field.align or 1) if packed and not pack else self._capped(align)
            self.align = max(self.align, needed)
        self._end_data(start + bits)

    def _capped(self, align: int) -> int:
        return min(align, self.cls.pack or align)

    def _end_data(self, bit: int) -> None:
        self.size = max(self.size, (bit + 7) // 8)
        if self.cls.key != "union":
            self._next_bit = bit

    def _first_fit(self, t: Type, align: int) -> int:
        offset = round_up((self._next_bit + 7) // 8, align)
        while not self._claim(t, offset):
            offset += align
        return offset

    def _claim(self, t: Type, offset: int) -> bool:
        """Take the addresses of the empty objects in a `t` at `offset`, if all are free."""
        if not self._empties_end:
            return True
        empty = isinstance(t, ClassType) and t.decl.empty
        end = max(self._empties_end, offset + size_of(t)) if empty else self._empties_end
        found: list[tuple[int, Class]] = []
        _find_empties(t, offset, end, found)
        if not self._empties.isdisjoint(found):
            return False
        self._empties.update(found)
        self._empties_end = end
        return True


def _find_empties(t: Type, offset: int, end: int, found: list[tuple[int, Class]]) -> None:
    cls = class_of(innermost(t))
    if cls is None or cls.size == 0:
        return
    for start in range(offset, min(end, offset + size_of(t)), cls.size):
        if cls.empty:
            found.append((start, cls))
        for base in cls.bases:
            _find_empties(base.decl.type, start + base.offset, end, found)
        for field in cls.fields:
            _find_empties(field.type, start + field.offset, end, found)


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def written_spaces(t: Type) -> set[Space]:
    """The spaces that are written on the pointers in class `t`, or in an array of it."""
    t = innermost(t).bare
    if not isinstance(t, ClassType) or not holds_pointer(t):
        return set()
    spaces: set[Space] = set()
    for part in [base.decl.type for base in t.decl.bases] + [f.type for f in t.decl.fields]:
        inner = innermost(part).bare
        if isinstance(inner, (Pointer, Reference)) and inner.target.space:
            spaces.add(inner.target.space)
        spaces |= written_spaces(inner)
    return spaces
