"""The state of one run of sema: its tables, its current mode, and how it reports."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Set
from typing import TYPE_CHECKING, Any, TypeVar

from cxx2cl.opencl.spaces import Space
from cxx2cl.options import Options
from cxx2cl.preprocess.tokens import position
from cxx2cl.sema.mode import Deferred, Frame, Mode, Uses
from cxx2cl.sema.state import (
    BuiltinName,
    CallFacts,
    Clause,
    ConstantKey,
    FenceFlags,
    FunctionKey,
    FunctionState,
    Scope,
    Template,
)
from cxx2cl.source.diagnostics import Diagnostic, FatalError, Note, Reporter, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.syntax import nodes
from cxx2cl.typed import describe, tree
from cxx2cl.typed.entities import (
    Class,
    Entity,
    Field,
    Function,
    Program,
    TemplateArgument,
    Value,
    Variable,
)
from cxx2cl.typed.types import Type

if TYPE_CHECKING:
    from cxx2cl.consteval import Evaluator
    from cxx2cl.typed.numbering import Numbering

T = TypeVar("T")

SHOWN_FRAMES = 8
_SAME: Any = object()


class AlreadyReported(SourceError):
    """A consequence of an earlier error."""

    def __init__(self) -> None:
        super().__init__(None, "an earlier error makes this invalid")


class TooEarly(Exception):
    """A constant's initialiser needs a definition that may yet follow."""


class Firm(FatalError):
    """No substitution takes this for a mere failure, but the run can go on after it."""


@record
class Holding:
    """A `with` block in which errors are collected in `errors`; with None, they are reported."""

    unit: Unit
    errors: list[SourceError] | None
    trace: Frame | None
    outer: Holding | None

    def __enter__(self) -> list[SourceError]:
        self.unit.holding = self
        return [] if self.errors is None else self.errors

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        """An error that ends the block is one more of them."""
        assert self.outer is not None
        try:
            if isinstance(error, SourceError):
                self.unit.report(error)
        finally:
            self.unit.holding = self.outer
        return isinstance(error, SourceError)


