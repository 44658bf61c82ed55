"""Where the text that a pointer leads to comes from."""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index


class Sources:
    """Follows casts, references and the variables of one function that never change."""

    def __init__(self, function: ir.Function, index: Index) -> None:
        self._index = index
        self._params = function.params
        self._values = {s.variable: s.init for s in index.of(function, ir.Declare)}
        changes = index.stores(function)
        self._changed = {e.target.variable for e in changes if type(e.target) is ir.Var}
        for address in index.of(function, ir.AddressOf):
            if type(address.object) is ir.Var and not address.object.variable.temporary:
                self._changed.add(address.object.variable)

    def of(self, e: ir.Expr | None) -> ir.String | ir.Variable | None:
        """A literal, a parameter, or None if only a run can tell."""
        followed: set[ir.Variable] = set()
        while e is not None:
            e = uncast(e)
            if type(e) is ir.AddressOf:
                e = e.object
            elif type(e) is ir.Deref:
                fixed = make.pointer_type(e.pointer).const or type(e.type) is not it.Pointer
                e = e.pointer if fixed else None
            elif type(e) is ir.Var:
                variable = e.variable
                if variable in followed or not self._is_fixed(variable):
                    return None
                if variable in self._params:
                    return variable
                followed.add(variable)
                e = variable.init or self._values.get(variable)
            elif type(e) is ir.Call:
                return self._result(e)
            else:
                return _spelled(e)
        return None

    def _is_fixed(self, variable: ir.Variable) -> bool:
        if variable.const or variable.space != "private":
            return variable.const or variable.space == "constant"
        return type(variable.type) is it.Pointer and variable not in self._changed

    def _result(self, call: ir.Call) -> ir.String | None:
        """As from a trait's `static const char* format() { return "%d"; }`."""
        body = call.function.body.body if call.function.body and not call.args else []
        if len(body) != 1 or type(body[0]) is not ir.Return:
            return None
        found = Sources(call.function, self._index).of(body[0].value)
        return found if type(found) is ir.String else None


def uncast(e: ir.Expr) -> ir.Expr:
    while type(e) is ir.Cast and isinstance(e.operand.type, (it.Pointer, it.Array)):
        e = e.operand
    return e


def _spelled(e: ir.Expr) -> ir.String | None:
    if type(e) is ir.String:
        return e
    if type(e) is not ir.Braces or type(e.type) is not it.Array or e.type.element is not it.CHAR:
        return None
    codes = [int(item.value) & 0xFF for item in e.items if type(item) is ir.Literal]
    return ir.String(e.loc, e.type, bytes(codes)) if len(codes) == len(e.items) else None
