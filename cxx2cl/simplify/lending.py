"""Whether a call would do the same with a copy of an object that it is lent.

    total += grid.at(i);        `+=` writes `total` between its reads of the other operand

That is harmless, since no pointer to `total` outlives a call, and so `at` cannot return one.
"""

from __future__ import annotations

from cxx2cl.ir import effects, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify.editor import ADDRESS, Editor


def receiver(editor: Editor, e: ir.Expr) -> ir.Variable | None:
    """The parameter that `e` is the argument for."""
    call = editor.parents[e]
    pairs = zip(call.args, call.function.params, strict=False) if type(call) is ir.Call else ()
    return next((param for arg, param in pairs if arg is e), None)


def is_lent_to_read(editor: Editor, pointer: ir.Expr) -> bool:
    """Whether `pointer` goes to a call that only reads its object, and before that may change."""
    param = receiver(editor, pointer)
    reader = editor.callees.readers.get(param) if param else None
    if reader is None or reader.first:
        return reader is not None
    call = editor.parents[pointer]
    written = effects.writes(editor.callees.summaries.of(call.function))
    targets = [arg for n, arg in enumerate(call.args) if written & effects.variable_bit(n)]
    return not written & effects.MEMORY and all(_is_apart(editor, e, pointer) for e in targets)


def _is_apart(editor: Editor, target: ir.Expr, pointer: ir.Expr) -> bool:
    """Whether `target` points into a variable that `pointer` cannot lead to."""
    root = places.root(target.object) if type(target) is ir.AddressOf else None
    if type(root) is not ir.Var or root.variable.space != "private":
        return False
    uses = editor.uses(root.variable)
    return set(walk.walk(pointer)).isdisjoint(uses) and not any(_escapes(editor, e) for e in uses)


def is_kept(editor: Editor, pointer: ir.Expr) -> bool:
    """Whether `pointer` may be stored. One that is returned is for the caller to follow."""
    holder = editor.parents[pointer]
    if receiver(editor, pointer) in editor.callees.borrowers:
        return type(holder.type) is it.Pointer and is_kept(editor, holder)
    if type(holder) is ir.Deref:
        return _escapes(editor, holder)
    return type(holder) not in (ir.Return, ir.Evaluate)


def _escapes(editor: Editor, place: ir.Expr) -> bool:
    if editor.access(place) != ADDRESS:
        return False
    address = editor.parents[editor.whole_place(place)]
    return type(address) is not ir.AddressOf or is_kept(editor, address)
