"""When each rule applies. tests/cases/reports runs the faults, but only NVIDIA can fail those."""

import re

import pytest
from harness import run_c
from harness.snippets import output

NESTED = "struct Vec { int x, y; }; struct Ray { Vec from, to; };"


@pytest.mark.parametrize(
    "copy, separated",
    [
        ("a.from = b.from", True),
        ("pair[i] = other[i]", True),
        ("Vec* p = &a.from; *p = b.from", True),
        ("a.to = b.to", False),
        ("a.from = b.to", False),
        ("pair[1] = other[0]", False),
        ("a = b", False),
        ("Vec v = b.from; a.from = v", False),
        ("((global Ray*)heap)[0].from = ((global Ray*)heap)[1].from", False),
    ],
)
def test_only_a_copy_between_first_parts_gets_a_temporary(copy, separated):
    objects = "Ray a = {}, b = {}; Vec pair[2] = {}, other[2] = {}; int i = out[0];"
    assert ("Vec copy = " in output(f"{objects} {copy};", NESTED)) == separated


def test_a_parameter_is_copied_twice_only_if_a_caller_passes_a_first_part():
    before = NESTED + "void aim(Ray& r, Vec v) { r.from = v; }"
    assert "copy" in output("Ray a = {}, b = {}; aim(a, b.from);", before)
    assert "copy" not in output("Ray a = {}, b = {}; aim(a, b.to);", before)


@pytest.mark.parametrize(
    "use, hidden",
    [
        ("out[0] = c * 5", True),
        ("int n = c + 1; out[0] = twice(n)", True),
        ("int n = c; n *= 3; out[0] = n", True),
        ("int a[2] = {c, 1}; out[0] = a[0] * 3", True),
        ("out[0] = (out[1] << 28 >> 28) * 3", True),
        ("out[0] = c + 1", False),
        ("out[0] = c * 0.5f", False),
        ("out[0] = (c > 3) * 5", False),
        ("int n = out[c]; out[0] = (n << 8 >> 8) + 3", False),
    ],
)
def test_only_a_narrow_value_that_may_be_multiplied_is_hidden(use, hidden):
    code = output(f"uchar c = heap[0]; {use};", "int twice(int n) { return n * 2; }")
    assert ("convert_int(" in code) == hidden


@pytest.mark.parametrize(
    "use, hidden",
    [
        ("sum += s * 5", True),
        ("sum = sum - s * 5L", True),
        ("int n = twice(s); sum += n", True),
        ("int n = s; n *= 3; sum += n", True),
        ("sum += (out[1] << 16 >> 16) * 3", True),
        ("sum += s", False),
        ("struct { ushort a : 9; } bits; bits.a = 1; sum += out[1] * 3", False),
        ("sum = s * 5 + 1", False),
        ("sum += out[s * 5]", False),
    ],
)
def test_a_short_is_hidden_only_if_its_product_may_join_a_wide_sum(use, hidden):
    body = f"short s = out[3]; long sum = out[2]; {use}; out[0] = sum;"
    assert ("convert_int(" in output(body, "int twice(int n) { return n * 2; }")) == hidden


@pytest.mark.parametrize(
    "call, separated",
    [
        ("a.add(a)", True),
        ("rays[1].to.add(rays[out[0]].to)", True),
        ("Vec* p = &a; b.add(*p)", True),
        ("Vec* p = &a; through(&p, a)", True),
        ("a.add(b); b.add(a)", False),
        ("Vec* p = &a; p->add(b)", False),
        ("out[0] = a.dot(a)", False),
    ],
)
def test_only_an_argument_that_the_call_may_change_gets_a_temporary(call, separated):
    before = """struct Vec {
        int x, y;
        void add(Vec v) { x += v.y; y += v.x; }
        int dot(Vec v) const { return x * v.x + y * v.y; }
    };
    struct Ray { Vec from, to; };
    void bump(Vec* p) { ++p->x; }
    int through(Vec** p, Vec v) { bump(*p); return v.x; }"""
    code = output(f"Vec a = {{1, 2}}, b = {{3, 4}}; Ray rays[2] = {{}}; {call};", before)
    assert ("Vec copy = " in code) == separated


def test_an_array_after_a_label_is_declared_in_a_block():
    code = output(
        """int i = 0;
        again: int own[2] = {i, 5}; local int shared[1]; shared[0] = own[i & 1];
        if (++i < 2) goto again;
        if (out[1]) goto last;
        out[0] = shared[0];
        last: int more[2] = {own[0], 7}; out[1] = more[0] + more[1];"""
    )
    assert len(re.findall(r"(again|last):\s+\{", code)) == 2
    assert run_c(code) == [5, 8]


