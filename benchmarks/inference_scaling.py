"""Time address-space inference alone, on programs of 1,000 and 10,000 functions.

python benchmarks/inference_scaling.py
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cxx2cl import pipeline, spaces
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.files import decode_source
from cxx2cl.support.guard import guarded

VIEW = "struct View { int* data; int size; };\n"
KERNEL = "kernel void test(global int* out) {{\nlocal int shared[4];\n{}\n}}\n"


def chain(count):
    """Each function calls the one before it, and a view goes down and comes back."""
    text = VIEW + "View f0(const View& v, int* log) { return v; }\n"
    for n in range(1, count):
        text += (
            f"View f{n}(const View& v, int* log) {{ *log += *v.data; return f{n - 1}(v, log); }}\n"
        )
    calls = f"f{count - 1}(View{{shared, 4}}, out); f{count - 1}(View{{out, 4}}, shared);"
    return text + KERNEL.format(calls)


def lattice(count):
    """Each function calls two before it, so the number of call paths is exponential."""
    text = "int* f0(int* a, int* b) { return a; }\nint* f1(int* a, int* b) { return a + *b; }\n"
    for n in range(2, count):
        text += f"int* f{n}(int* a, int* b) {{ *f{n - 2}(b, a) += 1; return f{n - 1}(a, b); }}\n"
    return text + KERNEL.format(f"*f{count - 1}(shared, out) = 1;")


def fan(count):
    """One kernel calls every function, through one variable that changes space."""
    text = "".join(f"int* f{n}(int* p) {{ return p + *p; }}\n" for n in range(count))
    calls = [f"p = f{n}({('out', 'shared')[n % 2]}); if (*p) ++*p;" for n in range(count)]
    return text + KERNEL.format("int* p;\n" + "\n".join(calls))


def tagged(count):
    """A pointer that is global or local is used in every function."""
    text = "void f0(int* p) {}\n"
    text += "".join(f"void f{n}(int* p) {{ p[1] += *p; f{n - 1}(p); }}\n" for n in range(1, count))
    return text + KERNEL.format(f"int* p = out; if (*p) p = shared; f{count - 1}(p);")


def written(count):
    """Plain OpenCL C, with nothing to infer."""
    body = "for (int i = 0; i < 4; ++i) p[i] += p[i + 1] * i;"
    text = "".join(f"void f{n}(global int* p) {{ {body} }}\n" for n in range(count))
    return text + KERNEL.format("\n".join(f"f{n}(out);" for n in range(count)))


def measure(program, count, samples):
    """The best time in seconds, and the number of functions that come out."""
    options = Options()
    run = pipeline.translate(decode_source("scaling.clpp", program(count).encode()), options, "ir")
    assert not run.failed, [diagnostic.message for diagnostic in run.diagnostics]

    def resolve():
        start = time.process_time()
        module, _ = spaces.resolve(run.module, options, Reporter())
        assert len(module.functions) > count
        return time.process_time() - start, len(module.functions)

    return min(guarded(resolve) for _ in range(samples))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=1000, help="the smaller size")
    parser.add_argument("--samples", type=int, default=3)
    settings = parser.parse_args()
    few, many = settings.functions, 10 * settings.functions
    print(f"| Program | {few:,} functions | {many:,} functions | Ratio | Functions out |")
    print("|---|---|---|---|---|")
    for program in (chain, lattice, fan, tagged, written):
        small, _ = measure(program, few, settings.samples)
        large, clones = measure(program, many, settings.samples)
        row = [program.__name__, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x"]
        print(f"| {' | '.join(row)} | {clones:,} |", flush=True)


if __name__ == "__main__":
    main()
