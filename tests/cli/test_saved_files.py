"""However a kernel was saved, the command writes the same program."""

import re

import harness
import pytest
from harness.tools import cxx2cl

from cxx2cl import cli

KERNEL = """#define TWICE(x) \\
    ((x) * 2)
struct Box {
    // How many there are.
    int count;
    int* get() { return &count; }
};
kernel void test(global int* out, global uchar* heap) {
    // REMARK

    Box box{3};
    out[0] = TWICE(*box.get());
}
"""


SAVED = {
    "utf-8 with a mark": KERNEL.encode("utf-8-sig"),
    "utf-16": KERNEL.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": KERNEL.replace("REMARK", "Größe").encode("latin-1"),
    "windows-1252": KERNEL.replace("REMARK", "\u201cx\u201d \u2013 5 €").encode("cp1252"),
    "shift-jis": KERNEL.replace("REMARK", "計算が可能").encode("shift_jis"),
    "crlf, also after a backslash": KERNEL.replace("\n", "\r\n").encode(),
    "cr": KERNEL.replace("\n", "\r").encode(),
    "tabs": KERNEL.replace("    ", "\t").encode(),
    "form feeds": KERNEL.replace("};\n", "};\n\f\n").encode(),
    "no-break spaces": KERNEL.replace(" ", "\xa0").encode(),
    "nul": KERNEL.encode() + b"\0",
    "ctrl-z": KERNEL.encode() + b"\x1a",
    "no final newline": KERNEL.rstrip().encode(),
}


@pytest.fixture
def compiled(folder):
    def compile_(data, name="k.clpp", flags=()):
        (folder / name).write_bytes(data)
        assert cli.run([name, "--no-verify", "-o", "k.cl", *flags]) == 0
        return (folder / "k.cl").read_bytes().decode("ascii")

    return compile_


@pytest.mark.parametrize("name", SAVED)
def test_the_same_output(compiled, name):
    assert compiled(SAVED[name]) == compiled(KERNEL.encode())


@pytest.mark.parametrize("name", SAVED)
def test_a_header_may_be_saved_in_another_way(folder, compiled, name):
    (folder / "en tête").mkdir()
    (folder / "en tête" / "k.h").write_bytes(SAVED[name])
    assert compiled('#include "en tête\\k.h"\r\n'.encode()) == compiled(KERNEL.encode())


ACCENTS = """#include <cstdint>
kernel void test(global int* out, global uchar* heap) {
    std::int32_t größe = 1, grosse = 2;
    out[0] = größe + 10 * grosse;
    for (int i = 0; i < sizeof "é1" - 1; ++i) out[i + 1] = (uchar)"é1"[i];
}"""


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "cp850", "utf-16be"])
def test_strings_become_utf_8_and_names_ascii(compiled, encoding):
    code = compiled(ACCENTS.encode(encoding), flags=[f"-finput-charset={encoding}"])
    assert harness.run_c(code) == [21, *"é1".encode()]


def test_the_charset_holds_for_headers_and_standard_input(folder, compiled):
    (folder / "é.h").write_bytes(ACCENTS.encode("cp1252"))
    flags = "-", "--no-verify", "-finput-charset=cp1252"
    piped = cxx2cl(*flags, input='#include "é.h"'.encode("cp1252"), text=False)
    assert piped.stdout.decode() == compiled(ACCENTS.encode())


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_explain_writes_utf_8_whatever_the_comments_hold(folder, form):
    (folder / "k.clpp").write_bytes(KERNEL.replace(";\n", "; // Größe\n").encode("cp1252"))
    assert cli.run(["explain", "k.clpp", "--format", form, "-o", "report"]) == 0
    assert "Box" in (folder / "report").read_text("utf-8")


@pytest.mark.parametrize(
    "comment",
    ["// */ int a; /*", "/* a \\ */", "/* ??/ */", "/* a\rb\fc\x85d\u2028e */", "/* \\\n\n*/"],
)
def test_no_comment_or_file_name_breaks_out(folder, compiled, comment):
    (folder / "a*").mkdir()
    source = f"""#include <cassert>
    {comment}
    int seven() {{ return 7; }}
    kernel void test(global int* out, global uchar* heap) {{
        {comment}
        out[0] = [&] {{ assert(out); return seven(); }}();
    }}"""
    code = compiled(source.encode(), 'a*/"\nint b;??\\')
    without_own_macros = re.sub(r"^#define CXX2CL_(.*\\\n)*", "", code, flags=re.M)
    assert not re.search(r"(\\|\?\?/)\s*$|[\r\f]", without_own_macros, re.M)
    assert harness.run_c(code) == [7]


def test_a_binary_file_gets_one_line(folder, capfd):
    (folder / "k.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert cli.run(["k.png", "--no-verify"]) == 1
    message = "cxx2cl: error: cannot read 'k.png': it is a binary file, not source text\n"
    assert capfd.readouterr().err == message
