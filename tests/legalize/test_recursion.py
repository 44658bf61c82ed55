"""What recursion costs and where it stops. The values are in cases/indirect/recursion_*."""

import re

import harness
import pytest
from harness import drivers
from harness.snippets import output, program

TRIANGLE = "int triangle(int n) { return n ? n + triangle(n - 1) : 0; }"


def frames(code):
    """The fields of each frame."""
    found = re.findall(r"typedef struct \{([^}]*)\} (\w+)_frame;", code)
    return {name: sorted(re.findall(r"(\w+)(?:\[\d+\])?;", fields)) for fields, name in found}


def test_the_flag_sets_the_depth_and_one_call_more_fails():
    body = "out[0] = triangle(heap[0] + 5); out[1] = triangle(heap[0] + 6); out[2] = 1;"
    assert harness.run(program(body, TRIANGLE), "--recursion-depth 5") == [15]
    said = drivers.printed("Oclgrind")
    assert "test.clpp:1: triangle recurses more than 5 deep: raise --recursion-depth" in said


def test_a_frame_holds_only_what_is_needed_later():
    before = """
    struct V { float x, y; V operator*(const V& o) const { return {x * o.x, y * o.y}; } };
    void turn(const V& from, V& to, V& tint) { to = {from.y, -from.x}, tint = from; }
    V trace(const V& ray, int depth, const float* scene) {
      const float table[3] = {1, 2, 3};
      V next, tint;
      turn(ray, next, tint);
      if (depth == 0) return ray;
      const V below = trace(next, depth - 1, scene);
      return tint * below * V{table[*(int*)scene], *scene};
    }
    int gcd(const int& a, const int& b) { return b ? gcd(b + 0, a % b) : a; }"""
    body = "out[0] = trace({1, 2}, out[1], (float*)heap).x + gcd(+out[2], +out[3]);"
    run = harness.stages(program(body, before))
    assert frames(run.output.code) == {"trace": ["tint"]}
    assert "goto " not in run.output.code.partition("static ")[2]
    stacks = {f.name.base: f.stack for f in run.module.functions if f.stack}
    assert [(name, s.depth, s.frame_size) for name, s in stacks.items()] == [("trace", 32, 8)]


def test_an_indirect_call_takes_a_frame_only_where_it_recurses():
    before = """int (*const* table())(int);
    int leaf(int n) { return n + 7; }
    [[cxx2cl::recursion_depth(1)]] int pair(int n) { return table()[n](n - 1) + table()[0](n); }
    int (*const functions[])(int) = {leaf, pair};
    int (*const* table())(int) { return functions; }"""
    assert harness.run(program("out[0] = table()[1](heap[0] + 1);", before)) == [6 + 7 + 8]


def test_many_classes_that_recurse_share_one_switch():
    def source(count):
        classes = "".join(
            f"struct N{i} : Pair {{ using Pair::Pair; "
            f"uint get() const override {{ return a->get() * {i + 2} + b->get(); }} }};"
            for i in range(count)
        )
        before = f"""struct Node {{ virtual uint get() const {{ return 1; }} }};
        struct Pair : Node {{ Node *a, *b; Pair(Node* a, Node* b) : a(a), b(b) {{}} }};{classes}"""
        nodes = "".join(f"N{i} n{i + 1}(&n{i}, &n0);" for i in range(count))
        return program(f"Node n0; {nodes} Node* root = &n{count}; *out = root->get();", before)

    few, many = (harness.transpile(source(n), f"--recursion-depth {n}") for n in (4, 8))
    assert len(many) < 2 * len(few)
    assert harness.run_c(few) == [(((1 * 2 + 1) * 3 + 1) * 4 + 1) * 5 + 1]


def test_a_constexpr_function_that_recurses_is_no_part_of_a_library():
    source = f"constexpr {TRIANGLE} struct S {{ int a[triangle(3)]; int f() {{ return *a; }} }};"
    assert "triangle" not in harness.transpile(source)


def test_all_depths_share_local_memory_and_tail_calls_may_wait_for_the_group():
    before = """
    int visits(int n) {
      local int count;
      count = n == 3 ? 1 : count + 1;
      if (n == 0) return 0;
      const int below = visits(n - 1);
      return below + count;
    }
    void reduce(int* cells, int width) {
      if (width == 0) return;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) < width) cells[get_local_id(0)] += cells[get_local_id(0) + width];
      reduce(cells, width / 2);
    }"""
    body = """local int cells[8];
    cells[get_local_id(0)] = get_local_id(0) + 1;
    reduce(cells, 4);
    if (get_local_id(0) == 0) out[0] = cells[0], out[1] = visits(heap[0] + 3);"""
    assert harness.run(program(body, before), group=(8,)) == [36, 12]


def test_a_kernel_may_call_itself():
    assert harness.run(program("if (++out[0] < 4) { test(out, heap); out[1] += 2; }")) == [4, 6]


def test_a_library_keeps_its_signatures():
    code = harness.transpile("""extern "C" int odd(const __private int& n);
    extern "C" int even(const __private int& n) { return n ? !odd(n - 1) : 1; }
    int odd(const __private int& n) { return n ? !even(n - 1) : 1; }""")
    assert len(re.findall(r"^int (?:odd|even)\(__private const int \*n\)", code, re.MULTILINE)) == 2
    harness.build(code)


def test_images_are_passed_on_and_contraction_stays_off():
    code = harness.transpile("""
    float sum(read_only image2d_t image, int x) {
      #pragma OPENCL FP_CONTRACT OFF
      const sampler_t nearest = CLK_FILTER_NEAREST;
      return x ? sum(image, x - 1) * 2 + read_imagef(image, nearest, int2(x, 0)).x : 0;
    }
    kernel void test(read_only image2d_t image, global float* out) { *out = sum(image, *out); }""")
    assert re.search(r" sum\(.*\{\n *#pragma OPENCL FP_CONTRACT OFF", code)
    assert harness.build(code) == ["test"]


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("void f(int n) { if (n) f(n - 1); barrier(CLK_LOCAL_MEM_FENCE); }", "holds a barrier"),
        ("int f(int n) { int big[9000]; big[n] = 1; return n ? f(n - 1) + big[1] : 0; }", "'big'"),
        (
            "void g(sampler_t a, sampler_t b, int n) { if (n) g(b, a, n - 1); } "
            "void f(int n) { const sampler_t s = CLK_FILTER_NEAREST; g(s, s, n); }",
            "an image or a sampler",
        ),
        ("[[cxx2cl::recursion_depth(0)]] void f(int) {}", "one positive integer"),
        ("[[cxx2cl::recursion_depth(KEPT)]] void f(int) {}", "kept macro"),
    ],
)
def test_refused(before, words):
    said = harness.errors(program("f(*out);", before), "--keep-macro KEPT=3")
    assert said.startswith("test.clpp:1:")
    assert words in said


def test_the_attribute_does_not_reach_the_driver():
    plain = "int twice(int n) { return 2 * n; }"
    marked = f"[[cxx2cl::recursion_depth(9)]] {plain}"
    assert output("*out = twice(*out);", marked) == output("*out = twice(*out);", plain)
