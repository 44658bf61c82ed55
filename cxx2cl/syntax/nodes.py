"""The syntax tree.

It records what was written, with no meaning attached: sema reads the same nodes again for each
instantiation of a template, so nothing may change them after parsing.

Where the parser cannot know whether a name is a type, it builds a `Name` expression and sema
decides. That holds for a template argument, the operand of `sizeof` or `alignof`, and the callee
of a `Call` (`X<T>::n(a)` is a call or a cast). The reverse holds too: in the first two places sema
reads a `TypeId` that is only a name as a value if lookup finds one.

Keywords are stored in one spelling: `global` for `__global`, `restrict` for `__restrict__`.
OpenCL's own type names (`uint`, `float4`, `half`, `size_t`, `image2d_t`) are ordinary names.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record


@record
class Node:
    loc: Location  # an operator's own token for operations, else the first token


@record
class Expr(Node):
    pass


@record
class Stmt(Node):
    pass


@record
class Decl(Stmt):
    """Any declaration. In a block it stands as a statement."""


# Names and types


@record
class NamePart(Node):
    """`text` is an identifier, `~X`, `operator+`, `operator()`, `operator new`, `operator""_km`,
    `operator` for a conversion to `type`, or empty when `type` is a leading `decltype(e)`."""

    text: str
    args: list[TemplateArg] | None = None
    type: TypeId | None = None


@record
class Name(Expr):
    parts: list[NamePart]
    rooted: bool = False  # starts with `::`


@record
class Attribute(Node):
    """`__attribute__((name(args)))`, `[[scope::name(args)]]` or `alignas(args)`.

    `name` has no surrounding underscores and keeps its scope. Arguments are parsed only for
    the attributes that mean something to the compiler; the rest have none.
    """

    name: str
    args: list[TemplateArg]
    standard: bool = False  # written as `[[...]]` or `alignas`
    of_type: bool = False  # it stands where it describes a type, and not what is declared


@record
class Specifiers(Node):
    words: list[str]  # every keyword, in order: `static`, `const`, `unsigned`, `auto`, `kernel`
    type: Name | ClassSpec | EnumSpec | Decltype | None
    attributes: list[Attribute]


@record
class Decltype(Node):
    operand: Expr | None  # None for decltype(auto)
    typeof: bool = False  # GNU's __typeof__, which gives no reference


@record
class BaseSpec(Node):
    name: Name
    access: str | None
    virtual: bool
    pack: bool


@record
class ClassSpec(Node):
    key: str  # class, struct or union
    name: Name | None
    bases: list[BaseSpec]
    members: list[Decl] | None  # None without braces
    attributes: list[Attribute]  # also those right after the closing brace
    final: bool = False
    pack: int | None = None  # the limit of `#pragma pack`


@record
class Enumerator(Node):
    name: str
    value: Expr | None


@record
class EnumSpec(Node):
    name: Name | None
    scoped: bool
    underlying: TypeId | None
    enumerators: list[Enumerator] | None  # None without braces
    attributes: list[Attribute]


@record
class PointerOp(Node):
    qualifiers: list[str]
    member_of: Name | None = None


@record
class ReferenceOp(Node):
    rvalue: bool
    qualifiers: list[str] = fresh(factory=list)


@record
class ArrayOp(Node):
    size: Expr | None


@record
class FunctionOp(Node):
    params: list[Param]  # `(void)` gives none
    variadic: bool = False  # C's `...`, alone or after a comma
    qualifiers: list[str] = fresh(factory=list)  # const, a space, `&`, `&&`, mutable, constexpr
    noexcept: Expr | None = None  # plain `noexcept` and `throw()` give a true BoolLiteral
    trailing: TypeId | None = None


DeclaratorOp: TypeAlias = PointerOp | ReferenceOp | ArrayOp | FunctionOp


@record
class Declarator(Node):
    """`ops` apply to the specifiers' type in order: `*a[2][3]` has pointer, array 3, array 2.

    `loc` is the name's last part, if there is a name.
    """

    name: Name | None
    ops: list[DeclaratorOp]
    pack: bool = False
    attributes: list[Attribute] = fresh(factory=list)


@record
class TypeId(Node):
    specifiers: Specifiers
    declarator: Declarator


@record
class Param(Node):
    specifiers: Specifiers
    declarator: Declarator
    default: Expr | None = None


@record
class PackExpansion(Expr):
    """`pattern...` in any list of expressions or template arguments."""

    pattern: TemplateArg


TemplateArg: TypeAlias = TypeId | Expr


# Expressions


@record
class NumberLiteral(Expr):
    text: str


@record
class CharLiteral(Expr):
    text: str  # as the token has it


@record
class StringLiteral(Expr):
    pieces: list[str]  # adjacent tokens, as they have it


@record
class BoolLiteral(Expr):
    value: bool


@record
class NullLiteral(Expr):
    pass


@record
class This(Expr):
    pass


@record
class Paren(Expr):
    """`(a)` or `(a, b, c)`: the comma operator, or the lanes of a vector literal after a cast."""

    items: list[Expr]


@record
class BraceList(Expr):
    items: list[Expr]


@record
class Designated(Expr):
    """`.a[2].b = value` in a brace list. The path holds member names and indices."""

    path: list[str | Expr]
    value: Expr


@record
class Unary(Expr):
    op: str  # + - ! ~ * & ++ --
    operand: Expr


@record
class Postfix(Expr):
    op: str  # ++ --
    operand: Expr


@record
class Binary(Expr):
    op: str  # also the assignments, `,`, `.*` and `->*`
    left: Expr
    right: Expr


@record
class Conditional(Expr):
    condition: Expr
    then: Expr | None  # None in GNU's `a ?: b`
    otherwise: Expr


@record
class Call(Expr):
    callee: Expr
    args: list[Expr]


@record
class Index(Expr):
    base: Expr
    index: Expr


@record
class Member(Expr):
    base: Expr
    arrow: bool
    name: Name


@record
class Cast(Expr):
    """`kind` is "c" for `(T)e`, else the keyword. A compound literal's operand is a BraceList."""

    kind: str
    type: TypeId
    operand: Expr


