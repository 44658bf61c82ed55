"""Partial ordering: which of two templates is the more specialised.

See [temp.func.order], [temp.class.order].
"""

from __future__ import annotations

from cxx2cl.sema.state import Scope, Template
from cxx2cl.sema.templates import deduce, instantiate
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Function, TemplateArgument
from cxx2cl.typed.patterns import Expansion, Unknown, flatten, is_dependent
from cxx2cl.typed.types import Reference, Type


def covers(scope: Scope, general: Template, special: Template) -> bool:
    """Whether the partial specialisation `general` takes whatever `special` takes.

    See [temp.class.order].
    """
    deduction = deduce.Deduction(scope, general.placeholders)
    deduction.ordering = deduction.exact = True
    return deduction.match_list(flatten(general.pattern), flatten(special.pattern))


def more_specialized(scope: Scope, a: Template, b: Template, count: int | None) -> bool:
    """Partial ordering of function templates, over their first `count` parameters.

    See [temp.deduct.partial].
    """
    left, right = _ordered_types(a, b, count), _ordered_types(b, a, count)
    a_fits, b_fits = _takes(scope, b, right, left), _takes(scope, a, left, right)
    if not (a_fits or b_fits) and isinstance(a.parent, Class) != isinstance(b.parent, Class):
        # Between a method and a free function, g++ leaves the object out.
        left, right = left[1:], right[1:]
        a_fits, b_fits = _takes(scope, b, right, left), _takes(scope, a, left, right)
    if not (a_fits and b_fits):
        return a_fits
    votes = {_reference_vote(x, y) for x, y in zip(left, right, strict=False)}
    if votes & {1, -1}:
        return -1 not in votes
    patterns = [instantiate.pattern_of(t).type.params for t in (a, b)]
    return not deduce.has_expansion(patterns[0]) and deduce.has_expansion(patterns[1])


def most_specialized(scope: Scope, functions: list[Function]) -> Function | None:
    """Among functions of one type: the one from no template, or from the most special one."""

    def outranks(a: Template | None, b: Template | None) -> bool:
        return a is None or (b is not None and more_specialized(scope, a, b, None))

    for f in functions:
        if all(f is g or outranks(f.state.template, g.state.template) for g in functions):
            return f
    return None


def _ordered_types(template: Template, other: Template, count: int | None) -> list[Type]:
    pattern = instantiate.pattern_of(template).type
    params = list(pattern.params)
    if template.name.startswith("operator ") and not params:
        return [pattern.result]
    if isinstance(template.parent, Class) and not isinstance(other.parent, Class):
        this = ty.qualified(template.parent.type, const=pattern.this_const)
        params.insert(0, ty.reference_to(this))
    return params if count is None else params[:count]


def _takes(scope: Scope, template: Template, ps: list[Type], args: list[Type]) -> bool:
    deduction = deduce.Deduction(scope, template.placeholders)
    deduction.ordering = True
    for index, p in enumerate(ps):
        if isinstance(p, Expansion):
            return deduction.match_pack(Expansion(_plain(p.pattern)), [*map(_plain, args[index:])])
        if index >= len(args):
            return True
        if isinstance(args[index], Expansion):
            return False
        if not is_dependent(p) and not is_dependent(args[index]):
            continue
        if not deduction.match(_plain(p), _plain(args[index])):
            return False
    # `typename X<T>::type` takes an argument only if something else has given it a `T`.
    return bool(deduction.found) or not any(isinstance(_plain(p), Unknown) for p in ps)


def _plain(argument: TemplateArgument) -> TemplateArgument:
    if isinstance(argument, Expansion):
        return Expansion(_plain(argument.pattern))
    if not isinstance(argument, Type):
        return argument
    t = ty.non_reference(argument)
    return ty.with_qualifiers(t, const=False, volatile=False, space=t.space)


def _reference_vote(a: TemplateArgument, b: TemplateArgument) -> int:
    """Between two equally special references: 1 if `a` is preferred, -1 if `b` is."""
    a = a.pattern if isinstance(a, Expansion) else a
    b = b.pattern if isinstance(b, Expansion) else b
    if not (isinstance(a, Reference) and isinstance(b, Reference)):
        return 0
    x, y = a.target, b.target
    return (b.rvalue - a.rvalue) or (x.const - y.const) or (x.volatile - y.volatile)
