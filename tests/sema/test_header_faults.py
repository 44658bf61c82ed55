"""What no kernel reaches in a header does no harm, and what one reaches is refused at its line."""

import re

import harness
import pytest

from cxx2cl.dialect import host

LIBRARY = """
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <stdio.h>
#include <string>
#include <unistd.h>
#include <vector>
using namespace std::chrono_literals;
using std::malloc;

struct Log {
  static constexpr int lines = 8;
  enum Level { quiet, loud };
  std::string name;
  int count() const { return lines; }
};
static_assert(sizeof(Log) == 32);
struct Trouble : std::runtime_error { using std::runtime_error::runtime_error; };
struct Point {
  int x;
  using List = std::vector<Point>::iterator;
  void print(FILE* to = stderr, std::ios::fmtflags flags = {}) const;
  friend std::ostream& operator<<(std::ostream& out, Point p) { return out << p.x; }
  operator std::string() const;
};
inline void Point::print(FILE* to, std::ios::fmtflags) const { fprintf(to, "%d", errno); }
extern template class std::vector<Point>;
static std::map<int, std::shared_ptr<Log>> logs;
const time_t started = time(nullptr);
template <class T> struct IsVector { static constexpr int value = 0; };
template <class T, class A> struct IsVector<std::vector<T, A>> { static constexpr int value = 1; };

inline int save(int x) { std::cout << x; return x; }
inline int store(int x) { return save(x) + 1; }
inline int allocate() { return *new int(1); }
inline int typo() { return missing; }
inline int broken() { return 1 +; }
template <class T> requires T::value int modern(T);
inline auto deduced() { return std::to_string(1); }
constexpr bool verbose = false;
inline int twice(int x) {
  const int shown = x + 1;
  if (verbose) save(shown);
  return 2 * x;
}

inline int pick(long) { return 1; }
std::string pick(int);
inline int text(...) { return 1; }
int text(const std::string&);
inline int call(...) { return 1; }
int call(std::function<void()>);
inline int wide(double) { return 1; }
int wide(__int128);
struct Wide { Wide(double) {} Wide(__int128); };
using u128 = unsigned __int128;
template <> struct IsVector<u128> {};
template <> struct IsVector<__float128> {};
inline int odd(long) { return 1; }
__attribute__((may_alias)) int odd(int);
template <class T> struct Trait { static constexpr int value = 1; };
template <> struct Trait<std::vector<int>::size_type> { static constexpr int value = 2; };
template <class T> constexpr auto sized(int) -> decltype(sizeof(T)) { return 1; }
template <class T> constexpr int sized(...) { return 2; }
"""


def program(body, before=""):
    return (
        f'#include "library.h"\n{before}\n'
        f"kernel void test(global int* out, global uchar* heap) {{\n{body}\n}}\n"
    )


@pytest.fixture
def library(folder):
    (folder / "library.h").write_text(LIBRARY)


def test_the_rest_of_a_header_works_beside_its_host_code(library):
    body = """out[0] = Log::lines + Log::loud; out[1] = Point{3}.x + twice(2);
    out[2] = IsVector<std::vector<Log>>::value + 2 * IsVector<map>::value;
    out[3] = pick(1L) + text(2) + wide(1, 1);"""
    before = """using namespace std; struct map {}; int wide(int, int) { return 1; }
    int unused() { return store(1); }"""
    assert harness.run(program(body, before)) == [9, 7, 1, 3]


REACHED = {
    "store(1);": "'std::cout' is not available on a device: a kernel has no streams",
    "allocate();": "no heap",
    "Log log;": "'std::basic_string<char.*' is not available on a device",
    "((Log*)heap)->count();": "not available on a device",
    "out[0] = sizeof(Trouble);": "'std::runtime_error' is not available on a device",
    "Point{}.print();": "stderr|fprintf|ios_base|basic_ios",
    "Point::List at;": "not available on a device.*std::span",
    "out[0] = started;": "a kernel has no clock",
    "deduced();": "no string library",
    "std::vector<int> v;": "std::span.*append_buffer",
    # Had the declaration been dropped, each of these would choose another.
    "pick(1);": "not available on a device",
    'text("a");': "not available on a device",
    "call([] {});": "'std::function<.*' is not available on a device",
    "wide(1);": "'__int128' is not supported",
    "Wide w = 1;": "'__int128' is not supported",
    "odd(1);": "'may_alias' is not supported",
    "out[0] = Trait<size_t>::value;": "not available on a device",
    "out[0] = sized<Log>(0);": "not available on a device",
}


