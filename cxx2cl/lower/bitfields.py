"""Bit-fields, which OpenCL C lacks, as shifts and masks.

    packet.delta = x;  y = packet.delta;          // int delta : 5, after three other bits

becomes

    packet.bits = (packet.bits & ~0xf8u) | ((uint)x << 3 & 0xf8u);
    y = (int)(packet.bits << 24) >> 27;
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import order
from cxx2cl.lower.bit_layout import Piece
from cxx2cl.lower.builder import Builder
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed.entities import Field


@record
class BitField:
    """One bit-field of one object."""

    owner: ir.Expr
    type: it.Type
    pieces: list[Piece]


def locate(b: Builder, owner: ir.Expr, field: Field) -> BitField:
    pieces = b.types.shapes.of(field.parent).bits[field]
    return BitField(owner, b.types.of(field.type, field.loc), pieces)


def load(b: Builder, field: BitField) -> ir.Expr:
    owner, pieces = field.owner, field.pieces
    if len(pieces) > 1:
        owner = order.pin(b, owner, order.is_volatile)
    word = _word(pieces)
    underlying = field.type.underlying if isinstance(field.type, it.Enum) else field.type
    signed = isinstance(underlying, it.Scalar) and underlying.kind == "signed"
    width = sum(piece.width for piece in pieces)
    if signed and len(pieces) == 1:
        bits, top = _unit(owner, pieces[0], word), pieces[0].start + width
    else:
        parts = [_extract(owner, piece, word) for piece in pieces]
        bits, top = _joined(parts), width
    if signed:
        size = 8 * word.size
        raised = _shift("<<", bits, size - top)
        with_sign = ir.Cast(
            owner.loc, it.LONG if word is it.ULONG else it.INT, raised, explicit=True
        )
        bits = _shift(">>", with_sign, size - width)
    return make.convert(bits, field.type)


def store(b: Builder, field: BitField, value: ir.Expr) -> None:
    """`value` does not write to the field's object."""
    if field.type is it.BOOL or make.is_floating(value.type):
        value = make.convert(value, field.type)
    if len(field.pieces) > 1:
        value = order.repeatable(b, value)
    owner = order.pin(b, field.owner, order.is_volatile)
    for piece in field.pieces:
        word = _word([piece])
        mask = _mask(owner.loc, word, (1 << piece.width) - 1 << piece.start)
        kept = make.binary("&", _unit(owner, piece, word), ir.Unary(owner.loc, word, "~", mask))
        merged = make.binary("|", kept, inserted(copy(value), piece))
        b.evaluate(make.assign(make.member(copy(owner), *piece.unit.path), merged))
        b.changes += 1


def inserted(value: ir.Expr, piece: Piece) -> ir.Expr:
    """A unit that holds `piece` of `value`, and zeros."""
    word, ones = _word([piece]), (1 << piece.width) - 1
    if (known := _known(value)) is not None:
        return _mask(value.loc, word, (known >> piece.position & ones) << piece.start)
    wide = it.ULONG if piece.position + piece.width > 32 else word
    bits = make.convert(_shift(">>", make.convert(value, wide), piece.position), word)
    mask = _mask(value.loc, word, ones << piece.start)
    return make.binary("&", _shift("<<", bits, piece.start), mask)


def _known(value: ir.Expr) -> int | None:
    """The number that `value` spells, if it is one. Only the bits of its type are right."""
    if type(value) is ir.Cast and value.type is not it.BOOL:
        value = value.operand
    sign = 1
    if type(value) is ir.Unary and value.op == "-" and value.type is it.INT:
        value, sign = value.operand, -1
    return sign * value.value if type(value) is ir.Literal and type(value.value) is int else None


def combined(parts: list[ir.Expr], t: it.Type) -> ir.Expr:
    """The unit of type `t` that holds all of `parts`, each from `inserted`."""
    known = sum(int(part.value) for part in parts if type(part) is ir.Literal)
    unknown = [part for part in parts if type(part) is not ir.Literal]
    if known or not unknown:
        assert isinstance(parts[0].type, it.Scalar)
        unknown.append(_mask(parts[0].loc, parts[0].type, known))
    return make.convert(_joined(unknown), t)


def _word(pieces: list[Piece]) -> it.Scalar:
    """The type to compute in."""
    long = any(piece.unit.field.type is it.ULONG for piece in pieces)
    return it.ULONG if long or sum(piece.width for piece in pieces) > 32 else it.UINT


def _unit(owner: ir.Expr, piece: Piece, word: it.Scalar) -> ir.Expr:
    return make.convert(make.member(copy(owner), *piece.unit.path), word)


def _extract(owner: ir.Expr, piece: Piece, word: it.Scalar) -> ir.Expr:
    bits = _shift(">>", _unit(owner, piece, word), piece.start)
    if piece.start + piece.width < 8 * it.size_of(piece.unit.field.type):
        bits = make.binary("&", bits, _mask(owner.loc, word, (1 << piece.width) - 1))
    return _shift("<<", bits, piece.position)


def _joined(parts: list[ir.Expr]) -> ir.Expr:
    whole = parts[0]
    for part in parts[1:]:
        whole = make.binary("|", whole, part)
    return whole


def _shift(op: str, value: ir.Expr, count: int) -> ir.Expr:
    return make.binary(op, value, make.number(value.loc, count)) if count else value


def _mask(loc: Location, word: it.Scalar, bits: int) -> ir.Expr:
    return ir.Literal(loc, word, bits, f"{bits:#x}{'ul' if word is it.ULONG else 'u'}")
