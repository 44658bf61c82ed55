"""What can run, as far as constants tell: a missing `return`, and an index out of bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cxx2cl.lint.numbers import array_length, known
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Enumerator, Function

if TYPE_CHECKING:
    from cxx2cl.sema.unit import Unit

_ENDING: Final = ("abort", "exit", "quick_exit", "_Exit", "_exit", "terminate", "unreachable")


def check(unit: Unit, function: Function, syntax: nodes.Body) -> None:
    assert function.body is not None
    flow = Flow()
    goes_on = flow.statement(function.body, live=True)
    if goes_on and function.type.result.bare is not ty.VOID and function.name != "main":
        what = "this lambda" if function.name == "operator()" else f"'{function.name}'"
        message = f"{what} can reach its end without returning a value"
        unit.lint("return-type", syntax.block.end or function.loc, message)
    addressed = {e.object for e in flow.evaluated if type(e) is tree.AddressOf}
    for e in flow.evaluated:
        length, written = array_length(e) or (0, None)
        index = known(written)
        if index is not None and not 0 <= index < length + (e in addressed):
            index -= (index >= 1 << 63) << 64
            message = f"the index {index} is outside an array of {length} elements"
            unit.lint("array-bounds", e.loc, message)


class Flow:
    """Each method tells whether control can come out of the end."""

    def __init__(self) -> None:
        self.evaluated: list[tree.Expr] = []
        self._broken = self._continued = False
        self._chosen: set[tree.Stmt] = set()  # the cases that their switch may jump to

    def statement(self, s: tree.Stmt, *, live: bool) -> bool:
        match s:
            case tree.Block():
                return self._sequence(s.body, live=live)
            case tree.Label():
                return True
            case tree.Case():
                return live or s in self._chosen
            case tree.If():
                live, value = live and self._expression(s.condition), known(s.condition)
                then = self.statement(s.then, live=live and value != 0)
                skips = live and not value
                return (self.statement(s.otherwise, live=skips) if s.otherwise else skips) or then
            case tree.Loop():
                return self._loop(s, live=live)
            case tree.Switch():
                return self._switch(s, live=live)
        self._broken |= live and type(s) is tree.Break
        self._continued |= live and type(s) is tree.Continue
        goes_on = live and self._operands(s)
        return goes_on and type(s) not in (tree.Break, tree.Continue, tree.Goto, tree.Return)

    def _sequence(self, statements: list[tree.Stmt], *, live: bool) -> bool:
        for s in statements:
            live = self.statement(s, live=live)
        return live

    def _loop(self, s: tree.Loop, *, live: bool) -> bool:
        outer = self._broken, self._continued
        self._broken = self._continued = False
        live = self._sequence([*s.init, *([s.declared] if s.declared else [])], live=live)
        value = 1 if s.condition is None else known(s.condition)
        entered = live and (s.kind == "do" or value != 0)
        again = self.statement(s.body, live=entered) or self._continued
        if again and s.step:
            self._expression(s.step)
        tested = again or (live and s.kind != "do")
        if tested and s.condition:
            self._expression(s.condition)
        leaves = self._broken or (tested and not value)
        self._broken, self._continued = outer
        return leaves

    def _switch(self, s: tree.Switch, *, live: bool) -> bool:
        outer, self._broken = self._broken, False
        live, value, cases = live and self._expression(s.value), known(s.value), cases_of(s)
        default = [case for case in cases if case.value is None]
        if value is None:
            chosen, passes = cases, not default and unhandled(s) != []
        else:
            chosen = [c for c in cases if c.value and known(c.value) in (value, None)] or default
            passes = not chosen
        self._chosen.update(chosen if live else ())
        leaves = self.statement(s.body, live=False) or self._broken or (live and passes)
        self._broken = outer
        return leaves

    def _expression(self, e: tree.Expr) -> bool:
        self.evaluated.append(e)
        if type(e) is tree.Conditional:
            value = known(e.condition)
            arms = [e.then, e.otherwise] if value is None else [e.then if value else e.otherwise]
            return self._expression(e.condition) and True in [self._expression(a) for a in arms]
        if type(e) is tree.Binary and e.op in ("&&", "||"):
            goes_on = self._expression(e.left)
            if known(e.left) != int(e.op == "||"):
                self._expression(e.right)
            return goes_on
        return self._operands(e) and not ends(e)

    def _operands(self, node: walk.Node) -> bool:
        live = True
        for child in walk.children(node):
            if isinstance(child, tree.Stmt):
                live = self.statement(child, live=live)
            else:
                live = live and self._expression(child)
        return live


def ends(e: tree.Expr) -> bool:
    """Whether nothing runs after `e`."""
    if type(e) is tree.Call:
        function = e.function
        ending = function.name in _ENDING and function.this is None
        return ending or "noreturn" in function.state.promises
    if type(e) is tree.Convert:  # what __builtin_unreachable() becomes
        return e.type is ty.VOID and not e.explicit and type(e.operand) is tree.Literal
    return type(e) is tree.Unavailable or (type(e) is tree.BuiltinCall and e.failure is not None)


def cases_of(switch: tree.Switch) -> list[tree.Case]:
    found, stack = [], list[walk.Node]([switch.body])
    while stack:
        s = stack.pop()
        if type(s) is tree.Case:
            found.append(s)
        elif isinstance(s, tree.Stmt) and type(s) is not tree.Switch:
            stack += walk.children(s)
    return found


def unhandled(switch: tree.Switch) -> list[Enumerator] | None:
    """The enumerators that have no case of their own. None unless the value is an enum."""
    value = switch.value
    while type(value) is tree.Convert and not value.explicit:
        value = value.operand
    if type(value.type) is not ty.EnumType:
        return None
    handled = {known(case.value) for case in cases_of(switch)}
    return [each for each in value.type.decl.enumerators if each.value not in handled]
