"""A reference to a scalar or a vector that is only read is passed by value.

    float twice(const float *x) { return *x + *x; }     float twice(float x) { return x + x; }
    float tmp = 1.5f;  twice(&tmp);                     twice(1.5f);

Nothing may be written between the call and the reads, as it might be the object itself. Structs
stay behind their pointers: they may be large, and drivers have faults in passing them.
"""

from __future__ import annotations

from collections import Counter

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import call_sites, has_free_signature
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import Effects, Summaries
from cxx2cl.ir.index import Index
from cxx2cl.simplify import choices, folding, temporaries, tidy
from cxx2cl.simplify.editor import Callees, Editor
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    index, callees = context.index, Callees()
    free = {f for f in has_free_signature(module) if any(_may_suit(f, p) for p in f.params)}
    if not free:
        return
    callers = _Callers(module, index)
    changed: dict[ir.Function, list[int]] = {}  # with the positions that take values now
    for function in module.functions:  # callees come first
        calls = [call for call in index.of(function, ir.Call) if call.function in changed]
        if not calls and function not in free:
            continue
        editor = Editor(function, callees)
        _pass_values(editor, calls, changed)
        if editor.changes:
            tidy.tidy(editor)
        if function in free:
            every = range(len(function.params))
            if positions := [n for n in every if _suits(editor, n, callers)]:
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


def _suits(editor: Editor, position: int, callers: _Callers) -> bool:
    function = editor.function
    param = function.params[position]
    reads = choices.reads_of(editor, param) if _may_suit(function, param) else None
    if reads is None or not choices.are_first(editor, reads):
        return False
    return callers.can_read(function, position, needed=choices.is_surely_read(editor, reads, None))


class _Callers:
    """The module as the pass found it. A function's callers change only after it does."""

    def __init__(self, module: ir.Module, index: Index) -> None:
        self._summaries = Summaries()  # only their writes count, which this pass does not change
        self._sites = call_sites(module, index)
        self._declares = {s.variable: s for _, s in index.everywhere(module, ir.Declare)}
        self._uses = Counter(use.variable for _, use in index.everywhere(module, ir.Var))

    def can_read(self, function: ir.Function, position: int, needed: bool) -> bool:
        """Whether each call may read the object. With `needed`, the callee surely does."""
        for call in self._sites[function]:
            argument = call.args[position]
            if type(argument) is ir.Null:
                return False
            if not needed and not choices.is_safe_to_read(argument, self._declares):
                return False
            # The value is now read beside the other arguments, and not after them.
            if any(self._writes(other) for other in call.args if other is not argument):
                return False
        return True

    def _writes(self, e: ir.Expr) -> bool:
        """Whether `e` writes anything but temporaries of its own."""
        inside = Counter(node.variable for node in walk.walk(e) if type(node) is ir.Var)
        own = {v for v, count in inside.items() if v.temporary and count == self._uses[v]}
        anywhere = Effects(lambda v: 0 if v in own else effects.MEMORY, self._summaries.of)
        return bool(effects.writes(anywhere.of(e)))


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
