import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from preprocessing import attempt, split, tokens, words

from cxx2cl.preprocess.lexer import tokenize
from cxx2cl.preprocess.text import to_text
from cxx2cl.source.location import SourceFile


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("name", ["a", "_1", "u8", "R", "a$b", "größe", "変数"]),
        ("number", ["1", "1.0f", ".5", "1e-3", "0x1p+4h", "1'000'000ul", "12_km", "1.f"]),
        ("char", ["'a'", r"'\''", "L'x'", "u8'x'", "'\"'", "'a'_c"]),
        ("string", ['""', r'"a\"b"', 'u8"x"', '"//"', 'R"(a")"', 'R"x()"\n)x"', '""_km']),
        ("punct", [">>", ">>=", "->*", "...", "::", ".*", "##", "/", "/=", "."]),
    ],
)
def test_each_is_one_token(kind, texts):
    for text in texts:
        found = tokenize(SourceFile("k", text))
        assert [(t.kind, t.text) for t in found] == [(kind, text), ("end", "")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a+++++b", "a ++ ++ + b"),
        ("<% a<:0:> %>", "{ a [ 0 ] }"),
        ("a<::b> c<::>", "a < :: b > c [ ]"),
        ('"%"PRId64', '"%" PRId64'),
        ("a/**/b//c", "a b"),
        ("fl\\\noat +\\\n= 1\\  \n2", "float += 12"),
        ("a // b \\\n c\nd /\\\n* e *\\\n/", "a d"),
        (r"caf\u00e9", "café"),
        ("v.s01..x", "v . s01 . . x"),
    ],
)
def test_token_boundaries(text, expected):
    assert split(text) == expected.split()


def test_a_raw_string_keeps_its_backslash_and_newline():
    assert split('R"(a\\\nb)" c') == ['R"(a\\\nb)"', "c"]


def test_positions_count_physical_lines():
    found = tokenize(SourceFile("k", 'a b\\\nc d /*\n*/ e \\\n f R"(\n)" g\n\th\n\n'))
    assert [(t.line, t.column) for t in found] == [
        (1, 1), (1, 3), (2, 3), (3, 4), (4, 2), (4, 4), (5, 4), (6, 2), (6, 3),
    ]  # fmt: skip


def comments(source):
    return {token.text: token.comment for token in tokens(source) if token.comment}


def test_comments_attach_to_the_first_token_of_a_line():
    source = """
        // Licence.

        // One.
        /// Two.
        a; // not this
        b; /* trailing */
        c(/* inner */ 1);
        /**
         * Block,
         * more.
         */
        d;
        // ----------
        e;
        // About the macro.
        #define M f /* in the body */
        M;
        // About the use.
        M;
        #define EMPTY
        // Kept.
        EMPTY g;
    """
    assert comments(source) == {
        "a": "One.\nTwo.",
        "b": "trailing",
        "d": "Block,\nmore.",
        "f": "About the use.",
        "g": "Kept.",
    }


def test_text_keeps_lines_and_parts_tokens():
    source = "#define N -\n#define P(x) x\nint a;\n  -N P(1)P(2);\n#pragma unroll 2\nb"
    assert to_text(tokens(source)) == "int a;\n  - - 1 2;\n#pragma unroll 2\nb\n"


PIECES = split("a L u8 R 1 1e .5 . ... + - = > < : :: % * / & 'c' \"s\" _x ( ) ;")


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_text_gives_the_same_tokens_again(pieces):
    balanced = ["x" if piece in "()" else piece for piece in pieces]
    source = "#define I(x) x\n" + "".join(f"I({piece})" for piece in balanced)
    assert words(to_text(tokens(source))) == balanced


WORDS = r"""
    #define #if #ifdef #else #elif #endif #undef #line #pragma #include # ## ( ( ) ) , ... A B
    F(x) F( x __VA_ARGS__ __VA_OPT__ defined _Pragma __has_include __LINE__ 1 0 'a' '' "s"
    " ' \ < > ? : / ! R"( /* */ // unroll push_macro \u0023 é € cl_khr_fp16
"""
FRAGMENTS = [*WORDS.split(), *"\n " * 8, "\n#define F(x,...) ", "\n#define A ", "\n#if "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30), st.sampled_from(["", " "]))
def test_any_text_gives_tokens_or_an_error(fragments, separator):
    result, diagnostics = attempt(separator.join(fragments))
    if result is None:
        assert diagnostics[-1].severity == "error"
    else:
        kinds = {token.kind for token in result.tokens[:-1]}
        assert kinds <= {"name", "number", "char", "string", "punct", "pragma"}
        assert len(set(map(id, result.tokens))) == len(result.tokens)


def test_only_c_has_trigraphs():
    source = '??=define A "what??!" x??(1??)\nA'
    assert words(source, standard="CL1.2") == ['"what|"', "x", "[", "1", "]"]
    assert words('"what??!"') == ['"what??!"']
