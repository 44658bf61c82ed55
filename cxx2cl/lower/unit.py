"""What the functions of one program share, and the order in which they are lowered.

A callee is lowered when its first call is, so a call knows all about it, callees come before their
callers, and a call of something that is still being lowered is a recursion:

    int even(int n) { return n ? odd(n - 1) : 1; }
    int odd(int n) { return !even(n); }       // error: recursion ...: even -> odd -> even
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.effects import Summaries
from cxx2cl.lower import functions, refusals
from cxx2cl.lower.constants import Constants
from cxx2cl.lower.functions import Form, Lowered
from cxx2cl.lower.kernels import HostTypes
from cxx2cl.lower.rules import RULES
from cxx2cl.lower.types import Types
from cxx2cl.options import Options
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Function, Program, Variable


class Unit:
    def __init__(self, program: Program, options: Options) -> None:
        self.options = options
        self.rules = RULES
        self.constants = Constants(self)
        self.types = Types(program.classes, self.constants.expression)
        self.host_types = HostTypes()
        self.summaries = Summaries()
        self.kept_macros: dict[str, int] = {}
        self.local_memory: dict[Variable, ir.Variable] = {}
        self.lowered: dict[tuple[Function, Form], Lowered] = {}  # callees first
        self._makers: dict[Function, Lowered | None] = {}
        self._open: dict[tuple[Function, Form], Location] = {}  # with where each was called

    def kernel(self, function: Function) -> Lowered:
        return self._lower(function, "kernel", function.loc)

    def callee(self, function: Function, loc: Location) -> Lowered:
        return self._lower(function, "helper", loc)

    def maker(self, constructor: Function, loc: Location) -> Lowered | None:
        """The form of `constructor` that returns the object, if it can have one."""
        if constructor not in self._makers:
            maker = None
            if functions.may_return_object(constructor):
                maker = self._lower(constructor, "maker", loc)
            usable = maker is not None and not functions.leaks_object(maker.function)
            self._makers[constructor] = maker if usable else None
        return self._makers[constructor]

    def _lower(self, function: Function, form: Form, loc: Location) -> Lowered:
        key = (function, form)
        if key in self._open:
            keys = list(self._open)
            cycle = keys[keys.index(key) :]
            calls = [*(self._open[callee] for callee in cycle[1:]), loc]
            raise refusals.recursion([(f, at) for (f, _), at in zip(cycle, calls, strict=True)])
        if key not in self.lowered:
            self._open[key] = loc
            try:
                self.lowered[key] = functions.lower_function(self, function, form)
            finally:
                del self._open[key]
        return self.lowered[key]
