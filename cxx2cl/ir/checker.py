"""Holds a module to the rules at the top of `nodes.py`. A failure is a fault in the compiler."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.expression_rules import ExpressionRules, IRError, is_integer, require
from cxx2cl.ir.types import BOOL, VOID, Array, Opaque, Pointer, Struct, Type
from cxx2cl.ir.walk import walk
from cxx2cl.source.location import Location

__all__ = ["IRError", "check"]


def check(module: ir.Module, resolved: bool = True) -> None:
    """Raise IRError at the first broken rule. `resolved` adds those of after the spaces stage."""
    rules = ExpressionRules(resolved)
    types = _Types(resolved)
    if any(variable.space == "global" for variable in module.constants):
        rules.visible.update(module.constants)  # their addresses may form a ring
    for variable in module.constants:
        valued = variable.space == "constant" and variable.init is not None
        require(valued or variable.space == "global", variable, f"'{variable.name}' is no constant")
        rules.visible.add(variable)
        if variable.init is not None:
            rules.initialiser(variable.init, variable.type)
            for node in walk(variable.init):
                runs = isinstance(node, ir.Call | ir.Assign | ir.Step)
                require(not runs, node, "a program-scope initialiser is not constant")
    if not resolved:  # a module may have cycles at first, so the order is checked only later
        rules.callable.update(module.functions)
    for function in module.functions:
        _Body(function, rules).check()
        types.check(function.result, function.loc)
        rules.callable.add(function)
    for type, loc in rules.types.items():
        types.check(type, loc)


class _Types:
    def __init__(self, resolved: bool) -> None:
        self._resolved = resolved
        self._checked: set[Type] = set()

    def check(self, type: Type, loc: Location) -> None:
        if type in self._checked:
            return
        self._checked.add(type)
        if isinstance(type, Pointer):
            if self._resolved and type.space is None:
                raise IRError(loc, "a pointer has no space")
            self.check(type.target, loc)
        elif isinstance(type, Array):
            self.check(type.element, loc)
        elif isinstance(type, Struct):
            if len({field.name for field in type.fields}) < len(type.fields):
                raise IRError(type.loc, f"two fields of '{type.name.base}' share a name")
            for field in type.fields:
                handle = isinstance(field.type, Opaque) and field.type.name.endswith("_t")
                require(not handle, field, "an image, sampler or event is a field")
                self.check(field.type, field.loc)


class _Body:
    def __init__(self, function: ir.Function, rules: ExpressionRules) -> None:
        self._function = function
        self._rules = rules
        self._scope: list[ir.Variable] = []
        self._declared: set[ir.Variable] = set()
        self._labels: set[str] = set()
        self._gotos: list[ir.Goto] = []
        self._loops = 0
        self._switches = 0

    def check(self) -> None:
        function = self._function
        for parameter in function.params:
            self._declare(parameter)
            require(parameter.space == "private", parameter, "a parameter is not private")
            require(not isinstance(parameter.type, Array), parameter, "a parameter is an array")
        if function.kernel:
            self._kernel()
        for statement in function.body.body if function.body else ():
            self._statement(statement, outermost=True)
        self._leave(0)
        for goto in self._gotos:
            require(goto.name in self._labels, goto, f"there is no label '{goto.name}'")

    def _kernel(self) -> None:
        require(self._function.result is VOID, self._function, "a kernel returns a value")
        for parameter in self._function.params:
            type = parameter.type
            private = isinstance(type, Pointer) and type.space == "private"
            require(not private, parameter, "a kernel takes a private pointer")
            plain = type is not BOOL and parameter.spelling is None
            require(plain, parameter, "a kernel takes a bool or a size_t")

    def _declare(self, variable: ir.Variable) -> None:
        require(variable not in self._declared, variable, f"'{variable.name}' is declared twice")
        require(variable.type is not VOID, variable, f"'{variable.name}' is void")
        self._declared.add(variable)
        self._scope.append(variable)
        self._rules.visible.add(variable)
        self._rules.types.setdefault(variable.type, variable.loc)

    def _leave(self, size: int) -> None:
        self._rules.visible.difference_update(self._scope[size:])
        del self._scope[size:]

    def _statement(self, s: ir.Stmt, outermost: bool = False) -> None:
        rules = self._rules
        rules.once(s)
        match s:
            case ir.Declare():
                self._variable(s, outermost)
            case ir.Evaluate():
                rules.check(s.value)
            case ir.Block():
                size = len(self._scope)
                for inner in s.body:
                    self._statement(inner)
                self._leave(size)
            case ir.If():
                rules.condition(s.condition)
                self._statement(s.then)
                if s.otherwise is not None:
                    self._statement(s.otherwise)
            case ir.Lifetime():
                require(not rules.resolved, s, "a lifetime is left after legalize/")
                self._statement(s.construct)
                self._statement(s.destroy)
            case ir.Loop():
                self._loop(s)
            case ir.Switch():
                rules.check(s.value)
                require(is_integer(s.value.type), s, "a switch is not on an integer")
                self._switches += 1
                self._statement(s.body)
                self._switches -= 1
            case ir.Return():
                self._return(s)
            case ir.Asm():
                for _, operand in s.outputs + s.inputs:
                    rules.check(operand)
                for _, output in s.outputs:
                    rules.written(output)
            case _:
                self._jump(s)

    def _variable(self, s: ir.Declare, outermost: bool) -> None:
        variable = s.variable
        self._declare(variable)
        require(variable.space != "global", s, "a function declares a global variable")
        if variable.space != "private" and self._rules.resolved:
            placed = outermost and self._function.kernel
            require(placed, s, f"a {variable.space} variable is not in a kernel's outermost block")
        if s.init is not None:
            require(variable.space != "local", s, "a local variable has an initialiser")
            self._rules.initialiser(s.init, variable.type)

    def _loop(self, s: ir.Loop) -> None:
        plain = not s.init and s.step is None and s.condition is not None
        require(s.kind == "for" or (s.kind in ("while", "do") and plain), s, "a malformed loop")
        size = len(self._scope)
        for inner in s.init:
            require(isinstance(inner, ir.Declare | ir.Evaluate), inner, "a malformed loop start")
            self._statement(inner)
        if s.condition is not None:
            self._rules.condition(s.condition)
        if s.step is not None:
            self._rules.check(s.step)
        self._loops += 1
        self._statement(s.body)
        self._loops -= 1
        self._leave(size)

    def _return(self, s: ir.Return) -> None:
        if s.value is None:
            require(self._function.result is VOID, s, "a return has no value")
        else:
            self._rules.check(s.value)
            self._rules.flows(s.value, self._function.result)

    def _jump(self, s: ir.Stmt) -> None:
        """A jump, or a place to jump to."""
        match s:
            case ir.Case():
                require(self._switches > 0, s, "a case is outside any switch")
                if s.value is not None:
                    self._rules.check(s.value)
            case ir.Break():
                require(self._loops + self._switches > 0, s, "a break has nothing to leave")
            case ir.Continue():
                require(self._loops > 0, s, "a continue is outside any loop")
            case ir.Label():
                require(s.name not in self._labels, s, f"the label '{s.name}' is defined twice")
                self._labels.add(s.name)
            case ir.Goto():
                self._gotos.append(s)
            case ir.Fail():
                require(not self._rules.resolved, s, "a failure is left after legalize/")
            case _:
                require(isinstance(s, ir.Pragma), s, f"an unknown statement, {type(s).__name__}")
