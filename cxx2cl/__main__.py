"""The `cxx2cl` program."""

import contextlib
import gc
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType

_M_ARENA_MAX = -8


def _share_one_heap() -> None:
    """Within 128 MiB of `ulimit -v`, glibc serves a second thread by one system call a block."""
    if sys.platform != "linux":
        return
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        with contextlib.suppress(ImportError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _survive_short_bytecode() -> None:
    """On a full disk, Python 3.11 stores half a .pyc file, and fails on it ever after."""
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        try:
            return usual(self, fullname)
        except (EOFError, ValueError):
            from importlib.util import cache_from_source

            with contextlib.suppress(OSError):
                os.remove(cache_from_source(self.path))
            return self.source_to_code(self.get_data(self.path), self.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def main() -> None:
    # Nearly all that a run allocates, imports included, stays alive to its end.
    gc.set_threshold(3_000_000, 100, 100)
    try:
        _share_one_heap()
        _survive_short_bytecode()
        from cxx2cl.cli import run
        from cxx2cl.syntax.lean_import import postpone_lark

        postpone_lark()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    # Freeing the compiler's trees node by node can take longer than writing the output did.
    # Everything is flushed by now, but a profiler or coverage tool needs a normal exit.
    if sys.gettrace() or sys.getprofile():
        sys.exit(status)
    os._exit(status)


if __name__ == "__main__":
    main()
