"""Declaring variables: local, shared by the work-group, or static."""

from __future__ import annotations

from collections.abc import Container

from cxx2cl.opencl.spaces import Space
from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import (
    attributes,
    classes,
    declarations,
    declarators,
    fitness,
    functions,
    static_values,
)
from cxx2cl.sema.device import call_specialization
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import dependence, lookup, names
from cxx2cl.sema.state import Braced, Live, Part, Scope, VariableState
from cxx2cl.sema.statements import bindings as decomposition
from cxx2cl.sema.templates import deduce, guides
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Field, TemplateArgument, Variable
from cxx2cl.typed.patterns import DECLTYPE_AUTO, Undeduced
from cxx2cl.typed.types import Array, ClassType, Reference, Type

# A constexpr local of at least this many bytes is a table, and goes to __constant memory.
TABLE_BYTES = 64
SAMPLER = ty.opaque("sampler_t")


def declare(
    scope: Scope, base: Type, node: nodes.SimpleDecl, item: nodes.InitDeclarator
) -> list[tree.Stmt]:
    specifiers, declarator = node.specifiers, item.declarator
    name = declarator.name
    if name is not None and (len(name.parts) > 1 or name.rooted):
        fitness.check(scope, "variable", specifiers, declarator)
        attributes.realign(scope, _define_elsewhere(scope, name, item), specifiers, declarator)
        return []
    field = scope.cls is not None and "static" not in specifiers.words
    if field and _is_open_ended(declarator):
        element = declarators.declared(
            scope, base, specifiers, replace(declarator, ops=declarator.ops[:-1])
        )
        classes.add_field(scope, ty.array_of(element, 0), specifiers, item)
        return []
    t = ty.without_generic(declarators.declared(scope, base, specifiers, declarator))
    if isinstance(t, ty.FunctionType):
        functions.declare_with_type(scope, t, specifiers, item)
        return []
    written = nodes.TypeId(node.loc, specifiers, declarator)
    if field:
        dependence.note(scope, classes.add_field(scope, t, specifiers, item), written)
        return []
    if name is None or item.bits is not None:
        raise SourceError(declarator.loc, "a variable has a name, and no bit width")
    unplaced = scope.body is not None and item.init is None and t.space is None
    if unplaced and declarators.copies_local(scope, specifiers, declarator):
        t = _shared_like_its_model(scope, t, name)
    variable = _create(scope, t, node, item)
    dependence.note(scope, variable, written, item.init)
    if variable.storage == "auto":
        return _local(scope, variable, item.init)
    if "extern" in specifiers.words and scope.home.kind == "block" and item.init is None:
        _extern_in_block(scope, variable)
        return []
    _static(scope, variable, item.init, specifiers.words)
    return _once(scope, variable)


def _once(scope: Scope, variable: Variable) -> list[tree.Stmt]:
    """The statement that initialises a static local, if its initialiser must run."""
    local = variable.start is not None and scope.home.kind == "block"
    runs = variable.state.value if local and variable.state else None
    return [tree.Once(variable.loc, variable, runs)] if runs else []


def _shared_like_its_model(scope: Scope, t: Type, name: nodes.Name) -> Type:
    """As in Clang, which takes such a variable only in the outermost block of a kernel."""
    outermost = scope.parent is not None and scope.parent.kind == "prototype"
    if not (outermost and scope.body and scope.body.function.kernel):
        raise SourceError(
            name.loc,
            f"'{name.parts[-1].text}' takes its type from a __local object, so it may be shared",
            "write __local or __private before the type",
        )
    return ty.qualified(t, space="local")


def _is_open_ended(declarator: nodes.Declarator) -> bool:
    """`int data[]` or `int data[0]`: a member that takes no room, and names what follows it."""
    op = declarator.ops[-1] if declarator.ops else None
    if not isinstance(op, nodes.ArrayOp):
        return False
    return op.size is None or (isinstance(op.size, nodes.NumberLiteral) and op.size.text == "0")


def _create(scope: Scope, t: Type, node: nodes.SimpleDecl, item: nodes.InitDeclarator) -> Variable:
    specifiers, declarator = node.specifiers, item.declarator
    assert declarator.name is not None
    fitness.check(scope, "variable", specifiers, declarator)
    words = specifiers.words
    constexpr = "constexpr" in words
    if t.space in ("global", "private") and t.space not in words and not declarator.ops:
        t = ty.without_space(t)  # it came with a type that was named for other memory
    static = scope.home.kind != "block" or "static" in words or "extern" in words
    storage = "static" if (static and t.space != "local") or t.space == "constant" else "auto"
    t = ty.qualified(t, const=constexpr or (storage == "static" and t.bare is SAMPLER))
    name = declarator.name.parts[-1]
    loc = declarators.commented(name.loc, node.loc) if item is node.declarators[0] else name.loc
    variable = Variable(name.text, loc, scope.home.owner, t, storage, constexpr)
    variable.restrict = declarators.is_restrict(specifiers, declarator)
    if t.bare is ty.ULONG or t.bare is ty.LONG:
        variable.spelling = declarators.spelling(scope, specifiers, declarator)
    if specifiers.attributes or declarator.attributes:
        attributes.align_variable(scope, variable, specifiers.attributes + declarator.attributes)
    if not scope.unit.options.cxx:
        variable.c_linkage = scope.home.kind != "block" and "static" not in words
    variable.state = VariableState(scope)
    _check_space(scope, variable)
    return variable


