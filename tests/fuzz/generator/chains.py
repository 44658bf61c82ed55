"""Chains of integer minima, maxima and negations, which drivers merge into single instructions."""

from fuzz.generator.model import INT, LONG, SHORT, UINT
from fuzz.generator.scope import rule


def _chain(s, type, names, depth):
    if not depth:
        text = s.pick([*names, *names, *names, f"({type.name}){s.pick(range(9))}"])
    else:
        a, b = (_chain(s, type, names, d) for d in s.program.rng.sample([depth - 1, depth // 3], 2))
        forms = ["(min({0}, {1}))", "(max({0}, {1}))", "std::min({0}, {1})", "std::max({0}, {1})"]
        forms += ["({0} < {1} ? {0} : {1})", "({0} < {1} ? {1} : {0})"] * (depth < 3)
        text = s.pick(forms).format(a, b)
    if s.chance(0.6):
        return text
    return f"({type.name}){s.pick('----~')}{text}"


@rule("statement", 2, leaf=True, runtime=True, theme="arithmetic")
def chain(s):
    """The operands come from the hash, so no driver folds them. They are far from overflowing."""
    type, names = s.pick([INT, INT, INT, LONG, SHORT, UINT]), [s.name("v") for _ in range(3)]
    starts = (f"{name} = ({s.pick(['short', 'char'])})L.add({s.pick(range(9))})" for name in names)
    logs = "".join(f"L.add({_chain(s, type, names, s.pick([2, 3, 4]))});\n" for _ in range(2))
    return f"{{\nconst {type.name} {', '.join(starts)};\n{logs}}}"
