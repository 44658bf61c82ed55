"""Functions, function templates and methods: their definitions and their calls."""

from fuzz.generator import spans
from fuzz.generator.model import (
    INT,
    NARROW,
    NODE,
    WRITES,
    Function,
    Lvalue,
    Parameter,
    Pointer,
    Value,
    exactly,
    is_class,
    is_int,
    logs,
    type_parameter,
)
from fuzz.generator.objects import arguments
from fuzz.generator.scope import Stuck, require, rule
from fuzz.generator.statements import block, log_all, returning, sequence, summary


def _some_type(s):
    types = [s.some_int(), s.some_address(), s.pick(s.program.classes or [INT])]
    return s.pick(types + s.program.standards[:2])


def parameters(s, most, generic=None):
    chosen = [Parameter(s.name("a"), generic, s.pick(["", "const&"]))] if generic else []
    for _ in range(s.pick(range(1, most + 1)) - len(chosen)):
        type = _some_type(s)
        mode = s.pick(["", "", "", "const", "&", "const&", "&&" if is_class(type) else "&"])
        if logs(type) and any(logs(p.type) for p in chosen):
            mode = "&"  # two arguments that log would do so in an unspecified order
        chosen.append(Parameter(s.name("a"), type, mode))
    return tuple(chosen)


def signature(s, name, **details):
    generic = details.get("generic")
    result = s.pick([None, s.some_int(), generic or INT, _some_type(s), _some_type(s), "cell"])
    if result == "cell":
        result, details["by_reference"] = s.program.cell, True
    return Function(name, parameters(s, 3, generic), result, **details)


def parameter_list(function):
    items = (spans.mark(p.name, f", {p.declaration()}") for p in function.parameters)
    return f"(Log& L{''.join(items)})"


def result_type(function):
    return function.result.name + "&" * function.by_reference if function.result else "void"


def head(function):
    return f"{result_type(function)} {function.name}{parameter_list(function)}"


def variables(function):
    return [
        Lvalue(p.name, p.type, "const" not in p.mode, fixed=p.mode == "const", name=p.name)
        for p in function.parameters
    ]


def body(s, function, count):
    own = variables(function)
    s = s.inner(*own, function=function, exits=(), level=WRITES)
    text = sequence(s, count) + log_all(own)
    return f"{{\n{text}{returning(s.but(depth=1)) if function.result else ''}\n}}"


def retry(make):
    """A signature may ask for a result that its body cannot make."""
    while True:
        try:
            return make()
        except Stuck:
            continue


def define(s):
    generic = type_parameter(s.name("T")) if s.chance(0.3) else None
    function = signature(s, s.name("f"), generic=generic, numbered=s.chance(0.25))
    heads = ["int N"] * function.numbered + ([f"class {generic.name}"] if generic else [])
    text = f"template <{', '.join(heads)}>\n" if heads else ""
    text += f"{'constexpr ' * s.constexpr}{result_type(function)} {function.name}"
    text += f"{parameter_list(function)} {body(s.but(numbered=function.numbered), function, 3)}\n"
    s.program.functions.append(function)
    return text


def method(s, cls):
    """A method and its definition."""
    function = signature(s, s.name("m"), mutates=s.chance(0.6))
    seen = [
        m._replace(text=s.pick(["", "this->"]) + m.text, writable=function.mutates, name="this")
        for ancestor in cls.ancestors()
        for m in ancestor.fields
    ]
    text = f"{'constexpr ' * s.constexpr}{result_type(function)} {function.name}"
    text += parameter_list(function) + " const" * (not function.mutates)
    inside = s.inner(*seen, nesting=1, copyable=not cls.logs)
    return function, f"{text} {body(inside, function, 2)}\n"


def call(s, suits):
    """A call of something whose signature `suits`. Returns the text and the signature."""
    methods = [(c, m) for c in s.program.classes for a in c.ancestors() for m in a.methods]
    closures = [(v, v.type) for v in s.variables if isinstance(v.type, Function)]
    closures = [(v, f) for v, f in closures if v.writable or not f.mutates]
    candidates = [(None, f) for f in s.program.functions] * 2 + methods + closures * 3
    return call_of(s, *s.pick(pair for pair in candidates if suits(pair[1])))


def call_of(s, owner, function):
    """`owner` is a closure's variable, a method's class or None."""
    callee = function.name + (f"<{s.pick('012')}>" if function.numbered else "")
    if function.generic:
        function = function.instance(function.generic, s.pick(NARROW))
    if isinstance(owner, Lvalue) and s.chance(0.3):
        return f"forward({owner}, {arguments(s, function.parameters)})", function
    if isinstance(owner, Lvalue):
        callee = owner.text
    elif owner and s.chance(0.3) and not function.mutates:
        callee = f"{s.object(owner)}.{callee}"
    elif owner:
        callee = f"{s.lvalue(exactly(owner), function.mutates)}.{callee}"
    return f"{callee}({arguments(s, function.parameters)})", function


@rule("statement", 8, leaf=True)
def call_statement(s, *callee):
    text, function = call_of(s, *callee) if callee else call(s, lambda function: True)
    if function.result is NODE:
        return f"L.add({text}->id);"
    return f"L.add({summary(text, function.result)});" if function.result else f"{text};"


@rule("value", 4, WRITES)
def value_call(s):
    text, function = call(s, lambda function: is_int(function.result))
    return Value.any(text, function.result)


@rule("lvalue", 2, WRITES)
def reference_call(s, wanted, writable):
    require(wanted(s.program.cell))
    return Lvalue(call(s, lambda function: function.by_reference)[0], s.program.cell)


@rule("pointer", 4, WRITES)
def pointer_call(s, const):
    return call(s, lambda function: function.result == Pointer(s.program.cell, const))[0]


@rule("node", 2, WRITES)
def node_call(s):
    return call(s, lambda function: function.result is NODE)[0]


@rule("object", 4, WRITES)
def object_call(s, cls):
    return call(s, lambda function: function.result == cls)[0]


@rule("value", 3, leaf=True)
def template_argument(s):
    require(s.numbered)
    return Value("N", INT, 2)


@rule("statement", 8)
def if_constexpr(s):
    require(s.numbered)
    return f"if constexpr (N {s.pick(['==', '<', '!='])} 1) {block(s)} else {block(s)}"
