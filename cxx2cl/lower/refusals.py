"""What is valid C++ but cannot reach an OpenCL C 1.2 device.

int (*op)(int) = fast ? half : twice;    // error: a function pointer at run time
"""

from __future__ import annotations

from typing import NoReturn

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import describe, tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Field, Function


def is_code_address(t: st.Type) -> bool:
    """Whether `t` is a function or method pointer, or is made of one without a class between."""
    while isinstance(t, (st.Pointer, st.Reference, st.Array)):
        t = t.element if isinstance(t, st.Array) else t.target
    return isinstance(t, (st.FunctionType, st.MemberPointer)) and not st.is_field_pointer(t)


def function_pointer(loc: Location, t: st.Type) -> SourceError:
    while isinstance(t, (st.Pointer, st.Reference)):
        t = t.target
    if isinstance(t, st.MemberPointer):
        return SourceError(
            loc,
            "a pointer to a method cannot exist at run time, just as a function pointer cannot",
            "make it a template argument or a constexpr variable, or pass a lambda that names the "
            "member",
        )
    return SourceError(
        loc,
        "a function pointer cannot exist at run time in OpenCL",
        "pass a lambda or a function object, make the function a template argument, "
        "or choose between direct calls with a switch",
    )


def unavailable(_: object, e: tree.Unavailable) -> NoReturn:
    raise SourceError(e.loc, e.message, e.way_out)


def handle_address(loc: Location, t: st.Type) -> SourceError:
    return SourceError(
        loc,
        f"'{describe.type_name(t.bare)}' has no address in OpenCL",
        "pass images and samplers by value",
    )


def handle_as_field(field: Field) -> SourceError:
    what = describe.type_name(st.innermost(st.non_reference(field.type)).bare)
    if field.parent.closure:
        message = f"a lambda cannot capture '{field.name}': OpenCL allows no '{what}' in a struct"
        return SourceError(field.loc, message, "pass it to the lambda as an argument")
    message = f"OpenCL allows no '{what}' in a struct"
    return SourceError(field.loc, message, "pass it as an argument to the functions that use it")


def base_sticks_out(decl: Class, base: Base) -> SourceError:
    return SourceError(
        decl.loc,
        f"packing makes '{describe.qualified_name(decl)}' end before its base "
        f"'{describe.qualified_name(base.decl)}' does, which no C struct can",
        "make the base a member, or pack the base too",
    )


def recursion(cycle: list[tuple[Function, Location]]) -> SourceError:
    """`cycle` holds each function in it, with the place where it calls the next."""
    names = [describe.qualified_name(function) for function, _ in cycle]
    shown = names if len(names) < 9 else [*names[:4], "...", *names[-4:]]
    path = " -> ".join([*shown, names[0]])
    error = SourceError(cycle[-1][1], f"recursion is not possible on an OpenCL device: {path}")
    for i, (_, loc) in enumerate(cycle[:-1][:8]):
        error.note(loc, f"'{names[i]}' calls '{names[i + 1]}' here")
    if cycle[0][0].constexpr:
        return error.help("use a loop, or call it only to initialise a constexpr variable")
    return error.help("use a loop with a stack of fixed size, or recurse on a template argument")
