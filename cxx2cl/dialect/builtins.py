"""The `__builtin_` functions of GCC and Clang that are obeyed. Any other is refused by name."""

from __future__ import annotations

from typing import Final

PREFIX: Final = "__builtin_"

# Each has a rule of its own.
OBEYED: Final = frozenset(
    {"offsetof", "bit_cast", "astype", "convertvector", "addressof", "expect", "abort", "trap"}
    | {"expect_with_probability", "assume_aligned", "prefetch", "constant_p"}
)
# The header cxx2cl/detail/supplied.h defines these.
DEFINED: Final = frozenset(
    {"memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp", "abs", "labs", "llabs"}
    | {"bswap16", "bswap32", "bswap64", "add_overflow", "sub_overflow", "mul_overflow"}
    | {"launder", "isinf_sign", "fpclassify"}
    | {stem + suffix for stem in ("ffs", "parity", "clrsb") for suffix in ("", "l", "ll")}
)
HARMLESS: Final = frozenset({"assume", "unreachable"})  # promises, which evaluate nothing

# These are OpenCL's built-in of the same name. A count takes a uint, or with `l` a ulong.
COUNTS: Final = frozenset({"clz", "ctz", "popcount"})
# Each takes any floating type as it is.
TESTS: Final = frozenset(
    {"isnan", "isinf", "isfinite", "isnormal", "signbit", "isunordered", "islessgreater"}
    | {"isless", "islessequal", "isgreater", "isgreaterequal"}
)
# Each is OpenCL's constant, as a double, or with `f` a float and with `l` a long double.
CONSTANTS: Final = {"inf": "INFINITY", "huge_val": "INFINITY", "nan": "NAN"}
# Each takes doubles, or with `f` floats and with `l` long doubles.
_MATHS: Final = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 expm1
    fabs fdim floor fma fmax fmin fmod hypot ilogb lgamma log log10 log1p log2 logb nextafter pow
    remainder rint round sin sinh sqrt tan tanh tgamma trunc frexp ldexp modf remquo
    nearbyint scalbn powi lrint llrint lround llround
"""
MATHS: Final = frozenset(_MATHS.split())
# OpenCL's name, where it has another. Those of rounding give a long.
RENAMED: Final = {"nearbyint": "rint", "scalbn": "ldexp", "powi": "pown"}
ROUNDING: Final = {"lrint": "rint", "llrint": "rint", "lround": "round", "llround": "round"}


def split(name: str) -> tuple[str, str] | None:
    """OpenCL's built-in and the suffix, for a name with no prefix that stands for one."""
    floating = MATHS.union(TESTS, CONSTANTS)
    for stems, suffixes in ((COUNTS, ("", "l", "ll")), (floating, ("", "f", "l"))):
        for suffix in suffixes:
            if name.endswith(suffix) and name.removesuffix(suffix) in stems:
                return name.removesuffix(suffix), suffix
    return None


def is_supported(name: str) -> bool:
    rest = name.removeprefix(PREFIX)
    return rest != name and (rest in OBEYED | DEFINED | HARMLESS or split(rest) is not None)
