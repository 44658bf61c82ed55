"""Gives each printf its format as a literal, by copying a function for each that it is passed."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import walk
from cxx2cl.ir.context import Context
from cxx2cl.legalize.printf.conversions import fit
from cxx2cl.legalize.printf.sources import Sources, uncast
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location

Given = dict[ir.Variable, ir.String]  # the formats that some parameters hold


def make_literal(module: ir.Module, context: Context) -> None:
    copier = _Copier(context)
    for function in module.functions:  # callees come first
        copier.read(function)
    for function in module.functions:
        if function in copier.copies and (function.kernel or function.external):
            context.reporter.report(_unknown(function.params[min(copier.places[function])].loc))
    for function in module.exported:
        if function in copier.copies and not (function.kernel or function.external):
            message = f"'{function.name.display}' is left out: its printf format is a parameter"
            context.reporter.warn("omitted-function", function.loc, message)
    module.exported = [function for function in module.exported if function not in copier.copies]
    module.functions = [
        made
        for function in module.functions
        for made in (copier.copies[function].values() if function in copier.copies else [function])
    ]


def _unknown(loc: Location) -> SourceError:
    return SourceError(
        loc,
        "this format for printf is not known at compile time, and OpenCL needs a literal",
        "pass a string literal, directly or through parameters; to choose, use 'if' or '?:'",
    )


class _Copier:
    def __init__(self, context: Context) -> None:
        self.places: dict[ir.Function, list[int]] = {}  # the parameters that are formats
        self.copies: dict[ir.Function, dict[tuple[bytes, ...], ir.Function]] = {}
        self._context = context

    def read(self, function: ir.Function) -> None:
        """Rewrite a function that is passed no format. Any other waits for its callers."""
        index = self._context.index
        calls: list[ir.Call | ir.Builtin] = [
            *index.of(function, ir.Call),
            *index.of(function, ir.Builtin),
        ]
        formats = [call.args[place] for call in calls for place in self._format_places(call)]
        if not formats:
            return
        sources = Sources(function, index)
        found = {sources.of(arm) for e in formats for arm in _arms(e)}
        if places := [place for place, param in enumerate(function.params) if param in found]:
            self.places[function], self.copies[function] = places, {}
        else:
            self._rewrite(function, {})

    def _format_places(self, node: walk.Node) -> list[int]:
        if type(node) is ir.Call:
            return self.places.get(node.function, [])
        return [0] if type(node) is ir.Builtin and node.name == "printf" else []

    def _rewrite(self, function: ir.Function, given: Given) -> None:
        assert function.body is not None
        sources = Sources(function, self._context.index)

        def change(node: walk.Node) -> walk.Node:
            if isinstance(node, (ir.Call, ir.Builtin)) and self._format_places(node):
                try:
                    return self._settled(node, sources, given)
                except SourceError as error:
                    self._context.reporter.report(error)
            return node

        walk.rewrite(function.body, change)
        self._context.index.forget(function)

    def _settled(self, call: ir.Call | ir.Builtin, sources: Sources, given: Given) -> ir.Expr:
        formats = []
        for place in self._format_places(call):
            choice = uncast(call.args[place])
            if type(choice) is ir.Conditional:
                first, second = call, walk.copy(call)
                first.args[place], second.args[place] = choice.then, choice.otherwise
                arms = [self._settled(arm, sources, given) for arm in (first, second)]
                return ir.Conditional(call.loc, call.type, choice.condition, *arms)
            found = sources.of(choice)
            if found is None:
                raise _unknown(call.args[place].loc)
            formats.append(given[found] if isinstance(found, ir.Variable) else found)
        if isinstance(call, ir.Builtin):
            call.args = fit(formats[0], call.args[1:], call.loc, self._context.reporter)
            return call
        original = call.function
        call.function = self._copy(original, formats)
        if len(call.function.params) < len(original.params):
            call.args = [e for at, e in enumerate(call.args) if at not in self.places[original]]
        return call

    def _copy(self, function: ir.Function, formats: list[ir.String]) -> ir.Function:
        key = tuple([string.value for string in formats])
        if key not in self.copies[function]:
            made = self.copies[function][key] = walk.copy_function(function)
            params = [made.params[place] for place in self.places[function]]
            given = dict(zip(params, formats, strict=True))
            self._rewrite(made, given)
            if all(use.variable not in given for use in self._context.index.of(made, ir.Var)):
                made.params = [param for param in made.params if param not in given]
        return self.copies[function][key]


def _arms(e: ir.Expr) -> list[ir.Expr]:
    e = uncast(e)
    return _arms(e.then) + _arms(e.otherwise) if type(e) is ir.Conditional else [e]
