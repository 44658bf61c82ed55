"""Program-scope and static variables, which OpenCL C 1.2 allows only as constants.

    int step = 2, total = 100;
    void add() { total += step; }
    kernel void k() { add(); }

becomes

    typedef struct { uint stamp; int total; } cxx2cl_Globals;
    __constant int step = 2;                   // nothing writes it
    static void add(__global cxx2cl_Globals *globals) { globals->total += step; }
    __kernel void k(__global cxx2cl_Globals *cxx2cl_globals) {
        if (cxx2cl_globals->stamp != 0x5d0c13a7u) fail;
        add(cxx2cl_globals);
    }
    __kernel void cxx2cl_init_globals(__global cxx2cl_Globals *cxx2cl_globals) {
        cxx2cl_globals->total = 100;
        cxx2cl_globals->stamp = 0x5d0c13a7u;
    }

An OpenCL 2.0 driver can keep the variables itself. Those that hold pointers still share a struct
that kernels pass down, because inference follows a pointer only from a kernel.
"""

from __future__ import annotations

import zlib

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.ir.object_bytes import data_of
from cxx2cl.ir.printer import dump
from cxx2cl.legalize.statics import first_arrivals, placement, start_up
from cxx2cl.legalize.statics.buffer import Buffer
from cxx2cl.legalize.statics.reach import Reach
from cxx2cl.source.diagnostics import SourceError


def run(module: ir.Module, context: Context) -> None:
    index, by_driver = context.index, context.options.driver_globals
    # Whatever the variables hold, such as a function's number, is for this program alone.
    stamp = zlib.crc32(dump(module).encode(errors="replace")) | 1
    placed = placement.place(module, context)
    early = first_arrivals.make_safe(module, context)
    reach = Reach(module, index)
    for static in module.statics:
        reached = [f for f in module.functions if f.kernel and static.variable in reach.of(f)]
        static.kernels = [kernel.name.base for kernel in reached]
        static.value = _value(static.variable)
    roots = [f for f in module.functions if f.kernel or f in module.exported]
    users = [f for f in roots if any(variable.space == "global" for variable in reach.of(f))]
    turns = start_up.take_turns(module, early)
    if users:
        start_up.check_initialisers(turns, reach, context.reporter)
        buffer = Buffer(module, context, placed, stamp, runs=any(s.initialiser for s in turns))
        if buffer.stamp is not None:
            start_up.add_kernel(module, context, buffer, turns)
            buffer.add_checks([f for f in users if f.kernel])
        buffer.pass_down()
    for static in module.statics:
        static.initialiser = None
    if not (users and by_driver):
        module.constants = [variable for variable in module.constants if variable.space != "global"]
    remove_uncalled(module, index)


def _value(variable: ir.Variable) -> bytes | None:
    """For a host that asks, unless only the driver can tell."""
    try:
        return data_of(variable.init) if variable.init and variable.space == "constant" else None
    except SourceError:
        return None
