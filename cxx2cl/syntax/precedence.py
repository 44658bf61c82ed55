"""How tightly each binary operator binds. Only the assignments and `?` group to the right."""

COMMA = 0
ASSIGNMENT = 1

_LEVELS = (
    ",",
    "? = += -= *= /= %= <<= >>= &= ^= |=",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< > <= >=",
    "<< >>",
    "+ -",
    "* / %",
    ".* ->*",
)

PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
