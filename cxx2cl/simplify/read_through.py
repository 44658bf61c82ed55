"""A function that returns one of several references gets a form that returns the value.

    float *larger(float *a, float *b) {         float larger(float *a, float *b) {
        return *a < *b ? b : a;                     return *a < *b ? *b : *a;
    }                                           }
    x = *larger(&x, &in[i]);                    x = larger(&x, &in[i]);

The result on the left may be private or global, so it would need a tag. For the same reason, such
a choice is copied before it is lent to a function that only reads it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cxx2cl.ir import make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.simplify import choices, expansion, folding, tidy
from cxx2cl.simplify.editor import READ, Callees, Editor
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    conditionals = index.everywhere(module, ir.Conditional)
    chooses = any(type(e.type) is it.Pointer for _, e in conditionals)
    if chooses or any(
        f.returns_reference and len(index.of(f, ir.Return)) > 1 for f in module.functions
    ):
        reader = _Reader(index)
        for function in module.functions:  # callees come first
            reader.finish(function)
        module.functions = reader.finished
        remove_uncalled(module, index)


class _Reader:
    def __init__(self, index: Index) -> None:
        self.finished: list[ir.Function] = []
        self._index = index
        self._callees = Callees()
        self._value_forms: dict[ir.Function, ir.Function] = {}

    def finish(self, function: ir.Function) -> None:
        if function.body is not None:
            editor = Editor(function, self._callees)
            self._read_through(editor)
            self._note(editor)
        self.finished.append(function)

    def _read_through(self, editor: Editor) -> None:
        function = editor.function
        for call in self._index.of(function, ir.Call):
            for argument, param in zip(call.args, call.function.params, strict=False):
                if param in self._callees.readers and choices.is_choice(editor, argument):
                    _lend_copy(editor, argument, param)
        before = -1
        while editor.changes != before:
            for s in list(editor.declares.values()):
                if s in editor.parents and s.init and choices.is_choice(editor, s.init):
                    choices.to_value(editor, s)
            before = editor.changes
            for call in [node for node in editor.parents if type(node) is ir.Call]:
                if call.function in self._callees.choosers and call in editor.parents:
                    self._take_value(editor, call)
        if editor.changes:
            tidy.tidy(editor)
            self._index.forget(function)

    def _take_value(self, editor: Editor, call: ir.Call) -> None:
        place = editor.parents[call]
        if type(place) is not ir.Deref or editor.access(place) != READ:
            return
        if places.members(editor.whole_place(place)) is not None or type(place.type) is it.Vector:
            form = self._value_form(call.function)
            folding.substitute(editor, place, ir.Call(call.loc, form.result, form, call.args))

    def _value_form(self, function: ir.Function) -> ir.Function:
        if function not in self._value_forms:
            assert type(function.result) is it.Pointer
            form = self._value_forms[function] = walk.copy_function(function)
            form.name = replace(function.name, details=[*function.name.details, "value"])
            form.result = function.result.target
            form.returns_reference = form.external = False
            editor = Editor(form, self._callees)
            for s in [node for node in editor.parents if type(node) is ir.Return]:
                assert s.value is not None
                read = ir.Deref(s.value.loc, form.result, s.value)
                editor.replace(s.value, read)
                folding.refold(editor, read)
            tidy.tidy(editor)
            self.finish(form)
        return self._value_forms[function]

    def _note(self, editor: Editor) -> None:
        function = editor.function
        if function.returns_reference and choices.can_be_copied(function.result):
            values = [s.value for s in self._index.of(function, ir.Return) if s.value]
            sources = {source for value in values for source in _sources(editor, value)}
            if len(sources) > 1 and not any(type(value) is ir.Null for value in values):
                self._callees.choosers.add(function)
        for param in function.params:
            if param.reference and choices.can_be_copied(param.type):
                reads = choices.reads_of(editor, param)
                spaceless = make.pointer_type(make.var(param.loc, param)).space is None
                if spaceless and reads is not None and choices.are_first(editor, reads):
                    self._callees.readers[param] = choices.is_surely_read(editor, reads, None)


def _lend_copy(editor: Editor, argument: ir.Expr, param: ir.Variable) -> None:
    """Give the argument a name, which `choices` can then turn into a value."""
    if argument in editor.parents and expansion.can_hoist(editor, argument):
        host = editor.statement_of(argument)
        named = replace(param, name="chosen", loc=argument.loc, temporary=True)
        named.const = named.restrict = False
        editor.replace(argument, make.var(argument.loc, named))
        editor.insert([ir.Declare(host.loc, named, argument)], before=host)


def _sources(editor: Editor, e: ir.Expr) -> Iterator[object]:
    """The variables and fields that decide which space the pointer `e` has."""
    if type(e) is ir.Var:
        declared = editor.declares.get(e.variable)
        bound = declared.init if declared and e.variable.reference else None
        circular = declared is not None and editor.statement_of(e) is declared
        yield from _sources(editor, bound) if bound and not circular else [e.variable]
    elif type(e) is ir.Conditional:
        yield from _sources(editor, e.then)
        yield from _sources(editor, e.otherwise)
    elif type(e) is ir.Call:
        pointers = [arg for arg in e.args if type(arg.type) is it.Pointer]
        yield from [e, e.function] if e.function in editor.callees.choosers else ()
        yield from _sources(editor, pointers[0]) if pointers else [e.function]
    elif type(e) is ir.Member and type(e.type) is it.Pointer:
        yield e.field
    else:
        inner: Any = next(iter(walk.children(e)), None)
        yield from _sources(editor, inner) if inner else [e]
