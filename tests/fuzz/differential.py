"""A generated program must be accepted, and compute on each driver what the oracle does."""

import shutil

import harness
from harness.oracle import run_on_intel

from fuzz import generator, host
from fuzz.campaign import Verdict
from fuzz.generator.spans import render
from fuzz.shrinker import shrink
from fuzz.translator import Translator

_translator = Translator()


class Differential:
    batch = 10

    def __init__(self, platforms):
        self.platforms = platforms

    def generate(self, seed):
        return generator.generate(seed)

    def oracle(self, sources):
        return host.run_all(sources)

    def seconded(self, source, values):
        """Another compiler that computes `values`, or None.

        UBSan's checks make g++ break C++17's evaluation order, and rarely it does so by itself.
        """
        for compiler in filter(shutil.which, ["g++", "clang++", "clang++-19"]):
            if host.run_all([source], [compiler]) == [values]:
                return compiler
        return None

    def translate(self, source):
        return _translator.translate(source.encode())

    def source(self, seed):
        return render(self.generate(seed)).encode()

    def check(self, seeds):
        sources = [render(self.generate(seed)) for seed in seeds]
        pairs = zip(sources, self.oracle(sources), strict=True)
        return [self.judge(source, self.translate(source), values) for source, values in pairs]

    def judge(self, source, outcome, expected, platforms=None):
        if isinstance(expected, str):
            return Verdict("the oracle refuses the program", expected)
        if outcome.kind != "accepted":
            return Verdict.of_translation(outcome)
        verdict = Verdict.passed("agreed")
        for platform in platforms or self.platforms:
            try:
                got = harness.run_c(outcome.text, on=[platform])
            except harness.Failure as failure:
                return Verdict.of_driver(failure)
            if got != expected:
                if verdict.cause != "agreed" or not (compiler := self.seconded(source, got)):
                    return Verdict(f"{platform}: wrong result", f"expected {expected}\ngot {got}")
                verdict, expected = Verdict.passed(f"agreed with {compiler} without UBSan"), got
        return verdict

    def shrink(self, seed, cause):
        platforms = [platform for platform in self.platforms if cause.startswith(platform)]

        def fails(source):
            outcome = self.translate(source)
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
