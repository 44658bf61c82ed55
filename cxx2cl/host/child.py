"""The process that `process.DriverProcess` starts."""

from __future__ import annotations

import json
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from typing import Any


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # drivers print
    os.environ["PYOPENCL_NO_CACHE"] = "1"  # it needs a writable home, and hides the driver's log
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy comes with pyopencl, unused
    warnings.simplefilter("ignore")
    for answer in _answers():
        print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)  # some drivers crash or dawdle as they unload


def _answers() -> Iterator[tuple[str, Any]]:
    try:
        from cxx2cl.host import devices
    except ImportError as error:
        yield "no driver", f"pyopencl does not load ({error})"
        return
    found = devices.ranked()
    request = json.load(sys.stdin)
    if hasattr(signal, "alarm"):
        signal.alarm(request["timeout"] + 5)  # in case the parent is killed
    if not found:
        yield "no driver", "no OpenCL driver was found"
        return
    needs = request.get("needs", [])
    guarded = request.get("guarded", {})
    wishes = [name for guard in guarded.values() for name in guard if name.startswith("cl")]
    found.sort(key=lambda device: [bool(devices.lacks(device, names)) for names in (needs, wishes)])
    try:
        chosen = devices.choose(found, request.get("device"))
    except LookupError as error:
        yield "unknown device", str(error)
        return
    for device in {"verify": chosen, "macros": chosen[:1], "survey": found}[request["task"]]:
        yield "trying", devices.title(device)
        if request["task"] == "verify":
            options = [devices.standard(device, needs), *request["options"]]
            code, kernels = request["code"], request["kernels"]
            yield "result", devices.try_build(device, code, options, kernels, needs, guarded)
        elif request["task"] == "macros":
            yield "result", devices.macros(device)
        else:
            yield "result", devices.describe(device) | {"chosen": device in chosen}
    yield "done", None
