"""A host cannot set a pointer inside a by-value parameter, so the kernel must, before it uses it.

    kernel void f(Iterator it, float* data) { it.init(data); it[0] = 1; }     // accepted
    kernel void g(Iterator it) { Iterator copy = it; copy[0] = 1; }           // an error

This runs the kernel's IR abstractly, into each call. It knows of each pointer in private memory
whether it may still be the host's, and to which private objects it may point. Copying an unset
pointer between private objects is no use of it. A store at a computed index sets every element.
"""

from __future__ import annotations

from cxx2cl.ir import effects, make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import children, walk
from cxx2cl.lower.pointer_facts import (
    Cell,
    State,
    Unset,
    Value,
    joined,
    offset_in,
    shifted,
    union,
    unset_in,
)
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location


def check(statements: list[ir.Stmt], unset: dict[Cell, Unset]) -> None:
    """Raise an error at the first use of a pointer that may be unset."""
    _Run({cell: frozenset([one]) for cell, one in unset.items()}).body(statements)


def _constant(e: ir.Expr) -> int | None:
    e = make.uncast(e)
    if type(e) is ir.Unary and e.op == "!" and (inner := _constant(e.operand)) is not None:
        return int(not inner)
    return e.value if type(e) is ir.Literal and isinstance(e.value, int) else None


class _Frame:
    """Where the jumps of one call have gone."""

    def __init__(self) -> None:
        self.jumps: dict[type, State] = {}  # by kind; at a Case, the state at its switch
        self.labels: dict[str, State] = {}
        self.result: Value = {}


