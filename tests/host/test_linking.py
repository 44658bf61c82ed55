"""A file with no kernel is a library, which a driver compiles and links by C names."""

import numpy as np
import pyopencl as cl
import pytest
from harness import errors, transpile
from harness.drivers import platforms

pytestmark = pytest.mark.filterwarnings("ignore")

SHARED = """
constexpr int kSteps[] = {10, 20, 30};
template <class T> T twice(T x) { return x + x; }
struct Counter { int n; int next() { return ++n; } };
int helper(int i) { return kSteps[i]; }
extern "C" inline int in_a_header(int x) { return x; }
"""
FIRST = """
extern "C" int add(int a, int b);
int add(int a, int b) { return twice(a) + helper(b); }
namespace inner { extern "C" void bump(int* p) { *p += Counter{1}.next(); } }
extern "C" {
    static int hidden() { return 1; }
    extern "C++" { int overloaded(int) { return 2; } int overloaded(float) { return 3; } }
    void store(global int* p, int x) { *p = x + hidden() + overloaded(0.f); inner::bump(p); }
}
"""
SECOND = """
extern "C" { static int hidden() { return 5; } }
int overloaded(int) { return 7; }
extern "C" int pick(int i) { return helper(i) + hidden() + overloaded(i) + in_a_header(0); }
"""
CALLER = """
int add(int, int); void bump(int* p); void store(global int*, int); int pick(int);
kernel void test(global int* out) {
    int own = 40;
    bump(&own);
    out[0] = add(3, 1); out[1] = own; store(out + 2, 100); out[3] = pick(2);
}"""


def linked(platform, *codes):
    device = next(p for p in cl.get_platforms() if platform in p.name).get_devices()[0]
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    program = cl.link_program(context, [cl.Program(context, code).compile() for code in codes])
    out = np.zeros(4, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
    cl.Kernel(program, "test")(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, out, buffer)
    return out.tolist()


@pytest.mark.parametrize("platform", platforms())
@pytest.mark.parametrize("caller", [str, transpile], ids=["plain", "transpiled"])
def test_extern_c_functions_link(platform, caller):
    libraries = transpile(SHARED + FIRST), transpile(SHARED + SECOND)
    assert linked(platform, *libraries, caller(CALLER)) == [26, 42, 106, 42]


@pytest.mark.parametrize("platform", platforms())
def test_a_library_in_c_links_as_its_source_does(platform):
    header = "static constant int steps[] = {10, 20, 30}; static int at(int i) { return steps[i]; }"
    first = """
    __attribute__((overloadable)) int half_of(int x) { return x / 2; }
    __attribute__((overloadable)) int half_of(float x) { return -1; }
    int add(int a, int b) { return a + at(b); }
    void bump(int* p) { ++*p; }"""
    second = """
    __attribute__((overloadable)) int half_of(int x);
    void store(global int* p, int x) { *p = half_of(x); }
    int pick(int i) { return at(i); }"""
    sources = header + first, header + second
    outputs = [transpile(source, "-cl-std=CL1.2") for source in sources]
    assert linked(platform, *outputs, CALLER) == linked(platform, *sources, CALLER)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('extern "C" int step(int x) { return x; }', "'step' is reserved in OpenCL C"),
        ('extern "C" int caf\xe9() { return 1; }', "no plain ASCII name"),
        ('extern "C" { int f() { return 1; } int f(int) { return 2; } }', "'f' is already taken"),
        ('extern "C" int f() { local int x; return x = 1; }', "cannot use a __local variable"),
        ('extern "Ada" int f();', 'the linkage "Ada" is not known'),
    ],
)
def test_what_could_not_link_is_refused(source, message):
    assert message in errors(source)


def test_inline_has_the_linkage_that_c_gives_it():
    source = "inline void a() {} extern inline void b() {} void c(); inline void c() {}"
    lines = transpile(source, "-cl-std=CL1.2").splitlines()
    assert {"static void a(void) {", "void b(void) {", "void c(void) {"} <= set(lines)


@pytest.mark.parametrize("platform", platforms())
def test_a_cxx_caller_passes_structs(platform):
    header = """struct Pair { int a, b; int sum() const { return a + b; } };
    namespace pairs { extern "C" int total(const Pair* p, Pair q); }"""
    library = "int pairs::total(const Pair* p, Pair q) { return p->sum() * q.sum(); }"
    caller = "kernel void test(global int* out) { Pair p{1, 2}; *out = pairs::total(&p, {3, 4}); }"
    assert linked(platform, transpile(header + library), transpile(header + caller))[0] == 21


def test_a_caller_cannot_pass_another_space_than_the_library_takes():
    assert "__private" in errors('extern "C" void f(int*); kernel void k(global int* p) { f(p); }')


@pytest.mark.parametrize("platform", platforms())
def test_two_outputs_link_where_their_helpers_are_made_external(platform):
    """A helper that prints is external on PoCL, and here each file has its own `next`."""
    helper = 'static int next(int i) { if (i < 0) printf("%d", i); return i + STEP; }'
    library = 'extern "C" int twice(int i) { return next(next(i)); }'
    caller = """extern "C" int twice(int);
    kernel void test(global int* out) { out[0] = twice(1); out[1] = next(1); }"""
    codes = transpile(helper + library, "-DSTEP=10"), transpile(helper + caller, "-DSTEP=100")
    assert all("#define static" in code for code in codes)
    assert linked(platform, *codes) == [21, 101, 0, 0]
