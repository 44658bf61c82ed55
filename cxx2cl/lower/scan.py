"""Questions about the typed tree that lowering must answer before it gets there.

    int i = 0, n = 1;  bump(n);  a[i] = a[n];

Here only `n` is exposed: its address leaves the function's sight, so any call may change it.
"""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.record import fields
from cxx2cl.sema import tree
from cxx2cl.sema.entities import Function, Variable

Node = tree.Expr | tree.Stmt
_NODES = (tree.Expr, tree.Stmt)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for name in fields(node)[3 if isinstance(node, tree.Expr) else 1 :]:
        value = getattr(node, name)
        if type(value) is list:
            for item in value:
                child = item[1] if type(item) is tuple else item
                if isinstance(child, _NODES):
                    found.append(child)
        elif isinstance(value, _NODES):
            found.append(value)
    return found


def walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += children(node)


def mentions(root: Node, variable: Variable | None) -> bool:
    if variable is None:
        return False
    return any(type(node) is tree.VarRef and node.variable is variable for node in walk(root))


def contains(root: Node, *kinds: type) -> bool:
    return any(type(node) in kinds for node in walk(root))


def parents(root: Node) -> dict[Node, Node]:
    return {child: node for node in walk(root) for child in children(node)}


def exposed_variables(function: Function) -> set[Variable]:
    """The variables of `function` that something might reach through a pointer."""
    exposed: set[Variable] = set()
    # Each node comes with whether it is used in place, so that its address is never formed.
    stack: list[tuple[Node, bool]] = [(init.value, False) for init in function.inits]
    if function.body is not None:
        stack.append((function.body, False))
    while stack:
        node, in_place = stack.pop()
        if type(node) is not tree.VarRef:
            stack += _uses(node, in_place)
        elif not in_place:
            exposed.add(node.variable)
    return exposed


def _uses(node: Node, in_place: bool) -> list[tuple[Node, bool]]:
    if type(node) is tree.Load:
        return [(source, True) for source in _sources(node.object)]
    if type(node) is tree.Index and type(node.pointer) is tree.Decay:
        return [(node.pointer.array, in_place), (node.index, False)]
    if type(node) is tree.Comma:
        return [(node.left, True), (node.right, in_place)]
    if type(node) is tree.Step and node.postfix:
        return [(node.target, True)]
    if type(node) in _SAME_OBJECT:
        return [(child, in_place) for child in children(node)]
    return [(child, type(node) in _DISCARDING) for child in children(node)]


def _sources(read: tree.Expr) -> list[tree.Expr]:
    if type(read) is tree.Conditional:
        return [read.condition, *_sources(read.then), *_sources(read.otherwise)]
    return [read]


# Their glvalue operand is the object that they give, or a whole of which they give a part.
_SAME_OBJECT = (tree.Member, tree.BaseOf, tree.Swizzle, tree.Assign, tree.CompoundAssign, tree.Step)
_DISCARDING = (tree.Evaluate, tree.Loop, tree.Convert)
