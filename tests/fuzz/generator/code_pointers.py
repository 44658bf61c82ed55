"""Functions of one type, and the ways to choose among them at run time."""

from dataclasses import replace

from fuzz.generator import functions, recursion

# Each is what stands before the arguments. `@` is the family's name.
_CHOICES = [
    "@table[L.hash % 3]",
    "(*@table[L.count % 3])",
    "@pick(L)",
    "(L.hash & 2 ? @a : @b)",
    "@entries[L.hash >> 3 & 1].call",
    "@swapped(L, @a, @table[2])",
]
_HELPERS = """struct @Entry { char tag; @Type* call; };
constexpr @Entry @entries[2] = {{1, @b}, {2, &@a}};
@Type* @swapped(Log& L, @Type* x, @Type* y) {
if (L.hash & 4) trade(x, y);
return L.add(x == y || x == @a), x;
}
"""


def define(s):
    name = s.name("p")
    shape = functions.signature(s, name)
    members = [replace(shape, name=name + letter) for letter in "abc"]
    callees = [
        replace(shape, name=form.replace("@", name)) for form in s.program.rng.sample(_CHOICES, 2)
    ]
    again = callees if s.chance(0.25) else []
    result, parameters = functions.result_type(shape), functions.parameter_list(shape)
    text = f"using @Type = {result}{parameters};\n@Type @a, @b, @c;\n@Type* @pick(Log& L);\n"
    text += f"{s.pick(['constexpr', 'static'])} @Type* @table[3] = {{@a, @b, @c}};\n{_HELPERS}"
    for member in members:
        text += f"{functions.head(member)} {recursion.body(s, member, again, 1)}\n"
    closure = f"[]{parameters} -> {result} {functions.body(s, shape, 1)}"
    text += f"@Type* @pick(Log& L) {{\nif (L.hash & 1) return @c;\nreturn {closure};\n}}\n"
    s.program.functions += callees
    return text.replace("@", name)
