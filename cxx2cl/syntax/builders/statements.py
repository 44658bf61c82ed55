"""Builders of statements."""

from __future__ import annotations

from cxx2cl.source.location import Location
from cxx2cl.syntax.builders.expressions import LEFTMOST
from cxx2cl.syntax.builders.state import Children, Items, State
from cxx2cl.syntax.nodes import (
    Asm,
    AsmOperand,
    Attributed,
    Bindings,
    Block,
    Body,
    Break,
    Case,
    Continue,
    DoWhile,
    Expr,
    ExprStmt,
    For,
    Goto,
    If,
    Label,
    LoopPragma,
    MemberInit,
    Pragma,
    RangeFor,
    Return,
    SimpleDecl,
    Stmt,
    Switch,
    Throw,
    Try,
    While,
)
from cxx2cl.syntax.scopes import LOCAL
from cxx2cl.syntax.stream import STORED, too_deep


def _first_token(expr: Expr) -> Location:
    while field := LEFTMOST.get(type(expr)):
        expr = getattr(expr, field)
    return expr.loc


def _unless_empty(init: Stmt | None) -> Stmt | None:
    return None if type(init) is ExprStmt and init.expr is None else init


class Statements:
    def __init__(self, state: State) -> None:
        self._state = state
        self._scopes = state.scopes

    def add_item(self, children: Children) -> Items:
        """Add a statement, member or declaration to the list that is being read."""
        so_far: Items = children[0]
        if self._state.stray_pragmas:
            so_far.items += self._state.stray_pragmas
            self._state.stray_pragmas.clear()
        if children[1] is not None:
            so_far.items.append(children[1])
        return so_far

    def pragma_line(self, children: Children) -> Stmt:
        return Pragma(children[0], children[0].text)

    def open_block(self, children: Children) -> Items:
        return Items(children[0], self._scopes.push(LOCAL), [])

    def block(self, children: Children) -> Block:
        self._scopes.pop()
        return Block(children[0].brace, children[0].items, children[1])

    def function_body(self, children: Children) -> Body:
        inits, block = children
        return Body(inits[0].loc if inits else block.loc, inits or [], block)

    def function_try_block(self, children: Children) -> Body:
        keyword, inits, block = children[:3]
        return Body(keyword, inits or [], Block(keyword, [Try(keyword, block)]))

    def member_initializer(self, children: Children) -> MemberInit:
        name, value, dots = children
        return MemberInit(name.loc, name, value, dots is not None)

    def expression_statement(self, children: Children) -> Stmt:
        expr, semicolon = children
        return ExprStmt(_first_token(expr) if expr else semicolon, expr)

    def control(self, children: Children) -> None:
        self._open_control(children[0])

    def do_keyword(self, children: Children) -> Location:
        keyword: Location = children[0]
        self._open_control(keyword)
        return keyword

    def _open_control(self, where: Location) -> None:
        scope = self._scopes.push(LOCAL)
        scope.controls += 1
        if scope.controls > self._state.max_nesting:
            raise too_deep(where, self._state.max_nesting)

    def condition_declaration(self, children: Children) -> SimpleDecl:
        decl: SimpleDecl = children[0]
        if len(decl.declarators) > 1 or decl.declarators[0].init is None:
            self._state.error(decl.loc, "a condition can declare one variable, with a value")
        return decl

    def if_statement(self, children: Children) -> Stmt:
        keyword, constexpr, _, init, condition, _, then, _, otherwise = children
        self._scopes.pop()
        return If(keyword, _unless_empty(init), condition, then, otherwise, constexpr is not None)

    def switch_statement(self, children: Children) -> Stmt:
        keyword, _, init, condition, _, body = children
        self._scopes.pop()
        return Switch(keyword, _unless_empty(init), condition, body)

    def while_statement(self, children: Children) -> Stmt:
        keyword, _, condition, _, body = children
        self._scopes.pop()
        return While(keyword, condition, body)

    def do_statement(self, children: Children) -> Stmt:
        self._scopes.pop()
        return DoWhile(children[0], children[1], children[4])

    def for_statement(self, children: Children) -> Stmt:
        keyword, _, init, condition, _, step, _, body = children
        self._scopes.pop()
        return For(keyword, _unless_empty(init), condition, step, body)

    def range_for_statement(self, children: Children) -> Stmt:
        keyword, _, init, variable, colon, values, _, body = children
        self._scopes.give_back()
        self._scopes.pop()
        if type(variable) is SimpleDecl and len(variable.declarators) > 1:
            self._state.error(colon, "a range-based 'for' declares one variable")
        return RangeFor(keyword, _unless_empty(init), variable, values, body)

    def case_statement(self, children: Children) -> Stmt:
        keyword, value, _, last, _, body = children
        return Case(keyword, value, body, last)

    def default_statement(self, children: Children) -> Stmt:
        return Case(children[0], None, children[2])

    def label_statement(self, children: Children) -> Stmt:
        word, _, body = children
        return Label(word, word.text, body)

    def goto_statement(self, children: Children) -> Stmt:
        return Goto(children[0], children[1].text)

    def break_statement(self, children: Children) -> Stmt:
        return Break(children[0])

    def continue_statement(self, children: Children) -> Stmt:
        return Continue(children[0])

    def return_statement(self, children: Children) -> Stmt:
        return Return(children[0], children[1])

    def try_statement(self, children: Children) -> Stmt:
        return Try(children[0], children[1])

    def rethrow(self, children: Children) -> Stmt:
        return ExprStmt(children[0], Throw(children[0], None))

    def attributed_statement(self, children: Children) -> Stmt:
        marker, body = children
        if type(marker.value) is LoopPragma:
            attributes, pragmas = [], [marker.value]
        elif isinstance(body, SimpleDecl | Bindings):
            body.specifiers.attributes[:0] = marker.value
            body.loc = body.specifiers.loc = marker.loc
            return body
        else:
            attributes, pragmas = marker.value, []
        if type(body) is Attributed:
            attributes, pragmas = attributes + body.attributes, pragmas + body.pragmas
            body = body.body
        return Attributed(marker.loc, attributes, pragmas, body)

    def nested_function(self, children: Children) -> Stmt:
        decl: SimpleDecl = children[0]
        self._scopes.give_back()
        self._state.error(
            decl.declarators[-1].declarator.loc,
            "a function cannot be defined inside another",
            "move it out, or use a lambda",
        )
        return decl

    def asm_statement(self, children: Children) -> Stmt:
        keyword, qualifiers, _, template, sections, _, _ = children
        padded: list[Children] = (sections or []) + [[], [], []]
        outputs, inputs, clobbers, *extra = padded
        faulty = [o for o in outputs + inputs if o.value is None] + [c for c in clobbers if c.value]
        if faulty or any(extra):
            self._state.error(
                faulty[0].loc if faulty else keyword,
                "malformed 'asm'",
                'its form is asm("code" : "=r"(output) : "r"(input) : "clobber")',
            )
        volatile = any(STORED.get(q.text, q.text) == "volatile" for q in qualifiers or ())
        return Asm(keyword, volatile, template, outputs, inputs, [c.constraint for c in clobbers])

    def asm_operand(self, children: Children) -> AsmOperand:
        _, word, _, constraint, _, value, _ = children
        text = " ".join(constraint.pieces)
        return AsmOperand(constraint.loc, f"[{word.text}] {text}" if word else text, value)
