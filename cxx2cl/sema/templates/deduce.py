"""Template argument deduction: [temp.deduct].

Deduction only proposes arguments. They are proved by reading the declaration again with them bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from cxx2cl.sema import constants, library, places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.expressions import calls, expressions
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import Braced, Overloads, Scope, Template
from cxx2cl.sema.templates import arguments, guides, instantiate, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import argument_name, quoted
from cxx2cl.typed.entities import Class, Function, TemplateArgument, Value
from cxx2cl.typed.patterns import (
    AUTO,
    DECLTYPE_AUTO,
    Applied,
    Expansion,
    Lanes,
    Placeholder,
    Sized,
    Unknown,
    flatten,
    placeholders_in,
    shape,
)
from cxx2cl.typed.types import Array, ClassType, FunctionType, Pointer, Reference, Type


class Deduction:
    """The arguments found so far for one template."""

    def __init__(self, scope: Scope, own: Sequence[Placeholder]) -> None:
        self.scope = scope
        self.own = own
        self.found: dict[Placeholder, TemplateArgument] = {}
        self.explicit: dict[Placeholder, TemplateArgument] = {}
        self.of_class: Sequence[Placeholder] = ()  # in a guide; `T&&` does not forward for them
        self.forwarding = False  # `T&&` takes an lvalue reference type
        self.keep_spaces = False
        self.ordering = False  # the arguments are another template's patterns
        self.exact = False  # what deduces nothing cannot stand for just any argument
        self.specializing = False  # the arguments are a class's, so none of them is converted
        self.conflict: str | None = None

    def result(self, template: Template) -> list[TemplateArgument | None]:
        if len(self.found) < len(self.own):
            self._match_value_types(template)
        return [self.found.get(p, self.explicit.get(p)) for p in self.own]

    def _match_value_types(self, template: Template) -> None:
        """In `template <class T, T N>`, a deduced `N` deduces `T`."""
        for placeholder, param in reversed([*zip(self.own, template.declared.params, strict=True)]):
            found = self.found.get(placeholder) if param.value else None
            values = [x for x in flatten((found,)) if isinstance(x, Value)] if found else []
            if not values or placeholder in self.explicit:
                continue
            scope = arguments.bind_clause(template.declared, arguments.own_arguments(self.own))
            if param.value and param.pack and packs.packs_in(scope, param.value):
                step = packs.scopes(scope, param.value, pack=True)[0]
                pattern = Expansion(arguments.value_type(step, param))
                self.match_pack(pattern, [value.type for value in values])
            else:
                self.match(arguments.value_type(scope, param), values[0].type)

    def _bind(self, placeholder: Placeholder, argument: TemplateArgument) -> bool:
        earlier = self.found.get(placeholder)
        if not placeholder.pack:
            earlier = self.explicit.get(placeholder, earlier)
        if earlier is not None and earlier is not argument:
            if isinstance(earlier, Value) and isinstance(argument, Value):
                same = earlier.value == argument.value
            else:
                same = shape(earlier) == shape(argument)
            if not same and not self.ordering and spaceless(earlier) == spaceless(argument):
                # Pointers into two spaces: the unwritten pointer holds both.
                same = not (self.specializing and _spaces_differ(earlier, argument))
                earlier = spaceless(earlier) if same else earlier
            if not same:
                self.conflict = (
                    f"'{placeholder.name}' would be both '{argument_name(earlier)}'"
                    f" and '{argument_name(argument)}'"
                )
                return False
            argument = earlier
        self.found[placeholder] = argument
        return True

    def match(self, p: TemplateArgument, a: TemplateArgument, loose: bool = False) -> bool:
        """Match a pattern; `loose` lets it have qualifiers that the argument lacks.

        See [temp.deduct.type].
        """
        if isinstance(p, arguments.Unconverted):  # for a template that is itself a parameter
            return isinstance(a, Value)
        if not isinstance(p, Type):
            if isinstance(p, Value) and isinstance(a, Value):
                return p.value == a.value and (p.type is a.type or p.type.builtin)
            return p is a
        if isinstance(p, Unknown):
            return not (self.exact and isinstance(a, Placeholder))
        if isinstance(p, Placeholder) and p.kind != "type":
            return self._bind(p, a)
        if not isinstance(a, Type):
            return False
        if not p.dependent:
            return p.bare is a.bare if loose else p is a
        if isinstance(p, (Array, Sized)):
            return self._match_array(p, a, loose)
        if isinstance(a, Sized) and isinstance(p, Placeholder) and (p.const or p.volatile):
            return self.match(p, a.element, loose)  # an array's qualifiers are its element's
        if not loose and (p.const > a.const or p.volatile > a.volatile):
            return False
        if p.space and p.space != a.space and (a.space or not loose):
            return False
        if isinstance(p, Placeholder):
            space = None if p.space else a.space
            rest = ty.with_qualifiers(
                a, const=a.const > p.const, volatile=a.volatile > p.volatile, space=space
            )
            return self._bind(p.bare, rest)
        if not loose and (p.const, p.volatile) != (a.const, a.volatile):
            return False
        return self._match_parts(p, a, loose)

    def _match_parts(self, p: Type, a: Type, loose: bool) -> bool:
        if isinstance(p, Pointer) and isinstance(a, Pointer):
            return self.match(p.target, self._pointee(p.target, a.target), loose)
        if isinstance(p, Reference) and isinstance(a, Reference):
            if self.forwarding and p.rvalue and not a.rvalue and type(p.target) is Placeholder:
                return self.match(p.target, a)
            return p.rvalue == a.rvalue and self.match(p.target, self._pointee(p.target, a.target))
        if isinstance(p, ty.MemberPointer) and isinstance(a, ty.MemberPointer):
            return self.match(p.owner, a.owner) and self.match(p.target, a.target, loose)
        if isinstance(p, FunctionType) and isinstance(a, FunctionType):
            return self._match_function(p, a, loose)
        if isinstance(p, Lanes) and isinstance(a, (Lanes, ty.Vector)):
            width = a.length if isinstance(a, Lanes) else self.scope.unit.value(ty.ULONG, a.lanes)
            return self.match(p.element, a.element) and self.match(p.length, width)
        if isinstance(p, Applied):
            if isinstance(a, Applied):
                return self.match(p.template, a.template) and self.match_list(p.args, a.args)
            if isinstance(a, ClassType) and a.decl.state.template:
                args = flatten(a.decl.args or ())
                if isinstance(p.template, Placeholder) and not has_expansion(p.args):
                    args = args[: len(p.args)]  # the rest must turn out to be defaults
                return self.match(p.template, a.decl.state.template) and self.match_list(
                    p.args, args
                )
        return False

    def _match_function(self, p: FunctionType, a: FunctionType, loose: bool) -> bool:
        mine, theirs = ((t.variadic, t.this_const, t.this_volatile, t.ref) for t in (p, a))
        if isinstance(p.noexcept, Type):
            given = a.noexcept
            known = given if isinstance(given, Type) else self.scope.unit.value(ty.BOOL, int(given))
            alike = self.match(p.noexcept, known)
        else:
            alike = p.noexcept is a.noexcept or (loose and not p.noexcept)
        alike = alike and mine == theirs
        return alike and self.match(p.result, a.result) and self.match_list(p.params, a.params)

    def _pointee(self, p: Type, a: Type) -> Type:
        written = ty.innermost(p.element).space if isinstance(p, Sized) else p.space
        if written or self.keep_spaces:
            return a
        return ty.qualified(ty.without_space(a), const=a.space == "constant" and not self.ordering)

    def _match_array(self, p: Array | Sized, a: Type, loose: bool) -> bool:
        if not isinstance(a, (Array, Sized)):
            return False
        if isinstance(a, Array):
            constants.refuse_kept(a.bound)
        if isinstance(p, Array):
            if not isinstance(a, Array) or p.length != a.length:
                return False
        elif isinstance(a, Sized):
            if not self.match(p.length, a.length):
                return False
        elif a.length is None or not self.match(
            p.length, self.scope.unit.value(ty.ULONG, a.length)
        ):
            return False
        return self.match(ty.qualified_like(p.element, p), a.element, loose)

    def match_list(self, ps: Sequence[TemplateArgument], args: Sequence[TemplateArgument]) -> bool:
        for index, p in enumerate(ps):
            if isinstance(p, Expansion):
                return index < len(ps) - 1 or self.match_pack(p, args[index:])
            if index >= len(args) or isinstance(args[index], Expansion):
                return False
            if not self.match(p, args[index]):
                return False
        return len(ps) == len(args)

    def match_pack(self, p: Expansion, args: Sequence[TemplateArgument | tree.Expr]) -> bool:
        """Match each argument, a type or a call's expression, and gather the packs' elements."""
        expanded = [x for x in dict.fromkeys(placeholders_in(p.pattern)) if x.pack]
        before = {pack: self.found.pop(pack, None) for pack in expanded}
        gathered: dict[Placeholder, list[TemplateArgument]] = {pack: [] for pack in expanded}
        for index, a in enumerate(args):
            given = {pack: self.explicit.get(pack) for pack in expanded}
            fixed = {
                k: v[index] for k, v in given.items() if isinstance(v, tuple) and index < len(v)
            }
            if expanded and len(fixed) == len(expanded):
                self.found.update(fixed)
            elif isinstance(a, tree.Expr):
                assert isinstance(p.pattern, Type)
                if not self.match_argument(p.pattern, a):
                    return False
            elif not self.match(p.pattern, a.pattern if isinstance(a, Expansion) else a):
                return False
            for pack in expanded:
                if pack not in self.found:
                    return False
                gathered[pack].append(self.found.pop(pack))
        for pack in expanded:
            if (earlier := before[pack]) is not None:
                self.found[pack] = earlier
            if not self._bind(pack, tuple(gathered[pack])):
                return False
        return True

    def match_argument(self, p: Type, arg: tree.Expr) -> bool:
        """Match a call's argument to its parameter."""
        if not p.dependent or all(x in self.explicit and not x.pack for x in placeholders_in(p)):
            return True
        if isinstance(arg, Braced):
            return self._match_braces(ty.non_reference(p), arg)
        if isinstance(arg, Overloads):
            return self._match_overloads(p, arg)
        a = arg.type
        if not isinstance(p, Reference):
            p, a = p.bare, places.decayed_type(a)
            if isinstance(p, Pointer) and isinstance(a, Pointer):
                return self._match_or_base(p.target, self._pointee(p.target, a.target), arg.loc)
            return self._match_or_base(p, a, arg.loc)
        a = self._pointee(p.target, a)
        forwards = p.rvalue and isinstance(p.target, Placeholder) and p.target is p.target.bare
        if forwards and arg.category == tree.LVALUE and p.target not in self.of_class:
            # A vector's lane has no address, so it can only be read.
            a = ty.reference_to(ty.qualified(a, const=not places.has_address(arg)))
        return self._match_or_base(p.target, a, arg.loc)

    def _match_overloads(self, p: Type, arg: Overloads) -> bool:
        """A set of functions deduces only if just one of them fits."""
        only = calls.sole_function(self.scope, arg)
        if only is not None or not all(isinstance(e, Function) for e in arg.entities):
            before = dict(self.found)
            if only is None or self.match_argument(p, only):
                return True
            self.found, self.conflict = before, None
            return len(arg.entities) > 1  # the parameter's type may yet choose another template
        before, outcomes = self.found, []
        for entity in arg.entities:
            self.found = dict(before)
            one = self.scope.unit.attempt(
                partial(calls.sole_function, self.scope, replace(arg, entities=[entity]))
            )
            if isinstance(one, tree.Expr) and self.match_argument(p, one):
                outcomes.append(self.found)
        self.found, self.conflict = outcomes[0] if len(outcomes) == 1 else before, None
        return True

    def _match_braces(self, p: Type, arg: Braced) -> bool:
        if isinstance(p, Applied) and library.is_std(p.template, "initializer_list"):
            element = p.args[0]
        elif isinstance(p, (Array, Sized)) and arg.items:
            element = p.element
            length = self.scope.unit.value(ty.ULONG, len(arg.items))
            if isinstance(p, Sized) and not self.match(p.length, length):
                return False
        else:
            return True
        assert isinstance(element, Type)
        return all(self.match_argument(element, item) for item in arg.items)

    def _match_or_base(self, p: Type, a: Type, loc: Location) -> bool:
        if not (isinstance(p, Applied) and isinstance(a, ClassType)):
            return self.match(p, a, loose=True)
        classes.try_complete(a.decl, loc)
        outcomes = self._match_bases(p, a, a.decl, self.found)
        if len({shape(tuple(found.values())) for found in outcomes}) != 1:
            return False
        self.found = outcomes[0]
        return True

    def _match_bases(
        self, p: Type, a: Type, cls: Class, start: dict[Placeholder, TemplateArgument]
    ) -> list[dict[Placeholder, TemplateArgument]]:
        self.found = dict(start)
        if self.match(p, ty.qualified_like(cls.type, a), loose=True):
            return [self.found]
        return [x for base in cls.bases for x in self._match_bases(p, a, base.decl, start)]


