"""References whose targets, or whose makings, change between the binding and the reads.

Among all of a program's variables such a meeting is rare, so these rules work with two or three.
"""

import re

from fuzz.generator import functions, spans
from fuzz.generator.accessors import cell_parameters
from fuzz.generator.model import READS, ULONG, Function, Lvalue, exactly
from fuzz.generator.scope import rule
from fuzz.generator.statements import log_all

# READ and WRITE are expressions, TEST is a condition and ANY is some statement.
_SHAPES = [
    "WRITE;\nL.add(READ);",
    "L.add(READ);\nWRITE;\nL.add(READ);",
    "ANY\nL.add(READ);",
    "if (TEST) WRITE; else ANY\nL.add(READ);",
    "L.add((WRITE, READ));",
    "if (TEST && (WRITE, TEST)) L.add(1);\nL.add(READ);",
    "L.add(TEST || (WRITE, TEST) ? READ : 2);",
    "const auto COPY = READ;\nWRITE;\nL.add(COPY);",
    "const ulong COPY = (WRITE, READ);\nif (TEST) L.add(COPY);",
    "const ulong COPY = READ + 1ul;\nfor (int I = 0; I < 2; ++I) { WRITE; L.add(COPY); }",
    "for (int I = 0; I < 3; ++I) { L.add(READ); WRITE; }",
    "for (int I = 0; I < 3; ++I, WRITE) { if (TEST) continue; L.add(READ); }",
    "for (int I = 0; WRITE, I < 2; ++I) L.add(READ);",
    "for (int I = 0; L.add(READ), I < 2; ++I) WRITE;",
    "int I = 0;\ndo { if (TEST) continue; WRITE; } while (L.add(READ), ++I < 3);",
    "switch (L.count & 1) { case 0: WRITE; default: L.add(READ); }",
]
_JUMPS = [
    "int I = 0;\nLABEL: L.add(READ);\nWRITE;\nif (++I < 3) goto LABEL;",
    "if (TEST) goto LABEL;\nWRITE;\nLABEL: L.add(READ);",
    "int I = 0;\ngoto LABEL;\nwhile (++I < 3) { L.add(READ); LABEL: WRITE; }",
]


def _interleaved(s, read, write):
    """Statements that mix what the two functions make."""
    names = {"I": s.name("i"), "COPY": s.name("v"), "LABEL": s.name("at")}
    s = s.but(depth=1, nesting=0)
    makers = {
        "READ": read,
        "WRITE": lambda: f"(void)({write()})",
        "TEST": s.but(depth=0).condition,
        "ANY": lambda: f"{{ {s.inner().statement()} }}",
    }
    shape = s.pick(_SHAPES + _JUMPS * (not s.constexpr))
    text = re.sub(r"\b(I|[A-Z]{3,})\b", lambda w: names.get(w[0]) or makers[w[0]](), shape)
    return spans.mark(spans.STATEMENT, f"{{\n{text}\n}}\n")


def _write(s, places):
    a, b, bits = s.pick(places), s.pick(places), s.pick(range(1, 128))
    forms = [f"{a} ^= {bits}", f"{a} = {b} ^ {bits}", f"poke({a}, {bits})", f"prod(&{a})"]
    forms += [f"[&] {{ {a} ^= {bits}; }}()", f"L.add(around({b}, [&] {{ {a} ^= {bits}; }}))"]
    if s.program.themes["library"] and not s.constexpr:
        forms += [f"std::swap({a}, {b})", f"std::exchange({a}, {bits})"]
        forms += [f"std::tie({a}, std::ignore) = std::make_pair({b} ^ {bits}, 0)"]
    return s.pick(forms)


def _few(s):
    """Declares two cells: new ones, or other names for old ones. Returns a scope with only them."""
    lines, places, cell = [], [], s.program.cell
    for name in (s.name("v"), s.name("v")):
        form = s.pick(["{0} {1} = {2};", "{0} {1} = {2};", "{0}& {1} = {3};", "{0}* {1} = &{3};"])
        at = s.inner(*places, depth=0)
        lines.append(form.format(cell.name, name, at.value(), at.lvalue(exactly(cell), True)))
        places.append(Lvalue(f"(*{name})" if "*" in form else name, cell, name=name))
    kept = [v for v in s.variables if v.name == "L"]
    return "\n".join(lines) + "\n", places, s.but(variables=[*kept, *places, *places])


