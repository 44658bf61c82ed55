"""The state of one run of sema, and the modes in which it checks code."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from cxx2cl.opencl.spaces import Space
from cxx2cl.options import Options
from cxx2cl.sema.state import FunctionState, Scope
from cxx2cl.source.diagnostics import FatalError, Note, Reporter, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.syntax import nodes
from cxx2cl.typed import describe, tree
from cxx2cl.typed.entities import Entity, Function, Program, TemplateArgument, Value, Variable
from cxx2cl.typed.types import Type

if TYPE_CHECKING:
    from cxx2cl.consteval import Evaluator

T = TypeVar("T")

SHOWN_FRAMES = 8


class AlreadyReported(SourceError):
    """A consequence of an earlier error."""

    def __init__(self) -> None:
        super().__init__(None, "an earlier error makes this invalid")


@record
class Frame:
    """One step in the chain of instantiations."""

    loc: Location
    entity: Entity
    args: tuple[TemplateArgument, ...] | None
    outer: Frame | None
    depth: int


class Unit:
    def __init__(self, options: Options, reporter: Reporter) -> None:
        self.options = options
        self.reporter = reporter
        self.cxx = options.cxx
        self.program = Program([], [], [], [])
        self.top = Scope(self, "namespace", None, None)
        # When each member or using-directive entered each namespace, for Scope.lookup_point.
        self.order: dict[tuple[Scope, object], int] = {}
        self.functions: dict[object, Function] = {}  # by scope, name and parameters
        self.requested: list[tuple[Function, Location]] = []  # by explicit instantiation
        self.kernel_names: dict[str, Function] = {}
        self.predeclared: dict[str, list[Entity]] = {}
        self.memo: dict[object, object] = {}
        # What declares the type of each variable, field and alias of a template: see `dependence`.
        self.written: dict[Entity, tuple[Scope, nodes.Node, nodes.Node | None]] = {}
        self.values: dict[tuple[Type, object], Value] = {}
        self.bounds: dict[object, tree.Expr] = {}
        self.first_values: dict[nodes.TemplateParam, Value] = {}  # see `fences.keep_apart`
        self.queue: deque[tuple[Function, Location, Frame | None]] = deque()
        # What each function needs a definition of, and the entry of the one being checked.
        self.uses: dict[FunctionState, dict[Function | Variable, Location]] = {}
        self.used: dict[Function | Variable, Location] = {}
        self.deferred: list[Callable[[], None]] | None = None  # until the outermost class ends
        self.evaluator: Evaluator | None = None
        # Each `#pragma pack`: the program point at which it stands, and the stack after it.
        self.packing: list[tuple[int, list[int | None]]] = [(-1, [None])]
        self.instantiations = 0
        self.space_overloads = False  # some name has overloads that differ in written spaces

        self.trace: Frame | None = None
        self.sfinae = False  # an error only removes a candidate
        self.unevaluated = False
        self.destination: Space | None = "private"  # of the object being constructed
        self.base_arguments: set[tree.Expr] = set()  # a base needs a real constructor
        self.privileged = False  # in a member's or friend's declaration outside its class
        self.friend_names: set[str] = set()
        self.ranking = False  # a brace list is only being tried against a parameter

    def value(self, of: Type, value: int | Entity | None) -> Value:
        found = self.values.get((of, value))
        return found or self.values.setdefault((of, value), Value(of, value))

    def stamp(self, scope: Scope, declared: object) -> None:
        if scope.kind == "namespace":
            self.order.setdefault((scope, declared), len(self.order))

    def use(self, function: Function, loc: Location) -> None:
        """Note that the program needs this function's body: an odr-use, [basic.def.odr]."""
        if self.unevaluated:
            return
        self.used.setdefault(function, loc)
        if function.state.status == "declared":
            function.state.status = "queued"
            self.queue.append((function, loc, self.trace))

    def packing_at(self, point: int) -> int | None:
        return next(stack for start, stack in reversed(self.packing) if start <= point)[-1]

    def attempt(self, action: Callable[[], T]) -> T | SourceError:
        """Run `action` as a substitution: unevaluated, and with failure as a result."""
        saved = self.sfinae, self.unevaluated, self.ranking, self.privileged
        self.sfinae = self.unevaluated = True
        self.ranking = self.privileged = False
        try:
            return action()
        except FatalError:
            raise
        except SourceError as error:
            return error.with_traceback(None)
        finally:
            self.sfinae, self.unevaluated, self.ranking, self.privileged = saved

    def succeeds(self, action: Callable[[], object]) -> bool:
        return not isinstance(self.attempt(action), SourceError)

    def without_evaluation(self, action: Callable[[], T]) -> T:
        saved, self.unevaluated = self.unevaluated, True
        try:
            return action()
        finally:
            self.unevaluated = saved

    def constructing(self, space: Space | None, action: Callable[[], T]) -> T:
        """Run `action`, choosing the constructors for an object in `space`."""
        saved, self.destination = self.destination, space
        try:
            return action()
        finally:
            self.destination = saved

    def apart(self, action: Callable[[], T]) -> T:
        """Run `action` as a definition of its own, whatever mode its first use was in."""
        saved = self.sfinae, self.unevaluated, self.ranking, self.privileged, self.deferred
        self.sfinae = self.unevaluated = self.ranking = self.privileged = False
        self.deferred = None
        try:
            return self.constructing("private", action)
        finally:
            self.sfinae, self.unevaluated, self.ranking, self.privileged, self.deferred = saved

    def instantiating(
        self,
        loc: Location,
        entity: Entity,
        args: tuple[TemplateArgument, ...] | None,
        action: Callable[[], T],
    ) -> T:
        """Run `action` one step deeper in the chain of instantiations."""
        outer = self.trace
        self.trace = Frame(loc, entity, args, outer, outer.depth + 1 if outer else 1)
        self.instantiations += 1
        try:
            self._check_limits(self.trace)
            return action()
        finally:
            self.trace = outer

    def report(self, error: SourceError) -> None:
        if isinstance(error, FatalError):
            raise error
        if isinstance(error, AlreadyReported) and self.reporter.errors:
            return
        self.reporter.report(self._traced(error))

    def warn(self, flag: str, loc: Location, message: str, *notes: Note) -> None:
        if not self.sfinae:
            self.reporter.warn(flag, loc, message, *notes)

    def tolerate(self, flag: str, loc: Location, message: str) -> None:
        """For what C allows and C++ does not: a warning, but a failure in a substitution."""
        if self.sfinae:
            raise SourceError(loc, message)
        if self.cxx:
            self.reporter.warn(flag, loc, message)

    def overlook(self, loc: Location, message: str) -> None:
        """For invalid C++ whose meaning is plain. Only a substitution must not take it."""
        if self.sfinae and self.cxx and not self.ranking:
            raise SourceError(loc, message)

    def unsupported(self, loc: Location, message: str, way_out: str) -> SourceError:
        """For valid C++. A substitution must not take it for invalid, and go on in silence."""
        return (FatalError if self.sfinae else SourceError)(loc, message, way_out)

    def check_pack(self, length: int, loc: Location) -> None:
        """A pack that doubles at each step would outgrow memory long before the depth limit."""
        limit = self.options.limits.pack_length
        if length > limit:
            message = f"a parameter pack has more than {limit} elements"
            raise self._traced(FatalError(loc, message, "raise the limit with --max-pack-length"))

    def _check_limits(self, frame: Frame) -> None:
        limits = self.options.limits
        if frame.depth > limits.template_depth:
            message = f"templates are nested more than {limits.template_depth} deep"
            flag = "--max-template-depth"
        elif self.instantiations > limits.instantiations:
            message = f"the program needs more than {limits.instantiations} instantiations"
            flag = "--max-instantiations"
        else:
            return
        way_out = f"give the recursion a case that ends it, or raise the limit with {flag}"
        raise self._traced(FatalError(frame.loc, message, way_out))

    def _traced(self, error: SourceError) -> SourceError:
        frames: list[Frame] = []
        frame = self.trace
        while frame:
            frames.append(frame)
            frame = frame.outer
        diagnostic = error.diagnostic
        # A fault inside a standard header is the caller's, so point at the user's line.
        if diagnostic.location and diagnostic.location.site.file.system:
            mine = next((f.loc for f in frames if not f.loc.site.file.system), None)
            if mine:
                diagnostic.notes.insert(
                    0, Note("note", "in this library code", diagnostic.location)
                )
                diagnostic.location = mine
        half = SHOWN_FRAMES // 2
        for index, frame in enumerate(frames):
            if index < half or index >= len(frames) - half:
                name = describe.qualified_name(frame.entity) + describe.arguments(frame.args)
                error.note(frame.loc, f"in the instantiation of '{name}', needed here")
            elif index == half:
                error.note(None, f"({len(frames) - SHOWN_FRAMES} more instantiations)")
        return error
