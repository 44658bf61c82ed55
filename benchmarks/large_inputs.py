"""Time large valid programs at the default limits, each at a tenth of its size too.

python benchmarks/large_inputs.py [PART OF A NAME ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import KERNEL, repeat

ROOT = Path(__file__).resolve().parents[1]


def table(count):
    return f"""struct Table {{ ushort at[{count}]; }};
constexpr Table make() {{
    Table table{{}};
    for (uint i = 0; i < {count}; ++i) {{
        uint c = i;
        for (int k = 0; k < 16; ++k) c = c & 1 ? 0xA001 ^ (c >> 1) : c >> 1;
        table.at[i] = c;
    }}
    return table;
}}
constexpr Table table = make();
""" + KERNEL.format("out[0] = table.at[out[1]];")


def lambdas(count):
    """Each captures the two before it."""
    body = "auto f0 = [&](int a) { return out[a]; };\nauto f1 = [&](int a) { return -out[a]; };\n"
    for n in range(2, count):
        body += f"auto f{n} = [&](int a) {{ return a ? f{n - 2}(a) : f{n - 1}(a); }};\n"
    return KERNEL.format(body + f"out[0] = f{count - 1}(out[1]);")


def variant(count):
    return f"""#include <variant>
template <int N> struct A {{ int v; int get() const {{ return v + N; }} }};
using V = std::variant<{repeat("A<@>, ", count - 1)}A<{count}>>;
""" + KERNEL.format(
        f"V v = A<3>{{1}};\nif (out[1]) v = A<{count}>{{2}};\nV copy = v;\n"
        "out[0] = std::visit([](auto& a) { return a.get(); }, copy);"
    )


def expression(count, held):
    """Its leaves point to global and to private memory by turns."""
    terms = " + ".join("ab"[n % 2] for n in range(count))
    return f"""struct Vec {{ const int* p; int operator[](int i) const {{ return p[i]; }} }};
template <class L> struct Sum {{
    L {held} l; Vec {held} r;
    int operator[](int i) const {{ return l[i] + r[i]; }}
}};
template <class L> Sum<L> operator+(const L& l, const Vec& r) {{ return {{l, r}}; }}
""" + KERNEL.format(f"int own[2] = {{1, 2}};\nVec a{{out}}, b{{own}};\nout[0] = ({terms})[1];")


PROGRAMS = {
    "constexpr table": (table, 65_536),
    "chained lambdas": (lambdas, 200),
    "variant": (variant, 100),
    "expression by value": (lambda count: expression(count, ""), 1000),
    "expression by reference": (lambda count: expression(count, "const&"), 1000),
}


def cost(source):
    command = [sys.executable, "-m", "cxx2cl", source, "--no-verify"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as child:
        _, status, used = os.wait4(child.pid, 0)
    spent = f"{used.ru_utime + used.ru_stime:5.1f} s {used.ru_maxrss >> 10:5} MiB"
    return "REFUSED" if status else spent


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""])
    wanted = parser.parse_args().names
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "k.clpp")
        for title, (make, size) in PROGRAMS.items():
            for count in (size // 10, size) if any(part in title for part in wanted) else ():
                source.write_text(make(count))
                print(f"{title:24} {count:6} {cost(source)}", flush=True)


if __name__ == "__main__":
    main()
