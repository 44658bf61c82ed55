"""Which clones and struct variants are made, and what they are called."""

import re

import harness
import pytest

from cxx2cl.spaces.report import build as build_report

GETTER = "class test { public: int* get_a() { return a; } private: int a[2]; };\n"
VIEW = "struct View { int* data; int& at(int i) const { return data[i]; } };\n"


def kernel(body):
    return (
        f"kernel void k(global int* out) {{ local int shared[4]; int own[4] = {{}};\n{body}\n}}\n"
    )


def built(source, flags=""):
    code = harness.transpile(source, flags)
    harness.build(code)
    return code


def helpers(source, flags=""):
    return sorted(re.findall(r"^static [^(]*?(\w+)\(", built(source, flags), re.M))


def structs(code):
    return set(re.findall(r"^} (\w+);", code, re.M))


def test_a_method_alone_gets_three_clones():
    code = built(GETTER)
    for space in ("global", "local", "private"):
        assert f"static __{space} int *_{space[0]}_test_get_a(__{space} test *this)" in code


def test_only_the_used_clones_are_made():
    assert helpers(GETTER + kernel("test t; out[0] = *t.get_a();")) == ["_p_test_get_a"]


def test_all_spaces_adds_to_the_used_clones():
    names = helpers(GETTER + kernel("test t; out[0] = *t.get_a();"), "--all-spaces")
    assert names == ["_g_test_get_a", "_l_test_get_a", "_p_test_get_a"]


def test_exported_parameters_follow_this_unless_they_cannot():
    source = """
    void clear(global int* p) { *p = 0; }
    struct S {
      int n;
      void add(const S& other) { n += other.n; }
      void wipe(int* p) { clear(p); }
    };"""
    assert helpers(source) == [
        *("_gg_S_add", "_gg_S_wipe", "_lg_S_wipe", "_ll_S_add", "_pg_S_wipe", "_pp_S_add"),
        "clear",
    ]


def test_an_exported_clone_that_is_an_error_is_left_out():
    source = "struct Counter { int n; void add() { atomic_inc(&n); } };"
    assert helpers(source) == ["_g_Counter_add", "_l_Counter_add"]


def test_a_method_that_no_space_suits_is_reported():
    source = "struct S { int n[2]; void f() { async_work_group_copy(n, n + 1, 1, 0); } };"
    assert "'S::f' is left out" in harness.messages(harness.stages(source))


def test_twelve_pointers_called_two_ways_give_two_clones():
    params = ", ".join(f"int* p{n}" for n in range(12))
    source = f"int f({params}) {{ return {' + '.join(f'*p{n}' for n in range(12))}; }}\n"
    source += kernel(
        f"out[0] = f({', '.join(['own, out'] * 6)}) + f({', '.join(['shared'] * 12)});"
    )
    assert helpers(source) == ["_llllllllllll_f", "_pgpgpgpgpgpg_f"]


def test_written_spaces_get_no_letter():
    source = "void f(global int* a, int* b) { *a = *b; }\n" + kernel("f(out, shared);")
    assert helpers(source) == ["_l_f"]


def test_clones_that_differ_in_members_are_named_for_them():
    source = VIEW + kernel("View a = {out}, b = {shared}; a.at(0) = b.at(0);")
    assert helpers(source) == ["_p_View_at_global", "_p_View_at_local"]
    assert structs(built(source)) == {"View_global", "View_local"}


def test_a_lone_variant_keeps_its_name():
    code = built(VIEW + kernel("View a = {shared}; out[0] = a.at(0);"))
    assert structs(code) == {"View"}


def test_null_makes_no_clone_of_its_own():
    source = "int f(int* p, int* q) { return *(p ? p : q); }\n"
    assert helpers(source + kernel("*out = f(nullptr, shared) + f(shared, shared);")) == ["_ll_f"]


def test_a_reused_variable_becomes_one_for_each_space():
    code = built(kernel("int* p = own; *p = 1; p = shared; *p = 2; p = own + 1; *p = 3;"))
    assert "__private int *p = own;" in code
    assert "p_local = shared;" in code
    assert "p = own + 1;" in code


def test_a_pointer_in_a_kernel_buffer_is_global():
    source = VIEW + "kernel void k(global View* views) { views[0].at(0) = 1; }"
    assert "__global int *data;" in built(source, "-Wdynamic-space -Werror")


@pytest.mark.parametrize("param", ["global View* views", "global char* views"])
def test_a_copy_of_a_host_pointer_may_be_replaced_by_a_local_one(param):
    source = f"""{VIEW} kernel void k({param}) {{
      local int shared[1];
      View copy = *(global View*)views;
      copy.at(0) = 1;
      copy.data = shared;
      copy.at(0) = 2;
    }}"""
    assert "may point to __global or __local" in harness.errors(source, "-Werror=dynamic-space")


def test_constant_tables_hold_pointers():
    source = """
    struct Entry { const int* values; const char* name; };
    __constant int small[2] = {1, 2};
    __constant int large[2] = {30, 40};
    __constant Entry entries[3] = {{small, "small"}, {large + 1, "large"}, {}};
    int first(const Entry& entry) { return entry.values ? *entry.values + entry.name[0] : -1; }
    kernel void test(global int* out, global uchar* heap) {
      for (int i = 0; i < 3; ++i) out[i] = first(entries[i + heap[0]]);
      Entry copy = entries[heap[0]];
      out[3] = copy.values[1];
      int own = 7;
      out[4] = first(Entry{&own, "own"});
    }"""
    code = harness.transpile(source, "-Wdynamic-space -Werror")
    # Oclgrind cannot load a program-scope table that holds a pointer.
    assert harness.run_c(code, on=["Portable"]) == harness.run_on_host(source)


