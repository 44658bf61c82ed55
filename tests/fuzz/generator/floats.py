"""Products that C++ rounds before they are added, so that fusing the two changes the bits."""

from fuzz.generator.scope import rule

# No expression holds both the product and the sum, so a driver may not fuse them.
_SUMS = [
    "std::plus<float>{}(@x * @y, @z)",
    "std::minus<>{}(@z, @x * @y)",
    "std::multiplies<>{}(@x, @y) + @z",
    "std::plus<>{}(std::multiplies<float>{}(@x, @y), @z)",
    "std::negate<>{}(@x * @y) - @z",
    "std::max(@x * @y, 0.0f) + @z",
    "std::move(@x * @y) + @z",
    "std::make_pair(@x * @y, 1).first + @z",
    "std::get<0>(std::make_tuple(@x * @y)) + @z",
    "std::optional<float>(@x * @y).value_or(0.0f) + @z",
    "std::inner_product(&@x, &@x + 1, &@y, @z, std::plus<>{}, std::multiplies<>{})",
    "(Real{@x} * Real{@y} + Real{@z}).v",
    "same(@x * @y) + @z",
    "[](bool use, float a) { return use ? a : 0.0f; }(true, @x * @y) + @z",
    "[](float a, const float& b) { return a + b; }(@x * @y, @z)",
    "[&] { return @x * @y; }() + @z",
    "[&] { const float product = @x * @y; return product + @z; }()",
    "[&] { const float& product = @x * @y; float sum = @z; sum += product; return sum; }()",
]


@rule("statement", 2, leaf=True, runtime=True, theme="arithmetic")
def rounded_product(s):
    """Two odd multiples of 2^-12 above 1 have a product that needs 25 bits."""
    name, step = s.name("u"), "0x1p-12f" if s.program.inexact else "0x1p-8f"
    x, y = (f"1 + (({s.but(depth=0).value()} & 254) + 1) * {step}" for _ in range(2))
    result = s.pick(_SUMS).replace("@", name)
    start = f"const float {name}x = {x}, {name}y = {y}, {name}z = -1;"
    return f"{{\n{start}\nL.add((long)(({result}) * 0x1p30f));\n}}"
