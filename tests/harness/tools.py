"""Running the `cxx2cl` command and other programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

GETTER = "class test { public: int* get_a() { return a; } private: int a[2]; };\n"
KERNEL = "kernel void fill(global int* out) { out[0] = 7; }\n"


def require(*names):
    """Skip the test unless these programs or absolute paths exist. In CI it fails instead."""
    if missing := [name for name in names if not (shutil.which(name) or os.path.exists(name))]:
        stop = pytest.fail if os.environ.get("CXX2CL_TEST_EVERYTHING") else pytest.skip
        stop(f"needs {', '.join(missing)}")


def call(*command, status=0, env=None, **settings):
    """Run a program with this Python's scripts on PATH, and check its exit status."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
    environment |= {"PATH": path} | {name: str(value) for name, value in (env or {}).items()}
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    done = subprocess.run(list(map(str, command)), env=environment, timeout=600, **settings)
    assert done.returncode == status, f"{done.stdout}\n{done.stderr}"
    return done


def cxx2cl(*args, **settings):
    return call("cxx2cl", *args, **settings)
