"""Time cxx2cl's output beside plain OpenCL C, native C++ for OpenCL and CUDA C++.

python benchmarks/kernels.py
python benchmarks/kernels.py nbody matmul --platform NVIDIA --keep build/ptx
python benchmarks/kernels.py --quick --flags=-O0

A pair that fails is reported, the others still run, and the exit status is 1.
"""

import argparse
import faulthandler
import importlib.util
import json
import multiprocessing
import re
import shlex
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(1, str(ROOT))

import devices  # noqa: E402
import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402
import report  # noqa: E402
from measure import interleave, ratio  # noqa: E402
from sizes import own_flags  # noqa: E402
from workloads import WORKLOADS  # noqa: E402

import cxx2cl  # noqa: E402

PAIRS = ROOT / "benchmarks/pairs"
C = ["-cl-std=CL1.2"]
ALIGNED = " __attribute__((aligned(16)))"  # few kernels have it, and NVIDIA needs it
MATHS = {"default": [], "mad": ["-cl-mad-enable"]}
FULL = {"rounds": 101, "builds": 5, "maths": list(MATHS)}
QUICK = {"rounds": 11, "builds": 0, "maths": ["default"]}


class WrongResults(Exception):
    pass


def check(label, got, wanted, outliers):
    wanted = wanted.ravel()
    got = got[: len(wanted)]
    if got.dtype.kind == "f":
        close = np.isclose(got, wanted, rtol=1e-3, atol=1e-4 * abs(wanted).max())
    else:
        close = got == wanted
    if (wrong := 1 - close.mean()) > outliers:
        raise WrongResults(f"{label}: {wrong:.2%} of the results are wrong")


class Pair:
    """One pair on one device."""

    def __init__(self, queue, name, settings):
        self.name, self.settings = name, settings
        self.platform = report.short_name(queue.device.platform.name)
        self.work = WORKLOADS[name](bool(queue.device.type & cl.device_type.GPU))
        self.opencl = devices.OpenCL(queue, name, self.work)
        self.cxx = PAIRS / f"{name}.clpp"
        self.plain = (PAIRS / f"{name}.cl").read_text()

    def rival(self, maths):
        """The vendor's own C++ compiler, if it has one: a runner, a source and its options."""
        source, folder = self.cxx.read_text(), f"-I{PAIRS}"
        if self.platform == "Intel" and "#include <" not in source:  # it has no library
            return self.opencl, source, ["-cl-std=CLC++2021", folder, *maths]
        if self.platform == "NVIDIA" and importlib.util.find_spec("cupy"):
            own = self.cxx.with_suffix(".cu")  # where CUDA has a faster way than the standard's
            source = own.read_text() if own.exists() else source
            return devices.Cuda(self.name, self.work), source, [folder]
        return None

    def checked_rival(self, maths, plain):
        """Its runner and kernel. Where it cannot build the pair or is wrong, it sits out."""
        try:
            if rival := self.rival(maths):
                runner, source, options = rival
                kernel = runner.build(source, options)
                self.check("rival", runner.result(kernel), plain)
                return runner, kernel
        except Exception as error:
            who = report.RIVALS[self.platform]
            print(f"{who} sits out {self.name}: {str(error)[:400]}", file=sys.stderr)
        return None

    def check(self, who, got, plain):
        sample = got if self.work.places is None else got[self.work.places]
        check(f"{who} against numpy", sample, self.work.expected, self.work.outliers)
        if not np.array_equal(got, plain):
            check(f"{who} against plain OpenCL C", got, plain, self.work.outliers)

    def translation(self, maths):
        flags = [*self.settings.flags, *own_flags(self.cxx), *maths]
        return cxx2cl.transpile(self.cxx, flags).code

    def kernels(self, maths):
        """Each contestant's runner and kernel, with its results checked."""
        sources = {"plain": self.plain, "ours": self.translation(maths)}
        if not self.settings.quick:
            sources["control"] = self.plain
            if ALIGNED in self.plain and self.platform == "NVIDIA":
                sources["unaligned"] = self.plain.replace(ALIGNED, "")
        self.keep(maths, "cl", sources["ours"].encode)
        built, plain = {}, None
        for who, source in sources.items():
            kernel = self.opencl.build(source, C + maths)
            self.keep(maths, who, partial(self.opencl.binary, kernel))
            got = self.opencl.result(kernel)
            plain = got if who == "plain" else plain
            self.check(who, got, plain)
            built[who] = self.opencl, kernel
        if not self.settings.quick and (rival := self.checked_rival(maths, plain)):
            runner, kernel = built["rival"] = rival
            self.keep(maths, "rival", partial(runner.binary, kernel))
        return built

    def keep(self, maths, suffix, content):
        if self.settings.keep:
            name = f"{self.platform}-{self.name}{''.join(maths)}.{suffix}"
            (self.settings.keep / name).write_bytes(content())

    def run_ratios(self, maths):
        kernels = self.kernels(maths)
        timers = {who: partial(runner.time, kernel) for who, (runner, kernel) in kernels.items()}
        times = interleave(timers, self.settings.rounds)
        ours = times.pop("ours")
        figures = {"seconds": statistics.median(times["plain"])}
        if control := times.pop("control", None):
            figures["control"] = ratio(control, times["plain"])
        return figures | {who: ratio(ours, theirs) for who, theirs in times.items()}

    def build_ratio(self):
        sources = {"plain": self.plain, "ours": self.translation([])}
        timers = {who: partial(self.opencl.build_time, code, C) for who, code in sources.items()}
        times = interleave(timers, self.settings.builds)
        return {"seconds": min(times["plain"]), "plain": ratio(times["ours"], times["plain"])}

    def measure(self):
        figures = {name: self.run_ratios(MATHS[name]) for name in self.settings.maths}
        if self.settings.builds:
            figures["build"] = self.build_ratio()
        return figures


