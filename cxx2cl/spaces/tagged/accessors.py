"""Seeing through an accessor whose tagged result is used at once.

    view[i]         load_float_at(view.data, i)      and not      load_float(_p_View_at(&view, i))

In the second form the tag is read from a different address in each round of a loop, and no driver
can tell that it stays the same.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.effects import addressed_place, is_pure, is_volatile
from cxx2cl.ir.places import root
from cxx2cl.ir.walk import only_result, walk, with_arguments

_DEEPEST: Final = 6  # each level may repeat its arguments


class Accessors:
    def __init__(self) -> None:
        self.opened = False  # so some clone may no longer be called
        self._results: dict[ir.Function, ir.Expr | None] = {}

    def offset(self, pointer: ir.Expr) -> ir.Expr | None:
        """`pointer` as `&place` or `p + i`, if it is one or a simple call gives one."""
        found = pointer
        for _ in range(_DEEPEST):
            result = self._result(found.function) if isinstance(found, ir.Call) else None
            if result is None or not isinstance(found, ir.Call) or not self._is_pure(found):
                break
            found = with_arguments(result, found)
        added = isinstance(found, ir.Binary) and found.op == "+" and found.left.type is found.type
        if not (added or isinstance(found, ir.AddressOf)) or is_volatile(found) != is_volatile(
            pointer
        ):
            return None
        self.opened |= found is not pointer
        return found

    def _result(self, function: ir.Function) -> ir.Expr | None:
        """What a function returns, if it does nothing else."""
        if function not in self._results:
            value = only_result(function)
            simple = value is not None and self._is_pure(value) and not _needs_variables(value)
            self._results[function] = value if simple else None
        return self._results[function]

    def _is_pure(self, e: ir.Expr) -> bool:
        return is_pure(e, lambda function: self._result(function) is not None)


def _needs_variables(e: ir.Expr) -> bool:
    """Whether it takes the address of a variable, which an argument need not have."""
    places = [place for node in walk(e) if (place := addressed_place(node))]
    return any(type(root(place)) is ir.Var for place in places)
