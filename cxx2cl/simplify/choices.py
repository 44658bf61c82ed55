"""A reference that is only read becomes a value, so that it needs no tag.

    const float *m = c ? &in[i] : &x;           const float m = c ? in[i] : x;
    sum += *m * *m;                             sum += m * m;

If the object may change before it is read, the choice is kept in place of the pointer:

    const float *m = c ? &in[i] : &x;           bool first = c;
    out[0] = *m;                                out[0] = first ? in[i] : x;
    out[1] = *m;                                out[1] = first ? in[i] : x;
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node
from cxx2cl.simplify import folding, lending, sequencing, temporaries
from cxx2cl.simplify.editor import ADDRESS, READ, Editor
from cxx2cl.support.record import replace

LARGEST_COPY: Final = 256  # bytes


def is_choice(editor: Editor, pointer: ir.Expr) -> bool:
    """Whether `pointer` is, or points into, one of several objects."""
    place = effects.addressed_place(pointer)
    if place is not None:
        whole = places.root(place)
        return type(whole) is ir.Deref and is_choice(editor, whole.pointer)
    if type(pointer) is ir.Call:
        return pointer.function in editor.callees.choosers
    return type(pointer) is ir.Conditional


def can_be_copied(pointer: it.Type) -> bool:
    """Whether a variable can hold a copy of what a `pointer` points to."""
    if type(pointer) is not it.Pointer or pointer.volatile or pointer.target is it.VOID:
        return False
    t = pointer.target
    if type(t) is it.Struct:
        small = bool(t.fields) and t.size <= LARGEST_COPY
        return small and not any(map(_must_stay_in_place, it.parts(t)))
    return type(t) not in (it.Array, it.Opaque) and t is not it.HALF


def _must_stay_in_place(t: it.Type) -> bool:
    return type(t) is it.Opaque or (type(t) is it.Struct and any(f.volatile for f in t.fields))


def reads_of(editor: Editor, reference: ir.Variable) -> list[ir.Expr] | None:
    """Where the object is read, or lent to a function that reads it; None if more happens to it."""
    reads = [reading(editor, use) for use in editor.uses(reference)]
    return None if None in reads else [read for read in reads if read is not None]


def reading(editor: Editor, pointer: ir.Expr) -> ir.Expr | None:
    """What is read through `pointer`, or `pointer` if it is lent. None if more happens."""
    if lending.is_lent_to_read(editor, pointer):
        return pointer
    holder = editor.parents[pointer]
    if type(holder) is not ir.Deref:
        return None
    place, access = editor.whole_place(holder), editor.access(holder)
    if access == ADDRESS and type(address := editor.parents[place]) is ir.AddressOf:
        return reading(editor, address)
    return place if access == READ else None


def is_surely_read(editor: Editor, reads: list[ir.Expr], start: ir.Stmt | None) -> bool:
    """A reference past the end of a buffer does no harm until it is read."""
    for read in reads:
        param = lending.receiver(editor, read)
        reader = editor.callees.readers.get(param) if param else None
        if (reader is None or reader.always) and sequencing.surely_follows(editor, read, start):
            return True
    return False


def to_value(editor: Editor, s: ir.Declare) -> bool:
    variable, pointer = s.variable, s.init
    if not variable.reference or pointer is None or not can_be_copied(variable.type):
        return False
    t = make.pointer_type(make.var(s.loc, variable))
    choice = is_choice(editor, pointer)
    if (
        t.space is not None
        or type(pointer) is ir.Null
        or (type(t.target) is it.Struct and not choice)
    ):
        return False
    reads = reads_of(editor, variable)
    if not reads or any(editor.statement_of(read) is s for read in reads):
        return False
    if not (is_surely_read(editor, reads, s) or is_safe_to_read(pointer, editor.declares)):
        return False
    if not is_unchanged(editor, reads, s):
        return False
    value = replace(variable, type=t.target, reference=False, restrict=False)
    value.const = t.const and not variable.temporary
    read = ir.Deref(pointer.loc, t.target, pointer)
    editor.splice(s, [ir.Declare(s.loc, value, read)])
    folding.refold(editor, read)
    temporaries.point_uses_at(editor, variable, value)
    return True


def are_first(editor: Editor, reads: list[ir.Expr]) -> bool:
    """Whether the function writes nothing that its caller can reach before `reads`."""
    writes = effects.writes(editor.callees.summaries.of(editor.function))
    return not writes or is_unchanged(editor, reads, None)


def is_unchanged(editor: Editor, reads: list[ir.Expr], start: ir.Stmt | None) -> bool:
    """Whether nothing that a pointer can reach is written from `start` up to each of `reads`."""
    # A subscript is evaluated before its element is read.
    inside = editor.effects.of_all(reads)
    return not effects.conflict(effects.MEMORY, inside) and sequencing.survives(
        editor, effects.MEMORY, start, reads
    )


def is_safe_to_read(
    pointer: ir.Expr, declares: Mapping[ir.Variable, ir.Declare], seen: Sequence[ir.Expr] = ()
) -> bool:
    """Whether `pointer` surely points to an object that has a value. `seen` were just read.

    A driver may drop all code that leads to a call with an argument that was never set.
    """
    if type(pointer) is ir.Conditional:
        seen = [*seen, *_surely_read(pointer.condition)] if effects.is_pure(pointer) else ()
        arms = pointer.then, pointer.otherwise
        return all(is_safe_to_read(arm, declares, seen) for arm in arms)
    place = make.deref(pointer)
    if type(place) is ir.Var:
        s = declares.get(place.variable)
        # What is copied out of a struct may never have been set.
        if s is None or (s.init is not None and type(s.init) is not ir.Member):
            return True
    return any(folding.is_same(place, other) for other in seen)


def _surely_read(e: Node) -> list[ir.Expr]:
    """The objects that evaluating `e` reads, or reads a part of."""
    if effects.addressed_place(e) is not None:
        return []
    lazy = type(e) is ir.Conditional or (type(e) is ir.Binary and e.op in ("&&", "||"))
    inner = [
        read for part in walk.children(e)[: 1 if lazy else None] for read in _surely_read(part)
    ]
    return [e, *inner] if isinstance(e, (ir.Var, ir.Member, ir.Deref, ir.Index)) else inner


def to_selector(editor: Editor, s: ir.Declare) -> bool:
    variable, choice = s.variable, s.init
    if not variable.reference or type(choice) is not ir.Conditional:
        return False
    reads = reads_of(editor, variable)
    if reads is None or any(editor.statement_of(read) is s for read in reads):
        return False
    if effects.writes(editor.effects.of(choice)):
        return False
    made: list[ir.Stmt] = []
    selection = _selection(choice, variable, None, made)
    editor.insert(made, before=s)
    editor.splice(s, [])
    temporaries.replace_uses(editor, variable, lambda _: walk.copy(selection))
    return True


def _is_harmless(pointer: ir.Expr) -> bool:
    """Whether the object can be located even if it is not chosen."""
    place = pointer.object if type(pointer) is ir.AddressOf else pointer
    while type(place) is ir.Member and type(pointer) is ir.AddressOf:
        place = place.object
    addressed = type(pointer) is ir.AddressOf and type(place) in (ir.Index, ir.Deref)
    return all(_is_sum(part) for part in (walk.children(place) if addressed else [place]))


def _is_sum(e: Node) -> bool:
    """Whether `e` only adds and multiplies variables, and so cannot trap."""
    if type(e) is ir.Binary and e.op not in ("+", "-", "*", "&"):
        return False
    if type(e) is ir.Var:
        return not e.variable.volatile
    plain = type(e) in (ir.Literal, ir.Binary, ir.Cast, ir.Member)
    return plain and all(map(_is_sum, walk.children(e)))


def _selection(
    pointer: ir.Expr, variable: ir.Variable, guard: ir.Expr | None, made: list[ir.Stmt]
) -> ir.Expr:
    """`pointer` as a choice between variables, which `made` declares. `guard` says if it counts."""

    def saved(name: str, value: ir.Expr, t: it.Type) -> ir.Expr:
        holder = ir.Variable(name, t, variable.loc, temporary=True)
        made.append(ir.Declare(variable.loc, holder, value))
        return make.var(value.loc, holder)

    def guarded(test: ir.Expr) -> ir.Expr:
        return test if guard is None else ir.Binary(test.loc, it.BOOL, "&&", walk.copy(guard), test)

    if type(pointer) is not ir.Conditional:
        option, t = walk.copy(pointer), variable.type
        if guard is not None and not _is_harmless(pointer):
            option = ir.Conditional(option.loc, t, walk.copy(guard), option, ir.Null(option.loc, t))
        return saved(f"{variable.name}_option", option, t)
    first = saved(f"{variable.name}_is_first", guarded(walk.copy(pointer.condition)), it.BOOL)
    then = _selection(pointer.then, variable, first, made)
    otherwise = _selection(pointer.otherwise, variable, guarded(make.negation(first)), made)
    return ir.Conditional(pointer.loc, variable.type, first, then, otherwise)
