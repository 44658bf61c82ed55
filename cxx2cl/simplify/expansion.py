"""Writing a function's body in the place of a call.

    f(p->n, i++)        as an expression, if no argument's turn can show
                        as statements otherwise:   int a = p->n;  int b = i++;  ...  result

A call evaluates each argument once, and all before the body. Operands give no such promise.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.returns import flattened, without_returns
from cxx2cl.ir.walk import Node
from cxx2cl.simplify import branches, folding, sequencing, temporaries
from cxx2cl.simplify.editor import READ, Callees, Editor
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace

_HARMLESS_ATTRIBUTES: Final = ("always_inline", "overloadable")


def is_movable(function: ir.Function, index: Index) -> bool:
    """Whether the body would mean the same in another function."""
    harmless = all(a.name.strip("_") in _HARMLESS_ATTRIBUTES for a in function.attributes)
    return harmless and not any(index.of(function, k) for k in (ir.Label, ir.Pragma, ir.Asm))


class Inlinee:
    """A finished function, in the forms in which it can be written out."""

    def __init__(self, function: ir.Function, callees: Callees) -> None:
        assert function.body is not None
        self.function = function
        self._statements = flattened(function.body.body)
        self.expression = _as_expression(self._statements, function.result)
        self._editor: Editor | None = None
        if self.expression is not None:
            body = ir.Block(function.loc, [ir.Evaluate(function.loc, self.expression)])
            self._editor = Editor(replace(function, body=body), callees)

    def suits(self, editor: Editor) -> bool:
        """A pragma about contraction must not come to cover this function's arithmetic."""
        return not (editor.has_pragmas and any(map(sequencing.multiplies, self._statements)))

    def in_place(self, editor: Editor, call: ir.Call) -> ir.Expr | None:
        """The expression that can stand for `call`, if there is one."""
        own, expression = self._editor, self.expression
        if own is None or expression is None:
            return None
        arguments = [editor.effects.of(argument) for argument in call.args]
        body = editor.effects.of_callee(call)
        values = {}
        for position, (param, argument) in enumerate(
            zip(self.function.params, call.args, strict=True)
        ):
            rest = body
            for other, effect in enumerate(arguments):
                rest |= effect if other != position else 0
            if effects.conflict(arguments[position], rest):
                return None
            if not _can_replace(own, param, argument, arguments[position]):
                return None
            values[param] = (
                argument if type(argument) is ir.Null else folding.as_type(argument, param.type)
            )
        effect = editor.effects.of(call)
        if effects.conflict(effect, sequencing.effects_beside(editor, call)):
            return None
        if effects.writes(effect) & sequencing.stored_around(editor, call):
            return None
        made = walk.substituted(_located(expression, call.loc), values)
        if type(made) is ir.Null or sequencing.must_stay_apart(editor, call, made):
            return None
        return folding.as_type(made, call.type)

    def as_statements(self, editor: Editor, call: ir.Call) -> bool:
        """Write the body before the statement of `call`. Returns whether that was possible."""
        host = editor.statement_of(call)
        if not can_hoist(editor, call):
            return False
        renamed: dict[ir.Variable, ir.Expr] = {}
        made: list[ir.Stmt] = []
        for param, argument in zip(self.function.params, call.args, strict=True):
            if type(param.type) is it.Opaque and param.type.name != "event_t":
                # An image or a sampler can be neither copied nor changed.
                if type(argument) is not ir.Var:
                    return False
                renamed[param] = argument
            else:
                copy = replace(param, temporary=True, const=False, restrict=False)
                copy.name = self._borrowed_name(editor, param)
                copy.loc = call.loc if param.loc.site.file.system else param.loc
                renamed[param] = make.var(call.loc, copy)
                made.append(ir.Declare(host.loc, copy, walk.copy(argument)))
        body = self._copied(editor, renamed, call)
        same_result = call.type is editor.function.result and call.type is not it.VOID
        if (
            type(host) is ir.Return
            and host.value is call
            and same_result
            and walk.ends_in_jump(body)
        ):
            editor.splice(host, made + body)
            return True
        result = ir.Variable("result", call.type, call.loc, temporary=True)
        result.reference = self.function.returns_reference
        straight = without_returns(body, result)
        if straight is None or type(call.type) is it.Opaque:
            return False
        if call.type is it.VOID:
            return _replace_void(editor, call, host, made + straight)
        _insert(editor, [*made, ir.Declare(host.loc, result), *straight], host)
        folding.substitute(editor, call, make.var(call.loc, result))
        return True

    def _borrowed_name(self, editor: Editor, variable: ir.Variable) -> str:
        """Among the user's variables, the library's say whose they are: `copy_first`."""
        name, word = variable.name, self.function.name.word
        if name == "this":
            return ir.NAMELESS
        if not variable.loc.site.file.system or name == ir.NAMELESS:
            return name
        if name in ("self", "result"):
            return "result"
        if name == ir.FORWARDED:
            return name if editor.function.kind == "library" else ir.NAMELESS
        own = editor.function.kind == "library" or name.startswith(word)
        return name if own else f"{word}_{name}"

    def _copied(
        self, editor: Editor, renamed: dict[ir.Variable, ir.Expr], call: ir.Call
    ) -> list[ir.Stmt]:
        library = self.function.kind == "library"
        block = ir.Block(call.loc, self._statements)
        for node in walk.walk(block):
            if type(node) is ir.Declare:
                copy = replace(node.variable)
                if library and copy.loc.site.file.system:
                    copy.name = self._borrowed_name(editor, copy)
                    copy.loc, copy.temporary, copy.comment = call.loc, True, None
                    copy.const = False
                renamed[node.variable] = make.var(call.loc, copy)

        def change(node: Node) -> Node:
            if node.loc.site.file.system:
                node.loc = comments.moved(node.loc, to=call.loc)
            if isinstance(node, ir.Var | ir.Declare) and node.variable in renamed:
                new = renamed[node.variable]
                assert type(new) is ir.Var
                node.variable = new.variable
            return node

        return walk.copy(block, change).body


