"""`cxx2cl clangd`, and clangd with the configuration that it writes."""

import shutil

from harness.tools import ROOT, call, cxx2cl, require

from cxx2cl.cli import run


def check(path, status=0):
    # With one line, clangd does not try each of its refactorings at each token.
    return call("clangd-19", f"--check={path}", "--check-lines=1", status=status).stderr


def test_the_examples_have_no_errors(folder):
    require("clangd-19")
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("eigen"))
    (folder / "my headers").mkdir()
    (folder / "my headers" / "n.h").write_text("#include <cxx2cl/host>\nfloat3 n = {N, 2, 3};")
    (folder / "slip.clpp").write_text(
        "#include <n.h>\nkernel void k(global float4* v) { *v = float4(n, MINE) * lenght(n); }"
    )
    (folder / ".clangd").write_text("CompileFlags:\n  Add: [-DMINE=1]")
    cxx2cl("clangd", "-I", "my headers", "-DN=1", "--match", r"examples/builds/kernels/.*\.h")
    for path in [*folder.glob("examples/**/*.clpp"), folder / "examples/builds/kernels/body.h"]:
        check(path)
    said = check(folder / "slip.clpp", status=3)
    assert "'lenght'" in said and "1 errors" in said


def test_a_library_may_use_kernel_as_a_name(folder):
    require("clangd-19", "/usr/include/eigen3")
    shutil.copytree(ROOT / "examples" / "eigen", folder, dirs_exist_ok=True)
    cxx2cl("clangd", "-isystem", "/usr/include/eigen3", "--first", "Eigen/Geometry")
    assert "0 errors" in check(folder / "tumble.clpp")


def test_the_users_own_settings_are_kept(folder, capfd):
    path, mine = folder / ".clangd", b"# caf\xe9\r\nIndex:\r\n  Background: Skip\r\n"
    path.write_bytes(mine)
    assert run(["clangd", "-DOLD"]) == 0
    path.write_bytes(path.read_bytes() + b"Hover:\r\n")
    assert run(["clangd", str(folder), "-DNEW"]) == 0
    text = path.read_bytes()
    assert text.startswith(mine) and text.endswith(b"\r\nHover:\r\n")
    assert (text.count(b"-DOLD"), text.count(b"-DNEW")) == (0, 1)

    path.write_bytes(damaged := text.replace(b"# End", b"#"))
    assert run(["clangd"]) == 1
    assert "put it back" in capfd.readouterr().err
    assert path.read_bytes() == damaged
