"""Verification on real drivers, on none, and on drivers that misbehave."""

import os
import select
import signal
import subprocess
import sys

import pytest
from harness import stages
from harness.drivers import platforms
from harness.tools import GETTER, KERNEL, call, cxx2cl, require

from cxx2cl.host.driver_log import refusal


@pytest.fixture(autouse=True)
def _source(folder, monkeypatch):
    monkeypatch.delenv("PYOPENCL_CTX", raising=False)
    (folder / "fill.clpp").write_text(KERNEL)


@pytest.fixture
def no_drivers(tmp_path):
    """An environment with an empty list of drivers. pyopencl adds those in its own folder."""
    (tmp_path / "vendors").mkdir()
    (tmp_path / "sitecustomize.py").write_text(
        "import os, pyopencl\nos.environ['PYOPENCL_HOME'] = os.path.dirname(__file__)\n"
    )
    return {"OCL_ICD_VENDORS": tmp_path / "vendors", "PYTHONPATH": tmp_path}


def install_driver(folder, env, action):
    """A driver that does `action`, in C, as it is loaded."""
    require("gcc")
    code = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    code += f"__attribute__((constructor)) static void load(void) {{ {action}; }}\n"
    call("gcc", "-shared", "-xc", "-", "-o", "driver.so", input=code)
    (env["OCL_ICD_VENDORS"] / "bad.icd").write_text(f"{folder}/driver.so\n")


def test_verbose_names_kernels_and_devices():
    lines = cxx2cl("fill.clpp", "-v", "--device", "all").stderr.splitlines()
    assert all(line.startswith("built fill on ") for line in lines)
    for platform in platforms():
        assert any(platform in line for line in lines)
    assert "Oclgrind" in lines[-1]  # a simulator is the last choice
    assert cxx2cl("fill.clpp", "-v").stderr == lines[0] + "\n"


def test_a_file_with_no_kernel():
    assert "no kernel" in cxx2cl("-", "-v", "--device", "all", input=GETTER).stderr


def test_choosing_a_device():
    assert "Oclgrind" in cxx2cl("fill.clpp", "-v", env={"PYOPENCL_CTX": "oclgrind"}).stderr
    assert "Oclgrind" in cxx2cl("fill.clpp", "--device", "no such device", status=2).stderr
    assert "PYOPENCL_CTX" in cxx2cl("fill.clpp", env={"PYOPENCL_CTX": "nothing"}, status=2).stderr


@pytest.mark.parametrize("platform", platforms())
def test_a_refusal_points_at_the_users_line(folder, platform):
    source = 'kernel void k(global int* out) {\n    out[0] = 1;\n    asm("" : "=?"(out[0]));\n}\n'
    (folder / "k.clpp").write_text(source)
    done = cxx2cl("k.clpp", "-o", "k.cl", "--device", platform, status=3)
    assert done.stderr.startswith("k.clpp:3:")
    assert "refused the output" in done.stderr
    assert not (folder / "k.cl").exists()


@pytest.mark.parametrize("platform", platforms())
def test_a_function_that_the_driver_lacks(platform):
    source = "\nint vendor_only(int);\nkernel void k(global int* o) { *o = vendor_only(1); }\n"
    assert "<stdin>:2:5:" in cxx2cl("-", "--device", platform, input=source, status=3).stderr


@pytest.mark.parametrize(
    "entry",
    [
        "<kernel>:{}:5: error: no good",
        "error: /tmp/a b.cl:{}:5 <Spelling=/x.h:1:2>: no good",
        '"/tmp/OCL1.cl", line {}: error: no good',
    ],
)
def test_the_formats_of_build_logs(entry):
    run = stages("kernel void k(global int* out) {\n\n\n  out[0] = 7;\n}")
    line = next(n for n, text in enumerate(run.output.code.split("\n"), 1) if "= 7" in text)
    attempt = {"device": "D", "lacks": [], "kernel": None, "error": "", "log": entry.format(line)}
    [error] = refusal(run, attempt)
    assert (error.location.line, error.message) == (4, "D refused the output: no good")


def test_driver_flags_reach_the_driver():
    cxx2cl("fill.clpp", "-cl-fast-relaxed-math")
    assert "refused" in cxx2cl("fill.clpp", "-cl-no-such-flag", "--device", "all", status=3).stderr


@pytest.mark.skipif("Portable" not in platforms(), reason="needs PoCL")
def test_a_device_that_lacks_what_the_program_needs():
    source = "kernel void k(global uint* out) { out[0] = sub_group_ballot(1).x; }"
    env = {"PYOPENCL_CTX": "Portable"}
    assert "not verified: it needs" in cxx2cl("-", input=source, env=env).stderr
    assert "lacks" in cxx2cl("-", "--verify", input=source, env=env, status=3).stderr


def test_no_driver(folder, no_drivers):
    done = cxx2cl("fill.clpp", "-o", "fill.cl", env=no_drivers)
    assert done.stderr.count("warning:") == 1
    assert "pip install" in done.stderr
    assert (folder / "fill.cl").exists()
    cxx2cl("fill.clpp", "-o", "strict.cl", "--verify", env=no_drivers, status=3)
    assert not (folder / "strict.cl").exists()
    assert "pocl-opencl-icd" in cxx2cl("devices", env=no_drivers).stdout


@pytest.mark.parametrize(
    ("fault", "seconds", "message"),
    [("abort()", 300, "crashed (Aborted)"), ("pause()", 3, "did not answer within 3 s")],
)
def test_a_driver_that_crashes_or_hangs(folder, no_drivers, fault, seconds, message):
    install_driver(folder, no_drivers, fault)
    args = ["fill.clpp", "-o", "fill.cl", "--verify-timeout", seconds]
    assert message in cxx2cl(*args, env=no_drivers, status=3).stderr
    assert not (folder / "fill.cl").exists()


def test_ctrl_c_while_a_driver_hangs(folder, no_drivers):
    os.mkfifo("alive")
    install_driver(folder, no_drivers, 'fopen("alive", "w"); pause()')
    (folder / "fill.cl").write_text("old")
    process = subprocess.Popen(
        [sys.executable, "-m", "cxx2cl", "fill.clpp", "-o", "fill.cl"],
        stderr=subprocess.PIPE,
        env=os.environ | no_drivers,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("alive") as alive:  # this returns once the driver is loaded
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
        assert select.select([alive], [], [], 60)[0], "the driver's process must end too"
    assert (folder / "fill.cl").read_text() == "old"


@pytest.mark.parametrize("platform", platforms())
def test_a_home_that_cannot_be_written(tmp_path, platform):
    (scratch := tmp_path / "scratch").mkdir()
    env = {"HOME": "/dev/null", "XDG_CACHE_HOME": "/dev/null", "TMPDIR": scratch}
    assert "built fill" in cxx2cl("fill.clpp", "--device", platform, "-v", env=env).stderr
    assert list(scratch.iterdir()) == []


def test_devices():
    listing = cxx2cl("devices", env={"PYOPENCL_CTX": "oclgrind"}).stdout
    assert "* Oclgrind Simulator" in listing
    assert listing.count("native C++:") >= len(platforms())


def test_macros_from_a_device():
    source = "__OPENCL_VERSION__ cl_khr_3d_image_writes\n"
    assert cxx2cl("-", "-E", input=source).stdout.split() == ["120", "cl_khr_3d_image_writes"]
    version, extension = cxx2cl("-", "-E", "--macros-from", "oclgrind", input=source).stdout.split()
    assert version.isdigit()
    assert extension == "1"
