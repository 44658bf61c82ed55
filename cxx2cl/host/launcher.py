"""The program that `build` returns, and its kernels, which check their arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyopencl as cl

from cxx2cl.host.binding import Binding
from cxx2cl.host.failures import Reports
from cxx2cl.host.setters import Use
from cxx2cl.host.signatures import Compiled

if TYPE_CHECKING:
    from cxx2cl.host.globals import Variables

_enqueue: Callable[..., cl.Event] = cl.enqueue_nd_range_kernel


class Program(cl.Program):
    """A `pyopencl.Program` that knows its kernels' types."""

    def __init__(self, context: cl.Context, compiled: Compiled) -> None:
        self._compiled = compiled
        self._bindings: dict[str, Binding] = {}
        # The arguments for the parameters that follow the user's, by name. Fill it before any
        # kernel is retrieved.
        self._hidden: dict[str, Any] = {}
        self.code = compiled.code
        super().__init__(context, compiled.code)

    def build(self, options: Any = None, *args: Any, **settings: Any) -> Self:
        self._options = options
        super().build(options, *args, **settings)
        if (initialiser := self._compiled.globals.initialiser) is not None:
            variables = self.variables
            if variables.array is not None:
                self._hidden = dict.fromkeys(initialiser.hidden, variables.array.data)
            variables.initialiser = self._kernel(Binding(initialiser))
            variables.reset()
        return self

    @functools.cached_property
    def variables(self) -> Variables:
        """The program-scope and static variables, to read and write by name."""
        from cxx2cl.host.globals import Variables

        return Variables(self.context, self._compiled.globals)

    def dtype(self, name: str) -> np.dtype[Any]:
        """A class's layout on the device, by its C++ name: `Particle`, `geo::Pair<int, float>`."""
        return self._compiled.classes.dtype(name)

    def kernel(self, name: str) -> CheckedKernel:
        """As `program.name`, but also for a name that the program itself has, such as `code`."""
        signatures = self._compiled.signatures
        if name not in signatures:
            known = ", ".join(signatures) or "none"
            raise AttributeError(f"the program has no kernel '{name}'; it has {known}")
        if name not in self._bindings:
            self._bindings[name] = Binding(signatures[name])
        try:
            return self._kernel(self._bindings[name])
        except cl.LogicError as error:  # it is under the test of an extension
            raise AttributeError(f"the device has no kernel '{name}'") from error

    def _kernel(self, binding: Binding) -> CheckedKernel:
        reporting = self._compiled.reporting
        may_fail = reporting and binding.signature.name in reporting.kernels
        return (_ReportingKernel if may_fail else CheckedKernel)(self, binding)

    def all_kernels(self) -> list[cl.Kernel]:
        names = [kernel.function_name for kernel in super().all_kernels()]
        return [self.kernel(name) for name in names if name in self._compiled.signatures]

    def __getattr__(self, name: str) -> CheckedKernel:
        if "_compiled" not in vars(self):
            raise AttributeError(name)
        return self.kernel(name)

    def _give_hidden(self, kernel: cl.Kernel, binding: Binding) -> None:
        for index, name in enumerate(binding.signature.hidden, binding.width):
            cl.Kernel.set_arg(kernel, index, self._hidden[name])

    @functools.cached_property
    def _twins(self) -> tuple[cl.Program, Reports]:
        reporting = self._compiled.reporting
        assert reporting is not None
        twins = cl.Program(self.context, reporting.code).build(self._options)
        return twins, Reports(self.context, reporting.sites)


class CheckedKernel(cl.Kernel):
    """A `pyopencl.Kernel` that converts and checks its arguments, and orders arrays' events."""

    def __init__(self, program: Program, binding: Binding) -> None:
        super().__init__(program, binding.signature.name)
        program._give_hidden(self, binding)
        self._program = program  # it keeps the hidden arguments alive
        self._binding = binding
        self._variables = program.variables if binding.signature.hidden else None
        self._is_plain = self._variables is None and type(self) is CheckedKernel

    def __call__(
        self,
        queue: cl.CommandQueue,
        global_size: tuple[int, ...],
        local_size: tuple[int, ...] | None,
        *args: Any,
        wait_for: Sequence[cl.Event] | None = None,
        global_offset: tuple[int, ...] | None = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> cl.Event:
        uses = self._binding.set(self._runs or self, args)
        if self._is_plain and not uses:
            return _enqueue(
                queue, self, global_size, local_size, global_offset, wait_for, g_times_l,
                allow_empty_ndrange,
            )  # fmt: skip
        shape = global_size, local_size, global_offset
        if self._variables is None:
            return self._launch(uses, queue, shape, wait_for, g_times_l, allow_empty_ndrange)
        with self._variables.turn() as buffer:
            uses.append((buffer, True))
            return self._launch(uses, queue, shape, wait_for, g_times_l, allow_empty_ndrange)

    _runs: Any = None  # the kernel that a call launches, if it is not this one

    def _launch(
        self, uses: list[Use], queue: cl.CommandQueue, shape: Any, wait_for: Any, *flags: bool
    ) -> cl.Event:
        for array, _ in uses:
            if array.events:
                wait_for = [*wait_for, *array.events] if wait_for else array.events
        event = _enqueue(queue, self._runs or self, *shape, wait_for, *flags)
        for array, writes in uses:
            if not writes:
                continue
            # The launch follows the last event, and so can take its place, unless that one keeps
            # host memory alive. `add_event` would wait for the device once the list is long.
            events = array.events
            if events and type(events[-1]) is cl.Event:
                events[-1] = event
            else:
                events.append(event)
        return event

    def set_args(self, *args: Any) -> None:
        self._binding.set(self, args)

    def set_arg_types(self, arg_types: Any) -> None:
        """There is nothing to set: the types are the source's."""

    set_scalar_arg_dtypes = set_arg_types


class _ReportingKernel(CheckedKernel):
    """One that may fail. A call launches its twin."""

    @functools.cached_property
    def _runs(self) -> cl.Kernel:
        twin = cl.Kernel(self._program._twins[0], self._binding.signature.name)
        self._program._give_hidden(twin, self._binding)
        return twin

    def _launch(self, uses: list[Use], queue: cl.CommandQueue, *settings: Any) -> cl.Event:
        reports, signature = self._program._twins[1], self._binding.signature
        report = reports.take()
        self._runs.set_arg(self._binding.width + len(signature.hidden), report.buffer)
        event = super()._launch(uses, queue, *settings)
        written = [array.events for array, writes in uses if writes]
        reports.watch(signature.name, queue, event, report, written)
        return event

    def get_work_group_info(self, param: Any, device: cl.Device) -> Any:
        return self._runs.get_work_group_info(param, device)
