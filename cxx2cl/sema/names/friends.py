"""Which function a friend declaration means: [class.friend], [temp.friend]."""

from __future__ import annotations

from cxx2cl.sema.declarations import declarations, functions
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Friend, Scope, Template
from cxx2cl.sema.templates import arguments, templates
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed.entities import Function


def means(friend: Friend, context: Function | Template) -> bool:
    """`context` has the friend's name. A declaration that cannot be worked out means any such."""
    if context not in friend.answers:
        friend.answers[context] = True  # while it is asked, its own signature may need access
        answer = friend.scope.unit.attempt(lambda: _compare(friend, context))
        friend.answers[context] = isinstance(answer, SourceError) or answer
    return friend.answers[context]


def _compare(friend: Friend, context: Function | Template) -> bool:
    name = functions.pieces(friend.syntax)[1].name
    assert name is not None
    scope = friend.scope
    if friend.template is not None:
        if len(name.parts) > 1:  # its qualifier may depend on its parameters
            return True
        own = context if isinstance(context, Template) else context.state.template
        return (
            own is not None
            and own.parent is friend.template.parent
            and templates.same_function(friend.template, own)
        )
    inside = names.qualifier(scope, name)
    if name.parts[-1].args is None and context.parent is not (inside or scope.namespace).owner:
        return False
    if isinstance(context, Template):  # one of its specialisations may be meant
        return name.parts[-1].args is not None or inside is not None
    return _is_declared(scope, inside, friend, context)


def _is_declared(scope: Scope, inside: Scope | None, friend: Friend, function: Function) -> bool:
    part = functions.pieces(friend.syntax)[2]
    if copied := function.state.call_specialization:
        function = copied.original
    if part.args is not None:
        written = tuple(arguments.evaluate(scope, part.args))
        if function.args is None or function.args[: len(written)] != written:
            return False
    elif inside is None and function.args is not None:
        return False
    home = scope if inside is None or inside.cls is None else declarations.reopened(scope, inside)
    return functions.same_signature(function, functions.signature_of(home, friend.syntax, scope))
