"""The tables, the grammar and the compiler agree, and the tables know what GCC and Clang know."""

import re
import subprocess
from pathlib import Path

import click
import harness
import pytest
from harness.snippets import output, program
from harness.tools import require

from cxx2cl import flags
from cxx2cl.dialect import attributes, builtins, driver_flags, pragmas, words
from cxx2cl.opencl.builtins import is_builtin
from cxx2cl.syntax import classifier, stream, tables


def said(before, body="", flags=""):
    return harness.messages(harness.stages(program(body, before), flags))


def test_each_word_of_the_grammar_is_in_one_table():
    terminals = tables.load().terminals
    modifiers = re.search(r"\?modifier:(.*\n.*)", Path(tables.grammar_path()).read_text())[1]
    read = [w for w, kind in terminals.items() if kind in ("BUILTIN", "QUALIFIER", "SPECIFIER")]
    read += [*re.findall(r'"(\w+)"', modifiers), *classifier.SOFT_QUALIFIERS]
    listed = [*words.TYPES, *words.QUALIFIERS, *words.ACCESS, *words.SPECIFIERS, *words.REFUSED]
    assert sorted({stream.STORED.get(word, word) for word in read}) == sorted(listed)


@pytest.mark.parametrize("word", [*words.REFUSED, *words.REFUSED_NAMES])
def test_a_refused_word_is_named(word):
    uses = [f"{word} x;", f"unsigned {word} x;", f"{word}(8) x;", f"out[0] = sizeof({word});"]
    if word in words.REFUSED:
        uses = [f"{word} int x;", f"(const {word} int)1;", f"typedef {word} uint T;"]
        uses = [use.replace(" uint", " short") for use in uses]
    assert [use for use in uses if f"'{word}' is not supported" not in said("", use)] == []


def test_a_refused_type_does_not_merely_fail_a_substitution():
    before = "template <class T> auto f(T x, int) -> decltype((unsigned __int128)x) { return 1; }"
    assert "'__int128' is not" in said(before + "int f(long, long) { return 2; }", "f(1, 1);")


def test_a_program_may_define_a_type_that_other_compilers_have():
    assert said("typedef long __int64; typedef uchar char8_t;", "__int64 a; char8_t b;") == ""


SUBJECTS = {
    "variable": "@ const int v = 0;",
    "control variable": "void f() { if (@ const int v = 0) {} }",
    "structured binding": "struct P { int a; }; void f() { @ const auto [a] = P{1}; }",
    "anonymous union": "void f() { @ union { int a; }; }",
    "field": "struct S { @ int a; };",
    "parameter": "void f(@ int a) {}",
    "function": "struct S { @ void f() {} };",
    "type": "int f() { return sizeof(const @ int); }",
    "typedef": "typedef @ int T;",
}


