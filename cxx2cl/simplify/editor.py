"""One function while it is changed: each node's parent, each variable's uses, and effects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final, TypeVar

from cxx2cl.ir import effects, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.effects import Effects, Summaries
from cxx2cl.ir.walk import Node
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record

N = TypeVar("N", bound=Node)

READ: Final = "read"
WRITE: Final = "write"
ADDRESS: Final = "address"


@record
class Reader:
    """A reference parameter whose object is only read."""

    always: bool  # each call reads it
    first: bool  # and before writing anything that might be that object


@record
class Callees:
    """What a pass knows of the functions that it has finished."""

    summaries: Summaries = fresh(factory=Summaries)
    # They return one of several references, which may be in different spaces; and whether all
    # of those are parameters.
    choosers: dict[ir.Function, bool] = fresh(factory=dict)
    readers: dict[ir.Variable, Reader] = fresh(factory=dict)
    # Reference parameters that are stored nowhere, though they may be returned.
    borrowers: set[ir.Variable] = fresh(factory=set)


class Editor:
    """Every change goes through `replace` or `splice`, which keep the tables true."""

    def __init__(self, function: ir.Function, callees: Callees) -> None:
        assert function.body is not None
        self.function = function
        self.body = function.body
        self.callees = callees
        self.changes = 0
        self.parents: dict[Node, Any] = {}  # a Literal may be shared, so ask for no Literal's
        self.declares: dict[ir.Variable, ir.Declare] = {}
        self._uses: dict[ir.Variable, dict[ir.Var, None]] = {}
        self.has_labels = self.has_pragmas = False
        self.refresh()
        self._add(self.body, None)

    def refresh(self) -> None:
        """Work effects out anew. They stay safe without this, but miss that an address is gone."""
        self._storage: dict[ir.Variable, int] = {}
        self.effects = Effects(self._storage_of, self.callees.summaries.of, jumps=False)

    # Questions

    def uses(self, variable: ir.Variable) -> list[ir.Var]:
        return list(self._uses.get(variable, ()))

    def each(self, kind: type[N]) -> Iterator[N]:
        """The nodes of a kind that are there now, and still there when their turn comes."""
        found = [node for node in self.parents if type(node) is kind]
        return (node for node in found if node in self.parents)

    def whole_place(self, e: ir.Expr) -> ir.Expr:
        """The field, element or lane of `e` that the code really touches; or `e` itself."""
        while isinstance(around := self.parents[e], ir.Expr) and places.outer(around) is e:
            e = around
        return e

    def access(self, e: ir.Expr) -> str:
        """What is done to the object `e`, or to a part of it."""
        place = self.whole_place(e)
        holder = self.parents[place]
        if type(holder) is ir.Asm or effects.addressed_place(holder) is place:
            return ADDRESS
        return WRITE if type(holder) in (ir.Assign, ir.Step) and holder.target is place else READ

    def accesses(self, variable: ir.Variable) -> set[str]:
        return {self.access(use) for use in self._uses.get(variable, ())}

    def ancestry(self, node: Node) -> Iterator[tuple[Node, Any]]:
        """Each node from `node` up to the body, with its parent."""
        while (parent := self.parents[node]) is not None:
            yield node, parent
            node = parent

    def statement_of(self, e: Node) -> ir.Stmt:
        while not isinstance(e, ir.Stmt):
            e = self.parents[e]
        return e

    def sequence_of(self, s: ir.Stmt) -> list[ir.Stmt]:
        """The statements that `s` is one of: a block's, or those that start a loop."""
        holder = self.parents[s]
        statements: list[ir.Stmt] = holder.init if type(holder) is ir.Loop else holder.body
        return statements

    def child_towards(self, holder: Node, node: Node) -> Node | None:
        """The child of `holder` that is or holds `node`."""
        return next((child for child, parent in self.ancestry(node) if parent is holder), None)

    # Changes. What is new may be made of parts of what it replaces.

    def replace(self, old: Node, new: Node) -> None:
        holder = self.parents[old]
        self._remove(old)
        walk.map_children(holder, lambda child: new if child is old else child)
        self._add(new, holder)
        self._touch(holder)

    def splice(self, old: ir.Stmt, new: list[ir.Stmt]) -> None:
        """Put any number of statements in the place of one, and keep its comment."""
        holder, statements = self.parents[old], self.sequence_of(old)
        position = statements.index(old)
        self._remove(old)
        statements[position : position + 1] = new
        if old.loc.comment or type(old.loc) is comments.Carrier:
            self._keep_comments(old.loc, holder, statements, position, len(new))
        for s in new:
            self._add(s, holder)
        self._touch(holder)

    def insert(self, new: list[ir.Stmt], before: ir.Stmt) -> None:
        holder, statements = self.parents[before], self.sequence_of(before)
        position = statements.index(before)
        statements[position:position] = new
        first = statements[position]
        first.loc = comments.carrying(first.loc, comments.before(before.loc))
        for s in new:
            self._add(s, holder)
        self._touch(holder)

    def add_to_start(self, loop: ir.Loop, s: ir.Stmt) -> None:
        loop.init.append(s)
        self._add(s, loop)
        self._touch(loop)

    def _keep_comments(
        self, old: Location, holder: ir.Stmt, statements: list[ir.Stmt], position: int, count: int
    ) -> None:
        """Give the comments at `old` to the `count` statements at `position`, or to a neighbour."""
        above, below = comments.before(old), comments.after(old)
        if type(holder) is ir.Loop:  # its first clause has no room for any
            holder.loc = comments.carrying(
                holder.loc, (*comments.before(holder.loc), *above, *below)
            )
        elif count:
            first, last = statements[position], statements[position + count - 1]
            first.loc = comments.carrying(first.loc, above)
            last.loc = comments.carrying(last.loc, last=below)
        elif position < len(statements):
            statements[position].loc = comments.carrying(statements[position].loc, above + below)
        else:
            heir = statements[-1] if statements else holder
            heir.loc = comments.carrying(heir.loc, last=above + below)

    def _add(self, root: Node, holder: Node | None) -> None:
        self.parents[root] = holder
        stack = [root]
        while stack:
            node = stack.pop()
            if type(node) is ir.Var:
                self._uses.setdefault(node.variable, {})[node] = None
                if self._is_underrated(node):
                    self.refresh()
            elif type(node) is not ir.Literal:
                if type(node) is ir.Declare:
                    self.declares[node.variable] = node
                elif type(node) is ir.Label:
                    self.has_labels = True
                elif type(node) is ir.Pragma:
                    self.has_pragmas = True
                for child in reversed(walk.children(node)):
                    self.parents[child] = node
                    stack.append(child)

    def _is_underrated(self, use: ir.Var) -> bool:
        """Whether the new `use` does more to its variable than the known effects allow for."""
        known = self._storage.get(use.variable, effects.MEMORY)
        if known == effects.MEMORY:
            return False
        access = self.access(use)
        return access == ADDRESS or (access == WRITE and not known)

    def _remove(self, root: Node) -> None:
        for node in walk.walk(root):
            self.parents.pop(node, None)
            if type(node) is ir.Var:
                del self._uses[node.variable][node]
            elif type(node) is ir.Declare:
                del self.declares[node.variable]

    def _touch(self, node: Node | None) -> None:
        self.changes += 1
        while node is not None:
            self.effects.forget(node)
            node = self.parents[node]

    def _storage_of(self, variable: ir.Variable) -> int:
        """See Effects. A variable that keeps its first value cannot be in anything's way."""
        found = self._storage.get(variable)
        if found is None:
            accesses = set() if variable.space == "constant" else self.accesses(variable)
            if effects.is_shared(variable) or ADDRESS in accesses:
                found = effects.MEMORY
            else:
                found = effects.variable_bit(len(self._storage)) if WRITE in accesses else 0
            self._storage[variable] = found
        return found
