"""What an independent C++ compiler computes for a test kernel."""

import shlex
import subprocess
import tempfile

from harness.drivers import HEAP_BYTES, OUT_INTS, Failure, run_c, trimmed

# What makes a test kernel plain C++.
DIALECT = """
using uchar = unsigned char; using ushort = unsigned short;
using uint = unsigned int; using ulong = unsigned long;
#define __kernel
#define __global
#define __private
#define __local static
#define __constant const
#define kernel
#define global
"""
_MAIN = f"""
int main() {{
  static int out[{OUT_INTS}];
  alignas(128) static uchar heap[{HEAP_BYTES}];
  test(out, heap);
  for (int v : out) std::printf("%d ", v);
}}
"""


def run_on_host(source, flags=()):
    """The values from g++ under UBSan, for a kernel that uses no built-in and no vector."""
    includes = [line for line in source.splitlines() if line.startswith("#include <")]
    program = "\n".join(
        [*includes, "#include <cstdio>\n#include <cstddef>", DIALECT, source, _MAIN]
    )
    with tempfile.TemporaryDirectory() as folder:
        command = ["g++", "-std=c++20", "-fsanitize=undefined", "-fno-sanitize-recover=all", *flags]
        command += ["-DORACLE", "-xc++", "-", "-o", f"{folder}/case"]
        done = subprocess.run(command, input=program, text=True, capture_output=True)
        if done.returncode == 0:
            done = subprocess.run([f"{folder}/case"], text=True, capture_output=True, timeout=60)
    if done.returncode:
        raise Failure("g++: " + done.stderr)
    return trimmed([int(word) for word in done.stdout.split()])


def run_on_intel(source, flags=(), group=(1,), kernel="test"):
    """The values from Intel's CPU runtime, which compiles C++ for OpenCL itself."""
    quoted = [f'"{flag}"' if " " in flag else flag for flag in flags]  # for the driver
    options = shlex.join(["-cl-std=CLC++2021", "-DORACLE", *quoted])
    fast, plain = (
        run_c(source, group, kernel, options + extra, on=["Intel"])
        for extra in ("", " -cl-opt-disable")
    )
    if fast != plain:
        raise Failure(f"the result depends on optimisation: {fast} and {plain}")
    return fast
