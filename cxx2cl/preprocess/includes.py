"""Finding and reading headers."""

from __future__ import annotations

import os

from cxx2cl.options import Options
from cxx2cl.preprocess.tokens import STRING, Preprocessed, Token, spelling
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.source.files import read_source
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import record

BUNDLED = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "include")
# It holds <cxx2cl/host>, which a host's compiler reads too.
HOST_INCLUDE = os.path.join(os.path.dirname(BUNDLED), "host_include")

# How a file counts against the input limit each time that it is read again. Files that include
# each other without end must reach the limit within seconds, however small they are.
_REREAD_FACTOR = 16
_REREAD_BYTES = 2048

_CLANG_HEADERS = ("opencl_type_traits", "opencl-c.h", "opencl-c-base.h")


@record
class Header:
    """A file, and how it was found."""

    path: str
    identity: str  # the same through any link
    system: bool = False
    position: int = -1  # of its folder in the search path; #include_next goes on after it

    @property
    def bundled(self) -> bool:
        return self.system and self.path.startswith(BUNDLED + os.sep)

    @property
    def name(self) -> str:
        """That of a header of ours says nothing of where cxx2cl is installed."""
        for folder in (BUNDLED + os.sep, HOST_INCLUDE + os.sep):
            if self.system and self.path.startswith(folder):
                return f"<{self.path.removeprefix(folder)}>"
        return self.path


def bundled(name: str) -> Header:
    """A standard header, whatever the search path holds."""
    path = os.path.join(BUNDLED, name)
    return Header(path, _identity(path), system=True)


def header_name(where: Location, tokens: list[Token]) -> tuple[str, bool]:
    """The file that `tokens` name, and whether the name is in quotes."""
    text = tokens[0].text if tokens and tokens[0].kind == STRING else spelling(tokens)
    closer = {'"': '"', "<": ">"}.get(text[:1])
    name, closed, _ = text[1:].partition(closer or " ")
    if not closer or not closed or not name:
        raise SourceError(tokens[0] if tokens else where, 'expected a header, as "FILE" or <FILE>')
    return name.replace("\\", "/"), closer == '"'


class Headers:
    """The search path, and what is known about the files read so far."""

    def __init__(self, main: SourceFile, options: Options) -> None:
        self.main = Header(main.name, _identity(main.name))
        self._read: dict[str, Header] = {}  # by path
        self.once: set[str] = set()  # identities
        self.guards: dict[str, str] = {}  # identity to the macro that empties the file
        self._limit = options.limits.input_bytes
        self._charset = options.input_charset
        self._check_all = options.check_headers
        self._size = len(main.text)
        self._path = [(folder, False) for folder in options.include_dirs]
        self._path += [(folder, True) for folder in (*options.system_dirs, HOST_INCLUDE, BUNDLED)]
        self._texts: dict[str, SourceFile] = {}
        self._identities: dict[str, str | None] = {}

    def find(self, name: str, quoted: bool, includer: Header, onward: bool) -> Header | None:
        for folder, system, position in self._places(name, quoted, includer, onward):
            path = os.path.join(folder, name)
            if path not in self._identities:
                self._identities[path] = _identity(path) if os.path.isfile(path) else None
            identity = self._identities[path]
            if identity is None or (onward and identity == includer.identity):
                continue
            if not _is_foreign(folder, name):
                return Header(path, identity, system, position)
        return None

    def missing(self, where: Location, name: str, quoted: bool, includer: Header) -> FatalError:
        from cxx2cl.preprocess.missing_headers import missing_header

        folders = [place[0] for place in self._places(name, quoted, includer, onward=False)]
        return missing_header(
            where, name, [f for f in folders if f not in (HOST_INCLUDE, BUNDLED)], BUNDLED
        )

    def load(self, header: Header, where: Location) -> SourceFile:
        """One more inclusion of `header`."""
        file = self._texts.get(header.identity)
        if file is None:
            charset = "utf-8" if header.bundled else self._charset
            file = read_source(header.path, self._limit, where, charset)
            self._texts[header.identity] = file
            self._size += len(file.text)
        else:
            self._size += _REREAD_FACTOR * len(file.text) + _REREAD_BYTES
        self.note(header)
        if self._size > self._limit:
            raise FatalError(
                where,
                f"the source and its headers pass the input limit of {self._limit} bytes",
                "raise the limit with --max-input-bytes",
            )
        on_use = header.system or not self._check_all
        return SourceFile(header.name, file.text, where, header.system, on_use, header.bundled)

    def note(self, header: Header) -> None:
        """Record a dependency. A header that is skipped counts too: its path may be a link."""
        if header.identity in self._texts:
            self._read.setdefault(header.path, header)

    def result(self, tokens: list[Token]) -> Preprocessed:
        tried = self._identities
        return Preprocessed(
            tokens,
            files=list(dict.fromkeys([self.main.path, *self._read])),
            system_files={path for path, header in self._read.items() if header.system},
            headers={path: self._texts[header.identity] for path, header in self._read.items()},
            absent=[path for path in tried if tried[path] is None],
            present=[path for path in tried if tried[path] and path not in self._read],
        )

    def _places(
        self, name: str, quoted: bool, includer: Header, onward: bool
    ) -> list[tuple[str, bool, int]]:
        places = [(folder, system, i) for i, (folder, system) in enumerate(self._path)]
        if includer.bundled:
            return places[-1:]  # a user's file named `utility` is not the library's
        if onward:
            return places[includer.position + 1 :]
        if not quoted and "." not in name:
            return places  # a program called `vector` in the working folder is no header
        beside = (os.path.dirname(includer.path), includer.system, includer.position)
        # Drivers get text, not a file, so kernels count on the working folder and on either form.
        lenient = [(os.path.dirname(self.main.path), False, -1), ("", False, -1)]
        return [beside, *places, *lenient] if quoted else [*places, beside, *lenient]


def _is_foreign(folder: str, name: str) -> bool:
    """Whether this is another compiler's version of a standard header, which must not hide ours."""
    if name in _CLANG_HEADERS:
        return folder != BUNDLED
    # `-I/usr/include` is given for the libraries there, not for the host's <math.h>.
    if folder == BUNDLED or not name.endswith(".h"):
        return False
    if not os.path.isfile(os.path.join(folder, "setjmp.h")):
        return False
    return os.path.isfile(os.path.join(BUNDLED, name)) or stand_in(name) is not None


def stand_in(name: str) -> Header | None:
    """What is read in place of a header that needs a host."""
    from cxx2cl.dialect import host

    found = host.stand_in(name)
    return bundled(found) if found else None


def _identity(path: str) -> str:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return path
    return f"{status.st_dev}:{status.st_ino}" if status.st_ino else os.path.realpath(path)
