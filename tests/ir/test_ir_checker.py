"""The checker accepts a small sound module and refuses each kind of damage to it."""

import pytest

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as t
from cxx2cl.ir import walk
from cxx2cl.ir.checker import IRError, check
from cxx2cl.ir.printer import dump
from cxx2cl.source.location import NOWHERE as AT

ONE = ir.Literal(AT, t.INT, 1)
POINTERS = {
    space: ir.Variable(f"in_{space}", t.pointer_to(t.INT, space), AT)
    for space in ("global", "local", "constant")
}


def pointer(space):
    return ir.Var(AT, POINTERS[space].type, POINTERS[space])


def assign(target, value):
    return ir.Evaluate(AT, ir.Assign(AT, target.type, "=", target, value))


def store(space, value=ONE):
    return assign(ir.Deref(AT, t.INT, pointer(space)), value)


def kernel(*body):
    params = list(POINTERS.values())
    return ir.Function(t.Name("k"), AT, t.VOID, params, ir.Block(AT, [*body]), kernel=True)


def module(*body):
    return ir.Module([kernel(*body)], [])


def increment(space):
    return ir.Evaluate(AT, ir.Builtin(AT, t.INT, "atomic_inc", [pointer(space)]))


def tile():
    return ir.Declare(AT, ir.Variable("tile", t.array_of(t.INT, 4), AT, "local"))


SHARED = store("global")
LONG_ONE = ir.Literal(AT, t.LONG, 1)
GLOBAL = POINTERS["global"].type
DAMAGE = {
    "crosses from local to global": [assign(pointer("global"), pointer("local"))],
    "crosses from constant to global": [ir.Evaluate(AT, ir.Cast(AT, GLOBAL, pointer("constant")))],
    "constant memory is written": [store("constant")],
    "atomic_inc does not take": [increment("constant")],
    "no built-in max": [ir.Evaluate(AT, ir.Builtin(AT, t.INT, "max", [ONE, LONG_ONE]))],
    "outermost block": [ir.Block(AT, [tile()])],
    "has no space": [ir.Declare(AT, ir.Variable("p", t.pointer_to(t.INT), AT))],
    "is shared": [SHARED, SHARED],
    "has type long, not int": [store("global", LONG_ONE)],
    "not in scope": [store("global", ir.Var(AT, t.INT, ir.Variable("x", t.INT, AT)))],
    "a condition has type int": [ir.If(AT, ONE, ir.Block(AT, []))],
    "braces stand outside": [store("global", ir.Braces(AT, t.INT, [ONE]))],
    "nothing to leave": [ir.Break(AT)],
    "no label": [ir.Goto(AT, "end")],
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_found(message):
    with pytest.raises(IRError, match=message):
        check(module(*DAMAGE[message]))


def test_spaces_are_free_until_they_are_resolved():
    check(module(*DAMAGE["has no space"], *DAMAGE["crosses from local to global"]), resolved=False)


def test_recursion_and_calls_to_kernels_are_found():
    helper = ir.Function(t.Name("f"), AT, t.VOID, [], ir.Block(AT, []))
    helper.body.body.append(ir.Evaluate(AT, ir.Call(AT, t.VOID, helper, [])))
    with pytest.raises(IRError, match="called before it is defined"):
        check(ir.Module([helper], []))
    helper.kernel = True
    with pytest.raises(IRError, match="the kernel 'f' is called"):
        check(ir.Module([helper], []))


def test_a_sound_module_passes_and_is_dumped():
    sound = module(tile(), increment("local"), store("global", ir.Cast(AT, t.INT, LONG_ONE)))
    check(sound)
    assert dump(sound).splitlines()[1:] == [
        "  var tile: local [4]int",
        "  atomic_inc(in_local)",
        "  *in_global = to<int>(1:long)",
    ]


def test_a_copy_shares_no_node_and_a_rewrite_reaches_every_one():
    original = store("global")
    copy = walk.copy(original)
    check(module(original, copy))
    two = ir.Literal(AT, t.INT, 2)
    walk.rewrite(copy, lambda node: two if isinstance(node, ir.Literal) else node)
    assert (original.value.value, copy.value.value) == (ONE, two)


def test_every_kind_of_node_can_be_walked():
    assert set(walk._CHILDREN) == {*ir.Expr.__subclasses__(), *ir.Stmt.__subclasses__()} & {
        getattr(ir, name) for name in dir(ir) if isinstance(getattr(ir, name), type)
    }
