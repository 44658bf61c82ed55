"""Overload resolution: [over.match]."""

from __future__ import annotations

from collections.abc import Sequence

from cxx2cl.sema import places
from cxx2cl.sema.declarations import bodies, classes, functions
from cxx2cl.sema.device import builtins
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.initialization import special
from cxx2cl.sema.library import is_std
from cxx2cl.sema.names import lookup
from cxx2cl.sema.names.overload_index import MANY, IndexedOverloads
from cxx2cl.sema.overloads import conversions, ranks
from cxx2cl.sema.overloads.ranks import ELLIPSIS, LENIENT, USER, Conversion
from cxx2cl.sema.state import CONSTRUCTOR, BuiltinName, Invalid, Scope, Template
from cxx2cl.sema.templates import deduce, instantiate, ordering
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, quoted, signature, template_signature
from cxx2cl.typed.entities import Class, Entity, Function, TemplateArgument
from cxx2cl.typed.patterns import Expansion, placeholders_in
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import ClassType, Reference, Type

SHOWN_CANDIDATES = 8


@record
class Candidate:
    function: Function | None  # None for a built-in operator
    conversions: list[Conversion | None]  # the object's first; None ties with anything
    after: Conversion | None = None  # from a conversion function's result
    borrowed: bool = False  # a base's member, brought in by `using`
    operands: Sequence[Type | None] = ()  # what a built-in operator's class operands become


# Why a candidate failed: an error, or (the argument's position, the parameter's type), where
# position -1 is the object and a type of None means a wrong number of arguments.
Reason = SourceError | tuple[int, Type | None]


