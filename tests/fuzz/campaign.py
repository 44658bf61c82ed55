"""Spread seeds over processes, keep what fails, and remember which seeds are done."""

import collections
import json
import re
import time
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from typing import NamedTuple

from fuzz.translator import without_names


class Verdict(NamedTuple):
    """What became of one input. Faults with the same `cause` are most likely one fault."""

    cause: str
    detail: str = ""
    faulty: bool = True

    @classmethod
    def passed(cls, how):
        return cls(how, faulty=False)

    @classmethod
    def of_translation(cls, outcome):
        return cls(f"{outcome.kind}: {outcome.cause}", outcome.text)

    @classmethod
    def of_driver(cls, failure):
        text = str(failure)
        said = re.search(r"error: .*|^(Invalid|Unaligned) \w+", text, re.M)
        summary = said[0] if said else text.partition(": ")[2].partition("\n")[0]
        return cls(f"{text.partition(':')[0]}: {without_names(summary)}", text)


class Campaign:
    """A fuzzer has `batch`, `check(seeds) -> verdicts`, `source(seed)` and `shrink(seed, cause)`.

    `folder` gets each failing input, and a log from which a later run resumes.
    """

    def __init__(self, fuzzer, folder, shrink_per_cause, resume):
        self.fuzzer = fuzzer
        self.folder = folder
        self.shrink_per_cause = shrink_per_cause
        self.log = folder / "log.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        if not resume:
            self.log.unlink(missing_ok=True)
        rows = self.log.read_text().splitlines() if self.log.exists() else []
        self.done = {seed: Verdict(cause, "", bad) for seed, cause, bad in map(json.loads, rows)}

    def run(self, seeds, jobs, seconds):
        """Check the seeds that are left, starting nothing new after `seconds`."""
        deadline = time.monotonic() + seconds
        left = [seed for seed in seeds if seed not in self.done]
        size = self.fuzzer.batch
        tasks = collections.deque(
            (self._record, self.fuzzer.check, left[i : i + size]) for i in range(0, len(left), size)
        )
        running = {}
        with ProcessPoolExecutor(jobs) as pool:
            while True:
                while tasks and len(running) < jobs and time.monotonic() < deadline:
                    finish, work, *arguments = tasks.popleft()
                    running[pool.submit(work, *arguments)] = finish, arguments[0]
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    finish, subject = running.pop(future)
                    tasks.extendleft(finish(subject, future.result()))

    def _record(self, seeds, verdicts):
        """Returns the tasks that follow."""
        tasks = []
        with self.log.open("a") as log:
            for seed, verdict in zip(seeds, verdicts, strict=True):
                if verdict.faulty:
                    seen = sum(v.cause == verdict.cause for v in self.done.values())
                    if seen < self.shrink_per_cause:
                        tasks.append((self._keep_shrunk, self.fuzzer.shrink, seed, verdict.cause))
                    print(f"seed {seed}: {verdict.cause}", flush=True)
                    (self.folder / f"{seed}.clpp").write_bytes(self.fuzzer.source(seed))
                    (self.folder / f"{seed}.txt").write_text(f"{verdict.cause}\n{verdict.detail}")
                self.done[seed] = verdict
                log.write(json.dumps([seed, verdict.cause, verdict.faulty]) + "\n")
        return tasks

    def _keep_shrunk(self, seed, data):
        (self.folder / f"{seed}.small.clpp").write_bytes(data)
        return []

    def report(self, seeds):
        """Print the count for each cause. Returns whether every seed has passed."""
        checked = [seed for seed in seeds if seed in self.done]
        groups = collections.defaultdict(list)
        for seed in checked:
            groups[self.done[seed].faulty, self.done[seed].cause].append(seed)
        for (faulty, cause), members in sorted(groups.items()):
            print(f"{len(members):7} {cause}" + f" (first: seed {members[0]})" * faulty)
        failed = sum(self.done[seed].faulty for seed in checked)
        print(f"{len(checked)} of {len(seeds)} seeds checked, {failed} failed")
        return not failed and len(checked) == len(seeds)
