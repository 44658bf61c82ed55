"""The type names that OpenCL C predefines. A program may shadow them."""

from typing import Final

LANES: Final = (2, 3, 4, 8, 16)

ELEMENT_SIZES: Final = {
    "char": 1,
    "uchar": 1,
    "short": 2,
    "ushort": 2,
    "int": 4,
    "uint": 4,
    "long": 8,
    "ulong": 8,
    "half": 2,
    "float": 4,
    "double": 8,
}

VECTOR_TYPES: Final[dict[str, tuple[str, int]]] = {
    f"{element}{lanes}": (element, lanes) for element in ELEMENT_SIZES for lanes in LANES
}

IMAGE_TYPES: Final[frozenset[str]] = frozenset(
    f"image{shape}_t"
    for shape in (
        "1d",
        "1d_array",
        "1d_buffer",
        "2d",
        "2d_array",
        "3d",
        "2d_depth",
        "2d_array_depth",
    )
)

# The C11 atomic types, each with the type that it holds.
ATOMIC_TYPES: Final[dict[str, str]] = {
    "atomic_flag": "int",
    **{f"atomic_{held}": held for held in ("int", "uint", "long", "ulong", "float", "double")},
}

TYPE_ALIASES: Final[dict[str, str]] = {
    "size_t": "ulong",
    "ptrdiff_t": "long",
    "intptr_t": "long",
    "uintptr_t": "ulong",
    "atomic_size_t": "atomic_ulong",
    "atomic_ptrdiff_t": "atomic_long",
    "atomic_intptr_t": "atomic_long",
    "atomic_uintptr_t": "atomic_ulong",
    "cl_mem_fence_flags": "uint",
    "memory_order": "int",
    "memory_scope": "int",
}

TYPE_NAMES: Final[frozenset[str]] = IMAGE_TYPES.union(
    ("uchar", "ushort", "uint", "ulong", "half", "sampler_t", "event_t"),
    VECTOR_TYPES,
    ATOMIC_TYPES,
    TYPE_ALIASES,
)
