"""Time cxx2cl's output beside plain OpenCL C, native C++ for OpenCL and CUDA C++.

python benchmarks/kernels.py
python benchmarks/kernels.py nbody matmul --platform NVIDIA --keep /tmp/ptx
"""

import argparse
import importlib.util
import json
import re
import statistics
import sys
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(1, str(ROOT))

import devices  # noqa: E402
import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402
import report  # noqa: E402
from measure import interleave, ratio  # noqa: E402
from workloads import WORKLOADS  # noqa: E402

import cxx2cl  # noqa: E402

PAIRS = ROOT / "benchmarks/pairs"
C = ["-cl-std=CL1.2"]
ALIGNED = " __attribute__((aligned(16)))"  # few kernels have it, and NVIDIA needs it
MATHS = {"default": [], "mad": ["-cl-mad-enable"]}


def check(label, got, wanted, outliers):
    wanted = wanted.ravel()
    close = np.isclose(got[: len(wanted)], wanted, rtol=1e-3, atol=1e-4 * abs(wanted).max())
    if (wrong := 1 - close.mean()) > outliers:
        sys.exit(f"{label}: {wrong:.2%} of the results are wrong")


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
            return devices.Cuda(self.name, self.work), source, [folder]
        return None

    def kernels(self, maths):
        ours = cxx2cl.transpile(self.cxx, maths).code
        sources = {"plain": self.plain, "ours": ours, "control": self.plain}
        if ALIGNED in self.plain and self.platform == "NVIDIA":
            sources["unaligned"] = self.plain.replace(ALIGNED, "")
        built = {who: (self.opencl, self.opencl.build(c, C + maths)) for who, c in sources.items()}
        if rival := self.rival(maths):
            runner, source, options = rival
            built["rival"] = runner, runner.build(source, options)
        if self.settings.keep:
            stem = self.settings.keep / f"{self.platform}-{self.name}{''.join(maths)}"
            Path(f"{stem}.cl").write_text(ours)
            for who, (runner, kernel) in built.items():
                Path(f"{stem}.{who}").write_bytes(runner.binary(kernel))
        return built

    def run_ratios(self, maths):
        kernels, work = self.kernels(maths), self.work
        plain = self.opencl.result(kernels["plain"][1])
        for who, (runner, kernel) in kernels.items():
            got = runner.result(kernel)
            check(f"{self.name}, {who} against numpy", got, work.expected, work.outliers)
            if not np.array_equal(got, plain):
                check(f"{self.name}, {who} against plain OpenCL C", got, plain, work.outliers)
        timers = {who: partial(runner.time, kernel) for who, (runner, kernel) in kernels.items()}
        times = interleave(timers, self.settings.rounds)
        ours, control = times.pop("ours"), times.pop("control")
        return {
            "seconds": statistics.median(times["plain"]),
            "control": ratio(control, times["plain"]),
            **{who: ratio(ours, theirs) for who, theirs in times.items()},
        }

    def build_ratio(self):
        sources = {"plain": self.plain, "ours": cxx2cl.transpile(self.cxx).code}
        timers = {who: partial(self.opencl.build_time, code, C) for who, code in sources.items()}
        times = interleave(timers, self.settings.builds)
        return {"seconds": min(times["plain"]), "plain": ratio(times["ours"], times["plain"])}

    def measure(self):
        figures = {name: self.run_ratios(MATHS[name]) for name in self.settings.maths}
        if self.settings.builds:
            figures["build"] = self.build_ratio()
        return figures


def measure(device, names, settings):
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    context = cl.Context([device])  # Intel's queues do not keep theirs alive
    queue = cl.CommandQueue(context, properties=profiling)
    pairs = {}
    for name in names:
        pairs[name] = Pair(queue, name, settings).measure()
        print(report.progress(device.platform.name, name, pairs[name]), file=sys.stderr)
    return {
        "platform": report.short_name(device.platform.name),
        "device": device.name.strip() + ", one thread" * (device.type == cl.device_type.CPU),
        "driver": device.driver_version,
        "rounds": settings.rounds,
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
    parser.add_argument("--rounds", type=int, default=101, help="samples of each kernel")
    parser.add_argument("--builds", type=int, default=5, help="samples of each build")
    parser.add_argument("--maths", nargs="+", choices=MATHS, default=list(MATHS))
    parser.add_argument("--keep", type=Path, help="write the C and the drivers' binaries here")
    parser.add_argument("--save", type=Path, help="write each device's figures here, as JSON")
    settings = parser.parse_args()
    if unknown := [name for name in settings.pairs if name not in WORKLOADS]:
        parser.error(f"no pair is named {unknown[0]}; choose from {', '.join(WORKLOADS)}")
    for folder in filter(None, [settings.keep, settings.save]):
        folder.mkdir(parents=True, exist_ok=True)
    for device in chosen_devices(settings.platform):
        result = measure(device, settings.pairs or WORKLOADS, settings)
        print(report.device_section(result), flush=True)
        if settings.save:
            save(result, settings.save)


if __name__ == "__main__":
    main()
