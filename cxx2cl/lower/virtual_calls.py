"""A virtual call, or a `dynamic_cast`, is a `switch` over the number in the object.

    shape.area()

becomes a call of

    static int call_Shape_area(const Shape *this) {
        switch (this->class_id) {
        case class_Square: return Square_area((const Square *)this);
        case class_Circle: return Circle_area((const Circle *)this);
        }
        fail "a virtual call on an object with an unknown class_id";
    }

It cannot fail if only this program's constructors can have made the object.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import inheritance, names, refusals
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.dispatch import Dispatcher, Forward
from cxx2cl.lower.functions import Lowered
from cxx2cl.source.location import NOWHERE
from cxx2cl.typed import describe, polymorphism
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Class, Function, base_paths
from cxx2cl.typed.polymorphism import Path, Way

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit

_UNKNOWN = b" an object with an unknown class_id"


class VirtualCalls:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._made: dict[Function | st.Type, _Switch] = {}

    def dispatcher(self, function: Function) -> Lowered:
        """For a virtual method, or what stands for a `dynamic_cast`."""
        casts = function.kind == "dynamic_cast"
        key = function.type if casts else function
        if key not in self._made:
            self._made[key] = (_Cast if casts else _Call)(self._unit, function)
        return self._made[key].dispatcher.lowered


class _Switch:
    """A dispatcher whose first parameter points to a `source`."""

    def __init__(
        self, unit: Unit, function: Function, source: Class, name: it.Name, cause: bytes
    ) -> None:
        self._unit, self._function, self._source = unit, function, source
        self._loc = function.loc
        self._shared: dict[Hashable, list[ir.Expr]] = {}  # the numbers of each case
        self._done: set[int] = set()
        self.dispatcher = made = Dispatcher(unit, function, name, cause + _UNKNOWN)
        path, vptr = polymorphism.own_vptr(source)
        shapes, pointer = unit.types.shapes, make.var(self._loc, made.function.params[0])
        holders = [source, *(base.decl for base in path)]
        fields = [f for h in holders for f in shapes.of(h).paths[h.primary or vptr]]
        made.selector = make.member(make.deref(pointer), *fields)
        foreign = [cls for cls in unit.program.foreign_classes if base_paths(cls, source)]
        made.exhaustive = not foreign
        for cls in foreign:
            if not cls.unimplemented:
                unit.defer(partial(self._add, cls, is_built=False))
        unit.class_numbers.watch(partial(self._add, is_built=True))

    def _add(self, cls: Class, *, is_built: bool) -> None:
        for path in base_paths(cls, self._source):
            number = cls.numbers[polymorphism.offset_of(path)]
            if number not in self._done and (case := self._case(cls, path, is_built=is_built)):
                self._done.add(number)
                key, forward = case
                label = self._unit.class_numbers.literal(self._loc, number)
                if key in self._shared:
                    self._shared[key].append(label)
                else:
                    self._shared[key] = self.dispatcher.add(label, forward)

    def _case(self, cls: Class, path: Path, *, is_built: bool) -> tuple[Hashable, Forward] | None:
        """What to do for this subobject, and a key that is equal if that is the same."""
        raise NotImplementedError


class _Call(_Switch):
    def __init__(self, unit: Unit, method: Function) -> None:
        assert isinstance(method.parent, Class)
        name = names.function_name(method)
        name.base, name.display = f"call_{name.base}", f"virtual {name.display}"
        super().__init__(unit, method, method.parent, name, b"a virtual call on")

    def _case(self, cls: Class, path: Path, *, is_built: bool) -> tuple[Hashable, Forward] | None:
        overrider, way = polymorphism.final_overrider(cls, path, self._function)
        if overrider.pure:
            cause = f"a call of the pure virtual method {describe.qualified_name(overrider)}"
            return overrider, _failing(cause)
        if not is_built and overrider in self._unit.program.host_overriders:
            return None
        if overrider.body is None:
            self.dispatcher.lowered.errors.append(refusals.undefined_overrider(cls, overrider))
            return None
        callee = self._unit.callee(overrider)
        if callee.idle and overrider.kind == "destructor":
            return None, lambda b, args: b.out.append(ir.Return(self._loc, None))
        return (overrider, way), partial(self._forward, overrider, callee, way)

    def _forward(
        self, overrider: Function, callee: Lowered, way: Way, b: Builder, args: list[ir.Expr]
    ) -> ir.Expr:
        call = self.dispatcher.call(callee, [_moved(b, args[0], way), *args[1:]])
        path = polymorphism.covariance(overrider, self._function)
        if not path:
            return call
        may_be_null = type(overrider.type.result) is st.Pointer
        result = b.temporary(call, "result") if may_be_null else call
        t = self.dispatcher.function.result
        return inheritance.moved_pointer(
            b, result, t, path[-1].decl, path, down=False, may_be_null=may_be_null
        )


class _Cast(_Switch):
    def __init__(self, unit: Unit, cast: Function) -> None:
        source, self._target = polymorphism.cast_source(cast), polymorphism.returned_class(cast)
        self._gives_null = type(cast.type.result) is st.Pointer
        target = names.type_name(self._target).base if self._target else "void"
        name = it.Name(
            f"cast_{names.type_name(source).base}_to_{target}",
            [names.type_words(cast.type.result)],
            f"dynamic_cast<{describe.type_name(cast.type.result)}>",
            "cast",
        )
        super().__init__(unit, cast, source, name, b"dynamic_cast of")
        if self._gives_null:
            loc, made = cast.loc, self.dispatcher.function
            absent = make.negation(make.convert(make.var(loc, made.params[0]), it.BOOL))
            null = ir.Return(loc, ir.Null(loc, made.result))
            self.dispatcher.prologue.append(ir.If(loc, absent, ir.Block(loc, [null])))

    def _case(self, cls: Class, path: Path, *, is_built: bool) -> tuple[Hashable, Forward]:
        way = polymorphism.cast_way(cls, path, self._target)
        if way is not None:
            return way, lambda b, args: _moved(b, args[0], way)
        if self._gives_null:
            return None, lambda b, args: ir.Null(self._loc, self.dispatcher.function.result)
        return None, _failing("uncaught exception: std::bad_cast")


def _moved(b: Builder, pointer: ir.Expr, way: Way) -> ir.Expr:
    place = inheritance.along(b, make.deref(pointer), way.top, list(way.down), down=True)
    for base in way.up:
        place = inheritance.upward(b, place, base)
    return make.address(place)


def _failing(cause: str) -> Forward:
    return lambda b, args: b.out.append(ir.Fail(NOWHERE, cause.encode(errors="replace")))
