"""The log that every program writes to, and the small templates that the rules call."""

LOG = """struct Log {
uint hash, count;
CELL* cells;
constexpr uint add(ulong v) { return (hash = (hash ^ v ^ v >> 32) * 16777619u + ++count) >> 8; }
};
"""

HELPERS = {
    # g++ reads the right side of `a[i++] += i` too late, unless it is a call.
    "FIRST": "#ifdef ORACLE\ntemplate <class T> constexpr T FIRST(T v) { return v; }\n"
    "#else\n#define FIRST(v) v\n#endif",
    "kind": "template <class T> constexpr int kind(T) {\n"
    "return sizeof(T) * 2 + (T(-1) < 0) + (T(2) == 1);\n}",
    "same": "template <class T> constexpr T same(T item) { return item; }",
    "choose": "template <class T> constexpr T& choose(bool c, T& a, T& b) { return c ? a : b; }",
    "trade": "template <class T> constexpr void trade(T& a, T& b) { T t = a; a = b; b = t; }",
    "total": "template <class... T> constexpr ulong total(T... v) {\n"
    "ulong sum = 0;\n((sum = sum * 3 + v), ...);\nreturn sum;\n}",
    "Ordered": "struct Ordered {\nulong hash;\n"
    "template <class... T> constexpr Ordered(T... v) : hash((0ul + ... + (v * sizeof(T)))) {}\n};",
    "boxed": "template <class T> struct Box { T item; constexpr T get() const { return item; } };\n"
    "template <class T> constexpr Box<T> boxed(T item) { return {item}; }",
}
