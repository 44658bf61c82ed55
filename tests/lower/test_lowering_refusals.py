"""What cannot reach a device is refused at its line, with a way out."""

import harness
import pytest

KERNEL = "kernel void test(global int* out, global uchar* heap)"
TWICE = "int twice(int v) { return 2 * v; }"


@pytest.mark.parametrize(
    ("before", "line", "words"),
    [
        ("", "for (;;) while (({ if (*out) break; 1; })) {}", "loop's condition"),
        ("struct S { int* p; };", "out[0] = __builtin_bit_cast(long, S{out});", "address space"),
    ],
)
def test_refused_at_the_line(before, line, words):
    said = harness.errors(f"{before}\n{KERNEL} {{\n{line}\n}}")
    assert "test.clpp:3:" in said
    assert words in said
    assert "help: " in said


def test_an_unused_constant_function_pointer_is_dropped():
    source = f"{TWICE} {KERNEL} {{ constexpr auto f = &twice; out[0] = f(4); }}"
    assert harness.run(source) == [8]


@pytest.mark.parametrize(
    "body", ["goto end; G g{out}; end:;", "switch (*out) { case 0: G g{out}; case 1:; }"]
)
def test_a_jump_may_not_skip_an_object_with_a_destructor(body):
    said = harness.errors(f"struct G {{ global int* p; ~G() {{ ++*p; }} }};\n{KERNEL} {{ {body} }}")
    assert "test.clpp:2:" in said
    assert "jump" in said


def test_a_lambda_cannot_capture_an_image():
    said = harness.errors("""kernel void f(read_only image2d_t image, global int* out) {
      out[0] = [&] { return get_image_width(image); }();
    }""")
    assert "test.clpp:2:" in said
    assert "image" in said


def test_a_packed_class_may_not_end_inside_its_base():
    said = harness.errors(f"""struct Base {{ Base() {{}} long a; char b; }};
    #pragma pack(1)
    struct Derived : Base {{ char c; }};
    {KERNEL} {{ Derived d; }}""")
    assert said.startswith("test.clpp:3:")
    assert "end before its base 'Base'" in said