@pytest.mark.parametrize("word", sorted(words.SPECIFIERS.keys() - {"typedef"}))
def test_a_specifier_is_an_error_on_what_it_cannot_describe(word):
    for subject, text in SUBJECTS.items():
        refused = bool(re.search(f"cannot be '{word}'|belongs in", said(text.replace("@", word))))
        if (subject, word) != ("field", "static"):  # which declares a variable
            assert refused != (subject in words.SPECIFIERS[word]), subject


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("int a[1]; typedef auto [x] = a;", "cannot be 'typedef'"),
        ("int a[1]; global auto [x] = a;", "cannot be '__global'"),
        ("constant auto [x, y] = int2(1, 2);", "cannot be '__constant'"),
        ("int a[1]; for (static int x : a) {}", "cannot be 'static'"),
        ("local union { int a; };", "cannot be __local"),
        ("static extern const int x;", "both 'extern' and 'static'"),
        ("signed unsigned x;", "is not a type"),
        ("char int x;", "is not a type"),
        ("signed wchar_t x;", "is not a type"),
        ("int x; int& local y = x;", "cannot have 'local'"),
        ("void f(int a[local 2]);", "'local' cannot stand here"),
        ("struct S { int f() mutable { return 0; } };", "cannot have 'mutable'"),
        ("struct S { explicit int f() { return 0; } };", "can be 'explicit'"),
        ("[]() const {};", "lambda cannot be 'const'"),
        ("void f(read_only write_only image2d_t);", "both read_only and write_only"),
        ("int x[2] __attribute__((opencl_local));", "write __local before the type"),
        ("local int a; { decltype(a) b; }", "write __local or __private"),
        ("typedef int T __attribute__((vector_size(18)));", "has 18 bytes"),
        ("struct [[cxx2cl::unpak]] S {};", "did you mean [[cxx2cl::unpack]]"),
        ("struct [[clang::packed]] S {};", "did you mean [[gnu::packed]]"),
        ("struct __attribute__((align(8))) S {};", "did you mean 'aligned'"),
        ("struct __attribute__((packed(2))) S {};", "takes no arguments"),
        ("struct alignas(4, 8) S {};", "takes one argument"),
        ("struct __attribute__((aligned(32), aligned(16))) S {};", "GCC takes the last"),
        ("typedef int V __attribute__((vector_size(8))); (V)7L;", "as_int2(x)"),
        ("int f() __attribute__((weak)); out[0] = f ? 1 : 2;", "only a linker"),
        ("__is_class(int, int);", "takes one type"),
        ("struct S { local S() {} };", "stands after its parameters"),
        ("generic local int* p;", "names two"),
        ("struct S {} [[gnu::packed]];", "cannot stand here"),
    ],
)
def test_what_would_be_dropped_is_an_error(body, message):
    assert message in harness.errors(program(body))


def test_a_kernel_has_the_attributes_of_all_its_declarations():
    size, head = "__attribute__((reqd_work_group_size(N, 1, 1)))", "template <int N>"
    named = "__attribute__((mangled_name(other))) kernel void plain(); kernel void plain() {}"
    code = harness.transpile(f"""{named}
        {head} kernel void k(); {head} {size} kernel void k(); {head} kernel void k() {{}}
        template kernel void k<4>();""")
    assert "reqd_work_group_size(4, 1, 1)" in code and "void other(" in code
    own = size.replace("N", "2")
    code = harness.transpile(
        f"{head} {size} kernel void k() {{}} template {own} kernel void k<4>();"
    )
    assert "reqd_work_group_size(2, 1, 1)" in code
    twice = "".join(f"{size.replace('N', n)} kernel void k();" for n in "12")
    assert "declared with another" in said(twice)


def test_an_unroll_count_may_name_a_template_parameter():
    loop = '_Pragma("clang loop unroll_count(N + 1)") for (int i = 0; i < o[0]; ++i) o[i] = 1;'
    assert "unroll 3" in output("f<2>(out);", f"template <int N> void f(int* o) {{ {loop} }}")


def test_each_attribute_is_in_one_table():
    listed = [*attributes.OBEYED, *attributes.SPACES, *attributes.HARMLESS, *attributes.REFUSED]
    assert len(listed) == len(set(listed))


def test_each_attribute_gets_what_its_table_says():
    plain = output("", "void f() {}")
    every = " ".join(f"__attribute__((__{name}__(1, any thing)))" for name in attributes.HARMLESS)
    assert said(every + " void f() {}") == ""
    assert output("", every + " void f() {}") == plain
    for name in attributes.REFUSED:
        declaration = f'__attribute__(({name}("no-strict-aliasing"))) void f() {{}}'
        assert f"error: the attribute '{name}' is not supported" in said(declaration)
    assert said('__attribute__((optimize("O3", "unroll-loops"))) void f() {}') == ""


# For Objective-C, Swift, coroutines, transactions and other languages that no kernel is written in.
FOREIGN = re.compile(
    r"(objc|swift|ns|cf|os|coro|transaction|ib|mig|cudart|device_builtin|nv|ptrauth|clspv|sycl)"
)


