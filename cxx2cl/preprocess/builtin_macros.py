"""The macros that exist before the first line is read."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable

from cxx2cl.dialect import bare
from cxx2cl.opencl.constants import CONSTANTS
from cxx2cl.opencl.macros import predefined
from cxx2cl.options import Options
from cxx2cl.preprocess.macros import Compute, Computed, MacroTable, Symbol, define_operator
from cxx2cl.preprocess.tokens import NUMBER, STRING, Token, made_at
from cxx2cl.source.location import SourceFile

_FEATURES = (
    "cxx_aggregate_nsdmi cxx_alias_templates cxx_alignas cxx_alignof cxx_attributes cxx_auto_type "
    "cxx_binary_literals cxx_constexpr cxx_decltype cxx_decltype_auto "
    "cxx_default_function_template_args cxx_defaulted_functions cxx_delegating_constructors "
    "cxx_deleted_functions cxx_explicit_conversions cxx_generalized_initializers "
    "cxx_generic_lambdas cxx_inheriting_constructors cxx_init_captures cxx_inline_namespaces "
    "cxx_lambdas cxx_noexcept cxx_nonstatic_member_init cxx_nullptr cxx_range_for "
    "cxx_raw_string_literals cxx_reference_qualified_functions cxx_relaxed_constexpr "
    "cxx_return_type_deduction cxx_rvalue_references cxx_static_assert cxx_strong_enums "
    "cxx_trailing_return cxx_unrestricted_unions cxx_user_literals cxx_variable_templates "
    "cxx_variadic_templates"
)


def define_builtins(macros: MacroTable, main: SourceFile, options: Options) -> None:
    """Add the macros that have no body: computed ones, OpenCL's constants and the kept macros."""
    counter = itertools.count()
    values: dict[str, Callable[[Token], int | str]] = {
        "__LINE__": lambda name: name.site.line,
        "__COUNTER__": lambda name: next(counter),
        # The output is the same on any day and from any folder.
        "__FILE__": lambda name: os.path.basename(name.site.file.name),
        "__FILE_NAME__": lambda name: os.path.basename(name.site.file.name),
        "__BASE_FILE__": lambda name: os.path.basename(main.name),
        "__DATE__": lambda name: "??? ?? ????",
        "__TIME__": lambda name: "??:??:??",
        "__TIMESTAMP__": lambda name: "??? ??? ?? ??:??:?? ????",
    }
    for name, value in values.items():
        macros[name] = Computed(name, compute=_literal(value))
    features = _FEATURES.split() if options.cxx else []
    queries: dict[str, Callable[[str], int]] = {
        "__has_cpp_attribute": _has_cpp_attribute,
        "__has_attribute": _has_attribute,
        "__has_builtin": _has_builtin,
        "__has_feature": features.__contains__,
        "__has_extension": features.__contains__,
    }
    for name, answer in queries.items():
        define_operator(macros, name, _query(answer))
    for name, (type_name, number) in CONSTANTS.items():
        if name.islower():
            continue  # an enumerator
        integer = number if isinstance(number, int) else None
        macros[name] = Symbol(name, value=integer, unsigned=type_name in ("uint", "ulong"))
    for name in options.kept_macros:
        macros[name] = Symbol(name, kept=True)


def predefined_file(options: Options) -> SourceFile:
    """The device's macros, as directives."""
    lines = [_directive(name, body) for name, body in predefined(options).items()]
    return SourceFile("<built-in>", "".join(lines), system=True)


def command_line_files(options: Options) -> list[SourceFile]:
    """Each -D and -U as a file of its own, so that none can run on into the next."""
    return [SourceFile("<command line>", _directive(name, body)) for name, body in options.macros]


def _directive(name: str, body: str | None) -> str:
    line = f"#undef {name}" if body is None else f"#define {name} {body}"
    return line.replace("\r", " ").replace("\n", " ") + "\n"


def _literal(value_at: Callable[[Token], int | str]) -> Compute:
    def compute(name: Token, operand: list[Token]) -> list[Token]:
        value = value_at(name)
        if isinstance(value, int):
            return [made_at(name, NUMBER, str(value))]
        data = value.encode("utf-8", "surrogateescape")
        text = "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data)
        return [made_at(name, STRING, f'"{text}"')]

    return compute


def _query(answer: Callable[[str], int]) -> Compute:
    def compute(name: Token, operand: list[Token]) -> list[Token]:
        asked = "".join([bare(token.text) for token in operand])
        return [made_at(name, NUMBER, str(int(answer(asked))))]

    return compute


def _has_attribute(name: str) -> int:
    from cxx2cl.dialect import attributes

    return attributes.is_supported(attributes.unscoped(name))


def _has_cpp_attribute(name: str) -> int:
    from cxx2cl.dialect import attributes

    scope, _, word = name.rpartition("::")
    if not scope:
        return attributes.STANDARD.get(name, 0)
    return attributes.LAYOUT.get(word, scope) == scope and _has_attribute(name)


def _has_builtin(name: str) -> int:
    from cxx2cl.dialect import builtins

    return builtins.is_supported(name)
