"""What a program declares. With `tree` and `types`, this is what sema hands on."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record
from cxx2cl.typed.types import VOID, ClassType, EnumType, FunctionType, Scalar, Type

if TYPE_CHECKING:
    from cxx2cl.sema.state import ClassState, FunctionState, Scope, VariableState
    from cxx2cl.source.diagnostics import SourceError
    from cxx2cl.typed import tree


class Entity:
    """Something that a name can mean."""

    __slots__ = ()
    name: str  # empty for an unnamed one
    loc: Location
    parent: Entity | None  # the namespace, class, enum or function around it; None at the top


@record
class Namespace(Entity):
    name: str
    loc: Location
    parent: Entity | None
    scope: Scope


@record
class Value:
    """A non-type template argument. Equal values are one object."""

    type: Type
    value: int | Entity | None  # None is a null pointer


# A pack is a tuple of arguments; a template template argument is an Entity.
TemplateArgument: TypeAlias = "Type | Value | Entity | tuple[TemplateArgument, ...]"


RECURSION_DEPTH = "cxx2cl::recursion_depth"  # the one attribute that no driver sees


@record
class Attribute:
    """An attribute that goes on to the driver, such as `reqd_work_group_size` or `noinline`."""

    name: str
    args: list[tree.Expr | Type]  # expressions are constant, perhaps with a Symbol


@record
class Start:
    """How a static variable that is not simply a constant gets its first value."""

    name: str  # what the host calls the variable
    rank: int  # initialisers run in this order
    value: tree.Expr | None = None  # folded; None if an initialiser runs, on a zeroed object
    late: bool = False  # C++ stores `value` in its turn, and not before every initialiser
    initialiser: Function | None = None  # a local has none: its own function holds its Once
    writable: bool = False  # by the host
    first: Variable | None = None  # the same local, in an earlier copy of its function


@record
class Variable(Entity):
    """`storage` is "auto", "param", or "static" at program scope and for static members and locals.

    A static variable that has a `start` lives in `__global`, and any other in `__constant`. A
    variable of a kernel whose type has the space `local` or `constant` is shared by the work-group;
    a `constant` one is static, and a `local` one has no initialiser in its Declare.
    """

    name: str
    loc: Location
    parent: Entity | None
    type: Type
    storage: str
    constexpr: bool = False
    restrict: bool = False
    align: int | None = None
    spelling: str | None = None  # size_t, ptrdiff_t, intptr_t or uintptr_t, if declared as that
    # The folded initialiser of a constant (see consteval). Every static one that is used
    # has it, or a `start`, by the end of sema.
    constant: tree.Expr | None = None
    start: Start | None = None
    hidden: bool = False  # made for a range-for or a structured binding; the user cannot name it
    nrvo: bool = False  # it is the function's result, and is built in the caller's storage
    args: tuple[TemplateArgument, ...] | None = None  # of a variable template
    kept_align: tree.Expr | None = None  # if it uses a kept macro; `align` is then the default
    c_linkage: bool = False  # at program scope in C, and not static
    state: VariableState | None = None  # sema's own


@record
class Field(Entity):
    """A non-static data member. An anonymous union or struct is a field with no name."""

    name: str
    loc: Location
    parent: Class
    type: Type
    mutable: bool = False
    restrict: bool = False
    align: int | None = None
    packed: bool = False
    overlaps: bool = False  # it is empty, and placed as an empty base is ([[cxx2cl::overlap]])
    bits: int | None = None  # a bit-field's width
    offset: int = 0  # in bytes; for a bit-field, of the byte that holds its first bit
    bit_offset: int = 0  # within that byte
    constant: Variable | None = None  # of a closure: the local constant that this captures


@record
class Base:
    decl: Class
    access: str
    dependent: bool = False  # named through a template parameter
    virtual: bool = False
    offset: int = 0


@record
class Class(Entity):
    """A class, struct, union or closure. It takes the name of its typedef if it has none."""

    name: str
    loc: Location
    parent: Entity | None
    key: str  # class, struct or union
    state: ClassState  # sema's own
    type: ClassType = None  # type: ignore[assignment]  # set at once; it points back here
    args: tuple[TemplateArgument, ...] | None = None
    complete: bool = False
    closure: bool = False
    ordinal: int = 0  # of a closure: which lambda of its function it is, from 1
    bases: list[Base] = fresh(factory=list)
    fields: list[Field] = fresh(factory=list)
    comment: str | None = None
    holds_mutable: bool = False  # a mutable member, at any depth
    # False when a copy or move constructor or the destructor does something, or none can be
    # called. Such an object never changes its address: it is passed and returned in place.
    trivial_for_calls: bool = True
    # None when trivial. It has a body if an object of the class is destroyed anywhere.
    destructor: Function | None = None
    # As a kernel parameter, each field is a C parameter of its own ([[cxx2cl::unpack]]).
    unpack: bool = False

    # It has a virtual method. It then has either a vptr, which is not among `fields`, or a primary
    # base, whose vptr it shares. `polymorphism.py` answers questions about the rest.
    polymorphic: bool = False
    vptr: Field | None = None
    primary: Base | None = None
    virtuals: list[Function] = fresh(factory=list)  # those that it declares
    overriders: dict[Function, Function] = fresh(factory=dict)  # its own, for those of its bases
    unimplemented: list[Function] = fresh(factory=list)  # the pure ones that make it abstract
    numbers: dict[int, int] = fresh(factory=dict)  # what a whole object's vptrs hold, by offset
    # Where it, a base or a member inherits virtually. Its layout is then not the host's.
    virtual_base: Location | None = None
    # What sema asks of the layout...
    pod: bool = True  # a POD in C++03's sense, whose tail padding is never reused
    owns_tail: bool = False  # no POD, but its tail padding is kept too ([[cxx2cl::own_tail]])
    packed: bool = False
    pack: int | None = None  # #pragma pack
    min_align: int | None = None
    # ...and what typed.layout answers, by the Itanium C++ ABI.
    size: int = 0
    data_size: int = 0  # without reusable tail padding
    align: int = 1
    empty: bool = False

    @property
    def is_dynamic(self) -> bool:
        """Whether the host gives it a vptr."""
        shares = self.virtual_base and any(b.virtual or b.decl.is_dynamic for b in self.bases)
        return self.polymorphic or bool(shares)


@record
class Enum(Entity):
    name: str
    loc: Location
    parent: Entity | None
    scoped: bool
    underlying: Scalar
    fixed: bool  # the underlying type is written or implied by `class`
    scope: Scope
    type: EnumType = None  # type: ignore[assignment]  # set at once; it points back here
    enumerators: list[Enumerator] = fresh(factory=list)


@record
class Enumerator(Entity):
    name: str
    loc: Location
    parent: Enum
    type: Type
    value: int


@record
class MemberInit:
    """One step of a constructor. `target` is None when it delegates.

    A path of several fields reaches a member of an anonymous union or struct. A reference
    field's `value` is the glvalue that it binds.
    """

    target: list[Field] | Base | None
    value: tree.Expr
    numbers: bool = False  # it only sets the object's vptrs, and has no target either


@record
class Function(Entity):
    """`name` is as in C++: `f`, `operator+`, `X` for a constructor, `~X`, `operator int`.

    A constructor runs `inits`, which are complete and in order, and then `body`. A destructor's
    `body` is only what the user wrote: its fields and then its bases are destroyed after it, last
    first (a union destroys none). A function that is used and has no body is the driver's own.
    """

    name: str
    loc: Location
    parent: Entity | None
    type: FunctionType  # `result` is final once there is a body
    kind: str  # function, constructor, destructor, conversion or dynamic_cast
    state: FunctionState  # sema's own
    this: Variable | None = None  # a pointer; set for every non-static member
    params: list[Variable] = fresh(factory=list)
    inits: list[MemberInit] = fresh(factory=list)
    body: tree.Block | None = None
    args: tuple[TemplateArgument, ...] | None = None
    constexpr: bool = False
    inline: bool = False
    virtual: bool = False
    pure: bool = False
    final: bool = False
    kernel: bool = False
    ends_program: bool = False  # as `abort` does. Its body is one failure, made at each call
    c_linkage: bool = False  # and it is not static
    kernel_name: str | None = None  # set for the kernels that the output holds
    requested: Location | None = None  # where such a kernel is defined or instantiated
    attributes: list[Attribute] = fresh(factory=list)
    comment: str | None = None
    faults: tuple[SourceError, ...] = ()  # in a header's body, which nothing may then reach


@record
class Alias(Entity):
    """A typedef or an alias."""

    name: str
    loc: Location
    parent: Entity | None
    type: Type = VOID
    spelling: str | None = None  # see Variable


@record
class Program:
    kernels: list[Function]  # in source order
    # The user's other functions that have a body and belong to no template, in source order.
    functions: list[Function]
    classes: list[Class]  # every complete class
    pragmas: list[str]  # program-scope `OPENCL ...` pragmas, in order
    # A size that holds only with 64-bit pointers was folded into the program.
    pointer_size_observed: bool = False
    # If anything dispatches: the polymorphic classes of which the host may give it an object.
    foreign_classes: list[Class] = fresh(factory=list)
    host_overriders: set[Function] = fresh(factory=set)  # of these, which a device cannot run
    measured_spaces: set[Space] = fresh(factory=set)  # those written in the classes measured
    variables: list[Variable] = fresh(factory=list)  # those that have a `start`
    # Of these, the ones whose initialisers may change what a kernel sees of another.
    meddlers: list[Variable] = fresh(factory=list)
    # For each built-in that an indirect call may reach, a function that calls it.
    builtin_callers: dict[Function, Function] = fresh(factory=dict)


def base_paths(cls: Class, base: Class) -> list[list[Base]]:
    """Every way from `cls` up to `base`."""
    if cls is base:
        return [[]]
    return [[step, *rest] for step in cls.bases for rest in base_paths(step.decl, base)]


def field_path(field: Field) -> list[Field]:
    """The anonymous unions and structs around `field`, outermost first, and then `field`."""
    inner, outer = field.parent, field.parent.parent
    around = outer.fields if isinstance(outer, Class) and not inner.name else []
    holder = next((f for f in around if not f.name and f.type.bare is inner.type), None)
    return [*field_path(holder), field] if holder else [field]
