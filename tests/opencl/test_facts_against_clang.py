"""The tables of built-ins and constants, against Clang's own OpenCL headers."""

import math
import re
import shutil
import subprocess

import pytest

from cxx2cl.opencl import builtin_table
from cxx2cl.opencl.builtins import _written, is_builtin, overloads, pointer_spaces
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.macros import predefined
from cxx2cl.opencl.reserved import is_reserved
from cxx2cl.opencl.typenames import TYPE_ALIASES, TYPE_NAMES
from cxx2cl.options import Options

pytestmark = pytest.mark.skipif(not shutil.which("clang-19"), reason="needs clang-19")

NAMED_SPACES = "-cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes"
VERSION_3 = ["-cl-std=CL3.0", "-Xclang", NAMED_SPACES + ",-__opencl_c_device_enqueue"]
# Vendor and later additions that programs declare for themselves.
LEFT_OUT = re.compile(r"arm_|intel_sub_group_(avc|ime|broadcast|reduce|scan)|get_image_num_")
LEFT_OUT_TYPES = re.compile("msaa|atomic_half")


def clang(source, *flags):
    command = ["clang-19", "-target", "spir64", "-x", "cl", *flags, "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def parameter(text):
    """A declared parameter as (type, pointer, const, volatile, access), and its space."""
    words = [w.removeprefix("__") for w in re.findall(r"\w+", text.replace("unsigned ", "u"))]
    name = next(w for w in words if w in TYPE_NAMES or w in SCALARS or w.endswith("_t"))
    pointer = "*" in text
    access = next((w for w in words if w in ("read_only", "write_only", "read_write")), None)
    if name.startswith("image"):
        access = access or "read_only"
    space = next((w for w in words if w in ("global", "local", "constant")), "private")
    const = pointer and ("const" in words or space == "constant")
    name = name if name == "size_t" else TYPE_ALIASES.get(name, name)
    return (name, pointer, const, "volatile" in words, access), space


SCALARS = {"char", "short", "int", "long", "float", "double", "bool", "void", "atomic_half"}


def declared(*flags):
    """Each name's signatures in opencl-c.h, each with its combinations of spaces."""
    header = clang("#include <opencl-c.h>", "-E", "-P", "-cl-no-stdinc", *flags)
    header = re.sub(r"__attribute__\(\(\w+\)\)", "", header)
    found = {}
    for result, name, inside in re.findall(r"^([\w ]+?)\s+(\w+)\s*\(([^()]*)\);", header, re.M):
        if LEFT_OUT.match(name) or name == "printf":
            continue
        params = [parameter(p) for p in inside.split(",") if p.strip() not in ("", "void")]
        key = (result.strip().replace("unsigned ", "u"), *(p for p, _ in params))
        spaces = tuple(space for p, space in params if p[1])
        found.setdefault(name, {}).setdefault(key, set()).add(spaces)
    return found


def listed(name):
    return {
        (s.result, *((p.type, p.pointer, p.const, p.volatile, p.access) for p in s.params))
        for s in overloads(name)
    }


def test_every_builtin_of_version_1_2_is_listed():
    extensions = "+cl_khr_fp16,+cl_khr_fp64,+cl_khr_3d_image_writes,+cl_khr_int64_base_atomics"
    theirs = declared("-cl-std=CL1.2", "-Xclang", f"-cl-ext=-all,{extensions}")
    assert len(theirs) > 700
    missing = [
        (name, key)
        for name, signatures in theirs.items()
        for key in signatures.keys() - listed(name)
        if not LEFT_OUT_TYPES.search(str(key))
    ]
    assert missing == []
    assert all(is_reserved(name) for name in theirs)


def test_every_listed_signature_is_one_of_clangs():
    theirs = declared(*VERSION_3)
    names = set(_written()) | {name for name in theirs if is_builtin(name)}
    for family in builtin_table.GENERATED[3:]:
        assert any(name.startswith(family) for name in names)
    wrong = []
    for name in sorted(names - {"printf"}):
        assert len(listed(name)) == len(overloads(name)), f"{name} has a signature twice"
        for key in listed(name):
            spaces = set(pointer_spaces(name)) if any(p[1] for p in key[1:]) else {()}
            if not spaces <= theirs.get(name, {}).get(key, set()):
                wrong.append((name, key))
    # The header declares these four on read-only images by mistake.
    assert [name for name, _ in wrong] == [
        f"intel_sub_group_block_write_ui{n}" for n in ("", 2, 4, 8)
    ]


def test_reinterpretations_are_between_types_of_one_size():
    checks = [
        f'_Static_assert(sizeof({s.result}) == sizeof({s.params[0].type}), "");'
        for target in ("char", "short3", "float", "uint2", "half8", "double16", "size_t")
        for s in overloads(f"as_{target}")
    ]
    assert len(checks) > 50
    assert [s.params[0].type for s in overloads("as_char")] == ["char", "uchar"]
    clang("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + "\n".join(checks), "-fsyntax-only")


def test_constants_have_clangs_types_and_values():
    checks = ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"]
    for name, (type, value) in CONSTANTS.items():
        checks.append(f'_Static_assert(_Generic(+{name}, {type}: 1, default: 0), "{name}");')
        if isinstance(value, int):
            checks.append(f'_Static_assert({name} == ({type}){value % 2**64}UL, "{name}");')
        elif value is not None and math.isfinite(value):
            checks.append(f'_Static_assert((double){name} == {value.hex()}, "{name}");')
    clang("\n".join(checks), "-fsyntax-only", "-w", *VERSION_3)


def test_the_compilers_own_macros_agree_with_clangs():
    checks = []
    for name, body in predefined(Options()).items():
        if name.endswith("_TYPE__"):
            checks.append(f"static_assert(__is_same({name}, {body}));")
        elif name.startswith("__cpp_"):  # Clang gives some later features to C++17 too
            checks.append(f"static_assert({name} >= {body});")
        elif re.search("SIZEOF|_MAX__|_MIN__|EPSILON|ORDER|CHAR_BIT", name):
            checks.append(f"static_assert({name} == {body});")
    assert len(checks) > 60
    clang("\n".join(checks), "-fsyntax-only", "-xclcpp", "-cl-std=CLC++2021")