class Unit:
    def __init__(
        self, options: Options, reporter: Reporter, varying: Set[str] = frozenset()
    ) -> None:
        self.options = options
        self.reporter = reporter
        self.cxx = options.cxx
        self.program = Program([], [], [], [])
        self.top = Scope(self, "namespace", None, None)
        # When each member or using-directive entered each namespace, for Scope.lookup_point.
        self.order: dict[tuple[Scope, Entity | Scope], int] = {}
        self.functions: dict[FunctionKey, Function] = {}
        self.requested: list[tuple[Function, Location]] = []  # by explicit instantiation
        self.kernel_names: dict[str, Function] = {}
        self.predeclared: dict[str, list[Entity]] = {}
        # What declares the type of each variable, field and alias of a template: see `dependence`.
        self.written: dict[Entity, tuple[Scope, nodes.Node, nodes.Node | None]] = {}
        # See `fence_flag_arguments.keep_apart`.
        self.first_values: dict[nodes.TemplateParam, Value] = {}
        self.queue: deque[tuple[Function, Location, Frame | None]] = deque()
        self.uses: dict[FunctionState, Uses] = {}  # what each function needs a definition of
        self.statics: list[Variable] = []  # as they are defined
        self.explicit_statics: list[Variable] = []  # of templates: instantiated or specialised
        self.awaited: list[Variable] = []  # static variables that are needed, and not yet checked
        self.block_externs: dict[tuple[Scope, str], Variable] = {}  # by namespace and name
        self.static_locals: dict[tuple[object, ...], Variable] = {}  # see `statics._identity`
        self.evaluator: Evaluator | None = None
        self.lambdas: dict[Entity | None, dict[Location, int]] = {}  # each function's, numbered
        self.instantiations = 0
        self.space_overloads = False  # some name has overloads that differ in written spaces
        self.space_aliases = False  # some typedef outside a function names a space
        self.base_arguments: set[tree.Expr] = set()  # a base needs a real constructor
        self.c_linkage = not options.cxx  # of what is being declared: [dcl.link]
        self.gnu_vectors: set[Type] = set()  # the types that `vector_size` has made
        self.local_aliases: set[Entity] = set()  # see `declarators.copies_local`
        self.dispatches = False  # something makes a virtual call or a dynamic_cast
        self.class_numbers: Numbering | None = None
        self._linted: set[tuple[str, object]] = set()
        self.friend_names: set[str] = set()
        self.befriending: list[Class] = []  # the classes that have friends
        # The function templates that only a friend declaration defines, by namespace and name.
        self.hidden_templates: dict[tuple[Scope, str], list[Template]] = {}
        # The constants that need something which is defined later. None once all is declared.
        self.waiting_constants: list[Variable] | None = []
        self.mode = Mode(self, None, used={})

        # See `device/code_pointers.py`.
        self.indirect_calls: set[Type] = set()
        self.calling_null: list[Function] = []
        self.varying = varying
        self.assumed: dict[Variable, str] = {}  # each with what stands for it in `varying`
        self.assuming: list[Function] = []  # those that may name an assumed constant
        # For the faults of headers: see `faults` and `device.reach`.
        self.holding = Holding(self, None, None, None)
        self.roots: list[Function] = []  # those that are checked whether or not they are used
        self.faulty = False  # some function has faults
        self.stand_ins: dict[str, Class] = {}

        # Made once, so that equal things are one object.
        self.values: dict[tuple[Type, int | Entity | None], Value] = {}
        self.bounds: dict[ConstantKey, tree.Expr] = {}
        self.wide_strings: dict[tuple[Type, tuple[int, ...]], Variable] = {}
        self.fence_flags: dict[str, FenceFlags] = {}
        self.implied_guides: dict[Clause, list[Template]] = {}
        self.call_specializations: dict[tuple[Function, CallFacts], Function] = {}
        self.static_call_operators: dict[Function, Function] = {}

        # Kept only for speed. A built-in's choice depends on `sfinae` and the arguments' types.
        self.chosen_builtins: dict[tuple[BuiltinName, bool, tuple[Type, ...]], Function] = {}
        self.late_names: dict[nodes.ClassSpec, list[str | None]] = {}
        self.mentioned_names: dict[nodes.Node, dict[str, bool]] = {}

        # Being worked out, so that one which needs itself is caught.
        self.open_default_arguments: set[tuple[Function, int]] = set()
        self.open_field_initializers: set[Field] = set()
        self.open_conversions: set[tuple[Type, Type]] = set()

    def value(self, of: Type, value: int | Entity | None) -> Value:
        found = self.values.get((of, value))
        return found or self.values.setdefault((of, value), Value(of, value))

    def stamp(self, scope: Scope, declared: Entity | Scope) -> None:
        if scope.kind == "namespace":
            self.order.setdefault((scope, declared), len(self.order))

    def use(self, function: Function, loc: Location) -> None:
        """Note that the program needs this function's body: an odr-use, [basic.def.odr]."""
        if self.mode.unevaluated:
            return
        self.mode.used.setdefault(function, loc)
        if function.state.status == "declared":
            function.state.status = "queued"
            self.queue.append((function, loc, self.mode.trace))

    def entering(
        self,
        *,
        trace: Frame | None = _SAME,
        sfinae: bool = _SAME,
        unevaluated: bool = _SAME,
        privileged: bool = _SAME,
        ranking: bool = _SAME,
        destination: Space | None = _SAME,
        deferred: Deferred | None = _SAME,
        as_base: bool = _SAME,
    ) -> Mode:
        """`with unit.entering(unevaluated=True):` changes the mode for that block."""
        # Spelled out, because a generic copy is too slow for how often this runs.
        now = self.mode
        return Mode(
            self,
            now,
            now.used,
            now.trace if trace is _SAME else trace,
            now.sfinae if sfinae is _SAME else sfinae,
            now.unevaluated if unevaluated is _SAME else unevaluated,
            now.privileged if privileged is _SAME else privileged,
            now.ranking if ranking is _SAME else ranking,
            now.destination if destination is _SAME else destination,
            now.deferred if deferred is _SAME else deferred,
            now.as_base if as_base is _SAME else as_base,
        )

    def apart(self, used: Uses | None = None) -> Mode:
        """The mode for a definition of its own, whatever mode its first use was in."""
        now = self.mode
        return Mode(self, now, now.used if used is None else used, now.trace)

    def instantiating(
        self, loc: Location, entity: Entity, args: tuple[TemplateArgument, ...] | None
    ) -> Mode:
        """The mode one step deeper in the chain of instantiations."""
        outer = self.mode.trace
        frame = Frame(loc, entity, args, outer, outer.depth + 1 if outer else 1)
        self.instantiations += 1
        self._check_limits(frame)
        return self.entering(trace=frame)

    def attempt(self, action: Callable[[], T]) -> T | SourceError:
        """Run `action` as a substitution: unevaluated, and with failure as a result."""
        try:
            with self.entering(sfinae=True, unevaluated=True, ranking=False, privileged=False):
                return action()
        except FatalError:
            raise
        except SourceError as error:
            return error.with_traceback(None)

    def succeeds(self, action: Callable[[], object]) -> bool:
        return not isinstance(self.attempt(action), SourceError)

    def quietly(self, action: Callable[[], T]) -> T | SourceError:
        """Like `attempt`, where a firm error is a result too."""
        try:
            return self.attempt(action)
        except Firm as error:
            return error

    def hold(self, on_use: bool) -> Holding:
        """`with unit.hold(...) as errors:` checks one construct. A header's keeps its errors."""
        return Holding(self, [] if on_use else None, self.mode.trace, self.holding)

    @property
    def errors(self) -> int:
        """How many there are so far: reported, or held for the construct that is being checked."""
        return self.reporter.errors + len(self.holding.errors or ())

    def report(self, error: SourceError) -> None:
        if isinstance(error, FatalError) and not isinstance(error, Firm):
            raise error
        held = self.holding.errors
        if isinstance(error, AlreadyReported) and (self.reporter.errors if held is None else held):
            return
        if held is None:
            self.reporter.add(_traced(error, self.mode.trace).diagnostic)
        else:
            held.append(_traced(error, self.mode.trace, self.holding.trace).with_traceback(None))

    def warn(self, flag: str, loc: Location, message: str, *notes: Note) -> None:
        if not self.mode.sfinae:
            self.reporter.warn(flag, loc, message, *notes)

    def lint(
        self, flag: str, loc: Location, message: str, *notes: Note, on_request: bool = False
    ) -> None:
        """A warning that is given once, though each instantiation may word it differently."""
        if not self.mode.sfinae and (flag, position(loc)) not in self._linted:
            self._linted.add((flag, position(loc)))
            self.reporter.warn(flag, loc, message, *notes, on_request=on_request)

    def tolerate(self, flag: str, loc: Location, message: str) -> None:
        """For what C allows and C++ does not: a warning, but a failure in a substitution."""
        if self.mode.sfinae:
            raise SourceError(loc, message)
        if self.cxx:
            self.reporter.warn(flag, loc, message)

    def overlook(self, loc: Location, message: str) -> None:
        """For invalid C++ whose meaning is plain. Only a substitution must not take it."""
        if self.mode.sfinae and self.cxx and not self.mode.ranking:
            raise SourceError(loc, message)

    def unsupported(self, loc: Location, message: str, way_out: str) -> SourceError:
        """For valid C++. A substitution must not take it for invalid, and go on in silence."""
        return self.firmly(SourceError(loc, message, way_out).unsupported())

    def firmly(self, error: SourceError) -> SourceError:
        """`error`, in a form that no substitution takes for a mere failure."""
        return Firm.like(error) if self.mode.sfinae else error

    def check_pack(self, length: int, loc: Location) -> None:
        """A pack that doubles at each step would outgrow memory long before the depth limit."""
        limit = self.options.limits.pack_length
        if length > limit:
            message = f"a parameter pack has more than {limit} elements"
            error = FatalError(loc, message, "raise the limit with --max-pack-length")
            raise _traced(error, self.mode.trace)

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
        raise _traced(FatalError(frame.loc, message, way_out), frame)


