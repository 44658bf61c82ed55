"""The integers that hold a class's bit-fields.

    struct Packet { uint channel : 3; int delta : 5; char tag; uint length : 16; };

becomes

    typedef struct __attribute__((aligned(4))) { uchar bits; char tag; ushort bits_2; } Packet;

A unit never covers another member, since two work-items may write neighbours at once. So a
bit-field beside an ordinary member, or in a packed class, may lie in several units.
"""

from __future__ import annotations

from cxx2cl.ir import types as it
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import fresh, record
from cxx2cl.typed import layout
from cxx2cl.typed.entities import Class, Field

_UNSIGNED = {1: it.UCHAR, 2: it.USHORT, 4: it.UINT, 8: it.ULONG}


@record
class Unit:
    field: it.Field
    path: list[it.Field] = fresh(factory=list)  # from the class's struct


@record
class Piece:
    """`width` bits of a unit from bit `start`, which are the field's bits from `position`."""

    unit: Unit
    start: int
    width: int
    position: int


def plan_units(decl: Class, free: int) -> dict[Field, list[Piece]]:
    """The pieces of each named bit-field, lowest first. The bases end at the byte `free`."""
    if decl.key == "union":
        return {field: [_in_union(field)] for field in decl.fields if field.bits and field.name}
    pieces: dict[Field, list[Piece]] = {}
    run: list[Field] = []
    for field in decl.fields:
        if field.bits:
            if field.name:
                run.append(field)
            continue
        pieces |= _cover(run, free, field.offset, decl.align)
        run = []
        free = field.offset + (layout.size_of(field.type) if field.bits is None else 0)
    return pieces | _cover(run, free, decl.data_size, decl.align)


def _cover(run: list[Field], free: int, limit: int, align: int) -> dict[Field, list[Piece]]:
    """Give the fields of `run` units that lie between the bytes `free` and `limit`."""
    pieces: dict[Field, list[Piece]] = {}
    largest = min(align, max((layout.size_of(field.type) for field in run), default=1))
    unit = None
    for field in run:
        first, width = 8 * field.offset + field.bit_offset, field.bits or 0
        pieces[field] = []
        done = 0
        while done < width:
            byte = (first + done) // 8
            if unit is None or byte >= free:
                size = largest
                while size > 1 and not free <= byte // size * size <= limit - size:
                    size //= 2
                unit = Unit(it.Field("bits", _UNSIGNED[size], field.loc, byte // size * size))
                free = unit.field.offset + size
            count = min(width - done, 8 * free - first - done)
            pieces[field].append(Piece(unit, first + done - 8 * unit.field.offset, count, done))
            unit.field.volatile |= field.type.volatile
            done += count
    return pieces


def _in_union(field: Field) -> Piece:
    width = field.bits or 0
    size = next(size for size in _UNSIGNED if 8 * size >= width)
    if size > field.parent.size:
        raise SourceError(
            field.loc,
            f"the bit-field '{field.name}' fills no whole integer of its packed union",
            "put it in a struct inside the union",
        )
    storage = it.Field(f"{field.name}_bits", _UNSIGNED[size], field.loc, 0, field.type.volatile)
    return Piece(Unit(storage), 0, width, 0)
