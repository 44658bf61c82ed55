"""A temporary goes back into its expression, or away.

    float *a = &v;  float tmp = 2.0f * *a;  out[i] = tmp;           out[i] = 2.0f * v;
    int tmp;  tmp = f();                                            int tmp = f();
    float init = 0;  init += x;  float sum = init;                  float sum = 0;  sum += x;

Each function takes a variable's declaration, and returns whether it changed anything.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify import folding, sequencing
from cxx2cl.simplify.editor import ADDRESS, READ, WRITE, Editor

_LARGEST_MOVED: Final = 80  # a longer expression reads better in parts, and drivers limit nesting
_LARGEST_REPEATED: Final = 6
_FLOWS: Final = (ir.Declare, ir.Braces, ir.Return, ir.Call)


def is_cheap(e: ir.Expr) -> bool:
    """Whether `e` may be written several times. A value that is read from memory may not."""
    place = effects.addressed_place(e)
    if place is not None:
        parts = [node for finder in places.finders(place) for node in walk.walk(finder)]
        return not parts or (_size(e) <= _LARGEST_REPEATED and all(map(_is_light, parts)))
    if type(e) is ir.Cast or (type(e) is ir.Unary and type(e.operand) is ir.Literal):
        return is_cheap(e.operand)
    if type(e) is ir.Binary and type(e.type) is it.Pointer and type(e.right) is ir.Literal:
        return make.is_decay(e.left) and is_cheap(e.left)
    while type(e) is ir.Member:
        e = e.object
    if type(e) is ir.Var:
        return not effects.is_shared(e.variable)
    return type(e) in (ir.Literal, ir.Symbol)


def _size(e: ir.Expr) -> int:
    """The last steps to a base of the library's are free, since `flat_structs` removes them."""
    size, place = walk.size(e), effects.addressed_place(e)
    while type(place) is ir.Member and place.field.base and _is_plumbing(place.type):
        size, place = size - 1, place.object
    return size


def _is_plumbing(t: it.Type) -> bool:
    return type(t) is it.Struct and t.plumbing


def _is_light(node: walk.Node) -> bool:
    if type(node) is ir.Var:
        return not effects.is_shared(node.variable)
    return type(node) not in (ir.Call, ir.Builtin, ir.Conditional, ir.Deref, ir.Index)


def can_stand_for(editor: Editor, value: ir.Expr, use: ir.Var) -> bool:
    """Whether C allows `value` where the variable `use` is read."""
    holder = editor.parents[use]
    if type(value) in (ir.Braces, ir.String):
        return type(holder) in (ir.Declare, ir.Braces) and not _is_in_packed_braces(editor, use)
    if type(value) is ir.Null:
        return type(holder) in _FLOWS or (type(holder) is ir.Assign and holder.value is use)
    if type(places.root(value)) not in (ir.Var, ir.Deref, ir.Index):
        if type(value.type) is it.Struct and _is_in_packed_braces(editor, use):
            return False  # a driver would build the result in place, as if that were aligned
        place = editor.whole_place(use)
        while place is not use:  # only an object has an array that can be subscripted
            if type(place) is ir.Index:
                return False
            place = places.outer(place) or use
    return not sequencing.must_stay_apart(editor, use, value)


def _is_in_packed_braces(editor: Editor, e: ir.Expr) -> bool:
    types = [parent.type for _, parent in editor.ancestry(e) if type(parent) is ir.Braces]
    return any(map(it.has_packed_fields, types))


def forward(editor: Editor, s: ir.Declare) -> bool:
    """Write the value in the place of each use."""
    value, uses = s.init, editor.uses(s.variable)
    if value is None or editor.accesses(s.variable) != {READ}:
        return False
    effect = editor.effects.of(value)
    if effects.writes(effect):
        movable = len(uses) == 1 and _keeps_its_turn(editor, s, uses[0], effect)
    else:
        once = len(uses) == 1 and not sequencing.enters_loop(editor, uses[0], s)
        movable = once or is_cheap(value)
    if not movable or _size(value) > _LARGEST_MOVED:
        return False
    if any(editor.statement_of(use) is s or not can_stand_for(editor, value, use) for use in uses):
        return False
    if not sequencing.survives(editor, effect, s, uses) or _leaves_its_pragma(editor, s, uses):
        return False
    if type(value) is not ir.Null:
        value = folding.as_type(value, s.variable.type)
    replace_uses(editor, s.variable, lambda _: walk.copy(value))
    if editor.declares.get(s.variable) is s:
        editor.splice(s, [])
    return True


def replace_uses(editor: Editor, variable: ir.Variable, value: Callable[[ir.Var], ir.Expr]) -> None:
    """Folding around one use may drop or copy others, so this asks again until none is left."""
    while uses := editor.uses(variable):
        for use in uses:
            if use in editor.parents:
                folding.substitute(editor, use, value(use))


