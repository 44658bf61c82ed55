"""A failed check prints where it is, and its work-item stops. No work-group hangs."""

import re

import harness
import numpy as np
import pytest
from harness import drivers

NAMES = ["algorithm", "array", "bitset", "cassert", "optional", "string_view", "variant"]
HEADERS = "".join(f"#include <{name}>\n" for name in NAMES)
GROUP = 4
NOBODY = 99


def program(body, before=""):
    """The work-item whose `id` is `bad` gets an index `i` that is out of range."""
    return f"""{HEADERS}#line 1
    {before}
    kernel void test(global int* out, int bad, int n) {{
      const int id = get_global_id(0), lid = get_local_id(0), i = id == bad ? 100000 : 1;
      std::array<int, 3> a{{5, 6, 7}};
      {body}
    }}"""


def launch(code, bad, n=3):
    """Two groups. Gives the buffer, and the lines that each driver printed alike."""
    args = np.zeros(2 * GROUP, np.int32), np.int32(bad), np.int32(n)
    (out,) = harness.launch(code, "test", (2 * GROUP,), (GROUP,), *args)
    silent = (*drivers.CLANG_TARGETS, "rusticl")  # its printing does not reach the log in time
    running = [name for name in drivers.platforms() if name not in silent]
    lines = [sorted(re.findall(r".*work-item.*", drivers.printed(name))) for name in running]
    assert all(other == lines[0] for other in lines)
    return out.tolist(), lines[0]


def line_of(source, mark="/*!*/"):
    return source.split("#line 1\n")[1].partition(mark)[0].count("\n") + 1


def fails_alone(body, before="", cause=""):
    source = program(body, before)
    code = harness.transpile(source)
    good, silence = launch(code, NOBODY)
    assert all(good) and not silence
    out, (message,) = launch(code, 2)
    assert out == [*good[:2], 0, *good[3:]]
    assert message.startswith(f"test.clpp:{line_of(source)}: {cause}")
    assert message.endswith(" [work-item 2, 0, 0]")
    return good[0]


@pytest.mark.parametrize(
    ("expression", "value", "cause"),
    [
        ("a.at(i)", 6, "std::array::at"),
        ("std::as_const(a).at(i)", 6, "std::array::at"),
        ('std::string_view("abc").at(i)', ord("b"), "std::string_view::at"),
        ('std::string_view("abc").substr(i).size()', 2, "std::string_view"),
        ('std::string_view("abc").compare(i, 1, "a")', 1, "std::string_view"),
        ("(i == 1 ? std::optional(4) : std::nullopt).value()", 4, "std::optional::value"),
        ("std::bitset<8>(2).test(i)", 1, "std::bitset::test"),
        ("std::bitset<8>().set(i).to_ulong()", 2, "std::bitset::set"),
        ("std::bitset<8>(3).reset(i).to_ulong()", 1, "std::bitset::reset"),
        ("std::bitset<8>(1).flip(i).to_ullong()", 3, "std::bitset::flip"),
        ("(std::bitset<80>(1) << (i == 1 ? 1 : 70)).to_ulong()", 2, "std::bitset: the value"),
        ('std::bitset<8>(i == 1 ? "101" : "121").to_ulong()', 5, "std::bitset: a character"),
        ("std::get<int>(i == 1 ? V(3) : V(2.f))", 3, "std::get"),
        ("std::get<1>(static_cast<const V&>(i == 1 ? V(2.f) : V(3)))", 2, "std::get"),
        ("(assert(i % 100 == 1), 8)", 8, "assertion failed: i % 100 == 1"),
    ],
)
def test_each_check(expression, value, cause):
    before = "using V = std::variant<int, float>;"
    assert fails_alone(f"out[id] = {expression}; /*!*/", before, cause) == value


