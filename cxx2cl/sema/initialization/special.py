"""The members that a class gets without asking, and those that it defaults: [special].

A defaulted member is defined by building its body. If that fails it is deleted, and if every step
is a plain copy or nothing at all it is trivial, and calls to it become such a step too.
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import places
from cxx2cl.sema.declarations import bodies, classes
from cxx2cl.sema.expressions import operators
from cxx2cl.sema.initialization import constructors, initialize
from cxx2cl.sema.names import access
from cxx2cl.sema.state import CONSTRUCTOR, FunctionState, Scope, Signature, Template
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Base, Class, Entity, Field, Function, MemberInit, Variable
from cxx2cl.typed.types import Array, ClassType, Reference, Type


def kind_of(function: Function, cls: Class) -> str | None:
    """Which special member a function is, if any."""
    params = function.type.params
    if function.kind == "destructor":
        return "destructor"
    if function.kind != "constructor" and function.name != "operator=":
        return None
    defaults = function.state.defaults
    first = params[0] if params else None
    if first and ty.non_reference(first).bare is cls.type and all(defaults[1:]):
        kind = "move" if isinstance(first, Reference) and first.rvalue else "copy"
        return kind if function.kind == "constructor" else kind + "="
    return "default" if function.kind == "constructor" and all(defaults) else None


def _declared(cls: Class) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    names = cls.state.scope.names
    for entity in [*names.get(CONSTRUCTOR, ()), *names.get("operator=", ())]:
        if isinstance(entity, Function) and entity.state.special and entity.parent is cls:
            found.setdefault(entity.state.special, []).append(entity)
    return found


def subobjects(cls: Class) -> list[Class]:
    members = [ty.class_of(ty.innermost(field.type)) for field in cls.fields]
    return [base.decl for base in cls.bases] + [member for member in members if member]


def classify(cls: Class) -> None:
    """Settle what follows from a class's members, at its closing brace."""
    state, names = cls.state, cls.state.scope.names
    parts, declared = subobjects(cls), _declared(cls)
    constructors_ = names.get(CONSTRUCTOR, [])
    provided = [f for f in constructors_ if _is_provided(f)]
    hidden = any(field in state.access for field in cls.fields)
    state.aggregate = (
        not (provided or hidden or state.inherited or cls.closure or cls.is_dynamic)
        and not any(isinstance(f, Function) and f.state.explicit for f in constructors_)
        and all(base.access == "public" for base in cls.bases)
    )
    fixed = any(isinstance(f.type, Reference) or f.type.const for f in cls.fields)
    state.plain = (
        not (constructors_ or "operator=" in names or state.destructor or state.inherited)
        and not (state.initializers or fixed or cls.closure or cls.is_dynamic)
        and all(part.state.plain for part in parts)
    )
    _settle_destructor(cls, parts)
    cls.holds_mutable = any(f.mutable for f in cls.fields) or any(p.holds_mutable for p in parts)
    # As in Clang and g++: what is defaulted or deleted does not count, nor does a move assignment.
    assigns = any(f.state.user_provided for f in declared.get("copy=", []))
    cls.pod = (
        not (provided or hidden or cls.bases or assigns or cls.destructor or state.initializers)
        and not any(isinstance(field.type, Reference) for field in cls.fields)
        and all(part.pod for part in parts)
        and not cls.polymorphic
    )
    copies = declared.get("copy", []) + declared.get("move", [])
    cls.trivial_for_calls = (
        cls.destructor is None
        and not cls.is_dynamic
        and not any(f.state.user_provided for f in copies)
        and not (copies and all(f.state.deleted for f in copies))
        and all(part.trivial_for_calls for part in parts)
    )


def _is_provided(constructor: Entity) -> bool:
    if isinstance(constructor, Template):
        syntax = constructor.declared.syntax
        return not (isinstance(syntax, nodes.FunctionDef) and syntax.body == "delete")
    return isinstance(constructor, Function) and constructor.state.user_provided


def _settle_destructor(cls: Class, parts: list[Class]) -> None:
    needed = any(part.destructor for part in parts)
    destructor = cls.state.destructor
    if destructor is None and needed:
        destructor = cls.state.destructor = _implicit(cls, "destructor", ())
    if destructor is None:
        return
    if not destructor.state.user_provided:
        destructor.state.trivial = not (needed or destructor.state.deleted or destructor.virtual)
        blocked = any(_blocks_destruction(part, destructor) for part in parts)
        destructor.state.deleted |= blocked or (needed and cls.key == "union")
    if not destructor.state.trivial:
        cls.destructor = destructor


def _blocks_destruction(part: Class, outer: Function) -> bool:
    inner, signature = part.state.destructor, outer.state.signature
    if inner is None or signature is None:
        return False
    scope = signature.scope
    return inner.state.deleted or not scope.unit.succeeds(
        lambda: access.check(scope, part, inner, outer.loc)
    )