def point_uses_at(editor: Editor, reference: ir.Variable, value: ir.Variable) -> None:
    """What `reference` pointed to is now the variable `value`."""
    replace_uses(editor, reference, lambda use: make.address(make.var(use.loc, value)))


def _leaves_its_pragma(editor: Editor, s: ir.Declare, uses: list[ir.Var]) -> bool:
    if not editor.has_pragmas or not sequencing.multiplies(s):
        return False
    return any(editor.parents[editor.statement_of(use)] is not editor.parents[s] for use in uses)


def _keeps_its_turn(editor: Editor, s: ir.Declare, use: ir.Var, effect: int) -> bool:
    clashes = effects.writes_directly(effect) & sequencing.stored_around(editor, use)
    return not clashes and sequencing.surely_follows(editor, use, s)


def remove_unread(editor: Editor, s: ir.Declare) -> bool:
    """Remove a variable that nothing reads, and the statements that set it."""
    stores = []
    for use in editor.uses(s.variable):
        store = editor.parents[editor.whole_place(use)]
        stored = type(store) is ir.Assign and editor.access(use) == WRITE
        if not stored or type(editor.parents[store]) is not ir.Evaluate:
            return False
        if effects.writes(editor.effects.of_finding(store.target)):
            return False
        stores.append((editor.parents[store], store.value))
    for statement, value in (*stores, (s, s.init)):
        left = folding.side_effects(editor, value) if value else []
        editor.splice(statement, [ir.Evaluate(statement.loc, part) for part in left])
    return True


def declare_at_first_store(editor: Editor, s: ir.Declare) -> bool:
    uses = editor.uses(s.variable)
    if s.init is not None:
        return False
    for use in uses:
        store = editor.parents[use]
        if type(store) is ir.Assign and store.op == "=" and store.target is use:
            statement = editor.parents[store]
            if type(statement) is ir.Evaluate and _comes_first(editor, s, statement, use):
                editor.splice(s, [])
                editor.splice(statement, [ir.Declare(statement.loc, s.variable, store.value)])
                return True
    return False


def _comes_first(editor: Editor, s: ir.Declare, store: ir.Stmt, target: ir.Var) -> bool:
    """Whether every other use follows `store` in its scope, and cannot be reached around it."""
    holder, statements = editor.parents[store], editor.sequence_of(store)
    if holder is not editor.parents[s] and ADDRESS in editor.accesses(s.variable):
        return False  # a pointer to it may outlive the inner scope
    position = last = statements.index(store)
    for use in editor.uses(s.variable):
        top: Any = editor.child_towards(holder, use)
        if use is not target:
            if top not in statements or statements.index(top) <= position:
                return False
            last = max(last, statements.index(top))
    return not any(map(walk.has_entry, statements[position : last + 1]))


def take_over(editor: Editor, s: ir.Declare) -> bool:
    """A variable that starts as a copy of a finished temporary becomes that temporary."""
    heir, source = s.variable, s.init
    if type(source) is not ir.Var or not source.variable.temporary or heir.type is not source.type:
        return False
    old = source.variable
    first = editor.declares.get(old)
    if first is None or editor.parents[first] is not editor.parents[s]:
        return False
    if heir.align or heir.kept_align or heir.restrict or ADDRESS in editor.accesses(old):
        return False
    statements = editor.sequence_of(s)
    between = statements[statements.index(first) + 1 : statements.index(s)]
    uses = [use for use in editor.uses(old) if use is not source]
    if any(editor.child_towards(editor.parents[s], use) not in between for use in uses):
        return False
    if any(map(walk.has_entry, statements[statements.index(first) :])):
        return False
    written = first.init is None or WRITE in editor.accesses(old)
    heir.const = heir.const and not written
    heir.reference = heir.reference and not written
    editor.splice(s, [])
    editor.splice(first, [ir.Declare(first.loc, heir, first.init)])
    for use in uses:
        editor.replace(use, make.var(use.loc, heir))
    editor.refresh()
    return True


def to_compound(editor: Editor, s: ir.Declare) -> bool:
    """`total = total + x`, as an algorithm leaves it, becomes `total += x`."""
    before = editor.changes
    for use in editor.uses(s.variable):
        e = editor.parents.get(use)
        if type(e) is ir.Assign and e.op == "=" and e.target is use and type(e.value) is ir.Binary:
            value = e.value
            own = value.op in ("+", "-", "*") and folding.is_same(use, value.left)
            if own and value.type is use.type and not effects.writes(editor.effects.of(value)):
                editor.replace(e, ir.Assign(e.loc, e.type, f"{value.op}=", use, value.right))
    return editor.changes != before
