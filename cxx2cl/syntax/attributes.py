"""Which attributes matter, and the terminals inside an attribute group."""

from __future__ import annotations

from cxx2cl.preprocess.tokens import NAME
from cxx2cl.syntax.stream import Stream

# The arguments of other attributes can be any tokens, so they are skipped.
_WITH_ARGUMENTS = frozenset(
    {
        "address_space",
        "aligned",
        "ext_vector_type",
        "intel_reqd_sub_group_size",
        "mangled_name",
        "mode",
        "opencl_unroll_hint",
        "reqd_work_group_size",
        "vec_type_hint",
        "vector_size",
        "work_group_size_hint",
    }
)
_ESSENTIAL = (_WITH_ARGUMENTS | {"alignas", "packed"}) - {"opencl_unroll_hint"}


def bare(word: str) -> str:
    """`aligned` for `__aligned__`."""
    return word[2:-2] if len(word) > 4 and word[:2] == "__" == word[-2:] else word


def is_essential(name: str) -> bool:
    """Whether dropping the attribute could change what the program means."""
    return name.rpartition("::")[2] in _ESSENTIAL


def mark_group(stream: Stream, start: int) -> int:
    """Give terminals to the names in the group at `start`, and return the index just after it."""
    tokens = stream.tokens
    opener = start if tokens[start].type == "[" else start + 1
    end = stream.partner[opener] + 1
    if tokens[start].type == "alignas":
        return end
    i = opener + 2
    while i < end:
        token = tokens[i]
        if token.kind == NAME and token.type != "using":
            token.type = "ATTRIBUTE_NAME"
        elif token.type == "ROOT":
            token.type = "::"
        elif token.type == "(" and bare(tokens[i - 1].text) not in _WITH_ARGUMENTS:
            token.type = "IGNORED_ARGUMENTS"
        i = stream.partner.get(i, i) + 1
    return end
