"""`@record`: a slotted dataclass that is cheap to define.

The compiler defines some two hundred node classes. `dataclasses` would take longer to define them
than a small kernel takes to compile, so this decorator writes `__init__` only for a class that is
used often. Records compare and hash by identity. Their methods cannot use the bare `super()`.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, Final, TypeVar, cast, dataclass_transform

T = TypeVar("T")

_EARLY_USES: Final = (
    32  # a loop over the fields, this often, costs what compiling a constructor does
)


class _Fresh:
    def __init__(self, factory: Callable[[], object]) -> None:
        self.factory = factory


def fresh(*, factory: Callable[[], T]) -> T:
    """A default that is made anew for each instance."""
    return cast(T, _Fresh(factory))


@dataclass_transform(eq_default=False, field_specifiers=(fresh,))
def record(cls: type[T]) -> type[T]:
    """Give `cls` slots, a constructor and `__match_args__`, from its annotations."""
    body = {k: v for k, v in vars(cls).items() if k not in ("__dict__", "__weakref__")}
    own = tuple(cls.__annotations__)
    inherited = getattr(cls, "__match_args__", ())
    defaults = getattr(cls, "_defaults", {}) | {
        name: body.pop(name) for name in own if name in body
    }
    body["__slots__"] = tuple(name for name in own if name not in inherited)
    body["__match_args__"] = inherited + body["__slots__"]
    body["_defaults"] = defaults

    names, uses = body["__match_args__"], count()

    def early_init(self: T, *args: object, **kwargs: object) -> None:
        values = defaults | dict(zip(names, args, strict=False)) | kwargs
        fits = len(args) <= len(names) and values.keys() == set(names)
        if fits and next(uses) < _EARLY_USES:
            for name, value in values.items():
                setattr(self, name, value.factory() if type(value) is _Fresh else value)
        else:  # Python words the error, if there is one
            made.__init__ = _write_init(names, defaults)
            made.__init__(self, *args, **kwargs)

    body["__init__"] = early_init
    made: Any = type(cls.__name__, cls.__bases__, body)
    return cast("type[T]", made)


def _write_init(names: tuple[str, ...], defaults: dict[str, object]) -> object:
    """A constructor, compiled from text as `dataclasses` does: a loop over fields is slow."""
    parameters = [f"{name}=_defaults[{name!r}]" if name in defaults else name for name in names]
    lines = [f"def __init__(self, {', '.join(parameters)}):", " pass"]
    for name in names:
        is_fresh = isinstance(defaults.get(name), _Fresh)
        value = f"{name}.factory() if {name}.__class__ is _Fresh else {name}" if is_fresh else name
        lines.append(f" self.{name} = {value}")
    space: dict[str, object] = {"_defaults": defaults, "_Fresh": _Fresh}
    exec("\n".join(lines), space)
    return space["__init__"]


def fields(node: object) -> tuple[str, ...]:
    """The field names of a record, in order; empty for anything else."""
    return getattr(node, "__match_args__", ())


def replace(node: T, **changes: object) -> T:
    """A shallow copy of a record, with some fields changed."""
    made = type(node)(*[getattr(node, name) for name in fields(node)])
    for name, value in changes.items():
        setattr(made, name, value)
    return made
