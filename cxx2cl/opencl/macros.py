"""The macros that a driver would predefine."""

from __future__ import annotations

from typing import Final

from cxx2cl.options import Options

# What is assumed of the device unless its own macros are given: a full-profile 1.2 device with
# images, doubles and integer atomics.
DEFAULT_DEVICE: Final = {
    "__OPENCL_VERSION__": "120",
    "__ENDIAN_LITTLE__": "1",
    "__IMAGE_SUPPORT__": "1",
    "cl_khr_byte_addressable_store": "1",
    "cl_khr_fp64": "1",
    "cl_khr_global_int32_base_atomics": "1",
    "cl_khr_global_int32_extended_atomics": "1",
    "cl_khr_local_int32_base_atomics": "1",
    "cl_khr_local_int32_extended_atomics": "1",
    "cl_khr_int64_base_atomics": "1",
    "cl_khr_int64_extended_atomics": "1",
}

# OpenCL 3.0's names for what a device says with an older macro.
_OPTIONAL_FEATURES: Final = {
    "cl_khr_fp64": "__opencl_c_fp64",
    "cl_khr_fp16": "__opencl_c_fp16",
    "cl_khr_3d_image_writes": "__opencl_c_3d_image_writes",
    "cl_khr_subgroups": "__opencl_c_subgroups",
    "cl_khr_integer_dot_product": "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__IMAGE_SUPPORT__": "__opencl_c_images",
}
_TWINS: Final = _OPTIONAL_FEATURES | {new: old for old, new in _OPTIONAL_FEATURES.items()}

_VENDORS: Final = ("khr", "ext", "amd", "nv", "intel", "arm", "qcom", "img", "apple", "APPLE")
_DEVICE_PREFIXES: Final = (
    *(f"cl_{vendor}_" for vendor in _VENDORS),
    "cles_khr_",
    "__opencl_c_",
    "FP_FAST_FMA",
)
_DEVICE_NAMES: Final = frozenset(
    ("__EMBEDDED_PROFILE__", "__NV_CL_C_VERSION", "__AMDGCN__", "__GPU__", "__CPU__")
)

_EVERYWHERE: Final = {
    "__CXX2CL__": "1",
    "CL_VERSION_1_0": "100",
    "CL_VERSION_1_1": "110",
    "CL_VERSION_1_2": "120",
    "CL_VERSION_2_0": "200",
    "CL_VERSION_3_0": "300",
    "ATOMIC_VAR_INIT(x)": "(x)",
    "ATOMIC_FLAG_INIT": "0",
    **dict.fromkeys(
        ("__kernel_exec(X, typen)", "kernel_exec(X, typen)"),
        "__kernel __attribute__((work_group_size_hint(X, 1, 1)))"
        " __attribute__((vec_type_hint(typen)))",
    ),
}

# What portable headers ask of GCC and Clang, as Clang answers for a 64-bit OpenCL device.
_WIDTHS: Final = {"8": "char", "16": "short", "32": "int", "64": "long", "PTR": "long"}
_SIZES: Final = {
    "SHORT": 2,
    "INT": 4,
    "LONG": 8,
    "FLOAT": 4,
    "DOUBLE": 8,
    "SIZE_T": 8,
    "POINTER": 8,
}
_COMPILER: Final = {
    **{f"__INT{bits}_TYPE__": f"signed {name}" for bits, name in _WIDTHS.items()},
    **{f"__UINT{bits}_TYPE__": f"unsigned {name}" for bits, name in _WIDTHS.items()},
    **{f"__SIZEOF_{name}__": str(size) for name, size in _SIZES.items()},
    "__SIZE_TYPE__": "unsigned long",
    "__PTRDIFF_TYPE__": "long",
    "__CHAR_BIT__": "8",
    "__SCHAR_MAX__": "127",
    "__SHRT_MAX__": "32767",
    "__INT_MAX__": "2147483647",
    "__LONG_MAX__": "9223372036854775807L",
    "__SIZE_MAX__": "18446744073709551615UL",
    **{f"__FLT_{name}__": f"FLT_{name}" for name in ("MAX", "MIN", "EPSILON")},
    **{f"__DBL_{name}__": f"DBL_{name}" for name in ("MAX", "MIN", "EPSILON")},
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
}

