"""Functions that call themselves and each other. A counter in the log ends the recursion."""

from dataclasses import replace

from fuzz.generator import functions, statements
from fuzz.generator.model import WRITES


def body(s, function, again, counter):
    """A body whose first few runs in a program call one of `again`, from anywhere in a block."""
    ordinary = functions.body(s, function, 1)
    if not again:
        return ordinary
    inside = s.inner(*functions.variables(function), function=function, exits=(), level=WRITES)
    inside.nesting = 1
    known = s.program.functions
    s.program.functions = [*known, *again * 3]
    try:
        text = statements.sequence(inside, s.pick([0, 1]))
        text += "".join(_call(inside.but(depth=1), function, again) for _ in range(s.pick([1, 2])))
    finally:
        s.program.functions = known
    return f"{{\nif (L.calls[{counter}]++ < 4) {{\n{text}}}\n{ordinary[2:]}"


def _call(s, function, again):
    callee = s.pick(again)
    alike = (callee.result, callee.by_reference) == (function.result, function.by_reference)
    if alike and s.chance(0.4):
        return f"return {functions.call_of(s, None, callee)[0]};\n"
    return functions.call_statement(s, None, callee) + "\n"


def define(s):
    group = [functions.signature(s, s.name("r"))]
    for name in [s.name("r") for _ in range(s.pick([0, 0, 1, 2]))]:
        group.append(
            replace(group[0], name=name) if s.chance(0.5) else functions.signature(s, name)
        )
    heads = [functions.head(function) for function in group]
    bodies = [body(s, function, group, 0) for function in group]
    s.program.functions += group
    definitions = (f"{head} {text}\n" for head, text in zip(heads, bodies, strict=True))
    return "".join([*(f"{head};\n" for head in heads[1:]), *definitions])
