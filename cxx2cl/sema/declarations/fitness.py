"""Whether specifiers and attributes fit what they describe. None is passed over in silence."""

from __future__ import annotations

from collections.abc import Sequence

from cxx2cl.dialect import words as table
from cxx2cl.dialect.words import Subject
from cxx2cl.opencl.spaces import SPACES
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes

_NOTABLE = frozenset({*table.SPECIFIERS, *table.REFUSED})
_NAMED = {
    "control variable": "variable of a condition or a range-based for",
    "field": "member that is not static",
    "type": "type that stands alone",
}
# What declares a class's layout, by its name in the table.
_OF_LAYOUT = {
    "alignas": "aligned",
    "aligned": "aligned",
    "packed": "packed",
    "cxx2cl::unpack": "cxx2cl::unpack",
}


def check(
    scope: Scope,
    subject: Subject,
    specifiers: nodes.Specifiers,
    declarator: nodes.Declarator | None = None,
) -> None:
    if not _NOTABLE.isdisjoint(specifiers.words):
        _check_words(scope, subject, specifiers)
    written = specifiers.attributes
    if declarator is not None and declarator.attributes:
        written = written + declarator.attributes
    if written:
        # People write `aligned` there for the pointer's target, which it does not describe.
        pointer = subject == "parameter" and declarator is not None and bool(declarator.ops)
        check_attributes(scope, subject, written, may_ignore=pointer)


def refuse_words(scope: Scope, specifiers: nodes.Specifiers) -> None:
    for word in specifiers.words:
        if word in table.REFUSED:
            message = f"'{word}' is not supported"
            raise scope.unit.unsupported(specifiers.loc, message, table.REFUSED[word])


def _check_words(scope: Scope, subject: Subject, specifiers: nodes.Specifiers) -> None:
    refuse_words(scope, specifiers)
    words, loc = specifiers.words, specifiers.loc
    for word in words:
        if word not in table.SPECIFIERS or subject in table.SPECIFIERS[word]:
            continue
        if subject != "nothing":
            what = _NAMED.get(subject, subject)
            raise SourceError(
                loc,
                f"{'an' if what[0] in 'aeiou' else 'a'} {what} cannot be '{word}'",
                f"remove '{word}'",
            )
        scope.unit.warn("ignored-specifiers", loc, f"'{word}' has nothing to describe here")
    storage = sorted(table.STORAGE.intersection(words))
    if len(storage) > 1:
        message = f"nothing can be both '{storage[0]}' and '{storage[1]}'"
        raise SourceError(loc, message, "remove one of them")


def check_attributes(
    scope: Scope, subject: Subject, written: list[nodes.Attribute], may_ignore: bool = False
) -> None:
    """`may_ignore` where an alignment can change no result."""
    if not written:
        return
    from cxx2cl.dialect import attributes as known  # most programs have no attribute
    from cxx2cl.syntax import attributes

    for attribute in filter(attributes.counts, written):
        name = known.unscoped(attribute.name)
        if attribute.args and name in known.WITHOUT_ARGUMENTS:
            raise SourceError(attribute.loc, f"the attribute '{name}' takes no arguments")
        fits = subject in known.OBEYED.get(name, ())
        idle = _OF_LAYOUT.get(name) == "aligned" and (may_ignore or subject == "nothing")
        if _is_disputed(attribute, name, subject) or not (
            fits or idle or name in known.IGNORED_ELSEWHERE
        ):
            raise scope.unit.firmly(attributes.refusal(attribute))
        if not fits:
            scope.unit.warn("attributes", attribute.loc, f"the attribute '{name}' is ignored here")


def _is_disputed(attribute: nodes.Attribute, name: str, subject: Subject) -> bool:
    """GCC and Clang disagree on what a layout attribute does to a type that is already made."""
    if name == "vector_size":
        return attribute.of_type and attribute.standard
    return attribute.of_type and name in _OF_LAYOUT and subject in ("field", "typedef", "nothing")


def check_class_template(scope: Scope, syntax: nodes.Decl) -> None:
    """What stands before the class is read here only, and so is a class with no body."""
    assert isinstance(syntax, nodes.SimpleDecl)
    specifiers, spec = syntax.specifiers, syntax.specifiers.type
    assert isinstance(spec, nodes.ClassSpec)
    if "friend" not in specifiers.words:
        check(scope, "nothing", specifiers)
    if spec.members is None:
        check_attributes(scope, "class", spec.attributes)


def require_repeated(declared: Sequence[nodes.Attribute], defined: nodes.ClassSpec) -> None:
    """Compilers disagree on whether a class's definition inherits the layout of a declaration."""
    present = {_layout_name(attribute) for attribute in defined.attributes}
    for attribute in declared:
        if (name := _layout_name(attribute)) and name not in present:
            message = f"this definition lacks the attribute '{attribute.name}' of its declaration"
            error = SourceError(defined.loc, message).note(attribute.loc, "it is here")
            raise error.help("write it on the definition")


def _layout_name(attribute: nodes.Attribute) -> str | None:
    return _OF_LAYOUT.get(attribute.name.removeprefix("gnu::"))


def check_qualifiers(op: nodes.ReferenceOp | nodes.FunctionOp) -> None:
    """The grammar takes any qualifier after `&`, and a lambda's after any parameters."""
    if isinstance(op, nodes.ReferenceOp):
        what, wrong = "a reference itself", (*SPACES, "const", "volatile")
    else:
        what, wrong = "a function that is no lambda", ("mutable", "constexpr")
    for word in op.qualifiers:
        if word in wrong:
            raise SourceError(op.loc, f"{what} cannot have '{word}' here", "put it before the type")
