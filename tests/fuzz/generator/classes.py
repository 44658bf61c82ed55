"""Class definitions: aggregates, empty classes, bit-fields, bases, constructors and templates."""

from dataclasses import replace

from fuzz.generator import functions, spans
from fuzz.generator.model import (
    BOOL,
    FIXED,
    NARROW,
    READS,
    WRITES,
    Array,
    Class,
    Function,
    Lvalue,
    element,
    is_class,
    is_int,
    logs,
    swap,
    type_parameter,
)
from fuzz.generator.objects import braces, initialiser
from fuzz.generator.statements import log_all, sequence, summary


def _bases(s):
    """No class is inherited twice, so no name and no conversion is ambiguous."""
    bases, taken = [], set()
    for _ in range(s.pick([0, 1, 1, 2, 2]) if s.program.classes else 0):
        base = s.pick(s.program.classes)
        names = {ancestor.name.partition("<")[0] for ancestor in base.ancestors()}
        if not names & taken and len(base.members()) < 7:
            bases.append(base)
            taken |= names
    return bases


def _fields(s, generic):
    fields, packed = [], s.chance(0.3)
    for _ in range(s.pick([0, 1, 2, 2, 3]) + packed * 2):
        if packed and s.chance(0.7):
            type = BOOL if s.chance(0.1) else s.some_int()
            width = min(type.bits, s.pick([s.pick(range(1, 9)), s.pick(range(1, type.bits + 1))]))
            fields.append(Lvalue(s.name("x"), type, width=width))
            continue
        small = [cls for cls in s.program.classes if len(cls.members()) < 4] or NARROW
        type = s.pick([s.some_int(), generic or s.pick(NARROW), s.some_pointer(), s.pick(small)])
        fields.append(Lvalue(s.name("x"), Array(type, 2) if s.chance(0.2) else type))
    if fields and s.chance(0.5):  # it leaves tail padding, and fits into a base's
        fields.insert(s.pick([0, len(fields)]), Lvalue(s.name("x"), s.pick(NARROW)))
    return fields


def _field_text(s, field):
    suffix = f"[{field.type.length}]" if isinstance(field.type, Array) else ""
    suffix += f" : {field.width}" if field.width else ""
    gap = f" {s.some_int().name} : {s.pick('0135')};" if field.width and s.chance(0.15) else ""
    return spans.mark(field.text, f"{element(field.type).name} {field}{suffix};{gap}\n")


def _sum(cls):
    terms = [(cls.link(base), f"{base.name}::sum()") for base in cls.bases]
    terms += [(field.text, summary(field.text, field.type)) for field in cls.fields]
    text = "".join(
        spans.mark(key, f" + {term} * {2 * i + 3}ul") for i, (key, term) in enumerate(terms)
    )
    return f"ulong sum() const {{ return 1{text}; }}\n"


def _accessor(s, cls):
    field, name = s.pick(f for f in cls.fields if not f.width), s.name("get")
    cls.accessors.append(field._replace(text=f"{name}()"))
    spelt = "auto" if isinstance(field.type, Array) else field.type.name
    forms = [f"{spelt}& {name}()", f"{spelt} const& {name}() const"]
    prefix = "constexpr " * s.constexpr
    text = "".join(f"{prefix}{form} {{ return {field}; }}\n" for form in forms)
    return spans.mark(field.text, spans.mark(spans.OPTIONAL, text))


def _constructor(s, cls, generic, keeps_log):
    function = Function(cls.name, functions.parameters(s, 2, generic), None)
    s = s.inner(*functions.variables(function), level=cls.level, depth=1, nesting=0)
    items = [(cls.link(base), base.name + initialiser(s, base)) for base in cls.bases]
    items += [(f"log{cls.name}", f"log{cls.name}(&L)")] * keeps_log
    for field in cls.fields:
        if isinstance(field.type, Array):
            start = braces(s, field.type)
        elif is_class(field.type) and s.chance(0.5):
            start = initialiser(s, field.type)
        else:
            start = f"({s.value() if is_int(field.type) else s.of_type(field.type)})"
        items.append((field.text, field.text + start))
        s.variables.append(field._replace(name="this"))
    body = sequence(s, 1) if cls.level == WRITES else ""
    starts = spans.COLON + "".join(spans.mark(key, f", {item}") for key, item in items)
    cls.constructor = function
    return f"{cls.name}{functions.parameter_list(function)}{starts} {{\n{body}}}\n"


def _destructor(s, cls):
    members = [member._replace(name="this") for member in cls.fields]
    body = sequence(s.inner(*members, nesting=0), 1) + log_all(members[:1])
    return f"~{cls.name}() {{\nLog& L = *log{cls.name};\nL.add(7);\n{body}}}\n"


def define(s):
    generic = type_parameter(s.name("T")) if s.chance(0.2) else None
    empty = s.chance(0.12)
    cls = Class(s.name("C"), *([] if empty else [_bases(s), _fields(s, generic)]))
    inner = [*cls.bases, *(element(f.type) for f in cls.fields if is_class(element(f.type)))]
    cls.logs = any(map(logs, inner))
    cls.level = max([FIXED, *(part.level for part in inner)])
    members, destructor = [], ""
    if not empty and s.chance(0.6):
        cls.hidden = not s.constexpr and s.chance(0.3)
        cls.level = WRITES if cls.hidden or s.chance(0.3) else max(cls.level, READS)
        cls.logs |= cls.hidden
        members.append(_constructor(s, cls, generic, cls.hidden))
        destructor = spans.mark(spans.OPTIONAL, _destructor(s, cls)) if cls.hidden else ""
    members = [
        spans.mark(spans.OPTIONAL, "constexpr " * s.constexpr + member)
        for member in [*members, _sum(cls)]
    ]
    if any(not field.width for field in cls.fields) and s.chance(0.4):
        members.append(_accessor(s, cls))
    if s.chance(0.5):
        method, text = functions.method(s, [f for c in cls.ancestors() for f in c.fields])
        cls.methods.append(method)
        members.append(spans.mark(spans.OPTIONAL, text))
    bases = "".join(spans.mark(cls.link(b), f", {b.name}") for b in cls.bases)
    text = f"template <class {generic.name}>\n" if generic else ""
    text += f"struct {cls.name}{spans.COLON}{bases} {{\n"
    text += spans.mark(f"log{cls.name}", f"Log* log{cls.name};\n") * cls.hidden
    text += "".join(_field_text(s, field) for field in cls.fields)
    chosen = s.program.rng.sample(NARROW, 2) if generic else []
    s.program.classes += [_instance(cls, generic, type) for type in chosen] or [cls]
    return f"{text}{''.join(members)}{destructor}}};\n"


def _instance(cls, old, new):
    return replace(
        cls,
        name=f"{cls.name}<{new.name}>",
        fields=[field._replace(type=swap(field.type, old, new)) for field in cls.fields],
        accessors=[field._replace(type=swap(field.type, old, new)) for field in cls.accessors],
        constructor=cls.constructor and cls.constructor.instance(old, new),
    )
