"""Visiting and rewriting the IR without naming each kind of node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, Final, TypeVar

from cxx2cl.ir import nodes as ir
from cxx2cl.support.record import replace

Node = ir.Expr | ir.Stmt
N = TypeVar("N", bound=Node)

# The fields that hold a node's children, in source order. Each holds a node, None, a list of
# nodes, or a list of (text, node) pairs.
_CHILDREN: Final[dict[type, tuple[str, ...]]] = {
    **dict.fromkeys((ir.Literal, ir.Symbol, ir.Null, ir.String, ir.Var), ()),
    **dict.fromkeys((ir.Label, ir.Goto, ir.Break, ir.Continue, ir.Pragma, ir.Fail), ()),
    **dict.fromkeys((ir.Evaluate, ir.Case, ir.Return), ("value",)),
    ir.Member: ("object",),
    ir.Deref: ("pointer",),
    ir.Index: ("base", "index"),
    ir.Swizzle: ("vector",),
    ir.AddressOf: ("object",),
    ir.Cast: ("operand",),
    ir.Unary: ("operand",),
    ir.Step: ("target",),
    ir.Binary: ("left", "right"),
    ir.Assign: ("target", "value"),
    ir.Conditional: ("condition", "then", "otherwise"),
    ir.Call: ("args",),
    ir.Builtin: ("args",),
    ir.VectorLiteral: ("parts",),
    ir.Braces: ("items",),
    ir.Block: ("body",),
    ir.Declare: ("init",),
    ir.Lifetime: ("construct", "destroy"),
    ir.If: ("condition", "then", "otherwise"),
    ir.Loop: ("pragmas", "init", "condition", "step", "body"),
    ir.Switch: ("value", "body"),
    ir.Asm: ("outputs", "inputs"),
}


def _listed(node: Node) -> list[Node]:
    found: list[Node] = []
    for field in _CHILDREN[type(node)]:
        value = getattr(node, field)
        if type(value) is not list:
            if value is not None:
                found.append(value)
        elif value and type(value[0]) is tuple:
            found += [child for _, child in value if child is not None]
        else:
            found += value
    return found


# Every pass asks for children, so the common kinds have a short way to them.
_GETTERS: Final[dict[type, Callable[[Any], Sequence[Node]]]] = {
    **{kind: _listed if fields else lambda _: () for kind, fields in _CHILDREN.items()},
    **{
        kind: attrgetter(*_CHILDREN[kind])
        for kind in (ir.Index, ir.Binary, ir.Assign, ir.Conditional)
    },
    ir.Member: lambda e: (e.object,),
    ir.Deref: lambda e: (e.pointer,),
    ir.AddressOf: lambda e: (e.object,),
    ir.Cast: lambda e: (e.operand,),
    ir.Evaluate: lambda s: (s.value,),
    ir.Call: lambda e: tuple(e.args),
    ir.Block: lambda s: tuple(s.body),
    ir.Declare: lambda s: () if s.init is None else (s.init,),
}
_LEAVES: Final = frozenset(kind for kind, fields in _CHILDREN.items() if not fields)


def children(node: Node) -> Sequence[Node]:
    """The expressions and statements directly under `node`."""
    return _GETTERS[type(node)](node)


def walk(root: Node) -> Iterator[Node]:
    """`root` and everything under it, parents first, in source order, without recursion."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if type(node) not in _LEAVES:
            stack += _GETTERS[type(node)](node)[::-1]


def variables_in(root: Node | None) -> list[ir.Variable]:
    """Those that are named under `root`, in source order, and as often as they are."""
    return [node.variable for node in walk(root) if type(node) is ir.Var] if root else []


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    """Replace each child of `node` by `change(child)`, in place. Returns `node`."""
    for field in _CHILDREN[type(node)]:
        value = getattr(node, field)
        if type(value) is not list:
            if value is not None:
                setattr(node, field, change(value))
        elif value and type(value[0]) is tuple:
            setattr(node, field, [(text, child and change(child)) for text, child in value])
        else:
            setattr(node, field, [change(child) for child in value])
    return node


