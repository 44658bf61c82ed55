"""What the functions of one program share, and the order in which they are lowered.

A callee is lowered when its first call is, so a call knows all about it, and callees come before
their callers. In a cycle, a call finds a callee that has no body yet, and assumes the worst of it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.effects import Summaries
from cxx2cl.lower import functions
from cxx2cl.lower.constants import Constants
from cxx2cl.lower.functions import Form, Lowered
from cxx2cl.lower.kernels import HostTypes
from cxx2cl.lower.rules import RULES
from cxx2cl.lower.types import Types
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from
from cxx2cl.typed.entities import Function, Program, Variable
from cxx2cl.typed.types import CLASS_ID, Type

if TYPE_CHECKING:
    from cxx2cl.lower.code_pointers import CodePointers
    from cxx2cl.lower.dispatch import Dispatcher
    from cxx2cl.lower.statics import Statics
    from cxx2cl.lower.virtual_calls import VirtualCalls
    from cxx2cl.lower.virtual_objects import ClassNumbers


class Unit:
    def __init__(self, program: Program, options: Options) -> None:
        self.program = program
        self.options = options
        self.rules = RULES
        self.constants = Constants(self)
        self.types = Types(program.classes, self.constants.expression, self._code_type)
        self.host_types = HostTypes()
        self.summaries = Summaries()
        self.kept_macros: dict[str, int] = {}
        self.local_memory: dict[Variable, ir.Variable] = {}
        self.lowered: dict[tuple[Function, Form], Lowered] = {}  # callees first
        self._makers: dict[Function, Lowered | None] = {}
        self._open: dict[tuple[Function, Form], Lowered] = {}
        self._deferred: deque[Callable[[], object]] = deque()
        self.dispatchers: list[Dispatcher] = []
        self.in_order = True  # whether `lowered` is all, and each comes after its callees
        self.checks: list[tuple[Lowered, Callable[[], None]]] = []  # that look into callees

    @cached_property
    def code_pointers(self) -> CodePointers:
        from cxx2cl.lower.code_pointers import CodePointers

        return CodePointers(self)

    @cached_property
    def class_numbers(self) -> ClassNumbers:
        from cxx2cl.lower.virtual_objects import ClassNumbers

        return ClassNumbers(self)

    @cached_property
    def virtual_calls(self) -> VirtualCalls:
        from cxx2cl.lower.virtual_calls import VirtualCalls

        return VirtualCalls(self)

    @cached_property
    def statics(self) -> Statics:
        from cxx2cl.lower.statics import Statics

        return Statics(self)

    def _code_type(self, t: Type, loc: Location) -> it.Type:
        if t is CLASS_ID:
            return self.class_numbers.type(loc)
        return self.code_pointers.type_of(t, loc)

    def defer(self, work: Callable[[], object]) -> None:
        """Run `work` when no function is being lowered. It may lower and defer more."""
        self._deferred.append(work)

    def finish(self) -> None:
        while self._deferred:
            self._deferred.popleft()()
        for dispatcher in self.dispatchers:
            dispatcher.close()
        for lowered, check in self.checks:
            try:
                check()
            except SourceError as error:
                lowered.errors.append(error)

    def kernel(self, function: Function) -> Lowered:
        return self._lower(function, "kernel")

    def callee(self, function: Function) -> Lowered:
        return self._lower(function, "helper")

    def maker(self, constructor: Function) -> Lowered | None:
        """The form of `constructor` that returns the object, if it can have one."""
        if constructor not in self._makers:
            maker = self._makers[constructor] = None  # a call from inside it builds in place
            if functions.may_return_object(constructor):
                maker = self._lower(constructor, "maker")
            usable = maker is not None and not functions.leaks_object(maker.function)
            self._makers[constructor] = maker if usable else None
        return self._makers[constructor]

    def base_constructor(self, constructor: Function) -> Lowered:
        """For a polymorphic base. It stores its numbers only if it may read them."""
        plain = self._lower(constructor, "base")
        return self._lower(constructor, "helper") if self.may_dispatch([plain]) else plain

    def may_dispatch(self, callees: list[Lowered]) -> bool:
        unfinished = set(self._open.values())
        reached = reached_from(callees, lambda lowered: lowered.callees)
        return any(lowered.function.dispatcher or lowered in unfinished for lowered in reached)

    def _lower(self, function: Function, form: Form) -> Lowered:
        key = (function, form)
        if key in self._open:
            self.in_order = False
            return self._open[key]
        if key not in self.lowered:
            b, lowered = functions.declare(self, function, form)
            self._open[key] = lowered
            functions.define(b, function, lowered)
            self.lowered[key] = self._open.pop(key)
        return self.lowered[key]
