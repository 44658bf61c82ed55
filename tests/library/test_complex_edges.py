"""Complex arithmetic and functions at zeros, infinities, NaNs and the ends of the range."""

import itertools

import numpy as np
import pytest
from harness import launch, transpile
from harness.tools import call

FUNCTIONS = "exp log log10 sqrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh proj"
OPERANDS = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan]


def computed(tmp_path, real, expressions, inputs):
    """Each expression of `a` and `b` for each row of inputs, on the device and on the host."""
    stores = "".join(f"out[i * {len(expressions)} + {n}] = {e};" for n, e in enumerate(expressions))
    shared = f"""#include <complex>
    using Z = std::complex<{real}>;
    void row(const Z* in, Z* out, size_t i) {{ const Z a = in[2 * i], b = in[2 * i + 1]; {stores} }}
    """
    kernel = "kernel void rows(const Z* in, Z* out) { row(in, out, get_global_id(0)); }"
    rows = len(inputs)
    (tmp_path / "host.cpp").write_text(f"""{shared}#include <cstdio>
    Z in[{2 * rows}], out[{rows * len(expressions)}];
    int main(int, char** files) {{
      std::fread(in, sizeof in, 1, std::fopen(files[1], "rb"));
      for (size_t i = 0; i < {rows}; ++i) row(in, out, i);
      std::fwrite(out, sizeof out, 1, std::fopen(files[2], "wb"));
    }}""")
    given = np.array(inputs, {"float": np.float32, "double": np.float64}[real])
    given.tofile(tmp_path / "in")
    call("g++", "-w", tmp_path / "host.cpp", "-o", tmp_path / "host")
    call(tmp_path / "host", tmp_path / "in", tmp_path / "out")
    host = np.fromfile(tmp_path / "out", given.dtype).reshape(rows, len(expressions), 2)
    code = transpile(shared + kernel)
    # Drivers round the built-ins differently, so they cannot be compared bit for bit.
    _, device = launch(code, "rows", (rows,), None, given, np.zeros_like(host), on=["Oclgrind"])
    return device, host


def differences(expressions, inputs, device, host):
    with np.errstate(all="ignore"):
        size = np.where(np.isfinite(host), abs(host), 0).max(axis=2, keepdims=True)
        close = abs(device - host) <= 1e-5 * size + np.finfo(host.dtype).tiny
    same = (close | (device == host)) & (np.signbit(device) == np.signbit(host))
    # The C standard leaves signs open beside a NaN, and where an angle is infinite.
    unsigned = np.isnan(host).any(axis=2) | ~np.isfinite(inputs).all(axis=1, keepdims=True) & (
        (host == 0).any(axis=2) | np.isnan(inputs).any(axis=1, keepdims=True)
    )
    same |= unsigned[..., None] & (close | (abs(device) == abs(host)))
    # A difference that cancels may leave a rounding error of either sign.
    same |= close & np.all(inputs, axis=1)[:, None, None] & (size > 0)
    same |= np.isnan(device) & np.isnan(host)
    return [
        f"{expressions[n]} of {inputs[i]}: {device[i, n]}, not {host[i, n]}"
        for i, n in np.argwhere(~same.all(axis=2))
    ]


@pytest.mark.parametrize(
    ("real", "extremes"), [("float", [1e-30, 89.0, -3e38]), ("double", [1e-200, 710.0, -1.7e308])]
)
def test_functions_agree_with_the_host(tmp_path, real, extremes):
    expressions = [f"std::{name}(a)" for name in FUNCTIONS.split()]
    parts = [*OPERANDS, -1.0, 0.5, *extremes]
    inputs = [(x, y, 0, 0) for x, y in itertools.product(parts, repeat=2)]
    assert not differences(expressions, inputs, *computed(tmp_path, real, expressions, inputs))


def test_products_and_quotients_agree_with_the_host(tmp_path):
    expressions = ["a * b", "a / b"]
    inputs = list(itertools.product(OPERANDS, repeat=4))
    assert not differences(expressions, inputs, *computed(tmp_path, "double", expressions, inputs))


def test_powers_and_large_quotients_agree_with_the_host(tmp_path):
    # A power of zero has no set sign, and adding zero drops it.
    expressions = [
        "a / a",
        "std::pow(a, b) + Z()",
        "std::pow(a, b.real())",
        "std::pow(b.real(), b)",
    ]
    expressions += ["std::pow(a, 1)", "std::pow(b, -3)", "Z(std::pow(b, 3L))"]
    inputs = [(0, 0, 2, 1), (0, 0, -1, 0), (np.inf, 0, 2, 0), (3e38, 3e38, 0.5, 0), (-8, 1, 2, 1)]
    assert not differences(expressions, inputs, *computed(tmp_path, "float", expressions, inputs))


def test_quotients_keep_their_precision_at_any_scale(tmp_path):
    scales = [1e-36, 1e-30, 1e-20, 1e-12, 1, 1e12, 1e20, 1e30, 1e38]
    inputs = [(a, -2 * a, 3 * b, b) for a, b in itertools.product(scales, repeat=2)]
    assert not differences(["a / b"], inputs, *computed(tmp_path, "float", ["a / b"], inputs))
