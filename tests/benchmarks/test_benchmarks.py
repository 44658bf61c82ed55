"""The benchmarks' inputs still compile and give the right values. Nothing here is timed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness.drivers import platforms

ROOT = Path(__file__).resolve().parents[2]
BENCHMARKS = ROOT / "benchmarks"
PAIRS = sorted(path.stem for path in BENCHMARKS.glob("pairs/*.clpp"))


def run(*args, cwd=BENCHMARKS):
    done = subprocess.run([sys.executable, *args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif("Portable" not in platforms(), reason="needs PoCL")
@pytest.mark.parametrize("pair", PAIRS)
def test_both_sides_of_a_pair_agree_with_numpy(pair, tmp_path):
    once = "--rounds", "1", "--builds", "0", "--maths", "default"
    run("kernels.py", pair, "--platform", "PoCL", *once, "--save", tmp_path)
    assert list(json.loads((tmp_path / "pocl.json").read_text())["pairs"]) == [pair]


def test_the_generated_programs_compile():
    script = """import sys; sys.path.append("..")
import cxx2cl, programs
for make in [programs.template_heavy, programs.long_program, *programs.SCALING]:
    print(len(cxx2cl.transpile(make(100)).kernels))"""
    assert run("-c", script).split() == ["2", "5", *["1"] * 7]


def test_the_page_and_the_plot_show_the_saved_results(tmp_path):
    shutil.copytree(BENCHMARKS, tmp_path / "benchmarks")
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/performance.md", tmp_path / "docs")
    run("benchmarks/run.py", "--only", "page", cwd=tmp_path)
    for name in ("docs/performance.md", "docs/performance.svg"):
        assert (tmp_path / name).read_text() == (ROOT / name).read_text()
    assert set(PAIRS) <= set(ElementTree.parse(ROOT / "docs/performance.svg").getroot().itertext())
