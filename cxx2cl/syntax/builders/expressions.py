"""Builders of expressions."""

from __future__ import annotations

from cxx2cl.preprocess.tokens import Token
from cxx2cl.support.record import record
from cxx2cl.syntax.builders import names
from cxx2cl.syntax.builders.state import Children, State
from cxx2cl.syntax.nodes import (
    Binary,
    BoolLiteral,
    BraceList,
    Call,
    Capture,
    Cast,
    CharLiteral,
    Conditional,
    Construct,
    Declarator,
    Designated,
    Expr,
    Fold,
    FunctionOp,
    Index,
    Intrinsic,
    Lambda,
    Member,
    Name,
    New,
    Noexcept,
    NullLiteral,
    NumberLiteral,
    Paren,
    Postfix,
    Refused,
    SizeofPack,
    SizeQuery,
    Specifiers,
    StatementExpr,
    StringLiteral,
    This,
    Throw,
    TypeId,
    Unary,
)
from cxx2cl.syntax.precedence import ASSIGNMENT, PRECEDENCE
from cxx2cl.syntax.scopes import LOCAL, VARIABLE
from cxx2cl.syntax.stream import STORED, too_deep

# The field that holds the operand written first, in the nodes that do not start with a token.
_LEADING = {Call: "callee", Index: "base", Member: "base", Postfix: "operand"}
LEFTMOST = _LEADING | {Binary: "left", Conditional: "condition"}


@record
class _Question:
    """`? then :`, which stands in a chain like a binary operator."""

    loc: Token
    then: Expr | None
    text: str = "?"


def number(children: Children) -> Expr:
    return NumberLiteral(children[0], children[0].text)


def character(children: Children) -> Expr:
    return CharLiteral(children[0], children[0].text)


def string(children: Children) -> Expr:
    pieces = children[0]
    return StringLiteral(pieces[0], [piece.text for piece in pieces])


def boolean(children: Children) -> Expr:
    return BoolLiteral(children[0], children[0].text == "true")


def null(children: Children) -> Expr:
    return NullLiteral(children[0])


def this(children: Children) -> Expr:
    return This(children[0])


def parentheses(children: Children) -> Expr:
    return Paren(children[0], children[1] or [])


def braces(children: Children) -> Expr:
    return BraceList(children[0], children[1] or [])


def designated(children: Children) -> Expr:
    steps, _, value = children
    path = [step.text if type(step) is Token else step for step in steps]
    return Designated(steps[0] if type(steps[0]) is Token else steps[0].loc, path, value)


def statement_expression(children: Children) -> Expr:
    return StatementExpr(children[0], children[1])


def compound_literal(children: Children) -> Expr:
    paren, target, _, values = children
    return Cast(paren, "c", target, values)


def constructed_type(children: Children) -> TypeId:
    build = names.first_specifier if type(children[0]) is Token else names.first_type
    return names.plain_type(build(children))


def construct(children: Children) -> Expr:
    marker, target, init = children
    return Construct(marker.loc, target, init)


def named_cast(children: Children) -> Expr:
    keyword = children[0]
    return Cast(keyword, keyword.text, children[2], children[5])


def intrinsic(children: Children) -> Expr:
    word, args = children[0], children[2] or []
    if word.text == "__builtin_offsetof":
        args[1:] = [names.as_name(arg) for arg in args[1:]]
    return Intrinsic(word, word.text, args)


def refused(children: Children) -> Expr:
    keyword = children[0] if children[0] and children[0].type != "ROOT" else children[1]
    return Refused(keyword, keyword.text)


def throw(children: Children) -> Expr:
    return Throw(children[0], children[1])


def call(children: Children) -> Expr:
    callee = children[0]
    return Call(callee.loc, callee, children[2] or [])


def index(children: Children) -> Expr:
    return Index(children[1], children[0], children[2])


def member(children: Children) -> Expr:
    operator = children[1]
    return Member(operator, children[0], operator.text == "->", children[-1])


def postfix_step(children: Children) -> Expr:
    operand, operator = children
    return Postfix(operator, operator.text, operand)


def unary(children: Children) -> Expr:
    operator, operand = children
    return Unary(operator, operator.text, operand)


def size_of_value(children: Children) -> Expr:
    keyword, operand = children
    if type(operand) is Paren and len(operand.items) == 1 and type(operand.items[0]) is Name:
        operand = operand.items[0]  # sema may find it to be a type
    return SizeQuery(keyword, STORED.get(keyword.text, keyword.text), operand)


def size_of_type(children: Children) -> Expr:
    keyword = children[0]
    return SizeQuery(keyword, STORED.get(keyword.text, keyword.text), children[2])


def size_of_pack(children: Children) -> Expr:
    return SizeofPack(children[0], children[3].text)


def noexcept_query(children: Children) -> Expr:
    return Noexcept(children[0], children[2])


def new(children: Children) -> Expr:
    root, keyword, placement, target, init = children
    return New(keyword, placement.items if placement else [], target, init, root is not None)


