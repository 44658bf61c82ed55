import logging
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lark
import pytest

from cxx2cl.syntax import generation, tables
from cxx2cl.syntax.shortcuts import Shortcuts

GRAMMAR = Path(tables.grammar_path()).read_text()

# lark resolves each of these as a shift. For each rule, the terminals that extend it instead.
CONFLICTS = {
    # `else` belongs to the nearest `if`.
    "statement": "ELSE",
    # `struct A {` and `struct A :` define A, and `enum E {` and `enum E :` define E.
    "type_specifier": "COLON LBRACE",
    "class_head": "VIRTUAL_SPECIFIER",
    # The type after `new` or `operator` is as long as it can be.
    "specifiers": "ATTRIBUTES CONSTEXPR EXTERN INLINE MUTABLE QUALIFIER SPECIFIER STATIC VIRTUAL",
    "new_type": "&& AMPERSAND ATTRIBUTES STAR",
    "array_suffix": "ATTRIBUTES",
    "operator_part": "&& AMPERSAND ATTRIBUTES DECLTYPE QUALIFIER ROOT SCOPE_NAME STAR __TYPEOF__",
    # `operator new[]` and `operator"" _km` are one name each.
    "overloadable": "LSQB NAME",
    # `delete [] (p)` holds no lambda.
    "captures": "AMPERSAND LPAR NOEXCEPT THROW",
    # `noexcept(` starts a condition.
    "function_qualifier": "LPAR",
    # In `f(T...)` and `f(T*...)` the dots make a pack.
    "parameter": "...",
    "abstract": "...",
}


def test_every_conflict_is_known(caplog):
    with caplog.at_level(logging.DEBUG, logger=lark.logger.name):
        parser = generation.compile_grammar(GRAMMAR)
    unnamed = {t.name: t.pattern.value for t in parser.terminals if t.name.startswith("__ANON")}
    found = {}
    for first, second in zip(caplog.records[::2], caplog.records[1::2], strict=True):
        assert "Shift/Reduce" in first.message
        terminal, rule = first.args[0], second.args[0]
        found.setdefault(str(rule.origin.name), set()).add(unnamed.get(terminal, terminal))
    assert {rule: " ".join(sorted(terminals)) for rule, terminals in found.items()} == CONFLICTS


def test_every_rule_can_be_reached():
    written = set(re.findall(r"^\??([a-z_]+):", GRAMMAR, re.MULTILINE))
    assert written - {rule.name for rule in tables.load().rules} == set()


def reductions(rows, rules, stack, terminal):
    """Feed a terminal. The rules that build something on the way, and whether it was shifted."""
    built = []
    while (action := rows[stack[-1]].get(terminal)) is not None and action < 0:
        name, size, builder, _ = rules[~action]
        built += [~action] if builder or size != 1 else []
        del stack[len(stack) - size :]
        stack.append(rows[stack[-1]][name])
    stack += [] if action is None else [action]
    return built, action is not None


def test_shortcuts_build_and_refuse_what_larks_own_tables_do():
    parser = generation.compile_grammar(GRAMMAR)
    table = parser.parser.parser._parse_table
    rules = [generation.rule_fields(rule) for rule in parser.rules]
    plain = generation.plain_rows(table, parser.rules)
    shortcuts = Shortcuts(plain, rules)
    starts = {state: shortcuts.keep(state) for state in map(table.start_states.get, tables.STARTS)}
    short, names, chance = shortcuts.rows(), {rule[0] for rule in rules}, random.Random(1)
    used = set()
    for start in [*starts] * 600:
        ours, theirs = [starts[start]], [start]
        for _ in range(60):
            possible = [symbol for symbol in plain[theirs[-1]] if symbol not in names]
            if not possible:
                break
            terminal = chance.choice(possible)
            built, shifted = reductions(plain, rules, theirs, terminal)
            assert reductions(short, rules, ours, terminal) == (built, shifted)
            used.update(built)
    assert len(used) > len(rules) / 3


def test_the_command_does_not_build_tables_that_are_stored():
    tables.load()
    command = [sys.executable, "-X", "importtime", "-m", "cxx2cl", "-", "--dump", "syntax"]
    done = subprocess.run(command, input="int a;", capture_output=True, text=True, check=True)
    assert done.stdout == "int a;\n"
    assert "lark.parsers.lalr_parser_state" in done.stderr
    assert "cxx2cl.syntax.generation" not in done.stderr


class TestStorage:
    """On a tiny grammar, since the real one takes seconds to build."""

    @pytest.fixture
    def grammar(self, tmp_path):
        path = tmp_path / "tiny.lark"
        path.write_text("".join(f'{start}: "a" | "b" {start}\n' for start in tables.STARTS))
        return path

    @pytest.fixture
    def builds(self, monkeypatch):
        texts, build = [], generation.build
        monkeypatch.setattr(generation, "build", lambda text: texts.append(text) or build(text))
        return texts

    def test_tables_are_built_once_for_each_grammar(self, grammar, builds, tmp_path):
        folders = [str(tmp_path / "cache")]
        first = tables.read_or_build(str(grammar), folders)
        assert (tables.read_or_build(str(grammar), folders), len(builds)) == (first, 1)
        grammar.write_text(grammar.read_text().replace('"a"', '"c"'))
        assert "c" in tables.read_or_build(str(grammar), folders)["terminals"]

    @pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-1] + b"?"])
    def test_damaged_tables_are_replaced(self, grammar, builds, tmp_path, damage):
        folders = [str(tmp_path / "cache")]
        first = tables.read_or_build(str(grammar), folders)
        (stored,) = (tmp_path / "cache").iterdir()
        whole = stored.read_bytes()
        stored.write_bytes(damage(whole))
        assert tables.read_or_build(str(grammar), folders) == first
        assert stored.read_bytes() == whole

    def test_sixteen_first_runs_leave_one_whole_file(self, grammar, builds, tmp_path):
        folders = [str(tmp_path / "cache")]
        with ThreadPoolExecutor(16) as pool:
            made = list(pool.map(lambda _: tables.read_or_build(str(grammar), folders), range(16)))
        builds.clear()
        assert made == [tables.read_or_build(str(grammar), folders)] * 16
        assert (len(list((tmp_path / "cache").iterdir())), builds) == (1, [])

    def test_an_unwritable_folder_is_passed_over(self, grammar, builds, tmp_path):
        unwritable, spare = str(grammar / "below a file"), str(tmp_path / "spare")
        assert tables.read_or_build(str(grammar), [unwritable])["rows"]
        for _ in range(2):
            tables.read_or_build(str(grammar), [unwritable, spare])
        assert len(builds) == 2

    def test_shipped_tables_need_no_cache(self, grammar, builds, monkeypatch):
        monkeypatch.setattr(tables, "grammar_path", lambda: str(grammar))
        tables.write_tables(str(grammar.with_suffix(".tables")))
        assert tables.read_or_build(str(grammar), [])["rows"]
        assert len(builds) == 1
