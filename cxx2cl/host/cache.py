"""The disk cache of `build`. Whatever goes wrong with it is a miss.

An entry's name comes from what is known before compiling. The entry lists the headers that were
read, and the places where none was found, and it counts only while all of that still holds.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import pickle
from pathlib import Path
from typing import TYPE_CHECKING, cast

import platformdirs

import cxx2cl
from cxx2cl.host.signatures import Compiled
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.files import read_source
from cxx2cl.source.location import SourceFile
from cxx2cl.support.record import fields

if TYPE_CHECKING:
    from cxx2cl.preprocess.tokens import Preprocessed

_MOST_ENTRIES = 1000


def key(main: SourceFile, options: Options, devices: list[str]) -> str:
    parts = [_compiler(), os.getcwd(), main.name, _content(main), options, devices]
    text = json.dumps(parts, default=lambda node: [getattr(node, f) for f in fields(node)])
    return _digest(text.encode())


def load(key: str, charset: str) -> Compiled | None:
    if _is_off():
        return None
    with contextlib.suppress(OSError, SourceError):
        checksum, _, payload = (_folder() / key).read_bytes().partition(b"\n")
        if checksum != _digest(key.encode() + payload).encode():
            return None
        data = pickle.loads(payload)
        if any(os.path.isfile(path) != found for path, found in data["probed"].items()):
            return None
        read = {path: _content(read_source(path, 1 << 31, None, charset)) for path in data["read"]}
        if read == data["read"]:
            return cast(Compiled, data["entry"])
    return None


def store(key: str, entry: Compiled, sources: Preprocessed) -> None:
    if _is_off():
        return
    data = {
        "layouts": entry.classes,  # first, so that pickling meets inner classes before outer ones
        "entry": entry,
        "read": {path: _content(file) for path, file in sources.headers.items()},
        "probed": dict.fromkeys(sources.absent, False) | dict.fromkeys(sources.present, True),
    }
    payload = pickle.dumps(data)
    # The checksum makes a half-written entry a miss, so it needs neither a lock nor a rename.
    with contextlib.suppress(OSError):
        folder = _folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / key).write_bytes(_digest(key.encode() + payload).encode() + b"\n" + payload)
        _trim(folder)


def _trim(folder: Path) -> None:
    entries = list(folder.iterdir())
    if len(entries) > _MOST_ENTRIES:
        entries.sort(key=lambda path: path.stat().st_mtime)
        for path in entries[: len(entries) // 2]:
            path.unlink(missing_ok=True)


def _is_off() -> bool:
    return os.environ.get("CXX2CL_NO_CACHE", "") not in ("", "0")


def _folder() -> Path:
    return platformdirs.user_cache_path("cxx2cl", appauthor=False) / "programs"


@functools.cache
def _compiler() -> str:
    """The version, and a stamp of the files, because installs from git share version numbers."""
    package = Path(cxx2cl.__file__).parent
    stamps = sorted((str(path), path.stat().st_mtime_ns) for path in package.rglob("*.py"))
    return f"{cxx2cl.__version__} {_digest(json.dumps(stamps).encode())}"


def _content(file: SourceFile) -> str:
    return _digest(file.text.encode("utf-8", "surrogatepass"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
