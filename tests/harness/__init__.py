"""What tests use to transpile a program and run it on real drivers.

assert run("kernel void test(global int* out, global uchar* heap) { out[0] = 7; }") == [7]
"""

import os

from cxx2cl import flags as command_line
from cxx2cl import pipeline
from cxx2cl.source.files import decode_source
from harness.drivers import Failure, Local, build, launch, run_c
from harness.oracle import run_on_host

__all__ = [
    "Failure",
    "Local",
    "build",
    "errors",
    "launch",
    "messages",
    "run",
    "run_c",
    "run_on_host",
    "stages",
    "transpile",
]

os.environ.setdefault("CXX2CL_CHECK", "last")


def stages(source, flags="", last="output", name="test.clpp"):
    """The pipeline's Run, with what each stage made and the diagnostics."""
    data = source.encode() if isinstance(source, str) else source
    return pipeline.translate(decode_source(name, data), command_line.parse(flags), last)


def messages(result):
    """A Run's diagnostics as the command prints them."""
    from cxx2cl.source.render import render

    return "".join(render(d, False).rstrip("\n") + "\n" for d in result.diagnostics)


def transpile(source, flags="", name="test.clpp"):
    """The OpenCL C for a program that must be accepted."""
    result = stages(source, flags, name=name)
    if result.failed:
        raise Failure("refused:\n" + messages(result))
    if not result.output.code.isascii():
        raise Failure("the output is not ASCII")
    return result.output.code


def errors(source, flags="", name="test.clpp"):
    """The messages for a program that must be refused."""
    result = stages(source, flags, name=name)
    if not result.failed:
        raise Failure("accepted, but it should be refused")
    return messages(result)


def run(source, flags="", group=(1,), kernel="test"):
    """Transpile a program, then `run_c` it."""
    return run_c(transpile(source, flags), group, kernel)