def new_type(children: Children) -> TypeId:
    specifiers: Specifiers = children[0]
    declarator = children[1] or Declarator(specifiers.loc, None, [])
    for suffix in reversed(children[2] or ()):
        declarator.ops.append(suffix.op)
        declarator.attributes += suffix.attributes
    return TypeId(specifiers.loc, specifiers, declarator)


def start_chain(children: Children) -> Children:
    return children


def extend_chain(children: Children) -> Children:
    chain: Children = children[0]
    chain += children[1:]
    return chain


def conditional_operator(children: Children) -> _Question:
    return _Question(children[0], children[1])


def comma(children: Children) -> Expr:
    left, operator, right = children
    return Binary(operator, ",", left, right)


def _operation(left: Expr, operator: Token | _Question, right: Expr) -> Expr:
    if isinstance(operator, _Question):
        return Conditional(operator.loc, left, operator.then, right)
    return Binary(operator, operator.text, left, right)


def left_fold(children: Children) -> Expr:
    operator = children[2]
    return Fold(operator, operator.text, None, children[3])


def this_capture(children: Children) -> Capture:
    star, keyword = children
    return Capture(star or keyword, "*this" if star else "this")


def simple_capture(children: Children) -> Capture:
    ampersand, word, dots = children
    return Capture(word, word.text, ampersand is not None, None, dots is not None)


def init_capture(children: Children) -> Capture:
    ampersand, dots, word, *_, value = children
    if len(children) == 4 and len(value.items) == 1:
        value = value.items[0]  # `x(e)` and `x{e}` deduce as `x = e` does
    return Capture(word, word.text, ampersand is not None, value, dots is not None)


class Expressions:
    """The builders of expressions that read or change the scopes, or can find an error."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._scopes = state.scopes

    def by_precedence(self, children: Children) -> Expr:
        """Turn operands and operators, alternating, into a tree."""
        chain = children[0]
        if len(chain) == 3 and type(chain[0]) is not Throw:
            return _operation(*chain)
        if len(chain) > 2 * self._state.max_nesting + 1:
            raise too_deep(chain[0].loc, self._state.max_nesting)
        for i in range(len(chain) - 3, -1, -2):
            if type(thrown := chain[i]) is Throw:  # it takes all that follows it
                thrown.operand = self.by_precedence([[thrown.operand, *chain[i + 1 :]]])
                del chain[i + 1 :]
        waiting: list[tuple[int, Expr, Token | _Question]] = []
        operand: Expr = chain[0]
        for i in range(1, len(chain), 2):
            operator = chain[i]
            level = PRECEDENCE[operator.text]
            while waiting and waiting[-1][0] >= level + (level == ASSIGNMENT):
                _, left, earlier = waiting.pop()
                operand = _operation(left, earlier, operand)
            waiting.append((level, operand, operator))
            operand = chain[i + 1]
        for _, left, earlier in reversed(waiting):
            operand = _operation(left, earlier, operand)
        return operand

    def cast(self, children: Children) -> Expr:
        """`(float2)(a, b).x` takes a lane of the literal, where `(int)(v).x` casts a lane."""
        paren, target, _, operand = children
        holder, leading = None, operand
        while type(leading) in _LEADING:
            holder, leading = leading, getattr(leading, _LEADING[type(leading)])
        literal = holder and type(leading) is Paren and not target.declarator.ops
        if literal and self._state.named_type(target.specifiers).vector:
            setattr(holder, _LEADING[type(holder)], Cast(paren, "c", target, leading))
            whole: Expr = operand
            return whole
        return Cast(paren, "c", target, operand)

    def fold(self, children: Children) -> Expr:
        _, left, operator, dots, second, right, _ = children
        if isinstance(operator, _Question) or (second and second.text != operator.text):
            self._state.error(dots, "a fold needs the same binary operator on both sides of '...'")
            return Paren(dots, [left])
        return Fold(operator, operator.text, left, right)

    def comma_fold(self, children: Children) -> Expr:
        _, items, operator, dots, _, right, _ = children
        if len(items) > 1:
            self._state.error(dots, "a fold takes one operand on each side", "add parentheses")
        return Fold(operator, ",", items[0], right)

    def captures(self, children: Children) -> Lambda:
        bracket, items, _ = children
        # The body is filled in when it has been read.
        result = Lambda(bracket, None, [], [], FunctionOp(bracket, []), None)  # type: ignore[arg-type]
        scope = self._scopes.push(LOCAL)
        for item in items or ():
            if type(item) is Capture:
                result.captures.append(item)
                if item.init:
                    self._scopes.declare(scope, item.name, VARIABLE)
            elif item is items[0]:
                result.default = item.text
            else:
                self._state.error(item, f"the capture default '{item.text}' must come first")
        return result

    def lambda_head(self, children: Children) -> Lambda:
        result: Lambda = children[0]
        result.template_params = children[2] or []
        if suffix := children[4]:
            result.signature, result.attributes = suffix.op, suffix.attributes
            self._state.declare_parameters(suffix.op.params)
        return result

    def lambda_expression(self, children: Children) -> Expr:
        result: Lambda = children[0]
        result.signature.trailing, result.body = children[2:]
        self._scopes.pop()
        return result
