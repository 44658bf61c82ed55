"""The words that may stand among a declaration's specifiers."""

from __future__ import annotations

from typing import Final, Literal

# What specifiers and attributes describe. A "type" stands alone, as in a cast. "nothing" is a
# declaration with no declarator, or a place where nothing is declared.
Subject = Literal[
    "variable",
    "control variable",
    "structured binding",
    "anonymous union",
    "field",
    "parameter",
    "function",
    "typedef",
    "type",
    "class",
    "enum",
    "statement",
    "nothing",
]

TYPES: Final = frozenset(
    {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
    | {"wchar_t", "char16_t", "char32_t"}
)
# These become part of the type, or of what is declared, wherever they stand.
QUALIFIERS: Final = frozenset(
    {"auto", "const", "volatile", "restrict", "global", "local", "constant", "private", "generic"}
)
# Part of an image's type. On anything else they are harmless, since they only forbid.
ACCESS: Final = frozenset({"read_only", "write_only", "read_write"})

# Each with what it may describe. On anything else it is an error.
SPECIFIERS: Final[dict[str, tuple[Subject, ...]]] = {
    "typedef": ("typedef",),
    "static": ("variable", "function", "structured binding", "anonymous union"),
    "extern": ("variable", "function"),
    "inline": ("variable", "function"),
    "constexpr": ("variable", "control variable", "function"),
    "register": ("variable", "control variable", "parameter"),
    "mutable": ("field",),
    "friend": ("function",),
    "explicit": ("function",),
    "virtual": ("function",),
    "kernel": ("function",),
}
# A declaration has at most one of these.
STORAGE: Final = frozenset({"typedef", "static", "extern", "register", "mutable"})

_WIDE = "use two ulongs; mul_hi gives the high half of a product"
# Each with a way out.
REFUSED: Final = {
    "__int128": _WIDE,
    "_Complex": "use std::complex, from <complex>",
    "pipe": "OpenCL 1.2 has no pipes: pass a buffer instead",
    "thread_local": "give each work-item its own: declare it in the kernel, and pass it down",
}
# Types of GCC and Clang that are no keywords here, so that a program may define them.
REFUSED_NAMES: Final = {
    **dict.fromkeys(("__int128_t", "__uint128_t"), _WIDE),
    **dict.fromkeys(("_BitInt", "_ExtInt"), "use a bit-field, or an integer and a mask"),
    **dict.fromkeys(("_Float16", "__fp16"), "use half"),
    **dict.fromkeys(("__bf16", "_Float32", "_Decimal32", "_Accum", "_Fract"), "use float"),
    **dict.fromkeys(
        ("_Float64", "_Float32x", "_Float64x", "_Float128", "_Decimal64", "_Decimal128"),
        "use double",
    ),
    **dict.fromkeys(("__float80", "__float128", "__ibm128"), "use double"),
    **dict.fromkeys(("__int8", "__int16", "__int32", "__int64"), "use the types of <stdint.h>"),
    "_Imaginary": REFUSED["_Complex"],
    "_Atomic": "use atomic_int and its kin",
    "char8_t": "use uchar",
    "__auto_type": "use auto",
    "__declspec": "use alignas, or __attribute__",
}
