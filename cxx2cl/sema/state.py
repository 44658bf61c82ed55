"""Sema's own bookkeeping: scopes, templates and what is still to be checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from cxx2cl.opencl.spaces import Space
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record, replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Class, Entity, Field, Function, TemplateArgument, Value, Variable
from cxx2cl.typed.types import FunctionType, Type

if TYPE_CHECKING:
    from cxx2cl.sema.unit import Unit
    from cxx2cl.typed.patterns import Placeholder

# A program point is the count of namespace members declared before it: see `Unit.order`.
END_OF_UNIT: Final = 1 << 60

# Names in a class's scope that no identifier can clash with.
CONSTRUCTOR: Final = "(constructor)"
CONVERSION: Final = "(conversion)"

# What a call knows of each parameter at compile time: its value, or the space it points into.
CallFacts = tuple[Value | Space | None, ...]
# Equal for equal integer constants: see `constants.key_of`.
ConstantKey = tuple[tuple[type | str | int, ...], ...]
# A method's const, volatile, space and ref-qualifier.
MethodQualifiers = tuple[bool, bool, Space | None, str | None]
# Equal for two declarations of one function: the scope, the name, the parameters, whether `...`
# follows them, the qualifiers, and a conversion function's result.
FunctionKey = tuple["Scope", str, tuple[Type, ...], bool, MethodQualifiers, Type | None]


@record
class Scope:
    """A set of names, and the context in which code inside it is checked.

    `kind` is namespace, class, enum, template, element (one step of a pack expansion),
    prototype or block.
    """

    unit: Unit
    kind: str
    parent: Scope | None
    owner: Entity | None  # the parent of what is declared here
    # The program point from which names are looked up. Templates are checked late, but see only
    # the namespace members declared before their definition: [temp.res].
    lookup_point: int = END_OF_UNIT
    this: Variable | None = None
    body: Body | None = None
    templated: bool = False  # inside an instantiation
    pattern: bool = False  # template parameters stand for themselves
    names: dict[str, list[Entity]] = fresh(factory=dict)
    usings: tuple[Scope, ...] = ()
    inlines: tuple[Scope, ...] = ()
    declares: tuple[str, ...] = ()  # the functions that a block declares, other than by `using`
    unfused: bool | None = None  # what a block's last FP_CONTRACT pragma says

    def child(self, kind: str, owner: Entity | None = None) -> Scope:
        return Scope(
            self.unit,
            kind,
            self,
            owner or self.owner,
            self.lookup_point,
            self.this,
            self.body,
            self.templated,
            self.pattern,
        )

    def frozen(self) -> Scope:
        """A view of this scope that later declarations do not change."""
        view = self.child("template")
        view.lookup_point = min(self.lookup_point, len(self.unit.order))
        return view

    def snapshot(self) -> Scope:
        """Like `frozen`, for block scopes too: for a generic lambda or a local class."""
        if self.kind in ("namespace", "class") or self.parent is None:
            return self.frozen()
        copy = replace(self, parent=self.parent.snapshot(), names=dict(self.names))
        copy.lookup_point = min(self.lookup_point, len(self.unit.order))
        return copy

    @property
    def forbids_contraction(self) -> bool:
        scope = self
        while scope.unfused is None and scope.parent:
            scope = scope.parent
        return bool(scope.unfused)

    @property
    def home(self) -> Scope:
        """The scope that receives a declaration made here."""
        scope = self
        while scope.kind in ("template", "element") and scope.parent:
            scope = scope.parent
        return scope

    @property
    def namespace(self) -> Scope:
        scope = self
        while scope.kind != "namespace" and scope.parent:
            scope = scope.parent
        return scope

    @property
    def cls(self) -> Class | None:
        """The class whose members are being declared."""
        home = self.home
        return home.owner if home.kind == "class" and isinstance(home.owner, Class) else None


@record
class Live:
    """The initialised local variables in scope, newest first."""

    variable: Variable | str  # or the name of a construct that no jump may enter
    older: Live | None


@record
class SwitchState:
    type: Type
    live: Live | None
    seen: dict[ConstantKey | None, Location] = fresh(factory=dict)  # None is `default`


@record
class Body:
    """What the statements of one function share."""

    function: Function
    live: Live | None = None
    loops: int = 0
    switches: list[SwitchState] = fresh(factory=list)
    labels: dict[str, tuple[Location, Live | None]] = fresh(factory=dict)
    gotos: list[tuple[nodes.Goto, Live | None]] = fresh(factory=list)
    # Each return with the local that it names, and the locals in scope there.
    returns: list[tuple[tree.Return, Variable | None, Live | None]] = fresh(factory=list)
    declared_result: Type | None = None  # with `auto`, while that is being deduced
    leaves_bounds: bool = False  # it has a constant index outside an array


@record
class Signature:
    """One declaration of a function, evaluated."""

    type: FunctionType
    params: list[Variable]
    defaults: list[tuple[nodes.Expr, Scope] | None]
    scope: Scope  # holds the parameters and `this`
    noexcept: nodes.Expr | None


@record
class CallSpecialization:
    """What makes a function a copy of another: see `call_specialization`."""

    original: Function
    known: CallFacts


@record
class FunctionState:
    signature: Signature | None = None  # of the definition, once there is one
    definition: Callable[[], nodes.Body] | None = None
    defaults: list[tuple[nodes.Expr, Scope] | None] = fresh(factory=list)
    template: Template | None = None
    explicit: bool = False
    deleted: bool = False
    special: str | None = None  # default, copy, move, copy=, move= or destructor
    defaulted: bool = False
    user_provided: bool = True
    trivial: bool | None = False  # None until a defaulted function is examined
    specialized: bool = False  # explicitly, so no template gives its body
    call_specialization: CallSpecialization | None = None
    first_struct: Class | None = None  # the first parameter's class, if it has no constructors
    failed: bool = False  # its body has an error
    builtin: bool = False
    declared_outside: bool = False  # in C: a declaration is `extern`, or lacks `inline`
    weak: bool = False
    noreturn: bool = False
    claims: list[str] = fresh(factory=list)  # see `functions.overriding_words`
    promises: frozenset[str] = frozenset()  # `noreturn` and `nodiscard`, for warnings
    mangled_name: nodes.Attribute | None = None  # of its last declaration that has one
    passed_extras: bool = False  # a call took it for the driver's, and kept the arguments for `...`
    # Between deduction guides that tie: written, copying, from a constructor, from a template.
    guide_rank: int = 0
    status: str = "declared"  # declared, queued, checking or done

    @property
    def templated(self) -> bool:
        return self.signature is not None and self.signature.scope.templated


@record
class VariableState:
    scope: Scope | None = None
    init: nodes.Initializer | None = None  # of a static variable, until it is checked
    value: tree.Expr | None = None  # the checked initialiser, until it is folded or if it must run
    status: str = "declared"  # declared, defined, checking, waiting, done or failed
    rank: int = 0  # how many static variables were defined before this one
    space: Space | None = None  # where a reference or `auto` pointer is known to point
    fault: SourceError | None = None  # why a header's variable failed


@record
class ClassState:
    scope: Scope = None  # type: ignore[assignment]  # set at once; it points back here
    template: Template | None = None  # the primary
    bound: tuple[TemplateArgument, ...] | None = None  # the chosen specialisation's own arguments
    defaulted: int = 0  # how many of its last arguments are defaults, which names leave out
    named_bare: bool = False  # as a template argument, it was last written with no `<>`
    subobjects: int = 1  # itself, and its direct and indirect bases
    pending: Callable[[Location], None] | None = None  # instantiates the definition
    defining: bool = False
    level: str = "public"  # the access of the members being declared
    position: int | None = None  # of the member being declared
    # By name, the members that wait for a lookup, each with its position and access.
    late: dict[str, list[tuple[int, str, nodes.Decl]]] = fresh(factory=dict)
    order: dict[Entity, int] = fresh(factory=dict)  # when each member was declared
    access: dict[Entity, str] = fresh(factory=dict)  # members that are not public
    open: bool = True  # every member and base is public
    friends: list[Entity] = fresh(factory=list)  # classes, and their templates
    friend_functions: dict[str, list[Friend]] = fresh(factory=dict)
    hidden_friends: dict[str, list[Entity]] = fresh(factory=dict)
    inherited: list[Class] = fresh(factory=list)  # bases whose constructors it inherits
    initializers: dict[Field, nodes.Initializer] = fresh(factory=dict)
    lookup_point: int = END_OF_UNIT  # at the closing brace, for the initialisers
    plain: bool = False  # a C struct: copying and creating it need no overload resolution
    aggregate: bool = False
    final: bool = False
    declared_attributes: tuple[nodes.Attribute, ...] = ()  # before its definition
    implicit_declared: bool = False
    destructor: Function | None = None  # also a trivial one; the private one, if there are several
    captured_this: Field | None = None  # of a closure: a pointer, or a copy of the object
    capture_default: str | None = None  # of a closure: `=` or `&`
    fault: SourceError | None = None  # why a header's class stays incomplete: see `faults`
    members_known: bool = False  # only fields are at fault, so `::` can look into it
    fits_anything: bool = False  # it stands in for a parameter's type that is not known

    def spoil(self, error: SourceError, members_known: bool = False) -> None:
        self.members_known = members_known and (self.members_known or self.fault is None)
        self.fault = self.fault or error


@record
class Friend:
    """A friend declaration of a function, or of a function template."""

    syntax: nodes.Decl
    scope: Scope
    template: Template | None = None  # as it is declared there
    answers: dict[Entity, bool] = fresh(factory=dict)  # whether it means each of these


@record
class Clause:
    """One declaration of a template. Each has its own names for the parameters."""

    params: list[nodes.TemplateParam]
    syntax: nodes.Decl
    scope: Scope


@record
class Template(Entity):
    """`kind` is class, function, variable, alias, guide or builtin."""

    name: str
    loc: Location
    parent: Entity | None
    kind: str
    declared: Clause
    placeholders: list[Placeholder]
    defined: Clause | None = None
    redeclared: tuple[Clause, ...] = ()  # the later declarations that are no definition
    specialized: bool = False  # a member template that one instance of its class declares anew
    defaults: dict[int, Clause] = fresh(factory=dict)  # the clause that gives each default
    instances: dict[tuple[TemplateArgument, ...], Entity | Type] = fresh(factory=dict)
    partials: list[Template] = fresh(factory=list)
    pattern: tuple[TemplateArgument, ...] = ()  # of a partial specialisation
    signature: Signature | None = None  # of a function template, with placeholders
    shape: object = None  # equal for two declarations of one function template
    guides: list[Template] = fresh(factory=list)
    members: dict[str, list[OutOfLine]] = fresh(factory=dict)
    adopted: set[OutOfLine] = fresh(factory=set)  # the partials from outside its class
    fault: SourceError | None = None  # of a specialisation in a header


@record
class OutOfLine:
    """The definition of a class template's member, outside the class."""

    kind: str  # class, enum, function or variable
    clauses: list[list[nodes.TemplateParam]]
    syntax: nodes.Decl
    name: nodes.Name
    scope: Scope
    partial: bool  # a partial specialisation of a member template; its own clause is the last


