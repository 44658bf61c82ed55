"""What the dialect takes, or answers, beyond what an oracle can record."""

import harness

KERNEL = "kernel void test(global int* out, global uchar* heap) {{ {} }}"


def test_explicit_instantiation_exports_methods_when_there_is_no_kernel():
    source = "template <class T> struct Box { T* get() { return &v; } T v; };"
    assert "_l_Box_get" in harness.transpile(source + "template struct Box<float>;")


def test_single_precision_constants_are_floats():
    source = KERNEL.format("auto y = 0.5; out[0] = sizeof(1.0) * 10 + sizeof(y);")
    assert harness.run(source, "-cl-single-precision-constant") == [44]


def test_built_ins_take_signed_char_long_long_and_lanes():
    body = """signed char bytes[2] = {-1, 2}; long long wide = 7; int2 v = (int2)(3, 4);
        out[0] = vload2(0, bytes).y * 100 + max(wide, 1LL) * 10;
        out[0] += [](auto&& x) { return x; }(v.y);"""
    assert harness.run(KERNEL.format(body)) == [274]


def test_a_built_in_can_be_a_constant_function_pointer():
    source = "float apply(float (*f)(float), float x) { return f(x); }"
    source += "template <int (*F)(int, int)> int pick() { return F(2, 7); }"
    body = "out[0] = apply(floor, 4.5f); out[1] = pick<max>(); out[2] = sizeof(__func__);"
    assert harness.run(source + KERNEL.format(body)) == [4, 7, 5]


def test_a_scalar_that_outranks_the_lanes_fails_a_substitution():
    source = "template <class T> auto f(T x, int) -> decltype(float4() + x, 1) { return 1; }"
    source += "template <class T> int f(T, long) { return 2; }"
    assert harness.run(source + KERNEL.format("out[0] = f(1, 0); out[1] = f(1.0, 0);")) == [1, 2]
