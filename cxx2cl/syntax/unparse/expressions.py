"""Prints expressions, names and types. Parentheses are added only where a tree needs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from cxx2cl.syntax import nodes as n
from cxx2cl.syntax.precedence import ASSIGNMENT, COMMA, PRECEDENCE

_CAST = max(PRECEDENCE.values()) + 1
_PREFIX = _CAST + 1
_POSTFIX = _PREFIX + 1
_PREFIXED = (n.Unary, n.SizeQuery, n.SizeofPack, n.Noexcept, n.New, n.Refused)
_REFUSED = {"delete": "delete nullptr", "typeid": "typeid(0)"}


class Enclosing(Protocol):
    """Prints the statements and members that an expression or a type can hold."""

    def braced(self, items: Sequence[n.Stmt]) -> str: ...


def words(*texts: object) -> str:
    """Join the texts, leaving out what `condition and text` gives when there is none."""
    return " ".join([text for text in texts if isinstance(text, str) and text])


def _level(expr: n.Node) -> int:
    if isinstance(expr, n.Binary):
        return PRECEDENCE[expr.op]
    if isinstance(expr, (n.Conditional, n.Throw)):
        return ASSIGNMENT
    if isinstance(expr, n.Cast) and expr.kind == "c" and not isinstance(expr.operand, n.BraceList):
        return _CAST
    return _PREFIX if isinstance(expr, _PREFIXED) else _POSTFIX


class ExpressionPrinter:
    def __init__(self, enclosing: Enclosing) -> None:
        self._enclosing = enclosing
        self._type_parameters: set[str | None] = set()

    def text(self, node: n.Node, level: int = COMMA) -> str:
        text = _PRINTERS[type(node)](self, node)
        return text if _level(node) >= level else f"({text})"

    def listed(self, items: Sequence[n.Node]) -> str:
        return ", ".join([self.text(item, ASSIGNMENT) for item in items])

    # Names

    def name(self, name: n.Name) -> str:
        return "::" * name.rooted + "::".join([self.name_part(part) for part in name.parts])

    def name_part(self, part: n.NamePart) -> str:
        text = words(part.text, part.type and self.type_id(part.type))
        if part.args is None:
            return text
        return f"{text}{' ' * text.endswith('<')}<{self.listed(part.args)}>"

    def attributes(self, attributes: list[n.Attribute]) -> str:
        return words(*[self._attribute(attribute) for attribute in attributes])

    def _attribute(self, attribute: n.Attribute) -> str:
        text = attribute.name + (f"({self.listed(attribute.args)})" if attribute.args else "")
        if attribute.name in ("alignas", "asm"):
            return text
        return (
            f"[[{text}]]"
            if attribute.standard or "::" in attribute.name
            else f"__attribute__(({text}))"
        )

    # Types

    def specifiers(self, specifiers: n.Specifiers) -> str:
        named = specifiers.type
        return words(
            self.attributes(specifiers.attributes),
            *specifiers.words,
            isinstance(named, n.Name) and self._is_dependent(named) and "typename",
            named and self.text(named),
        )

    def _is_dependent(self, name: n.Name) -> bool:
        return bool(self._type_parameters) and any(
            part.args or part.type or part.text in self._type_parameters for part in name.parts[:-1]
        )

    def _decltype(self, node: n.Decltype) -> str:
        operand = self.text(node.operand) if node.operand else "auto"
        return f"{'__typeof__' if node.typeof else 'decltype'}({operand})"

    def _class(self, spec: n.ClassSpec) -> str:
        bases = ", ".join([self._base(base) for base in spec.bases])
        return words(
            spec.key,
            self.attributes(spec.attributes),
            spec.name and self.name(spec.name),
            spec.final and "final",
            bases and f": {bases}",
            spec.members is not None and self._enclosing.braced(spec.members),
        )

    def _base(self, base: n.BaseSpec) -> str:
        name = self.name(base.name) + "..." * base.pack
        return words(base.virtual and "virtual", base.access, name)

    def _enum(self, spec: n.EnumSpec) -> str:
        return words(
            "enum class" if spec.scoped else "enum",
            self.attributes(spec.attributes),
            spec.name and self.name(spec.name),
            spec.underlying and f": {self.type_id(spec.underlying)}",
            spec.enumerators is not None and f"{{{self.listed(spec.enumerators)}}}",
        )

    def _enumerator(self, node: n.Enumerator) -> str:
        return node.name + self._default(node.value)

    def _default(self, value: n.Node | None) -> str:
        return f" = {self.text(value, ASSIGNMENT)}" if value else ""

    def type_id(self, node: n.TypeId) -> str:
        specifiers, declarator = self.specifiers(node.specifiers), self.declarator(node.declarator)
        return specifiers + " " * declarator[:1].isidentifier() + declarator

    def declarator(self, declarator: n.Declarator) -> str:
        """Built from the name outwards."""
        text = "..." * declarator.pack + (self.name(declarator.name) if declarator.name else "")
        prefixed = False
        for op in reversed(declarator.ops):
            if isinstance(op, n.ArrayOp | n.FunctionOp):
                text = (f"({text})" if prefixed else text) + self.text(op)
            else:
                gap = " " * bool(text and (op.qualifiers or text[0] == "&"))
                text = self.text(op) + gap + text
            prefixed = isinstance(op, n.PointerOp | n.ReferenceOp)
        return words(text, self.attributes(declarator.attributes))

    def _pointer(self, op: n.PointerOp) -> str:
        owner = self.name(op.member_of) + "::" if op.member_of else ""
        return f"{owner}*{words(*op.qualifiers)}"

    def _reference(self, op: n.ReferenceOp) -> str:
        return words("&&" if op.rvalue else "&", *op.qualifiers)

    def _array(self, op: n.ArrayOp) -> str:
        return f"[{self.text(op.size, ASSIGNMENT) if op.size else ''}]"

    def _function(self, op: n.FunctionOp) -> str:
        params = [self._param(param) for param in op.params] + ["..."] * op.variadic
        virtual = [word for word in op.qualifiers if word in ("override", "final")]
        return words(
            f"({', '.join(params)})",
            *[word for word in op.qualifiers if word not in virtual],
            op.noexcept and f"noexcept({self.text(op.noexcept)})",
            op.trailing and f"-> {self.type_id(op.trailing)}",
            *virtual,
        )

    def _param(self, param: n.Param) -> str:
        declared = words(self.specifiers(param.specifiers), self.declarator(param.declarator))
        return declared + self._default(param.default)

    def _template_param(self, param: n.TemplateParam) -> str:
        if param.value:
            return self._param(param.value)
        self._type_parameters.add(param.name)
        head = param.params is not None and f"template <{self.listed(param.params)}>"
        return words(head, "class" + "..." * param.pack, param.name) + self._default(param.default)

    # Operations

    def _unary(self, node: n.Unary) -> str:
        operand = self.text(node.operand, _CAST)
        return node.op + " " * (operand[0] == node.op[0] and node.op[0] in "+-&") + operand

    def _binary(self, node: n.Binary) -> str:
        level = PRECEDENCE[node.op]
        left = self.text(node.left, level + (level == ASSIGNMENT))
        right = self.text(node.right, level + (level != ASSIGNMENT))
        return f"{left}, {right}" if level == COMMA else f"{left} {node.op} {right}"

    def _conditional(self, node: n.Conditional) -> str:
        condition = self.text(node.condition, ASSIGNMENT + 1)
        then = f" {self.text(node.then)} " if node.then else ""
        return f"{condition} ?{then}: {self.text(node.otherwise, ASSIGNMENT)}"

    def _base_of(self, node: n.Expr) -> str:
        """The operand of a postfix operator. A vector literal needs no parentheses there."""
        literal = isinstance(node, n.Cast) and isinstance(node.operand, n.Paren)
        text = self.text(node, _CAST if literal else _POSTFIX)
        return text + " " * isinstance(node, n.NumberLiteral)

    def _member(self, node: n.Member) -> str:
        return self._base_of(node.base) + ("->" if node.arrow else ".") + self.name(node.name)

    def _cast(self, node: n.Cast) -> str:
        if node.kind == "c":
            return f"({self.type_id(node.type)}){self.text(node.operand, _CAST)}"
        return f"{node.kind}<{self.type_id(node.type)}>({self.text(node.operand)})"

    def _size_query(self, node: n.SizeQuery) -> str:
        if isinstance(node.operand, n.TypeId | n.Name):
            return f"{node.op}({self.text(node.operand)})"
        operand = self.text(node.operand, _PREFIX)
        return node.op + " " * (operand[0] != "(") + operand

    def _designated(self, node: n.Designated) -> str:
        path = [f".{s}" if isinstance(s, str) else f"[{self.text(s)}]" for s in node.path]
        return "".join(path) + self._default(node.value)

    def _expansion(self, node: n.PackExpansion) -> str:
        pattern = self.text(node.pattern, ASSIGNMENT)
        number = pattern.rpartition(" ")[2].lstrip("+-~!")[:1].isdigit()  # would swallow the dots
        return pattern + " " * number + "..."

    def _fold(self, node: n.Fold) -> str:
        left = node.left and f"{self.text(node.left, _CAST)} {node.op}"
        right = node.right and f"{node.op} {self.text(node.right, _CAST)}"
        return f"({words(left, '...', right)})"

    def _capture(self, capture: n.Capture) -> str:
        dots = "..." * capture.pack
        named = dots + capture.name if capture.init else capture.name + dots
        return "&" * capture.by_reference + named + self._default(capture.init)

    def _lambda(self, node: n.Lambda) -> str:
        captures = ", ".join(filter(None, [node.default, self.listed(node.captures)]))
        params = f"<{self.listed(node.template_params)}>" if node.template_params else ""
        signature = words(self._function(node.signature), self.attributes(node.attributes))
        return f"[{captures}]{params}{signature} {self._enclosing.braced(node.body.body)}"

    def _new(self, node: n.New) -> str:
        placement = f"({self.listed(node.placement)}) " if node.placement else ""
        return (
            f"new {placement}{self.type_id(node.type)}{self.text(node.init) if node.init else ''}"
        )

    def _statement_expression(self, node: n.StatementExpr) -> str:
        return f"({self._enclosing.braced(node.body.body)})"


_P = ExpressionPrinter
_PRINTERS: dict[type, Callable[[ExpressionPrinter, Any], str]] = {
    n.Name: _P.name,
    n.NamePart: _P.name_part,
    n.Attribute: _P._attribute,
    n.Specifiers: _P.specifiers,
    n.Decltype: _P._decltype,
    n.BaseSpec: _P._base,
    n.ClassSpec: _P._class,
    n.EnumSpec: _P._enum,
    n.Enumerator: _P._enumerator,
    n.TypeId: _P.type_id,
    n.Declarator: _P.declarator,
    n.PointerOp: _P._pointer,
    n.ReferenceOp: _P._reference,
    n.ArrayOp: _P._array,
    n.FunctionOp: _P._function,
    n.Param: _P._param,
    n.TemplateParam: _P._template_param,
    n.PackExpansion: _P._expansion,
    n.NumberLiteral: lambda p, e: e.text,
    n.CharLiteral: lambda p, e: e.text,
    n.StringLiteral: lambda p, e: " ".join(e.pieces),
    n.BoolLiteral: lambda p, e: "true" if e.value else "false",
    n.NullLiteral: lambda p, e: "nullptr",
    n.This: lambda p, e: "this",
    n.Paren: lambda p, e: f"({p.listed(e.items)})",
    n.BraceList: lambda p, e: f"{{{p.listed(e.items)}}}",
    n.Designated: _P._designated,
    n.Unary: _P._unary,
    n.Postfix: lambda p, e: p._base_of(e.operand) + e.op,
    n.Binary: _P._binary,
    n.Conditional: _P._conditional,
    n.Call: lambda p, e: f"{p._base_of(e.callee)}({p.listed(e.args)})",
    n.Index: lambda p, e: f"{p._base_of(e.base)}[{p.text(e.index)}]",
    n.Member: _P._member,
    n.Cast: _P._cast,
    n.Construct: lambda p, e: p.type_id(e.type) + p.text(e.init),
    n.SizeQuery: _P._size_query,
    n.SizeofPack: lambda p, e: f"sizeof...({e.name})",
    n.Noexcept: lambda p, e: f"noexcept({p.text(e.operand)})",
    n.Intrinsic: lambda p, e: f"{e.name}({p.listed(e.args)})",
    n.Fold: _P._fold,
    n.Capture: _P._capture,
    n.Lambda: _P._lambda,
    n.New: _P._new,
    n.StatementExpr: _P._statement_expression,
    n.Refused: lambda p, e: _REFUSED[e.what],
    n.Throw: lambda p, e: words("throw", e.operand and p.text(e.operand, ASSIGNMENT)),
}