class _Run:
    def __init__(self, state: State) -> None:
        self._state = state
        self._frame = _Frame()
        self._calls: list[ir.Call] = []
        self._taken_as_set: set[Cell] = set()
        self._known: dict[object, tuple[State, Value]] = {}

    # Statements

    def body(self, statements: list[ir.Stmt]) -> Value:
        outer, entry = self._frame, self._state
        frame = self._frame = _Frame()
        while True:  # again if a goto has led back with something new
            labels, self._state = dict(frame.labels), entry
            for s in statements:
                self._statement(s)
            if labels == frame.labels:
                break
        self._state, self._frame = joined(self._state, frame.jumps.get(ir.Return)), outer
        return frame.result

    def _statement(self, s: ir.Stmt) -> None:
        frame = self._frame
        match s:
            case ir.Declare():
                self._store({Cell(s.variable, 0)}, s.variable.type, self._value(s.init), s.loc)
            case ir.If(otherwise=None) if _constant(s.condition):  # as in `assert(false)`
                self._statement(s.then)
            case ir.If():
                self._use(s.condition)
                before = self._state
                self._statement(s.then)
                after, self._state = self._state, before
                if s.otherwise:
                    self._statement(s.otherwise)
                self._state = joined(after, self._state)
            case ir.Loop():
                self._loop(s)
            case ir.Switch():
                self._switch(s)
            case ir.Case():
                self._state = joined(self._state, frame.jumps[ir.Case])
            case ir.Label():
                self._state = joined(self._state, frame.labels.get(s.name))
            case ir.Goto():
                frame.labels[s.name] = joined(self._state, frame.labels.get(s.name))
                self._state = None
            case ir.Return() | ir.Break() | ir.Continue() | ir.Fail():
                if type(s) is ir.Return:
                    frame.result = union([frame.result, self._value(s.value)])
                frame.jumps[type(s)] = joined(self._state, frame.jumps.get(type(s)))
                self._state = None
            case ir.Evaluate():
                self._value(s.value)
            case _:
                for child in children(s):
                    if isinstance(child, ir.Stmt):
                        self._statement(child)
                    else:
                        self._use(child)

    def _loop(self, s: ir.Loop) -> None:
        jumps = self._frame.jumps
        outer = {kind: jumps.pop(kind, None) for kind in (ir.Break, ir.Continue)}
        for first in s.init:
            self._statement(first)
        while True:
            head = self._state
            if s.kind != "do":
                self._test(s.condition)
            self._statement(s.body)
            self._state = joined(self._state, jumps.get(ir.Continue))
            self._value(s.step)
            if s.kind == "do":
                self._test(s.condition)
            self._state = joined(head, self._state)
            if self._state == head:
                break
        self._state = jumps.get(ir.Break)
        jumps.update(outer.items())

    def _test(self, condition: ir.Expr | None) -> None:
        if condition is not None and not _constant(condition):
            self._use(condition)
            self._frame.jumps[ir.Break] = joined(self._state, self._frame.jumps.get(ir.Break))

    def _switch(self, s: ir.Switch) -> None:
        jumps = self._frame.jumps
        outer = {kind: jumps.pop(kind, None) for kind in (ir.Break, ir.Case)}
        self._use(s.value)
        jumps[ir.Case], self._state = self._state, None
        self._statement(s.body)
        covered = any(type(inner) is ir.Case and inner.value is None for inner in s.body.body)
        self._state = joined(self._state, jumps.get(ir.Break), None if covered else jumps[ir.Case])
        jumps.update(outer.items())

    # Memory

    def _cells(self, place: ir.Expr) -> set[Cell]:
        """Where in private memory `place` may be; nowhere if it is not followed."""
        match place:
            case ir.Var():
                followed = place.variable.space == "private" and it.holds(place.type, it.Pointer)
                return {Cell(place.variable, 0)} if followed else set()
            case ir.Member():
                return shifted(self._cells(place.object), place.field.offset)
            case ir.Deref():
                return self._use(place.pointer)
            case ir.Index(base=ir.Expr(type=it.Array() as array)):
                cells, index = self._cells(place.base), _constant(place.index)
                self._use(place.index)
                every = range(array.length if it.holds(array, it.Pointer) else 0)
                step = it.size_of(place.type)
                picks = every if index is None else [index]
                return {cell for pick in picks for cell in shifted(cells, pick, step)}
            case ir.Index():
                return self._moved(place.base, place.index, 1)
            case ir.Swizzle():
                self._cells(place.vector)
            case _:
                self._value(place)
        return set()

    def _moved(self, pointer: ir.Expr, count: ir.Expr, sign: int) -> set[Cell]:
        assert isinstance(pointer.type, it.Pointer)
        cells, by = self._use(pointer), _constant(count)
        self._use(count)
        return shifted(cells, by and sign * by, max(it.size_of(pointer.type.target), 1))

    def _load(self, cells: set[Cell], t: it.Type) -> Value:
        if not cells or not it.holds(t, it.Pointer):
            return {}
        parts = []
        for start in cells:
            for held, facts in (self._state or {}).items():
                if (offset := offset_in(held, start, t)) is not None:
                    stale = unset_in([facts]) if held in self._taken_as_set else ()
                    parts.append({offset: facts.difference(stale)})
        return union(parts)

    def _store(self, cells: set[Cell], t: it.Type, value: Value, loc: Location) -> None:
        if not cells:
            whole = not isinstance(t, it.Pointer)
            self._refuse([u for u in unset_in(value.values()) if not (whole and u.in_union)], loc)
        if self._state is None or not cells:
            return
        state = dict(self._state)
        for start in cells:
            for held in self._state:
                covered = offset_in(held, start, t) is not None
                if covered and len(cells) == 1:
                    del state[held]
                elif (covered and it.holds(t, it.Pointer)) or start == Cell(held.variable, None):
                    self._taken_as_set.add(held)
            if start.offset is not None:
                added = {Cell(start.variable, start.offset + at): f for at, f in value.items()}
                state = union([state, added])
        self._state = state

    # Expressions

    def _use(self, e: ir.Expr) -> set[Cell]:
        """Evaluate `e` for something other than a copy. Gives where it points."""
        facts = self._value(e).get(0, frozenset())
        if isinstance(e.type, it.Pointer):
            self._refuse(unset_in([facts]), e.loc)
        return {fact for fact in facts if type(fact) is Cell}

    def _value(self, e: ir.Expr | None) -> Value:
        if e is None or self._state is None:
            return {}
        if (place := effects.addressed_place(e)) is not None:
            cells = self._cells(place)
            return _pointing(
                cells if it.holds(place.type, it.Pointer) or _is_class(place) else set()
            )
        match e:
            case ir.Member() if type(e.object) is not ir.Index and places.origin(e) is None:
                start, size = e.field.offset, it.size_of(e.type)
                parts = self._value(e.object).items()
                return {at - start: facts for at, facts in parts if start <= at < start + size}
            case ir.Var() | ir.Member() | ir.Deref() | ir.Index() | ir.Swizzle():
                return self._load(self._cells(e), e.type)
            case ir.Cast() if isinstance(e.type, it.Pointer | it.Struct) or e.type is it.VOID:
                return self._value(e.operand)
            case ir.Assign(op="="):
                value = self._value(e.value)
                self._store(self._cells(e.target), e.target.type, value, e.loc)
                return value
            case ir.Assign() | ir.Step() if isinstance(e.target.type, it.Pointer):
                return self._advance(e, e.target.type)
            case ir.Binary(op=","):
                self._value(e.left)
                return self._value(e.right)
            case ir.Binary(op="&&" | "||"):
                return self._choice(e.left, e.right, None)
            case ir.Binary(type=it.Pointer()):
                pair = (e.left, e.right) if type(e.left.type) is it.Pointer else (e.right, e.left)
                return _pointing(self._moved(*pair, -1 if e.op == "-" else 1))
            case ir.Conditional():
                return self._choice(e.condition, e.then, e.otherwise)
            case ir.Braces():
                return self._braces(e)
            case ir.Call() if e.function.body is not None:
                return self._call(e, e.function.body)
        for child in children(e):
            assert isinstance(child, ir.Expr)
            self._use(child)
        return {}

    def _advance(self, e: ir.Assign | ir.Step, t: it.Pointer) -> Value:
        if type(e) is ir.Assign:
            self._use(e.value)
        cells = self._cells(e.target)
        facts = self._load(cells, t).get(0, frozenset())
        self._refuse(unset_in([facts]), e.loc)
        targets = [fact for fact in facts if type(fact) is Cell]
        value = _pointing(shifted(targets, None, max(it.size_of(t.target), 1)))
        self._store(cells, t, value, e.loc)
        return value

    def _choice(self, condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr | None) -> Value:
        self._use(condition)
        before, first = self._state, self._value(then)
        after, self._state = self._state, before
        value = union([first, self._value(otherwise)])
        self._state = joined(after, self._state)
        return value

    def _braces(self, e: ir.Braces) -> Value:
        t = e.type
        value: Value = {}
        for position, item in enumerate(e.items):
            if isinstance(t, it.Struct):
                start = (e.field or t.fields[position]).offset
            else:
                start = position * it.size_of(item.type)
            value |= {start + at: facts for at, facts in self._value(item).items()}
        return value

    def _call(self, call: ir.Call, body: ir.Block) -> Value:
        args = [self._value(arg) for arg in call.args]
        before = self._state or {}
        pending = unset_in(before.values()) or any(unset_in(arg.values()) for arg in args)
        recursive = any(outer.function is call.function for outer in self._calls)
        if recursive or not (pending and any(args)):
            return {}
        key = (call.function, frozenset(before.items()), *(frozenset(arg.items()) for arg in args))
        if key not in self._known:
            for param, arg in zip(call.function.params, args, strict=False):
                self._store({Cell(param, 0)}, param.type, arg, call.loc)
            self._calls.append(call)
            result = self.body(body.body)
            self._calls.pop()
            own = _variables_of(call.function)
            after = self._state and {c: f for c, f in self._state.items() if c.variable not in own}
            self._known[key] = after, result
        self._state, result = self._known[key]
        return result

    def _refuse(self, unset: list[Unset], loc: Location) -> None:
        if not unset:
            return
        name = unset[0].parameter
        chain = [*(call.loc for call in self._calls), loc]
        own = [place for place in chain if not place.site.file.system] or chain
        error = SourceError(
            own[-1],
            f"this uses a pointer inside the kernel parameter '{name}', which the host cannot set",
            "mark the class [[cxx2cl::unpack]], and the host passes each member as an argument of "
            "its own; or set the pointer first, on every path, if only to nullptr",
        )
        if len(own) > 1:
            error.note(own[0], "reached from this call")
        raise error.note(unset[0].loc, f"'{name}' is passed by value here")


def _pointing(cells: set[Cell]) -> Value:
    return {0: frozenset(cells)} if cells else {}


def _is_class(place: ir.Expr) -> bool:
    """A base with no pointer may be cast back to a class that has one."""
    return isinstance(place.type, it.Struct)


def _variables_of(function: ir.Function) -> set[ir.Variable]:
    nodes = walk(function.body) if function.body else ()
    return {*function.params, *(node.variable for node in nodes if type(node) is ir.Declare)}
