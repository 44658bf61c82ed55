"""Time the refusal of runaway programs, at the default limits and under a 2 GiB cap.

python benchmarks/refusals.py [PART OF A NAME ...]
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MEMORY_BYTES = 2 << 30
GIVE_UP_S = 25


def kernel(body):
    return f"kernel void test(global int* out) {{\n{body}\n}}\n"


def doubling(first):
    """Macros M0 to M40, each of which uses the one before it twice."""
    text = f"#define M0 {first}\n"
    return text + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))


def clones(count):
    """A function with `count` pointers, which is called with every mixture of spaces."""
    names = [f"p{n}" for n in range(count)]
    head = ", ".join(f"int* {name}" for name in names) + ", global int* g, local int* l"
    text = f"void f0({head}) {{ *p0 = {' + '.join('*' + name for name in names)}; }}\n"
    for n in range(count):
        calls = [f"f{n}({', '.join([*names[:n], p, *names[n + 1 :]])}, g, l);" for p in "gl"]
        text += f"void f{n + 1}({head}) {{ {' '.join(calls)} }}\n"
    return text + kernel(f"local int l[1]; f{count}({'out, ' * count}out, l);")


def forked(member):
    """A class template that needs two more of its kind, a hundred levels deep."""
    return (
        "template <class T> struct L {}; template <class T> struct R {};\n"
        f"template <int N, class T> struct S {{ {member} }};\n"
        "template <class T> struct S<0, T> {\n"
        "static const int v = 1; static int f() { return 1; } };\n"
    )


LEFT, RIGHT = "S<N - 1, L<T>>", "S<N - 1, R<T>>"
SPIN = "constexpr int f() {{ {} return 0; }}\nstatic_assert(f() == 0);\n"

# For each limit, programs that pass it in different ways. The file is k.clpp.
RUNAWAYS = {
    "input-bytes": {
        "comments": lambda: "// comment\n" * 7_000_000,
        "a header read again": lambda: '#include "comment.h"\n' * 100,
        "a table read again": lambda: '#include "table.h"\n' * 100,
        "headers that double": lambda: '#include "double40.h"\n',
    },
    "tokens": {
        "a table": lambda: "12,\n" * 2_100_000,
        "a table after comments": lambda: "//\n" * 18_000_000 + "12," * 2_100_000,
        "small macros": lambda: "#define A 1, 2,\n" + "A\n" * 1_100_000,
        "tiny macros": lambda: "#define A 1,\n" + "A\n" * 2_100_000,
        "macros with arguments": lambda: "#define F(x) x, x, x,\n" + "F(1)\n" * 900_000,
        "macros that give nothing": lambda: doubling("") + "M6\n" * 1_000_000,
        "macros within macros": lambda: doubling("1,") + "M5\n" * 100_000,
    },
    "include-depth": {"itself": lambda: '#include "k.clpp"\n' * 2},
    "macro-tokens": {
        "doubling": lambda: doubling("1,") + "M40",
        "doubling nothing": lambda: doubling("") + "M40",
        "arguments": lambda: "#define D(x) x x\n" + "D(" * 40 + "1" + ")" * 40,
        "pasting": lambda: "#define P(x) Q(x)\n#define Q(x) x##x\n" + "P(" * 60 + "a" + ")" * 60,
    },
    "nesting": {
        "parentheses": lambda: kernel(f"out[0] = {'(' * 100_000}1{')' * 100_000};"),
        "blocks": lambda: kernel("{" * 100_000 + "}" * 100_000),
        "ifs": lambda: kernel("if (out[0]) " * 11_000 + "out[1] = 1;"),
        "else ifs": lambda: kernel("if (out[0]) out[1] = 1; else " * 11_000 + ";"),
        "loops": lambda: kernel("for (int i = 0; i < out[0]; ++i) " * 11_000 + "out[1] = 1;"),
        "do": lambda: kernel("do " * 11_000 + "out[1] = 1;" + " while (out[0]);" * 11_000),
        "negations": lambda: kernel(f"out[0] = {'- ' * 100_000}out[1];"),
        "conditionals": lambda: kernel(f"out[0] = {'out[1] ? 1 : ' * 100_000}0;"),
        "template arguments": lambda: (
            f"template <class> struct S {{}};\n{'S<' * 100_000}int{'>' * 100_000} s;"
        ),
    },
    "template-depth": {
        "bases": lambda: "template <int N> struct S : S<N + 1> {};\n" + kernel("S<0> s;"),
        "functions": lambda: (
            "template <int N> int f() { return f<N + 1>(); }\n" + kernel("out[0] = f<0>();")
        ),
        "types that double": lambda: (
            "template <class A, class B> struct P {};\n"
            "template <class T> struct S : S<P<T, T>> {};\n" + kernel("S<int> s;")
        ),
    },
    "instantiations": {
        "classes": lambda: (
            forked(f"static const int v = {LEFT}::v | {RIGHT}::v;")
            + kernel("out[0] = S<100, int>::v;")
        ),
        "functions": lambda: (
            forked(f"static int f() {{ return {LEFT}::f() + {RIGHT}::f(); }}")
            + kernel("out[0] = S<100, int>::f();")
        ),
    },
    "pack-length": {
        "doubling": lambda: (
            "template <class... T> struct S : S<T..., T...> {};\n" + kernel("S<int> s;")
        ),
        "a sequence": lambda: "#include <utility>\nstd::make_index_sequence<1000000000> s;",
    },
    "constexpr-depth": {
        "recursion": lambda: "constexpr int f(int n) { return f(n + 1); }\nstatic_assert(f(0));"
    },
    "constexpr-loop": {
        "an empty loop": lambda: SPIN.format("for (;;) {}"),
        "arithmetic": lambda: SPIN.format("for (unsigned a = 1; ; a = a * 3 + 1) {}"),
        "floats": lambda: SPIN.format("for (float a = 1; ; a = a * 0.5f + 1) {}"),
        "objects": lambda: (
            "struct S { int a[100]; };\n" + SPIN.format("for (S s{}; ; ) { S t = s; s = t; }")
        ),
    },
    "constexpr-steps": {
        "calls": lambda: (
            "constexpr int g(int n, ulong a) { return n ? g(n-1, 2*a) ^ g(n-1, 2*a+1) : 0; }\n"
            + SPIN.format("g(60, 1);")
        ),
    },
    "clones": {"mixtures": lambda: clones(20)},
    "errors": {"names": lambda: kernel("unknown;\n" * 100_000)},
}


def write_headers(folder):
    (folder / "comment.h").write_text("// comment\n" * 100_000)
    (folder / "table.h").write_text("12,\n" * 100_000)
    (folder / "double0.h").write_text("1,\n")
    for n in range(40):
        (folder / f"double{n + 1}.h").write_text(f'#include "double{n}.h"\n' * 2)


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (GIVE_UP_S, GIVE_UP_S))


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def refusal(source):
    """The seconds that the command takes on `source`, and the flag that it names."""
    before = processor_seconds()
    command = [sys.executable, "-m", "cxx2cl", source, "--no-verify"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, preexec_fn=cap)
    flag = re.search(r"--max-[a-z-]+", done.stderr)
    answer = flag[0] if flag else f"NO FLAG, exit {done.returncode}: {done.stderr[:100]!r}"
    return processor_seconds() - before, answer


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""])
    wanted = parser.parse_args().names
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_headers(folder)
        for limit, programs in RUNAWAYS.items():
            for shape, make in programs.items():
                title = f"{limit}: {shape}"
                if any(part in title for part in wanted):
                    (folder / "k.clpp").write_text(make())
                    seconds, answer = refusal(folder / "k.clpp")
                    print(f"{title:40} {seconds:5.1f} s  {answer}", flush=True)


if __name__ == "__main__":
    main()
