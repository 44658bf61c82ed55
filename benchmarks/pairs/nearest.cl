#define KEPT 4

typedef struct {
    float x, y, height;
} Sample;

typedef struct {
    float squared, height;
} Neighbour;

__kernel void nearest(__global const Sample *restrict samples, int count, float radius, int side,
                      __global float *restrict out) {
    int x = get_global_id(0), y = get_global_id(1);
    Neighbour best[KEPT];
    int size = 0;
    for (int i = 0; i < count; i++) {
        float dx = samples[i].x - x, dy = samples[i].y - y;
        Neighbour next = {dx * dx + dy * dy, samples[i].height};
        if (next.squared > radius * radius)
            continue;
        if (size < KEPT) {
            best[size++] = next;
            continue;
        }
        int worst = 0;
        float farthest = best[0].squared;
        for (int k = 1; k < KEPT; k++) {
            if (farthest < best[k].squared) {
                farthest = best[k].squared;
                worst = k;
            }
        }
        if (next.squared < farthest)
            best[worst] = next;
    }
    float sum = 0;
    for (int k = 0; k < size; k++)
        sum += best[k].height;
    out[y * side + x] = sum / max(size, 1);
}