class Resolution:
    """Gathers the candidates for one call, and picks the best."""

    def __init__(self, scope: Scope, loc: Location, args: list[Expr]) -> None:
        self.scope, self.loc, self.args = scope, loc, args
        self.viable: list[Candidate] = []
        self.rejected: list[tuple[Entity, Reason]] = []
        self.explicit: list[TemplateArgument] | None = None
        self.operator = False  # a method's object is the first of `args`
        self.naming: Class | None = None

    def add(self, entity: Entity, on: Expr | None = None, user: bool = True) -> Candidate | None:
        """Consider a function or template; without `user`, the first argument gets no user
        conversion."""
        args = self.args[1:] if self.operator and on is not None else self.args
        if isinstance(entity, BuiltinName):
            if self.explicit is None:
                for overload in builtins.candidates(self.scope, entity, args):
                    self.add(overload)
            return None
        if isinstance(entity, Invalid) and entity.error:
            raise lookup.failure(entity, self.loc)
        function = self._specialize(entity, args) if isinstance(entity, Template) else entity
        if not isinstance(function, Function) or (self.explicit is not None and function is entity):
            return None
        found = self._convert(function, on, args, user)
        if isinstance(found, tuple):
            self.rejected.append((function, found))
            return None
        if function.state.special in ("move", "move=") and function.state.defaulted:
            special.examine(function)
            if function.state.deleted:
                return None
        candidate = Candidate(function, found)
        candidate.borrowed = self.naming is not None and function.parent is not self.naming
        self.viable.append(candidate)
        return candidate

    def add_all(self, entities: list[Entity], on: Expr | None = None) -> None:
        if len(entities) > MANY and on is None:
            entities = self._contenders(entities) or self._plausible(entities)
        for entity in entities:
            self.add(entity, on)

    def _contenders(self, entities: list[Entity]) -> list[Entity]:
        """Where one function fits exactly, it beats all that take none of the arguments' classes
        and enums. Gives the others, or nothing if there is no such function."""
        wanted = _built_on([core for arg in self.args if (core := _core(arg.type))])
        near = (
            entities if isinstance(entities, IndexedOverloads) else IndexedOverloads(entities)
        ).taking(wanted)
        sure = self.explicit is None and any(
            type(e) is Function and self._fits_exactly(e) for e in near
        )
        return near if sure else []

    def _fits_exactly(self, function: Function) -> bool:
        """Whether it takes each number as it is, and converts no class or enum."""
        params = function.type.params
        if len(params) != len(self.args) or function.state.special:
            return False
        for arg, t in zip(self.args, params, strict=True):
            if _core(arg.type):
                conversion = conversions.implicit(self.scope, arg, t, user=False)
                if conversion is None or conversion.rank != ranks.EXACT:
                    return False
            elif arg.type.bare is not t or not isinstance(t, (ty.Scalar, ty.Vector)):
                return False
        return True

    def _plausible(self, entities: list[Entity]) -> list[Entity]:
        """With an overload for each of many structs, pass over those for unrelated ones."""
        cls = ty.class_of(self.args[0].type) if self.args else None
        if cls is None or cls.bases or classes.conversion_functions(cls, self.loc):
            return entities
        return [
            e
            for e in entities
            if type(e) is not Function
            or e.state.first_struct is None
            or e.state.first_struct is cls
        ] or entities

    def _specialize(self, template: Template, args: list[Expr]) -> Function | None:
        scope, loc = self.scope, self.loc
        pattern = scope.unit.attempt(lambda: instantiate.pattern_of(template))
        if isinstance(pattern, SourceError):
            self.rejected.append((template, pattern))
            return None
        params = pattern.type.params
        fixed = [i for i, p in enumerate(params) if not isinstance(p, Expansion)]
        required = sum([pattern.defaults[i] is None for i in fixed])
        open_ended = len(fixed) < len(params) or pattern.type.variadic
        if len(args) < required or (len(args) > len(params) and not open_ended):
            self.rejected.append((template, (0, None)))
            return None
        made = scope.unit.attempt(
            lambda: deduce.from_call(scope, template, self.explicit, args, loc)
        )
        if isinstance(made, SourceError):
            self.rejected.append((template, made))
            return None
        return made

    def _convert(
        self, function: Function, on: Expr | None, args: list[Expr], user: bool
    ) -> list[Conversion | None] | tuple[int, Type | None]:
        params = function.type.params
        if len(args) != len(params):
            if len(args) > len(params) and not function.type.variadic:
                return 0, None
            if not all(function.state.defaults[len(args) :]):
                return 0, None
        found: list[Conversion | None] = []
        space, destination = function.type.this_space, self.scope.unit.mode.destination
        if function.kind == "constructor" and space and destination not in (space, None):
            return -1, ty.qualified(ty.VOID, space=destination)
        if on is not None and function.this is not None and function.kind != "constructor":
            conversion = conversions.for_object(on, function)
            if conversion is None:
                return -1, on.type
            found.append(conversion)
        elif not self.operator or on is not None:
            found.append(None)
        for index, arg in enumerate(args):
            if index >= len(params):
                found.append(Conversion(ELLIPSIS))
                continue
            conversion = conversions.implicit(self.scope, arg, params[index], user or index > 0)
            if conversion is None:
                return index, params[index]
            if conversion.written_space and not _writes_space(function, index):
                conversion.written_space = False
            found.append(conversion)
        return found

    def finalists(self) -> list[Candidate]:
        """The best candidate alone, or those that tie, or none: [over.match.best]."""
        pool = [c for c in self.viable if _is_strict(c)]
        if not pool and not self.scope.unit.mode.sfinae:
            pool = self.viable
        if len(pool) < 2:
            return pool
        best = self._standard_choice(pool) or self._unbeaten(pool)
        if len(best) > 1 and any(c.function and c.function.state.builtin for c in best):
            # A host has no built-ins to make the user's own function ambiguous.
            own = [c for c in best if not (c.function and c.function.state.builtin)]
            return own if len(own) == 1 else best
        return best

    def _standard_choice(self, pool: list[Candidate]) -> list[Candidate]:
        """The function of `std` that a host would call, where a built-in has the same name.

        A host has no vectors. The library's own `::abs` means the built-in, whatever is in scope.
        """
        hosted = [c for c in pool if not (c.function and c.function.state.builtin)]
        if len(hosted) in (0, len(pool)) or self.loc.file.system:
            return []
        if any(isinstance(arg.type, ty.Vector) for arg in self.args):
            return []
        best = self._unbeaten(hosted)
        function = best[0].function
        return best if len(best) == 1 and function and is_std(function, function.name) else []

    def _unbeaten(self, pool: list[Candidate]) -> list[Candidate]:
        best = pool[0]
        for other in pool[1:]:
            if self._better(other, best):
                best = other
        return [c for c in pool if c is best or not self._better(best, c)]

    def best(self, what: str) -> Candidate:
        finalists = self.finalists()
        if len(finalists) == 1:
            return finalists[0]
        raise self.failure(what, finalists)

    def _better(self, a: Candidate, b: Candidate) -> bool:
        wins = False
        spaces = 0
        for x, y in zip(a.conversions, b.conversions, strict=True):
            if x is not None and y is not None:
                order = ranks.compare(x, y)
                if order < 0:
                    return False
                wins = wins or order > 0
                spaces += x.written_space - y.written_space
        spaces += self._suits(a.function) - self._suits(b.function)
        if wins or spaces:
            return wins or spaces > 0
        if a.after and b.after and (order := ranks.compare(a.after, b.after)):
            return order > 0
        return self._breaks_tie(a, b)

    def _suits(self, function: Function | None) -> int:
        """How well a constructor's written space fits the object: -1 if that is unknown."""
        if function is None or function.kind != "constructor" or not function.type.this_space:
            return 0
        return 1 if self.scope.unit.mode.destination else -1

    def _breaks_tie(self, a: Candidate, b: Candidate) -> bool:
        f, g = a.function, b.function
        mine, theirs = f and f.state.template, g and g.state.template
        if (mine is None) != (theirs is None):
            return mine is None
        if f is None or g is None:
            return g is None and f is not None
        if mine and theirs and mine is not theirs:
            count = len(self.args) - (self.operator and bool(f.this) and bool(g.this))
            if ordering.more_specialized(self.scope, mine, theirs, count or None):
                return True
            if ordering.more_specialized(self.scope, theirs, mine, count or None):
                return False
        if f.state.builtin != g.state.builtin:
            return g.state.builtin
        if f.state.guide_rank != g.state.guide_rank:
            return f.state.guide_rank > g.state.guide_rank
        given = len(self.args)
        return b.borrowed and not a.borrowed and f.type.params[:given] == g.type.params[:given]

    def failure(self, what: str, finalists: list[Candidate]) -> SourceError:
        if self.scope.unit.mode.sfinae:
            return SourceError(self.loc, f"{what} has no single best match")
        shown = ", ".join([expressions.describe_value(arg) for arg in self.args])
        given = f"the arguments ({shown})" if self.args else "no arguments"
        if finalists:
            return self._ambiguity(f"{what} is ambiguous with {given}", finalists)
        error = SourceError(self.loc, f"no matching overload for {what} with {given}")
        for entity, reason in self.rejected[:SHOWN_CANDIDATES]:
            builtin = isinstance(entity, Function) and entity.state.builtin
            error.note(
                None if builtin else entity.loc, f"{_shown(entity)}: {self._why(entity, reason)}"
            )
        if len(self.rejected) > SHOWN_CANDIDATES:
            error.note(None, f"({len(self.rejected) - SHOWN_CANDIDATES} more candidates)")
        return error

    def _ambiguity(self, message: str, finalists: list[Candidate]) -> SourceError:
        error = SourceError(self.loc, message)
        tied = [c.function for c in finalists]
        for function in tied[:SHOWN_CANDIDATES]:
            if function is None:
                error.note(None, "a built-in operator fits")
            else:
                error.note(
                    None if function.state.builtin else function.loc, f"{_shown(function)} fits"
                )
        if any(x and x.rank == ranks.UNSURE for x in finalists[0].conversions):
            return error.help("write the argument's address space, or add an overload with none")
        return error.help("cast the arguments to the types of the one that you mean")

    def _why(self, entity: Entity, reason: Reason) -> str:
        if isinstance(reason, SourceError):
            return reason.diagnostic.message
        index, t = reason
        if t is None:
            return "it takes a different number of arguments"
        assert isinstance(entity, Function)
        if entity.kind == "constructor" and index < 0:
            return f"it is for __{entity.type.this_space} objects, and this one is __{t.space}"
        if index < 0:
            if t.const and not entity.type.this_const:
                return f"it is not a const method, and the object is {quoted(t)}"
            return f"its qualifiers do not fit the object, {quoted(t)}"
        arg = self.args[index + (self.operator and entity.this is not None)]
        return f"argument {index + 1}: {expressions.why_not(arg, t)}"


