"""Run OpenCL C on each driver, in long-lived child processes that may crash or hang."""

import atexit
import os
import pickle
import re
import select
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

OUT_INTS = 256
HEAP_BYTES = 1 << 16
TIMEOUT_S = 120

# Oclgrind reports these on standard error and carries on.
_FAULT = re.compile(r"^(Invalid |Unaligned |Work-group divergence|OCLGRIND FATAL)", re.M)


class Failure(AssertionError):
    """A program did not do what it should."""


class Local(int):
    """A kernel argument: this many bytes of local memory."""


def platforms():
    """Parts of the names of the platforms under test: Oclgrind, and PoCL if it is installed."""
    if chosen := os.environ.get("CXX2CL_TEST_PLATFORMS"):
        return chosen.split(",")
    return ["Oclgrind"] + ["Portable"] * any(Path("/etc/OpenCL/vendors").glob("*pocl*"))


class Driver:
    def __init__(self, platform):
        self.platform = platform
        self.child = None
        atexit.register(self.stop)

    def send(self, job):
        if self.child is None:
            self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
            self.child = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("worker.py"), self.platform],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
            )
        self.log.truncate(0)
        pickle.dump(job, self.child.stdin)
        self.child.stdin.flush()

    def receive(self):
        """The buffers after the job, or a Failure."""
        try:
            if not select.select([self.child.stdout], [], [], TIMEOUT_S)[0]:
                raise EOFError
            answer = pickle.load(self.child.stdout)
        except EOFError:
            answer = None
        self.log.seek(0)
        self.printed = self.log.read(20_000).decode(errors="replace")
        if answer is None or _FAULT.search(self.printed):
            self.stop()
            answer = "reported a fault" if answer is not None else "crashed or timed out"
        if isinstance(answer, str):
            if "OUT_OF_RESOURCES" in answer:  # after a bad address, NVIDIA's context is lost
                self.stop()
            return Failure(f"{self.platform}: {answer}\n{self.printed}")
        return answer

    def stop(self):
        if self.child is not None:
            with self.child, self.log:
                self.child.kill()
            self.child = None


_drivers = {}


def launch_each(code, kernel, size, group, args, options="-cl-std=CL1.2", on=None):
    """Each platform's buffers after one launch. With no kernel, only build."""
    names = on or platforms()
    drivers = [_drivers.get(n) or _drivers.setdefault(n, Driver(n)) for n in names]
    plain = [int(arg) if isinstance(arg, Local) else arg for arg in args]
    if any(type(arg) in (int, float) for arg in args):
        raise TypeError("pass scalars as numpy values, such as np.int32(3)")
    for driver in drivers:
        driver.send((code, options, kernel, size, group, plain))
    answers = {driver.platform: driver.receive() for driver in drivers}
    for answer in answers.values():
        if isinstance(answer, Failure):
            raise answer
    return answers


def build(code, options="-cl-std=CL1.2", on=None):
    """Build on every driver, and return the names of the kernels."""
    return next(iter(launch_each(code, None, None, None, [], options, on).values()))


def launch(code, kernel, size, group, *args, options="-cl-std=CL1.2", on=None):
    """Launch on every driver and return the arrays afterwards, on which they must agree.

    An array becomes a buffer, a numpy scalar passes by value, and Local(n) is local memory.
    """
    (first, arrays), *others = launch_each(code, kernel, size, group, args, options, on).items()
    for name, theirs in others:
        for a, b in zip(arrays, theirs, strict=True):
            if a.dtype.kind == "f" and np.allclose(a, b, rtol=1e-4, atol=1e-6, equal_nan=True):
                continue
            if not np.array_equal(a, b):
                raise Failure(f"the drivers disagree:\n{first}: {a}\n{name}: {b}")
    return arrays


def run_c(code, group=(1,), kernel="test", options="-cl-std=CL1.2", on=None):
    """Run `test(global int* out, global uchar* heap)`; return `out` without trailing zeros."""
    args = [np.zeros(OUT_INTS, np.int32), np.zeros(HEAP_BYTES, np.uint8)]
    answers = launch_each(code, kernel, group, group, args, options, on)
    values = {name: trimmed(arrays[0].tolist()) for name, arrays in answers.items()}
    first, *others = values.values()
    if any(other != first for other in others):
        raise Failure(f"the drivers disagree: {values}")
    return first


def trimmed(values):
    while len(values) > 1 and values[-1] == 0:
        values.pop()
    return values
