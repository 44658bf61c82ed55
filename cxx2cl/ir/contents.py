"""What a module has in it, so that a pass with nothing to do is not even imported."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Pointer, Struct
from cxx2cl.opencl.builtins import SIZE_TEST


class Contents:
    """The questions of `pipeline.STEPS`. A yes may be needless, but a no must be sure."""

    def __init__(self, module: ir.Module, index: Index) -> None:
        self.module = module
        self._index = index

    def builtin(self, *prefixes: str) -> bool:
        calls = self._index.everywhere(self.module, ir.Builtin)
        return any(call.name.startswith(prefixes) for _, call in calls)

    def size_tests(self) -> bool:
        return self.builtin(SIZE_TEST)

    def loops(self) -> bool:
        return self._nodes(ir.Loop)

    def labels(self) -> bool:
        return self._nodes(ir.Label)

    def conditionals(self) -> bool:
        return self._nodes(ir.Conditional)

    def failures(self) -> bool:
        return self._nodes(ir.Fail)

    def lifetimes(self) -> bool:
        return self._nodes(ir.Lifetime)

    def stacks(self) -> bool:
        return any(function.stack for function in self.module.functions)

    def library(self) -> bool:
        return any(function.kind == "library" for function in self.module.functions)

    def plumbing(self) -> bool:
        """A function or a variable that the output need not show."""
        if any(f.plumbing or f.kind == "operator" for f in self.module.functions):
            return True
        return any(s.variable.plumbing for _, s in self._index.everywhere(self.module, ir.Declare))

    def chosen_pointers(self) -> bool:
        """A choice between two pointers, or a function that returns one of several references."""
        index, module = self._index, self.module
        if any(type(e.type) is Pointer for _, e in index.everywhere(module, ir.Conditional)):
            return True
        functions = [function for function in module.functions if function.returns_reference]
        return any(len(index.of(function, ir.Return)) > 1 for function in functions)

    def small_references(self) -> bool:
        """A parameter that refers to something other than a struct."""
        types = (p.type for f in self.module.functions for p in f.params if p.reference)
        return any(type(t) is Pointer and type(t.target) is not Struct for t in types)

    def _nodes(self, kind: type[ir.Expr | ir.Stmt]) -> bool:
        return any(self._index.everywhere(self.module, kind))
