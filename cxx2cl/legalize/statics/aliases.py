"""Where the addresses of program-scope variables may go, and what is done through them.

Objects that one pointer may point to are merged into one cell, as in Steensgaard's analysis. Each
call gets its own copy of its callee's cells, so `dot(light, v)` does not mix `light` with what
other calls pass. It merges at least what address-space inference does, so inference finds no write
through a pointer to a variable that is unwritten here.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node, children
from cxx2cl.support.reach import reached_from

# A cell's flags.
GLOBAL: Final = 1  # it may be written through a pointer, or is needed in __global memory
CONSTANT: Final = 2  # a pointer to it has that written space
EXPOSED: Final = 4  # its pointers may be read or written as something else
HOLDS: Final = 8  # its pointers are used out of sight: by the host, or as the links of a list
_SHARED: Final = 16  # it can be reached from program scope, so all calls see the one cell

Slot = it.Field | None  # a pointer in an object, at any depth; None if the object is the pointer
Value = dict[Slot, "Cell"]  # what the pointers of a value point to
Owner = ir.Variable | ir.Function | bytes  # a function has its result's cell, and bytes a string's


class Cell:
    __slots__ = ("below", "flags", "link")

    def __init__(self, flags: int = 0) -> None:
        self.flags = flags
        self.link: Cell | None = None
        self.below: dict[Slot, Cell] = {}  # its members that are pointers; under None, its target

    def root(self) -> Cell:
        cell = self
        while cell.link is not None:
            cell.link = cell.link.link or cell.link
            cell = cell.link
        return cell

    def at(self, slot: Slot) -> Cell:
        cell = self.root()
        if slot not in cell.below:
            cell.below[slot] = Cell(cell.flags & _SHARED)
        return cell.below[slot].root()

    def mark(self, flags: int) -> None:
        self.root().flags |= flags

    def parts(self) -> list[Cell]:
        """Itself, and its members that are pointers."""
        cell = self.root()
        return [cell, *[below.root() for slot, below in cell.below.items() if slot is not None]]

    def has(self, flags: int) -> bool:
        return any(part.flags & flags for part in self.parts())

    def targets(self) -> list[Cell]:
        return [part.below[None].root() for part in self.parts() if None in part.below]


def _merge(first: Cell, second: Cell) -> None:
    pending = [(first, second)]
    while pending:
        kept, lost = (cell.root() for cell in pending.pop())
        if kept is not lost:
            if (kept.flags | lost.flags) & _SHARED:
                _share([kept, lost])
            lost.link, kept.flags = kept, kept.flags | lost.flags
            pending += [(kept.below.setdefault(slot, c), c) for slot, c in lost.below.items()]


def _share(pending: list[Cell]) -> None:
    while pending:
        cell = pending.pop().root()
        if not cell.flags & _SHARED:
            cell.flags |= _SHARED
            pending += cell.below.values()


def _copy(cell: Cell, copies: dict[Cell, Cell]) -> Cell:
    cell = cell.root()
    if cell.flags & _SHARED:
        return cell
    if cell not in copies:
        made = copies[cell] = Cell(cell.flags)
        made.below = {slot: _copy(below, copies) for slot, below in cell.below.items()}
    return copies[cell]


def _element(t: it.Type) -> it.Type:
    while type(t) is it.Array:
        t = t.element
    return t


def slots(t: it.Type) -> dict[Slot, it.Pointer]:
    """The pointers among the bytes of a `t`."""
    t = _element(t)
    if type(t) is not it.Struct:
        return {None: t} if type(t) is it.Pointer else {}
    if slots not in t.derived:
        found = [(slot or f, own) for f in t.fields for slot, own in slots(f.type).items()]
        t.derived[slots] = dict(found)
    known: dict[Slot, it.Pointer] = t.derived[slots]
    return known


def _is_link(field: it.Field) -> bool:
    """Whether following it may lead to the same field of another object."""

    def behind(slot: Slot) -> list[Slot]:
        t = slot.type if slot else it.VOID
        while type(t := _element(t)) is it.Pointer:
            t = t.target
        return [*slots(t)]

    return field in reached_from(behind(field), behind)


class Aliases:
    def __init__(self, module: ir.Module) -> None:
        self.written: set[ir.Variable] = set()  # by name
        self.cells: dict[Owner, Cell] = {}
        self._all: list[Cell] = []  # each call's copies too
        self._links: dict[it.Field, bool] = {}
        for variable in module.constants:
            self.cells[variable] = Cell(_SHARED)
        for variable in module.constants:
            if variable.init is not None:
                self._initialise(self.cells[variable], variable.type, variable.init)
        for function in module.functions:  # callees come first
            self._function = function
            if function.body is not None:
                self._visit(function.body)
            if function.body is None or function.kernel or function in module.exported:
                self._open_to_others(function)

    def pointed_from(self, flags: int) -> set[Cell]:
        """All that can be reached through the pointers of the cells with one of these flags."""
        roots = [cell.root() for cell in (*self.cells.values(), *self._all)]
        every = reached_from(roots, lambda cell: [below.root() for below in cell.below.values()])
        return pointed_from([cell for cell in every if cell.flags & flags])

    def _open_to_others(self, function: ir.Function) -> None:
        for param in function.params:
            for target in self._load(self._cell(param), param.type).values():
                target.mark(HOLDS if function.body else GLOBAL | HOLDS)
        self._cell(function).mark(HOLDS)

    def _cell(self, owner: Owner) -> Cell:
        if owner not in self.cells:
            self.cells[owner] = Cell(_SHARED if type(owner) is bytes else 0)
        return self.cells[owner]

    def _new(self, flags: int = 0) -> Cell:
        self._all.append(Cell(flags))
        return self._all[-1]

    # Objects and values

    def _slot(self, cell: Cell, slot: Slot) -> Cell:
        if slot is None:
            return cell
        if slot not in self._links:
            self._links[slot] = _is_link(slot)
        cell.mark(HOLDS * self._links[slot])
        return cell.at(slot)

    def _load(self, cell: Cell, t: it.Type) -> Value:
        return {slot: _typed(self._slot(cell, slot).at(None), p) for slot, p in slots(t).items()}

    def _store(self, cell: Cell, t: it.Type, value: Value) -> None:
        for slot, target in self._load(cell, t).items():
            if slot in value:
                _merge(target, value[slot])

    def _part(self, cell: Cell, owner: it.Type, field: it.Field) -> Cell:
        if type(owner) is it.Struct and owner.overlaps and slots(owner):
            cell.mark(EXPOSED)
        return self._slot(cell, field) if None in slots(field.type) else cell

    def _initialise(self, cell: Cell, t: it.Type, e: ir.Expr) -> None:
        if type(e) is not ir.Braces:
            self._store(cell, t, self._value(e))
        elif type(t) is it.Struct:
            for field, item in zip([e.field] if e.field else t.fields, e.items, strict=False):
                self._initialise(self._part(cell, t, field), field.type, item)
        else:
            for item in e.items:
                self._initialise(cell, item.type, item)

    def _place(self, e: ir.Expr) -> Cell:
        if type(e) is ir.Var:
            return self._cell(e.variable)
        if type(e) is ir.String:
            return self._cell(e.value)
        if type(e) is ir.Member:
            return self._part(self._place(e.object), e.object.type, e.field)
        if type(e) is ir.Swizzle:
            return self._place(e.vector)
        if type(e) is ir.Deref:
            return self._target(e.pointer)
        if type(e) is ir.Index:
            self._value(e.index)
            return self._place(e.base) if type(e.base.type) is it.Array else self._target(e.base)
        temporary = self._new()
        self._store(temporary, e.type, self._value(e))
        return temporary

    def _written(self, e: ir.Expr) -> Cell:
        cell, root = self._place(e), places.root(e)
        if type(root) is ir.Var:
            self.written.add(root.variable)
        else:
            cell.mark(GLOBAL)
        return cell

    def _target(self, pointer: ir.Expr) -> Cell:
        return self._value(pointer).get(None) or self._new()

    def _value(self, e: ir.Expr) -> Value:
        match e:
            case ir.Literal() | ir.Null() | ir.Symbol() | ir.String():
                return {}
            case ir.Var() | ir.Member() | ir.Swizzle() | ir.Deref() | ir.Index():
                return self._load(self._place(e), e.type)
            case ir.AddressOf():
                return {None: self._place(e.object)}
            case ir.Cast():
                return self._cast(e)
            case ir.Step():
                return self._load(self._written(e.target), e.type)
            case ir.Assign():
                cell = self._written(e.target)
                self._store(cell, e.type, self._value(e.value))
                return self._load(cell, e.type)
            case ir.Call():
                return self._call(e)
            case ir.Builtin():
                return self._builtin(e)
            case ir.Binary(op=","):
                self._value(e.left)
                return self._value(e.right)
        operands = [self._value(part) for part in children(e) if isinstance(part, ir.Expr)]
        if not slots(e.type):
            return {}
        either = self._new()
        for value in operands:
            self._store(either, e.type, value)
        return self._load(either, e.type)

    def _cast(self, e: ir.Cast) -> Value:
        source, t = e.operand.type, e.type
        if not isinstance(source, (it.Pointer, it.Array)):
            value = self._value(e.operand)
            return {None: _typed(self._new(EXPOSED), t)} if type(t) is it.Pointer else value
        cell = self._place(e.operand) if make.is_decay(e) else self._target(e.operand)
        if type(t) is not it.Pointer:
            cell.mark(0 if t in (it.BOOL, it.VOID) else GLOBAL | EXPOSED)
            return {}
        views = [_element(source.target if type(source) is it.Pointer else source)]
        views.append(_element(t.target))
        related = views[0] is views[1] or e.downward or any(map(it.is_empty, views))
        if not related and any(map(slots, views)):
            cell.mark(EXPOSED)
        return {None: _typed(cell, t)}

    def _call(self, e: ir.Call) -> Value:
        callee = e.function
        copies: dict[Cell, Cell] = {}
        params = [_copy(self._cell(param), copies) for param in callee.params]
        result = _copy(self._cell(callee), copies)
        self._all += copies.values()
        for cell, param, arg in zip(params, callee.params, e.args, strict=False):
            self._store(cell, param.type, self._value(arg))
        self._give_away(e.args[len(params) :])
        return self._load(result, e.type)

    def _builtin(self, e: ir.Builtin) -> Value:
        if e.name.startswith(("vload", "printf")):
            for arg in e.args:
                if not is_literal_text(arg):
                    self._value(arg)
            return {}
        targets = self._give_away(e.args)
        return {None: targets[0]} if targets and type(e.type) is it.Pointer else {}

    def _give_away(self, args: list[ir.Expr]) -> list[Cell]:
        targets = [target for arg in args for target in self._value(arg).values()]
        for target in targets:
            target.mark(GLOBAL | HOLDS)
        return targets

    def _visit(self, s: Node) -> None:
        if isinstance(s, ir.Expr):
            self._value(s)
        elif type(s) is ir.Declare and s.init is not None:
            self._initialise(self._cell(s.variable), s.variable.type, s.init)
        elif type(s) is ir.Return and s.value is not None:
            self._store(self._cell(self._function), self._function.result, self._value(s.value))
        elif type(s) is ir.Asm:
            for _, output in s.outputs:
                self._written(output)
            self._give_away([operand for _, operand in s.outputs + s.inputs])
        else:
            for child in children(s):
                self._visit(child)


def _typed(cell: Cell, pointer: it.Pointer) -> Cell:
    cell.mark({"global": GLOBAL, "constant": CONSTANT}.get(pointer.space or "", 0))
    return cell


def is_literal_text(e: ir.Expr) -> bool:
    while type(e) is ir.Cast:
        e = e.operand
    return type(e) is ir.String


def pointed_from(cells: list[Cell]) -> set[Cell]:
    """All that can be reached from these through at least one pointer."""
    return reached_from([target for cell in cells for target in cell.targets()], Cell.targets)