def test_what_ends_a_program_on_a_host(tmp_path):
    (tmp_path / "host.h").write_text("#include <cstdlib>\n#include <exception>")
    before = """#include "host.h"
    constexpr const int& checked(const int& k) { return k != 1 ? k : throw std::range_error("1%"); }
    void die(int k) { throw k + 1; } int twice(int k) { if (k != 2) return 2 * k; die(k); }
    int unreached() try { delete new int; return 1; } catch (const std::exception&) { throw; }
    static_assert(checked(3) == 3 && !noexcept(throw 1));"""
    body = """out[id] = -1;
      if (id == 3) std::abort();
      if (id == 4) return exit(out[id] = 9);
      if (id == 5) std::terminate();
      id == 6 ? __builtin_trap() : void();
      out[id] = checked(id) + twice(id);"""
    code = harness.transpile(program(body, before), [f"-I{tmp_path}"])
    assert "if (*failure)" not in code  # so C sees that `twice` cannot run off its end
    out, messages = launch(code, NOBODY)
    assert out == [0, -1, -1, -1, 9, -1, -1, 21]
    assert {message.partition(" [")[0] for message in messages} == {
        'test.clpp:2: uncaught exception: std::range_error("1%")',
        "test.clpp:3: uncaught exception: k + 1",
        "test.clpp:10: abort was called",
        "test.clpp:11: exit was called",
        "test.clpp:12: terminate was called",
        "test.clpp:13: __builtin_trap was called",
    }


AT = "a.at(i) /*!*/"
CHAIN = "".join(f"int f{k + 1}(A a, int i) {{ return f{k}(a, i) + 1; }}\n" for k in range(10))


@pytest.mark.parametrize(
    ("body", "before", "value"),
    [
        (f"{AT} = 1; out[id] = a[1];", "", 1),
        (f"out[id + {AT} - 6] += 2;", "", 2),
        (f"out[id] = n > 0 && {AT} > 0 && ++out[id];", "", 1),
        (f"out[id] = n > 0 || a.at(9); out[id] -= 1; out[id] = n < 0 ? a.at(9) : {AT};", "", 6),
        (f"int k = 1; out[id] = (k += 2, k += {AT}, k);", "", 9),
        (f"for (int k = {AT}; k < 8; ++k) ++out[id];", "", 2),
        (f"for (int k = 0; k < {AT}; ++k) ++out[id];", "", 6),
        (f"int k = 0; for (; k < 9; k += {AT}) {{ if (k) continue; ++k; }} out[id] = k;", "", 13),
        (
            f"int k = 0; do {{ if (++k < 9) continue; break; }} while (k < {AT}); out[id] = k;",
            "",
            6,
        ),
        (f"switch ({AT}) {{ case 6: out[id] = 1; break; default: out[id] = 2; }}", "", 1),
        (f"if (n < 0) out[id] = 1; else if ({AT}) out[id] = 2; else out[id] = 3;", "", 2),
        ("int k = i; int x = a.at(k++); /*!*/ out[id] = x + k;", "", 8),
        (f"put(out[id], {AT});", "void put(int& to, int n) { while (n--) ++to; }", 6),
        (f"int b[] = {{1, {AT}}}; out[id] = b[1];", "", 6),
        (f"long self = sizeof self + ((void*)&self != nullptr) * {AT}; out[id] = self;", "", 14),
        (f"Set set{{out + id}}; {AT};", "struct Set { int* p; ~Set() { *p = 3; } };", 3),
        (
            "out[id] = f10(a, i);",
            f"using A = std::array<int, 3>&; int f0(A a, int i) {{ return {AT}; }}\n{CHAIN}",
            16,
        ),
        (
            "out[id] = Pair(a, i).twice().b;",
            f"""struct Pair {{
              int a, b;
              Pair(std::array<int, 3> a, int i) : a(0), b({AT}) {{}}
              Pair twice() const {{ assert(b); Pair p = *this; p.b *= 2; return p; }}
            }};""",
            12,
        ),
        (f"std::for_each(&a[0], &a[2], [&](int) {{\nout[id] += {AT};\n}});", "", 12),
        ("if (i > 1) die(); out[id] = 4;", "[[noreturn]] void die() { assert(0); /*!*/ }", 4),
    ],
)
def test_nothing_runs_after_the_failure(body, before, value):
    assert fails_alone(body, before) == value


def test_what_comes_before_the_failure_runs():
    body = "(out[id] += 1, a.at(i)) = add(out[id], 10); out[id] += 100;"
    code = harness.transpile(program(body, "int add(int& to, int n) { return to += n; }"))
    assert launch(code, 0)[0][:2] == [11, 111]


