"""Loads, stores and built-in calls through tagged pointers.

    p[i].mass += m;     add_to_Body_mass(p, i, m);

    static float add_to_Body_mass(__global Body *p, int i, float value) {
        if (pointer_tag((ulong)p) == TAG_LOCAL) {
            return ((__local Body *)pointer_address((ulong)p))[i].mass += value;
        }
        return p[i].mass += value;
    }

A call keeps the expression whole and evaluates each operand once. The helper takes the pointer and
the subscripts apart, so that a driver sees that the test does not change in a loop over `i`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import VOID, Name, Pointer, Type, pointer_to
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import NOWHERE
from cxx2cl.spaces.masks import is_mixed, spaces, word
from cxx2cl.spaces.tagged.accessors import Accessors
from cxx2cl.spaces.tagged.tags import Tags, call, helper, parameter, type_word, use

_VERBS: Final = {
    "": "load",
    "=": "store",
    "+=": "add_to",
    "-=": "subtract_from",
    "*=": "multiply",
    "/=": "divide",
    "%=": "reduce",
    "&=": "and_into",
    "|=": "or_into",
    "^=": "xor_into",
    "<<=": "shift_left",
    ">>=": "shift_right",
    "++": "increment",
    "--": "decrement",
}


class _Path:
    """An lvalue taken apart into its pointer, its subscripts and the steps between them."""

    def __init__(self, place: ir.Expr, accessors: Accessors) -> None:
        self.pointer, self.steps = _steps(place)  # from the pointer outwards
        while isinstance(self.steps[0], ir.Deref) and (offset := accessors.offset(self.pointer)):
            if isinstance(offset, ir.Binary):
                place = ir.Index(offset.loc, self.steps[0].type, offset.left, offset.right)
            elif isinstance(offset, ir.AddressOf):
                place = offset.object
            self.pointer, self.steps[:1] = _steps(place)
        self.subscripts = [step.index for step in self.steps if isinstance(step, ir.Index)]
        self.words = [_word(step) for step in self.steps]

    def rebuilt(self, pointer: ir.Expr, subscripts: list[ir.Variable]) -> ir.Expr:
        place, remaining = pointer, iter(subscripts)
        for step in self.steps:
            if isinstance(step, ir.Index):
                place = ir.Index(NOWHERE, step.type, place, use(next(remaining)))
            elif isinstance(step, ir.Member):
                place = ir.Member(NOWHERE, step.type, place, step.field)
            elif isinstance(step, ir.Swizzle):
                place = ir.Swizzle(NOWHERE, step.type, place, step.text)
            else:
                place = ir.Deref(NOWHERE, step.type, place)
        return place


def _steps(place: ir.Expr) -> tuple[ir.Expr, list[ir.Expr]]:
    steps = [place]
    while not isinstance((place := _inner(place)).type, Pointer):
        steps.append(place)
    return place, steps[::-1]


def _inner(step: ir.Expr) -> ir.Expr:
    if isinstance(step, ir.Member):
        return step.object
    if isinstance(step, ir.Swizzle):
        return step.vector
    assert isinstance(step, ir.Index | ir.Deref)
    return step.base if isinstance(step, ir.Index) else step.pointer


def _word(step: ir.Expr) -> str:
    if isinstance(step, ir.Member):
        return step.field.name.strip("_") or step.field.name
    if isinstance(step, ir.Swizzle):
        return step.text
    return "at" if isinstance(step, ir.Index) else ""


class Accesses:
    def __init__(self, tags: Tags) -> None:
        self.accessors = Accessors()
        self._tags = tags

    def load(self, place: ir.Expr, mask: int) -> ir.Expr:
        return self._access(place, mask, "", [], lambda target, _: target)

    def assign(self, e: ir.Assign, mask: int) -> ir.Expr:
        def make(target: ir.Expr, values: list[ir.Variable]) -> ir.Expr:
            return ir.Assign(NOWHERE, target.type, e.op, target, use(values[0]))

        stored = e.target.type if e.op == "=" else e.value.type
        return self._access(e.target, mask, e.op, [(e.value, stored)], make)

    def step(self, e: ir.Step, mask: int) -> ir.Expr:
        def make(target: ir.Expr, _: list[ir.Variable]) -> ir.Expr:
            return ir.Step(NOWHERE, target.type, e.op, target, e.postfix)

        return self._access(e.target, mask, e.op, [], make, "post_" * e.postfix)

    def builtin(
        self, e: ir.Builtin, masks: list[int], combinations: list[tuple[Space, ...]]
    ) -> ir.Expr:
        """`masks` are those of the pointer arguments, and `combinations` the ways to call it."""
        key = (e.name, *masks, *[argument.type for argument in e.args])
        return call(self._tags.function(key, lambda: self._builtin(e, masks, combinations)), e.args)

    def _access(
        self,
        place: ir.Expr,
        mask: int,
        op: str,
        values: list[tuple[ir.Expr, Type]],
        make: Callable[[ir.Expr, list[ir.Variable]], ir.Expr],
        prefix: str = "",
    ) -> ir.Expr:
        path = _Path(place, self.accessors)
        type = path.pointer.type
        assert isinstance(type, Pointer)
        type = pointer_to(type.target, "global", not op, type.volatile)
        subscripts = [subscript.type for subscript in path.subscripts]
        value_types = [value_type for _, value_type in values]

        def write() -> ir.Function:
            pointer = parameter("p", type)
            indices = [parameter("ijk"[n % 3], index) for n, index in enumerate(subscripts)]
            operands = [parameter("value", value_type) for value_type in value_types]
            cases = []
            for space in reversed(spaces(mask)):
                target = path.rebuilt(self._tags.untagged(pointer, space), indices)
                cases.append(([(pointer, space, mask)], make(target, operands)))
            words = [prefix + _VERBS[op], type_word(type.target), *filter(None, path.words)]
            details = [word(mask), *map(type_word, subscripts + value_types)]
            params = [pointer, *indices, *operands]
            return helper(Name("_".join(words), details), place.type, params, *self._choice(cases))

        fields = [getattr(step, "field", None) for step in path.steps]
        key = (prefix, op, mask, type, *path.words, *fields, *subscripts, *value_types)
        args = [path.pointer, *path.subscripts, *[value for value, _ in values]]
        return call(self._tags.function(key, write), args)

    def _builtin(
        self, e: ir.Builtin, masks: list[int], combinations: list[tuple[Space, ...]]
    ) -> ir.Function:
        params = [parameter(chr(ord("a") + n), argument.type) for n, argument in enumerate(e.args)]
        pointers = [param for param in params if isinstance(param.type, Pointer)]
        cases = []
        for combination in sorted(combinations, key=lambda spaces: spaces.count("global")):
            tests = [
                test for test in zip(pointers, combination, masks, strict=True) if is_mixed(test[2])
            ]
            plain = {pointer: self._tags.untagged(pointer, space) for pointer, space, _ in tests}
            args = [plain.get(param) or use(param) for param in params]
            cases.append((tests, ir.Builtin(NOWHERE, e.type, e.name, args)))
        details = [type_word(pointers[0].type).removesuffix("_pointer"), "_".join(map(word, masks))]
        return helper(Name(f"tagged_{e.name}", details), e.type, params, *self._choice([*cases]))

    def _choice(
        self, cases: list[tuple[list[tuple[ir.Variable, Space, int]], ir.Expr]]
    ) -> list[ir.Stmt]:
        """Give the value of the first case whose pointers are in its spaces, or of the last."""
        (tests, value), *others = cases
        action = ir.Evaluate(NOWHERE, value) if value.type is VOID else ir.Return(NOWHERE, value)
        if not others:
            return [action]
        condition, *more = [self._tags.is_in(*test) for test in tests]
        for test in more:
            condition = ir.Binary(NOWHERE, test.type, "&&", condition, test)
        then, rest = ir.Block(NOWHERE, [action]), self._choice(others)
        if value.type is VOID:
            return [ir.If(NOWHERE, condition, then, ir.Block(NOWHERE, rest))]
        return [ir.If(NOWHERE, condition, then), *rest]
