"""The pragmas of OpenCL, C, GCC 12 and Clang 19, each by its first words."""

from __future__ import annotations

from typing import Final

# Obeyed by the preprocessor, as the name says.
AT_ONCE: Final = (
    "once",
    "push_macro",
    "pop_macro",
    "GCC error",
    "GCC warning",
    "GCC diagnostic",
    "clang diagnostic",
)
# Obeyed by later stages. Macros are expanded in all but the first.
PASSED_ON: Final = ("OPENCL EXTENSION", "pack", "unroll", "nounroll", "GCC unroll", "clang loop")

# What a floating-point pragma asks for, as it is passed on.
CONTRACT_ON: Final = "OPENCL FP_CONTRACT ON"
CONTRACT_OFF: Final = "OPENCL FP_CONTRACT OFF"
AS_WRITTEN: Final = "float_control(precise, on)"  # which holds unless an option relaxes the maths

_SWITCH: Final = {"ON": CONTRACT_ON, "DEFAULT": CONTRACT_ON, "OFF": CONTRACT_OFF}
_PERMISSION: Final = {"on": None, "off": AS_WRITTEN}
# Each setting with its values. None is harmless: it only permits, or asks for what always holds.
# Any other value is refused.
FLOATING: Final[dict[str, dict[str, str | None]]] = {
    "OPENCL FP_CONTRACT": {**_SWITCH},
    "STDC FP_CONTRACT": {**_SWITCH},
    "fp_contract": {"on": CONTRACT_ON, "off": CONTRACT_OFF},
    "clang fp contract": {"on": CONTRACT_ON, "fast": CONTRACT_ON, "off": CONTRACT_OFF},
    "clang fp reassociate": {**_PERMISSION},
    "clang fp reciprocal": {**_PERMISSION},
    "clang fp exceptions": {"ignore": None},
    "clang fp eval_method": {"source": None},
    "float_control precise": {"off": None, "on": AS_WRITTEN},
    "float_control except": {"off": None},
    "STDC CX_LIMITED_RANGE": dict.fromkeys(_SWITCH),
    "STDC FENV_ACCESS": {"OFF": None, "DEFAULT": None},
    "fenv_access": {"off": None},
    "STDC FENV_ROUND": {"FE_TONEAREST": None, "FE_DYNAMIC": None},
    "OPENCL SELECT_ROUNDING_MODE": {"rte": None},
}

HARMLESS: Final = (
    *("region", "endregion", "mark", "message", "warning", "comment", "unused", "detect_mismatch"),
    *("ivdep", "unroll_and_jam", "nounroll_and_jam", "GCC ivdep", "GCC novector"),
    *("GCC system_header", "GCC visibility", "GCC poison", "GCC dependency"),
    *("GCC target", "GCC push_options", "GCC pop_options", "GCC reset_options"),
    *("clang system_header", "clang poison", "clang dependency"),
    *("clang optimize", "clang assume_nonnull", "clang section", "clang unsafe_buffer_usage"),
    *("clang deprecated", "clang final", "clang restrict_expansion"),
    *("clang max_tokens_here", "clang max_tokens_total"),
    # What is not pushed or popped here stays as strict as it was ever asked to be.
    *("float_control push", "float_control pop"),
    *("ms_struct off", "ms_struct reset", "scalar_storage_order default"),
    "scalar_storage_order little",
)

_PACK = "use #pragma pack"
# Each with a way out.
REFUSED: Final = {
    "ms_struct": "layouts are those of g++ on Linux: remove it",
    "scalar_storage_order": "swap the bytes where they are read",
    "options align": _PACK,
    "align": _PACK,
    "redefine_extname": "call the other function by its own name",
    "include_alias": "include the other file by its own name",
    "clang module": "use #include",
    # These three are harmless, unless they name an alias, or an option or attribute that counts.
    "weak": "call the other function by its own name",
    "GCC optimize": "remove the option that changes results",
    "clang attribute": "write the attribute on each declaration",
}
# A misspelling of one of these is an error.
ESSENTIAL: Final = ("pack", "OPENCL FP_CONTRACT", "STDC FP_CONTRACT", "float_control", "clang fp")
