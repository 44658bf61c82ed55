"""`cxx2cl explain`."""

from __future__ import annotations

import json
import sys
from typing import Any

import click

from cxx2cl.cli.session import HELP_FLAGS, Session, source_parameters, wants_colour
from cxx2cl.explain import narrow, text
from cxx2cl.explain.collect import collect
from cxx2cl.explain.decisions import Decisions, decide
from cxx2cl.explain.model import Explanation
from cxx2cl.flags import FlagCommand, option
from cxx2cl.support.guard import guarded

_HELP = """Show how the classes and functions in IN map to address spaces: each clone and the calls
that need it, each struct variant, and each tagged pointer with its cause. No driver is used.

\b
Examples:
  cxx2cl explain blur.clpp
  cxx2cl explain blur.clpp --function View::at
  cxx2cl explain blur.clpp --format html -o blur.html
"""


def _explain(**values: Any) -> None:
    with Session(values) as session:
        run = session.translate()
        decisions = guarded(lambda: decide(run))
        name = values["function"]
        if values["format"] == "html":
            result = _page(decisions, name)
        elif values["format"] == "json":
            result = json.dumps(_report(decisions, name), indent=2) + "\n"
        else:
            result = text.render(_report(decisions, name), whole=name is None)
            if session.output != "-" or not wants_colour(sys.stdout):
                result = click.unstyle(result)
        session.write({session.output: result})


def _page(decisions: Decisions, name: str | None) -> str:
    from cxx2cl.explain.page import page

    selected = []
    if name is not None:
        report = _report(decisions, name)
        selected = [item["name"] for item in report["functions"] or report["classes"]]
    return guarded(lambda: page(decisions, selected))


def _report(decisions: Decisions, name: str | None) -> Explanation:
    whole = guarded(lambda: collect(decisions))
    if name is None:
        return whole
    report = narrow.narrowed(whole, name)
    if report["functions"] or report["classes"]:
        return report
    if guess := narrow.nearest(whole, name):
        raise click.UsageError(f"no function or class is named {name!r}; did you mean {guess!r}?")
    raise click.UsageError(f"no function or class is named {name!r}; a template must be in use")


_OPTIONS = [
    option(
        "--format",
        type=click.Choice(["text", "json", "html"]),
        default="text",
        help="A report, data, or one self-contained page.",
    ),
    option("--function", metavar="NAME", help="Only this function, or this class's methods."),
]

command = FlagCommand(
    "explain",
    callback=_explain,
    params=[*_OPTIONS, *source_parameters()],
    help=_HELP,
    context_settings=HELP_FLAGS,
)