@record
class Binding(Entity):
    """A template parameter, with its argument."""

    name: str
    loc: Location
    parent: Entity | None
    argument: TemplateArgument


@record
class Pack(Entity):
    """A pack of template parameters, function parameters or captures."""

    name: str
    loc: Location
    parent: Entity | None
    items: list[Entity]


@record
class Indirect(Entity):
    """A member of an anonymous union or struct, seen from the class around it."""

    name: str
    loc: Location
    parent: Class
    path: list[Field]


@record
class Part(Entity):
    """A name for a part of a hidden local: a structured binding, or an anonymous union's member."""

    name: str
    loc: Location
    parent: Entity | None
    type: Type
    make: Callable[[Location], tree.Expr]


@record
class Captured(Entity):
    name: str
    loc: Location
    parent: Class
    field: Field
    type: Type  # as decltype gives it
    original: Entity | None


@record
class BuiltinName(Entity):
    """All the overloads of one OpenCL built-in function."""

    name: str
    loc: Location
    parent: Entity | None


@record
class BuiltinConstant(Entity):
    name: str
    loc: Location
    parent: Entity | None


@record
class FenceFlags(Entity):
    """`CLK_*_MEM_FENCE` flags as a template argument. Only the driver knows their values."""

    name: str
    loc: Location
    parent: Entity | None
    flags: list[str]


@record
class Invalid(Entity):
    """A name whose declaration was in error. Its uses report nothing more, or else `error`."""

    name: str
    loc: Location
    parent: Entity | None
    error: SourceError | None = None  # in a header, where it has not been reported


# Two kinds of expression have no type until they meet a target. Neither leaves sema.


@record
class Overloads(tree.Expr):
    name: str
    entities: list[Entity]
    explicit: list[TemplateArgument] | None = None
    object: tree.Expr | None = None
    naming: Class | None = None  # the class in which the name was looked up
    address: bool = False  # under `&`
    qualified: bool = False  # as in `Base::f`, which does not dispatch
    through: tree.Expr | None = None  # the pointer to a method that the one entity stands for


@record
class Braced(tree.Expr):
    items: list[tree.Expr]
    designators: list[list[str | int] | None] | None = None
