"""What a run is asked to do. Every stage may read this."""

from __future__ import annotations

from cxx2cl.support.record import fresh, record


@record
class Limits:
    """Bounds on runaway input. The flag `--max-<name>`, with dashes, raises each."""

    input_bytes: int = 64 << 20
    tokens: int = 4_000_000  # about what 2 GiB can compile, and a few seconds can make
    include_depth: int = 200
    macro_tokens: int = 2_000_000  # tokens produced while expanding one macro use
    nesting: int = 10_000
    template_depth: int = 1024
    instantiations: int = 50_000
    pack_length: int = 16_384
    constexpr_depth: int = 512
    constexpr_steps: int = 64_000_000  # g++ stops at about 55 million of these
    constexpr_loop: int = 2_000_000  # turns of one loop, so that an endless one is caught sooner
    clones: int = 20_000
    errors: int = 20


@record
class Options:
    include_dirs: list[str] = fresh(factory=list)
    system_dirs: list[str] = fresh(factory=list)
    forced_includes: list[str] = fresh(factory=list)
    input_charset: str = "utf-8"  # of the files that have no byte order mark
    # -D and -U in order: ("N", "3"), ("F(x)", "x + 1"), or ("N", None) to undefine.
    macros: list[tuple[str, str | None]] = fresh(factory=list)
    # The macros of a real device, in place of the default device's.
    device_macros: dict[str, str] | None = None
    macros_from: str | None = None  # the device that the caller must take them from
    # Integer macros that stay overridable in the output, with their defaults.
    kept_macros: dict[str, int] = fresh(factory=dict)
    standard: str = "CLC++2021"  # the value of -cl-std
    warnings: list[str] = fresh(factory=list)  # see Reporter
    driver_options: list[str] = fresh(factory=list)  # the -cl-* flags
    instantiate: dict[str, str] = fresh(factory=dict)  # kernel name to template-id
    all_spaces: bool = False
    debug: bool = False  # -g
    recursion_depth: int = 32
    check_headers: bool = False  # in full, but for the system headers
    globals: str | None = None  # where program-scope variables are kept: buffer or driver
    writable: list[str] = fresh(factory=list)  # the variables that the host may write
    skipped_passes: list[str] = fresh(factory=list)
    limits: Limits = fresh(factory=Limits)

    @property
    def driver_globals(self) -> bool:
        return self.globals == "driver" if self.globals else self.standard == "CL2.0"

    @property
    def cxx(self) -> bool:
        """Whether the input is C++; otherwise it is OpenCL C."""
        return self.standard.upper().startswith("CLC++")
