"""`cxx2cl IN -o OUT`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

import click

import cxx2cl
from cxx2cl.cli.output import is_stream
from cxx2cl.cli.session import HELP_FLAGS, VERIFICATION_FAILED, Session, source_parameters
from cxx2cl.flags import FlagCommand, option
from cxx2cl.pipeline import STEPS, Run
from cxx2cl.preprocess.includes import HOST_INCLUDE

_HELP = """Turn C++ kernel code into plain OpenCL C 1.2, and check that a driver builds it.

\b
Examples:
  cxx2cl blur.clpp -o blur.cl
  cxx2cl blur.clpp -o blur.cl -I include -D RADIUS=3 --device all -v
  cxx2cl sum.clpp --instantiate 'sum_f=sum<float>' --embed sum_source -o sum.h
  cxx2cl - --no-verify < blur.clpp

\b
Other commands, each with its own --help:
  cxx2cl clangd       Set an editor up for .clpp files.
  cxx2cl devices      List the OpenCL drivers, and the one that verification uses.
  cxx2cl explain IN   Show how each function maps to address spaces.
  cxx2cl layout IN    Print the host's view of the structs that kernels take.
"""

_EPILOG = """As with a C compiler, @FILE reads flags from FILE, and -x clc++ and -O are accepted.
Each -cl-* flag goes on to the driver. A limit's error names the --max-* flag that raises it.

Exit status: 0 success, 1 error in the source, 2 wrong usage, 3 verification failed, 4 internal
error."""


def _printing(name: str, text: Callable[[], str], help: str) -> click.Option:
    def show(context: click.Context, _: click.Parameter, asked: bool) -> None:
        if asked:
            click.echo(text())
            context.exit()

    return option(name, is_flag=True, is_eager=True, expose_value=False, callback=show, help=help)


def _parameters() -> list[click.Parameter]:
    cmake = os.path.join(os.path.dirname(os.path.abspath(cxx2cl.__file__)), "cmake")
    return [
        *source_parameters(),
        option(
            "--verify/--no-verify",
            default=None,
            help="Insist on building the output with a driver, or skip it.",
        ),
        option("--device", metavar="TEXT", help="Verify on the devices so named, or on 'all'."),
        option(
            "--verify-timeout",
            type=click.IntRange(1, 1_000_000),
            metavar="SECONDS",
            help="How long verification may take.",
        ),
        option("-v", "--verbose", is_flag=True, help="Say what was built on which device."),
        option("--embed", metavar="NAME", help="Write a C header with the array NAME."),
        option("--write-if-changed", is_flag=True, help="Leave OUT alone if it is up to date."),
        option("-MD", "all_headers", is_flag=True, help="Also write a dependency file for Make."),
        option("-MMD", "user_headers", is_flag=True, help="Like -MD, without system headers."),
        option("-MF", "depfile", metavar="FILE", help="The dependency file; default OUT as .d."),
        option("-MT", "targets", metavar="TARGET", multiple=True, help="Its target; default OUT."),
        option("-MQ", "quoted", metavar="TARGET", multiple=True, help="Like -MT, but escaped."),
        option("-MP", "phony", is_flag=True, help="Add an empty rule for each header."),
        option("-E", "preprocess", is_flag=True, help="Only preprocess."),
        option(
            "--dump",
            type=click.Choice([step.name for step in STEPS]),
            metavar="STEP",
            help="Print the program after tokens, syntax, typed, ir, spaces or any pass.",
        ),
        _printing("--cmake-dir", lambda: cmake, "Print the folder of the CMake package."),
        _printing("--include-dir", lambda: HOST_INCLUDE, "Print the folder of <cxx2cl/host>."),
        _printing("--version", lambda: f"cxx2cl {cxx2cl.__version__}", "Print the version."),
    ]


def _compile(**values: Any) -> None:
    _check_usage(values)
    with Session(values) as session:
        if values["dump"] or values["preprocess"]:
            from cxx2cl.cli.dump import dump

            run = session.translate(values["dump"] or "tokens")
            text = dump(run, values["dump"] or "text")
        else:
            run = session.translate() if values["verify"] is False else _verified(session, values)
            text = run.output.code
        if values["embed"]:
            from cxx2cl.cli.embed import embed

            text = embed(values["embed"], text)
        texts = _dependencies(session, run, values) | {session.output: text}
        session.write(texts, values["write_if_changed"])


def _check_usage(values: dict[str, Any]) -> None:
    if values["embed"] is not None and not re.fullmatch(r"[A-Za-z_]\w*", values["embed"], re.A):
        raise click.UsageError(f"--embed needs a C identifier, not '{values['embed']}'")
    if values["device"] is not None and values["verify"] is False:
        raise click.UsageError("--device chooses where to verify, so it cannot go with --no-verify")


def _verified(session: Session, values: dict[str, Any]) -> Run:
    from cxx2cl.host.verify import Verifier

    # The driver starts up in its own process while the source is translated.
    with Verifier(values["device"], required=bool(values["verify"])) as verifier:
        run = session.translate()
        with session.showing_progress() as announce:
            announce("verify")
            verdict = verifier.verify(run, session.options, values["verify_timeout"])
    quiet = "no-everything" in session.options.warnings
    session.report([d for d in verdict.diagnostics if d.severity == "error" or not quiet])
    if values["verbose"]:
        for line in verdict.progress:
            click.echo(line, err=True)
    if verdict.failed:
        session.stop(VERIFICATION_FAILED)
    return run


def _dependencies(session: Session, run: Run, values: dict[str, Any]) -> dict[str, str]:
    """The dependency file's path and text, if one was asked for."""
    if not (values["all_headers"] or values["user_headers"] or values["depfile"]):
        return {}
    from cxx2cl.cli.depfile import escape, rules

    output = session.output
    if is_stream(output):
        output = os.path.splitext(os.path.basename(session.source))[0] + ".cl"
    path = values["depfile"] or os.path.splitext(output)[0] + ".d"
    if os.path.realpath(path) == os.path.realpath(session.output):
        raise click.UsageError(f"'{path}' cannot be both the output and the dependency file")
    targets = [*values["targets"], *map(escape, values["quoted"])] or [escape(output)]
    left_out = run.tokens.system_files if values["user_headers"] else set()
    inputs = [file for file in session.inputs if file not in left_out]
    headers = [file for file in inputs if file != session.source] if values["phony"] else []
    return {path: rules(targets, inputs, headers)}


command = FlagCommand(
    "cxx2cl",
    callback=_compile,
    params=_parameters(),
    help=_HELP,
    epilog=_EPILOG,
    context_settings=HELP_FLAGS,
)
