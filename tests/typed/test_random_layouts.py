"""Random classes have the host's layout, both in sema's answers and in the device's memory."""

from harness import messages, run, run_on_host, stages
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

BITS = {"char": 8, "uchar": 8, "short": 16, "int": 32, "uint": 32, "long": 64}


@st.composite
def fields(draw, index, earlier):
    """A declaration, and the name to measure it by, if any."""
    name = f"f{index}"
    kind = draw(st.sampled_from(["plain", "plain", "array", "bits", "bits", "class", "aligned"]))
    scalar = draw(st.sampled_from(list(BITS)))
    if kind == "bits":
        width = draw(st.integers(0, BITS[scalar]))
        named = width and draw(st.integers(0, 3))
        return f"{scalar} {name if named else ''} : {width};", ("bits", name) if named else None
    if kind == "class" and earlier:
        return f"{draw(st.sampled_from(earlier))} {name};", ("offset", name)
    prefix = f"alignas({draw(st.sampled_from([8, 16]))}) " if kind == "aligned" else ""
    return f"{prefix}{scalar} {name}{'[3]' if kind == 'array' else ''};", ("offset", name)


@st.composite
def programs(draw):
    classes, structs, lines, probes = [], [], [], []
    for number in range(draw(st.integers(8, 12))):
        name, key = f"C{number}", draw(st.sampled_from(["struct"] * 5 + ["union"]))
        bases = []
        if structs and key == "struct":
            bases = draw(st.lists(st.sampled_from(structs), max_size=2, unique=True))
        count = draw(st.sampled_from([0, 0, 1, 2, 3, 5]))
        members = [draw(fields(f"{number}_{i}", classes[:6])) for i in range(count)]
        style = draw(st.sampled_from(["", "", "", "", "packed", "pragma", "constructor"]))
        if style == "pragma":
            bases = bases[:1]  # g++ and Clang disagree on where to move a packed base that clashes
        head = f"{key} {'__attribute__((packed))' if style == 'packed' else ''} {name}"
        body = " ".join(text for text, _ in members) + f" {name}() {{}}" * (style == "constructor")
        text = f"{head} {': ' * bool(bases)}{', '.join(bases)} {{ {body} }};"
        lines.append(f"#pragma pack(2)\n{text}\n#pragma pack()" if style == "pragma" else text)
        probes += measurements(name, [probe for _, probe in members if probe])
        classes.append(name)
        structs += [name] * (key == "struct" and number < 7)
    return "\n".join([*lines, PRELUDE, *probes, "}"])


PRELUDE = """
int drain(global uchar* bytes, int size) {
  uint hash = 0;
  for (int i = 0; i < size; ++i) hash = hash * 31 + bytes[i], bytes[i] = 0;
  return int(hash >> 1);
}
kernel void test(global int* out, global uchar* heap) {
  int n = 0;"""


def measurements(name, probes):
    second = f"((global {name}*)heap)[1]"
    lines = [f"out[n++] = sizeof({name}) * 100 + alignof({name});"]
    for kind, field in probes:
        if kind == "offset":
            lines.append(f"out[n++] = int((global uchar*)&{second}.{field} - heap);")
        else:
            lines.append(f"{second}.{field} = -1; out[n++] = drain(heap, 2 * sizeof({name}));")
    return lines


@settings(max_examples=5, phases=[Phase.generate])  # shrinking would build hundreds
@given(programs())
def test_layouts_match_the_host(source):
    assert run(source) == run_on_host(source, ["-w", "-fno-sanitize=alignment"])


def test_opencl_types_have_the_sizes_of_the_specification():
    source = """
    struct Counters { atomic_int a; int b; atomic_flag c[2]; atomic_ulong d; };
    struct Lanes { char tag; float3 position; uchar3 colour; };
    static_assert(sizeof(Counters) == 24 && alignof(atomic_float) == 4);
    static_assert(sizeof(Lanes) == 48 && __builtin_offsetof(Lanes, colour) == 32);"""
    assert messages(stages(source, last="typed")) == ""
