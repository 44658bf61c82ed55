#define TEAMS 8

__kernel void ranking(__global const int *restrict all_points, __global const int *restrict all_goals,
                      __global int *restrict out) {
    size_t me = get_global_id(0);
    int seeds[TEAMS], points[TEAMS], goals[TEAMS];
#pragma unroll
    for (int i = 0; i < TEAMS; i++) {
        seeds[i] = i;
        points[i] = all_points[me + i];
        goals[i] = all_goals[me + i];
    }
    // Only neighbours swap, so the sort is stable.
#pragma unroll
    for (int i = 1; i < TEAMS; i++) {
#pragma unroll
        for (int j = TEAMS - 1; j > 0; j--) {
            if (j <= i) {
                int s = seeds[j], p = points[j], g = goals[j];
                bool ahead = (p > points[j - 1]) | ((p == points[j - 1]) & (g > goals[j - 1]));
                seeds[j] = ahead ? seeds[j - 1] : s;
                points[j] = ahead ? points[j - 1] : p;
                goals[j] = ahead ? goals[j - 1] : g;
                seeds[j - 1] = ahead ? s : seeds[j - 1];
                points[j - 1] = ahead ? p : points[j - 1];
                goals[j - 1] = ahead ? g : goals[j - 1];
            }
        }
    }
    int order = 0;
#pragma unroll
    for (int i = 0; i < TEAMS; i++)
        order = order * 16 + seeds[i];
    out[me] = order;
}
