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
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place
from cxx2cl.ir.walk import Node, map_children, walk
from cxx2cl.legalize.statics import aliases
from cxx2cl.legalize.statics.aliases import CONSTANT, EXPOSED, GLOBAL, HOLDS, Aliases, Cell
from cxx2cl.legalize.statics.reach import mentioned
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import record

# Every device has 64 KiB of constant memory, which the kernels' own parameters need too.
_CONSTANT_BYTES: Final = 48 << 10


@record
class Placed:
    with_pointers: set[ir.Variable]  # these may hold pointers, if only as bytes
    self_referring: bool  # a `__global` variable may hold the address of one


def room_for_constants(module: ir.Module) -> int:
    sizes = [it.size_of(v.type) for v in module.constants if v.space == "constant"]
    return _CONSTANT_BYTES - sum(sizes)


def place(module: ir.Module, context: Context) -> Placed:
    found = Aliases(module)
    kept = _must_stay(module, context, found)
    while True:
        stored = _stored(found, [found.cells[variable] for variable in kept])
        moved = [
            variable
            for variable in module.constants
            if variable not in kept
            and any(
                owner in kept or _is_among(found.cells[owner], stored) for owner in _named(variable)
            )
        ]
        if not moved:
            break
        kept.update(moved)
    for variable in module.constants:
        variable.space = "global" if variable in kept else "constant"
        if variable.space == "constant":
            variable.init = variable.init or make.zero(variable.loc, variable.type)
        elif any(cell.has(CONSTANT) for cell in aliases.pointed_from([found.cells[variable]])):
            context.reporter.report(_points_to_constant(variable))
    texts = {s for s, cell in found.cells.items() if type(s) is bytes and cell.root() in stored}
    if texts:
        _move_strings(module, context, texts)
    seen_as_bytes = {v for v in kept if found.cells[v].has(EXPOSED)}
    return Placed(
        {v for v in kept if aliases.slots(v.type)} | seen_as_bytes,
        bool(texts) or any(_is_among(found.cells[variable], stored) for variable in kept),
    )


def _named(variable: ir.Variable) -> list[ir.Variable | bytes]:
    """Itself, and the variables and strings whose addresses are in its initialiser."""
    nodes = walk(variable.init) if variable.init and aliases.slots(variable.type) else ()
    texts = [text.value for node in nodes if (text := _addressed_string(node))]
    return [variable, *mentioned(variable), *texts]


def _addressed_string(node: Node) -> ir.String | None:
    found = addressed_place(node) or (node.base if type(node) is ir.Index else None)
    return found if type(found) is ir.String else None


def _is_among(cell: Cell, cells: set[Cell]) -> bool:
    return not cells.isdisjoint(cell.parts())


def _must_stay(module: ir.Module, context: Context, found: Aliases) -> set[ir.Variable]:
    by_host = {s.variable for s in module.statics if s.name in context.options.writable}
    # Even one that no statement writes has an initialiser's turn, and may be read before it.
    running = {s.variable for s in module.statics if s.initialiser or s.guard}
    is_library = not any(function.kernel for function in module.functions)
    out_of_sight = found.pointed_from(EXPOSED | HOLDS)
    position = {variable: n for n, variable in enumerate(module.constants)}
    room, kept = room_for_constants(module), set()
    for variable in sorted(module.constants, key=lambda v: it.size_of(v.type)):
        if variable.space != "global":
            continue
        cell = found.cells[variable]
        if (
            variable in found.written
            or variable in by_host
            or variable in running
            or variable.volatile
            or (variable.external and is_library)
            or cell.has(GLOBAL)
            or _is_among(cell, out_of_sight)
            or it.size_of(variable.type) > room
        ):
            kept.add(variable)
        else:
            room -= it.size_of(variable.type)
    # C names nothing before it is declared, so a ring of addresses cannot be constant.
    for variable in module.constants:
        later = [other for other in mentioned(variable) if position[other] > position[variable]]
        kept.update(v for v in (variable, *later) if later and v.space == "global")
    return kept


def _stored(found: Aliases, holders: list[Cell]) -> set[Cell]:
    """What the pointers in `holders` may lead to."""
    stored = aliases.pointed_from(holders)
    if any(cell.has(EXPOSED) for cell in (*holders, *stored)):
        stored |= found.pointed_from(EXPOSED)
    return stored


def _points_to_constant(variable: ir.Variable) -> SourceError:
    return SourceError(
        variable.loc,
        f"'{variable.name}' outlives a kernel, and may hold a pointer that is written as "
        "__constant, which does not",
        "remove __constant from the pointers that meet it, or keep an index in the variable",
    )


def _move_strings(module: ir.Module, context: Context, texts: set[bytes]) -> None:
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
