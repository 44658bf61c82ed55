"""The evaluator as the rest of sema sees it."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.consteval.compiler import Body, Compiler, compile_body
from cxx2cl.consteval.failure import Exhausted, Failure
from cxx2cl.consteval.machine import Machine
from cxx2cl.consteval.memory import Origin, Storage, is_compound
from cxx2cl.consteval.results import Results
from cxx2cl.options import Limits
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function, Variable
from cxx2cl.typed.types import Reference, Type, reference_to

_CALLS_SHOWN = 4
# What the device can compute instead gets only a fraction of the limit on steps.
_SHARE_OF_CODE = 2
_SHARE_OF_VARIABLE = 256


class NotConstant(SourceError):
    """An expression has no value at compile time."""


class Evaluator:
    """Folds constants. `require_body` and `require_constant` may call back into it."""

    def __init__(
        self,
        require_body: Callable[[Function, Location], None],
        require_constant: Callable[[Variable], None],
        limits: Limits,
    ) -> None:
        self._require_body = require_body
        self._require_constant = require_constant
        self._machine = Machine(limits, self._body, self._fetch)

    def fold(
        self, expr: tree.Expr, target: Variable | None = None, *, optional: bool = False
    ) -> tree.Expr:
        """The value of an initialiser as a tree of literals and static addresses.

        `target` is the variable that it initialises. A glvalue is folded to a static object.
        What is `optional` and too costly is merely not constant, unless it is a static constant's.
        """
        if isinstance(expr, tree.Literal):
            return expr
        t = expr.type
        if expr.category != tree.PRVALUE and not _is_string_for_array(expr, target):
            t = target.type if target and isinstance(target.type, Reference) else reference_to(t)
        share = _share(target) if optional else 1
        try:
            root = self._evaluate(expr, t, target, defaults=False, share=share)
            return Results(expr.loc, target).written(root.items[0], t, expr)
        except Failure as failure:
            fatal = isinstance(failure, Exhausted) and share == 1
            raise _explained(failure, FatalError if fatal else NotConstant) from None

    def named_variables(self) -> list[Variable]:
        """Those from outside that any evaluation has read, or taken the address of."""
        return list(self._machine.variables)

    @property
    def at_start_up(self) -> bool:
        """Whether the running evaluation is one that C++ would leave to the program's start."""
        return self._machine.start_up

    def with_defaults(self, expr: tree.Expr) -> int | None:
        """The value of a folded integer when each kept macro has its default, if it has one."""
        try:
            value = self._evaluate(expr, expr.type, None, defaults=True).items[0]
        except Failure:
            return None
        return int(value) if isinstance(value, int) else None

    def _evaluate(
        self, expr: tree.Expr, t: Type, target: Variable | None, defaults: bool, share: int = 1
    ) -> Storage:
        machine = self._machine
        root = Storage([None], Origin(frozen=False, variable=target))
        # Sema may be in the middle of another evaluation, and may know `target` from one.
        outer = machine.steps_left, machine.depth, machine.start_up
        machine.steps_left, machine.depth = machine.limits.constexpr_steps // share, 0
        machine.start_up = bool(target and target.storage == "static" and not target.constexpr)
        if target is not None and target.start is not None:
            machine.start_up = target.start.late
        if target is not None:
            known, machine.variables[target] = machine.variable(target), root
        try:
            compiler = Compiler(machine, None, defaults)
            compiler.init(t, expr)(compiler.frame(), root, 0)
        finally:
            machine.steps_left, machine.depth, machine.start_up = outer
            if target is not None:
                machine.variables[target] = known
        return root

    def _body(self, function: Function, loc: Location) -> Body:
        self._require_body(function, loc)
        if function.body is None:
            raise Failure(loc, f"'{function.name}' is not yet defined here", "define it earlier")
        return compile_body(self._machine, function, function.body)

    def _fetch(self, variable: Variable, root: Storage) -> bool:
        if variable.constant is None:
            self._require_constant(variable)
        if variable.constant is None:
            return False
        compiler = Compiler(self._machine, None)
        compiler.init(variable.type, variable.constant)(compiler.frame(), root, 0)
        return True


def _share(target: Variable | None) -> int:
    if target is None or target.storage != "static":
        return _SHARE_OF_CODE
    return 1 if target.start is None else _SHARE_OF_VARIABLE


def _is_string_for_array(expr: tree.Expr, target: Variable | None) -> bool:
    if target is None or isinstance(target.type, Reference):
        return False
    return isinstance(expr, tree.String) and is_compound(target.type)


def _explained(failure: Failure, kind: type[SourceError]) -> SourceError:
    """An error at the outermost call, with notes that lead from there to the cause."""
    calls = failure.calls[::-1]
    error = kind(calls[0][0] if calls else failure.loc, failure.reason)
    inner = calls[1:]
    if len(inner) > _CALLS_SHOWN:
        error.note(None, f"{len(inner) - _CALLS_SHOWN} calls are not shown")
    for loc, function in inner[-_CALLS_SHOWN:]:
        error.note(loc, f"in the call to '{function.name}'")
    if calls:
        error.note(failure.loc, f"evaluation stopped here, in '{calls[-1][1].name}'")
    return error.help(failure.help) if failure.help else error
