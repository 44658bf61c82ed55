"""Declaring functions: [dcl.fct], [dcl.fct.def]."""

from __future__ import annotations

from cxx2cl.dialect.words import QUALIFIERS
from cxx2cl.sema import faults
from cxx2cl.sema.declarations import (
    attributes,
    bodies,
    classes,
    declarations,
    declarators,
    fitness,
)
from cxx2cl.sema.device import builtins, call_specialization, kernels
from cxx2cl.sema.initialization import special
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import (
    CONSTRUCTOR,
    CONVERSION,
    Friend,
    FunctionKey,
    FunctionState,
    MethodQualifiers,
    Scope,
    Signature,
    Template,
)
from cxx2cl.sema.templates import arguments, deduce, guides
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes, unparse
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, type_name
from cxx2cl.typed.describe import signature as shown
from cxx2cl.typed.entities import Alias, Class, Entity, Function, TemplateArgument
from cxx2cl.typed.types import FunctionType, Type

_ALLOCATORS = ("operator new", "operator delete", "operator new[]", "operator delete[]")
_OPERATOR_STARTS = frozenset("+-*/%^&|~!=<>,([")
_UNARY_TOO = ("+", "-", "*", "&", "++", "--")


def declares(declarator: nodes.Declarator) -> bool:
    return bool(declarator.ops) and isinstance(declarator.ops[-1], nodes.FunctionOp)


def is_declared_by(node: nodes.Decl) -> bool:
    if isinstance(node, nodes.SimpleDecl) and len(node.declarators) == 1:
        return declares(node.declarators[0].declarator)
    return isinstance(node, nodes.FunctionDef)


def pieces(syntax: nodes.Decl) -> tuple[nodes.Specifiers, nodes.Declarator, nodes.NamePart]:
    if isinstance(syntax, nodes.FunctionDef):
        declarator = syntax.declarator
    else:
        assert isinstance(syntax, nodes.SimpleDecl)
        declarator = syntax.declarators[0].declarator
    if declarator.name is None:
        raise SourceError(syntax.loc, "this function needs a name")
    return syntax.specifiers, declarator, declarator.name.parts[-1]


def _kind(scope: Scope, part: nodes.NamePart) -> str:
    if part.type:
        return "conversion"
    if part.text.startswith("~"):
        return "destructor"
    return "constructor" if scope.cls and part.text == scope.cls.name else "function"


def names_for(scope: Scope, part: nodes.NamePart) -> tuple[str, str]:
    """The key under which a function is found, and its name."""
    if part.type:
        return CONVERSION, f"operator {unparse.unparse(part.type)}"
    return CONSTRUCTOR if _kind(scope, part) == "constructor" else part.text, part.text


def signature_of(
    scope: Scope, syntax: nodes.Decl, outer: Scope | None = None, kernel: bool = False
) -> Signature:
    """Evaluate a function's declaration. What precedes a qualified name is read in `outer`."""
    if isinstance(syntax, (nodes.DeductionGuide, guides.Implied)):
        return guides.signature_of(scope, syntax)
    specifiers, declarator, part = pieces(syntax)
    words, kind, op = specifiers.words, _kind(scope, part), declarator.ops[-1]
    assert isinstance(op, nodes.FunctionOp)
    fitness.check(scope, "function", specifiers, declarator)
    if kind == "function" and "explicit" in words:
        raise SourceError(specifiers.loc, "only a constructor or a conversion can be 'explicit'")

    def written_result() -> Type:
        if part.type:
            return declarators.type_id(scope, part.type, is_result=True)
        if kind != "function":
            return ty.VOID
        base = declarators.base_type(outer or scope, specifiers)
        if specifiers.attributes or declarator.attributes:
            base = attributes.applied(scope, base, specifiers.attributes + declarator.attributes)
        return declarators.apply(outer or scope, base, declarator.ops[:-1])

    result = faults.signature_type(scope, part.loc, written_result)
    kernel = kernel or "kernel" in words
    static = "static" in words or "friend" in words or kernel or part.text in _ALLOCATORS
    return declarators.signature(scope, op, result, None if static else scope.cls, kernel)


def overriding_words(syntax: nodes.Decl) -> list[str]:
    """Those of `virtual`, `override`, `final` and `= 0` that a declaration has."""
    specifiers, declarator, _ = pieces(syntax)
    op = declarator.ops[-1]
    assert isinstance(op, nodes.FunctionOp)
    pure = isinstance(syntax, nodes.SimpleDecl) and syntax.declarators[0].init is not None
    written = (*specifiers.words, *op.qualifiers)
    return [word for word in ("virtual", "override", "final") if word in written] + ["= 0"] * pure


