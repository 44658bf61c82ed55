"""The numbers that pointers and indices are known to differ by.

    float *middle = a + 11 / 2;     middle - a                              5
                                    (p + 9 * (i + 1)) - &p[9 * i]           9

An expression is taken as a sum of multiples of unknown terms, and is known if those cancel.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.numbers import known_number
from cxx2cl.simplify import sequencing
from cxx2cl.simplify.editor import READ, Editor

Sum = dict[Hashable, int]  # the factor of each term

_ONE: Final = "one"
_MOST_VARIABLES: Final = 32  # that are opened for one question


def known(editor: Editor, e: ir.Expr) -> int | None:
    """The value of the integer `e`, if it has no effect and is always the same small number."""
    if effects.writes(editor.effects.of(e)):
        return None
    # A small number passes through a cast between words unchanged.
    while type(e) is ir.Cast and _is_word(e.type) and _is_word(e.operand.type):
        e = e.operand
    return _small(_Reader(editor, e).sum(e))


def between(editor: Editor, start: ir.Declare, end: ir.Expr) -> int | None:
    """How far the pointer `end` lies from the value that `start` gave its variable, if known."""
    assert start.init is not None
    effect = editor.effects.of(start.init)
    if effects.writes(effect | editor.effects.of(end)):
        return None
    reader = _Reader(editor, end)
    found = _small(_added(reader.sum(end), reader.sum(start.init), -1))
    return found if found and sequencing.survives(editor, effect, start, [end]) else None


class _Reader:
    """Each term has the value that it would have at the expression `at`."""

    def __init__(self, editor: Editor, at: ir.Expr) -> None:
        self._editor = editor
        self._at = at
        self._budget = _MOST_VARIABLES

    def sum(self, e: ir.Expr) -> Sum:
        if (number := known_number(e)) is not None:
            return {_ONE: number}
        if (value := self._first_value(e)) is not None:
            return self.sum(value)
        found = None
        if type(e) is ir.Binary:
            found = self._operation(e)
        elif type(e) is ir.AddressOf and type(e.object) is ir.Index:
            found = _added(self._start(e.object.base), self.sum(e.object.index), 1)
        elif type(e) is ir.Cast and make.is_decay(e):
            same = (
                type(t := e.operand.type) is it.Array and make.pointer_type(e).target is t.element
            )
            found = self._start(e.operand) if same else None
        elif type(e) is ir.Cast and _keeps_the_value(e):
            found = self.sum(e.operand)
        return {self._term(e): 1} if found is None else found

    def _start(self, base: ir.Expr) -> Sum:
        return {self._term(base): 1} if type(base.type) is it.Array else self.sum(base)

    def _operation(self, e: ir.Binary) -> Sum | None:
        if e.op not in ("+", "-", "*", "/") or not (_is_word(e.type) or type(e.type) is it.Pointer):
            return None
        left, right = self.sum(e.left), self.sum(e.right)
        a, b = _number(left), _number(right)
        if e.op == "/":
            return {_ONE: a // b} if a is not None and b is not None and a >= 0 < b else None
        if e.op != "*":
            found = _added(left, right, 1 if e.op == "+" else -1)
        elif a is not None or b is not None:
            found = _added({}, right, a) if a is not None else _added({}, left, b or 0)
        else:
            return None
        if _number(found) is not None:
            return None if _small(found) is None else found
        return None if e.type is it.UINT else found  # which may wrap before it is widened

    def _first_value(self, e: ir.Expr) -> ir.Expr | None:
        """What a variable or its member was initialised with, if that would give the same here."""
        if type(e) is ir.Member:
            whole = e.object
            while (value := self._first_value(whole)) is not None:
                whole = value
            if type(whole) is not ir.Braces or type(t := whole.type) is not it.Struct or t.union:
                return None
            return dict(zip(t.fields, whole.items, strict=False)).get(e.field)
        editor = self._editor
        s = editor.declares.get(e.variable) if type(e) is ir.Var else None
        if s is None or s.init is None or s.variable.volatile or not self._budget:
            return None
        self._budget -= 1
        effect = editor.effects.of(s.init)
        if editor.accesses(s.variable) != {READ} or effects.writes(effect) or editor.has_labels:
            return None
        return s.init if sequencing.survives(editor, effect, s, [self._at]) else None

    def _term(self, e: walk.Node) -> Hashable:
        """Equal for two expressions that are written alike."""
        assert isinstance(e, ir.Expr)
        if type(e) is ir.Literal:
            return e.type, repr(e.value)
        if (value := self._first_value(e)) is not None:
            return self._term(value)
        marks = ("variable", "field", "op", "function", "name", "text", "value")
        own = [getattr(e, mark, None) for mark in marks]
        pointer = type(e.type) is it.Pointer  # whose qualifiers do not count
        own += [type(e), pointer, make.pointer_type(e).target if pointer else e.type]
        return (*own, *map(self._term, walk.children(e)))


def _keeps_the_value(e: ir.Cast) -> bool:
    old, new = e.operand.type, e.type
    if type(old) is it.Pointer and type(new) is it.Pointer:
        return old.target is new.target
    return _is_word(old) and _is_word(new) and it.size_of(new) == 8


def _is_word(t: it.Type) -> bool:
    return t in (it.INT, it.UINT, it.LONG, it.ULONG)


def _added(first: Sum, second: Sum, factor: int) -> Sum:
    return first | {term: first.get(term, 0) + factor * n for term, n in second.items()}


def _number(total: Sum) -> int | None:
    unknown = any(factor for term, factor in total.items() if term is not _ONE)
    return None if unknown else total.get(_ONE, 0)


def _small(total: Sum) -> int | None:
    """One that every word holds."""
    number = _number(total)
    return number if number is not None and 0 <= number < 2**31 else None
