"""The twins of the kernels that may fail, which tell the host through one more parameter.

    printf("k.clpp:3: assertion failed: n > 0 [work-item %lu, %lu, %lu]\\n", ...);

becomes

    if (atomic_cmpxchg(cxx2cl_report, 0, 1) == 0) {         // this is site 1, and the first to fail
        cxx2cl_report[1] = (uint)get_global_id(0);
        cxx2cl_report[2] = (uint)(get_global_id(0) >> 32);  // and so for the other axes
        printf(...);
    }

They form a program of their own, so the one that `build` returns is just what the command writes.
"""

from __future__ import annotations

from cxx2cl.emit import emit
from cxx2cl.host.signatures import Reporting, Site
from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import walk
from cxx2cl.legalize import control
from cxx2cl.legalize.work_group import along
from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import Location, bare


def make_twins(run: Run) -> Reporting | None:
    """It changes the run's module."""
    module, numbers = run.module, dict[Site, int]()
    if any(variable.space == "global" for variable in module.constants):
        return None  # a second program would have variables of its own
    twins = [kernel for kernel in module.functions if kernel.kernel and _report(kernel, numbers)]
    if not twins:
        return None
    module.functions = [f for f in module.functions if not f.kernel or f in twins]
    module.exported = []
    remove_uncalled(module, Index())
    output = emit(module, run.options, Reporter(), run.tokens)
    return Reporting(output.code, frozenset(output.names[twin] for twin in twins), list(numbers))


def _report(kernel: ir.Function, numbers: dict[Site, int]) -> bool:
    """Make a twin of `kernel`, if it may fail."""
    assert kernel.body is not None
    sites = {s: site for s in control.statements_in([kernel.body]) if (site := _site(s))}
    # `build` initialises the variables itself, so that check alone needs no twin.
    if all(site.cause == ir.UNINITIALISED for site in sites.values()):
        return False
    pointer = it.pointer_to(it.UINT, "global")
    report = ir.Variable("cxx2cl_report", pointer, bare(kernel.loc), temporary=True)
    kernel.params.append(report)
    stores = {
        message: [_if_first(report, numbers.setdefault(site, len(numbers) + 1), message)]
        for message, site in sites.items()
    }
    control.replace_statements(kernel.body, stores)
    return True


def _site(s: ir.Stmt) -> Site | None:
    """The check whose failure `s` prints."""
    if not (type(s) is ir.Evaluate and type(s.value) is ir.Builtin and s.value.name == "printf"):
        return None
    from cxx2cl.legalize.stopping.sites import Message

    for node in walk(s.value.args[0]):
        if type(node) is ir.String and type(node.value) is Message:
            cause, place = node.value.site.cause, str(node.value.site.place)
            file, _, line = place.rpartition(":")
            return Site(cause.decode(errors="replace"), file, int(line))
    return None


def _if_first(report: ir.Variable, number: int, message: ir.Stmt) -> ir.Stmt:
    loc = bare(message.loc)
    claim = [make.var(loc, report), _uint(loc, 0), _uint(loc, number)]
    is_first = make.binary("==", ir.Builtin(loc, it.UINT, "atomic_cmpxchg", claim), _uint(loc, 0))
    halves = []
    for low, high in zip(along(loc, "get_global_id"), along(loc, "get_global_id"), strict=True):
        wide = ir.Cast(loc, it.ULONG, high, explicit=True)
        halves += [low, make.binary(">>", wide, make.number(loc, 32))]
    cells = [make.element(make.var(loc, report), make.number(loc, i)) for i in range(1, 7)]
    stores = [
        control.store(cell, ir.Cast(loc, it.UINT, half, explicit=True))
        for cell, half in zip(cells, halves, strict=True)
    ]
    return control.when(is_first, [*stores, message])


def _uint(loc: Location, value: int) -> ir.Expr:
    return make.number(loc, value, it.UINT)
