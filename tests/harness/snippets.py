"""Small kernels made from a body, for the tests that read the output's text."""

import shutil
import subprocess

import pytest

from harness import transpile

HEAD = "kernel void test(global int* out, global uchar* heap)"
needs_clang = pytest.mark.skipif(not shutil.which("clang-19"), reason="needs clang-19")


def program(body, before=""):
    return f"{before}\n{HEAD} {{\n{body}\n}}\n"


def output(body, before="", flags=""):
    return transpile(program(body, before), flags)


def complaints(code, *flags):
    command = ["clang-19", "-target", "spir64", "-cl-std=CL1.2", "-fsyntax-only", "-xcl", "-"]
    return subprocess.run([*command, *flags], input=code, capture_output=True, text=True).stderr
