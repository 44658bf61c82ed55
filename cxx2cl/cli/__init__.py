"""The command line: `cxx2cl IN` compiles, unless the first word names another command."""

from __future__ import annotations

import importlib

import click

from cxx2cl.cli.session import BROKEN_PIPE, INTERRUPTED, SOURCE_ERROR

# Each is a module of this package that defines `command`. Only the one in use is imported.
COMMANDS = ("clangd", "devices", "explain", "layout")


def run(args: list[str]) -> int:
    """Run a command line and return its exit status."""
    named = bool(args) and args[0] in COMMANDS
    module = importlib.import_module(f"cxx2cl.cli.{args[0] if named else 'compile'}")
    name = f"cxx2cl {args[0]}" if named else "cxx2cl"
    command: click.Command = module.command
    try:
        with command.make_context(name, args[named:]) as context:
            command.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.UsageError as error:
        click.echo(f"{name}: error: {error.format_message()}\nTry '{name} --help'.", err=True)
        return error.exit_code
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        click.echo(f"{name}: error: {str(error.strerror).lower()}", err=True)
        return SOURCE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
