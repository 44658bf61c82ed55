"""Rerun the benchmarks, and write the tables and the plot of docs/performance.md.

python benchmarks/run.py --darktable /usr/share/darktable/kernels
python benchmarks/run.py --only kernels --platform NVIDIA

A device that this machine lacks keeps its figures, from benchmarks/results.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import compiler
import plot
import report

HERE = Path(__file__).resolve().parent
RESULTS = HERE / "results"
PAGE = HERE.parent / "docs/performance.md"


def replace(section, text):
    """Put `text` between the page's two comments that name the section."""
    between = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- /{section} -->)", re.DOTALL)
    page, found = between.subn(lambda _: f"\n{text}\n", PAGE.read_text())
    if not found:
        sys.exit(f"{PAGE} lacks the comments <!-- {section} --> and <!-- /{section} -->")
    PAGE.write_text(page)


def run_kernels(settings):
    # In a child: on Linux a process's peak memory starts from that of its parent.
    command = [HERE / "kernels.py", "--platform", settings.platform, "--save", RESULTS]
    if subprocess.run([sys.executable, *command]).returncode:
        sys.exit(1)


def write_kernels():
    results = [json.loads(path.read_text()) for path in sorted(RESULTS.glob("*.json"))]
    results.sort(key=lambda result: result["platform"] != "NVIDIA")
    replace("summary", report.summary(results))
    replace("kernels", "\n".join(map(report.device_section, results)))
    PAGE.with_suffix(".svg").write_text(plot.svg(results))


def run_sizes():
    # In a child too, to keep this process small.
    table = subprocess.check_output([sys.executable, HERE / "sizes.py"], text=True)
    replace("sizes", table)


def processor():
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def run_compiler(settings):
    clock = "elapsed" if settings.clock == "wall" else "processor"
    machine = f"{processor()}, {os.cpu_count()} cores; Python {platform.python_version()}"
    lines = [f"{machine}; {clock} time.\n"]
    for line in compiler.table(settings):
        print(line, flush=True)
        lines.append(line)
    replace("compiler", "\n".join(lines) + "\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = ["kernels", "sizes", "compiler", "page"]
    parser.add_argument("--only", choices=parts, help="'page' measures nothing")
    parser.add_argument("--platform", default="", help="part of a platform's name; default all")
    compiler.add_options(parser)
    settings = parser.parse_args()
    if settings.only in (None, "kernels"):
        run_kernels(settings)
    if settings.only in (None, "kernels", "page"):
        write_kernels()
    if settings.only in (None, "sizes"):
        run_sizes()
    if settings.only in (None, "compiler"):
        run_compiler(settings)


if __name__ == "__main__":
    main()
