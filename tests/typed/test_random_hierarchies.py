"""Random polymorphic classes have the host's layout, overriders and dynamic casts."""

from harness import run, run_on_host
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

PRELUDE = """
#include <new>
#include <type_traits>
#include <utility>
#define PROBE(name) \\
  template <class T> auto name(T* p, int) -> decltype(p->name()) { return p->name(); } \\
  template <class T> int name(T*, ...) { return -1; }
PROBE(f) PROBE(g)
int at(const void* p, const void* whole) { return p ? int((char*)p - (char*)whole) : -1; }
template <class To, class T> int cast(T* p, void* whole) {
  if constexpr (std::is_polymorphic_v<T> && !std::is_base_of_v<To, T>)
    return at(dynamic_cast<To*>(p), whole);
  return -2;
}
"""


def paths_from(name, bases):
    """Each subobject that casts to direct bases can name."""
    yield [name]
    for base in bases[name]:
        if not any(base in ancestors(other, bases) for other in bases[name]):
            yield from ([name, *path] for path in paths_from(base, bases))


def ancestors(name, bases):
    return {found for base in bases[name] for found in (base, *ancestors(base, bases))}


@st.composite
def programs(draw):
    bases, lines, probes = {}, [], []
    for number in range(8):
        name, earlier = f"C{number}", list(bases)[:6]
        bases[name] = (
            draw(st.lists(st.sampled_from(earlier), max_size=3, unique=True)) if earlier else []
        )
        field = draw(st.sampled_from(["", "", "char", "short", "int", "long", "alignas(16) int"]))
        own = f"v{number}" if field else "0"
        body = [f"{field} {own} = {number + 1};"] * bool(field)
        for method in draw(st.lists(st.sampled_from("fg"), unique=True)):
            body.append(f"virtual int {method}() const {{ return {number} * 10 + {own}; }}")
        style = draw(st.sampled_from(["", "", "", "", "packed", "pragma"])) * (not bases[name])
        head = f"struct {'__attribute__((packed))' * (style == 'packed')} {name}"
        text = f"{head} {': ' * bool(bases[name])}{', '.join(bases[name])} {{ {' '.join(body)} }};"
        lines.append(f"#pragma pack(2)\n{text}\n#pragma pack()" if style == "pragma" else text)
    for name in bases:
        probes.append(
            f"{{ {name}* p = new (heap) {name}; uint h = sizeof *p * 100 + alignof({name});"
        )
        for path in list(paths_from(name, bases))[:5]:
            part = "".join(f"({step}*)" for step in reversed(path)) + "p"
            values = [f"at({part}, p)", f"f({part}, 0)", f"g({part}, 0)"]
            values.append(f"cast<{draw(st.sampled_from(list(bases)))}>({part}, p)")
            probes += [f"h = h * 31 + {value};" for value in values]
        probes.append("*out++ = h >> 1; }")
    kernel = "kernel void test(global int* out, global uchar* heap) {"
    return "\n".join([PRELUDE, *lines, kernel, *probes, "}"])


@settings(max_examples=2, phases=[Phase.generate])  # shrinking would build hundreds
@given(programs())
def test_hierarchies_match_the_host(source):
    assert run(source) == run_on_host(source, ["-w", "-fno-sanitize=alignment"])
