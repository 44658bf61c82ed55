"""A library function that asks whether a size is known is copied for each size that it has.

    std_sort(window, (window + 9) - window);            std_sort_9(window, 9);

In the copy, the parameter is that number and `__cxx2cl_known_up_to` has its answer. So the output
holds only the algorithm that the size calls for.
"""

from __future__ import annotations

from cxx2cl.ir import make, size_tests, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import call_sites
from cxx2cl.ir.context import Context
from cxx2cl.opencl.builtins import SIZE_TEST
from cxx2cl.simplify import distances, folding, inline, temporaries, tidy
from cxx2cl.simplify.editor import READ, Callees, Editor
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    _Copier(module, context).copy_all()
    size_tests.deny_all(module, context.index)
    inline.run(module, context)  # with the other branches gone, more is small or called once


class _Copier:
    def __init__(self, module: ir.Module, context: Context) -> None:
        self._module = module
        self._index = context.index
        self._callees = Callees()
        self._sites = call_sites(module, context.index)
        self._copies: dict[tuple[ir.Function, int, int], ir.Function] = {}

    def copy_all(self) -> None:
        for function in list(self._module.functions):
            calls = self._index.of(function, ir.Call)
            if any(size_tests.tests_in(call.function, self._index) for call in calls):
                self._redirect(Editor(function, self._callees))

    def _redirect(self, editor: Editor) -> None:
        for call in [node for node in editor.parents if type(node) is ir.Call]:
            tests = size_tests.tests_in(call.function, self._index)
            if not tests:
                continue
            (asked,) = {test.args[0].variable for test in tests if type(test.args[0]) is ir.Var}
            position = call.function.params.index(asked)
            size = distances.known(editor, call.args[position])
            # A copy for a large size gains little, so is made only to replace the original.
            if size is not None and (
                any(size <= _limit(test) for test in tests) or self._sites[call.function] == [call]
            ):
                self._pass(editor, call, position, size)
        if editor.changes:
            tidy.tidy(editor)
            self._index.forget(editor.function)

    def _pass(self, editor: Editor, call: ir.Call, position: int, size: int) -> None:
        key = call.function, position, size
        if key not in self._copies:
            self._copies[key] = self._copy(*key)
        call.function = self._copies[key]
        old = call.args[position]
        editor.replace(old, make.number(old.loc, size, old.type))

    def _copy(self, original: ir.Function, position: int, size: int) -> ir.Function:
        function = walk.copy_function(original)
        function.name = replace(original.name, base=f"{original.name.base}_{size}")
        editor, param = Editor(function, self._callees), function.params[position]
        assert editor.accesses(param) <= {READ}
        for use in editor.uses(param):
            test = editor.parents.get(use)
            if type(test) is ir.Builtin and test.name == SIZE_TEST:
                passed = size <= _limit(test)
                if passed:
                    self._hand_on(editor, editor.statement_of(test), param, size)
                folding.substitute(editor, test, make.number(test.loc, int(passed), it.BOOL))
        temporaries.replace_uses(editor, param, lambda use: make.number(use.loc, size, use.type))
        self._redirect(editor)
        tidy.tidy(editor)
        functions = self._module.functions
        functions.insert(functions.index(original) + 1, function)
        return function

    def _hand_on(self, editor: Editor, branch: ir.Stmt, param: ir.Variable, size: int) -> None:
        """What the branch for a known size passes that size to is copied as well."""
        assert type(branch) is ir.If
        for use in editor.uses(param):
            call = editor.parents[use]
            inside = editor.child_towards(branch, use) is branch.then
            if inside and type(call) is ir.Call and call.function.kind == "library":
                self._pass(editor, call, call.args.index(use), size)


def _limit(test: ir.Builtin) -> int:
    limit = test.args[1]
    assert type(limit) is ir.Literal
    return int(limit.value)
