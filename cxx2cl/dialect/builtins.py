"""The `__builtin_` functions of GCC and Clang that are obeyed. Any other is refused by name."""

from __future__ import annotations

from typing import Final

PREFIX: Final = "__builtin_"

# Each has a rule of its own.
OBEYED: Final = frozenset(
    {"offsetof", "bit_cast", "astype", "convertvector", "addressof", "expect", "abort", "trap"}
    | {"memcpy", "memmove", "memset", "inff", "huge_valf", "nanf"}
)
HARMLESS: Final = frozenset({"assume", "unreachable"})  # promises, which evaluate nothing

# These are OpenCL's built-in of the same name. A count takes a uint, or with `l` a ulong.
COUNTS: Final = frozenset({"clz", "ctz", "popcount"})
# Each takes any floating type as it is.
TESTS: Final = frozenset(
    {"isnan", "isinf", "isfinite", "isnormal", "signbit", "isunordered", "islessgreater"}
    | {"isless", "islessequal", "isgreater", "isgreaterequal"}
)
# Each takes doubles, or with `f` floats.
_MATHS: Final = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 expm1
    fabs fdim floor fma fmax fmin fmod hypot ilogb lgamma log log10 log1p log2 logb nextafter pow
    remainder rint round sin sinh sqrt tan tanh tgamma trunc
"""
MATHS: Final = frozenset(_MATHS.split())


def split(name: str) -> tuple[str, str] | None:
    """OpenCL's built-in and the suffix, for a name with no prefix that stands for one."""
    for stems, suffixes in ((COUNTS, ("", "l", "ll")), (MATHS, ("", "f")), (TESTS, ("", "f"))):
        for suffix in suffixes:
            if name.endswith(suffix) and name.removesuffix(suffix) in stems:
                return name.removesuffix(suffix), suffix
    return None


def is_supported(name: str) -> bool:
    rest = name.removeprefix(PREFIX)
    return rest != name and (rest in OBEYED or rest in HARMLESS or split(rest) is not None)