@record
class Construct(Expr):
    """`T(args)` or `T{args}`."""

    type: TypeId
    init: Paren | BraceList


@record
class SizeQuery(Expr):
    op: str  # sizeof, alignof or vec_step
    operand: TemplateArg


@record
class SizeofPack(Expr):
    name: str


@record
class Noexcept(Expr):
    operand: Expr


@record
class Intrinsic(Expr):
    """A form that takes types: `__is_class(T)`, `__builtin_offsetof(T, a.b)` and the like."""

    name: str
    args: list[TemplateArg]


@record
class Fold(Expr):
    """`(left op ... op right)`; a unary fold lacks one side."""

    op: str
    left: Expr | None
    right: Expr | None


@record
class Capture(Node):
    name: str  # a variable, `this` or `*this`
    by_reference: bool = False
    init: Expr | None = None
    pack: bool = False


@record
class Lambda(Expr):
    default: str | None  # `=` or `&`
    captures: list[Capture]
    template_params: list[TemplateParam]
    signature: FunctionOp  # an empty one when none is written
    body: Block
    attributes: list[Attribute] = fresh(factory=list)


@record
class New(Expr):
    placement: list[Expr]
    type: TypeId
    init: Paren | BraceList | None
    rooted: bool = False  # `::new`


@record
class StatementExpr(Expr):
    """GNU's `({ ...; value; })`."""

    body: Block


@record
class Refused(Expr):
    """Parsed so that it can be refused by name: typeid or delete."""

    what: str


@record
class Throw(Expr):
    operand: Expr | None


# Statements


@record
class Block(Stmt):
    body: list[Stmt]
    end: Location | None = None  # its closing brace


@record
class Try(Stmt):
    """Its handlers are dropped, since no kernel may reach it."""

    body: Block


@record
class ExprStmt(Stmt):
    expr: Expr | None  # None for a lone `;`


@record
class If(Stmt):
    init: Stmt | None
    condition: Expr | SimpleDecl
    then: Stmt
    otherwise: Stmt | None
    constexpr: bool = False


@record
class Switch(Stmt):
    init: Stmt | None
    condition: Expr | SimpleDecl
    body: Stmt


@record
class While(Stmt):
    condition: Expr | SimpleDecl
    body: Stmt


@record
class DoWhile(Stmt):
    body: Stmt
    condition: Expr


