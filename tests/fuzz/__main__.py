"""Test cxx2cl with random input: `python tests/fuzz programs 0:10000 --jobs 16`."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[0:1] = [str(TESTS), str(TESTS.parent)]

from harness.drivers import platforms  # noqa: E402

from fuzz import planted  # noqa: E402
from fuzz.campaign import Campaign  # noqa: E402
from fuzz.differential import Differential, Vectors  # noqa: E402
from fuzz.robustness import Robustness  # noqa: E402

FUZZERS = {
    "programs": Differential,
    "vectors": Vectors,
    "mutants": Robustness,
    "planted": Differential,
}


def seed_range(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def catch_planted(fuzzer, faults, seeds, jobs):
    caught = 0
    with ProcessPoolExecutor(jobs) as pool:
        found = pool.map(partial(planted.first_catch, fuzzer, seeds=seeds), faults)
        for fault, seed in zip(faults, found, strict=True):
            print("MISSED" if seed is None else f"seed {seed}", fault.name, sep=": ", flush=True)
            caught += seed is not None
    return caught == len(faults)


def main():
    parser = argparse.ArgumentParser(prog="python tests/fuzz", description=__doc__)
    parser.add_argument("kind", choices=FUZZERS)
    parser.add_argument("seeds", type=seed_range, help="a seed, or FIRST:END")
    parser.add_argument("--platform", help="parts of platforms' names, joined by commas")
    parser.add_argument("--flags", action="append", help="for cxx2cl; repeat it for more sets")
    parser.add_argument("--folder", default="", help="plant only the faults in it, such as lower")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, help="for failures and the log (build/fuzz/KIND)")
    parser.add_argument("--resume", action="store_true", help="skip the seeds in the log")
    parser.add_argument("--seconds", type=float, default=1e9, help="then start nothing new")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="failures of a cause")
    parser.add_argument("--show", action="store_true", help="only print the input")
    settings = parser.parse_args()

    chosen = settings.platform.split(",") if settings.platform else platforms()
    fuzzer = FUZZERS[settings.kind](chosen, flag_sets=settings.flags or [""])
    if settings.show:
        sys.stdout.buffer.writelines(map(fuzzer.source, settings.seeds))
        return 0
    os.environ.setdefault("POCL_KERNEL_CACHE", "0")  # no program comes twice
    os.environ.setdefault("CUDA_CACHE_DISABLE", "1")
    if settings.kind == "planted":
        faults = planted.faults_in(settings.folder)
        if not faults:
            parser.error(f"no fault is planted in cxx2cl/{settings.folder}")
        return 0 if catch_planted(fuzzer, faults, settings.seeds, settings.jobs) else 1
    folder = settings.out or TESTS.parent / "build" / "fuzz" / settings.kind
    campaign = Campaign(fuzzer, folder, settings.shrink, settings.resume)
    campaign.run(settings.seeds, settings.jobs, settings.seconds)
    return 0 if campaign.report(settings.seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
