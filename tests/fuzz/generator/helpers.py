"""The log that every program writes to, and the small templates that the rules call."""

import re

# What each header is included for.
HEADERS = {
    "algorithm": r"std::(min|max|clamp)|std::r?begin",
    "array": "std::array",
    "bitset": "std::bitset",
    "cstddef": "offsetof",
    "cstring": "std::mem",
    "functional": r"std::(c?ref|invoke|plus|minus|multiplies|negate|less|greater|bit_|logical_)",
    "iterator": r"std::r?begin",
    "new": r"new \(",
    "numeric": r"std::r?begin|std::accumulate|std::inner_product",
    "optional": r"std::(make_)?optional",
    "span": "std::span",
    "tuple": r"std::(\w*tuple|tie|apply)",
    "utility": "std::",
    "variant": "std::variant",
}

HELPERS = {
    # g++ reads the right side of `a[i++] += i` and `(f() ? a : b) = i` too late,
    # unless it is a call.
    "FIRST": "#ifdef ORACLE\ntemplate <class T> constexpr T FIRST(T v) { return v; }\n"
    "#else\n#define FIRST(...) __VA_ARGS__\n#endif",
    # Nor does it always evaluate a pointer before its subscript, unless that is an operator.
    "BASE": "#ifdef ORACLE\ntemplate <class T> struct Cells {\nT* p;\n"
    "constexpr T& operator[](ulong i) const { return p[i]; }\n};\n"
    "template <class T> constexpr Cells<T> BASE(T* p) { return {p}; }\n"
    "#else\n#define BASE(...) __VA_ARGS__\n#endif",
    # OpenCL's built-ins.
    "(min(": "#ifdef ORACLE\ntemplate <class T> T min(T a, T b) { return b < a ? b : a; }\n#endif",
    "(max(": "#ifdef ORACLE\ntemplate <class T> T max(T a, T b) { return a < b ? b : a; }\n#endif",
    "kind": "template <class T> constexpr int kind(T) {\n"
    "return sizeof(T) * 2 + (T(-1) < 0) + (T(2) == 1);\n}",
    "Small": "enum Small : uchar { none };",
    "Wide": "enum class Wide : long { none };",
    "forward": "template <class F, class... T>\n"
    "constexpr decltype(auto) forward(F&& f, T&&... v) {\nreturn f(static_cast<T&&>(v)...);\n}",
    "Holder": "template <class V> struct Holder { char tag; V item; V& get() { return item; } };",
    "same": "template <class T> constexpr T same(T item) { return item; }",
    "choose": "template <class T> constexpr T& choose(bool c, T& a, T& b) { return c ? a : b; }",
    "peek": "template <class T> constexpr const T& peek(bool c, const T& a, const T& b) {\n"
    "if (c) return a;\nreturn b;\n}",
    "trade": "template <class T> constexpr void trade(T& a, T& b) { T t = a; a = b; b = t; }",
    "total": "template <class... T> constexpr ulong total(T... v) {\n"
    "ulong sum = 0;\n((sum = sum * 3 + v), ...);\nreturn sum;\n}",
    "Ordered": "struct Ordered {\nulong hash;\n"
    "template <class... T> constexpr Ordered(T... v) : hash((0ul + ... + (v * sizeof(T)))) {}\n};",
    "boxed": "template <class T> struct Box { T item; constexpr T get() const { return item; } };\n"
    "template <class T> constexpr Box<T> boxed(T item) { return {item}; }",
    "BySum": "struct BySum {\ntemplate <class T> constexpr bool operator()(const T& a, const T& b) "
    "const { return a.sum() < b.sum(); }\n};",
    "Overloaded": "template <class... F> struct Overloaded : F... { using F::operator()...; };\n"
    "template <class... F> Overloaded(F...) -> Overloaded<F...>;",
    "poke": "template <class T> constexpr T poke(T& place, int bits) { return place ^= bits; }",
    "prod": "template <class T> constexpr void prod(T* place) { *place ^= 21; }",
    "around": "template <class T, class F> constexpr ulong around(const T& seen, F between) {\n"
    "const ulong before = seen;\nbetween();\nreturn before * 3 + seen;\n}",
    "Larger": "struct Larger {\ntemplate <class T> constexpr const T& operator()"
    "(const T& a, const T& b) const { return a < b ? b : a; }\n};",
    "Either": "template <class T> struct Either {\nT &a, &b;\n"
    "constexpr T& operator[](bool c) const { return c ? a : b; }\n};",
    "median": "template <class T> constexpr const T& median(const T& a, const T& b, const T& c) {\n"
    "if (a < b) return b < c ? b : a < c ? c : a;\nif (a < c) return a;\nreturn b < c ? c : b;\n}",
    "Side": "template <bool> struct Side {};\n"
    "template <class T> constexpr T& sided(Side<true>, T& a, T&) { return a; }\n"
    "template <class T> constexpr T& sided(Side<false>, T&, T& b) { return b; }",
    "Cursor": "template <class T> struct Cursor {\nT* p; uint at;\n"
    "constexpr T& operator*() const { return p[at & 3]; }\n"
    "constexpr T& operator[](uint i) const { return p[(i ^ i >> 2 ^ at) & 3]; }\n"
    "constexpr T& operator()() { return p[at++ & 3]; }\n"
    "constexpr Cursor& operator++() { return ++at, *this; }\n};",
    "Real": "struct Real { float v; };\n"
    "constexpr Real operator*(Real a, Real b) { return {a.v * b.v}; }\n"
    "constexpr Real operator+(const Real& a, const Real& b) { return {a.v + b.v}; }",
}


def includes(text):
    return [f"#include <{name}>\n" for name, use in HEADERS.items() if re.search(use, text)]


def log(program):
    cells = f"{program.cell.name}* cells;"
    node = f"struct Node {{ Node* next; {cells} uchar id; }};\n" * program.linked
    indirect = " uint calls[3]; struct Shape* shapes[3];" * program.themes["indirect"]
    return f"""{node}struct Log {{
uint hash, count;
{cells}{" Node* ring;" * program.linked}{indirect}
constexpr uint add(ulong v) {{ return (hash = (hash ^ v ^ v >> 32) * 16777619u + ++count) >> 8; }}
}};
"""
