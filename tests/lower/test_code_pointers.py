"""Function pointers: what a bad one does, what a call costs, and what is refused."""

import re

import harness
import numpy as np
import pytest
from harness import drivers

STEPS = """using Step = int (*)(int);
int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
struct S { int get() { return 5; } };
"""


def kernel(body, params=""):
    return f"{STEPS}kernel void test(global int* out{params}) {{\n{body}\n}}"


@pytest.mark.parametrize(
    "call",
    [
        "Step(nullptr)(1)",
        "(out[0] ? twice : nullptr)(1)",
        "(out[0] ? twice : (Step)(0x401000L + out[0]))(1)",
        "((long (*)(int))(out[0] ? twice : square))(1)",
        "(S().*(out[0] ? &S::get : nullptr))()",
    ],
)
def test_a_call_through_a_bad_pointer_fails_at_its_line(call):
    code = harness.transpile(kernel(f"out[1] = 7; out[2] = {call}; out[3] = 9;"))
    (out,) = harness.launch(code, "test", (1,), None, np.zeros(4, np.int32))
    assert out.tolist() == [0, 7, 0, 0]
    assert "test.clpp:6: a call through a null or invalid" in drivers.printed("Oclgrind")


def test_a_guarded_null_constant_costs_no_failure():
    source = kernel("Step none = nullptr; if (none) out[0] = none(1); out[1] = none && none(2);")
    assert "printf" not in harness.transpile(source)


def test_the_only_function_of_its_type_needs_no_switch():
    source = kernel("Step step = out[0] ? nullptr : twice; out[0] = step(4);", ", global uchar*")
    assert "switch" not in harness.transpile(source)
    assert harness.run(source) == [8]


def test_built_ins_are_chosen_at_run_time():
    body = "float (*f[])(float) = {floor, ceil}; for (int i : {0, 1}) out[i] = f[i](2.5f);"
    source = "#include <initializer_list>\n" + kernel(body, ", global uchar*")
    assert harness.run(source) == [2, 3]


def test_programs_agree_on_a_function_s_number():
    stored = ["out[0] ? twice : square", "out[0] ? square : twice"]
    codes = [harness.transpile(kernel(f"*(Step*)out = {value};")) for value in stored]
    first, second = ({*re.findall(r"function_\w+ = \d+", code)} for code in codes)
    assert len(first) == 2
    assert first == second


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (kernel("out[0] = step(1);", ", Step step"), "look the function up in a table"),
        (
            "namespace n { int lost(int); }\n" + kernel("(*out ? twice : n::lost)(1);"),
            "never defined",
        ),
        (
            kernel("""struct A : S {}; struct B : S {}; struct C : A, B {} c;
            int (A::*a)() = *out ? &S::get : nullptr; int (C::*m)() = a; (c.*m)();"""),
            "more than one way",
        ),
    ],
)
def test_refused(source, words):
    assert words in harness.errors(source)


def test_another_program_calls_the_same_lambda_or_fails():
    shared = """struct Task { virtual int run() = 0; };
    template <class F> struct Holder : Task { int run() override { return F::get(); } };
    template <int N> auto make() { struct Own { static int get() { return N; } }; return Own(); }
    template <int N> using Job = Holder<decltype(make<N>())>;
    template <int N> Step scale() { return [](int x) { return N * x; }; }
    auto up = [](int x) { return x + 1; }; auto down = [](int x) { return -x; };
    struct Kept { Step scale, step; long job; };
    """

    def launch(body, *arrays):
        source = f"#include <new>\n{STEPS}{shared}kernel void test(int* out, Kept* k) {{ {body} }}"
        return harness.launch(harness.transpile(source), "test", (1,), None, *arrays)

    store = "k->scale = scale<2>(); k->step = up; new (&k->job) Job<7>;"
    arrays = launch(store, np.zeros(3, np.int32), np.zeros(3, np.int64))
    others = "if (out[0]) *k = {scale<3>(), down}, new (&k->job) Job<8>;"
    calls = "out[0] = k->scale(5); out[1] = k->step(5); out[2] = ((Task*)&k->job)->run();"
    out, _ = launch(f"{others} if (out[0]) {{ {store} }} {calls}", *map(np.copy, arrays))
    assert out.tolist() == [10, 6, 7]
    out, _ = launch(others + calls, *arrays)
    assert out.tolist() == [0, 0, 0]
