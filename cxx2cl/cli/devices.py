"""`cxx2cl devices`."""

from __future__ import annotations

import click

from cxx2cl.cli.session import HELP_FLAGS, VERIFICATION_FAILED
from cxx2cl.host.process import HOW_TO_GET_A_DRIVER, DriverProcess


@click.command(context_settings=HELP_FLAGS)
def command() -> None:
    """List the OpenCL devices, the one that verification uses, and which take C++ themselves."""
    with DriverProcess() as process:
        reply = process.ask({"task": "survey"}, timeout=120)
    for device in reply.results:
        click.echo(f"{'*' if device['chosen'] else ' '} {device['name']}")
        click.echo(f"    platform:    {device['platform']}")
        click.echo(f"    kind:        {device['kind']}, {device['language']}")
        click.echo(f"    native C++:  {'yes' if device['native'] else 'no'}")
    if any(device["chosen"] for device in reply.results):
        click.echo("\n* Verification uses this device. --device or PYOPENCL_CTX chooses another.")
    if reply.no_driver is not None:
        click.echo(f"No OpenCL device: {reply.no_driver}.\nTo get one, {HOW_TO_GET_A_DRIVER}.")
    if reply.breakdown is not None:
        click.echo(f"cxx2cl devices: error: {reply.breakdown}", err=True)
        raise click.exceptions.Exit(VERIFICATION_FAILED)
