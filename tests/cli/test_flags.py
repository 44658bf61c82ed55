"""Flags are read as a C compiler reads them."""

import click
import pytest

from cxx2cl.flags import parse


def test_values_may_be_joined_or_separate():
    options = parse('-Ia -I "b c" -isystemd -isystem e -include f.h -includeg.h')
    assert options.include_dirs == ["a", "b c"]
    assert options.system_dirs == ["d", "e"]
    assert options.forced_includes == ["f.h", "g.h"]


def test_definitions_keep_their_order():
    options = parse("-DA -UA -D B=x=y -U B '-DF(x)=x + 1' -DE=")
    assert options.macros == [
        ("A", "1"),
        ("A", None),
        ("B", "x=y"),
        ("B", None),
        ("F(x)", "x + 1"),
        ("E", ""),
    ]


def test_a_value_that_looks_like_a_flag_stays_a_value():
    assert parse("-I -w -I -cl-x").include_dirs == ["-w", "-cl-x"]


def test_flags_of_other_compilers():
    options = parse("-x clc++ -cl-std=clc++1.0 -O -O3 -W -Wall -w -cl-mad-enable -cl-nv-opt=2")
    assert options.standard == "CLC++1.0"
    assert options.warnings == ["extra", "all", "no-everything"]
    assert options.driver_options == ["-cl-mad-enable", "-cl-nv-opt=2"]
    assert not parse("-cl-std=CL1.2").cxx
    assert not parse("-x cl").cxx
    assert parse("-c -g -x cl -std=clc++ -std=c++17").cxx


def test_limits_kept_macros_and_instantiations():
    options = parse("--max-clones 5 --keep-macro T=0x10 --instantiate 'f = g<a, b == 1>'")
    assert options.limits.clones == 5
    assert options.kept_macros == {"T": 16}
    assert options.instantiate == {"f": "g<a, b == 1>"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_of_flags_as_people_save_them(folder, encoding):
    (folder / "flags").write_bytes('-I "caf\xe9 x"\r\n-I y\r\n'.encode(encoding))
    assert parse("@flags").include_dirs == ["caf\xe9 x", "y"]


def test_files_of_flags_nest(folder):
    (folder / "outer").write_text('-DA\n@inner -I "x y"\n')
    (folder / "inner").write_text("-DB")
    options = parse("@outer -DC")
    assert [name for name, _ in options.macros] == ["A", "B", "C"]
    assert options.include_dirs == ["x y"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-fno-such-thing", "-fno-such-thing"),
        ("-cl-std=CL9", "CL9"),
        ("-D=1", "-D needs"),
        ("-D-A", "-D needs"),
        ("-U", "-U"),
        ("-UA=1", "-U needs"),
        ("-I", "requires an argument"),
        ("--keep-macro TILE", "TILE=16"),
        ("--keep-macro TILE=1.5", "TILE=16"),
        ("--keep-macro TILE=9999999999", "TILE=16"),
        ("--instantiate f<int>", "sum_f=sum<float>"),
        ("--instantiate a=f<int> --instantiate a=f<char>", "two kernels"),
        ("--max-errors 0", "--max-errors"),
        *[
            (f"-finput-charset={name}", f"not '{name}'")
            for name in ("", "klingon", "rot13", "idna")
        ],
        ("-finput-charset=unicode_escape", "needs an encoding"),
        ("@wide", "save it as UTF-8"),
        ("@missing", "cannot read '@missing'"),
        ("@loop", "names itself"),
        ("-I 'open", "quotation"),
    ],
)
def test_wrong_usage(folder, flags, message):
    (folder / "loop").write_text("@loop")
    (folder / "wide").write_bytes("-DA".encode("utf-16-le"))
    with pytest.raises(click.UsageError) as caught:
        parse(flags)
    assert message in caught.value.format_message()


@pytest.mark.parametrize(
    ("typed", "folders"),
    [
        (r"-I C:\src\inc -I..\new\table", [r"C:\src\inc", r"..\new\table"]),
        (r"-I C:\src\ -IC:\ -I x", ["C:\\src\\", "C:\\", "x"]),
        (
            r'-I "C:\Program Files\sdk\" -I \\host\share',
            ["C:\\Program Files\\sdk\\", r"\\host\share"],
        ),
        ("-I C:\\src\\\r\n-I 'a\\ b'", ["C:\\src\\", r"a\ b"]),
        ("-I my\\ dir \\\n -I it\\'s -I ''", ["my dir", "it's", ""]),
    ],
)
def test_paths_stay_as_typed(folder, typed, folders):
    (folder / "flags").write_bytes(typed.encode())
    assert parse("@flags").include_dirs == parse(typed).include_dirs == folders


def test_escapes_in_definitions():
    options = parse(r"""-DA=\"a\\n\" -D "B=\"b\n\"" -DC=C:\src -DD=\'d\'""")
    assert [body for _, body in options.macros] == [r'"a\n"', r'"b\n"', r"C:\src", "'d'"]
