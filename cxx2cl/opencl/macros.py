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
    **dict.fromkeys(
        ("__kernel_exec(X, typen)", "kernel_exec(X, typen)"),
        "__kernel __attribute__((work_group_size_hint(X, 1, 1)))"
        " __attribute__((vec_type_hint(typen)))",
    ),
}


def predefined(options: Options) -> dict[str, str]:
    """Each macro's name, or `F(x)`, with its body. `constants.CONSTANTS` are not among them."""
    macros = _EVERYWHERE | _language(options)
    if "-cl-fast-relaxed-math" in options.driver_options:
        macros["__FAST_RELAXED_MATH__"] = "1"
    if options.device_macros is None:
        return macros | DEFAULT_DEVICE
    return macros | {"__OPENCL_VERSION__": "120"} | options.device_macros


def is_device_macro(name: str) -> bool:
    """Whether devices disagree on this macro, so that a branch on it may be wrong for one."""
    return name in DEFAULT_DEVICE or name in _DEVICE_NAMES or name.startswith(_DEVICE_PREFIXES)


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
        "NULL": "__null",
    }
