"""A kernel for several work-items, which share local and global memory without a race.

Between two barriers, either each work-item owns four cells of a buffer or all only read it.
No pointer lives from one such phase to the next.
"""

from fuzz.generator import kernel, statements
from fuzz.generator.model import UINT, Lvalue, Pointer

_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"

# MINE is a cell that only this work-item writes, and THEIRS is another's. Each | is a barrier.
_EXCHANGES = [
    "const auto& seen = THEIRS; L.add(seen); | MINE ^= L.hash; | L.add(seen);",
    "const auto seen = THEIRS; | MINE ^= L.hash; | L.add(seen);",
    "L.add(around(THEIRS, [&] { | MINE ^= L.hash; | }));",
    "L.add([&](const auto& seen, auto& mine) { | mine ^= L.hash; | return seen; }(THEIRS, MINE));",
    "const auto& seen = std::max(THEIRS, MINE); | MINE ^= L.hash; | L.add(seen);",
    "for (int i = 0; i < 3; ++i) { auto next = std::min(THEIRS, MINE); | MINE = next ^ id; | }",
    "for (uint step = SIZE / 2; step; step /= 2) {\n"
    "if (id < step) BUFFER[id] = std::max(BUFFER[id], BUFFER[id + step]);\n|\n}\nL.add(BUFFER[0]);",
]


def _slice(s, buffer, size):
    """No two work-items get the same one."""
    owner = s.pick([f"(id + {s.pick(range(size))}) % {size}", f"({size - 1} - id)"])
    return f"{buffer} + {owner} * 4"


def _phase(s, size):
    text, inside = "", s.inner(nesting=1)
    for buffer in ("tile", "far"):
        name, type = s.name("p"), Pointer(s.program.cell, s.chance(0.3))
        anywhere = f"{buffer} + L.hash % {4 * size - 3}"
        text += (
            f"{type.name} const {name} = {anywhere if type.const else _slice(s, buffer, size)};\n"
        )
        inside.variables.append(Lvalue(name, type, False, fixed=True, rvalue=True, name=name))
    return f"{{\n{text}{statements.sequence(inside, 3)}}}"


def _exchange(s, size):
    buffer = s.pick(["tile", "tile", "far"])
    text = s.pick(_EXCHANGES).replace("|", _BARRIER).replace("BUFFER", buffer)
    text = text.replace("THEIRS", f"{buffer}[(id + 1) % SIZE]").replace("MINE", f"{buffer}[id]")
    return f"{{\n{text.replace('SIZE', str(size))}\n}}"


def define(s):
    size, cell = s.pick([2, 3, 8, 8, 40]), s.program.cell
    own = Lvalue("(+own)", Pointer(cell, False), False, fixed=True, rvalue=True)
    s = s.inner(own, Lvalue("id", UINT, False, fixed=True, name="id"))
    each = "for (uint i = 4 * id; i < 4 * id + 4; ++i)"
    text = f"""// group: {size}
{kernel.HEAD}const uint id = get_local_id(0);
{cell.name} own[4] = {{3, 1, 4, 1}};
__local {cell.name} tile[{4 * size}];
{cell.name}* const far = ({cell.name}*)heap;
Log L = {{id + 1, 0, own}};
{each} tile[i] = 37 * i + 1, far[i] = 100 - 59 * i;
{_BARRIER}
"""
    steps = [make(s, size) for make in s.program.rng.sample([_phase, _exchange] * 2, 4)]
    if s.chance(0.3):
        steps[0] = f"for (int round = 0; round < 2; ++round) {{\n{steps[0]}\n{_BARRIER}\n}}"
    text += kernel.lines(f"{step}\n{_BARRIER}" for step in steps)
    return f"{text}{each} L.add(tile[i] + 3ul * far[i] + own[i % 4]);\nout[id] = L.hash;\n}}\n"
