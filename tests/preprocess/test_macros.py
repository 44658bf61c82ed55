import pytest
from preprocessing import report, split, tokens, words

# The examples of C11 6.10.3 and of C++20 [cpp.subst], with the results that the standards give.
STANDARD = {
    "rescanning": (
        """
        #define x 3
        #define f(a) f(x * (a))
        #undef x
        #define x 2
        #define g f
        #define z z[0]
        #define h g(~
        #define m(a) a(w)
        #define w 0,1
        #define t(a) a
        #define p() int
        #define q(x) x
        #define r(x,y) x ## y
        #define str(x) # x
        f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);
        g(x+(3,4)-w) | h 5) & m
        (f)^m(m);
        p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };
        char c[2][6] = { str(hello), str() };
        """,
        """
        f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);
        f(2 * (2+(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);
        int i[] = { 1, 23, 4, 5, };
        char c[2][6] = { "hello", "" };
        """,
    ),
    "strings and pastes": (
        r"""
        #define str(s) # s
        #define xstr(s) str(s)
        #define debug(s, t) printf("x" # s "= %d, x" # t "= %s", \
            x ## s, x ## t)
        #define INCFILE(n) vers ## n
        #define glue(a, b) a ## b
        #define xglue(a, b) glue(a, b)
        #define HIGHLOW "hello"
        #define LOW LOW ", world"
        debug(1, 2);
        fputs(str(strncmp("abc\0d", "abc", '\4') // this goes away
            == 0) str(: @\n), s);
        xstr(INCFILE(2).h) glue(HIGH, LOW); xglue(HIGH, LOW)
        """,
        r"""
        printf("x" "1" "= %d, x" "2" "= %s", x1, x2);
        fputs("strncmp(\"abc\\0d\", \"abc\", '\\4') == 0" ": @\n", s);
        "vers2.h" "hello"; "hello" ", world"
        """,
    ),
    "placemarkers": (
        """
        #define t(x,y,z) x ## y ## z
        t(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)
        """,
        "123, 45, 67, 89, 10, 11, 12,",
    ),
    "a pasted ## is no operator": (
        """
        #define hash_hash # ## #
        #define mkstr(a) # a
        #define in_between(a) mkstr(a)
        #define join(c, d) in_between(c hash_hash d)
        join(x, y)
        """,
        '"x ## y"',
    ),
    "variable arguments": (
        """
        #define showlist(...) puts(#__VA_ARGS__)
        #define report(test, ...) ((test)?puts(#test): printf(__VA_ARGS__))
        showlist(The first, second, and third items.);
        report(x>y, "x is %d but y is %d", x, y);
        """,
        """
        puts("The first, second, and third items.");
        ((x>y)?puts("x>y"): printf("x is %d but y is %d", x, y));
        """,
    ),
    "optional tokens": (
        """
        #define F(...) f(0 __VA_OPT__(,) __VA_ARGS__)
        #define EMP
        #define H2(X, Y, ...) __VA_OPT__(X ## Y,) __VA_ARGS__
        #define H3(X, ...) #__VA_OPT__(X##X X##X)
        #define H4(X, ...) __VA_OPT__(a X ## X) ## b
        #define H5A(...) __VA_OPT__()/**/__VA_OPT__()
        #define H5B(X) a ## X ## b
        #define H5C(X) H5B(X)
        F(a,b) F() F(EMP) H2(a, b, c, d) H3(, 0) H4(, 1) H5C(H5A())
        """,
        'f(0, a, b) f(0) f(0) ab, c, d "" a b ab',
    ),
}


