"""Functions, statements and variables."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any, Final

from cxx2cl.dialect.pragmas import CONTRACT_OFF
from cxx2cl.emit import literals
from cxx2cl.emit.conversions import matched
from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.names import Named
from cxx2cl.emit.page import INDENT, WIDTH, Page
from cxx2cl.emit.precedence import ASSIGNMENT, POSTFIX, at_least
from cxx2cl.emit.survey import Survey
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import BOOL, VOID, Type
from cxx2cl.opencl.reserved import RARELY
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace


class Statements:
    def __init__(
        self,
        page: Page,
        declarators: Declarators,
        expressions: Expressions,
        names: dict[Named, str],
        survey: Survey,
    ) -> None:
        self._unused = survey.unused
        self._overloaded = survey.overloaded()
        self._is_library = any(function.external for function in survey.bodies)
        self._page = page
        self._types = declarators
        self._print = expressions
        self._names = names

    # Program scope

    def constants(self, variables: list[ir.Variable]) -> None:
        self._print.constant = True
        for variable in variables:
            self._page.define(variable)
            self._page.comment(variable.comment, variable.loc)
            # Two libraries may have one header's constants.
            linkage = "static " if self._is_library and not variable.external else ""
            self._variable(variable, variable.init, variable.loc, linkage)
        self._print.constant = False

    def function(self, function: ir.Function) -> None:
        page = self._page
        page.define(function)
        page.gap()
        page.comment(function.comment, function.loc)
        parameters = [" ".join(self._types.variable(p)) for p in function.params]
        parameters += ["..."] * function.variadic
        declarator = f"{self._names[function]}({', '.join(parameters) or 'void'})"
        head = self._types.declare(function.result, declarator)
        internal = function.body is not None and not function.external
        specifier = "__kernel " if function.kernel else "static " if internal else ""
        # An internal function has a name of its own.
        kept = [a for a in function.attributes if a.name != "overloadable" or not internal]
        if function in self._overloaded and all(a.name != "overloadable" for a in kept):
            kept.append(ir.Attribute("overloadable", []))
        if kept:
            attributes = ", ".join([self._attribute(a) for a in kept])
            page.line(f"{specifier}__attribute__(({attributes}))", function.loc)
            specifier = ""
        if function.body is None:
            page.line(f"{head};", function.loc)
            return
        page.open(specifier + head, function.loc)
        self._body(function.body, {self._names[parameter] for parameter in function.params})
        page.close()

    def _attribute(self, attribute: ir.Attribute) -> str:
        args = [
            self._types.name(a) if isinstance(a, Type) else self._print.number(a)
            for a in attribute.args
        ]
        return f"{attribute.name}({', '.join(args)})" if args else attribute.name

    # Sequences

    def _body(self, block: ir.Block, taken: Container[str] = ()) -> None:
        """What stands between braces that are already written, where `taken` are declared."""
        statements = self._flattened(block.body)
        while len(statements) == 1 and type(statements[0]) is ir.Block:
            inner = self._flattened(statements[0].body)
            if any(type(s) is ir.Declare and self._names[s.variable] in taken for s in inner):
                break
            self._page.comments(comments.before(statements[0].loc))
            statements = inner
        self._sequence(_pragma_first(statements))
        self._page.comments(comments.after(block.loc))

    def _flattened(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        """Without unused constants, and without the braces of blocks that scope nothing."""
        flat: list[ir.Stmt] = []
        waiting: comments.Comments = ()  # of what is left out
        for s in statements:
            if type(s) is ir.Block and not any(map(self._is_scoped, s.body)):
                kept, waiting = self._flattened(s.body), waiting + comments.before(s.loc)
            elif type(s) is ir.Declare and s.variable in self._unused:
                own = s.variable.comment
                kept = []
                waiting += tuple(c for c in comments.before(s.loc) if c.comment != own)
            elif not waiting:
                flat.append(s)
                continue
            else:
                kept = [s]
            if kept and waiting:
                kept[0] = replace(kept[0], loc=comments.carrying(kept[0].loc, waiting))
                waiting = ()
            flat += kept
            waiting += comments.after(s.loc)
        if flat and waiting:
            flat[-1] = replace(flat[-1], loc=comments.carrying(flat[-1].loc, last=waiting))
        return flat

    def _is_scoped(self, s: ir.Stmt) -> bool:
        return s.variable not in self._unused if type(s) is ir.Declare else type(s) is ir.Pragma

    def _sequence(self, statements: list[ir.Stmt]) -> None:
        for index, statement in enumerate(statements):
            if statement.loc.comment:
                self._page.comments(comments.before(statement.loc))
            if isinstance(statement, (ir.Case, ir.Label)):
                self._label(statement, statements[index + 1 : index + 2])
            else:
                _WRITERS[type(statement)](self, statement)
            if type(statement.loc) is comments.Carrier:
                self._page.comments(statement.loc.after)

    def _label(self, s: ir.Case | ir.Label, following: list[ir.Stmt]) -> None:
        if isinstance(s, ir.Label):
            text = self._names[s.name]
        else:
            text = "default" if s.value is None else f"case {self._print.number(s.value)}"
        # C99 allows a label only on a statement.
        labelled = following and not isinstance(following[0], (ir.Declare, ir.Pragma))
        self._page.dedent()
        self._page.line(f"{text}:" if labelled else f"{text}:;", s.loc)
        self._page.indent += INDENT

    def _block(self, s: ir.Block) -> None:
        self._page.open("", s.loc)
        self._body(s)
        self._page.close()

    # Simple statements

    def _declare(self, s: ir.Declare) -> None:
        if own := s.variable.comment:
            for shown in comments.before(s.loc):
                own = own.removeprefix(shown.comment or "")  # a remark on its spaces may follow
            self._page.comment(own.strip(), s.variable.loc)
        self._variable(s.variable, s.init, s.loc)

    def _variable(
        self, variable: ir.Variable, init: ir.Expr | None, loc: Location, linkage: str = ""
    ) -> None:
        page, head = self._page, linkage + " ".join(self._types.variable(variable))
        if not isinstance(init, ir.Braces):
            page.line(f"{head} = {self._print.item(init)};" if init else f"{head};", loc)
            return
        items = self._print.items(init)
        line = f"{head} = {{{items}}};"
        if len(page.indent) + len(line) <= WIDTH:
            page.line(line, loc)
        else:
            page.open(f"{head} =", loc)
            page.line(items, loc, hang="")
            page.close(";", loc)

    def _evaluate(self, s: ir.Evaluate) -> None:
        self._page.line(f"{self._print.value(s.value)[0]};", s.loc)

    def _return(self, s: ir.Return) -> None:
        if s.value is not None and s.value.type is not VOID:
            self._page.line(
                f"return {at_least(ASSIGNMENT, self._print.converted(s.value))};", s.loc
            )
            return
        if s.value is not None:  # C does not return a void expression
            self._evaluate(ir.Evaluate(s.loc, s.value))
        self._page.line("return;", s.loc)

    def _goto(self, s: ir.Goto) -> None:
        self._page.line(f"goto {self._names[s.name]};", s.loc)

    def _break(self, s: ir.Break) -> None:
        self._page.line("break;", s.loc)

    def _continue(self, s: ir.Continue) -> None:
        self._page.line("continue;", s.loc)

    def _pragma(self, s: ir.Pragma) -> None:
        self._page.pragma(s.text, s.loc)

    def _asm(self, s: ir.Asm) -> None:
        outputs = [f"{_constraint(c)}({self._print.value(e)[0]})" for c, e in s.outputs]
        inputs = [f"{_constraint(c)}({self._print.exact(e)[0]})" for c, e in s.inputs]
        groups = [outputs, inputs, [_constraint(clobber) for clobber in s.clobbers]]
        while groups and not groups[-1]:
            groups.pop()
        operands = "".join(f" : {', '.join(group)}".rstrip() for group in groups)
        keyword = "__asm__ volatile" if s.volatile else "__asm__"
        self._page.line(f"{keyword}({literals.string(s.template)}{operands});", s.loc)

    # Control flow

    def _if(self, s: ir.If) -> None:
        page = self._page
        condition = self._print.condition(s.condition)
        if _is_rare(s.then):
            self._print.macros.add(RARELY)
            condition = f"{RARELY}({condition})"
        page.open(f"if ({condition})", s.loc)
        self._body(s.then)
        while s.otherwise and (rest := self._flattened(s.otherwise.body)):
            page.dedent()
            if len(rest) > 1 or not isinstance(rest[0], ir.If):
                page.open("} else", s.otherwise.loc)
                self._body(s.otherwise)
                break
            s = rest[0]
            page.open(f"}} else if ({self._print.condition(s.condition)})", s.loc)
            page.comments(comments.before(s.loc))
            self._body(s.then)
        page.close()

    def _switch(self, s: ir.Switch) -> None:
        promoted_bool = isinstance(s.value, ir.Cast) and s.value.operand.type is BOOL
        value = self._print.exact(s.value) if promoted_bool else self._print.value(matched(s.value))
        self._page.open(f"switch ({at_least(ASSIGNMENT, value)})", s.loc)
        self._body(s.body)
        self._page.close()

    def _loop(self, s: ir.Loop) -> None:
        page = self._page
        clause = self._first_clause(s.init)
        if clause is None:
            page.open("", s.loc)
            self._sequence(s.init)
        for name, argument in s.pragmas:
            count = "" if argument is None else at_least(POSTFIX, self._print.converted(argument))
            page.pragma(f"{name} {count}", s.loc)
        condition = "" if s.condition is None else self._print.condition(s.condition)
        if s.kind == "for":
            step = "" if s.step is None else self._print.value(s.step)[0]
            rest = f" {condition}".rstrip() + ";" + f" {step}".rstrip()
            page.open(f"for ({clause or ''};{rest})", s.loc)
        else:
            page.open("do" if s.kind == "do" else f"while ({condition})", s.loc)
        self._body(s.body)
        if s.kind == "do" and s.condition is not None:
            page.close(f" while ({condition});", s.condition.loc)
        else:
            page.close()
        if clause is None:
            page.close()

    def _first_clause(self, init: list[ir.Stmt]) -> str | None:
        """The start of a `for`, or None if one clause cannot hold these statements."""
        values = [s.value for s in init if isinstance(s, ir.Evaluate)]
        if len(values) == len(init):
            return ", ".join([self._print.value(value)[0] for value in values])
        declares = [s for s in init if isinstance(s, ir.Declare)]
        parts = [self._types.variable(s.variable) for s in declares]
        if len(declares) < len(init) or len({specifiers for specifiers, _ in parts}) > 1:
            return None
        declarators = [
            f"{declarator} = {self._print.item(s.init)}" if s.init else declarator
            for s, (_, declarator) in zip(declares, parts, strict=True)
        ]
        return f"{parts[0][0]} {', '.join(declarators)}"


def _pragma_first(statements: list[ir.Stmt]) -> list[ir.Stmt]:
    """C takes FP_CONTRACT only at a block's start. OFF may cover more than it did, and ON less."""
    pragmas = [s for s in statements if type(s) is ir.Pragma]
    if not pragmas:
        return statements
    kept = [p for p in pragmas if p.text == CONTRACT_OFF] or [
        p for p in pragmas[:1] if p is statements[0]
    ]
    return [*kept[:1], *[s for s in statements if type(s) is not ir.Pragma]]


def _is_rare(branch: ir.Block) -> bool:
    """The standard headers keep their rare paths in functions that are `noinline`."""
    last = branch.body[-1] if branch.body else None
    call = last.value if type(last) is ir.Return else None
    if type(call) is not ir.Call or call.function.kind != "library":
        return False
    return any(attribute.name == "noinline" for attribute in call.function.attributes)


def _constraint(text: str) -> str:
    """An operand's constraint or a clobber, which may already be quoted."""
    return text if text.endswith('"') else literals.string(text.encode())


_WRITERS: Final[dict[type, Callable[[Statements, Any], None]]] = {
    ir.Block: Statements._block,
    ir.Declare: Statements._declare,
    ir.Evaluate: Statements._evaluate,
    ir.Return: Statements._return,
    ir.Goto: Statements._goto,
    ir.Break: Statements._break,
    ir.Continue: Statements._continue,
    ir.Pragma: Statements._pragma,
    ir.Asm: Statements._asm,
    ir.If: Statements._if,
    ir.Switch: Statements._switch,
    ir.Loop: Statements._loop,
}