def test_a_tagged_access_sees_through_an_accessor():
    source = VIEW + kernel("View v = {out}; if (*out) v.data = shared; v.at(1) += v.at(2);")
    assert "add_to_int_at(v.data, 1, " in built(source)
    assert not any("View_at" in name for name in helpers(source))


def explosion(count):
    """Each level calls the next with one more pointer in either space."""
    params = ", ".join(f"int* p{n}" for n in range(count))
    source = f"void f{count}(int* g, int* l, {params}) {{}}\n"
    for level in reversed(range(count)):
        args = ", ".join("{0}" if n == level else f"p{n}" for n in range(count))
        calls = [f"f{level + 1}(g, l, {args.format(way)});" for way in "gl"]
        source += f"void f{level}(int* g, int* l, {params}) {{ {' '.join(calls)} }}\n"
    return source + kernel(f"f0(out, shared, {', '.join(['out'] * count)});")


def test_an_absurd_number_of_clones_is_refused():
    assert "--max-clones" in harness.errors(explosion(40))


def test_the_clone_limit_can_be_moved():
    assert "more than 10 combinations" in harness.errors(explosion(4), "--max-clones 10")
    assert len(helpers(explosion(4), "--max-clones 30")) == 31


def test_structs_that_branch_exponentially_are_not_expanded():
    source = "struct S0 { int* p; };\n"
    source += "".join(f"struct S{n} {{ S{n - 1} *a, *b; }};\n" for n in range(1, 60))
    source += f"kernel void k(global S59* s) {{ *s{'->a' * 59}->p = 1; }}"
    assert len(structs(built(source))) == 60


@pytest.mark.parametrize("last", ["p[a]", "*(p = shared + a)"], ids=["reads", "stores"])
def test_lambdas_that_capture_the_two_before_get_one_clone_each(last):
    body = "auto f0 = [&](int a) { return out[a]; };"
    body += f"int* p = shared; auto f1 = [&](int a) {{ return {last}; }};"
    for n in range(2, 30):
        body += f"auto f{n} = [&](int a) {{ return a ? f{n - 2}(a) : f{n - 1}(a); }};"
    source = kernel(body + "out[0] = f29(out[1]);")
    assert len(helpers(source, "--max-clones 1")) <= 30
    assert "tagged" not in harness.transpile(source)


def nested_sum(terms, use):
    source = (
        VIEW
        + """
    template <class L> struct Sum {
      const L& l; const View& r;
      int at(int i) const { return l.at(i) + r.at(i); }
      void clear() const { l.clear(); r.data[0] = 0; }
    };
    struct None { int at(int) const { return 0; } void clear() const {} };
    template <class L> Sum<L> operator+(const L& l, const View& r) { return {l, r}; }
    constant int table[1] = {1};"""
    )
    body = "int own[1] = {5}; local int shared[1]; shared[0] = 7; out[1] = 100;"
    body += "View a{out + 1}, b{own}, c{shared}, fixed{(int*)table};"
    body += use.format(" + ".join(terms))
    return source + f"kernel void test(global int* out, global uchar* heap) {{ {body} }}"


def test_each_term_of_a_long_expression_keeps_its_own_space():
    source = nested_sum("abc" * 25, "out[0] = (None() + {}).at(0);")
    clones = harness.stages(source, last="spaces").spaces.clones
    assert any(clone.graph.sealed for clone in clones)
    assert "tagged" not in harness.transpile(source)
    assert harness.run(source) == [25 * (100 + 5 + 7), 100]


def test_an_error_deep_in_a_long_expression_shows_its_origin():
    source = nested_sum(["fixed", *"ab" * 30], "(None() + {}).clear();")
    assert "'table' is in __constant memory" in harness.errors(source)


def test_the_report_says_what_caused_each_decision():
    source = VIEW + "int first(View v) { return v.at(0); }\n"
    source += kernel("int* p = own;\nif (*out)\np = shared;\n*out = first({p}) + first({out});")
    report = build_report(harness.stages(source, last="spaces").spaces)

    at = [clone for clone in report.clones if clone.function.name.base == "View_at"]
    assert [clone.result.spaces for clone in at] == [["local", "private"], ["global"]]
    assert at[0].params[0].spaces == ["private"] and at[0].params[1] is None
    assert at[0].caller.function.name.base == "first" and at[0].call.loc.line == 2
    assert at[0].caller.caller.function.kernel
    members = [variant.members[0][1].spaces for variant in report.variants]
    assert members == [["local", "private"], ["global"]]
    variables = [(v.name, spaces) for v, spaces in report.tagged_variables.items()]
    assert variables == [("p", ["local", "private"])]
    (pointer,) = report.tagged
    assert pointer.subject == "'p'"
    assert {cause.space: cause.steps[-1].loc.line for cause in pointer.causes} == {
        "private": 4,
        "local": 6,
    }
