"""Assignment, `++` and `--`, whose results are lvalues in C++ and not in C.

    triple(a += 1);
    (a < b ? a : b) = 7;

become

    a += 1;  triple(&a);
    if (a < b) a = 7; else b = 7;
"""

from __future__ import annotations

from cxx2cl.ir import effects, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy, walk
from cxx2cl.lower import bitfields, copies, order
from cxx2cl.lower.bitfields import BitField
from cxx2cl.lower.builder import Builder
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Variable

Change = tree.Assign | tree.CompoundAssign | tree.Step
Target = ir.Expr | BitField
_CHANGES = (tree.Assign, tree.CompoundAssign, tree.Step)


def discard(b: Builder, e: Change) -> None:
    if type(e.target) is tree.Conditional:
        b.discard(_distributed(b, e, e.target))
        return
    target, value = _operands(b, e)
    _apply(b, e, target, value)


def read(b: Builder, e: Change) -> ir.Expr:
    if type(e.target) is tree.Conditional:
        return b.read(_distributed(b, e, e.target))
    target, value = _operands(b, e)
    if not isinstance(target, BitField) and copies.is_plain(b, target):
        return _in_c(b, e, target, value)
    target = _pinned(b, target)
    old = None
    if isinstance(target, BitField) and e.category == tree.PRVALUE:
        old = b.temporary(bitfields.load(b, target), "old")
    _apply(b, e, target if isinstance(target, BitField) else copy(target), value)
    return old or (bitfields.load(b, target) if isinstance(target, BitField) else target)


def place(b: Builder, e: Change) -> ir.Expr:
    if type(e.target) is tree.Conditional:
        return b.place(_distributed(b, e, e.target))
    target = _changed(b, e)
    if isinstance(target, BitField):
        raise SourceError(e.loc, "a bit-field has no address", "copy it to a variable")
    return target


def _changed(b: Builder, e: Change) -> Target:
    """Emit the change as a statement, and give its target."""
    target, value = _operands(b, e)
    target = _pinned(b, target)
    _apply(b, e, target if isinstance(target, BitField) else copy(target), value)
    return target


def _pinned(b: Builder, target: Target) -> Target:
    if isinstance(target, BitField):
        return replace(target, owner=order.pin(b, target.owner, order.is_volatile))
    own = b.effects.storage(target)  # `a[a[0]] = 1` moves its own target
    return order.pin(b, target, lambda effect: order.is_volatile(effect) or effect & own)


def _target(b: Builder, e: tree.Expr) -> Target:
    if type(e) is tree.Member and e.field.bits is not None:
        return bitfields.locate(b, b.place(e.object), e.field)
    if isinstance(e, _CHANGES) and type(e.target) is not tree.Conditional:
        return _changed(b, e)
    if type(e) is tree.Comma:
        b.discard(e.left)
        return _target(b, e.right)
    return b.place(e)


def _operands(b: Builder, e: Change) -> tuple[Target, ir.Expr | None]:
    """The target and the value, which C may then evaluate in either order."""
    if isinstance(e, tree.Step):
        return _target(b, e.target), None
    changes = b.changes
    value = b.read(e.value)
    mark = len(b.out)
    target = _target(b, e.target)
    if isinstance(target, BitField):
        return target, order.ahead(b, value, mark, b.effects.of(target.owner))
    later = 0
    if b.changes != changes and b.unit.options.cxx:
        plain = type(e) is tree.Assign
        later = b.effects.of_finding(target) if plain else b.effects.of(target)
        if plain and _unsequenced_writes(b, value) & b.effects.storage(target):
            later = b.effects.of(target)
    return target, order.ahead(b, value, mark, later)


def _unsequenced_writes(b: Builder, value: ir.Expr) -> int:
    """What `value` may write after it is known. In `a = b = 0`, the order cannot show."""
    if not any(type(node) in (ir.Assign, ir.Step) for node in walk(value)):
        return 0  # which spares summarising the functions that it calls
    effect = 0
    while type(value) is ir.Assign and value.op == "=":
        effect |= b.effects.of_finding(value.target)
        value = value.value
    return effects.writes_directly(effect | b.effects.of(value))


def _in_c(b: Builder, e: Change, target: ir.Expr, value: ir.Expr | None) -> ir.Expr:
    b.changes += 1
    if isinstance(e, tree.Step):
        return ir.Step(e.loc, target.type, e.op, target, e.postfix)
    assert value is not None
    if isinstance(e, tree.Assign):
        return ir.Assign(e.loc, target.type, "=", target, make.convert(value, target.type))
    return ir.Assign(e.loc, target.type, e.op + "=", target, value)


def _apply(b: Builder, e: Change, target: Target, value: ir.Expr | None) -> None:
    if not isinstance(target, BitField):
        if value is None or copies.is_plain(b, target):
            b.evaluate(_in_c(b, e, target, value))
        else:
            copies.store(b, target, value)
        return
    target = replace(target, owner=order.pin(b, target.owner, order.is_volatile))
    if isinstance(e, tree.Step):
        word = it.ULONG if it.size_of(target.type) == 8 else it.UINT
        old = make.convert(bitfields.load(b, target), word)
        value = make.binary(e.op[0], old, make.number(e.loc, 1, word))
    assert value is not None
    if isinstance(e, tree.CompoundAssign):
        old = make.convert(bitfields.load(b, target), b.types.of(e.computed, e.loc))
        value = make.binary(e.op, old, value)
    bitfields.store(b, target, value)


def _distributed(b: Builder, e: Change, choice: tree.Conditional) -> tree.Expr:
    """`(c ? x : y) = v` as `c ? x = v : y = v`, which needs no address."""
    if not isinstance(e, tree.Step) and type(e.value) is not tree.Literal:
        loc, t = e.value.loc, e.value.type
        saved = Variable("value", loc, None, t, "auto")
        b.variables.alias(saved, b.temporary(b.read(e.value), "value"))
        reference = tree.VarRef(loc, t, tree.LVALUE, saved)
        e = replace(e, value=tree.Load(loc, t, tree.PRVALUE, reference))
    then, otherwise = replace(e, target=choice.then), replace(e, target=choice.otherwise)
    return tree.Conditional(choice.loc, e.type, e.category, choice.condition, then, otherwise)
