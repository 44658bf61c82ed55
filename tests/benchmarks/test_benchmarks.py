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


def run(*args, cwd=BENCHMARKS, status=0):
    done = subprocess.run([sys.executable, *args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


@pytest.fixture
def copy(tmp_path):
    """The benchmarks and their page, to be changed."""
    shutil.copytree(BENCHMARKS, tmp_path / "benchmarks")
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/performance.md", tmp_path / "docs")
    for folder in ("cxx2cl", "grammar"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    return tmp_path


needs_pocl = pytest.mark.skipif("Portable" not in platforms(), reason="needs PoCL")
ONCE = "--platform", "PoCL", "--quick", "--rounds", "1"


@needs_pocl
@pytest.mark.parametrize("pairs", [PAIRS[start::4] for start in range(4)], ids=" ".join)
def test_both_sides_of_a_pair_agree_with_numpy(pairs, tmp_path):
    run("kernels.py", *pairs, *ONCE, "--save", tmp_path)
    assert sorted(json.loads((tmp_path / "pocl.json").read_text())["pairs"]) == pairs


@needs_pocl
def test_pairs_that_fail_do_not_stop_the_others(copy):
    pairs = copy / "benchmarks/pairs"
    (pairs / "median.clpp").write_text("not C++")
    for name, old, new in [
        ("pool", "best + sum", "sum"),
        ("inverse", "out[me]", "out[me + (1UL << 60)]"),
        ("records", "scale *", "FROM_FLAGS *"),
    ]:
        path = pairs / f"{name}.clpp"
        path.write_text(path.read_text().replace(old, new))
    options = "--flags=-DFROM_FLAGS=scale", "--save", copy, "--keep", copy
    names = "median", "pool", "inverse", "records"
    shown = run("benchmarks/kernels.py", *names, *ONCE, *options, cwd=copy, status=1)
    assert "**Failed:** median, pool, inverse." in shown
    assert list(json.loads((copy / "pocl.json").read_text())["pairs"]) == ["records"]
    assert (copy / "PoCL-records.ours").stat().st_size


def test_sizes_count_tokens_lines_and_functions():
    text = """// a comment
#define TWO 2
typedef struct { int a; } S;

int f(int x) { if (x) { return x >> 1; } /* another */ return TWO; }
"""
    script = f"import sizes; print(*sizes.size({text!r}))"
    assert run("-c", script).split() == ["35", "31", "3", "1"]


def test_sizes_say_which_pairs_are_tagged():
    rows = run("sizes.py", "tagged_walk", "nbody").splitlines()[2:4]
    assert [row.split()[-2] for row in rows] == ["yes", "no"]


def test_the_generated_programs_compile():
    script = """import sys; sys.path.append("..")
import cxx2cl, programs
for make in [programs.template_heavy, programs.long_program, *programs.SCALING]:
    print(len(cxx2cl.transpile(make(100)).kernels))"""
    assert run("-c", script).split() == ["2", "5", *["1"] * 7]


def test_the_page_and_the_plot_show_the_saved_results(copy):
    run("benchmarks/run.py", "--only", "page", cwd=copy)
    for name in ("docs/performance.md", "docs/performance.svg"):
        assert (copy / name).read_text() == (ROOT / name).read_text()
    measured = json.loads((BENCHMARKS / "results/nvidia.json").read_text())["pairs"]
    assert set(measured) <= set(
        ElementTree.parse(copy / "docs/performance.svg").getroot().itertext()
    )


def test_the_page_describes_each_pair():
    page = (ROOT / "docs/performance.md").read_text()
    rows = page.split("| Pair | The C++ side |\n")[1].split("\n\n")[0].splitlines()[1:]
    assert sorted(name for row in rows for name in row.split("|")[1].strip().split(", ")) == PAIRS