def _create(
    scope: Scope, syntax: nodes.Decl, signature: Signature, parent: Entity | None
) -> Function:
    specifiers, _, part = pieces(syntax)
    kind, words = _kind(scope, part), specifiers.words
    name = f"operator {type_name(signature.type.result)}" if part.type else part.text
    state = FunctionState(
        signature, defaults=list(signature.defaults), explicit="explicit" in words
    )
    function = Function(name, part.loc, parent, signature.type, kind, state)
    function.this, function.params = signature.scope.this, signature.params
    if not isinstance(parent, Class) or "static" in words or "kernel" in words:
        function.this = signature.scope.this = None
        if _qualifiers(signature.type) != (False, False, None, None):
            raise SourceError(
                part.loc, f"'{name}' has no object, so it takes no qualifier after ')'"
            )
    signature.scope.owner = function
    _check_shape(function, specifiers)
    return function


def _check_shape(function: Function, specifiers: nodes.Specifiers) -> None:
    name, kind, count = function.name, function.kind, len(function.type.params)
    problem = None
    if kind != "function":
        if function.this is None:
            problem = "must be a member that is not static"
        elif declarators.names_a_type(specifiers) or QUALIFIERS.intersection(specifiers.words):
            problem = "has no return type, and a qualifier stands after its parameters"
        elif count and kind != "constructor":
            problem = "takes no parameters"
        elif kind == "destructor" and function.parent and name[1:] != function.parent.name:
            problem = "is not named after its class"
        elif kind != "conversion" and (function.type.this_const or function.type.ref):
            problem = "takes no const or '&' after its parameters"
    elif (symbol := name.removeprefix("operator")) != name and symbol[:1] in _OPERATOR_STARTS:
        operands = count + (function.this is not None)
        allowed = (1,) if symbol in ("!", "~", "->") else (1, 2) if symbol in _UNARY_TOO else (2,)
        if symbol in ("=", "()", "[]", "->") and function.this is None:
            problem = "must be a member that is not static"
        elif symbol != "()" and operands not in allowed:
            problem = f"has {operands} operands with its object, and takes {allowed[-1]}"
        elif function.this is None and not any(_is_users(t) for t in function.type.params):
            problem = "needs a parameter of a class or enum type"
    elif symbol.startswith('""') and function.this is not None:
        problem = "cannot be a member"
    if problem:
        raise SourceError(function.loc, f"'{name}' {problem}")


def _is_users(t: Type) -> bool:
    return isinstance(ty.non_reference(t), (ty.ClassType, ty.EnumType))


def _qualifiers(t: FunctionType) -> MethodQualifiers:
    return t.this_const, t.this_volatile, t.this_space, t.ref


def _absorb(function: Function, syntax: nodes.Decl, signature: Signature) -> None:
    """Take from one more declaration what it adds."""
    specifiers, declarator, _ = pieces(syntax)
    words = specifiers.words
    function.constexpr |= "constexpr" in words
    if signature.scope.unit.options.cxx:
        function.inline |= "inline" in words
    else:  # in C, one declaration that is not plainly inline makes the definition external
        function.state.declared_outside |= "inline" not in words or "extern" in words
        function.inline = not function.state.declared_outside
    function.kernel |= "kernel" in words
    function.comment = syntax.loc.comment or function.comment
    if written := specifiers.attributes + declarator.attributes:
        attributes.add_to_function(signature.scope, function, written)
        function.state.noreturn |= attributes.find(written, "noreturn") is not None
    defaults = function.state.defaults
    if any(a and b and a[0] is not b[0] for a, b in zip(defaults, signature.defaults, strict=True)):
        raise SourceError(declarator.loc, "a default argument is given twice", "keep the first")
    defaults[:] = [a or b for a, b in zip(defaults, signature.defaults, strict=True)]


def _check_defaults(function: Function) -> None:
    given = [default is not None for default in function.state.defaults]
    if given != sorted(given):
        raise SourceError(
            function.loc,
            f"in '{function.name}', a parameter with no default follows one that has one",
        )


def attach(function: Function, syntax: nodes.Decl, signature: Signature) -> None:
    """Take a declaration that may be the definition."""
    _absorb(function, syntax, signature)
    if not isinstance(syntax, nodes.FunctionDef):
        return
    state = function.state
    if function.this is None:
        signature.scope.this = None
    signature.scope.owner = function
    state.signature = signature
    function.this, function.params = signature.scope.this, signature.params
    function.loc = pieces(syntax)[2].loc
    if callable(syntax.body):
        state.definition = syntax.body
    elif syntax.body == "delete":
        state.deleted, state.user_provided = True, False
    elif state.special is None:
        raise SourceError(function.loc, "only a special member function can be '= default'")
    else:
        state.defaulted = True
        assert isinstance(function.parent, Class)
        if function.parent.state.defining:
            state.user_provided, state.trivial, function.constexpr = False, None, True


