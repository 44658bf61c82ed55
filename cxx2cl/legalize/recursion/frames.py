"""What a call keeps while it waits for another, and the statements that make a call.

A variable stays an ordinary one if it can, and is copied to `stack[top]` by a call after which it
is needed. It is a resident of the frame, with no other home, if a deeper call may reach it or if it
is too large to copy.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.recursion import stores
from cxx2cl.legalize.recursion.addresses import Object
from cxx2cl.legalize.recursion.bodies import bind, body_of
from cxx2cl.legalize.recursion.flow import Flow
from cxx2cl.legalize.recursion.routines import Routines, Site
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location, bare

_LARGEST_COPIED: Final = 64  # bytes
_LARGEST_STACK: Final = 512 << 10  # all the private memory that NVIDIA gives a work-item


class Frames:
    def __init__(self, routines: Routines, depth: int) -> None:
        self._routines, self._depth = routines, depth
        self._loc = loc = bare(routines.head.loc)
        self.top = ir.Variable(ir.STACK_TOP, it.INT, loc, temporary=True)
        self._constants: list[ir.Stmt] = []
        self._fields: dict[ir.Variable, it.Field] = {}
        self._steady = self._steady_parameters()
        residents = {routine: self._choose(routine) for routine in routines.all}
        self._steady -= {variable for found in residents.values() for variable in found}
        for param in routines.params:
            self._prepare(param)

        self._site = ir.Variable("site", it.INT, loc, temporary=True)
        held = [variable for found in residents.values() for variable in found]
        has_residents = bool(held)
        held += [variable for site in routines.waiting for variable in site.kept]
        held += [self._site] * (len(routines.waiting) > 1)
        frame = self._struct(list(dict.fromkeys(held)))
        # The deepest call waits for none, but it has its residents too.
        self._stack = ir.Variable("stack", it.array_of(frame, depth + has_residents), loc)
        self._stack.temporary = True
        size = it.size_of(self._stack.type)
        if size > _LARGEST_STACK:
            raise self._too_large(frame, size)
        self.record = ir.Stack(depth, frame.size, size, has_residents) if routines.waiting else None
        for routine, found in residents.items():
            self._move_in(routine, found)

    # What the frame holds

    def _steady_parameters(self) -> set[ir.Variable]:
        """Those that have one value at all depths."""
        routines = self._routines
        changing = {
            variable
            for own in routines.addresses.values()
            for variable in own.changed | own.escaped
        }
        for site in routines.sites:
            pairs = zip(site.callee.params, site.call.args, strict=True)
            changing.update(param for param, arg in pairs if not make.is_variable(arg, param))
        return {param for param in routines.params if param not in changing}

    def _choose(self, routine: ir.Function) -> list[ir.Variable]:
        """Set what each site keeps, and return the residents."""
        body, addresses = body_of(routine), self._routines.addresses[routine]
        sites = [site for site in self._routines.waiting if site.caller is routine]
        after = Flow(body).live_after([site.statement for site in sites])
        live = {site: after[site.statement] & site.scope for site in sites}
        declares = {s.variable: s for s in control.statements_in([body]) if type(s) is ir.Declare}
        lasting = {variable for found in live.values() for variable in found} - self._steady
        reached: set[Object] = {target for site in sites for target in site.lent}
        reached.update(target for held in lasting for target in addresses.holders.get(held, ()))
        touched = addresses.changed | addresses.escaped
        residents, copied = [], []
        for variable in (*routine.params, *declares):
            if variable not in reached and variable not in lasting:
                continue
            if variable in declares and variable not in touched and _is_fixed(declares[variable]):
                self._constants.append(declares[variable])
            elif variable in reached or not _is_copied(variable):
                residents.append(variable)
            else:
                copied.append(variable)
        stores.replace_anywhere(body, {s: [] for s in self._constants})
        for site in sites:
            site.kept = [variable for variable in copied if variable in live[site]]
        return residents

    def _prepare(self, param: ir.Variable) -> None:
        if param in self._steady and param in self._routines.all[0].params:
            return
        param.const = param.reference = param.restrict = False
        if _is_handle(param.type) and param.type is not it.opaque("event_t"):
            raise SourceError(
                param.loc,
                f"'{param.name}' cannot change in a recursion: it is an image or a sampler",
                "pass it on as it is, under the same name",
            )

    def _struct(self, held: list[ir.Variable]) -> it.Struct:
        name = self._routines.name
        base = f"{self._routines.host.name.base}_frame"
        frame = it.Struct(it.Name(base, word="frame"), self._loc, union=False, fields=[])
        names: list[str] = []
        for variable in held:
            if _is_handle(variable.type) or variable.kept_align:
                message = f"'{variable.name}' cannot be kept while '{name}' calls itself"
                raise SourceError(variable.loc, message, "declare it in a function that it calls")
            wish = {ir.NAMELESS: "value", "this": "self"}.get(variable.name, variable.name)
            numbered = (f"{wish}_{n}" if n > 1 else wish for n in range(1, len(held) + 1))
            names.append(next(one for one in numbered if one not in names))
            field = it.Field(names[-1], variable.type, self._loc, 0, variable.volatile)
            field.align = variable.align
            self._fields[variable] = field
        frame.fields = sorted(self._fields.values(), key=_alignment, reverse=True)
        for field in frame.fields:
            field.offset = frame.size + -frame.size % _alignment(field)
            frame.size = field.offset + it.size_of(field.type)
        frame.size += -frame.size % it.align_of(frame)
        frame.comment = f"What a call of {name} keeps while it waits for a deeper one."
        if self._site in self._fields:
            frame.comment += f"\n`{self._fields[self._site].name}` says which call it waits for."
        return it.new_type(frame)

    def _too_large(self, frame: it.Struct, size: int) -> SourceError:
        largest = max(self._fields, key=lambda variable: it.size_of(variable.type))
        error = SourceError(
            self._loc,
            f"'{self._routines.name}' needs {size:,} bytes of private memory to recurse "
            f"{self._depth:,} deep, and a work-item may have {_LARGEST_STACK:,}",
            "lower the depth with [[cxx2cl::recursion_depth(N)]], or keep less across the call",
        )
        share = f"{it.size_of(largest.type):,} of each frame's {frame.size:,} bytes"
        return error.note(largest.loc, f"'{largest.name}' takes {share}")

    def _move_in(self, routine: ir.Function, residents: list[ir.Variable]) -> None:
        body = body_of(routine)
        stores.remove_declarations(body, set(residents))
        bind(routine, {variable: self.place(variable) for variable in residents})
        passed = [param for param in routine.params if param in residents]
        body.body[:0] = [store(self.place(p), make.var(self._loc, p)) for p in passed]

    # Statements

    def place(self, variable: ir.Variable) -> ir.Expr:
        frame = make.element(make.var(self._loc, self._stack), make.var(self._loc, self.top))
        return make.member(frame, self._fields[variable])

    def awaited(self) -> ir.Expr:
        """The number of the site at which the top frame waits."""
        return self.place(self._site) if self._site in self._fields else make.number(self._loc, 1)

    def compare_top(self, op: str, number: int) -> ir.Expr:
        return make.binary(op, make.var(self._loc, self.top), make.number(self._loc, number))

    def step(self, op: str) -> ir.Stmt:
        top = make.var(self._loc, self.top)
        return ir.Evaluate(self._loc, ir.Step(self._loc, it.INT, op, top, postfix=False))

    def declarations(self) -> list[ir.Stmt]:
        routines, loc = self._routines, self._loc
        made = list(self._constants)
        if routines.waiting:
            made += [ir.Declare(loc, self._stack)] if self._fields else []
            made.append(ir.Declare(loc, self.top, make.number(loc, 0)))
            made += [ir.Declare(loc, result) for result in routines.results.values()]
        others = [param for param in routines.params if param not in routines.all[0].params]
        for param in others:
            param.name = "self" if param.name == "this" else param.name
        return made + [ir.Declare(loc, param) for param in others]

    def call(
        self,
        site: Site,
        args: list[ir.Expr],
        kept: Mapping[ir.Variable, ir.Variable],
        *,
        has_frame: bool = False,
    ) -> list[ir.Stmt]:
        """All but the jump. `kept` gives the variable that now holds each value to keep."""
        loc = bare(site.statement.loc)
        early, passing = self._passing(site, args, loc)
        made = early
        if site.number:
            if not has_frame:
                made.append(when(self.compare_top("==", self._depth), [self._overflow()]))
            if self._site in self._fields:
                made.append(store(self.awaited(), site.number))
            made += [store(self.place(v), make.var(loc, now)) for v, now in kept.items()]
            passing.append(self.step("++"))
        made += passing
        for s in made:
            s.loc = site.statement.loc if s is made[0] else loc
        return made

    def _passing(
        self, site: Site, args: list[ir.Expr], loc: Location
    ) -> tuple[list[ir.Stmt], list[ir.Stmt]]:
        """The arguments that must be evaluated ahead, and the assignments to the parameters."""
        exposed = self._routines.addresses[site.caller].exposed
        pairs = [
            p for p in zip(site.callee.params, args, strict=True) if not make.is_variable(*p[::-1])
        ]
        early: list[ir.Stmt] = []
        passing: list[ir.Stmt] = []
        changed: set[ir.Variable] = set()
        for param, arg in pairs:
            indirect = any(type(n) in (ir.Deref, ir.Index, ir.Builtin) for n in walk.walk(arg))
            stale = changed.intersection(variables_in(arg)) or (indirect and changed & exposed)
            if stale or not effects.is_pure(arg):
                held = ir.Variable(f"next_{param.name}", param.type, loc, temporary=True)
                early.append(ir.Declare(loc, held, arg))
                arg = make.var(loc, held)
            passing.append(store(make.var(loc, param), arg))
            changed.add(param)
        return early, passing

    def _overflow(self) -> ir.Stmt:
        cause = (
            f"{self._routines.name} recurses more than {self._depth} deep: "
            "raise --recursion-depth, or its [[cxx2cl::recursion_depth]]"
        )
        return ir.Fail(self._loc, cause.encode(errors="surrogateescape"))


def _is_handle(t: it.Type) -> bool:
    t = it.innermost(t)
    return type(t) is it.Opaque and t.name.endswith("_t")


def _is_fixed(s: ir.Declare) -> bool:
    """Whether all depths would give the variable the same value."""
    nodes = list(walk.walk(s.init)) if s.init and not s.variable.volatile else []
    plain = (ir.Literal, ir.Symbol, ir.String, ir.Null, ir.Braces, ir.Cast, ir.VectorLiteral)
    is_sampler = s.variable.type is it.opaque("sampler_t")
    return is_sampler or (bool(nodes) and all(type(n) in (*plain, ir.Unary) for n in nodes))


def _is_copied(variable: ir.Variable) -> bool:
    t = variable.type
    movable = type(t) not in (it.Array, it.Opaque) and not variable.volatile
    return movable and it.size_of(t) <= _LARGEST_COPIED


def _alignment(field: it.Field) -> int:
    return max(field.align or 1, it.align_of(field.type))
