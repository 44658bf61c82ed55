"""Reading a function's body once, to find every way that a pointer moves in it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Pointer, Scalar, Struct, Type
from cxx2cl.ir.walk import children
from cxx2cl.opencl.builtins import pointer_spaces
from cxx2cl.spaces.infer import cells
from cxx2cl.spaces.infer.cells import Cell, Memory, Origin, Source, Step
from cxx2cl.spaces.infer.graph import CallSite, Demand, Graph, Value, name_of
from cxx2cl.spaces.infer.struct_components import Components
from cxx2cl.spaces.infer.summaries import replay
from cxx2cl.spaces.infer.transfers import Tracking, Transfers, is_address_sized, is_null
from cxx2cl.spaces.masks import ANY, BIT, CONSTANT, GLOBAL, PRIVATE, WRITABLE
from cxx2cl.support.record import record

QUERIES = {f"to_{space}": bit for space, bit in BIT.items() if bit != CONSTANT}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

Place = tuple[Source | None, Cell | None]  # the space that an lvalue is in, and its cell


@record
class Program:
    """What every function's walk shares."""

    components: Components
    tracking: Tracking
    graphs: dict[ir.Function, Graph]
    # The program-scope variables that hold pointers. Each function infers its own copy's spaces.
    constants: set[ir.Variable]