def test_one_call_tells_its_causes_apart():
    before = """int get(std::string_view text, int i, int n) {
      assert(n > 0);
      return std::bitset<4>(n == 1 ? "2" : n == 2 ? nullptr : "1").count() + text.at(i);
    }"""
    code = harness.transpile(program('out[id] = get("ab", i, n);', before))
    wanted = [
        "2: assertion",
        "3: std::bitset: a char",
        "3: std::bitset: the text",
        "3: std::string",
    ]
    for n, start in enumerate(wanted):
        assert launch(code, 0, n)[1][0].startswith(f"test.clpp:{start}")


def test_the_users_text_stays_text():
    condition = r"""i % 10 == 1 || "%s%n \"é\\"[0] == '\n' """.strip()
    source = program(f"assert({condition});").replace("#line 1\n", "")
    _, (message,) = launch(harness.transpile(source, name='größe 5%d "x".clpp'), 5)
    assert re.sub(r":\d+:", ":", message) == (
        f'größe 5%d "x".clpp: assertion failed: {condition} [work-item 5, 0, 0]'
    )


def test_ndebug_removes_only_assertions():
    code = harness.transpile(program("assert(0); out[id] = a.at(i);"), "-DNDEBUG")
    out, (message,) = launch(code, 0)
    assert out[:2] == [0, 6] and "std::array::at" in message


def test_a_failed_check_is_no_constant():
    source = program("constexpr int x = std::array{1, 2}.at(2);")
    assert "std::array::at: the index is out of range" in harness.errors(source)


def test_a_check_in_a_kernel_is_a_test_and_a_return():
    body = "assert(n > 0); out[0] = g(a.at(n)) + std::optional(n).value();"
    code = harness.transpile(program(body, "int g(int x) { return x; }"))
    assert re.search(r"if \(n <= 0\) \{\s+printf\([^;]+;\s+return;\s+\}", code)
    assert "int g(int x)" in code and "failure" not in code


def test_an_exported_function_keeps_its_parameters():
    source = """#include <cassert>
    extern "C" int half_of(int x) { assert(x % 2 == 0); return x / 2; }
    extern "C" int quarter_of(int x) { return half_of(half_of(x)); }"""
    caller = "kernel void test(global int* out, global uchar* heap) {"
    caller += "out[0] = half_of(6); out[1] = quarter_of(6); out[2] = quarter_of(8); }"
    assert harness.run_c(harness.transpile(source) + caller, on=["Oclgrind"]) == [3, 0, 2]
    assert drivers.printed("Oclgrind").startswith("test.clpp:2: assertion failed")


B = "barrier(CLK_LOCAL_MEM_FENCE);"
EXCHANGE = f"""int exchange(int x, int i, int rounds) {{
  local std::array<int, 4> ring;
  if (rounds < 0) return 0;
  for (int r = 0; r < rounds; ++r) {{
    ring.at(get_local_id(0) * i) = x;
    if (r == 5) return -1;
    {B}
    x += ring[(get_local_id(0) + 1) % 4];
    {B}
  }}
  return x;
}}"""
# In each of these a barrier follows the failure, and `x` is stored at the end.
WAITING = [
    f"x = a.at(i); {B}",
    "x = a.at(i); barrier(CLK_GLOBAL_MEM_FENCE);",
    "uint flags = CLK_LOCAL_MEM_FENCE; x = a.at(i); barrier(flags);",
    f"int rounds = a.at(i); for (int r = 0; r < rounds; ++r) {{ {B} ++x; }}",
    f"for (int r = 0; r < a.at(i); ++r) {{ {B} ++x; }}",
    f"for (int r = 0; r < 20; r += a.at(i)) {{ {B} if (r == 6) continue; ++x; }}",
    f"for (int r = 0, t = 0; r < n + 9; ++r) {{ x += a.at(i); {B} if (++t > n) break; }}",
    f"do {{ {B} }} while (++x < a.at(i));",
    f"for (int r = 0; r < n; ++r) {{ {B} x += a.at(r == 1 ? i : 0); }}",
    f"for (int r = 0; r < n; ++r) {{ x += a.at(r == 2 ? i : 0); if (r == 2) break; {B} }} {B}",
    f"for (int r = 0; r < n; ++r) {{ if (r < 2) {{ x += a.at(i); continue; }} {B} }}",
    f"for (int k = 1; k < 8; k *= 2) {{ x += a.at(i); for (int j = k; j; j /= 2) {B} }}",
    f"if (i > 1) {{ assert(false); return; }} {B}",
    f"if (i == 1) {{ {B} }} else assert(false);",
    f"if (lid > 0) x = a.at(i); if (n > 9) return; {B}",
    f"if (n > 1) {{ x = a.at(i); }} else {{ {B} }} if (n > 2) {{ {B} }}",
    f"switch (n) {{ case 3: x = a.at(i); break; case 4: {B} default: ++x; }} {B}",
    f"again: {B} x += a.at(i); if (x < 20) goto again; {B}",
    f"assert(i == 1); const int b[2][2] = {{{{1, lid}}}}; auto c = a; {B} x = b[0][1] + c[2];",
    f"{B} x += a.at(1); x += [&] {{ assert(i < 2); {B} return 1; }}();",
    "x = work_group_reduce_add(a.at(i));",
    "while (work_group_any(x < 20)) x += a.at(i);",
    "x = exchange(lid + 1, i, n) + exchange(1, 1, n);",
    "auto f = [&](int k) { assert(k < 2); " + B + " return a.at(1); }; x = f(i); x += f(1); " + B,
    "for (int r = 0; r < n; ++r) x += [&] { " + B + " return a.at(i); }();",
    """local int tile[4]; event_t e = async_work_group_copy(tile, out, 0, 0);
    x = a.at(i); wait_group_events(1, &e);""",
]


