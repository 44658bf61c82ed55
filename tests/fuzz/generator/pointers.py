"""Pointers to cells in all four spaces, which travel through variables, members and calls."""

from fuzz.generator.model import BOOL, READS, WRITES, Int, Lvalue, Pointer, Value, exactly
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
    middle = s.pick(["const void*", "const char*", "ulong"])
    return f"(({Pointer(s.program.cell, const).name})({middle}){s.pointer(const)})"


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
    return assigned(s, s.chance(0.4)) + ";"


@rule("statement", 1, leaf=True)
def exchange(s):
    a = s.at_most(READS).lvalue(lambda type: isinstance(type, Int | Pointer), True)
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


def buffers(s):
    """Declares cells in each space that the scope allows. Returns lines, pointers and names."""
    cell = s.program.cell
    numbers = ", ".join(str(s.pick(range(128))) for _ in range(6))
    lines, names = [f"{cell.name} own[6] = {{{numbers}}};"], ["own"]
    if not s.constexpr:
        lines += [
            f"__local {cell.name} shared[6];",
            f"{cell.name}* const far = ({cell.name}*)heap;",
        ]
        lines += ["for (int i = 0; i < 6; ++i) { shared[i] = 3 * i + 1; far[i] = 100 - 7 * i; }"]
        names += ["shared", "far"]
    roots = [
        Lvalue(f"({name} + {s.pick('012')})", Pointer(cell, False), False, fixed=True)
        for name in names
    ]
    return lines, roots, names
