"""Statements that only a temporary made necessary become expressions again.

if (c) { tmp = a; } else { tmp = b; }       tmp = c ? a : b;
bool tmp = a;  if (tmp) { tmp = b; }        bool tmp = a && b;
for (;;) { if (!c) { break; } ... }         for (; c;) { ... }
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify.editor import WRITE, Editor
from cxx2cl.support.record import replace

LARGEST_CHOICE: Final = 48  # beyond this, `if` reads better than `?:`


def to_conditional(editor: Editor, s: ir.Declare) -> bool:
    variable = s.variable
    for use in editor.uses(variable) if s.init is None else ():
        block = editor.parents[editor.statement_of(use)]
        branch = editor.parents[block]
        if type(branch) is not ir.If or branch.otherwise is None:
            continue
        then, otherwise = _stored(branch.then, variable), _stored(branch.otherwise, variable)
        if then is not None and otherwise is not None and walk.size(branch) <= LARGEST_CHOICE:
            choice = ir.Conditional(branch.loc, variable.type, branch.condition, then, otherwise)
            store = make.assign(make.var(branch.loc, variable), choice)
            editor.splice(branch, [ir.Evaluate(branch.loc, store)])
            return True
    return False


def lift_binding(editor: Editor, s: ir.Declare) -> bool:
    """A reference that each branch binds is bound before them, where `choices` can see it."""
    variable = s.variable
    stores = [editor.parents[u] for u in editor.uses(variable) if editor.access(u) == WRITE]
    if not variable.reference or s.init is not None or len(stores) != 2:
        return False
    statements = [editor.parents[store] for store in stores]
    if any(type(statement) is not ir.Evaluate for statement in statements):
        return False
    blocks = [editor.parents[statement] for statement in statements]
    branch = editor.parents[blocks[0]]
    if type(branch) is not ir.If or type(branch.condition) is ir.Literal:
        return False
    if {*blocks} != {branch.then, branch.otherwise}:
        return False
    if any(walk.may_jump(block) for block in blocks) or not all(
        _is_known_before(editor, store.value, branch) for store in stores
    ):
        return False
    then, otherwise = (stores[blocks.index(b)].value for b in (branch.then, branch.otherwise))
    loc, condition = branch.loc, branch.condition
    test = ir.Variable("condition", it.BOOL, loc, temporary=True)
    for statement in statements:
        editor.splice(statement, [])
    editor.replace(condition, make.var(loc, test))
    choice = ir.Conditional(loc, variable.type, make.var(loc, test), then, otherwise)
    bound = ir.Evaluate(loc, make.assign(make.var(loc, variable), choice))
    rest = [branch] if any(block.body for block in blocks) else []
    editor.splice(branch, [ir.Declare(loc, test, condition), bound, *rest])
    return True


def _is_known_before(editor: Editor, value: ir.Expr, branch: ir.If) -> bool:
    variables = [node.variable for node in walk.walk(value) if type(node) is ir.Var]
    declared = [editor.declares[variable] for variable in variables if variable in editor.declares]
    inner = any(editor.child_towards(branch, s) for s in declared)
    effect = editor.effects.of(value)
    conflicts = effects.writes(effect) or effects.conflict(effect, editor.effects.of(branch))
    return not inner and not conflicts and type(value) is not ir.Null


def to_logical(editor: Editor, s: ir.Declare) -> bool:
    variable = s.variable
    if variable.type is not it.BOOL or s.init is None:
        return False
    statements = editor.sequence_of(s)
    branch = next(iter(statements[statements.index(s) + 1 :][:1]), None)
    if type(branch) is not ir.If or branch.otherwise is not None:
        return False
    test, right = branch.condition, _stored(branch.then, variable)
    tested = test.operand if type(test) is ir.Unary else test
    if right is None or type(tested) is not ir.Var or tested.variable is not variable:
        return False
    if variable in walk.variables_in(right):
        return False
    both = ir.Binary(s.init.loc, it.BOOL, "&&" if tested is test else "||", s.init, right)
    editor.splice(branch, [])
    editor.splice(s, [ir.Declare(s.loc, variable, both)])
    return True


def _stored(block: ir.Block, variable: ir.Variable) -> ir.Expr | None:
    """The value, if `block` only stores one in `variable`."""
    s = block.body[0] if len(block.body) == 1 and not block.body[0].loc.comment else None
    if type(s) is ir.Block:
        return _stored(s, variable)
    store = s.value if type(s) is ir.Evaluate else None
    if type(store) is not ir.Assign or store.op != "=" or type(store.target) is not ir.Var:
        return None
    return store.value if store.target.variable is variable else None


def restore_loop(editor: Editor, loop: ir.Loop) -> None:
    """Give a loop its condition back, and the declaration of its counter."""
    first = next(iter(loop.body.body), None)
    if loop.condition is None and type(first) is ir.If and _is_lowered_exit(first):
        kind = "for" if loop.init or loop.step else "while"
        body = ir.Block(loop.body.loc, loop.body.body[1:])
        made = replace(loop, kind=kind, condition=make.negation(first.condition), body=body)
        editor.splice(loop, [made])
        loop = made
    declared = [s.variable for s in loop.init if type(s) is ir.Declare and s.variable.temporary]
    if len(declared) == len(loop.init) and len({variable.type for variable in declared}) > 1:
        # One clause declares one type, and the last is the counter.
        editor.splice(loop, [*loop.init[:-1], replace(loop, init=loop.init[-1:])])
        return
    statements = editor.sequence_of(loop)
    position = statements.index(loop)
    before = statements[position - 1] if position else None
    if loop.kind != "for" or loop.init or type(before) is not ir.Declare:
        return
    uses = editor.uses(before.variable)
    parts = [editor.child_towards(loop, use) for use in uses]
    if before.variable.temporary and all(parts) and loop.step in parts:
        editor.splice(before, [])
        editor.splice(loop, [replace(loop, init=[before])])


def _is_lowered_exit(s: ir.If) -> bool:
    """Lowering gives both statements the condition's place."""
    only = s.then.body[0] if len(s.then.body) == 1 and s.otherwise is None else None
    return type(only) is ir.Break and only.loc is s.loc