class Walk:
    def __init__(self, graph: Graph, program: Program) -> None:
        self.memory = Memory(program.components)
        self.reassigned: set[ir.Variable] = set()
        self._graph = graph
        self._program = program
        self._open = program.components.open
        self._bytes = program.tracking.bytes
        self._transfers = Transfers(graph, self.memory, program.tracking)
        self._changes = 0  # counts the nodes that rewriting will have to touch
        self._in_constant = False
        self._compared: set[ir.Expr] = set()  # numbers that go nowhere but into a comparison

    def function(self) -> None:
        graph, function = self._graph, self._graph.function
        graph.result = self._transfers.new(function.result, function)
        for param in function.params:
            cell = self._variable(param, param)
            if cell and function.kernel and isinstance(param.type, Pointer):
                origin = Origin(BIT[param.type.space or "global"], param)
                self._transfers.flow(origin, cell, Step(param.loc, "the host passes it"))
        if function.body is not None:
            self._statement(function.body)
        elif graph.result and isinstance(function.result, Pointer) and not function.result.space:
            step = Step(function.loc, f"'{name_of(function)}' returns it")
            self._transfers.flow(
                Origin(GLOBAL, ir.Null(step.loc, function.result)), graph.result, step
            )

    def _statement(self, s: ir.Stmt) -> None:
        before = self._changes + len(self._graph.destinations)
        _STATEMENTS[type(s)](self, s)
        if before == self._changes + len(self._graph.destinations):
            self._graph.plain.add(s)

    def _parts(self, s: ir.Stmt) -> None:
        for child in children(s):
            if isinstance(child, ir.Stmt):
                self._statement(child)
            else:
                self._value(child)

    def _declare(self, s: ir.Declare) -> None:
        variable = s.variable
        cell = self._variable(variable, variable)
        self._changes += self._open[variable.type]
        if s.init is not None:
            self._in_constant = variable.space == "constant"
            self._store(cell, variable.type, s.init, s, variable)
            self._in_constant = False

    def _return(self, s: ir.Return) -> None:
        if s.value is not None:
            self._store(self._graph.result, self._graph.function.result, s.value, s, None)

    def _asm(self, s: ir.Asm) -> None:
        for _, output in s.outputs:
            self._static(self._place(output, wanted=False)[0], output, "an operand of 'asm'")
            if self._open[output.type]:
                self._graph.demands.append(Demand("unknown", None, ANY, output, "'asm'"))
        for _, operand in s.outputs + s.inputs:
            value = self._value(operand)
            if value and isinstance(operand.type, Pointer):
                self._static(value.space, operand, "an operand of 'asm'")

    def _static(self, space: Source | None, e: ir.Expr, subject: str) -> None:
        self._graph.demands.append(Demand("static", space, ANY, e, subject))

    def _store(
        self, cell: Cell | None, type: Type, e: ir.Expr, at: ir.Expr | ir.Stmt, to: object
    ) -> None:
        """Evaluate `e` into a place. `at` and `to` are for messages."""
        if isinstance(e, ir.Braces):
            self._braces(cell, e, to)
            return
        value = self._value(e)
        if cell is not None or isinstance(type, Pointer):
            self._transfers.store(cell, type, value, e, self._step(e, at, to))
            if self._in_constant and isinstance(type, Pointer) and not is_null(e):
                self._static(cell, e, "a pointer in a __constant variable")

    def _step(self, e: ir.Expr, at: ir.Expr | ir.Stmt, to: object) -> Step:
        name = getattr(to, "name", None)
        if isinstance(at, ir.Call):
            return Step(e.loc, f"it is passed to '{name_of(at.function)}' as '{name}'")
        if isinstance(at, ir.Return):
            return Step(at.loc, f"it is returned from '{name_of(self._graph.function)}'")
        if isinstance(at, ir.Conditional):
            return Step(e.loc, "it is chosen here")
        if name is None or (isinstance(to, ir.Variable) and to.temporary):
            return Step(at.loc, "it is stored here")
        return Step(e.loc if isinstance(at, ir.Braces) else at.loc, f"it is stored in '{name}'")

    def _braces(self, cell: Cell | None, e: ir.Braces, to: object) -> None:
        type = e.type
        if cell is not None:
            self._graph.braces[e] = cell
            self.memory.mark(cell, cells.ZEROED * self._program.components.holds_pointer(type))
        if not isinstance(type, Struct):
            element = type.element if isinstance(type, Array) else type
            for item in e.items:
                if not isinstance(item, ir.Literal):
                    self._store(cell, element, item, e, to)
            return
        for field, item in zip([e.field] if e.field else type.fields, e.items, strict=False):
            wanted = cell is not None and self._tracks_member(type, field.type)
            member = self._transfers.member(cell, type, field) if cell and wanted else None
            self._store(member, field.type, item, e, field)

    def _tracks_member(self, struct: Type, type: Type) -> bool:
        """Bytes are followed through raw storage, but not through a small member."""
        assert isinstance(struct, Struct)
        if struct.overlaps:
            return self._transfers.tracks(struct)
        if not self._bytes or not isinstance(type, Scalar):
            return self._transfers.tracks(type)
        return is_address_sized(type)

    def _variable(self, live_range: ir.Variable | ir.Var, variable: ir.Variable) -> Cell | None:
        cell = self._graph.cells.get(live_range)
        if cell is None and (cell := self._transfers.new(variable.type, variable)):
            self._graph.cells[live_range] = cell
        return cell

    def _constant(self, variable: ir.Variable) -> Cell:
        self._changes += 1
        if variable not in self._graph.cells:
            cell = self._graph.cells[variable] = self.memory.new(variable.type, variable)
            if variable.init is not None:
                outer, self._in_constant = self._in_constant, variable.space == "constant"
                self._store(cell, variable.type, variable.init, variable.init, variable)
                self._in_constant = outer
        return self._graph.cells[variable]

    def _place(self, e: ir.Expr, wanted: bool) -> Place:
        """Evaluate an lvalue. Its cell is made only if it is `wanted`."""
        if isinstance(e, ir.Var):
            return Origin(BIT[e.variable.space], e, assumed=False, address=True), self._cell_of(e)
        if isinstance(e, ir.Member):
            space, cell = self._place(e.object, wanted)
            if e.field.why_global:
                space = Origin(GLOBAL, e, assumed=False, address=True)
            if cell is None or not wanted:
                return space, None
            return space, self._transfers.member(cell, e.object.type, e.field)
        if isinstance(e, ir.Index):
            place = self._element(e.base, wanted)
            self._value(e.index)
            return place
        if isinstance(e, ir.Deref):
            return self._element(e.pointer, wanted)
        if isinstance(e, ir.Swizzle):
            return self._place(e.vector, wanted)
        if isinstance(e, ir.String):
            return Origin(CONSTANT, e), self._transfers.new(e.type)
        value = self._value(e)
        return Origin(PRIVATE, e), (value and value.source) or self._transfers.new(e.type)

    def _element(self, base: ir.Expr, wanted: bool) -> Place:
        if not isinstance(base.type, Pointer):
            return self._place(base, wanted)
        pointer = self._value(base)
        assert pointer is not None
        return pointer.space, pointer.target

    def _cell_of(self, e: ir.Var) -> Cell | None:
        if e.variable in self._program.constants:
            return self._constant(e.variable)
        self._changes += self._open[e.type]
        return self._variable(self._graph.live_ranges.get(e, e.variable), e.variable)

    def _accessed(self, e: ir.Expr) -> Place:
        """The place of an lvalue that is read or written."""
        if isinstance(e, ir.Member):
            return self._place(e, self._tracks_member(e.object.type, e.type))
        wanted = self._bytes or self._open[e.type]
        space, cell = self._place(e, wanted)
        return space, cell if wanted else None

    def _value(self, e: ir.Expr) -> Value | None:
        value = _EXPRESSIONS[type(e)](self, e)
        if value is None or type(e.type) is not Pointer:
            return value
        if self._open[e.type] or type(value.space) is not Origin:
            self._graph.values[e] = value
            self._changes += 1
        return value

    def _nothing(self, e: ir.Expr) -> Value | None:
        return None

    def _null(self, e: ir.Expr) -> Value | None:
        assert isinstance(e.type, Pointer)
        return Value(None, self._transfers.new(e.type.target))

    def _var(self, e: ir.Var) -> Value | None:
        if type(e.type) is Scalar and not self._bytes:
            return None
        return self._transfers.load(self._cell_of(e), e)

    def _load(self, e: ir.Expr) -> Value | None:
        space, cell = self._accessed(e)
        if cell and isinstance(e.type, Struct) and self._program.components.holds_pointer(e.type):
            self.memory.mark(cell, cells.COPIED * _may_be_hosted(space))
        return self._transfers.load(cell, e)

    def _address(self, place: ir.Expr, e: ir.Expr) -> Value:
        assert isinstance(e.type, Pointer)
        space, cell = self._place(place, self._transfers.tracks(place.type))
        old = place.type
        if isinstance(e, ir.Cast) and isinstance(old, Array):
            old = old.element
        return self._pointed(Value(space, cell), old, e, e.type)

    def _address_of(self, e: ir.AddressOf) -> Value | None:
        return self._address(e.object, e)

    def _pointed(self, value: Value, old: Type, e: ir.Expr, type: Pointer) -> Value:
        """A pointer to `old`, converted to `type`."""
        downward = isinstance(e, ir.Cast) and e.downward
        target = self._transfers.retarget(value.target, old, type.target, downward)
        if type.space is None:
            return Value(value.space, target)
        origin = Origin(BIT[type.space], e)
        if not (isinstance(value.space, Origin) and value.space.mask == origin.mask):
            self._changes += 1
            explicit = isinstance(e, ir.Cast) and e.explicit
            demand = Demand("cast" if explicit else "written", value.space, origin.mask, e)
            self._graph.demands.append(demand)
        return Value(origin, target)

    def _cast(self, e: ir.Cast) -> Value | None:
        type, operand = e.type, e.operand
        # A number may gain or lose a tag.
        self._changes += _is_address_cast(type, operand.type) or _is_address_cast(
            operand.type, type
        )
        if not isinstance(type, Pointer):
            return self._transfers.convert(self._value(operand), e, kept=e not in self._compared)
        if is_null(operand):
            self._changes += 1
            return self._null(e)
        if isinstance(operand.type, Array):
            return self._address(operand, e)
        value = self._value(operand)
        if not isinstance(operand.type, Pointer):
            return self._transfers.from_integer(value, e, type)
        assert value is not None
        return self._pointed(value, operand.type.target, e, type)

    def _vector(self, e: ir.VectorLiteral) -> Value | None:
        for part in e.parts:
            self._value(part)
        return None

    def _unary(self, e: ir.Unary) -> Value | None:
        self._value(e.operand)
        return None

    def _binary(self, e: ir.Binary) -> Value | None:
        if self._bytes and e.op in _COMPARISONS:
            for side in (e.left, e.right):
                self._compared.add(side.left if type(side) is ir.Binary else side)
        left, right = self._value(e.left), self._value(e.right)
        if e.op == ",":
            return right
        if self._graph.to_integers and type(e.left) is ir.Cast and _takes_low_bits(e):
            self._graph.to_integers.pop(e.left, None)
        if left is None and right is None:
            return None
        if isinstance(e.type, Pointer):
            return left if isinstance(e.left.type, Pointer) else right
        if isinstance(e.left.type, Pointer):
            self._changes += e.left.type is not e.right.type
            return None
        return self._arithmetic(e.op, left, right, e)

    def _arithmetic(
        self, op: str, left: Value | None, right: Value | None, e: ir.Expr
    ) -> Value | None:
        """An address survives being moved or rounded, but is no part of a remainder or a gap."""
        if not is_address_sized(e.type) or op == "%":
            return None
        both = op in ("+", "&", "|", "^", "*")
        if op == "-" and isinstance(e, ir.Binary) and _was_pointer(e.right):
            return None
        return self._transfers.join([left, right] if both else [left], e)

    def _written(self, target: ir.Expr, at: ir.Expr) -> Cell | None:
        space, cell = self._accessed(target)
        if type(space) is not Origin or space.mask == CONSTANT:
            self._graph.demands.append(Demand("write", space, WRITABLE, at))
        return cell

    def _step_of(self, e: ir.Step) -> Value | None:
        return self._transfers.load(self._written(e.target, e), e.target)

    def _assign(self, e: ir.Assign) -> Value | None:
        target = e.target
        cell = self._written(target, e)
        if e.op == "=":
            if isinstance(target, ir.Var) and self._open[target.type]:
                self.reassigned.add(target.variable)
            to = getattr(target, "variable", None) or getattr(target, "field", None)
            self._store(cell, target.type, e.value, e, to)
        else:
            value = self._value(e.value)
            if cell is not None and not isinstance(target.type, Pointer):
                result = self._arithmetic(e.op[:-1], None, value, e)
                self._transfers.store(cell, target.type, result, e, self._step(e, e, None))
        return self._transfers.load(cell, target)

    def _conditional(self, e: ir.Conditional) -> Value | None:
        self._value(e.condition)
        cell = self._transfers.new(e.type, e)
        self._store(cell, e.type, e.then, e, None)
        self._store(cell, e.type, e.otherwise, e, None)
        return self._transfers.load(cell, e)

    def _call(self, e: ir.Call) -> Value | None:
        function = e.function
        roots = [self._transfers.new(param.type, param) for param in function.params]
        for cell, param, argument in zip(roots, function.params, e.args, strict=False):
            self._store(cell, param.type, argument, e, param)
            if function.body is None and isinstance(param.type, Pointer):
                self._static(cell, argument, f"an argument of the driver's '{name_of(function)}'")
        for argument in e.args[len(roots) :]:
            self._variadic(argument, name_of(function))
        result = self._transfers.new(function.result, function)
        callee = self._program.graphs[function]
        self._graph.calls[e] = CallSite(e, callee, replay(callee, self.memory, [*roots, result]))
        self._changes += 1
        return self._transfers.load(result, e)

    def _variadic(self, argument: ir.Expr, name: str) -> None:
        value = self._value(argument)
        if value is not None and isinstance(argument.type, Pointer):
            self._static(value.space, argument, f"an argument of '{name}'")

    def _builtin(self, e: ir.Builtin) -> Value | None:
        if e.name in QUERIES:
            return self._query(e)
        if e.name == "printf":
            self._builtin_pointers(e, e.args[:1], [self._value(e.args[0])])
            for argument in e.args[1:]:
                self._variadic(argument, e.name)
            return None
        values = [self._value(argument) for argument in e.args]
        self._builtin_pointers(e, e.args, values)
        return self._builtin_bytes(e, values) if self._bytes else None

    def _query(self, e: ir.Builtin) -> Value:
        operand, value = e.args[0].type, self._value(e.args[0])
        assert value is not None and isinstance(operand, Pointer) and isinstance(e.type, Pointer)
        self._changes += 1
        if isinstance(value.space, Cell):
            self._graph.queried.append(value.space)
        target = self._transfers.retarget(value.target, operand.target, e.type.target)
        return Value(Origin(QUERIES[e.name], e), target)

    def _builtin_pointers(
        self, e: ir.Builtin, args: list[ir.Expr], values: list[Value | None]
    ) -> None:
        pointers = [
            (argument, value.space)
            for argument, value in zip(args, values, strict=True)
            if value is not None and isinstance(argument.type, Pointer)
        ]
        combinations = pointer_spaces(e.name) if pointers else []
        for place, (argument, space) in enumerate(pointers if combinations else ()):
            allowed = sum({BIT[combination[place]] for combination in combinations})
            self._graph.demands.append(Demand("builtin", space, allowed, argument, e.name))
        if len(pointers) > 1:
            self._graph.combinations.append((e, [space for _, space in pointers]))

    def _builtin_bytes(self, e: ir.Builtin, values: list[Value | None]) -> Value | None:
        """The built-ins that move numbers unchanged can move a pointer's bytes too."""
        if e.name.startswith("as_"):
            return values[0] and Value(None, None, values[0].source)
        if e.name.startswith("vload") and values[1]:
            return Value(None, None, values[1].target)
        if e.name.startswith("vstore") and values[2]:
            self._transfers.copy_number(values[2].target, values[0], e)
        elif e.name.startswith("async_work_group") and values[0] and values[1]:
            self._transfers.copy_number(values[0].target, Value(None, None, values[1].target), e)
        return self._transfers.join(values, e) if is_address_sized(e.type) else None


