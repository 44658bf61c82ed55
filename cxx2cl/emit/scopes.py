"""Which of a function's variables cannot keep their names."""

from __future__ import annotations

from cxx2cl.ir.nodes import Variable


class Scopes:
    """Follows C's scopes through one function, as if each variable had the name it wishes for.

    Two variables clash if one scope declares both, or if one hides the other where that is used.
    A temporary gives way; otherwise the later one does.
    """

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.renamed: set[Variable] = set()
        self._visible: dict[str, list[Variable]] = {}  # by name, innermost last
        self._open: list[list[Variable]] = [[]]
        self._depth: dict[Variable, int] = {}

    def enter(self) -> None:
        self._open.append([])

    def leave(self) -> None:
        for variable in reversed(self._open.pop()):
            if variable not in self.renamed:
                self._visible[variable.name].pop()

    def declare(self, variable: Variable) -> None:
        self.variables.append(variable)
        self._depth[variable] = len(self._open)
        self._open[-1].append(variable)
        namesakes = self._visible.setdefault(variable.name, [])
        namesakes.append(variable)
        if len(namesakes) > 1:
            outer = namesakes[-2]
            # Only the user's own shadowing is kept: a temporary's would just confuse.
            if outer.temporary or variable.temporary or self._depth[outer] == len(self._open):
                self._give_way(outer if outer.temporary and not variable.temporary else variable)

    def use(self, variable: Variable) -> bool:
        """Note a use. Returns whether the variable is this function's."""
        if variable not in self._depth:
            return False
        if variable not in self.renamed:
            namesakes = self._visible[variable.name]
            while namesakes[-1] is not variable:
                self.renamed.add(namesakes.pop())
        return True

    def _give_way(self, variable: Variable) -> None:
        self.renamed.add(variable)
        self._visible[variable.name].remove(variable)
