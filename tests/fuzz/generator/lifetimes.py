"""Classes that log each construction, copy, move and destruction, and their temporaries."""

from fuzz.generator import spans
from fuzz.generator.model import (
    UINT,
    WRITES,
    Class,
    Function,
    Lvalue,
    Parameter,
    Value,
    exactly,
)
from fuzz.generator.scope import rule
from fuzz.generator.statements import block, loop_body

_MEMBERS = [
    "@(Log& L, uint v) : log(&L), self(this), $(v) { note(1); }",
    "@(const @& o) : log(o.log), self(this), $(o.$ ^ 1) { note(2); }",
    "@(@&& o) : log(o.log), self(this), $(o.$) { o.$ = 9; note(3); }",
    "@& operator=(const @& o) { note(4); $ = o.$ ^ 2; return *this; }",
    "@& operator=(@&& o) { note(5); $ = o.$; o.$ = 8; return *this; }",
    "@& operator<<(uint v) { $ ^= v; note(6); return *this; }",
    "@& operator+=(uint v) { $ ^= v; note(7); return *this; }",
    "uint operator[](uint v) const { return note(v); }",
    "explicit operator bool() const { return note(8) & 1; }",
    # A copy of its bytes in place of a constructor call leaves `self` behind.
    "uint note(uint event) const { return log->add($ * 16ul + event + (self == this ? 0 : 99)); }",
    "ulong sum() const { return $; }",
]


def tracer(s):
    name, id = s.name("Tracer"), Lvalue(s.name("id"), s.some_int())
    constructor = Function(name, (Parameter(s.name("a"), UINT),), None)
    members = ["constexpr " * s.constexpr + member for member in _MEMBERS]
    members += ["~@() { note(0); }"] * (not s.constexpr)
    text = f"struct @ {{\nLog* log; const @* self; {id.type.name} $;\n"
    text += "".join(spans.mark(spans.OPTIONAL, member + "\n") for member in members) + "};\n"
    if s.constexpr:  # an object that points to itself cannot be returned in a constant expression
        text = text.replace("self(this)", "self()").replace("self == this", "!self")
    cls = Class(name, [], [id], constructor=constructor, level=WRITES, logs=True, tracer=True)
    cls.keeps_log = True
    s.program.classes.append(cls)
    return text.replace("@", name).replace("$", id.text)


def _some_tracer(s):
    return s.pick(cls for cls in s.program.classes if cls.tracer)


@rule("condition", 4, WRITES, leaf=True)
def temporary_test(s):
    return f"static_cast<bool>({s.object(_some_tracer(s))})"


@rule("value", 3, WRITES)
def operators(s):
    """An overloaded operator keeps the order of the built-in one."""
    target = s.lvalue(exactly(_some_tracer(s)), True)
    form = s.pick(["({0} << {1} << {2})[1]", "({0} += {1})[{2}]", "{0}[{1}]"])
    return Value(form.format(target, s.value(), s.value()), UINT, 1 << 24)


@rule("statement", 2)
def declared_in_condition(s):
    cls, name = _some_tracer(s), s.name("v")
    head = f"{cls.name} {name} = {s.object(cls)}"
    inside = s.inner(Lvalue(name, cls, name=name))
    if s.chance(0.5):
        return f"if ({head}) {block(inside)} else {block(inside)}"
    i = s.name("i")
    # The step logs nothing, since g++ destroys the variable before it and not after.
    return f"for (int {i} = 0; {head}; ++{i}) {{\nif ({i} > 1) break;\n{loop_body(inside)}\n}}"
