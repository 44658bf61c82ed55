__kernel void inverse(__global const int *restrict values, int modulus, __global int *restrict out) {
    size_t me = get_global_id(0);
    int a = values[me], b = modulus, x = 1, next_x = 0;
    while (b != 0) {
        int quotient = a / b;
        int remainder = a - quotient * b, later_x = x - quotient * next_x;
        a = b;
        b = remainder;
        x = next_x;
        next_x = later_x;
    }
    out[me] = a != 1 ? 0 : x < 0 ? x + modulus : x;
}
