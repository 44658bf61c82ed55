"""Bottom-up inference: a graph and a summary for each function, callees first."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.spaces.clone.clones import too_many_clones
from cxx2cl.spaces.infer.constraints import Program, Walk
from cxx2cl.spaces.infer.graph import Graph
from cxx2cl.spaces.infer.graph_builder import build_graph
from cxx2cl.spaces.infer.struct_components import Components
from cxx2cl.spaces.infer.transfers import Tracking, TrackMore
from cxx2cl.spaces.infer.type_punning import has_puns


def infer(
    module: ir.Module, limit: int, tracking: Tracking
) -> tuple[Program, dict[ir.Function, list[SourceError]]]:
    """Also returns each function's refusals, which count only if the function is used."""
    components = Components()
    constants = {
        variable for variable in module.constants if components.holds_pointer(variable.type)
    }
    program = Program(components, tracking, {}, constants)
    while True:
        try:
            return program, {f: _analyse(f, program, limit) for f in module.functions}
        except TrackMore:  # at most once for each thing that is tracked
            program.graphs.clear()


def _analyse(function: ir.Function, program: Program, limit: int) -> list[SourceError]:
    graph = Graph(function)
    walk = Walk(graph, program)
    walk.function()
    if walk.reassigned and function.body is not None:
        from cxx2cl.spaces.infer.live_ranges import split

        live_ranges = split(function.body, walk.reassigned)
        if any(live_range is not mention.variable for mention, live_range in live_ranges.items()):
            graph = Graph(function, live_ranges=live_ranges)
            walk = Walk(graph, program)
            walk.function()
    tracking = program.tracking
    errors = build_graph(graph, walk.memory, may_seal=not (tracking.puns or tracking.addresses))
    if not tracking.puns and has_puns(walk.memory):
        tracking.puns = True
        if any(other.sealed for other in (graph, *program.graphs.values())):
            raise TrackMore
    # Structs nested by value can double a summary at each level of calls.
    if len(graph.interface) > max(limit, 1000):
        raise too_many_clones(function, limit)
    program.graphs[function] = graph
    return errors
