"""Choosing devices and asking their drivers questions, through pyopencl."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Container
from typing import Any

import pyopencl as cl

from cxx2cl.opencl.macros import DEFAULT_DEVICE

_KINDS = ("GPU", "accelerator", "CPU", "simulator")  # the best first

# Asked for besides the device's extensions. The first two have a number as their value.
_VERSION_MACROS = ("__OPENCL_VERSION__", "__NV_CL_C_VERSION")
_FLAG_MACROS = "__EMBEDDED_PROFILE__ __AMDGCN__ __GPU__ __CPU__ FP_FAST_FMA FP_FAST_FMAF"

_NATIVE_PROBE = """
template <class T> struct Box { T value; T* get() { return &value; } };
kernel void probe(global int* out) { *((global Box<int>*)out)->get() = 1; }
"""


def ranked() -> list[cl.Device]:
    """Every device that can compile, the best first."""
    found: list[cl.Device] = []
    with contextlib.suppress(cl.Error):
        for platform in cl.get_platforms():
            with contextlib.suppress(cl.Error):
                found += [d for d in platform.get_devices() if d.available and d.compiler_available]
    return sorted(found, key=lambda device: _KINDS.index(_kind(device)))


def choose(found: list[cl.Device], wanted: str | None) -> list[cl.Device]:
    """The devices with `wanted` in their names; by default PYOPENCL_CTX's, or else the best."""
    names = "; ".join(map(title, found))
    if wanted == "all":
        return found
    if wanted not in (None, "best"):
        matches = [device for device in found if str(wanted).lower() in _search_text(device)]
        if not matches:
            raise LookupError(f"no device matches '{wanted}'. The devices are: {names}")
        return matches
    if setting := os.environ.get("PYOPENCL_CTX"):
        try:
            context = cl.create_some_context(interactive=False, answers=setting.split(":"))
            return list(context.devices)
        except (RuntimeError, cl.Error):
            message = f"no device matches PYOPENCL_CTX={setting}. The devices are: {names}"
            raise LookupError(message) from None
    return found[:1]


def title(device: cl.Device) -> str:
    return f"{device.name.strip()} ({device.platform.name.strip()})"


def identity(device: cl.Device) -> str:
    """It changes whenever the driver's macros may."""
    return f"{title(device)} {device.version} {device.driver_version} {device.extensions}"


def describe(device: cl.Device) -> dict[str, Any]:
    attempts = (
        try_build(device, _NATIVE_PROBE, [f"-cl-std={name}"], ["probe"], [])
        for name in ("CLC++2021", "CLC++")
    )
    return {
        "name": device.name.strip(),
        "platform": device.platform.name.strip(),
        "kind": _kind(device),
        "language": " ".join(device.opencl_c_version.split()[:3]),
        "native": any(attempt["error"] is None for attempt in attempts),
    }


def lacks(device: cl.Device, needs: list[str]) -> list[str]:
    """Those of an output's needs that the device does not claim to meet."""
    has = device.extensions.split() + ["CL2.0"] * ("C 1." not in device.opencl_c_version)
    return [need for need in needs if need not in has]


def standard(device: cl.Device, needs: list[str]) -> str:
    """The flag for the version of OpenCL C to build with."""
    if "CL2.0" not in needs:
        return "-cl-std=CL1.2"
    # A 3.0 device that does not take 2.0 may have the same features as options of 3.0.
    optional = lacks(device, ["CL2.0"]) and device.version.startswith("OpenCL 3")
    return "-cl-std=CL3.0" if optional else "-cl-std=CL2.0"


def debug_flags(device: cl.Device) -> list[str]:
    """OpenCL has had `-g` since 2.0. NVIDIA's compiler has flags of its own."""
    return [] if device.version.startswith("OpenCL 1") or "NVIDIA" in device.vendor else ["-g"]


def try_build(
    device: cl.Device,
    code: str,
    options: list[str],
    kernels: list[str],
    needs: list[str],
    guarded: Container[str] = (),
) -> dict[str, Any]:
    """Build `code` and create each kernel. The result is as from `attempt`.

    A `guarded` kernel that the driver's macros take away is listed as `left out`.
    """
    result = attempt(device, needs)
    try:
        context = cl.Context([device])
        program = cl.Program(context, code).build(options)
        optional = [name for name in kernels if name in guarded]
        present = str(program.get_info(cl.program_info.KERNEL_NAMES)).split(";") if optional else []
        result["left out"] = [name for name in optional if name not in present]
        for name in kernels:
            if name not in result["left out"]:
                result["kernel"] = name
                cl.Kernel(program, name)
    except cl.Error as error:
        return result | failure(error)
    return result


def attempt(device: cl.Device, needs: list[str]) -> dict[str, Any]:
    """The record of a build. After an `error`, `kernel` is the one that could not be created."""
    return {"device": title(device), "lacks": lacks(device, needs), "error": None, "kernel": None}


def failure(error: cl.Error) -> dict[str, str]:
    # pyopencl repeats its own message, and puts the driver's log after it.
    summary, _, log = str(error).partition("\n")
    return {"error": summary.partition(" - ")[0], "log": log}


def macros(device: cl.Device) -> dict[str, str]:
    """The driver's own macros under OpenCL C 1.2.

    Its list of extensions would not do: some are defined only for later versions. So each macro
    that is defined declares a kernel, and the kernels' names are the answer.
    """
    extensions = [name for name in device.extensions.split() if name.isidentifier()]
    names = [*_VERSION_MACROS, *DEFAULT_DEVICE, *_FLAG_MACROS.split(), *extensions]
    names = list(dict.fromkeys(names))
    lines = ["#define JOIN(a, b) a##b", "#define NAME(a, b) JOIN(a, b)"]
    for index, name in enumerate(names):
        value = name if name in _VERSION_MACROS else "1"
        lines += [f"#ifdef {name}", f"kernel void NAME(m{index}_, {value})(int x) {{}}", "#endif"]
    context = cl.Context([device])
    program = cl.Program(context, "\n".join(lines)).build(["-cl-std=CL1.2", "-w"])
    found = re.findall(r"m(\d+)_(\d+)", str(program.get_info(cl.program_info.KERNEL_NAMES)))
    return dict(sorted((names[int(index)], value) for index, value in found))


def _kind(device: cl.Device) -> str:
    if "oclgrind" in device.platform.name.lower():
        return "simulator"  # it claims to be every kind
    if device.type & cl.device_type.GPU:
        return "GPU"
    return "CPU" if device.type & cl.device_type.CPU else "accelerator"


def _search_text(device: cl.Device) -> str:
    # PoCL spells its short name only in its version.
    return f"{title(device)} {device.platform.version} {_kind(device)}".lower()
