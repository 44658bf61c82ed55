"""Program-scope and static variables. The cases in `indirect/variable_*` compare with g++."""

import re

import harness
import numpy as np
import pytest
from harness import drivers
from harness.snippets import output, program

QUICK = ["Oclgrind"]


def homes(source, flags=""):
    """The names of the variables in the buffer, and of those that became constants."""
    statics = harness.stages(source, flags, last="global-variables").module.statics
    return (
        {static.name for static in statics if static.offset is not None},
        {static.name for static in statics if static.variable.space == "constant"},
    )


def test_only_what_may_be_written_lies_in_the_buffer():
    before = """
        #include <algorithm>
        #include <array>
        #include <cstring>
        struct V {
            float x;
            V(float x) : x(x) {}
            float get() { return x; }
            V& operator+=(const V& other) { x += other.x; return *this; }
        };
        struct View { const int* from; int* to; };
        struct Counted { mutable int reads; int get() const { return ++reads; } };
        struct Box { int* inside; };
        void put(int** where) { **where = 1; }
        int& either(bool first, int& a, int& b) { return first ? a : b; }
        int c_limit = 3, c_viewed[2], c_copied = 4, c_pointee, *c_pointer = &c_pointee;
        V c_added(1), c_asked(2), w_sum(3);
        std::array<int, 2> c_table = {1, 2};
        int w_direct, w_viewed[2], w_deep, w_first, w_second, w_atomic, w_number, w_left, w_bytes;
        int w_boxed, w_by_host, w_huge[20000];
        volatile int w_volatile;
        const Counted w_counted = {0};
        int unused = w_direct * 0;
    """
    body = """
        out[0] = std::min(std::max(out[0], c_limit), out[1]) + *c_pointer;
        View view{c_viewed, w_viewed};
        view.to[0] = view.from[0];
        V own(0);
        own += c_added;
        w_sum += own;
        std::array<int, 2> table;
        table[heap[0]] = c_table[heap[1]] + c_asked.get() + w_counted.get();
        w_direct++;
        int* deep = &w_deep;
        put(&deep);
        either(heap[2], w_first, w_second) = 2;
        atomic_inc(&w_atomic);
        *(int*)((ulong)&w_number + heap[3]) = 5;
        *(int**)heap = &w_left;
        std::memcpy(&w_bytes, &c_copied, 4);
        Box box{&w_boxed}, twin;
        std::memcpy(&twin, &box, sizeof box);
        *twin.inside = w_volatile + w_by_host + w_huge[heap[4]];
    """
    source = program(body, before)
    stored, constant = homes(source, "--writable w_by_host")
    assert stored - {"unused"} == set(re.findall(r"\bw_\w+", before))
    assert constant == set(re.findall(r"\bc_\w+", before))
    assert harness.build(harness.transpile(source), on=QUICK) == ["cxx2cl_init_globals", "test"]


def test_a_kernel_gets_the_parameter_only_if_it_reaches_the_buffer():
    source = """
        int count, knob = 2;
        int next() { return ++count; }
        kernel void writes(int* out) { out[0] = next(); }
        kernel void calls(int* out) { writes(out); }
        kernel void reads_a_constant(int* out) { out[0] = knob; }
    """
    module = harness.stages(source).module
    kernels = {f.name.base: [p.name for p in f.params] for f in module.functions if f.kernel}
    assert kernels == {
        "writes": ["out", "cxx2cl_globals"],
        "calls": ["out", "cxx2cl_globals"],
        "reads_a_constant": ["out"],
        "cxx2cl_init_globals": ["cxx2cl_globals"],
    }
    reached = {static.name: static.kernels for static in module.statics}
    assert reached == {"count": ["writes", "calls"], "knob": ["reads_a_constant"]}


def test_a_headers_variable_counts_only_if_it_matters(folder):
    (folder / "lib.h").write_text("""
        #include <string>
        inline int registered;
        struct Registrar { Registrar(int n) { registered += n; } };
        static Registrar one(4), two(30);
        static int idle = 3, *heap_object = new int(idle);
        static std::string banner = "hello";
    """)
    assert "cxx2cl_" not in output("out[0] = 1;", '#include "lib.h"')
    code = output("out[0] = registered;", '#include "lib.h"')
    assert harness.run_c(code, on=QUICK) == [34]
    (folder / "bad.h").write_text("int* counted = new int(++registered);")
    both = '#include "lib.h"\n#include "bad.h"'
    assert "no heap" in harness.errors(program("out[0] = registered;", both))


