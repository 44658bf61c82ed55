import codecs

import pytest
from preprocessing import report, split, tokens, words

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.files import read_source

KERNEL = "#define N \\\n  4\n// {}\nint a = N;\n/* {} */\nint b;\n"
PLAIN = KERNEL.format("x", "y")
WESTERN = KERNEL.format("Größe, café", "déjà vu")
TYPOGRAPHIC = KERNEL.format("it\u2019s \u201cx\u201d \u2013 5 €", "a…")
JAPANESE = KERNEL.format("表示が可能です", "可能")

SAVED = {
    "utf-8": WESTERN.encode(),
    "utf-8 with a mark": WESTERN.encode("utf-8-sig"),
    "utf-16 little": codecs.BOM_UTF16_LE + WESTERN.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big": codecs.BOM_UTF16_BE + WESTERN.encode("utf-16-be"),
    "utf-16 and one byte of ctrl-z": WESTERN.encode("utf-16") + b"\x1a",
    "utf-16 and one byte of nul": WESTERN.encode("utf-16") + b"\0",
    "latin-1": WESTERN.encode("latin-1"),
    "windows-1252": TYPOGRAPHIC.encode("cp1252"),
    "shift-jis": JAPANESE.encode("shift_jis"),
    "shift-jis, damaged": JAPANESE.encode("shift_jis").replace(b"/* ", b"/* \x85 "),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "crlf twice": PLAIN.replace("\n", "\r\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "tabs and form feeds": PLAIN.replace(" ", "\t\f").encode(),
    "no-break spaces": PLAIN.replace(" ", "\xa0").encode(),
    "a no-break space after a backslash": PLAIN.replace("\\", "\\\xa0").encode(),
    "nul": PLAIN.encode() + b"\0",
    "ctrl-z": PLAIN.encode() + b"\x1a\r\n",
    "no final newline": PLAIN.rstrip().encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_tokens_on_the_same_lines(name):
    assert words(SAVED[name]) == split("int a = 4; int b;")
    assert [token.site.line for token in tokens(SAVED[name])] == [4] * 5 + [6] * 3


@pytest.mark.parametrize(
    ("text", "encoding"), [(WESTERN, "latin-1"), (TYPOGRAPHIC, "cp1252"), (JAPANESE, "cp932")]
)
def test_comments_read_the_same_with_the_flag(text, encoding):
    assert (
        tokens(text.encode(encoding), input_charset=encoding)[0].comment == tokens(text)[0].comment
    )


# Each is a text, an encoding, and where the error is when no flag names that encoding.
DOUBTFUL = {
    "a comment's end": ("int a;\r\n// 可能\r\nint b;\r\n", "cp932", "2:6"),
    "a comment's end in big5": ("// 功 \nint b;", "big5", "1:5"),
    "a comment's end in gbk": ("int a; // 乗\n#define B\nB", "gbk", "1:12"),
    "a first byte that completes a utf-8 character": ("// あﾃ表\nint b;", "cp932", "1:7"),
    "a comment's end in a directive": ("#define A 1 // 表\nA", "cp932", "1:17"),
    "a real backslash after an accent": ("// café\\\nint a;\nint b;", "cp1252", "1:8"),
    "a pragma's end": ("#pragma region 表\nint b;", "cp932", "1:17"),
    "the end of skipped text": ("#if 0\n表\n#else\nint b;\n#endif", "cp932", "2:2"),
    "a space in a skipped directive": ("#if 0\n\xa0#else\nint b;\n#endif", "cp1252", "2:1"),
    "a space in a pragma": ("#pragma\xa0pack(1)", "cp1252", "1:8"),
    "a space": ("int\xa0a;", "cp1252", "1:4"),
    "a string": ('f("café");', "cp1252", "1:3"),
    "a string's end": ('f("表");', "cp932", "1:5"),
    "a false escape": ('f("能n");', "cp932", "1:3"),
    "a raw string": ('f(R"(é)");', "cp1252", "1:3"),
    "a character": ("f(U'é');", "cp1252", "1:3"),
    "a character in a condition": ("#if U'é' == 233\na\n#endif", "cp1252", "1:5"),
    "a name": ("int größe;", "cp1252", "1:7"),
    "a name whose second byte is a letter": ("int ア;", "cp932", "1:5"),
    "a macro's name": ("#define GRÜN\n#ifndef GRÖSSE\na\n#endif", "cp1252", "1:11"),
    "an argument that becomes a string": ("#define S(x) #x\nS(é)", "cp1252", "2:3"),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_byte_that_could_change_the_meaning_needs_the_flag(name):
    text, encoding, place = DOUBTFUL[name]
    message = report(text.encode(encoding))
    assert message.startswith(f"k.clpp:{place}: error: ")
    assert message.count("error:") == 1
    assert "-finput-charset" in message
    assert words(text.encode(encoding), input_charset=encoding) == words(text)


@pytest.mark.parametrize(
    "text",
    [
        "// 可能\n\nint a;",
        "// 可能\n// 表\n\nint a;",
        "/* 可能\n 表*/ int a;",
        "int a; // 可能",
        "#pragma region 表示\nint a;",
        '#if 0\n表示 "表示"\n#endif // 表示\nint a;',
    ],
)
def test_a_byte_that_cannot_needs_none(text):
    assert words(text.encode("cp932")) == ["int", "a", ";"]


def test_a_backslash_after_utf_8_is_a_backslash():
    assert words("// café\\\nint a;\nint b;") == ["int", "b", ";"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mark_overrides_the_flag(encoding):
    assert words("größe".encode(encoding), input_charset="cp932") == ["größe"]


@pytest.mark.parametrize(
    ("source", "name", "plain"),
    [
        ("f(\u201chi\u201d);", "U+201C LEFT DOUBLE QUOTATION MARK", '"'),
        ("c = \u2018a\u2019;", "U+2018 LEFT SINGLE QUOTATION MARK", "'"),
        ("a \u2212 b", "U+2212 MINUS SIGN", "-"),
        ("#if \u22121\n#endif", "U+2212 MINUS SIGN", "-"),
        ("a \u2013 b", "U+2013 EN DASH", "-"),
        ("#pragma unroll 2 \xd7 2", "U+00D7 MULTIPLICATION SIGN", "*"),
        ("a\uff1b", "U+FF1B FULLWIDTH SEMICOLON", ";"),
        ("#include \u201ca.h\u201d", "U+201C LEFT DOUBLE QUOTATION MARK", '"'),
    ],
)
def test_lookalikes_are_named(source, name, plain):
    message = report(source)
    assert message.count("error:") == 1
    assert name in message
    assert message.endswith(f"help: write {plain} instead\n")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\x7fELF\x02\x01\x01\0\0\0\x03\0>", "it is a binary file, not source text"),
        (PLAIN.encode("utf-32"), "it is UTF-32"),
        (PLAIN.encode("utf-16-le"), "UTF-16 without a byte order mark.*=utf-16le"),
        (JAPANESE.encode("utf-16-be"), "UTF-16 without a byte order mark.*=utf-16be"),
        (PLAIN.encode("utf-16")[:-1], "is not valid UTF-16"),
        (b"int a;\r\n\0int b;\r\n", "line 2 has a NUL byte"),
        ("folder", "it is a folder, not a file"),
        (None, "no such file or directory"),
    ],
)
def test_unreadable_files(tmp_path, data, reason):
    path = tmp_path / "k.clpp"
    if data == "folder":
        path.mkdir()
    elif data:
        path.write_bytes(data)
    with pytest.raises(FatalError, match=f"^cannot read '.*k.clpp': .*{reason}"):
        read_source(str(path), 1 << 20)
