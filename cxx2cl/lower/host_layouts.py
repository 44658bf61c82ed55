"""Refuses, in a kernel's interface, the few types whose layout cannot be the host's."""

from __future__ import annotations

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.reach import reached_from
from cxx2cl.typed import types as st
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Variable

_UNLIKE_THE_HOSTS = {
    "__method_caller": (
        "the result of 'mem_fn' holds a method's address on the host, and nothing on a device"
    ),
    "__binder": "the result of 'bind' has another layout on the host",
    "__tableless_searcher": "this searcher holds tables on the host, and none on a device",
}


def check(param: Variable) -> None:
    if st.is_code(param.type):
        raise SourceError(
            param.loc,
            f"a kernel cannot take {quoted(param.type)}: a device's functions have no addresses",
            "pass a number, and look the function up in a table",
        )
    reached = reached_from([param.type.bare], parts)
    if st.LONGDOUBLE in reached:
        raise SourceError(
            param.loc,
            f"a kernel cannot take {quoted(param.type)}: "
            "a 'long double' has 16 bytes on the host and 8 on a device",
            "use 'double'",
        )
    names = {t.decl.name for t in reached if isinstance(t, st.ClassType)}
    for name, why in _UNLIKE_THE_HOSTS.items():
        if name in names:
            raise SourceError(
                param.loc,
                f"a kernel cannot take {quoted(param.type)}: {why}",
                "use a function object of your own",
            )


def parts(t: st.Type) -> list[st.Type]:
    """The types whose bytes the host may write along with a `t`."""
    if isinstance(t, (st.Pointer, st.Reference)):
        return [] if t.target.space == "local" else [t.target.bare]
    if isinstance(t, st.Array):
        return [t.element.bare]
    if isinstance(t, st.ClassType):
        return [*(base.decl.type for base in t.decl.bases), *(f.type.bare for f in t.decl.fields)]
    return []
