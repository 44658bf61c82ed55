"""What is valid C++ but cannot reach an OpenCL C 1.2 device.

struct Source { image2d_t image; };    // error: OpenCL allows no 'image2d_t' in a struct
"""

from __future__ import annotations

from typing import NoReturn

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import describe, tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Field, Function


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


def undefined_overrider(cls: Class, overrider: Function) -> SourceError:
    return SourceError(
        overrider.loc,
        f"a virtual call may reach '{describe.signature(overrider)}', which is never defined",
        f"give it a body, or construct no '{describe.qualified_name(cls)}'",
    )


def base_sticks_out(decl: Class, base: Base) -> SourceError:
    return SourceError(
        decl.loc,
        f"packing makes '{describe.qualified_name(decl)}' end before its base "
        f"'{describe.qualified_name(base.decl)}' does, which no C struct can",
        "make the base a member, or pack the base too",
    )
