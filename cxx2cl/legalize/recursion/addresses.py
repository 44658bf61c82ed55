"""What becomes of the addresses of a function's variables, and of those that it is given.

C++ takes the address of nearly every object, to call a method or to bind a reference. Few of those
outlive the call, and only the objects of those few need a place of their own in each frame.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from cxx2cl.ir import effects, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node, children, walk

# One of the function's variables, or what its parameter at this position points to.
Object = ir.Variable | int


class Summaries:
    """Each function's `Addresses`, for its callers. A cycle is read until they settle."""

    def __init__(self, groups: list[list[ir.Function]]) -> None:
        self._groups = {function: group for group in groups for function in group}
        self._known: dict[ir.Function, Addresses | None] = {}

    def of(self, function: ir.Function) -> Addresses | None:
        """None while a cycle is first read."""
        if function not in self._known:
            group = self._groups[function]
            self._known.update(dict.fromkeys(group))
            count = -1
            while True:
                before, count = count, 0
                for member in group:
                    found = self._known[member] = Addresses(member, self)
                    count += len(found.escaped) + len(found.changed) + len(found.returned)
                if count == before:
                    break
        return self._known[function]


class Addresses:
    def __init__(self, function: ir.Function, summaries: Summaries) -> None:
        self._summaries = summaries
        self.escaped: set[Object] = set()  # a pointer to it is kept where we cannot follow
        self.changed: set[Object] = set()  # or told from a copy in some other way
        self.returned: set[Object] = set()
        self.holders: defaultdict[ir.Variable, set[Object]] = defaultdict(set)
        nodes = list(walk(function.body)) if function.body else []
        homes = [places.origin(place) for node in nodes if (place := effects.addressed_place(node))]
        self.exposed = {home for home in homes if type(home) is ir.Variable}
        for position, param in enumerate(function.params):
            self._hold(param, {position})
            if function.body is None:
                self.escaped.add(position)
        known = -1
        while known != (known := sum(map(len, self.holders.values()))):
            for node in nodes:
                self._note(node)

    def targets(self, e: Node) -> set[Object]:
        """What `e` may point to, of the objects that have not escaped."""
        if not isinstance(e, ir.Expr) or type(e.type) is not it.Pointer:
            return set()
        if place := effects.addressed_place(e):
            return self._owners(place)
        match e:
            case ir.Var():
                return set(self.holders.get(e.variable, ()))
            case ir.Member() | ir.Index() | ir.Deref():
                return set()
            case ir.Call():
                callee = self._summaries.of(e.function)
                returned = callee.returned if callee else ()
                return self._all_targets(arg for n, arg in enumerate(e.args) if n in returned)
        return self._all_targets(children(e))

    def _all_targets(self, nodes: Iterable[Node]) -> set[Object]:
        return {target for node in nodes for target in self.targets(node)}

    def _owners(self, place: ir.Expr) -> set[Object]:
        whole = places.root(place)
        if type(whole) is ir.Var:
            return {whole.variable}
        if type(whole) is ir.Index:
            return self.targets(whole.base)
        return self.targets(whole.pointer) if type(whole) is ir.Deref else set()

    def _hold(self, variable: ir.Variable | None, targets: set[Object]) -> None:
        if variable is None or variable.space != "private" or variable in self.exposed:
            self.escaped |= targets
        elif targets and type(variable.type) is it.Pointer:
            self.holders[variable] |= targets

    def _note(self, node: Node) -> None:
        match node:
            case ir.Declare() if node.init is not None:
                self._hold(node.variable, self.targets(node.init))
            case ir.Assign():
                self.changed |= self._owners(node.target)
                holder = node.target.variable if type(node.target) is ir.Var else None
                self._hold(holder, self.targets(node.value))
            case ir.Step():
                self.changed |= self._owners(node.target)
            case ir.Return():
                self.returned |= self._all_targets(children(node))
            case ir.Cast() if type(node.type) is not it.Pointer:
                if node.type not in (it.BOOL, it.VOID):
                    self.escaped |= self.targets(node.operand)
            case ir.Binary() if type(node.type) is not it.Pointer:
                if ir.Null not in map(type, children(node)):
                    self.changed |= self._all_targets(children(node))
            case ir.Braces() | ir.Asm():
                self.escaped |= self._all_targets(children(node))
                for _, output in node.outputs if type(node) is ir.Asm else ():
                    self.escaped |= self._owners(output) | self.targets(output)
            case ir.Builtin():
                fate = self.escaped if node.name.startswith("as_") else self.changed
                fate |= self._all_targets(node.args)
            case ir.Call() if callee := self._summaries.of(node.function):
                for position, arg in enumerate(node.args):
                    if position in callee.escaped:
                        self.escaped |= self.targets(arg)
                    if position in callee.changed:
                        self.changed |= self.targets(arg)
