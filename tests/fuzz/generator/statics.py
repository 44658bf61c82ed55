"""Variables at program scope and static locals, which any later code may read and write."""

import contextlib

from fuzz.generator import objects
from fuzz.generator.model import Array, Lvalue, Pointer, declarator
from fuzz.generator.scope import Stuck, require, rule


def _share(s, variable):
    s.variables.append(variable)
    s.program.constants.append(variable)


def define(s):
    """Initialisers see a log of their own, so the order in which they run shows in its hash."""
    space, cell = s.name("start"), s.program.cell
    text = f"namespace {space} {{\n{cell.name} cells[6] = {{5, 4, 3}};\nLog L = {{7, 0, cells}};\n"
    made = [Lvalue(f"({space}::cells + 1)", Pointer(cell, False), False, fixed=True, rvalue=True)]
    early = s.but(variables=[Lvalue("L.cells", Pointer(cell, False), False, fixed=True)], depth=0)
    for _ in range(s.pick([1, 2, 3])):
        name, type = s.name("g"), s.pick([s.some_int(), Array(s.some_int(), 4), s.some_pointer()])
        starts = ["", " = {2, 7}"] if isinstance(type, Array) else ["", " = 9", " = L.add(1)"]
        start = s.pick([" = cells + 2", " = L.cells"] if isinstance(type, Pointer) else starts)
        text += f"{s.pick(['', 'static ', 'inline '])}{declarator(type, name)}{start};\n"
        made.append(Lvalue(f"{space}::{name}", type))
    with contextlib.suppress(Stuck):
        require(not s.program.linked)  # this log has no ring
        cls, name = s.pick(cls for cls in s.program.classes if not cls.logs), s.name("g")
        text += f"{cls.name} {name} = {objects.braces(early, cls)};\n"
        made.append(Lvalue(f"{space}::{name}", cls))
    for variable in made:
        _share(s, variable)
    s.program.start_logs.append(f"L.add({space}::L.hash);")
    return text + "}\n"


@rule("statement", 2, leaf=True, runtime=True, theme="indirect")
def static_local(s):
    require(s.program.start_logs)
    name, type = s.name("kept"), s.some_int()
    start = s.pick(["", " = 11", " = 11", " = L.count"])
    return f"{{\nstatic {type.name} {name}{start};\nL.add({name} ^= {s.value()});\n}}"
