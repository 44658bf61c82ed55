"""The warnings that wait for `-Wall`, `-Wextra` or their own name."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from cxx2cl.lint import operations, spelling, uninitialized, unused
from cxx2cl.syntax import nodes
from cxx2cl.typed.entities import Function

if TYPE_CHECKING:
    from cxx2cl.sema.unit import Unit


def check(unit: Unit, function: Function, syntax: nodes.Body) -> None:
    warn = functools.partial(unit.lint, on_request=True)
    spelling.check(warn, function, syntax)
    unused.check_locals(warn, function, syntax)
    operations.check(warn, function)
    uninitialized.check(warn, function)
