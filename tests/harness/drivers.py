"""Run OpenCL C on each driver, in long-lived child processes that may crash or hang."""

import atexit
import functools
import os
import pickle
import re
import select
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from harness.named_drivers import CLANG_TARGETS, start_clang, worker_command

OUT_INTS = 256
HEAP_BYTES = 1 << 16
TIMEOUT_S = 120

# Oclgrind reports these on standard error and carries on.
_FAULT = re.compile(r"^(Invalid |Unaligned |Work-group divergence|OCLGRIND FATAL)", re.M)


class Failure(AssertionError):
    """A program did not do what it should."""


class Unfit(Failure):
    """The device lacks something that the output needs, and its build said what."""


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
            self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            self.child = subprocess.Popen(
                worker_command(self.platform),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
            )
        self.log.truncate(0)
        self.log.seek(0)  # the child writes at this offset too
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
            lacking = "unsupported OpenCL extension 'cl_khr_int64_" in answer  # as Mesa is
            return (Unfit if lacking else Failure)(f"{self.platform}: {answer}\n{self.printed}")
        return answer

    def stop(self):
        if self.child is not None:
            with self.child, self.log:
                self.child.kill()
            self.child = None


class Compiler:
    """One of Clang's targets. It builds, and has no buffers to give."""

    def __init__(self, platform):
        self.platform = platform

    def send(self, job):
        code, options = job[:2]
        self.child = start_clang(self.platform, options)
        with self.child.stdin as source:
            source.write(code)

    def receive(self):
        with self.child:
            said = self.child.stderr.read()
        if self.child.returncode == 0:
            return None
        errors = re.findall(r"error: (.*)", said)
        unfit = errors and all("cxx2cl_needs_" in error for error in errors)
        return (Unfit if unfit else Failure)(f"{self.platform}: {said}")


@functools.cache
def _driver(platform):
    return (Compiler if platform in CLANG_TARGETS else Driver)(platform)


def launch_each(code, kernel, size, group, args, options="-cl-std=CL1.2", on=None):
    """Each platform's buffers after one launch. With no kernel, only build."""
    drivers = [_driver(name) for name in on or platforms()]
    plain = [int(arg) if isinstance(arg, Local) else arg for arg in args]
    if any(type(arg) in (int, float) for arg in args):
        raise TypeError("pass scalars as numpy values, such as np.int32(3)")
    for driver in drivers:
        driver.send((code, options, kernel, size, group, plain))
    answers = {driver.platform: driver.receive() for driver in drivers}
    failures = [answer for answer in answers.values() if isinstance(answer, Failure)]
    if failures:
        raise min(failures, key=lambda failure: isinstance(failure, Unfit))
    return {name: answer for name, answer in answers.items() if answer is not None}


def printed(platform):
    """What the last launch on this driver printed."""
    return _driver(platform).printed


def build(code, options="-cl-std=CL1.2", on=None):
    """Build on every driver, and return the names of the kernels."""
    return next(iter(launch_each(code, None, None, None, [], options, on).values()), None)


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
    """Run `test(global int* out, global uchar* heap)`; return `out` without trailing zeros.

    The result is None if every platform only builds.
    """
    args = [np.zeros(OUT_INTS, np.int32), np.zeros(HEAP_BYTES, np.uint8)]
    answers = launch_each(code, kernel, group, group, args, options, on)
    values = {name: trimmed(arrays[0].tolist()) for name, arrays in answers.items()}
    first, *others = values.values() or [None]
    if any(other != first for other in others):
        raise Failure(f"the drivers disagree: {values}")
    return first


def trimmed(values):
    while len(values) > 1 and values[-1] == 0:
        values.pop()
    return values
