"""Making, copying, assigning and passing objects, and the arguments of calls."""

from fuzz.generator import spans
from fuzz.generator.model import (
    READS,
    ULONG,
    WRITES,
    Array,
    Value,
    exactly,
    is_class,
    is_int,
    logs,
)
from fuzz.generator.scope import require, rule


def _argument(s, parameter):
    type, mode = parameter.type, parameter.mode
    if mode == "&" or (mode == "const&" and s.chance(0.6)):
        return s.lvalue(exactly(type), mode == "&").text
    if is_class(type) and mode == "&&":
        return type.name + initialiser(s, type)
    if is_class(type) and s.chance(0.3):
        return _source(s, type)
    return s.of_type(type)


def arguments(s, parameters, ordered=False):
    """The log and one argument for each parameter. Within braces they are `ordered`."""
    writers = [i for i, p in enumerate(parameters) if p.mode != "&" and logs(p.type)]
    scopes = [s] * len(parameters) if ordered else s.unordered(len(parameters), *writers[:1])
    pairs = zip(scopes, parameters, strict=True)
    return "L" + "".join(spans.mark(p.name, f", {_argument(at, p)}") for at, p in pairs)


def braces(s, type):
    """A braced list. Its items are evaluated in order, so each may write."""
    if isinstance(type, Array):
        given = s.pick(range(1, min(type.length, 4) + 1)) if is_int(type.element) else type.length
        return f"{{{', '.join(_item(s, type.element) for _ in range(given))}}}"
    require(type.level <= s.level)
    if type.constructor:
        return f"{{{arguments(s, type.constructor.parameters, ordered=True)}}}"
    items = [spans.mark(type.link(b), f", {braces(s, b)}") for b in type.bases]
    items += [spans.mark(f.text, f", {_item(s, f.type)}") for f in type.fields]
    return f"{{{''.join(items)}}}"


def _item(s, type):
    s = s.but(depth=min(s.depth, s.pick([0, 0, 1])))
    if isinstance(type, Array) or (is_class(type) and s.chance(0.6)):
        return braces(s, type)
    return s.of_type(type)


def initialiser(s, cls):
    """What follows a name to construct a `cls`."""
    require(cls.level <= s.level)
    if cls.constructor and s.chance(0.6):
        return f"({arguments(s, cls.constructor.parameters)})"
    return braces(s, cls)


def _source(s, cls):
    """An object to copy or move from. A moved-from object keeps a defined value."""
    require(s.level >= (WRITES if cls.logs else READS))
    place = s.lvalue(exactly(cls))
    return f"static_cast<{cls.name}&&>({place})" if place.writable and s.chance(0.3) else place.text


@rule("object", 4, leaf=True)
def constructed(s, cls):
    return cls.name + initialiser(s, cls)


@rule("object", 3, READS, leaf=True)
def copied(s, cls):
    """The copy is explicit, since a compiler may or may not elide that of a returned variable."""
    return f"static_cast<{cls.name}>({_source(s, cls)})"


@rule("object", 1, READS)
def sliced(s, cls):
    require(not cls.logs or s.level == WRITES)
    derived = s.pick(c for c in s.program.classes if cls in c.ancestors()[1:])
    return f"static_cast<{cls.name}>({s.object(derived)})"


@rule("object", 2)
def conditional(s, cls):
    other = _source(s, cls) if s.chance(0.3) else s.object(cls)
    return "({} ? {} : {})".format(s.condition(), *s.program.rng.sample([s.object(cls), other], 2))


@rule("object", 1, WRITES)
def after_comma(s, cls):
    return f"((void){s.value()}, {s.object(cls)})"


@rule("object", 1, WRITES)
def through_template(s, cls):
    return s.pick(["same({})", "boxed({}).get()"]).format(s.object(cls))


@rule("value", 3, READS)
def of_temporary(s):
    cls = s.pick(s.program.classes)
    fields = [member for member in cls.members() if is_int(member.type)]
    if fields and s.chance(0.5):
        member = s.pick(fields)
        return Value.any(f"{s.object(cls)}.{member}", member.type).to(member.type)
    return Value.any(f"{s.object(cls)}.sum()", ULONG)


@rule("value", 1, READS)
def of_object(s):
    return Value.any(f"{s.lvalue(is_class)}.sum()", ULONG)


@rule("value", 0.5)
def layout(s):
    return Value(f"{s.pick(['sizeof', 'alignof'])}({s.pick(s.program.classes).name})", ULONG, 9999)


@rule("statement", 5, leaf=True)
def assign(s):
    target = s.at_most(READS).lvalue(lambda type: is_class(type) and type.assignable, True)
    source = _source(s, target.type) if s.chance(0.4) else s.object(target.type)
    return f"{target} = {source};"


@rule("statement", 5, leaf=True)
def assign_base(s):
    """It must spare what the derived class keeps in the base's tail padding."""
    cls = s.pick(cls for cls in s.program.classes if cls.bases and cls.fields)
    base = s.pick(base for base in cls.bases if base.assignable and not base.tracer)
    name, start = s.name("v"), initialiser(s.but(depth=0), cls)
    assignment = f"static_cast<{base.name}&>({name}) = {s.object(base)};"
    return f"{{\n{cls.name} {name}{start};\n{assignment}\nL.add({name}.sum());\n}}"


@rule("statement", 4, leaf=True)
def downcast(s):
    whole = s.lvalue(lambda type: is_class(type) and len(type.ancestors()) > 2)
    base = f"static_cast<const {s.pick(whole.type.ancestors()[2:]).name}&>({whole})"
    return f"L.add(static_cast<const {whole.type.name}&>({base}).sum());"


@rule("statement", 1, leaf=True)
def discard(s):
    return f"(void){s.object(s.pick(s.program.classes))};"
