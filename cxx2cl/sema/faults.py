"""The faults of a header, which wait until something uses what they are in.

    struct Log { std::string name; static constexpr int lines = 8; };
    inline void save(const Log& log) { std::cout << log.name; }

Here `Log` has no layout and `save` has no body, and each keeps its error. A kernel may still read
`Log::lines`. Nothing that failed is dropped, since overloading could then choose something else:
a name stays in its scope as an `Invalid`, and a parameter gets a type that any argument fits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cxx2cl.dialect.words import REFUSED, REFUSED_NAMES
from cxx2cl.sema import advice
from cxx2cl.sema.declarations import classes, declarations, functions
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Invalid, Scope, Template
from cxx2cl.sema.templates import arguments
from cxx2cl.sema.unit import Firm, Unit, again
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed.describe import qualified_name
from cxx2cl.typed.entities import Class, Entity
from cxx2cl.typed.types import Type


def is_host(loc: Location) -> bool:
    """Whether this is in a header that stands in for a host's."""
    return loc.file.name.startswith("<cxx2cl/host/")


def refuse_unusable(cls: Class, loc: Location) -> None:
    """Raise the reason, if no definition can make this class complete."""
    if cls.state.fault is not None:
        raise again(cls.state.fault, loc, "" if cls.state.fits_anything else qualified_name(cls))
    if is_host(cls.loc) and not cls.state.defining:
        raise advice.host_class(cls, loc)


def _stand_in(unit: Unit, error: SourceError, loc: Location) -> Class:
    """A class in place of a type that is not to be had. One cause always gives the same class."""
    key = error.diagnostic.message
    if key not in unit.stand_ins:
        cls = unit.stand_ins[key] = classes.create(unit.top, "(unavailable)", loc, "struct")
        cls.state.fault, cls.state.fits_anything = error, True
    return unit.stand_ins[key]


def signature_type(scope: Scope, loc: Location, evaluate: Callable[[], Type]) -> Type:
    """A parameter's or a result's type. In a header, a fault in it waits for a call."""
    try:
        return evaluate()
    except SourceError as error:
        substitution = scope.templated or scope.unit.mode.sfinae
        ends = substitution or isinstance(error, FatalError)
        if not loc.site.file.on_use or (ends and not isinstance(error, Firm)):
            raise
        return _stand_in(scope.unit, error, loc).type


def keep(scope: Scope, node: nodes.Decl, errors: list[SourceError]) -> None:
    """Leave the errors of a header's declaration with what it declares, or else report them."""
    error, cls = errors[0], scope.cls
    if cls is not None and cls.state.defining:
        if not (isinstance(node, nodes.StaticAssert) and error.diagnostic.unsupported):
            _keep_member(scope, cls, node, error)
    elif _is_for_a_missing_number(scope, node):
        return
    elif _is_kernel(node) or not _spoil_names(scope, node, error):
        for error in errors:
            if _is_kernel(node) or not error.diagnostic.unsupported:
                scope.unit.report(error)


def _inner(node: nodes.Decl) -> nodes.Decl:
    while isinstance(node, (nodes.TemplateDecl, nodes.Instantiation)):
        node = node.decl
    return node


def _words(node: nodes.Decl) -> list[str]:
    inner = _inner(node)
    declares = isinstance(inner, (nodes.SimpleDecl, nodes.FunctionDef))
    return inner.specifiers.words if declares else []  # type: ignore[attr-defined]


def _is_kernel(node: nodes.Decl) -> bool:
    return "kernel" in _words(node)


def _is_for_a_missing_number(scope: Scope, node: nodes.Decl) -> bool:
    """A specialisation for `__int128` or its kin can match nothing, so it alone is dropped."""
    declared = declarations.names_declared(node)
    refusals = {f"'{word}' is not supported" for word in (*REFUSED, *REFUSED_NAMES)}
    for arg in (declared[0].parts[-1].args or []) if declared else []:
        if isinstance(arg, nodes.Name) or (
            isinstance(arg, nodes.TypeId) and not arg.declarator.ops
        ):
            outcome = scope.unit.quietly(partial(arguments.evaluate, scope, [arg]))
            if isinstance(outcome, SourceError) and outcome.diagnostic.message in refusals:
                return True
    return False


def _keep_member(scope: Scope, cls: Class, node: nodes.Decl, error: SourceError) -> None:
    words, inner = _words(node), _inner(node)
    if "friend" in words:
        if functions.is_declared_by(inner) and len(declarations.names_declared(node)[0].parts) == 1:
            _spoil_names(scope.namespace, node, error)
        return
    _spoil_names(scope, node, error)
    if isinstance(inner, nodes.AliasDecl) or "typedef" in words or "static" in words:
        return
    if functions.is_declared_by(inner):
        part = functions.pieces(inner)[2]
        plain = functions.names_for(scope, part)[0].isidentifier()
        if not plain or "virtual" in words or cls.bases:  # it may override
            cls.state.spoil(error)
    elif not isinstance(inner, nodes.SimpleDecl):
        cls.state.spoil(error)
    elif inner.declarators or not declarations.names_declared(node):
        cls.state.spoil(error, members_known=bool(inner.declarators))


def _spoil_names(scope: Scope, node: nodes.Decl, error: SourceError) -> bool:
    """Make each name that `node` declares raise `error`. False if there is none to do that."""
    declared = declarations.all_names(node)
    for name in declared:
        inside = scope.unit.quietly(partial(names.qualifier, scope, name))
        if isinstance(inside, SourceError):
            return False
        home, part = (inside or scope).home, name.parts[-1]
        present = home.names.get(part.text, [])
        for entity in present:
            _spoil(entity, error)
        if not any(isinstance(entity, Invalid) and entity.error for entity in present):
            home.names[part.text] = [Invalid(part.text, part.loc, home.owner, error), *present]
    return bool(declared)


def _spoil(entity: Entity, error: SourceError) -> None:
    """An alias may already lead to it, and its lost specialisation could be the one that fits."""
    if isinstance(entity, Template) and not lookup.is_function(entity):
        entity.fault = entity.fault or error