def _implicit(cls: Class, kind: str, params: tuple[Type, ...]) -> Function:
    assigns = kind.endswith("=")
    result = ty.reference_to(cls.type) if assigns else ty.VOID
    name = "operator=" if assigns else "~" * (kind == "destructor") + cls.name
    role = "function" if assigns else kind if kind == "destructor" else "constructor"
    scope = cls.state.scope.child("prototype")
    scope.this = Variable("this", cls.loc, None, ty.pointer_to(cls.type), "param")
    variables = [Variable("other", cls.loc, None, t, "param") for t in params]
    signature = Signature(ty.function_type(result, params), variables, [], scope, None)
    state = FunctionState(signature, defaults=[None] * len(params), special=kind)
    state.defaulted, state.user_provided, state.trivial = True, False, None
    function = Function(name, cls.loc, cls, signature.type, role, state, scope.this, variables)
    function.constexpr = function.inline = True
    scope.owner = function
    return function


def declare_implicit(cls: Class) -> None:
    """Declare the members that a class did not: [class.ctor], [class.copy]."""
    state, names = cls.state, cls.state.scope.names
    if state.implicit_declared:
        return
    state.implicit_declared = True
    declared = _declared(cls)
    made = []
    if not names.get(CONSTRUCTOR) and not cls.closure:
        made.append(_implicit(cls, "default", ()))
    moves = "move" in declared or "move=" in declared
    own_destructor = state.destructor is not None and state.destructor.loc is not cls.loc
    for suffix in ("", "="):
        if "copy" + suffix not in declared:
            source = ty.qualified(cls.type, const=_copies_const(cls, "copy" + suffix))
            made.append(_implicit(cls, "copy" + suffix, (ty.reference_to(source),)))
            made[-1].state.deleted = moves or (cls.closure and suffix == "=")
        if not (moves or own_destructor or "copy" in declared or "copy=" in declared):
            made.append(_implicit(cls, "move" + suffix, (ty.reference_to(cls.type, rvalue=True),)))
            made[-1].state.deleted = cls.closure and suffix == "="
    for function in made:
        key = CONSTRUCTOR if function.kind == "constructor" else function.name
        names[key] = [*names.get(key, ()), function]


def _copies_const(cls: Class, kind: str) -> bool:
    for part in subobjects(cls):
        if not part.state.plain:
            declare_implicit(part)
            sources = [f.type.params[0] for f in _declared(part).get(kind, [])]
            if all(isinstance(t, Reference) and not t.target.const for t in sources):
                return False
    return True


def examine(function: Function) -> None:
    """Find out whether a defaulted function is deleted or trivial."""
    state, cls = function.state, function.parent
    if state.trivial is not None:
        return
    assert isinstance(cls, Class) and state.signature is not None
    state.trivial = False
    if state.deleted:
        return
    scope = state.signature.scope
    steps = scope.unit.attempt(lambda: steps_of(function, with_initializers=False))
    if isinstance(steps, SourceError) or (
        function.kind == "constructor"
        and not scope.unit.succeeds(lambda: use_subobject_destructors(scope, cls, function.loc))
    ):
        state.deleted = True
        return
    state.trivial = not cls.is_dynamic and all(_is_plain(step) for step in steps)
    if state.special == "default" and has_initializers(cls):
        state.trivial = False
    elif cls.key == "union" and not state.trivial:
        state.deleted = True
    elif cls.key == "union" and state.special == "default" and cls.name and scope.unit.cxx:
        constant = bool(cls.fields) and all(field.type.const for field in cls.fields)
        state.deleted = constant or not all(map(starts_trivially, subobjects(cls)))


def starts_trivially(cls: Class) -> bool:
    """Whether it has a default constructor that does nothing, even if that is deleted."""
    if cls.state.plain:
        return True
    declare_implicit(cls)
    defaults = _declared(cls).get("default", [])
    return (
        bool(defaults)
        and not cls.is_dynamic
        and not (any(f.state.user_provided for f in defaults) or cls.state.initializers)
        and all(map(starts_trivially, subobjects(cls)))
    )


def ends_trivially(cls: Class) -> bool:
    """Whether its destructor does nothing, even if that is deleted."""
    return cls.destructor is None or (
        not (cls.destructor.state.user_provided or cls.destructor.virtual)
        and all(map(ends_trivially, subobjects(cls)))
    )


def has_initializers(cls: Class) -> bool:
    anonymous = [f.type.decl for f in cls.fields if not f.name and isinstance(f.type, ClassType)]
    return bool(cls.state.initializers) or any(has_initializers(inner) for inner in anonymous)


