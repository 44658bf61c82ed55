"""Walking the syntax tree, which shows a function whole, whatever `if constexpr` discards."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from cxx2cl.support.record import fields
from cxx2cl.syntax import nodes

# It takes a flag, a location, a message and notes.
Warn: TypeAlias = Callable[..., None]


def children(node: nodes.Node) -> Iterator[nodes.Node]:
    for name in fields(node):
        value = getattr(node, name)
        for item in value if type(value) is list else (value,):
            if isinstance(item, nodes.Node):
                yield item


def own_nodes(root: nodes.Node) -> Iterator[nodes.Node]:
    """Without what is in a lambda, which is checked as a function of its own."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if type(node) is not nodes.Lambda:
            stack += reversed(list(children(node)))


def plain_name(node: nodes.Node | None) -> str | None:
    is_plain = type(node) is nodes.Name and len(node.parts) == 1 and not node.rooted
    return node.parts[0].text if is_plain and isinstance(node, nodes.Name) else None
