"""Prints statements and declarations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes as n
from cxx2cl.syntax.precedence import ASSIGNMENT
from cxx2cl.syntax.unparse.expressions import ExpressionPrinter, words

_INDENT = "  "


class StatementPrinter:
    def __init__(self) -> None:
        self.expressions = ExpressionPrinter(self)
        self._expr = self.expressions.text
        self._newline = "\n"

    def text(self, node: n.Stmt) -> str:
        return _PRINTERS[type(node)](self, node)

    def braced(self, items: Sequence[n.Stmt]) -> str:
        outer = self._newline
        self._newline += _INDENT
        lines = "".join([self._newline + self.text(item) for item in items])
        self._newline = outer
        return f"{{{lines}{outer}}}" if items else "{}"

    # Statements

    def _expression(self, node: n.ExprStmt) -> str:
        return (self._expr(node.expr) if node.expr else "") + ";"

    def _clause(self, node: n.Node | None) -> str:
        """A part of a statement's header, which may be a declaration."""
        if isinstance(node, n.Stmt):
            return self.text(node).removesuffix(";")
        return self._expr(node) if node else ""

    def _header(self, init: n.Stmt | None, rest: str) -> str:
        return f"({self._clause(init)}; {rest})" if init else f"({rest})"

    def _if(self, node: n.If) -> str:
        header = self._header(node.init, self._clause(node.condition))
        otherwise = node.otherwise and f"else {self.text(node.otherwise)}"
        return words("if", node.constexpr and "constexpr", header, self.text(node.then), otherwise)

    def _switch(self, node: n.Switch) -> str:
        header = self._header(node.init, self._clause(node.condition))
        return f"switch {header} {self.text(node.body)}"

    def _for(self, node: n.For) -> str:
        clauses = [self._clause(clause) for clause in (node.init, node.condition, node.step)]
        return f"for ({'; '.join(clauses)}) {self.text(node.body)}"

    def _range_for(self, node: n.RangeFor) -> str:
        header = f"{self._clause(node.variable)} : {self._expr(node.range)}"
        return f"for {self._header(node.init, header)} {self.text(node.body)}"

    def _case(self, node: n.Case) -> str:
        label = f"case {self._expr(node.value)}" if node.value else "default"
        return (
            f"{words(label, node.last and '... ' + self._expr(node.last))}: {self.text(node.body)}"
        )

    def _attributed(self, node: n.Attributed) -> str:
        texts = [words(p.text, p.count and self._expr(p.count)) for p in node.pragmas]
        pragmas = "".join([f"{self._newline}#pragma {text}" for text in texts])
        rest = words(self.expressions.attributes(node.attributes), self.text(node.body))
        return pragmas + self._newline + rest if pragmas else rest

    def _asm(self, node: n.Asm) -> str:
        sections = [
            self._expr(node.template),
            ", ".join([f"{o.constraint}({self._expr(o.value)})" for o in node.outputs]),
            ", ".join([f"{o.constraint}({self._expr(o.value)})" for o in node.inputs]),
            ", ".join(node.clobbers),
        ]
        return f"asm{' volatile' * node.volatile}({' : '.join(sections)});"

    # Declarations

    def _initializer(self, init: n.Initializer | None) -> str:
        return " = " * init.equals + self._expr(init.value, ASSIGNMENT) if init else ""

    def _simple(self, node: n.SimpleDecl) -> str:
        declarators = [
            words(self._expr(item.declarator), item.bits and f": {self._expr(item.bits)}")
            + self._initializer(item.init)
            for item in node.declarators
        ]
        return words(self._expr(node.specifiers), ", ".join(declarators)) + ";"

    def _bindings(self, node: n.Bindings) -> str:
        reference = self._expr(node.reference) if node.reference else ""
        names = self.expressions.listed(node.names)
        return f"{self._expr(node.specifiers)}{reference} [{names}]{self._initializer(node.init)};"

    def _function(self, node: n.FunctionDef) -> str:
        head = words(self._expr(node.specifiers), self._expr(node.declarator))
        if isinstance(node.body, str):
            return f"{head} = {node.body};"
        body = node.body()
        inits = [self._expr(i.name) + self._expr(i.value) + "..." * i.pack for i in body.inits]
        return words(head, bool(inits) and ": " + ", ".join(inits), self.text(body.block))

    def _guide(self, node: n.DeductionGuide) -> str:
        guide = f"{self._expr(node.name)}{self._expr(node.signature)};"
        return words(node.explicit and "explicit", guide)

    def _template(self, node: n.TemplateDecl) -> str:
        params = self.expressions.listed(node.params)
        return f"template <{params}>{self._newline}{self.text(node.decl)}"

    def _namespace(self, node: n.Namespace) -> str:
        return words(node.inline and "inline", "namespace", node.name, self.braced(node.body))

    def _alias(self, node: n.AliasDecl) -> str:
        declarator = node.type.declarator
        target = replace(node.type, declarator=replace(declarator, attributes=[]))
        attributes = self.expressions.attributes(declarator.attributes)
        return words("using", node.name, attributes, "=", self._expr(target)) + ";"

    def _static_assert(self, node: n.StaticAssert) -> str:
        args = [node.condition, node.message] if node.message else [node.condition]
        return f"static_assert({self.expressions.listed(args)});"


_P = StatementPrinter
_PRINTERS: dict[type, Callable[[StatementPrinter, Any], str]] = {
    n.Block: lambda p, s: p.braced(s.body),
    n.Try: lambda p, s: f"try {p.text(s.body)} catch (...) {{}}",
    n.ExprStmt: _P._expression,
    n.If: _P._if,
    n.Switch: _P._switch,
    n.While: lambda p, s: f"while ({p._clause(s.condition)}) {p.text(s.body)}",
    n.DoWhile: lambda p, s: f"do {p.text(s.body)} while ({p._expr(s.condition)});",
    n.For: _P._for,
    n.RangeFor: _P._range_for,
    n.Case: _P._case,
    n.Label: lambda p, s: f"{s.name}: {p.text(s.body)}",
    n.Goto: lambda p, s: f"goto {s.name};",
    n.Break: lambda p, s: "break;",
    n.Continue: lambda p, s: "continue;",
    n.Return: lambda p, s: words("return", s.value and p._expr(s.value)) + ";",
    n.Attributed: _P._attributed,
    n.Asm: _P._asm,
    n.SimpleDecl: _P._simple,
    n.Bindings: _P._bindings,
    n.FunctionDef: _P._function,
    n.DeductionGuide: _P._guide,
    n.TemplateDecl: _P._template,
    n.Instantiation: lambda p, d: words(d.extern and "extern", "template", p.text(d.decl)),
    n.Namespace: _P._namespace,
    n.NamespaceAlias: lambda p, d: f"namespace {d.name} = {p._expr(d.target)};",
    n.UsingNamespace: lambda p, d: f"using namespace {p._expr(d.target)};",
    n.Using: lambda p, d: f"using {p.expressions.listed(d.names)};",
    n.AliasDecl: _P._alias,
    n.StaticAssert: _P._static_assert,
    n.Unread: lambda self, node: "/* a declaration with a syntax error */",
    n.Linkage: lambda p, d: f"extern {d.language} {p.braced(d.body)}",
    n.Access: lambda p, d: f"{d.level}:",
    n.Pragma: lambda p, d: f"#pragma {d.text}",
}
