"""The host's view of a class: flat members at explicit offsets, under the user's names.

    struct Body { float3 position; };  struct Particle : Body { bool alive; };

has `position` at 0, as four floats, and `alive` at 16, in 32 bytes. Lowering gives each struct
these offsets, whatever unions and padding C needs for that, so they are read from the typed tree.
"""

from __future__ import annotations

import re

from cxx2cl.host.structs import Layout, Member, unique
from cxx2cl.opencl.typenames import ATOMIC_TYPES
from cxx2cl.typed import describe
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Class, Field, Program
from cxx2cl.typed.layout import size_of
from cxx2cl.typed.polymorphism import offset_of, vptr_paths


class Layouts:
    """Lays out classes on demand. `made` holds each after those that it contains."""

    def __init__(self) -> None:
        self.made: dict[Class, Layout] = {}

    def of_kernels(self, program: Program) -> list[Layout]:
        """Every class that a kernel takes, by value or in a buffer, or may call virtually there."""
        for kernel in program.kernels:
            for param in kernel.params:
                self._visit(param.type)
        for decl in program.foreign_classes:
            self.of(decl)
        return list(self.made.values())

    def value(self, t: st.Type) -> Member:
        """A `t` on its own, as a member with no name."""
        member = Member("", describe.type_name(t), 0, size_of(t), "ulong")
        while isinstance(t, st.Array):
            member.shape.append(t.length or 0)
            t = t.element
        if isinstance(t, st.Vector):
            member.lanes, t = t.lanes, t.element
        if isinstance(t, st.EnumType):
            t = t.decl.underlying
        if isinstance(t, st.Scalar):
            member.element = t.c_name
        elif isinstance(t, st.ClassType):
            member.element = self.of(t.decl)
        elif isinstance(t, st.Opaque) and t.name in ATOMIC_TYPES:
            member.element = ATOMIC_TYPES[t.name]
        member.address = isinstance(t, st.Pointer | st.Reference | st.MemberPointer)
        return member

    def of(self, decl: Class) -> Layout:
        if decl not in self.made:
            parts = _parts(decl, 0, "")
            # A member that a derived class hides takes its base's name as a prefix.
            taken: set[str] = set()
            members = [
                self._member(field, offset, _visible_name(_host_name(field), base, taken))
                for field, offset, base in reversed(parts)
            ]
            name = describe.type_name(decl.type)
            vptrs = _vptrs(decl, taken) if decl.polymorphic else []
            self.made[decl] = Layout(name, decl.size, decl.align, vptrs + members[::-1])
        return self.made[decl]

    def _visit(self, t: st.Type) -> None:
        while isinstance(t, st.Pointer | st.Reference | st.Array):
            t = t.element if isinstance(t, st.Array) else t.target
        decl = st.class_of(t)
        if decl is not None and decl.unpack:
            for field in decl.fields:
                self._visit(field.type)
        elif decl is not None and decl.complete:
            self.of(decl)

    def _member(self, field: Field, offset: int, name: str) -> Member:
        member = self.value(field.type)
        member.name, member.offset = name, offset
        if field.bits is not None:
            member.bits = field.bit_offset, field.bits
            member.size = (field.bit_offset + field.bits + 7) // 8
        return member


def _parts(decl: Class, start: int, base: str) -> list[tuple[Field, int, str]]:
    """Each named field of `decl`, its bases and its anonymous members, with offset and base."""
    parts = []
    for parent in decl.bases:
        parts += _parts(parent.decl, start + parent.offset, parent.decl.name)
    for field in decl.fields:
        if field.overlaps:
            continue
        if field.name:
            parts.append((field, start + field.offset, base))
        elif anonymous := st.class_of(field.type):
            parts += _parts(anonymous, start + field.offset, base)
    return parts


def _vptrs(decl: Class, taken: set[str]) -> list[Member]:
    """The first is `class_id`, and each other has the name of its base before that."""
    members = []
    for path in vptr_paths(decl):
        offset = offset_of(path)
        name = unique(f"{path[-1].decl.name}_class_id" if offset else "class_id", taken)
        number = 0 if decl.unimplemented else decl.numbers[offset]
        members.append(Member(name, "ulong", offset, 8, "ulong", number=number))
    return members


def _host_name(field: Field) -> str:
    """The library's `size_` is `size`, and a tuple's elements are `f0`, `f1`... as in numpy."""
    owner = field.parent
    if not field.loc.file.system:
        return field.name
    if owner.name == "__element" and owner.args:
        return f"f{describe.arguments(owner.args[:1]).strip('<>')}"
    return field.name.rstrip("_")


def _visible_name(name: str, base: str, taken: set[str]) -> str:
    return unique(f"{base}_{name}" if name in taken and base else name, taken)


def c_identifier(text: str) -> str:
    """`geo::Pair<int, float>` gives `geo_Pair_int_float`."""
    return text if text.isidentifier() else "_".join(re.findall(r"\w+", text))
