"""Conflicts and tagged pointers, put into words."""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.opencl.builtins import pointer_spaces
from cxx2cl.source.diagnostics import Note, Reporter, SourceError
from cxx2cl.source.location import Location
from cxx2cl.spaces.causes import Causes, TaggedPointer, call_chain
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.infer.cells import Step
from cxx2cl.spaces.infer.graph import Demand, mask_of
from cxx2cl.spaces.masks import BIT, bits, c_space, is_mixed, phrase

_LONGEST_CHAIN: Final = 12


def conflict(clone: Clone, demand: Demand, causes: Causes) -> SourceError:
    mask = mask_of(demand.space, clone.masks)
    wrong = mask & ~demand.allowed or mask
    message, help = _wording(demand, mask, wrong)
    error = SourceError(demand.at.loc, message)
    for bit in bits(wrong)[:2]:
        for step in _shortened(causes.of(clone, demand.space, bit).steps):
            error.note(step.loc, step.text)
    if demand.at.loc.site.file.system and (call := _in_user_code(call_chain(clone))):
        error.note(call, "reached from this call")
    return error.help(help)


def warn_tagged(pointer: TaggedPointer, reporter: Reporter) -> None:
    notes = []
    for cause in pointer.causes:
        if cause.steps:
            origin, last = cause.steps[0], cause.steps[-1]
            notes.append(Note("note", f"a __{cause.space} pointer arrives: {last.text}", last.loc))
            if origin.loc.site.line != last.loc.site.line:
                notes.append(Note("note", origin.text, origin.loc))
    loc = pointer.loc
    if loc.site.file.system:
        steps = [step.loc for cause in pointer.causes for step in reversed(cause.steps)]
        own = [place for place in steps if not place.site.file.system]
        loc = own[0] if own else _in_user_code(pointer.calls) or loc
    spaces = phrase(sum(BIT[space] for space in pointer.spaces))
    message = f"{pointer.subject} may point to {spaces} memory, so its space is tested at run time"
    reporter.warn("dynamic-space", loc, message, *notes)


def _in_user_code(calls: list[ir.Call]) -> Location | None:
    return next((call.loc for call in reversed(calls) if not call.loc.site.file.system), None)


def _shortened(steps: list[Step]) -> list[Step]:
    if len(steps) <= _LONGEST_CHAIN:
        return steps
    half = _LONGEST_CHAIN // 2
    gap = Step(steps[half].loc, f"it takes {len(steps) - 2 * half} more steps from here")
    return [*steps[:half], gap, *steps[-half:]]


def _wording(demand: Demand, mask: int, wrong: int) -> tuple[str, str]:
    """A message, and a way out."""
    allowed, subject = phrase(demand.allowed), demand.subject
    pointer = f"a pointer {'that may point ' if is_mixed(mask) else ''}to {phrase(wrong)} memory"
    narrow = (
        f"if it is {allowed} here, say so with a cast, or test it with to_{c_space(demand.allowed)}"
    )
    match demand.kind:
        case "write":
            return f"cannot write through {pointer}", "copy the data to writable memory first"
        case "written":
            fix = (
                narrow
                if mask & demand.allowed
                else f"remove the {allowed}, and the space is inferred"
            )
            where = f" where {subject}" if subject else ""
            return f"{pointer} cannot become a {allowed} pointer{where}", fix
        case "pinned":
            message = f"this {allowed} pointer may share its bytes with {pointer}, through a cast"
            return message, f"remove the {allowed} from its type, and the space is inferred"
        case "cast":
            return f"cannot cast {pointer} to a {allowed} pointer", _NO_MOVING
        case "builtin":
            return (
                f"'{subject}' cannot take {pointer}",
                f"this argument must point to {allowed} memory",
            )
        case "combination":
            ways = [" and ".join(f"__{s}" for s in way) for way in pointer_spaces(subject)]
            message = f"'{subject}' cannot take {pointer} together with its other pointers"
            return message, f"its pointers must be {', or '.join(ways)}"
        case "static":
            message = f"{subject} must have one address space, but this may be {phrase(mask)}"
            return message, "use a separate pointer for each space, or cast it to one"
        case "unknown":
            message = f"cannot tell the address space of a pointer that {subject} sets"
            return message, "write the space in the pointer's type"
        case "integer":
            why = (
                f"it may be {phrase(mask)}" if mask else "no pointer is known to have gone into it"
            )
            message = f"cannot tell the address space of a pointer made from this integer: {why}"
            return message, _KEEP_POINTER if mask else "write the space, as in '(__global int*)n'"


_NO_MOVING: Final = "a cast cannot change a pointer's address space: cast to a type with none"
_KEEP_POINTER: Final = "do the arithmetic on a 'char*', which keeps its space"
