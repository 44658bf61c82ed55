"""The address spaces. A space is its keyword without underscores."""

from typing import Final, Literal

Space = Literal["global", "local", "private", "constant"]

SPACES: Final[tuple[Space, ...]] = ("global", "local", "private", "constant")

WIDEST_LOAD: Final = 16  # the bytes that a GPU reads at once from an aligned local address
