import re
from functools import reduce
from operator import xor

import pytest
from harness import errors, run, run_c, transpile


def kernel(declarations, body):
    return f"{declarations}\nkernel void test(global int* out, global uchar* heap) {{ {body} }}"


# Each defines `constexpr int f(int zero)`, which is both folded and run.
PROGRAMS = {
    "pointers survive assignment": """
        struct P { int x, y[2]; };
        constexpr int f(int zero) {
          P a{1, {2, 3}}, b{};
          int* p = &b.y[1];
          b = a;
          *p += 10 + zero;
          a = {};
          return b.y[1] * 100 + int(p - b.y) * 10 + a.y[0] + (&b.x + 1 != &b.x) + (p > b.y);
        }""",
    "bases": """
        struct A { int a = 1; }; struct B { int b = 2; };
        struct D : A, B { int d = a + b; };
        constexpr int f(int zero) {
          D d;
          B* base = &d;
          static_cast<D*>(base)->a += 4;
          D* none = nullptr;
          return static_cast<D&>(*base).a * 100 + d.d * 10 + (static_cast<B*>(none) == nullptr);
        }""",
    "unions": """
        struct S { union { int i; short parts[2]; }; constexpr S() : i(3) {} };
        constexpr int f(int zero) {
          S s, t;
          const int before = s.i;
          s.parts[0] = 4;
          s.parts[1] = 5;
          t = s;
          return before * 100 + t.parts[zero] * 10 + t.parts[1];
        }""",
    "bit-fields": """
        struct B { uint u : 3; int : 2; int s : 4; };
        constexpr int f(int zero) {
          B b{5, 7};
          b.u += 6;
          ++b.s;
          const int assigned = (b.u = b.u + 14 + zero);
          return assigned * 100 + b.s;
        }""",
    "vectors": """
        constexpr int f(int zero) {
          int4 v = (int4)((int2)(1, 2), 3, 4 + zero);
          v.wx = v.lo * 10;
          v.hi.x += 5;
          v++;
          const int4 chosen = v > 9 ? v : -v;
          return chosen.x * 1000 + chosen.y * 100 + chosen.z + any(v == 3) + as_uchar4(v.w).x;
        }""",
    "strings": """
        constexpr int length(const char* s) { int n = 0; while (*s++) ++n; return n; }
        constexpr const char* kWord = "kernel" + 2;
        constexpr int f(int zero) {
          char copy[8] = "abc";
          copy[3] = 'd';
          return length(kWord) * 1000 + length(copy) * 100 + kWord[zero];
        }""",
    "results are built in place": """
        struct Self { const Self* me = this; int n = 0; constexpr Self() {}
                      constexpr Self(const Self& other) : n(other.n + 1) {} };
        constexpr Self make() { return Self(); }
        constexpr int f(int zero) {
          const Self a = make(), b = a;
          return (a.me == &a) + b.n * 10;
        }""",
    "lambdas": """
        constexpr int f(int zero) {
          int total = zero;
          auto add = [&total, step = 3](int times) mutable { total += times * step++; };
          add(1), add(10);
          return total;
        }""",
    "switches": """
        constexpr int f(int zero) {
          int n = 0;
          for (int i = zero; i < 6; ++i) {
            switch (i) {
              default: n += 1;
              case 4: n += 10; break;
              case 1: continue;
              case 5: return n;
            }
            n += 100;
          }
          return -1;
        }""",
    "bit casts": """
        struct Parts { ushort low; uchar bytes[2]; };
        constexpr int f(int zero) {
          Parts p = __builtin_bit_cast(Parts, 1.5f + zero);
          p.low = 7;
          return __builtin_bit_cast(int, p) + p.bytes[1];
        }""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_folding_agrees_with_running(name):
    body = "constexpr int k = f(0); out[0] = k; out[1] = f(out[255]);"
    folded, computed = run(kernel(PROGRAMS[name], body))
    assert folded == computed


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return 2147483647 + one;", "overflows 'int'"),
        ("return (-2147483647 - one) % -1;", "overflows 'int'"),
        ("return 5 / (one - 1);", "divides by zero"),
        ("return int(3e9f * one);", "does not fit in 'int'"),
        ("int a[2] = {}; return a[one + 1];", "outside an array of 2"),
        ("int a[2] = {}; return *(a + 2);", "outside an array of 2"),
        ("int a[2][2] = {}; return a[0][one + 1];", "outside an array of 2"),
        ("int a[2]; a[0] = 1; return a[one];", "not initialised"),
        ("int* p = nullptr; return *p;", "null pointer"),
        ("int a = 0, b = 0; return &a < &b;", "different objects"),
        ("union { int i; float x; } u{1}; return u.x;", "not the active member"),
        ("float x = 1; return *(int*)&x;", "as another type"),
        ("return sin(1.0f);", "'sin' is not constant"),
        ("return as_int(as_float(-one));", "NaN"),
        ("volatile int v = 1; return v;", "volatile"),
        ("return const_cast<int&>(kFixed) = 2;", "cannot change 'kFixed'"),
        ("return plain();", "'plain' is not a constexpr function"),
        ("struct D { ~D() {} } d; return 1;", "destructor"),
        ("if (!one) return 1;", "without returning"),
    ],
)
def test_reasons(body, reason):
    declarations = f"""constexpr int kFixed = 1; int plain() {{ return 1; }}
        constexpr int f(int one) {{ {body} }}"""
    said = errors(kernel(declarations, "constexpr int k = f(1);"))
    assert reason in said
    assert re.search(r"test.clpp:3:\d+: error", said)


def test_a_const_local_that_is_not_constant_runs_on_the_device():
    def squares(n):
        return reduce(xor, (i * i for i in range(n + 1)))

    declarations = "constexpr int sum(int n) { int s = 0; while (n) s ^= n * n, --n; return s; }"
    body = "const int a = sum(out[255] + 3), b = sum(1000); out[0] = a; out[1] = b;"
    assert run(kernel(declarations, body), "--max-constexpr-steps 1000") == [
        squares(3),
        squares(1000),
    ]


@pytest.mark.parametrize(
    ("function", "flags", "flag"),
    [
        ("constexpr int f() { for (;;) {} }", "--max-constexpr-steps 50000", "steps"),
        ("constexpr int f() { int a[1 << 30] = {}; return a[1]; }", "", "steps"),
        ("constexpr int f() { return f(); }", "", "depth"),
    ],
)
def test_limits_name_their_flag(function, flags, flag):
    said = errors(kernel(function, "constexpr int k = f();"), flags)
    assert re.search(r"test.clpp:2:\d+: error", said)
    assert f"--max-constexpr-{flag}" in said
    assert len(said.splitlines()) < 40


def test_a_call_that_is_too_deep_to_fold_is_left_to_the_device():
    declarations = "constexpr int sum(int n, int s) { return n ? sum(n - 1, s + n) : s; }"
    assert run(kernel(declarations, "out[0] = sum(2000, 0);")) == [sum(range(2001))]


def test_a_recursive_call_is_not_repeated():
    declarations = "constexpr long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    a, b = 0, 1
    for _ in range(80):
        a, b = b, a + b
    body = "constexpr long far = fib(80); out[0] = far % 1000000;"
    assert run(kernel(declarations, body), "--max-constexpr-steps 10000") == [a % 1000000]


def test_a_kept_macro_folds_symbolically():
    declarations = """constexpr int padded(int n) { n += 3; return n > 8 ? n / 4 * 4 : 8; }
        constexpr int kSize = padded(TILE);"""
    code = transpile(kernel(declarations, "out[0] = kSize;"), "--keep-macro TILE=2")
    assert run_c(code) == [8]
    assert run_c(code, options="-cl-std=CL1.2 -DTILE=14") == [16]


def test_a_branch_on_a_kept_macro_names_it():
    declarations = "constexpr int f(int n) { if (n > 8) return 1; return 2; }"
    said = errors(kernel(declarations, "constexpr int k = f(TILE);"), "--keep-macro TILE=2")
    assert "kept macro 'TILE'" in said


def test_a_table_keeps_its_spelling():
    code = transpile(kernel("constant uint kMasks[] = {0xFF, 0xFF00};", "out[0] = kMasks[*heap];"))
    assert "0xFFu, 0xFF00u" in code


def test_constants_may_point_to_static_objects():
    declarations = """
        struct Node { int value; const Node* next; };
        constexpr Node kRing[2] = {{1, &kRing[1]}, {2, kRing}};
        constexpr const int& kSecond = kRing[1].value;
        constexpr const int& kTemporary = 40;"""
    body = """
        constexpr int k = kRing->next->next->value * 10 + kSecond + kTemporary;
        out[0] = k;
        out[1] = kTemporary;"""
    assert run(kernel(declarations, body)) == [52, 40]


def test_a_program_scope_constant_may_call_any_function():
    declarations = """
        int twice(int x) { return 2 * x; }
        constexpr int maybe(int x) { return x ? twice(x) : 0; }
        struct Vec { int x, y; Vec(int x) : x(x), y(maybe(x)) {} };
        const Vec kUp(3);"""
    assert run(kernel(declarations, "out[0] = kUp.x; out[1] = kUp.y;")) == [3, 6]
    said = errors(kernel(declarations, "constexpr int k = maybe(1);"))
    assert "'twice' is not a constexpr function" in said
