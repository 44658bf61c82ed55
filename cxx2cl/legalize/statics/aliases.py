"""Where the addresses of program-scope variables may go, and what is done through them.

Each call gets its own copy of its callee's cells, so `dot(light, v)` does not mix `light` with what
other calls pass. Pointers go at least wherever address-space inference takes them to, so inference
finds no write through a pointer to a variable that is unwritten here.
"""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node, children
from cxx2cl.legalize.statics import cells
from cxx2cl.legalize.statics.cells import (
    CONSTANT,
    ESCAPED,
    EXPOSED,
    GLOBAL,
    SHARED,
    UNSEEN,
    Cell,
    Copy,
    Slot,
    Sources,
)
from cxx2cl.support.reach import reached_from

Object = ir.Variable | bytes  # at program scope; equal strings are one
Value = dict[Slot, Cell]  # the pointers in it
Place = tuple[Cell, Cell]  # the pointer that leads to an object, and the object


def slots(t: it.Type) -> dict[Slot, it.Pointer]:
    """The pointers among the bytes of a `t`."""
    t = it.innermost(t)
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
        while type(t := it.innermost(t)) is it.Pointer:
            t = t.target
        return [*slots(t)]

    return field in reached_from(behind(field), behind)


class Aliases:
    def __init__(self, module: ir.Module) -> None:
        # Each object's address, from which all pointers to it are copied.
        self._addresses: dict[Object, Cell] = {}
        self._own: dict[ir.Variable | ir.Function, Cell] = {}  # a function's is its result
        self._links: dict[it.Field, bool] = {}
        self._summaries: dict[ir.Function, list[Copy]] = {}
        # Of the function that is being read:
        self._copies: list[Copy] = []
        self._made: list[Cell] = []
        for variable in module.constants:
            if variable.init is not None:
                self._initialise(self._address(variable).at(None), variable.type, variable.init)
        everywhere = self._settle([])
        for function in module.functions:  # callees come first
            self._function = function
            if function.body is not None:
                self._visit(function.body)
            if function.body is None or function.kernel or function in module.exported:
                self._open_to_others(function)
            copies = self._settle([self._cell(function), *map(self._cell, function.params)])
            self._summaries[function] = [c for c in copies if not _is_shared(c)]
            everywhere += filter(_is_shared, copies)
        self._sources = Sources(everywhere)
        self._sources.spread_flags(cells.below(self._addresses.values()))

    # Answers

    def must_be_global(self, variable: ir.Variable) -> bool:
        return self._address(variable).has(GLOBAL)

    def is_exposed(self, variable: ir.Variable) -> bool:
        return self._address(variable).at(None).has(EXPOSED)

    def stored_in(self, variables: Iterable[ir.Variable]) -> set[Object]:
        """The objects that the pointers in these may lead to."""
        held = self._held_by(variables)
        exposed = any(cell.has(EXPOSED) for cell in held)
        sources = self._sources.of(held)
        return {
            stored
            for stored, address in self._addresses.items()
            if address.root() in sources or (exposed and address.has(ESCAPED))
        }

    def may_hold_constant_pointer(self, variable: ir.Variable) -> bool:
        return any(cell.has(CONSTANT) for cell in self._sources.of(self._held_by([variable])))

    def _held_by(self, variables: Iterable[ir.Variable]) -> set[Cell]:
        return cells.below([self._address(variable).at(None) for variable in variables])

    # Functions

    def _open_to_others(self, function: ir.Function) -> None:
        for param in function.params:
            for pointer in self._load(self._cell(param), param.type).values():
                (pointer.at(None) if function.body else pointer).mark(UNSEEN)
        self._cell(function).mark(UNSEEN)

    def _settle(self, interface: list[Cell]) -> list[Copy]:
        """Finish with a function. Returns the copies that can be seen from outside it."""
        sources = Sources(self._copies)
        sources.spread_flags(cells.below([*self._made, *interface]))
        self._copies, self._made = [], []
        return sources.between(cells.below(interface))

    def _call(self, e: ir.Call) -> Value:
        callee = e.function
        made: dict[Cell, Cell] = {}
        params = [cells.duplicate(self._cell(param), made) for param in callee.params]
        result = cells.duplicate(self._cell(callee), made)
        for source, pointer in self._summaries[callee]:
            self._copies.append((cells.duplicate(source, made), cells.duplicate(pointer, made)))
        self._made += made.values()
        for cell, param, arg in zip(params, callee.params, e.args, strict=False):
            self._store(cell, param.type, self._value(arg))
        self._give_away(e.args[len(params) :])
        return self._load(result, e.type)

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

    # Objects

    def _new(self, flags: int = 0) -> Cell:
        self._made.append(Cell(flags))
        return self._made[-1]

    def _address(self, of: Object) -> Cell:
        return self._addresses.setdefault(of, Cell(SHARED))

    def _cell(self, owner: ir.Variable | ir.Function) -> Cell:
        if owner not in self._own:
            self._own[owner] = self._new()
        return self._own[owner]

    def _slot(self, cell: Cell, slot: Slot) -> Cell:
        if slot is None:
            return cell
        if slot not in self._links:
            self._links[slot] = _is_link(slot)
        cell.mark(UNSEEN * self._links[slot])  # inference gives all of a list the same spaces
        return cell.at(slot)

    def _part(self, cell: Cell, owner: it.Type, field: it.Field) -> Cell:
        if type(owner) is it.Struct and owner.overlaps and slots(owner):
            cell.mark(EXPOSED)
        return self._slot(cell, field) if None in slots(field.type) else cell

    def _load(self, cell: Cell, t: it.Type) -> Value:
        return {slot: _typed(self._slot(cell, slot), own) for slot, own in slots(t).items()}

    def _store(self, cell: Cell, t: it.Type, value: Value) -> None:
        for slot, pointer in self._load(cell, t).items():
            if slot in value and slot is None:
                self._copy(value[slot], pointer)
            elif slot in value:
                cells.merge(pointer, value[slot])  # both sides of a struct's copy have one C type

    def _copy(self, source: Cell, pointer: Cell) -> Cell:
        self._copies.append((source, pointer))
        cells.merge(source.at(None), pointer.at(None))
        return pointer

    def _initialise(self, cell: Cell, t: it.Type, e: ir.Expr) -> None:
        if type(e) is not ir.Braces:
            self._store(cell, t, self._value(e))
        elif type(t) is it.Struct:
            for field, item in zip([e.field] if e.field else t.fields, e.items, strict=False):
                self._initialise(self._part(cell, t, field), field.type, item)
        else:
            for item in e.items:
                self._initialise(cell, item.type, item)

    def _place(self, e: ir.Expr) -> Place:
        match e:
            case ir.Var() if e.variable.space not in ("global", "constant"):
                return Cell(), self._cell(e.variable)
            case ir.Var():
                return _followed(self._address(e.variable))
            case ir.String():
                return _followed(self._address(e.value))
            case ir.Member():
                pointer, cell = self._place(e.object)
                return pointer, self._part(cell, e.object.type, e.field)
            case ir.Swizzle():
                return self._place(e.vector)
            case ir.Deref():
                return _followed(self._pointer(e.pointer))
            case ir.Index():
                self._value(e.index)
                whole = type(e.base.type) is it.Array
                return self._place(e.base) if whole else _followed(self._pointer(e.base))
        temporary = self._new()
        self._store(temporary, e.type, self._value(e))
        return Cell(), temporary

    def _written(self, e: ir.Expr) -> Cell:
        pointer, cell = self._place(e)
        pointer.mark(GLOBAL)
        return cell

    # Values

    def _pointer(self, e: ir.Expr) -> Cell:
        return self._value(e).get(None) or self._new()

    def _pointer_to(self, place: ir.Expr) -> Cell:
        (source, cell), made = self._place(place), self._new()
        self._copies.append((source, made))
        made.below[None] = cell
        return made

    def _value(self, e: ir.Expr) -> Value:
        match e:
            case ir.Literal() | ir.Null() | ir.Symbol() | ir.String():
                return {}
            case ir.Var() | ir.Member() | ir.Swizzle() | ir.Deref() | ir.Index():
                return self._load(self._place(e)[1], e.type)
            case ir.AddressOf():
                return {None: self._pointer_to(e.object)}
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
        pointer = self._pointer_to(e.operand) if make.is_decay(e) else self._pointer(e.operand)
        made = self._copy(pointer, self._new())
        if type(t) is not it.Pointer:
            made.mark(0 if t in (it.BOOL, it.VOID) else EXPOSED)
            return {}
        views = (
            it.innermost(source.target if type(source) is it.Pointer else source),
            it.innermost(t.target),
        )
        related = views[0] is views[1] or e.downward or any(map(it.is_empty, views))
        if not related and any(map(slots, views)):
            made.at(None).mark(EXPOSED)
        return {None: _typed(made, t)}

    def _builtin(self, e: ir.Builtin) -> Value:
        if e.name.startswith(("vload", "printf")):
            for arg in e.args:
                if not is_literal_text(arg):
                    self._value(arg)
            return {}
        given = self._give_away(e.args)
        return {None: given[0]} if given and type(e.type) is it.Pointer else {}

    def _give_away(self, args: list[ir.Expr]) -> list[Cell]:
        pointers = [pointer for arg in args for pointer in self._value(arg).values()]
        return [self._copy(pointer, self._new(UNSEEN)) for pointer in pointers]


def _followed(pointer: Cell) -> Place:
    return pointer, pointer.at(None)


def _is_shared(copy: Copy) -> bool:
    return all(cell.has(SHARED) for cell in copy)


def _typed(pointer: Cell, t: it.Pointer) -> Cell:
    pointer.mark({"global": GLOBAL, "constant": CONSTANT}.get(t.space or "", 0))
    return pointer


def is_literal_text(e: ir.Expr) -> bool:
    return type(make.uncast(e)) is ir.String
