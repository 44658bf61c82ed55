"""What to say about a header that was not found."""

from __future__ import annotations

import os
import re

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location

_HEAP = "a kernel has no heap"
_UNAVAILABLE = (
    (
        "vector deque list forward_list queue stack valarray",
        _HEAP,
        "take a std::span<T> (<span>) for a buffer, use std::array<T, N> (<array>) for a fixed "
        "size, or cxx2cl::append_buffer<T> (<cxx2cl/append_buffer>) for push_back",
    ),
    (
        "string regex charconv",
        "a kernel has no string library",
        "use std::array<char, N> or std::string_view (<string_view>) for text, and printf to print",
    ),
    (
        "iostream ostream istream sstream fstream iomanip ios iosfwd streambuf format print",
        "a kernel has no streams",
        "use printf, which is built in",
    ),
    (
        "map set unordered_map unordered_set",
        _HEAP,
        "use a sorted std::array or std::span with std::lower_bound (<algorithm>)",
    ),
    (
        "memory_resource scoped_allocator any",
        _HEAP,
        "hold objects by value or in a std::array, and take buffers as std::span<T>",
    ),
    (
        "thread mutex shared_mutex condition_variable future execution",
        "work-items are a kernel's threads",
        "use barrier(), and std::atomic_ref (<atomic>)",
    ),
    (
        "exception stdexcept system_error",
        "a kernel has no exceptions",
        "return a std::optional (<optional>), or write an error code to a buffer",
    ),
    (
        "typeinfo typeindex",
        "a kernel has no run-time type information",
        "use templates, or an enum member that says which type is held",
    ),
)
_HOST = (
    r"(opencv2?|cl|opencl|boost|sys|linux|gl|glfw|sdl\d?|qt\w*|eigen\d?|thrust|tbb|numpy|gtk)/.*"
    r"|(cv|cxcore|highgui|cvaux|windows|unistd|pthread|omp|mpi|python|conio|fcntl|dlfcn|malloc"
    r"|stdio|stdlib|time|signal|errno|locale|cuda|cuda_runtime|cl|opencl|stdafx|glib)\.h(pp)?"
    r"|cstdio|cstdlib|ctime|csignal|cerrno|clocale|chrono|filesystem|locale"
)


def missing_header(where: Location, name: str, folders: list[str], bundled: str) -> FatalError:
    """The error for `name`, which is in none of `folders` and not under `bundled`."""
    for names, reason, advice in _UNAVAILABLE:
        if name in names.split():
            return FatalError(where, f"<{name}> is not available: {reason}", advice)
    if re.fullmatch(_HOST, name.lower()):
        error = FatalError(where, f"'{name}' is a host header: host code cannot run on a device")
        if name in ("stdio.h", "cstdio"):
            error.help("printf is built in, and needs no header")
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
