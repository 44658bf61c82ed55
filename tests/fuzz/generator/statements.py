"""Blocks, branches, loops and jumps. Every loop has a counter that its body cannot change."""

import contextlib

from fuzz.generator import spans
from fuzz.generator.model import (
    INT,
    NODE,
    Array,
    Function,
    Lvalue,
    Pointer,
    exactly,
    is_class,
    is_int,
    is_standard,
)
from fuzz.generator.scope import Stuck, require, rule


def summary(text, type):
    """An expression that depends on all of an object's value."""
    if isinstance(type, Array):
        items = (summary(f"{text}[{i}]", type.element) for i in range(type.length)[-4:])
        return f"({' + '.join(f'{item} * {2 * i + 3}ul' for i, item in enumerate(items))})"
    if isinstance(type, Pointer):
        return f"{text}[1]"
    if is_standard(type):
        return f"sum{type.name}({text})"
    if type is NODE:
        return f"({text}->next->id + {text}->cells[0] * 4ul)"
    return f"{text}.sum()" if is_class(type) else "0" if isinstance(type, Function) else text


def log_all(variables):
    lines = (f"L.add({summary(v.text, v.type)});\n" for v in variables)
    return "".join(spans.mark(spans.STATEMENT, line) for line in lines)


def sequence(s, count):
    """Statements in this scope, which end by logging what they declared."""
    known = len(s.variables)
    text = "".join(s.statement() for _ in range(count))
    return text + log_all(s.variables[known:])


def block(s, *exits, last=""):
    inside = s.inner(nesting=s.nesting - 1, exits=s.exits + exits)
    first = _guarded_exit(inside, exits) if exits and s.chance(0.25) else ""
    return f"{{\n{first}{sequence(inside, s.pick([1, 2, 2, 3]))}{last}}}"


def _guarded_exit(s, exits):
    """An object whose destructor logs, and a jump that must run it."""
    classes = [cls for cls in s.program.classes if cls.logs]
    if not classes:
        return ""
    s, cls = s.but(depth=0), s.pick(classes)
    guard = f"{cls.name} {s.name('v')} = {s.object(cls)};"
    lines = [guard, f"if ({s.condition()}) {s.pick(exits)}"]
    return "".join(spans.mark(spans.STATEMENT, line + "\n") for line in lines)


def loop_body(s):
    return block(s, "break;", "continue;", "continue;")


def _counter(s):
    name = s.name("i")
    return name, s.inner(Lvalue(name, INT, False, name=name))


def _jump(s):
    if s.function and s.chance(0.4 if s.exits else 1):
        return returning(s)
    return s.pick(s.exits)


def returning(s):
    result = s.function.result
    if result is None:
        return "return;"
    if s.function.by_reference:
        return f"return {s.subscript(False)};"
    if is_class(result) and not result.logs and s.chance(0.5):  # so elision cannot show
        with contextlib.suppress(Stuck):
            return f"return {s.lvalue(exactly(result))};"
    return f"return {s.value() if is_int(result) else s.of_type(result)};"


@rule("statement", 6, leaf=True)
def early_exit(s):
    return f"if ({s.condition()}) {_jump(s)}"


@rule("statement", 4)
def branch(s):
    text = f"if ({s.condition()}) {block(s, last=_last(s))}"
    if s.chance(0.3):
        text += spans.mark(spans.OPTIONAL, f" else if ({s.condition()}) {block(s)}")
    return text + spans.mark(spans.OPTIONAL, f" else {block(s)}" if s.chance(0.5) else "")


def _last(s):
    return spans.mark(spans.STATEMENT, f"{s.pick(s.exits)}\n") if s.exits and s.chance(0.3) else ""


@rule("statement", 1)
def branch_with_initialiser(s):
    s = s.inner()
    return f"if ({s.expand('declaration')} {s.condition()}) {block(s)} else {block(s)}"


def _optional(s, form, make):
    return spans.mark(spans.OPTIONAL, form.format(make())) if s.chance(0.5) else ""


@rule("statement", 3)
def for_loop(s):
    i, s = _counter(s)
    test = f"{i} < 3" + _optional(s, " && ({} || L.count % 4)", s.condition)
    step = f"++{i}" + _optional(s, ", (void){}", s.value)
    return f"for (int {i} = 0; {test}; {step}) {loop_body(s)}"


@rule("statement", 2)
def while_loop(s):
    i, s = _counter(s)
    test = _optional(s, "({} || L.count % 4) && ", s.condition) + f"++{i} < 3"
    form = s.pick(["while ({test}) {body}", "do {body} while ({test});"])
    return f"{{\nint {i} = 0;\n{form.format(test=test, body=loop_body(s))}\n}}"


@rule("statement", 1.5)
def range_for(s):
    array = s.lvalue(lambda type: isinstance(type, Array) and not isinstance(type.element, Array))
    name, mode = s.name("v"), s.pick(["auto", "auto&", "const auto&", "auto&&"])
    writable = mode == "auto" or (array.writable and "const" not in mode)
    item = Lvalue(name, array.type.element, writable, name=name)
    return f"for ({mode} {name} : {array}) {loop_body(s.inner(item))}"


@rule("statement", 3)
def switch(s):
    s = s.inner()
    head = f"{s.expand('declaration')} " if s.chance(0.25) else ""
    head += f"{s.value()} & 3"
    labels = ["case 0:", "case 1:", "case 2: case 3:", "default:"]
    cases = ""
    for label in s.program.rng.sample(labels, s.pick([2, 3])):
        ending = s.pick(["", "break;", "break;", *s.exits[-1:]])
        body = spans.mark(spans.STATEMENT, block(s.but(nesting=1), "break;"))
        cases += spans.mark(spans.OPTIONAL, f"{label} ;{body} {ending}\n")
    return f"switch ({head}) {{\n{cases}}}"


@rule("statement", 1.5, runtime=True)
def goto_forward(s):
    label = s.name("done")
    return f"{{\n{block(s, f'goto {label};', f'goto {label};')}\n{label}:;\n}}"


@rule("statement", 1, runtime=True)
def goto_back(s):
    """The jump passes back over declarations, which destroys their objects."""
    (i, s), label = _counter(s), s.name("again")
    jump = f"if (++{i} < 3) goto {label};"
    body = sequence(s.inner(nesting=s.nesting - 1, exits=(*s.exits, f"{{ {jump} }}")), 2)
    return f"{{\nint {i} = 0;\n{label}:;\n{body}{jump}\n}}"


@rule("statement", 1.5)
def shadow(s):
    """A jump from within must still destroy the hidden object."""
    hidden = s.pick(v.name for v in s.variables if v.name not in ("", "L", "this"))
    require(not any(hidden in jump for jump in s.exits))  # the counter of a goto
    s = s.but(variables=[v for v in s.variables if v.name != hidden], nesting=s.nesting - 1)
    return f"{{\n{s.expand('declaration', hidden)}\n{sequence(s, 2)}}}"
