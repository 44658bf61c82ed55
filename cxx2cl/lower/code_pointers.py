"""Pointers to functions and to methods are numbers, and a call through one is a `switch`.

    int (*step)(int) = fast ? twice : square;     step(7)

becomes

    function step = fast ? function_twice : function_square;     call_int_int(step, 7)

A reference to a function is the number too. A pointer to a method keeps the host's 16 bytes, but
needs no offset for `this`: its number tells which class the method is in.
"""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import inheritance, names
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.dispatch import Dispatcher, Numbers
from cxx2cl.lower.functions import Lowered
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.typed import describe, tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Function, Variable, base_paths
from cxx2cl.typed.numbering import Numbering

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit

Way = tuple[Class, list[Base], bool]  # the arguments of `inheritance.along`


class CodePointers:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._numbering = Numbering()
        self._first_use: Location | None = None
        self._addressed: dict[st.Type, list[Function]] = {}  # by their own types
        self._dispatchers: dict[st.Type, dict[Class | None, Dispatcher]] = {}

    @cached_property
    def _numbers(self) -> Numbers:
        assert self._first_use is not None
        comment = "A pointer to a function is one of these numbers, or 0."
        return Numbers("function", self._first_use, comment)

    @cached_property
    def _method_pointer(self) -> it.Struct:
        loc = self._numbers.type.loc
        number = it.Field("function", self._numbers.type, loc, 0)
        fields = [number, it.Field("unused", it.ULONG, loc, 8, padding=True)]
        name = it.Name("method", display="a pointer to a method")
        comment = "A pointer to a method."
        return it.new_type(
            it.Struct(name, loc, union=False, fields=fields, size=16, comment=comment)
        )

    def type_of(self, t: st.Type, loc: Location) -> it.Type:
        self._first_use = self._first_use or loc
        return self._method_pointer if st.is_method_pointer(t) else self._numbers.type

    def address(self, e: tree.Expr, function: Function) -> ir.Expr:
        """For a method this is an initialiser."""
        t = self.type_of(e.type, e.loc)
        if function not in self._numbers:
            name = names.function_name(function)
            name = replace(name, base=f"function_{name.base}")
            self._numbers.add(function, name, self._numbering.new(function))
            self._addressed.setdefault(function.type, []).append(function)
            for owner, dispatcher in self._dispatchers.get(function.type, {}).items():
                self._unit.defer(partial(self._add_case, dispatcher, owner, function))
        number = self._numbers.of(e.loc, function)
        return ir.Braces(e.loc, t, [number]) if type(t) is it.Struct else number

    def dispatcher(self, call: tree.Call, pointer: st.Type) -> Lowered:
        t = call.function.type
        owner = call.function.parent if isinstance(call.function.parent, Class) else None
        known = self._dispatchers.setdefault(t, {})
        if owner not in known:
            made = known[owner] = self._declare(call, owner, pointer)
            for function in self._addressed.get(t, ()):
                self._unit.defer(partial(self._add_case, made, owner, function))
        return known[owner].lowered

    def _declare(self, call: tree.Call, owner: Class | None, pointer: st.Type) -> Dispatcher:
        loc, t = call.loc, call.function.type
        params = [Variable("", loc, None, param, "param") for param in t.params]
        prototype = replace(call.function, params=params)
        words = [names.qualified(owner), names.type_words(t)]
        name = it.Name("_".join(filter(None, ["call", *words])), [], "", "call")
        name.display = f"a call through '{describe.type_name(pointer)}'"
        kind = b"pointer to a method" if owner else b"function pointer"
        made = Dispatcher(self._unit, prototype, name, b"a call through a null or invalid " + kind)
        callee = ir.Variable("callee", self.type_of(pointer, loc), loc, temporary=True)
        made.function.params.insert(int(owner is not None), callee)
        made.selector = make.var(loc, callee)
        if owner is not None:
            made.selector = make.member(made.selector, self._method_pointer.fields[0])
        return made

    def _add_case(self, dispatcher: Dispatcher, owner: Class | None, function: Function) -> None:
        home = function.parent if function.this is not None else None
        if owner is None or not isinstance(home, Class):
            if owner is home:
                self._forward(dispatcher, function, None)
            return
        ways = [(path, False) for path in base_paths(owner, home)]
        ways = ways or [(path, True) for path in base_paths(home, owner)]
        if len(ways) > 1:
            dispatcher.lowered.errors.append(_ambiguous(dispatcher.function.loc, owner, function))
        elif ways:
            self._forward(dispatcher, function, (home, *ways[0]))

    def _forward(self, dispatcher: Dispatcher, function: Function, way: Way | None) -> None:
        target = self._unit.program.builtin_callers.get(function, function)
        loc = dispatcher.function.loc
        if target.virtual:
            callee = self._unit.virtual_calls.dispatcher(target)
        elif target.body is None and not target.c_linkage:
            dispatcher.lowered.errors.append(_undefined(loc, function))
            return
        else:
            callee = self._unit.callee(target)

        def forward(b: Builder, args: list[ir.Expr]) -> ir.Expr:
            if way is not None:
                args[0] = make.address(inheritance.along(b, make.deref(args[0]), *way))
            return dispatcher.call(callee, args)

        dispatcher.add(self._numbers.of(loc, function), forward)


def _ambiguous(loc: Location, owner: Class, method: Function) -> SourceError:
    return SourceError(
        loc,
        f"this pointer may name '{describe.qualified_name(method)}', but there is more than one "
        f"way between its class and '{describe.qualified_name(owner)}'",
        "use a pointer to a method of a class in between",
    )


def _undefined(loc: Location, function: Function) -> SourceError:
    message = f"this call may reach '{describe.signature(function)}', which is never defined"
    error = SourceError(loc, message).note(function.loc, "it is declared here")
    return error.help("give it a body, or do not take its address")
