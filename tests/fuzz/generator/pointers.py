"""Pointers to cells in all four spaces, which travel through variables, members and calls."""

from fuzz.generator.model import (
    BOOL,
    NODE,
    READS,
    WRITES,
    Lvalue,
    Pointer,
    Value,
    exactly,
    is_address,
    is_int,
)
from fuzz.generator.places import path
from fuzz.generator.scope import rule
from fuzz.generator.statements import block, loop_body


def _as(const, s, text, source_const):
    return f"((const {s.program.cell.name}*){text})" if const and not source_const else text


@rule("pointer", 10, leaf=True)
def variable(s, const):
    place = path(s, lambda type: isinstance(type, Pointer) and type.const <= const, read=True)
    return _as(const, s, place.text, place.type.const)


@rule("pointer", 3)
def conditional(s, const):
    return f"({s.condition()} ? {s.pointer(const)} : {s.pointer(const)})"


@rule("pointer", 1, READS)
def loaded(s, const):
    return s.lvalue(exactly(Pointer(s.program.cell, const))).text


@rule("pointer", 1)
def there_and_back(s, const):
    step = s.pick("123")
    return s.pick(["(&{0}[{1}] - {1})", "({1} + {0} - {1})"]).format(s.pointer(const), step)


@rule("pointer", 1, runtime=True)
def through_cast(s, const):
    type = Pointer(s.program.cell, const)
    # A pointer that passes through an integer must have one space. So must, in such a program,
    # those that share a buffer with numbers.
    if not s.program.arena and s.chance(0.3):
        root = s.pick(v for v in s.variables if v.rvalue and v.type == type)
        return f"(({type.name})(ulong){root})"
    return f"(({type.name})(const {s.pick(['void', 'char'])}*){s.pointer(const)})"


@rule("pointer", 1)
def through_template(s, const):
    form = s.pick(["same({})", "boxed({}).get()", "boxed(boxed({})).item.item"])
    return form.format(s.pointer(const))


@rule("pointer", 1, WRITES)
def assigned(s, const):
    return f"({s.lvalue(exactly(Pointer(s.program.cell, const)), True)} = {s.pointer(const)})"


@rule("condition", 1)
def same_cell(s):
    a, b = (operand.pointer(s.chance(0.5)) for operand in s.unordered(2))
    return f"({a} {s.pick(['==', '!='])} {b})"


@rule("value", 0.5)
def null_test(s):
    return Value.any(f"(!({s.condition()} ? {s.pointer(s.chance(0.5))} : nullptr))", BOOL)


@rule("statement", 4, leaf=True)
def retarget(s):
    place = s.lvalue(is_address, True)
    return f"{place} = {s.of_type(place.type)};"


@rule("statement", 1, leaf=True)
def exchange(s):
    a = s.at_most(READS).lvalue(lambda type: is_int(type) or is_address(type), True)
    return f"trade({a}, {s.at_most(READS).lvalue(exactly(a.type), True)});"


@rule("statement", 1)
def maybe_null(s):
    type, name = s.some_pointer(), s.name("p")
    start = f"{s.condition()} ? {s.pointer(type.const)} : nullptr"
    inside = s.inner(Lvalue(name, type, name=name))
    return f"if ({type.name} {name} = {start}) {block(inside)}"


@rule("statement", 1.5)
def walk(s):
    type, at, end = s.some_pointer(), s.name("p"), s.name("p")
    cell = Lvalue(f"(*{at})", type.cell, not type.const, name=at)
    start = f"{type.name} {at} = {s.pointer(type.const)}, *{end} = {at} + 3"
    return f"for ({start}; {at} {s.pick(['!=', '<'])} {end}; ++{at}) {loop_body(s.inner(cell))}"


@rule("node", 4, leaf=True)
def node(s):
    return path(s, exactly(NODE), read=True).text


@rule("node", 1)
def either_node(s):
    return f"({s.condition()} ? {s.expand('node')} : {s.expand('node')})"
