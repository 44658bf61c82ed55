"""The programs under tests/cases, whose comments say what must happen. See the README there."""

import contextlib
import re
import shlex
from pathlib import Path

import harness
from harness.drivers import Failure, platforms
from harness.oracle import run_on_host, run_on_intel

ROOT = Path(__file__).resolve().parents[1] / "cases"


class Case:
    def __init__(self, path):
        self.path = path.resolve()
        self.name = f"{self.path.parent.name}/{path.stem}"
        self.data = path.read_bytes()
        self.text = self.data.decode("latin-1")
        self.flags = shlex.split(self.header("flags"))
        self.group = tuple(int(n) for n in self.header("group", "1").split())
        self.kernel = self.header("kernel", "test")
        self.allowed_refusal = self.header("or refused")
        self.refusals = [
            (number, found[1].strip())
            for number, line in enumerate(self.text.splitlines(), 1)
            if (found := re.search(r"// ERROR:(.*)$", line))
        ]

    @property
    def must_be_accepted(self):
        return not (self.refusals or self.allowed_refusal)

    def header(self, key, default=""):
        found = re.search(rf"^// {key}:(.*)$", self.text, re.M)
        return found[1].strip() if found else default

    def transpile(self, *flags):
        with contextlib.chdir(self.path.parent):
            return harness.transpile(self.data, [*self.flags, *flags], self.path.name)

    def stages(self, last="output"):
        with contextlib.chdir(self.path.parent):
            return harness.stages(self.data, self.flags, last, self.path.name)

    def check(self):
        if self.refusals:
            self._check_refusal()
            return
        if self.allowed_refusal and (result := self.stages()).failed:
            _require_said(self.allowed_refusal, harness.messages(result))
            return
        expected = [int(word) for word in self.header("expect").split()]
        quick = [name for name in platforms() if name != self.header("slow on")]
        got = harness.run_c(self.transpile(), self.group, self.kernel, on=quick or None)
        if got not in (expected, None):
            pairs = enumerate(zip([*got, 0], [*expected, 0], strict=False))
            where = next((f" at out[{i}]" for i, (a, b) in pairs if a != b), "")
            raise Failure(f"wrong result{where}:\nexpected {expected}\ngot      {got}")

    def _check_refusal(self):
        with contextlib.chdir(self.path.parent):
            text = harness.errors(self.data, self.flags, self.path.name)
        for line, pattern in self.refusals:
            if not re.search(rf"{re.escape(self.path.name)}:{line}:\d+: error: ", text):
                raise Failure(f"no error at line {line}:\n{text}")
            _require_said(pattern, text)

    def record(self):
        """Write the `expect` line from the oracle."""
        if self.refusals:
            return
        with contextlib.chdir(self.path.parent):
            if self.header("oracle") == "g++":
                values = run_on_host(self.text, self.flags)
            else:
                flags = ["-I", str(self.path.parent), *self.flags]
                values = run_on_intel(self.text, flags, self.group, self.kernel)
        body = re.sub(r"^// expect:.*\n", "", self.text, flags=re.M).rstrip("\n")
        line = "// expect: " + " ".join(map(str, values))
        self.path.write_bytes(f"{body}\n{line}\n".encode("latin-1"))


def _require_said(pattern, text):
    # Quoted source lines and file names must not satisfy a pattern.
    said = "\n".join(re.findall(r"\b(?:error|note|help): (.*)", text))
    if not re.search(pattern, said, re.I):
        raise Failure(f"the diagnostic does not match /{pattern}/:\n{text}")


def find(paths=(ROOT,)):
    """The cases in these files and folders."""
    return [Case(f) for p in paths for f in (sorted(p.rglob("*.clpp")) if p.is_dir() else [p])]


def accepted(paths=(ROOT,)):
    return [case for case in find(paths) if case.must_be_accepted]
