"""Different objects have different numbers, and no pointer is lost behind a number."""

import harness
import pytest
from harness.snippets import output, program

OBJECTS = "local int tile[2]; int own[2]; tile[1] = 5; own[1] = 6; out[9] = 0;"
BEFORE = """#include <bit>
#include <cstring>
constant int table[2] = {0, 7};
ulong number(const void* p) { return (ulong)p; }
struct Note { int* where; };
ulong rebuilt(ulong n) {
  ulong copy = 0;
  for (int bit = 0; bit < 64; ++bit) if (n >> bit & 1) copy |= 1UL << bit;
  return copy;
}"""


def run(body):
    return harness.run(program(OBJECTS + body, BEFORE))


def test_objects_in_four_spaces_have_four_numbers():
    body = """ulong all[] = {number(out), number(tile), (ulong)own, std::bit_cast<ulong>(+table)};
    for (ulong a : all) for (ulong b : all) out[0] += a == b;
    for (ulong a : all) for (ulong b : all) out[1] += a < b + 8 && b < a + 8;"""
    assert run(body) == [4, 4]


def test_a_tagged_pointer_has_the_number_of_the_plain_one():
    body = """int* p = heap[0] ? out : tile;
    local int* none = heap[0] ? tile : nullptr;
    out[0] = number(p) == (ulong)tile;
    out[1] = 1 + (number(p) == (ulong)out);
    out[2] = (ulong)none == 0;
    out[3] = (local int*)(ulong)none == nullptr;"""
    assert run(body) == [1, 1, 1, 1]


def test_a_number_leads_back_to_its_object():
    body = """out[0] = *(int*)(number(tile) + 4);
    out[1] = *(private int*)rebuilt((number(own) + 7) & ~3UL);
    out[2] = *(constant int*)((long)table + 4);
    out[3] = *(int*)(number(out) + 4) + (number(tile + 1) - number(tile));"""
    assert run(body) == [5, 6, 7, 10]


@pytest.mark.parametrize(
    "body",
    [
        "out[0] = (ulong)tile % 4 + ((ulong)out & 3);",
        "out[0] = number(tile + 1) - number(tile);",
        "memmove(out, tile, 8);",
    ],
)
def test_numbers_that_cannot_meet_have_no_tag(body):
    assert "tag" not in output(OBJECTS + body, BEFORE)


FAR = "((global Note*)rebuilt((ulong)heap))"


@pytest.mark.parametrize(
    "body",
    [
        f"{FAR}->where = own; out[0] = {FAR}->where[1];",
        f"((Note*)heap)->where = tile; out[0] = {FAR}->where[1];",
        f"Note* n = (Note*)heap; n->where = own; {FAR}->where = out; out[0] = n->where[1];",
        f"Note n{{own}}; *{FAR} = n; out[0] = {FAR}->where[1];",
        "*(int* global*)rebuilt((ulong)heap) = own; out[0] = **(int* global*)rebuilt((ulong)heap);",
        "Note n{own}; out[0] = ((private Note*)rebuilt(number(&n.where)))->where[1];",
        "auto far = (ulong*)heap; ((Note*)far[0])->where = own; out[0] = *((Note*)far[1])->where;",
    ],
)
def test_a_pointer_that_could_be_lost_is_refused(body):
    assert "which object this integer" in harness.errors(program(OBJECTS + body, BEFORE))


def test_a_global_pointer_is_kept_at_any_address():
    body = f"Note n{{own}}; {FAR}->where = out; {FAR}->where[0] = n.where[1];"
    assert run(body) == [6]


def test_any_pointer_is_kept_at_an_address_that_is_followed():
    body = """auto at = [](ulong n) { return (global Note*)((n + 7) & ~7UL); };
    at((ulong)heap)->where = own;
    out[0] = at((ulong)heap)->where[1];"""
    assert run(body) == [6]


@pytest.mark.parametrize(
    "read",
    [
        "p = *(local int**)&n;",
        "memcpy(&p, &n, sizeof p);",
        "union { ulong n; local int* p; } u = {n}; p = u.p;",
    ],
)
def test_the_bytes_of_a_tagged_number_are_no_pointer(read):
    body = f"ulong n = (ulong)tile; local int* p; {read} out[0] = p[1] + (n == (ulong)out);"
    assert "cast the integer" in harness.errors(program(OBJECTS + body, BEFORE))
