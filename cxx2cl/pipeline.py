"""The compiler, as one ordered list of stages and passes."""

from __future__ import annotations

import importlib
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Final

from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Diagnostic, Reporter, SourceError
from cxx2cl.source.location import SourceFile
from cxx2cl.support.guard import guarded

if TYPE_CHECKING:
    from cxx2cl.emit import Output
    from cxx2cl.ir.contents import Contents
    from cxx2cl.ir.context import Context
    from cxx2cl.ir.nodes import Module
    from cxx2cl.preprocess.tokens import Preprocessed
    from cxx2cl.spaces import Solution
    from cxx2cl.syntax.nodes import TranslationUnit
    from cxx2cl.typed.entities import Program


class Run:
    """What the steps made. Only those that ran have set their attribute."""

    tokens: Preprocessed
    syntax: TranslationUnit
    typed: Program
    module: Module  # as the last pass left it
    context: Context
    spaces: Solution
    output: Output

    def __init__(
        self, source: SourceFile, options: Options, announce: Callable[[str], None]
    ) -> None:
        self.announce = announce  # takes the name of each step as it starts
        self.source = source
        self.options = options
        self.reporter = Reporter(tuple(options.warnings), options.limits.errors)
        self.diagnostics: list[Diagnostic] = self.reporter.diagnostics

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


class Stage:
    """A step that makes one form of the program from another."""

    optional = simplifies = False

    def __init__(self, name: str, apply: Callable[[Run], None], makes_ir: bool = False) -> None:
        self.name = name
        self.apply = apply
        self.makes_ir = makes_ir


class Pass:
    """A step that changes the IR in place: the `run(module, context)` of the file at `path`."""

    makes_ir = True

    def __init__(self, path: str, needed: Callable[[Contents], object] = lambda _: True) -> None:
        self.path = path
        self.needed = needed  # a program that lacks a feature does not import its pass
        folder, _, file = path.partition(".")
        self.name = file.replace("_", "-")
        self.simplifies = folder == "simplify"
        self.optional = folder != "legalize"  # the output is valid without it

    def apply(self, run: Run) -> None:
        from cxx2cl.ir.contents import Contents

        if self.needed(Contents(run.module, run.context.index)):
            importlib.import_module(f"cxx2cl.{self.path}").run(run.module, run.context)


