"""A function that returns one of several references gets a form that returns the value.

    float *larger(float *a, float *b) {         float larger(float *a, float *b) {
        return *a < *b ? b : a;                     return *a < *b ? *b : *a;
    }                                           }
    x = *larger(&x, &in[i]);                    x = larger(&x, &in[i]);

The result on the left may be private or global, so it would need a tag. For the same reason, such
a choice is copied before it is lent to a function that only reads it. Where no copy will do, the
call is written out, so that `choices` can see the choice.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.simplify import choices, expansion, folding, lending, sequencing, tidy
from cxx2cl.simplify.editor import READ, Callees, Editor, Reader
from cxx2cl.support.record import replace

_LARGEST_WRITTEN_OUT: Final = 48


def run(module: ir.Module, context: Context) -> None:
    sweep = _Sweep(context)
    for function in module.functions:  # callees come first
        sweep.finish(function)
    module.functions = sweep.finished
    remove_uncalled(module, context.index)


class _Sweep:
    def __init__(self, context: Context) -> None:
        self.finished: list[ir.Function] = []
        self._index = context.index
        self._written_out = context.written_out
        self._callees = Callees()
        self._value_forms: dict[ir.Function, ir.Function] = {}

    def finish(self, function: ir.Function) -> None:
        if function.body is not None:
            editor = Editor(function, self._callees)
            self._read_through(editor)
            self._note(editor)
        self.finished.append(function)

    def _read_through(self, editor: Editor) -> None:
        self._take_values(editor)
        while any(self._write_out(editor, call) for call in editor.each(ir.Call)):
            tidy.tidy(editor)
            self._take_values(editor)
        if editor.changes:
            tidy.tidy(editor)
            self._index.forget(editor.function)

    def _take_values(self, editor: Editor) -> None:
        before = -1
        while editor.changes != before:
            before = editor.changes
            for s in editor.each(ir.Declare):
                if s.init and choices.is_choice(editor, s.init) and not choices.to_value(editor, s):
                    choices.to_selector(editor, s)
            for call in editor.each(ir.Call):
                if call.function in self._callees.choosers:
                    self._take_value(editor, call)
            for call in editor.each(ir.Call):
                _lend_copies(editor, call)

    def _take_value(self, editor: Editor, call: ir.Call) -> None:
        place = editor.parents[call]
        if type(place) is not ir.Deref or editor.access(place) != READ:
            return
        if places.members(editor.whole_place(place)) is not None or type(place.type) is it.Vector:
            form = self._value_form(call.function)
            folding.substitute(editor, place, ir.Call(call.loc, form.result, form, call.args))

    def _write_out(self, editor: Editor, call: ir.Call) -> bool:
        callee = call.function
        if callee.body is None or not callee.returns_reference:
            return False
        if not _may_mix_spaces(editor, call) or not _is_only_read(editor, call):
            return False
        if not expansion.is_movable(callee, self._index):
            return False
        inlinee = expansion.Inlinee(callee, self._callees)
        if walk.size(callee.body) > _LARGEST_WRITTEN_OUT or not inlinee.suits(editor):
            return False
        if (made := inlinee.in_place(editor, call)) is not None:
            folding.substitute_all(editor, call, made)
        elif not inlinee.as_statements(editor, call):
            return False
        self._written_out.append((editor.function, callee, call.loc))
        return True

    def _value_form(self, function: ir.Function) -> ir.Function:
        if function not in self._value_forms:
            assert type(function.result) is it.Pointer
            form = self._value_forms[function] = walk.copy_function(function)
            form.name = replace(function.name, details=[*function.name.details, "value"])
            form.result = function.result.target
            form.returns_reference = form.external = False
            editor = Editor(form, self._callees)
            for s in editor.each(ir.Return):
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
                self._callees.choosers[function] = sources <= set(function.params)
        for param in function.params:
            if param.reference:
                self._note_reference(editor, param)

    def _note_reference(self, editor: Editor, param: ir.Variable) -> None:
        if not any(lending.is_kept(editor, use) for use in editor.uses(param)):
            self._callees.borrowers.add(param)
        t = param.type
        copyable = type(t) is it.Pointer and t.space is None and choices.can_be_copied(t)
        if copyable and (reads := choices.reads_of(editor, param)) is not None:
            always = choices.is_surely_read(editor, reads, None)
            self._callees.readers[param] = Reader(always, choices.are_first(editor, reads))


def _lend_copies(editor: Editor, call: ir.Call) -> None:
    """Each choice that the callee only reads is copied."""
    readers = editor.callees.readers
    lent = [
        argument
        for argument, param in zip(call.args, call.function.params, strict=False)
        if choices.is_choice(editor, argument)
        and lending.is_lent_to_read(editor, argument)
        and (readers[param].always or choices.is_safe_to_read(argument, editor.declares))
        and not effects.writes(editor.effects.of_all(e for e in call.args if e is not argument))
    ]
    for argument in lent:
        if argument in editor.parents:
            _lend_copy(editor, argument)


def _lend_copy(editor: Editor, argument: ir.Expr) -> None:
    loc, host = argument.loc, editor.statement_of(argument)
    read = ir.Deref(loc, make.pointer_type(argument).target, argument)
    copy = ir.Variable("chosen", read.type, loc, temporary=True)
    address = make.address(make.var(loc, copy))
    earlier = sequencing.effects_beside(editor, argument, earlier_only=True)
    if expansion.can_hoist(editor, argument) and not effects.conflict(effects.MEMORY, earlier):
        editor.replace(argument, address)
        editor.insert([ir.Declare(host.loc, copy, read)], before=host)
    else:
        store = make.assign(make.var(loc, copy), read)
        editor.replace(argument, ir.Binary(loc, address.type, ",", store, address))
        editor.insert([ir.Declare(host.loc, copy)], before=host)
    folding.refold(editor, read)


def _is_only_read(editor: Editor, pointer: ir.Expr) -> bool:
    holder = editor.parents[pointer]
    if type(holder) is ir.Declare:
        return holder.variable.reference and bool(choices.reads_of(editor, holder.variable))
    return choices.reading(editor, pointer) is not None


def _may_mix_spaces(editor: Editor, call: ir.Call) -> bool:
    """Whether `call` chooses between objects of different spaces, or is given such a choice."""
    pointers = [arg for arg in call.args if type(arg.type) is it.Pointer]
    spaces = [{_space(source) for source in _sources(editor, arg)} for arg in pointers]
    among_arguments = editor.callees.choosers.get(call.function)
    if among_arguments is None:
        return any(len(each) > 1 for each in spaces)
    return not among_arguments or len(set().union(*spaces)) > 1


def _space(source: object) -> object:
    """The space that `source` stands for, or itself if that is not known yet."""
    if type(source) is not ir.Variable:
        return source
    return source.type.space or source if type(source.type) is it.Pointer else source.space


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
        among_arguments = editor.callees.choosers.get(e.function)
        if among_arguments is False:
            yield e  # which stands for a source that only the callee knows
        if not pointers:
            yield e.function
        for pointer in pointers if among_arguments else pointers[:1]:
            yield from _sources(editor, pointer)
    elif type(e) is ir.Member and type(e.type) is it.Pointer:
        yield e.field
    else:
        inner: Any = next(iter(walk.children(e)), None)
        yield from _sources(editor, inner) if inner else [e]
