"""The names that a declaration in the output must avoid."""

from __future__ import annotations

from typing import Final

from cxx2cl.opencl.builtins import is_builtin
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.macros import is_device_macro
from cxx2cl.opencl.typenames import LANES, TYPE_NAMES

_KEYWORDS: Final = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while asm typeof bool true false half vec_step defined
    kernel global local constant private generic read_only write_only read_write uniform pipe
    _Alignas _Alignof _Atomic _Bool _Complex _Generic _Imaginary _Noreturn _Pragma _Static_assert
    _Thread_local _Float16 _BitInt _Nullable _Nonnull
"""

# Macros of the specification's and of known drivers', beyond the constants. A macro without
# parameters replaces a member's name too.
_MACROS: Final = """
    NULL ATOMIC_FLAG_INIT MAX_WORK_DIM CL_COMPLETE CL_QUEUED CL_RUNNING CL_SUBMITTED
    INTTYPE CLANG_MAJOR CLANG_HAS_RW_IMAGES IMG_RO_AQ IMG_RW_AQ IMG_WO_AQ linux unix
"""

_OTHERS: Final = """
    main quad complex imaginary ulonglong kernel_exec ATOMIC_VAR_INIT
    to_global to_local to_private get_fence enqueue_kernel enqueue_marker get_default_queue
    read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe
    retain_event release_event create_user_event is_valid_event set_user_event_status
    ndrange_1D ndrange_2D ndrange_3D ndrange_t queue_t clk_event_t reserve_id_t
    kernel_enqueue_flags_t clk_profiling_info atomic_half atomic_size_t atomic_intptr_t
    atomic_uintptr_t atomic_ptrdiff_t dev_image_t dev_sampler_t
"""

_IMAGE_KEYWORDS: Final = frozenset(
    f"image2d_{array}msaa_{depth}t" for array in ("", "array_") for depth in ("", "depth_")
) | {name for name in TYPE_NAMES if name.startswith("image")}

_NEVER: Final = _IMAGE_KEYWORDS.union(_KEYWORDS.split(), _MACROS.split(), CONSTANTS)
_TAKEN: Final = TYPE_NAMES.union(
    _OTHERS.split(),
    (f"{element}{n}" for element in ("bool", "quad", "ulonglong") for n in LANES),
)
_DRIVER_PREFIXES: Final = ("__", "_cl_", "_CL_", "CLK_", "CL_VERSION_", "POCL_", "LLVM_")


def is_reserved(name: str) -> bool:
    """Whether a function, type or variable cannot have this name."""
    return name in _TAKEN or is_reserved_member(name) or is_builtin(name)


def is_reserved_member(name: str) -> bool:
    """Whether a struct's member or a label cannot have this name.

    A built-in's name will do: where a driver makes it a macro, it renames every use alike.
    """
    return name in _NEVER or name.startswith(_DRIVER_PREFIXES) or is_device_macro(name)
