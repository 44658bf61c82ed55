"""Whatever text the host gives a kept macro, the output computes what the source would."""

import pytest
from harness import Failure, run, run_c, transpile
from harness.snippets import program

KEEP = "--keep-macro TILE=4"
USES = program(
    """
    int x = heap[0] + 100, &r = x, cells[TILE * 2], rows[TILE][TILE];
    const int whole = TILE, twice = TILE * 2;
    *out++ = (TILE) * (TILE);
    *out++ = TILE * 2;
    *out++ = x - (TILE * 2) + x / TILE;
    *out++ = (TILE * 2) * (3 + TILE) - TILE;
    *out++ = whole * whole + twice * twice;
    *out++ = kArea * 2 + SQUARE(TILE) + scaled(TILE);
    *out++ = -TILE;
    *out++ = -(TILE);
    *out++ = r * TILE + 1;
    *out++ = (get_local_id(0) + 3) * TILE;
    *out++ = sizeof cells + sizeof rows;
    *out++ = x < TILE * 30 ? TILE : x % TILE;
    *out++ = (float)TILE / 8.0f * 100.0f;
    *out++ = ((int4)(x) * (TILE)).y;
    #pragma unroll TILE
    for (int i = 0; i < TILE; ++i) *out += 5;
    switch (x - 96) { case TILE: *out += 1; }
    """,
    """
    #define SQUARE(n) ((n) * (n))
    constexpr int kArea = TILE * TILE;
    constexpr int scaled(int n) { return n * 7; }
    """,
)


@pytest.mark.parametrize("text", ["5", "2+2", "2*3", "9-2", "16/4"])
def test_the_hosts_text_means_what_it_would_in_the_source(text):
    code = transpile(USES, KEEP)
    assert run_c(code, options=f"-cl-std=CL1.2 -DTILE={text}") == run(USES, f"-DTILE={text}")


def test_a_shift_binds_as_in_the_source():
    source = program("out[0] = (TILE * 2) + 1; out[1] = TILE * 2 + 1; out[2] = (TILE) + 1;")
    assert run_c(transpile(source, KEEP), options="-DTILE=1<<2") == run(source, "-DTILE=1<<2")


def test_an_expression_is_refused_where_its_operators_became_calls():
    source = program(
        "out[0] = (N{3} * TILE).n;",
        "struct N { int n; N operator*(int k) const { return {n * k}; } };",
    )
    code = transpile(source, KEEP)
    assert run_c(code, options="-DTILE=(2+2)") == run_c(code) == [12]
    assert run_c(code, options="-DTILE=-2") == [-6]
    with pytest.raises(Failure, match="cxx2cl_needs_parentheses_in_TILE"):
        run_c(code, options="-DTILE=2+2")


def test_an_expression_is_refused_where_a_neighbour_changed_its_type():
    code = transpile(program("out[0] = 100.0f * TILE / 8;"), KEEP)
    assert run_c(code) == [50]
    with pytest.raises(Failure, match="cxx2cl_needs_parentheses_in_TILE"):
        run_c(code, options="-DTILE=2+2")
