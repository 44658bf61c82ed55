"""The pragmas that reach the output."""

from __future__ import annotations

from cxx2cl.dialect import driver_flags
from cxx2cl.dialect.pragmas import AS_WRITTEN, CONTRACT_OFF, CONTRACT_ON
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree


def declare(scope: Scope, node: nodes.Pragma) -> list[tree.Stmt]:
    unit, text = scope.unit, node.text
    if text in (CONTRACT_ON, CONTRACT_OFF) and scope.body is not None:
        scope.unfused = text == CONTRACT_OFF
        return [tree.Pragma(node.loc, text)]
    if text == AS_WRITTEN:
        _refuse_relaxed_maths(scope, node)
    if text == AS_WRITTEN or text.startswith("OPENCL"):
        unit.program.pragmas.append(text)
    elif not text.startswith("pack"):  # which the parser has obeyed
        unit.warn("ignored-pragmas", node.loc, "this pragma is ignored, because no loop follows it")
    return []


def _refuse_relaxed_maths(scope: Scope, node: nodes.Pragma) -> None:
    """No pragma takes these options back on every driver."""
    for option in scope.unit.options.driver_options:
        if option in driver_flags.RELAXING:
            raise SourceError(
                node.loc,
                f"float_control(precise, on), reassociate(off) and reciprocal(off) "
                f"are not supported with {option}",
                f"build this code without {option}",
            )
