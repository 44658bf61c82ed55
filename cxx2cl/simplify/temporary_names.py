"""A temporary is named for the parameter that it is made for, or else for what it holds.

    float tmp = a * b;   int tmp_2 = i++;   int tmp_3 = count(&v);   scale(&tmp);

becomes

    float factor = a * b;   int old_i = i++;   int count_result = count(&v);   scale(&factor);
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index

_LONGEST: Final = 24
_RESULTS: Final = {
    "+": "sum", "-": "difference", "*": "product", "/": "quotient", "%": "rest",
    "&": "masked", "|": "bits", "^": "bits", "<<": "shifted", ">>": "shifted",
}  # fmt: skip


def run(module: ir.Module, context: Context) -> None:
    for constant in module.constants:
        if _is_nameless(constant):
            constant.name = f"constant_{_by_type(constant.type)}"
    for function in module.functions:
        _name_parameters(function, context.index)
        declared = context.index.of(function, ir.Declare)
        if nameless := [s for s in declared if _is_nameless(s.variable)]:
            _name_locals(function, nameless, context.index)


def _is_nameless(variable: ir.Variable) -> bool:
    return variable.temporary and variable.name == ir.NAMELESS


def _name_parameters(function: ir.Function, index: Index) -> None:
    for param in filter(_is_nameless, function.params):
        used = any(use.variable is param for use in index.of(function, ir.Var))
        param.name = _by_type(param.type) if used or function.body is None else "unused"


def _name_locals(function: ir.Function, nameless: list[ir.Declare], index: Index) -> None:
    wanted: dict[ir.Variable, str] = {}
    for call in index.of(function, ir.Call):
        for param, argument in zip(call.function.params, call.args, strict=False):
            passed = argument.object if type(argument) is ir.AddressOf else argument
            if type(passed) is ir.Var and (name := _purpose(call.function, param)):
                wanted.setdefault(passed.variable, name)
    for s in nameless:
        variable = s.variable
        name = wanted.get(variable) or (_by_value(s.init) if s.init else None)
        variable.name = name if name and len(name) <= _LONGEST else _by_type(variable.type)


def _purpose(callee: ir.Function, param: ir.Variable) -> str | None:
    """A single letter says too little alone, and the library's names could pass for the user's."""
    if param.temporary or param.name in ("this", ir.FORWARDED):
        return None
    alone = len(param.name) > 1 and callee.kind != "library"
    return param.name if alone or not callee.name.word else f"{callee.name.word}_{param.name}"


def _by_value(e: ir.Expr) -> str | None:
    e = make.uncast(e)
    if type(e) is ir.Deref and type(e.pointer) is ir.Call:
        e = e.pointer
    if type(e) is ir.Call:
        if type(e.type) is it.Struct or not e.function.name.word:
            return None
        return f"{e.function.name.word}_result"
    if type(e) is ir.Builtin:
        return e.name.removeprefix("get_") if e.name.startswith("get_") else f"{e.name}_result"
    if type(e) is ir.Binary and type(e.type) is not it.Pointer:
        return _by_value(e.right) if e.op == "," else _RESULTS.get(e.op)
    if type(e) is ir.Conditional:
        return "chosen"
    if type(e) is ir.Step or type(e) is ir.Assign:
        age = "old" if type(e) is ir.Step and e.postfix else "new"
        return _around(f"{age}_", e.target, "")
    if type(e) is ir.AddressOf:
        return _around("", e.object, "_ptr")
    if type(e) is ir.Index:
        return _around("", e.base, "_item")
    return _around("saved_", e, "")


def _around(before: str, place: ir.Expr, after: str) -> str | None:
    """The nearest name on the way to `place`, between two words."""
    if type(place) is ir.Member:
        return before + place.field.name.strip("_") + after
    if type(place) is ir.Var:
        name = place.variable.name
        return None if name in (ir.NAMELESS, "this") else before + name.removeprefix(before) + after
    if type(place) is ir.Index:
        return _around(before, place.base, after)
    return _around(before, place.pointer, after) if type(place) is ir.Deref else None


def _by_type(t: it.Type) -> str:
    if type(t) is it.Struct or type(t) is it.Enum:
        return t.name.word or "object"
    if type(t) is it.Pointer:
        return f"{_by_type(t.target)}_ptr" if type(t.target) is it.Struct else "pointer"
    if type(t) is it.Array:
        return "items"
    return "flag" if t is it.BOOL else "value"
