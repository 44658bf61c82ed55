"""The IR as text, for `--dump`: close to C, with every cast and every grouping shown.

A space that is not yet known is `?`. Variables that share a name are numbered: `tmp`, `tmp#2`.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Enum, Name, Opaque, Pointer, Scalar, Struct, Type, Vector


def dump(module: ir.Module) -> str:
    return _Printer().module(module)


def describe(type: Type) -> str:
    """A type, read from left to right: `*global const float`, `[4]int`."""
    return _Printer().type(type)


def _spelled(name: Name) -> str:
    return f"{name.base}<{', '.join(name.details)}>" if name.details else name.base


class _Names:
    """Gives each object its own name, by numbering repeats."""

    def __init__(self) -> None:
        self._given: dict[object, str] = {}
        self._counts: dict[str, int] = {}

    def of(self, owner: object, wish: str) -> str:
        if owner not in self._given:
            count = self._counts[wish] = self._counts.get(wish, 0) + 1
            self._given[owner] = wish if count == 1 else f"{wish}#{count}"
        return self._given[owner]


class _Printer:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._globals = _Names()
        self._locals = _Names()
        self._types: list[Struct | Enum] = []
        self._seen: set[Type] = set()

    def module(self, module: ir.Module) -> str:
        for struct in module.structs:
            self.type(struct)
        for variable in module.constants:
            self._lines.append(self._variable(variable, variable.init))
        for function in module.functions:
            self._function(function, function in module.exported)
        code, self._lines = self._lines, [f"pragma {text}" for text in module.pragmas]
        self._lines += [f"macro {name} = {value}" for name, value in module.kept_macros.items()]
        for type in self._types:  # the list grows as fields are printed
            self._definition(type)
        return "\n".join(self._lines + code).lstrip("\n") + "\n"

    def type(self, type: Type) -> str:
        match type:
            case Scalar():
                return type.name
            case Vector():
                return f"{type.element.name}{type.lanes}"
            case Opaque():
                return f"{type.access} {type.name}" if type.access else type.name
            case Pointer():
                qualifiers = "const " * type.const + "volatile " * type.volatile
                return f"*{type.space or '?'} {qualifiers}{self.type(type.target)}"
            case Array():
                length = self._expr(type.bound) if type.bound else type.length
                return f"[{length}]{self.type(type.element)}"
            case Struct() | Enum():
                if type not in self._seen:
                    self._seen.add(type)
                    self._types.append(type)
                return self._globals.of(type, _spelled(type.name))
        raise TypeError(type)

    def _definition(self, type: Struct | Enum) -> None:
        if isinstance(type, Enum):
            constants = ", ".join(f"{name.base} = {value}" for name, value in type.constants)
            self._lines.append(f"enum {self.type(type)}: {type.underlying.name} {{{constants}}}")
            return
        keyword = "union" if type.union else "struct"
        self._lines.append(f"{keyword} {self.type(type)}, {type.size} bytes")
        self._lines += [f"  {f.name}: {self.type(f.type)} at {f.offset}" for f in type.fields]

    def _function_name(self, function: ir.Function) -> str:
        prefix = f"_{function.letters}_" if function.letters else ""
        return self._globals.of(function, prefix + _spelled(function.name))

    def _function(self, function: ir.Function, exported: bool) -> None:
        self._locals = _Names()
        kind = "kernel" if function.kernel else "function" if function.body else "external"
        params = [self._variable(p, None) for p in function.params] + ["..."] * function.variadic
        head = f"{'exported ' * exported}{kind} {self._function_name(function)}"
        self._lines += ["", f"{head}({', '.join(params)}): {self.type(function.result)}"]
        if function.body:
            self._nested(function.body.body, "")

    def _variable_name(self, variable: ir.Variable) -> str:
        names = self._globals if variable.space in ("constant", "global") else self._locals
        return names.of(variable, variable.name)

    def _variable(self, variable: ir.Variable, init: ir.Expr | None) -> str:
        space = "" if variable.space == "private" else f"{variable.space} "
        qualifiers = space + "const " * variable.const + "volatile " * variable.volatile
        text = f"{self._variable_name(variable)}: {qualifiers}{self.type(variable.type)}"
        return f"{text} = {self._expr(init)}" if init else text

    def _nested(self, statements: list[ir.Stmt], indent: str) -> None:
        for statement in statements:
            self._statement(statement, indent + "  ")

    def _statement(self, s: ir.Stmt, indent: str) -> None:
        self._lines.append(indent + self._head(s))
        match s:
            case ir.Block():
                self._nested(s.body, indent)
            case ir.If():
                self._nested(s.then.body, indent)
                if s.otherwise:
                    self._lines.append(f"{indent}else")
                    self._nested(s.otherwise.body, indent)
            case ir.Lifetime():
                self._nested([s.construct, s.destroy], indent)
            case ir.Loop() | ir.Switch():
                self._nested(s.body.body, indent)

    def _head(self, s: ir.Stmt) -> str:
        keyword = type(s).__name__.lower()
        match s:
            case ir.Block() | ir.Break() | ir.Continue():
                return keyword
            case ir.Declare():
                return f"var {self._variable(s.variable, s.init)}"
            case ir.Evaluate():
                return self._expr(s.value)
            case ir.If():
                return f"if {self._expr(s.condition)}"
            case ir.Loop():
                return self._loop(s)
            case ir.Switch() | ir.Case() | ir.Return():
                bare = "default" if isinstance(s, ir.Case) else keyword
                return f"{keyword} {self._expr(s.value)}" if s.value else bare
            case ir.Label() | ir.Goto():
                return f"{keyword} {s.name}"
            case ir.Lifetime():
                return f"lifetime of {self._variable_name(s.variable)}"
            case ir.Fail():
                return f"fail {repr(s.cause)[1:]}"
            case ir.Pragma():
                return f"pragma {s.text}"
            case ir.Asm():
                operands = [f" {text}({self._expr(e)})" for text, e in s.outputs + s.inputs]
                return f"asm {repr(s.template)[1:]}{''.join(operands)}"
        raise TypeError(s)

    def _loop(self, s: ir.Loop) -> str:
        init = ", ".join([self._head(inner) for inner in s.init])
        condition, step = [self._expr(e) if e else "" for e in (s.condition, s.step)]
        head = f"for {init}; {condition}; {step}" if s.kind == "for" else f"{s.kind} {condition}"
        pragmas = [f" [{name} {self._expr(e)}]" if e else f" [{name}]" for name, e in s.pragmas]
        return head + "".join(pragmas)

    def _list(self, values: list[ir.Expr]) -> str:
        return ", ".join([self._expr(value) for value in values])

    def _inner(self, e: ir.Expr) -> str:
        text = self._expr(e)
        grouped = ir.Binary | ir.Assign | ir.Conditional | ir.Unary | ir.Deref | ir.AddressOf
        return f"({text})" if isinstance(e, grouped) else text

    def _expr(self, e: ir.Expr) -> str:
        match e:
            case ir.Literal():
                type = self.type(e.type)
                return repr(e.value) if type == "int" else f"{e.value!r}:{type}"
            case ir.Symbol():
                return e.name
            case ir.Null():
                return "null"
            case ir.String():
                return repr(e.value)[1:]
            case ir.Var():
                return self._variable_name(e.variable)
            case ir.Member():
                return f"{self._inner(e.object)}.{e.field.name}"
            case ir.Deref():
                return f"*{self._inner(e.pointer)}"
            case ir.Index():
                return f"{self._inner(e.base)}[{self._expr(e.index)}]"
            case ir.Swizzle():
                return f"{self._inner(e.vector)}.{e.text}"
            case ir.AddressOf():
                return f"&{self._inner(e.object)}"
            case ir.Cast():
                word = "cast" if e.explicit else "to"
                return f"{word}<{self.type(e.type)}>({self._expr(e.operand)})"
            case ir.Unary():
                return e.op + self._inner(e.operand)
            case ir.Step():
                return self._inner(e.target) + e.op if e.postfix else e.op + self._inner(e.target)
            case ir.Binary():
                return f"{self._inner(e.left)} {e.op} {self._inner(e.right)}"
            case ir.Assign():
                return f"{self._expr(e.target)} {e.op} {self._expr(e.value)}"
            case ir.Conditional():
                arms = f"{self._inner(e.then)} : {self._inner(e.otherwise)}"
                return f"{self._inner(e.condition)} ? {arms}"
            case ir.Call():
                return f"{self._function_name(e.function)}({self._list(e.args)})"
            case ir.Builtin():
                return f"{e.name}({self._list(e.args)})"
            case ir.VectorLiteral():
                return f"{self.type(e.type)}({self._list(e.parts)})"
            case ir.Braces():
                return f"{{{f'.{e.field.name} = ' if e.field else ''}{self._list(e.items)}}}"
        raise TypeError(e)
