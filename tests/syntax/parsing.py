"""Short ways to run the parser in tests, and to say what tree is expected."""

from cxx2cl.options import Options
from cxx2cl.preprocess import preprocess
from cxx2cl.source.diagnostics import FatalError, Reporter
from cxx2cl.source.files import decode_source
from cxx2cl.source.render import render
from cxx2cl.support.record import fields
from cxx2cl.syntax import nodes, parse
from cxx2cl.syntax.unparse import unparse


def attempt(source, **options):
    """The unit, or None after a fatal error, and the diagnostics."""
    reporter, chosen = Reporter(("no-attributes",)), Options(**options)
    try:
        tokens = preprocess(decode_source("k.clpp", source.encode()), chosen, reporter).tokens
        return parse(tokens, chosen, reporter), reporter.diagnostics
    except FatalError as error:
        return None, [*reporter.diagnostics, error.diagnostic]


def unit(source, **options):
    result, diagnostics = attempt(source, **options)
    assert [render(d) for d in diagnostics] == []
    return result


def report(source, **options):
    return "".join(render(d) + "\n" for d in attempt(source, **options)[1])


def body_of(decl):
    while isinstance(decl, nodes.TemplateDecl):
        decl = decl.decl
    return decl.body().block.body


def statements(source, before="", **options):
    """The statements of a function that follows the declarations `before`."""
    return body_of(unit(f"{before} void test() {{ {source} }}", **options).decls[-1])


def expression(source, before="", **options):
    return statements(f"return {source};", before, **options)[0].value


def sketch(node):
    """An expression with its grouping written out and its types in «quotes»."""
    match node:
        case list():
            return " ".join([sketch(item) for item in node])
        case nodes.TypeId():
            return f"«{unparse(node)}»"
        case nodes.Name(parts=parts, rooted=rooted):
            return "::" * rooted + "::".join([sketch(part) for part in parts])
        case nodes.NamePart(text=text, args=list(args)):
            return f"{text}<{sketch(args)}>"
        case nodes.NamePart() | nodes.NumberLiteral() | nodes.Lambda() | nodes.This():
            return unparse(node)
        case nodes.Attribute(name=name, args=args):
            return f"Attribute({f'{name} {sketch(args)}'.strip()})"
        case nodes.Binary(op=op, left=left, right=right):
            return f"({sketch(left)} {op} {sketch(right)})"
        case nodes.Node():
            parts = [sketch(getattr(node, name)) for name in _parts(node)]
            return f"{type(node).__name__}({' '.join(filter(None, parts))})"
        case None | False:
            return ""
    return str(node)


def _parts(node):
    return [name for name in fields(node) if name not in ("loc", "end")]


def shape(node):
    """Everything in a tree but its locations."""
    if isinstance(node, list):
        return [shape(item) for item in node]
    if callable(node):
        return shape(node())
    if isinstance(node, nodes.Node):
        return (type(node).__name__, *[shape(getattr(node, name)) for name in _parts(node)])
    return node