def _core(t: Type) -> Type | None:
    """The class or enum that `t` is, or is a pointer to or an array of."""
    while isinstance(t, (ty.Pointer, ty.Array)):
        t = t.target if isinstance(t, ty.Pointer) else t.element
    return t.bare if isinstance(t, (ClassType, ty.EnumType)) else None


def _built_on(types: list[Type]) -> set[Type]:
    """`types` and all that has been made from them: qualified forms, pointers, references."""
    found = set(types)
    for t in types:  # grows
        more = {made for made in t.derived.values() if isinstance(made, Type)} - found
        found |= more
        types += more
    return found


def _is_strict(candidate: Candidate) -> bool:
    return all(not x or x.rank < LENIENT for x in candidate.conversions)


def _writes_space(function: Function, index: int) -> bool:
    """Whether a parameter's space is written, and not just deduced with the whole type."""
    template = function.state.template
    if template is None:
        return True
    params = instantiate.pattern_of(template).type.params
    pattern = params[min(index, len(params) - 1)]
    target = pattern.target if isinstance(pattern, (ty.Pointer, Reference)) else pattern
    return target.space is not None or not placeholders_in(pattern)


def _shown(entity: Entity) -> str:
    if isinstance(entity, Template) and entity.signature:
        return f"'{template_signature(qualified_name(entity), entity.signature.type)}'"
    return f"'{signature(entity) if isinstance(entity, Function) else qualified_name(entity)}'"


