"""The IR: C with types on every expression.

Rules:
- Nodes mean what they mean in C, with C's evaluation order: lowering has already moved into
  statements whatever C++ orders and C does not. Reading an lvalue is implicit.
- Every conversion is a Cast, including an array's decay, but except between pointers that differ
  only in space or in added qualifiers. Operands have the types that their operator needs.
  A scalar comparison, `!`, `&&` and `||` have type bool, and conditions are bool or vectors.
- Braces stand only as the initialiser of a Declare or of a program-scope variable.
- No node is shared, except a Literal. Variables are told apart by identity, never by name.
- Before the spaces stage, an unwritten space is None, and so is the space in the type of an
  AddressOf or a decay. After it, every pointer has a space and none crosses to another.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir.types import Field, Name, Struct, Type, is_empty
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record

# Names that say nothing yet. `simplify/temporary_names.py` finds better ones.
NAMELESS: Final = "tmp"
FORWARDED: Final = "arg"  # an element of a pack that the library passes on

STACK_TOP: Final = "top"  # the temporary that counts a recursive function's waiting calls

GLOBALS: Final = "cxx2cl_globals"  # the buffer of program-scope variables
INIT_GLOBALS: Final = "cxx2cl_init_globals"
UNINITIALISED: Final = f"{GLOBALS} was not initialised by this program's {INIT_GLOBALS}"


@record
class Variable:
    name: str  # a wish: the namer keeps it unless it clashes
    type: Type
    loc: Location
    space: Space = "private"  # where the variable itself lives
    const: bool = False
    volatile: bool = False
    restrict: bool = False
    align: int | None = None
    spelling: str | None = None  # size_t and the like, printed in place of ulong or long
    temporary: bool = False  # not the user's: it gives way in a clash
    init: Expr | None = None  # at program scope only: literals, symbols, addresses and braces
    comment: str | None = None
    kept_align: Expr | None = None  # printed in place of `align`; it uses a kept macro
    external: bool = False  # at program scope: other files may link to it
    reference: bool = False  # a pointer that was a reference or `this`: never null or changed

    @property
    def plumbing(self) -> bool:
        """Whether it, or its type, is only C++'s way to pass things on."""
        hollow = type(self.type) is Struct and (self.type.plumbing or is_empty(self.type))
        return self.temporary or self.reference or hollow


@record
class Expr:
    loc: Location
    type: Type


@record
class Literal(Expr):
    """Of a scalar or enum type."""

    value: int | float
    text: str | None = None  # a spelling of this value that has this type in C
    constant: Name | None = None  # one of the enum type's constants


@record
class Symbol(Expr):
    """A macro of the driver's, or a kept one."""

    name: str
    written: Location | None = None  # its token, which `loc` is not once a constant is inlined


@record
class Null(Expr):
    """A null pointer. It takes the space of wherever it goes."""


@record
class String(Expr):
    """An array of char in `__constant`."""

    value: bytes


@record
class Var(Expr):
    variable: Variable


@record
class Member(Expr):
    object: Expr  # `p->a` is a Member of a Deref
    field: Field


@record
class Deref(Expr):
    pointer: Expr


@record
class Index(Expr):
    base: Expr  # a pointer, or an array that is not decayed
    index: Expr


@record
class Swizzle(Expr):
    vector: Expr
    text: str


@record
class AddressOf(Expr):
    object: Expr


@record
class Cast(Expr):
    """The emitter leaves out a cast that is not `explicit` wherever C converts the same way."""

    operand: Expr
    explicit: bool = False
    downward: bool = False  # it starts from a base on the way to its derived class, so is no pun


@record
class Unary(Expr):
    op: str  # + - ~ !
    operand: Expr


@record
class Step(Expr):
    op: str  # ++ --
    target: Expr
    postfix: bool


@record
class Binary(Expr):
    op: str  # `,` too
    left: Expr
    right: Expr


@record
class Assign(Expr):
    """In a compound assignment `value` has the type of the computation, as in Binary."""

    op: str  # = += <<= and so on
    target: Expr
    value: Expr


@record
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@record
class Call(Expr):
    function: Function
    args: list[Expr]


@record
class Builtin(Expr):
    """The spaces stage removes `to_global`, `to_local` and `to_private`."""

    name: str
    args: list[Expr]


@record
class VectorLiteral(Expr):
    parts: list[Expr]  # one scalar fills every lane


@record
class Braces(Expr):
    """Items in the order of the fields or elements; those left out are zero. Never empty.

    A union has one item, for `field`.
    """

    items: list[Expr]
    field: Field | None = None


@record
class Stmt:
    loc: Location


@record
class Block(Stmt):
    body: list[Stmt]


@record
class Declare(Stmt):
    """Once `legalize/` has run, only a kernel's outermost block declares `__local` variables."""

    variable: Variable
    init: Expr | None = None


@record
class Lifetime(Stmt):
    """How to begin and end a `__local` object. `legalize/local_objects.py` removes it."""

    variable: Variable
    construct: Block
    destroy: Block


@record
class Evaluate(Stmt):
    value: Expr


@record
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block | None = None


