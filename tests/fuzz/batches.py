"""Many outputs in one OpenCL program, for PoCL, whose every build first reads its own headers."""

import contextlib
import re

import harness

# What cxx2cl declares at file scope starts in the first column.
_DECLARED = re.compile(r"^[\w}][^(=\[;\n]*?(\w+)(?: =|[(\[;])|^(?:struct|union) (\w+)", re.M)
_ENUM = re.compile(r"^enum [^}]*", re.M)
_ATTRIBUTE = re.compile(r"__attribute__\(\(.*?\)\)+")


def pays_on(platform):
    return platform == "pocl7" or platform.lower() in "portable computing language"


def run_together(groups, platform):
    """The values of each code, given its group. It stops at a failure: the rest must run alone."""
    program = "".join(_apart(code, f"_in{index}") for index, code in enumerate(groups))
    values = {}
    with contextlib.suppress(harness.Failure):
        for index, (code, group) in enumerate(groups.items()):
            values[code] = harness.run_c(program, group, kernel=f"test_in{index}", on=[platform])
    return values


def _apart(code, suffix):
    """The same code, with a suffix on its file-scope names and no macro left behind."""
    names = {found[found.lastindex] for found in _DECLARED.finditer(_ATTRIBUTE.sub("", code))}
    names.update(re.findall(r"(\w+) =", "".join(_ENUM.findall(code))))
    code = re.sub(r"\w+", lambda word: word[0] + suffix * (word[0] in names), code)
    macros = set(re.findall(r"^#define (\w+)", code, re.M))  # PoCL defines some of them too
    before, after = (
        "".join(f'#pragma {op}_macro("{m}")\n' for m in macros) for op in ("push", "pop")
    )
    return before + code + after
