"""Each rule of docs/output.md. Lenient drivers accept most breaches, so these read the text too."""

import re
import subprocess

import pytest
from harness import build, errors, run_c, stages
from harness.snippets import complaints, needs_clang, output, program

# Functions and built-ins


def test_helpers_are_static_and_say_void():
    code = output("out[0] = id();", "inline int id() { return get_global_id(0) + 4; }")
    assert "static int id(void) {" in code
    assert "inline" not in code
    assert run_c(code) == [4]


def test_builtin_arguments_have_the_types_of_one_overload():
    code = output(
        """uchar c = heap[0] + 5; short s = 300;
        out[0] = rotate(c, (uchar)1); out[1] = popcount(+s); out[2] = clz('a');
        out[3] = max(true, 0); out[4] = fmax(1.5f, 3);"""
    )
    assert "rotate(c, (uchar)1)" in code
    assert "popcount(+s)" in code
    assert "clz((char)'a')" in code
    assert "fmax(1.5f, 3.0f)" in code
    assert run_c(code) == [10, 4, 1, 1, 3]


def test_an_argument_that_chooses_no_overload_is_not_cast():
    code = output(
        "int i = get_local_id(0); barrier(CLK_LOCAL_MEM_FENCE); out[0] = vload2(i, out).x;"
    )
    assert "int i = get_local_id(0);" in code
    assert "barrier(CLK_LOCAL_MEM_FENCE);" in code
    assert "vload2(i, out)" in code


def test_pointer_conversions_are_explicit():
    code = output("global void* p = out; *(global int*)p = 3;")
    assert "p = (__global void *)out;" in code
    assert run_c(code) == [3]


def test_vector_values_are_typed_and_scalars_beside_them_have_the_element_type():
    code = output("uchar4 v = 7; v = v * (uchar)2; float2 f = 1; f *= 3; out[0] = v.z + f.y;")
    assert "uchar4 v = (uchar4)(7);" in code
    assert "v * (uchar)2" in code
    assert "f *= 3.0f" in code
    assert run_c(code) == [17]


def test_initialisers_are_fully_braced():
    code = output(
        "P p[2] = {1, 2, 3, 4}; int z[3] = {}; out[0] = p[1].a[out[1]] + z[out[1]];",
        "struct P { int a[2]; };",
    )
    assert "{{{1, 2}}, {{3, 4}}}" in code
    assert "int z[3] = {0};" in code
    assert run_c(code) == [3]


@pytest.mark.parametrize("attribute", ["", "__attribute__((always_inline))"])
def test_oclgrind_runs_what_its_optimiser_would_spoil(attribute):
    before = f"""{attribute} int size(int x) {{ return x < 0 ? -x : x; }}
        {attribute} void bump(global int* restrict to, global int* restrict by) {{ *to += *by; }}"""
    body = """out[0] = size(out[9] - 4); bump(out + 1, out);
        for (int i = 0; i != out[9] + 10; ++i) switch (i % 4) {
            case 0: continue; case 1: out[2] += 100; case 2: out[2] += 10; break; default: --out[2];
        }"""
    assert run_c(output(body, before)) == [4, 4, 348]


def test_other_drivers_keep_their_optimiser():
    command = ["clang-19", "-target", "spir64", "-E", "-xcl", "-"]
    code = output("if (out[0]) out[1] = 1;")
    seen = subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout
    assert "optimize off" in code
    assert "optimize off" not in seen


# Expressions and statements


@needs_clang
def test_parentheses_stand_where_drivers_warn_and_nowhere_else():
    kept = ["(a && b) || c", "(a > b) > c", "(a & b) | c", "a << (b + c)", "(!a) == b", "-(-a)"]
    dropped = {"(a * b) + (c)": "a * b + c", "(a < b) && (b < c)": "a < b && b < c"}
    stores = "".join(f"out[{i}] = {text};" for i, text in enumerate([*kept, *dropped]))
    code = output(f"int a = heap[0], b = heap[1], c = heap[2]; {stores}")
    assert re.findall(r"out\[\d\] = (.*);", code) == [*kept, *dropped.values()]
    assert complaints(code, "-Wall") == ""


