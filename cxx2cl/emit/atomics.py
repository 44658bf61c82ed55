"""The macros behind <atomic>. The driver chooses among them, so one output serves every device."""

from __future__ import annotations

from typing import Final

from cxx2cl.emit.page import Page

_NVIDIA: Final = "defined(__NV_CL_C_VERSION)"
# LLVM uses an instruction where one is safe, and its own loop elsewhere. AMD's built-ins for global
# memory are not safe: they do nothing to a buffer in the host's memory.
_LLVM: Final = (
    "__clang_major__ >= 13 && \\\n"
    "    (defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__))"
)
_PTX_SPACES: Final = {"global": "global", "local": "shared"}
_PTX_TYPES: Final = {"float": (32, "f"), "double": (64, "d")}  # bits, and the kind of register

_FENCE: Final = f"""\
// A fence for the whole device. That of OpenCL C 1.2 need only serve a work-group.
#if {_NVIDIA}
#define CXX2CL_FENCE __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(__clang__)
#if __has_include("/remapped/opencl-c.h")  // Oclgrind
#define CXX2CL_FENCE mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#else
#define CXX2CL_FENCE __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif
#else
#define CXX2CL_FENCE cxx2cl_needs_a_device_fence_or_memory_order_relaxed
#endif"""


def write_atomics(page: Page, used: set[str]) -> None:
    texts = [_adds(name, used) for name in _PTX_TYPES if f"CXX2CL_ADDS_{name.upper()}" in used]
    for text in texts + [_FENCE] * ("CXX2CL_FENCE" in used):
        page.gap()
        for line in text.split("\n"):
            page.verbatim(line)


def _adds(name: str, used: set[str]) -> str:
    bits, register = _PTX_TYPES[name]
    ptx = (
        f"({{ {name} __old; __asm__ volatile( \\\n"
        f'    "atom.SPACE.add.f{bits} %0, [%1], %2;" : "={register}"(__old) '
        f': "l"(p), "{register}"(x) : "memory"); __old; }})'
    )
    # Clang's header promises the extension to every SPIR target, so only Intel's word counts.
    extension = (
        "__OPENCL_C_VERSION__ >= 200 && defined(cl_intel_subgroups) && \\\n"
        f"    defined(__opencl_c_ext_fp{bits}_global_atomic_add) && "
        f"defined(__opencl_c_ext_fp{bits}_local_atomic_add)"
    )
    explicit = (
        "atomic_fetch_add_explicit( \\\n"
        f"    (volatile __SPACE atomic_{name} *)(p), x, memory_order_relaxed, memory_scope_device)"
    )
    on_nvidia = "1" if bits == 32 else '(__nvvm_reflect("__CUDA_ARCH") >= 600)'
    lines = [f"// The device's own atomic add of a {name}, if it has one."]
    for directive, has, add, spaces in (
        (f"#if {_NVIDIA}", on_nvidia, ptx, _PTX_SPACES),
        (f"#elif {_LLVM}", "1", "__atomic_fetch_add(p, x, __ATOMIC_RELAXED)", {}),
        (f"#elif {extension}", "1", explicit, {}),
        ("#else", "0", "(x)", {}),
    ):
        lines += [directive, f"#define CXX2CL_ADDS_{name.upper()} {has}"]
        for space in _PTX_SPACES:
            if (macro := f"CXX2CL_ADD_{space}_{name}".upper()) in used:
                body = add.replace("SPACE", spaces.get(space, space))
                lines.append(f"#define {macro}(p, x) {body}")
    return "\n".join([*lines, "#endif"])
