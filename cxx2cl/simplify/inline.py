"""The library's accessors, forwarders and small constructors are written where they are called.

    *std_span_operator_index(&out, i) = *std_max(&v, &low);         out[i] = v < low ? low : v;

So are lambdas that have no name, and the user's operators where that is shorter. The user's named
functions, methods and lambdas stay, and with `-g` all of the user's code does.
"""

from __future__ import annotations

from collections import Counter
from typing import Final

from cxx2cl.ir import call_graph, size_tests, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context, WrittenOut
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node
from cxx2cl.simplify import folding, tidy
from cxx2cl.simplify.editor import Callees, Editor
from cxx2cl.simplify.expansion import Inlinee, is_movable
from cxx2cl.source import moved_comments as comments

# The largest bodies that are written out, as `walk.size` counts.
_ANYWHERE: Final = 32
_ONCE: Final = 300
_ONCE_WITH_LOOPS: Final = 100


def run(module: ir.Module, context: Context) -> None:
    index, callees = context.index, Callees()
    copies = _copies(module, index)
    inlinees: dict[ir.Function, Inlinee] = {}
    for function in module.functions:  # callees come first
        calls = any(call.function in inlinees for call in index.of(function, ir.Call))
        if calls or any(s.variable.plumbing for s in index.of(function, ir.Declare)):
            editor = Editor(function, callees)
            _simplify(editor, inlinees, copies, context.written_out)
            if editor.changes:
                index.forget(function)
        keeps_line = context.options.debug and function.kind in ("operator", "lambda")
        if not keeps_line and _is_worth_it(function, index, once=copies[function] == 1):
            inlinees[function] = Inlinee(function, callees)
    if inlinees:
        call_graph.remove_uncalled(module, index)


def _copies(module: ir.Module, index: Index) -> Counter[ir.Function]:
    """How often each function would be written out, if all of the library were."""
    copies: Counter[ir.Function] = Counter(module.exported)
    for function in reversed(module.functions):
        each = min(copies[function], 2) if function.plumbing else 1
        for call in index.of(function, ir.Call):
            copies[call.function] += each
    return copies


def _is_worth_it(function: ir.Function, index: Index, once: bool) -> bool:
    body = function.body
    if body is None or function.kind in ("named", "named lambda") or function.kernel:
        return False
    if function.stack or not is_movable(function, index):
        return False
    if size_tests.tests_in(function, index):  # it waits for `known_sizes`
        return False
    if function.kind == "library" and _is_a_topic(function, index):
        return False
    if index.of(function, ir.Loop):
        return once and function.kind != "operator" and walk.size(body) <= _ONCE_WITH_LOOPS
    return walk.size(body) <= (_ONCE if once else _ANYWHERE)


def _is_a_topic(function: ir.Function, index: Index) -> bool:
    """An unrolled algorithm, or one with a rare path out of line, reads better under its name."""
    callees = call_graph.callees(function, index)
    rare = any(attribute.name == "noinline" for f in callees for attribute in f.attributes)
    unrolled = any(loop.pragmas for loop in index.of(function, ir.Loop))
    return unrolled or (rare and bool(index.of(function, ir.If))) or folding.counts_text(function)


def _simplify(
    editor: Editor,
    inlinees: dict[ir.Function, Inlinee],
    copies: Counter[ir.Function],
    written_out: list[WrittenOut],
) -> None:
    """A call that must wait, because of a pointer or a temporary beside it, gets another turn."""
    first = True
    while True:
        before = editor.changes
        for call in _calls(editor.body):
            inlinee = inlinees.get(call.function)
            if inlinee and call in editor.parents and inlinee.suits(editor):
                changes, host = editor.changes, editor.statement_of(call)
                _expand(editor, call, inlinee, once=copies[call.function] == 1)
                if editor.changes != changes:
                    written_out.append((editor.function, call.function, call.loc))
                    _lend_line(call.function, host)
        if editor.changes == before and not first:
            return
        first = False
        tidy.tidy(editor)
        if editor.changes == before:
            return


def _calls(root: Node) -> list[ir.Call]:
    """Arguments before their call, and otherwise from left to right."""
    found, stack = [], [root]
    while stack:
        node = stack.pop()
        if type(node) is ir.Call:
            found.append(node)
        stack += walk.children(node)
    return found[::-1]


def _expand(editor: Editor, call: ir.Call, inlinee: Inlinee, once: bool) -> None:
    if call.function.kind != "library":
        _lend_names(call)
        if call.function.kind == "lambda":
            _show_comment(editor, call)
    made = inlinee.in_place(editor, call)
    if call.function.kind == "operator":
        made = made if made is not None and _is_shorter(made, call, once) else None
        if made is not None:
            _show_comment(editor, call)
    elif made is None or (type(made) is ir.Binary and made.op == ","):  # statements read better
        made = None if inlinee.as_statements(editor, call) else made
    if made is not None:
        folding.substitute_all(editor, call, made)


def _lend_names(call: ir.Call) -> None:
    """What the library only passes on takes the name of the user's parameter that it reaches."""
    for param, argument in zip(call.function.params, call.args, strict=True):
        passed = argument.pointer if type(argument) is ir.Deref else argument
        if type(passed) is ir.Var and passed.variable.name == ir.FORWARDED:
            variable = passed.variable
            if variable.loc.file.system and not param.temporary and param.name != "this":
                variable.name, variable.loc = param.name, param.loc


def _lend_line(callee: ir.Function, host: ir.Stmt) -> None:
    """The library's statement that now holds a lambda's result leads to the lambda's `return`."""
    if callee.kind == "lambda" and type(host) is ir.Evaluate and host.loc.site.file.system:
        last = callee.body.body[-1] if callee.body and callee.body.body else None
        if type(last) is ir.Return:
            host.loc = comments.moved(host.loc, to=last.loc)


def _show_comment(editor: Editor, call: ir.Call) -> None:
    """The comment of a definition that may go stands before the statement that calls it."""
    callee = call.function
    if own := comments.written_at(callee.loc, callee.comment) or comments.before(callee.loc):
        host = editor.statement_of(call)
        host = editor.parents[host] if type(editor.parents[host]) is ir.Loop else host
        host.loc = comments.carrying(host.loc, comments.before(host.loc) + own)


def _is_shorter(made: ir.Expr, call: ir.Call, once: bool) -> bool:
    """With a single call the definition goes too. An accessor stays, to show its spaces."""
    if once and type(call.type) in (it.Scalar, it.Vector):
        return True
    if type(call.type) is it.Struct:
        return False  # the operator's name says more than the constructor's that it would leave
    return walk.size(made) <= walk.size(call) + len(call.args) + 1
