"""The rules of docs/simplifier.md. More are among the cases, in cases/simplify/."""

import re

import pytest
from harness import run_c, run_on_host, transpile
from harness.drivers import platforms
from harness.snippets import output, program
from harness.tools import require

LIBRARY = "#include <algorithm>\n#include <functional>\n#include <utility>\n"
# a * a is 16785409, which a float rounds to -c. So a * a + c is 1 only if the two are fused.
NEARLY_EQUAL = "const float a = 4097.0f + heap[0], c = -16785408.0f + heap[0];"


# Others, such as NVIDIA's, also fuse a product with a sum in a later statement.
FUSING_WITHIN_EXPRESSIONS = [p for p in platforms() if p in ("Oclgrind", "Portable", "pocl7")]
needs_rounded_products = pytest.mark.skipif(
    not FUSING_WITHIN_EXPRESSIONS, reason="these drivers may fuse across statements"
)


def checked(body, before="", on=None):
    """The output, once it has computed what g++ does."""
    require("g++")
    source = program(body, before)
    code = transpile(source)
    assert run_c(code, on=on) in (run_on_host(source), None)
    return code


def test_an_argument_is_evaluated_once_and_before_the_body():
    code = checked(
        """
        int i = 1, calls = 0;
        out[0] = [](int x) { return x * x; }(++i);
        out[1] = [](int) { return 5; }(next(calls));
        out[2] = [](bool use, int x) { return use ? x : -1; }(heap[0], next(calls));
        out[3] = [&](int x) { return i = 9, x; }(i);
        out[4] = [&](int x) { return next(calls) * 10 + x; }(calls);
        out[5] = heap[0] && [](int x) { return x * x; }(next(calls));
        out[6] = calls;
        """,
        "int next(int& n) { return ++n; }",
    )
    assert code.count("lambda") <= 2  # only the call that && guards may stay


@needs_rounded_products
def test_a_product_stays_apart_from_a_sum():
    code = checked(
        f"""
        {NEARLY_EQUAL}
        out[0] = 5 + std::plus<float>{{}}(a * a, c);
        out[1] = 5 + (std::multiplies<float>{{}}(a, a) + c);
        out[2] = 5 + (std::make_pair(a * a, 0).first + c);
        out[3] = 5 + (-c + std::negate<float>{{}}(a * a));
        float sum = c;
        sum += [&] {{ return a * a; }}();
        out[4] = 5 + sum;
        """,
        LIBRARY,
        on=FUSING_WITHIN_EXPRESSIONS,
    )
    assert "std_" not in code


@needs_rounded_products
@pytest.mark.parametrize(
    "total",
    [
        "std::move(a * a) + c",
        "static_cast<const float&>(a * a) + c",
        "std::forward<float>(-(a * a)) - c",
        "[](bool use, float x) { return use ? x : 0.0f; }(true, a * a) + c",
        "[](bool use, float x, float y) { return (use ? x : 0.0f) + y; }(true, a * a, c)",
        "std::optional<float>(a * a).value_or(0.0f) + c",
        "[](bool use, float x) { return use ? x * x : 0.0f; }(wanted, a) + c",
    ],
)
def test_a_temporary_or_a_known_choice_rounds_its_product(total):
    body = f"{NEARLY_EQUAL} const bool wanted = true; out[0] = 5 + ({total});"
    checked(body, LIBRARY + "#include <optional>\n", on=FUSING_WITHIN_EXPRESSIONS)


def test_an_object_is_not_read_before_the_program_would():
    """Oclgrind reports a read past the end of `out`."""
    checked(
        """
        const int n = 256 + heap[0];
        const int& beyond = out[n];
        if (n < 256) out[0] = beyond;
        out[1] = or_one(n < 256, out[n]);
        out[2] = [](bool valid, const int& x) { return valid ? x + x : 2; }(n < 256, out[n]);
        """,
        "int or_one(bool valid, const int& x) { return valid ? x : 1; }",
    )


def test_memory_is_not_read_twice():
    code = checked(
        """
        heap[7] = 3, heap[8] = 1;
        out[0] = [](int x) { return x * x; }(heap[7]);
        out[1] = std::max(out[heap[8] - 1], 2) + std::max(out[heap[9]], 2);
        """,
        LIBRARY,
    )
    assert [code.count(f"heap[{n}]") for n in (7, 8, 9)] == [2, 2, 1]


def test_a_pragma_covers_the_same_code():
    checked(
        f"""
        {NEARLY_EQUAL}
        out[0] = 5 + [](float x, float y) {{
        #pragma OPENCL FP_CONTRACT OFF
          return x * x + y;
        }}(a, c);
        """
    )
    covered = output(
        "#pragma OPENCL FP_CONTRACT OFF\nout[0] = Fused{}(out[1], out[2]);",
        "struct Fused { float operator()(float x, float y) const { return x * x + y; } };",
    )
    assert "Fused_operator_call(" in covered


@pytest.mark.parametrize(
    ("statement", "accesses"),
    [
        ("[](volatile int&) {}(port[i++]);", 0),
        ("[](int) {}(port[0]);", 1),
        ("out[0] = [](int x) { return x + x; }(port[0]);", 1),
        ("out[0] = [](const volatile int& x) { return x + x; }(port[0]);", 2),
    ],
)
def test_volatile_accesses_are_as_many(statement, accesses):
    code = output(f"volatile int* port = out + 9; int i = 0; {statement}")
    assert len(re.findall(r"(?<!&)port\[", code)) == accesses


def test_a_read_does_not_cross_a_barrier():
    code = output(
        """
        local int shared[2];
        const int me = get_local_id(0);
        shared[me] = 10 + me;
        barrier(CLK_LOCAL_MEM_FENCE);
        const std::pair<int, int> copied{shared[1 - me], 0};
        const int& live = std::max(shared[1 - me], me);
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = 20 + me;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[me] = copied.first * 100 + live;
        """,
        LIBRARY,
    )
    assert run_c(code, group=(2,)) in ([1121, 1020], None)


def test_a_callee_changes_its_own_event():
    code = output(
        """
        local int shared[8];
        event_t first = async_work_group_copy(shared, out, 4, 0);
        [&](event_t own) {
          own = async_work_group_copy(shared + 4, out, 4, 0);
          wait_group_events(1, &own);
        }(first);
        wait_group_events(1, &first);
        out[9] = shared[0] + shared[4] + 1;
        """
    )
    assert code.count("&first") == 1
    assert run_c(code) in ([0] * 9 + [1], None)
