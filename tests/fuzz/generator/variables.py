"""Declarations of variables and references. Each adds what it declares to the scope."""

from fuzz.generator.model import (
    BOOL,
    Array,
    Lvalue,
    declarator,
    is_address,
    is_class,
    is_int,
    is_standard,
)
from fuzz.generator.objects import braces, initialiser
from fuzz.generator.places import path
from fuzz.generator.scope import require, rule

# Names that the output also wants for its own variables, or that OpenCL C has taken.
_AWKWARD = ["tmp", "tmp2", "result", "base", "self", "step", "dot", "index", "value", "length"]


def declare(s, name, type, writable=True, fixed=False, text="{}"):
    name = name or _fresh(s)
    s.variables.append(Lvalue(text.format(name), type, writable, fixed=fixed, name=name))
    return name


def _fresh(s):
    unused = [name for name in _AWKWARD if name not in s.program.awkward]
    if not unused or s.chance(0.8):
        return s.name("v")
    s.program.awkward.append(s.pick(unused))
    return s.program.awkward[-1]


@rule("statement", 12, leaf=True)
def declaration(s):
    return s.but(depth=s.depth + 1).expand("declaration")


@rule("declaration", 4, leaf=True)
def integer(s, name=None):
    type, const, value = BOOL if s.chance(0.1) else s.some_int(), s.chance(0.25), s.value()
    return f"{'const ' * const}{type.name} {declare(s, name, type, not const, const)} = {value};"


@rule("declaration", 3, leaf=True)
def pointer(s, name=None):
    type, const = s.some_address(), s.chance(0.2)
    start = s.of_type(type)
    spelt = s.pick([type.name, type.name, "auto", "auto*"]) + " const" * const
    if "auto" in spelt:  # as in Clang, it would keep a written space
        start = f"({type.name}){start}"
    return f"{spelt} {declare(s, name, type, not const, const)} = {start};"


@rule("declaration", 6, leaf=True)
def instance(s, name=None):
    cls, const = s.pick(s.program.classes), s.chance(0.15)
    const &= not s.constexpr  # g++ then refuses to fold a constructor that writes to an array
    start = initialiser(s, cls) if s.chance(0.6) else f" = {s.object(cls)}"
    return f"{'const ' * const}{cls.name} {declare(s, name, cls, not const)}{start};"


@rule("declaration", 2)
def array(s, name=None):
    item = s.pick([s.some_int(), s.some_int(), s.some_address(), s.pick(s.program.classes)])
    type = Array(item, s.pick([2, 4]) if is_int(item) else 2)
    type = Array(type, 2) if s.chance(0.15) and type.length == 2 else type
    start = braces(s, type)
    return f"{declarator(type, declare(s, name, type))} = {start};"


def _nameable(type):
    return is_int(type) or is_class(type) or is_address(type) or is_standard(type)


@rule("declaration", 3)
def reference(s, name=None):
    place = s.lvalue(_nameable)
    writable = place.writable and s.chance(0.8)
    spelt = s.pick([place.type.name, "auto"]) + " const" * (not writable)
    if s.chance(0.3):
        return f"{spelt}* {declare(s, name, place.type, writable, text='(*{})')} = &{place};"
    return f"{spelt}& {declare(s, name, place.type, writable)} = {place};"


@rule("declaration", 1)
def base_reference(s, name=None):
    place = s.lvalue(lambda type: is_class(type) and type.bases)
    base = s.pick(place.type.ancestors()[1:])
    const = "const " * (not place.writable)
    return f"{const}{base.name}& {declare(s, name, base, place.writable)} = {place};"


@rule("declaration", 2)
def extended_temporary(s, name=None):
    """A reference keeps a temporary alive, also when it binds only to a member."""
    type = s.pick([s.some_int(), *s.program.classes])
    start = s.of_type(type)
    members = [f for f in getattr(type, "fields", []) if _nameable(f.type) and not f.width]
    if members and s.chance(0.4):
        member = s.pick(members)
        start, type = f"{type.name}{initialiser(s, type)}.{member}", member.type
    if s.chance(0.5):
        return f"{type.name} const& {declare(s, name, type, False)} = {start};"
    require(not is_class(type) or "?" not in start)  # a conditional may yield a const object
    return f"{type.name}&& {declare(s, name, type)} = {start};"


@rule("statement", 1, leaf=True)
def bindings(s):
    whole = path(s, lambda type: is_class(type) and type.fields and not type.bases)
    require(not (whole.type.keeps_log or whole.type.anonymous))
    mode = s.pick(["auto", "auto&"])
    names = [s.name("b") for _ in whole.type.fields]
    for name, member in zip(names, whole.type.fields, strict=True):
        s.variables.append(member._replace(text=name, writable=mode == "auto" or whole.writable))
    return f"{mode} [{', '.join(names)}] = {whole};"