class NamingPass(Pass):
    """One that also runs where the rest of the simplifier is turned off."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.simplifies = False


class DebugPass(Pass):
    """One that runs only with -g."""

    def apply(self, run: Run) -> None:
        if run.options.debug:
            super().apply(run)


Watcher = Callable[[Run, Stage | Pass], None]  # it is called after the step


# A step is imported when it is reached, so a run that ends early does not pay for the rest.


def _preprocess(run: Run) -> None:
    from cxx2cl.preprocess import preprocess

    run.tokens = preprocess(run.source, run.options, run.reporter)


def _parse(run: Run) -> None:
    from cxx2cl.syntax import parse

    run.syntax = parse(run.tokens.tokens, run.options, run.reporter)


def _analyze(run: Run) -> None:
    from cxx2cl.sema import analyze

    run.typed = analyze(run.syntax, run.options, run.reporter)
    if run.reporter.wants_more:
        from cxx2cl.lint.unused import check_functions

        check_functions(run.reporter, run.syntax, run.tokens.tokens)


def _lower(run: Run) -> None:
    from cxx2cl.ir.context import Context
    from cxx2cl.lower import lower

    if any(path.endswith("cxx2cl/host") for path in run.tokens.headers):
        from cxx2cl.lower import host_vectors

        host_vectors.check(run.typed, run.reporter)
    run.module = lower(run.typed, run.options, run.reporter)
    run.context = Context(run.options, run.reporter)


def _infer_spaces(run: Run) -> None:
    from cxx2cl.ir.context import Context
    from cxx2cl.spaces import resolve

    run.module, run.spaces = resolve(run.module, run.options, run.reporter)
    tags, written_out = run.spaces.output.tags, run.context.written_out
    run.context = Context(run.options, run.reporter, tags, written_out=written_out)


def _emit(run: Run) -> None:
    from cxx2cl.emit import emit

    run.output = emit(run.module, run.options, run.reporter, run.tokens)


STEPS: Final[tuple[Stage | Pass, ...]] = (
    Stage("tokens", _preprocess),
    Stage("syntax", _parse),
    Stage("typed", _analyze),
    Stage("ir", _lower, makes_ir=True),
    # First: every other pass meets a callee before its callers.
    Pass("legalize.recursion", needed=lambda has: has.module.recursive),
    # While every barrier is the user's.
    Pass("lint.barriers"),
    # Early, because it adds barriers, and moves constructors that may fail.
    Pass("legalize.local_objects", needed=lambda has: has.lifetimes()),
    # When the constructors of __local objects are in their kernels. It adds checks that fail.
    Pass("legalize.global_variables", needed=lambda has: has.module.statics),
    # Before calls are written out, so that a call is still where its order was written.
    Pass("legalize.memory_orders"),
    # Before local memory is hoisted, since a work-group's vote needs some.
    Pass("legalize.failures", needed=lambda has: has.failures()),
    # Before inference, which must see the pointers that this adds.
    Pass("legalize.local_memory"),
    # After it, so that the copies of a function share its __local variables.
    Pass("legalize.printf_formats", needed=lambda has: has.builtin("printf")),
    # Before inference too: each pointer that these remove is a clone, or a tag, that is not made.
    # This one sees calls of memcpy before they are written out.
    Pass("simplify.whole_objects", needed=lambda has: has.library()),
    # Inlining is early, since it shows the others what really happens to a reference.
    Pass("simplify.inline", needed=lambda has: has.plumbing()),
    # Once begin() and end() are written out, and before the rest work on branches that will go.
    Pass("simplify.known_sizes", needed=lambda has: has.size_tests()),
    Pass("legalize.unknown_sizes", needed=lambda has: has.size_tests()),
    Pass("simplify.read_through", needed=lambda has: has.chosen_pointers()),
    # After read_through, which leaves parameters that are only read.
    Pass("simplify.by_value", needed=lambda has: has.small_references()),
    Pass("simplify.unused"),
    # Last, when no dead code passes a struct's part around.
    Pass("simplify.flat_structs"),
    # When the temporaries that stay are known, and before inference's comments mention them.
    NamingPass("simplify.temporary_names"),
    Stage("spaces", _infer_spaces, makes_ir=True),
    # A driver's rule looks at spaces, and nothing after it may undo what it adds.
    Pass("drivers.short_loops", needed=lambda has: has.loops()),
    Pass("drivers.wide_loads", needed=lambda has: has.module.has_tags),
    Pass("drivers.unrolled_stacks", needed=lambda has: has.stacks()),
    Pass("drivers.pointers_into_frames", needed=lambda has: has.stacks()),
    Pass("drivers.constant_address_tables"),
    Pass("drivers.local_alignment"),
    # First of the three that copy structs: it asks what callers pass, which the others hide.
    Pass("drivers.first_member_copies"),
    Pass("drivers.aliased_struct_arguments"),
    Pass("drivers.indirect_struct_arguments"),
    Pass("drivers.mixed_pointer_results"),
    Pass("drivers.narrow_products"),
    Pass("drivers.negated_extremes"),
    Pass("drivers.chosen_zeros", needed=lambda has: has.conditionals()),
    Pass("drivers.chosen_negative_zeros", needed=lambda has: has.conditionals()),
    Pass("drivers.chars_beside_constants"),
    Pass("drivers.narrow_sizes"),
    Pass("drivers.nulls_in_braces"),
    Pass("drivers.nulls_in_constants", needed=lambda has: has.module.constants),
    # After every rule that may copy a struct or store into one.
    Pass("drivers.stores_before_copies"),
    Pass("drivers.work_item_loops"),
    # After every rule that may declare a struct.
    Pass("drivers.objects_after_labels", needed=lambda has: has.labels()),
    Pass("drivers.char_to_ushort", needed=lambda has: has.builtin("convert_ushort")),
    Pass("drivers.scalars_beside_vectors"),
    Pass("drivers.vector_conjunctions"),
    # After every rule that asks which object a place is in.
    Pass("drivers.mixed_pointer_unions"),
    Pass("drivers.chosen_private_pointers"),
    # Last, since it hides reads and stores in macros.
    Pass("drivers.unaligned_local_memory"),
    # It only copies functions, which no rule has to look at again.
    DebugPass("drivers.library_lines"),
    Stage("output", _emit),
)


def translate(
    main: SourceFile,
    options: Options,
    last: str = "output",
    announce: Callable[[str], None] = lambda step: None,
) -> Run:
    """Run the steps up to the one named `last`, or up to the first that reports an error."""
    run = Run(main, options, announce)
    try:
        guarded(lambda: _advance(run, STEPS, last))
    except SourceError as error:
        run.diagnostics.append(error.diagnostic)
    return run


def retrace(checked: Run, watch: Watcher) -> Run:
    """Translate an accepted program again from its typed tree, and show `watch` each step."""
    run = Run(checked.source, checked.options, checked.announce)
    run.tokens, run.syntax, run.typed = checked.tokens, checked.syntax, checked.typed
    _advance(run, list(_from_lowering(STEPS)), "output", watch)
    return run


def _advance(
    run: Run, steps: Sequence[Stage | Pass], last: str, watch: Watcher | None = None
) -> None:
    simplified = False
    for step in steps:
        if step.name not in run.options.skipped_passes:
            said = len(run.diagnostics)
            run.announce(step.name)
            step.apply(run)
            simplified |= step.simplifies
            if simplified and step.name == "spaces" and _refuses(run.diagnostics[said:]):
                # Inference judges the program as it was written, so that the simplifier never
                # causes a refusal, and messages name the user's own calls and variables.
                run.reporter.take_back(said)
                _advance(run, [s for s in _from_lowering(steps) if not s.simplifies], last, watch)
                return
            if run.reporter.errors:
                return
            if _is_checked(step):
                _check(run, step.name)
            if watch:
                watch(run, step)
        if step.name == last:
            return


def _is_checked(step: Stage | Pass) -> bool:
    wanted = os.environ.get("CXX2CL_CHECK")
    return step is STEPS[-2] if wanted == "last" else bool(wanted) and step.makes_ir


def _refuses(diagnostics: list[Diagnostic]) -> bool:
    return any(said.severity == "error" and not said.flag for said in diagnostics)


def _from_lowering(steps: Sequence[Stage | Pass]) -> Iterable[Stage | Pass]:
    return itertools.dropwhile(lambda step: not step.makes_ir, steps)


def _check(run: Run, step: str) -> None:
    from cxx2cl.ir.checker import IRError, check

    try:
        check(run.module, resolved=run.context.tags is not None)
        run.context.index.check(run.module)
    except IRError as error:
        raise IRError(error.location, f"after {step}, {error.rule}") from error
