"""Generated inputs for the benchmark of the compiler."""

KERNEL = "kernel void test(global int* out) {{\n{}\n}}\n"

# Clang's C++ for OpenCL has no library and lets address spaces into deduced types,
# so this brings its own traits and passes scalars by value.
LIBRARY = """\
template <bool B, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <class T> struct is_real { static constexpr bool value = false; };
template <> struct is_real<float> { static constexpr bool value = true; };

template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr int value = 1; };

template <class T, int N> struct Vec {
    T e[N];
    T& operator[](int i) { return e[i]; }
    T operator[](int i) const { return e[i]; }
    Vec operator+(const Vec& other) const {
        Vec sum;
        for (int i = 0; i < N; ++i) sum.e[i] = e[i] + other.e[i];
        return sum;
    }
};

template <class T> struct View {
    T* data;
    int size;
    T& operator[](int i) const { return data[i]; }
    T* begin() const { return data; }
    T* end() const { return data + size; }
};

template <class T, class Op> T fold(View<T> view, T total, Op op) {
    for (T x : view) total = op(total, x);
    return total;
}

template <class... Ts> auto sum(Ts... xs) { return (xs + ... + 0); }
"""

MODULE = """
namespace module@ {

template <class T> typename enable_if<is_real<T>::value, T>::type damp(T x) {
    return x * 0.5f + @;
}

template <class T> typename enable_if<!is_real<T>::value, T>::type damp(T x) {
    return (x >> 1) + @;
}

template <class Derived, class T> struct Stage {
    T twice(T x) const {
        const Derived& self = static_cast<const Derived&>(*this);
        return self.apply(self.apply(x));
    }
};

template <class T, int N> class Filter : public Stage<Filter<T, N>, T> {
public:
    explicit Filter(View<T> source) {
        for (int i = 0; i < N; ++i) taps[i] = source[i + @];
    }
    T apply(T x) const {
        Vec<T, N> doubled = taps + taps;
        T total = 0;
        for (int i = 0; i < N; ++i) total += doubled[i] * x;
        if constexpr (N % 2 == 0) return damp<T>(total);
        else return total + Factorial<N>::value;
    }

private:
    Vec<T, N> taps;
};

template <class T> struct Larger {
    T operator()(T a, T b) const { return a < b ? b : a; }
};

template <class T, int N> T run(T* data, int size) {
    View<T> view{data, size};
    Filter<T, N> filter(view);
    T largest = fold<T>(view, 0, Larger<T>());
    T filtered = fold<T>(view, 0, [&](T a, T b) -> T { return a + filter.twice(b); });
    return sum(largest, filtered, T(@));
}

}

kernel void test@(global int* whole, global float* real, int size) {
    whole[get_global_id(0)] = module@::run<int, 2 + @ % 5>(whole, size);
    real[get_global_id(0)] = module@::run<float, 3 + @ % 4>(real, size);
}
"""

ROUTINE = """
struct Range@ {
    int low, high;
    int limit(int x) const { return x < low ? low : x > high ? high : x; }
};

int routine@(const int* values, int count) {
    Range@ range{-@, @};
    int total = 0;
    for (int i = 0; i < count; ++i) {
        if (values[i] % 2 == 0) {
            total += range.limit(values[i]);
        } else {
            total ^= values[i] << 1;
        }
    }
    return total;
}

kernel void test@(global int* out) { out[0] = routine@(out + 1, out[0]); }
"""


def repeat(pattern, count):
    """`count` copies of the pattern, each with its number in place of `@`."""
    return "".join(pattern.replace("@", str(n)) for n in range(count))


def fill(pattern, lines):
    return repeat(pattern, -(-lines // pattern.count("\n")))


def template_heavy(lines):
    """Every template is instantiated twice, and everything is reachable from a kernel."""
    return LIBRARY + fill(MODULE, lines - LIBRARY.count("\n"))


def long_program(lines):
    return fill(ROUTINE, lines)


def functions(count):
    definitions = repeat("int f@(int* p, int x) { return p[x] * @ + x; }\n", count)
    return definitions + KERNEL.format(repeat("out[0] += f@(out, @);\n", count))


def classes(count):
    pattern = "struct C@ { int a; C@(int x) : a(x) {} int get() const { return a + @; } };\n"
    return repeat(pattern, count) + KERNEL.format(repeat("out[0] += C@(out[1]).get();\n", count))


def overloads(count):
    pattern = "struct C@ { int a; };\nint operator+(const C@& c, int x) { return c.a * @ + x; }\n"
    return repeat(pattern, count) + KERNEL.format(repeat("out[0] += C@{out[1]} + 1;\n", count))


def instantiations(count):
    template = "template <int N> struct Box { int a; int get() const { return a * N; } };\n"
    return template + KERNEL.format(repeat("out[0] += Box<@>{out[1]}.get();\n", count))


def macro_uses(count):
    macros = "#define SQUARE(x) ((x) * (x))\n#define ADD(to, x) to += SQUARE(x)\n"
    return macros + KERNEL.format(repeat("ADD(out[0], out[1] + @);\n", count))


def statements(count):
    return KERNEL.format(repeat("int v@ = out[@]; if (v@ > 3) out[0] += v@;\n", count // 2))


def initialiser_elements(count):
    table = f"constant int table[] = {{\n{repeat('@, ', count)}\n}};\n"
    return table + KERNEL.format("out[0] = table[out[1]];")


# Each generator with its smaller size, which is large enough that start-up is not most of the time.
SCALING = {
    functions: 1000,
    classes: 500,
    overloads: 500,
    instantiations: 1000,
    macro_uses: 2000,
    statements: 4000,
    initialiser_elements: 20_000,
}
