#define MIX(x) (((x) ^ ((x) >> 15)) * 2654435761u + 1)
#define DRAW(to)                                   \
    do {                                           \
        to = (int)((a + d) >> 8) * 0x1p-23f - 1;   \
        uint shifted = b << 9;                     \
        c ^= a;                                    \
        d ^= b;                                    \
        b ^= c;                                    \
        a ^= d;                                    \
        c ^= shifted;                              \
        d = (d << 11) | (d >> 21);                 \
    } while (0)

__kernel void random(int draws, __global int *restrict out) {
    int me = get_global_id(0);
    uint a = MIX((uint)me), b = MIX(a), c = MIX(b), d = MIX(c);
    int inside = 0;
    for (int i = 0; i < draws; i++) {
        float x, y;
        DRAW(x);
        DRAW(y);
        inside += x * x + y * y < 1;
    }
    out[me] = inside;
}
