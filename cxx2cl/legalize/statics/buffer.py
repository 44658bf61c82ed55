"""The struct that holds the variables: its layout, who gets it, and the check that it is ready."""

from __future__ import annotations

from functools import partial
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node, prepend, rewrite
from cxx2cl.legalize import control, passing
from cxx2cl.legalize.statics.placement import Placed
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location, bare
from cxx2cl.support.record import replace

_BUFFER_ALIGNMENT: Final = 128  # the least that a device gives a buffer
_STORAGE_ALIGNMENT: Final = 16


class Buffer:
    def __init__(
        self, module: ir.Module, context: Context, placed: Placed, number: int, *, runs: bool
    ) -> None:
        """`number` is this program's stamp, and `runs` whether an initialiser must."""
        self._module, self._context, self._number = module, context, number
        self.by_driver = context.options.driver_globals
        self.variables = [variable for variable in module.constants if variable.space == "global"]
        self.loc = bare(module.statics[0].variable.loc.site)  # for what the source does not have
        self.stamp = self._home = None
        members = sorted(self.variables, key=lambda variable: it.size_of(variable.type))
        if runs or not self.by_driver:
            comment = f"Shows that this program's {ir.INIT_GLOBALS} has run."
            self.stamp = self._own("stamp", it.UINT, comment)
        if self.by_driver:
            members = [variable for variable in members if variable in placed.with_pointers]
            module.constants += [self.stamp] if self.stamp else []
        else:
            if placed.self_referring:
                comment = "Where the buffer was when the pointers into it were stored."
                self._home = self._own("home", it.pointer_to(it.UINT, "global"), comment)
            members = [*filter(None, (self.stamp, self._home)), *members]
            for error in filter(None, map(_refusal, members)):
                context.reporter.report(error)
        self._fields = _lay_out(members)
        for variable, field in self._fields.items():
            usual = f"'{variable.name}' is a variable in __global memory"
            field.why_global = placed.reasons.get(variable, usual)
        self._whole = ir.Variable("globals", _struct(self.loc, self._fields), self.loc, "global")

    def _own(self, name: str, t: it.Type, comment: str) -> ir.Variable:
        return ir.Variable(name, t, replace(self.loc, comment=comment), "global", comment=comment)

    def is_ready(self, loc: Location) -> list[tuple[ir.Expr, ir.Expr]]:
        """The places that show it, each with its value once the initialisers have run."""
        assert self.stamp is not None
        number = ir.Literal(loc, it.UINT, self._number, f"{self._number:#010x}u")
        marks: list[tuple[ir.Expr, ir.Expr]] = [(make.var(loc, self.stamp), number)]
        if self._home is not None:
            marks.append((make.var(loc, self._home), make.address(make.var(loc, self.stamp))))
        return marks

    def add_checks(self, kernels: list[ir.Function]) -> None:
        cause = ir.UNINITIALISED
        if self.by_driver:
            cause = f"{ir.INIT_GLOBALS} has not run"
        elif self._home is not None:
            cause += ", or has moved since"
        for kernel in kernels:
            assert kernel.body is not None
            loc = bare(kernel.loc)
            wrong, *others = [make.binary("!=", *mark) for mark in self.is_ready(loc)]
            wrong = make.binary("||", wrong, *others) if others else wrong
            fail = ir.Fail(loc, cause.encode(), together=True)
            prepend(kernel.body, [control.when(wrong, [fail])])
            self._context.index.forget(kernel)

    def pass_down(self) -> None:
        module, index, whole = self._module, self._context.index, self._whole
        if not self._fields:
            return
        users = {f for f, e in index.everywhere(module, ir.Var) if e.variable in self._fields}
        owned = self._instance() if self.by_driver else None
        receiver = partial(_Receiver, whole=whole, fields=self._fields, owned=owned)
        for function in passing.pass_down(module, index, users, receiver):
            if function.external:
                self._context.reporter.report(self._unlinkable(function))
        if not self.by_driver:
            module.globals_size = it.size_of(whole.type)
            for static in module.statics:
                field = self._fields.get(static.variable)
                static.offset = field.offset if field else None

    def _instance(self) -> ir.Variable:
        """The struct as a variable of the driver's, in place of its members."""
        module, fields = self._module, self._fields
        made = replace(self._whole, name=ir.GLOBALS)

        def change(node: Node) -> Node:
            if type(node) is ir.Var and node.variable in fields:
                return make.member(make.var(node.loc, made), fields[node.variable])
            return node

        items = [rewrite(v.init, change) if v.init else make.zero(v.loc, v.type) for v in fields]
        made.init = ir.Braces(made.loc, made.type, items)
        module.constants = [*(v for v in module.constants if v not in fields), made]
        return made

    def _unlinkable(self, function: ir.Function) -> SourceError:
        kind = "holds a pointer" if self.by_driver else "may change"
        message = f"'{function.name.base}' has C linkage, so it cannot use a variable that {kind}"
        way_out = "let the kernel pass a pointer to the variable"
        return SourceError(function.loc, message, way_out)


