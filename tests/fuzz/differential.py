"""A generated program must be accepted, and compute on each driver what the oracle does."""

import shlex
import shutil

import harness
from harness.drivers import Unfit
from harness.oracle import run_on_intel

from fuzz import batches, generator, host
from fuzz.campaign import Verdict
from fuzz.generator.spans import render
from fuzz.shrinker import shrink
from fuzz.translator import Translator

_translator = Translator()
_CLANG = list(filter(shutil.which, ["clang++", "clang++-19"]))[:1]


def _rounds_products(platform):
    """Whether it fuses a multiply and an add only within one expression."""
    return any(platform.lower() in name for name in ("oclgrind", "portable computing language"))


def _under(flags, verdict):
    return verdict._replace(cause=f"{verdict.cause} [{flags}]") if flags else verdict


class Differential:
    batch = 20

    def __init__(self, platforms, flag_sets=("",)):
        """Each of `flag_sets` is a command line for cxx2cl. All share one run of the oracle."""
        self.platforms = platforms
        self.flag_sets = flag_sets

    def generate(self, seed):
        return generator.generate(seed, inexact=all(map(_rounds_products, self.platforms)))

    def oracle(self, sources):
        return host.run_all(sources)

    def seconded(self, source, values):
        """Another compiler that computes `values`, or None.

        UBSan's checks make g++ break C++17's evaluation order, and rarely it does so by itself.
        """
        for compiler in ["g++", *_CLANG]:
            if host.run_all([source], [compiler]) == [values]:
                return compiler
        return None

    def translate(self, source, flags=""):
        return _translator.translate(source.encode(), shlex.split(flags))

    def source(self, seed):
        return render(self.generate(seed)).encode()

    def check(self, seeds):
        sources = [render(self.generate(seed)) for seed in seeds]
        outcomes = [self._translations(source) for source in sources]
        groups = {
            outcome.text: host.group_of(source)
            for source, each in zip(sources, outcomes, strict=True)
            for outcome in each
            if outcome.kind == "accepted"
        }
        batched = {p: batches.run_together(groups, p) for p in self.platforms if batches.pays_on(p)}
        jobs = zip(sources, outcomes, self.oracle(sources), strict=True)
        return [self._judge_each(*job, batched) for job in jobs]

    def _translations(self, source):
        """Each distinct outcome, and the first flags that give it."""
        outcomes = {}
        for flags in self.flag_sets:
            outcomes.setdefault(self.translate(source, flags), flags)
        return outcomes

    def _judge_each(self, source, outcomes, expected, batched):
        for outcome, flags in outcomes.items():
            verdict = self.judge(source, outcome, expected, batched=batched)
            if verdict.faulty:
                return _under(flags, verdict)
        return verdict

    def judge(self, source, outcome, expected, platforms=None, batched=None):
        """`batched` holds the values that are known already, by platform and code."""
        verdict = Verdict.passed("agreed")
        if isinstance(expected, host.NotCompiled) and _CLANG:
            (values,) = host.run_all([source], [*_CLANG, *host.UBSAN])
            if not isinstance(values, str):
                verdict, expected = Verdict.passed("agreed with Clang; g++ refuses it"), values
        if isinstance(expected, str):
            return Verdict("the oracle refuses the program", expected)
        if outcome.kind != "accepted":
            return Verdict.of_translation(outcome)
        for platform in platforms or self.platforms:
            in_batch = (batched or {}).get(platform, {}).get(outcome.text)
            if in_batch == expected:
                continue
            try:
                got = harness.run_c(outcome.text, host.group_of(source), on=[platform])
            except Unfit:
                continue
            except harness.Failure as failure:
                return Verdict.of_driver(failure)
            if got not in (expected, None):
                if verdict.cause != "agreed" or not (compiler := self.seconded(source, got)):
                    return Verdict(f"{platform}: wrong result", f"expected {expected}\ngot {got}")
                verdict, expected = Verdict.passed(f"agreed with {compiler} without UBSan"), got
            if in_batch not in (None, got):
                detail = f"alone {got}\nin the batch {in_batch}"
                return Verdict(f"{platform}: wrong result in a batch only", detail)
        return verdict

    def shrink(self, seed, cause):
        flags = next((flags for flags in self.flag_sets if cause.endswith(f" [{flags}]")), "")
        cause = cause.removesuffix(f" [{flags}]")
        platforms = [platform for platform in self.platforms if cause.startswith(platform)]

        def fails(source):
            outcome = self.translate(source, flags)
            if outcome.kind != "accepted" and Verdict.of_translation(outcome).cause != cause:
                return False  # which spares the oracle, the slowest step
            if outcome.kind == "accepted" and not platforms:
                return False
            return self.judge(source, outcome, self.oracle([source])[0], platforms).cause == cause

        program = self.generate(seed)
        text = shrink(program, fails) if fails(render(program)) else render(program)
        return text.encode()


class Vectors(Differential):
    """Programs with vectors, for Intel's runtime, which compiles C++ for OpenCL itself."""

    def generate(self, seed):
        return generator.generate_with_vectors(seed)

    def oracle(self, sources):
        return [_on_intel(source) for source in sources]

    def seconded(self, source, values):
        return None


def _on_intel(source):
    try:
        return run_on_intel(source)
    except harness.Failure as failure:
        return str(failure)