def test_a_float_is_compared_with_zero_before_a_question_mark():
    code = output("float f = 0.5f + heap[0]; out[0] = f ? 3 : 4; if (out) out[1] = !f + 1;")
    assert "if (out) {" in code
    assert run_c(code) == [3, 1]


def test_a_label_may_precede_a_declaration_or_end_a_block():
    body = """switch (out[0]) { case 0: int x; x = 2; out[1] = x; default:; }
        goto end; out[2] = 1; end:;"""
    assert run_c(output(body)) == [0, 2]


def test_else_if_chains_stay_flat():
    chain = " else ".join(f"if (heap[0] + 299 == {i}) out[0] = {i};" for i in range(300))
    code = output(chain)
    assert code.count("\n    } else if (") == 299
    assert run_c(code) == [299]


def test_declarators_nest():
    body = """int a[2][3] = {{1, 2, 3}, {4, 5, 6}}; int* const q[1] = {a[0]};
        out[0] = (*row(a))[2] + *q[0];"""
    code = output(body, "int (*row(int (*p)[3]))[3] { return p + 1; }")
    assert "static __private int (*_p_row(__private int (*p)[3]))[3] {" in code
    assert run_c(code) == [7]


def test_long_lines_are_wrapped():
    terms = " + ".join(f"max(out[{i}], {i})" for i in range(40))
    table = ", ".join(map(str, range(200)))
    code = output(f"out[0] = {terms} + t[out[1] + 199];", f"constant int t[] = {{{table}}};")
    assert max(map(len, code.splitlines())) <= 100
    assert run_c(code) == [sum(range(40)) + 199]


def test_an_assignment_is_broken_between_its_sides():
    name = "the_element_at_this_row_and_column"
    before = f"int& {name}(int* p, int row, int column) {{ return p[row * 2 + column]; }}"
    code = output(f"{name}(out, 1, out[9]) = {name}(out, 0, out[9]);", before)
    assert f"out[9]) =\n            *_g_{name}(out, 0, out[9]);" in code


def test_a_constant_whose_uses_became_values_is_left_out():
    code = output(
        "constexpr int n = 3; const int kept = 4; int a[n] = {3}; out[0] = a[0] + *&kept;"
    )
    assert "int n" not in code
    assert run_c(code) == [7]


def test_strings_keep_their_bytes():
    text = r'"é1\"\\?\?/\n"'
    code = output(f"for (int i = 0; i < 9; i++) out[i] = (uchar){text}[i];")
    assert run_c(code) == list('é1"\\??/\n'.encode())


# Types


def test_structs_come_in_order_and_are_declared_ahead_only_in_a_cycle():
    types = "struct B; struct A { global B* b; int n; }; struct B { A a; }; struct C { B b; };"
    code = output("C c; c.b.a.n = 2; out[0] = c.b.a.n;", types)
    assert re.findall(r"typedef struct (\w+) \w+;", code) == ["B"]
    assert run_c(code) == [2]


def test_an_enum_has_the_size_of_its_underlying_type():
    types = """enum class Small : uchar { a = 1, b = 200 }; enum Big : ulong { huge = 1ul << 40 };
        enum Bits : uint { low = 1 };"""
    body = """heap[1] = 200; out[0] = ((global Small*)heap)[1] == Small::b;
        Big big = huge; out[1] = big >> 38; out[2] = low - 2 > out[9];"""
    code = output(body, types)
    assert "typedef uchar Small;" in code
    assert run_c(code) == [1, 4, 1]


# Extensions


@needs_clang
def test_unsuffixed_literals_do_not_ask_for_doubles():
    code = output("float x = 0.1; x = x * 0.5 + 2; x *= 1.5; out[0] = x > 0.25 ? x : 0.0;")
    assert "double" not in code
    assert "error" not in complaints(code, "-Xclang", "-cl-ext=-cl_khr_fp64")
    assert run_c(code) == [3]


@pytest.mark.parametrize(
    ("body", "extension"),
    [
        ("double d = out[0]; out[1] = d;", "cl_khr_fp64"),
        ("out[1] = convert_double(out[0]);", "cl_khr_fp64"),
        ("half h = out[0]; out[1] = h;", "cl_khr_fp16"),
        ("atom_add((global long*)out, 1L);", "cl_khr_int64_base_atomics"),
        ("local int n; atom_max(&n, 1);", "cl_khr_local_int32_extended_atomics"),
    ],
)
def test_extensions_are_enabled_and_listed(body, extension):
    result = stages(program(body)).output
    assert result.needs == [extension]
    assert f"// Needs {extension}.\n\n#pragma OPENCL EXTENSION {extension} : enable" in result.code