@pytest.mark.parametrize("name", STANDARD)
def test_the_standards_examples(name):
    source, expected = STANDARD[name]
    assert words(source) == split(expected)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define P(f, ...) p(f, ## __VA_ARGS__)\nP(a) P(a,) P(a, 1, 2)", "p(a) p(a,) p(a, 1, 2)"),
        ("#define P(f, rest...) p(f, ## rest)\nP(a) P(a, 1, 2)", "p(a) p(a, 1, 2)"),
        ("#define A B\n#define B A\nA B", "A B"),
        ("#define F(x) x\nF F (1) F\n(2)", "F 1 2"),
        ("#define F (x) x\nF(1)", "(x) x(1)"),
        ("#define F(a, b) a b\nF(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "1 3"),
        ("__COUNTER__ __COUNTER__\n#define T(x) x x\nT(__COUNTER__)", "0 1 2 2"),
        ("#define L __LINE__\n\nL __FILE__ __DATE__", '3 "k.clpp" "??? ?? ????"'),
        ('#line 50 "/a/b.cl"\n__LINE__ __FILE__\n#line 7\n\n__LINE__', '50 "b.cl" 8'),
        ('# 20 "x.cl" 2\n__LINE__\n#\n', "20"),
        (
            '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA',
            "A 1",
        ),
        ('#pragma push_macro("A")\n#define A 1\nA\n_Pragma("pop_macro(\\"A\\")") A', "1 A"),
        ("#define A 1 + 2\n#define A 1  +  /**/ 2\nA", "1 + 2"),
        ("#if 0\ndon't @ #bad\n#bad\n#if (\n#else\n#endif\n#endif\nok", "ok"),
    ],
)
def test_expansion(source, expected):
    assert words(source) == split(expected)


def test_command_line_macros_apply_in_order():
    macros = [("A", "1"), ("F(x)", "x + A"), ("B", "2"), ("B", None), ("C", "3 \\"), ("D", "4")]
    assert words("F(B) D", macros=macros) == split("B + 1 4")


def test_a_body_has_the_history_and_an_argument_its_own_place():
    body, argument = tokens("#define IN(x) b x\n#define OUT(x) IN(x)\n  OUT(a)")
    assert (body.line, body.expansion.macro) == (1, "IN")
    assert body.expansion.site.expansion.macro == "OUT"
    assert str(body) == "k.clpp:3:3"
    assert (argument.expansion, str(argument)) == (None, "k.clpp:3:7")


def test_pragmas_that_go_on():
    source = """
        #define N 4
        #define enable broken
        #define unroll _Pragma("unroll")
        #define DO(x) _Pragma(#x)
        #define TWICE(x) x x
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #pragma unroll N
        #pragma GCC unroll(N * 2)
        #pragma clang loop unroll_count(N)
        #pragma clang fp contract(off)
        #pragma clang diagnostic push
        unroll DO(pack(push, 1)) TWICE(_Pragma("nounroll"))
    """
    assert [(t.kind, t.text) for t in tokens(source)] == [
        ("pragma", text)
        for text in [
            "OPENCL EXTENSION cl_khr_fp64 : enable",
            "unroll 4",
            "unroll(4 * 2)",
            "clang loop unroll_count(4)",
            "OPENCL FP_CONTRACT OFF",
            "unroll",
            "pack(push, 1)",
            "nounroll",
            "nounroll",
        ]
    ]


@pytest.mark.parametrize(
    "condition",
    [
        "true && !false && !unknown",
        "1 + 2 * 3 == 7 && 1 << 2 + 1 == 8 && (1 | 2 ^ 3 & 4) == 3",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4",
        "-1 > 0u && (1 ? -1 : 0u) > 0 && -1 < 0 && ~0u == 18446744073709551615u",
        "0x7fffffffffffffff + 1 < 0 && 0xffffffffffffffff > 0 && 1 << 40 > 0",
        "010 == 8 && 0b101 == 5 && 1'000 == 1000 && 1ull == 1LU",
        r"'a' == 97 && '\n' == 10 && '\x41' == '\101' && '\xff' < 0 && 'ab' == 0x6162",
        "1 or 1 / 0",
        "not (0 and 1 / 0) and (0 ? 1 / 0 : 1) and (5 bitand 4)",
        "(0 ? 1 : 0 ? 2 : 3) == 3",
        "defined ONE && defined(ONE) && !defined TWO && HAS_ONE && !defined(defined)",
        "__has_include(<no/such.h>) == 0 && defined(__has_include)",
        "__has_cpp_attribute(nodiscard) >= 201603 && !__has_cpp_attribute(a::b)",
        "__has_attribute(__packed__) && __has_feature(cxx_lambdas) && !__has_builtin(x)",
        "__OPENCL_VERSION__ >= 120 && __cplusplus >= 201703L",
        "INT_MAX == 2147483647 && INT_MIN < 0 && UINT_MAX > 0 && defined(M_PI_F)",
    ],
)
def test_true_conditions(condition):
    start = "#define ONE 1\n#define HAS_ONE defined(ONE)\n"
    assert words(f"{start}#if {condition}\nyes\n#else\nno\n#endif") == ["yes"]
    assert words(f"{start}#if !({condition})\nyes\n#else\nno\n#endif") == ["no"]


