"""Which variables are `__constant`, and which `__global`.

One that nothing writes becomes a constant. A constant or a string goes the other way if it holds
the address of a `__global` variable, or if such a variable may hold its own: the next kernel to
read that pointer takes it for a `__global` one, and may have its constants elsewhere.
"""

from __future__ import annotations

from typing import Any, Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place
from cxx2cl.ir.walk import Node, map_children, walk
from cxx2cl.legalize.statics import aliases
from cxx2cl.legalize.statics.aliases import Aliases
from cxx2cl.legalize.statics.reach import Reach, mentioned
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import record

# Every device has 64 KiB of constant memory, which the kernels' own parameters need too.
_CONSTANT_BYTES: Final = 48 << 10
_POINTED_TO: Final = (
    "moves to __global memory, since a variable may keep its address after the kernel"
)
_POINTING: Final = "moves to __global memory, since it holds the address of a variable there"


@record
class Placed:
    with_pointers: set[ir.Variable]  # these may hold pointers, if only as bytes
    self_referring: bool  # a `__global` variable may hold the address of one
    reasons: dict[ir.Variable, str]  # why those that could be constants are not


def room_for_constants(module: ir.Module) -> int:
    sizes = [it.size_of(v.type) for v in module.constants if v.space == "constant"]
    return _CONSTANT_BYTES - sum(sizes)


def _drop_idle_initialisers(module: ir.Module, context: Context) -> None:
    """Those of empty objects that change nothing, as Boost's that only warm a function up."""
    empty = [s for s in module.statics if s.initialiser and it.is_empty(s.variable.type)]
    if not empty:
        return
    index, reach = context.index, Reach(module, context.index)
    changing = _must_stay(module, context, Aliases(module)) - {s.variable for s in empty}
    for static in empty:
        assert static.initialiser is not None
        functions = reach.functions([static.initialiser])
        prints = any(c.name == "printf" for f in functions for c in index.of(f, ir.Builtin))
        opaque = any(f.body is None or index.of(f, ir.Asm) for f in functions)
        if not (prints or opaque) and changing.isdisjoint(reach.of(static.initialiser)):
            static.initialiser = None
    remove_uncalled(module, index)


def place(module: ir.Module, context: Context) -> Placed:
    _drop_idle_initialisers(module, context)
    found = Aliases(module)
    kept = _must_stay(module, context, found)
    changing = set(kept)
    addresses = {variable: _addresses_in(variable) for variable in module.constants}
    while True:
        stored = found.stored_in(kept)
        away = stored | kept
        moved = [v for v in module.constants if v in stored or not away.isdisjoint(addresses[v])]
        if kept.issuperset(moved):
            break
        kept.update(moved)
    for variable in module.constants:
        variable.space = "global" if variable in kept else "constant"
        if variable.space == "constant":
            variable.init = variable.init or make.zero(variable.loc, variable.type)
        elif found.may_hold_constant_pointer(variable):
            context.reporter.report(_points_to_constant(variable))
    reasons = {
        v: f"'{v.name}' {_POINTED_TO if v in stored else _POINTING}" for v in kept - changing
    }
    if texts := {text for text in stored if type(text) is bytes}:
        reasons |= dict.fromkeys(_move_strings(module, context, texts), f"this text {_POINTED_TO}")
    with_pointers = {v for v in kept if aliases.slots(v.type) or found.is_exposed(v)}
    return Placed(with_pointers, bool(stored), reasons)


def _addresses_in(variable: ir.Variable) -> list[aliases.Object]:
    """The variables and strings that its initialiser points to."""
    nodes = walk(variable.init) if variable.init and aliases.slots(variable.type) else ()
    texts = [text.value for node in nodes if (text := _addressed_string(node))]
    return [*mentioned(variable), *texts]


def _addressed_string(node: Node) -> ir.String | None:
    found = addressed_place(node) or (node.base if type(node) is ir.Index else None)
    return found if type(found) is ir.String else None


def _must_stay(module: ir.Module, context: Context, found: Aliases) -> set[ir.Variable]:
    is_library = not any(function.kernel for function in module.functions)
    room, kept = room_for_constants(module), set()
    for static in sorted(module.statics, key=lambda static: it.size_of(static.variable.type)):
        variable = static.variable
        if (
            static.initialiser
            or static.guard
            or static.writable
            or variable.volatile
            or (variable.external and is_library)
            or found.must_be_global(variable)
            or it.size_of(variable.type) > room
            # Oclgrind cannot load a constant table of addresses.
            or (type(variable.init) is ir.Braces and _addresses_in(variable))
        ):
            kept.add(variable)
        else:
            room -= it.size_of(variable.type)
    # C names nothing before it is declared, so a ring of addresses cannot be constant.
    position = {variable: n for n, variable in enumerate(module.constants)}
    for variable in module.constants:
        later = [other for other in mentioned(variable) if position[other] > position[variable]]
        kept.update(v for v in (variable, *later) if later and v.space == "global")
    return kept | {static.guard for static in module.statics if static.guard}


def _points_to_constant(variable: ir.Variable) -> SourceError:
    return SourceError(
        variable.loc,
        f"'{variable.name}' outlives a kernel, and may hold a pointer that is written as "
        "__constant, which does not",
        "remove __constant from the pointers that meet it, or keep an index in the variable",
    )


def _move_strings(module: ir.Module, context: Context, texts: set[bytes]) -> list[ir.Variable]:
    """Equal strings move together, since a constant pointer to one is written out at each use."""
    made: dict[bytes, ir.Variable] = {}

    def visit(node: Any) -> Any:
        text = _addressed_string(node)
        if type(node) is ir.Builtin and node.name == "printf":
            return map_children(node, lambda e: e if aliases.is_literal_text(e) else visit(e))
        if text is None or text.value not in texts:
            return map_children(node, visit)
        if text.value not in made:
            made[text.value] = ir.Variable("text", text.type, text.loc, "global", init=text)
        held = make.var(text.loc, made[text.value])
        return map_children(node, lambda child: held if child is text else visit(child))

    for variable in module.constants:
        variable.init = variable.init and visit(variable.init)
    for function in module.functions:
        if function.body is not None:
            visit(function.body)
            context.index.forget(function)
    module.constants[:0] = made.values()
    return [*made.values()]
