"""Lvalues: variables and their parts, and the expressions that yield a reference."""

import re

from fuzz.generator.model import FIXED, READS, WRITES, Lvalue, exactly, is_class, is_int, parts
from fuzz.generator.scope import require, rule


def path(s, wanted, writable=False, fields=False, read=False, roots=None):
    """A part of a variable. `fields` admits bit-fields; `read` says that its value will be used."""

    def suits(part):
        return (
            wanted(part.type)
            and (part.writable or not writable)
            and (fields or not part.width)
            and (read or not part.rvalue)
            and part.level <= s.level
            and (part.fixed or s.level > FIXED or not read)
        )

    cell = s.program.cell
    # Recent variables are favoured, so that what is declared is also used.
    order = sorted(
        enumerate(roots or s.variables), key=lambda item: (item[0] + 3) * -s.program.rng.random()
    )
    found = next(filter(None, (list(filter(suits, parts(root, cell))) for _, root in order)), [])
    chosen = s.pick(found)
    if chosen.level > FIXED or chosen.text.count("$") > 1:
        s = s.at_most(READS)  # g++ does not keep the order of subscripts
    text = re.sub(r"\(\*(\w+)\)\.", r"\1->", chosen.text)
    return chosen._replace(text=re.sub(r"\$(\d+)", lambda n: s.index(int(n[1])), text))


@rule("lvalue", 10, leaf=True)
def part(s, wanted, writable):
    return path(s, wanted, writable)


def _pair(first, second, wanted, writable):
    a = first.lvalue(wanted, writable)
    b = second.lvalue(exactly(a.type), writable)
    return a, b, a.writable and b.writable


@rule("lvalue", 3)
def conditional(s, wanted, writable):
    a, b, both = _pair(s, s, wanted, writable)
    return Lvalue(f"({s.condition()} ? {a} : {b})", a.type, both)


@rule("lvalue", 2)
def chosen_by_call(s, wanted, writable):
    test, first, second = s.unordered(3)
    a, b, both = _pair(first, second, wanted, writable)
    return Lvalue(f"{'choose' if both else 'peek'}({test.condition()}, {a}, {b})", a.type, both)


@rule("lvalue", 1, WRITES)
def after_comma(s, wanted, writable):
    place = s.lvalue(wanted, writable)
    return Lvalue(f"((void){s.value()}, {place})", place.type, place.writable)


def assigning(place, operator, value):
    may_write = "(" in place.text
    return f"({place} {operator}= {f'FIRST({value})' if may_write else value})"


@rule("lvalue", 1, WRITES)
def assigned(s, wanted, writable):
    place = s.lvalue(lambda type: is_int(type) and wanted(type), True)
    return Lvalue(assigning(place, s.pick(["", "^", "|"]), s.value()), place.type)


@rule("lvalue", 3)
def cell(s, wanted, writable):
    require(wanted(s.program.cell))
    const = not writable and s.chance(0.5)
    if s.chance(0.5):
        return Lvalue(s.subscript(const), s.program.cell, not const)
    form, (first, second) = s.pick(["(*{0})", "(*({0} + ({1})))"]), s.unordered(2)
    return Lvalue(form.format(first.pointer(const), second.index(4)), s.program.cell, not const)


@rule("lvalue", 2, READS)
def member(s, wanted, writable):
    first, second = s.unordered(2)
    whole = first.lvalue(is_class, writable)
    return path(second, wanted, writable, roots=[whole._replace(fixed=False)])


@rule("lvalue", 1)
def base_and_back(s, wanted, writable):
    whole = s.lvalue(lambda type: is_class(type) and type.bases and wanted(type), writable)
    const = "" if whole.writable else "const "
    base = f"static_cast<{const}{s.pick(whole.type.ancestors()[1:]).name}*>(&{whole})"
    return Lvalue(f"(*static_cast<{const}{whole.type.name}*>({base}))", whole.type, whole.writable)