@pytest.mark.parametrize("compiler", ["g++", "clang-19"])
def test_the_tables_have_each_attribute_of_the_compiler(compiler):
    require(compiler, "strings", "ldd")

    def run(*command, text=None):
        return subprocess.run(command, input=text, capture_output=True, text=True).stdout

    binary = run(compiler, "-print-prog-name=" + ("cc1plus" if compiler == "g++" else compiler))
    binary = re.search(r"/\S*libclang-cpp\S*|\Z", run("ldd", binary.strip()))[0] or binary.strip()
    candidates = set(re.findall(r"(?m)^[a-z][a-z0-9_]{2,44}$", run("strings", binary)))
    candidates -= {*stream._OPERATOR_WORDS, "defined", "true", "false"}
    asking = "".join(f"#if __has_attribute({name})\n{name}\n#endif\n" for name in candidates)
    known = set(run(compiler, "-undef", "-xc++", "-E", "-P", "-", text=asking).split())
    assert len(known) > 50
    missing = [n for n in known if not attributes.is_supported(n) and n not in attributes.REFUSED]
    assert [name for name in missing if not FOREIGN.match(name)] == []


def test_queries_answer_from_the_tables():
    yes = "__has_attribute(opencl_local) && __has_cpp_attribute(gnu::packed)"
    yes += " && __has_builtin(__builtin_clzll) && __has_builtin(__builtin_bit_cast)"
    no = "__has_attribute(may_alias) || __has_cpp_attribute(packed)"
    no += " || __has_cpp_attribute(no_unique_address) || __has_builtin(__builtin_alloca)"
    assert harness.run(program(f"out[0] = 2 * ({yes}) + ({no});")) == [2]


def test_each_pragma_gets_what_its_table_says():
    assert said("".join(f"#pragma {name}\n" for name in pragmas.HARMLESS)) == ""
    for name in pragmas.REFUSED:
        assert f"#pragma {name} is not" in said(f'#pragma {name} = ("wrapv") packed\n')
    for name, values in pragmas.FLOATING.items():
        assert [value for value in values if said(f"#pragma {name} {value}\n")] == []
        assert f"error: #pragma {name} other is not supported" in said(f"#pragma {name} other\n")


def test_each_built_in_stands_for_one_of_opencl():
    maths = [(builtins.RENAMED | builtins.ROUNDING).get(name, name) for name in builtins.MATHS]
    assert all(map(is_builtin, [*builtins.COUNTS, *builtins.TESTS, *maths]))
    assert "'__builtin_alloca' is not supported" in said("", "__builtin_alloca(4);")
    assert "payload" in said("", '__builtin_nanf("7");')


def test_built_ins_drop_no_effect_and_widen_no_float():
    assert harness.run(program("out[0] = __builtin_expect(7, ++out[1]);")) == [7, 1]
    assert "double" not in output("out[0] = __builtin_isnormal(1e-40f * heap[0]);")


def test_each_driver_option_of_clang_is_in_one_table():
    require("clang-19")
    text = subprocess.run(["clang-19", "--help-hidden"], capture_output=True, text=True).stdout
    known = set(re.findall(r"(?m)^\s+(-cl-[\w-]+=?)", text)) - {"-cl-std="}
    assert known and known <= {*driver_flags.OBEYED, *driver_flags.HARMLESS, *driver_flags.REFUSED}


@pytest.mark.parametrize(
    "flag", ["-cl-ext=-cl_khr_fp64", "-Wp,-DN=2", "-cl-single-precision-constants"]
)
def test_a_flag_that_would_be_dropped_is_an_error(flag):
    with pytest.raises(click.UsageError, match=r"is not supported|did you mean"):
        flags.parse(flag)


def test_a_vendors_option_goes_on_to_the_driver():
    options = ["-cl-nv-verbose", "-cl-intel-no-prera-scheduling", "-cl-no-signed-zeros"]
    assert flags.parse(options).driver_options == options
