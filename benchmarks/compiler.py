"""Time whole cxx2cl processes against their yardsticks, and print a table.

python benchmarks/compiler.py --darktable /usr/share/darktable/kernels
python benchmarks/compiler.py getter templates --clock cpu
python benchmarks/compiler.py --keep /tmp/inputs templates    # leaves the inputs, for a profiler
"""

import argparse
import functools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import programs
from measure import duration, heading, interleave, ratio, row

ROOT = Path(__file__).resolve().parents[1]
GETTER = ROOT / "examples/getter/getter.clpp"
IMPORTS = [sys.executable, "-c", "import lark, click"]
MIB = 1 << 20


class Cost(NamedTuple):
    seconds: float
    memory: int


class Skipped(Exception):
    """Something that a row needs is not on this machine."""


class Bench:
    """Runs processes in a scratch folder."""

    def __init__(self, settings, folder):
        self.settings = settings
        self.folder = folder
        self.environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYOPENCL_NO_CACHE": "1"}
        # An installed package has bytecode.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def write(self, name, text):
        path = self.folder / f"{name}.clpp"
        path.write_text(text)
        return path

    def output(self, source):
        return self.folder / f"{source.stem}.out.cl"

    def cxx2cl(self, source, *flags, verify=("--no-verify",)):
        return [sys.executable, "-m", "cxx2cl", source, "-o", self.output(source), *verify, *flags]

    def clang(self, source, standard, *flags):
        clang = shutil.which(self.settings.clang)
        if clang is None:
            raise Skipped(f"{self.settings.clang} is not installed; see --clang")
        target = ["-target", "spir64", "-O2", "-c", "-emit-llvm", "-o", "clang.bc"]
        return [clang, "-x", "cl", f"-cl-std={standard}", *target, *flags, source]

    def run(self, command, **environment):
        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=self.environment | environment
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                log.seek(0)
                said = log.read(4000).decode(errors="replace")
                sys.exit(f"{' '.join(map(str, command))} failed:\n{said}")
        seconds = wall if self.settings.clock == "wall" else usage.ru_utime + usage.ru_stime
        return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))

    def sample(self, commands, rounds):
        """The costs of each command, in the order given."""
        contestants = {n: functools.partial(self.run, c) for n, c in enumerate(commands)}
        return list(interleave(contestants, self.settings.samples or rounds).values())

    def times(self, commands, rounds):
        return [[cost.seconds for cost in costs] for costs in self.sample(commands, rounds)]

    def check(self, source):
        """The output has the input's kernels."""
        kernels = re.compile(r"^(?:__)?kernel\s+void\s+(\w+)", re.MULTILINE)
        wanted = set(kernels.findall(source.read_text(errors="replace")))
        missing = wanted - set(kernels.findall(self.output(source).read_text()))
        if missing or not wanted:
            sys.exit(f"the output for {source} lacks kernels: {sorted(missing)}")


def verdict(value, target):
    return "met" if round(value, 2) <= target else "**missed**"


def compared(title, ours, yardstick, theirs, target):
    value = ratio(ours, theirs)
    against = f"{duration(statistics.median(theirs))}, {yardstick}"
    figures = duration(statistics.median(ours)), against, f"{value:.2f}x", f"{target}x"
    return row(title, *figures, verdict(value, target))


def getter(bench):
    ours, theirs = bench.times([bench.cxx2cl(GETTER), IMPORTS], 21)
    bench.check(GETTER)
    yield compared("The getter", ours, "importing lark and click", theirs, 2.0)


def first_run(bench):
    """A new copy of the package with its bytecode, as pip leaves it, and an empty cache."""
    site = Path(tempfile.mkdtemp(dir=bench.folder))
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT],
        env=bench.environment,
        check=True,
    )
    cost = bench.run(bench.cxx2cl(GETTER), PYTHONPATH=str(site), XDG_CACHE_HOME=str(site / "cache"))
    bench.check(GETTER)
    title = "The getter, first run after installing"
    yield row(title, duration(cost.seconds), "", "", "1 s", verdict(cost.seconds, 1))


def headers(bench):
    names = sorted(path.name for path in (ROOT / "cxx2cl/include").iterdir() if path.is_file())
    use = "kernel void use(global int* out) { std::array<int, 2> a{1, 2}; out[0] = a[out[1]]; }\n"
    includes = "".join(f"#include <{name}>\n" for name in names)
    source = bench.write("headers", includes + GETTER.read_text() + use)
    ours, theirs = bench.times([bench.cxx2cl(source), bench.cxx2cl(GETTER)], 21)
    bench.check(source)
    yield compared("The getter, every header and one `std::array`", ours, "the getter", theirs, 2.0)


