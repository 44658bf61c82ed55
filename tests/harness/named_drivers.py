"""The drivers that `make drivers` sets up, which tests choose by these exact names."""

import os
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cxx2cl-drivers"
WORKER = Path(__file__).with_name("worker.py")

# Clang's targets only build. AMD's local and private pointers take 4 bytes, and all of spir's do.
CLANG_TARGETS = {
    "amdgcn": "-target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -S -o -",
    "spir": "-target spir -fsyntax-only",
}


def worker_command(platform):
    """What starts a worker on a named driver, or on an installed one."""
    if platform not in ("pocl7", "rusticl"):
        return [sys.executable, "-P", WORKER, platform]
    root = CACHE / platform
    if not root.with_suffix(".ready").exists():
        raise LookupError(f"{platform} is not set up: run tests/drivers/set_up {platform}")
    if platform == "pocl7":
        settings = [
            f"OCL_ICD_VENDORS={root}/etc/OpenCL/vendors",
            f"LD_PRELOAD={root}/lib/libstdc++.so.6",
        ]
        return ["env", *settings, sys.executable, "-P", WORKER, "Portable"]
    settings = [
        "OCL_ICD_VENDORS=rusticl.icd",
        "RUSTICL_ENABLE=llvmpipe",
        "RUSTICL_FEATURES=fp64",
        "MESA_SHADER_CACHE_DISABLE=1",
    ]
    inside = ["unshare", "--map-root-user", f"--root={root}", "/usr/bin/env", "-i", *settings]
    return [*inside, "/usr/bin/python3", "-uc", WORKER.read_text(), "rusticl"]


def start_clang(target, options):
    """It reads the code from its standard input."""
    command = ["clang-19", "-xcl", "-w", *options.split(), *CLANG_TARGETS[target].split(), "-"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, text=True)
