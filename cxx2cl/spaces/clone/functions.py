"""Writing out each clone as a function."""

from __future__ import annotations

from typing import Any

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Name, Pointer, Type
from cxx2cl.ir.walk import Node, map_children
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.clone.expressions import Expressions, Output
from cxx2cl.spaces.clone.shapes import Shape, pointer_shape, with_remark
from cxx2cl.spaces.clone.variables import Variables
from cxx2cl.spaces.infer.transfers import is_null
from cxx2cl.spaces.masks import letter
from cxx2cl.support.record import replace


def write_clones(clones: list[Clone], output: Output) -> None:
    """Write all the clones of one function. Its callees have been written."""
    rivals: dict[str, list[Clone]] = {}
    for place, clone in enumerate(clones):
        made = output.functions[clone] = _Writer(clone, output, first=place == 0).function()
        rivals.setdefault(made.letters, []).append(clone)
    original = clones[0].graph.function
    types: list[Type] = [*[param.type for param in original.params], original.result]
    for group in rivals.values():
        if len(group) > 1:
            details = output.variants.details(types, [signature(clone) for clone in group])
            for clone, detail in zip(group, details, strict=True):
                output.functions[clone].name.details += detail


def signature(clone: Clone) -> list[Shape]:
    """The shapes of the parameters, then of the result."""
    function = clone.graph.function
    types = [*[param.type for param in function.params], function.result]
    return [clone.shapes.of(*pair) for pair in zip(clone.graph.roots(), types, strict=True)]


class _Writer:
    def __init__(self, clone: Clone, output: Output, first: bool) -> None:
        self._clone = clone
        self._output = output
        self._variants = output.variants
        # The first clone takes over the statements that have nothing to infer, unread.
        self._kept = clone.graph.plain if first else set()
        self._variables = Variables(clone, output.variants, first)
        self._expressions = Expressions(clone, self._variables, output)

    def function(self) -> ir.Function:
        original = self._clone.graph.function
        *shapes, result = signature(self._clone)
        name = Name(original.name.base, [*original.name.details], original.name.display)
        made = replace(original, name=name, params=[], origin=original, external=False)
        made.result = self._variants.c_type(original.result, result)
        extra: list[ir.Stmt] = []
        for param, shape in zip(original.params, shapes, strict=True):
            variable, *others = self._variables.declare(param)
            made.params.append(variable)
            extra += [ir.Declare(other.loc, other) for other in others]
            made.comment = with_remark(made.comment, param.name, param.type, shape)
            inferred = isinstance(param.type, Pointer) and param.type.space is None
            if inferred and not original.kernel and original.body is not None:
                made.letters += letter(pointer_shape(shape)[0])
        made.comment = with_remark(made.comment, "The result", original.result, result)
        self._variables.this = made.params[0] if original.method else None
        if original.body is not None:
            made.body = ir.Block(original.body.loc, extra + self._statements(original.body.body))
        self._output.tagged_variables |= self._variables.tagged
        return made

    def _statements(self, originals: list[ir.Stmt]) -> list[ir.Stmt]:
        made: list[ir.Stmt] = []
        for s in originals:
            if isinstance(s, ir.Declare) and s not in self._kept:
                made += self._declare(s)
            else:
                made.append(self._node(s))
        return made

    def _declare(self, s: ir.Declare) -> list[ir.Stmt]:
        variable, *others = self._variables.declare(s.variable, s.init is None or is_null(s.init))
        init = s.init and self._expressions.value(s.init)
        if isinstance(init, ir.Null):
            init.type = variable.type
        return [ir.Declare(s.loc, variable, init), *[ir.Declare(s.loc, other) for other in others]]

    def _node(self, node: Node) -> Any:
        if isinstance(node, ir.Expr):
            return self._expressions.value(node)
        if node in self._kept:
            return node
        if isinstance(node, ir.Block):
            return ir.Block(node.loc, self._statements(node.body))
        if isinstance(node, ir.Loop):
            init = self._statements(node.init)
            loop = map_children(replace(node, init=[]), self._node)
            loop.init = init
            return loop
        return map_children(replace(node), self._node)
