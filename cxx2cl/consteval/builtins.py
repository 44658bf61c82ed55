"""The OpenCL built-ins whose result is the same on every device.

The approximate ones (sin, exp, mad, dot...) are no constant expressions: the device would disagree.
Only the initialiser of a static variable may call some, as it would on a host before `main`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TypeAlias

from cxx2cl.consteval import arithmetic
from cxx2cl.consteval.arithmetic import bounds, scalar_of, wrap
from cxx2cl.consteval.bits import bit_cast
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Storage, Value
from cxx2cl.consteval.symbolic import known
from cxx2cl.typed import tree
from cxx2cl.typed.floats import round_float, round_ratio
from cxx2cl.typed.types import Scalar, Vector

Operation: TypeAlias = Callable[..., Value]


class _Undefined(Exception):
    """Devices may differ for these arguments."""


def _defined(condition: bool, value: Value) -> Value:
    if not condition:
        raise _Undefined
    return value


def _saturate(t: Scalar, value: int) -> int:
    low, high = bounds(t)
    return min(max(value, low), high)


def _unsigned(t: Scalar, value: int) -> int:
    return wrap(value, 8 * t.size, signed=False)


def _rotate(t: Scalar, value: int, count: int) -> int:
    bits, value = 8 * t.size, _unsigned(t, value)
    return value << count % bits | value >> -count % bits


def _mul24(t: Scalar, a: int, b: int) -> Value:
    return _defined(wrap(a, 24, t.signed) == a and wrap(b, 24, t.signed) == b, a * b)


# Each takes the arguments' type first. The result is wrapped to the result's type.
_INTEGER: dict[str, Operation] = {
    "abs": lambda t, a: abs(a),
    "abs_diff": lambda t, a, b: abs(a - b),
    "add_sat": lambda t, a, b: _saturate(t, a + b),
    "sub_sat": lambda t, a, b: _saturate(t, a - b),
    "mad_sat": lambda t, a, b, c: _saturate(t, a * b + c),
    "hadd": lambda t, a, b: a + b >> 1,
    "rhadd": lambda t, a, b: a + b + 1 >> 1,
    "min": lambda t, a, b: min(a, b),
    "max": lambda t, a, b: max(a, b),
    "clamp": lambda t, a, low, high: _defined(low <= high, min(max(a, low), high)),
    "clz": lambda t, a: 8 * t.size - _unsigned(t, a).bit_length(),
    "ctz": lambda t, a: (a & -a).bit_length() - 1 if a else 8 * t.size,
    "popcount": lambda t, a: _unsigned(t, a).bit_count(),
    "rotate": _rotate,
    "mul_hi": lambda t, a, b: a * b >> 8 * t.size,
    "mad_hi": lambda t, a, b, c: (a * b >> 8 * t.size) + c,
    "mul24": _mul24,
    "mad24": lambda t, a, b, c: _mul24(t, a, b) + c,
    "upsample": lambda t, high, low: high << 8 * t.size | low,
    "bitselect": lambda t, a, b, mask: a & ~mask | b & mask,
}


def _whole(to_integer: Callable[[float], int]) -> Operation:
    return lambda t, a: math.copysign(to_integer(a), a) if math.isfinite(a) else a


def _round_away(a: float) -> int:
    return int(abs(a)) + (abs(a) % 1 >= 0.5)


def _extreme(choose: Operation, a: float, b: float) -> Value:
    if math.isnan(a) or math.isnan(b):
        return b if math.isnan(a) else a
    return _defined(a != b or math.copysign(1, a) == math.copysign(1, b), choose(a, b))


def _finite(*values: float) -> None:
    _defined(all(map(math.isfinite, values)), None)


def _finite_extreme(choose: Operation, a: float, b: float) -> Value:
    _finite(a, b)
    return _extreme(choose, a, b)


def _clamp(t: Scalar, a: float, low: float, high: float) -> Value:
    return _defined(low <= high, _extreme(min, _extreme(max, a, low), high))


def _fma(t: Scalar, a: float, b: float, c: float) -> float:
    _finite(a, b, c)
    (p, q), (r, s), (u, v) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    numerator = p * r * v + u * q * s
    return round_ratio(numerator, q * s * v, t.size) if numerator else a * b + c


def _ldexp(t: Scalar, a: float, exponent: int) -> float:
    try:
        return math.ldexp(a, exponent)
    except OverflowError:
        return math.copysign(math.inf, a)


# The result is rounded to the result's type. Python raises ValueError where C gives a NaN.
_FLOATING: dict[str, Operation] = {
    "fabs": lambda t, a: abs(a),
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "trunc": _whole(math.trunc),
    "rint": _whole(round),
    "round": _whole(_round_away),
    "sqrt": lambda t, a: math.sqrt(a),
    "fmin": lambda t, a, b: _extreme(min, a, b),
    "fmax": lambda t, a, b: _extreme(max, a, b),
    "min": lambda t, a, b: _finite_extreme(min, a, b),
    "max": lambda t, a, b: _finite_extreme(max, a, b),
    "clamp": _clamp,
    "fdim": lambda t, a, b: 0.0 if a <= b else a - b,
    "fmod": lambda t, a, b: math.fmod(a, b),
    "remainder": lambda t, a, b: math.remainder(a, b),
    "copysign": lambda t, a, b: _defined(not math.isnan(b), math.copysign(a, b)),
    "fma": _fma,
    "ldexp": _ldexp,
    "step": lambda t, edge, a: 0.0 if a < edge else 1.0,
    "sign": lambda t, a: 0.0 if math.isnan(a) else math.copysign(a != 0, a),
}

_ELEMENTARY = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 hypot
    lgamma log log10 log1p log2 pow sin sinh tan tanh"""
