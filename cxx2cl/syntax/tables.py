"""The LALR tables: built by lark, stored as plain data, decoded a row at a time.

Building takes seconds and loading milliseconds. A wheel ships the tables beside its grammar:

    python -m cxx2cl.syntax.tables OUTPUT

A checkout builds them on first use and keeps them with its bytecode or in the user's cache.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import zlib
from functools import cache
from typing import Any, TypeAlias, cast

from lark.parsers.lalr_analysis import Reduce, Shift

STARTS = ("translation_unit", "function_body", "lone_expression", "lone_name", "attribute_group")
_FORMAT = b"2"  # changes whenever `generation` would give other tables for the same grammar
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# A state's actions: for each symbol, (Shift, state) or (Reduce, rule).
Row: TypeAlias = dict[str, tuple[object, Any]]


class Rule:
    """One alternative of a rule, in the shape that lark's parser reads."""

    __slots__ = ("builder", "expansion", "holes", "name", "origin")

    def __init__(self, name: str, size: int, builder: str, holes: tuple[int, ...]) -> None:
        self.name = sys.intern(name)
        self.origin = self
        self.expansion = (None,) * size
        self.builder = builder  # empty when the first child is handed on
        self.holes = holes  # where an absent `[optional]` child stands


class _PackedRow:
    """Stands in the list of rows until it is first read. A short input needs few of them."""

    __slots__ = ("_state", "_tables")

    def __init__(self, tables: Tables, state: int) -> None:
        self._tables = tables
        self._state = state

    def __getitem__(self, symbol: str) -> tuple[object, Any]:
        return self._tables.unpack(self._state)[symbol]

    def __contains__(self, symbol: str) -> bool:
        return symbol in self._tables.unpack(self._state)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tables.unpack(self._state), name)


class Tables:
    """A terminal with one spelling goes by that spelling; the others by their grammar name."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._packed: list[str] = data["rows"]
        self._symbols: list[str] = [sys.intern(symbol) for symbol in data["symbols"]]
        self.rules = [Rule(*fields) for fields in data["rules"]]
        self._actions: list[tuple[object, Any]] = [(Shift, n) for n in range(len(self._packed))]
        self._actions += [(Reduce, rule) for rule in self.rules]
        # A plain list, because lark indexes it at every step.
        self.states = cast(list[Row], [_PackedRow(self, n) for n in range(len(self._packed))])
        self.start_states: dict[str, int] = data["starts"]
        self.end_states: dict[str, int] = data["ends"]
        self.terminals = {text: sys.intern(name) for text, name in data["terminals"].items()}

    def unpack(self, state: int) -> Row:
        if type(self.states[state]) is not dict:
            symbols, actions, codes = self._symbols, self._actions, map(ord, self._packed[state])
            self.states[state] = {symbols[symbol]: actions[next(codes)] for symbol in codes}
        return self.states[state]


def grammar_path() -> str:
    installed = os.path.join(_PACKAGE, "grammar", "cxx2cl.lark")
    if os.path.exists(installed):
        return installed
    return os.path.join(os.path.dirname(_PACKAGE), "grammar", "cxx2cl.lark")


@cache
def load() -> Tables:
    return Tables(read_or_build(grammar_path(), _cache_folders()))


def read_or_build(path: str, folders: list[str]) -> dict[str, Any]:
    with open(path, "rb") as file:
        grammar = file.read()
    name = f"tables-{_digest(grammar).hex()}"
    cached = [os.path.join(folder, name) for folder in folders]
    for candidate in [os.path.splitext(path)[0] + ".tables", *cached]:
        if data := _read(candidate, grammar):
            return data
    data = _build(grammar)
    for candidate in cached:
        with contextlib.suppress(OSError):
            _write(candidate, grammar, data)
            break
    return data


def write_tables(output: str) -> None:
    """Store the tables for a wheel, in which they belong at cxx2cl/grammar/cxx2cl.tables."""
    with open(grammar_path(), "rb") as file:
        grammar = file.read()
    _write(output, grammar, _build(grammar))


def _build(grammar: bytes) -> dict[str, Any]:
    from cxx2cl.syntax import generation

    return generation.build(grammar.decode())


def _cache_folders() -> list[str]:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folders = [os.path.join(_PACKAGE, "syntax", "__pycache__"), os.path.join(home, "cxx2cl")]
    return [folder for folder in folders if os.path.isabs(folder)]


def _digest(content: bytes) -> bytes:
    """Against accidents only. hashlib takes longer to import than the tables take to load."""
    return b"".join([f(_FORMAT + content).to_bytes(4) for f in (zlib.crc32, zlib.adler32)])


def _read(path: str, grammar: bytes) -> dict[str, Any] | None:
    """The stored tables, unless they are missing, damaged or made from another grammar."""
    try:
        with open(path, "rb") as file:
            digest, payload = file.read(8), file.read()
    except OSError:
        return None
    return marshal.loads(payload) if digest == _digest(grammar + payload) else None


def _write(path: str, grammar: bytes, data: dict[str, Any]) -> None:
    payload = marshal.dumps(data, 2)  # this version gives the same bytes on every run
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    temporary = f"{path}.{os.urandom(8).hex()}"
    try:
        with open(temporary, "xb") as file:
            file.write(_digest(grammar + payload) + payload)
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m cxx2cl.syntax.tables OUTPUT")
    write_tables(sys.argv[1])
