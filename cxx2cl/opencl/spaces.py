"""The address spaces. A space is its keyword without underscores."""

from typing import Final, Literal

Space = Literal["global", "local", "private", "constant"]

SPACES: Final[tuple[Space, ...]] = ("global", "local", "private", "constant")
