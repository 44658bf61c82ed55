"""Code that reads as one thing and means another: precedence, layout and order."""

from __future__ import annotations

import itertools
from typing import Final

from cxx2cl.lint.slips import COMPARISONS
from cxx2cl.lint.syntax_walk import Warn, own_nodes, plain_name
from cxx2cl.source.diagnostics import Note
from cxx2cl.syntax import nodes
from cxx2cl.typed.entities import Class, Function

# An operator, with those that bind tighter than people expect, or than they remember.
_MIXED: Final = {
    ("||", "&&"): "logical-op-parentheses",
    **dict.fromkeys([("|", "&"), ("|", "^"), ("^", "&")], "bitwise-op-parentheses"),
    **dict.fromkeys(itertools.product(("<<", ">>"), "+-"), "shift-op-parentheses"),
    **dict.fromkeys(itertools.product("&|^", COMPARISONS), "parentheses"),
}
_LOOPS: Final = (nodes.For, nodes.While, nodes.RangeFor)


def check(warn: Warn, function: Function, syntax: nodes.Body) -> None:
    for node in own_nodes(syntax):
        if type(node) is nodes.Block:
            for first, second in itertools.pairwise(node.body):
                _neighbours(warn, first, second)
        elif node.loc.expansion is not None:
            continue
        elif type(node) is nodes.Binary:
            _operator(warn, node)
        elif type(node) is nodes.If:
            _branch(warn, node)
    if isinstance(function.parent, Class):
        _order(warn, function.parent, syntax.inits)


def _operator(warn: Warn, node: nodes.Binary) -> None:
    left, right = node.left, node.right
    inner = [side for side in (left, right) if type(side) is nodes.Binary]
    both_tests = len(inner) == 2 and all(side.op in (*COMPARISONS, "&", "|") for side in inner)
    for side in inner:
        flag = _MIXED.get((node.op, side.op))
        explains = type(side.right) is nodes.StringLiteral  # as in assert(a || b && "why")
        if flag and not explains and not (flag == "parentheses" and both_tests):
            advice = Note("help", "show the order with parentheses")
            warn(flag, side.loc, f"this '{side.op}' is computed before '{node.op}'", advice)
    negated = type(left) is nodes.Unary and left.op == "!" and not _is_test(left.operand)
    if negated and node.op in (*COMPARISONS, "&") and not _is_test(right):
        message = f"this '!' applies only to the left side of '{node.op}'"
        warn("logical-not-parentheses", left.loc, message)
    if node.op == "=" and (name := plain_name(left)) and name == plain_name(right):
        warn("self-assign", node.loc, f"'{name}' is assigned to itself")


def _is_test(node: nodes.Expr) -> bool:
    return type(node) is nodes.BoolLiteral or (type(node) is nodes.Unary and node.op == "!")


def _branch(warn: Warn, node: nodes.If) -> None:
    then = node.then
    if node.otherwise is None and _is_lone_semicolon(node, then):
        warn("empty-body", then.loc, "this ';' is the whole body of the 'if'")
    if node.otherwise is None and type(then) is nodes.If and then.otherwise is not None:
        message = "the 'else' belongs to this inner 'if'"
        warn("dangling-else", then.loc, message, Note("help", "show that with braces"))


def _is_lone_semicolon(head: nodes.Stmt, body: nodes.Stmt) -> bool:
    """Right after the parenthesis, where a macro that expands to nothing would leave a gap."""
    if type(body) is not nodes.ExprStmt or body.expr is not None or body.loc.expansion:
        return False
    line = body.loc.file.text.split("\n", body.loc.line)[body.loc.line - 1]
    before = line[: body.loc.column - 1]
    return body.loc.line == head.loc.line and before.endswith(")") and not _follows_call(before)


def _follows_call(text: str) -> bool:
    """Whether the last parenthesis closes something other than the statement's head."""
    depth = 0
    for position in reversed(range(len(text))):
        depth += (text[position] == ")") - (text[position] == "(")
        if depth == 0:
            return not text[:position].rstrip().endswith(("if", "for", "while"))
    return True


def _neighbours(warn: Warn, first: nodes.Stmt, second: nodes.Stmt) -> None:
    head = first
    while type(head) is nodes.If and type(head.otherwise) is nodes.If:
        head = head.otherwise
    if not isinstance(head, (nodes.If, *_LOOPS)):
        return
    body = (head.otherwise or head.then) if isinstance(head, nodes.If) else head.body
    places = first.loc, body.loc, second.loc
    if type(body) is nodes.Block or any(
        p.expansion or p.file is not first.loc.file for p in places
    ):
        return
    indented = second.loc.line > body.loc.line and second.loc.column > first.loc.column
    if _is_lone_semicolon(head, body):
        if not isinstance(head, nodes.If) and (indented or type(second) is nodes.Block):
            warn("empty-body", body.loc, "this ';' is the whole body of the loop")
    elif indented and second.loc.column == body.loc.column and body.loc.line > head.loc.line:
        message = "this is indented as a part of the statement above, but is not one"
        warn("misleading-indentation", second.loc, message, Note("help", "add braces"))


def _order(warn: Warn, cls: Class, inits: list[nodes.MemberInit]) -> None:
    declared = [*(base.decl.name for base in cls.bases), *(field.name for field in cls.fields)]
    named = [(init, name) for init in inits if (name := plain_name(init.name)) in declared]
    for (early, first), (_, second) in itertools.pairwise(named):
        if declared.index(str(first)) > declared.index(str(second)):
            message = f"'{first}' is initialised after '{second}', as they are declared"
            warn("reorder-ctor", early.loc, message)
