"""What a step made, as text."""

from __future__ import annotations

from cxx2cl.pipeline import Run
from cxx2cl.support.guard import guarded


def dump(run: Run, step: str) -> str:
    """`step` is a step's name, or `text` for preprocessed source."""
    text = guarded(lambda: _text(run, step))
    return text if text.endswith("\n") or not text else text + "\n"


def _text(run: Run, step: str) -> str:
    if step == "text":
        from cxx2cl.preprocess.text import to_text

        return to_text(run.tokens.tokens)
    if step == "tokens":
        return "".join([f"{token}\t{token.kind}\t{token.text}\n" for token in run.tokens.tokens])
    if step == "output":
        return run.output.code
    if step == "syntax":
        from cxx2cl.syntax.unparse import dump as dump_syntax

        return dump_syntax(run.syntax)
    if step == "typed":
        from cxx2cl.typed.dump import dump as dump_typed

        return dump_typed(run.typed)
    from cxx2cl.ir.printer import dump as dump_ir

    return dump_ir(run.module)
