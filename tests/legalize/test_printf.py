"""What a kernel prints is what g++ prints, through formats that OpenCL C defines."""

import re

import pytest
from harness import drivers, errors, messages, run_c, stages, transpile
from harness.snippets import complaints, needs_clang, output, program
from harness.tools import call, require

HELPERS = """
#include <cinttypes>
#include <cstddef>
template <class... A> void say(const char* format, A... a) { printf(format, a...); }
template <class F, class T> void forward(F&& format, T x) { say(format, x); say("|%d", 1); }
void either(bool first, const char* a, const char* b, int x) { printf(first ? a : b, x); }
int echo(const char* format) { printf(format, 7); return format[0]; }
struct Log { int n; void put(const char* const& format) { printf(format, ++n); } };
template <class T> struct Traits { static const char* format() { return " %u"; } };
constexpr char kArray[] = " array %lld";
constexpr const char* kPointer = " pointer %zu";
enum class Wide : long { big = 1L << 40 };
"""
BODY = """
long long big = -5000000000LL + heap[0];
size_t size = sizeof(int) + heap[0];
printf("%lld %llu %llx %zu %zd", big, 1ULL << 63, big, size, size);
printf(" %jd %td", (intmax_t)big, out - out);
printf(" %" PRId64 " %" PRIu32 " %#" PRIx64 " %" PRIdFAST16, (int64_t)big, 7u, 255UL, 3L);
printf(" %Lf %lf %.*f [%*d] [%*d] %'d%%", 1.5L, 2.5, 2, 0.125f + 1, 4, 7, -4, 8, 1234567);
printf(" %hhd %hu %c %s %ld", 300, 70000, 'x', "text", (long)Wide::big);
say(" a %lld", big); say(" b %lld", big); say(" c %s", "word"); forward(" f %zu", size);
either(heap[0], " yes %d", " no %d", 3);
say(heap[0] ? " one %d" : heap[1] ? " two %d" : " three %d", 4);
say(" %d", echo(" echo %d"));
Log log{0}; log.put(" put %d"); log.put(" again %d");
const char* named = " named %d"; const char own[] = " own %d";
printf(named, 1); printf(own, 2); printf(kArray, big); say(kPointer, size);
printf(Traits<int>::format(), 9u);
printf("\\n");
"""


def printed(code):
    run_c(code)
    return {drivers._driver(name).printed for name in drivers.platforms()}


def test_the_text_is_what_gxx_prints(folder):
    require("g++")
    main = f"#include <cstdio>\n{HELPERS}\nint out[1]; char heap[2];\nint main() {{ {BODY} }}"
    call("g++", "-std=c++17", "-w", "-xc++", "-", "-o", "host", input=main)
    expected = call(folder / "host").stdout
    assert all(expected in text for text in printed(output(BODY, HELPERS)))


@needs_clang
@pytest.mark.parametrize("target", ["spir", "spir64"])
def test_clang_finds_every_format_literal_and_fitting(target):
    body = BODY + 'printf("%d %zu %v4f %v2d", get_global_id(0), size + 1, (float4)(1), (long2)(2));'
    code = output(body, HELPERS)
    assert complaints(code, "-target", target, "-Wformat", "-Wformat-nonliteral") == ""
    assert not re.search(r"%[\d.]*(ll|[zjtL*'])", code)


def test_an_argument_of_another_kind_is_printed_as_what_it_is():
    code = output('printf("%s %d %5f %f %d|\\n", -7, 1.5f, 8u, (int2)(1, 2));')
    assert all("-7 1.5 8 1,2 %d|" in text for text in printed(code))


def test_the_argument_decides_the_length():
    code = output('printf("%d %lu %v2d %v2f|\\n", 1L << 40, 7u, (short2)(1, -2), (float2)(1, 2));')
    assert all("1099511627776 7 1,-2 1.000000,2.000000|" in text for text in printed(code))


def test_copies_share_a_local_variable():
    helper = """int next(const char* format, bool first) {
        local int count; count = first ? 1 : count + 1;
        if (count > 9) printf(format); return count; }"""
    assert run_c(output('out[0] = next("a", true); out[1] = next("b", false);', helper)) == [1, 2]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('const char* f = "a"; if (*out) f = "b"; printf(f);', "not known at compile time"),
        ('const char* f[] = {"a", "b"}; say(f[*out]);', "not known at compile time"),
        ('char f[] = "%d"; f[1] = *heap; printf(f, 1);', "not known at compile time"),
        ('printf("%n", out);', "has no conversion '%n'"),
        ('printf("%1$d", 1);', "has no conversion '%1$'"),
        ('printf("100%");', "has no conversion '%'"),
        ('printf("%ls", "a");', "has no conversion '%ls'"),
        ('struct S { int a; } s = {}; printf("%d", s);', "cannot take 'S'"),
        ('printf("%*d", *out, 1);', "needs a constant here"),
    ],
)
def test_refused(body, message):
    assert message in errors(program(body, HELPERS))


def test_a_format_from_outside_the_file():
    assert "not known at compile time" in errors("kernel void k(constant char* f) { printf(f); }")
    assert "not known at compile time" in errors(
        'extern "C" void f(constant char* f) { printf(f); }'
    )
    library = 'void say(const char* f) { printf(f); } void hello() { say("hello"); }'
    assert "'say(const char*)' is left out" in messages(stages(library))
    assert 'printf("hello")' in transpile(library)
