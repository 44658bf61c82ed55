"""Which functions are kernels, what they are called, and what they may take."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable

from cxx2cl.sema.declarations import attributes, bodies, functions, late_members
from cxx2cl.sema.expressions import calls, expressions, literals
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Overloads, Scope, Template
from cxx2cl.source.diagnostics import Note, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import arguments, qualified_name, quoted
from cxx2cl.typed.entities import Class, Function, Variable

LONGEST_NAME = 61  # Intel's FPGA compiler takes no more


def is_kernel(syntax: nodes.Decl) -> bool:
    if not isinstance(syntax, (nodes.SimpleDecl, nodes.FunctionDef)):
        return False
    return "kernel" in syntax.specifiers.words


def _mangled_name(syntax: nodes.Decl, earlier: nodes.Attribute | None = None) -> str | None:
    specifiers, declarator, _ = functions.pieces(syntax)
    attribute = attributes.find(specifiers.attributes + declarator.attributes, "mangled_name")
    attribute = attribute or earlier
    if attribute is None:
        return None
    node = attribute.args[0] if len(attribute.args) == 1 else None
    name = names.plain_name(node) if node else None
    text = name.parts[0].text if name and len(name.parts) == 1 else ""
    if isinstance(node, nodes.StringLiteral):
        text = literals.string_bytes(node).decode(errors="replace")
    if not (text.isidentifier() and text.isascii()):
        raise SourceError(attribute.loc, "mangled_name takes one plain name")
    return text


def _generated_name(function: Function) -> str:
    """For an instantiation or a member: its C++ name, in words."""
    text = function.name + arguments(function.args)
    if isinstance(function.parent, Class):
        text = qualified_name(function)
    name = "_".join(re.findall(r"[A-Za-z0-9_]+", text.replace("*", " ptr ").replace("-", " m")))
    if len(name) > LONGEST_NAME and name != function.name:
        name = f"{name[: LONGEST_NAME - 9]}_{zlib.crc32(name.encode()):08x}"
    return name


def add(scope: Scope, function: Function, syntax: nodes.Decl) -> None:
    plain = function.args is None and not isinstance(function.parent, Class)
    name = _mangled_name(syntax, function.state.mangled_name) or (
        function.name if plain else _generated_name(function)
    )
    _publish(scope, function, name, functions.pieces(syntax)[2].loc)


def _publish(scope: Scope, function: Function, name: str, loc: Location) -> None:
    unit = scope.unit
    other = unit.kernel_names.setdefault(name, function)
    if other is not function:
        error = SourceError(loc, f"two kernels are named '{name}'")
        error.note(other.loc, "the other is here")
        raise error.help("rename one, or give it __attribute__((mangled_name(another_name)))")
    if function.kernel_name is None:
        function.kernel_name = name
    elif function.kernel_name != name:  # one instantiation under a second name
        bodies.check_body(function, loc)
        function = replace(function, kernel_name=name)
    else:
        return
    function.requested = loc
    unit.program.kernels.append(function)
    scope.unit.use(function, loc)


def note_specialization(scope: Scope, function: Function, syntax: nodes.Decl) -> None:
    """An explicit instantiation or specialisation of a kernel template is a kernel."""
    function.kernel |= is_kernel(syntax)
    specifiers, declarator, part = functions.pieces(syntax)
    if function.kernel:
        written = attributes.for_function(scope, specifiers.attributes + declarator.attributes)
        names_ = {attribute.name for attribute in written}
        function.attributes = [a for a in function.attributes if a.name not in names_] + written
        add(scope, function, syntax)
    elif _mangled_name(syntax):
        raise SourceError(part.loc, f"'{function.name}' is not a kernel, so it has no mangled_name")


def note_class(scope: Scope, cls: Class, loc: Location) -> None:
    """Instantiating a class explicitly makes kernels of its static kernel methods."""
    late_members.declare_all(cls)
    for entities in list(cls.state.scope.names.values()):
        for entity in entities:
            if isinstance(entity, Function) and entity.kernel:
                _publish(scope, entity, _generated_name(entity), loc)
            elif (
                isinstance(entity, Function) and entity.parent is cls and entity.state.user_provided
            ):
                scope.unit.requested.append((entity, loc))
            elif isinstance(entity, Variable) and entity.parent is cls:
                scope.unit.explicit_statics.append(entity)


def export_requested(scope: Scope) -> None:
    """With no kernel to say what is used, explicit instantiations do."""
    unit = scope.unit
    if unit.options.all_spaces or not unit.program.kernels:
        for function, loc in unit.requested:
            bodies.check_body(function, loc)
            if function.body is not None and function not in unit.program.functions:
                unit.program.functions.append(function)
    for _, template in unit.order if not unit.program.kernels else ():
        if (
            isinstance(template, Template)
            and template.kind == "function"
            and is_kernel(template.declared.syntax)
        ):
            way_out = Note(
                "help",
                f"use --instantiate 'name={template.name}<...>', or instantiate it explicitly",
            )
            unit.warn(
                "no-kernel",
                template.loc,
                f"the kernel template '{template.name}' is never instantiated",
                way_out,
            )
            return


def instantiate_requested(scope: Scope, parse_name: Callable[[str], nodes.Name]) -> None:
    for name, text in scope.unit.options.instantiate.items():
        try:
            written = parse_name(text)
            found = expressions.check(scope, written)
            chosen = calls.sole_function(scope, found) if isinstance(found, Overloads) else None
            function = calls.function_in(chosen) if chosen else None
            if function is None or not function.kernel:
                raise SourceError(
                    written.loc,
                    f"'{text}' does not name one kernel",
                    "name a kernel template with all its arguments, as in 'reduce<float, Plus>'",
                )
            _publish(scope, function, name, written.loc)
        except SourceError as error:
            scope.unit.report(error.note(None, f"while making the kernel '{name}' from '{text}'"))


def check(function: Function) -> None:
    if function.type.result.bare is not ty.VOID:
        raise SourceError(function.loc, "a kernel returns void", "write the result to a buffer")
    for param in function.params:
        t = param.type
        target = t.target if isinstance(t, (ty.Pointer, ty.Reference)) else None
        if target is not None and target.space == "private":
            raise SourceError(
                param.loc,
                f"the host cannot give a kernel {quoted(t)}",
                "point into __global, __constant or __local memory",
            )
        if t.bare is ty.opaque("event_t"):
            raise SourceError(param.loc, "a kernel cannot take an event")
