"""With `-g`, the library's code stands at the user's line that calls it.

    std_sort(first, count);     // line 12, calling a function whose lines are in <algorithm>

now calls a copy, all of whose lines are line 12. Oclgrind and profilers name only the innermost
function's line. `nodebug` with `always_inline` would need no copies, but Oclgrind cannot run all
that it inlines.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import copy_function, walk
from cxx2cl.source.location import Location, bare


def run(module: ir.Module, context: Context) -> None:
    functions: list[ir.Function] = []
    copies: dict[tuple[ir.Function, str, int], ir.Function] = {}

    def placed(function: ir.Function, loc: Location) -> ir.Function:
        key = function, loc.file.name, loc.line
        if _is_ours(function) and key not in copies:
            made = copies[key] = copy_function(function)
            assert made.body is not None
            made.loc, made.comment = loc, None
            for node in walk(made.body):
                node.loc = loc
                if type(node) is ir.Call:
                    node.function = placed(node.function, loc)
            functions.append(made)
        return copies.get(key, function)

    for function in module.functions:  # callees come first
        if not _is_ours(function):
            for call in context.index.of(function, ir.Call):
                call.function = placed(call.function, bare(call.loc.site))
            functions.append(function)
    module.functions = functions


def _is_ours(function: ir.Function) -> bool:
    place = function.loc.site
    is_helper = function.body is not None and not (function.kernel or function.external)
    return is_helper and (place.file.bundled or place.line == 0)
