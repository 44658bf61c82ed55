"""A finished run, as the plain data of `signatures.py`."""

from __future__ import annotations

from dataclasses import replace

from cxx2cl.host.layout import Layouts
from cxx2cl.host.reporting import make_twins
from cxx2cl.host.results import publish
from cxx2cl.host.signatures import Classes, Compiled, Globals, Kind, Signature, Slot
from cxx2cl.pipeline import Run
from cxx2cl.support.guard import guarded
from cxx2cl.typed import types as st
from cxx2cl.typed.describe import type_name
from cxx2cl.typed.entities import Class, Program, Value

_DYNAMIC_EXTENT = 2**64 - 1


def compiled(run: Run) -> Compiled:
    """This uses up the run's module."""

    def describe() -> Compiled:
        layouts, output = Layouts(), run.output
        warnings = [str(publish(warning)) for warning in run.diagnostics]
        known = classes(run.typed, layouts)
        signatures = _signatures(run, layouts)
        variables = _globals(run, layouts)
        return Compiled(
            output.code, output.needs, warnings, signatures, known, variables, make_twins(run)
        )

    return guarded(describe)


def classes(program: Program, layouts: Layouts) -> Classes:
    # The library's empty classes are traits, and there may be thousands.
    wanted = [decl for decl in program.classes if not (decl.empty and decl.loc.file.system)]
    wanted = [decl for decl in wanted if not decl.virtual_base]
    for decl in wanted:
        layouts.of(decl)
    own = [decl for decl in wanted if decl.name and not decl.closure and not decl.loc.file.system]
    return Classes(list(layouts.made.values()), [layouts.of(decl).name for decl in own])


def _globals(run: Run, layouts: Layouts) -> Globals:
    module = run.module
    if not module.statics:
        return Globals(0, [], None)
    from cxx2cl.host.variable_layout import stored_variables

    own = {kernel.kernel_name for kernel in run.typed.kernels}
    added = [f for f in module.functions if f.kernel and f.name.base not in own]
    signatures = [Signature(f.name.base, (), tuple(p.name for p in f.params)) for f in added]
    return Globals(
        module.globals_size, stored_variables(run, layouts), next(iter(signatures), None)
    )


def _signatures(run: Run, layouts: Layouts) -> dict[str, Signature]:
    names = run.output.names
    lowered = {kernel.name.base: kernel for kernel in run.module.functions if kernel.kernel}
    signatures = {}
    for function in run.typed.kernels:
        kernel = lowered[function.kernel_name or function.name]
        slots = tuple(
            _slot(param.name or f"#{position}", param.type, layouts)
            for position, param in enumerate(function.params, 1)
        )
        hidden = tuple(param.name for param in kernel.params[sum(s.width for s in slots) :])
        signatures[names[kernel]] = Signature(names[kernel], slots, hidden)
    return signatures


def _slot(name: str, t: st.Type, layouts: Layouts) -> Slot:
    """It follows `lower/kernels.py`."""
    written = type_name(st.without_space(t.bare))
    if isinstance(t, st.Pointer | st.Reference):
        kind: Kind = "pointer" if isinstance(t, st.Pointer) else "reference"
        return _pointing(Slot(name, written, kind), t.target, layouts)
    if isinstance(t, st.Opaque) and st.is_handle(t):
        return Slot(name, written, "sampler" if t.name == "sampler_t" else "image")
    decl = st.class_of(t)
    if decl is None or not decl.unpack:
        return Slot(name, written, "value", layouts.value(t.bare))
    if decl.loc.file.bundled and decl.name in ("span", "append_buffer"):
        return _container(name, decl, layouts)
    fields = [(base.decl.name, base.decl.type) for base in decl.bases if not base.decl.empty]
    stored = [field for field in decl.fields if not _is_empty(field.type)]
    sizes = [field for field in decl.fields if field.overlaps]
    typed: list[tuple[str, st.Type]] = [
        *fields,
        *((field.name, field.type) for field in stored),
        *((field.name, st.ULONG) for field in sizes),
    ]
    parts = tuple(_slot(f"{name}.{field}", part, layouts) for field, part in typed)
    return Slot(name, written, "unpacked", parts=parts)


def _is_empty(t: st.Type) -> bool:
    return isinstance(t, st.ClassType) and t.decl.empty


def _container(name: str, decl: Class, layouts: Layouts) -> Slot:
    assert decl.args is not None and isinstance(decl.args[0], st.Type)
    item, extent = decl.args[0], decl.args[-1]
    if not isinstance(extent, Value):
        slot = Slot(name, type_name(decl.type), "append")
    elif isinstance(extent.value, int) and extent.value != _DYNAMIC_EXTENT:
        slot = Slot(name, type_name(decl.type), "span", extent=extent.value)
    else:
        slot = Slot(name, f"std::span<{type_name(item)}>", "span")
    return _pointing(slot, item, layouts)


def _pointing(slot: Slot, target: st.Type, layouts: Layouts) -> Slot:
    inner = target
    while isinstance(inner, st.Array) and inner.length and inner.bound is None:
        inner = inner.element
    sized = not (inner.bare is st.VOID or isinstance(inner, st.Array | st.FunctionType))
    known = sized and not (isinstance(inner, st.ClassType) and not inner.decl.complete)
    constant = (target.const and not st.holds_mutable(target)) or target.space == "constant"
    element = layouts.value(target.bare) if known else None
    return replace(slot, element=element, local=target.space == "local", writes=not constant)
