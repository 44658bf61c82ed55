"""One pass over a module, to find all that needs a name, a definition or an extension."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, Final

from cxx2cl.emit.scopes import Scopes
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import HALF, Array, Enum, Name, Pointer, Scalar, Struct, Type, Vector
from cxx2cl.ir.walk import Node, children, walk
from cxx2cl.support.record import fresh, record

Global = ir.Function | ir.Variable | Struct | Enum | Name  # a Name is an enum's constant

_INERT: Final = (ir.Literal, ir.Symbol, ir.Cast, ir.Unary, ir.Binary, ir.VectorLiteral, ir.Braces)


@record
class Body:
    """What one function declares, and what it needs to see of the program's scope."""

    scopes: Scopes = fresh(factory=Scopes)
    mentions: set[Global] = fresh(factory=set)
    builtins: set[str] = fresh(factory=set)


class Survey:
    def __init__(self, module: ir.Module) -> None:
        self.types: dict[Type, None] = {}  # each after its parts, cycles aside
        self.bodies: dict[ir.Function, Body] = {}
        self.builtins: list[ir.Builtin] = []
        self.pointer_casts: list[ir.Cast] = []
        self.labels: dict[str, None] = {}
        self.addressed: set[ir.Variable] = set()
        self.unused: set[ir.Variable] = set()  # local constants whose uses all became values
        # Whether the code only moves and sums values, so that an optimiser invents nothing.
        self.plain = True
        self.local_memory = False  # whether a kernel declares any
        self.global_variables = any(variable.space == "global" for variable in module.constants)
        self.symbols: set[str] = set()
        self.half_values = False  # a pointer to half needs no extension
        self._entered: set[Type] = set()
        self._values: set[Type] = set()
        self._body = Body()
        for struct in module.structs:
            self._type(struct)
        for variable in module.constants:
            self._value_type(variable.type)
            for part in (variable.init, variable.kept_align):
                if part is not None:
                    self._visit(part)
        for function in module.functions:
            self._function(function)

    def structs(self) -> list[Struct]:
        return [t for t in self.types if isinstance(t, Struct)]

    def enums(self) -> list[Enum]:
        return [t for t in self.types if isinstance(t, Enum)]

    def overloaded(self) -> set[ir.Function]:
        """The driver's own functions keep their names, so C must be told when several share one."""
        declared = [function for function in self.bodies if function.body is None]
        counts = Counter(function.name.base for function in declared)
        return {function for function in declared if counts[function.name.base] > 1}

    def _function(self, function: ir.Function) -> None:
        self._body = self.bodies[function] = Body()
        self._value_type(function.result)
        if isinstance(function.result, Struct) or any(p.restrict for p in function.params):
            self.plain = False
        for attribute in function.attributes:
            for argument in attribute.args:
                if isinstance(argument, Type):
                    self._value_type(argument)
                else:
                    self._visit(argument)
        for parameter in function.params:
            self._variable(parameter)
        # The parameters and the outermost block are one scope.
        for statement in function.body.body if function.body else ():
            self._visit(statement)

    def _type(self, type: Type) -> None:
        if type in self._entered:
            return
        self._entered.add(type)
        if isinstance(type, Pointer):
            self._type(type.target)
        elif isinstance(type, (Array, Vector)):
            self._type(type.element)
            if isinstance(type, Array) and type.bound is not None:
                self._visit(type.bound)
        elif isinstance(type, Struct):
            for field in type.fields:
                self._value_type(field.type)
        self.types[type] = None

    def _value_type(self, type: Type) -> None:
        self._values.add(type)
        self._type(type)
        while isinstance(type, (Array, Vector)):
            type = type.element
        self.half_values |= type is HALF

    def _mention(self, type: Type) -> None:
        """Note that the function may spell `type`."""
        if isinstance(type, (Scalar, Vector)):
            return
        while isinstance(type, (Pointer, Array)):
            if isinstance(type, Array) and type.bound is not None:
                self._visit(type.bound)
            type = type.target if isinstance(type, Pointer) else type.element
        if isinstance(type, (Struct, Enum)):
            self._body.mentions.add(type)

    def _variable(self, variable: ir.Variable) -> None:
        if variable.type not in self._values:
            self._value_type(variable.type)
        self._mention(variable.type)
        if variable.kept_align is not None:
            self._visit(variable.kept_align)
        self._body.scopes.declare(variable)

    def _visit(self, node: Node) -> None:
        if isinstance(node, ir.Expr) and node.type not in self._values:
            self._value_type(node.type)
        if self.plain and not _is_plain(node):
            self.plain = False
        _VISITS.get(type(node), Survey._children)(self, node)

    def _children(self, node: Node) -> None:
        for child in children(node):
            self._visit(child)

    def _scope(self, node: ir.Block | ir.Loop) -> None:
        self._body.scopes.enter()
        self._children(node)
        self._body.scopes.leave()

    def _declare(self, node: ir.Declare) -> None:
        self.local_memory |= node.variable.space == "local"
        self._variable(node.variable)  # in C a name is in scope in its own initialiser
        if node.init is not None:
            self._visit(node.init)
            if node.variable.const and all(type(part) in _INERT for part in walk(node.init)):
                self.unused.add(node.variable)

    def _label(self, node: ir.Label) -> None:
        self.labels[node.name] = None

    def _var(self, node: ir.Var) -> None:
        self.unused.discard(node.variable)
        if not self._body.scopes.use(node.variable):
            self._body.mentions.add(node.variable)

    def _literal(self, node: ir.Literal) -> None:
        if isinstance(node.type, Enum):
            self._mention(node.type)
        if node.constant is not None:
            self._body.mentions.add(node.constant)

    def _symbol(self, node: ir.Symbol) -> None:
        self.symbols.add(node.name)

    def _null(self, node: ir.Null) -> None:
        self._mention(node.type)

    def _cast(self, node: ir.Cast) -> None:
        if type(node.type) is Pointer:
            self.pointer_casts.append(node)
        self._mention(node.type)
        self._visit(node.operand)

    def _address(self, node: ir.AddressOf) -> None:
        if isinstance(node.object, ir.Var):
            self.addressed.add(node.object.variable)
            self._var(node.object)
        else:
            self._children(node.object)  # the object is not read, so it is no value

    def _binary(self, node: ir.Binary) -> None:
        self._visit(node.left)
        self._visit(node.right)

    def _call(self, node: ir.Call) -> None:
        self._body.mentions.add(node.function)
        self._children(node)

    def _builtin(self, node: ir.Builtin) -> None:
        self.builtins.append(node)
        self._body.builtins.add(node.name)
        self._children(node)


def _is_plain(node: Node) -> bool:
    if isinstance(node, (ir.Binary, ir.Assign)):
        return node.op in ("=", "+", "-", "*", "+=", "-=", "*=")
    return not isinstance(node, (ir.If, ir.Loop, ir.Switch, ir.Goto, ir.Conditional))


# The nodes that matter for more than their types and children.
_VISITS: Final[dict[type, Callable[[Survey, Any], None]]] = {
    ir.Block: Survey._scope,
    ir.Loop: Survey._scope,
    ir.Declare: Survey._declare,
    ir.Label: Survey._label,
    ir.Var: Survey._var,
    ir.Literal: Survey._literal,
    ir.Symbol: Survey._symbol,
    ir.Null: Survey._null,
    ir.Cast: Survey._cast,
    ir.AddressOf: Survey._address,
    ir.Binary: Survey._binary,
    ir.Call: Survey._call,
    ir.Builtin: Survey._builtin,
}