def verification(bench):
    verified = bench.cxx2cl(GETTER, verify=("--verify", "--device", "Oclgrind"))
    if subprocess.run(verified, env=bench.environment, capture_output=True).returncode:
        raise Skipped("Oclgrind cannot verify the getter")
    commands = [verified, bench.cxx2cl(GETTER), [sys.executable, "-c", "import pyopencl"]]
    with_it, without, theirs = bench.times(commands, 15)
    added = [a - b for a, b in zip(with_it, without, strict=True)]
    yield compared("What verifying on Oclgrind adds", added, "importing pyopencl", theirs, 1.5)


def darktable(bench):
    if bench.settings.darktable is None:
        raise Skipped("give --darktable, the folder that holds basic.cl")
    source = bench.settings.darktable.resolve() / "basic.cl"
    flags = "-I", source.parent
    commands = [bench.cxx2cl(source, *flags), bench.clang(source, "CL1.2", *flags)]
    ours, theirs = bench.times(commands, 7)
    bench.check(source)
    bench.run(bench.clang(bench.output(source), "CL1.2", "-fsyntax-only"))
    yield compared("darktable's basic.cl", ours, "Clang", theirs, 1.0)


def templates(bench):
    source = bench.write("templates", programs.template_heavy(5000))
    ours, theirs = bench.times([bench.cxx2cl(source), bench.clang(source, "CLC++2021")], 5)
    bench.check(source)
    bench.run(bench.clang(bench.output(source), "CL1.2", "-fsyntax-only"))
    yield compared("5,000 lines of templates", ours, "Clang", theirs, 1.0)


def scaling(program, bench):
    count = programs.SCALING[program]
    sources = [bench.write(f"{program.__name__}{n}", program(n)) for n in (10 * count, count)]
    large, small = bench.sample([bench.cxx2cl(source) for source in sources], 3)
    for source in sources:
        bench.check(source)
    title = f"{10 * count:,} {program.__name__.replace('_', ' ')}"
    times = [[cost.seconds for cost in costs] for costs in (large, small)]
    yield compared(title, times[0], f"{count:,} of them", times[1], 12)
    more, less = (max(cost.memory for cost in costs) / MIB for costs in (large, small))
    figures = f"{more:.0f} MiB", f"{less:.0f} MiB", f"{more / less:.2f}x", "12x"
    yield row("... peak memory", *figures, verdict(more / less, 12))


def long_program(bench):
    source = bench.write("long", programs.long_program(100_000))
    cost = bench.run(bench.cxx2cl(source))
    bench.check(source)
    figure = f"{cost.memory / MIB:.0f} MiB, {duration(cost.seconds)}"
    yield row("100,000 lines", figure, "", "", "1 GiB", verdict(cost.memory / MIB, 1024))


ROWS = {
    **{f.__name__: f for f in (getter, first_run, headers, verification, darktable, templates)},
    **{program.__name__: functools.partial(scaling, program) for program in programs.SCALING},
    "long": long_program,
}


def add_options(parser):
    parser.add_argument("--darktable", type=Path, help="the folder that holds darktable's basic.cl")
    parser.add_argument("--clang", default="clang-19", help="the Clang to compare with")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu if crowded")
    parser.add_argument("--samples", type=int, help="rounds for each row")
    parser.add_argument("--keep", type=Path, help="write inputs and outputs to this folder")


def table(settings, names=ROWS):
    """The table's lines, as they are measured."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = (settings.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(settings, folder)
        bench.run([sys.executable, "-m", "compileall", "-q", ROOT / "cxx2cl"])
        bench.run(bench.cxx2cl(GETTER))
        yield heading("Input", "cxx2cl", "Yardstick", "Ratio", "Target", "Result")
        for name in names:
            try:
                yield from ROWS[name](bench)
            except Skipped as reason:
                print(f"skipped {name}: {reason}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; default all")
    add_options(parser)
    settings = parser.parse_args()
    if unknown := [name for name in settings.rows if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    for line in table(settings, settings.rows or ROWS):
        print(line, flush=True)


if __name__ == "__main__":
    main()
