"""The wheel and the sdist work away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from harness.tools import GETTER, ROOT, call


@pytest.mark.parametrize("route", [["--wheel"], []], ids=["wheel", "sdist"])
def test_install(folder, tmp_path, route):
    # With no flag, `build` makes the sdist and then the wheel from that.
    call(sys.executable, "-m", "build", "--no-isolation", *route, "-o", tmp_path / "dist", ROOT)
    [wheel] = tmp_path.glob("dist/*.whl")
    venv.create(home := tmp_path / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin" / "python"]
    call(*pip, "install", "--no-deps", "--no-index", wheel)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    command = home / "bin" / "cxx2cl"
    files = sorted(packages.rglob("*"))

    assert call(command, "--cmake-dir").stdout == f"{packages}/cxx2cl/cmake\n"
    assert call(command, "--include-dir").stdout == f"{packages}/cxx2cl/host_include\n"
    for header in (ROOT / "cxx2cl").glob("*include/**/*"):
        assert (packages / header.relative_to(ROOT)).exists()
    for name in ("py.typed", "grammar/cxx2cl.lark", "cmake/cxx2clConfig.cmake"):
        assert (packages / "cxx2cl" / name).exists()

    # It needs no home folder, and builds no tables.
    (folder / "k.clpp").write_text("#include <array>\n" + GETTER)
    homeless = {"HOME": "/dev/null", "XDG_CACHE_HOME": "/dev/null"}
    code = call(command, "k.clpp", "--verify", env=homeless).stdout
    assert "_g_test_get_a" in code
    page = call(command, "explain", "k.clpp", "--format", "html", env=homeless).stdout
    assert "_g_test_get_a" in page and "class Rows" in page
    assert sorted(packages.rglob("*")) == files

    if route:
        shutil.rmtree(packages / "cxx2cl" / "syntax" / "__pycache__")
        runs = [
            subprocess.Popen([command, "k.clpp", "--no-verify", "-o", "k.cl"]) for _ in range(16)
        ]
        assert [run.wait() for run in runs] == [0] * 16
        assert (folder / "k.cl").read_text() == code

        (packages / "cxx2cl" / "grammar" / "cxx2cl.tables").write_bytes(b"damaged")
        assert call(command, "k.clpp", "--no-verify").stdout == code
