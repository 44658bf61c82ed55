"""A library object whose address goes nowhere becomes its members, and the other way round.

    span xs_value = {xs, xs_size};              float *xs_value_data = xs;
    out[0] = xs_value.data[0];                  out[0] = xs_value_data[0];

    Vec self;                                   Vec self = {x, y};
    self.x = x;  self.y = y;

Each function takes a variable's declaration, and returns whether it changed anything.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.simplify import temporaries
from cxx2cl.simplify.editor import ADDRESS, READ, Editor
from cxx2cl.support.record import replace


def split(editor: Editor, s: ir.Declare) -> bool:
    """By one level. A piece that is a struct has a declaration of its own, and so its own turn."""
    whole, t = s.variable, s.variable.type
    if type(t) is not it.Struct or whole.kept_align or any(field.volatile for field in t.fields):
        return False
    uses = editor.uses(whole)
    members = [e for use in uses if type(e := editor.parents[use]) is ir.Member]
    copies = [_copy_to(editor, use) for use in uses if type(editor.parents[use]) is not ir.Member]
    fields = _fields_in_use(t, s.init, members, copied=bool(copies))
    if fields is None or None in copies or not _has_parts(editor, s.init, t):
        return False
    # Through a pointer to an array that is all of the object, nothing else can be reached.
    lone_array = len(t.fields) == 1 and type(t.fields[0].type) is it.Array
    if not lone_array and any(editor.access(e) == ADDRESS for e in members):
        return False
    if any(editor.statement_of(use) is s for use in uses):
        return False
    pieces = {field: _piece(whole, t, field) for field in fields}
    for e in members:
        editor.replace(e, make.var(e.loc, pieces[e.field]))
    for copy in copies:
        assert copy is not None and type(copy.value) is ir.Assign
        source = copy.value.value
        stores = [make.assign(make.var(copy.loc, p), _part(source, f)) for f, p in pieces.items()]
        editor.splice(copy, [ir.Evaluate(copy.loc, store) for store in stores])
    first = s.init
    editor.splice(s, [ir.Declare(s.loc, p, first and _part(first, f)) for f, p in pieces.items()])
    return True


def _fields_in_use(
    t: it.Struct, init: ir.Expr | None, members: list[ir.Member], copied: bool
) -> list[it.Field] | None:
    """Those that get a variable. A union can be split only if it has a single one."""
    used = {e.field for e in members}
    if type(init) is ir.Braces and t.union:
        used.add(init.field or t.fields[0])
    fields = [f for f in t.fields if f in used or not (t.union or f.padding)]
    if any(type(f.type) is it.Array for f in fields) and (
        copied or (init is not None and type(init) is not ir.Braces)
    ):
        return None  # C cannot copy an array
    return None if t.union and len(fields) > 1 else fields


def _has_parts(editor: Editor, value: ir.Expr | None, t: it.Struct) -> bool:
    """Whether `value` can be read one field at a time."""
    if value is None or type(value) is ir.Braces:
        return True
    if type(places.root(value)) is not ir.Var:
        return False  # a driver copies from memory best in one piece
    return places.members(value) is not None and not make.qualifiers(value)[1]


def _copy_to(editor: Editor, use: ir.Var) -> ir.Evaluate | None:
    """The statement `use = other;`, if that is what `use` is in."""
    store = editor.parents[use]
    if type(store) is not ir.Assign or store.target is not use:
        return None
    statement, source = editor.parents[store], places.root(store.value)
    assert type(use.type) is it.Struct
    other = type(source) is ir.Var and source.variable is not use.variable
    plain = type(statement) is ir.Evaluate and other and _has_parts(editor, store.value, use.type)
    return statement if plain else None


def _part(value: ir.Expr, field: it.Field) -> ir.Expr:
    if type(value) is not ir.Braces:
        return make.member(walk.copy(value), field)
    assert type(value.type) is it.Struct
    position = 0 if value.type.union else value.type.fields.index(field)
    return (
        value.items[position] if position < len(value.items) else make.zero(value.loc, field.type)
    )


def _piece(whole: ir.Variable, t: it.Struct, field: it.Field) -> ir.Variable:
    own = field.name.strip("_")
    if field.base or (len(t.fields) == 1 and not whole.temporary):
        name, temporary = whole.name, whole.temporary or type(field.type) is it.Struct
    else:
        name, temporary = f"{whole.name}_{own}", True
        if whole.temporary and not field.loc.file.system:
            name = own
        elif whole.temporary and own[-1:].isdigit():  # a tuple's index says less than the value
            name = ir.NAMELESS
        elif whole.temporary and whole.name in ("self", "result", ir.NAMELESS):
            name = f"{t.name.word.removesuffix('_value')}_{own}"
    piece = ir.Variable(name, field.type, whole.loc, temporary=temporary, reference=field.reference)
    piece.const = whole.const and not temporary
    if type(field.type) is it.Array:
        piece.align = max(whole.align or 0, t.align or 0, field.align or 0) or None
    return piece


def gather(editor: Editor, s: ir.Declare) -> bool:
    """An object that is filled field by field, before anything else sees it, gets braces."""
    whole, t = s.variable, s.variable.type
    if type(t) is not it.Struct or s.init is not None:
        return False
    statements = editor.sequence_of(s)
    tops: Counter[Any] = Counter(
        editor.child_towards(editor.parents[s], use) for use in editor.uses(whole)
    )
    stored: list[ir.Member] = []
    last: ir.Stmt = s
    for statement in statements[statements.index(s) + 1 :]:
        member = _member_stored(statement, whole) if tops[statement] == 1 else None
        if member is not None:
            stored.append(member)
            last = statement
        elif tops[statement] or type(statement) not in (ir.Declare, ir.Evaluate):
            break
    named = replace(whole, temporary=True)
    pieces = {e.field: _piece(named, t, e.field) for e in stored}
    # Clearing what the constructor left alone may cost time.
    missing = [] if t.union else [f for f in t.fields if f not in pieces and not f.padding]
    if any(type(field.type) in (it.Array, it.Struct) for field in missing):
        return False
    if not pieces or (t.union and len(pieces) > 1):
        return False
    fields = list(pieces) if t.union else t.fields[: max(map(t.fields.index, pieces)) + 1]
    items = [
        make.var(s.loc, pieces[f]) if f in pieces else make.zero(s.loc, f.type) for f in fields
    ]
    braces = ir.Braces(s.loc, t, items, fields[0] if t.union else None)
    for e in stored:
        editor.replace(e, make.var(e.loc, pieces[e.field]))
    editor.splice(s, [ir.Declare(s.loc, piece) for piece in pieces.values()])
    editor.splice(last, [last, ir.Declare(s.loc, whole, braces)])
    return True


def _member_stored(s: ir.Stmt, whole: ir.Variable) -> ir.Member | None:
    """The `whole.f` of `whole.f = value;` or `whole.f.g = value;`."""
    if type(s) is not ir.Evaluate or type(s.value) is not ir.Assign or s.value.op != "=":
        return None
    member = target = s.value.target
    while type(member) is ir.Member and type(member.object) is not ir.Var:
        member = member.object
    if type(member) is not ir.Member or make.qualifiers(target)[1]:
        return None
    own = type(member.object) is ir.Var and member.object.variable is whole
    return member if own and (member is target or not it.holds(member.type, it.Array)) else None


def own_binding(editor: Editor, s: ir.Declare) -> bool:
    """A structured binding that is the only name of its part becomes a variable.

    int *q = &q_r.first;            int q = q_r.first;
    """
    name, pointer = s.variable, s.init
    if not name.reference or type(pointer) is not ir.AddressOf:
        return False
    path, root = places.members(pointer.object), places.root(pointer.object)
    if not path or path[-1].base or type(root) is not ir.Var or not root.variable.temporary:
        return False
    home, part = editor.declares.get(root.variable), pointer.object
    if home is None or editor.parents[home] is not editor.parents[s] or home.init is None:
        return False
    if type(part.type) is it.Array or effects.is_volatile(pointer) or make.qualifiers(part)[1]:
        return False
    if not all(use is root or _is_apart(editor, use, path) for use in editor.uses(root.variable)):
        return False
    const = make.pointer_type(make.var(s.loc, name)).const
    value = replace(name, type=part.type, reference=False, const=const, restrict=False)
    value.align = path[-1].align
    editor.splice(s, [ir.Declare(s.loc, value, part)])
    temporaries.point_uses_at(editor, name, value)
    return True


def _is_apart(editor: Editor, use: ir.Expr, path: list[it.Field]) -> bool:
    """Whether `use` of an object stays away from the part at `path`."""
    for field in path:
        member = editor.parents[use]
        if type(member) is not ir.Member or (type(use.type) is it.Struct and use.type.union):
            return False
        if member.field is not field:
            last = editor.whole_place(member)
            return editor.access(member) == READ or not (
                type(last) is ir.Member and last.field.base
            )
        use = member
    return False
