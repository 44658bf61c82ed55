"""The library's question whether a size is known, and the answer no.

    if (__cxx2cl_known_up_to(n, 16)) { unrolled(p, n); } else { general(p, n); }

becomes

    general(p, n);
"""

from __future__ import annotations

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.index import Index
from cxx2cl.opencl.builtins import SIZE_TEST


def deny_all(module: ir.Module, index: Index) -> None:
    asking = [function for function in module.functions if tests_in(function, index)]
    for function in asking:
        assert function.body is not None
        walk.rewrite(function.body, _settled)
        index.forget(function)
    if asking:
        remove_uncalled(module, index)


def tests_in(function: ir.Function, index: Index) -> list[ir.Builtin]:
    return [e for e in index.of(function, ir.Builtin) if e.name == SIZE_TEST]


def _settled(node: walk.Node) -> walk.Node:
    if type(node) is ir.Builtin and node.name == SIZE_TEST:
        return make.number(node.loc, 0, it.BOOL)
    if type(node) is ir.Block:
        node.body = [kept for s in node.body for kept in _remains(s)]
    return node


def _remains(s: ir.Stmt) -> list[ir.Stmt]:
    if type(s) is not ir.If or type(s.condition) is not ir.Literal or s.condition.value:
        return [s]
    return s.otherwise.body if s.otherwise else []