def test_a_buffer_that_is_not_this_programs_stops_every_work_item_with_no_vote():
    body = "local int x; x = 1; barrier(CLK_LOCAL_MEM_FENCE); out[0] = x + atomic_inc(&n);"
    code, other = (output(body, f"int n = {first};") for first in (1, 2))
    assert "votes" not in code
    stamp = int(re.search(r"stamp != (0x\w+)u", other)[1], 16)
    for words in ([0, 0], [stamp, 2]):
        args = np.zeros(1, np.int32), np.zeros(1, np.uint8), np.array(words, np.uint32)
        out, _, after = harness.launch(code, "test", (2,), (2,), *args, on=QUICK)
        assert (out.tolist(), after.tolist()) == ([0], words)
        assert drivers.printed("Oclgrind").count("test.clpp:2: cxx2cl_globals was not init") == 2


def many(code, on=None):
    args = np.zeros(32, np.int32), np.zeros(1, np.uint8)
    found = drivers.launch_each(code, "test", (32,), (4,), args, on=on)
    return [arrays[0].tolist() for arrays in found.values()]


def test_static_locals_that_many_groups_reach_together():
    before = """
        struct Table {
            float v[4];
            Table() { for (int i = 0; i < 4; ++i) v[i] = native_sqrt(i * i * 100.0f) + 0.5f; }
        };
        const Table& table() { static const Table made; return made; }
        int& hits() { static int n = table().v[3]; return n; }
        template <class T, int> T first(T mine) { static T kept = mine; return kept; }
    """
    body = """
        int i = get_global_id(0);
        atomic_inc(&hits());
        bool ties = first<uint, 0>(0x7FA5A5A4 + heap[0]) == 0x7FA5A5A4 &&
                    first<uint, 1>(0x7FA5A5A5 + heap[0]) == 0x7FA5A5A5;
        bool others = first<float, 0>(heap[0] - 1.5f) == -1.5f && !first<bool, 0>(heap[0]);
        out[i] = ties && others && hits() > 30 ? first<short, 0>(-1 - i) * int(table().v[1]) : 1;
    """
    code = output(body, before)
    assert "failure" not in code
    for values in many(code):
        assert len(set(values)) == 1 and values[0] in range(-320, 0, 10)


def test_a_static_local_with_side_effects_fails_rather_than_race():
    code = output("static int id = ++calls * 7;\nout[get_global_id(0)] = id;", "int calls;")
    [values] = many(code, QUICK)
    assert set(values) == {0, 7}
    said = drivers.printed("Oclgrind")
    assert said.count("test.clpp:3: another work-item initialises") == values.count(0)
    assert harness.run_c(code, (4,), on=QUICK) == [7] * 4


def test_with_the_other_indirect_features():
    before = """
        int calls;
        int fib(int n) {
            static int base = ++calls * 5;
            return ++calls, n < 2 ? base : fib(n - 1) + fib(n - 2);
        }
        struct Shape { virtual int size() { return 1; } };
        struct Square : Shape { int side = fib(3); int size() override { return side++; } } square;
        Shape* chosen = &square;
        int first = chosen->size();
        extern int later;
        int early = later;
        int nine() { return 9; }
        int later = nine();
        static union { int as_int; float as_float; };
        int cxx2cl_globals, globals, stamp;
    """
    body = """
        as_int = ++cxx2cl_globals + ++globals + ++stamp;
        out[0] = chosen->size(), out[1] = calls, out[2] = first, out[3] = early, out[4] = ++later;
        out[5] = as_int;
    """
    source = program(body, before)
    assert harness.run_c(harness.transpile(source), on=QUICK) == harness.run_on_host(source, [])


