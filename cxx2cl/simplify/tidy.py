"""The local rewrites, repeated on one function until none applies."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify import branches, choices, scalars, temporaries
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
    temporaries.take_over,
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
    temporaries.take_over,
)


def may_change(variable: ir.Variable) -> bool:
    return variable.temporary or variable.reference or _is_plumbing(variable.type)


def tidy(editor: Editor) -> None:
    start, before = editor.changes, -1
    while editor.changes != before:
        before = editor.changes
        editor.refresh()
        for variable in list(editor.declares):
            s = editor.declares.get(variable)
            if s is not None:
                any(rewrite(editor, s) for rewrite in _rewrites(s))
    if editor.changes != start:
        for loop in [node for node in editor.parents if type(node) is ir.Loop]:
            branches.restore_loop(editor, loop)


def _rewrites(s: ir.Declare) -> tuple[Rewrite, ...]:
    variable = s.variable
    if variable.volatile or variable.space != "private" or type(variable.type) is it.Opaque:
        return ()
    if variable.temporary:
        return _FOR_TEMPORARIES
    if variable.reference:
        return _FOR_REFERENCES
    return _FOR_PLUMBING if _is_plumbing(variable.type) else (temporaries.take_over,)


def _is_plumbing(t: it.Type) -> bool:
    return type(t) is it.Struct and (t.plumbing or it.is_empty(t))
