"""Replacing an expression, and then what nobody would write around it.

    *&x    *(p + i)    (p + n) - p    true ? a : b    (c ? &a : &b)->x

become

    x      p[i]        n              a               c ? a.x : b.x

Only the surroundings of a replaced node are looked at, so what the user wrote keeps its form.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.numbers import known_number
from cxx2cl.simplify import sequencing
from cxx2cl.simplify.editor import READ, Editor
from cxx2cl.support.record import replace


def substitute(editor: Editor, old: ir.Expr, new: ir.Expr) -> None:
    holder = editor.parents[old]
    editor.replace(old, new)
    root = places.root(new)  # an object that was only located may now be read
    refold(editor, holder if type(new) is ir.Literal else root if type(root) is ir.Deref else new)


def substitute_all(editor: Editor, old: ir.Expr, new: ir.Expr) -> None:
    """Like `substitute`, where `new` itself was put together and may hold things to fold."""
    if type(new) is ir.Literal:
        substitute(editor, old, new)
        return
    editor.replace(old, new)
    for node in reversed(list(walk.walk(new))):
        if type(node) in _RULES and node in editor.parents:
            assert isinstance(node, ir.Expr)
            _fold(editor, node)
    if new in editor.parents:
        refold(editor, new)


def refold(editor: Editor, holder: Any) -> None:
    """Fold at `holder`, and at each node around it."""
    while isinstance(holder, ir.Expr):
        if _fold(editor, holder):
            return
        holder = editor.parents[holder]
    if type(holder) is ir.If:
        _fold_if(editor, holder)
    elif type(holder) is ir.Evaluate:
        _drop_value(editor, holder)
    elif type(holder) is ir.Loop and holder.step is not None:
        parts = side_effects(editor, holder.step)
        if len(parts) == 1 and parts[0] is not holder.step:
            editor.replace(holder.step, parts[0])


def as_type(value: ir.Expr, t: it.Type) -> ir.Expr:
    """`value`, which flows to a `t`, in a form that can stand wherever a `t` does."""
    have = value.type
    if type(t) is not it.Pointer or type(have) is not it.Pointer:
        return value
    says_more = t.volatile != have.volatile or t.space not in (None, have.space)
    return ir.Cast(value.loc, t, value) if says_more else value


def side_effects(editor: Editor, e: ir.Expr) -> list[ir.Expr]:
    """What is left of `e` if its value is not needed."""
    if not effects.writes(editor.effects.of(e)):
        return []
    if type(e) is ir.Binary and e.op == ",":
        return side_effects(editor, e.left) + side_effects(editor, e.right)
    if type(e) in (ir.Assign, ir.Step, ir.Call, ir.Builtin):
        return [e]
    if type(e) is ir.Conditional or (type(e) is ir.Binary and e.op in ("&&", "||")):
        return [e if e.type is it.VOID else ir.Cast(e.loc, it.VOID, e, explicit=True)]
    if make.qualifiers(e)[1]:
        return [ir.Cast(e.loc, it.VOID, e, explicit=True)]
    place = effects.addressed_place(e)  # which is not read, even if it is volatile
    parts: Sequence[Any] = walk.children(e) if place is None else places.finders(place)
    return [effect for part in parts for effect in side_effects(editor, part)]


def _drop_value(editor: Editor, s: ir.Evaluate) -> None:
    parts = side_effects(editor, s.value)
    if parts != [s.value]:
        editor.splice(s, [ir.Evaluate(s.loc, part) for part in parts])


def _fold(editor: Editor, e: ir.Expr) -> bool:
    rule = _RULES.get(type(e))
    new = rule(editor, e) if rule else None
    if new is None:
        return type(e) is ir.Deref and _read_through(editor, e)
    substitute(editor, e, new)
    return True


def _read_through(editor: Editor, e: ir.Deref) -> bool:
    """A choice of two objects that is only read becomes a choice of two values."""
    choice, place = e.pointer, editor.whole_place(e)
    if type(choice) is not ir.Conditional or ir.Null in (type(choice.then), type(choice.otherwise)):
        return False
    if editor.access(e) != READ or type(place.type) is it.Array or make.qualifiers(place)[1]:
        return False
    # The subscripts are repeated, and come after the condition.
    subscripts = [part.index for part in _path(editor, e, place) if type(part) is ir.Index]
    subscripting = editor.effects.of_all(subscripts)
    if effects.writes(subscripting) or effects.conflict(subscripting, editor.effects.of(choice)):
        return False
    substitute(editor, place, _read_each(choice, _path(editor, e, place)))
    return True


def _path(editor: Editor, inner: ir.Expr, place: ir.Expr) -> list[ir.Expr]:
    """The members, elements and lanes on the way from `inner` out to `place`."""
    steps = [inner]
    while steps[-1] is not place:
        steps.append(editor.parents[steps[-1]])
    return steps[1:]


def _read_each(pointer: ir.Expr, path: list[Any]) -> ir.Expr:
    if type(pointer) is ir.Conditional and ir.Null not in map(type, walk.children(pointer)):
        then, otherwise = _read_each(pointer.then, path), _read_each(pointer.otherwise, path)
        t = path[-1].type if path else make.pointer_type(pointer).target
        return ir.Conditional(pointer.loc, t, pointer.condition, then, otherwise)
    place = _object_at(pointer) or make.deref(pointer)
    for step in path:
        if type(step) is ir.Index:
            place = replace(step, base=place, index=walk.copy(step.index))
        else:
            place = replace(step, **{"object" if type(step) is ir.Member else "vector": place})
    return _known_value(place) or place


def _object_at(pointer: ir.Expr) -> ir.Expr | None:
    """A plainer way to write `*pointer`."""
    if type(pointer) is ir.AddressOf:
        return pointer.object
    if type(pointer) is ir.Binary and pointer.op == "+" and type(pointer.left.type) is it.Pointer:
        return _element(pointer.left, pointer.right)
    return _element(pointer, make.number(pointer.loc, 0)) if _is_plain_decay(pointer) else None


def _element(base: ir.Expr, index: ir.Expr) -> ir.Expr:
    base = base.operand if type(base) is ir.Cast and _is_plain_decay(base) else base
    t = base.type.element if type(base.type) is it.Array else make.pointer_type(base).target
    return ir.Index(base.loc, t, base, index)


def _is_plain_decay(e: ir.Expr) -> bool:
    if type(e) is not ir.Cast or type(e.operand.type) is not it.Array:
        return False
    t = make.pointer_type(e)
    return t.target is e.operand.type.element and t.space is None and not t.volatile


def _known_value(e: ir.Expr) -> ir.Expr | None:
    """The number that a constant holds. It was a variable only because its address was taken."""
    fixed = type(e) is ir.Var and e.variable.space == "constant" and not e.variable.volatile
    value = e.variable.init if type(e) is ir.Var and fixed else None
    return replace(value, loc=e.loc) if type(value) is ir.Literal else None


def _variable(editor: Editor, e: ir.Var) -> ir.Expr | None:
    value = _known_value(e)
    return value if value is not None and editor.access(e) == READ else None


def _deref(editor: Editor, e: ir.Deref) -> ir.Expr | None:
    pointer = e.pointer
    if type(pointer) is not ir.Binary or pointer.op != ",":
        return _object_at(pointer)
    only_read = editor.whole_place(e) is e and editor.access(e) == READ
    if not only_read or type(pointer.right) is not ir.AddressOf:
        return None
    value = replace(pointer, type=e.type, right=pointer.right.object)
    return _passed_through(editor, e, value) or value


def _passed_through(editor: Editor, old: ir.Expr, e: ir.Binary) -> ir.Expr | None:
    """The `value` of `(tmp = value, tmp)`, if `tmp` has no other use."""
    store, read = e.left, e.right
    if type(store) is not ir.Assign or store.op != "=" or type(read) is not ir.Var:
        return None
    alone = is_same(store.target, read) and len(editor.uses(read.variable)) == 2
    if not alone or not read.variable.temporary or type(store.value) is ir.Null:
        return None
    return None if sequencing.must_stay_apart(editor, old, store.value) else store.value


def _address(editor: Editor, e: ir.AddressOf) -> ir.Expr | None:
    return e.object.pointer if type(e.object) is ir.Deref else None


def _index(editor: Editor, e: ir.Index) -> ir.Expr | None:
    if type(e.base) is ir.AddressOf and known_number(e.index) == 0:
        return e.base.object
    if type(e.base) is ir.Binary and e.base.op == "+" and _is_plain_decay(e.base.left):
        # One index, and not two, keeps the access plain to a vectoriser.
        start = known_number(e.base.right)
        if start is not None and e.index.type is it.INT:
            return _element(e.base.left, make.binary("+", e.index, make.number(e.loc, start)))
    return _element(e.base, e.index) if _is_plain_decay(e.base) else None


def _cast(editor: Editor, e: ir.Cast) -> ir.Expr | None:
    inner, t = e.operand, e.type
    if t is it.BOOL and type(inner) is ir.AddressOf and type(inner.object) is ir.Var:
        return make.number(e.loc, 1, it.BOOL)
    if type(inner) is ir.Cast and all(map(_is_integer, (t, inner.type, inner.operand.type))):
        if it.size_of(inner.type) < it.size_of(t):
            return None  # otherwise the inner cast keeps all the bits that the outer one does
        return (
            make.convert(inner.operand, t)
            if it.size_of(t) < 8
            else replace(e, operand=inner.operand)
        )
    # A cast to an empty base and back, as a base that knows its derived class makes.
    if type(inner) is not ir.Cast or type(t) is not it.Pointer or t.space is not None:
        return None
    middle, first = inner.type, inner.operand.type
    if type(middle) is not it.Pointer or type(first) is not it.Pointer or middle.space is not None:
        return None
    same = first.target is t.target and first.volatile == t.volatile and first.const <= t.const
    return inner.operand if same else None


def _is_integer(t: it.Type) -> bool:
    return type(t) is it.Scalar and t.kind in ("signed", "unsigned")


def _not(editor: Editor, e: ir.Unary) -> ir.Expr | None:
    inner = e.operand
    if e.op != "!" or e.type is not it.BOOL:
        return None
    negated = type(inner) is ir.Unary or (type(inner) is ir.Binary and inner.op in ("==", "!="))
    return make.negation(inner) if negated else None


def _binary(editor: Editor, e: ir.Binary) -> ir.Expr | None:
    left, right = e.left, e.right
    if e.op == ",":
        return None if effects.writes(editor.effects.of(left)) else right
    if e.op in ("&&", "||") and e.type is it.BOOL:
        neutral = int(e.op == "&&")
        if (first := known_number(left)) is not None:
            return right if first == neutral else left
        return left if known_number(right) == neutral else None
    if e.op == ">" and _is_within(left, right) and not effects.writes(editor.effects.of(left)):
        return make.number(e.loc, 0, it.BOOL)
    if _is_integer(e.type) and (number := known_number(e)) is not None and _is_nameless(e):
        return make.number(e.loc, number, e.type)
    if e.op in ("==", "!=") and type(left.type) is it.Pointer:
        (a, m), (b, n) = _start_and_offset(left), _start_and_offset(right)
        return (
            make.number(e.loc, int((m == n) == (e.op == "==")), it.BOOL) if is_same(a, b) else None
        )
    if e.op == "+" and _is_integer(e.type) and known_number(left) == 0:
        return right
    if not (type(left.type) is it.Pointer or _is_integer(e.type)) or e.op not in ("+", "-"):
        return None
    if type(right.type) is not it.Pointer:
        return left if known_number(right) == 0 else None
    if type(left) is ir.Binary and left.op == "+" and is_same(left.left, right):
        return make.convert(left.right, e.type)
    return None


def _is_nameless(e: ir.Expr) -> bool:
    return not any(type(node) is ir.Literal and node.constant for node in walk.walk(e))


def _start_and_offset(pointer: ir.Expr) -> tuple[ir.Expr, int]:
    added = pointer.right if type(pointer) is ir.Binary and pointer.op == "+" else None
    offset = known_number(added) if added else None
    return (pointer.left, offset) if type(pointer) is ir.Binary and offset else (pointer, 0)


def _is_within(value: ir.Expr, limit: ir.Expr) -> bool:
    """Whether `value` is a widened int, and `limit` the largest int."""
    widened = type(value) is ir.Cast and value.type is it.LONG and value.operand.type is it.INT
    return widened and known_number(limit) == 2**31 - 1


def is_same(a: ir.Expr, b: ir.Expr) -> bool:
    """Whether two expressions are plainly one value, if nothing is written between them."""
    if type(a) is ir.Literal and type(b) is ir.Literal:
        return a.type is b.type and _is_integer(a.type) and a.value == b.value
    if type(a) is ir.Index and type(b) is ir.Index:
        return not make.qualifiers(a)[1] and is_same(a.base, b.base) and is_same(a.index, b.index)
    if type(a) is ir.Binary and type(b) is ir.Binary:
        return a.op == b.op and is_same(a.left, b.left) and is_same(a.right, b.right)
    if type(a) is ir.Var and type(b) is ir.Var:
        return a.variable is b.variable and not a.variable.volatile
    if type(a) is ir.Member and type(b) is ir.Member:
        return a.field is b.field and not a.field.volatile and is_same(a.object, b.object)
    if type(a) is ir.Deref and type(b) is ir.Deref:
        return not effects.is_volatile(a.pointer) and is_same(a.pointer, b.pointer)
    if type(a) is ir.AddressOf and type(b) is ir.AddressOf:
        return is_same(a.object, b.object)
    if type(a) is ir.Cast and type(b) is ir.Cast:
        alike = a.type is b.type or (_is_plain_decay(a) and _is_plain_decay(b))
        return alike and is_same(a.operand, b.operand)
    return False


def _conditional(editor: Editor, e: ir.Conditional) -> ir.Expr | None:
    truth = known_number(e.condition)
    chosen = None if truth is None else e.then if truth else e.otherwise
    return None if chosen is None or type(chosen) is ir.Null else as_type(chosen, e.type)


def counts_text(function: ir.Function) -> bool:
    return function.kind == "library" and function.name.base in ("strlen", "std_char_traits_length")


def _call(editor: Editor, e: ir.Call) -> ir.Expr | None:
    text = e.args[0] if counts_text(e.function) else None
    if (
        type(text) is not ir.Cast
        or type(text.operand) is not ir.String
        or not _is_plain_decay(text)
    ):
        return None
    return make.number(e.loc, len(text.operand.value.partition(b"\0")[0]), e.type)


def _fold_if(editor: Editor, s: ir.If) -> None:
    truth = known_number(s.condition)
    if truth is None or walk.has_entry(s):
        return
    chosen = s.then if truth else s.otherwise
    editor.splice(s, [chosen] if chosen else [])


_RULES: Final[dict[type, Callable[[Editor, Any], ir.Expr | None]]] = {
    ir.Var: _variable,
    ir.Deref: _deref,
    ir.AddressOf: _address,
    ir.Index: _index,
    ir.Cast: _cast,
    ir.Call: _call,
    ir.Unary: _not,
    ir.Binary: _binary,
    ir.Conditional: _conditional,
}
