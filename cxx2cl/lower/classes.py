"""Classes as structs that have the offsets of the C++ ABI.

    struct Player : Tag, Position { int score; };      // Tag is empty

becomes

    typedef struct { Position base; int score; } Player;

C++ may put a member in the tail padding of a base, where no C struct can. Such a base is laid over
the other parts in a union, which keeps every access typed and allows the aliasing:

    struct Strided : View { int stride; };             // View has 4 bytes of tail padding

    typedef struct { uchar base_bytes[12]; int stride; } Strided_members;
    typedef union { Strided_members members; View base; } Strided;
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.ir import types as it
from cxx2cl.lower import names, refusals
from cxx2cl.lower.bit_layout import Piece, Unit, plan_units
from cxx2cl.opencl.typenames import ATOMIC_TYPES
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import fresh, record
from cxx2cl.typed import layout
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Field
from cxx2cl.typed.layout import round_up


@record
class Shape:
    """How one class lies in its struct."""

    decl: Class
    struct: it.Struct
    pointers: bool  # it holds a pointer or a reference, at any depth
    lends_tail: bool  # some derived class keeps data in its tail padding
    # The way from the struct to each part. Bit-fields, and empty parts that overlap, have none.
    paths: dict[Base | Field, list[it.Field]] = fresh(factory=dict)
    bits: dict[Field, list[Piece]] = fresh(factory=dict)
    # Each base that is laid over the other parts, with the field that keeps its room among them.
    overlaid: dict[Base, it.Field] = fresh(factory=dict)


class Shapes:
    """The shapes of a program's classes, each made when it is first needed."""

    def __init__(self, classes: list[Class], lower: Callable[[st.Type, Location], it.Type]) -> None:
        self._lower = lower
        self._by_class: dict[Class, Shape] = {}
        self._by_struct: dict[it.Type, Shape] = {}
        self._lenders = _lenders(classes)
        self._pointers: dict[Class, bool] = {}
        self.errors: list[SourceError] = []
        self.needs_wide_pointers = False

    def of(self, decl: Class) -> Shape:
        shape = self._by_class.get(decl)
        if shape is None:
            struct = it.Struct(names.type_name(decl), decl.loc, decl.key == "union", [], decl.size)
            struct.comment = decl.comment
            struct.disjoint = decl.name == "__alternatives"  # a variant reads only what it holds
            struct.closure = decl.closure
            struct.plumbing = decl.closure or decl.loc.site.file.system
            shape = Shape(
                decl, it.new_type(struct), self._holds_pointer(decl), decl in self._lenders
            )
            self._by_class[decl] = self._by_struct[struct] = shape
            if decl.virtual_base:
                self.errors.append(layout.virtual_base_refusal(decl))
            if decl.complete:
                self._fill(shape)
        return shape

    def behind(self, t: it.Type) -> Shape | None:
        return self._by_struct.get(t)

    def _holds_pointer(self, decl: Class) -> bool:
        if decl not in self._pointers:
            types = [st.innermost(field.type) for field in decl.fields]
            inner = [base.decl for base in decl.bases]
            inner += [t.decl for t in types if isinstance(t, st.ClassType)]
            targets = [t.target for t in types if isinstance(t, (st.Pointer, st.Reference))]
            own = not all(map(st.is_function, targets))
            self._pointers[decl] = own or True in [self._holds_pointer(part) for part in inner]
        return self._pointers[decl]

    def _fill(self, shape: Shape) -> None:
        decl, struct = shape.decl, shape.struct
        overlaid = _overlaid_bases(decl)
        members = _inner_struct(struct, "members") if overlaid else struct
        way = [it.Field("members", members, decl.loc, 0)] if overlaid else []
        packer = _Packer(members, decl, show_padding=bool(overlaid) or shape.lends_tail)
        if decl.vptr:
            number = it.Field(packer.name("class_id"), self._field_type(decl.vptr), decl.loc, 0)
            packer.add(number, layout.align_of(decl.vptr.type))
            shape.paths[decl.vptr], struct.vptrs = [*way, number], frozenset([number])
        bases = _stored_bases(decl)
        for base in bases:
            wish = "base" if len(bases) == 1 else names.base_name(base)
            field = it.Field(packer.name(wish), self.of(base.decl).struct, decl.loc, base.offset)
            field.base = True
            struct.vptrs |= self.of(base.decl).struct.vptrs
            if base in overlaid:
                shape.overlaid[base] = packer.reserve(field, base.decl.data_size)
                shape.paths[base] = _view(struct, field)
                self.needs_wide_pointers |= shape.pointers and base.offset > 0
            else:
                packer.add(field, base.decl.align)
                shape.paths[base] = [*way, field]
        self._add_fields(shape, packer, way)
        packer.finish()
        if overlaid:
            struct.union = struct.disjoint = True
            struct.fields = [*way, *(shape.paths[b][0] for b in overlaid)]
        for base in overlaid:
            for field in shape.paths[base]:
                field.packed = base.decl.align > decl.align or base.offset % base.decl.align > 0
            if base.offset + base.decl.size > decl.size:
                self.errors.append(refusals.base_sticks_out(decl, base))

    def _add_fields(self, shape: Shape, packer: _Packer, way: list[it.Field]) -> None:
        decl = shape.decl
        units = plan_units(decl, packer.end)
        placed: set[Unit] = set()
        for field in decl.fields:
            if field.overlaps:
                continue
            if field.bits is None:
                name = names.field_name(field)
                name = name if name == field.name else packer.name(name)
                made = it.Field(name, self._field_type(field), field.loc, field.offset)
                made.volatile, made.align = field.type.volatile, field.align
                made.reference = type(field.type) is st.Reference and type(made.type) is not it.Enum
                packer.add(made, layout.align_of(field.type))
                shape.paths[field] = [*way, made]
            elif field.name:
                shape.bits[field] = units[field]
                for piece in units[field]:
                    if piece.unit not in placed:
                        placed.add(piece.unit)
                        storage = piece.unit.field
                        storage.name = packer.name(storage.name)
                        packer.add(storage, it.size_of(storage.type))
                        piece.unit.path = [*way, storage]

    def _field_type(self, field: Field) -> it.Type:
        try:
            held = st.innermost(st.non_reference(field.type))
            if isinstance(held, st.Opaque) and held.name not in ATOMIC_TYPES:
                raise refusals.handle_as_field(field)
            return self._lower(field.type, field.loc)
        except SourceError as error:
            self.errors.append(error)
            return it.ULONG