def _check_space(scope: Scope, variable: Variable) -> None:
    t, name = variable.type, variable.name
    if t.space == "local" and scope.home.kind != "block":
        raise SourceError(variable.loc, f"the __local variable '{name}' belongs in a kernel")
    if variable.storage == "auto" and t.space == "global":
        raise SourceError(
            variable.loc,
            f"a function's variable cannot be __global, and '{name}' is",
            "declare a pointer to __global memory, and pass the buffer to the kernel",
        )
    # `constant T* p = ...` at program scope: C 1.2 takes the pointer itself to be constant.
    pointer = ty.innermost(t)
    to_constant = isinstance(pointer, ty.Pointer) and pointer.target.space == "constant"
    if variable.storage == "static" and to_constant and not (scope.unit.cxx or t.space):
        variable.type = ty.qualified(t, const=True)


def _extern_in_block(scope: Scope, variable: Variable) -> None:
    """It names a variable of the namespace, which may be declared only later: [basic.link]."""
    namespace = scope.namespace
    known = [e for e in namespace.names.get(variable.name, []) if isinstance(e, Variable)]
    if not known:
        variable.parent = namespace.owner
        assert variable.state is not None
        variable.state.scope = namespace
        known = [scope.unit.block_externs.setdefault((namespace, variable.name), variable)]
    _check_same_type(known[0], variable)
    lookup.declare(scope.home, known[0])


def _check_same_type(earlier: Variable, variable: Variable) -> None:
    if ty.innermost(earlier.type).bare is not ty.innermost(variable.type).bare:
        raise lookup.redefinition(variable.name, variable.loc, earlier)


def _static(
    scope: Scope, variable: Variable, init: nodes.Initializer | None, words: Container[str]
) -> None:
    home, extern = scope.home, "extern" in words
    if in_block := scope.unit.block_externs.pop((home, variable.name), None):
        lookup.declare(home, in_block)
    earlier = [e for e in home.names.get(variable.name, []) if isinstance(e, Variable)]
    again = earlier[0] if earlier and home.kind == "namespace" else None
    if again and (_is_undefined(again) or (init and _is_tentative(scope, again))):
        _check_same_type(again, variable)
        again.type = variable.type
        attributes.raise_alignment(again, variable.align)
        variable = again
    elif again and init is None and (extern or not scope.unit.cxx):
        _check_same_type(again, variable)
        return
    else:
        lookup.declare(home, variable)
        classes.note_member(scope, variable)
    assert variable.state is not None
    elsewhere = extern or (scope.cls and not variable.constexpr and "inline" not in words)
    if init is not None or not elsewhere:
        _provide(variable, scope, init)


def _is_tentative(scope: Scope, variable: Variable) -> bool:
    """In C, `int n;` may be followed by `int n = 3;`."""
    assert variable.state is not None
    return not scope.unit.cxx and variable.state.init is None and variable.start is not None


def _is_undefined(variable: Variable) -> bool:
    return variable.state is not None and variable.state.status == "declared"


def _provide(variable: Variable, scope: Scope, init: nodes.Initializer | None) -> None:
    """Give a static variable its definition, and check it unless that can wait."""
    state = variable.state
    assert state is not None
    state.scope, state.init, state.status = scope.frozen(), init, "defined"
    state.rank = len(scope.unit.statics)
    scope.unit.statics.append(variable)
    waits = scope.templated or variable.loc.site.file.on_use
    if not waits or scope.home.kind == "block":
        static_values.require_constant(variable)


def _define_elsewhere(scope: Scope, name: nodes.Name, item: nodes.InitDeclarator) -> Variable:
    inside = names.qualifier(scope, name)
    found = names.require(scope.child("template", inside.owner if inside else None), name)
    variable = found.entities[0]
    if not isinstance(variable, Variable) or variable.state is None or found.inside is None:
        raise SourceError(name.loc, f"'{name.parts[-1].text}' is not a static member")
    if _is_undefined(variable) or (item.init and variable.state.status == "defined"):
        _provide(variable, declarations.reopened(scope, found.inside), item.init)
        scope.unit.explicit_statics.append(variable)
    elif item.init:
        raise lookup.redefinition(variable.name, name.loc, variable)
    return variable


