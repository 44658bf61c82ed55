"""The default command, run as a user runs it."""

import json
import os
import pty

import pytest
from harness.tools import GETTER, KERNEL, call, cxx2cl, require

import cxx2cl as package
from cxx2cl import cli


@pytest.fixture(autouse=True)
def _sources(folder):
    (folder / "fill.clpp").write_text(KERNEL)
    (folder / "bad.clpp").write_text("kernel void k(global int* out) {\n    out[0] = nope;\n}\n")


def test_success_prints_nothing(folder):
    done = cxx2cl("fill.clpp", "-o", "fill.cl")
    assert done.stdout == done.stderr == ""
    assert "__kernel void fill(__global int *out)" in (folder / "fill.cl").read_text()


def test_standard_input_and_output():
    code = cxx2cl("-", "--no-verify", input=GETTER).stdout
    for space in ("global", "local"):
        assert f"__{space} int *_{space[0]}_test_get_a(__{space} test *this)" in code
    assert "_p_test_get_a" in code


def test_help_and_version():
    assert "Examples:" in cxx2cl("--help").stdout
    assert cxx2cl("--version").stdout == f"cxx2cl {package.__version__}\n"
    for name in cli.COMMANDS:
        assert f"cxx2cl {name}" in cxx2cl("-h").stdout
        assert f"Usage: cxx2cl {name}" in cxx2cl(name, "--help").stdout


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["fill.clpp", "bad.clpp"],
        ["fill.clpp", "--embed", "not a name"],
        ["fill.clpp", "--dump", "nothing"],
        ["fill.clpp", "--no-verify", "--device", "all"],
        ["fill.clpp", "--no-verify", "-MD", "-o", "fill.d"],
    ],
)
def test_wrong_usage_exits_2(args):
    assert cxx2cl(*args, status=2).stderr.startswith("cxx2cl: error: ")


def test_an_error_exits_1_and_writes_nothing(folder):
    done = cxx2cl("bad.clpp", "-o", "bad.cl", "-MD", status=1)
    assert done.stderr.startswith("bad.clpp:2:14: error: ")
    assert "\x1b" not in done.stderr
    assert sorted(os.listdir(folder)) == ["bad.clpp", "fill.clpp"]


def test_colour_on_a_terminal():
    ours, theirs = pty.openpty()
    cxx2cl(
        "bad.clpp", "--no-verify", status=1, stderr=theirs, env={"TERM": "xterm", "NO_COLOR": ""}
    )
    assert b"\x1b[1;31merror:" in os.read(ours, 1000)
    os.close(ours), os.close(theirs)


def test_diagnostics_as_json():
    flags = ["--no-verify", "--diagnostics-format", "json"]
    [error] = json.loads(cxx2cl("bad.clpp", *flags, status=1).stderr)
    assert (error["severity"], error["file"], error["line"]) == ("error", "bad.clpp", 2)
    [error] = json.loads(cxx2cl("missing.clpp", *flags, status=1).stderr)
    assert error["file"] is None
    assert json.loads(cxx2cl("fill.clpp", *flags).stderr) == []


@pytest.mark.parametrize("stage", ["tokens", "syntax", "typed", "ir", "spaces"])
def test_dump(stage):
    assert "fill" in cxx2cl("fill.clpp", "--dump", stage).stdout


def test_preprocess_only():
    assert cxx2cl("-", "-E", "-DN=3", input="not C++ N\n").stdout.strip() == "not C++ 3"


def test_no_verify_stays_lean():
    imports = cxx2cl("fill.clpp", "--no-verify", env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "cxx2cl.emit" in imports
    for heavy in ("pyopencl", "numpy", "pygments", "cxx2cl.host"):
        assert heavy not in imports


def test_the_same_bytes_from_any_folder_seed_or_locale(folder):
    (folder / "fill.clpp").write_text(f"// caf\xe9\n{GETTER}{KERNEL}", encoding="utf-8")
    flags = ["--no-verify", "--all-spaces"]
    here = cxx2cl("fill.clpp", *flags, env={"PYTHONHASHSEED": 1, "LC_ALL": "C.UTF-8"})
    there = cxx2cl(folder / "fill.clpp", *flags, cwd="/", env={"PYTHONHASHSEED": 2, "LC_ALL": "C"})
    assert here.stdout == there.stdout


def test_embedding_gives_the_program_to_c(folder):
    require("gcc")
    cxx2cl("fill.clpp", "--no-verify", "--embed", "text", "-o", "fill.h")
    (folder / "main.c").write_text(
        '#include <stdio.h>\n#include "fill.h"\n#include "fill.h"\n'
        "int main(void) { fwrite(text, 1, text_size, stdout); return text[text_size]; }\n"
    )
    call("gcc", "-Wall", "-Wextra", "-Werror", "-pedantic", "main.c")
    assert call("./a.out").stdout == cxx2cl("fill.clpp", "--no-verify").stdout


def test_an_internal_error_is_short_and_has_a_position(monkeypatch, capsys):
    def broken(program, options, reporter):
        kernel = program.kernels[0]
        raise KeyError(kernel.name)

    monkeypatch.setattr("cxx2cl.lower.lower", broken)
    monkeypatch.delenv("CXX2CL_TRACEBACK", raising=False)
    assert cli.run(["fill.clpp", "--no-verify"]) == 4
    text = capsys.readouterr().err
    assert text.startswith("fill.clpp:1:13: error: internal error: KeyError: 'fill'")
    assert "Traceback" not in text

    monkeypatch.setenv("CXX2CL_TRACEBACK", "1")
    assert cli.run(["fill.clpp", "--no-verify"]) == 4
    assert "in broken" in capsys.readouterr().err
