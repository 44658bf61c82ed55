"""Class definitions: aggregates, empty classes, bit-fields, bases, constructors and templates."""

from dataclasses import replace

from fuzz.generator import constructors, functions, spans
from fuzz.generator.model import (
    BOOL,
    FIXED,
    NARROW,
    READS,
    ULONG,
    WRITES,
    Array,
    Class,
    Lvalue,
    Reference,
    declarator,
    element,
    is_address,
    is_class,
    is_int,
    logs,
    swap,
    type_parameter,
)
from fuzz.generator.statements import summary


def _bases(s):
    """No class is inherited twice, so no name and no conversion is ambiguous."""
    bases, taken = [], set()
    most = s.pick([0, 0, 1, 2, 2, 3])
    for base in s.program.rng.sample(s.program.classes, len(s.program.classes)):
        names = {ancestor.own_name for ancestor in base.ancestors()}
        if len(bases) < most and not names & taken and len(base.members()) < 8:
            bases.append(base)
            taken |= names
    return bases


def _fields(s, generic):
    # Within a class template, g++ and Clang may promote a bit-field by its type, not its width.
    fields, packed = [], not generic and s.chance(0.35)
    for _ in range(s.pick([0, 1, 2, 2, 3]) + packed * 2):
        if packed and s.chance(0.7):
            type = BOOL if s.chance(0.1) else s.some_int()
            width = min(type.bits, s.pick([s.pick(range(1, 9)), s.pick(range(1, type.bits + 1))]))
            fields.append(Lvalue(s.name("x"), type, width=width))
            continue
        small = [cls for cls in s.program.classes if len(cls.members()) < 5] or NARROW
        type = s.pick([s.some_int(), generic or s.pick(NARROW), s.some_address(), s.pick(small)])
        # The big array takes its class past the size that a constructor returns by value.
        others = [Array(type, 2)] * 4 + [Reference(s.program.cell)] * 2 + [Array(ULONG, 16)]
        fields.append(Lvalue(s.name("x"), s.pick(others) if s.chance(0.3) else type))
    # A narrow first field fits into a base's tail padding, and a narrow last one leaves some.
    first, last = ([Lvalue(s.name("x"), s.pick(NARROW))] * s.chance(0.5) for _ in range(2))
    return [*first, *fields, *last] if fields else first


def _field_text(s, cls, field, default):
    text = f"{declarator(field.type, field)}{f' : {field.width}' * bool(field.width)}{default};"
    if field.width:
        text += f" {s.some_int().name} : {s.pick('0135')};" * s.chance(0.15)
    elif (is_int(field.type) or is_address(field.type)) and not default and s.chance(0.1):
        text = f"union {{ {text} char {s.name('x')}[{s.pick('139')}]; }};"
        cls.anonymous = True
    elif is_int(field.type) and s.chance(0.1):
        text = f"alignas({s.pick([8, 16, 32])}) {text}"
    return spans.mark(field.text, text + "\n")


def _sum(cls):
    terms = [(cls.link(base), f"{base.name}::sum()") for base in cls.bases]
    terms += [(field.text, summary(field.text, field.type)) for field in cls.fields]
    text = "".join(
        spans.mark(key, f" + {term} * {2 * i + 3}ul") for i, (key, term) in enumerate(terms)
    )
    return f"ulong sum() const {{ return 1{text}; }}\n"


def _accessor(s, cls, field):
    name = s.name("get")
    cls.accessors.append(field._replace(text=f"{name}()"))
    spelt = "auto" if isinstance(field.type, Array) else field.type.name
    forms = [f"{spelt}& {name}()", f"{spelt} const& {name}() const"]
    prefix = "constexpr " * s.constexpr
    text = "".join(f"{prefix}{form} {{ return {field}; }}\n" for form in forms)
    return spans.mark(field.text, text)


def _special_members(s, cls, generic):
    """Returns their definitions, and the default initialisers of fields."""
    if s.chance(0.4):
        return [], {}
    if [bool(b.constructor) for b in cls.bases] == [True] and s.chance(0.3):
        cls.fields = [field for field in cls.fields if is_int(field.type) and not field.width]
        defaults = {field.text: " = 5" for field in cls.fields}
        return [constructors.inherited(cls)], defaults
    cls.keeps_log = not s.constexpr and s.chance(0.3)
    cls.level = WRITES if cls.keeps_log or s.chance(0.3) else max(cls.level, READS)
    cls.logs |= cls.keeps_log
    defaults = constructors.default_initialisers(s, cls.fields)
    members = [constructors.constructor(s, cls, generic, defaults)]
    if cls.keeps_log:
        members.append(constructors.destructor(s, cls))
    return members, defaults


def define(s):
    generic = type_parameter(s.name("T")) if s.chance(0.2) else None
    s = s.but(in_class_template=bool(generic))
    empty = s.chance(0.12)
    cls = Class(s.name("C"), *([] if empty else [_bases(s), _fields(s, generic)]))
    inner = [*cls.bases, *(element(f.type) for f in cls.fields if is_class(element(f.type)))]
    cls.logs = any(map(logs, inner))
    cls.level = max([FIXED, *(part.level for part in inner)])
    members, defaults = ([], {}) if empty else _special_members(s, cls, generic)
    members.append("constexpr " * s.constexpr + _sum(cls))
    plain = [f for f in cls.fields if not f.width and not isinstance(f.type, Reference)]
    if plain and s.chance(0.4):
        members.append(_accessor(s, cls, s.pick(plain)))
    if s.chance(0.5):
        method, text = functions.method(s, cls)
        cls.methods.append(method)
        members.append(text)
    bases = "".join(spans.mark(cls.link(b), f", {b.name}") for b in cls.bases)
    text = f"template <class {generic.name}>\n" if generic else ""
    text += f"struct {cls.name}{spans.COLON}{bases} {{\n"
    text += spans.mark(f"log{cls.name}", f"Log* log{cls.name};\n") * cls.keeps_log
    text += "".join(_field_text(s, cls, f, defaults.get(f.text, "")) for f in cls.fields)
    text += "".join(spans.mark(spans.OPTIONAL, member) for member in members)
    chosen = s.program.rng.sample(NARROW, 2) if generic else []
    s.program.classes += [_instance(cls, generic, type) for type in chosen] or [cls]
    return text + "};\n"


def _instance(cls, old, new):
    return replace(
        cls,
        name=f"{cls.name}<{new.name}>",
        fields=[field._replace(type=swap(field.type, old, new)) for field in cls.fields],
        accessors=[field._replace(type=swap(field.type, old, new)) for field in cls.accessors],
        constructor=cls.constructor and cls.constructor.instance(old, new),
    )