@record
class For(Stmt):
    init: Stmt | None
    condition: Expr | SimpleDecl | None
    step: Expr | None
    body: Stmt


@record
class RangeFor(Stmt):
    init: Stmt | None
    variable: SimpleDecl | Bindings  # without an initialiser
    range: Expr
    body: Stmt


@record
class Case(Stmt):
    value: Expr | None  # None for `default`
    body: Stmt
    last: Expr | None = None  # GNU's `case 1 ... 5`


@record
class Label(Stmt):
    name: str
    body: Stmt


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
class Attributed(Stmt):
    """A statement after attributes, or after loop pragmas such as `unroll 4`."""

    attributes: list[Attribute]
    pragmas: list[LoopPragma]
    body: Stmt


@record
class LoopPragma(Node):
    text: str  # the whole pragma, or `unroll` alone when there is a count
    count: Expr | None = None  # may name a template parameter


@record
class AsmOperand(Node):
    constraint: str  # with its quotes, after any `[name]`
    value: Expr


@record
class Asm(Stmt):
    volatile: bool
    template: StringLiteral
    outputs: list[AsmOperand]
    inputs: list[AsmOperand]
    clobbers: list[str]  # with their quotes


# Declarations


@record
class Initializer(Node):
    """`= value` when `equals`; otherwise `value` is a Paren of arguments or a BraceList."""

    value: Expr
    equals: bool


@record
class InitDeclarator(Node):
    declarator: Declarator
    init: Initializer | None = None
    bits: Expr | None = None


@record
class SimpleDecl(Decl):
    """Variables, fields, typedefs, function declarations, or a class or enum alone."""

    specifiers: Specifiers
    declarators: list[InitDeclarator]


@record
class Bindings(Decl):
    """`auto& [a, b] = value`."""

    specifiers: Specifiers
    reference: ReferenceOp | None
    names: list[NamePart]
    init: Initializer | None


@record
class MemberInit(Node):
    name: Name
    value: Paren | BraceList
    pack: bool = False


@record
class Body(Node):
    inits: list[MemberInit]
    block: Block


@record
class FunctionDef(Decl):
    """Constructors, destructors and conversions have specifiers with no type.

    `body` is "default", "delete", or a function that parses the held tokens on its first call.
    That raises SourceError for a syntax error.
    """

    specifiers: Specifiers
    declarator: Declarator
    body: Callable[[], Body] | str


@record
class DeductionGuide(Decl):
    name: Name
    signature: FunctionOp  # its trailing type is the result
    explicit: bool = False


@record
class TemplateParam(Node):
    """A type parameter, unless it has `value` (non-type) or `params` (template template)."""

    name: str | None
    pack: bool
    default: TemplateArg | None
    value: Param | None = None
    params: list[TemplateParam] | None = None


@record
class TemplateDecl(Decl):
    """`params` is empty for `template <>`. Each further `template <...>` nests another."""

    params: list[TemplateParam]
    decl: Decl


@record
class Instantiation(Decl):
    """`template decl;` and `extern template decl;`."""

    decl: SimpleDecl
    extern: bool = False


@record
class Namespace(Decl):
    """`namespace a::b {}` gives two nested nodes."""

    name: str | None
    inline: bool
    body: list[Decl]


@record
class NamespaceAlias(Decl):
    name: str
    target: Name


@record
class UsingNamespace(Decl):
    target: Name


@record
class Using(Decl):
    """`using a::b, c::d...;`, each name perhaps in a PackExpansion."""

    names: list[Name | PackExpansion]


@record
class AliasDecl(Decl):
    name: str
    type: TypeId


@record
class StaticAssert(Decl):
    condition: Expr
    message: StringLiteral | None


@record
class Unread(Decl):
    """A header's declaration that has a syntax error. It declares no more than these names."""

    names: list[str]
    error: SourceError


@record
class Linkage(Decl):
    """`extern "C" { ... }` or `extern "C" decl`."""

    language: str  # with its quotes
    body: list[Decl]


@record
class Access(Decl):
    level: str


@record
class Pragma(Decl):
    """Any pragma but a loop's, at the nearest place where a declaration or statement may stand."""

    text: str


@record
class TranslationUnit:
    decls: list[Decl]
    # Parses `text` as a name at the end of the unit, for --instantiate.
    parse_name: Callable[[str], Name]
