"""If a program includes <cxx2cl/host>, its kernels take nothing that the host lays out otherwise.

    struct Body { float3 position; float mass; };
    struct Particle : Body { int id; };             // `id` is at 32 on a device, and at 20 there

The host's vectors have constructors, so a class that holds one is no POD there. Then its tail
padding is reused, and GCC does not pack it.
"""

from __future__ import annotations

from functools import cache

from cxx2cl.lower.host_layouts import parts
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import replace
from cxx2cl.typed import types as st
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.entities import Class, Program
from cxx2cl.typed.layout import lay_out


def check(program: Program, reporter: Reporter) -> None:
    @cache
    def holds_vector(t: st.Type) -> bool:
        inner = st.innermost(t).bare
        if isinstance(inner, st.ClassType):
            return any(map(holds_vector, parts(inner)))
        return isinstance(inner, st.Vector)

    @cache
    def on_host(cls: Class) -> Class:
        bases = [replace(base, decl=on_host(base.decl)) for base in cls.bases]
        fields = [replace(field) for field in cls.fields]
        made = replace(cls, bases=bases, fields=fields, pod=cls.pod and not holds_vector(cls.type))
        lay_out(made)
        return made

    shared = reached_from([t.bare for kernel in program.kernels for t in kernel.type.params], parts)
    for cls in [cls for cls in program.classes if cls.type in shared]:
        if cls.packed and any(holds_vector(field.type) for field in cls.fields):
            reporter.report(_refusal(cls, "use '#pragma pack' in place of the attribute"))
        elif _placement(cls) != _placement(on_host(cls)):
            way_out = "make the base a member, or give it a constructor or a member's default value"
            reporter.report(_refusal(cls, way_out))


def _placement(cls: Class) -> list[int]:
    return [cls.size, *[base.offset for base in cls.bases], *[field.offset for field in cls.fields]]


def _refusal(cls: Class, way_out: str) -> SourceError:
    message = (
        f"with the vectors of <cxx2cl/host>, a host lays out '{qualified_name(cls)}' otherwise"
    )
    return SourceError(cls.loc, message, way_out)
