"""The log that every program writes to, and the small templates that the rules call."""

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
}


def log(program):
    cells = f"{program.cell.name}* cells;"
    node = f"struct Node {{ Node* next; {cells} uchar id; }};\n" * program.linked
    return f"""{node}struct Log {{
uint hash, count;
{cells}{" Node* ring;" * program.linked}
constexpr uint add(ulong v) {{ return (hash = (hash ^ v ^ v >> 32) * 16777619u + ++count) >> 8; }}
}};
"""
