"""However a kernel was saved, the command writes the same program."""

import re

import harness
import pytest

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
    def compile_(data, name="k.clpp"):
        (folder / name).write_bytes(data)
        assert cli.run([name, "--no-verify", "-o", "k.cl"]) == 0
        return (folder / "k.cl").read_bytes().decode("ascii")

    return compile_


@pytest.mark.parametrize("name", SAVED)
def test_the_same_output(compiled, name):
    assert compiled(SAVED[name]) == compiled(KERNEL.encode())


@pytest.mark.parametrize("name", SAVED)
def test_a_header_may_be_saved_in_another_way(folder, compiled, name):
    (folder / "en tête").mkdir()
    (folder / "en tête" / "k.h").write_bytes(SAVED[name])
    assert compiled('#include "en tête\\k.h"\r\n'.encode("latin-1")) == compiled(KERNEL.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_strings_keep_their_bytes_and_names_become_ascii(compiled, encoding):
    source = """kernel void test(global int* out, global uchar* heap) {
        int größe = 1, grosse = 2;
        out[0] = größe + 10 * grosse;
        for (int i = 0; i < sizeof "é1" - 1; ++i) out[i + 1] = (uchar)"é1"[i];
    }"""
    assert harness.run_c(compiled(source.encode(encoding))) == [21, *"é1".encode(encoding)]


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
    assert not re.search(r"(\\|\?\?/)\s*$|[\r\f]", code, re.M)
    assert harness.run_c(code) == [7]


def test_a_binary_file_gets_one_line(folder, capfd):
    (folder / "k.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert cli.run(["k.png", "--no-verify"]) == 1
    message = "cxx2cl: error: cannot read 'k.png': it is a binary file, not source text\n"
    assert capfd.readouterr().err == message
