"""The local rewrites, repeated on one function until none applies."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify import branches, choices, counted_loops, scalars, temporaries
from cxx2cl.simplify.editor import Editor

Rewrite = Callable[[Editor, ir.Declare], bool]

_FOR_TEMPORARIES: Final[tuple[Rewrite, ...]] = (
    temporaries.remove_unread,
    temporaries.forward,
    choices.to_value,
    choices.to_selector,
    branches.to_conditional,
    branches.lift_binding,
    branches.to_logical,
    temporaries.declare_at_first_store,
    scalars.split,
    scalars.gather,
    temporaries.to_compound,
)
# The user's own variables keep their names and their places.
_FOR_REFERENCES: Final[tuple[Rewrite, ...]] = (
    scalars.own_binding,
    choices.to_value,
    choices.to_selector,
)
_FOR_PLUMBING: Final[tuple[Rewrite, ...]] = (
    temporaries.remove_unread,
    temporaries.declare_at_first_store,
    scalars.split,
    scalars.gather,
)


def tidy(editor: Editor) -> None:
    start = editor.changes
    editor.refresh()
    while _sweep(editor, _rewrites) or _sweep(editor, _last_rewrites):
        editor.refresh()
    if editor.changes != start:
        for loop in editor.each(ir.Loop):
            branches.restore_loop(editor, loop)


def _sweep(editor: Editor, choose: Callable[[ir.Variable], tuple[Rewrite, ...]]) -> bool:
    """Give each variable the first rewrite that applies. Returns whether any did."""
    before = editor.changes
    for variable in list(editor.declares):
        s = editor.declares.get(variable)
        ordinary = variable.space == "private" and type(variable.type) is not it.Opaque
        if s is not None and ordinary and not variable.volatile:
            any(rewrite(editor, s) for rewrite in choose(variable))
    return editor.changes != before


def _rewrites(variable: ir.Variable) -> tuple[Rewrite, ...]:
    if variable.temporary:
        return _FOR_TEMPORARIES
    if variable.reference:
        return _FOR_REFERENCES
    return _FOR_PLUMBING if variable.plumbing else ()


def _last_rewrites(variable: ir.Variable) -> tuple[Rewrite, ...]:
    """These give better code once the others have nothing left to do."""
    return (
        (counted_loops.count, temporaries.take_over)
        if variable.temporary
        else (temporaries.take_over,)
    )
