"""Classes with virtual functions. The log points to three of their objects, in any space."""

from dataclasses import replace

from fuzz.generator import functions, recursion
from fuzz.generator.model import Lvalue

_SHAPE = "L.shapes[L.hash % 3]"


def _class(s, name, bases, methods, inherited, again):
    """Its definition, its methods' definitions, and all its fields. `methods` map to a prefix."""
    own = [
        Lvalue(s.name("x"), s.pick([s.some_int(), s.some_pointer()]))
        for _ in range(s.pick([0, 1, 2]))
    ]
    starts = [f"{base}(L)" for base in bases]
    starts += [f"{f}({'L.cells' if hasattr(f.type, 'cell') else 'L.add(3)'})" for f in own]
    text = f"struct {name}{' : ' * bool(bases)}{', '.join(bases)} {{\n"
    text += "".join(f"{field.type.name} {field};\n" for field in own)
    asks = "L.add(species());" if name != "Plain" else ""
    text += f"{name}(Log& L){' : ' * bool(starts)}{', '.join(starts)} {{ {asks} }}\n"
    if name != "Plain":
        text += f"virtual int species() const {{ return {s.pick(range(99))}; }}\n"
    fields, definitions = inherited + own, ""
    for method, pure in methods.items():
        const = " const" * (not method.mutates)
        text += f"virtual {functions.head(method)}{const}{' = 0' * pure};\n"
        if not pure:
            seen = [field._replace(writable=method.mutates, name="this") for field in fields]
            code = recursion.body(s.inner(*seen, nesting=1), method, again, 2)
            definitions += f"{functions.head(replace(method, name=f'{name}::{method.name}'))}"
            definitions += f"{const} {code}\n"
    return text, definitions, fields


def define(s):
    """Shape and Facet are interfaces. Leaf comes from Shape, and Twig from Leaf and Facet."""
    first, second = (functions.signature(s, s.name("m"), mutates=s.chance(0.6)) for _ in range(2))
    forms = [f"{_SHAPE}->{first.name}", f"({_SHAPE}->*same(&Shape::{first.name}))"]
    callees = [replace(first, name=s.pick(forms[:1] + forms))]
    callees.append(replace(second, name=f"facet(L)->{second.name}"))
    again = callees if s.chance(0.3) else []
    plan = {
        "Plain": ([], {}),
        "Shape": ([], {first: s.chance(0.5)}),
        "Facet": ([], {second: False}),
        "Leaf": (
            s.program.rng.sample(["Shape", "Plain"], 2) if s.chance(0.5) else ["Shape"],
            {first: False},
        ),
        "Twig": (s.program.rng.sample(["Leaf", "Facet"], 2), {s.pick([first, second]): False}),
        "Knot": (s.program.rng.sample(["Shape", "Facet"], 2), {first: False, second: False}),
    }
    classes, definitions, fields = "", "", {}
    for name, (bases, methods) in plan.items():
        inherited = [field for base in bases for field in fields[base]]
        text, code, fields[name] = _class(s, name, bases, methods, inherited, again)
        if name == "Shape":
            text += "Log* last = nullptr;\nvirtual ~Shape() { if (last) last->add(species()); }\n"
        elif name == "Leaf":
            text += "~Leaf() { if (last) last->add(species() + sizeof(*this)); }\n"
        classes += text + "};\n"
        definitions += code
    s.program.functions += callees
    s.program.polymorphic = True
    facet = f"""Facet* facet(Log& L) {{
Facet* found = dynamic_cast<Facet*>({_SHAPE});
L.add(!found + 2 * !dynamic_cast<const Leaf*>(L.shapes[L.count % 3]));
return found ? found : static_cast<Knot*>(L.shapes[2]);
}}
"""
    return classes + facet + definitions


def objects(s):
    """The kernel's statements that build the three, and those that destroy them."""
    first, last = [], []
    for index, cls in enumerate(["Leaf", "Twig", "Knot"] * s.program.polymorphic):
        name, space = f"shape{index}", s.pick(["private", "local"] + ["global"] * s.program.arena)
        if space == "private":
            first.append(f"{cls} {name}(L);\nL.shapes[{index}] = &{name};")
            continue
        room = f"alignas(16) __local ulong {name}[sizeof({cls}) / 8];\n" * (space == "local")
        where = name if room else f"heap + {1024 * (index + 1)}"
        first.append(f"{room}L.shapes[{index}] = new ({where}) {cls}(L);")
        last.append(f"L.shapes[{index}]->last = &L;\nL.shapes[{index}]->~Shape();")
    return first, last
