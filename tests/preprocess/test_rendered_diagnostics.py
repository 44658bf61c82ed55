import json
from pathlib import Path

from preprocessing import attempt, report, write

from cxx2cl.source.diagnostics import Diagnostic, Note
from cxx2cl.source.location import NOWHERE, Location, SourceFile
from cxx2cl.source.render import render, to_json

MISTAKES = [
    "#error TILE is too big // why",
    "#warning old",
    "#inclde <array>",
    "#include",
    "#include <a.h",
    '#include "a.h',
    '#include "nowhere.h"',
    "#include <opencv/cv.h>",
    '#include "inc/outer.h"',
    "#define",
    "#define F(a, a) a",
    "#define F(a b) a",
    "#define F(a",
    "#define F(..., a)",
    "#define F(a) #pragma unroll",
    "#define F(a) a ##",
    "#define F(...) __VA_OPT__(",
    "#define A 1\n#define A 2",
    "#define F(a) a\nF(pair<int, int>)",
    "#define F(a, b, ...) a\nF(1)",
    "#define F(a) a\nF(1;\nint b;",
    "#define CAT(a, b) a ## b\n#define PLUS(a) CAT(a, +)\nint PLUS(x);",
    "#if 1\nint a;",
    "#endif",
    "#if 0\n#else\n#elif 1\n#endif",
    "#if 0\n#else if 1\n#endif",
    "#ifdef A || B\n#endif",
    "#if\n#endif",
    "#if A = 1\n#endif",
    "#if (1\n#endif",
    "#if 1 +\n#endif",
    "#if 1.5\n#endif",
    "#if 1 / 0\n#endif",
    "#if 99999999999999999999\n#endif",
    f"#if {'9' * 5000}x\n#endif",
    "#if sizeof(int) == 4\n#endif",
    "#if defined(\n#endif",
    "#line x",
    '#line 90 "made.cl"\n#error here',
    "_Pragma(unroll)",
    'char* s = "open;',
    'auto s = R"x(open)";',
    "int a; /* open",
    "\tint\ta = 1 @ 2;",
    "int 変数 = \u22121;",
    "int a\x1b[2J;",
    "a \\ b",
]


def test_whole_diagnostics(tmp_path, monkeypatch, golden):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"inc/outer.h": '\n#include "inner.h"', "inc/inner.h": "#error inside"})
    reports = [report(source, include_dirs=["lib"]) for source in MISTAKES]
    assert all(reports)
    text = "\n".join(reports).encode("ascii", "backslashreplace").decode()
    golden(Path(__file__).with_name("diagnostics.txt"), text)


def at(text, column, name="k"):
    return Location(SourceFile(name, text), 1, column, None, None)


def test_a_long_line_is_cut_around_the_caret():
    location = at("a" * 5000 + "X" + "b" * 5000, 5001)
    _, line, caret = render(Diagnostic("error", "here", location)).split("\n")
    assert len(line) < 140
    assert line[caret.index("^")] == "X"


def test_the_caret_allows_for_wide_characters():
    _, _, caret = render(Diagnostic("error", "here", at("変数X", 3))).split("\n")
    assert caret.endswith("|     ^")


def test_the_users_text_cannot_drive_the_terminal():
    location = at("a\x1b[2J\u202e\udce9", 1, name="x\n\x07.cl")
    text = render(Diagnostic("error", "bad \x1b[0m", location))
    assert all(line.isprintable() for line in text.split("\n"))
    assert text.count("\n") == 2


def test_no_place_is_shown_for_a_built_in():
    diagnostic = Diagnostic("error", "bad", None, [Note("note", "declared", NOWHERE)])
    assert render(diagnostic) == "error: bad\nnote: declared"


def test_colour_on_request():
    assert render(Diagnostic("error", "bad", None), True).startswith("\x1b[1;31merror:\x1b[0m")


def test_a_long_chain_of_macros_is_shortened():
    chain = "".join(f"#define A{n} A{n + 1}\n" for n in range(50))
    text = report(chain + "#define A50 @\nA0")
    assert text.count("in the macro") == 6
    assert "through 45 more macros" in text


def test_json():
    (diagnostic,) = attempt("#define A `\n  A")[1]
    assert json.loads(json.dumps(to_json(diagnostic))) == {
        "severity": "error",
        "message": "the character '`' cannot stand here",
        "file": "k.clpp",
        "line": 2,
        "column": 3,
        "flag": None,
        "notes": [
            {
                "kind": "note",
                "message": "in the macro 'A'",
                "file": "k.clpp",
                "line": 1,
                "column": 11,
            },
            {
                "kind": "help",
                "message": "write ' instead",
                "file": None,
                "line": None,
                "column": None,
            },
        ],
    }