def test_initialisers_that_templates_and_rings_need():
    before = """
        int mask;
        template <int N> struct Plugin {
            static const bool registered;
            Plugin() { (void)registered; }
        };
        template <int N> const bool Plugin<N>::registered = mask |= N;
        template struct Plugin<1>;
        template const bool Plugin<2>::registered;
        template <> const bool Plugin<4>::registered = mask |= 64;
        static_assert(sizeof(Plugin<8>) == 1);
        struct Link { const Link* next; int value; };
        extern Link second;
        const Link first = {&second, 1};
        Link second = {&first, 2};
    """
    source = program("Plugin<16> p; out[0] = mask; out[1] = first.next->next->next->value;", before)
    assert harness.run_c(harness.transpile(source), on=QUICK) == harness.run_on_host(source, [])


def test_an_atomic_of_opencl_2():
    # Oclgrind lacks the functions that take one.
    body = "out[0] = atomic_inc((global int*)&c); out[1] = *(global int*)&c + *(global int*)&z;"
    for flags in ("-cl-std=CL2.0", "--globals=buffer"):
        code = output(body, "global atomic_int c = ATOMIC_VAR_INIT(3), z;", flags)
        assert harness.run_c(code, options="-cl-std=CL2.0", on=QUICK) == [3, 4]


def test_c_and_the_driver():
    before = "int n; int n = 3; int* p = &n; int next(void) { static int c; return ++c; }"
    body = "next(); *p += n; out[0] = n; out[1] = next();"
    assert harness.run_c(output(body, before, "-cl-std=CL1.2"), on=QUICK) == [6, 2]
    plain = output(body.replace("*p", "n"), before, "-cl-std=CL2.0")
    assert "__global int n = 3;" in plain and "cxx2cl_" not in plain
    assert harness.run_c(plain, options="-cl-std=CL2.0", on=QUICK) == [6, 2]
    before = "int used; int* last; int take() { last = &used; return ++used; } int mine = take();"
    running = output("take(); out[0] = mine; out[1] = *last;", before, "--globals=driver")
    assert "cxx2cl_init_globals(void)" in running
    assert harness.run_c(running, options="-cl-std=CL2.0", on=QUICK) == [1, 2]


def test_a_large_array_is_a_loop():
    before = "struct Cell { int a = 1, b; } cells[1 << 20]; int zeroed[1 << 24] = {5};"
    assert len(output("out[0] = cells[7].a++ + zeroed[9]++;", before)) < 4000


@pytest.mark.parametrize(
    ("before", "body", "flags", "cause"),
    [
        ("int me = get_global_id(0);", "out[0] = me;", "", "cannot call 'get_global_id'"),
        ("int f() { barrier(1); return 1; }", "static int n = f();", "", "cannot hold a barrier"),
        ("constant int a[1] = {1}; constant int* p;", "p = a;", "", "written as __constant"),
        ("int a[N];", "a[0]++;", "--keep-macro N=4", "kept macro"),
        ("alignas(256) int n;", "n++;", "", "128 bytes"),
        ("private int n;", "", "", "remove __private"),
        ("extern int n;", "n++;", "", "never defined"),
        ("int n = 3;", "int a[n];", "", "'n' is not a constant"),
        ("int n; kernel void cxx2cl_init_globals() {}", "n++;", "", "rename yours"),
        ("int n;", "", "--writable m", "the program has n"),
    ],
)
def test_refused(before, body, flags, cause):
    assert cause in harness.errors(program(body, before), flags)


def test_the_initialisers_kernel_is_guarded_as_its_users_are():
    guarded = "#ifdef cl_khr_fp64\ndouble sum; kernel void add() { sum += 1; }\n#endif\n"
    assert "cxx2cl_init_globals" in harness.stages(guarded + program("")).output.guarded
    shared = guarded + program("++n;", "int n;")
    assert "cxx2cl_init_globals" not in harness.stages(shared).output.guarded


def test_a_file_with_no_kernel():
    code = harness.transpile("int n; int next() { return ++n; }")
    assert harness.build(code, on=QUICK) == ["cxx2cl_init_globals"]
    assert "C linkage" in harness.errors('int n; extern "C" int next() { return ++n; }')


def test_a_constant_table_that_a_variable_points_into():
    before = "__constant int low[2] = {1, 2}, high[2] = {3, 4}; const int* at;"
    body = "at = out[0] ? low : high + 1; out[1] = *at;"
    assert harness.run_c(output(body, before), on=QUICK) == [0, 4]
    said = harness.errors(program(body + "__constant int* p = low; out[2] = *p;", before))
    assert "note: 'low' moves to __global memory, since a variable may keep its address" in said
