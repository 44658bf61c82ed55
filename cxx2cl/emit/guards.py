"""What the source has only on devices with an extension stays under that test.

#ifdef cl_khr_fp64
static double helper(double x) { ... }      only the guarded kernels call it
__kernel void twice_double(...) { ... }
#endif
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.emit.survey import Survey
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Struct
from cxx2cl.ir.walk import walk
from cxx2cl.opencl.macros import DEFAULT_DEVICE
from cxx2cl.options import Options
from cxx2cl.preprocess.tokens import Guard, Preprocessed, position
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import record, replace

Root = ir.Function | ir.Variable | Struct


@record
class Guarding:
    guards: dict[object, Guard]  # of each function, constant and type
    needs: list[str]  # what no guard asks for first


def find_guards(
    module: ir.Module,
    survey: Survey,
    source: Preprocessed,
    options: Options,
    needs_of: Callable[[ir.Module], list[str]],
) -> Guarding | None:
    """A definition gets the extensions that guard all of its users. None if none has any."""
    roots: list[Root] = [f for f in module.functions if f.kernel]
    roots += [*module.exported, *module.structs]
    used = _reached(roots, survey)
    roots += [variable for variable in module.constants if variable not in used]
    groups: dict[Guard, list[Root]] = {}
    for root in roots:
        groups.setdefault(_tested(root, module, source), []).append(root)
    if not any(groups):
        return None

    device = DEFAULT_DEVICE if options.device_macros is None else options.device_macros
    guards: dict[object, Guard] = {}
    needs: set[str] = set()
    for tested, group in groups.items():
        part = part_for(group, module, survey)
        wanted = needs_of(part)
        # What only a -D defines may be a switch of the user's, which no driver will define.
        guard = frozenset(name for name in tested if name in device or name in wanted)
        needs.update(set(wanted) - guard)
        for owner in (*part.functions, *part.constants, *Survey(part).types):
            guards[owner] = guards.get(owner, guard) & guard
    return Guarding(guards, sorted(needs))


def _tested(root: Root, module: ir.Module, source: Preprocessed) -> Guard:
    if module.statics and isinstance(root, ir.Function) and root.name.base == ir.INIT_GLOBALS:
        # It is in no part of the source, and is needed wherever a user of the variables is.
        names = {name for static in module.statics for name in static.kernels}
        users = [
            _tested(f, module, source)
            for f in module.functions
            if f.kernel and f.name.base in names
        ]
        return frozenset.intersection(*users) if users else frozenset()
    places = [root.loc, root.requested if isinstance(root, ir.Function) else None]
    return frozenset().union(*[source.guards.get(position(loc), ()) for loc in places if loc])


def _reached(roots: list[Root], survey: Survey) -> set[object]:
    def mentions(owner: object) -> list[object]:
        if isinstance(owner, ir.Function):
            return [*survey.bodies[owner].mentions]
        if isinstance(owner, ir.Variable) and owner.init is not None:
            return [node.variable for node in walk(owner.init) if type(node) is ir.Var]
        return []

    return reached_from(roots, mentions)


def part_for(roots: list[Root], module: ir.Module, survey: Survey) -> ir.Module:
    """`roots`, and all that they use."""
    owners = _reached(roots, survey)
    return replace(
        module,
        functions=[function for function in module.functions if function in owners],
        constants=[variable for variable in module.constants if variable in owners],
        exported=[function for function in module.exported if function in owners],
        structs=[struct for struct in module.structs if struct in owners],
    )
