import pytest
from preprocessing import report, words, write

from cxx2cl.options import Limits
from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.files import read_source


def doubling(first, step):
    return first + "".join(step.format(n=n + 1, m=n) + "\n" for n in range(60))


@pytest.mark.parametrize(
    "source",
    [
        doubling("#define A0 x\n", "#define A{n} A{m} A{m}") + "A60",
        doubling("#define A0\n", "#define A{n} A{m} A{m}") + "A60",
        doubling("#define A0 1+\n", "#define A{n} A{m} A{m}") + "#if A60 1\n#endif",
        doubling("#define A0 1+\n", "#define A{n} A{m} A{m}") + "#pragma unroll A60",
        doubling("#define A0(x) x\n", "#define A{n}(x) A{m}(x x)") + "A60(x)",
        doubling("#define A0(x) x\n", "#define A{n}(x) A{m}(x ## x)") + "A60(x)",
        doubling("#define A0(x) x\n", "#define A{n}(x) A{m}(#x)") + "A60(x)",
    ],
    ids=["tokens", "nothing", "if", "pragma", "arguments", "paste", "string"],
)
def test_runaway_macros(source):
    message = report(source, limits=Limits(macro_tokens=50_000))
    assert message.startswith("k.clpp:62:")
    assert "limit of 50000 tokens" in message
    assert "--max-macro-tokens" in message


def test_many_small_uses_are_no_runaway():
    source = "#define F(x) (x + 1)\n" + "F(F(2))\n" * 2000
    assert len(words(source, limits=Limits(macro_tokens=100))) == 9 * 2000


@pytest.mark.parametrize("first", ["x", ""])
def test_all_uses_together_are_bounded(first):
    macros = doubling(f"#define A0 {first}\n", "#define A{n} A{m} A{m}")
    limits = Limits(tokens=200_000, macro_tokens=50_000)
    assert report(macros + "A10 " * 10, limits=limits) == ""
    message = report(macros + "A10 " * 100, limits=limits)
    assert message.startswith("k.clpp:62:")
    assert "limit of 200000 tokens" in message
    assert "--max-tokens" in message


def test_one_use_needs_only_its_own_limit_raised():
    source = doubling("#define A0\n", "#define A{n} A{m} A{m}") + "A12 x"
    assert words(source, limits=Limits(tokens=5000, macro_tokens=100_000)) == ["x"]


def test_a_long_chain_of_macros_needs_no_stack():
    chain = "".join(f"#define A{n} A{n + 1}\n" for n in range(5000))
    assert words(chain + "A0") == ["A5000"]


def test_long_conditions_and_chains_of_branches():
    branches = "".join(f"#elif {n} == 999\nb{n}\n" for n in range(1000))
    assert words(f"#if {'0 + ' * 5000}0\n{branches}#endif") == ["b999"]


@pytest.mark.parametrize(
    "source",
    [
        f"#if {'(' * 30}1{')' * 30}\n#endif",
        f"#if {'1 ? ' * 30}1{' : 1' * 30}\n#endif",
        f"#define F(x) x\n{'F(' * 30}1{')' * 30}",
    ],
)
def test_nesting(source):
    assert "--max-nesting" in report(source, limits=Limits(nesting=20))
    assert report(source, limits=Limits(nesting=40)) == ""


def test_include_depth(tmp_path):
    write(tmp_path, {"a.h": '#include "a.h"'})
    message = report("#include <a.h>", include_dirs=[str(tmp_path)])
    assert "nested more than 200 deep" in message
    assert "'a.h' includes itself" in message
    assert "--max-include-depth" in message
    assert message.count("\n") < 15


def test_includes_that_double(tmp_path):
    write(tmp_path, {f"{n}.h": f"#include <{n + 1}.h>\n" * 2 for n in range(40)} | {"40.h": ""})
    limits = Limits(input_bytes=1 << 20)
    assert "--max-input-bytes" in report(
        "#include <0.h>", include_dirs=[str(tmp_path)], limits=limits
    )


def test_input_size(tmp_path):
    write(tmp_path, {"k": "x" * 100})
    assert len(read_source(str(tmp_path / "k"), 100).text) == 100
    with pytest.raises(FatalError, match="input limit of 99 bytes"):
        read_source(str(tmp_path / "k"), 99)