class _Packer:
    """Adds fields to a struct, with what attributes and padding C needs to put them in place."""

    def __init__(self, struct: it.Struct, decl: Class, show_padding: bool) -> None:
        self.end = 0
        self._struct = struct
        self._decl = decl
        # Drivers pass structs field by field, which loses whatever lies in unnamed padding.
        self._show_padding = show_padding
        self._align = 1
        self._uses = {field.name: 1 for field in decl.fields}
        struct.packed = decl.packed

    def name(self, wish: str) -> str:
        """A name for a field that is not the user's."""
        name = wish
        while name in self._uses:
            self._uses[wish] += 1
            name = f"{wish}_{self._uses[wish]}"
        self._uses[name] = 1
        return name

    def add(self, field: it.Field, natural: int) -> None:
        decl = self._decl
        loose = field.offset % natural or natural > min(decl.align, decl.pack or natural)
        field.packed = bool(loose) and not decl.packed
        align = 1 if loose or decl.packed else natural
        if field.align and (field.offset % field.align or not align < field.align <= decl.align):
            field.align = None
        align = field.align or align
        if not self._struct.union and round_up(self.end, align) != field.offset:
            self._pad(field.offset)
        self._append(field)
        self._align = max(self._align, align)

    def reserve(self, base: it.Field, size: int) -> it.Field:
        self._pad(base.offset)
        name = self.name(f"{base.name}_bytes")
        room = it.Field(name, it.array_of(it.UCHAR, size), base.loc, base.offset, padding=True)
        self._append(room)
        return room

    def finish(self) -> None:
        decl, struct = self._decl, self._struct
        if decl.align > self._align:
            struct.align = decl.align
        if not struct.fields:
            self._append(it.Field("unused", it.CHAR, decl.loc, 0, padding=True))
        if self._show_padding or round_up(self.end, decl.align) != decl.size:
            self._pad(decl.size)

    def _pad(self, offset: int) -> None:
        if offset > self.end:
            start = 0 if self._struct.union else self.end
            t = it.array_of(it.UCHAR, offset - start)
            name = self.name("padding")
            self._append(it.Field(name, t, self._decl.loc, start, padding=True))

    def _append(self, field: it.Field) -> None:
        self._struct.fields.append(field)
        self.end = max(self.end, field.offset + it.size_of(field.type))


def _stored_bases(decl: Class) -> list[Base]:
    return sorted([b for b in decl.bases if not b.decl.empty], key=lambda base: base.offset)


def _overlaid_bases(decl: Class) -> list[Base]:
    """The bases whose whole size does not fit before the next part, or before the end."""
    bases = _stored_bases(decl)
    if not bases:
        return []
    starts = [base.offset for base in bases[1:]]
    stored = (field for field in decl.fields if field.bits != 0 and not field.overlaps)
    starts.append(next((field.offset for field in stored), decl.size))
    return [b for b, end in zip(bases, starts, strict=True) if b.offset + b.decl.size > end]


def _lenders(classes: list[Class]) -> set[Class]:
    """The classes whose tail padding holds another's data somewhere."""
    return reached_from(
        [base.decl for decl in classes for base in _overlaid_bases(decl)],
        lambda decl: [b.decl for b in decl.bases if b.offset + b.decl.size > decl.data_size],
    )


def _view(union: it.Struct, base: it.Field) -> list[it.Field]:
    """The path to an overlaid base. One that does not come first stands behind padding."""
    if base.offset == 0:
        return [base]
    view = _inner_struct(union, base.name)
    before = it.Field("padding", it.array_of(it.UCHAR, base.offset), base.loc, 0, padding=True)
    view.fields, view.size = [before, base], base.offset + it.size_of(base.type)
    return [it.Field(base.name, view, base.loc, 0), base]


def _inner_struct(owner: it.Struct, word: str) -> it.Struct:
    name = it.Name(f"{owner.name.base}_{word}", owner.name.details, owner.name.display)
    return it.new_type(it.Struct(name, owner.loc, union=False, fields=[], size=owner.size))
