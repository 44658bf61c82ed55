"""The attributes of C++, OpenCL, GCC 12 and Clang 19."""

from __future__ import annotations

from typing import Final

from cxx2cl.dialect.words import Subject

_VARIABLES: Final[tuple[Subject, ...]] = ("variable", "control variable")
# A function's own alignment is harmless.
_ALIGNED: Final[tuple[Subject, ...]] = (*_VARIABLES, "field", "class", "typedef", "function")
_TYPED: Final[tuple[Subject, ...]] = (
    *_VARIABLES,
    "field",
    "parameter",
    "function",
    "typedef",
    "type",
)

# Each with what it is obeyed on.
OBEYED: Final[dict[str, tuple[Subject, ...]]] = {
    "alignas": _ALIGNED,
    "aligned": _ALIGNED,
    "packed": ("class", "enum", "field"),
    "vector_size": _TYPED,
    "ext_vector_type": _TYPED,
    "cxx2cl::unpack": ("class",),
    "cxx2cl::recursion_depth": ("function",),
    "cxx2cl::own_tail": ("class",),  # this and the next are for the standard headers
    "cxx2cl::overlap": ("field",),
    "mangled_name": ("function",),
    "reqd_work_group_size": ("function",),
    "intel_reqd_sub_group_size": ("function",),
    "work_group_size_hint": ("function",),
    "vec_type_hint": ("function",),
    "always_inline": ("function",),
    "noinline": ("function",),
    "overloadable": ("function",),
    "opencl_unroll_hint": ("statement",),
}
WITHOUT_ARGUMENTS: Final = ("packed", "cxx2cl::unpack")
# On anything else these get a warning: they are hints, or GCC and Clang ignore them there too.
IGNORED_ELSEWHERE: Final = frozenset(
    {"packed", "work_group_size_hint", "vec_type_hint", "opencl_unroll_hint"}
    | {"always_inline", "noinline", "overloadable"}
)
# Obeyed as the keyword that each stands for.
SPACES: Final = {
    f"opencl_{space}": f"__{space}"
    for space in ("global", "local", "constant", "private", "generic")
}
# A misspelling of one of these is an error, and so is a spelling that GCC and Clang pass over.
# Each has the scope that it takes inside [[ ]].
LAYOUT: Final = {
    **dict.fromkeys(("aligned", "packed", "vector_size"), "gnu"),
    **dict.fromkeys(("ext_vector_type", *SPACES), "clang"),
    "unpack": "cxx2cl",
}

_REMOVE = "remove it"
_OTHER_NAME = "call the other function by its own name"
_SPACE = "write __global, __local, __constant or __private"
_VECTOR = "use one of OpenCL's vector types, such as float4"
_BYTES = "swap the bytes where they are read"
# Each with a way out. Without it the program could compute something else.
REFUSED: Final = {
    **dict.fromkeys(
        ("constructor", "destructor", "init_priority"),
        "a device runs nothing before or after a kernel: call the function from one",
    ),
    **dict.fromkeys(("alias", "weakref", "ifunc", "symver", "asm"), _OTHER_NAME),
    **dict.fromkeys(("clang_builtin_alias", "builtin_alias"), _OTHER_NAME),
    **dict.fromkeys(("address_space", "opencl_global_device", "opencl_global_host"), _SPACE),
    **dict.fromkeys(("shared", "constant", "managed"), _SPACE),
    **dict.fromkeys(("global", "kernel", "amdgpu_kernel", "sycl_kernel"), "write __kernel"),
    **dict.fromkeys(("matrix_type", "neon_vector_type", "neon_polyvector_type"), _VECTOR),
    **dict.fromkeys(("arm_sve_vector_bits", "riscv_rvv_vector_bits", "vector_mask"), _VECTOR),
    **dict.fromkeys(("endian", "scalar_storage_order"), _BYTES),
    **dict.fromkeys(("mode", "signed_bool_precision"), "name a type of that size"),
    **dict.fromkeys(("pass_object_size", "pass_dynamic_object_size"), "pass a std::span"),
    **dict.fromkeys(("cpu_dispatch", "cpu_specific", "target_version"), "keep one version"),
    **dict.fromkeys(("naked", "interrupt", "trivial_abi", "autorun", "blocks"), _REMOVE),
    "may_alias": "read the bits with as_uint and its kin, std::bit_cast or memcpy",
    "cleanup": "use a class with a destructor",
    "copy": "write the attributes out",
    "enable_if": "use std::enable_if, or 'if constexpr'",
    "ms_struct": "layouts are those of g++ on Linux: remove it",
    "no_unique_address": "make the empty class a base",
    "qcom_reqd_sub_group_size": "remove it, and ask get_sub_group_size()",
    "transparent_union": "overload the function for each member",
    # Only with an option that `changes_results`.
    "optimize": "remove the option that changes results",
}
_CHANGING_OPTIONS: Final = """
    wrapv trapv strict-overflow strict-aliasing delete-null-pointer pack-struct short-enums
    fp-contract float-store excess-precision single-precision-constant rounding-math signaling-nans
    no-fast-math no-unsafe-math no-associative-math no-reciprocal-math no-finite-math signed-zeros
"""