def specialize(function: Function, syntax: nodes.Decl, signature: Signature) -> None:
    state = function.state
    if state.specialized and state.definition and isinstance(syntax, nodes.FunctionDef):
        raise lookup.redefinition(function.name, pieces(syntax)[2].loc, function)
    if not state.specialized:
        state.specialized, state.definition, state.deleted = True, None, False
    attach(function, syntax, signature)


def same_signature(function: Function, signature: Signature, spaces: bool = True) -> bool:
    mine, theirs = function.type, signature.type
    if function.kind == "conversion" and mine.result is not theirs.result:
        return False
    if _qualifiers(mine) != _qualifiers(theirs) or mine.variadic != theirs.variadic:
        return False
    if mine.params == theirs.params:
        return True
    return (
        not spaces
        and function.kernel
        and deduce.spaceless(mine.params) == deduce.spaceless(theirs.params)
    )


def from_template(scope: Scope, template: Template, args: tuple[TemplateArgument, ...]) -> Function:
    syntax = template.declared.syntax
    scope.owner = template
    signature = signature_of(scope, syntax)
    if template.kind == "guide":
        return guides.function_for(template, syntax, signature)
    function = _create(scope, syntax, signature, template.parent)
    function.args, function.state.template = args, template
    scope.owner = function
    attach(function, syntax, signature)
    for clause in template.redeclared:
        specifiers, declarator, _ = pieces(clause.syntax)
        if written := specifiers.attributes + declarator.attributes:
            attributes.add_to_function(arguments.bind_clause(clause, args), function, written)
    if template.defined is not template.declared:  # a member template may be specialised afresh
        function.state.definition = None
    return function


def declare(scope: Scope, syntax: nodes.Decl) -> None:
    specifiers, declarator, part = pieces(syntax)
    assert declarator.name is not None
    words = overriding_words(syntax)
    if words and (not scope.cls or "friend" in specifiers.words or len(declarator.name.parts) > 1):
        raise SourceError(part.loc, f"'{words[0]}' belongs on a method's declaration in its class")
    if "friend" in specifiers.words:
        _declare_friend(scope, syntax)
        return
    inside = names.qualifier(scope, declarator.name)
    if part.args is not None and _kind(inside or scope, part) == "function":
        raise SourceError(part.loc, "a specialisation starts with 'template <>'")
    if inside is None:
        home = scope.home if scope.home.kind == "class" else scope.namespace
        signature = signature_of(scope, syntax)
    else:
        home = inside
        signature = signature_of(declarations.reopened(scope, inside), syntax, scope)
    key, _ = names_for(home, part)
    function = _earlier(home, key, signature)
    if function is None and inside is not None:
        raise _no_such_member(home, key, part)
    if function is not None and home.cls and inside is None:
        raise lookup.redefinition(part.text, part.loc, function)
    if function is None:
        if not isinstance(syntax, nodes.FunctionDef) and builtins.restates(home, key, signature):
            return
        function = _create(scope, syntax, signature, home.owner)
        function.c_linkage = _has_c_linkage(scope, specifiers)
        if function.c_linkage:  # it is one function in every namespace: [dcl.link]
            anywhere = _identity(scope.unit.top, f'extern "C" {key}', function.type)
            function = scope.unit.functions.setdefault(anywhere, function)
        _register(home, key, function)
    if words:
        from cxx2cl.sema.declarations import overriding

        overriding.note(function, syntax, words)
    if inside is None:
        lookup.declare(scope.home, function, key)
        if scope.home.kind == "block":
            scope.home.declares += (key,)
        classes.note_member(scope, function)
        call_specialization.note_overloads(scope, scope.home.names[key], function)
    _redeclare(scope, function, syntax, signature)


def _has_c_linkage(scope: Scope, specifiers: nodes.Specifiers) -> bool:
    """The first declaration decides."""
    free = scope.home.kind != "class" and not scope.templated
    return scope.unit.c_linkage and free and "static" not in specifiers.words


def declare_with_type(
    scope: Scope, t: FunctionType, specifiers: nodes.Specifiers, item: nodes.InitDeclarator
) -> None:
    """`F f;`, as if the parameters were written out."""
    loc, inner = item.loc, scope.child("template")

    def named(name: str, meaning: Type, words: list[str]) -> nodes.Specifiers:
        inner.names[name] = [Alias(name, loc, None, meaning)]
        return nodes.Specifiers(loc, words, nodes.Name(loc, [nodes.NamePart(loc, name)]), [])

    params = [
        nodes.Param(loc, named(f"(parameter {i})", p, []), nodes.Declarator(loc, None, []))
        for i, p in enumerate(t.params)
    ]
    after = ["const" * t.this_const, "volatile" * t.this_volatile, t.this_space, t.ref]
    noexcept = nodes.BoolLiteral(loc, value=True) if t.noexcept else None
    op = nodes.FunctionOp(loc, params, t.variadic, [word for word in after if word], noexcept)
    words = [word for word in specifiers.words if word not in ("const", "volatile")]
    result = replace(named("(result)", t.result, words), attributes=specifiers.attributes)
    item = replace(item, declarator=replace(item.declarator, ops=[op]))
    declare(inner, nodes.SimpleDecl(specifiers.loc, result, [item]))


