"""The names that a declaration in the output must avoid."""

from __future__ import annotations

from functools import lru_cache
from typing import Final

from cxx2cl.opencl.builtins import is_builtin
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.macros import is_device_macro
from cxx2cl.opencl.typenames import IMAGE_TYPES, LANES, TYPE_NAMES

_KEYWORDS: Final = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while asm typeof bool true false half vec_step defined
    kernel global local constant private generic read_only write_only read_write pipe
    _Alignas _Alignof _Atomic _Bool _Complex _Generic _Imaginary _Noreturn _Pragma _Static_assert
    _Thread_local _Float16 _BitInt _Nullable _Nonnull
    image2d_msaa_t image2d_msaa_depth_t image2d_array_msaa_t image2d_array_msaa_depth_t
"""

# Macros of the specification's and of known drivers', beyond the constants.
_MACROS: Final = """
    NULL ATOMIC_FLAG_INIT MAX_WORK_DIM CL_COMPLETE CL_QUEUED CL_RUNNING CL_SUBMITTED
    INTTYPE CLANG_MAJOR CLANG_HAS_RW_IMAGES IMG_RO_AQ IMG_RW_AQ IMG_WO_AQ
"""

# Names that no 1.2 driver defines, but that the specification or a later version claims.
_CLAIMED: Final = """
    uniform quad complex imaginary ulonglong linux unix
    to_global to_local to_private get_fence enqueue_kernel enqueue_marker get_default_queue
    read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe
    retain_event release_event create_user_event is_valid_event set_user_event_status
    ndrange_1D ndrange_2D ndrange_3D ndrange_t queue_t clk_event_t reserve_id_t
    kernel_enqueue_flags_t clk_profiling_info atomic_half ATOMIC_VAR_INIT
"""

# The output's own macros.
WIDE_LOADS: Final = "CXX2CL_WIDE_LOADS"
NOT_NULL: Final = "CXX2CL_NOT_NULL"
KEEP_STORES: Final = "CXX2CL_KEEP_STORES"
START: Final = "CXX2CL_START"
LOAD_BYTES: Final = "CXX2CL_LOAD"
STORE_BYTES: Final = "CXX2CL_STORE"
OPAQUE_ZERO: Final = "CXX2CL_ZERO"
RARELY: Final = "CXX2CL_RARELY"
_ATOMICS: Final = """
    CXX2CL_FENCE CXX2CL_ADDS_FLOAT CXX2CL_ADD_GLOBAL_FLOAT CXX2CL_ADD_LOCAL_FLOAT
    CXX2CL_ADDS_DOUBLE CXX2CL_ADD_GLOBAL_DOUBLE CXX2CL_ADD_LOCAL_DOUBLE
"""

_WORDS: Final = IMAGE_TYPES.union(
    _KEYWORDS.split(),
    _MACROS.split(),
    _ATOMICS.split(),
    CONSTANTS,
    [LOAD_BYTES, STORE_BYTES, RARELY],
    [WIDE_LOADS, NOT_NULL, KEEP_STORES, START, OPAQUE_ZERO],
)
_DECLARED: Final = TYPE_NAMES | {"main", "kernel_exec", "dev_image_t", "dev_sampler_t"}
_AVOIDED: Final = frozenset(_CLAIMED.split()).union(
    f"{element}{n}" for element in ("bool", "quad", "ulonglong") for n in LANES
)
_DRIVER_PREFIXES: Final = ("__", "_CL_", "CLK_", "CL_VERSION_", "POCL_", "LLVM_")


def is_predefined(name: str) -> bool:
    """Whether drivers give this name a meaning, so that not even a kernel can have it."""
    # PoCL renames each built-in with a macro, to a name that starts with `_cl_`.
    return name in _WORDS or name in _DECLARED or is_builtin(name.removeprefix("_cl_"))


def is_reserved(name: str) -> bool:
    """Whether something at program scope should not have this name."""
    return is_predefined(name) or name in _AVOIDED or has_driver_prefix(name)


@lru_cache(maxsize=4096)
def is_reserved_local(name: str) -> bool:
    """Whether a local variable should not have this name, even if it hides nothing that is used."""
    return is_reserved(name) and (name.startswith("as_") or not is_builtin(name))


def is_reserved_member(name: str) -> bool:
    """Whether a struct's member or a label should not have this name.

    A built-in's name will do: where a driver makes it a macro, it renames every use alike.
    """
    return name in _WORDS or has_driver_prefix(name)


def has_driver_prefix(name: str) -> bool:
    """Whether the name starts like drivers' macros, so that no suffix makes it safe."""
    return name.startswith(_DRIVER_PREFIXES) or is_device_macro(name)
