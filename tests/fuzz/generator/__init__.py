"""Random C++ programs whose behaviour is defined, and the same in any order that C++ allows.

Importing a feature's module registers its rules. A rule makes one construct from a Scope.
"""

import contextlib

from fuzz.generator import (  # noqa: F401
    classes,
    functions,
    integers,
    kernel,
    lambdas,
    library,
    lifetimes,
    objects,
    places,
    pointers,
    spans,
    variables,
)
from fuzz.generator.model import FIXED, NODE, Lvalue, Pointer
from fuzz.generator.scope import Program, Scope, Stuck


def generate(seed):
    """The program for a seed, as a Span."""
    program = Program(seed)
    s = Scope(program, constexpr=program.rng.random() < 0.15)
    cell = program.cell
    numbers = ", ".join(str(s.pick(range(128))) for _ in range(4))
    space = "constexpr" if s.constexpr or s.chance(0.5) else "__constant"
    parts = [f"{space} {cell.name} table[4] = {{{numbers}}};\n"]
    program.constants.append(
        Lvalue("(+table)", Pointer(cell, True), False, fixed=True, rvalue=True)
    )
    cells = Lvalue("L.cells", Pointer(cell, False), False, fixed=True, name="L")
    ring = Lvalue("L.ring", NODE, False, fixed=True, name="L")
    s.variables = [*program.constants, cells] + [ring] * program.linked

    if s.chance(0.75):
        parts.append(lifetimes.tracer(s))
    for define in [classes.define] * s.pick([1, 2, 3, 3]) + [functions.define] * s.pick([1, 2]):
        parts.append(functions.retry(lambda define=define: define(s)))
    parts.append(_constant_object(s))
    return _joined(program, parts, kernel.define(s))


def generate_with_vectors(seed):
    """It has no pointers or bit-fields, so Clang takes it as C++ for OpenCL."""
    program = Program(seed)
    program.linked = False
    # Lambdas know nothing of the vectors, and Clang lets address spaces leak into a deduced T&.
    unfit = {lambdas.closure, lambdas.invoked_at_once, places.chosen_by_call, pointers.exchange}
    program.weights.update({rule: 0 for rule in program.weights if rule.make in unfit})
    return _joined(program, [], kernel.with_vectors(Scope(program)))


def _joined(program, parts, main):
    text = "".join(parts) + main
    used = [code + "\n" for name, code in library.HELPERS.items() if name in text]
    parts = ["#include <new>\n" * ("new (" in main), library.log(program), *used, *parts]
    return spans.parse("".join(spans.mark(spans.OPTIONAL, part) for part in parts) + main)


def _constant_object(s):
    with contextlib.suppress(Stuck):
        cls, name = s.pick(s.program.classes), s.name("k")
        start = objects.braces(s.but(variables=[], level=FIXED, constexpr=True), cls)
        s.variables.insert(0, Lvalue(name, cls, False, fixed=True))
        return f"constexpr {cls.name} {name} = {start};\n"
    return ""