@rule("statement", 7, theme="aliasing")
def target_changes(s):
    start, places, s = _few(s)
    name, cell = s.name("v"), s.program.cell
    target = s.but(depth=s.pick([0, 1, 1, 2])).lvalue(exactly(cell))
    if s.chance(0.3):
        a, b = s.program.rng.sample(places, 2)
        target = s.pick(
            [f"std::max({a}, {b})", f"Larger{{}}({a}, {b})", f"({a} < {b} ? {a} : {b})"]
        )
    spelt = s.pick([f"const {cell.name}&", "const auto&", "auto&&"])
    s = s.inner(Lvalue(name, cell, False, name=name))
    uses = _interleaved(s, lambda: name, lambda: _write(s, places))
    return f"{{\n{start}{spelt} {name} = {target};\n{uses}{log_all(places)}}}"


@rule("statement", 3, theme="aliasing")
def guarded_call(s):
    """A call that needs statements to be written out, in an operand that may be skipped."""
    start, places, s = _few(s)
    s = s.but(depth=0, nesting=0)
    write, read = f"(void)({_write(s, places)})", s.pick(places)
    call = s.pick(
        [
            f"[](ulong x) {{ return x * x; }}(({write}, {read}))",
            f"[&] {{ const ulong old = {read}; {write}; return old; }}()",
        ]
    )
    test = s.name("v")
    form = s.pick(["{0} && {1}", "{0} || {1}", "{0} ? {1} : 2", "{0} ? 2 : {1}"])
    guard = f"const bool {test} = {s.condition()};"
    return f"{{\n{start}{guard}\nL.add({form.format(test, call)});\n{log_all(places)}}}"


# A view, a cell that is found through it, and ways to change the view alone.
_VIEWS = [
    ("uint @ = 1; $* const @p = #;", "@p[@ & 3]", ["++@", "@ += 3", "poke(@, 1)"]),
    ("$* @ = #;", "@[1]", ["@ = #", "@ = L.cells"]),
    ("Cursor<$> @{#, 0};", "*@", ["++@", "@()", "@.at ^= 2", "@.p = #"]),
    ("Cursor<$> @{#, 1};", "@()", ["++@", "@() ^= 6"]),
]
_LIBRARY_VIEWS = [
    ("std::span<$> @(#, 4);", "@.front()", ["@ = @.subspan(@.size() > 1)", "@ = {#, 3}"]),
    (
        "std::span<$> @(#, 4);",
        "@[@.size() - 1]",
        ["@ = @.first(@.size() / 2 + 1)", "@.back() ^= 3"],
    ),
    ("std::pair<$*, uint> @(#, 0);", "@.first[@.second & 3]", ["++@.second", "@ = {#, 2}"]),
    ("auto @ = std::ref<$>(#[1]);", "@.get()", ["@ = std::ref<$>(#[2])", "@.get() ^= 3"]),
]


@rule("statement", 4, theme="aliasing")
def view_changes(s):
    view, name, cell = s.name("w"), s.name("v"), s.program.cell
    start, found, changes = s.pick(_VIEWS + _LIBRARY_VIEWS * (not s.constexpr))

    def filled(form):
        form = form.replace("@", view).replace("$", cell.name)
        return re.sub("#", lambda _: s.but(depth=0, level=READS).pointer(False), form)

    binding = f"{s.pick(['auto&', 'const auto&', 'auto'])} {name} = {filled(found)};"
    uses = _interleaved(s, lambda: name, lambda: filled(s.pick(changes)))
    return f"{{\n{filled(start)}\n{binding}\n{uses}L.add({filled(found)});\n}}"


def define(s):
    """A function that reads one reference parameter and writes what may be the same object."""
    modes = ["const&", s.pick(["&", "&", "const&", ""])]
    function = Function(s.name("f"), cell_parameters(s, modes), ULONG)
    own = functions.variables(function)
    places = [v.text for v in own if v.writable] * 4 + [f"L.cells[{s.pick(range(4))}]"]
    inside = s.inner(*own, function=function)
    uses = _interleaved(inside, lambda: own[0].text, lambda: _write(s, places))
    s.program.functions.append(function)
    head = f"{'constexpr ' * s.constexpr}ulong {function.name}{functions.parameter_list(function)}"
    return f"{head} {{\n{uses}return {s.pick(own)};\n}}\n"


@rule("statement", 6, theme="aliasing")
def one_object_twice(s):
    function = s.pick(
        f
        for f in s.program.functions
        if not f.generic and all(p.type == s.program.cell for p in f.parameters)
    )
    start, places, s = _few(s)
    s = s.but(variables=s.variables[: s.pick([-3, -2])], depth=s.pick([0, 1]))
    return f"{{\n{start}{functions.call_statement(s, None, function)}\n{log_all(places)}}}"
