"""What the generator knows of types, variables and expressions."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

# What evaluating an expression may do. Operands whose order C++ leaves open either all stay at
# READS, or one WRITES while the others are FIXED. So no result depends on that order.
FIXED, READS, WRITES = range(3)


class Int(NamedTuple):
    name: str
    bits: int
    signed: bool

    @property
    def magnitude(self):
        return 1 << (self.bits - self.signed)

    @property
    def promoted(self):
        return INT if self.bits < 32 else self


BOOL = Int("bool", 1, False)
CHAR, UCHAR = Int("char", 8, True), Int("uchar", 8, False)
SHORT, USHORT = Int("short", 16, True), Int("ushort", 16, False)
INT, UINT = Int("int", 32, True), Int("uint", 32, False)
LONG, ULONG = Int("long", 64, True), Int("ulong", 64, False)
NARROW = [CHAR, UCHAR, SHORT, USHORT]
INTEGERS = [*NARROW, INT, UINT, LONG, ULONG]


def type_parameter(name):
    """It stands for any of NARROW. They all promote to int, so one body is safe for each."""
    return Int(name, 16, False)


def common(a, b):
    return max(a.promoted, b.promoted, key=lambda t: (t.bits, not t.signed))


class Value(NamedTuple):
    """An integer expression that can be an operand as it is, and a bound on its absolute value."""

    text: str
    type: Int
    bound: int

    @classmethod
    def any(cls, text, type):
        return cls(text, type, type.magnitude)

    def __str__(self):
        return self.text

    def to(self, type):
        return Value.any(f"(({type.name}){self})", type)


class Array(NamedTuple):
    element: object
    length: int  # a power of two, so that a mask makes any index valid


class Pointer(NamedTuple):
    """It points to at least four cells, which outlive every pointer."""

    cell: Int
    const: bool

    @property
    def name(self):
        return f"{'const ' * self.const}{self.cell.name}*"


class Reference(NamedTuple):
    """Of a member that refers to a cell."""

    cell: Int

    @property
    def name(self):
        return f"{self.cell.name}&"


class NodePointer:
    """It is never null, and each Node outlives it."""

    name = "Node*"


NODE = NodePointer()


class Lvalue(NamedTuple):
    """In `text`, `$4` stands for an index below 4 that is still to be chosen."""

    text: str
    type: object
    writable: bool = True
    width: int = 0  # of a bit-field
    level: int = FIXED  # of finding its address
    fixed: bool = False  # its value never changes
    rvalue: bool = False  # a pointer that can only be read and followed
    name: str = ""  # what a lambda captures to use it; empty if it cannot

    def __str__(self):
        return self.text


class Parameter(NamedTuple):
    name: str
    type: object
    mode: str = ""  # "", "const", "&", "const&" or "&&"

    def declaration(self):
        return f"{self.type.name} {self.mode} {self.name}".replace("  ", " ").replace(" &", "&")


@dataclass(frozen=True, eq=False)
class Function:
    """A function, a method or a closure. Each takes the log first."""

    name: str
    parameters: tuple
    result: object  # None for void
    by_reference: bool = False
    mutates: bool = False  # a method or closure that is not const
    generic: Int | None = None  # a type parameter, deduced from the first argument
    numbered: bool = False  # it takes an int as a template argument
    logs: bool = False  # copying the closure writes to the log

    def instance(self, old, new):
        return replace(
            self,
            parameters=tuple(p._replace(type=swap(p.type, old, new)) for p in self.parameters),
            result=swap(self.result, old, new),
        )


@dataclass(eq=False)
class Class:
    name: str
    bases: list = field(default_factory=list)
    fields: list = field(default_factory=list)  # Lvalues, whose text is the name
    accessors: list = field(default_factory=list)  # Lvalues, whose text is a call
    methods: list = field(default_factory=list)
    constructor: Function | None = None  # None for an aggregate
    level: int = FIXED  # of constructing it
    logs: bool = False  # copying or destroying it writes to the log
    tracer: bool = False  # it has the operators of lifetimes.tracer
    keeps_log: bool = False  # it has a pointer to the log, for its destructor
    anonymous: bool = False  # a field is in an anonymous union

    @property
    def own_name(self):
        return self.name.partition("<")[0]

    @property
    def assignable(self):
        types = [element(field.type) for c in self.ancestors() for field in c.fields]
        return all(t.assignable if is_class(t) else not isinstance(t, Reference) for t in types)

    def ancestors(self):
        return [self, *(ancestor for base in self.bases for ancestor in base.ancestors())]

    def link(self, base):
        """The key of the spans that go when the shrinker drops this base."""
        return f"{self.own_name}:{base.name}"

    def members(self):
        return [member for c in self.ancestors() for member in c.fields + c.accessors]


@dataclass(frozen=True)
class Standard:
    """A type from the standard library, under an alias."""

    name: str
    kind: str  # the name of its template
    elements: tuple  # their types; an array or a span has one
    length: int = 0  # of an array, a span or a bitset

    @property
    def logs(self):
        return any(map(logs, self.elements))

    @property
    def own_name(self):
        return self.name

    def members(self):
        """The ways to name each element that is always there: forms, and their types."""
        if self.kind in ("array", "span"):
            index = f"${self.length}"
            forms = [f"{{}}[{index}]"] * 3 + ["{}.front()", "{}.back()", f"{{}}.begin()[{index}]"]
            forms += ["std::get<1>({})", f"{{}}.at({index})"] * (self.kind == "array")
            return [(form, self.elements[0]) for form in forms]
        if self.kind not in ("pair", "tuple"):
            return []
        named = zip(["{}.first", "{}.second"] * (self.kind == "pair"), self.elements, strict=False)
        return [*named, *((f"std::get<{i}>({{}})", type) for i, type in enumerate(self.elements))]


def swap(type, old, new):
    if isinstance(type, Array):
        return Array(swap(type.element, old, new), type.length)
    return new if type == old else type


def element(type):
    return element(type.element) if isinstance(type, Array) else type


def logs(type):
    return getattr(element(type), "logs", False)


def is_int(type):
    return isinstance(type, Int)


def is_class(type):
    return isinstance(type, Class)


def is_standard(type):
    return isinstance(type, Standard)


def is_address(type):
    return isinstance(type, Pointer | NodePointer)


def declarator(type, name):
    if isinstance(type, Array):
        return declarator(type.element, f"{name}[{type.length}]")
    return f"{type.name} {name}"


def exactly(wanted):
    return lambda type: type == wanted


def parts(whole, cell, hops=2):
    """The lvalue itself, and all that can be reached from it."""
    type = whole.type
    level = max(whole.level, FIXED if whole.fixed else READS)
    yield Lvalue(whole.text, cell, level=level) if isinstance(type, Reference) else whole
    if isinstance(type, Array):
        yield from parts(whole._replace(text=f"{whole}[${type.length}]", type=type.element), cell)
    elif isinstance(type, Pointer):
        yield Lvalue(f"{whole}[$4]", cell, not type.const, level=level)
    elif type is NODE and hops:
        yield from parts(Lvalue(f"{whole}->cells", Pointer(cell, False), level=level), cell)
        yield from parts(Lvalue(f"{whole}->next", NODE, level=level), cell, hops - 1)
    elif is_standard(type):
        owner = Lvalue("", None, level=level) if type.kind == "span" else whole
        for form, member in type.members():
            yield from parts(owner._replace(text=form.format(whole), type=member), cell)
    elif isinstance(type, Class):
        for base in type.ancestors()[1:]:
            cast = f"static_cast<{'const ' * (not whole.writable)}{base.name}&>({whole})"
            yield whole._replace(text=cast, type=base)
        for member in type.members():
            part = whole._replace(text=f"{whole}.{member}", type=member.type, width=member.width)
            yield from parts(part, cell)
