"""Measure the size of cxx2cl's output beside that of each pair's source. It needs no driver.

python benchmarks/sizes.py
python benchmarks/sizes.py pool median --flags=-O0
"""

import argparse
import re
import shlex
import sys
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(1, str(ROOT))

from measure import heading, row  # noqa: E402

import cxx2cl  # noqa: E402
from cxx2cl.preprocess.lexer import scan  # noqa: E402
from cxx2cl.source.location import SourceFile  # noqa: E402

PAIRS = ROOT / "benchmarks/pairs"
NAMES = sorted(path.stem for path in PAIRS.glob("*.clpp"))


class Size(NamedTuple):
    """Comments and blank lines count for nothing."""

    tokens: int
    code_tokens: int  # outside preprocessor lines
    lines: int
    functions: int  # of C only: definitions at file scope


def size(text):
    groups = [group for group in scan(SourceFile("text", text)) if group]
    code = [token.text for group in groups if group[0].text != "#" for token in group]
    depth = functions = 0
    for before, token in pairwise(code):
        functions += depth == 0 and (before, token) == (")", "{")
        depth += (token == "{") - (token == "}")
    lines = {token.line for group in groups for token in group}
    return Size(sum(map(len, groups)), len(code), len(lines), functions)


def source_of(path):
    """With the pair's own headers, but not the library's."""
    own_header = re.compile(r'^#include "(.+)"$', re.MULTILINE)
    return own_header.sub(lambda found: source_of(path.parent / found[1]), path.read_text())


def own_flags(path):
    """Those of a pair's `// flags:` line, such as where Debian has its library."""
    return " ".join(re.findall(r"(?m)^// flags:(.*)", path.read_text())).split()


def table(names=NAMES, flags=()):
    titles = "Source tokens", "Output over source", "... without `#` lines"
    lines = [heading("Pair", *titles, "Source lines", "Output lines", "Functions", "Tagged")]
    all_ratios = []
    for name in names:
        path = PAIRS / f"{name}.clpp"
        code = cxx2cl.transpile(path, [*flags, *own_flags(path)]).code
        source, output = size(source_of(path)), size(code)
        ratios = output.tokens / source.tokens, output.code_tokens / source.tokens
        all_ratios.append(ratios)
        counts = map(str, (source.lines, output.lines, output.functions))
        tagged = "yes" if re.search(r"\bPointerTag\b|\btagged:", code) else "no"
        lines.append(row(name, str(source.tokens), *(f"{r:.2f}" for r in ratios), *counts, tagged))
    means = [f"**{geometric_mean(ratios):.2f}**" for ratios in zip(*all_ratios, strict=True)]
    lines.append(row("Geometric mean", "", *means, "", "", "", ""))
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pairs", nargs="*", help=f"any of {', '.join(NAMES)}; default all")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for cxx2cl: --flags=-O0")
    settings = parser.parse_args()
    if unknown := [name for name in settings.pairs if name not in NAMES]:
        parser.error(f"no pair is named {unknown[0]}; choose from {', '.join(NAMES)}")
    try:
        print(table(settings.pairs or NAMES, settings.flags), end="")
    except cxx2cl.CompileError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
