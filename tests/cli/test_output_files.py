"""Whatever goes wrong, the old output stays whole and the inputs stay untouched."""

import os
import resource
import shlex
import signal
import subprocess
import sys

import pytest
from harness.tools import KERNEL, call, cxx2cl, require

from cxx2cl import cli

FILL = ["fill.clpp", "--no-verify"]


@pytest.fixture(autouse=True)
def old(folder):
    (folder / "fill.clpp").write_text('#include "seven.h"\n' + KERNEL)
    (folder / "seven.h").write_text("#pragma once\n")
    (folder / "old.cl").write_text("old")
    return folder / "old.cl"


def only_the_old_files(folder):
    untouched = (folder / "old.cl").read_text() == "old"
    return untouched and sorted(os.listdir(folder)) == ["fill.clpp", "old.cl", "seven.h"]


@pytest.mark.parametrize("path", ["fill.clpp", "./seven.h", "link", "hard"])
@pytest.mark.parametrize("flag", ["-o", "-MF"])
def test_never_over_an_input(folder, flag, path):
    (folder / "link").symlink_to("seven.h")
    (folder / "hard").hardlink_to("fill.clpp")
    before = (folder / path).read_text()
    assert "it is the input file" in cxx2cl(*FILL, flag, path, status=1).stderr
    assert (folder / path).read_text() == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing.clpp"], "cannot read 'missing.clpp': no such file or directory"),
        (["."], "cannot read '.': it is a folder, not a file"),
        ([*FILL, "-o", "no/such.cl"], "cannot write 'no/such.cl': no such file or directory"),
        ([*FILL, "-o", "."], "cannot write '.': is a directory"),
        ([*FILL, "-o", "/dev/full"], "cannot write '/dev/full': no space left on device"),
        ([*FILL, "-o", "old.cl", "-MF", "no/d"], "cannot write 'no/d': no such file or directory"),
    ],
)
def test_one_clear_line(folder, args, message):
    assert cxx2cl(*args, status=1).stderr == f"cxx2cl: error: {message}\n"
    assert only_the_old_files(folder)


def test_an_error_in_a_flag_names_the_program(folder):
    done = cxx2cl(*FILL, "-include", "no.h", status=1)
    assert done.stderr.startswith("cxx2cl: error: cannot find the header 'no.h'")


def test_a_write_that_stops_halfway(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    env = {"PYTHONDONTWRITEBYTECODE": 1}
    done = cxx2cl(*FILL, "-o", "old.cl", status=1, preexec_fn=limit, env=env)
    assert done.stderr == "cxx2cl: error: cannot write 'old.cl': file too large\n"
    assert only_the_old_files(folder)


def test_an_interrupt_just_before_the_rename(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("cxx2cl.cli.output.os.replace", interrupt)
    assert cli.run([*FILL, "-o", "old.cl"]) == 130
    assert only_the_old_files(folder)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_while_compiling(folder, tmp_path, sent, status):
    os.mkfifo(pipe := tmp_path / "pipe.clpp")
    process = subprocess.Popen(
        [sys.executable, "-m", "cxx2cl", pipe, "-o", "old.cl"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(pipe, "w"):  # this returns once the command is reading
        process.send_signal(sent)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == status
    assert only_the_old_files(folder)


def test_devices_are_written_in_place(folder, old):
    code = cxx2cl(*FILL).stdout
    assert cxx2cl(*FILL, "-o", "/dev/stdout").stdout == code
    assert cxx2cl(*FILL, "-o", "/dev/null").stdout == ""
    with old.open("a") as file:
        cxx2cl(*FILL, "-o", "/dev/stdout", stdout=file)
    assert old.read_text() == "old" + code


@pytest.mark.parametrize("args", [FILL, ["--help"]])
def test_a_closed_pipe_is_quiet(args):
    reader, writer = os.pipe()
    os.close(reader)
    assert cxx2cl(*args, stdout=writer, status=141).stderr == ""
    os.close(writer)


def test_help_on_a_full_disk():
    with open("/dev/full", "w") as full:
        assert "no space left" in cxx2cl("--help", stdout=full, status=1).stderr


def test_links_and_permissions_are_kept(folder, old):
    old.chmod(0o640)
    (folder / "link.cl").symlink_to("old.cl")
    cxx2cl(*FILL, "-o", "link.cl")
    assert (folder / "link.cl").is_symlink()
    assert "fill" in old.read_text()
    assert old.stat().st_mode & 0o777 == 0o640


def test_write_if_changed(old):
    cxx2cl(*FILL, "-o", "old.cl", "--write-if-changed")
    assert "fill" in old.read_text()
    os.utime(old, (1, 1))
    cxx2cl(*FILL, "-o", "old.cl", "--write-if-changed")
    assert old.stat().st_mtime == 1
    cxx2cl(*FILL, "-o", "old.cl")
    assert old.stat().st_mtime > 1


@pytest.mark.parametrize(
    "flags", [["-MMD"], ["-MMD", "-MP"], ["-MMD", "-MT", "$(A) b", "-MQ", "$c"]], ids=" ".join
)
def test_dependency_files_agree_with_gcc(folder, flags):
    require("gcc")
    (folder / "a b").mkdir()
    (folder / "a b" / "#1 $x.h").write_text("#pragma once\n")
    (folder / "system").mkdir()
    (folder / "system" / "s.h").write_text("")
    (folder / "k.clpp").write_text('#include "a b/#1 $x.h"\n#include <s.h>\n')
    args = ["k.clpp", "-isystem", "system", "-o", "k out.cl", *flags]
    cxx2cl(*args, "--no-verify")
    call("gcc", "-c", "-xc", *args, "-MF", "gcc.d")
    ours, theirs = ((folder / n).read_text().replace("\\\n", "") for n in ("k out.d", "gcc.d"))
    assert ours.split() == theirs.split()


def test_md_lists_system_headers(folder):
    (folder / "k.clpp").write_text("#include <cstdint>\n")
    cxx2cl("k.clpp", "--no-verify", "-MD")
    target, source, header, *_ = shlex.split((folder / "k.d").read_text().replace("\\\n", ""))
    assert (target, source, os.path.basename(header)) == ("k.cl:", "k.clpp", "cstdint")


def test_the_dependency_file_of_a_device_goes_in_the_working_folder(folder):
    cxx2cl(*FILL, "-o", "/dev/null", "-MMD")
    assert (folder / "fill.d").read_text().startswith("fill.cl: fill.clpp")


def test_a_name_that_make_would_run_is_refused(folder):
    (folder / "a;b.clpp").write_text(KERNEL)
    assert "cannot name" in cxx2cl("a;b.clpp", "--no-verify", "-MD", status=1).stderr


@pytest.mark.parametrize("command", [[*FILL, "-o"], [*FILL, "-MF"], ["layout", "fill.clpp", "-o"]])
@pytest.mark.parametrize("path", ["outer", "inner", "link"])
def test_never_over_a_file_of_flags(folder, command, path):
    (folder / "outer").write_text("@inner")
    (folder / "inner").write_text("-DA")
    (folder / "link").symlink_to("inner")
    assert "it is the input file" in cxx2cl(*command, path, "@outer", status=1).stderr
    assert (folder / "outer").read_text() + (folder / "inner").read_text() == "@inner-DA"


def test_a_link_to_itself_is_not_replaced(folder):
    (folder / "loop").symlink_to("loop")
    said = cxx2cl(*FILL, "-o", "loop", status=1).stderr
    assert "cannot write 'loop': too many levels of symbolic links" in said
    assert (folder / "loop").is_symlink()