def test_host_code_that_a_kernel_reaches_is_an_error_at_the_users_line(library):
    source = program("\n".join(f"{{ {line} }}" for line in REACHED))
    errors = harness.errors(source, "--max-errors 99")
    for number, (line, cause) in enumerate(REACHED.items(), 4):
        said = re.search(rf"(?s)test.clpp:{number}:\d+: error: .*?(?=\S+ error: |\Z)", errors)
        assert said and re.search(f"(?s){cause}", said[0]), f"{line}\n{errors}"


def test_the_error_has_the_chain_of_calls_from_the_kernel(library):
    errors = harness.errors(program("out[0] = mine();", "int mine() { return store(1); }"))
    assert re.match(r"test.clpp:2:\d+: error: ", errors)
    assert re.findall(r"in '(\w+)', called here", errors) == ["save", "store", "mine"]
    assert "help: use printf" in errors


def test_host_code_on_the_way_to_a_throw_or_an_abort_only_stops(folder):
    (folder / "library.h").write_text("""
    #include <iostream>
    template <class E> [[noreturn]] void give_up(const E& e) { throw e; }
    inline int checked(int x) {
      if (x == 1) { std::cerr << x; if (x) std::cerr << "!"; std::abort(); }
      if (x == 2) { std::ostringstream text; text << x; throw std::logic_error(text.str()); }
      if (x == 3) give_up(std::range_error("three"));
      return x + 5;
    }
    inline int leaves(int x) { std::cerr << x; if (x) return 1; std::abort(); }
    """)
    assert harness.run(program("out[0] = checked(heap[0]); out[1] = 1;")) == [5, 1]
    assert harness.run(program("out[0] = 7; out[1] = checked(heap[0] + 2);")) == [7]
    assert "no streams" in harness.errors(program("leaves(1);"))


def test_a_library_may_set_errno_warm_up_and_name_malloc(folder):
    (folder / "library.h").write_text("""
    #include <cerrno>
    inline float half_sine(float x) { static const char* name = "f"; return sin(x) / 2 + !name; }
    template <class T> struct Warm { Warm() { half_sine(T(1)); } static const Warm once; };
    template <class T> const Warm<T> Warm<T>::once;
    inline int root(int x) { if (x < 0) errno = EDOM; return (&Warm<int>::once != nullptr) + x; }
    inline int error() { return errno; }
    inline int scratch(int n) { return n > 4 ? *(int*)std::malloc(n) : n; }
    """)
    code = harness.transpile(program("out[0] = root(heap[0] - 3);"))
    assert "cxx2cl_globals" not in code and harness.run_c(code) == [-2]
    assert "no errno" in harness.errors(program("error();"))
    allocates = program("out[0] = scratch(heap[0] + 3); out[1] = scratch(9); out[2] = 1;")
    assert "no heap" in harness.errors(allocates)
    assert harness.run(allocates, "-include cxx2cl/no_heap") == [3]


def test_methods_of_a_headers_template_overload_and_hide_as_if_declared_at_once(folder):
    (folder / "library.h").write_text("""
    template <class T> struct Base { int f(int) { return 1; } int f(char) { return 2; } };
    template <class T> class Derived : Base<T> {
      int hidden() { return 9; }
     public:
      using Base<T>::f;
      int f(int) { return 3; }
      int where(const global T*) { return 4; }
      int where(const T*) { return 5; }
      int outside();
    };
    template <> inline int Derived<int>::outside() { return 6; }
    template <class D, class T> int ask(D& d, const T* p) { return d.where(p); }
    template <class D> auto has(D* d) -> decltype(d->hidden());
    char has(...);
    """)
    body = """Derived<int> d; int mine = 0; out[0] = d.f(1); out[1] = d.f('a');
    out[2] = ask(d, out); out[3] = ask(d, &mine); out[4] = d.outside(); out[5] = sizeof(has(&d));"""
    assert harness.run(program(body)) == [3, 2, 4, 5, 6, 1]


def test_what_only_a_constant_condition_rules_out_is_not_unused(library):
    assert harness.messages(harness.stages(program("*out = twice(*heap);"), "-Wall")) == ""