_APPROXIMATE: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _ELEMENTARY.split()},
    "exp10": lambda a: 10.0**a,
    "pown": math.pow,
    "rsqrt": lambda a: 1 / math.sqrt(a),
    "tgamma": math.gamma,
}

_SMALLEST_NORMAL = {2: 2.0**-14, 4: 2.0**-126, 8: 2.0**-1022}
_RELATIONS: dict[str, Operation] = {
    "isequal": lambda t, a, b: a == b,
    "isnotequal": lambda t, a, b: a != b,
    "isgreater": lambda t, a, b: a > b,
    "isgreaterequal": lambda t, a, b: a >= b,
    "isless": lambda t, a, b: a < b,
    "islessequal": lambda t, a, b: a <= b,
    "islessgreater": lambda t, a, b: a < b or a > b,
    "isordered": lambda t, a, b: not (math.isnan(a) or math.isnan(b)),
    "isunordered": lambda t, a, b: math.isnan(a) or math.isnan(b),
    "isfinite": lambda t, a: math.isfinite(a),
    "isinf": lambda t, a: math.isinf(a),
    "isnan": lambda t, a: math.isnan(a),
    "isnormal": lambda t, a: _SMALLEST_NORMAL[t.size] <= abs(a) < math.inf,
    "signbit": lambda t, a: _defined(not math.isnan(a), math.copysign(1, a) < 0),
}

_ROUNDINGS: dict[str, Operation] = {"rte": round, "rtp": math.ceil, "rtn": math.floor}


def is_approximate(name: str) -> bool:
    return name in _APPROXIMATE


def operation(call: tree.BuiltinCall) -> Operation | None:
    """The built-in as a function of its arguments' values, if it can be computed here."""
    for t in (call.type, *[arg.type for arg in call.args]):
        if not call.args or not (isinstance(t, Vector) or arithmetic.is_number(t)):
            return None
    apply = _across_lanes(call)
    if apply is None:
        apply = _on_one_lane(call)
        if apply is None:
            return None
        if isinstance(call.type, Vector):
            apply = _by_lane(apply, call.type.lanes)

    def run(*args: Value) -> Value:
        try:
            return apply(*map(known, args))
        except (_Undefined, ValueError, ArithmeticError):
            reason = f"'{call.name}' has no constant result for these arguments"
            raise Failure(call.loc, reason) from None

    return run


def _by_lane(apply: Operation, lanes: int) -> Operation:
    def run(*args: Value) -> Value:
        return tuple(map(apply, *[a if isinstance(a, tuple) else (a,) * lanes for a in args]))

    return run


def _across_lanes(call: tree.BuiltinCall) -> Operation | None:
    name = call.name
    if name in ("any", "all"):
        combine = any if name == "any" else all
        return lambda a: int(combine(lane < 0 for lane in (a if isinstance(a, tuple) else (a,))))
    if name == "shuffle":
        return lambda a, mask: tuple(a[i % len(a)] for i in mask)
    if name == "shuffle2":
        return lambda a, b, mask: tuple((a + b)[i % (2 * len(a))] for i in mask)
    if not name.startswith("as_"):
        return None

    def reinterpret(a: Value) -> Value:
        result = Storage([None])
        bit_cast(a, call.args[0].type, call.type, result, 0, call.loc)
        return result.items[0]

    return reinterpret


def _on_one_lane(call: tree.BuiltinCall) -> Operation | None:
    name, t, result = call.name, scalar_of(call.args[0].type), scalar_of(call.type)
    vector = isinstance(call.type, Vector)
    if name.startswith("convert_"):
        return _conversion(call, t, result)
    if name == "select":
        top = 8 * t.size - 1
        return lambda a, b, c: b if (c >> top & 1 if vector else c) else a
    if t.kind != "float":
        integer = _INTEGER.get(name)
        return integer and (lambda *args: wrap(integer(t, *args), 8 * result.size, result.signed))
    if name in _RELATIONS:
        return lambda *args: (-1 if vector else 1) * _RELATIONS[name](t, *args)
    if name in _APPROXIMATE:
        return lambda *args: round_float(_APPROXIMATE[name](*args), result.size)
    floating = _FLOATING.get(name)
    return floating and (lambda *args: round_float(floating(t, *args), result.size))


def _conversion(call: tree.BuiltinCall, source: Scalar, target: Scalar) -> Operation:
    modes = call.name.split("_")[2:]
    plain = arithmetic.conversion(source, target, call.loc) or operator.pos
    if target.kind == "float":
        if modes in ([], ["rte"]):
            return plain
        return lambda a: _defined(plain(a) == a, plain(a))
    saturate = "sat" in modes
    if source.kind != "float":
        return (lambda a: _saturate(target, a)) if saturate else plain
    to_integer = _ROUNDINGS.get(modes[-1] if modes else "", math.trunc)

    def run(a: float) -> Value:
        if not math.isfinite(a):
            return _defined(saturate, 0 if math.isnan(a) else bounds(target)[a > 0])
        whole = to_integer(a)
        return _saturate(target, whole) if saturate else plain(whole)

    return run
