"""`cxx2cl layout`."""

from __future__ import annotations

import json
from typing import Any

import click

from cxx2cl.cli.session import HELP_FLAGS, Session, source_parameters
from cxx2cl.flags import FlagCommand, option
from cxx2cl.host.c_header import c_header
from cxx2cl.host.interface import kernels
from cxx2cl.host.layout import Layouts
from cxx2cl.host.structs import Layout, Member

_HELP = """Print the host's view of every struct that the kernels in IN take.

\b
Examples:
  cxx2cl layout particles.clpp -o particles_host.h
  cxx2cl layout particles.clpp --format json
"""


def _layout(**values: Any) -> None:
    with Session(values) as session:
        run = session.translate()
        layouts = Layouts().of_kernels(run.typed)
        if values["format"] == "c":
            text = c_header(layouts)
        else:
            data = {"version": 1, "kernels": kernels(run), "structs": list(map(_struct, layouts))}
            text = json.dumps(data, indent=2) + "\n"
        session.write({session.output: text})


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
