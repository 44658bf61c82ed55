"""Random macros and conditions must give the tokens that `g++ -E` gives."""

import shutil
import subprocess

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from preprocessing import attempt, split

pytestmark = [
    pytest.mark.skipif(not shutil.which("g++"), reason="needs g++"),
    pytest.mark.filterwarnings("ignore:Generating overly large repr"),
]

# Each macro's head, and the parameters that its body may use.
HEADS = {
    "A": [],
    "B": [],
    "F(x)": ["x"],
    "G(x, y)": ["x", "y"],
    "V(x, ...)": ["x", "__VA_ARGS__"],
}
WORDS = ["A", "B", "F", "G", "V", "k", "1", "+", '"s"', ""]


def sequences(atoms):
    def calls(inner):
        return st.one_of(
            st.builds("F({})".format, inner),
            st.builds("G({},{})".format, inner, inner),
            st.builds("V({})".format, st.lists(inner, max_size=3).map(",".join)),
            st.builds("({})".format, inner),
            st.builds("S({})".format, inner),
            st.lists(inner, min_size=2, max_size=3).map(" ".join),
        )

    return st.recursive(st.sampled_from(atoms), calls, max_leaves=6)


def definitions(head, parameters):
    atoms = [*WORDS, "A ## B", "k ## 1"]
    for name in parameters:
        atoms += [name] * 4 + [f"#{name}", f"k ## {name}", f"{name} ## {parameters[0]}"]
    if "__VA_ARGS__" in parameters:
        atoms += ["__VA_OPT__(k x)", "__VA_OPT__(x) ## 1", "(k, ## __VA_ARGS__)"]
    return sequences(atoms).map(lambda body: f"#define {head} {body}\n")


PROGRAMS = st.builds(
    lambda *parts: "#define Q(...) #__VA_ARGS__\n#define S(...) Q(__VA_ARGS__)\n" + "".join(parts),
    *[definitions(head, parameters) for head, parameters in HEADS.items()],
    st.lists(sequences(WORDS), min_size=2, max_size=4).map(" ; ".join),
)

NUMBERS = split("0 1 2 7 63 1u 0u 0x7fffffffffffffff 0xffffffffffffffff 'a' true x")
OPERATORS = split("+ - * / % << >> < <= > >= == != & | ^ && ||")
CONDITIONS = st.recursive(
    st.sampled_from([*NUMBERS, "defined(x)"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "~", "!"]), inner),
        st.builds("{} ? {} : {}".format, inner, inner, inner),
    ),
    max_leaves=8,
)


def both(source):
    """Our tokens and GCC's; None for whichever reports an error."""
    command = ["g++", "-E", "-P", "-w", "-undef", "-std=gnu++20", "-x", "c++", "-"]
    gcc = subprocess.run(command, input=source, capture_output=True, text=True)
    result, diagnostics = attempt(source)
    ours = None if diagnostics else [token.text for token in result.tokens[:-1]]
    return ours, None if gcc.returncode else split(gcc.stdout)


def assert_same_as_gcc(source):
    ours, gcc = both(source)
    assert ours == gcc


@given(PROGRAMS)
def test_macros(source):
    ours, gcc = both(source)
    assume(gcc is not None)  # it also reports faults in arguments that the result does not use
    # Whether an empty expansion leaves a space in a string is each compiler's choice.
    assert [text.replace(" ", "") for text in ours] == [text.replace(" ", "") for text in gcc]


@given(CONDITIONS)
def test_conditions(condition):
    bits = "".join(f"#if ({condition}) >> {n} & 1\nb{n}\n#endif\n" for n in (0, 1, 2, 5, 62, 63))
    assert_same_as_gcc(f"{bits}#if ({condition}) * 0 - 1 < 0\nsigned\n#endif\n")


@pytest.mark.parametrize(
    "source",
    [
        "#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)",
        "#define E\n#define D(m) m E\n#define X(...) __VA_ARGS__\n"
        "#define R() r D(I)()()\n#define I() R\nX(X(X(R())))",
        "#define F(x) x\n#define A F(A\nA)",
        "#define F(x) [x]\nF\n#define Y\n(1)",
        "#define L(x) x __LINE__\nL(\n__LINE__\n)",
        '#define S(x) #x\nS(  a  /**/ "\\n"\n\'"\'  ) S(R"(\\)")',
    ],
)
def test_corners(source):
    assert_same_as_gcc(source)
