"""Lambdas with every kind of capture."""

from dataclasses import replace

from fuzz.generator import functions, spans
from fuzz.generator.model import (
    READS,
    WRITES,
    Function,
    Lvalue,
    Value,
    is_int,
    logs,
    type_parameter,
)
from fuzz.generator.objects import arguments
from fuzz.generator.scope import require, rule


def _copy(variable, mutable):
    # Copying `p` leaves `*p` as writable as it was.
    indirect = variable.text != variable.name
    return variable if indirect else variable._replace(writable=variable.writable and mutable)


def _captures(s, mutable):
    """The capture list, what the body sees, and whether copying the closure logs."""
    seen = [v for v in s.variables if v.name == "L"]  # each lambda has its own parameter L
    members = [v for v in s.variables if v.name == "this"]
    outer = [v for v in s.variables if v.name not in ("", "L", "this")]
    style = s.pick(["&", "=", "list", "list"])
    if style == "&":
        return "&", seen + members + outer, False
    if style == "=":
        return "=", seen + members + [_copy(v, mutable) for v in outer if not logs(v.type)], False
    items, noisy = ["this"] if members else [], False
    if members and s.copyable and s.chance(0.5):
        items, members = ["*this"], [m._replace(writable=m.writable and mutable) for m in members]
    for variable in s.program.rng.sample(outer, min(len(outer), 3)):
        # The order in which captures are copied is unspecified, so only one of them may log.
        if s.chance(0.5) or (noisy and logs(variable.type)):
            items.append(f"&{variable.name}")
            seen.append(variable)
        else:
            items.append(variable.name)
            seen.append(_copy(variable, mutable))
            noisy |= logs(variable.type)
    if not noisy and s.chance(0.5):
        name, type = s.name("c"), s.pick([s.some_int(), s.some_address()])
        items.append(f"{name} = ({type.name}){s.at_most(READS).of_type(type)}")
        seen.append(Lvalue(name, type, mutable, name=name))
    return "".join(spans.mark(spans.OPTIONAL, f", {item}") for item in items), seen + members, noisy


def _lambda(s):
    require(s.nesting > 0)
    generic = type_parameter(s.name("T")) if s.chance(0.25) else None
    function = functions.signature(s, "", mutates=s.chance(0.4), generic=generic)
    captures, seen, noisy = _captures(s, function.mutates)
    head, alias = functions.parameter_list(function), ""
    if generic:
        first = function.parameters[0]
        function = replace(function, result=s.some_int(), by_reference=False)
        head = head.replace(generic.name, "auto")
        alias = f"using {generic.name} = decltype(same({first.name}));\n"
    inside = s.but(variables=seen + s.program.constants, nesting=s.nesting - 1)
    body = functions.body(inside, function, 2).replace("\n", "\n" + alias, 1)
    tail = f"{' mutable' * function.mutates} -> {functions.result_type(function)}"
    return f"[{captures}]{head}{tail} {body}", replace(function, logs=noisy)


@rule("statement", 5)
def closure(s):
    text, function = _lambda(s)
    name = s.name("g")
    variable = Lvalue(name, function, name=name)
    first_call = functions.call_statement(s, variable, function)
    s.variables.append(variable)
    return f"auto {name} = {text};\n{spans.mark(spans.STATEMENT, first_call)}"


@rule("statement", 2, leaf=True)
def copy_closure(s):
    original, name = s.pick(v for v in s.variables if isinstance(v.type, Function)), s.name("g")
    s.variables.append(Lvalue(name, original.type, name=name))
    return f"auto {name} = {s.pick(['{}', 'same({})']).format(original)};"


@rule("value", 0.5, WRITES)
def invoked_at_once(s):
    text, function = _lambda(s)
    require(is_int(function.result) and not function.generic)
    return Value.any(f"({text}({arguments(s, function.parameters)}))", function.result)
