from harness import run


def test_the_library_and_the_built_ins_share_their_names():
    source = """
    #include <algorithm>
    #include <bit>
    #include <cmath>
    #include <complex>
    #include <cstdint>
    using namespace std;
    kernel void test(global int* out, global uchar* heap) {
      const size_t n = 3;
      const float four = out[255] + 4.0f;
      const float4 v = clamp(max(sqrt((float4)(four)), (float4)(3)), 0.0f, 10.0f);
      out[0] = abs(out[255] - 3) - 5 < 0;
      out[1] = fmax(four, 1) + abs(-four) + min(n, size_t(2)) + isnan(four) + popcount(7u);
      out[2] = v.x + uint8_t(200) + rotate(1u, 2u);
      out[3] = abs((int3)(-1)).x + lround(abs(complex<float>(3, four)));
    }"""
    assert run(source) == [1, 13, 207, 6]
