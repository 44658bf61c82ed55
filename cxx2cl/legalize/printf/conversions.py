"""Makes each conversion of a format one that OpenCL C defines, and that fits its argument.

    printf("%lld %zu %d %Lf %v4f %*d", a, size, get_global_id(0), x, v, 8, n)

becomes

    printf("%ld %lu %ld %f %v4hlf %8d", a, (ulong)size, (ulong)get_global_id(0), x, v, n)
"""

from __future__ import annotations

import re
from typing import Final

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.opencl.builtins import overloads
from cxx2cl.source.diagnostics import Note, Reporter, SourceError
from cxx2cl.source.location import Location

_CONVERSION: Final = re.compile(
    r"%(?P<flags>[-+ #0']*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?(?:v(?P<lanes>\d+))?"
    r"(?P<length>hh|hl|ll|I64|[hljztLq]?)(?P<letter>.?)",
    re.DOTALL,
)
_KINDS: Final = {
    **dict.fromkeys("diouxXc", "an integer"),
    **dict.fromkeys("fFeEgGaA", "a floating number"),
    "s": "a string",
    "p": "a pointer",
}
_LETTERS: Final = {"float": "g", "unsigned": "u"}
_NARROW: Final = {"hh": (it.CHAR, it.UCHAR), "h": (it.SHORT, it.USHORT)}
_LANE_LENGTHS: Final = {1: "hh", 2: "h", 4: "hl", 8: "l"}


def fit(format: ir.String, args: list[ir.Expr], loc: Location, reporter: Reporter) -> list[ir.Expr]:
    """The arguments for a printf of `args` in this format."""
    fitter = _Fitter(args, loc, reporter)
    written = format.value.partition(b"\0")[0].decode("latin-1")
    try:
        text = _CONVERSION.sub(fitter.conversion, written).encode("latin-1")
    except SourceError as error:
        if format.loc.site.line != loc.site.line:
            error.note(format.loc, "the format is here")
        raise
    if fitter.waiting:
        message = "printf's format has no conversion for this argument"
        reporter.warn("format-extra-args", fitter.waiting[0].loc, message)
    text = format.value if text == format.value else text  # a failure's Message stays one
    literal = ir.String(loc, it.array_of(it.CHAR, len(text) + 1), text)
    return [make.decay(literal), *fitter.taken, *fitter.waiting]


class _Fitter:
    def __init__(self, args: list[ir.Expr], loc: Location, reporter: Reporter) -> None:
        self._reporter = reporter
        self.waiting = args.copy()
        self.taken: list[ir.Expr] = []
        self._loc = loc
        self._shown = ""  # the conversion at hand

    def conversion(self, found: re.Match[str]) -> str:
        if found[0] == "%%":
            return found[0]
        self._shown, letter = ascii(found[0]), found["letter"]
        if letter not in _KINDS or (letter in "csp" and (found["length"] or found["lanes"])):
            raise SourceError(
                self._loc,
                f"OpenCL's printf has no conversion {self._shown}",
                f"use one of {' '.join(_KINDS)}, or write %% for a percent sign",
            )
        # No device's locale groups digits.
        start = "%" + found["flags"].replace("'", "") + self._number(found["width"])
        if found["precision"] is not None:
            precision = self._number(found["precision"])
            start += "" if precision.startswith("-") else f".{precision}"
        if not self.waiting:
            message = f"printf has no argument for {self._shown}, which is printed as it is"
            self._reporter.warn("format", self._loc, message)
            return f"%{found[0]}"
        e = self._next()
        if (fitting := self._letter(found, e)) is None:
            return start + self._length(found["length"], letter, e) + letter
        return f"%{self._length('', fitting, e)}{fitting}"

    def _letter(self, found: re.Match[str], e: ir.Expr) -> str | None:
        """Another letter, if `e` does not fit the written one. A driver might crash on that."""
        wanted, kinds = _KINDS[found["letter"]], _descriptions(e.type)
        wanted = f"a vector of {found['lanes']}, each {wanted}" if found["lanes"] else wanted
        if wanted in kinds:
            return None
        message = f"printf's {self._shown} takes {wanted}, and this is {kinds[0]}"
        way_out = "change the conversion, or cast the argument"
        scalar = e.type.element if isinstance(e.type, it.Vector) else it.arithmetic(e.type)
        if scalar is None and not isinstance(e.type, it.Pointer):
            raise SourceError(e.loc, message, way_out)
        letter = "p" if scalar is None else _LETTERS.get(scalar.kind, "d")
        self._reporter.warn("format", e.loc, message, Note("help", way_out))
        return letter

    def _next(self) -> ir.Expr:
        if not self.waiting:
            raise SourceError(self._loc, f"printf has no argument for {self._shown}")
        return self.waiting.pop(0)

    def _number(self, written: str) -> str:
        """A width or precision. A negative width reads as the flag `-`, as it should."""
        if written != "*":
            return written
        e = self._next()
        sign, e = (-1, e.operand) if type(e) is ir.Unary and e.op == "-" else (1, e)
        if type(e) is not ir.Literal or not isinstance(e.value, int):
            message = f"OpenCL's printf has no '*', so {self._shown} needs a constant here"
            raise SourceError(e.loc, message, "write the number in the format")
        return str(sign * e.value)

    def _length(self, written: str, letter: str, e: ir.Expr) -> str:
        """Take the argument. Its type decides what stands before the letter."""
        t = e.type
        length, scalar = "", it.arithmetic(t)
        if isinstance(t, it.Vector):
            length = f"v{t.lanes}{_LANE_LENGTHS[t.element.size]}"
        elif scalar is it.HALF:
            e = make.convert(e, it.FLOAT)
        elif scalar and scalar.kind != "float":
            if pair := _NARROW.get(written):  # Oclgrind ignores the length
                narrow = pair[letter not in "di"]
                e = make.convert(ir.Cast(e.loc, narrow, e, explicit=True), it.INT)
            elif scalar.size == 8 and letter == "c":
                e = ir.Cast(e.loc, it.INT, e, explicit=True)
            elif scalar.size == 8:
                length = "l"
                e = ir.Cast(e.loc, scalar, e, explicit=True) if _may_be_narrower(e) else e
        self.taken.append(e)
        return length


def _descriptions(t: it.Type) -> list[str]:
    if isinstance(t, it.Vector):
        return [f"a vector of {t.lanes}, each {_descriptions(t.element)[0]}"]
    if isinstance(t, it.Pointer):
        return ["a string"] * (t.target in (it.CHAR, it.UCHAR)) + ["a pointer"]
    if scalar := it.arithmetic(t):
        return ["a floating number" if scalar.kind == "float" else "an integer"]
    return ["no number"]


def _may_be_narrower(e: ir.Expr) -> bool:
    """Whether C may see a size_t or a ptrdiff_t here, which have 32 bits on some devices."""
    if type(e) is ir.Cast and e.explicit:
        return False
    return any(
        (type(node) is ir.Var and node.variable.spelling is not None)
        or (type(node) is ir.Binary and type(node.right.type) is it.Pointer)
        or (type(node) is ir.Builtin and any(s.result == "size_t" for s in overloads(node.name)))
        for node in walk.walk(e)
    )
