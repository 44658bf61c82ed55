"""A damaged case must be refused with a message, or give OpenCL C that builds."""

import functools
import shlex

import harness

from fuzz import mutations
from fuzz.campaign import Verdict
from fuzz.translator import Translator

_translator = Translator()
_SHRINK_ATTEMPTS = 600


class Robustness:
    batch = 50

    def __init__(self, platforms, folder="", flag_sets=("",)):
        self.platforms = platforms
        self.folder = folder
        self.flag_sets = flag_sets

    def source(self, seed):
        return mutations.mutant(seed, self.folder)[1]

    def check(self, seeds):
        return [self.judge(*mutations.mutant(seed, self.folder)) for seed in seeds]

    def judge(self, case, data):
        for flags in self.flag_sets:
            verdict = self._judge_under([*case.flags, *shlex.split(flags)], case, data)
            if verdict.faulty:
                break
        return verdict

    def _judge_under(self, flags, case, data):
        outcome = _translator.translate(data, flags, case.path.parent)
        if outcome.kind == "refused":
            return Verdict.passed("refused")
        if outcome.kind != "accepted":
            return Verdict.of_translation(outcome)
        version = "2.0" if "// Needs OpenCL C 2.0" in outcome.text else "1.2"
        try:
            harness.build(outcome.text, f"-cl-std=CL{version}", self.platforms)
        except harness.Failure as failure:
            if "OCLGRIND FATAL ERROR" in str(failure):  # it compiled, but cannot be simulated
                return Verdict.passed("accepted, and beyond Oclgrind")
            return Verdict.of_driver(failure)
        return Verdict.passed("accepted and built")

    def shrink(self, seed, cause):
        case, data = mutations.mutant(seed, self.folder)
        attempts = 10 if cause.startswith("hang") else _SHRINK_ATTEMPTS

        @functools.cache
        def fails(candidate):
            spent = fails.cache_info().currsize >= attempts
            return not spent and self.judge(case, candidate).cause == cause

        for split in (mutations.lines, mutations.lines, mutations.tokens):
            data = _drop_parts(split(data), fails)
        return data


def _drop_parts(parts, fails):
    """From the end, drop each run of parts whose brackets balance, while the rest still fails."""
    for start in reversed(range(len(parts))):
        if not parts[start].strip():
            continue
        for end in _balanced_ends(parts, start):
            if fails(b"".join(parts[:start] + parts[end:])):
                del parts[start:end]
                break
    return b"".join(parts)


def _balanced_ends(parts, start):
    depth, ends = 0, []
    for end in range(start, len(parts)):
        depth += sum(map(parts[end].count, b"([{")) - sum(map(parts[end].count, b")]}"))
        if depth < 0 or len(ends) == 2:
            break
        if depth == 0 and parts[end].strip():
            ends.append(end + 1)
    return ends
