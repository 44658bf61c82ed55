"""Comments without their markers."""

from __future__ import annotations


def comment_text(comments: list[str]) -> str | None:
    """The words of adjacent comments, a line for each line; None if they are only decoration."""
    lines = [line.strip() for comment in comments for line in _lines(comment)]
    return "\n".join(line for line in lines if not line or line.strip("-=*/#~_ ")).strip() or None


def _lines(comment: str) -> list[str]:
    if comment.startswith("//"):
        return [comment.lstrip("/").removeprefix("!").removeprefix("<")]
    first, *rest = comment[2:-2].rstrip("*").split("\n")
    first = first.lstrip("*").removeprefix("!").removeprefix("<")
    return [first] + [line.lstrip().lstrip("*") for line in rest]
