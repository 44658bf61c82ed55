"""Warns where a conditional could go the other way on the user's device.

Without a real device's macros, a default device is assumed. Where that has more than the real one,
the driver refuses the output. Where it has less, nothing else would tell.
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.opencl.macros import is_device_macro, twins
from cxx2cl.options import Options
from cxx2cl.preprocess.macros import MacroTable
from cxx2cl.preprocess.tokens import NAME, NUMBER, Token, made_at
from cxx2cl.source.diagnostics import Note, Reporter, SourceError

_VERSION = "__OPENCL_VERSION__"
_NEWEST = "300"


class DeviceTests:
    def __init__(self, macros: MacroTable, options: Options, reporter: Reporter) -> None:
        self.settled: set[str] = set()  # named by #define, #undef, -D or -U, or warned about
        self._macros = macros
        self._assuming = options.device_macros is None
        self._reporter = reporter

    def check_name(self, name: Token) -> None:
        """For `#ifdef` and `#ifndef`."""
        if name.text not in self._macros and self._open(name.text):
            self._warn(name.text, name)

    def check_condition(self, tokens: list[Token], holds: Callable[[list[Token]], bool]) -> None:
        """For an expanded condition: try it with one macro changed, and then with all."""
        doubts = {token: name for token in tokens if (name := self._doubt(token))}
        names = list(dict.fromkeys(doubts.values()))
        for changed in [[name] for name in names] + [names] * (len(names) > 1):
            other = [
                made_at(t, NUMBER, _NEWEST if doubts[t] == _VERSION else "1")
                if doubts.get(t) in changed
                else t
                for t in tokens
            ]
            try:
                differs = holds(other) != holds(tokens)
            except SourceError:
                differs = True
            if differs:
                return self._warn(changed[0], next(t for t in doubts if doubts[t] == changed[0]))

    def _doubt(self, token: Token) -> str | None:
        """The device's macro whose absence, or low version, `token` stands for."""
        if token.kind == NAME:
            name = token.text
        elif token.kind == NUMBER and token.expansion is not None:
            name = token.expansion.macro
        else:
            return None
        low = name not in self._macros or (name == _VERSION and token.text != "1")
        return name if low and self._open(name) else None

    def _open(self, name: str) -> bool:
        return self._assuming and is_device_macro(name) and self.settled.isdisjoint(twins(name))

    def _warn(self, name: str, token: Token) -> None:
        self.settled.add(name)
        guess = f"does not define '{name}'" if name != _VERSION else f"has {name} 120"
        help = Note("help", "choose with -D or -U, or ask a device with --macros-from DEVICE")
        self._reporter.warn("device-macro", token.site, f"assuming that the device {guess}", help)
