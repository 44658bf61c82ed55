"""What the builders of one translation unit share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.syntax.nodes import (
    Attribute,
    Body,
    ClassSpec,
    EnumSpec,
    Name,
    Param,
    Pragma,
    Specifiers,
)
from cxx2cl.syntax.scopes import TYPE, VARIABLE, Scope, Scopes, Symbol

Children: TypeAlias = list[Any]


@record
class Items:
    """The statements, members or declarations read so far. Parsing resumes here after an error."""

    brace: Token | None  # None for the file
    scope: Scope
    items: list[Any]
    head: Any = None  # what stands before the brace


@record
class HeldBody:
    start: int
    end: int
    scope: Scope
    params: list[Param]
    parse: Callable[[HeldBody], Body]
    outcome: Body | SourceError | None = None

    def __call__(self) -> Body:
        return self.parse(self)


class State:
    def __init__(
        self, cxx: bool, max_nesting: int, max_errors: int, parse_body: Callable[[HeldBody], Body]
    ) -> None:
        self.cxx = cxx
        self.max_nesting = max_nesting
        self.scopes = Scopes()
        self.errors: list[tuple[int, SourceError]] = []  # each with its position
        self.warnings: list[tuple[str, Location, str]] = []
        self.packing: dict[Token, int] = {}  # the limit of `#pragma pack` at each `}`
        self.bodies: list[HeldBody] = []
        self.stray_pragmas: list[Pragma] = []  # met where no declaration or statement can stand
        self.defined: dict[ClassSpec | EnumSpec, Scope] = {}
        self._max_errors = max_errors
        self._parse_body = parse_body

    def error(self, where: Location, message: str, help: str | None = None) -> None:
        self.add_error(SourceError(where, message, help))

    def warn(self, flag: str, where: Location, message: str) -> None:
        self.warnings.append((flag, where, message))

    def discard(self, written: list[Attribute]) -> None:
        """For attributes that stand where the tree keeps none."""
        if written:
            from cxx2cl.syntax import attributes

            attributes.discard(self, written)

    def add_error(self, error: SourceError) -> None:
        if 0 < self._max_errors <= len(self.errors):
            message = f"stopped after {len(self.errors)} errors"
            raise FatalError(None, message, "raise the limit with --max-errors")
        self.errors.append((self.scopes.position, error))

    def hold(self, start: int, end: int, params: list[Param]) -> HeldBody:
        held = HeldBody(start, end, self.scopes.current, params, self._parse_body)
        self.bodies.append(held)
        return held

    def declare_parameters(self, params: list[Param]) -> None:
        scopes = self.scopes
        for param in params:
            if name := param.declarator.name:
                scopes.declare(scopes.current, name.parts[-1].text, VARIABLE)

    def named_type(self, specifiers: Specifiers) -> Symbol:
        """What another name for this type would stand for."""
        named = specifiers.type
        vector = any(a.name.endswith("ext_vector_type") for a in specifiers.attributes)
        if isinstance(named, ClassSpec | EnumSpec):
            if named in self.defined or named.name is None:
                return Symbol(TYPE, self.defined.get(named))
            return Symbol(TYPE, self.scopes.resolve_class(named.name).scope)
        if isinstance(named, Name):
            symbol = self.scopes.resolve(named)
            return Symbol(TYPE, symbol.scope, vector or symbol.vector)
        return Symbol(TYPE, None, vector)
