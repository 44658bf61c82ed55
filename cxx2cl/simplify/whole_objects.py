"""`memcpy` and its kin work on whole objects, if the pointers have types and the size fits them.

    memcpy(&bits, &x, 4);                       bits = as_uint(x);
    memcpy(row, in + at, n * sizeof(float));    for (int i = 0; i < n; ++i) row[i] = from[i];

Each side is accessed in its own type. Where those differ in size, the bytes pass through a union.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.ir.numbers import known_number
from cxx2cl.simplify import tidy
from cxx2cl.simplify.editor import Callees, Editor
from cxx2cl.simplify.typed_pointers import TypedPointers
from cxx2cl.source.location import Location, bare

_NAMES: Final = ("memcpy", "memmove", "memset", "memcmp")
_LARGEST_UNION: Final = 256

Element = Callable[[ir.Expr], ir.Expr]  # the object at an index


def run(module: ir.Module, context: Context) -> None:
    if not any(map(_name, module.functions)):
        return
    rewriter, callees = _Rewriter(module, context), Callees()
    for function in list(module.functions):
        calls = [call for call in context.index.of(function, ir.Call) if _name(call.function)]
        if calls and not _name(function):
            editor = Editor(function, callees)
            for call in reversed(calls):
                rewriter.rewrite(editor, call)
            if editor.changes:
                tidy.tidy(editor)
                context.index.forget(function)
    remove_uncalled(module, context.index)


def _name(function: ir.Function) -> str | None:
    name = function.name.base.strip("_").removeprefix("builtin_")
    ours = function.kind == "library" and len(function.params) == 3
    return name if ours and name in _NAMES else None


class _Rewriter:
    def __init__(self, module: ir.Module, context: Context) -> None:
        self._module = module
        self._pointers = TypedPointers(module, context.index)
        self._unions: dict[tuple[it.Type, it.Type], it.Struct] = {}
        self._comparers: dict[tuple[it.Type, it.Type, int], ir.Function] = {}

    def rewrite(self, editor: Editor, call: ir.Call) -> None:
        name, size = _name(call.function), known_number(call.args[2])
        first = self._pointers.behind(call.args[0], size)
        second = self._pointers.behind(call.args[1], size)
        host = editor.parents[call]
        if first is None or size == 0:
            return
        if name == "memcmp":
            if second and size and self._can_pun(size, _target(first), _target(second), it.UINT):
                self._compare(editor, call, first, second, size)
        elif type(host) is ir.Evaluate and type(editor.parents[host]) is ir.Block:
            if name == "memset":
                made = _fill(call, first)
            else:
                made = self._copy(call, first, second, size) if second else None
            if made:
                for s in made:
                    s.loc = bare(host.loc)
                editor.splice(host, made)

    def _copy(
        self, call: ir.Call, to: ir.Expr, source: ir.Expr, size: int | None
    ) -> list[ir.Stmt] | None:
        t, u = _target(to), _target(source)
        made: list[ir.Stmt] = []
        written, read = _held(to, "to", made), _held(source, "from", made)
        apart = _name(call.function) == "memcpy" or (_is_number(t) and size == it.size_of(t))
        alike = t is u or (_is_number(t) and _is_number(u) and it.size_of(t) == it.size_of(u))
        if apart and alike and (count := _count(call.args[2], t, made)):
            return made + _each(count, lambda i: _assign(written(i), _as(t, read(walk.copy(i)))))
        if size is None or not self._can_pun(size, t, u):
            return None
        bits = self._loaded(call.loc, read, u, t, size, made)
        count = make.number(call.loc, size // it.size_of(t))
        return made + _each(count, lambda i: _assign(written(i), bits(walk.copy(i))))

    def _can_pun(self, size: int, *types: it.Type) -> bool:
        pointers = any(it.holds(t, it.Pointer) for t in types)
        whole = all(size % it.size_of(t) == 0 for t in types)
        return size <= _LARGEST_UNION and whole and not pointers

    def _loaded(
        self,
        loc: Location,
        read: Element,
        old: it.Type,
        new: it.Type,
        size: int,
        made: list[ir.Stmt],
    ) -> Element:
        """Copy `size` bytes of `old` objects aside, to be read as `new` ones."""
        counts = [size // it.size_of(t) for t in (old, new)]
        types = [it.array_of(t, n) if n > 1 else t for t, n in zip((old, new), counts, strict=True)]
        union = self._unions.get((types[0], types[1]))
        if union is None:
            fields = [it.Field("from", types[0], loc, 0), it.Field("to", types[1], loc, 0)]
            union = it.Struct(it.Name("bit_cast"), loc, union=True, fields=fields, size=size)
            self._unions[types[0], types[1]] = it.new_type(union)
        bits = ir.Variable("bits", union, loc, temporary=True)

        def side(n: int, i: ir.Expr) -> ir.Expr:
            whole = make.member(make.var(loc, bits), union.fields[n])
            return make.element(whole, i) if counts[n] > 1 else whole

        made.append(ir.Declare(loc, bits))
        made += _each(
            make.number(loc, counts[0]), lambda i: _assign(side(0, i), read(walk.copy(i)))
        )
        return lambda i: side(1, i)

    def _compare(self, editor: Editor, call: ir.Call, a: ir.Expr, b: ir.Expr, size: int) -> None:
        key = _target(a), _target(b), size
        if key not in self._comparers:
            self._comparers[key] = self._comparer(call.function, *key)
        editor.replace(call, ir.Call(call.loc, it.INT, self._comparers[key], [a, b]))

    def _comparer(self, by_bytes: ir.Function, a: it.Type, b: it.Type, size: int) -> ir.Function:
        """It compares words, and then the bytes of the first two that differ."""
        loc = bare(by_bytes.loc)
        body: list[ir.Stmt] = []
        params, words = [], []
        for name, t in (("a", a), ("b", b)):
            params.append(ir.Variable(name, it.pointer_to(t, const=True), loc))
            words.append(self._loaded(loc, _elements(params[-1]), t, it.UINT, size, body))

        def step(i: ir.Expr) -> list[ir.Stmt]:
            pair = [ir.Variable(name, it.UINT, loc) for name in "xy"]
            void = it.pointer_to(it.VOID, const=True)
            args = [make.convert(make.address(make.var(loc, word)), void) for word in pair]
            order = ir.Call(loc, it.INT, by_bytes, [*args, make.number(loc, 4, it.ULONG)])
            differ = make.binary("!=", make.var(loc, pair[0]), make.var(loc, pair[1]))
            return [
                *[ir.Declare(loc, v, at(walk.copy(i))) for v, at in zip(pair, words, strict=True)],
                ir.If(loc, differ, ir.Block(loc, [ir.Return(loc, order)])),
            ]

        body += [*_each(make.number(loc, size // 4), step), ir.Return(loc, make.number(loc, 0))]
        called = it.Name(f"memcmp_{size}", display="memcmp")
        helper = ir.Function(called, loc, it.INT, params, ir.Block(loc, body))
        helper.kind = "library"
        functions = self._module.functions
        functions.insert(functions.index(by_bytes) + 1, helper)
        return helper


def _fill(call: ir.Call, to: ir.Expr) -> list[ir.Stmt] | None:
    loc, t = call.loc, _target(to)
    made: list[ir.Stmt] = []
    written = _held(to, "to", made)
    byte, count = _byte(call.args[1]), _count(call.args[2], t, made)
    if byte is None or count is None or it.holds(t, it.Pointer):
        return None
    if byte == 0 and not _is_number(t):
        zero = ir.Variable("zero", t, loc, const=True, temporary=True)
        made.append(ir.Declare(loc, zero, make.zero(loc, t)))
        value = make.var(loc, zero)
    elif byte == 0:
        value = make.zero(loc, t)
    elif type(t) is it.Scalar and t.kind != "float":
        number = int.from_bytes(bytes([byte] * t.size), "little", signed=t.kind == "signed")
        value = make.number(loc, number, t)
    else:
        return None
    return made + _each(count, lambda i: _assign(written(i), walk.copy(value)))


def _byte(value: ir.Expr) -> int | None:
    negated = value.operand if type(value) is ir.Unary and value.op == "-" else None
    number = known_number(negated or value)
    return None if number is None else (-number if negated else number) & 0xFF


def _count(size: ir.Expr, t: it.Type, made: list[ir.Stmt]) -> ir.Expr | None:
    """How many `t` there are in `size` bytes, if that is plainly a whole number."""
    each, known = it.size_of(t), known_number(size)
    if known is not None:
        return None if known % each else make.number(size.loc, known // each)
    if type(size) is not ir.Binary or size.op != "*":
        return None
    for count, factor in ((size.left, size.right), (size.right, size.left)):
        if (known := known_number(factor)) and known % each == 0:
            if known > each:
                count = make.binary("*", count, make.number(size.loc, known // each, size.type))
            elif type(count) is ir.Cast and count.operand.type in (it.INT, it.UINT):
                count = count.operand
            variable = ir.Variable("count", count.type, size.loc, temporary=True)
            made.append(ir.Declare(size.loc, variable, count))
            return make.var(size.loc, variable)
    return None


def _each(count: ir.Expr, body: Callable[[ir.Expr], list[ir.Stmt]]) -> list[ir.Stmt]:
    loc, t = bare(count.loc), count.type
    if known_number(count) == 1:
        return body(make.number(loc, 0))
    i = ir.Variable("i", t, loc, temporary=True)
    test = make.binary("<", make.var(loc, i), count)
    step = ir.Step(loc, t, "++", make.var(loc, i), postfix=False)
    start: list[ir.Stmt] = [ir.Declare(loc, i, make.number(loc, 0, t))]
    return [ir.Loop(loc, "for", start, test, step, ir.Block(loc, body(make.var(loc, i))))]


def _assign(to: ir.Expr, value: ir.Expr) -> list[ir.Stmt]:
    if type(to.type) is not it.Array:
        return [ir.Evaluate(bare(to.loc), make.assign(to, value))]
    length = make.number(to.loc, to.type.length)
    return _each(length, lambda i: _assign(make.element(to, i), make.element(value, walk.copy(i))))


def _held(pointer: ir.Expr, name: str, made: list[ir.Stmt]) -> Element:
    variable = ir.Variable(name, pointer.type, pointer.loc, temporary=True)
    made.append(ir.Declare(pointer.loc, variable, pointer))
    return _elements(variable)


def _elements(pointer: ir.Variable) -> Element:
    def at(i: ir.Expr) -> ir.Expr:
        first = make.var(pointer.loc, pointer)
        return make.deref(first) if type(i) is ir.Literal else make.element(first, i)

    return at


def _as(t: it.Type, value: ir.Expr) -> ir.Expr:
    if value.type is t:
        return value
    assert isinstance(t, it.Scalar | it.Vector)
    name = t.name if isinstance(t, it.Scalar) else f"{t.element.name}{t.lanes}"
    return ir.Builtin(value.loc, t, f"as_{name}", [value])


def _is_number(t: it.Type) -> bool:
    return type(t) in (it.Scalar, it.Vector)


def _target(pointer: ir.Expr) -> it.Type:
    return make.pointer_type(pointer).target