def _is_plain(step: MemberInit | tree.Stmt) -> bool:
    if isinstance(step, MemberInit):
        bound = step.value.category != tree.PRVALUE
        return bound or isinstance(step.value, (tree.Load, tree.Uninitialized))
    return isinstance(step, tree.Evaluate) and isinstance(step.value, tree.Assign)


def steps_of(function: Function, with_initializers: bool) -> list[MemberInit | tree.Stmt]:
    cls, state = function.parent, function.state
    assert isinstance(cls, Class) and state.signature is not None
    scope, loc = state.signature.scope, function.loc
    if state.special == "destructor":
        return []
    if state.special == "default":
        return [*constructors.defaults(scope, cls, loc, with_initializers)]
    steps: list[MemberInit | tree.Stmt] = []
    parts: list[Base | Field] = [*cls.bases, *classes.data_fields(cls)]
    for part in parts:
        source = _maker(function.params[0], part, loc, moved=str(state.special).startswith("move"))
        if function.kind == "constructor":
            t = part.decl.type if isinstance(part, Base) else part.type
            target = part if isinstance(part, Base) else [part]
            with scope.unit.entering(as_base=isinstance(part, Base)):
                steps.append(MemberInit(target, initialize.copy_object(scope, source(), t)))
        elif isinstance(part, Field) and isinstance(part.type, Reference):
            raise SourceError(part.loc, f"the reference member '{part.name}' cannot be assigned")
        else:
            assert function.this is not None
            steps.append(_assign(scope, _maker(function.this, part, loc, moved=False), source))
    return steps


Maker = Callable[[], tree.Expr]


def _maker(variable: Variable, part: Base | Field, loc: Location, *, moved: bool) -> Maker:
    def make() -> tree.Expr:
        whole = places.variable(loc, variable)
        if variable.name == "this":
            whole = places.dereference(places.value(whole))
        whole = places.moved(whole) if moved else whole
        if isinstance(part, Base):
            return places.to_base(whole, [part])
        found = places.member(loc, whole, part)
        expiring = moved and isinstance(part.type, Reference) and part.type.rvalue
        return places.moved(found) if expiring else found

    return make


def _assign(scope: Scope, target: Maker, source: Maker) -> tree.Stmt:
    left = target()
    loc, t = left.loc, left.type
    if not isinstance(t, Array):
        return tree.Evaluate(loc, operators.binary(scope, loc, "=", left, source()))
    index = Variable("i", loc, scope.owner, ty.INT, "auto")
    each = _assign(
        scope, lambda: places.element(target(), index), lambda: places.element(source(), index)
    )
    if _is_plain(each) and isinstance(each, tree.Evaluate) and scope.unit.mode.unevaluated:
        return each  # only its kind matters here
    return places.count_up(loc, index, t, [each])


def define(function: Function) -> None:
    """Give a defaulted function its body."""
    cls, loc = function.parent, function.loc
    assert isinstance(cls, Class) and function.this is not None
    steps = steps_of(function, with_initializers=True)
    function.inits = [step for step in steps if isinstance(step, MemberInit)]
    body = [step for step in steps if isinstance(step, tree.Stmt)]
    if function.name == "operator=":
        this = places.value(places.variable(loc, function.this))
        body.append(tree.Return(loc, places.dereference(this)))
    function.body = tree.Block(loc, body)


def use_destructor(scope: Scope, t: Type, loc: Location) -> None:
    """Note that an object of type `t` will be destroyed."""
    inner = ty.innermost(t)
    if isinstance(inner, ClassType) and (destructor := inner.decl.state.destructor):
        bodies.check_callable(scope, destructor, inner.decl, loc)
        if inner.decl.destructor:
            scope.unit.use(destructor, loc)


def check_temporary(scope: Scope, e: tree.Expr) -> tree.Expr:
    """A substitution fails on a new object that could not be destroyed."""
    unit = scope.unit
    if unit.mode.sfinae and not unit.mode.ranking and e.category == tree.PRVALUE:
        cls = ty.class_of(ty.innermost(e.type))
        if cls and not cls.state.defining:
            classes.require_complete(cls.type, e.loc)
            use_destructor(scope, cls.type, e.loc)
    return e


def use_subobject_destructors(scope: Scope, cls: Class, loc: Location) -> None:
    if cls.key != "union":
        for part in subobjects(cls):
            if part.name or part.closure or part.key != "union":
                use_destructor(scope, part.type, loc)


def is_trivially_copyable(cls: Class) -> bool:
    if cls.state.plain:
        return True
    declare_implicit(cls)
    copies = [f for kind, found in _declared(cls).items() if kind != "default" for f in found]
    for function in copies:
        examine(function)
    # As in g++ and Clang, this holds too if every one of them is deleted.
    return ends_trivially(cls) and all(f.state.trivial or f.state.deleted for f in copies)