@record
class Loop(Stmt):
    """`kind` is for, while or do. Only a `for` has `init` and `step`, or lacks a condition.

    `init` holds Declares and Evaluates; the emitter moves them before the loop, in a block, if one
    C clause cannot hold them.
    """

    kind: str
    init: list[Stmt]
    condition: Expr | None
    step: Expr | None
    body: Block
    pragmas: list[tuple[str, Expr | None]] = fresh(factory=list)


@record
class Switch(Stmt):
    value: Expr
    body: Block


@record
class Case(Stmt):
    value: Expr | None  # None for `default`


@record
class Label(Stmt):
    name: str


@record
class Goto(Stmt):
    name: str


@record
class Break(Stmt):
    pass


@record
class Continue(Stmt):
    pass


@record
class Return(Stmt):
    value: Expr | None


@record
class Fail(Stmt):
    """The work-item reports `cause` and stops. `legalize/failures.py` removes it."""

    cause: bytes
    together: bool = False  # in a kernel, where the whole group fails if one work-item does


JUMPS: Final = (Goto, Break, Continue, Return)


@record
class Pragma(Stmt):
    text: str


@record
class Asm(Stmt):
    volatile: bool
    template: bytes
    outputs: list[tuple[str, Expr]]
    inputs: list[tuple[str, Expr]]
    clobbers: list[str]


@record
class Attribute:
    name: str
    args: list[Expr | Type]


@record
class Stack:
    """What a recursive function keeps in private memory."""

    depth: int  # how many calls may wait
    frame_size: int
    size: int
    has_residents: bool  # variables that have no home but their frame


@record
class Function:
    """A function with no body is the driver's own, and keeps its name. No call is to a kernel."""

    name: Name
    loc: Location
    result: Type
    params: list[Variable]  # `this` first
    body: Block | None
    kernel: bool = False  # then `name.base` is its exact name
    external: bool = False  # likewise: other files link to it. It is one of `Module.exported`
    method: bool = False  # the first parameter is `this`
    variadic: bool = False
    attributes: list[Attribute] = fresh(factory=list)
    comment: str | None = None
    requested: Location | None = None  # where a kernel is defined or instantiated
    # The user's `named` function, `operator`, `lambda` or `named lambda`; a member that the
    # compiler wrote, `implicit`; or any function of a system header, `library`.
    kind: str = "named"
    returns_reference: bool = False
    dispatcher: bool = False  # it stands for an indirect call, and calls all that may arrive
    recursion_depth: int | None = None  # as its attribute asks
    stack: Stack | None = None  # set by `legalize/recursion`
    # Set by the spaces stage: the letters between the underscores of `_gl_`, and the original.
    letters: str = ""
    origin: Function | None = None

    @property
    def plumbing(self) -> bool:
        """Whether the user gave it no name, so that the output need not show it."""
        return self.kind in ("library", "implicit", "lambda")


@record
class Static:
    """A variable in `__global` memory, until `legalize/global_variables.py` finds its place.

    It is among the module's constants, and zero if it has no `init`. A local one that has a `guard`
    is initialised by `if (!guard) { ...; guard = 1; }`.
    """

    variable: Variable
    name: str  # what the host calls it; empty if the source does not name it
    source: int | None = None  # where it is in `Program.variables`
    const: bool = False  # only its initialiser writes it
    writable: bool = False  # the host may write it
    rank: int = 0  # initialisers run in this order
    late: bool = False  # so is its `init` stored, and not before all of them
    initialiser: Function | None = None
    guard: Variable | None = None
    varies: bool = False  # the copies of its function have initialisers of their own
    temporaries: list[Variable] = fresh(factory=list)  # that its initialiser binds references to
    # Set by the pass:
    offset: int | None = None  # in the buffer
    value: bytes | None = None  # if it has become a constant that holds no address
    kernels: list[str] = fresh(factory=list)  # those that reach it


@record
class Module:
    functions: list[Function]  # callees before their callers, unless it is `recursive`
    constants: list[Variable]  # at program scope, each after those that it mentions
    # What to emit though no kernel calls it: a method gets its g, l and p clones.
    exported: list[Function] = fresh(factory=list)
    structs: list[Struct] = fresh(factory=list)  # what to emit though nothing uses it
    pragmas: list[str] = fresh(factory=list)
    kept_macros: dict[str, int] = fresh(factory=dict)
    # Whether the program holds a size or an offset that assumes 64-bit pointers, and the written
    # spaces of the pointers in the classes that it measured. The output checks what rests on them.
    measures_pointers: bool = False
    measured_spaces: set[Space] = fresh(factory=set)
    statics: list[Static] = fresh(factory=list)
    globals_size: int = 0  # of the buffer that the host passes as GLOBALS, if it must
    recursive: bool = False  # until `legalize/recursion` has run
    has_tags: bool = False  # they are kept in the spare bits of 64-bit `__global` pointers
    copies_in_loops: bool = False  # of structs, which Mesa needs macros for
    chooses_private_pointers: bool = False  # likewise
    hides_unions: bool = False  # of pointers to two spaces, which Mesa must not see through
    hides_numbers: bool = False  # a stack's depth or a negative zero, likewise