@pytest.mark.parametrize("body", WAITING)
def test_the_group_leaves_together(body):
    source = program(f"int x = 1; {body} out[id] = x;", EXCHANGE)
    unchecked = re.sub(r"\.at\(", ".operator[](", source)
    good, _ = launch(harness.transpile(unchecked, "-DNDEBUG"), NOBODY)
    code = harness.transpile(source)
    assert all(good) and launch(code, NOBODY) == (good, [])
    out, (message,) = launch(code, 5)
    assert message.endswith("[work-item 5, 0, 0]")
    assert out == good[:GROUP] + [0] * GROUP


def test_a_group_that_has_left_a_helper_does_not_vote_again():
    """Ways that meet again before a barrier make PoCL's build take exponential time."""
    before = f"int f(int i) {{ assert(i < 2); {B} assert(i >= 0); return i; }}"
    code = harness.transpile(program(f"out[id] = f(i); out[id] += f(i); {B}", before))
    assert len(re.findall(r"if \(stopped\) \{\s+goto report;", code)) == 2


def test_after_the_last_barrier_the_others_finish():
    assert fails_alone(f"{B} out[id] = {AT};") == 6
    assert fails_alone(f"if (n > 9) return; {B} if (lid & 1) a.at(i); out[id] = {AT};") == 6
    assert fails_alone("out[id] = f(i);", f"int f(int i) {{ {B} assert(i < 2); /*!*/ return i; }}")


def test_a_barrier_that_is_never_reached_adds_none_for_a_part_of_the_group():
    body = f"if (lid == 3) return; out[id] = a.at(i); if (n > 9) {B}"
    code = harness.transpile(program(body))
    assert launch(code, NOBODY)[0] == [6, 6, 6, 0] * 2
    assert launch(code, 1)[0][1] == 0


@pytest.mark.parametrize(
    ("body", "before"),
    [
        (f"if (lid < 2) {{ {AT}; if (n > 9) {B} }}", ""),
        (f"for (int k = lid; k < 9; k += 4) {{ {AT}; if (n > 9) {B} }}", ""),
        (f"int k; *&k = 0; [&] {{ k = lid; }}(); if (k) {{ {AT}; if (n > 9) {B} }}", ""),
        ("if (lid) f(n);", f"void f(int n) {{ assert(n); /*!*/ if (n > 9) {B} }}"),
    ],
)
def test_a_check_that_the_group_may_not_reach_together_is_refused(body, before):
    source = program(body, before)
    assert f"test.clpp:{line_of(source)}:" in harness.errors(source)
    assert "cannot stop safely" in harness.errors(source)