@pytest.mark.parametrize(
    "argument, separated",
    [("*at(vecs, 1)", True), ("at(vecs, 1)[0]", True), ("vecs[out[0]]", False), ("own", False)],
)
def test_only_an_argument_straight_behind_a_pointer_gets_a_temporary(argument, separated):
    before = NESTED + "Vec* at(Vec* p, int i) { return p + i; } int x(Vec v) { return v.x; }"
    body = f"Vec* vecs = (Vec*)heap; Vec own = {{}}; out[0] = x({argument});"
    assert ("Vec copy = " in output(body, before)) == separated


@pytest.mark.parametrize(
    "fields, wrapped",
    [
        ("global int* far; Own own;", True),
        ("Own own; global int* far;", False),
        ("Own own; alignas(32) global int* far;", True),
        ("int n; global int* far; Own own;", False),
        ("int n; global int* far; Own own; private int* more[2];", True),
    ],
)
def test_only_a_result_whose_pointers_can_be_confused_is_wrapped(fields, wrapped):
    before = f"""struct Own {{ int* p; }}; struct Both {{ {fields} }};
    Both both(global int* far, int* p) {{
        Both result = {{}}; result.far = far; result.own.p = p;
        switch (*far) {{ case 0: return result; }}
        return Both{{}};
    }}"""
    code = output("int own = 7; both(out, &own); out[0] = *both(out, &own).own.p;", before)
    assert ("Both_result" in code) == wrapped
    assert run_c(code) == [7]


def test_a_char_becomes_a_ushort_through_int():
    code = output(
        """char c = heap[0] - 38;
        out[0] = convert_ushort(c); out[1] = convert_ushort2((char2)(c)).y;
        out[2] = convert_ushort_sat(c) + 1;"""
    )
    assert "convert_ushort(convert_int(c))" in code
    assert "convert_ushort2(convert_int2(" in code
    assert run_c(code) == [65498, 65498, 1]


@pytest.mark.parametrize(
    "value, hidden",
    [
        ("min(min(-a, b), c)", True),
        ("max(a, max(negated(b), c))", True),
        ("lesser(lesser(a, -b), c)", True),
        ("min(min(less(0, a), b), c)", True),
        ("max(max(a * -2, b), c)", True),
        ("min(min(a / -4, b), c)", True),
        ("min(min(~(a - 1), b), c)", True),
        ("min(min((a ^ -1) + 1, b), c)", True),
        ("min(min(b - (b + a), b), c)", True),
        ("min(min(5 - a - 5, b), c)", True),
        ("a ? 0 : min(min(a - b, b), c)", True),
        ("max(~c, ~min(a, -b))", True),
        ("min(min(a * 2, b / 4), c ^ 1)", False),
        ("min(min(a, -(3 * 4)), c)", False),
        ("min(min(a, b), c)", False),
        ("max(max(a - b, b - 1), c * a)", False),
        ("min(max(-a, b), c)", False),
        ("-min(min(a, -3), c)", False),
        ("a < 0 ? -a : a", False),
        ("fmin(fmin(-(float)a, b), c)", False),
    ],
)
def test_only_a_negation_that_reaches_a_chain_of_extremes_is_hidden(value, hidden):
    before = """int negated(int x) { return -x; } int less(int x, int y) { return x - y; }
        int lesser(int x, int y) { return x < y ? x : y; }"""
    code = output(f"int a = heap[0], b = heap[1], c = heap[2]; out[0] = {value};", before)
    assert ("CXX2CL_ZERO" in code) == hidden


@pytest.mark.parametrize(
    "second, subscripts",
    [
        ("global int*", {"CXX2CL_ZERO", "2 * CXX2CL_ZERO"}),
        ("Texts", {"CXX2CL_ZERO", "2 * CXX2CL_ZERO"}),
        ("local char*", set()),
        ("float", set()),
    ],
)
def test_only_a_union_of_pointers_to_two_spaces_is_hidden(second, subscripts):
    before = f"""struct Texts {{ constant char* all[2]; }}; using Second = {second};
        union Either {{ local int* first; Second second; }};"""
    body = """local int tile[2]; tile[1] = 7;
        Either e; e.second = Second(); e.first = tile; out[0] = e.first[1];"""
    code = output(body, before)
    assert set(re.findall(r"\(&e\)\[(.*?)\]", code)) == subscripts
    assert ("words[" in code) == bool(subscripts)
    assert run_c(code) == [7]


@pytest.mark.parametrize("third", ["char words", "float4 lanes", "Wide wide", "int many[5]"])
def test_the_numbers_that_start_a_union_keep_its_layout_and_its_braces(third):
    before = f"""struct alignas(32) Wide {{ int n; }};
        union Either {{ local int* near; global int* far; {third}; }};"""
    body = """local int tile[2]; tile[1] = 7; Either pair[2] = {{tile}};
        out[0] = pair[0].near[1]; out[1] = !pair[1].near;
        out[2] = (char*)(pair + 1) - (char*)pair == sizeof(Either);"""
    assert run_c(output(body, before)) == [7, 1, 1]
