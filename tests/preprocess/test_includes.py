import pytest
from preprocessing import attempt, report, tokens, words, write

from cxx2cl.options import Limits


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_search_order(tmp_path):
    write(
        tmp_path,
        {
            "sub/a.h": '#include "b.h"\n#include <b.h>\n#include <c.h>\n#include <d.h>',
            "sub/b.h": "beside",
            "i/b.h": "option",
            "s/b.h": "unused",
            "s/c.h": "system",
            "sub/d.h": "lenient",
        },
    )
    options = {"include_dirs": ["i"], "system_dirs": ["s"]}
    assert words('#include "sub/a.h"', **options) == ["beside", "option", "system", "lenient"]
    result, _ = attempt('#include "sub/a.h"', **options)
    assert result.files == ["k.clpp", "sub/a.h", "sub/b.h", "i/b.h", "s/c.h", "sub/d.h"]
    assert result.system_files == {"s/c.h"}


def test_include_next(tmp_path):
    onward = "#if __has_include_next(<a.h>)\n#include_next <a.h>\n#endif\n"
    write(tmp_path, {"1/a.h": "one\n" + onward, "2/a.h": "two\n" + onward})
    assert words("#include <a.h>", include_dirs=["1", "1", "2"]) == ["one", "two"]


@pytest.mark.parametrize(
    "source",
    [
        r'#include "my dir\new\é.h"',
        r'#include "my dir\\new\\é.h"',
        "#  include<my dir//new/é.h> // comment",
        '#define H "my dir/new/é.h"\n#include H',
        "#define H(x) <my dir/x/é.h>\n#include H(new)",
        "#define S(x) #x\n#include S(my dir/new/é.h)",
        "#define new old\n#if __has_include(<my dir/new/é.h>)\nfound\n#endif",
    ],
)
def test_ways_to_name_a_header(tmp_path, source):
    write(tmp_path, {"my dir/new/é.h": "found"})
    assert words(source) == ["found"]


def test_pragma_once_sees_through_links(tmp_path):
    write(tmp_path, {"real/a.h": "#pragma once\nonce"})
    (tmp_path / "alias").symlink_to("real")
    (tmp_path / "b.h").symlink_to("real/a.h")
    assert words('#include "real/a.h"\n#include "alias/a.h"\n#include "b.h"') == ["once"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("#ifndef G\n#define G\na\n#endif", "a undone a"),
        ("#if !defined(G)\n#define G\na\n#endif", "a undone a"),
        ("#ifndef G\n#define G\na\n#else\nb\n#endif", "a b undone a"),
        ("#ifndef G\n#define G\na\n#endif\nb", "a b b undone a b"),
        ("#if !defined(G) || 1\n#define G\na\n#endif", "a a undone a"),
    ],
)
def test_guards(tmp_path, header, expected):
    write(tmp_path, {"a.h": header})
    source = '#include "a.h"\n#include "a.h"\n#undef G\nundone\n#include "a.h"'
    assert words(source) == expected.split()


def test_a_guarded_header_is_read_once(tmp_path):
    write(tmp_path, {"a.h": "#ifndef G\n#define G\na\n#endif"})
    assert words('#include "a.h"\n' * 100, limits=Limits(input_bytes=2000)) == ["a"]


def test_forced_includes_come_after_macros_and_before_the_file(tmp_path):
    write(tmp_path, {"a.h": "N\n#define M 2"})
    assert words("M", forced_includes=["a.h"], macros=[("N", "1")]) == ["1", "2"]
    assert report("", forced_includes=["zz.h"]).startswith("error: cannot find the header 'zz.h'")


def test_system_headers_have_no_comments_or_warnings(tmp_path):
    write(tmp_path, {"s/a.h": "#warning old\n// Words.\na"})
    assert [t.comment for t in tokens("#include <a.h>", system_dirs=["s"])] == [None]


@pytest.mark.parametrize("header", ["opencv2/core.hpp", "cv.h", "CL/cl.h", "Windows.h"])
def test_headers_that_a_device_cannot_have(header):
    assert "host code cannot run on a device" in report(f"#include <{header}>")


def test_a_program_is_not_taken_for_a_header(tmp_path):
    write(tmp_path, {"vector": "#error a program, not a header"})
    assert report("#include <vector>") == ""


def test_a_near_miss_is_suggested(tmp_path):
    write(tmp_path, {"inc/common.h": ""})
    assert "help: did you mean 'inc/common.h'?" in report('#include "inc/Common.H"')


def test_everything_that_the_result_depends_on_is_recorded(tmp_path):
    write(tmp_path, {"i/a.h": "#pragma once\na", "b.h": ""})
    (tmp_path / "link.h").symlink_to("i/a.h")
    source = '#include "a.h"\n#include "link.h"\n#if __has_include("b.h")\n#endif'
    result, _ = attempt(source, include_dirs=["i"])
    assert {path: file.text[-1] for path, file in result.headers.items()} == {
        "i/a.h": "a",
        "link.h": "a",
    }
    assert (result.absent, result.present) == (["a.h"], ["b.h"])
