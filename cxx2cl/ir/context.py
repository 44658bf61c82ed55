"""What a pass is given beside its module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.ir.index import Index
from cxx2cl.ir.nodes import Function
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record

if TYPE_CHECKING:
    from cxx2cl.spaces.tagged.tags import Tags

WrittenOut = tuple[Function, Function, Location]  # the caller, the callee, and the call


@record
class Context:
    options: Options
    reporter: Reporter
    tags: Tags | None = None  # the helpers for tagged pointers, once spaces are inferred
    index: Index = fresh(factory=Index)
    written_out: list[WrittenOut] = fresh(factory=list)  # the inlined calls, for `explain`
