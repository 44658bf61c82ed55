"""Where the language needs a constant: asking the evaluator, and explaining its refusals.

See [expr.const].
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.sema.declarations import bodies, static_values
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import ConstantKey, Scope
from cxx2cl.sema.unit import AlreadyReported, Firm, TooEarly, Unit
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fields
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed.entities import Entity, Function, Variable

if TYPE_CHECKING:
    from cxx2cl.consteval import Evaluator


def _evaluator(scope: Scope) -> Evaluator:
    unit = scope.unit
    if unit.evaluator is None:
        from cxx2cl.consteval import Evaluator

        def require_constant(variable: Variable) -> None:
            static_values.require_constant(variable)
            static_values.refuse_failed(variable, variable.loc)
            if variable.state and variable.state.status in ("declared", "waiting"):
                _wait(unit)

        def require_body(function: Function, loc: Location) -> None:
            bodies.check_body(function, loc)
            if function.state.failed:
                raise bodies.failure(function, loc)
            if function.body is None:
                _wait(unit)

        unit.evaluator = Evaluator(require_body, require_constant, unit.options.limits)
    return unit.evaluator


def _wait(unit: Unit) -> None:
    """What a host would compute at start-up may use any definition of the unit."""
    if unit.waiting_constants is not None and unit.evaluator and unit.evaluator.at_start_up:
        raise TooEarly


def _folded(scope: Scope, e: tree.Expr, target: Variable | None, *, optional: bool) -> tree.Expr:
    return e if type(e) is tree.Literal else _evaluator(scope).fold(e, target, optional=optional)


def fold(scope: Scope, e: tree.Expr, what: str, target: Variable | None = None) -> tree.Expr:
    try:
        return _folded(scope, e, target, optional=False)
    except (FatalError, AlreadyReported):
        raise
    except SourceError as reason:
        cause = reason.diagnostic
        error = SourceError(cause.location or e.loc, f"{what} must be a constant expression")
        error.note(None, cause.message).diagnostic.notes += cause.notes
        raise error from None


def try_fold(scope: Scope, e: tree.Expr, target: Variable | None = None) -> tree.Expr | None:
    try:
        return _folded(scope, e, target, optional=True)
    except Firm:
        return None  # it is reported if the code is reached
    except FatalError:
        raise
    except SourceError:
        return None


def _symbolic(folded: tree.Expr, what: str, loc: Location) -> SourceError:
    symbol = next((x for x in walk.expressions(folded) if isinstance(x, tree.Symbol)), None)
    if symbol is None:
        return SourceError(loc, f"{what} must be an integer constant")
    if symbol.default is None:
        return SourceError(loc, f"only the driver knows '{symbol.name}', so it cannot be {what}")
    # Fatal, because a substitution must not go on to another overload in silence.
    return FatalError(
        loc,
        f"the kept macro '{symbol.name}' cannot decide {what}",
        f"define it with -D{symbol.name}={symbol.default} instead of --keep-macro",
    )


def refuse_kept(bound: tree.Expr | None) -> None:
    """Stop if an array's bound, which is about to decide a type, can still change."""
    if bound is not None:
        raise _symbolic(bound, "a type", bound.loc)


def integer(scope: Scope, e: tree.Expr, what: str) -> int:
    folded = fold(scope, e, what)
    number = tree.number_in(folded)
    if not isinstance(number, int):
        raise _symbolic(folded, what, e.loc)
    return number


def integer_of(scope: Scope, node: nodes.TemplateArg, what: str) -> int:
    if not isinstance(node, nodes.Expr):
        raise SourceError(node.loc, f"{what} is a value, not a type")
    with scope.unit.entering(unevaluated=True):
        written = expressions.integral(scope, node)
    return integer(scope, written, what)


def bound(scope: Scope, node: nodes.Expr) -> tuple[int, tree.Expr | None]:
    """An array's length, and its expression if a kept macro can change it."""
    with scope.unit.entering(unevaluated=True):
        written = expressions.integral(scope, node)
    if not conversions.is_number(written.type):
        scope.unit.overlook(node.loc, "an enum class needs a cast to be an array's length")
    try:
        folded = fold(scope, written, "an array's length")
    except (FatalError, AlreadyReported):
        raise
    except SourceError as error:
        raise error.help("OpenCL has no variable-length arrays: use a fixed upper bound") from None
    number = tree.number_in(folded)
    if isinstance(number, int):
        return number, None
    default = with_defaults(scope, folded, "an array's length")
    # Equal bounds must give one type.
    return default, scope.unit.bounds.setdefault(key_of(folded), folded)


def with_defaults(scope: Scope, folded: tree.Expr, what: str) -> int:
    """A folded integer's value when each kept macro has its default."""
    number = tree.number_in(folded)
    default = number if number is not None else _evaluator(scope).with_defaults(folded)
    if not isinstance(default, int):
        raise _symbolic(folded, what, folded.loc)
    return default


def key_of(folded: tree.Expr) -> ConstantKey:
    """A key that is equal for equal integer constants, symbolic ones too."""
    return tuple(
        [
            (type(x), *[v for n in fields(x)[3:4] if isinstance(v := getattr(x, n), (str, int))])
            for x in walk.expressions(folded)
        ]
    )


def entity(scope: Scope, e: tree.Expr, what: str) -> Entity | None:
    """The function, member or static variable that a constant pointer or reference names."""
    folded = e if isinstance(e, tree.EntityRef) else fold(scope, e, what)
    while isinstance(folded, (tree.Convert, tree.AddressOf, tree.Decay, tree.Reinterpret)):
        folded = getattr(folded, fields(folded)[3])
    if isinstance(folded, tree.EntityRef):
        return folded.entity
    if isinstance(folded, tree.VarRef):
        return folded.variable
    if isinstance(folded, tree.Zero):
        return None
    raise SourceError(e.loc, f"{what} must name a whole function, member or constant")
