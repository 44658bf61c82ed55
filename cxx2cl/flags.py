"""Compiler flags to Options. The commands and the Python interface share them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import click

from cxx2cl.dialect import driver_flags, slip_of
from cxx2cl.options import Limits, Options
from cxx2cl.pipeline import STEPS
from cxx2cl.source.files import decode, is_charset
from cxx2cl.support.record import fields

FLAG_FILES = "cxx2cl.flag_files"  # the key of their paths in the `meta` of click's context

_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
_STANDARDS = ["CLC++", "CLC++1.0", "CLC++2021", "CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"]
_MAX_RESPONSE_FILES = 200
_UNDEFINE = "\0"  # marks a -U among the -D values; no real argument can hold it
_SYNONYMS: dict[str, list[str]] = {
    "-W": ["-W", "extra"],
    "-w": ["-W", "no-everything"],
    **{flag: ["-g"] for flag in ("-g1", "-g2", "-g3", "-ggdb", "-gline-tables-only")},
    # These change nothing here, but they come along with other compilers' flags.
    **{flag: [] for flag in ("-O", "-c", "-std=c++11", "-std=c++14", "-std=c++17")},
}


class FlagCommand(click.Command):
    """A command that reads flags as C compilers do: `@file`, `-Ipath`, `-O`, `-cl-anything`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            name: not param.is_flag
            for param in self.get_params(ctx)
            if isinstance(param, click.Option)
            for name in param.opts + param.secondary_opts
        }
        args, ctx.meta[FLAG_FILES] = _expand_files(args)
        return super().parse_args(ctx, _separate(args, takes_value))


def _expand_files(args: list[str]) -> tuple[list[str], list[str]]:
    """The arguments with each `@FILE` replaced by its flags, and the paths of those files."""
    expanded: list[str] = []
    files: list[str] = []
    waiting = args[::-1]
    while waiting:
        arg = waiting.pop()
        if not arg.startswith("@"):
            expanded.append(arg)
            continue
        files.append(arg[1:])
        if len(files) > _MAX_RESPONSE_FILES:
            raise click.UsageError(f"'{arg}' names itself, or too many other files of flags")
        try:
            with open(arg[1:], "rb") as file:
                waiting += reversed(split(decode(file.read())))
        except OSError as error:
            raise click.UsageError(f"cannot read '{arg}': {error.strerror}") from None
        except ValueError:
            raise click.UsageError(
                f"cannot read '{arg}': it is no text; save it as UTF-8"
            ) from None
    return expanded, files


def split(text: str) -> list[str]:
    """Flags in one string."""
    from cxx2cl.support.quoting import split_words

    try:
        return split_words(text)
    except ValueError as error:
        raise click.UsageError(f"cannot split the flags: {error}") from None


def _separate(args: list[str], takes_value: dict[str, bool]) -> list[str]:
    """Spell each one-dash flag so that click takes it whole, never as a run of letters."""
    joinable = [n for n, value in takes_value.items() if value and not n.startswith("--")]
    separated: list[str] = []
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            return [*separated, arg, *rest]
        _vet(arg)
        if arg in _SYNONYMS:
            separated += _SYNONYMS[arg]
        elif arg.startswith("-U") and "-U" in takes_value:
            # -D and -U act in the order given, so they share one list.
            separated += ["-D", _UNDEFINE + (arg[2:] or next(rest, ""))]
        elif arg in takes_value:
            separated.append(arg)
            if takes_value[arg] and (value := next(rest, None)) is not None:
                separated.append(value)
        elif arg.startswith("--") or arg == "-" or not arg.startswith("-"):
            separated.append(arg)
        elif arg.startswith(("-cl-std=", "-std=")):
            separated += ["-cl-std", arg.partition("=")[2]]
        elif arg.startswith("-finput-charset="):
            separated += arg.split("=", 1)
        elif arg.startswith("-cl-"):
            separated += ["--driver-option", arg]
        elif name := next((name for name in joinable if arg.startswith(name)), None):
            separated += [name, arg[len(name) :]]
        else:
            raise click.NoSuchOption(arg)
    return separated


def _vet(flag: str) -> None:
    """Refuse a flag that would be taken, but would not do what it asks."""
    for start, way_out in driver_flags.REFUSED.items():
        if flag.startswith(start):
            raise click.UsageError(f"'{flag}' is not supported: {way_out}")
    known = (*driver_flags.OBEYED, *driver_flags.HARMLESS)
    if flag.startswith("-cl-") and not flag.startswith("-cl-std") and flag not in known:
        meant = slip_of(flag[4:], [name[4:] for name in known])
        if meant and f"-cl-{meant}" in driver_flags.OBEYED:
            raise click.UsageError(f"'{flag}' is unknown: did you mean '-cl-{meant}'?")


def option(*names: str, help: str | None = None, **settings: Any) -> click.Option:
    """An option that is left out of `--help` unless it has a help text."""
    return click.Option(names, help=help, hidden=help is None, **settings)


def _list(*names: str, help: str | None = None, metavar: str | None = None) -> click.Option:
    return option(*names, help=help, metavar=metavar, multiple=True)


