"""Conflicts, and the warning about tagged pointers."""

import harness
import pytest
from harness import cases

SPACES = cases.find([cases.ROOT / "spaces"])


def program(declarations, body):
    """The declarations start on line 2."""
    return (
        f"constant int table[2] = {{1, 2}};\n{declarations}\n"
        f"kernel void k(global int* out) {{ local int shared[4]; int own[4] = {{}};\n{body}\n}}\n"
    )


def only(source, flags=""):
    (diagnostic,) = harness.stages(source, flags, "spaces").diagnostics
    return diagnostic


def chain(diagnostic):
    return [(n.location.line, n.message) for n in diagnostic.notes if n.kind == "note"]


@pytest.mark.parametrize("case", SPACES, ids=lambda case: case.name)
def test_only_dynamic_cases_have_tagged_pointers(case):
    result = harness.stages(case.data, "-Wdynamic-space", "spaces")
    tagged = any(diagnostic.flag == "dynamic-space" for diagnostic in result.diagnostics)
    assert tagged == case.path.stem.startswith("dynamic_")
    helpers = any(function.origin is None for function in result.module.functions)
    assert helpers == (tagged or result.spaces.output.tagged_integers)


def test_a_write_to_constant_memory_shows_the_whole_chain():
    declarations = "struct View { int* data; };\nvoid set(View v) {\n*v.data = 1; }"
    error = only(program(declarations, "const int* p = table;\nView v = {(int*)p};\nset(v);"))
    assert error.message == "cannot write through a pointer to __constant memory"
    assert error.location.line == 4
    assert chain(error) == [
        (6, "'table' is in __constant memory"),
        (6, "it is stored in 'p'"),
        (7, "it is stored in 'data'"),
    ]


def test_a_pointer_cannot_reach_another_written_space():
    declarations = "void clear(global int* p) { *p = 0; }\nvoid relay(int* q) { clear(q); }"
    error = only(program(declarations, "relay(out);\nrelay(shared);"))
    assert "__local memory cannot become a __global pointer" in error.message
    assert error.location.line == 3
    assert chain(error) == [
        (6, "'shared' is in __local memory"),
        (6, "it is passed to 'relay' as 'q'"),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("int* p = own; atomic_inc(p);", "'atomic_inc' cannot take a pointer to __private"),
        ("int* p = out; if (*p) p = own; atomic_inc(p);", "that may point to __private"),
        ("const int* p = table; vstore2(0, 0, (int*)p);", "'vstore2' cannot take a pointer to __c"),
        ("int* p = out; async_work_group_copy(p, p + 1, 1, 0);", "together with its other"),
        ("int* p = shared; *(global int*)p = 1;", "cannot cast a pointer to __local memory"),
        ("int* p = out; if (*p) p = own; global int* g = p;", "say so with a cast"),
        ("const int* p = out; if (*p) p = table; ++*(int*)p;", "that may point to __constant"),
        ("*(int*)(ulong)out[0] = 1;", "no pointer is known to have gone into it"),
        ("int* p = out; if (*p) p = own; *(int*)((ulong)p + 4) = 1;", "may be __global or __priv"),
        ('int* p = out; if (*p) p = own; printf("%p", p);', "must have one address space"),
        ("ulong bits = out[0] * 2L; **(int**)&bits = 1;", "bytes were written as numbers"),
        ("ulong bits[1] = {}; *bits += *out; **(int**)bits = 1;", "bytes were written as numbers"),
        (
            "union { int* p; ulong n; } u = {out}; if (*out) u.n = (ulong)shared; *u.p = 1;",
            "also written as an integer must have one address space",
        ),
        ('int* p; asm("mov.u64 %0, 0;" : "=l"(p)); *p = 1;', "a pointer that 'asm' sets"),
        ("global int* g = out; *(int**)&g = shared; *g = 1;", "may share its bytes"),
    ],
)
def test_refusals(body, message):
    assert message in harness.errors(program("", body))


def test_a_bodyless_function_has_one_signature():
    text = harness.errors(program("int vendor(int* p);", "*out = vendor(out) + vendor(shared);"))
    assert "'vendor' has no body, and is called with different address spaces" in text


def test_a_tagged_pointer_is_narrowed_by_a_cast():
    source = """kernel void test(global int* out, global uchar* heap) {
      local int shared[1];
      int* p = out;
      *(global int*)p = 5;
      if (*out == 5) p = shared;
      *(local int*)p = 7;
      out[1] = *shared;
      out[2] = to_global(p) ? 1 : 2;
    }"""
    assert harness.run(source) == [5, 7, 2]


def test_a_cast_that_a_query_guards_is_allowed_in_every_clone():
    source = """int read(int* p) { return to_local(p) ? *(local int*)p : 10 * *(global int*)p; }
    kernel void test(global int* out, global uchar* heap) {
      local int shared[1];
      *shared = 3;
      out[0] = read(shared);
      out[1] = read(out);
    }"""
    assert harness.run(source, "-Wdynamic-space -Werror") == [3, 30]


def test_the_warning_is_off_by_default_and_shows_both_assignments():
    source = program("", "int* p = own;\nif (*out)\np = shared;\nint* copy = p;\n*copy = 1;")
    assert harness.stages(source).diagnostics == []
    warning = only(source, "-Wdynamic-space")
    assert (warning.severity, warning.location.line) == ("warning", 4)
    assert warning.message.startswith("'p' may point to __local or __private memory")
    assert chain(warning) == [
        (4, "a __private pointer arrives: it is stored in 'p'"),
        (6, "a __local pointer arrives: it is stored in 'p'"),
    ]
    assert only(source, "-Wdynamic-space -Werror").severity == "error"


def test_a_member_is_reported_once_with_the_assignments_in_its_methods():
    declarations = "struct S { int* p;\nS(int* a) : p(a) {}\nvoid set(int* b) { p = b; } };"
    warning = only(program(declarations, "S s(own); s.set(out); *s.p = 1;"), "-Wdynamic-space")
    assert warning.message.startswith("the member 'p' may point to __global or __private")
    assert {line for line, message in chain(warning) if "arrives" in message} == {3, 4}


def test_a_tagged_pointer_in_a_standard_header_is_reported_in_the_users_code():
    source = program("#include <algorithm>", "out[1] = std::max(out[0], shared[0]);")
    warning = only(source, "-Wdynamic-space -O0")
    assert (warning.location.file.name, warning.location.line) == ("test.clpp", 4)
