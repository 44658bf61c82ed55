"""cxx2cl in a long-lived child process, so that a hang or a crash becomes an ordinary result."""

import atexit
import functools
import gc
import itertools
import os
import pickle
import re
import resource
import select
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CPU_LIMIT_S = 10  # of processor time, so that a busy machine does not look like a hang
WALL_LIMIT_S = 180
MEMORY_LIMIT = 2 << 30


class Outcome(NamedTuple):
    kind: str  # accepted, refused, crash or hang
    text: str  # the output, the diagnostics or the traceback
    cause: str = ""  # the same for all inputs that meet one fault


class Translator:
    """`root` is the folder that holds the package to test."""

    def __init__(self, root=ROOT):
        self.root = root
        self.child = None
        atexit.register(self.stop)

    def translate(self, data, flags=(), folder=ROOT):
        if self.child is None:
            self.child = subprocess.Popen(
                [sys.executable, "-P", __file__, self.root],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={"CXX2CL_CHECK": "last", **os.environ},
            )
        pickle.dump((data, tuple(flags), str(folder)), self.child.stdin)
        self.child.stdin.flush()
        if not select.select([self.child.stdout], [], [], WALL_LIMIT_S)[0]:
            outcome = Outcome("hang", "", "no answer")
        elif self.child.stdout.peek(1):
            outcome = Outcome(*pickle.load(self.child.stdout))
        else:
            outcome = Outcome("crash", "", f"the process ended with status {self.child.wait()}")
        if outcome.kind == "hang" or self.child.poll() is not None:
            self.stop()
        return outcome

    def stop(self):
        if self.child is not None:
            with self.child:
                self.child.kill()
            self.child = None


def without_names(message):
    """What stays the same when a message is about another program."""
    return re.sub(r"\d+", "N", re.sub(r"'[^']*'", "'_'", message))[:100]


@functools.cache
def _options(flags):
    from cxx2cl.flags import parse

    return parse(flags)


def _translate(data, flags, folder):
    from cxx2cl import pipeline
    from cxx2cl.source.diagnostics import SourceError
    from cxx2cl.source.files import decode_source
    from cxx2cl.source.render import render

    os.chdir(folder)
    try:
        run = pipeline.translate(decode_source("fuzz.clpp", data), _options(flags))
        diagnostics = run.diagnostics
    except SourceError as error:
        diagnostics = [error.diagnostic]
    text = "\n".join(render(diagnostic, False) for diagnostic in diagnostics)
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    if not errors:
        return Outcome("accepted", run.output.code)
    # A small input exhausts the stack or the memory only if the compiler runs away.
    runaway = re.search("nests too deeply to compile|out of memory", errors[-1].message)
    return Outcome("crash" if runaway else "refused", text, without_names(errors[0].message))


def _crash(error):
    error = error.__cause__ or error
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(f for f in reversed(frames) if "cxx2cl" in f.filename or f is frames[0])
    place = "/".join(Path(frame.filename).parts[-2:])
    text = "".join(traceback.format_exception(error, limit=-8))
    return Outcome("crash", text, f"{type(error).__name__} in {place}:{frame.name}")


def _hang():
    worker = next(thread for thread in threading.enumerate() if thread.name == "cxx2cl")
    frames = traceback.extract_stack(sys._current_frames()[worker.ident], limit=12)
    stage = Path(frames[-1].filename).parent.name
    return Outcome("hang", "".join(frames.format()), f"in {stage}")


def _answer(job):
    outcomes = []

    def work():
        try:
            outcomes.append(_translate(*job))
        except Exception as error:
            outcomes.append(_crash(error))

    thread = threading.Thread(target=work, daemon=True)
    deadline = time.process_time() + CPU_LIMIT_S
    thread.start()
    while thread.is_alive() and time.process_time() < deadline:
        thread.join(0.5)
    return outcomes[0] if outcomes else _hang()


def _serve():
    sys.path.insert(0, sys.argv[1])
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    # One collection after each job looks at its trees once, when they are dead.
    gc.disable()
    for job in itertools.count(1):
        if not sys.stdin.buffer.peek(1):
            return
        pickle.dump(tuple(_answer(pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        gc.collect(0 if job % 100 else 2)


if __name__ == "__main__":
    _serve()
