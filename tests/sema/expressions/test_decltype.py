"""Answers that neither oracle can record: g++ gets them wrong, and Intel's types hold spaces."""

import harness
import pytest


@pytest.mark.parametrize(
    ("around", "operand", "expected"),
    [
        ("[=] { @ }", "(x)", "const int&"),
        ("[=] { @ }", "(r)", "const int&"),
        ("[=] { @ }", "r", "int&"),
        ("[=]() mutable { @ }", "(r)", "int&"),
        ("[&] { @ }", "(r)", "int&"),
        ("[=, &x] { @ }", "(x)", "int&"),
        ("[=] { [&] { @ }(); }", "(x)", "const int&"),
        ("[x, out] { [&] { @ }(); }", "(x)", "const int&"),
        ("[=] { int x = 0; @ }", "(x)", "int&"),
    ],
)
def test_a_name_in_a_lambda_has_the_type_of_its_capture(around, operand, expected):
    body = around.replace("@", f"*out = __is_same(decltype({operand}), {expected});")
    source = (
        "kernel void test(global int* out, global uchar* heap) {"
        f"int x = 0; int& r = x; {body}(); }}"
    )
    assert harness.run(source) == [1]
