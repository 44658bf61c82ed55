"""Errors for the mistakes that people really make, each with its own way out."""

from __future__ import annotations

import re

from cxx2cl.dialect.words import REFUSED_NAMES
from cxx2cl.opencl import builtins as table
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.typenames import TYPE_NAMES
from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import Scope
from cxx2cl.sema.unit import Firm
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes, unparse
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, quoted
from cxx2cl.typed.entities import Class

_HOST = "host code cannot run on a device: do this on the host, and pass the data in a buffer"
_HOST_NAMES = r"cv[A-Z]\w*|cv|Cv[A-Z]\w*|IplImage|thrust|cl[A-Z]\w*|cl_\w+|cuda[A-Z]\w*|gl[A-Z]\w*"
_ADVICE = {
    "seed_seq": "seed the engine with a kernel argument",
    **dict.fromkeys(("memcpy", "memset", "memmove"), "add #include <cstring>"),
    **dict.fromkeys(
        ("threadIdx", "blockIdx", "blockDim"),
        "in OpenCL, use get_local_id, get_group_id and get_local_size",
    ),
    "__syncthreads": "in OpenCL, use barrier(CLK_LOCAL_MEM_FENCE)",
    **dict.fromkeys(
        ("queue_t", "clk_event_t", "ndrange_t", "enqueue_kernel", "get_default_queue"),
        "device-side enqueue is not supported: launch the kernel from the host",
    ),
    **dict.fromkeys(
        ("reserve_id_t", "read_pipe", "write_pipe"), "pipes are not supported: pass a buffer"
    ),
    "std": "include the standard header that declares this, such as <array> or <algorithm>",
}


class MemberOfPointer(SourceError):
    """`p.x` on a pointer, for which an index after it changes the advice."""


def undeclared(
    scope: Scope,
    inside: Scope | None,
    part: nodes.NamePart,
    types: bool,
    whole: nodes.Name | None = None,
) -> SourceError:
    name = part.text
    if inside is None and name in REFUSED_NAMES:
        return scope.unit.unsupported(part.loc, f"'{name}' is not supported", REFUSED_NAMES[name])
    if inside is not None and inside.owner is not None:
        what = "member type" if types and inside.cls else "member"
        error = SourceError(
            part.loc, f"'{qualified_name(inside.owner)}' has no {what} named '{name}'"
        )
    else:
        error = SourceError(
            part.loc,
            f"unknown type '{name}'" if types and not whole else f"'{name}' is not declared",
        )
    in_std = inside is not None and inside.owner is not None and inside.owner.name == "std"
    error.diagnostic.unsupported = in_std
    if scope.unit.mode.sfinae and not in_std:
        return error
    if types and inside is None and (other := lookup.unqualified(scope, name, part.loc)[0]):
        return SourceError(part.loc, f"'{name}' is not a type").note(
            other[0].loc, "it is declared here"
        )
    meant = whole.parts[1].text if whole and name == "std" else name
    in_std = in_std or meant != name
    if (inside is None or inside.parent is None or in_std) and (known := _host(meant, in_std)):
        message = f"'{'std::' * in_std}{meant}' is not available on a device: {known[0]}"
        return scope.unit.unsupported(part.loc, message, known[1])
    way_out = _way_out(scope, inside, name, whole)
    return scope.unit.firmly(error.help(way_out) if way_out else error)


def _host(name: str, in_std: bool) -> tuple[str, str] | None:
    from cxx2cl.dialect import host  # only errors need it

    return host.advice(name, in_std)


def host_class(cls: Class, loc: Location) -> SourceError:
    from cxx2cl.dialect import host

    why, way_out = host.advice(cls.name) or host.UNLISTED
    return Firm(
        loc, f"'{qualified_name(cls)}' is not available on a device: {why}", way_out
    ).unsupported()


def _way_out(scope: Scope, inside: Scope | None, name: str, whole: nodes.Name | None) -> str | None:
    if inside is None or not inside.cls:
        if name == "std" and whole is not None and whole.parts[1].text in _ADVICE:
            name = whole.parts[1].text
        if name in _ADVICE:
            return _ADVICE[name]
        if inside is not None and inside.owner is not None and inside.owner.name == "std":
            return "include its header; docs/library.md lists what each one has"
        if re.fullmatch(r"u?int(8|16|32|64)_t", name):
            return "add #include <stdint.h>"
        if name.startswith("make_") and name[5:] in TYPE_NAMES:
            return f"in OpenCL, write a vector as ({name[5:]})(...)"
        if re.fullmatch(_HOST_NAMES, name):
            return f"'{name}' looks like part of a host library, and {_HOST}"
        if name.endswith("f") and table.is_builtin(name[:-1]):
            return f"did you mean '{name[:-1]}'? OpenCL's built-ins are overloaded"
    import difflib  # only errors need it

    close = difflib.get_close_matches(name, _visible(scope, inside), 1, 0.75)
    return f"did you mean '{close[0]}'?" if close else None


def _visible(scope: Scope, inside: Scope | None) -> list[str]:
    if inside is not None:
        return _names_in(inside)
    found = [*table.names(), *sorted(TYPE_NAMES), *CONSTANTS]
    at: Scope | None = scope
    while at is not None:
        found += _names_in(at)
        at = at.parent
    return found


def _names_in(scope: Scope) -> list[str]:
    found = [name for name in scope.names if name.isidentifier()]
    bases = scope.owner.bases if scope.kind == "class" and isinstance(scope.owner, Class) else []
    for other in [*scope.inlines, *[base.decl.state.scope for base in bases]]:
        found += _names_in(other)
    return found + [name for other in scope.usings for name in other.names]


def not_an_object(node: nodes.Member, on: tree.Expr) -> SourceError:
    t, member = on.type, node.name.parts[-1].text
    inner = (
        t.target if isinstance(t, ty.Pointer) else t.element if isinstance(t, ty.Array) else None
    )
    if isinstance(inner, (ty.ClassType, ty.Vector)) and not node.arrow:
        base = unparse.unparse(node.base)
        message = f"'{base}' is {quoted(t)}, so it has no member '{member}' of its own"
        return MemberOfPointer(node.loc, message, f"did you mean '{base}->{member}'?")
    return SourceError(node.loc, f"{quoted(t)} has no members, so it has no '{member}'")


def index_first(error: MemberOfPointer, node: nodes.Index) -> SourceError:
    """`arr.x[id]`, for `arr[id].x`."""
    better = SourceError(error.diagnostic.location, error.diagnostic.message)
    member = node.base
    if not isinstance(member, nodes.Member) or member.loc is not error.diagnostic.location:
        better.diagnostic.notes = error.diagnostic.notes
        return better
    fixed = nodes.Member(
        node.loc, nodes.Index(node.loc, member.base, node.index), arrow=False, name=member.name
    )
    return better.help(f"index first: did you mean '{unparse.unparse(fixed)}'?")
