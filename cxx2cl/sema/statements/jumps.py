"""Jumps that pass declarations: [stmt.dcl]."""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.sema.state import Body, Live, Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Variable


def variables_in(live: Live | None) -> Iterator[Variable]:
    return (x.variable for x in _chain(live, None) if isinstance(x.variable, Variable))


def _chain(live: Live | None, until: Live | None) -> Iterator[Live]:
    while live is not None and live is not until:
        yield live
        live = live.older


def check_jump(scope: Scope, loc: Location, origin: Live | None, target: Live | None) -> None:
    if origin is target:
        return
    alive = set(_chain(origin, None))
    entered = [x.variable for x in _chain(target, origin) if x not in alive]
    for variable in sorted(entered, key=lambda x: not isinstance(x, str)):
        if isinstance(variable, str):
            raise SourceError(loc, f"this jumps into {variable}", "jump to before it")
        message = f"this jump skips the initialisation of '{variable.name}'"
        cls = ty.class_of(ty.innermost(variable.type))
        # C lets a plain variable be skipped; an object would be destroyed without being made.
        if isinstance(variable.type, ty.Reference) or (cls and not cls.state.plain):
            error = SourceError(loc, message, "put the declaration in its own braces")
            raise error.note(variable.loc, "it is declared here")
        scope.unit.tolerate("jump-misses-init", loc, message)


def check_gotos(scope: Scope, body: Body) -> None:
    for goto, live in body.gotos:
        if goto.name not in body.labels:
            raise SourceError(goto.loc, f"this function has no label '{goto.name}'")
        check_jump(scope, goto.loc, live, body.labels[goto.name][1])
