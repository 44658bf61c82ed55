"""Run or record cases with no pytest: `python tests/run_cases.py core --platform NVIDIA`."""

import argparse
import os
import shlex
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))

from harness import Failure, cases
from harness.drivers import Unfit


def attempt(case, settings):
    """What went wrong, or None."""
    case.flags += shlex.split(settings.flags)
    try:
        if settings.record:
            case.record()
        else:
            case.transpile() if settings.no_run and case.must_be_accepted else case.check()
    except Unfit as unfit:
        return unfit
    except Failure as failure:
        return str(failure)
    except Exception as error:
        if settings.verbose:
            return "".join(traceback.format_exception(error, limit=-8))
        frame = traceback.extract_tb((error.__cause__ or error).__traceback__)[-1]
        return f"[{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}] {error}"
    return None


def select(word):
    for path in (Path(word), cases.ROOT / word):
        if path.exists():
            return cases.find([path])
    return [case for case in cases.find() if word in case.name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[cases.ROOT], help="files, folders or words")
    parser.add_argument("--platform", help="parts of platforms' names, joined by commas")
    parser.add_argument("--record", action="store_true", help="write '// expect:' from the oracle")
    parser.add_argument("--flags", default="", help="more flags, as in --flags='--skip-pass NAME'")
    parser.add_argument("--no-run", action="store_true", help="only transpile")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="show whole messages")
    settings = parser.parse_args()
    if settings.platform:
        os.environ["CXX2CL_TEST_PLATFORMS"] = settings.platform

    chosen = [case for word in settings.cases for case in select(word)]
    failed = unfit = 0
    with ProcessPoolExecutor(settings.jobs) as pool:
        results = pool.map(attempt, chosen, [settings] * len(chosen))
        for case, problem in zip(chosen, results, strict=True):
            if isinstance(problem, Unfit):
                unfit += 1
                if settings.verbose:
                    print(f"UNFIT {case.name}: {problem}", flush=True)
            elif problem is not None:
                failed += 1
                detail = problem if settings.verbose else " ".join(problem.split())[:220]
                print(f"FAIL {case.name}: {detail}", flush=True)
    refused = f", {unfit} refused the device and named the cause" if unfit else ""
    print(f"{len(chosen) - failed - unfit} passed, {failed} failed{refused}")
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
