__kernel void words(__global const char *restrict text, int length, __global int *restrict out) {
    size_t me = get_global_id(0);
    __global const char *rest = text + me;
    size_t left = length;
    int score = 0;
    while (left != 0) {
        size_t size = 0;
        while (size < left && rest[size] != ' ')
            size++;
        if (size != 3 || rest[0] != 't' || rest[1] != 'h' || rest[2] != 'e') {
            ulong seen = 0;
            for (size_t i = 0; i < size; i++)
                seen |= 1UL << (rest[i] - 'a');
            int letters = popcount(seen);
            score += letters * letters;
        }
        size_t taken = min(size + 1, left);
        rest += taken;
        left -= taken;
    }
    out[me] = score;
}