def instantiate_explicitly(scope: Scope, name: nodes.Name) -> None:
    with scope.unit.entering(unevaluated=True, privileged=True):
        named = expressions.check(scope, name)
    if isinstance(named, tree.VarRef):
        scope.unit.explicit_statics.append(named.variable)


def from_template(scope: Scope, syntax: nodes.Decl, args: tuple[TemplateArgument, ...]) -> Variable:
    assert isinstance(syntax, nodes.SimpleDecl)
    item = syntax.declarators[0]
    base = declarators.base_type(scope, syntax.specifiers)
    t = declarators.declared(scope, base, syntax.specifiers, item.declarator)
    variable = _create(scope, ty.without_generic(t), syntax, item)
    assert variable.state is not None
    words = syntax.specifiers.words
    elsewhere = "extern" in words or (scope.cls and "static" in words and "inline" not in words)
    variable.args, variable.state.init = args, item.init
    variable.state.status = "declared" if elsewhere and item.init is None else "defined"
    return variable


def initial_value(scope: Scope, variable: Variable, init: nodes.Initializer | None) -> tree.Expr:
    """Check a variable's initialiser, and settle the variable's type from it."""
    t, loc = variable.type, variable.loc
    static: Space = "constant" if variable.start is None else "global"
    space = t.space or (static if variable.storage == "static" else "private")
    if init is None:
        if isinstance(t, Undeduced):
            t = variable.type = guides.deduced(scope, t, [], equals=False, loc=loc)
        fixed = variable.constexpr or t.space == "constant"
        if (
            t.dependent
            or isinstance(t, Reference)
            or (fixed and not isinstance(ty.innermost(t), ClassType))
        ):
            raise SourceError(loc, f"'{variable.name}', a {quoted(t)}, needs an initialiser")
        classes.require_complete(t, loc)
        with scope.unit.entering(destination=space):
            return initialize.default(scope, t, loc)
    args = initialize.written_arguments(scope, init)
    if isinstance(t, Undeduced):
        t = guides.deduced(scope, t, args, init.equals, loc)
    elif t.dependent:
        t, args = _deduced(scope, t, init, args)
    variable.type = t
    if isinstance(t, ClassType) and t.decl.closure and not t.decl.name:
        # For the output's names. The library's variables do not name the user's lambdas.
        t.decl.name = variable.name if loc.file.system == t.decl.loc.file.system else ""
    if not isinstance(t, Reference) and not (isinstance(t, Array) and t.length is None):
        classes.require_complete(t, loc)
    with scope.unit.entering(destination=space):
        value = initialize.from_arguments(scope, init, args, t)
    if isinstance(t, Array) and t.length is None:
        variable.type = ty.qualified_like(value.type, t)
    return value


def _deduced(
    scope: Scope, t: Type, init: nodes.Initializer, args: list[tree.Expr]
) -> tuple[Type, list[tree.Expr]]:
    if not declarators.has_auto(t):
        raise SourceError(init.loc, f"{quoted(t)} cannot be deduced")
    if not init.equals and len(args) == 1 and isinstance(args[0], Braced):
        args = args[0].items
    if len(args) != 1:
        raise SourceError(init.loc, "'auto' takes its type from exactly one value")
    if t.bare is DECLTYPE_AUTO and not isinstance(args[0], Braced):
        written = init.value
        if not init.equals and isinstance(written, (nodes.Paren, nodes.BraceList)):
            written = written.items[0]
        return expressions.declared_type(scope, written, args[0]), args
    return deduce.auto_type(scope, t, args[0]), args


def _local(scope: Scope, variable: Variable, init: nodes.Initializer | None) -> list[tree.Stmt]:
    home = scope.home
    if home.parent and home.parent.kind == "prototype":
        for other in home.parent.names.get(variable.name, []):
            error = SourceError(variable.loc, f"'{variable.name}' is already a parameter's name")
            error.note(other.loc, f"the parameter '{variable.name}' is here")
            raise error.help("rename the variable, or assign to the parameter")
    lookup.declare(home, variable)
    deduced = variable.type.dependent
    try:
        value = initial_value(scope, variable, init)
    except SourceError:
        if variable.type.dependent or not classes.is_complete(variable.type, variable.loc):
            del home.names[variable.name]
        raise
    if variable.type.space == "local":
        return _shared(scope, variable, value, init)
    initialize.check_const_has_value(scope, variable, value, variable.loc)
    return bind(scope, variable, value, deduced)


