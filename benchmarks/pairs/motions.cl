typedef struct { float4 turn; float3 shift; } Motion;

__kernel void motions(__global const float *restrict points, __global const Motion *restrict chain,
                      int count, __global float *restrict out) {
    size_t me = get_global_id(0);
    float3 point = vload3(me, points), sum = 0.0f;
    float3 a = (float3)(1, 0, 0), b = (float3)(0, 1, 0), c = (float3)(0, 0, 1);
    for (int i = 0; i < count; i++) {
        float4 turn = chain[i].turn;
        float3 twice = 2.0f * cross(turn.xyz, point);
        point = point + turn.w * twice + cross(turn.xyz, twice) + chain[i].shift;
        a += point * point.x;
        b += point * point.y;
        c += point * point.z;
        sum += point;
    }
    float3 bc = cross(b, c);
    float3 solved = (float3)(dot(bc, sum), dot(cross(c, a), sum), dot(cross(a, b), sum));
    vstore3(solved * (1.0f / dot(a, bc)), me, out);
}
