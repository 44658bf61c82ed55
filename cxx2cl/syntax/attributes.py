"""Which attributes are known, and the terminals inside an attribute group."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.dialect import attributes as table
from cxx2cl.dialect import bare, slip_of
from cxx2cl.preprocess.tokens import NAME, STRING
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax.nodes import Attribute
from cxx2cl.syntax.stream import Stream

if TYPE_CHECKING:
    from cxx2cl.syntax.builders.state import State

_VENDORS = ("", "gnu", "clang", "cxx2cl")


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
        elif token.type == "(" and not _has_arguments_that_count(stream, i):
            token.type = "IGNORED_ARGUMENTS"  # they can be any tokens
        i = stream.partner.get(i, i) + 1
    return end


def _has_arguments_that_count(stream: Stream, paren: int) -> bool:
    name = bare(stream.tokens[paren - 1].text)
    if name != "optimize":
        return name in table.OBEYED or f"cxx2cl::{name}" in table.OBEYED
    inside = stream.tokens[paren : stream.partner[paren]]
    return table.changes_results("".join([t.text for t in inside if t.kind == STRING]))


def counts(attribute: Attribute) -> bool:
    """Whether the attribute is obeyed or refused."""
    name = table.unscoped(attribute.name)
    if name == "optimize":
        return bool(attribute.args)
    return name in table.OBEYED or name in table.REFUSED


def vet(state: State, attribute: Attribute) -> None:
    """Report an attribute that no table has under this spelling."""
    scope, _, word = attribute.name.rpartition("::")
    name = table.unscoped(attribute.name)
    known = table.is_supported(name) or name in table.REFUSED
    if word in table.LAYOUT and attribute.standard:
        known = scope == table.LAYOUT[word]
    if known:
        return
    meant = word if word in table.LAYOUT else None
    if meant is None and scope in _VENDORS:
        meant = slip_of(word.replace("alignment", "aligned"), table.LAYOUT)
    message = f"the attribute '{attribute.name}' is unknown"
    if meant:
        scoped = attribute.standard or meant == "unpack"
        spelled = f"[[{table.LAYOUT[meant]}::{meant}]]" if scoped else f"'{meant}'"
        state.error(attribute.loc, message, f"did you mean {spelled}?")
    elif scope == "cxx2cl":
        state.error(attribute.loc, message, "remove it")
    else:
        state.warn("attributes", attribute.loc, f"{message}, and is ignored")


def space_keyword(attribute: Attribute) -> str | None:
    return table.SPACES.get(table.unscoped(attribute.name))


def discard(state: State, attributes: list[Attribute]) -> None:
    """For attributes that stand where the tree keeps none."""
    for attribute in attributes:
        name = table.unscoped(attribute.name)
        if name in table.IGNORED_ELSEWHERE:
            state.warn("attributes", attribute.loc, f"the attribute '{name}' is ignored here")
        elif counts(attribute) or name in table.SPACES:
            state.add_error(refusal(attribute))


def refusal(attribute: Attribute) -> SourceError:
    """The error for an attribute that is not obeyed: anywhere, or where it stands."""
    name = table.unscoped(attribute.name)
    if name in table.REFUSED:
        message = f"the attribute '{name}' is not supported"
        return SourceError(attribute.loc, message, table.REFUSED[name]).unsupported()
    if name in table.SPACES:
        problem, way_out = "cannot stand here", f"write {table.SPACES[name]} before the type"
    elif "class" in table.OBEYED[name]:
        problem = "cannot stand here"
        way_out = "put it after the 'struct' of a definition"
        way_out += ", or after the name of a variable or member" * (name != "cxx2cl::unpack")
    else:
        problem = "cannot stand here"
        way_out = "put it just before the declaration's type, or after its name"
    return SourceError(attribute.loc, f"the attribute '{name}' {problem}", way_out)
