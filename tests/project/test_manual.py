"""The code and commands in the manual work, each page's in order and in one folder.

A block whose first line is a comment with a file's name is that file. A `sh` or `python` block is
run. In a `console` block, each `$ command` must print the lines after it, where `...` stands for
any text.
"""

import re
import shutil
import sys

import pytest
from harness.tools import ROOT, call, require

from cxx2cl.options import Limits
from cxx2cl.support.record import fields

PAGES = ["README.md", "docs/command-line.md", "docs/explain.md", "docs/python.md", "docs/builds.md"]
PAGES += ["docs/host.md"]

# .ci/run itself runs the first two, and test_installed.py covers the third.
RUN_ELSEWHERE = ("make demo", "make test", "pip install")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def check_session(text):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        printed = call("bash", "-c", f"{{ {command}; }} 2>&1; true").stdout
        pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", shown)))
        assert re.fullmatch(pattern, printed, re.S), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES)
def test_page(page, folder):
    if page == "docs/builds.md":
        require("cmake", "meson", "ninja", "/usr/include/CL/cl.h", "/etc/OpenCL/vendors")
    shutil.copytree(ROOT / "examples", folder / "examples")
    script = ""
    assert blocks(page)
    for language, text in blocks(page):
        if name := re.match(r"(?://|#) ([\w/]+\.\w+)\n", text):
            (folder / name[1]).write_text(text[name.end() :])
        elif language == "sh":
            lines = [line for line in text.splitlines() if not line.startswith(RUN_ELSEWHERE)]
            call("bash", "-euo", "pipefail", "-c", "\n".join(lines))
        elif language == "console":
            check_session(text)
        elif language == "python":
            script += text
        elif language in ("cmake", "meson", "make"):
            projects = "".join(p.read_text() for p in folder.glob("examples/builds/[CMm]*"))
            assert text in projects
    if script:
        (folder / "page.py").write_text(script)
        call(sys.executable, "page.py")


def test_the_documented_limits_are_the_real_ones():
    page = (ROOT / "docs" / "command-line.md").read_text()
    rows = re.findall(r"^\| `--max-([\w-]+)` \| ([\d,]+) \|", page, re.M)
    documented = {name.replace("-", "_"): int(value.replace(",", "")) for name, value in rows}
    assert documented == {name: getattr(Limits(), name) for name in fields(Limits)}


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "CHANGELOG.md",
        "examples/README.md",
        *(f"docs/{p.name}" for p in ROOT.glob("docs/*.md")),
    ],
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", (ROOT / page).read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [t for t in targets if not ((ROOT / page).parent / t).exists()] == []
