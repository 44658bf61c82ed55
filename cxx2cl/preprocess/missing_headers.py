"""What to say about a header that was not found."""

from __future__ import annotations

import os
import re

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location

_HOST = (
    r"(opencv2?|cl|opencl|sys|linux|gl|glfw|sdl\d?|qt\w*|thrust|tbb|numpy|gtk)/.*"
    r"|(cv|cxcore|highgui|cvaux|windows|omp|mpi|python|conio|\w*intrin|arm_neon"
    r"|cuda|cuda_runtime|cl|opencl|stdafx|glib)\.h(pp)?"
)


def missing_header(where: Location, name: str, folders: list[str], bundled: str) -> FatalError:
    """The error for `name`, which is in none of `folders` and not under `bundled`."""
    if re.fullmatch(_HOST, name.lower()):
        error = FatalError(where, f"'{name}' is a host header: host code cannot run on a device")
        return error.help(
            "use it in the host program and pass the results in a buffer; in a header that both "
            "share, put the #include under #ifndef __OPENCL_VERSION__"
        )
    searched = [f"'{folder or '.'}'" for folder in dict.fromkeys(folders)]
    error = FatalError(where, f"cannot find the header '{name}'")
    if not os.path.isabs(name):
        error.note(None, f"searched {', '.join([*searched, 'the standard headers'])}")
    similar = _similar(name, [*folders, bundled])
    return error.help(f"did you mean '{similar}'?" if similar else "add its folder with -I FOLDER")


def _similar(name: str, folders: list[str]) -> str | None:
    from difflib import get_close_matches

    parent, base = os.path.split(name)
    for folder in folders:
        try:
            entries = {
                e.lower(): e for e in sorted(os.listdir(os.path.join(folder or ".", parent)))
            }
        except (OSError, ValueError):
            continue
        for match in get_close_matches(base.lower(), entries, 1, 0.85):
            if entries[match] != base:
                return os.path.join(parent, entries[match])
    return None
