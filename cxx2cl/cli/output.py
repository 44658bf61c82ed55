"""Writing results so that a failure or a kill leaves the old files whole."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from cxx2cl.source.diagnostics import FatalError

_DESCRIPTORS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


def write_all(texts: dict[str, str], inputs: list[str], if_changed: bool = False) -> None:
    """Write each text to its path, `-` being standard output.

    Every file is first written in full beside its place, and only then are they renamed, in order.
    """
    staged: list[tuple[str, str]] = []
    try:
        for path, text in texts.items():
            data = text.encode("utf-8", "surrogateescape")
            with _reporting(path):
                _refuse_input(path, inputs)
                if is_stream(path):
                    _write_stream(path, data)
                elif not (if_changed and _holds(path, data)):
                    folder = os.path.dirname(os.path.realpath(path))
                    staged.append((os.path.join(folder, f".cxx2cl-{os.urandom(8).hex()}"), path))
                    _write_new(staged[-1][0], data, like=path)
        for temporary, path in staged:
            with _reporting(path):
                os.replace(temporary, os.path.realpath(path))
    finally:
        for temporary, _ in staged:
            with contextlib.suppress(OSError):
                os.unlink(temporary)


@contextlib.contextmanager
def _reporting(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == "-" else f"'{path}'"
        raise FatalError(None, f"cannot write {name}: {str(error.strerror).lower()}") from None


def _refuse_input(path: str, inputs: list[str]) -> None:
    if path == "-":
        return
    try:
        target = os.stat(path)  # a loop of links fails here, where renaming would replace one
    except FileNotFoundError:
        return
    for source in inputs if stat.S_ISREG(target.st_mode) else ():
        if os.path.exists(source) and os.path.samestat(os.stat(source), target):
            raise FatalError(None, f"cannot write '{path}': it is the input file '{source}'")


def is_stream(path: str) -> bool:
    """Whether `path` must be written in place: a device, a pipe or an open descriptor."""
    if path in _DESCRIPTORS or path.startswith(("/dev/fd/", "/proc/self/fd/")):
        return True
    # Opening a folder, or a path that can only be one, gives the right complaint.
    return not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path))


def _write_stream(path: str, data: bytes) -> None:
    with open(_DESCRIPTORS.get(path, path), "wb", closefd=path not in _DESCRIPTORS) as stream:
        stream.write(data)


def _holds(path: str, data: bytes) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(len(data) + 1) == data
    return False


def _write_new(temporary: str, data: bytes, like: str) -> None:
    exists = os.path.exists(like)
    if exists and not os.access(like, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    with open(temporary, "xb") as file:
        file.write(data)
    if exists:
        os.chmod(temporary, stat.S_IMODE(os.stat(like).st_mode))
