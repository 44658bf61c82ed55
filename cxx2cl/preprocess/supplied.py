"""The built-ins of OpenCL 2.0 that cxx2cl defines in plain C, since 1.2 drivers lack them.

A program that names `work_group_reduce_add` gets `cxx2cl_work_group_reduce_add` put before it. Sema
resolves the call against the built-in as usual, and then calls that function instead. So a program
may still overload the name, or define it itself.
"""

from __future__ import annotations

from cxx2cl.dialect.builtins import DEFINED, PREFIX
from cxx2cl.preprocess.tokens import Token

HEADER = "cxx2cl/detail/supplied.h"
NATIVE = "CXX2CL_NATIVE_WORK_GROUP"  # the macro that leaves the calls to the driver

_BUILTINS = frozenset(
    [
        "ctz",
        "get_enqueued_local_size",
        "get_global_linear_id",
        "get_local_linear_id",
        *[f"work_group_{name}" for name in ("all", "any", "barrier", "broadcast")],
        *[
            f"work_group_{kind}_{op}"
            for kind in ("reduce", "scan_inclusive", "scan_exclusive")
            for op in ("add", "min", "max")
        ],
    ]
)
# Clang predeclares these. They are defined under their own names.
_CLANG = frozenset({"__remove_address_space", *[PREFIX + name for name in DEFINED]})


def needed(program: list[Token], native: bool) -> set[str]:
    """The names of the definitions that `program` may use."""
    names = {token.text for token in program}
    if not names.isdisjoint(("__builtin_ctz", "__builtin_ctzl", "__builtin_ctzll")):
        names.add("ctz")
    functions = set() if native else {f"cxx2cl_{name}" for name in names & _BUILTINS}
    return functions | (names & _CLANG)
