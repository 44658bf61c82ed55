"""The one place where things get their C names.

int* test::get_a(), with a global `this`     _g_test_get_a
larger<int> and larger<float>                larger_int, larger_float
std::optional<float>                         optional_float
a local `length`, beside a call to length()  length_
a second `sum` in one scope                  sum_2
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Final

from cxx2cl.emit.survey import Body, Global, Survey
from cxx2cl.ir.nodes import Function, Module, Variable
from cxx2cl.ir.types import Field, Name, Pointer, Struct
from cxx2cl.opencl.builtins import is_builtin
from cxx2cl.opencl.reserved import (
    has_driver_prefix,
    is_predefined,
    is_reserved,
    is_reserved_local,
    is_reserved_member,
)
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.support.record import record

Named = Global | Field | str  # a string is a label

# Past this length a number tells two things apart better than more details would.
_LONGEST: Final = 80


@record
class _Wish:
    owner: Global
    text: str
    details: list[str]
    detailed: bool = False


class _Pool:
    """The names of one scope."""

    def __init__(self, reserved: Callable[[str], bool], outer: Container[str]) -> None:
        self.taken: set[str] = set()
        self._reserved = reserved
        self._outer = outer
        self._last_number: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        return name in self.taken or name in self._outer

    def claim(self, wish: str) -> str:
        stem = _identifier(wish)
        if has_driver_prefix(stem):
            stem = _identifier(stem.lstrip("_"))
            stem = f"user_{stem}" if has_driver_prefix(stem) else stem
        name = f"{stem}_" if self._reserved(stem) else stem
        while name in self or self._reserved(name):
            number = self._last_number[stem] = self._last_number.get(stem, 1) + 1
            name = f"{stem}_{number}"
        self.taken.add(name)
        return name


def choose_names(module: Module, survey: Survey, reporter: Reporter) -> dict[Named, str]:
    names: dict[Named, str] = {}
    macros = module.kept_macros
    program = _Pool(is_reserved, macros)
    for function in module.functions:
        if function.kernel:
            names[function] = _kernel_name(function, program, reporter)
        elif function.external:
            names[function] = _external_name(function, program, reporter)
        elif function.body is None:
            names[function] = function.name.base
        else:
            continue
        program.taken.add(names[function])

    types = _type_wishes(survey)
    _grant(types, program, names)
    _grant(_code_wishes(module, _numbered(types, names)), program, names)
    _drop_std(survey, program, names)

    for struct in survey.structs():
        _name_fields(struct, macros, names)
    for body in survey.bodies.values():
        _name_locals(body, program, macros, names)
    labels = _Pool(is_reserved_member, macros)
    names |= {label: labels.claim(label) for label in survey.labels}
    return names


def _kernel_name(kernel: Function, program: _Pool, reporter: Reporter) -> str:
    written = kernel.name.base
    name = _identifier(written)
    if name != written:
        reporter.warn("kernel-name", kernel.loc, f"the host must ask for this kernel as '{name}'")
    if is_predefined(name):
        what = "a built-in function" if is_builtin(name) else "reserved in OpenCL C"
        message = f"a kernel cannot be named '{name}', which is {what}"
        reporter.report(SourceError(kernel.loc, message, f"rename it, say to '{name}_kernel'"))
    elif name in program:
        message = f"the name '{name}' of this kernel is already taken"
        reporter.report(SourceError(kernel.loc, message, "the host finds a kernel by name alone"))
    return name


def _external_name(function: Function, program: _Pool, reporter: Reporter) -> str:
    name = function.name.base
    overloadable = any(attribute.name == "overloadable" for attribute in function.attributes)
    if not name.isascii() or not name.isidentifier():
        problem = "is no plain ASCII name"
    elif not overloadable and is_predefined(name):
        problem = "is reserved in OpenCL C"
    elif not overloadable and name in program:
        problem = "is already taken"
    else:
        return name
    message = f"a function with C linkage keeps its name, and '{name}' {problem}"
    reporter.report(SourceError(function.loc, message, "rename it, or make it static"))
    return name


def _type_wishes(survey: Survey) -> list[_Wish]:
    named: list[tuple[Global, Name]] = [(struct, struct.name) for struct in survey.structs()]
    for enum in survey.enums():
        named += [(constant, constant) for constant, _ in enum.constants]
        named.append((enum, enum.name))
    return [_Wish(owner, _joined(name), name.details) for owner, name in named]


def _numbered(wishes: list[_Wish], names: dict[Named, str]) -> dict[object, str]:
    """The types that only a number tells from an earlier one, such as a function's lambdas."""
    groups = _grouped(wishes, lambda wish: wish.text).values()
    return {w.owner: names[w.owner] for group in groups for w in group[1:] if not w.detailed}