def has_expansion(args: Sequence[TemplateArgument]) -> bool:
    return any(isinstance(a, Expansion) for a in args)


def _spaces_differ(a: TemplateArgument, b: TemplateArgument, *, behind: bool = False) -> bool:
    """For arguments that are otherwise alike. Behind a pointer, no written space fits any."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return any(map(_spaces_differ, a, b))
    if not (isinstance(a, Type) and isinstance(b, Type)):
        return False
    if a.space != b.space and not (behind and None in (a.space, b.space)):
        return True
    a, b = ty.innermost(a), ty.innermost(b)
    indirect = (Pointer, Reference)
    if isinstance(a, indirect) and isinstance(b, indirect):
        return _spaces_differ(a.target, b.target, behind=True)
    return False


def spaceless(argument: TemplateArgument) -> TemplateArgument:
    if isinstance(argument, tuple):
        return tuple([spaceless(item) for item in argument])
    return spaceless_type(argument) if isinstance(argument, Type) else argument


def spaceless_type(t: Type) -> Type:
    """`t` with no space at any level of its pointers."""
    made: Type = t
    if isinstance(t, Pointer):
        made = ty.pointer_to(spaceless_type(t.target))
    elif isinstance(t, Reference):
        made = ty.reference_to(spaceless_type(t.target), t.rvalue)
    elif isinstance(t, Array):
        made = ty.array_of(spaceless_type(t.element), t.length, t.bound)
    return ty.with_qualifiers(made, const=t.const, volatile=t.volatile, space=None)


def start(
    scope: Scope, template: Template, explicit: list[TemplateArgument] | None, loc: Location
) -> Deduction:
    deduction = Deduction(scope, template.placeholders)
    if isinstance(syntax := template.declared.syntax, guides.Implied):
        deduction.of_class = template.placeholders[: len(syntax.primary.placeholders)]
    if explicit:
        given = arguments.distribute(template, explicit, loc)
        fitted = arguments.complete(template, given, loc, partly=True)
        deduction.explicit = dict(zip(template.placeholders, fitted, strict=False))
    return deduction


def from_call(
    scope: Scope,
    template: Template,
    explicit: list[TemplateArgument] | None,
    args: list[tree.Expr],
    loc: Location,
) -> Function:
    """The specialisation that a call asks for. Run it under `Unit.attempt`.

    See [temp.deduct.call].
    """
    deduction = start(scope, template, explicit, loc)
    params = instantiate.pattern_of(template).type.params
    position = 0
    for index, p in enumerate(params):
        if isinstance(p, Expansion) and index < len(params) - 1:
            fixed = [deduction.explicit.get(x) for x in placeholders_in(p) if x.pack]
            position += len(fixed[0]) if fixed and isinstance(fixed[0], tuple) else 0
            continue
        if position >= len(args):
            break
        if isinstance(p, Expansion):
            matched = deduction.match_pack(p, args[position:])
        else:
            matched = deduction.match_argument(p, args[position])
        if not matched:
            actual = expressions.describe_value(args[position])
            raise SourceError(loc, deduction.conflict or f"{quoted(p)} does not match {actual}")
        position += 1
    given = deduction.result(template)
    if tuple(given) not in template.instances:
        _check_fixed_parameters(scope, params, args, loc)
    return instantiate.function(template, given, loc)


def _check_fixed_parameters(
    scope: Scope, params: tuple[Type, ...], args: list[tree.Expr], loc: Location
) -> None:
    """These rule a template out before the substitution, which could be an outright error."""
    for index, (p, arg) in enumerate(zip(params, args, strict=False)):
        if isinstance(p, Expansion):
            return
        if not p.dependent and conversions.implicit(scope, arg, p) is None:
            raise SourceError(loc, f"argument {index + 1}: {expressions.why_not(arg, p)}")


def from_type(
    scope: Scope,
    template: Template,
    explicit: list[TemplateArgument] | None,
    wanted: FunctionType,
    loc: Location,
) -> Function:
    """The specialisation with the parameters of `wanted`. Run it under `Unit.attempt`.

    See [temp.deduct.funcaddr].
    """
    deduction = start(scope, template, explicit, loc)
    deduction.forwarding = True
    pattern = instantiate.pattern_of(template).type
    if len(deduction.explicit) < len(template.placeholders) or has_expansion(pattern.params):
        deduction.match_list(pattern.params, wanted.params)
        if AUTO not in placeholders_in(pattern.result):
            deduction.match(pattern.result, wanted.result)
    return instantiate.function(template, deduction.result(template), loc)


def for_conversion(scope: Scope, template: Template, target: Type, loc: Location) -> Function:
    """The specialisation of a conversion function template: [temp.deduct.conv]."""
    deduction = Deduction(scope, template.placeholders)
    result = instantiate.pattern_of(template).type.result
    wanted = ty.non_reference(target)
    wanted = wanted if isinstance(result, Reference) else wanted.bare
    if not deduction.match(ty.non_reference(result), wanted, loose=True):
        raise SourceError(loc, f"{quoted(result)} does not match {quoted(target)}")
    return instantiate.function(template, deduction.result(template), loc)


def auto_type(scope: Scope, declared: Type, value: tree.Expr) -> Type:
    """`declared` with its `auto` deduced from an initialiser: [dcl.type.auto.deduct]."""
    if declared.bare is DECLTYPE_AUTO:
        return expressions.type_of(value)
    deduction = Deduction(scope, [AUTO])
    deduction.keep_spaces = True
    if isinstance(value, Braced) and value.items:
        if all(deduction.match_argument(AUTO, item) for item in value.items) and deduction.found:
            listed = instantiate.initializer_list(scope, deduction.found[AUTO], value.loc)
            return _filled(declared, listed)
    elif deduction.match_argument(declared, value):
        found = deduction.found.get(AUTO)
        if isinstance(found, Type):
            return _filled(declared, found)
    shown = expressions.describe_value(value)
    raise SourceError(value.loc, f"{quoted(declared)} cannot be deduced from {shown}")


def _filled(t: Type, found: Type) -> Type:
    if isinstance(t, Reference):
        return ty.reference_to(_filled(t.target, found), t.rvalue)
    if isinstance(t, ty.Array):
        return ty.array_of(_filled(t.element, found), t.length, t.bound)
    inner = ty.pointer_to(_filled(t.target, found)) if isinstance(t, Pointer) else found
    return ty.qualified_like(inner, t)