def language_flags() -> list[click.Parameter]:
    """The flags that decide what the source means. `to_options` takes their values."""
    return [
        _list("-I", "include_dirs", metavar="DIR", help="Search DIR for headers."),
        _list("-isystem", "system_dirs", metavar="DIR", help="Like -I, with no warnings."),
        _list("-include", "forced_includes", metavar="FILE", help="Read FILE first."),
        _list("-D", "macros", metavar="NAME[=VALUE]", help="Define a macro."),
        option("-U", metavar="NAME", help="Undefine a macro.", expose_value=False),
        _list(
            "--keep-macro",
            "kept_macros",
            metavar="NAME=N",
            help="Leave NAME in the output as a macro that the host can set; N is its default.",
        ),
        option(
            "--macros-from",
            metavar="DEVICE",
            help="Take driver macros, such as cl_khr_fp64, from the device so named, or 'best'.",
        ),
        option(
            "-cl-std",
            "standard",
            type=click.Choice(_STANDARDS, case_sensitive=False),
            metavar="STD",
            help="The input's language: CLC++2021 (the default), or a C version such as CL1.2.",
        ),
        option(
            "-finput-charset",
            "input_charset",
            metavar="NAME",
            default="utf-8",
            help="The encoding of files with no byte order mark, such as cp1252. Default: UTF-8.",
        ),
        option("-x", "language", type=click.Choice(["clc++", "clcpp", "c++", "cl"])),
        _list(
            "--instantiate",
            metavar="NAME=TEMPLATE",
            help="Make a kernel from a template: 'sum_f=sum<float>'.",
        ),
        option("--all-spaces", is_flag=True, help="Emit global, local and private method clones."),
        option("--check-headers", is_flag=True, help="Check unused code in -I headers too."),
        option(
            "--recursion-depth",
            type=click.IntRange(min=1, max=2**31 - 1),
            metavar="N",
            help="How deep a function may recurse on the device. Default: 32.",
        ),
        option(
            "--globals",
            type=click.Choice(["buffer", "driver"]),
            help="Keep variables in a buffer, or leave them to an OpenCL 2.0 driver.",
        ),
        _list("--writable", metavar="NAME", help="Let the host write this variable."),
        _list("-W", "warnings", metavar="NAME", help="-Wall, -Wno-NAME, -Werror."),
        option("-w", is_flag=True, help="No warnings.", expose_value=False),
        option("-O", "level", metavar="LEVEL", help="-O0 turns the simplifier off."),
        option("-g", "debug", flag_value=True, help="Write #line, for debuggers and profilers."),
        option("-g0", "debug", flag_value=False),
        _list("--driver-option", "driver_options"),
        option(
            "--skip-pass",
            "skipped_passes",
            type=click.Choice([step.name for step in STEPS if step.optional]),
            multiple=True,
        ),
        *[
            option("--max-" + name.replace("_", "-"), type=click.IntRange(min=1), metavar="N")
            for name in fields(Limits)
        ],
    ]


def to_options(values: dict[str, Any]) -> Options:
    """Options from the values of `language_flags`."""
    limits = {name: values[f"max_{name}"] for name in fields(Limits) if values[f"max_{name}"]}
    options = Options(
        include_dirs=list(values["include_dirs"]),
        system_dirs=list(values["system_dirs"]),
        forced_includes=list(values["forced_includes"]),
        input_charset=_charset(values["input_charset"]),
        macros=[_macro(text) for text in values["macros"]],
        kept_macros=dict(map(_kept_macro, values["kept_macros"])),
        macros_from=values["macros_from"],
        standard=values["standard"] or ("CL1.2" if values["language"] == "cl" else "CLC++2021"),
        warnings=list(values["warnings"]),
        driver_options=list(values["driver_options"]),
        all_spaces=values["all_spaces"],
        debug=bool(values["debug"]),
        check_headers=values["check_headers"],
        globals=values["globals"],
        writable=list(values["writable"]),
        skipped_passes=list(values["skipped_passes"]),
        limits=Limits(**limits),
    )
    options.recursion_depth = values["recursion_depth"] or options.recursion_depth
    if values["level"] == "0":
        options.skipped_passes += [step.name for step in STEPS if step.simplifies]
    for text in values["instantiate"]:
        name, _, template = text.partition("=")
        add_instantiation(options, name.strip(), template.strip())
    return options


def add_instantiation(options: Options, name: str, template: str) -> None:
    if not re.fullmatch(_IDENTIFIER, name) or not template:
        raise click.UsageError(
            f"--instantiate needs a kernel's name and a template, as in 'sum_f=sum<float>', "
            f"not '{name}'"
        )
    if options.instantiate.setdefault(name, template) != template:
        raise click.UsageError(f"--instantiate gives two kernels the name '{name}'")


def parse(flags: str | Sequence[str]) -> Options:
    """Options from language flags alone. Raises click.UsageError."""
    command = FlagCommand("cxx2cl", params=language_flags(), add_help_option=False)
    args = split(flags) if isinstance(flags, str) else list(flags)
    return to_options(command.make_context("cxx2cl", args).params)


def _charset(name: str) -> str:
    if not is_charset(name):
        raise click.UsageError(
            f"-finput-charset needs an encoding such as utf-8, cp1252, cp932 or utf-16le, "
            f"not '{name}'"
        )
    return name


def _macro(text: str) -> tuple[str, str | None]:
    if text.startswith(_UNDEFINE):
        if not re.fullmatch(r"[^\W\d]\w*", text[1:]):
            raise click.UsageError(f"-U needs a macro's name, not '{text[1:]}'")
        return text[1:], None
    name, equals, body = text.partition("=")
    if not re.fullmatch(r"[^\W\d][\w$]*(\(.*\))?", name.strip()):
        raise click.UsageError(f"-D needs NAME or NAME=VALUE, not '{text}'")
    return name.strip(), body if equals else "1"


def _kept_macro(text: str) -> tuple[str, int]:
    found = re.fullmatch(rf"({_IDENTIFIER})=(-?(?:0|[1-9][0-9]{{0,9}}|0[xX][0-9a-fA-F]+))", text)
    if not found or not -(2**31) <= int(found[2], 0) < 2**31:
        raise click.UsageError(f"--keep-macro needs a name and an int, as in TILE=16, not '{text}'")
    return found[1], int(found[2], 0)