def rewrite(root: Node, change: Callable[[Any], Node]) -> Any:
    """Replace every node by `change(node)`, in place, children first. Returns the new root."""

    def visit(node: Node) -> Node:
        return change(map_children(node, visit))

    return visit(root)


def copy(root: N, change: Callable[[Any], Node] | None = None) -> N:
    """A deep copy that shares variables, functions and types. `change` is as in `rewrite`."""

    def visit(node: Any) -> Any:
        made = type(node)(*[getattr(node, field) for field in node.__match_args__])
        map_children(made, visit)
        return change(made) if change else made

    copied: N = visit(root)
    return copied


def substituted(root: N, values: Mapping[ir.Variable, ir.Expr]) -> N:
    """A copy of `root`, in which each use of these variables is a copy of its value."""

    def change(node: Node) -> Node:
        return (
            copy(values[node.variable])
            if type(node) is ir.Var and node.variable in values
            else node
        )

    return copy(root, change)


def only_result(function: ir.Function) -> ir.Expr | None:
    """What `function` returns, if its body is one `return`."""
    body = function.body.body if function.body and not function.variadic else []
    return body[0].value if len(body) == 1 and type(body[0]) is ir.Return else None


def with_arguments(result: ir.Expr, call: ir.Call) -> ir.Expr:
    """The callee's `result` in the caller's terms. It may repeat an argument, or drop one."""
    return substituted(result, dict(zip(call.function.params, call.args, strict=True)))


def prepend(body: ir.Block, statements: list[ir.Stmt]) -> None:
    """A block's pragmas must stay first."""
    start = next((i for i, s in enumerate(body.body) if type(s) is not ir.Pragma), len(body.body))
    body.body[start:start] = statements


def insert_before(root: ir.Stmt, added: Mapping[Any, list[ir.Stmt]]) -> None:
    """Put statements in front of some of those under `root`, in place."""

    def extended(statements: list[ir.Stmt]) -> list[ir.Stmt]:
        return [made for s in statements for made in (*added.get(s, ()), s)]

    for node in list(walk(root)):
        if type(node) is ir.Block:
            node.body = extended(node.body)
        elif type(node) is ir.Loop:
            node.init = extended(node.init)


def ends_in_jump(statements: list[ir.Stmt]) -> bool:
    if not statements:
        return False
    last = statements[-1]
    if type(last) is ir.If and last.otherwise is not None:
        return ends_in_jump(last.then.body) and ends_in_jump(last.otherwise.body)
    return ends_in_jump(last.body) if type(last) is ir.Block else type(last) in ir.JUMPS


def size(root: Node) -> int:
    """About how long `root` is as text."""
    return sum(type(node) not in (ir.Cast, ir.Block, ir.Evaluate) for node in walk(root))


def copy_function(function: ir.Function) -> ir.Function:
    """A copy that has parameters and variables of its own."""
    assert function.body is not None
    declared = [node.variable for node in walk(function.body) if type(node) is ir.Declare]
    own = {variable: replace(variable) for variable in (*function.params, *declared)}

    def change(node: Node) -> Node:
        if isinstance(node, ir.Var | ir.Declare):
            node.variable = own.get(node.variable, node.variable)
        return node

    params = [own[param] for param in function.params]
    return replace(function, params=params, body=copy(function.body, change))


def has_entry(s: ir.Stmt) -> bool:
    """Whether a jump may land in `s`."""
    return _holds_statement(s, (ir.Label, ir.Case))


def may_jump(s: ir.Stmt) -> bool:
    """Whether a jump may land in `s`, or start there."""
    return _holds_statement(s, (ir.Label, ir.Case, *ir.JUMPS))


def _holds_statement(s: ir.Stmt, kinds: tuple[type, ...]) -> bool:
    inner = [] if type(s) in (ir.Declare, ir.Evaluate) else children(s)
    return type(s) in kinds or any(
        _holds_statement(c, kinds) for c in inner if isinstance(c, ir.Stmt)
    )
