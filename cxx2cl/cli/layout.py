"""`cxx2cl layout`."""

from __future__ import annotations

import json
from pathlib import PurePath
from typing import Any

import click

from cxx2cl.cli.session import HELP_FLAGS, Session, source_parameters
from cxx2cl.emit.preamble import steps_for_globals
from cxx2cl.flags import FlagCommand, option
from cxx2cl.host.c_header import c_header
from cxx2cl.host.interface import kernels
from cxx2cl.host.layout import Layouts, c_identifier
from cxx2cl.host.signatures import Stored
from cxx2cl.host.structs import Layout, Member, unique
from cxx2cl.host.variable_layout import stored_variables
from cxx2cl.pipeline import Run
from cxx2cl.support.record import replace

_HELP = """Print the host's view of every struct that the kernels in IN take, and of its variables.

\b
Examples:
  cxx2cl layout particles.clpp -o particles_host.h
  cxx2cl layout particles.clpp --format json
"""


def _layout(**values: Any) -> None:
    with Session(values) as session:
        run = session.translate()
        known = Layouts()
        variables = [v for v in stored_variables(run, known) if v.home == "buffer"]
        layouts, size = known.of_kernels(run.typed), run.module.globals_size
        if values["format"] == "c":
            buffer = [_buffer(run, variables)] if size else []
            text = c_header(layouts + buffer, steps_for_globals(run.module))
        else:
            data = {"version": 1, "kernels": kernels(run), "structs": list(map(_struct, layouts))}
            listed = [_member(v.member) | {"kernels": v.kernels} for v in variables]
            data["globals"] = {"size": size, "variables": listed} if size else None
            text = json.dumps(data, indent=2) + "\n"
        session.write({session.output: text})


def _buffer(run: Run, variables: list[Stored]) -> Layout:
    """It has the file's name, so that a host can use several programs."""
    taken: set[str] = set()
    members = [
        replace(v.member, name=unique(c_identifier(v.member.name), taken)) for v in variables
    ]
    name = c_identifier(f"cxx2cl_globals_of_{PurePath(run.source.name).stem}")
    return Layout(name, run.module.globals_size, 1, members)


def _struct(layout: Layout) -> dict[str, object]:
    members = list(map(_member, layout.members))
    return {"name": layout.name, "size": layout.size, "align": layout.align, "members": members}


def _member(member: Member) -> dict[str, object]:
    element = member.element
    return {
        "name": member.name,
        "type": member.written,
        "offset": member.offset,
        "size": member.size,
        "element": element.name if isinstance(element, Layout) else element,
        "lanes": member.lanes,
        "shape": member.shape,
        "bits": member.bits,
        "number": member.number or None,
    }


_FORMAT = option(
    "--format", type=click.Choice(["c", "json"]), default="c", help="A C header, or data."
)

command = FlagCommand(
    "layout",
    callback=_layout,
    params=[_FORMAT, *source_parameters()],
    help=_HELP,
    context_settings=HELP_FLAGS,
)
