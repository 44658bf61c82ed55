"""Random C++ programs whose behaviour is defined, and the same in any order that C++ allows.

Importing a feature's module registers its rules. A rule makes one construct from a Scope.
"""

import contextlib
import re

from fuzz.generator import (  # noqa: F401
    classes,
    functions,
    integers,
    lambdas,
    library,
    lifetimes,
    objects,
    pointers,
    spans,
    statements,
    variables,
)
from fuzz.generator.model import FIXED, WRITES, Lvalue, Pointer
from fuzz.generator.scope import Program, Scope, Stuck


def generate(seed):
    """The program for a seed, as a Span."""
    program = Program(seed)
    s = Scope(program, constexpr=program.rng.random() < 0.15)
    cell = program.cell
    numbers = ", ".join(str(s.pick(range(128))) for _ in range(4))
    space = "constexpr" if s.constexpr or s.chance(0.5) else "__constant"
    parts = [f"{space} {cell.name} table[4] = {{{numbers}}};\n"]
    program.constants.append(Lvalue("(+table)", Pointer(cell, True), False, fixed=True))
    cells = Lvalue("L.cells", Pointer(cell, False), False, fixed=True, name="L")
    s.variables = [*program.constants, cells]

    if s.chance(0.75):
        parts.append(lifetimes.tracer(s))
    for define in [classes.define] * s.pick([1, 2, 3]) + [functions.define] * s.pick([1, 2]):
        parts.append(functions.retry(lambda define=define: define(s)))
    parts.append(_constant_object(s))
    main = _folded(s) if s.constexpr else _kernel(s)

    text = "".join(parts) + main
    used = [code + "\n" for name, code in library.HELPERS.items() if re.search(name, text)]
    parts = ["#include <new>\n" * ("new (" in main), library.LOG.replace("CELL", cell.name), *parts]
    parts[2:2] = used
    return spans.parse("".join(spans.mark(spans.OPTIONAL, part) for part in parts) + main)


def _constant_object(s):
    with contextlib.suppress(Stuck):
        cls, name = s.pick(s.program.classes), s.name("k")
        start = objects.braces(s.but(variables=[], level=FIXED, constexpr=True), cls)
        s.variables.insert(0, Lvalue(name, cls, False, fixed=True))
        return f"constexpr {cls.name} {name} = {start};\n"
    return ""


def _lines(lines):
    return "".join(spans.mark(spans.STATEMENT, line + "\n") for line in lines)


def _place_log(s, cells):
    start = f"{{1, 0, {cells}}}"
    if s.constexpr:
        return f"Log L = {start};"
    in_local = f"__local Log L;\nL = Log{start};"
    return s.pick([f"Log L = {start};", in_local, f"Log& L = *new (heap + 64) Log{start};"])


def _place_objects(s):
    """Objects in global and local memory. Returns their construction and their destruction."""
    first, last = [], []
    cls = s.pick(s.program.classes)
    for index in range(s.pick([0, 1, 2, 3])):
        cls, name = cls if s.chance(0.5) else s.pick(s.program.classes), s.name("o")
        room, where = "", f"heap + {8192 * (index + 1)}"
        if s.chance(0.5):
            room, where = (
                f"__local ulong room{index}[sizeof({cls.name}) / 8 + 1];\n",
                f"room{index}",
            )
        with contextlib.suppress(Stuck):
            start = objects.initialiser(s.but(depth=0), cls)
            first.append(f"{room}{cls.name}* {name} = new ({where}) {cls.name}{start};")
            last.append(f"L.add({name}->sum());\n{name}->~{cls.name.partition('<')[0]}();")
            s.variables.append(Lvalue(f"(*{name})", cls, name=name))
    return first, last


def _work(s):
    """The statements that leave the checksum in L."""
    first, roots, buffers = pointers.buffers(s)
    first.append(_place_log(s, s.pick(roots)))
    s = s.inner(*roots, level=WRITES)
    placed, last = ([], []) if s.constexpr else _place_objects(s)
    inside = s.inner()
    body = "".join(_lines([inside.expand("declaration")]) for _ in range(2))
    body += statements.sequence(inside, 5)
    for function in s.program.functions:
        with contextlib.suppress(Stuck):
            body += _lines([functions.call_statement(inside.but(depth=1), None, function)])
    body += statements.log_all(inside.variables[len(s.variables) :][:2])
    last += [f"for (int i = 0; i < 6; ++i) L.add({buffer}[i]);" for buffer in buffers]
    return f"{_lines(first + placed)}{{\n{body}}}\n{_lines(last)}"


_KERNEL = "__kernel void test(__global int* out, __global uchar* heap) {\n"


def _kernel(s):
    return f"{_KERNEL}{_work(s)}out[0] = L.hash;\nout[1] = L.count;\n}}\n"


def _folded(s):
    """The same work at compile time and on the device."""
    text = f"constexpr uint work(uint start) {{\n{_work(s)}return L.hash + start;\n}}\n"
    uses = ["constexpr uint folded = work(0);\nout[0] = folded;", "out[1] = work(heap[0]);"]
    return f"{text}{_KERNEL}{_lines(uses)}}}\n"