def test_half_in_memory_needs_no_extension():
    code = output(
        """global half* h = (global half*)heap;
        vstore_half(3.0f, 0, &h[1]); out[0] = vload_half(1, h);"""
    )
    assert "#pragma" not in code
    assert run_c(code) == [3]


def test_a_kept_macro_has_a_default_and_can_be_overridden():
    body = "int a[TILE]; a[TILE - 1] = TILE * 2; out[0] = a[TILE - 1];"
    code = output(body, flags="--keep-macro TILE=4")
    assert run_c(code) == [8]
    assert run_c(code, options="-cl-std=CL1.2 -DTILE=9") == [18]


@needs_clang
def test_a_size_that_depends_on_pointers_is_checked():
    code = output("out[0] = sizeof(S);", "struct S { global int* p; };")
    assert complaints(code) == ""
    assert "cxx2cl_needs_64_bit_pointers" in complaints(code, "-target", "spir")


# Names


def test_details_are_added_only_to_tell_names_apart():
    before = """template <class T> T twice(T x) { return x + x; }
        template <class T> T same(T x) { return x; }"""
    code = output("out[0] = twice(out[1] + 1) + twice(1.5f + out[1]) + same(out[1]);", before)
    assert re.findall(r"static \w+ (\w+)", code) == ["twice_int", "twice_float", "same"]
    assert run_c(code) == [5]


def test_a_lambdas_function_is_named_after_its_struct():
    code = output("int n = 2; out[0] = [=] { return n; }() + [&] { return n * 5; }();", flags="-O0")
    assert re.search(r"_p_(test_lambda_2)_call\(__private const \1 \*this\)", code)
    assert run_c(code) == [12]


def test_reserved_names_are_changed():
    before = "struct S { int length, INTTYPE; }; int mad(S s) { return s.length + s.INTTYPE; }"
    code = output(
        "int step = 2, step_ = 3; out[0] = mad(S{step, step_}) * ::step(0.f, 1.f);", before
    )
    assert "int length;" in code
    assert "int step_ = 3;" in code
    assert not re.search(r"\b(mad|int step|INTTYPE)\b", code)
    assert run_c(code) == [5]


def test_a_local_keeps_the_name_of_a_builtin_that_is_not_called():
    code = output("int length = 2 + out[0], step = 3; out[0] = max(length, step);")
    assert "max(length, step)" in code
    assert run_c(code) == [3]


def test_an_enum_is_compared_without_casts_but_subtracted_as_an_int():
    body = """Kind k = (Kind)(heap[0] + 1); out[0] = k == second; out[1] = k - 2 < 0;
        switch (k) { case second: out[2] = 5; }"""
    code = output(body, "enum Kind { first, second };")
    assert "k == second" in code
    assert "switch (k)" in code
    assert run_c(code) == [1, 1, 5]


@pytest.mark.parametrize(("name", "what"), [("step", "built-in function"), ("uint4", "reserved")])
def test_a_kernel_with_a_reserved_name_is_an_error(name, what):
    message = errors(f"\nkernel void {name}(global int* out) {{}}")
    assert re.search(f"test.clpp:2:.*'{name}'.*{what}", message)


def test_a_local_is_renamed_only_if_it_would_hide_something_that_is_used():
    before = "int value(int x) { return x; } struct box { int n; };"
    body = """int i = 1; { int i = 2; out[0] = i; } out[1] = i;
        int value = ::value(3); box box = {4}; struct box other = box; out[2] = value + other.n;"""
    code = output(body, before)
    assert "int i = 2;" in code
    assert run_c(code) == [2, 1, 7]


def test_names_are_ascii():
    code = output(
        "int café = 1, cafe = 2, Δ = 3, 数 = 4; out[0] = café + 10 * cafe + 100 * Δ * 数;"
    )
    assert "int cafe = 2;" in code
    assert "int Delta = 3;" in code
    assert run_c(code) == [1221]


# Comments and the line map