# Promises, hints, and requests for diagnostics or instrumentation; then calling conventions.
_HARMLESS: Final = """
    abi_tag access acquire_capability acquire_handle acquire_shared_capability acquired_after
    acquired_before align_value alloc_align alloc_size allocating always_destroy
    amdgpu_flat_work_group_size amdgpu_max_num_work_groups amdgpu_num_sgpr amdgpu_num_vgpr
    amdgpu_waves_per_eu analyzer_noreturn annotate annotate_type argument_with_type_tag
    artificial assert_capability assert_exclusive_lock assert_shared_capability
    assert_shared_lock assume assume_aligned availability available_only_in_default_eval_method
    blocking bounded btf_decl_tag btf_type_tag callable_when callback called_once capability
    carries_dependency cf_check cfi_canonical_jump_table code_align cold common const consumable
    consumable_auto_cast_state consumable_set_state_on_read convergent counted_by
    counted_by_or_null deprecated designated_init device diagnose_as_builtin diagnose_if
    disable_sanitizer_instrumentation disable_tail_calls enforce_read_only_placement enforce_tcb
    enforce_tcb_leaf enum_extensibility error exclude_from_explicit_instantiation
    exclusive_lock_function exclusive_locks_required exclusive_trylock_function
    external_source_symbol externally_visible fallthrough fentry_name fentry_section flag_enum
    flatten format format_arg function_return gcc_struct gnu_inline guarded_by guarded_var host
    hot indirect_branch indirect_return internal_linkage launch_bounds leaf lifetimebound likely
    loader_uninitialized lock_returned lockable locks_excluded lto_visibility_public malloc
    maybe_undef maybe_unused min_vector_width minsize ms_hook_prologue musttail
    no_address_safety_analysis no_builtin no_destroy no_icf no_instrument_function
    no_profile_instrument_function no_randomize_layout no_reorder no_sanitize
    no_sanitize_address no_sanitize_coverage no_sanitize_memory no_sanitize_thread
    no_sanitize_undefined no_speculative_load_hardening no_split_stack no_stack_limit
    no_stack_protector no_thread_safety_analysis nocf_check noclone nocommon nodebug noderef
    nodirect_extern_access nodiscard noduplicate noescape noinit noipa nomerge nonallocating
    nonblocking nonnull nonstring noplt noreturn nosvm not_tail_called nothrow nouwtable optnone
    ownership_holds ownership_returns ownership_takes param_typestate patchable_function_entry
    persistent pointer_with_type_tag preferred_name preferred_type pt_guarded_by pt_guarded_var
    pure randomize_layout reinitializes release_capability release_generic_capability
    release_handle release_shared_capability require_constant_initialization requires_capability
    requires_shared_capability retain return_typestate returns_nonnull returns_twice
    scoped_lockable section selectany sentinel set_typestate shared_capability
    shared_lock_function shared_locks_required shared_trylock_function simd sized_by
    sized_by_or_null speculative_load_hardening stack_protect standalone_debug suppress
    tainted_args target target_clones test_typestate tls_model try_acquire_capability
    try_acquire_shared_capability type_tag_for_datatype type_visibility unavailable
    uninitialized unlikely unlock_function unsafe_buffer_usage unused use_handle used
    using_if_exists visibility volatile warn_if_not_aligned warn_unused warn_unused_result
    warning weak weak_import xray_always_instrument xray_log_args xray_never_instrument
    zero_call_used_regs

    aarch64_sve_pcs aarch64_vector_pcs callee_pop_aggregate_return cdecl fastcall
    force_align_arg_pointer intel_ocl_bicc m68k_rtd ms_abi no_caller_saved_registers pascal pcs
    preserve_all preserve_most preserve_none regcall regparm sseregparm stdcall sysv_abi
    thiscall vecreturn vectorcall
"""
HARMLESS: Final = frozenset(_HARMLESS.split())

# Each with the date that __has_cpp_attribute gives.
STANDARD: Final = {
    "carries_dependency": 200809,
    "deprecated": 201309,
    "fallthrough": 201603,
    "likely": 201803,
    "maybe_unused": 201603,
    "nodiscard": 201603,
    "noreturn": 200809,
    "unlikely": 201803,
}


def unscoped(name: str) -> str:
    """The name as the tables have it."""
    return name.removeprefix("gnu::").removeprefix("clang::")


def is_supported(name: str) -> bool:
    return name in OBEYED or name in SPACES or name in HARMLESS


def changes_results(options: str) -> bool:
    """For the arguments of GCC's `optimize`, as an attribute or a pragma."""
    return any(option in options for option in _CHANGING_OPTIONS.split())
