"""A `__local` object is constructed once for each work-group, before any work-item uses it."""

import harness
import numpy as np
import pytest
from harness import drivers
from harness.snippets import output, program

TOTAL = "struct Total { int sum = 100; int add(int x) { return atomic_add(&sum, x); } };"
B = "barrier(CLK_LOCAL_MEM_FENCE);"


def two_groups(body, before):
    code = harness.transpile(program(f"const int id = get_global_id(0);\n{body}", before))
    args = np.zeros(8, np.int32), np.zeros(8, np.uint8)
    return harness.launch(code, "test", (8,), (4,), *args)[0].tolist()


@pytest.mark.parametrize(
    ("body", "helper"),
    [
        (f"local Total t; t.add(id); {B} out[id] = t.sum;", ""),
        (
            "for (int i = 0; i < 3; ++i) { local Total t; t.add(i == 0 ? id : 0);"
            f"{B} out[id] = t.sum; {B} }}",
            "",
        ),
        (
            f"if (id % 4) total().add(id); else total().add(id); {B} out[id] = total().sum;",
            "Total& total() { local Total t; return t; }",
        ),
        (f"for (local Total t;;) {{ t.add(id); {B} out[id] = t.sum; break; }}", ""),
        (f"goto on; local Total t; on: t.add(id); {B} out[id] = t.sum;", ""),
        (f"local Total t[7][3]; t[6][2].add(id); {B} out[id] = t[6][2].sum;", ""),
        (
            f"local Outer o; o.inner->add(id - 1); {B} out[id] = o.inner->sum;",
            "struct Outer { Total* inner; Outer() { local Total t; (inner = &t)->add(4); } };",
        ),
    ],
)
def test_each_group_constructs_it_once(body, helper):
    assert two_groups(body, TOTAL + helper) == [106] * 4 + [122] * 4


def test_each_kernel_constructs_its_own():
    before = f"""{TOTAL}
    int next() {{ local Total t[2]; return t[1].add(1); }}
    kernel void other(global int* out) {{ local const Total c; out[1] = next() + c.sum; }}"""
    assert harness.run(program("out[0] = next(); other(out);", before)) == [100, 201]


def test_the_work_items_of_three_dimensions_share_an_array():
    body = """local Cell cells[29];
    if (get_local_id(0) == 1) for (Cell& c : cells) atomic_add(out, c.self == &c);"""
    source = program(body, "struct Cell { Cell* self = this; };")
    assert harness.run(source, group=(2, 3, 2)) == [29 * 6]


def test_constructors_that_count_run_in_order():
    before = """int& count() { struct Zero { int n = 0; }; local Zero z; return z.n; }
    struct Ticket { int number = ++count(); };"""
    assert two_groups("local Ticket t[8]; out[id] = t[id].number;", before) == [*range(1, 9)]


def test_it_is_destroyed_after_the_last_work_item_is_done():
    before = "struct Sum { int n = 0; int* to; ~Sum() { *to += n; } };"
    body = """local Sum s;
    if (id % 4 == 3) { s.to = out + id / 4; return; }
    int ids[1] = {id};
    atomic_add(&s.n, ids[0]);"""
    assert two_groups(body, before)[:3] == [3, 15, 0]


def test_a_failure_stops_the_group_before_the_destructor():
    before = """#include <cassert>
    struct Mark { int* to; Mark() { assert(get_group_id(0) < 9); } ~Mark() { *to = 1; } };"""
    body = "local Mark m; if (id % 4 == 0) m.to = out + id; if (id == 0) return; assert(id != 6);"
    assert two_groups(body, before) == [1] + [0] * 7
    assert "id != 6" in drivers.printed("Oclgrind")


@pytest.mark.parametrize("members", ["", "S() {}", "S() = default; ~S() {}"])
def test_a_trivial_one_costs_nothing(members):
    code = output("local S s, t[4]; s.n = t[1].n = 1;", f"struct S {{ int n; {members} }};")
    assert "barrier" not in code and "get_local_id" not in code


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (program("local S s;", f"struct S {{ S() {{ {B} }} }};"), "neither can hold a barrier"),
        (program("local S s(1);", "struct S { int n; S(int n) : n(n) {} };"), "placement new"),
        (TOTAL + "int f() { local Total t; return t.sum; }", "needs a kernel to construct it"),
    ],
)
def test_refusals(source, message):
    assert message in harness.errors(source)