def can_hoist(editor: Editor, e: ir.Expr) -> bool:
    """Whether `e` may be evaluated by statements just before its own."""
    host = editor.statement_of(e)
    if not sequencing.runs_once(editor, e):
        return False
    if type(host) is ir.Declare and any(
        editor.statement_of(u) is host for u in editor.uses(host.variable)
    ):
        return False
    earlier = sequencing.effects_beside(editor, e, earlier_only=True)
    return not effects.conflict(editor.effects.of(e), earlier)


def _can_replace(own: Editor, param: ir.Variable, argument: ir.Expr, effect: int) -> bool:
    uses = own.uses(param)
    if param.volatile or not own.accesses(param) <= {READ}:
        return False
    if effects.writes(effect):
        if len(uses) != 1 or not sequencing.runs_once(own, uses[0]):
            return False
    elif len(uses) > 1 and not temporaries.is_cheap(argument):
        return False
    return all(temporaries.can_stand_for(own, argument, use) for use in uses)


def _located(e: ir.Expr, loc: Location) -> ir.Expr:
    """A copy in which the library's code stands at the user's line."""

    def change(node: ir.Expr) -> ir.Expr:
        node.loc = loc if node.loc.site.file.system else node.loc
        return node

    return walk.copy(e, change)


def _insert(editor: Editor, statements: list[ir.Stmt], host: ir.Stmt) -> None:
    loop = editor.parents[host]
    if type(loop) is ir.Loop and any(type(s) not in (ir.Declare, ir.Evaluate) for s in statements):
        editor.splice(loop, [ir.Block(loop.loc, [*loop.init, replace(loop, init=[])])])
    editor.insert(statements, before=host)


def _replace_void(editor: Editor, call: ir.Call, host: ir.Stmt, body: list[ir.Stmt]) -> bool:
    if type(host) is not ir.Evaluate or host.value is not call:
        return False
    _insert(editor, body, host)
    editor.splice(host, [])
    return True


def _as_expression(statements: list[ir.Stmt], t: it.Type) -> ir.Expr | None:
    """A new expression that does what a body does, if there is a short one."""
    if not statements or comments.before(statements[0].loc):
        return None
    first, rest = statements[0], statements[1:]
    if type(first) is ir.Return and first.value is not None:
        return walk.copy(first.value)
    if type(first) is ir.Evaluate and not rest and t is it.VOID:
        return walk.copy(first.value)
    if type(first) is ir.Evaluate and len(rest) == 1 and (value := _as_expression(rest, t)):
        return ir.Binary(first.loc, t, ",", walk.copy(first.value), value)
    if type(first) is not ir.If or t is it.VOID or not walk.ends_in_jump(first.then.body):
        return None
    after = [*(first.otherwise.body if first.otherwise else ()), *rest]
    then = _as_expression(flattened(first.then.body), t)
    otherwise = _as_expression(flattened(after), t)
    if then is None or otherwise is None or ir.Null in (type(then), type(otherwise)):
        return None
    choice = ir.Conditional(first.loc, t, walk.copy(first.condition), then, otherwise)
    return choice if walk.size(choice) <= branches.LARGEST_CHOICE else None
