"""Constructors and destructors of generated classes."""

from fuzz.generator import functions, spans
from fuzz.generator.model import FIXED, WRITES, Array, Function, is_class, is_int
from fuzz.generator.objects import braces, initialiser
from fuzz.generator.statements import sequence


def default_initialisers(s, fields):
    """For some of the fields, by name. Each may read the integers before it."""
    s = s.but(variables=list(s.program.constants), level=FIXED, depth=1)
    defaults = {}
    for field in filter(lambda field: is_int(field.type), fields):
        if not field.width and s.chance(0.25):
            defaults[field.text] = f" = {s.value()}"
        s.variables.append(field._replace(fixed=True))
    return defaults


def constructor(s, cls, generic, defaults):
    cls.constructor = function = Function(cls.name, functions.parameters(s, 2, generic), None)
    s = s.inner(*functions.variables(function), level=cls.level, depth=1, nesting=0)
    items = [(cls.link(base), base.name + initialiser(s, base)) for base in cls.bases]
    items += [(f"log{cls.name}", f"log{cls.name}(&L)")] * cls.keeps_log
    for field in cls.fields:
        if field.text not in defaults or s.chance(0.3):
            items.append((field.text, field.text + _start(s, field.type)))
        s.variables.append(field._replace(name="this"))
    starts = spans.COLON + "".join(spans.mark(key, f", {item}") for key, item in items)
    head = "constexpr " * s.constexpr + cls.name + functions.parameter_list(function)
    text = f"{head}{starts} {_body(s)}"
    if s.chance(0.8):
        return text
    passed = "".join(
        spans.mark(p.name, f", static_cast<decltype({p.name})&&>({p.name})")
        for p in function.parameters
    )
    target = text.replace("(Log& L", "(int, Log& L", 1)
    return f"{target}{head} : {cls.name}(0, L{passed}) {_body(s)}"


def _start(s, type):
    if isinstance(type, Array):
        return braces(s, type)
    if is_class(type) and s.chance(0.5):
        return initialiser(s, type)
    return f"({s.value() if is_int(type) else s.of_type(type)})"


def _body(s):
    return f"{{\n{sequence(s.inner(), 1) if s.level == WRITES else ''}}}\n"


def inherited(cls):
    (base,) = cls.bases
    cls.constructor = base.constructor
    return f"using {base.name}::{base.own_name};\n"


def destructor(s, cls):
    members = [member._replace(name="this") for member in cls.fields]
    body = sequence(s.inner(*members, nesting=0), 1)
    return f"~{cls.name}() {{\nLog& L = *log{cls.name};\nL.add(sum());\n{body}}}\n"