def _shared(
    scope: Scope, variable: Variable, value: tree.Expr, init: nodes.Initializer | None
) -> list[tree.Stmt]:
    """A `__local` variable lives as long as its work-group, so has no arguments from here."""
    if init is not None and not isinstance(value, tree.Uninitialized):
        is_object = isinstance(ty.innermost(variable.type), ClassType)
        how = "set it, or build it with placement new," if is_object else "assign it,"
        raise SourceError(
            variable.loc,
            f"the __local variable '{variable.name}' cannot have an initialiser",
            f"let one work-item {how} and then use a barrier",
        )
    special.use_destructor(scope, variable.type, variable.loc)
    return [tree.Declare(variable.loc, variable, value)]


def bind(
    scope: Scope, variable: Variable, value: tree.Expr, deduced: bool = False
) -> list[tree.Stmt]:
    """The statement that gives a local variable its checked initialiser."""
    state = variable.state = variable.state or VariableState(scope)
    t = variable.type
    if variable.constexpr:
        variable.constant = constants.fold(
            scope, value, f"the value of '{variable.name}'", variable
        )
        state.status = "done"
        if _is_table(t):
            variable.storage = "static"
            return []
        if not isinstance(value, tree.Literal) and not isinstance(t, Reference):
            value = constants.fold(scope, value, "", variable)
    elif call_specialization.may_assume(scope, variable, value) and (
        folded := constants.try_fold(scope, value)
    ):
        scope.unit.assumed[variable] = str(variable.loc)
        variable.constant, variable.storage, state.status = folded, "static", "done"
        return []
    elif t.const and not t.volatile and not isinstance(t, (ClassType, Array, ty.Pointer)):
        state.value = value
    if isinstance(t, Reference):
        state.space = places.space_of(value)
    else:
        state.space = places.target_space(value) if deduced else None
        special.use_destructor(scope, t, variable.loc)
    places.extend_lifetimes(value)
    if scope.body is not None and not _is_inert(t, value):
        scope.body.live = Live(variable, scope.body.live)
    return [tree.Declare(variable.loc, variable, value)]


def _is_inert(t: Type, value: tree.Expr) -> bool:
    """Whether jumping past the declaration skips nothing."""
    cls = ty.class_of(ty.innermost(t))
    return isinstance(value, tree.Uninitialized) and (cls is None or cls.trivial_for_calls)


def _is_table(t: Type) -> bool:
    if not isinstance(t, (Array, ClassType)) or ty.holds_mutable(t):
        return False
    return layout.size_of(t) >= TABLE_BYTES and not layout.holds_pointer(t)


def hidden(
    scope: Scope, name: str, loc: Location, t: Type, value: tree.Expr
) -> tuple[Variable, list[tree.Stmt]]:
    """A local variable that the user did not write."""
    variable = Variable(name, loc, scope.owner, t, "auto", hidden=True)
    return variable, bind(scope, variable, value)


def bindings(scope: Scope, node: nodes.Bindings) -> list[tree.Stmt]:
    if node.init is None or scope.home.kind != "block":
        raise SourceError(node.loc, "a structured binding needs an initialiser, in a function")
    args = initialize.written_arguments(scope, node.init)
    args = args[0].items if len(args) == 1 and isinstance(args[0], Braced) else args
    if len(args) != 1:
        raise SourceError(node.loc, "a structured binding takes exactly one value")
    return decomposition.declare(scope, node, args[0])


def anonymous(scope: Scope, t: ClassType, node: nodes.SimpleDecl) -> list[tree.Stmt]:
    """An anonymous union or struct, whose members belong to the scope around it."""
    if scope.cls:
        classes.add_anonymous(scope, t, node)
        return []
    if t.decl.key != "union":
        scope.unit.warn("missing-declarations", node.loc, "this declares nothing")
        return []
    fitness.check(scope, "anonymous union", node.specifiers)
    if t.space not in (None, "private"):
        message = f"an anonymous union cannot be __{t.space}"
        raise SourceError(node.loc, message, "give the variable a name")
    code: list[tree.Stmt] = []
    if scope.home.kind != "block" or "static" in node.specifiers.words:
        variable = Variable("shared", node.loc, scope.home.owner, t, "static", hidden=True)
        variable.state = VariableState()
        _provide(variable, scope, None)
        code = _once(scope, variable)
    else:
        unset = initialize.default(scope, t, node.loc)
        variable, code = hidden(scope, "shared", node.loc, t, unset)
    for name, path in classes.anonymous_members(t.decl):
        lookup.declare(scope, part_of(name, path[-1].loc, variable, path))
    return code


def part_of(name: str, loc: Location, variable: Variable, path: list[Field]) -> Part:
    static = variable.storage == "static"

    def make(at: Location) -> tree.Expr:
        if static and variable.state and variable.state.scope:
            static_values.prepare(variable.state.scope, variable, at)
        found = places.variable(at, variable)
        for field in path:
            found = places.member(at, found, field)
        return found

    return Part(name, loc, None if static else variable.parent, path[-1].type, make)
