import math

import pytest

from cxx2cl.sema.expressions import literals
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.syntax.nodes import CharLiteral, NumberLiteral, StringLiteral


def at():
    return Location(SourceFile("test.clpp", ""), 1, 1, None, None)


def read(text):
    if text[0] in "0123456789.":
        return literals.number(NumberLiteral(at(), text))
    if '"' in text[:4] and text[0] != "'":
        return literals.string_bytes(StringLiteral(at(), [text]))
    return literals.character(CharLiteral(at(), text))


@pytest.mark.parametrize(
    ("text", "type_name", "value", "spelling"),
    [
        ("0", "int", 0, "0"),
        ("2147483648", "long", 2**31, "2147483648"),
        ("0x80000000", "uint", 2**31, "0x80000000"),
        ("0xFFFFFFFFFFFFFFFF", "ulong", 2**64 - 1, "0xFFFFFFFFFFFFFFFF"),
        ("9223372036854775808", "ulong", 2**63, None),
        ("4294967296u", "ulong", 2**32, "4294967296u"),
        ("017", "int", 15, "017"),
        ("0b1'01u", "uint", 5, None),
        ("1'000", "int", 1000, "1000"),
        ("7LL", "long long", 7, "7L"),
        ("0xfull", "unsigned long long", 15, "0xful"),
        ("0x1e5", "int", 0x1E5, "0x1e5"),
        ("12_km", "unsigned long long", 12, None),
        ("1.5_km", "long double", 1.5, None),
        ("09.5", "double", 9.5, "09.5"),
        ("1e3f", "float", 1000.0, "1e3f"),
        (".5h", "half", 0.5, ".5h"),
        ("1.L", "long double", 1.0, "1."),
        ("0x1.8p-1f", "float", 0.75, "0x1.8p-1f"),
        ("1e39f", "float", math.inf, None),
        ("1e-99999999999f", "float", 0.0, "1e-99999999999f"),
        # Through double this would land on a tie, and round down.
        ("1.00000005960464477539062500001f", "float", 1 + 2**-23, ...),
        ("'a'", "char", 97, "'a'"),
        ("'\\n'", "char", 10, "'\\n'"),
        ("'\\xff'", "char", -1, None),
        ("'\\101'", "char", 65, None),
        ("'ab'", "int", 0x6162, None),
        ("u'\\u00e9'", "char16_t", 0xE9, None),
        ("U'\U0001f600'", "char32_t", 0x1F600, None),
        ("'x'_tag", "char", 120, "'x'"),
    ],
)
def test_type_value_and_spelling(text, type_name, value, spelling):
    literal = read(text)
    assert (literal.type.name, literal.value) == (type_name, value)
    assert literal.text == (text if spelling is ... else spelling)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("08", "not a valid octal"),
        ("0b12", "not a valid binary"),
        ("0x", "not a valid hexadecimal"),
        ("1f", "invalid suffix 'f'"),
        ("1lL", "invalid suffix"),
        ("1.0u", "invalid suffix 'u'"),
        ("1.2.3", "invalid suffix"),
        ("1.0e+", "exponent"),
        ("0x1.8", "needs an exponent"),
        ("0x'1", "separator"),
        ("18446744073709551616", "64 bits"),
        ("1" * 5000, "at most"),
        ("''", "empty"),
        ("'hello'", "too many"),
        ("'\u00e9'", "does not fit"),
        ('"\\x100"', "8 bits"),
        ('"C:\\users"', "no Unicode character"),
        ('L"a"', "wide strings"),
    ],
)
def test_malformed_literals(text, message):
    with pytest.raises(SourceError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([r'"a\tb\0\\"'], b"a\tb\0\\"),
        ([r'"\x4"', '"1"'], b"\x041"),
        ([r'R"x(a\n)")x"_id'], b'a\\n)"'),
        (['"\u00e9\\u00e9"'], b"\xc3\xa9\xc3\xa9"),
        (['"\u00e9"', 'u8"!"'], b"\xc3\xa9!"),
    ],
)
def test_strings(pieces, expected):
    assert literals.string_bytes(StringLiteral(at(), pieces)) == expected
