from pathlib import Path

import pytest
from preprocessing import split, tokens, words, write

from cxx2cl.preprocess import includes
from cxx2cl.preprocess.outline import outline

# Each declaration has a number of its own, by which the tests see whether it was loaded.
HEADER = """\
#pragma once
#define LIMIT(T, n) template <> struct limit<T> { int v = n; };
namespace std {
template <class T> struct base { int v = 1; };

// A brace in a comment: {
template <class T, int N>
struct box : base<T> {
  int v = 2;

  int size() const { return this->v; }
};
template <class T> struct other { int v = 3; };
template <class T, int N> bool operator==(const box<T, N>& a, const box<T, N>& b) { return 4; }
template <class T> void swap(other<T>& a, other<T>& b) { 5; }
template <class T>
void swap(T& a, T& b)
{
#pragma unroll
  6;
}
template <class T> struct tuple_size;
template <class T> struct tuple_size<other<T>> { int v = 7; };
// declares: limit
template <class T> struct limit;
LIMIT(int, 8)

inline constexpr int shown = 9;
}  // namespace std
#undef LIMIT
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    write(tmp_path, {"lib": HEADER, "eager": "struct a {\n#if 1\nint v = 10;\n#endif\n};"})
    monkeypatch.setattr(includes, "BUNDLED", str(tmp_path))


@pytest.mark.parametrize(
    ("program", "loaded"),
    [
        ("", ""),
        ("box", "1 2 4"),
        ("swap", "6"),
        ("swap other", "3 5 6 7"),
        ("limit", "8"),
        ("x.shown", ""),
        ("\n#define CAT(a, b) a ## b\nCAT(sh, own)", "9"),
        ("\n#include <eager>", "10"),
    ],
)
def test_only_what_the_program_can_name_is_loaded(library, program, loaded):
    found = tokens(f"#include <lib>\n{program}")
    assert [token.text for token in found if token.kind == "number"] == loaded.split()


def test_declarations_stand_where_their_header_was_included(library):
    assert words("before\n#include <lib>\nshown\n#include <lib>") == split(
        "before namespace std { template <class T> struct tuple_size;"
        "inline constexpr int shown = 9; } shown"
    )


def test_the_programs_macros_do_not_reach_the_library(library):
    assert "float" not in words("#define T float\n#include <lib>\nbase")


def test_kernels_from_the_command_line_count(library):
    assert "base" in words("#include <lib>", instantiate={"k": "f<std::base<int>>"})


def test_a_declaration_keeps_its_place_in_the_header(library):
    (nine,) = [token for token in tokens("#include <lib>\nshown") if token.text == "9"]
    assert str(nine) == "<lib>:28:30"


@pytest.mark.parametrize(
    ("declaration", "names", "subjects"),
    [
        ("using ::sqrt;", "sqrt", ""),
        ("typedef unsigned int uint32_t;", "uint32_t", ""),
        ("template <bool B, class T = void> using if_t = typename when<B, T>::type;", "if_t", ""),
        ("template <class T> inline constexpr bool is_v<T*> = true;", "is_v", ""),
        ("enum class byte : uchar {};", "byte", ""),
        ("struct alignas(16) tag final {};", "tag", ""),
        ("template <class T> [[nodiscard]] decltype(auto) f(T&& t) { return t; }", "f", ""),
        ("template <int N, if_t<(N > 0), int> = 0> typename a<N>::type f() {}", "f", ""),
        ("template <class T, class... U> array(T, U...) -> array<T, 1>;", "array", ""),
        ("template <int I, class... T> auto& get(const tuple<T...>& t);", "get", "tuple"),
        ("template <class T> bool operator<(const T& a, const box<T>& b);", "", "box"),
        ("template <class T> struct s<T, void_t<typename t<T>::u>> {};", "s", ""),
        ("template <class T> struct s<T, t<T>::value> {};", "s", ""),
        ("template <class T> void f(T a, span<const byte> converted);", "f", ""),
        ("template <class T> void box<T>::fill(T v) {}", "box fill", ""),
        ("inline void* operator new(size_t, void* p) { return p; }", "", ""),
        ("enum style { up, down };", "", ""),
        ("enum : int { up, down };", "", ""),
        ("using namespace literals;", "", ""),
        ("static_assert(true);", "", ""),
        ("struct a {} b;", "", ""),
        ("constexpr int a = 1, b = 2;", "", ""),
    ],
)
def test_outline(declaration, names, subjects):
    (piece,) = outline(declaration)
    assert (list(piece.names), list(piece.subjects)) == (names.split(), subjects.split())


FOLDER = Path(includes.BUNDLED)
STANDARD_HEADERS = sorted(str(p.relative_to(FOLDER)) for p in FOLDER.rglob("*") if p.is_file())


@pytest.mark.parametrize("name", STANDARD_HEADERS)
def test_a_standard_header_follows_the_layout(name):
    text = (FOLDER / name).read_text()
    pieces = outline(text)
    assert pieces is not None, "a directive stands inside a declaration"
    assert [word for piece in pieces for word in split(piece.text)] == split(text)
    for piece in pieces:
        found = split(piece.text)
        if piece.directive or "namespace" in found[:2] or found == ["}"]:
            continue
        assert all(found.count(a) == found.count(b) for a, b in ("()", "[]", "{}")), piece.text
        cheap = found[0] == "static_assert"
        assert piece.names or piece.subjects or cheap, f"line {piece.line} needs `// declares:`"


def test_including_everything_loads_little():
    source = "".join(f"#include <{name}>\n" for name in STANDARD_HEADERS if "detail" not in name)
    assert len(tokens(source)) < 1000
    assert {"tuple", "optional", "span", "sort"}.isdisjoint(words(source + "std::array"))
