"""A loop that the compiler made to advance pointers counts instead.

    float *it = xs, *end = xs + n;              for (int i = 0; i < n; ++i) {
    for (; it != end; ++it) {                       sum += xs[i];
        sum += *it;                             }
    }

The counter has the type of `n`. A GPU is slow to count in 64 bits, and a vectoriser wants an index.
"""

from __future__ import annotations

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.numbers import known_number
from cxx2cl.simplify import distances, folding, sequencing
from cxx2cl.simplify.editor import READ, Editor


def count(editor: Editor, s: ir.Declare) -> bool:
    """`s` declares the pointer that a loop's condition tests."""
    loop = _loop_of(editor, s.variable)
    test = loop and loop.condition
    if loop is None or type(test) is not ir.Binary or test.op != "!=" or s.init is None:
        return False
    if type(test.left) is not ir.Var or test.left.variable is not s.variable:
        return False
    assert loop.step is not None
    steps = _operands(loop.step)
    pointers = {e: p for e in steps if (p := _advanced(e)) and _loop_of(editor, p) is loop}
    inside = {p: editor.uses(p) for p in pointers.values()}
    length = _length(editor, s, test.right, loop)
    if length is None and (known := distances.between(editor, s, test.right)):
        length = make.number(test.loc, known)
    if length is None:
        return False
    loc, t = loop.loc, length.type
    i = ir.Variable("i", t, loc, temporary=True)
    step: ir.Expr = ir.Step(loc, t, "++", make.var(loc, i), postfix=False)
    for other in steps:
        step = step if other in pointers else ir.Binary(loc, other.type, ",", step, other)
    editor.replace(test, make.binary("<", make.var(loc, i), length))
    editor.replace(loop.step, step)
    for uses in inside.values():
        for use in filter(editor.parents.__contains__, uses):
            moved = make.binary("+", walk.copy(use), make.var(use.loc, i))
            folding.substitute(editor, use, moved)
    editor.add_to_start(loop, ir.Declare(loc, i, make.number(loc, 0, t)))
    editor.refresh()
    return True


def _loop_of(editor: Editor, pointer: ir.Variable) -> ir.Loop | None:
    """The loop that holds all uses of a temporary pointer, and adds one to it in each step."""
    s = editor.declares.get(pointer)
    if s is None or s.init is None or type(pointer.type) is not it.Pointer or not pointer.temporary:
        return None
    uses = editor.uses(pointer)
    changes = [editor.parents[use] for use in uses if editor.access(use) != READ]
    if len(changes) != 1 or _advanced(changes[0]) is None or pointer.volatile:
        return None
    loop = editor.statement_of(changes[0])
    if type(loop) is not ir.Loop or loop.step is None or changes[0] not in _operands(loop.step):
        return None
    if editor.parents[s] not in (loop, editor.parents[loop]) or editor.has_labels:
        return None
    if walk.has_entry(loop.body) and not _holds_its_cases(editor, loop):
        return None
    for use in uses:
        part = editor.child_towards(loop, use)
        if part not in (loop.condition, loop.body) and editor.parents[use] is not changes[0]:
            return None
    return loop


def _holds_its_cases(editor: Editor, loop: ir.Loop) -> bool:
    return not any(type(parent) is ir.Switch for _, parent in editor.ancestry(loop))


def _operands(e: ir.Expr) -> list[ir.Expr]:
    """Of commas, whose values are dropped."""
    if type(e) is ir.Cast and e.type is it.VOID:
        return _operands(e.operand)
    return _operands(e.left) + _operands(e.right) if type(e) is ir.Binary and e.op == "," else [e]


def _advanced(e: walk.Node) -> ir.Variable | None:
    stepped = e.target if type(e) is ir.Step and e.op == "++" else None
    return stepped.variable if type(stepped) is ir.Var else None


def _length(editor: Editor, start: ir.Declare, end: ir.Expr, loop: ir.Loop) -> ir.Expr | None:
    """How far `end` lies from the pointer's first value. This may declare a variable for it."""
    assert start.init is not None
    declared = editor.declares.get(end.variable) if type(end) is ir.Var else None
    if effects.conflict(editor.effects.of(end), editor.effects.of(loop)):
        return None
    value = declared.init if declared and editor.accesses(declared.variable) == {READ} else end
    if value is None or effects.writes(editor.effects.of(value) | editor.effects.of(start.init)):
        return None
    last = _opened(value)
    if type(last) is not ir.Binary or last.op != "+":
        return None
    if not folding.is_same(last.left, _opened(start.init)):
        return None
    effect = editor.effects.of(start.init)
    if effect and not (
        _follows(editor, value, start) and sequencing.survives(editor, effect, start, [value])
    ):
        return None
    length = _narrowest(walk.copy(last.right))
    if type(value) is not ir.Binary:  # an accessor of the user's, which is still called
        if declared is None or not _follows(editor, value, start):
            return None
        gap = ir.Binary(end.loc, it.LONG, "-", walk.copy(end), make.var(end.loc, start.variable))
        return _declared(editor, make.convert(gap, length.type), declared)
    return length if value is end or declared is None else _declared(editor, length, declared)


def _follows(editor: Editor, e: ir.Expr, s: ir.Declare) -> bool:
    holder, statements = editor.parents[s], editor.sequence_of(s)
    top = editor.child_towards(holder, e)
    return top is not None and top not in statements[: statements.index(s) + 1]


def _declared(editor: Editor, length: ir.Expr, after: ir.Declare) -> ir.Expr:
    variable = ir.Variable("item_count", length.type, after.loc, temporary=True)
    editor.splice(after, [after, ir.Declare(after.loc, variable, length)])
    return make.var(length.loc, variable)


def _opened(e: ir.Expr) -> ir.Expr:
    """What a call gives, if its function only returns something."""
    while type(e) is ir.Call and (result := walk.only_result(e.function)):
        e = walk.with_arguments(result, e)
    return e


def _narrowest(length: ir.Expr) -> ir.Expr:
    """`length` before it was widened. It is not negative, or the loop would never have ended."""
    while type(length) is ir.Cast and _is_word(length.operand.type, it.size_of(length.type)):
        if length.type is it.UINT and length.operand.type is it.INT:
            break  # a negative int gives a true length here
        length = length.operand
    known = known_number(length)
    if known is not None:
        return make.number(length.loc, known)
    return length if _is_word(length.type, 8) else make.convert(length, it.LONG)


def _is_word(t: it.Type, largest: int) -> bool:
    return type(t) is it.Scalar and t.kind in ("signed", "unsigned") and 4 <= t.size <= largest