def test_only_the_first_true_branch_is_read():
    source = "#if 0\na\n#elifdef X\nb\n#elifndef X\nc\n#elif 1/0\nd\n#else\ne\n#endif"
    assert words(source) == ["c"]


def test_c_has_no_operator_words():
    assert words("#if !and && !defined __cplusplus\nc\n#endif", standard="CL1.2") == ["c"]


def test_opencl_constants_stay_names():
    source = """
        #ifndef M_PI_F
        #define M_PI_F 3.0f
        #endif
        #define S(x) #x
        #define X(x) S(x)
        M_PI_F INT_MAX S(INT_MAX) X(INT_MAX)
        #define M_PI_F 3.1f
        #undef INT_MAX
        #ifndef INT_MAX
        M_PI_F
        #endif
    """
    assert words(source) == split('M_PI_F INT_MAX "INT_MAX" "2147483647" 3.1f')
    assert {token.kind for token in tokens("INT_MAX")} == {"name"}
    assert "#if cannot use 'M_PI_F'" in report("#if M_PI_F > 3\n#endif")


KEPT = {"kept_macros": {"TILE": 16}}


def test_a_kept_macro_stays_a_name():
    source = "#ifndef TILE\n#define TILE 8\n#endif\n#define S(x) #x\n#define A TILE*2\nA S(TILE)"
    assert words(source, **KEPT) == split('TILE * 2 "TILE"')


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#if TILE > 8\n#endif", "error: #if needs the value of 'TILE'"),
        ("#define S(x) #x\n#define X(x) S(x)\nX(TILE)", "'#' in macro 'S' needs the value"),
        ("#define C(x) v##x\n#define X(x) C(x)\nX(TILE)", "'##' in macro 'C' needs the value"),
        ("#define TILE 8", "warning: this definition is ignored"),
    ],
)
def test_a_kept_macro_has_no_value(source, message):
    assert message in report(source, **KEPT)


@pytest.mark.parametrize(
    ("test", "guess"),
    [
        ("ifdef cl_khr_fp16", "does not define 'cl_khr_fp16'"),
        ("if cl_khr_fp16", "does not define 'cl_khr_fp16'"),
        ("if defined(cl_khr_fp16) && defined(cl_khr_subgroups)", "does not define 'cl_khr_fp16'"),
        ("if __OPENCL_VERSION__ >= CL_VERSION_2_0", "has __OPENCL_VERSION__ 120"),
    ],
)
def test_a_guess_about_the_device_is_reported(test, guess):
    source = f"#{test}\na\n#endif\n"
    assert f"warning: assuming that the device {guess} [-Wdevice-macro]" in report(source)
    assert report(source, device_macros={}) == ""
    assert report(source, macros=[("cl_khr_fp16", None), ("__OPENCL_VERSION__", "120")]) == ""


@pytest.mark.parametrize(
    "source",
    [
        "#if defined(cl_khr_fp64) || defined(cl_amd_fp64)\na\n#endif",
        "#if defined(__OPENCL_VERSION__) && __OPENCL_VERSION__ >= 110\na\n#endif",
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif",
    ],
)
def test_a_guess_that_changes_nothing_is_not_reported(source):
    assert report(source) == ""