def _identity(home: Scope, key: str, t: FunctionType) -> FunctionKey:
    result = t.result if key == CONVERSION else None
    return home, "~" if key.startswith("~") else key, t.params, t.variadic, _qualifiers(t), result


def _earlier(home: Scope, key: str, signature: Signature) -> Function | None:
    known = home.unit.functions
    found = [known.get(_identity(s, key, signature.type)) for s in (home, *home.inlines)]
    return next((function for function in found if function), None)


def _register(home: Scope, key: str, function: Function) -> None:
    home.unit.functions[_identity(home, key, function.type)] = function
    first = ty.class_of(ty.non_reference(function.type.params[0])) if function.type.params else None
    function.state.first_struct = first if first and first.state.plain else None
    if cls := home.cls:
        function.state.special = special.kind_of(function, cls)
        if function.kind == "destructor":
            # Only private objects are ever destroyed without being asked.
            space, earlier = function.type.this_space, cls.state.destructor
            if (
                not earlier
                or space == "private"
                or (not space and earlier.type.this_space != "private")
            ):
                cls.state.destructor = function
        elif function.kind == "constructor" and function.type.params == (cls.type,):
            raise SourceError(function.loc, "a copy constructor takes a reference, not a copy")


def _no_such_member(home: Scope, key: str, part: nodes.NamePart) -> SourceError:
    where = qualified_name(home.owner) if home.owner else "::"
    error = SourceError(part.loc, f"'{where}' declares no '{part.text}' with these parameters")
    for entity in home.names.get(key, []):
        if isinstance(entity, Function):
            error.note(entity.loc, f"it declares '{shown(entity)}'")
    return error


def _redeclare(scope: Scope, function: Function, syntax: nodes.Decl, signature: Signature) -> None:
    state, part = function.state, pieces(syntax)[2]
    results = function.type.result, signature.type.result
    if results[0].bare is not results[1].bare and not results[1].dependent:
        error = SourceError(part.loc, f"'{function.name}' was declared with another return type")
        raise error.note(function.loc, f"here it returns '{type_name(results[0])}'")
    defines = isinstance(syntax, nodes.FunctionDef)
    if defines and (state.definition or state.defaulted or state.deleted):
        raise lookup.redefinition(function.name, part.loc, function)
    attach(function, syntax, signature)
    if not scope.templated:  # a pack may follow a default
        _check_defaults(function)
    if not defines or not (state.definition or state.user_provided):
        return
    unit = scope.unit
    if scope.templated and scope.body is None and not bodies.is_local(function):
        return
    # One that takes a function pointer is checked for each function that it is given.
    file = part.loc.site.file
    waits = file.system or function.type.variadic
    waits = waits or any(map(ty.is_code, function.type.params))
    if function.kernel:
        kernels.add(scope, function, syntax)
    elif not waits and not bodies.is_local(function):
        unit.program.functions.append(function)
    if (waits or file.on_use) and not function.kernel:
        signature.scope.lookup_point = min(scope.lookup_point, len(unit.order))
        return
    if unit.mode.deferred is not None:
        unit.mode.deferred.append(lambda: bodies.check_body(function, part.loc))
    else:
        bodies.check_body(function, part.loc)


def _declare_friend(scope: Scope, syntax: nodes.Decl) -> None:
    _, declarator, part = pieces(syntax)
    cls = scope.cls
    if cls is None:
        raise SourceError(part.loc, "'friend' belongs in a class")
    cls.state.friend_functions.setdefault(part.text, []).append(Friend(syntax, scope))
    scope.unit.friend_names.add(part.text)
    assert declarator.name is not None
    if len(declarator.name.parts) > 1 or declarator.name.rooted or part.args is not None:
        return
    home = scope.namespace
    signature = signature_of(scope, syntax)
    function = _earlier(home, part.text, signature)
    if function is None:
        function = _create(scope, syntax, signature, home.owner)
        _register(home, part.text, function)
    # Until it is declared outside the class too, only its arguments lead to it.
    hidden = cls.state.hidden_friends.setdefault(part.text, [])
    if function not in hidden:
        hidden.append(function)
    _redeclare(scope, function, syntax, signature)
