"""The `-cl-*` options. The host gives them to the driver, but some change the translation too."""

from __future__ import annotations

from typing import Final

SINGLE_CONSTANTS: Final = "-cl-single-precision-constant"
# The specification has each of the later two imply the first.
FUSING: Final = ("-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math")
# These let the driver compute something else than what is written.
RELAXING: Final = (*FUSING, "-cl-no-signed-zeros", "-cl-finite-math-only")
OBEYED: Final = (SINGLE_CONSTANTS, *RELAXING)

# These concern only the driver, as a vendor's own options do.
HARMLESS: Final = (
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-no-stdinc",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
)

# Each start of a flag, with a way out.
REFUSED: Final = {
    "-cl-ext=": "set the extension's macro with -D or -U",
    **dict.fromkeys(("-Wp,", "-Wa,", "-Wl,"), "write the flags that it wraps on their own"),
}
