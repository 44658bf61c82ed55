"""A size_t has 64 bits in the source, and only 32 on some devices.

    size_t at = find(word, c);          ulong at = find(word, c);
    long before = get_global_id(0) - 1; long before = (ulong)get_global_id(0) - 1;

A variable keeps its spelling if its values fit in 32 bits. An operation is widened if its result
may not fit, and more than its low 32 bits count. They do not in a subscript, or in an int.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Pointer, Type, arithmetic
from cxx2cl.ir.walk import Node, children, map_children
from cxx2cl.opencl.builtins import overloads

_MODULAR: Final = ("+", "-", "*", "&", "|", "^", "~")  # low bits come only from low bits


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    _widen_variables(module, index)
    for function in module.functions:
        kinds: tuple[type[ir.Expr], ...] = (ir.Builtin, ir.Var, ir.Binary)
        if function.body and any(_is_size(e) for kind in kinds for e in index.of(function, kind)):
            _widen_within(function.body, low_bits=False)
            index.forget(function)


def _widen_variables(module: ir.Module, index: Index) -> None:
    """A function that other files define or call must keep its parameters."""
    given: dict[ir.Variable, list[ir.Expr]] = defaultdict(list)
    for function in module.functions:
        for s in index.of(function, ir.Declare):
            if s.variable.spelling:
                given[s.variable] += [s.init] if s.init else []
        for call in index.of(function, ir.Call):
            callee = call.function
            for parameter, argument in zip(callee.params, call.args, strict=False):
                if parameter.spelling and callee.body and not callee.external:
                    given[parameter].append(argument)
    if not given:
        return
    loops = [loop for _, loop in index.everywhere(module, ir.Loop)]
    bounded = {loop.step: bound for loop in loops if (bound := _bound(loop))}
    for function in module.functions:
        for e in index.stores(function):
            if type(e.target) is ir.Var and e.target.variable in given:
                plain = e.value if type(e) is ir.Assign and e.op == "=" else e
                given[e.target.variable].append(bounded.get(e, plain))
    while more := [v for v, values in given.items() if v.spelling and not all(map(_fits, values))]:
        for variable in more:
            variable.spelling = None


def _bound(loop: ir.Loop) -> ir.Expr | None:
    """The `n` of `for (...; i < n; ++i)`."""
    test, step = loop.condition, loop.step
    if type(test) is not ir.Binary or test.op != "<" or type(step) is not ir.Step:
        return None
    left, counter = test.left, step.target
    same = type(left) is ir.Var and type(counter) is ir.Var and left.variable is counter.variable
    return test.right if same and step.op == "++" else None


def _is_wide(t: Type) -> bool:
    scalar = arithmetic(t)
    return scalar is not None and scalar.size == 8 and scalar.kind != "float"


def _is_size(e: ir.Expr) -> bool:
    """Whether C gives `e` the device's size_t or ptrdiff_t."""
    if not _is_wide(e.type):
        return False
    if type(e) is ir.Builtin:
        return overloads(e.name)[0].result == "size_t"
    if type(e) is ir.Binary:
        return e.op == "-" and type(e.left.type) is Pointer
    return type(e) is ir.Var and e.variable.spelling is not None


def _fits(e: ir.Expr) -> bool:
    """Whether `e` has the same value in 32 bits. A 32-bit device has under 2^31 work-items."""
    if type(e) is ir.Literal:
        return 0 <= e.value < 2**31
    if type(e) is ir.Cast:
        source = arithmetic(e.operand.type)
        if source is None or source.kind == "float":
            return False
        unsigned = source.kind != "signed" and source.size < 4
        same = source.size < 8 or source.kind == "unsigned" or source is arithmetic(e.type)
        return unsigned or (same and _fits(e.operand))
    if type(e) is ir.Conditional:
        return _fits(e.then) and _fits(e.otherwise)
    if type(e) is ir.Binary and not _is_size(e):
        if e.op in ("/", "%", "&"):
            return _fits(e.left)
        if e.op == ">>":
            return _fits(e.left) and _is_short_shift(e)
        ids = type(e.left) is ir.Builtin and type(e.right) is ir.Builtin
        return (
            (e.op in ("+", "|", "^") or (e.op == "*" and ids)) and _fits(e.left) and _fits(e.right)
        )
    return _is_size(e)


def _is_short_shift(e: ir.Binary) -> bool:
    count = e.right.operand if type(e.right) is ir.Cast else e.right
    return type(count) is ir.Literal and count.value < 32


def _operands(e: Node) -> list[ir.Expr]:
    """Those that give `e` its type."""
    if type(e) is ir.Binary and _is_wide(e.type) and not _is_size(e):
        return [e.left] if e.op in ("<<", ">>") else [e.right] if e.op == "," else [e.left, e.right]
    if type(e) is ir.Conditional and _is_wide(e.type):
        return [e.then, e.otherwise]
    if type(e) is ir.Unary or (type(e) is ir.Cast and not e.explicit):
        return [e.operand] if _is_wide(e.type) and _is_wide(e.operand.type) else []
    return []


def _narrow_sizes(e: ir.Expr) -> list[ir.Expr] | None:
    """The sizes that make C compute `e` in the device's width, or None if it takes 64 bits."""
    if _is_size(e):
        return [e]
    if not (operands := _operands(e)):
        implicit = type(e) is ir.Cast and not e.explicit
        return [] if implicit or (type(e) is ir.Literal and abs(e.value) < 2**32) else None
    sizes = []
    for operand in operands:
        if (found := _narrow_sizes(operand)) is None:
            return None
        sizes += found
    return sizes


def _widen_within(node: Node, low_bits: bool) -> None:
    """`low_bits` says that only the low 32 bits of `node` count."""
    operands = _operands(node)
    op = getattr(node, "op", None)
    shifts = type(node) is ir.Binary and op == "<<" and _is_short_shift(node)
    modular = op in _MODULAR or shifts or type(node) in (ir.Conditional, ir.Cast)
    for child in children(node):
        _widen_within(child, low_bits and modular if child in operands else _cuts(node))
    if type(node) is ir.Builtin and node.name == "printf":
        for argument in node.args:
            _widen(node, argument)
    operates = operands and type(node) is not ir.Cast and not (low_bits and modular)
    if operates and isinstance(node, ir.Expr) and not _fits(node):
        _widen(node, node)


def _cuts(node: Node) -> bool:
    """Whether `node` uses only the low 32 bits of a size, where a size has no more."""
    if type(node) is ir.Index or type(getattr(node, "type", None)) is Pointer:
        return type(node) in (ir.Index, ir.Binary, ir.Assign)
    if type(node) is ir.Cast or (type(node) is ir.Assign and node.op[:-1] in _MODULAR):
        scalar = arithmetic(node.type)
        return scalar is not None and scalar.size < 8 and scalar.kind in ("signed", "unsigned")
    return False


def _widen(root: Node, e: ir.Expr) -> None:
    """Make C compute `e`, which is `root` or lies under it, in 64 bits."""
    if not (sizes := _narrow_sizes(e)):
        return
    first = next((size for size in sizes if type(size) is ir.Var), sizes[0])
    if type(first) is ir.Var:
        first.variable.spelling = None
        return

    def change(node: Node) -> Node:
        if node is first:
            return ir.Cast(first.loc, first.type, first, explicit=True)
        return map_children(node, change)

    map_children(root, change)
