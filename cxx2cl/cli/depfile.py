"""Dependency files, in the form that GCC writes and Make and Ninja read."""

from __future__ import annotations

import re

from cxx2cl.source.diagnostics import FatalError


def rules(targets: list[str], inputs: list[str], phony: list[str]) -> str:
    """One rule for `targets`, which are already escaped, and an empty rule for each of `phony`."""
    rule = " ".join(targets) + ":" + " \\\n".join(" " + escape(path) for path in inputs) + "\n"
    return rule + "".join(f"{escape(path)}:\n" for path in phony)


def escape(path: str) -> str:
    # Make would run what follows either as a command, and no escape suits both Make and Ninja.
    if found := re.search(r"[\n\r;]", path):
        message = f"a dependency file cannot name {path!r}, because it contains {found[0]!r}"
        raise FatalError(None, message, "rename the file")
    path = re.sub(r"(\\*)([ \t])", r"\1\1\\\2", path)
    return re.sub(r"#|:(?![/\\])", r"\\\g<0>", path).replace("$", "$$")
