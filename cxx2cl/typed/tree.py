"""The typed tree: function bodies with every name bound and every conversion written out.

Rules:
- No expression has a reference type. A reference variable, field or result is a glvalue of its
  target type; whatever initialises or is passed to a reference is the glvalue that it binds.
- Everything else that consumes a value gets a prvalue of the right unqualified type: reading an
  object is an explicit Load.
- A prvalue of class or array type is a recipe that initialises the object it is given: a variable,
  field, element, parameter, result, or the temporary of a Materialize. It is never an operand of
  Member or BaseOf, and it is discarded only through Materialize if it has a destructor.
- Temporaries die at the end of their full-expression, last first. The full-expressions are those
  that a statement or a MemberInit holds directly.
- Lambdas, templates, default arguments, range-for, structured bindings and implicit members are
  gone: a lambda is an Aggregate of its closure class, and a capture is a Member of `*this`.
- Evaluation order is C++17's, and otherwise left to right.
- A node may be shared between places only if it is a Literal.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record
from cxx2cl.typed.entities import Base, Entity, Enumerator, Field, Function, Variable
from cxx2cl.typed.types import Type, is_floating

PRVALUE: Final = "prvalue"
LVALUE: Final = "lvalue"
XVALUE: Final = "xvalue"


@record
class Expr:
    loc: Location
    type: Type
    category: str


# Leaves


@record
class Literal(Expr):
    """An arithmetic or enum value. A bool is 0 or 1; a float is already rounded to its type."""

    value: int | float
    text: str | None = None  # a spelling that OpenCL C reads as this value and type: 0xFFu, INT_MAX
    enumerator: Enumerator | None = None


@record
class Symbol(Expr):
    """A constant that only the driver knows (CLK_FILTER_NEAREST), or a kept macro."""

    name: str
    default: int | None = None  # a kept macro's


@record
class Zero(Expr):
    """The zero of any type: a null pointer, a zero vector, an all-zero class or array."""


@record
class Uninitialized(Expr):
    """Default initialisation that does nothing."""


@record
class String(Expr):
    """An lvalue array of char in `__constant`."""

    value: bytes  # without the final NUL


@record
class VarRef(Expr):
    """`this` is a variable too, so the expression `this` is a Load of it."""

    variable: Variable


@record
class EntityRef(Expr):
    """A function (lvalue), a pointer to a function, or a pointer to a member."""

    entity: Entity


def number_in(folded: Expr | None) -> int | float | None:
    """The value of a folded constant, if that is a number."""
    if isinstance(folded, Zero):
        return 0
    return folded.value if isinstance(folded, Literal) else None


# Glvalues


@record
class Member(Expr):
    object: Expr  # a glvalue
    field: Field


@record
class BaseOf(Expr):
    object: Expr  # a glvalue
    base: Base  # a direct base


@record
class DerivedOf(Expr):
    """The object of `type` whose direct base `base` is `object`."""

    object: Expr
    base: Base


@record
class Deref(Expr):
    pointer: Expr


@record
class Index(Expr):
    """`pointer[index]`; an array is first decayed."""

    pointer: Expr
    index: Expr
    index_first: bool = False  # written as `index[pointer]`, and evaluated in that order


@record
class Swizzle(Expr):
    """Lanes of a vector, in the vector's category. Its address is never taken."""

    vector: Expr
    lanes: list[int]
    text: str  # valid in OpenCL C 1.2: xy, s01, hi


@record
class Lane(Expr):
    """`vector[index]` with an index that is not constant."""

    vector: Expr
    index: Expr


@record
class Materialize(Expr):
    """A temporary. An extended one lives as long as the variable that its statement declares."""

    value: Expr
    extended: bool = False

    def rounds(self) -> bool:
        """Whether storing it keeps a driver from fusing its product with a later sum."""
        return is_floating(self.type) and isinstance(self.value, (Binary, Unary))


@record
class Reinterpret(Expr):
    """The same glvalue with other qualifiers, another category, or as another type."""

    object: Expr
    called: bool = False  # the source has a call, such as std::move, which extends no lifetime


# Values


@record
class Load(Expr):
    """Reads an object. For a class or array this is a trivial copy."""

    object: Expr


@record
class AddressOf(Expr):
    object: Expr


@record
class Decay(Expr):
    array: Expr  # a glvalue


@record
class Convert(Expr):
    """Between arithmetic and enum types, from a scalar of the element type to a vector, between
    pointers (no adjustment), between pointers and integers, to bool, from an integer to a sampler,
    or to void (the operand may then be a glvalue, which is not read)."""

    operand: Expr
    explicit: bool = False


@record
class PointerCast(Expr):
    """From derived to base along `path`, or back when `down`. Null stays null."""

    pointer: Expr
    path: list[Base]  # from the derived class to the base, either way
    down: bool = False


@record
class BitCast(Expr):
    """The same bytes as another type of the same size."""

    operand: Expr


@record
class Unary(Expr):
    """`+ - ~` on a promoted operand; `!` on a bool, or on a vector, which gives -1 or 0."""

    op: str
    operand: Expr


