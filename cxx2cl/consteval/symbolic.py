"""Values that only the driver knows: its own constants, kept macros, and what is made of them."""

from __future__ import annotations

from typing import NoReturn

from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Value
from cxx2cl.support.record import fields
from cxx2cl.typed import tree

_MAX_NODES = 500
_PASSIVE = (tree.Literal, tree.Symbol, tree.Zero, tree.String, tree.VarRef)
_PURE = (
    *(tree.Load, tree.Convert, tree.Unary, tree.Binary, tree.Conditional, tree.Reinterpret),
    *(tree.Member, tree.BaseOf, tree.Deref, tree.Index, tree.Decay, tree.Swizzle),
)


class Residual:
    """The operation of `model`, left for the driver to do on `operands`."""

    __slots__ = ("model", "operands", "size", "symbol")

    def __init__(self, model: tree.Expr, *operands: Value) -> None:
        self.model = model
        self.operands = operands
        self.symbol: tree.Symbol | None = model if isinstance(model, tree.Symbol) else None
        self.size: int = 1
        for operand in operands:
            if isinstance(operand, Residual):
                self.symbol = self.symbol or operand.symbol
                self.size += operand.size
        if self.size > _MAX_NODES:
            self.refuse()

    def refuse(self) -> NoReturn:
        if self.symbol is None:
            raise Failure(self.model.loc, "a sampler has no value at compile time")
        name = self.symbol.name
        if self.symbol.default is None:
            raise Failure(self.symbol.loc, f"only the driver knows the value of '{name}'")
        raise Failure(
            self.symbol.loc,
            f"the value of the kept macro '{name}' is not known until the driver builds the kernel",
            f"set it with -D{name}={self.symbol.default} in place of --keep-macro",
        )

    # So no branch can be taken on one by accident.
    __bool__ = refuse


def known(value: Value) -> Value:
    """A scalar or vector whose value is needed now."""
    for item in value if value.__class__ is tuple else (value,):
        if item.__class__ is Residual:
            item.refuse()
    return value


def is_pure(expr: tree.Expr) -> bool:
    """Whether `expr` may be evaluated without knowing that the program would."""
    if isinstance(expr, _PASSIVE):
        return True
    if not isinstance(expr, _PURE):
        return False
    for name in fields(expr):
        part = getattr(expr, name)
        if isinstance(part, tree.Expr) and not is_pure(part):
            return False
    return True
