"""The `cxx2cl` program."""

import gc
import os
import sys


def main() -> None:
    # Nearly all that a run allocates, imports included, stays alive to its end.
    gc.set_threshold(3_000_000, 100, 100)
    try:
        from cxx2cl.cli import run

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
