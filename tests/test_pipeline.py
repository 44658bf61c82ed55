"""The list of passes: each can be dumped and checked, and a driver's rule can be skipped."""

import subprocess
import sys

import click
import harness
import pytest
from harness import cases
from harness.snippets import output, program
from harness.tools import ROOT

from cxx2cl import pipeline
from cxx2cl.cli.dump import dump
from cxx2cl.drivers import local_alignment
from cxx2cl.emit import emit
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.printer import dump as dump_ir
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.support.guard import InternalError

TILE = "local int tile[64]; tile[out[0]] = 3; out[0] = tile[0];"
PASSES = [step for step in pipeline.STEPS if isinstance(step, pipeline.Pass)]


def test_every_file_with_a_pass_is_in_the_list_once():
    files = [f for f in ROOT.glob("cxx2cl/*/**/*.py") if "\ndef run(module: " in f.read_text()]
    files = [f.parent if f.stem == "__init__" else f for f in files]
    assert sorted(f"{f.parent.name}.{f.stem}" for f in files) == sorted(p.path for p in PASSES)


def test_a_plain_program_imports_no_code_for_what_it_lacks():
    command = [sys.executable, "-X", "importtime", "-m", "cxx2cl", "--no-verify"]
    getter = ROOT / "examples/getter/getter.clpp"
    log = subprocess.run([*command, getter], capture_output=True, text=True, check=True).stderr
    assert "cxx2cl.emit.statements" in log
    unneeded = "consteval host explain simplify.editor legalize.control lower.dispatch lint.flow"
    assert [name for name in unneeded.split() if f"cxx2cl.{name}" in log] == []


def test_a_dump_shows_the_program_just_after_its_pass():
    source = program("out[0] = f();", "int f() { local int n; return n = 1; }")
    before, after = (
        dump(harness.stages(source, last=step), step) for step in ("ir", "local-memory")
    )
    assert "f()" in before and "f()" not in after


def test_a_drivers_rule_can_be_skipped():
    assert "aligned" in output(TILE)
    assert "aligned" not in output(TILE, flags="--skip-pass local-alignment")
    with pytest.raises(click.UsageError, match="local-memory"):
        output(TILE, flags="--skip-pass local-memory")


@pytest.mark.parametrize(
    ("added", "complaint"), [(ir.Break, "nothing to leave"), (None, "index of 'test' is out")]
)
@pytest.mark.usefixtures("check_each_pass")
def test_the_checker_names_the_pass_that_broke_a_rule(monkeypatch, added, complaint):
    def broken(module, context):
        (kernel,) = module.functions
        kernel.body.body.append(added(kernel.loc) if added else ir.Return(kernel.loc, None))

    monkeypatch.setattr(local_alignment, "run", broken)
    with pytest.raises(InternalError, match=f"after local-alignment, .*{complaint}"):
        output(TILE)


@pytest.mark.parametrize(
    "case", cases.accepted([cases.ROOT / "reports"]), ids=lambda case: case.name
)
def test_the_emitter_changes_no_node(case):
    run = case.stages(last=pipeline.STEPS[-2].name)
    before = dump_ir(run.module)
    emit(run.module, run.options, Reporter())
    assert dump_ir(run.module) == before
