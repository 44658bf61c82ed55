"""A reference to a scalar or a vector that is only read is passed by value.

    float twice(const float *x) { return *x + *x; }     float twice(float x) { return x + x; }
    float tmp = 1.5f;  twice(&tmp);                     twice(1.5f);

Nothing may be written between the call and the reads, as it might be the object itself. Structs
stay behind their pointers: they may be large, and drivers have faults in passing them.
"""

from __future__ import annotations

from cxx2cl.ir import effects, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import call_sites, has_free_signature
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import Effects, Summaries
from cxx2cl.simplify import choices, folding, temporaries, tidy
from cxx2cl.simplify.editor import Callees, Editor
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    index, callees = context.index, Callees()
    free = {f for f in has_free_signature(module) if any(_may_suit(f, p) for p in f.params)}
    sites = call_sites(module, index) if free else {}
    declares = {s.variable: s for _, s in index.everywhere(module, ir.Declare)} if free else {}
    changed: dict[ir.Function, list[int]] = {}  # with the positions that take values now
    for function in module.functions if free else ():  # callees come first
        calls = [call for call in index.of(function, ir.Call) if call.function in changed]
        if not calls and function not in free:
            continue
        editor = Editor(function, callees)
        _pass_values(editor, calls, changed)
        if editor.changes:
            tidy.tidy(editor)
        if function in free:
            every = range(len(function.params))
            if positions := [n for n in every if _suits(editor, n, sites[function], declares)]:
                changed[function] = positions
                _take_values(editor, positions)
        if editor.changes:
            index.forget(function)


def _may_suit(function: ir.Function, param: ir.Variable) -> bool:
    t = param.type
    if not param.reference or type(t) is not it.Pointer or t.space is not None:
        return False
    promised = t.const or function.plumbing
    return promised and type(t.target) is not it.Struct and choices.can_be_copied(t)


def _suits(
    editor: Editor, position: int, calls: list[ir.Call], declares: dict[ir.Variable, ir.Declare]
) -> bool:
    param = editor.function.params[position]
    reads = choices.reads_of(editor, param) if _may_suit(editor.function, param) else None
    if reads is None or not choices.are_first(editor, reads):
        return False
    needed = choices.is_surely_read(editor, reads, None)
    anywhere = Effects(lambda _: effects.MEMORY, Summaries().of)
    for call in calls:
        argument = call.args[position]
        if type(argument) is ir.Null or not (needed or choices.is_safe_to_read(argument, declares)):
            return False
        # The value is now read beside the other arguments, and not after them.
        if any(effects.writes(anywhere.of(other)) for other in call.args if other is not argument):
            return False
    return True


def _take_values(editor: Editor, positions: list[int]) -> None:
    function = editor.function
    for position in positions:
        old = function.params[position]
        assert type(old.type) is it.Pointer
        new = replace(old, type=old.type.target, reference=False, restrict=False)
        function.params[position] = new
        temporaries.point_uses_at(editor, old, new)
    editor.callees.summaries.forget(function)
    tidy.tidy(editor)


def _pass_values(
    editor: Editor, calls: list[ir.Call], changed: dict[ir.Function, list[int]]
) -> None:
    reads = []
    for call in calls:  # all before any folding, which may copy a call
        for position in changed[call.function]:
            pointer = call.args[position]
            reads.append(ir.Deref(pointer.loc, make.pointer_type(pointer).target, pointer))
            editor.replace(pointer, reads[-1])
    for read in reversed(reads):
        if read in editor.parents:
            folding.refold(editor, read)
