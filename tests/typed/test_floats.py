from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cxx2cl.typed.floats import round_ratio


@settings(max_examples=200)
@given(st.integers(1, 2**70), st.integers(-200, 50))
def test_a_ratio_rounds_to_the_nearest_float(digits, power):
    exact = Fraction(digits, 3) * Fraction(2) ** power
    found = np.float32(round_ratio(exact.numerator, exact.denominator, 4))
    for towards in (-np.inf, np.inf):
        neighbour = np.nextafter(found, np.float32(towards))
        assert abs(Fraction(float(found)) - exact) <= abs(Fraction(float(neighbour)) - exact)
