"""A random expression has the same value when it is folded as when the device computes it."""

import re

from harness import messages, run, stages
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
OPERATORS = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", "==", "!=", "&&", "||"]
BUILTINS = {
    1: ["abs", "clz", "popcount"],
    2: ["min", "max", "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "rotate", "mul_hi"],
    3: ["mad_hi", "bitselect", "select"],
}
EDGES = [0, 1, 2, 7, 31, 32, 127, 128, 255, 2**15, 2**24 + 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]

# `zero` is 0 in both evaluations, but the driver's compiler cannot know that.
numbers = st.one_of(st.sampled_from(EDGES), st.integers(0, 2**64 - 1))
integer_leaves = st.builds("{}({}UL + zero)".format, st.sampled_from(INTEGERS), numbers)
float_leaves = st.builds(
    lambda digits, power: f"({(digits * 2.0**power).hex()}f + zero)",
    st.integers(-(2**24), 2**24),
    st.integers(-30, 4),
)


@st.composite
def floats(draw, depth):
    kind = draw(st.sampled_from(["leaf", "operator", "one", "two", "integer"])) if depth else "leaf"
    if kind == "leaf":
        return draw(float_leaves)
    if kind == "integer":
        return f"float({draw(integers(depth - 1))})"
    a, b = draw(floats(depth - 1)), draw(floats(depth - 1))
    if kind == "operator":
        return f"({a} {draw(st.sampled_from('+-*'))} {b})"
    if kind == "one":
        name = draw(st.sampled_from(["-", "fabs", "floor", "ceil", "trunc", "rint", "round"]))
        return f"{name}({a})"
    return f"{draw(st.sampled_from(['fmin', 'fmax', 'copysign', 'fdim']))}({a}, {b})"


@st.composite
def integers(draw, depth):
    kinds = ["leaf", "binary", "binary", "unary", "choice", "builtin", "vector", "float"]
    kind, t = draw(st.sampled_from(kinds)) if depth else "leaf", draw(st.sampled_from(INTEGERS))
    if kind == "leaf":
        return draw(integer_leaves)
    if kind == "float":
        mode = draw(st.sampled_from(["", "_rte", "_rtp", "_rtn"]))
        form = draw(st.sampled_from(["as_int", f"convert_int_sat{mode}"]))
        return f"{form}({draw(floats(depth - 1))})"
    a, b, c = (draw(integers(depth - 1 if i < 2 else 0)) for i in range(3))
    if kind == "binary":
        return f"({a} {draw(st.sampled_from(OPERATORS))} {b})"
    if kind == "unary":
        return f"{t}({draw(st.sampled_from('-~!'))}{a})"
    if kind == "choice":
        return f"({c} ? {a} : {b})"
    if kind == "vector":
        op = draw(st.sampled_from(["+", "*", "^", "<<", ">>", "<", "==", "&&"]))
        return (
            f"(({t}2)({t}({a}), {t}({c})) {op} ({t}2)({t}({b}))).yx.{draw(st.sampled_from('xy'))}"
        )
    count = draw(st.integers(1, 3))
    args = ", ".join(f"{t}({arg})" for arg in (a, b, c)[:count])
    return f"{draw(st.sampled_from(BUILTINS[count]))}({args})"


def program(expressions):
    lines = ["#pragma OPENCL FP_CONTRACT OFF"]
    lines += [
        f"constexpr ulong f{i}(int zero) {{ return {e}; }} constexpr ulong k{i} = f{i}(0);"
        for i, e in enumerate(expressions)
    ]
    lines.append("kernel void test(global int* out, global uchar* heap) {")
    lines += [f"  out[{i}] = 1 + (f{i}(out[255]) != k{i});" for i in range(len(expressions))]
    return "\n".join([*lines, "}"])


def defined(expressions):
    """Those with a value. The rest must be refused for overflow or the like, and nothing else."""
    result = stages(program(expressions), "--max-errors 200", last="typed")
    refused = set()
    for error in result.diagnostics:
        if error.severity == "error" and error.location.line <= len(expressions) + 1:
            said = " ".join([error.message, *(note.message for note in error.notes)])
            assert re.search("overflows|by zero|NaN|no constant result", said), messages(result)
            refused.add(error.location.line - 2)
    return [e for i, e in enumerate(expressions) if i not in refused]


@settings(max_examples=5, phases=[Phase.generate])  # shrinking would build hundreds
@given(st.lists(integers(3), min_size=25, max_size=25))
def test_folding_matches_the_device(expressions):
    expressions = ["zero", *defined(expressions)]
    answers = run(program(expressions))
    assert [e for e, answer in zip(expressions, answers, strict=True) if answer != 1] == []
