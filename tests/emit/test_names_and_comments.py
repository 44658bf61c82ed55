"""The names that the compiler makes up, and the way from the output back to the user's lines."""

import contextlib
import re

import harness
import pytest
from harness import cases, run_c

FOLDERS = [cases.ROOT / name for name in ("idioms", "library", "modern")]
# These use their own line numbers, or have text in which a line break matters.
LINE_BOUND = re.compile(r'__LINE__|__builtin_LINE|\\\n|R"|/\*')
CASES = [case for case in cases.accepted(FOLDERS) if not LINE_BOUND.search(case.text)]
CASES = [case for case in CASES if len(case.text) < 3000][::6]  # the long ones take seconds each
HEADERS = "".join(
    f"#include <{name}>\n"
    for name in ("algorithm", "array", "numeric", "optional", "span", "tuple", "variant")
)


def translated(case, lines, *flags):
    with contextlib.chdir(case.path.parent):
        source = "".join(lines).encode("latin-1")
        return harness.transpile(source, [*case.flags, *flags], case.path.name)


def kernel(body, before=""):
    return (
        f"{HEADERS}{before}\nkernel void test(global int* out, global uchar* heap) {{\n{body}\n}}"
    )


def identifiers(code):
    return set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r'//.*|#.*|".*"', "", code)))


def without_failed_lines(code):
    return re.sub(r"(\.clpp|>):\d+", r"\1", code)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case.name for case in CASES])
def test_blank_lines_change_nothing(number):
    case, flags = CASES[number], ["-O0"] * (number % 3 == 0)
    lines = case.text.splitlines(keepends=True)
    # Not after a comment, which a blank line would part from its statement.
    spread = ["\n" * 7]
    spread += [
        line + "\n" * (0 if line.lstrip().startswith("//") else 1 + n % 3)
        for n, line in enumerate(lines)
    ]
    code = translated(case, lines, *flags)
    assert without_failed_lines(translated(case, spread, *flags)) == without_failed_lines(code)
    made_up = identifiers(code) - identifiers(case.text)
    assert not [n for n in made_up if re.search(r"_at_line|unnamed|anonymous|___|^tmp(_\d+)?$", n)]


@pytest.mark.parametrize("case", CASES[::3], ids=lambda case: case.name)
def test_a_comment_is_shown_once(case):
    lines = [
        re.sub(r"^( +[^/#]*;)$", rf"\1  // remark {n}.", line)
        for n, line in enumerate(case.text.splitlines(keepends=True))
    ]
    remarks = re.findall(r"// remark \d+\.", translated(case, lines))
    assert len(remarks) == len(set(remarks))


def test_the_librarys_types_have_their_arguments():
    types = {
        "std::optional<float>": "optional_float",
        "std::span<float>": "span_float",
        "std::array<float, 9>": "array_float_9",
        "std::tuple<int, int>": "tuple_int_int",
        "std::pair<float, float>": "pair_float_float",
        "std::variant<Circle, Square, Line>": "variant_Circle_Square_Line",
    }
    before = "struct Circle { int r; }; struct Square { int a; }; struct Line { int b; };\n"
    before += "".join(f"int f{n}({t} x) {{ return {n}; }}\n" for n, t in enumerate(types))
    body = "".join(f"out[{n}] = f{n}({{}});" for n in range(len(types)))
    for flags in ("", "-O0"):
        code = harness.transpile(kernel(body, before), flags)
        assert set(types.values()) <= identifiers(code)
        assert " circle;" in code


@pytest.mark.parametrize(
    "mine",
    [
        "struct optional_int { int v; }; int three(optional_int o = {3}) { return o.v; }",
        "int optional_int() { return 3; } int three() { return optional_int(); }",
        "int three() { int optional_int = 3; return optional_int; }",
    ],
)
def test_the_users_name_wins(mine):
    before = mine + " std::optional<int> some(int v) { return v; }"
    code = harness.transpile(kernel("out[0] = *some(three());", before))
    assert {"optional_int", "std_optional_int"} <= identifiers(code)
    assert run_c(code) == [3]


def test_lambdas_are_counted_within_their_function():
    before = "template <class F> int call(F f) { return f(); }"
    body = "out[0] = call([] { return 1; }); out[1] = call([] { return 2; });"
    code = harness.transpile(kernel(body, before), "-O0")
    assert {"test_lambda", "test_lambda_2", "call_test_lambda_2"} <= identifiers(code)


def test_details_end_with_a_whole_argument():
    before = "struct FirstOfTheLongNames {}; struct SecondOfTheLongNames {};\n"
    before += "template <class... T> int count() { return sizeof...(T); }"
    a, b = "FirstOfTheLongNames", "SecondOfTheLongNames"
    code = harness.transpile(kernel(f"out[0] = count<{a}, {b}, {a}>() + count<{b}>();", before))
    assert f"count_{a}_{b}" in identifiers(code)


def test_the_librarys_variables_say_whose_they_are():
    body = """int first[3] = {1, 2, heap[0] + 3};
    std::copy(first, first + 3, out);
    std::swap(out[0], out[2]);"""
    code = harness.transpile(kernel(body))
    assert "swap_held" in identifiers(code)
    assert not identifiers(code) & {"first_2", "out_2", "held"}
    assert run_c(code) == [3, 2, 1]


def test_temporaries_say_what_they_hold():
    before = "int twice(const int& amount) { return 2 * amount; } int next(int& n) { return ++n; }"
    body = "int n = 0; out[0] = twice(n + 4); out[n] = next(n);"
    code = harness.transpile(kernel(body, before), "-O0")
    assert "int amount = n + 4;" in code
    assert "int next_result = " in code
    assert run_c(code) == [8, 1]


COMMENTED = """// c1
std::array<int, 2> a = {heap[0], 2};
// c2
std::span<int> view(a);
// c3
std::transform(view.begin(), view.end(), a.begin(), [](int v) {
  // c4
  int square = v * v;
  // c5
  return square + 100;
});
// c6
auto [low, high] = std::minmax(a[0], a[1]);
out[0] = std::accumulate(a.begin(), a.end(), low,
  // c7
  [](int sum, int v) {
    return sum + 3 * v;  // c8
  });
if (high) {
  out[1] = 77;
  // c9
  std::optional<int> unread = 3;
}"""


def test_comments_survive_in_order():
    code = harness.transpile(kernel(COMMENTED))
    assert re.findall(r"// c(\d)", code) == list("123456789")
    assert run_c(code) == [712, 77]


def test_each_line_of_a_kernel_leads_to_the_users():
    source = kernel(COMMENTED)
    output = harness.stages(source).output
    rows = list(zip(output.code.splitlines(), output.lines, strict=True))
    start = next(n for n, (text, _) in enumerate(rows) if text.startswith("__kernel"))
    assert not [text for text, loc in rows[start:] if loc and loc.site.file.system]
    for part in ("square = ", "square + 100", "3 * ", "= 77"):
        (loc,) = [loc for text, loc in rows if part in text]
        assert part in source.splitlines()[loc.line - 1]
