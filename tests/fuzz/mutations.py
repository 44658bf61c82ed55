"""Damage a case at random. Most edits keep a token's role, so that they get past the parser."""

import functools
import random
import re

from harness import cases

TOKEN = re.compile(
    rb"""\s+|\.?\d[\w.']*|\w+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|\.\.\.|<<=|>>=|->\*?|::|\+\+|--|&&|\|\||<<|>>|\#\#|[-+*/%&|^<>=!]=|.",
    re.S,
)
_COMMENT_LINE = re.compile(rb"^[ \t]*//.*\n", re.M)

_ROLES = [
    role.encode().split()
    for role in (
        "void bool char uchar short ushort int uint long ulong float double half auto size_t "
        "int2 int4 float3 float4 uchar16 int* int& int&& void* decltype(auto) decltype(nullptr) "
        "image2d_t sampler_t event_t",
        "const volatile constexpr static extern inline mutable explicit friend typedef kernel "
        "global local private constant __global __local __private __constant restrict unsigned",
        "struct class union enum namespace typename",
        "break continue return goto",
        "if while switch",
        "static_cast reinterpret_cast const_cast",
        "sizeof alignof decltype noexcept vec_step",
        "+ - * / % << >> < > <= >= == != & | ^ && || , = += -= *= /= %= <<= >>= &= |= ^=",
        "++ -- ! ~ - * &",
        ". -> :: .* ->*",
        "default delete",
        "0 1 -1 2 3 31 32 64 255 0u 1L 2147483647 4294967296 0xffffffffffffffff 1.5f 1e40 0.0 "
        "'a' \"s\" true false nullptr this {} {0} {1,2} []{} (void)0 out heap *out *this",
    )
]
_ROLE_OF = {word: role for role in reversed(_ROLES) for word in role}
_VALUES = _ROLES[-1]
_EXTRAS = (
    b"( ) [ ] { } < > () [] [0] [2] <> <int> <0> ... ; : ? # ## \\ template template<> operator "
    b"using new case else do for public virtual alignas(8) [[x]] __attribute__((packed)) .x .xy "
    b"=0 =default =delete :3 ->int __VA_ARGS__ defined _Pragma static_assert"
).split()
_WORDS = [word for role in _ROLES for word in role] + _EXTRAS
_DIRECTIVES = b"if ifdef elif else endif define undef include pragma line error".split()
_ODD_BYTES = [b"\0", b"\r", b"\x1a", b"\xff", b"\xc2\xa0", b"\xe2\x80\x9c", b"\xef\xbb\xbf"]
_ODD_BYTES += [b"\\\n", b"/*", b"*/", b"//", b'"', b"'", b'R"(', b"\\u00e9", b"\xc3\xa9", b"\n#"]


@functools.cache
def _corpus(folder):
    return cases.find([cases.ROOT / folder])


def mutant(seed, folder=""):
    """A case from a folder of tests/cases, and its bytes after one to three edits."""
    rng = random.Random(seed)
    case = rng.choice(_corpus(folder))
    data = _COMMENT_LINE.sub(b"", case.data)
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
        split, edit = rng.choices(list(_EDITS), list(_EDITS.values()))[0]
        if parts := split(data):
            edit(rng, parts, rng.choice([i for i, p in enumerate(parts) if p.strip()] or [0]))
            data = b"".join(parts)
    return case, data


def tokens(data):
    return TOKEN.findall(data)


def lines(data):
    return data.splitlines(keepends=True)


def _bytes(data):
    return [data[i : i + 1] for i in range(len(data))]


def _is_name(token):
    return token.isascii() and token.decode().isidentifier() and token not in _ROLE_OF


def _same_role(rng, parts, _):
    places = [i for i, p in enumerate(parts) if p in _ROLE_OF or _is_name(p) or p[:1].isdigit()]
    if places:
        at = rng.choice(places)
        names = [part for part in parts if _is_name(part)] or _VALUES
        role = _ROLE_OF.get(parts[at]) or (names if _is_name(parts[at]) else _VALUES)
        parts[at] = b" %s " % rng.choice(rng.choices([role, names, _VALUES], [8, 1, 1])[0])


def _remove(rng, parts, at):
    del parts[at : at + rng.choice([1, 1, 1, 2, 3])]


def _repeat(rng, parts, at):
    parts[at:at] = parts[at : at + rng.choice([1, 1, 2, 4])]


def _move(rng, parts, at):
    parts.insert(rng.randrange(len(parts)), parts.pop(at))


def _insert_word(rng, parts, at):
    parts.insert(at, b" %s " % rng.choice(_WORDS))


def _group(parts, at):
    """The tokens within the first brackets from `at` on."""
    depth = start = 0
    for index in range(at, len(parts)):
        if parts[index] in (b"(", b"[", b"{", b"<"):
            depth += 1
            start = index + 1 if depth == 1 else start
        elif parts[index] in (b")", b"]", b"}", b">") and depth:
            depth -= 1
            if not depth:
                return slice(start, index)
    return slice(0, 0)


def _refill_brackets(rng, parts, at):
    other = parts[_group(parts, rng.randrange(len(parts)))]
    parts[_group(parts, at)] = rng.choice([[], other, other, [rng.choice(_VALUES)]])


def _borrow_line(rng, parts, at):
    parts.insert(at, rng.choice(lines(rng.choice(_corpus("core")).data)))


def _insert_directive(rng, parts, at):
    words = tokens(parts[at].strip())[: rng.randrange(8)]
    parts.insert(at, b"#%s %s\n" % (rng.choice(_DIRECTIVES), b"".join(words)))


def _insert_bytes(rng, parts, at):
    parts.insert(at, rng.choice([*_ODD_BYTES, rng.randbytes(1), rng.randbytes(3)]))


def _flip_bit(rng, parts, at):
    parts[at] = bytes([parts[at][0] ^ 1 << rng.randrange(8)])


def _truncate(rng, parts, at):
    del parts[at:]


_EDITS = {
    (tokens, _same_role): 40,
    (tokens, _refill_brackets): 12,
    (tokens, _insert_word): 10,
    (tokens, _remove): 8,
    (tokens, _repeat): 2,
    (tokens, _move): 2,
    (lines, _remove): 5,
    (lines, _repeat): 3,
    (lines, _move): 5,
    (lines, _borrow_line): 3,
    (lines, _insert_directive): 2,
    (_bytes, _insert_bytes): 3,
    (_bytes, _flip_bit): 2,
    (_bytes, _remove): 2,
    (_bytes, _truncate): 1,
}