@cache
def queue_of(platform):
    (device,) = (device for device in devices.real_devices() if device.platform.name == platform)
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    context = cl.Context([device])  # Intel's queues do not keep theirs alive
    return cl.CommandQueue(context, properties=profiling), context


def measure_pair(platform, name, settings):
    """In a worker: the pair's figures, or why there are none, as not every error can be pickled."""
    faulthandler.dump_traceback_later(settings.timeout, exit=True)
    try:
        queue, _ = queue_of(platform)
        return Pair(queue, name, settings).measure(), None
    except Exception as error:
        return None, f"{type(error).__name__}: {error}"
    finally:
        faulthandler.cancel_dump_traceback_later()


def measure_pairs(platform, names, settings):
    """A bad kernel can crash its process or spoil its context, so each failure ends a worker."""
    pairs, failed, waiting = {}, [], list(names)
    while waiting:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            while waiting:
                name = waiting.pop(0)
                job = worker.submit(measure_pair, platform, name, settings)
                figures, fault = (None, "it crashed or hung") if job.exception() else job.result()
                if fault:
                    failed.append(name)
                    print(f"{report.short_name(platform)} {name} FAILED: {fault}", file=sys.stderr)
                    break
                pairs[name] = figures
                print(report.progress(platform, name, figures), file=sys.stderr)
    return pairs, failed


def measure(device, names, settings):
    pairs, failed = measure_pairs(device.platform.name, names, settings)
    return {
        "platform": report.short_name(device.platform.name),
        "device": device.name.strip() + ", one thread" * (device.type == cl.device_type.CPU),
        "driver": device.driver_version,
        "rounds": settings.rounds,
        "flags": settings.flags,
        "failed": failed,
        "pairs": pairs,
    }


def chosen_devices(wanted):
    found = devices.real_devices()
    names = {d: f"{d.platform.name} {report.short_name(d.platform.name)}".lower() for d in found}
    chosen = [device for device in found if wanted.lower() in names[device]]
    return chosen or sys.exit(f"no OpenCL platform matches {wanted!r}; simulators do not count")


def save(result, folder):
    rounded = json.loads(json.dumps(result), parse_float=lambda text: float(f"{float(text):.4g}"))
    name = re.sub(r"\W+", "_", result["platform"].lower())
    (folder / f"{name}.json").write_text(json.dumps(rounded, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pairs", nargs="*", help=f"any of {', '.join(WORKLOADS)}; default all")
    parser.add_argument("--platform", default="", help="part of a platform's name; default all")
    quick = "against plain OpenCL C only, with 11 rounds, no mad and no build times"
    parser.add_argument("--quick", action="store_true", help=quick)
    parser.add_argument("--flags", type=shlex.split, default=[], help="for cxx2cl: --flags=-O0")
    parser.add_argument("--rounds", type=int, help="samples of each kernel")
    parser.add_argument("--builds", type=int, help="samples of each build")
    parser.add_argument("--maths", nargs="+", choices=MATHS)
    parser.add_argument("--timeout", type=float, default=120, help="seconds that a pair may take")
    parser.add_argument("--keep", type=Path, help="write the C and the drivers' binaries here")
    parser.add_argument("--save", type=Path, help="write each device's figures here, as JSON")
    parser.set_defaults(**(QUICK if parser.parse_args().quick else FULL))
    settings = parser.parse_args()
    if unknown := [name for name in settings.pairs if name not in WORKLOADS]:
        parser.error(f"no pair is named {unknown[0]}; choose from {', '.join(WORKLOADS)}")
    for folder in filter(None, [settings.keep, settings.save]):
        folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for device in chosen_devices(settings.platform):
        result = measure(device, settings.pairs or WORKLOADS, settings)
        print(report.device_section(result), flush=True)
        print(report.summary([result]), flush=True)
        if settings.save:
            save(result, settings.save)
        failed += result["failed"]
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
