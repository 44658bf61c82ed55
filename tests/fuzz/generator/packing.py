"""Structs with attributes that change their layout.

A reference to a packed member may be misaligned, so one function alone touches the members.
"""

from fuzz.generator import spans
from fuzz.generator.model import UINT, Lvalue

_ALIGNED = ["alignas({})", "[[gnu::aligned({})]]", "__attribute__((aligned({})))"]
_PACKED = ["__attribute__((packed))", "[[gnu::packed]]", "__attribute__((__packed__))"]


def _member(s, name):
    """Its declaration, the integers in it, and whether it has an offset."""
    type = s.some_int()
    if s.chance(0.2):
        return f"{type.name} {name} : {s.pick(range(1, type.bits + 1))};", [name], False
    if s.program.layouts and s.chance(0.4):
        inner, integers = s.pick(s.program.layouts.items())
        return f"{inner} {name};", [f"{name}.{integer}" for integer in integers[-2:]], True
    bound, integers = ("[3]", [f"{name}[0]", f"{name}[2]"]) if s.chance(0.2) else ("", [name])
    before = s.pick(_ALIGNED).format(s.pick([8, 16, 32])) + " " if s.chance(0.15) else ""
    after = [" __attribute__((packed))", f" __attribute__((packed, aligned({s.pick('24')})))"]
    return f"{before}{type.name} {name}{bound}{s.pick(after + [''] * 8)};", integers, True


def _struct(s, name, body):
    attributes = [s.pick(_PACKED)] * s.chance(0.4)
    if s.chance(0.3):
        attributes = [s.pick(_ALIGNED).format(s.pick([32, 64])), *attributes]
    if all(a.startswith("__") for a in attributes) and s.chance(0.5):
        text = f"struct {name} {{\n{body}}} {' '.join(attributes)};\n"
    else:
        # g++ takes the standard's attributes only before its own.
        attributes.sort(key=lambda attribute: attribute.startswith("__"))
        mixed = len({attribute.startswith("__") for attribute in attributes}) > 1
        head, tail = (attributes[:1], attributes[1:]) if mixed else (attributes, [])
        text = f"struct {' '.join([*head, name])} {{\n{body}}}{' '.join(tail)};\n"
    if s.chance(0.4):
        first, last = s.pick([("push, {}", "pop"), ("{}", "")])
        return f"#pragma pack({first.format(s.pick('1248'))})\n{text}#pragma pack({last})\n"
    return text


def define(s):
    """A struct, and a function that fills, copies, changes and logs the second of an array."""
    name, body, integers = s.name("P"), "", []
    facts = [f"sizeof({name})", f"alignof({name})", "(char*)(p + 1) - (char*)p"]
    for _ in range(s.pick([2, 3, 4])):
        member = s.name("x")
        declaration, own, has_offset = _member(s, member)
        body += spans.mark(member, declaration + "\n")
        integers += own
        facts += [spans.mark(member, f"offsetof({name}, {member})")] * has_offset
    s = s.inner(Lvalue("v", UINT, False, fixed=True, name="v"), depth=0, nesting=0)

    def each(form):
        marked = (spans.mark(i.split(".")[0].split("[")[0], form(i)) for i in integers)
        return "".join(marked) + "\n"

    text = f"void use{name}(Log& L, {name}* p, const uint v) {{\n"
    text += "".join(spans.mark(spans.STATEMENT, f"L.add({fact}); ") for fact in facts) + "\n"
    text += each(lambda i: f"p[1].{i} = {s.value()} * 0x0102030405060709ul; ")
    text += f"{name} copy = p[1];\n" + each(lambda i: f"copy.{i} ^= v; ") + "p[0] = copy;\n"
    text += each(lambda i: f"L.add(p[0].{i} + 3ul * p[1].{i}); ")
    s.program.layouts[name] = integers
    return f"{_struct(s, name, body)}{text}}}\n"


def uses(s):
    """The kernel's statements, which put each struct in some space."""
    for index, name in enumerate(s.program.layouts):
        far = f"{name}* const at{name} = ({name}*)(heap + {40960 + 8192 * index});"
        room = s.pick([f"{name} at{name}[2] = {{}};", f"__local {name} at{name}[2];", far])
        yield f"{room}\nuse{name}(L, at{name}, L.hash);"
