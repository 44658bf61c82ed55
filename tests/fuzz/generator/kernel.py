"""The kernel: it sets up memory in each space, runs random statements and stores the checksum."""

import contextlib

from fuzz.generator import (
    functions,
    hierarchies,
    objects,
    packing,
    spans,
    standard,
    statements,
    vectors,
)
from fuzz.generator.model import NODE, Lvalue, Pointer
from fuzz.generator.scope import Stuck

HEAD = "__kernel void test(__global int* out, __global uchar* heap) {\n"


def define(s):
    if not s.constexpr:
        return f"{HEAD}{_work(s)}out[0] = L.hash;\nout[1] = L.count;\n}}\n"
    # The same work is done at compile time and on the device.
    text = f"constexpr uint work(uint start) {{\n{_work(s)}return L.hash + start;\n}}\n"
    uses = ["constexpr uint folded = work(0);\nout[0] = folded;", "out[1] = work(heap[0]);"]
    return f"{text}{HEAD}{lines(uses)}}}\n"


def with_vectors(s):
    declarations, logging = vectors.declare(s)
    body = lines(["Log L = {1, 0};", *declarations]) + statements.sequence(s, 10) + lines(logging)
    return f"{HEAD}{body}out[0] = L.hash;\nout[1] = L.count;\n}}\n"


def lines(texts):
    return "".join(spans.mark(spans.STATEMENT, line + "\n") for line in texts)


def _work(s):
    buffers = _buffers(s)
    pointer = Pointer(s.program.cell, False)
    cells = [_root(f"({name} + {s.pick('012')})", pointer) for name in buffers]
    nodes = _nodes(s, cells) if s.program.linked else {}
    links = [_root(f"(&{name})", NODE) for name in nodes]
    log = _log(s, ", ".join(s.pick(roots).text for roots in (cells, links) if roots))
    s = s.inner(*cells, *links)
    shapes, ended = hierarchies.objects(s)
    placed, destroyed = ([], []) if s.constexpr else _objects(s)

    inside = s.inner()
    body = lines(inside.expand("declaration") for _ in range(2))
    for type in s.program.standards:
        with contextlib.suppress(Stuck):
            body += lines([standard.declaration(inside.but(depth=1), type=type)])
    declared = inside.variables[len(s.variables) :]
    body += statements.sequence(inside, 5)
    for function in s.program.functions:
        with contextlib.suppress(Stuck):
            body += lines([functions.call_statement(inside.but(depth=1), None, function)])

    first = lines([*buffers.values(), *nodes.values(), log, *shapes, *placed, *packing.uses(s)])
    sums = [f"for (int i = 0; i < 6; ++i) L.add({name}[i]);" for name in buffers]
    last = lines(destroyed + ended + sums + s.program.start_logs) + statements.log_all(links)
    return f"{first}{{\n{body}{statements.log_all(declared)}}}\n{last}"


def _root(text, type):
    return Lvalue(text, type, writable=False, fixed=True, rvalue=True)


def _buffers(s):
    """The declarations of six cells in each space, by name."""
    cell = s.program.cell.name
    numbers = ", ".join(str(s.pick(range(128))) for _ in range(6))
    buffers = {"own": f"{cell} own[6] = {{{numbers}}};"}
    if not s.constexpr:
        each = "for (int i = 0; i < 6; ++i)"
        buffers["shared"] = f"__local {cell} shared[6];\n{each} shared[i] = 3 * i + 1;"
        buffers["far"] = f"{cell}* const far = ({cell}*)heap;\n{each} far[i] = 100 - 7 * i;"
    return buffers


def _placed(s, type, name, start, offset):
    """The declaration of a plain struct in some space."""
    own = f"{type} {name} = {{{start}}};"
    shared = f"__local {type} {name};\n{name} = {type}{{{start}}};"
    far = f"{type}& {name} = *({type}*)(heap + {offset});\n{name} = {{{start}}};"
    return own if s.constexpr else s.pick([own, shared] + [far] * s.program.arena)


def _log(s, pointers):
    return _placed(s, "Log", "L", f"1, 0, {pointers}", 64)


def _nodes(s, cells):
    nodes = {}
    for i in range(3):
        start = f"&node{s.pick(range(i + 1))}, {s.pick(cells)}, {i}"
        nodes[f"node{i}"] = _placed(s, "Node", f"node{i}", start, 128 + 32 * i)
    return nodes


def _objects(s):
    """Objects in global and local memory. Returns their construction and their destruction."""
    first, last = [], []
    cls = s.pick(s.program.classes)
    for index in range(s.pick([0, 1, 2, 3])):
        cls, name = cls if s.chance(0.5) else s.pick(s.program.classes), s.name("o")
        room, where = "", f"heap + {8192 * (index + 1)}"
        if not s.program.arena or s.chance(0.4):
            where = f"room{index}"
            room = f"alignas(32) __local ulong {where}[sizeof({cls.name}) / 8 + 1];\n"
        with contextlib.suppress(Stuck):
            start = objects.initialiser(s.but(depth=0), cls)
            first.append(f"{room}{cls.name}* {name} = new ({where}) {cls.name}{start};")
            last.append(f"L.add({name}->sum());\n{name}->~{cls.own_name}();")
            s.variables.append(Lvalue(f"(*{name})", cls, name=name))
    for type in s.program.standards[: s.pick([0, 1])]:
        name, room, where = s.name("o"), "", "heap + 32768"
        if not s.program.arena or s.chance(0.4):
            where = "room"
            room = f"alignas(32) __local ulong room[sizeof({type.name}) / 8 + 1];\n"
        with contextlib.suppress(Stuck):
            start = s.but(depth=0).of_type(type)
            first.append(f"{room}{type.name}* {name} = new ({where}) {type.name}({start});")
            last.append(f"L.add(sum{type.name}(*{name}));\n{name}->~{type.name}();")
            s.variables.append(Lvalue(f"(*{name})", type, name=name))
    return first, last