def _is_address_cast(pointer: Type, number: Type) -> bool:
    return type(pointer) is Pointer and is_address_sized(number)


def _takes_low_bits(e: ir.Binary) -> bool:
    """As a test of alignment does. It has no use for a tag, which takes the top three."""
    right = make.uncast(e.right)
    if not isinstance(right, ir.Literal):
        return False
    return right.value >= 3 if e.op == "<<" else e.op in ("%", "&") and 0 <= right.value < 2**32


def _was_pointer(e: ir.Expr) -> bool:
    return isinstance(make.uncast(e).type, Pointer | Array)


def _may_be_hosted(space: Source | None) -> bool:
    return not isinstance(space, Origin) or bool(space.mask & (GLOBAL | CONSTANT))


_STATEMENTS: dict[type, Callable[[Walk, Any], None]] = {
    **dict.fromkeys((ir.Block, ir.Evaluate, ir.If, ir.Loop, ir.Switch, ir.Case), Walk._parts),
    **dict.fromkeys((ir.Label, ir.Goto, ir.Break, ir.Continue, ir.Pragma), Walk._parts),
    ir.Declare: Walk._declare,
    ir.Return: Walk._return,
    ir.Asm: Walk._asm,
}

_EXPRESSIONS: dict[type, Callable[[Walk, Any], Value | None]] = {
    **dict.fromkeys((ir.Member, ir.Deref, ir.Index, ir.Swizzle), Walk._load),
    ir.Literal: Walk._nothing,
    ir.String: Walk._nothing,
    ir.Symbol: Walk._nothing,
    ir.Null: Walk._null,
    ir.Var: Walk._var,
    ir.AddressOf: Walk._address_of,
    ir.Cast: Walk._cast,
    ir.Unary: Walk._unary,
    ir.Step: Walk._step_of,
    ir.Binary: Walk._binary,
    ir.Assign: Walk._assign,
    ir.Conditional: Walk._conditional,
    ir.Call: Walk._call,
    ir.Builtin: Walk._builtin,
    ir.VectorLiteral: Walk._vector,
}
