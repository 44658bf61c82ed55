"""C's precedence levels, and where parentheses go."""

from typing import Final

COMMA, ASSIGNMENT, CONDITIONAL, OR, AND, BIT_OR, BIT_XOR, BIT_AND = range(8)
EQUALITY, RELATION, SHIFT, SUM, PRODUCT, UNARY, POSTFIX = range(8, 15)

Text = tuple[str, int]  # an expression, and the level of its outermost operator

# Each operator's level, then the lowest level of an operand that needs no parentheses. That is
# higher than C asks where drivers warn or readers stumble: `a && b || c`, `a & b + c`, `a > b > c`.
_BINARY: Final = {
    ",": (COMMA, ASSIGNMENT),
    "||": (OR, EQUALITY),
    "&&": (AND, EQUALITY),
    "|": (BIT_OR, UNARY),
    "^": (BIT_XOR, UNARY),
    "&": (BIT_AND, UNARY),
    **dict.fromkeys(("==", "!="), (EQUALITY, SUM)),
    **dict.fromkeys(("<", ">", "<=", ">="), (RELATION, SUM)),
    **dict.fromkeys(("<<", ">>"), (SHIFT, UNARY)),
    **dict.fromkeys(("+", "-"), (SUM, PRODUCT)),
    **dict.fromkeys(("*", "/", "%"), (PRODUCT, UNARY)),
}


def at_least(level: int, operand: Text) -> str:
    text, own = operand
    return text if own >= level else f"({text})"


def binary(operator: str, left: Text, right: Text) -> Text:
    level, least = _BINARY[operator]
    text, own = left
    chains = own == level and level not in (EQUALITY, RELATION)
    negated = BIT_OR <= level <= RELATION and own == UNARY and text[0] == "!"  # `!a == b`
    if negated or not (chains or own >= least):
        text = f"({text})"
    separator = ", " if level == COMMA else f" {operator} "
    return text + separator + at_least(least, right), level


def prefix(operator: str, operand: Text) -> Text:
    text = at_least(UNARY, operand)
    if operator in ("+", "-", "&") and text[0] == operator:  # or they would be one token
        text = f"({text})"
    return operator + text, UNARY


def conditional(condition: Text, then: Text, otherwise: Text) -> Text:
    text, own = condition
    if own not in (OR, AND, EQUALITY, RELATION, UNARY, POSTFIX):
        text = f"({text})"
    return f"{text} ? {at_least(OR, then)} : {at_least(CONDITIONAL, otherwise)}", CONDITIONAL
