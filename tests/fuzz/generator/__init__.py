"""Random C++ programs whose behaviour is defined, and the same in any order that C++ allows.

Importing a feature's module registers its rules. A rule makes one construct from a Scope.
"""

import contextlib

from fuzz.generator import (  # noqa: F401
    accessors,
    algorithms,
    aliases,
    chains,
    classes,
    code_pointers,
    floats,
    functions,
    groups,
    helpers,
    hierarchies,
    integers,
    kernel,
    lambdas,
    lifetimes,
    objects,
    packing,
    places,
    pointers,
    recursion,
    selections,
    spans,
    standard,
    statics,
    tuples,
    unions,
    variables,
)
from fuzz.generator.model import FIXED, NODE, Lvalue, Pointer
from fuzz.generator.scope import Program, Scope, Stuck


def generate(seed, inexact=True):
    """The program for a seed, as a Span. Unless `inexact`, no fused multiply-add can change it."""
    program = Program(seed, inexact=inexact)
    s = Scope(program, constexpr=program.rng.random() < 0.15)
    in_group = not s.constexpr and s.chance(0.12)
    program.linked &= not in_group  # a Node would carry a pointer past a barrier
    program.themes["indirect"] &= not (s.constexpr or in_group)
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
    for define in _definitions(s):
        parts.append(functions.retry(lambda define=define: define(s)))
    if not (s.constexpr or in_group):
        parts += [packing.define(s) for _ in range(s.pick([0] * 8 + [1, 2]))]
    parts.append(_constant_object(s))
    return _joined(program, parts, (groups if in_group else kernel).define(s))


def _definitions(s):
    """Each theme takes the place of other definitions, so that programs stay short."""
    library, aliasing = (bool(s.program.themes[name]) for name in ("library", "aliasing"))
    return [
        *[classes.define] * s.pick([1, 1, 2] if library else [1, 2, 3, 3]),
        *[standard.define] * s.pick([1, 2, 3]) * (library and not s.constexpr),
        *[accessors.define, s.pick([accessors.define, aliases.define])] * aliasing,
        *[functions.define] * (s.pick([1, 2]) - (aliasing or library)),
        *(_indirect(s) if s.program.themes["indirect"] else []),
    ]


def _indirect(s):
    """Variables come first: the log of their initialisers points to no shapes."""
    calls = s.program.rng.sample(
        [code_pointers.define, hierarchies.define, recursion.define], s.pick([1, 2, 2])
    )
    return [statics.define] * s.chance(0.5) + calls


def generate_with_vectors(seed):
    """It has no pointers or bit-fields, so Clang takes it as C++ for OpenCL."""
    program = Program(seed, themes={})
    program.linked = False
    # Lambdas know nothing of the vectors, and Clang lets address spaces leak into a deduced T&.
    unfit = {lambdas.closure, lambdas.invoked_at_once, places.chosen_by_call, pointers.exchange}
    program.weights.update({rule: 0 for rule in program.weights if rule.make in unfit})
    return _joined(program, [], kernel.with_vectors(Scope(program)))


def _joined(program, parts, main):
    text = "".join(parts) + main
    used = [code + "\n" for name, code in helpers.HELPERS.items() if name in text]
    parts = [*helpers.includes(text), helpers.log(program), *used, *parts]
    return spans.parse("".join(spans.mark(spans.OPTIONAL, part) for part in parts) + main)


def _constant_object(s):
    with contextlib.suppress(Stuck):
        cls, name = s.pick(s.program.classes), s.name("k")
        start = objects.braces(s.but(variables=[], level=FIXED, constexpr=True), cls)
        s.variables.insert(0, Lvalue(name, cls, False, fixed=True))
        return f"constexpr {cls.name} {name} = {start};\n"
    return ""
