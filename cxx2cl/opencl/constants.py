"""The constants that every driver predefines. They stay names in the output."""

from __future__ import annotations

import math
from struct import pack, unpack
from typing import Final

_INTEGERS: Final = {
    "CHAR_BIT": ("int", 8),
    "CHAR_MAX": ("int", 127),
    "CHAR_MIN": ("int", -128),
    "SCHAR_MAX": ("int", 127),
    "SCHAR_MIN": ("int", -128),
    "UCHAR_MAX": ("int", 255),
    "SHRT_MAX": ("int", 32767),
    "SHRT_MIN": ("int", -32768),
    "USHRT_MAX": ("int", 65535),
    "INT_MAX": ("int", 2**31 - 1),
    "INT_MIN": ("int", -(2**31)),
    "UINT_MAX": ("uint", 2**32 - 1),
    "LONG_MAX": ("long", 2**63 - 1),
    "LONG_MIN": ("long", -(2**63)),
    "ULONG_MAX": ("ulong", 2**64 - 1),
}

_MATHS: Final = {
    "M_E": 2.718281828459045,
    "M_LOG2E": 1.4426950408889634,
    "M_LOG10E": 0.4342944819032518,
    "M_LN2": 0.6931471805599453,
    "M_LN10": 2.302585092994046,
    "M_PI": 3.141592653589793,
    "M_PI_2": 1.5707963267948966,
    "M_PI_4": 0.7853981633974483,
    "M_1_PI": 0.3183098861837907,
    "M_2_PI": 0.6366197723675814,
    "M_2_SQRTPI": 1.1283791670955126,
    "M_SQRT2": 1.4142135623730951,
    "M_SQRT1_2": 0.7071067811865476,
}

# The specification names these and leaves their values to the driver.
_DRIVERS_OWN: Final = """
    FP_ILOGB0 FP_ILOGBNAN CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE CLK_IMAGE_MEM_FENCE
    CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP_TO_EDGE CLK_ADDRESS_CLAMP CLK_ADDRESS_REPEAT
    CLK_ADDRESS_MIRRORED_REPEAT CLK_NORMALIZED_COORDS_FALSE CLK_NORMALIZED_COORDS_TRUE
    CLK_FILTER_NEAREST CLK_FILTER_LINEAR
    CLK_SNORM_INT8 CLK_SNORM_INT16 CLK_UNORM_INT8 CLK_UNORM_INT16 CLK_UNORM_INT24
    CLK_UNORM_SHORT_565 CLK_UNORM_SHORT_555 CLK_UNORM_INT_101010 CLK_SIGNED_INT8 CLK_SIGNED_INT16
    CLK_SIGNED_INT32 CLK_UNSIGNED_INT8 CLK_UNSIGNED_INT16 CLK_UNSIGNED_INT32 CLK_HALF_FLOAT
    CLK_FLOAT CLK_R CLK_A CLK_RG CLK_RA CLK_RGB CLK_RGBA CLK_BGRA CLK_ARGB CLK_ABGR CLK_INTENSITY
    CLK_LUMINANCE CLK_Rx CLK_RGx CLK_RGBx CLK_DEPTH CLK_DEPTH_STENCIL
    CLK_sRGB CLK_sRGBx CLK_sRGBA CLK_sBGRA
    memory_order_relaxed memory_order_acquire memory_order_release memory_order_acq_rel
    memory_order_seq_cst memory_scope_work_item memory_scope_sub_group memory_scope_work_group
    memory_scope_device memory_scope_all_svm_devices memory_scope_all_devices
"""

_Table = dict[str, tuple[str, int | float | None]]


def _float_limits(prefix: str, type_name: str, digits: int, max_exp: int) -> _Table:
    """`float.h` for a binary format with `digits` bits of significand."""
    min_exp = 3 - max_exp
    epsilon = 2.0 ** (1 - digits)
    largest, smallest = (2 - epsilon) * 2.0 ** (max_exp - 1), 2.0 ** (min_exp - 1)
    return {
        f"{prefix}_DIG": ("int", math.floor((digits - 1) * math.log10(2))),
        f"{prefix}_MANT_DIG": ("int", digits),
        f"{prefix}_MAX_10_EXP": ("int", math.floor(math.log10(largest))),
        f"{prefix}_MAX_EXP": ("int", max_exp),
        f"{prefix}_MIN_10_EXP": ("int", math.ceil(math.log10(smallest))),
        f"{prefix}_MIN_EXP": ("int", min_exp),
        f"{prefix}_RADIX": ("int", 2),
        f"{prefix}_MAX": (type_name, largest),
        f"{prefix}_MIN": (type_name, smallest),
        f"{prefix}_EPSILON": (type_name, epsilon),
    }


# Name to type name and value. The value is None where drivers may differ.
CONSTANTS: Final[_Table] = {
    **_INTEGERS,
    **_float_limits("HALF", "half", 11, 16),
    **_float_limits("FLT", "float", 24, 128),
    **_float_limits("DBL", "double", 53, 1024),
    **{name: ("double", value) for name, value in _MATHS.items()},
    **{f"{name}_F": ("float", unpack("f", pack("f", value))[0]) for name, value in _MATHS.items()},
    **{f"{name}_H": ("half", unpack("e", pack("e", value))[0]) for name, value in _MATHS.items()},
    "MAXFLOAT": ("float", (2 - 2.0**-23) * 2.0**127),
    "HUGE_VALF": ("float", math.inf),
    "HUGE_VAL": ("double", math.inf),
    "INFINITY": ("float", math.inf),
    "NAN": ("float", math.nan),
    **dict.fromkeys(_DRIVERS_OWN.split(), ("int", None)),
}
