"""What kernels that were written for other compilers rely on."""

from pathlib import Path

import harness
import pytest
from harness import drivers

SHARED = ["-I", str(Path(__file__).parent)]
LANGUAGES = ["-cl-std=CLC++", "-cl-std=CL1.2"]


def kernel(body, before=""):
    return f"{before}\nkernel void test(global int* out, global uchar* heap) {{\n{body}\n}}"


def test_a_header_may_print_and_throw_in_functions_that_are_not_used():
    source = kernel("Pair p{{3, 4}}; out[0] = p[0] * p[1];", '#include "shared.h"')
    assert harness.run(source, SHARED) == [12]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("try { Pair{}.at(1); } catch (...) {}", "no 'try'"),
        ("std::cout << 1;", "use printf"),
    ],
)
def test_a_headers_host_code_is_refused_when_it_is_used(body, message):
    assert message in harness.errors(kernel(body, '#include "shared.h"'), SHARED)


@pytest.mark.parametrize(
    ("header", "call", "language"),
    [
        ("stdio.h", 'printf(""), 2', "-cl-std=CL1.2"),
        ("cstdio", 'std::printf(""), 2', ""),
        ("cstdlib", "(std::abs(-1) - 2 < 0) * 2", ""),
        ("memory", "*std::addressof(x)", ""),
    ],
)
def test_a_header_gets_the_device_part_of_a_host_header(tmp_path, header, call, language):
    (tmp_path / "lib.h").write_text(f"#include <{header}>\nint two(int x) {{ return {call}; }}")
    source = kernel("out[0] = two(2);", '#include "lib.h"')
    assert harness.run(source, [f"-I{tmp_path}", *language.split()]) == [2]


def test_the_main_file_is_still_checked_whole():
    before = '#include "shared.h"\nvoid unused() { missing(); }'
    assert "test.clpp:2:" in harness.errors(kernel("", before), SHARED)


@pytest.mark.parametrize(("name", "beside"), [("math.h", "setjmp.h"), ("opencl_type_traits", "x")])
def test_another_compilers_header_does_not_hide_ours(tmp_path, name, beside):
    (tmp_path / name).write_text("#error not for cxx2cl")
    (tmp_path / beside).touch()
    assert harness.run(kernel("out[0] = 3;", f"#include <{name}>"), ["-I", str(tmp_path)]) == [3]


def test_a_projects_own_math_header_does(tmp_path):
    (tmp_path / "math.h").write_text("#define MINE 4")
    assert harness.run(kernel("out[0] = MINE;", "#include <math.h>"), ["-I", str(tmp_path)]) == [4]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_failed_assertion_prints(language):
    source = kernel("assert(++out[0] == 1);\nassert(++out[0] < 0);", "#include <assert.h>")
    code = harness.transpile(source, language)
    assert harness.run_c(code, on=["Oclgrind"]) == [2]
    printed = drivers.printed("Oclgrind")
    assert printed == "test.clpp:4: assertion failed: ++out[0] < 0 [work-item 0, 0, 0]\n"
    assert harness.run(source, [language, "-DNDEBUG"]) == [0]


def test_a_failed_assertion_is_no_constant():
    before = "#include <cassert>\nconstexpr int root(int x) { assert(x > 0); return x; }"
    assert harness.run(kernel("constexpr int n = root(2); out[0] = n;", before)) == [2]
    assert "constant" in harness.errors(kernel("constexpr int n = root(0);", before))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_c_headers_serve_both_languages(language):
    names = ["float", "limits", "math", "stdbool", "stddef", "stdint", "string", "opencl-c"]
    before = "".join(f"#include <{name}.h>\n" for name in names)
    body = "float s, c; sincosf(0, &s, &c); int32_t n = c + 1; memcpy(out, &n, sizeof n);"
    assert harness.run(kernel(body, before), language) == [2]


def test_a_parameter_may_be_called_this():
    before = """
    typedef struct { int rows[2][2]; } Grid;
    int first(const Grid *const this);
    int first(const Grid *const this) { return this->rows[0][0]; }
    int (*row(Grid *this, int i))[2] { return &this->rows[i]; }
    struct Real { int n; int get() { return this->n; } };
    """
    body = "Grid g = {{{1, 2}, {3, 4}}}; out[0] = first(&g) + (*row(&g, 1))[1] + Real{10}.get();"
    assert harness.run(kernel(body, before)) == [15]
    assert "'this'" in harness.errors(before + "int after() { return this != 0; }")


