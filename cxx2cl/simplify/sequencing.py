"""What runs before what, and so what may move.

The IR is structured, so all that can run between two points lies between them in the text, or in a
loop around the second. A label breaks that, and so has every effect.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node
from cxx2cl.simplify.editor import Editor

_SHORT_CIRCUITS: Final = ("&&", "||")


def effects_beside(editor: Editor, e: ir.Expr, earlier_only: bool = False) -> int:
    """Of all in the same full expression that C may evaluate before `e`, or at the same time.

    With `earlier_only`, an operand further right does not count.
    """
    found = 0
    for child, parent in editor.ancestry(e):
        if not isinstance(parent, ir.Expr):
            break
        if type(parent) is ir.Conditional and type(parent.condition.type) is not it.Vector:
            found |= 0 if child is parent.condition else editor.effects.of(parent.condition)
            continue
        sequenced = type(parent) is ir.Binary and (parent.op == "," or _short_circuits(parent))
        for other in walk.children(parent):
            if other is child and (sequenced or earlier_only):
                break
            if other is not child:
                found |= _effect_as_operand(editor, other, parent)
    return found


def _effect_as_operand(editor: Editor, operand: Any, parent: ir.Expr) -> int:
    stored = type(parent) is ir.Assign and parent.op == "=" and operand is parent.target
    found_only = stored or places.outer(parent) is operand
    return editor.effects.of_finding(operand) if found_only else editor.effects.of(operand)


def stored_around(editor: Editor, e: ir.Expr) -> int:
    """The storage that assignments around `e` change. C forbids `e` to change it as well."""
    found = 0
    for _, parent in editor.ancestry(e):
        if type(parent) in (ir.Assign, ir.Step):
            found |= editor.effects.storage(parent.target)
        elif not isinstance(parent, ir.Expr):
            break
    return found


def effects_before(editor: Editor, use: ir.Expr, start: ir.Stmt | None) -> int:
    """Of all that may run after `start`, or after the function's entry, and before `use`."""
    found = effects_beside(editor, use)
    home = editor.body if start is None else editor.parents[start]
    for child, holder in editor.ancestry(use):
        if type(holder) is ir.Loop and child not in holder.init:
            repeated = [part for part in (holder.condition, holder.step, holder.body) if part]
            found |= editor.effects.of_all([*holder.init, *repeated])
        elif type(holder) in (ir.Block, ir.Loop):
            found |= editor.effects.of_all(_earlier(editor, child, start))
        elif type(holder) in (ir.If, ir.Switch) and type(child) is ir.Block:
            found |= editor.effects.of(walk.children(holder)[0])
        if holder is home:
            break
    return found


def _earlier(editor: Editor, s: Any, start: ir.Stmt | None) -> list[ir.Stmt]:
    """The statements before `s` in its sequence, from after `start` if that is one of them."""
    statements = editor.sequence_of(s)
    beside = start is not None and editor.parents[start] is editor.parents[s]
    first = statements.index(start) + 1 if start is not None and beside else 0
    return statements[first : statements.index(s, first)]


def survives(editor: Editor, effect: int, start: ir.Stmt | None, uses: Sequence[ir.Expr]) -> bool:
    """Whether what has `effect` does the same at each of `uses` as it does at `start`."""
    return not effect or not any(
        effects.conflict(effect, effects_before(editor, use, start)) for use in uses
    )


def runs_once(editor: Editor, e: ir.Expr) -> bool:
    """Whether `e` is evaluated exactly once each time that its statement is."""
    for child, parent in editor.ancestry(e):
        if not isinstance(parent, ir.Expr):
            return type(parent) not in (ir.Loop, ir.Case, ir.Asm)
        if type(parent) is ir.Conditional and child is not parent.condition:
            return False
        if type(parent) is ir.Binary and _short_circuits(parent) and child is parent.right:
            return False
    return False


def surely_follows(editor: Editor, use: ir.Expr, start: ir.Stmt | None) -> bool:
    """Whether `use` is evaluated exactly once after `start`, or after the function's entry."""
    if not runs_once(editor, use):
        return False
    home = editor.body if start is None else editor.parents[start]
    for s, holder in editor.ancestry(editor.statement_of(use)):
        if type(holder) is not ir.Block and not (type(holder) is ir.Loop and s is not holder.body):
            return False
        if any(map(walk.may_jump, _earlier(editor, s, start))):
            return False
        if holder is home:
            return True
    return False


def enters_loop(editor: Editor, use: ir.Expr, start: ir.Stmt) -> bool:
    """Whether `use` may be evaluated many times for one `start`."""
    for child, parent in editor.ancestry(use):
        if type(parent) is ir.Loop and child not in parent.init:
            return True
        if parent is editor.parents[start]:
            break
    return False


def _short_circuits(e: ir.Binary) -> bool:
    return e.op in _SHORT_CIRCUITS and e.type is it.BOOL


def must_stay_apart(editor: Editor, old: ir.Expr, new: ir.Expr) -> bool:
    """Whether `new` would behave differently in the place of `old`, though its turn is the same."""
    while old in _passed_on(holder := editor.parents[old]):
        old = holder
    if type(holder) is ir.Assign and holder.op == "=" and type(new.type) is it.Struct:
        return any(_may_overlap(editor, holder.target, e) for e in _origins(new))
    # A driver fuses a product and a sum, and so rounds differently, only within one expression.
    adds = type(holder) in (ir.Binary, ir.Assign) and holder.op in ("+", "-", "+=", "-=")
    return adds and any(map(make.is_floating_product, _origins(new)))


def multiplies(root: Node) -> bool:
    """Whether a pragma about contraction can matter to `root`."""
    return any(map(make.is_floating_product, walk.walk(root)))


def _may_overlap(editor: Editor, target: ir.Expr, source: ir.Expr) -> bool:
    """C cannot assign between objects that overlap in part, as two members of a union may."""
    shared = editor.effects.storage(target) & editor.effects.storage(source)
    return bool(shared) and (_may_be_in_union(target) or _may_be_in_union(source))


def _may_be_in_union(place: ir.Expr) -> bool:
    while (around := places.outer(place)) is not None:
        if type(around.type) is it.Struct and around.type.union:
            return True
        place = around
    return type(place) is ir.Deref


def _origins(e: ir.Expr) -> list[ir.Expr]:
    return [origin for inner in _passed_on(e) for origin in _origins(inner)] or [e]


def _passed_on(node: Node) -> list[ir.Expr]:
    """The operands that a driver may see through `node`. A condition may turn out constant."""
    if type(node) is ir.Unary or (type(node) is ir.Cast and node.type is node.operand.type):
        return [node.operand]
    if type(node) is ir.Conditional:
        return [node.then, node.otherwise]
    return [node.right] if type(node) is ir.Binary and node.op == "," else []
