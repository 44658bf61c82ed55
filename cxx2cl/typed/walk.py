"""Generic walks over the typed tree. They visit a node before its children, last child first."""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.typed import tree
from cxx2cl.typed.entities import Variable

Node = tree.Expr | tree.Stmt
_NODES = (tree.Expr, tree.Stmt)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    if type(node) is tree.VarRef or type(node) is tree.Literal:
        return found
    for name in node.__match_args__[3 if isinstance(node, tree.Expr) else 1 :]:
        value = getattr(node, name)
        if type(value) is list:
            for item in value:
                child = item[1] if type(item) is tuple else item
                if isinstance(child, _NODES):
                    found.append(child)
        elif isinstance(value, _NODES):
            found.append(value)
    return found


def nodes(root: Node) -> Iterator[Node]:
    """`root`, and every expression and statement in it."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += children(node)


def expressions(root: tree.Expr) -> Iterator[tree.Expr]:
    """`root` and its subexpressions, leaving out the statements of a StatementExpr."""
    stack: list[Node] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, tree.Expr):
            yield node
            stack += children(node)


def mentions(root: Node, variable: Variable | None) -> bool:
    if variable is None:
        return False
    return any(type(node) is tree.VarRef and node.variable is variable for node in nodes(root))


def contains(root: Node, *kinds: type) -> bool:
    return any(type(node) in kinds for node in nodes(root))


def parents(root: Node) -> dict[Node, Node]:
    return {child: node for node in nodes(root) for child in children(node)}