@record
class Binary(Expr):
    """Arithmetic, bitwise, shift, comparison, `&&` and `||`.

    Operands are converted as the operator needs, so they have one type, except in shifts and in
    pointer arithmetic (the pointer may be on either side of `+`). Compared pointers may differ in
    qualifiers and spaces. Scalar comparisons give bool; vector ones give -1 or 0 in each lane,
    and vector `&&` and `||` evaluate both sides. A shift count is taken modulo the width.
    """

    op: str
    left: Expr
    right: Expr


@record
class Assign(Expr):
    """An lvalue. The value is evaluated before the target. For a class this is a trivial copy."""

    target: Expr
    value: Expr


@record
class CompoundAssign(Expr):
    """`target = type(computed(target) op value)`: an lvalue; the value is evaluated first."""

    op: str  # without the `=`
    target: Expr
    value: Expr
    computed: Type


@record
class Step(Expr):
    """`++` or `--`. The prefix form is an lvalue."""

    op: str
    target: Expr
    postfix: bool


@record
class Conditional(Expr):
    """In any category. With a vector condition it selects by lane and evaluates both sides."""

    condition: Expr
    then: Expr
    otherwise: Expr


@record
class Comma(Expr):
    left: Expr  # discarded
    right: Expr


@record
class Call(Expr):
    """`object` is the glvalue that `this` points to. A destructor call is one of these too."""

    function: Function
    object: Expr | None
    args: list[Expr]
    # "forward" or "backward" where C++ fixes the order of `object` and the arguments. Otherwise
    # only `object` has to come before the arguments.
    order: str | None = None
    may_throw: bool = False  # through a pointer that is not `noexcept`, whatever the function is
    # A pointer to a function or a method, known only at run time. It is evaluated between `object`
    # and the arguments, and `function` only stands for its type.
    through: Expr | None = None
    # It goes to the final overrider of `function`. A `dynamic_cast` is such a call too, of a
    # function of that kind, with no object and one argument.
    virtual: bool = False


@record
class BuiltinCall(Expr):
    """An OpenCL built-in, with arguments of exactly its parameters' types.

    Pointer arguments keep their own spaces. `to_global`, `to_local` and `to_private` are here too.
    """

    name: str
    args: list[Expr]
    failure: bytes | None = None  # of `__cxx2cl_fail("cause")`, which stops the work-item


@record
class Unavailable(Expr):
    """Stands where a device lacks something. It is an error only if a kernel reaches it."""

    message: str
    way_out: str


@record
class VectorLiteral(Expr):
    parts: list[Expr]  # scalars and vectors of the element type, which fill every lane


@record
class StatementExpr(Expr):
    """Runs `body`, then gives `value`, which sees the body's variables."""

    body: list[Stmt]
    value: Expr | None


# Initialisers of classes and arrays


@record
class Construct(Expr):
    function: Function
    args: list[Expr]
    zeroed: bool = False  # the object is zeroed first
    order: str | None = None  # as in Call


@record
class Aggregate(Expr):
    """A class, part by part in order. Every base and named or anonymous field is listed; a union
    lists one field, and its other bytes are zero. To set vptrs, parts may come again, or alone.

    `this`, if set, points to the object while the parts run: default member initialisers use it.
    """

    parts: list[tuple[Base | Field, Expr]]
    this: Variable | None = None


@record
class ArrayInit(Expr):
    """An array: `items` in order, then `filler` anew for each element that is left.

    `index`, if set, is a ulong that holds the element's position while `filler` runs.
    """

    items: list[Expr]
    filler: Expr | None = None
    index: Variable | None = None


@record
class New(Expr):
    """Initialises the object at `place`, a pointer of this node's type, and gives `place`."""

    place: Expr
    value: Expr


# Statements


@record
class Stmt:
    loc: Location


@record
class Block(Stmt):
    """A scope. Each branch and loop body is one, and so is a statement with its initialiser."""

    body: list[Stmt]


@record
class Declare(Stmt):
    """A variable that is not static. A `__local` one gets its `value` once for the work-group."""

    variable: Variable
    value: Expr


@record
class Once(Stmt):
    """Initialises a static variable the first time that it runs, unless its Start has a value."""

    variable: Variable
    value: Expr


@record
class Evaluate(Stmt):
    value: Expr  # discarded; a glvalue is not read


@record
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block | None


@record
class Loop(Stmt):
    """A `for`, `while` or `do`; `kind` is that keyword. `init` is scoped to the loop.

    `declared` is a condition's variable: it is made before each test and lives through the step.
    """

    kind: str
    init: list[Stmt]
    declared: Declare | None
    condition: Expr | None
    step: Expr | None
    body: Block
    pragmas: list[tuple[str, Expr | None]] = fresh(factory=list)  # ("unroll", count)


@record
class Switch(Stmt):
    value: Expr
    body: Block


@record
class Case(Stmt):
    """A label on its own, before the statement that follows. It may be in a nested block."""

    value: Expr | None  # a Literal or symbolic constant; None for `default`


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
    """With `elided`, that variable (see Variable.nrvo) is the result, and `value` is not run.

    In a void function `value` may be a void expression.
    """

    value: Expr | None
    elided: Variable | None = None


@record
class Pragma(Stmt):
    text: str


@record
class Asm(Stmt):
    volatile: bool
    template: bytes
    outputs: list[tuple[str, Expr]]  # constraints as written, with lvalues
    inputs: list[tuple[str, Expr]]
    clobbers: list[str]
