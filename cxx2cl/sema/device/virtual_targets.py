"""Gives a body to each overrider that a virtual call may reach, and to no other.

A call may reach the classes that the program constructs, and those that it may be handed: by the
host, or by another program that shares a buffer.
"""

from __future__ import annotations

from cxx2cl.sema.declarations import bodies
from cxx2cl.sema.device import reach, used_code
from cxx2cl.sema.unit import Unit
from cxx2cl.source.location import Location
from cxx2cl.typed import polymorphism, tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import qualified_name, signature
from cxx2cl.typed.entities import Class, Function, base_paths


class Targets:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._seen: used_code.Seen = {}
        self._callers: dict[Function, dict[Function, Location]] = {}  # of each virtual method
        self._constructed: dict[Class, None] = {}
        self._foreign: dict[ty.Type, None] = {}  # the types of what may come from outside
        self._harmless: set[walk.Node] = set()  # casts through which no bytes arrive

    def define_more(self) -> bool:
        """Whether this has found code that was not known to be used."""
        unit, program, found = self._unit, self._unit.program, False
        for function, node in used_code.unseen_nodes(unit, self._seen):
            self._visit(function, node)
        exports = unit.options.all_spaces or not program.kernels
        for function in program.kernels + program.functions * exports:
            self._foreign |= {p.type: None for p in (*function.params, function.this) if p}
        for entity in self._seen:
            if isinstance(entity, Function) and entity.kind in ("constructor", "destructor"):
                assert isinstance(entity.parent, Class)
                self._constructed[entity.parent] = None
        program.foreign_classes = _classes_behind(list(self._foreign), program.classes)
        concrete = [cls for cls in program.foreign_classes if not cls.unimplemented]
        for cls in dict.fromkeys([*self._constructed, *concrete]):
            for method in self._callers if cls.polymorphic else ():
                assert isinstance(method.parent, Class)
                for path in base_paths(cls, method.parent):
                    overrider, _ = polymorphism.final_overrider(cls, path, method)
                    found |= not overrider.pure and self._use(cls, overrider, self._callers[method])
        bodies.check_used(unit)
        return found

    def _use(self, cls: Class, overrider: Function, callers: dict[Function, Location]) -> bool:
        unit, loc = self._unit, next(iter(callers.values()))
        bodies.check_body(overrider, loc)
        if cls not in self._constructed and self._leave_out(cls, overrider, loc):
            return False
        if overrider.body is None and not overrider.faults:
            return False  # lowering knows whether a kernel needs it
        for caller, at in callers.items():
            unit.uses.setdefault(caller.state, {}).setdefault(overrider, at)
        return overrider not in self._seen

    def _leave_out(self, cls: Class, overrider: Function, loc: Location) -> bool:
        """A class that only the host could construct may be one that is meant to stay there."""
        unit = self._unit
        if overrider not in unit.program.host_overriders:
            bodies.check_used(unit)
            need = reach.host_need(unit, overrider) if unit.faulty else None
            if need is None and (overrider.body is not None or overrider.faults):
                return False
            unit.program.host_overriders.add(overrider)
            why = f"'{signature(overrider)}' " + ("is host code" if need else "has no definition")
            message = f"this call fails if the host gives it a '{qualified_name(cls)}': {why}"
            unit.warn("undefined-function", loc, message)
        return True

    def _visit(self, function: Function, node: walk.Node) -> None:
        method = None
        match node:
            case tree.Call(virtual=True) if node.object is not None:
                method = node.function
            case tree.EntityRef(entity=Function(virtual=True) as addressed):
                method = addressed
            case tree.Aggregate(type=ty.ClassType() as t):
                self._constructed[t.decl] = None
            case tree.New(place=place):
                while type(place) is tree.Convert:
                    self._harmless.add(place)
                    place = place.operand
            case tree.Binary(op="==" | "!="):
                self._harmless |= {node.left, node.right}
            case tree.Expr() if node not in self._harmless:
                self._foreign |= dict.fromkeys(_made_from_bytes(node))
        if method is not None:
            self._callers.setdefault(method, {}).setdefault(function, node.loc)


def _made_from_bytes(e: tree.Expr) -> list[ty.Type]:
    """The types of the objects that `e` lets something other than a constructor fill."""
    match e:
        case tree.Convert(type=ty.Pointer() as t, operand=tree.Expr(type=ty.Pointer() as source)):
            return [] if source.target.bare is t.target.bare else [source, t]
        case tree.Reinterpret() if e.object.type.bare is not e.type.bare:
            return [ty.pointer_to(e.object.type), ty.pointer_to(e.type)]
        case tree.Convert(type=ty.Pointer()) | tree.BitCast():
            return [e.type]
        case tree.Member() if e.field.parent.key == "union" and not e.field.loc.file.bundled:
            return [e.type]
        case tree.VarRef() if e.variable.start and ty.class_of(ty.innermost(e.variable.type)):
            return [e.variable.type]  # the host may set it by name
        case tree.Call() if e.function.c_linkage and e.function.body is None:
            return [e.function.type.result, *e.function.type.params]
    return []


def _classes_behind(types: list[ty.Type], classes: list[Class]) -> list[Class]:
    """The polymorphic classes of the objects that objects of these types hold or lead to."""
    derived: dict[Class, list[Class]] = {}
    for cls in classes:
        for base in cls.bases:
            derived.setdefault(base.decl, []).append(cls)
    found: dict[Class, None] = {}
    seen: set[tuple[Class, str]] = set()
    pending = [(t, "whole") for t in types]
    for t, role in pending:
        t = ty.innermost(t)
        if isinstance(t, (ty.Pointer, ty.Reference)):
            pending.append((t.target, "target"))
        elif isinstance(t, ty.ClassType) and (t.decl, role) not in seen:
            cls = t.decl
            seen.add((cls, role))
            if cls.polymorphic and role != "base" and not cls.virtual_base:
                found[cls] = None
            pending += [(other.type, role) for other in derived.get(cls, ()) if role == "target"]
            pending += [(base.decl.type, "base") for base in cls.bases]
            pending += [(field.type, "whole") for field in cls.fields]
    return [cls for cls in classes if cls in found and cls.complete]
