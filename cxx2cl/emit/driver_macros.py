"""The macros that only a faulty driver sees, or that mean something else there."""

from __future__ import annotations

import zlib
from typing import Final

from cxx2cl.emit.builtin_calls import ATOMIC_MACROS, atomic_macro
from cxx2cl.emit.page import Page
from cxx2cl.emit.survey import Survey
from cxx2cl.ir.nodes import Function, Module
from cxx2cl.ir.types import CHAR, arithmetic
from cxx2cl.opencl.reserved import (
    KEEP_STORES,
    LOAD_BYTES,
    NOT_NULL,
    OPAQUE_ZERO,
    RARELY,
    START,
    STORE_BYTES,
    WIDE_LOADS,
)
from cxx2cl.source.location import NOWHERE
from cxx2cl.support.record import replace

# The origin of the comment that opens each group of macros, by which `explain` finds the group.
REASON: Final = replace(NOWHERE)

_NVIDIA: Final = "#ifdef __NV_CL_C_VERSION"
_IS_POCL: Final = "defined(POCL_DEVICE_ADDRESS_BITS)"
# PoCL names no version, but its header has had this guard since 7.0.
_POCL_7: Final = f"#if {_IS_POCL} && defined(_CLANG_OPENCL_H)"
_IS_MESA: Final = "defined(__SPIRV64__) && !defined(__SPIRV__)"  # only Mesa removes the second

# Each macro with its reason, the driver's test, its definition there, and its definition elsewhere.
_MACROS: Final = {
    WIDE_LOADS: (
        "NVIDIA reads local memory faster from an address that it knows is aligned.",
        _NVIDIA,
        " 1",
        " 0",
    ),
    NOT_NULL: (
        "NVIDIA crashes or misreads if a __constant pointer is plainly tested, and then used.",
        _NVIDIA,
        "(p) (((ulong)(p) ^ (get_work_dim() >> 2)) != 0)",  # a zero that no compiler knows
        "(p) ((p) != 0)",
    ),
    OPAQUE_ZERO: (
        "NVIDIA miscompiles some negations and addresses, unless a zero hides them.",
        _NVIDIA,
        " ((int)get_work_dim() >> 2)",
        " 0",
    ),
    RARELY: (
        "Intel's CPU compiler runs a branch for all lanes, unless it is told that it is rare.",
        "#ifdef cl_intel_vec_len_hint",
        "(c) __builtin_expect(!!(c), 0)",
        "(c) (c)",
    ),
    START: (
        "PoCL 7 miscompiles loops and barriers, unless this idle loop makes it use another method.",
        _POCL_7,
        " if (!get_local_size(0)) \\\n"  # PoCL learns the size late, and then drops the loop
        "    for (volatile bool idle = false; idle;) { barrier(1); if (idle) break; }",
        "",
    ),
}
_ZERO_FOR_UNIONS: Final = (
    "NVIDIA and Mesa miscompile some unions and negations, unless a zero hides them.",
    f"#if defined(__NV_CL_C_VERSION) || ({_IS_MESA})",
    *_MACROS[OPAQUE_ZERO][2:],
)
_ZERO_FOR_NUMBERS: Final = (
    "NVIDIA and Mesa miscompile some code, unless a zero hides its numbers.",
    *_ZERO_FOR_UNIONS[1:],
)


def write_macros(page: Page, module: Module, survey: Survey, used: set[str]) -> None:
    if not survey.plain and any(function.kernel for function in module.functions):
        _write_oclgrind_guard(page, module)
    if any("get_local_id" in body.builtins and not f.kernel for f, body in survey.bodies.items()):
        _write_local_id_bound(page)
    macros = _MACROS | {OPAQUE_ZERO: _ZERO_FOR_UNIONS} if module.hides_unions else _MACROS
    if module.hides_numbers:
        macros = _MACROS | {OPAQUE_ZERO: _ZERO_FOR_NUMBERS}
    for name, (reason, test, there, elsewhere) in macros.items():
        if name in used:
            _write_choice(page, reason, test, [name + there], [name + elsewhere])
    if any(e.name == "convert_int" and arithmetic(e.args[0].type) is CHAR for e in survey.builtins):
        reason = "Mesa 25 crashes if it chooses between a constant and a plainly widened char."
        hidden = "convert_int(x) (convert_int(x) ^ (int)(get_work_dim() >> 2))"
        _write_choice(page, reason, f"#if {_IS_MESA}", [hidden], [])
    if KEEP_STORES in used or module.copies_in_loops:
        _write_kept_stores(page, marked=KEEP_STORES in used, in_loops=module.copies_in_loops)
    if module.chooses_private_pointers:
        reason = "Mesa 25 may read an old value through a pointer to a variable that has changed."
        _write_choice(page, reason, f"#if {_IS_MESA}", ["__private __private volatile"], [])
    if used & {LOAD_BYTES, STORE_BYTES}:
        _write_bytewise_access(page)
    if atomics := {atomic_macro(e) for e in survey.builtins if e.name in ATOMIC_MACROS}:
        from cxx2cl.emit.atomics import write_atomics

        write_atomics(page, atomics)


def _write_reason(page: Page, reason: str) -> None:
    page.gap()
    page.verbatim(f"// {reason}", REASON)