def is_explicit(entity: Entity) -> bool:
    if isinstance(entity, Template):
        return "explicit" in functions.pieces(entity.declared.syntax)[0].words
    return isinstance(entity, Function) and entity.state.explicit


def constructors_of(cls: Class, loc: Location) -> list[Entity]:
    found = list(lookup.member(cls, CONSTRUCTOR, loc))
    for base in cls.state.inherited:
        inherited = constructors_of(base, loc)
        found += [
            e
            for e in inherited
            if not (isinstance(e, Function) and e.state.special in ("copy", "move"))
        ]
    return found


def user_conversion(scope: Scope, e: Expr, t: Type, direct: bool = False) -> Conversion | None:
    """Through a constructor of `t` or a conversion function of `e`; `direct` allows explicit ones.

    For a reference, only the conversion functions whose result it binds to directly.

    See [over.ics.user].
    """
    source = e.type
    built = isinstance(t, ClassType) and not t.decl.state.plain
    if not built and not (
        isinstance(source, ClassType) and classes.conversion_functions(source.decl, e.loc)
    ):
        return None
    unit, key = scope.unit, (source, t)
    if key in unit.open_conversions:  # a constraint on the conversion asks for the conversion
        return None
    unit.open_conversions.add(key)
    try:
        candidates = _converters(scope, e, t, direct)
    finally:
        unit.open_conversions.remove(key)
    if not candidates:
        return None
    if len(candidates) > 1:
        return Conversion(USER)
    return Conversion(USER, function=candidates[0].function, after=candidates[0].after)


def _has_constructors(cls: Class, loc: Location) -> bool:
    """Also a class that a device lacks, so that its overloads rank as they do on a host."""
    classes.try_complete(cls, loc)
    return not cls.state.plain and not cls.state.defining


def _converters(scope: Scope, e: Expr, t: Type, direct: bool) -> list[Candidate]:
    resolution = Resolution(scope, e.loc, [e])
    resolution.operator = True
    if isinstance(t, ClassType) and _has_constructors(t.decl, e.loc):
        resolution.naming = t.decl
        for entity in constructors_of(t.decl, e.loc):
            if not is_explicit(entity) and (candidate := resolution.add(entity, None, user=False)):
                candidate.after = Conversion(ranks.EXACT)
    resolution.naming = None
    if isinstance(e.type, ClassType):
        for entity in classes.conversion_functions(e.type.decl, e.loc):
            _add_conversion_function(resolution, entity, e, t, direct)
    resolution.viable = [c for c in resolution.viable if _is_strict(c)]
    return resolution.finalists()


def _add_conversion_function(
    resolution: Resolution, entity: Entity, e: Expr, t: Type, direct: bool
) -> None:
    scope, explicit = resolution.scope, is_explicit(entity)
    if explicit and not direct:
        return
    function: object = entity
    if isinstance(entity, Template):
        function = scope.unit.attempt(lambda: deduce.for_conversion(scope, entity, t, e.loc))
    if not isinstance(function, Function):
        return
    returned = bodies.result_of(function, e.loc)
    if (
        explicit
        and isinstance(t, Reference)
        and not (isinstance(returned, Reference) and returned.rvalue == t.rvalue)
    ):
        return  # [over.match.ref]
    result = places.dummy(e.loc, returned)
    if isinstance(t, Reference) and conversions.related(result, t.target) is None:
        return
    after = conversions.implicit(scope, result, t, user=False)
    if after is None or after.rank >= LENIENT or (explicit and after.rank != ranks.EXACT):
        return
    if candidate := resolution.add(function, e):
        candidate.after = after
