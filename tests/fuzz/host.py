"""What a C++ compiler on the host computes for many test kernels, in one run of it."""

import fcntl
import functools
import hashlib
import os
import re
import signal
import subprocess
import tempfile

from harness.drivers import HEAP_BYTES, OUT_INTS, trimmed
from harness.oracle import DIALECT

from fuzz.generator.helpers import HEADERS
from fuzz.translator import ROOT

_INCLUDES = "\n".join(f"#include <{name}>" for name in [*HEADERS, "cstdio", "cstdlib", "pthread.h"])
_PRELUDE = f"""
#define _GLIBCXX_ASSERTIONS
{_INCLUDES}
#define ORACLE
{DIALECT}
static int out[{OUT_INTS}];
alignas(128) static uchar heap[{HEAP_BYTES}];

// Each work-item is a thread.
enum {{ CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 }};
static pthread_barrier_t meeting;
static thread_local ulong local_id;
static void (*chosen)(int*, uchar*);
inline ulong get_local_id(uint) {{ return local_id; }}
inline void barrier(int) {{ pthread_barrier_wait(&meeting); }}
inline void* work_item(void* id) {{ return local_id = (ulong)id, chosen(out, heap), nullptr; }}
"""
_MAIN = """
int main(int, char** argv) {
  void (*tests[])(int*, uchar*) = {%s};
  chosen = tests[atoi(argv[1])];
  const ulong size = atoi(argv[2]);
  pthread_t items[size];
  pthread_barrier_init(&meeting, nullptr, size);
  for (ulong id = 0; id < size; ++id)
    if (pthread_create(items + id, nullptr, work_item, (void*)id)) abort();
  for (ulong id = 0; id < size; ++id) pthread_join(items[id], nullptr);
  for (int value : out) printf("%%d ", value);
}
"""
_FLAGS = (
    "-std=c++20",
    "-ffp-contract=off",
    "-fno-exceptions",
    "-w",
    "-pipe",
    "-pthread",
)
# A check that traps takes about half as long to compile as one that reports.
UBSAN = ("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")


class NotCompiled(str):
    """The compiler's messages."""


def group_of(source):
    """The work-group's size, which a comment gives as in a case."""
    stated = re.search(r"^// group: (\d+)", source, re.M)
    return (int(stated[1]) if stated else 1,)


def run_all(sources, compiler=("g++", *UBSAN)):
    """For each source its values, or as a string why it is not a valid program."""
    with tempfile.TemporaryDirectory() as folder:
        binary = f"{folder}/tests"
        command = [*compiler, *_FLAGS, "-include", _prelude(*compiler), "-xc++", "-", "-o", binary]
        built = subprocess.run(command, input=_joined(sources), text=True, capture_output=True)
        if built.returncode == 0:
            return [_run(binary, index, group_of(source)) for index, source in enumerate(sources)]
    if len(sources) == 1:
        return [NotCompiled(built.stderr)]
    return [run_all([source], compiler)[0] for source in sources]


@functools.cache
def _prelude(*compiler):
    """The path of a header, which the compiler finds precompiled."""
    version = subprocess.check_output([compiler[0], "--version"])
    key = hashlib.sha256(repr((version, compiler, _FLAGS, _PRELUDE)).encode()).hexdigest()[:16]
    header = ROOT / "build" / "fuzz" / "headers" / f"{key}.h"
    if not os.path.exists(f"{header}.gch"):
        header.parent.mkdir(parents=True, exist_ok=True)
        with header.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the other jobs want it at the same moment
            if not os.path.exists(f"{header}.gch"):
                header.write_text(_PRELUDE)
                command = [*compiler, *_FLAGS, "-xc++-header", header, "-o", f"{header}.part"]
                subprocess.run(command, check=True)
                os.rename(f"{header}.part", f"{header}.gch")
    return header


def _joined(sources):
    text = ""
    for index, source in enumerate(sources):
        text += f"namespace p{index} {{\n#line 1\n{re.sub('#include.*', '', source)}}}\n"
    return text + _MAIN % ", ".join(f"p{index}::test" for index in range(len(sources)))


def _run(binary, index, group):
    try:
        done = subprocess.run(
            [binary, str(index), str(*group)], text=True, capture_output=True, timeout=20
        )
    except subprocess.TimeoutExpired:
        return "error: it does not end"
    if done.returncode in (-signal.SIGILL, -signal.SIGTRAP):
        return "error: UBSan stopped it; compile it with -fsanitize=undefined to see where"
    if done.returncode:
        return done.stderr or f"error: it ended with status {done.returncode}"
    return trimmed([int(word) for word in done.stdout.split()])
