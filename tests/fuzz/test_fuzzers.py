"""Quick, seeded slices of the fuzzers. docs/testing.md has the long campaigns."""

import subprocess
import sys

import harness
import pytest
from harness import tools
from harness.drivers import platforms

from fuzz import batches, generator, host, planted
from fuzz.campaign import Campaign, Verdict
from fuzz.differential import Differential
from fuzz.generator.spans import render
from fuzz.robustness import Robustness
from fuzz.shrinker import shrink

FIRST_DRIVER = platforms()[:1]


def faults(fuzzer, seeds):
    verdicts = zip(seeds, fuzzer.check(seeds), strict=True)
    return {seed: verdict for seed, verdict in verdicts if verdict.faulty}


def test_random_programs_compute_what_the_host_does():
    tools.require("g++")
    assert faults(Differential(FIRST_DRIVER), range(20)) == {}


@pytest.mark.parametrize("platform", list(filter(batches.pays_on, platforms())))
def test_a_batch_computes_what_its_programs_do(platform):
    sources = [render(generator.generate(seed)) for seed in range(20, 26)]
    groups = {harness.transpile(source): host.group_of(source) for source in sources}
    alone = {code: harness.run_c(code, group, on=[platform]) for code, group in groups.items()}
    assert batches.run_together(groups, platform) == alone


def test_the_host_notices_undefined_behaviour():
    tools.require("g++")
    shifts = [f"void test(int* out, uchar* heap) {{ *out = 1 << (*heap + {n}); }}" for n in (3, 32)]
    defined, undefined = host.run_all(shifts)
    assert defined == [8]
    assert "UBSan stopped it" in undefined


def test_damaged_cases_are_refused_or_build():
    # One folder, since each new case changes what every seed gives.
    assert faults(Robustness(FIRST_DRIVER, "core"), range(250)) == {}


@pytest.mark.parametrize("fault", planted.FAULTS, ids=lambda fault: fault.name)
def test_each_planted_fault_still_fits_the_compiler(fault):
    compile(planted.planted_source(fault), fault.file, "exec")


def test_faults_are_chosen_by_folder():
    assert planted.FAULTS[0] in planted.faults_in("lower")
    assert planted.faults_in("low") == []
    assert planted.faults_in("") == planted.FAULTS


def test_each_set_of_flags_is_checked():
    tools.require("g++")
    (verdict,) = Differential(FIRST_DRIVER, ["", "-Dtable=+"]).check([0])
    assert verdict.cause.startswith("refused")
    assert verdict.cause.endswith("[-Dtable=+]")


def test_a_planted_fault_is_caught():
    tools.require("g++")
    assert planted.first_catch(Differential(FIRST_DRIVER), planted.FAULTS[0], range(40)) is not None


def test_a_seed_gives_the_same_program_in_every_process():
    command = [sys.executable, tools.ROOT / "tests" / "fuzz", "programs", "0:10", "--show"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert shown == "".join(render(generator.generate(seed)) for seed in range(10))


def test_shrinking_keeps_only_what_the_failure_needs():
    program = next(p for p in map(generator.generate, range(99)) if "switch" in render(p))
    whole = render(program)
    small = shrink(program, lambda text: "switch" in text)
    assert "switch" in small
    assert len(small) < len(whole) / 10


class OddSeedsFail:
    batch = 2

    def check(self, seeds):
        return [Verdict("odd") if seed % 2 else Verdict.passed("even") for seed in seeds]

    def source(self, seed):
        return b"whole"

    def shrink(self, seed, cause):
        return b"small"


def test_a_campaign_keeps_failures_and_resumes(tmp_path, capsys):
    Campaign(OddSeedsFail(), tmp_path, 1, resume=False).run(range(3), 1, 60)
    capsys.readouterr()
    campaign = Campaign(OddSeedsFail(), tmp_path, 1, resume=True)
    campaign.run(range(5), 1, 60)
    assert capsys.readouterr().out == "seed 3: odd\n"
    assert not campaign.report(range(5))
    assert "5 of 5 seeds checked, 2 failed" in capsys.readouterr().out
    assert {p.name for p in tmp_path.glob("*.clpp")} == {"1.clpp", "1.small.clpp", "3.clpp"}
