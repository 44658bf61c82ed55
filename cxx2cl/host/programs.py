"""`cxx2cl.build`."""

from __future__ import annotations

import functools
import os
import re
import warnings
from collections.abc import Mapping

import pyopencl as cl

from cxx2cl import flags
from cxx2cl.host import api, cache, devices
from cxx2cl.host.driver_log import refusal
from cxx2cl.host.launcher import Program
from cxx2cl.host.results import CompileError, publish
from cxx2cl.options import Options


def build(
    context: cl.Context,
    source: api.Source,
    options: api.Flags = (),
    *,
    instantiate: Mapping[str, str] | None = None,
) -> Program:
    """Transpile for the context's device, and build. The arguments are as for `transpile`.

    Raises CompileError, also when the driver refuses the output.
    """
    if not isinstance(context, cl.Context):
        raise TypeError(f"build needs a pyopencl.Context first, not a {type(context).__name__}")
    with api.compile_errors():
        settings = api.read_options(options, instantiate)
        settings.globals = settings.globals or "buffer"  # it works on every device, and is unseen
        _add_pyopencl_settings(settings)
        driver_options = [*settings.driver_options, *_take_tuning(settings)]
        main = api.read(source, settings)
        key = cache.key(main, settings, [devices.identity(d) for d in context.devices])
        entry = cache.load(key, settings.input_charset)
        if entry is None:
            from cxx2cl.host import description

            run = api.translate(main, _for_devices(settings, context))
            entry = description.compiled(run)
            cache.store(key, entry, run.tokens)
        for text in entry.warnings:
            warnings.warn(text, cl.CompilerWarning, stacklevel=2)
        device = context.devices[0]
        standard = devices.standard(device, entry.needs)
        driver_options += devices.debug_flags(device) if settings.debug else []
        program = Program(context, entry)
        try:
            program.build([standard, *driver_options])
        except cl.Error as error:
            # The cache does not hold the line map, which only a failure needs.
            run = api.translate(main, _for_devices(settings, context))
            attempt = devices.attempt(device, entry.needs) | devices.failure(error)
            raise CompileError([publish(d) for d in refusal(run, attempt)]) from error
        return program


def _add_pyopencl_settings(options: Options) -> None:
    """pyopencl gives these to the driver itself, but by then the source is preprocessed."""
    words = iter(flags.split(os.environ.get("PYOPENCL_BUILD_OPTIONS", "")))
    forced = [word + next(words, "") if word in ("-D", "-U", "-I") else word for word in words]
    pattern = r"-[DUI].+|-cl-fast-relaxed-math|-w|-Werror|-g"
    extra = flags.parse([word for word in forced if re.fullmatch(pattern, word)])
    options.macros += extra.macros
    options.warnings += extra.warnings
    options.driver_options += extra.driver_options
    options.debug |= extra.debug
    options.include_dirs += extra.include_dirs
    options.system_dirs.append(os.path.join(os.path.dirname(cl.__file__), "cl"))


def _take_tuning(options: Options) -> list[str]:
    """A -D for a kept macro is the driver's business, so every value shares one cache entry."""
    kept = options.kept_macros
    tuning = {name: body for name, body in options.macros if name in kept}
    options.macros = [(name, body) for name, body in options.macros if name not in kept]
    return [f"-D{name}={''.join(body.split())}" for name, body in tuning.items() if body]


def _for_devices(options: Options, context: cl.Context) -> Options:
    if options.device_macros is None:
        first, *others = map(_macros, context.devices)
        options.device_macros = {
            name: min([value, *(other[name] for other in others)], key=int)
            for name, value in first.items()
            if all(name in other for other in others)
        }
    return options


_macros = functools.cache(devices.macros)