# The feature-test macros, by the date that is their value.
_FEATURES: Final = {
    200604: "delegating_constructors",
    200610: "rvalue_references",
    200704: "alias_templates variadic_templates",
    200707: "decltype",
    200710: "ref_qualifiers",
    200806: "initializer_lists",
    200809: "attributes nsdmi user_defined_literals",
    200907: "lambdas",
    201304: "aggregate_nsdmi binary_literals decltype_auto generic_lambdas init_captures"
    " return_type_deduction variable_templates",
    201411: "nested_namespace_definitions static_assert",
    201511: "inheriting_constructors",
    201603: "aggregate_bases capture_star_this constexpr fold_expressions hex_float"
    " range_based_for",
    201606: "guaranteed_copy_elision if_constexpr inline_variables nontype_template_parameter_auto"
    " structured_bindings",
    201703: "deduction_guides",
}


def predefined(options: Options) -> dict[str, str]:
    """Each macro's name, or `F(x)`, with its body. `constants.CONSTANTS` are not among them."""
    macros = _EVERYWHERE | _COMPILER | _language(options)
    if "-cl-fast-relaxed-math" in options.driver_options:
        macros["__FAST_RELAXED_MATH__"] = "1"
    macros |= device_macros(options)
    order, name = ("1234", "LITTLE") if "__ENDIAN_LITTLE__" in macros else ("4321", "BIG")
    return macros | {"__BYTE_ORDER__": order, f"__{name}_ENDIAN__": "1"}


def device_macros(options: Options) -> dict[str, str]:
    """A -D or -U of an extension's macro holds for its twin too."""
    given = DEFAULT_DEVICE if options.device_macros is None else options.device_macros
    macros = {"__OPENCL_VERSION__": "120"} | given
    macros |= {_TWINS[name]: "1" for name in given if name in _TWINS}
    if "__EMBEDDED_PROFILE__" not in macros or "cles_khr_int64" in macros:
        macros["__opencl_c_int64"] = "1"
    for name, body in options.macros:
        if name in _TWINS and body in (None, "0"):
            macros.pop(_TWINS[name], None)
        elif name in _TWINS:
            macros[_TWINS[name]] = "1"
    return macros


def twins(name: str) -> list[str]:
    """This macro, and any other that stands for the same feature. The older one is first."""
    return next(([*pair] for pair in _OPTIONAL_FEATURES.items() if name in pair), [name])


def is_device_macro(name: str) -> bool:
    """Whether devices disagree on this macro, so that a branch on it may be wrong for one."""
    return name in DEFAULT_DEVICE or name in _DEVICE_NAMES or name.startswith(_DEVICE_PREFIXES)


def is_extension(name: str) -> bool:
    """Whether a driver defines this macro if, and only if, the device has some feature."""
    return name in _TWINS or (name.startswith("cl") and is_device_macro(name))


def _language(options: Options) -> dict[str, str]:
    standard = options.standard.upper()
    if not options.cxx:
        digits = standard.removeprefix("CL").replace(".", "")
        return {
            "__OPENCL_C_VERSION__": f"{digits}0" if digits.isdigit() else "100",
            "__STDC_VERSION__": "199901L",
            "NULL": "((void*)0)",
        }
    return {
        "__cplusplus": "201703L",
        "__OPENCL_CPP_VERSION__": "202100" if standard == "CLC++2021" else "100",
        "__CL_CPP_VERSION_1_0__": "100",
        "__CL_CPP_VERSION_2021__": "202100",
        "__OPENCL_C_VERSION__": "120",
        "__STDCPP_DEFAULT_NEW_ALIGNMENT__": "16UL",
        "NULL": "__null",
        **{f"__cpp_{name}": f"{date}L" for date in _FEATURES for name in _FEATURES[date].split()},
    }