def _write_choice(page: Page, reason: str, test: str, there: list[str], other: list[str]) -> None:
    _write_reason(page, reason)
    for directive, definitions in ((test, there), ("#else", other)):
        if definitions:
            page.verbatim(directive)
        for definition in definitions:
            for line in f"#define {definition}".split("\n"):
                page.verbatim(line)
    page.verbatim("#endif")


def _write_kept_stores(page: Page, marked: bool, in_loops: bool) -> None:
    """See `drivers/stores_before_copies.py`. Mesa learns late that the dimensions fit a byte."""
    branch = "(get_work_dim() == (uchar)get_work_dim() ? (void)0 : mem_fence(1))"
    loops = [
        f"for(...) for (__VA_ARGS__) if ({KEEP_STORES}, 0) {{}} else",
        f"while(...) while ({KEEP_STORES}, __VA_ARGS__)",
        f"goto if ({KEEP_STORES}, 0) {{}} else goto",
    ]
    _write_choice(
        page,
        "Mesa 25 drops a store that only a struct's copy reads, unless a branch follows it.",
        f"#if {_IS_MESA}",
        [f"{KEEP_STORES} {branch}", *loops * in_loops],
        [f"{KEEP_STORES} ((void)0)"] * marked,
    )


def _write_bytewise_access(page: Page) -> None:
    """See `drivers/unaligned_local_memory.py`. An unknown zero keeps Mesa from seeing the type."""
    at, held = "cxx2cl_at", "cxx2cl_copy"
    each = f"for (uint i = 0; i < sizeof {held}; ++i)"
    byte = "cxx2cl_bytes[i]"
    fetch = [
        f"CXX2CL_FETCH(x) __typeof__((void)0, x) {held};",
        f"volatile uchar *cxx2cl_bytes = (uchar *)&{held};",
        f"__local uchar *{at} = (__local uchar *)&(x) + (get_work_dim() >> 2);",
        f"{each} {byte} = {at}[i]",
    ]
    store = [
        f"{STORE_BYTES}(x, change) ({{ CXX2CL_FETCH(x);",
        f"__auto_type cxx2cl_result = ({held} change);",
        f"{each} {at}[i] = {byte};",
        "cxx2cl_result; })",
    ]
    load = [f"{LOAD_BYTES}(x) ({{ CXX2CL_FETCH(x); {held}; }})"]
    _write_choice(
        page,
        "Mesa 25 reaches local memory that is not aligned only as bytes.",
        f"#if {_IS_MESA}",
        [" \\\n    ".join(lines) for lines in (fetch, load, store)],
        [f"{LOAD_BYTES}(x) (x)", f"{STORE_BYTES}(x, change) ((x) change)"],
    )


def write_linkage(page: Page, survey: Survey, names: list[str]) -> bool:
    """Make the helpers external where a static one is miscompiled. Returns whether it did.

    If every call passes a static helper the same `__local` variable, LLVM moves its address into
    the helper, where PoCL does not make it the work-group's own. PoCL 3.1 also crashes in a static
    helper that prints. Clang puts a static function after its caller, and Mesa's llvmpipe then
    crashes if a helper calls a helper.

    `overloadable` keeps a helper's name apart from those of the C library. `enable_if` adds a
    number to it, made from the `names` that the file exports, so that two outputs still link.
    """
    helpers = {f: body for f, body in survey.bodies.items() if f.body and not f.kernel}
    static = {f: body for f, body in helpers.items() if not f.external}
    prints = any("printf" in body.builtins for body in static.values())
    drivers = {}
    if static and (survey.local_memory or prints):
        drivers["PoCL"] = _IS_POCL
    if any(type(e) is Function and e in static for b in helpers.values() for e in b.mentions):
        drivers["Mesa"] = f"({_IS_MESA})" if drivers else _IS_MESA
    if drivers:
        number = zlib.crc32(" ".join(names).encode()) | 1
        page.define(None)
        _write_choice(
            page,
            f"Some static functions are miscompiled by {' and '.join(drivers)}.",
            f"#if {' || '.join(drivers.values())}",
            [f'static __attribute__((overloadable, enable_if({number}, "")))'],
            [],
        )
    return bool(drivers)


def _write_local_id_bound(page: Page) -> None:
    """Without it, a subscript `int i = get_local_id(0)` in a helper makes each load a gather."""
    _write_reason(
        page, "Outside a kernel, Intel's CPU compiler must be told that a local id fits an int."
    )
    page.verbatim("#ifdef cl_intel_vec_len_hint")
    bounded = "(__builtin_assume(get_local_id(n) <= INT_MAX), get_local_id(n))"
    page.verbatim(f"#define get_local_id(n) {bounded}")
    page.verbatim("#endif")


def _write_oclgrind_guard(page: Page, module: Module) -> None:
    """Oclgrind 21.10 optimises with LLVM 14, and its interpreter knows only older LLVM.

    It stops at what an inlined struct return or `x < 0 ? -x : x` becomes, and takes the wrong case
    of `switch (i % 4)`. It has no macro of its own, but only it has this header.
    """
    _write_reason(page, "The Oclgrind simulator cannot run all that its own optimiser makes.")
    page.verbatim("#ifdef __SPIR__")
    page.verbatim('#if __has_include("/remapped/opencl-c.h")')
    page.pragma("clang optimize off")
    attributes = {a.name: None for function in module.functions for a in function.attributes}
    for name in attributes:
        if "always_inline" in name:  # the pragma passes over such a function
            page.verbatim(f"#define {name} noinline")
    page.verbatim("#endif")
    page.verbatim("#endif")