def test_comments_appear_once_and_stay_comments():
    before = "// Café.\nint get(int* p) {\n/* One *\\ */\nint x = *p;\n/* Two ??/ */\nreturn x;\n}"
    code = output("int n = 5;\n// 数\nout[0] = get(&n) + get(out);", before)
    assert [code.count(text) for text in ("// Cafe.", "// One", "// Two")] == [1, 1, 1]
    assert run_c(code) == [5]


def test_each_line_maps_to_its_source_line():
    result = stages(program("int x = out[0];\n\nif (x)\nout[1] = x;")).output
    lines = result.code.splitlines()
    mapped = {text.strip(): at.line for text, at in zip(lines, result.lines, strict=True) if at}
    assert [mapped[text] for text in ("int x = out[0];", "if (x) {", "out[1] = x;")] == [3, 5, 6]
    assert build(result.code) == ["test"]


def test_an_infinity_in_a_table_is_a_constant_expression():
    table = "constant float table[] = {INFINITY, -HUGE_VALF};"
    code = output("for (int i = 0; i < 2; ++i) out[i] = as_int(table[i + heap[0]]);", table)
    assert not re.search("INFINITY|HUGE", code)
    assert run_c(code) == [0x7F800000, -0x800000]


@needs_clang
def test_overloads_of_a_driver_function_are_marked():
    before = "".join(f"int __attribute__((overloadable)) vendor({t});\n" for t in ("float", "int"))
    assert complaints(output("out[0] = vendor(1.0f) + vendor(1);", before)) == ""


@pytest.mark.parametrize(
    ("helper", "argument"),
    [
        ("void put(int* to, int i) { to[i] = 7; }", "tile"),
        ("void put(View to, int i) { to.data[i] = 7; }", "View{tile}"),
        ("void put(const View& to, int i) { to.data[i] = 7; }", "View{tile}"),
        ("void put(size_t to, int i) { ((local int*)to)[i] = 7; }", "(size_t)tile"),
    ],
)
def test_a_helper_that_is_not_inlined_sees_the_kernels_local_memory(helper, argument):
    before = f"struct View {{ int* data; }}; __attribute__((noinline)) {helper}"
    body = f"local int tile[4]; tile[1] = 1; put({argument}, out[0] + 1); out[0] = tile[1];"
    assert run_c(output(body, before)) == [7]


def test_a_constant_of_version_2_is_noted():
    assert "// Needs OpenCL C 2.0" in output("barrier(CLK_IMAGE_MEM_FENCE);")


# Speed

SPLIT_PRODUCT = "float times(float a, float b) { return a * b; }"
SUM = "out[0] = times(out[1], 3) + 5;"


@needs_clang
@pytest.mark.parametrize(
    ("flags", "pragma", "fused"),
    [
        ("", "", False),
        ("-cl-mad-enable", "", True),
        ("-cl-unsafe-math-optimizations", "", True),
        ("-cl-mad-enable", "#pragma OPENCL FP_CONTRACT OFF\n", False),
    ],
)
def test_a_multiply_fuses_across_a_call_only_where_allowed(flags, pragma, fused):
    code = output(SUM, pragma + SPLIT_PRODUCT, flags)
    command = ["clang-19", "-target", "x86_64-linux-gnu", "-mfma", "-O2", "-S", "-o-", "-xcl", "-"]
    made = subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout
    assert ("vfmadd" in made) == fused
    assert run_c(code) == [5]


@needs_clang
def test_a_helper_that_reads_its_local_id_bounds_it_for_intel():
    assert "__builtin_assume" not in output("out[0] = get_local_id(0);")
    code = output("out[me()] = me() + 1;", "int me() { return get_local_id(0); }")
    assert "__builtin_assume" in code
    assert complaints(code, "-Dcl_intel_vec_len_hint") == ""
    assert run_c(code, (3,)) == [1, 2, 3]


def test_only_a_constant_pointer_is_tested_through_a_macro():
    body = (
        "{0} int* p = heap[0] ? 0 : {1}; out[0] = !p + (p != 0) * 2 + (bool)p * 4 + (p && 1) * 8;"
    )
    code = output(body.format("constant", "table"), "constant int table[1] = {1};")
    assert code.count("CXX2CL_NOT_NULL(p)") == 2 + 4
    assert run_c(code) == [14]
    assert "NOT_NULL" not in output(body.format("global", "out"))
