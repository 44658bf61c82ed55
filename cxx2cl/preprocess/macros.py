"""Macro definitions."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.preprocess.tokens import NAME, Token, spelling
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.support.record import fresh, record

Compute = Callable[[Token, list[Token]], list[Token]]


@record
class Macro:
    name: str
    location: Location = NOWHERE
    parameters: dict[str, int] | None = None  # each name's position; None for an object-like macro
    variadic: bool = False  # the last parameter takes the remaining arguments
    body: list[Token] = fresh(factory=list)
    plain: bool = True  # the body has no parameter or operator, so a copy of it is the result
    active: bool = False  # its result is being rescanned


@record
class Computed(Macro):
    """A built-in such as `__LINE__`. It gets its own name and its operand, unexpanded."""

    compute: Compute | None = None


@record
class Symbol(Macro):
    """A macro whose name stays in the output: one of OpenCL's constants, or a kept macro."""

    value: int | None = None  # if it is the same integer on every device
    unsigned: bool = False
    kept: bool = False


MacroTable = dict[str, Macro]


def define_operator(macros: MacroTable, name: str, compute: Compute) -> None:
    """Add a built-in that takes an operand in parentheses."""
    macros[name] = Computed(name, parameters={"operand": 0}, variadic=True, compute=compute)


def macro_name(directive: Token, tokens: list[Token]) -> Token:
    """The name that `#define`, `#undef` or `#ifdef` is about."""
    if not tokens or tokens[0].kind != NAME:
        where = tokens[0] if tokens else directive
        raise SourceError(where, f"#{directive.text} needs the name of a macro")
    return tokens[0]


def parse_definition(directive: Token, tokens: list[Token]) -> Macro:
    """The macro that `tokens`, the rest of a `#define` line, describe."""
    name = macro_name(directive, tokens)
    if name.text == "defined":
        raise SourceError(name, "'defined' cannot be the name of a macro")
    macro = Macro(name.text, name, body=tokens[1:])
    if macro.body and macro.body[0].text == "(" and not macro.body[0].spaced:
        _take_parameters(macro)
    _check_operators(macro, macro.body)
    return macro


def same_definition(a: Macro, b: Macro) -> bool:
    shape = (type(a), a.parameters, a.variadic) == (type(b), b.parameters, b.variadic)
    return shape and spelling(a.body) == spelling(b.body)


def closing_parenthesis(tokens: list[Token], opening: int) -> int | None:
    """The index of the `)` that matches the `(` at `opening`, if there are both."""
    depth = 0
    for index in range(opening, len(tokens)):
        text = tokens[index].text
        depth += (text == "(") - (text == ")")
        if depth <= 0:
            return index if index > opening else None
    return None


def _take_parameters(macro: Macro) -> None:
    tokens = macro.body
    close = next((i for i, token in enumerate(tokens) if token.text == ")"), None)
    if close is None:
        raise SourceError(tokens[0], f"the parameters of macro '{macro.name}' have no closing ')'")
    macro.parameters, macro.body = {}, tokens[close + 1 :]
    index = 1
    while close > 1 and index <= close:
        token = tokens[index]
        if token.kind != NAME and token.text != "...":
            raise SourceError(token, f"expected the name of a macro parameter, not '{token.text}'")
        name = "__VA_ARGS__" if token.text == "..." else token.text
        if name in macro.parameters:
            raise SourceError(token, f"macro '{macro.name}' has two parameters named '{name}'")
        macro.parameters[name] = len(macro.parameters)
        if token.kind == NAME and tokens[index + 1].text == "...":
            index += 1
        macro.variadic = tokens[index].text == "..."
        after = tokens[index + 1]
        if after.text != ")" and (macro.variadic or after.text != ","):
            expected = "')'" if macro.variadic else "',' or ')'"
            raise SourceError(after, f"expected {expected} in the parameters of '{macro.name}'")
        index += 2


def _check_operators(macro: Macro, body: list[Token], optional: bool = False) -> None:
    for edge in body[:1] + body[-1:]:
        if edge.text == "##":
            raise SourceError(edge, "'##' needs a token on each side")
    parameters = macro.parameters
    for index, token in enumerate(body):
        if token.text == "##" or (parameters and token.text in parameters):
            macro.plain = False
        elif token.text == "#" and parameters is not None:
            operand = body[index + 1].text if index + 1 < len(body) else ""
            if operand not in parameters and not (macro.variadic and operand == "__VA_OPT__"):
                help = 'to put a pragma in a macro, write _Pragma("...")'
                raise SourceError(
                    token,
                    "'#' must be followed by a parameter of the macro",
                    help if operand == "pragma" else None,
                )
        elif token.text == "__VA_OPT__" and macro.variadic:
            close = closing_parenthesis(body, index + 1)
            if optional:
                raise SourceError(token, "__VA_OPT__ cannot stand inside another __VA_OPT__")
            if close is None:
                raise SourceError(token, "__VA_OPT__ needs its tokens in parentheses")
            _check_operators(macro, body[index + 2 : close], optional=True)
            macro.plain = False