def test_c_mode_has_no_cxx_keywords():
    body = "int class = 1, new = 2, this = 3, and = 4; out[0] = class + new + this + and;"
    before = "#ifdef __cplusplus\n#error\n#endif"
    assert harness.run(kernel(body + "out[1] = sizeof('a');", before), "-cl-std=CL1.2") == [10, 4]


def test_remove_address_space_needs_no_header():
    before = "template <class T> using Bare = typename __remove_address_space<T>::type;"
    assert harness.run(kernel("Bare<global int> mine = 5; out[0] = mine;", before)) == [5]


TRAITS = [
    "is_signed_v<char16> && is_unsigned<ulong3>::value && !is_signed_v<uint2>",
    "is_arithmetic<float4>::value && is_fundamental_v<short8>",
    "is_same_v<make_unsigned_t<int4>, uint4> && is_same_v<make_signed_t<uchar2>, char2>",
    "is_aggregate_v<int4> && is_literal_type_v<int4> && !has_unique_object_representations_v<int4>",
    "is_vector_type<double2>::value && !is_vector_type<int>::value",
    "vector_size<half3>::value == 3 && vector_size<float>::value == 0",
    "is_same_v<scalar_type<ushort8>::type, ushort> && is_same_v<vector_n<long, 3>::type, long3>",
    "is_image_v<image3d_t> && !is_image_v<int> && image_dimension_v<image2d_array_t> == 2",
    "is_global_v<add_global_t<int>> && !is_local_v<global int> && has_address_space_v<local int>",
    "is_constant_v<remove_pointer_t<constant int*>> && is_generic_v<remove_pointer_t<int*>>",
    "is_generic_v<add_generic_t<char>> && !is_generic_v<char> && !is_generic_v<global char>",
    "has_address_space_v<__generic int> && !has_address_space<float4>::value",
    "is_same_v<replace_pointer_address_space_t<local int*, global char*>, global int*>",
    "is_same_v<replace_reference_address_space_t<local int&, char&>, int&>",
    "is_same_v<add_local_pointer_address_space_t<global int*>, local int*>",
]


def test_the_opencl_type_traits():
    before = "#include <opencl_new>\n#include <opencl_type_traits>\nusing namespace std;"
    body = "\n".join(f"new (out + {i}) int({trait});" for i, trait in enumerate(TRAITS))
    assert harness.run(kernel(body, before)) == [1] * len(TRAITS)


def test_a_method_that_another_file_defines_is_refused():
    assert "linking" in harness.errors(kernel("C().f();", "struct C { void f(); };"))


def test_extension_builtins_pass_through_and_say_what_they_need():
    body = """
    global atomic_size_t* count = (global atomic_size_t*)heap;
    out[0] = atomic_fetch_add(count, 1ul) + sub_group_rotate(out[1], 1);
    out[1] = dot(as_uchar4(out[2]), as_char4(out[3])) + dot(1.0f, 2.0f);"""
    code = harness.transpile(kernel(body))
    assert "atomic_fetch_add(count" in code
    assert "cl_khr_subgroup_rotate" in code and "cl_khr_integer_dot_product" in code


@pytest.mark.parametrize("tile", [None, 3, 40])
def test_a_kept_macro_is_chosen_when_the_driver_builds(tile):
    source = """
    constexpr int AREA = TILE * TILE;
    constant int steps[TILE + 1] = {TILE, 2};
    template <class T> T scaled(T x) { return x * TILE; }

    __attribute__((reqd_work_group_size(TILE, 1, 1)))
    kernel void test(global int* out, global uchar* heap) {
        local int cells[TILE][TILE];
        cells[get_local_id(0)][0] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) > 0) return;
        for (auto& row : cells) out[0] += row[0];
        out[1] = sizeof cells + AREA;
        out[2] = scaled(steps[heap[0]]) + steps[TILE];
    }"""
    code = harness.transpile(source, "--keep-macro TILE=16")
    n, options = tile or 16, f"-cl-std=CL1.2 -DTILE={tile}" if tile else "-cl-std=CL1.2"
    assert harness.run_c(code, (n,), options=options) == [n, 5 * n * n, n * n]


@pytest.mark.parametrize(
    "use",
    [
        "#if TILE > 8\n#endif",
        "template <int N> struct A {}; A<TILE> a;",
        "struct S { int items[TILE]; };",
        "typedef float V __attribute__((ext_vector_type(TILE)));",
        "void f(int (&)[16]); void g() { int a[TILE]; f(a); }",
        "int f() { if constexpr (TILE > 8) return 1; else return 2; }",
    ],
)
def test_a_kept_macro_decides_no_type_template_or_conditional(use):
    text = harness.errors(use, "--keep-macro TILE=16")
    assert "kept macro" in text or "--keep-macro" in text
