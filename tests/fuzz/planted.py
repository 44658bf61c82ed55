"""Show that the generator finds faults: break a copy of the compiler, in one way at a time."""

import shlex
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from fuzz.translator import ROOT, Translator


class Fault(NamedTuple):
    name: str
    file: str  # within the package
    right: str
    wrong: str


FAULTS = [
    Fault(
        "an operand is not saved before a later one's statements",
        "lower/order.py",
        "return lambda effect: effects.conflict(effect, later)",
        "return lambda effect: False",
    ),
    Fault(
        "a postfix step gives the new value",
        "lower/assignments.py",
        "e.op, target, e.postfix)",
        "e.op, target, False)",
    ),
    Fault(
        "a signed bit-field is not sign-extended",
        "lower/bitfields.py",
        'underlying.kind == "signed"',
        "False",
    ),
    Fault(
        "assigning a base overwrites its tail padding",
        "lower/copies.py",
        "(shape.lends_tail and _may_be_base(place))",
        "False",
    ),
    Fault(
        "a cast to a derived class keeps the address",
        "lower/inheritance.py",
        "-base.offset",
        "0",
    ),
    Fault(
        "continue skips destructors",
        "lower/jumps.py",
        "\n        lifetimes.unwind(s.loc, depth)",
        "",
    ),
    Fault(
        "a goto backwards skips destructors",
        "lower/jumps.py",
        "self._b.lifetimes.unwind(s.loc, depth)",
        "self._b.lifetimes.unwind(s.loc, depth if there is None else len(alive))",
    ),
    Fault(
        "temporaries die in the order of their birth",
        "lower/lifetimes.py",
        "for cleanup in reversed(born):",
        "for cleanup in born:",
    ),
    Fault(
        "a reference does not keep its temporary alive",
        "lower/lifetimes.py",
        "full.node if not extended else",
        "full.node if True else",
    ),
    Fault(
        "the statements of the right side of || run when the left is true",
        "lower/branches.py",
        '((right, []) if e.op == "&&" else ([], right))',
        "(right, [])",
    ),
    Fault(
        "a reference parameter becomes a value though an alias is written first",
        "simplify/choices.py",
        "return not writes or is_unchanged(editor, reads, None)",
        "return True",
    ),
    Fault(
        "an argument's effect is repeated at each use",
        "simplify/expansion.py",
        "if len(uses) != 1 or not sequencing.runs_once(own, uses[0]):",
        "if not uses:",
    ),
    Fault(
        "a value moves into a loop that changes what it reads",
        "simplify/sequencing.py",
        "found |= editor.effects.of_all([*holder.init, *repeated])",
        "pass",
    ),
    Fault(
        "a call on the right side of && or || is written out before the left",
        "simplify/sequencing.py",
        "_short_circuits(parent) and child is parent.right",
        "False",
    ),
    Fault(
        "a product that a call rounded is fused with a sum",
        "simplify/sequencing.py",
        "return adds and any(map(make.is_floating_product, _origins(new)))",
        "return False",
    ),
]


def faults_in(folder):
    return [fault for fault in FAULTS if Path(fault.file).is_relative_to(folder)]


def planted_source(fault):
    text = (ROOT / "cxx2cl" / fault.file).read_text()
    if text.count(fault.right) != 1:
        raise LookupError(f"{fault.file} must hold {fault.right!r} once; update the fault")
    return text.replace(fault.right, fault.wrong)


def first_catch(fuzzer, fault, seeds):
    """The first seed that goes wrong on a device with the fault and passes without, or None."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "cxx2cl", f"{folder}/cxx2cl")
        shutil.copytree(ROOT / "grammar", f"{folder}/grammar")
        Path(folder, "cxx2cl", fault.file).write_text(planted_source(fault))
        broken = Translator(folder)
        try:
            return next((seed for seed in seeds if _catches(fuzzer, broken, seed)), None)
        finally:
            broken.stop()


def _catches(fuzzer, broken, seed):
    data = fuzzer.source(seed)
    source = data.decode()
    flags = fuzzer.flag_sets[0]
    right, wrong = fuzzer.translate(source, flags), broken.translate(data, shlex.split(flags))
    if wrong.kind != "accepted" or wrong == right:
        return False
    (expected,) = fuzzer.oracle([source])
    with_fault, without = (fuzzer.judge(source, outcome, expected) for outcome in (wrong, right))
    return with_fault.faulty and not without.faulty