def test_a_function_that_only_the_host_defines_is_an_error_at_the_users_line(folder):
    (folder / "library.h").write_text("struct A { void save(); void close() { save(); } };")
    errors = harness.errors(program("A().close();"))
    assert re.match(r"test.clpp:4:\d+: error: 'A::save\(\)' is used, but never defined", errors)
    assert "in 'A::close', called here" in errors


def test_a_mistake_in_the_users_own_header_is_shown_there(library):
    errors = harness.errors(program("", "int unused() { return typo() + broken(); }"))
    assert re.findall(r"(\S+):\d+:\d+: error: (\S+)", errors) == [
        ("library.h", "'missing'"),
        ("library.h", "expected"),
    ]


def test_a_declaration_with_a_syntax_error_is_refused_where_it_is_used(library):
    errors = harness.errors(program("modern(1);", "int modern(long) { return 1; }"))
    assert "this is C++20" in errors and "'modern' is used here" in errors


def test_a_library_that_refuses_unknown_compilers_gets_its_branch_for_gcc(folder):
    (folder / "library.h").write_text("""
    #if defined(_MSC_VER)
    #define BITS(x) __popcnt(x)
    #elif defined(__GNUC__) || defined(__clang__)
    #define BITS(x) __builtin_popcount(x)
    #else
    #error unknown compiler
    #endif
    #ifdef __GNUC__
    #error it has a portable branch
    #else
    #endif
    """)
    assert harness.run(program("out[0] = BITS(7);")) == [3]


def test_a_flag_checks_the_users_own_headers_in_full(folder):
    (folder / "lib").mkdir()
    (folder / "lib" / "library.h").write_text("inline int typo() { return missing; }")
    harness.transpile(program(""), "-I lib")
    harness.transpile(program(""), "-isystem lib --check-headers")
    assert "'missing' is not declared" in harness.errors(program(""), "-I lib --check-headers")


@pytest.mark.parametrize(
    "text", ["static_assert(sizeof(int) == 8);", "kernel void other(global Missing* p) {}"]
)
def test_a_headers_assertions_and_kernels_are_always_checked(folder, text):
    (folder / "library.h").write_text(text)
    assert "library.h:1:" in harness.errors(program(""))


def test_a_file_with_no_kernel_keeps_its_headers_functions_that_a_device_can_run(folder):
    header = "#include <cstdio>\nint good() { return 1; }\nvoid bad() { fflush(stdout); }"
    (folder / "library.h").write_text(header)
    result = harness.stages('#include "library.h"')
    assert "good(" in result.output.code and "bad(" not in result.output.code
    assert "'bad()' is left out" in harness.messages(result)


def test_every_standard_and_posix_header_can_be_included():
    c_names = (host._C_HEADERS + host._POSIX_HEADERS).split()
    c_names += ["assert", "ctype", "errno", "float", "iso646", "math", "stdalign", "tgmath"]
    in_c = "".join(f"#include <{name}.h>\n" for name in c_names)
    names = host._CXX_HEADERS + " ccomplex cctype ciso646 cstdalign cstdbool ctgmath version"
    in_cxx = "".join(f"#include <{name}>\n" for name in names.split())
    kernel = "kernel void test(global int* out, global uchar* heap) { out[0] = labs(-EDOM); }"
    assert harness.run(in_c + kernel, "-cl-std=CL1.2 -I/usr/include") == [33]
    assert harness.run(in_c + in_cxx + kernel) == [33]


def test_opencls_keywords_are_names_where_they_could_not_be_keywords(folder):
    (folder / "library.h").write_text("""
    namespace global { constexpr int size = 2; }
    struct read_only { int local, constant[2]; int kernel() const { return local * constant[1]; } };
    inline int scaled(int a, int local, const read_only& kernel) {
      read_only copy = kernel;
      const int* constant = &a;
      if (a) local = a * local * *constant;
      return local + (int)local * copy.kernel() + global::size;
    }
    void fill(float global* a, global int* b, int global (*rows)[2]) { *b = rows[0][0] + *a; }
    """)
    body = """::read_only r{2, {0, 3}}; out[0] = scaled(2, 3, r) + r.kernel();
    fill((global float*)heap, out + 1, (global int(*)[2])out);"""
    assert harness.run(program(body)) == [92, 92]
