typedef struct {
    float low[3], high[3];
} Box;

__kernel void slabs(__global const Box *restrict boxes, int count, int side, __global float *restrict out) {
    int x = get_global_id(0), y = get_global_id(1);
    float slowness[3] = {side / (x - side / 2 + 0.5f), side / (y - side / 2 + 0.5f), 1};
    float depth = 0;
    for (int i = 0; i < count; i++) {
        float enter = 0, leave = 100;
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            float a = boxes[i].low[axis] * slowness[axis], b = boxes[i].high[axis] * slowness[axis];
            float first = b < a ? b : a, last = b < a ? a : b;
            enter = enter < first ? first : enter;
            leave = last < leave ? last : leave;
        }
        if (!(leave <= enter))
            depth += leave - enter;
    }
    out[y * side + x] = depth;
}
