#define WINDOW 16

__kernel void algorithms(__global const float *restrict signal, __global const float *restrict edges,
                         int edge_count, __global float *restrict out) {
    size_t me = get_global_id(0);
    float mean = 0;
    for (int i = 0; i < WINDOW; i++)
        mean += signal[me + i];
    mean /= WINDOW;

    float energy = 0;
    int above = 0;
    for (int i = 0; i < WINDOW; i++) {
        float x = signal[me + i] - mean;
        energy += x * x;
        above += x > 0;
    }

    int bin = 0;
    if (edge_count > 0) {
        for (int count = edge_count; count > 1; count -= count >> 1) {
            if (edges[bin + (count >> 1)] < mean)
                bin += count >> 1;
        }
        bin += edges[bin] < mean;
    }
    out[me] = energy + (above + bin);
}
