"""Virtual calls: on objects that the host builds, what they cost, and what is refused."""

import harness
import numpy as np
import pytest
from harness import drivers
from harness.snippets import output, program

import cxx2cl
from cxx2cl.host.c_header import c_header
from cxx2cl.host.layout import Layouts

SHAPES = """struct Shape { virtual int area() const = 0; };
struct Label { int code; virtual int tag() const { return code; } };
struct Square : Shape { int edge; int area() const override { return edge * edge; } };
template <class T> struct Strip : Label, Shape {
  T length; int area() const { return length + tag(); } };
template struct Strip<short>;
"""
HOSTED = f"""{SHAPES}struct Holder {{ Square squares[2]; }};
int area(const Shape& shape) {{ return shape.area(); }}
kernel void test(global int* out, global uchar* bytes, Holder holder) {{
  const size_t id = get_global_id(0);
  out[id] = id == 4 ? area(holder.squares[1]) : area(*(Shape*)(bytes + 32 * id + (id == 1) * 16));
}}"""


def built(translation, name, **values):
    one = np.zeros(1, translation.dtype(name))
    for member, value in (dict(one.dtype.metadata) | values).items():
        one[member] = value
    return one.tobytes().ljust(32, b"\0")


def test_the_host_builds_objects_of_classes_that_no_kernel_constructs():
    translation = cxx2cl.transpile(HOSTED)
    objects = [
        built(translation, "Square", edge=3),
        built(translation, "Strip<short>", length=5, code=100),
        built(translation, "Square", edge=3, class_id=0x55D0_C0DE_1230),  # the host's vptr
        bytes(32),
    ]
    holder = np.zeros((), translation.dtype("Holder"))
    holder["squares"]["edge"] = 6, 7
    arena = np.frombuffer(b"".join(objects), np.uint8).copy()
    args = np.zeros(5, np.int32), arena, holder[()]
    out, _ = harness.launch(translation.code, "test", (5,), (1,), *args)
    assert out.tolist() == [9, 105, 0, 0, 49]
    assert ":8: a virtual call on an object with an unknown class_id" in drivers.printed("Oclgrind")
    header = c_header(Layouts().of_kernels(harness.stages(HOSTED, last="typed").typed))
    number = translation.dtype("Strip<short>").metadata["Shape_class_id"]
    assert f"enum {{ Strip_short_Shape_class_id = {number} }};" in header


def test_a_program_uses_what_another_has_built():
    maker = output("(new (heap) Square)->edge = 4;", SHAPES)
    user = output(
        "out[0] = ((Shape*)heap)->area();", f"struct Early {{ virtual void f(); }};{SHAPES}"
    )
    args = np.zeros(1, np.int32), np.zeros(16, np.uint8)
    _, heap = harness.launch(maker, "test", (1,), None, *args)
    assert harness.launch(user, "test", (1,), None, args[0], heap)[0].tolist() == [16]


def test_a_header_s_hierarchy_may_hold_host_code(tmp_path):
    (tmp_path / "shapes.h").write_text("""#include <iostream>
    #include <stdexcept>
    #include <string>
    struct Bad : std::runtime_error { const char* what() const noexcept override { return ""; } };
    struct Shape { virtual int area() const = 0; virtual std::string name() const { return ""; } };
    struct Unit : Shape {
      int area() const override { return 1; }
      std::string name() const override { return "unit"; } };
    struct Chatty : Shape { int area() const override { std::cout << 1; return 2; } };
    struct Elsewhere : Shape { int area() const override; };""")
    source = program("new (heap) Unit; out[0] = ((Shape*)heap)->area();", '#include "shapes.h"')
    run = harness.stages(source, [f"-I{tmp_path}"])
    assert harness.run_c(run.output.code) == [1]
    assert "a 'Chatty': 'Chatty::area() const' is host code" in harness.messages(run)
    assert "'Elsewhere::area() const' has no definition" in harness.messages(run)
    assert "use printf" in harness.errors(source.replace("Unit", "Chatty"), [f"-I{tmp_path}"])


