"""What an inliner takes: one-expression operators, unnamed lambdas and the library's functors."""

from fuzz.generator import functions
from fuzz.generator.model import (
    BOOL,
    READS,
    UINT,
    ULONG,
    WRITES,
    Function,
    Lvalue,
    Parameter,
    Value,
)
from fuzz.generator.objects import arguments
from fuzz.generator.scope import rule


def cell_parameters(s, modes):
    """All have one type, so that any two arguments may be one object."""
    return tuple(Parameter(s.name("a"), s.program.cell, mode) for mode in modes)


def _parameters(s):
    modes = [s.pick(["", "", "const&", "const&", "&"]) for _ in range(s.pick([1, 2, 2, 3]))]
    return cell_parameters(s, modes)


def _expression(s, own):
    """It may use a parameter twice, on one path, after a write, or never."""
    a, b = s.pick(own), s.pick(own)
    written = s.pick([v.text for v in own if v.writable] + [f"L.cells[{s.pick(range(4))}]"])
    forms = [
        f"{a} * 3ul + {a} + {b}",
        f"{s.condition()} ? {a} : 1",
        f"({a} & 1) && ({b} & 2)",
        f"{written} ^= 11, {a}",
        f"L.add(1), {a} + 2ul * {b}",
        "5",
    ]
    return s.pick(forms) if s.chance(0.5) else s.value()


def define(s):
    """An empty functor."""
    name = s.name("Op")
    function = Function(f"{name}{{}}", _parameters(s), s.some_int())
    own = functions.variables(function)
    head = f"{'constexpr ' * s.constexpr}{function.result.name} operator()"
    head += functions.parameter_list(function)
    result = _expression(s.inner(*own, nesting=0), own)
    s.program.functions.append(function)
    return f"struct {name} {{\n{head} const {{ return {result}; }}\n}};\n"


@rule("value", 2, WRITES, theme="aliasing")
def unnamed_lambda(s):
    function = Function("", _parameters(s), s.some_int())
    own = functions.variables(function)
    inside = s.in_lambda(*own, depth=min(s.depth, 1), nesting=0)
    early = "".join(
        f"if ({inside.condition()}) return {inside.value()}; " for _ in range(s.pick([0, 1, 1, 2]))
    )
    head = f"[&]{functions.parameter_list(function)} -> {function.result.name}"
    body = f"{{ {early}return {_expression(inside, own)}; }}"
    return Value.any(f"({head} {body}({arguments(s, function.parameters)}))", function.result)


@rule("value", 2, READS, theme="library")
def functor(s):
    """`logical_and` evaluates both of its arguments."""
    name = s.pick(["plus", "minus", "multiplies", "bit_xor", "less", "logical_and", "logical_or"])
    type = s.pick([UINT, ULONG])
    a, b = (at.of_type(type) for at in s.unordered(2))
    callee = f"std::{name}<{s.pick(['', type.name])}>{{}}"
    text = f"std::invoke({callee}, {a}, {b})" if s.chance(0.2) else f"{callee}({a}, {b})"
    return Value.any(text, BOOL if name.startswith("l") else type)


@rule("lvalue", 1.5, READS, theme="aliasing")
def through_cursor(s, wanted, writable):
    cell = s.pick(filter(wanted, [s.program.cell]))
    cursor = f"Cursor<{cell.name}>{{{s.at_most(READS).pointer(False)}, {s.pick(range(4))}}}"
    return Lvalue(f"({cursor}[{s.value()}])", cell)
