"""Questions about the typed tree that lowering must answer before it gets there.

    int i = 0, n = 1;  bump(n);  a[i] = a[n];

Here only `n` is exposed: its address leaves the function's sight, so any call may change it.
"""

from __future__ import annotations

from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function, Variable
from cxx2cl.typed.walk import Node, children


def exposed_variables(function: Function) -> set[Variable]:
    """The variables of `function` that something might reach through a pointer."""
    exposed: set[Variable] = set()
    for init in function.inits:
        _expose(init.value, in_place=False, exposed=exposed)
    if function.body is not None:
        _expose(function.body, in_place=False, exposed=exposed)
    return exposed


def _expose(node: Node, in_place: bool, exposed: set[Variable]) -> None:
    """`in_place` says that the address of `node` is never formed."""
    if type(node) is tree.Load:
        for source in () if type(node.object) is tree.VarRef else _sources(node.object):
            _expose(source, in_place=True, exposed=exposed)
    elif type(node) is tree.VarRef:
        if not in_place:
            exposed.add(node.variable)
    elif type(node) is tree.Binary:
        _expose(node.left, in_place=False, exposed=exposed)
        _expose(node.right, in_place=False, exposed=exposed)
    elif type(node) is tree.Index and type(node.pointer) is tree.Decay:
        _expose(node.pointer.array, in_place, exposed)
        _expose(node.index, in_place=False, exposed=exposed)
    elif type(node) is tree.Comma:
        _expose(node.left, in_place=True, exposed=exposed)
        _expose(node.right, in_place, exposed)
    elif type(node) is tree.Step and node.postfix:
        _expose(node.target, in_place=True, exposed=exposed)
    else:
        in_place = in_place if type(node) in _SAME_OBJECT else type(node) in _DISCARDING
        for child in children(node):
            _expose(child, in_place, exposed)


def _sources(read: tree.Expr) -> list[tree.Expr]:
    if type(read) is tree.Conditional:
        return [read.condition, *_sources(read.then), *_sources(read.otherwise)]
    return [read]


# Their glvalue operand is the object that they give, or a whole of which they give a part.
_SAME_OBJECT = (tree.Member, tree.BaseOf, tree.Swizzle, tree.Assign, tree.CompoundAssign, tree.Step)
_DISCARDING = (tree.Evaluate, tree.Loop, tree.Convert)
