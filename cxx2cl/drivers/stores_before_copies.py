"""Mesa 25 drops a store if only a copy of its struct reads it before the next store.

    first.count = 10;                   first.count = 10;
    Tally second = first;               CXX2CL_KEEP_STORES;
    first.count = 3;                    Tally second = first;
                                        first.count = 3;

It looks for such stores in straight code, after it has inlined calls and unrolled loops. So on Mesa
the macro is a branch, which it sees through only when no copy is left. A copy in a loop needs no
mark: the output's macros for `for`, `while` and `goto` then put that branch in every round.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Final, NamedTuple

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import places
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place, exposed_variables
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import BOOL, Array, Pointer, Struct, is_padded
from cxx2cl.ir.walk import Node, children, insert_before, rewrite, walk
from cxx2cl.opencl.builtins import is_pure
from cxx2cl.opencl.reserved import KEEP_STORES

_PLACES: Final = (ir.Var, ir.Member, ir.Index, ir.Deref)


class _Target(NamedTuple):
    """What a pointer parameter points into."""

    parameter: ir.Variable


# One private variable, a parameter's target, or else anything in a space that pointers can reach.
_Storage = ir.Variable | _Target | str


class _Access(NamedTuple):
    storage: _Storage
    copy: ir.Expr | None = None  # what is copied, or None for a store
    whole: bool = False  # a store that is itself a copy


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    if not any(_may_copy(function, index) for function in module.functions):
        return
    trace = _Trace(index)
    for function in module.functions:
        trace.read(function)
    for function in module.exported:  # its callers may store anything
        trace.endangered.update(a.copy for a in trace.summaries[function] if a.copy)
    module.copies_in_loops = trace.copies_in_loops
    marked: dict[ir.Function, dict[ir.Expr, ir.Stmt | None]] = defaultdict(dict)
    for copy, (function, statement) in trace.sites.items():
        if copy in trace.endangered:
            marked[function][copy] = statement
    for function, copies in marked.items():
        _mark(function, copies)
        index.forget(function)


def _may_copy(function: ir.Function, index: Index) -> bool:
    """Whether it uses some struct as a whole, and not just its members or its address."""
    wholes = {e for kind in _PLACES for e in index.of(function, kind) if type(e.type) is Struct}
    if wholes:
        wholes.difference_update(e.object for e in index.of(function, ir.Member))
        wholes.difference_update(e.object for e in index.of(function, ir.AddressOf))
    return bool(wholes) and not wholes <= _built_in_place(function, index)


def _mark(function: ir.Function, copies: dict[ir.Expr, ir.Stmt | None]) -> None:
    """Each copy comes with its statement, unless that may store something before the copy."""
    body = function.body
    assert body is not None

    def keep(node: Node) -> ir.Expr:
        return ir.Symbol(node.loc, BOOL, KEEP_STORES)

    def change(e: Node) -> Node:
        if not isinstance(e, ir.Expr) or copies.get(e, body) is not None:
            return e
        copy = ir.Variable("copy", e.type, e.loc, temporary=True)
        temporaries.append(ir.Declare(e.loc, copy))
        saved = ir.Assign(e.loc, e.type, "=", ir.Var(e.loc, e.type, copy), e)
        kept = ir.Binary(e.loc, BOOL, ",", saved, keep(e))
        return ir.Binary(e.loc, e.type, ",", kept, ir.Var(e.loc, e.type, copy))

    temporaries: list[ir.Stmt] = []
    insert_before(body, {s: [ir.Evaluate(s.loc, keep(s))] for s in copies.values() if s})
    rewrite(body, change)
    body.body[:0] = temporaries


class _Trace:
    """Follows each function's stores and copies in order, as if every branch were taken."""

    def __init__(self, index: Index) -> None:
        self.summaries: dict[ir.Function, list[_Access]] = {}
        self.sites: dict[ir.Expr, tuple[ir.Function, ir.Stmt | None]] = {}
        self.endangered: set[ir.Expr] = set()
        self.copies_in_loops = False
        self._index = index
        self._copying: set[ir.Function] = set()  # those that copy out of their own objects
        self._results: dict[ir.Function, _Storage] = {}  # what the returned pointer points into

    def read(self, function: ir.Function) -> None:
        index, self._function = self._index, function
        self._exposed = exposed_variables(function, index)
        assigned = [e.target for e in index.of(function, ir.Assign) if e.op == "="]
        self._unstable = self._exposed | {e.variable for e in assigned if type(e) is ir.Var}
        self._targets: dict[ir.Variable, _Storage] = {p: _Target(p) for p in function.params}
        self._accesses = [_Access(p) for p in function.params if type(p.type) is Struct]
        self._statement: ir.Stmt | None = None
        self._own_copies = 0
        results = [s.value for s in index.of(function, ir.Return) if s.value]
        self._in_place = _built_in_place(function, index)
        if function.body is not None:
            self._visit(function.body)
        if index.of(function, ir.Goto):
            self._note_repeated(self._accesses, self._own_copies)
        if self._own_copies:
            self._copying.add(function)
        if type(function.result) is Pointer and len(found := set(map(self._target, results))) == 1:
            self._results[function] = found.pop()
        self._find_endangered()
        self.summaries[function] = self._summary()

    def _visit(self, node: Node) -> None:
        if isinstance(node, ir.Stmt):
            self._statement = node
        if type(node) is ir.Loop:
            self._loop(node)
        elif type(node) is ir.Call:
            self._call(node)
        elif isinstance(node, (ir.Assign, ir.Step)):
            if type(node) is ir.Assign:
                self._value(node.value)
                # A result is assigned by way of a temporary.
                self._own_copies += type(node.type) is Struct and type(node.value) not in _PLACES
            self._visit(node.target)
            self._store(self._storage(node.target), whole=type(node.type) is Struct)
        elif isinstance(node, (*_PLACES, ir.AddressOf, ir.Evaluate, ir.Builtin)):
            for child in children(node):
                self._visit(child)
            if type(node) is ir.Builtin and not is_pure(node.name):
                self._may_store(node.args)
        else:
            for child in children(node):
                self._value(child)
            if type(node) is ir.Declare and node.init is not None:
                self._initialise(node.variable, node.init)

    def _value(self, e: Node, passed: bool = False) -> None:
        """Visit `e`, whose value goes somewhere. One that is `passed` is an argument."""
        self._visit(e)
        if not isinstance(e, ir.Expr) or type(e.type) is not Struct or e in self._in_place:
            return
        place = e.target if type(e) is ir.Assign else e
        if type(place) in _PLACES and not (passed and _is_passed_in_place(place)):
            self.sites[e] = self._function, self._statement
            self._copy(self._storage(place), e)

    def _copy(self, storage: _Storage, copy: ir.Expr) -> None:
        self._accesses.append(_Access(storage, copy))
        self._own_copies += type(storage) is ir.Variable or storage in ("private", "temporary")

    def _loop(self, s: ir.Loop) -> None:
        for first in s.init:
            self._visit(first)
        start, before = len(self._accesses), self._own_copies
        for part in (s.condition, s.body, s.step, s.condition):
            self._statement = None
            if part is not None:
                self._visit(part)
        self._note_repeated(self._accesses[start:], self._own_copies - before)

    def _note_repeated(self, accesses: list[_Access], own_copies: int) -> None:
        copied, stored = set[str](), set[str]()
        for storage, copy, _ in accesses:
            (copied if copy else stored).add(storage if type(storage) is str else "private")
        self.copies_in_loops |= bool(own_copies or copied & stored)

    def _call(self, e: ir.Call) -> None:
        for argument in e.args:
            self._value(argument, passed=True)
        if e.function.body is None:
            self._may_store(e.args)
        self._own_copies += e.function in self._copying
        arguments = dict(zip(e.function.params, e.args, strict=False))
        for storage, copy, whole in self.summaries[e.function]:
            if type(storage) is _Target:
                storage = self._target(arguments[storage.parameter])
            if copy is None:
                self._store(storage, whole)
            else:
                self._copy(storage, copy)

    def _initialise(self, variable: ir.Variable, value: ir.Expr) -> None:
        if type(variable.type) is Pointer:
            self._targets[variable] = self._target(value)
        else:
            self._store(variable, whole=type(value) in _PLACES)

    def _may_store(self, arguments: list[ir.Expr]) -> None:
        for argument in arguments:
            if type(argument.type) is Pointer and not argument.type.const:
                self._store(self._target(argument), whole=False)

    def _store(self, storage: _Storage, whole: bool) -> None:
        if type(storage) is not ir.Variable or type(storage.type) in (Struct, Array):
            self._accesses.append(_Access(storage, None, whole))
            self._statement = None

    def _storage(self, place: ir.Expr) -> _Storage:
        whole = places.root(place)
        if type(whole) is ir.Var:
            return whole.variable if whole.variable.space == "private" else whole.variable.space
        if isinstance(whole, (ir.Deref, ir.Index)):
            return self._target(whole.pointer if isinstance(whole, ir.Deref) else whole.base)
        return "temporary"

    def _target(self, pointer: ir.Expr) -> _Storage:
        assert type(pointer.type) is Pointer and pointer.type.space is not None
        space = pointer.type.space
        if space != "private":
            return space
        if place := addressed_place(pointer):
            return self._storage(place)
        if type(pointer) is ir.Var and pointer.variable not in self._unstable:
            return self._targets.get(pointer.variable, space)
        if (
            type(pointer) is ir.Call
            and type(result := self._results.get(pointer.function)) is _Target
        ):
            return self._target(pointer.args[pointer.function.params.index(result.parameter)])
        if type(pointer) in (ir.Cast, ir.Binary, ir.Step):
            inner = [e for e in children(pointer) if type(getattr(e, "type", None)) is Pointer]
            if len(inner) == 1 and isinstance(inner[0], ir.Expr):
                return self._target(inner[0])
        return space

    def _find_endangered(self) -> None:
        by_storage = defaultdict(list)
        for position, access in enumerate(self._accesses):
            by_storage[access.storage].append((position, access))
        anywhere = by_storage.pop("private", [])
        for storage, found in by_storage.items():
            reachable = type(storage) is _Target or storage in self._exposed
            self._note_endangered(found + anywhere if reachable else found)
        self._note_endangered(anywhere)

    def _note_endangered(self, accesses: list[tuple[int, _Access]]) -> None:
        stores = [at for at, access in accesses if access.copy is None]
        plain = [at for at, access in accesses if access.copy is None and not access.whole]
        spans = [range(min(ats, default=0), max(ats, default=0)) for ats in (plain, stores)]
        for at, (_, copy, _) in accesses:
            # Mesa turns copies into loads and stores, but may leave that of a struct with padding.
            if copy is not None and at in spans[is_padded(copy.type)]:
                self.endangered.add(copy)

    def _summary(self) -> list[_Access]:
        """The first and the last of each access that a caller can see."""
        seen = [
            (position, access)
            for position, access in enumerate(self._accesses)
            if type(access.storage) is not ir.Variable and access.copy not in self.endangered
        ]
        last = {access: position for position, access in seen}
        first = {access: position for position, access in reversed(seen)}
        return [access for position, access in seen if position in (first[access], last[access])]


def _built_in_place(function: ir.Function, index: Index) -> set[ir.Expr]:
    """Clang puts a variable where the result goes, if the function returns nothing else."""
    results = {s.value for s in index.of(function, ir.Return) if s.value}
    variables = {e.variable if type(e) is ir.Var else None for e in results}
    only = variables.pop() if len(variables) == 1 else None
    plain = only is not None and only.space == "private" and not (only.volatile or only.align)
    return results if plain and only not in function.params else set()


def _is_passed_in_place(argument: ir.Expr) -> bool:
    """Clang copies an argument itself only if it is in another space, or may be misaligned."""
    members = [e for e in walk(argument) if type(e) is ir.Member]
    packed = any(e.field.packed or getattr(e.object.type, "packed", False) for e in members)
    return places.space_of(argument) == "private" and not packed