def _code_wishes(module: Module, numbered: dict[object, str]) -> list[_Wish]:
    wishes = []
    for function in module.functions:
        if function.body is None or function.kernel or function.external:
            continue
        text = _joined(function.name)
        this = function.params[0].type if function.method else None
        owner = this.target if isinstance(this, Pointer) else None
        if isinstance(owner, Struct) and owner in numbered:
            text = text.replace(_joined(owner.name), numbered[owner], 1)
        prefix = f"_{function.letters}_" if function.letters else ""
        wishes.append(_Wish(function, prefix + text, function.name.details))
    return wishes + [_Wish(variable, variable.name, []) for variable in module.constants]


def _joined(name: Name) -> str:
    return name.base.replace("___", "_")  # as in detail::__less


def _drop_std(survey: Survey, program: _Pool, names: dict[Named, str]) -> None:
    """The library's types go without `std_`, unless something else has that name."""
    standard = [t for t in survey.structs() if t.loc.file.system and names[t].startswith("std_")]
    if not standard:
        return
    local = {v.name for body in survey.bodies.values() for v in body.scopes.variables}
    for struct in standard:
        short = names[struct].removeprefix("std_")
        taken = short in program or short in local or has_driver_prefix(short)
        if not taken and _usable(short, is_reserved):
            names[struct] = program.claim(short)


def _grant(wishes: list[_Wish], program: _Pool, names: dict[Named, str]) -> None:
    for text, group in _grouped(wishes, lambda wish: wish.text).items():
        _add_details(group, 0, forced=text in program or is_reserved(text))
    # A name that is just what the user wrote goes before one that was put together.
    for wish in sorted(wishes, key=lambda wish: (_is_library(wish.owner), wish.detailed)):
        names[wish.owner] = program.claim(wish.text)


def _is_library(owner: Global) -> bool:
    return not isinstance(owner, Name) and owner.loc.file.system


def _grouped(wishes: list[_Wish], key: Callable[[_Wish], str]) -> dict[str, list[_Wish]]:
    groups: dict[str, list[_Wish]] = {}
    for wish in wishes:
        groups.setdefault(key(wish), []).append(wish)
    return groups


def _add_details(rivals: list[_Wish], index: int, forced: bool = False) -> None:
    """Tell apart wishes for one name by their details from `index` on, skipping shared ones."""
    if len(rivals) == 1 and not forced:
        return
    groups = _grouped(rivals, lambda wish: "".join(wish.details[index : index + 1]))
    for detail, group in groups.items():
        if not detail:
            continue
        if forced or len(groups) > 1:
            for wish in group:
                if len(wish.text) + len(detail) < _LONGEST:
                    wish.text, wish.detailed = f"{wish.text}_{detail}", True
        _add_details(group, index + 1)


def _name_fields(struct: Struct, macros: Container[str], names: dict[Named, str]) -> None:
    pool = _Pool(is_reserved_member, macros)
    for field in sorted(struct.fields, key=lambda f: not _usable(f.name, is_reserved_member)):
        names[field] = pool.claim(field.name)


def _name_locals(
    body: Body, program: _Pool, macros: Container[str], names: dict[Named, str]
) -> None:
    needed = {names[owner] for owner in body.mentions} | body.builtins
    pool = _Pool(is_reserved, program)
    homeless: list[Variable] = []
    for variable in body.scopes.variables:
        name = variable.name
        clashes = variable in body.scopes.renamed or name in needed or name in macros
        if clashes or not _usable(name, is_reserved_local):
            homeless.append(variable)
        else:
            names[variable] = name
            pool.taken.add(name)
    # A new name is used nowhere else in the function, so it cannot hide anything.
    for variable in homeless:
        names[variable] = pool.claim(variable.name)


def _usable(name: str, reserved: Callable[[str], bool]) -> bool:
    return name.isascii() and name.isidentifier() and not reserved(name)


def _identifier(text: str) -> str:
    if not (text.isascii() and text.isidentifier()):
        from cxx2cl.emit.transliteration import identifier

        text = identifier(text) or "name"
    return f"n{text}" if text[0].isdigit() else text
