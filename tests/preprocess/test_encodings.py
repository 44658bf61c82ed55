import codecs

import pytest
from preprocessing import report, split, tokens, words

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.files import decode_source, read_source

KERNEL = "#define N \\\n  4\n// {}\nint a = N;\n/* {} */\nint b;\n"
PLAIN = KERNEL.format("x", "y")
WESTERN = KERNEL.format("Größe, café", "déjà vu")
TYPOGRAPHIC = KERNEL.format("it\u2019s \u201cx\u201d \u2013 5 €", "a…")
JAPANESE = KERNEL.format("計算が可能", "表示")

SAVED = {
    "utf-8": WESTERN.encode(),
    "utf-8 with a mark": WESTERN.encode("utf-8-sig"),
    "utf-16 little": codecs.BOM_UTF16_LE + WESTERN.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big": codecs.BOM_UTF16_BE + WESTERN.encode("utf-16-be"),
    "utf-16 and one byte of ctrl-z": WESTERN.encode("utf-16") + b"\x1a",
    "utf-16 and one byte of nul": WESTERN.encode("utf-16") + b"\0",
    "utf-32": WESTERN.encode("utf-32"),
    "latin-1": WESTERN.encode("latin-1"),
    "windows-1252": TYPOGRAPHIC.encode("cp1252"),
    "shift-jis": JAPANESE.encode("shift_jis"),
    "shift-jis, one character": KERNEL.format("能", "").encode("shift_jis"),
    "shift-jis, damaged": JAPANESE.encode("shift_jis").replace(b"/* ", b"/* \x85 "),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "crlf twice": PLAIN.replace("\n", "\r\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "tabs and form feeds": PLAIN.replace(" ", "\t\f").encode(),
    "no-break spaces": PLAIN.replace(" ", "\xa0").encode(),
    "a no-break space after a backslash": PLAIN.replace("\\", "\\\xa0").encode(),
    "no-break spaces in latin-1": PLAIN.replace(" ", "\xa0").encode("latin-1"),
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
def test_comments_read_the_same(text, encoding):
    assert tokens(text.encode(encoding))[0].comment == tokens(text)[0].comment


@pytest.mark.parametrize(
    ("string", "escapes"),
    [
        ('"é\\n"'.encode(), 1),
        ('"é\\n"'.encode("latin-1"), 1),
        ('"\u201cx\u201d\\n"'.encode("cp1252"), 1),
        ('"これは表"'.encode("cp932"), 0),
        ('"\u2022x café\\n"'.encode("cp1252"), 1),
        ('"\u201eWort\u201cs ä\\n"'.encode("cp1252"), 1),
        ('"可能\\n"'.encode("cp932"), 1),
        ('"能n"'.encode("cp932"), 0),
        ('"饅頭"'.encode("cp932"), 0),
        ('"お 饅n"'.encode("cp932"), 0),
        (b'"\x82\xa0\xfb\xfc"', 0),  # a character with two codes
        (b'"\x81"', 0),
    ],
)
def test_strings_keep_their_bytes(string, escapes):
    (token,) = tokens(string)
    assert token.text.encode(token.file.encoding, "surrogateescape") == string
    assert token.text.count("\\") == escapes


def test_a_line_may_be_continued_after_an_accent():
    assert words("#define A café\\\n + 1\nA".encode("latin-1")) == ["café", "+", "1"]


@pytest.mark.parametrize(
    ("mark", "last"), [(b"", "功".encode("big5")), (codecs.BOM_UTF8, "表".encode("cp932"))]
)
def test_a_comment_in_another_encoding_hides_no_line(mark, last):
    with pytest.raises(FatalError, match="may be a backslash") as refusal:
        decode_source("k.clpp", mark + b"int a;\r\n// " + last + b"\r\nint b;\r\n")
    assert str(refusal.value.diagnostic.location) == "k.clpp:2:5"


def test_stringifying_keeps_the_bytes_of_the_argument():
    (token,) = tokens("S(é)".encode("latin-1"), macros=[("S(x)", "#x")])
    assert token.text.encode(token.file.encoding, "surrogateescape") == b'"\xe9"'


@pytest.mark.parametrize(
    ("source", "name", "plain"),
    [
        ("f(\u201chi\u201d);", "U+201C LEFT DOUBLE QUOTATION MARK", '"'),
        ("c = \u2018a\u2019;", "U+2018 LEFT SINGLE QUOTATION MARK", "'"),
        ("a \u2212 b", "U+2212 MINUS SIGN", "-"),
        ("#if \u22121\n#endif", "U+2212 MINUS SIGN", "-"),
        ("a \u2013 b".encode("cp1252"), "U+2013 EN DASH", "-"),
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
        (bytes(range(1, 256)), "it is a binary file, not source text"),
        (PLAIN.encode("utf-16-le"), "it looks like UTF-16 without a byte order mark"),
        (PLAIN.encode("utf-16")[:-1], "is not valid UTF-16"),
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