def again(fault: SourceError, loc: Location, name: str) -> SourceError:
    """A fault that a header has kept, now that what has it is used at `loc`."""
    if isinstance(fault, AlreadyReported):
        return AlreadyReported()
    error = Firm.like(fault)
    said = error.diagnostic
    if said.location is None or not _is_foreign(said, said.location):
        return error.note(loc, f"'{name}' is used here" if name else "it is needed here")
    _move(said, loc, f"'{name}' needs it here" if name else "it is needed here")
    return error


def at_statement(error: SourceError, loc: Location) -> SourceError:
    """For what is checked as a part of the user's statement, such as a default argument."""
    said = error.diagnostic
    if said.location and _is_foreign(said, said.location) and not _is_foreign(said, loc):
        _move(said, loc, "in this library code")
    return error


def _move(diagnostic: Diagnostic, loc: Location, note: str) -> None:
    diagnostic.notes.insert(0, Note("note", note, diagnostic.location))
    diagnostic.location = loc


def _is_foreign(diagnostic: Diagnostic, loc: Location) -> bool:
    """Whether the user can only mend this elsewhere: it is a library's code, or a host's."""
    file = loc.site.file
    return file.system or (file.on_use and diagnostic.unsupported)


def _traced(error: SourceError, frame: Frame | None, outer: Frame | None = None) -> SourceError:
    """`error`, with the chain of instantiations and calls from `outer` to `frame`."""
    frames: list[Frame] = []
    while frame and frame is not outer:
        frames.append(frame)
        frame = frame.outer
    diagnostic = error.diagnostic
    if diagnostic.location and _is_foreign(diagnostic, diagnostic.location):
        mine = next((f.loc for f in frames if not _is_foreign(diagnostic, f.loc)), None)
        if mine:
            _move(diagnostic, mine, "in this library code")
    half = SHOWN_FRAMES // 2
    for index, frame in enumerate(frames):
        if index < half or index >= len(frames) - half:
            name = describe.qualified_name(frame.entity) + describe.arguments(frame.args)
            plain = isinstance(frame.entity, Function) and not frame.entity.state.templated
            step = f"'{name}', called" if plain else f"the instantiation of '{name}', needed"
            error.note(frame.loc, f"in {step} here")
        elif index == half:
            error.note(None, f"({len(frames) - SHOWN_FRAMES} more steps)")
    return error
