"""Statements that only a temporary made necessary become expressions again.

if (c) { tmp = a; } else { tmp = b; }       tmp = c ? a : b;
bool tmp = a;  if (tmp) { tmp = b; }        bool tmp = a && b;
for (;;) { if (!c) { break; } ... }         for (; c;) { ... }
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify.editor import Editor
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
    if any(type(node) is ir.Var and node.variable is variable for node in walk.walk(right)):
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
    statements = editor.sequence_of(loop)
    position = statements.index(loop)
    before = statements[position - 1] if position else None
    if loop.kind != "for" or loop.init or type(before) is not ir.Declare:
        return
    uses = editor.uses(before.variable)
    if before.variable.temporary and all(editor.child_towards(loop, use) for use in uses):
        editor.splice(before, [])
        editor.splice(loop, [replace(loop, init=[before])])


def _is_lowered_exit(s: ir.If) -> bool:
    """Lowering gives both statements the condition's place."""
    only = s.then.body[0] if len(s.then.body) == 1 and s.otherwise is None else None
    return type(only) is ir.Break and only.loc is s.loc
