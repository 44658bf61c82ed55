"""The host's view of structs, against offsets and bytes read on a device."""

import json

import harness
import numpy as np
import pytest
from harness.tools import call, require
from harness.tools import cxx2cl as command

import cxx2cl

TYPES = """
struct Empty {};
struct Body { float3 position; char tag; };
struct Particle : Empty, Body { bool alive; double mass; };
class Private { long id; public: Private() {} char c; };
struct Reusing : Private { short in_the_tail; };
enum class Mode : ushort { on };
namespace geo { template <class A, class B> struct Pair { A first; B second; }; }
struct Nested { char c; geo::Pair<char, int2> pairs[2][3]; Mode mode; size_t count; Empty e; };
struct __attribute__((packed)) Packed { char c; int i; Body body; };
struct alignas(64) Aligned { char c; alignas(16) short s; };
struct Anonymous { char c; union { float f; struct { short low, high; }; char five[5]; }; int i; };
union Either { uchar bytes[3]; int i; };
struct Pointing { char c; global int* p; int after; };
struct Bits { uint a : 3; uint b : 12; char c; uint d : 2; };
struct Hiding : Body { int tag; };
"""
MEMBERS = {
    "Particle": "position tag alive mass",
    "Reusing": "c in_the_tail",
    "Nested": "c pairs mode count e",
    "geo::Pair<char, int2>": "first second",
    "Packed": "c i body",
    "Aligned": "c s",
    "Anonymous": "c f low high five i",
    "Either": "bytes i",
    "Pointing": "c p after",
    "Bits": "c",
    "Hiding": "position tag",
}
PARAMETERS = ", ".join(f"global {name}* p{i}" for i, name in enumerate(MEMBERS))
PROGRAM = f"{TYPES}kernel void takes({PARAMETERS}) {{}}\n"


@pytest.mark.parametrize("name", MEMBERS)
def test_dtypes_have_the_devices_offsets(name):
    members = MEMBERS[name].split()
    places = ["(p + 1)", *(f"&p->{member}" for member in members)]
    body = "".join(f"out[{i}] = (global uchar*){at} - heap;\n" for i, at in enumerate(places))
    source = f"""{TYPES}
    kernel void test(global int* out, global uchar* heap) {{
        auto p = (global {name}*)heap;
        {body} out[{len(places)}] = -1;
    }}"""
    dtype = cxx2cl.transpile(source).dtype(name)
    assert harness.run(source) == [dtype.itemsize, *(dtype.fields[m][1] for m in members), -1]


def test_values_cross_in_both_directions():
    source = f"""{TYPES}
    kernel void advance(global Particle* all, Hiding by) {{
        Particle& p = all[get_global_id(0)];
        if (p.alive) p.position += by.position * by.tag;
        p.tag = by.Body::tag;
    }}"""
    result = cxx2cl.transpile(source)
    particles, by = np.zeros(2, result.dtype("Particle")), np.zeros(1, result.dtype("Hiding"))
    particles["alive"] = [False, True]
    by["position"]["z"], by["tag"], by["Body_tag"] = 1.5, 4, 9
    [after] = harness.launch(result.code, "advance", (2,), None, particles, by[0])
    assert after["position"]["z"].tolist() == [0, 6]
    assert after["tag"].tolist() == [9, 9]


def test_finding_a_class_by_name():
    result = cxx2cl.transpile(PROGRAM + "namespace a { struct X {}; } namespace b { struct X {}; }")
    assert result.dtype("Pair<char,int2>") == result.dtype("geo::Pair<char, int2>")
    with pytest.raises(KeyError, match=r"no class is named Nope.*Particle"):
        result.dtype("Nope")
    with pytest.raises(KeyError, match="a::X, b::X"):
        result.dtype("X")


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c11", "g++ -xc++ -std=c++11"])
def test_the_header_compiles_and_agrees(folder, compiler):
    require("gcc", "g++")
    command("layout", "-", "-o", "layout.h", input=PROGRAM)
    result = cxx2cl.transpile(PROGRAM)
    lines = ['#include "layout.h"'] * 2
    for name, members in MEMBERS.items():
        dtype, c_name = result.dtype(name), "geo_Pair_char_int2" if "<" in name else name
        facts = [f"offsetof({c_name}, {m}) == {dtype.fields[m][1]}" for m in members.split()]
        facts.append(f"sizeof({c_name}) == {dtype.itemsize}")
        lines.append(f'static_assert({" && ".join(facts)}, "{c_name}");')
    flags = ["-fsyntax-only", "-Wall", "-Werror"]
    call(*compiler.split(), *flags, "-", input="\n".join(lines))


def test_json():
    source = f"#include <span>\n{TYPES}kernel void k(std::span<Bits> bits, Body body) {{}}"
    data = json.loads(command("layout", "-", "--format", "json", input=source).stdout)
    assert data["version"] == 1
    assert [p["name"] for p in data["kernels"][0]["parameters"]] == ["bits", "bits_size", "body"]
    bits, body = data["structs"]
    assert [(m["offset"], m["bits"]) for m in bits["members"]] == [
        (0, [0, 3]),
        (0, [3, 12]),
        (2, None),
        (3, [0, 2]),
    ]
    assert (body["name"], body["size"], body["align"]) == ("Body", 32, 16)
    assert body["members"][0] == {
        "name": "position",
        "type": "float3",
        "offset": 0,
        "size": 16,
        "element": "float",
        "lanes": 3,
        "shape": [],
        "bits": None,
        "number": None,
    }
