"""Printing a tree and parsing the text gives the same tree; and damaged text gives errors only."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parsing import attempt, expression, shape, unit

from cxx2cl.preprocess.lexer import tokenize
from cxx2cl.source.files import decode_source
from cxx2cl.source.location import NOWHERE
from cxx2cl.syntax import nodes
from cxx2cl.syntax.precedence import PRECEDENCE
from cxx2cl.syntax.unparse import dump, unparse

CASES = Path(__file__).parents[1] / "cases"


def self_contained(folder):
    texts = {
        path.name: path.read_text("latin-1") for path in sorted(CASES.glob(f"{folder}/*.clpp"))
    }
    return {name: t for name, t in texts.items() if "#include" not in t and "// flags" not in t}


@pytest.mark.parametrize("folder", ["core", "amd", "modern", "spaces"])
def test_cases(folder):
    sources = self_contained(folder)
    assert sources
    for name, source in sources.items():
        tree = attempt(source)[0]
        assert shape(unit(dump(tree)).decls) == shape(tree.decls), name


def name(text):
    return nodes.Name(NOWHERE, [nodes.NamePart(NOWHERE, text)])


def node(kind, *fields):
    return st.builds(kind, st.just(NOWHERE), *fields)


def pointer_to(words):
    declarator = nodes.Declarator(NOWHERE, None, [nodes.PointerOp(NOWHERE, [])])
    return nodes.TypeId(NOWHERE, nodes.Specifiers(NOWHERE, words, None, []), declarator)


def operations(operand):
    binary = sorted(set(PRECEDENCE) - {"?", ","})
    return st.one_of(
        node(nodes.Binary, st.sampled_from(binary), operand, operand),
        node(nodes.Conditional, operand, st.none() | operand, operand),
        node(nodes.Unary, st.sampled_from(["+", "-", "!", "~", "*", "&", "++", "--"]), operand),
        node(nodes.Postfix, st.sampled_from(["++", "--"]), operand),
        node(nodes.Call, operand, st.lists(operand, max_size=2)),
        node(nodes.Index, operand, operand),
        node(nodes.Member, operand, st.booleans(), st.just(name("m"))),
        node(
            nodes.Cast, st.sampled_from(["c", "const_cast"]), st.just(pointer_to(["int"])), operand
        ),
        node(nodes.SizeQuery, st.just("sizeof"), operand),
    )


def without_parentheses(tree):
    if isinstance(tree, tuple) and tree[0] == "Paren":
        return without_parentheses(tree[1][0])
    return type(tree)(map(without_parentheses, tree)) if isinstance(tree, tuple | list) else tree


LEAVES = st.sampled_from([name("a"), name("b"), nodes.NumberLiteral(NOWHERE, "1")])


@settings(max_examples=300)
@given(st.recursive(LEAVES, operations, max_leaves=12))
def test_random_expressions(tree):
    assert without_parentheses(shape(expression(unparse(tree), "int a, b;"))) == shape(tree)


def mutations(count, seed):
    """Cases in which a few tokens are dropped, replaced or added."""
    chance = random.Random(seed)
    sources = [text for text in self_contained("modern").values() if "#" not in text]
    programs = [[t.text for t in tokenize(decode_source("", text.encode()))] for text in sources]
    spare = sorted({word for words in programs for word in words} - set("()[]{}"))
    spare = (
        [word for word in spare if not word[:1].isalnum()] * 8 + spare + ["( )", "[ ]", "{ }"] * 9
    )
    for _ in range(count):
        words = list(chance.choice(programs))
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(words))
            dropped = chance.randint(0, 1) if words[at] not in "()[]{}" else 0
            words[at : at + dropped] = chance.sample(spare, chance.randint(0, 2))
        yield "".join(word + chance.choice("    \n") for word in words)


def test_damaged_programs_are_refused_or_print_back():
    refused = 0
    for source in mutations(300, seed=1):
        tree, diagnostics = attempt(source)
        refused += bool(diagnostics)
        if not diagnostics:
            assert dump(tree)
    assert 200 < refused < 300
