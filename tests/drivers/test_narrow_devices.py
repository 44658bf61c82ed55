"""Devices whose size_t or pointers have 32 bits compute the same, or are refused with the cause."""

import pytest
from harness import build, run_c, transpile
from harness.drivers import Unfit
from harness.snippets import needs_clang, output

NARROW = """#define size_t uint
#define ptrdiff_t int
#define get_global_id(n) ((uint)get_global_id(n))
#define get_local_size(n) ((uint)get_local_size(n))
"""


@pytest.mark.parametrize(
    "body",
    [
        "size_t at = out[1] - 1; long value = at;",
        "long value = get_global_id(0) - 1;",
        "size_t id = get_global_id(0); long value = (id + 3) * 2654435761u;",
        "size_t id = get_global_id(0); long value = (id + 1) << (out[1] + 40);",
        "size_t size = get_local_size(0); size <<= 31; size <<= 2; long value = size;",
        "long value = out[1] ? get_global_id(0) : -1;",
        "long value = ~get_global_id(0);",
        "long value = (long)((out[1] - 1) % (get_local_size(0) + 6) + 1) << 32;",
        "ptrdiff_t far = 1L << (33 + out[1]); long value = far;",
        "long value = same(-1 - out[1]);",
    ],
)
def test_a_size_keeps_its_high_bits(body):
    before = "long same(size_t n) { return n; }"
    code = output(f"{body} out[0] = value >> 32;", before, flags="-O0")
    wide = run_c(code)
    assert wide != [0]
    assert run_c(NARROW + code, on=["Oclgrind"]) == wide


def test_an_index_keeps_its_spelling():
    code = output("size_t i = get_global_id(0); out[i * 2 + 1] = get_global_id(1) - i;")
    assert "size_t i" in code
    assert "ulong" not in code


def refusing(code):
    found = set()
    for target in ("amdgcn", "spir"):
        try:
            build(code, on=[target])
        except Unfit:
            found.add(target)
    return found


@needs_clang
@pytest.mark.parametrize(
    "body, targets",
    [
        ("int a, *p[2] = {&a, &a}; out[0] = sizeof p / sizeof p[0] + (p[*out] == &a);", ""),
        ("int n = 0; [&] { n += sizeof(Link); }(); out[0] = n;", "spir"),
        ("int a, *p[2] = {&a}; std::memcpy(p + 1, p, sizeof p[0]); *out = !p[1];", "amdgcn spir"),
        ("global int* p[2] = {out}; std::memcpy(p + 1, p, sizeof(void*)); *p[1] = 1;", "spir"),
        ("int a; union { int* p; ulong bits; } u = {&a}; out[0] = u.bits >> 32;", "amdgcn spir"),
    ],
)
def test_only_a_device_whose_pointer_size_matters_is_refused(body, targets):
    before = "#include <cstring>\nstruct Link { global Link* next; int value; };"
    assert refusing(output(body, before, "-O0")) == set(targets.split())


@needs_clang
def test_a_buffer_that_holds_pointers_has_the_hosts_layout():
    source = "struct Link { Link* next; int n; }; kernel void k(Link* all) { all[1].n = 1; }"
    assert refusing(transpile(source)) == {"spir"}