class _Receiver(passing.Receiver):
    def __init__(
        self,
        function: ir.Function,
        needs: passing.Needs,
        whole: ir.Variable,
        fields: dict[ir.Variable, it.Field],
        owned: ir.Variable | None,
    ) -> None:
        super().__init__(function, needs)
        self._whole, self._fields, self._owned = whole, fields, owned
        self.stand_in(whole)
        # A function that only reads its arguments may have promised to.
        function.attributes = [a for a in function.attributes if a.name != "const"]

    def in_kernel(self, variable: ir.Variable) -> ir.Variable:
        return self._owned or replace(passing.parameter(variable), name=ir.GLOBALS, temporary=False)

    def declare(self) -> None:
        if not (self._owned and self.function.kernel):
            super().declare()

    def change(self, node: Node) -> Node:
        if type(node) is not ir.Var or node.variable not in self._fields:
            return super().change(node)
        whole = super().change(make.var(node.loc, self._whole))
        assert isinstance(whole, ir.Expr)
        return make.member(whole, self._fields[node.variable])


def _refusal(variable: ir.Variable) -> SourceError | None:
    if variable.kept_align or _has_kept_size(variable.type):
        message = f"the host allocates '{variable.name}', so a kept macro cannot decide its layout"
        return SourceError(variable.loc, message, "give the macro a fixed value with -D")
    if max(variable.align or 1, it.align_of(variable.type)) > _BUFFER_ALIGNMENT:
        message = f"'{variable.name}' lies in a buffer, which is aligned to only 128 bytes"
        return SourceError(variable.loc, message, "ask for less, or make it const")
    return None


def _has_kept_size(t: it.Type) -> bool:
    return any(type(part) is it.Array and part.bound is not None for part in it.parts(t))


def _lay_out(members: list[ir.Variable]) -> dict[ir.Variable, it.Field]:
    fields: dict[ir.Variable, it.Field] = {}
    end, taken = 0, set()
    for variable in members:
        name, number = variable.name, 1
        while name in taken:
            name = f"{variable.name}_{(number := number + 1)}"
        taken.add(name)
        align = variable.align or _storage_alignment(variable.type)
        offset = end + -end % max(align or 1, it.align_of(variable.type))
        fields[variable] = it.Field(
            name, variable.type, variable.loc, offset, variable.volatile, align
        )
        end = offset + it.size_of(variable.type)
    return fields


def _storage_alignment(t: it.Type) -> int | None:
    """The host's ABI aligns an array of 16 bytes or more, and code builds objects in one."""
    is_bytes = type(t) is it.Array and t.element in (it.CHAR, it.UCHAR)
    return _STORAGE_ALIGNMENT if is_bytes and it.size_of(t) >= _STORAGE_ALIGNMENT else None


def _struct(loc: Location, fields: dict[ir.Variable, it.Field]) -> it.Struct:
    name = it.Name("cxx2cl_Globals", display="cxx2cl_Globals")
    made = it.Struct(name, loc, union=False, fields=list(fields.values()))
    made.comment = "Program-scope and static variables."
    if fields:
        end = made.fields[-1].offset + it.size_of(made.fields[-1].type)
        made.size = end + -end % it.align_of(made)
    return it.new_type(made)
