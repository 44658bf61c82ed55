"""A long run says what it is doing, on a terminal only."""

import io
import sys
import threading

import pytest

from cxx2cl import cli, pipeline
from cxx2cl.cli import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.says_parsing = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "parsing" in str(text):
            self.says_parsing.set()
        return super().write(text)


@pytest.fixture
def command(folder, monkeypatch):
    (folder / "k.clpp").write_text("kernel void k() { missing; }")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")

    def run(stream, quiet_seconds, *flags):
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr(sys, "stderr", stream)
        assert cli.run(["k.clpp", "--no-verify", *flags]) == 1
        return stream.getvalue()

    return run


def test_the_line_names_the_step_and_is_erased_before_any_message(command, monkeypatch):
    terminal = Terminal()
    (step,) = (step for step in pipeline.STEPS if step.name == "syntax")
    parse = step.apply
    monkeypatch.setattr(step, "apply", lambda run: (terminal.says_parsing.wait(60), parse(run)))
    *shown, blank, rest = command(terminal, 0).split("\r")
    assert any(line.rstrip().endswith(" s, parsing") for line in shown)
    assert blank == " " * len(shown[-1].rstrip())
    assert rest.startswith("k.clpp:1:19: error: ")


def test_a_short_run_a_pipe_and_json_get_no_line(command):
    assert "\r" not in command(Terminal(), 1000)
    assert "\r" not in command(io.StringIO(), 0)
    assert "\r" not in command(Terminal(), 0, "--diagnostics-format=json")