def test_a_pure_call_and_a_bad_cast_fail():
    before = """struct Early { Early(int n) { if (n) g(); } void g() { f(); }
    virtual void f() = 0; };
    struct Late : Early { using Early::Early; void f() {} }; struct Other : Early {};"""
    body = """const int id = get_global_id(0); Late late(id == 1); Early& early = late;
    if (id == 2) dynamic_cast<Other&>(early);
    out[id] = 1;"""
    args = np.zeros(3, np.int32), np.zeros(1, np.uint8)
    assert harness.launch(output(body, before), "test", (3,), (1,), *args)[0].tolist() == [1, 0, 0]
    printed = drivers.printed("Oclgrind")
    assert "test.clpp:1: a call of the pure virtual method Early::f" in printed
    assert "test.clpp:6: uncaught exception: std::bad_cast" in printed


def test_what_cannot_be_observed_costs_nothing():
    before = f"""{SHAPES}template <class T> struct Lazy : Square {{
      int area() const override {{ return 2; }}
      virtual void never() {{ T::missing(); }} }};"""
    code = output("Lazy<int> lazy; Shape* p = &lazy; out[0] = p->area();", before)
    assert harness.run_c(code) == [2]
    assert not any(word in code for word in ("switch", "printf", "class_Shape", "class_Square"))


def test_members_in_different_spaces_need_no_tags():
    before = """struct Source { virtual int get() const = 0; };
    struct Far : Source { int* p; Far(int* p) : p(p) {} int get() const { return *p; } };
    struct Near : Source { int* p; Near(int* p) : p(p) {} int get() const { return *p + 1; } };
    struct Absent : Source { long before; int* p; int* q; int get() const { return *p + *q; } };
    struct Other : Source { int* p; int get() const { return -*p; } };"""
    body = """ulong pool[4]; pool[heap[0]] = out[0] + 1; new (pool) Far(out);
    out[0] = 2; out[2] = ((Source*)pool)->get();
    int own = 4; out[0] = 3; Far far(out); Near near(&own); Source* all[] = {&far, &near};
    out[1] = all[heap[0]]->get() * all[heap[0] + 1]->get();"""
    assert harness.run(program(body, before), "-Werror=dynamic-space") == [3, 15, 2]


BASE = "struct A { virtual A* f() const; virtual void g() final; };"


@pytest.mark.parametrize(
    ("before", "body", "words"),
    [
        (SHAPES, "Shape shape;", "'Shape::area() const' is pure"),
        (f"{SHAPES}struct Box {{ Shape all[2]; }};", "", "is abstract"),
        (f"{BASE}struct B : A {{ A* f() override; }};", "", "a base has 'A::f() const'"),
        (f"{BASE}struct B : A {{ void g(); }};", "", "that is final"),
        (f"{BASE}struct B : A {{ int* f() const; }};", "", "it returns 'int*', not 'A*'"),
        (f"{BASE}struct B : A {{ const B* f() const; }};", "", "cannot override"),
        ("struct A { void f() = 0; };", "", "overrides nothing"),
        ("struct A { virtual auto f() { return 1; } };", "", "needs a written return type"),
        ("struct A { virtual static void f(); };", "", "a static method"),
        ("struct A { virtual ~A() local; };", "", "cannot have an address space"),
        ("struct A { template <class T> virtual void f(); };", "", "a template cannot be"),
        ("virtual void f();", "", "belongs on a method"),
        (BASE, "A a; A* p = &a; p->f();", "may reach 'A::f() const', which is never defined"),
        ("struct A {}; struct B : A {};", "A a; dynamic_cast<B*>(&a);", "needs a virtual method"),
        (SHAPES, "dynamic_cast<Square*>((const Shape*)heap);", "cannot turn"),
        ("struct A {}; struct B : virtual A {}; int n[sizeof(B)];", "", "virtual inheritance"),
    ],
)
def test_refused(before, body, words):
    assert words in harness.errors(program(body, before))
