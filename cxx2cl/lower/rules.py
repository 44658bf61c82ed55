"""Which function lowers each kind of node, in each of the ways that Builder offers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from cxx2cl.ir import nodes as ir
from cxx2cl.lower import (
    assignments,
    branches,
    calls,
    declarations,
    inheritance,
    initialisers,
    loops,
    operators,
    order,
    references,
    refusals,
    statements,
    temporaries,
    vectors,
)
from cxx2cl.lower.builder import Builder, Rules
from cxx2cl.typed import tree

_Rule = Callable[[Builder, Any], ir.Expr]
_CHANGES: Final = (tree.Assign, tree.CompoundAssign, tree.Step)
_RECIPES: Final = (tree.Aggregate, tree.ArrayInit)

_VALUES: Final[dict[type, _Rule]] = {
    tree.Literal: operators.literal,
    tree.Symbol: operators.symbol,
    tree.Zero: temporaries.zero,
    tree.Uninitialized: temporaries.zero,
    tree.EntityRef: references.entity,
    tree.Swizzle: vectors.read_swizzle,
    tree.Lane: vectors.lane,
    tree.Load: references.load,
    tree.AddressOf: references.address_of,
    tree.Decay: references.decay,
    tree.Convert: operators.convert,
    tree.PointerCast: inheritance.pointer_cast,
    tree.BitCast: operators.bit_cast,
    tree.Unary: operators.unary,
    tree.Binary: operators.binary,
    tree.Step: assignments.read,
    tree.Conditional: branches.read_conditional,
    tree.Comma: branches.read_comma,
    tree.Call: temporaries.call,
    tree.BuiltinCall: calls.builtin,
    tree.VectorLiteral: vectors.literal,
    tree.StatementExpr: statements.value_of_statements,
    tree.Construct: temporaries.construct,
    tree.New: initialisers.new,
    tree.Unavailable: refusals.unavailable,
    **dict.fromkeys(_RECIPES, temporaries.named),
}

_PLACES: Final[dict[type, _Rule]] = {
    tree.String: references.string,
    tree.VarRef: references.variable,
    tree.EntityRef: references.entity,
    tree.Member: references.member,
    tree.BaseOf: inheritance.base_of,
    tree.DerivedOf: inheritance.derived_of,
    tree.Deref: inheritance.deref,
    tree.Index: references.index,
    tree.Swizzle: vectors.swizzle,
    tree.Lane: vectors.lane,
    tree.Materialize: temporaries.materialise,
    tree.Reinterpret: references.reinterpret,
    tree.Conditional: branches.conditional_place,
    tree.Comma: branches.comma_place,
    tree.Call: calls.place,
    **dict.fromkeys(_CHANGES, assignments.place),
}

_READS: Final[dict[type, _Rule]] = {
    **_PLACES,
    tree.VarRef: references.read_variable,
    tree.Member: temporaries.read_member,
    tree.BaseOf: temporaries.read_base,
    tree.Swizzle: vectors.read_swizzle,
    tree.Materialize: temporaries.read,
    tree.Reinterpret: references.read_reinterpreted,
    tree.Conditional: branches.read_conditional,
    tree.Comma: branches.read_comma,
    **dict.fromkeys(_CHANGES, assignments.read),
}

_INITIALISERS: Final[dict[type, Callable[[Builder, ir.Expr, Any], None]]] = {
    **dict.fromkeys((*_VALUES, tree.String), initialisers.assign),
    tree.Zero: initialisers.zero,
    tree.Uninitialized: initialisers.uninitialised,
    tree.Load: initialisers.copy_of,
    tree.Conditional: initialisers.conditional,
    tree.Comma: branches.initialise_comma,
    tree.Call: initialisers.call,
    tree.StatementExpr: statements.initialise_from_statements,
    tree.Construct: initialisers.construct,
    tree.Aggregate: initialisers.aggregate,
    tree.ArrayInit: initialisers.array,
}

_LEAVES: Final = (tree.Literal, tree.Symbol, tree.Zero, tree.Uninitialized, tree.String)
_PARTS: Final = (tree.Member, tree.BaseOf, tree.DerivedOf, tree.Reinterpret, tree.AddressOf)

_DISCARDS: Final[dict[type, Callable[[Builder, Any], None]]] = {
    **dict.fromkeys(_VALUES, lambda b, e: order.drop(b, b.value(e))),
    **dict.fromkeys(_PLACES, lambda b, e: order.drop_place(b, b.place(e))),
    **dict.fromkeys((*_LEAVES, tree.VarRef, tree.EntityRef), lambda b, e: None),
    **dict.fromkeys(_PARTS, lambda b, e: b.discard(e.object)),
    **dict.fromkeys(_CHANGES, assignments.discard),
    **dict.fromkeys(_RECIPES, temporaries.discard_recipe),
    tree.Swizzle: lambda b, e: b.discard(e.vector),
    tree.Convert: lambda b, e: b.discard(e.operand),
    tree.Binary: operators.discard_binary,
    tree.Materialize: temporaries.discard,
    tree.Conditional: branches.discard_conditional,
    tree.Comma: branches.discard_comma,
    tree.Call: temporaries.discard_call,
    tree.StatementExpr: statements.discard_statements,
}

_STATEMENTS: Final[dict[type, Callable[[Builder, Any], None]]] = {
    tree.Block: statements.block,
    tree.Declare: declarations.declare,
    tree.Once: lambda b, s: b.unit.statics.once(b, s),
    tree.Evaluate: statements.evaluate,
    tree.If: statements.if_,
    tree.Loop: loops.loop,
    tree.Switch: statements.switch,
    tree.Case: lambda b, s: b.jumps.case(s),
    tree.Label: lambda b, s: b.jumps.label(s),
    tree.Goto: lambda b, s: b.jumps.goto(s),
    tree.Break: lambda b, s: b.jumps.break_(s),
    tree.Continue: lambda b, s: b.jumps.continue_(s),
    tree.Return: statements.return_,
    tree.Pragma: statements.pragma,
    tree.Asm: statements.asm,
}

RULES: Final = Rules(_VALUES, _PLACES, _READS, _INITIALISERS, _DISCARDS, _STATEMENTS)
